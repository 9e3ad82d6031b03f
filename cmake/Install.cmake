# Installs a package that can be moved: every path in it is relative to the file that holds it.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE-APACHE LICENSE-MIT THIRD-PARTY-NOTICES.md DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/underfoot")
install(FILES "${underfoot_lib_dir}/${underfoot_static}" TYPE LIB)
set(underfoot_shared_dir "${CMAKE_INSTALL_LIBDIR}")
if(WIN32)
    set(underfoot_shared_dir "${CMAKE_INSTALL_BINDIR}")
endif()
if(UNDERFOOT_SHARED)
    install(PROGRAMS "${underfoot_lib_dir}/${underfoot_shared}" DESTINATION "${underfoot_shared_dir}")
    if(underfoot_import)
        install(FILES "${underfoot_lib_dir}/${underfoot_import}" TYPE LIB)
    endif()
    if(underfoot_symbols)
        install(FILES "${underfoot_lib_dir}/${underfoot_symbols}" DESTINATION "${underfoot_shared_dir}")
    endif()
endif()
if(UNDERFOOT_SHARED AND NOT underfoot_shared STREQUAL underfoot_built_shared)
    # The name without a version, which -lunderfoot looks for.
    file(CREATE_LINK ${underfoot_shared} "${underfoot_lib_dir}/${underfoot_built_shared}" SYMBOLIC)
    install(FILES "${underfoot_lib_dir}/${underfoot_built_shared}" TYPE LIB)
endif()

if(NOT underfoot_package_destination)
    set(underfoot_package_destination "${CMAKE_INSTALL_LIBDIR}/cmake/Underfoot")
endif()
set(underfoot_package_dir "${PROJECT_BINARY_DIR}/package")
configure_package_config_file(cmake/UnderfootConfig.cmake.in "${underfoot_package_dir}/UnderfootConfig.cmake"
    INSTALL_DESTINATION "${underfoot_package_destination}"
    PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR underfoot_shared_dir
    NO_SET_AND_CHECK_MACRO)
write_basic_package_version_file("${underfoot_package_dir}/UnderfootConfigVersion.cmake" COMPATIBILITY SameMajorVersion)
install(FILES "${underfoot_package_dir}/UnderfootConfig.cmake" "${underfoot_package_dir}/UnderfootConfigVersion.cmake"
              cmake/Targets.cmake
        DESTINATION "${underfoot_package_destination}")

function(underfoot_write_pkg_config)
    file(RELATIVE_PATH to_prefix "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
    string(REGEX REPLACE "/$" "" to_prefix "${to_prefix}")
    file(RELATIVE_PATH lib_dir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
    file(RELATIVE_PATH include_dir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
    list(JOIN underfoot_native_libraries " " private_libraries)
    if(EMSCRIPTEN)
        string(APPEND private_libraries " -fwasm-exceptions")
    endif()
    list(TRANSFORM underfoot_definitions PREPEND " -D" OUTPUT_VARIABLE definitions)
    set(library underfoot)
    if(underfoot_has_msvc_abi AND UNDERFOOT_SHARED)
        set(library underfoot.dll)
    endif()
    configure_file(cmake/underfoot.pc.in "${underfoot_package_dir}/underfoot.pc" @ONLY)
endfunction()
underfoot_write_pkg_config()
install(FILES "${underfoot_package_dir}/underfoot.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

# CPack's settings are global, so they belong to the top-level project.
if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    if(WIN32)
        set(CPACK_GENERATOR ZIP)
    endif()
    string(TOLOWER "underfoot-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
    include(CPack)
endif()
