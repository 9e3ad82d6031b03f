# An earlier release's programs, with its headers and today's library. scripts/old-programs drives this.
cmake_minimum_required(VERSION 3.22)
project(UnderfootOldPrograms LANGUAGES CXX)
enable_testing()
set(CMAKE_CXX_STANDARD 17)

find_package(Underfoot 1.0 REQUIRED)
find_package(Threads REQUIRED)
find_path(RECAST_INCLUDE_DIR Recast.h PATH_SUFFIXES recastnavigation REQUIRED)

# These come before the package's own headers, and the build fails if those are used all the same.
include_directories(BEFORE "${RELEASE_DIR}/include")
file(WRITE "${PROJECT_BINARY_DIR}/is_old.h" "#include <underfoot.h>\nstatic_assert(UF_VERSION == ${RELEASE_VERSION});\n")
add_compile_options(-include "${PROJECT_BINARY_DIR}/is_old.h")

add_subdirectory("${RELEASE_DIR}/examples" sample)
add_test(NAME sample_host COMMAND sample_host)

file(GLOB sources "${RELEASE_DIR}/docs/examples/*.cpp")
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} "${source}")
    target_include_directories(${name} SYSTEM PRIVATE "${RECAST_INCLUDE_DIR}")
    target_link_libraries(${name} PRIVATE Underfoot::underfoot Threads::Threads Recast Detour)
    add_test(NAME ${name} COMMAND ${name})
endforeach()
