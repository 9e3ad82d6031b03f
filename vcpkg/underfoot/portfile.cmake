# An overlay port. It builds the checkout that it lies in, with the machine's own cargo.
get_filename_component(SOURCE_PATH "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)

# The library is optimised in every configuration, so one build serves both.
set(VCPKG_BUILD_TYPE release)
string(COMPARE EQUAL "${VCPKG_LIBRARY_LINKAGE}" dynamic shared)
if(VCPKG_TARGET_IS_WINDOWS AND NOT VCPKG_TARGET_IS_MINGW AND VCPKG_CRT_LINKAGE STREQUAL "static")
    set(ENV{RUSTFLAGS} "$ENV{RUSTFLAGS} -Ctarget-feature=+crt-static")
endif()

vcpkg_check_features(OUT_FEATURE_OPTIONS features FEATURES navigator UNDERFOOT_NAVIGATOR recast UNDERFOOT_RECAST)
vcpkg_cmake_configure(
    SOURCE_PATH "${SOURCE_PATH}"
    OPTIONS ${features} -DUNDERFOOT_SHARED=${shared} -DUNDERFOOT_TESTS=OFF -DUNDERFOOT_TOOL=OFF
            -Dunderfoot_package_destination=share/underfoot)
vcpkg_cmake_install()

if(shared)
    file(REMOVE "${CURRENT_PACKAGES_DIR}/lib/libunderfoot.a" "${CURRENT_PACKAGES_DIR}/lib/underfoot.lib")
endif()
# Debug builds of a host look here for the libraries to link, and for the DLL to copy.
file(GLOB folders "${CURRENT_PACKAGES_DIR}/bin" "${CURRENT_PACKAGES_DIR}/lib")
file(COPY ${folders} DESTINATION "${CURRENT_PACKAGES_DIR}/debug" PATTERN pkgconfig EXCLUDE)
set(VCPKG_POLICY_ONLY_RELEASE_CRT enabled)

file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/share/doc")
file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/usage" DESTINATION "${CURRENT_PACKAGES_DIR}/share/${PORT}")
vcpkg_install_copyright(FILE_LIST "${SOURCE_PATH}/LICENSE-MIT" "${SOURCE_PATH}/LICENSE-APACHE" "${SOURCE_PATH}/THIRD-PARTY-NOTICES.md")
