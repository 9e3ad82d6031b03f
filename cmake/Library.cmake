# Builds the library with cargo, and copies it into the build tree under its final names.

find_program(UNDERFOOT_CARGO cargo PATHS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin" "$ENV{USERPROFILE}/.cargo/bin"
             NO_CMAKE_FIND_ROOT_PATH)
if(NOT UNDERFOOT_CARGO)
    message(FATAL_ERROR "Underfoot: cargo was not found. Install Rust (https://rustup.rs), or use a binary archive.")
endif()
cmake_path(GET UNDERFOOT_CARGO PARENT_PATH underfoot_rust_bin)
find_program(UNDERFOOT_RUSTC rustc HINTS "${underfoot_rust_bin}" NO_CMAKE_FIND_ROOT_PATH REQUIRED)
mark_as_advanced(UNDERFOOT_CARGO UNDERFOOT_RUSTC)

include("${CMAKE_CURRENT_LIST_DIR}/RustTarget.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Toolchain.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Platform.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/Targets.cmake")

set(underfoot_features c-library)
set(underfoot_definitions "")
if(UNDERFOOT_RECAST)
    string(APPEND underfoot_features ",recast")
elseif(UNDERFOOT_NAVIGATOR)
    string(APPEND underfoot_features ",navigator")
else()
    set(underfoot_definitions UF_NO_NAVIGATOR)
endif()

set(underfoot_cargo_config "")
if(UNDERFOOT_RECAST)
    # We take only the source from recastnavigation-sys. This keeps its build script, with bindgen and a CMake, from running.
    set(underfoot_cargo_config --config "target.${underfoot_rust_triple}.Recast.skipped='yes'")
endif()

# LTO hides Rust's symbols in the static library, but is slow. Where there is objcopy, that hides them instead.
set(underfoot_hides_symbols OFF)
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF" AND NOT EMSCRIPTEN AND CMAKE_READELF AND CMAKE_OBJCOPY)
    set(underfoot_hides_symbols ON)
    list(APPEND underfoot_environment CARGO_PROFILE_DIST_LTO=false)
endif()

string(REGEX REPLACE "^dev$" "debug" underfoot_profile_dir "${UNDERFOOT_CARGO_PROFILE}")
cmake_path(APPEND UNDERFOOT_CARGO_TARGET_DIR ${underfoot_rust_target} "${underfoot_profile_dir}"
           OUTPUT_VARIABLE underfoot_built_dir)
set(underfoot_lib_dir "${PROJECT_BINARY_DIR}/lib")
file(MAKE_DIRECTORY "${underfoot_lib_dir}")

set(underfoot_crate_types staticlib)
set(underfoot_built_files ${underfoot_static})
set(underfoot_files ${underfoot_static})
if(UNDERFOOT_SHARED)
    set(underfoot_crate_types cdylib,staticlib)
    list(APPEND underfoot_built_files ${underfoot_built_shared} ${underfoot_import} ${underfoot_symbols})
    list(APPEND underfoot_files ${underfoot_shared} ${underfoot_import} ${underfoot_symbols})
endif()
list(TRANSFORM underfoot_files PREPEND "${underfoot_lib_dir}/")
set(underfoot_copies "")
foreach(built final IN ZIP_LISTS underfoot_built_files underfoot_files)
    if(built STREQUAL underfoot_static AND underfoot_hides_symbols)
        list(APPEND underfoot_copies
            COMMAND "${CMAKE_COMMAND}" "-Dbuilt=${underfoot_built_dir}/${built}" "-Dfinal=${final}"
                    "-Dreadelf=${CMAKE_READELF}" "-Dobjcopy=${CMAKE_OBJCOPY}" -P "${CMAKE_CURRENT_LIST_DIR}/HideSymbols.cmake")
    else()
        list(APPEND underfoot_copies
            COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${underfoot_built_dir}/${built}" "${final}")
    endif()
endforeach()

# Always runs, since only cargo knows what is stale. Leaving out the rlib is what lets rustc use LTO.
add_custom_target(underfoot_cargo ALL
    COMMAND "${CMAKE_COMMAND}" -E env ${underfoot_environment}
            "${UNDERFOOT_CARGO}" ${underfoot_cargo_config} rustc --locked --lib --crate-type ${underfoot_crate_types}
            --profile ${UNDERFOOT_CARGO_PROFILE} --target-dir "${UNDERFOOT_CARGO_TARGET_DIR}"
            ${underfoot_rust_target_flag} --no-default-features --features ${underfoot_features}
            -- ${underfoot_link_flags} ${underfoot_linker_flags}
    ${underfoot_copies}
    BYPRODUCTS ${underfoot_files}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Building Underfoot with cargo"
    USES_TERMINAL VERBATIM)

underfoot_add_targets(
    SCOPE GLOBAL
    INCLUDE "${PROJECT_SOURCE_DIR}/include"
    HAS_SHARED ${UNDERFOOT_SHARED}
    SHARED "${underfoot_lib_dir}/${underfoot_shared}"
    SONAME "${underfoot_soname}"
    IMPORT "${underfoot_lib_dir}/${underfoot_import}"
    STATIC "${underfoot_lib_dir}/${underfoot_static}"
    DEFINITIONS ${underfoot_definitions}
    NATIVE_LIBRARIES ${underfoot_native_libraries})
add_dependencies(Underfoot::underfoot underfoot_cargo)
add_dependencies(Underfoot::underfoot_static underfoot_cargo)
