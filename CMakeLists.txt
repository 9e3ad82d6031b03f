cmake_minimum_required(VERSION 3.22...3.31)

file(STRINGS Cargo.toml underfoot_version REGEX "^version = " LIMIT_COUNT 1)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" underfoot_version "${underfoot_version}")
project(Underfoot
    VERSION ${underfoot_version}
    DESCRIPTION "Collision queries, navmesh tiles and paths for game engines"
    LANGUAGES C)

option(UNDERFOOT_NAVIGATOR "Build the navigator: baking, paths and crowds." ON)
option(UNDERFOOT_INSTALL "Add the install and CPack rules." ${PROJECT_IS_TOP_LEVEL})
include(CMakeDependentOption)
cmake_dependent_option(UNDERFOOT_RECAST "Compile Recast in, for pin_voxels. It needs a C++ compiler." OFF
                       UNDERFOOT_NAVIGATOR OFF)
cmake_dependent_option(UNDERFOOT_SHARED "Build the shared library too. Without it, both targets are the static one." ON
                       "NOT EMSCRIPTEN" OFF)
set(underfoot_is_native ON)
if(CMAKE_CROSSCOMPILING)
    set(underfoot_is_native OFF)
endif()
cmake_dependent_option(UNDERFOOT_TOOL "Build the command `underfoot`." ${underfoot_is_native}
                       "PROJECT_IS_TOP_LEVEL;UNDERFOOT_NAVIGATOR" OFF)
set(UNDERFOOT_RUST_TARGET "" CACHE STRING "Rust's target triple. Empty means the one that suits CMake's toolchain.")
set(UNDERFOOT_CARGO_PROFILE "dist" CACHE STRING "Cargo's profile: dist is what ships, dev rebuilds fastest.")
set(UNDERFOOT_CARGO_TARGET_DIR "${PROJECT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds. Build trees may share one.")

if(UNDERFOOT_RECAST)
    enable_language(CXX)
endif()

include(cmake/Library.cmake)

if(UNDERFOOT_TOOL)
    include(cmake/Tool.cmake)
endif()

if(UNDERFOOT_INSTALL)
    include(cmake/Install.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/Development.cmake)
endif()
