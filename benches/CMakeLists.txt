# Each *_bench.cpp is a program of the same name, and the target `benchmarks` builds them all.

if(NOT MSVC)
    # In every configuration, since the peers' inline code is timed too.
    add_compile_options(-O2 -DNDEBUG)
endif()

add_library(peers INTERFACE)
set(missing "")

find_package(embree 4 CONFIG QUIET)
if(embree_FOUND)
    target_link_libraries(peers INTERFACE embree)
    target_compile_definitions(peers INTERFACE HAVE_EMBREE)
    # conda-forge's Embree needs the C++ runtime that comes with it, which may be newer than the compiler's.
    get_target_property(embree_library embree LOCATION)
    cmake_path(REPLACE_FILENAME embree_library libstdc++.so.6 OUTPUT_VARIABLE embree_runtime)
    if(EXISTS "${embree_runtime}")
        target_link_libraries(peers INTERFACE "${embree_runtime}")
    endif()
else()
    list(APPEND missing "Embree 4 (conda-forge: embree)")
endif()

find_package(Jolt CONFIG QUIET)
if(Jolt_FOUND)
    # conda-forge's build links only without the profiler and the debug renderer, which its target turns on in Release.
    get_target_property(jolt_definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
    list(FILTER jolt_definitions EXCLUDE REGEX "JPH_PROFILE_ENABLED|JPH_DEBUG_RENDERER")
    set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS "${jolt_definitions}")
    add_library(jolt_peer STATIC jolt_peer.cpp)
    target_link_libraries(jolt_peer PRIVATE Jolt::Jolt Underfoot::underfoot)
    target_link_libraries(peers INTERFACE jolt_peer)
    target_compile_definitions(peers INTERFACE HAVE_JOLT)
else()
    list(APPEND missing "Jolt (conda-forge: jolt-physics)")
endif()

if(TARGET stock_recast)
    target_link_libraries(peers INTERFACE stock_recast)
    target_compile_definitions(peers INTERFACE HAVE_RECAST)
else()
    list(APPEND missing "Recast (Debian: librecast-dev)")
endif()

if(missing)
    list(JOIN missing ", " missing)
    message(STATUS "Underfoot: the benchmarks lack these peers: ${missing}")
endif()

add_custom_target(benchmarks)
underfoot_find_sources(sources "*_bench.cpp")
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} "${source}")
    target_link_libraries(${name} PRIVATE Underfoot::underfoot peers Threads::Threads)
    add_dependencies(benchmarks ${name})
endforeach()
