# Builds the command `underfoot` with cargo, and copies it into bin/. It links the Rust crate, and not the C library.

set(underfoot_tool_name "underfoot${CMAKE_EXECUTABLE_SUFFIX}")
set(underfoot_tool_file "${PROJECT_BINARY_DIR}/bin/${underfoot_tool_name}")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# A cross build's linker is the tool's too, but the shared library's name and version are not.
set(underfoot_tool_flags ${underfoot_link_flags})
list(FILTER underfoot_tool_flags EXCLUDE REGEX "-soname|-install_name|_version,")

add_custom_target(underfoot_tool ALL
    COMMAND "${CMAKE_COMMAND}" -E env ${underfoot_environment}
            "${UNDERFOOT_CARGO}" rustc --locked --package underfoot-tool --bin underfoot
            --profile ${UNDERFOOT_CARGO_PROFILE} --target-dir "${UNDERFOOT_CARGO_TARGET_DIR}"
            ${underfoot_rust_target_flag} -- ${underfoot_tool_flags}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${underfoot_built_dir}/${underfoot_tool_name}" "${underfoot_tool_file}"
    BYPRODUCTS "${underfoot_tool_file}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building the underfoot command with cargo"
    USES_TERMINAL VERBATIM)

if(UNDERFOOT_INSTALL)
    include(GNUInstallDirs)
    install(PROGRAMS "${underfoot_tool_file}" TYPE BIN COMPONENT tool)
    install(FILES tool/THIRD-PARTY-NOTICES.md DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/underfoot/tool" COMPONENT tool)
endif()
