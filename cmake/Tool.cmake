# Builds the command `underfoot` with cargo, and copies it into bin/. It links the Rust crate, and not the C library.

set(underfoot_tool_name "underfoot${CMAKE_EXECUTABLE_SUFFIX}")
set(underfoot_tool_file "${PROJECT_BINARY_DIR}/bin/${underfoot_tool_name}")
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

# The command's build makes C libraries too, with the same names and other features, so it has a directory of its own.
if(NOT underfoot_tool_target_dir)
    set(underfoot_tool_target_dir "${UNDERFOOT_CARGO_TARGET_DIR}/tool")
endif()
# LTO is there to hide symbols in the static library. The command need not wait for it.
string(REGEX REPLACE "^dist$" "release" underfoot_tool_profile "${UNDERFOOT_CARGO_PROFILE}")
string(REGEX REPLACE "^dev$" "debug" underfoot_tool_profile_dir "${underfoot_tool_profile}")
cmake_path(APPEND underfoot_tool_target_dir ${underfoot_rust_target} "${underfoot_tool_profile_dir}" "${underfoot_tool_name}"
           OUTPUT_VARIABLE underfoot_built_tool)

set(underfoot_tool_features "")
if(UNDERFOOT_RECAST)
    set(underfoot_tool_features --features recast)
endif()

# That build links a shared library before the command, so every crate needs the linker's flags, and not only the last.
set(underfoot_tool_config ${underfoot_cargo_config})
if(underfoot_linker_flags)
    list(JOIN underfoot_linker_flags "','" underfoot_tool_flags)
    list(APPEND underfoot_tool_config --config "target.${underfoot_rust_triple}.rustflags=['${underfoot_tool_flags}']")
endif()

add_custom_target(underfoot_tool ALL
    COMMAND "${CMAKE_COMMAND}" -E env ${underfoot_environment}
            "${UNDERFOOT_CARGO}" ${underfoot_tool_config} rustc --locked --package underfoot-tool --bin underfoot
            --profile ${underfoot_tool_profile} --target-dir "${underfoot_tool_target_dir}"
            ${underfoot_rust_target_flag} ${underfoot_tool_features} -- ${underfoot_linker_flags}
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${underfoot_built_tool}" "${underfoot_tool_file}"
    BYPRODUCTS "${underfoot_tool_file}"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building the underfoot command with cargo"
    USES_TERMINAL VERBATIM)

if(UNDERFOOT_INSTALL)
    include(GNUInstallDirs)
    install(PROGRAMS "${underfoot_tool_file}" TYPE BIN COMPONENT tool)
    install(FILES tool/THIRD-PARTY-NOTICES.md DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/underfoot/tool" COMPONENT tool)
endif()
