# Tests and benchmarks. A project that adds Underfoot as a subdirectory gets none of this.

# They are in C++, which the library itself does not need.
include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
elseif(UNDERFOOT_TESTS)
    message(FATAL_ERROR "The tests need a C++ compiler.")
else()
    message(STATUS "Underfoot: there is no C++ compiler, so the tests and benchmarks are off")
    return()
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT MSVC)
    add_compile_options(-Wall -Wextra)
endif()

find_package(Threads REQUIRED)
find_package(GTest QUIET)

# The Recast and Detour that a host would bring. Debian's package has no CMake or pkg-config file.
find_path(STOCK_RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation)
find_library(STOCK_RECAST_LIBRARY Recast)
find_library(STOCK_DETOUR_LIBRARY Detour)
mark_as_advanced(STOCK_RECAST_INCLUDE_DIR STOCK_RECAST_LIBRARY STOCK_DETOUR_LIBRARY)
if(STOCK_RECAST_INCLUDE_DIR AND STOCK_RECAST_LIBRARY AND STOCK_DETOUR_LIBRARY)
    add_library(stock_recast INTERFACE IMPORTED)
    target_include_directories(stock_recast INTERFACE "${STOCK_RECAST_INCLUDE_DIR}")
    target_link_libraries(stock_recast INTERFACE "${STOCK_RECAST_LIBRARY}" "${STOCK_DETOUR_LIBRARY}")
endif()

# One of the manual's examples uses it.
find_path(GLM_INCLUDE_DIR glm/glm.hpp)
mark_as_advanced(GLM_INCLUDE_DIR)

set(can_test OFF)
if(GTest_FOUND AND TARGET stock_recast AND GLM_INCLUDE_DIR)
    set(can_test ON)
endif()
option(UNDERFOOT_TESTS "Build the C++ tests. On where GoogleTest, Recast and glm are installed." ${can_test})

# Sets `result` to the files that match `pattern` in the calling directory, less those that need a missing navigator.
function(underfoot_find_sources result pattern)
    file(GLOB sources CONFIGURE_DEPENDS "${pattern}")
    if(NOT UNDERFOOT_NAVIGATOR)
        list(FILTER sources EXCLUDE REGEX "/(navigator|paths_bench|crowd_bench)[^/]*$")
    endif()
    set(${result} "${sources}" PARENT_SCOPE)
endfunction()

if(NOT UNDERFOOT_TESTS)
    message(STATUS "Underfoot: the tests are off (UNDERFOOT_TESTS)")
elseif(can_test)
    enable_testing()
    add_subdirectory(cpp-tests)
else()
    message(FATAL_ERROR "The tests need GoogleTest, Recast and glm (Debian: libgtest-dev, librecast-dev, libglm-dev).")
endif()

add_subdirectory(benches EXCLUDE_FROM_ALL)
