# Each *_test.cpp is a ctest test of the same name. Those that start with navigator_ are linked into the program
# navigator_tests, and the others into core_tests.

if(EMSCRIPTEN)
    # Under Node, the programs read and write this machine's files.
    add_link_options(-sNODERAWFS -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sEXIT_RUNTIME)
elseif(NOT MSVC)
    # Most tests take far longer to compile than to run. These spend their time in brute-force checks.
    add_compile_options(-Og)
    set_source_files_properties(navigator_accuracy_test.cpp navigator_crowd_workloads_test.cpp navigator_volumes_test.cpp
                                PROPERTIES COMPILE_OPTIONS -O1)
endif()

set(time_limit 300)
if(CMAKE_CROSSCOMPILING)
    set(time_limit 1800)
endif()

set(underfoot_tested Underfoot::underfoot CACHE STRING "The library that the tests link: this, or Underfoot::underfoot_static.")
mark_as_advanced(underfoot_tested)

set(underfoot_only_tests "." CACHE STRING "A regular expression. Only the *_test.cpp and examples that match it are built.")
mark_as_advanced(underfoot_only_tests)

# Sets `result` to the files that match `pattern` and whose names were asked for.
function(find_tests result pattern)
    underfoot_find_sources(sources "${pattern}")
    list(FILTER sources INCLUDE REGEX "(${underfoot_only_tests})[^/]*$")
    set(${result} "${sources}" PARENT_SCOPE)
endfunction()

# GoogleTest's headers take as long to compile as a file of tests does, so they are compiled once.
add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC ${underfoot_tested} GTest::gtest Threads::Threads stock_recast ${CMAKE_DL_LIBS})
target_compile_definitions(test_main PUBLIC "UNDERFOOT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
if(UNDERFOOT_RECAST)
    target_compile_definitions(test_main PUBLIC UNDERFOOT_RECAST)
endif()
target_precompile_headers(test_main PRIVATE <gtest/gtest.h> <algorithm> <cmath> <filesystem> <fstream> <random> <thread>)

find_tests(sources "*_test.cpp")
if(EMSCRIPTEN)
    # Each of their tests needs threads. main.cpp leaves out those of other files.
    list(FILTER sources EXCLUDE REGEX "/(host_conditions|navigator_threads)_test")
endif()
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    set(program core_tests)
    if(name MATCHES "^navigator_")
        set(program navigator_tests)
    endif()
    if(NOT TARGET ${program})
        add_executable(${program})
        target_link_libraries(${program} PRIVATE test_main)
        target_precompile_headers(${program} REUSE_FROM test_main)
    endif()
    target_sources(${program} PRIVATE "${source}")
    add_test(NAME ${name} COMMAND ${program} ${name})
    set_tests_properties(${name} PROPERTIES LABELS api TIMEOUT ${time_limit})
endforeach()

add_executable(c99_test c99_test.c)
target_link_libraries(c99_test PRIVATE ${underfoot_tested})
if(NOT MSVC)
    target_compile_options(c99_test PRIVATE -pedantic-errors)
    target_link_libraries(c99_test PRIVATE m)
endif()
add_test(NAME c99_test COMMAND c99_test)
set_tests_properties(c99_test PROPERTIES LABELS api TIMEOUT ${time_limit})

# The manual's examples, built as an engine would build them.
find_tests(sources "${PROJECT_SOURCE_DIR}/docs/examples/*.c*")
list(FILTER sources EXCLUDE REGEX "/tracy_zones")
if(EMSCRIPTEN)
    # They need a worker and a disk.
    list(FILTER sources EXCLUDE REGEX "/navigator_(detour|bake_ahead)")
endif()
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(example_${name} "${source}")
    target_include_directories(example_${name} SYSTEM PRIVATE "${GLM_INCLUDE_DIR}")
    target_link_libraries(example_${name} PRIVATE ${underfoot_tested} Threads::Threads stock_recast)
    # On the web the tests are compiled with -fwasm-exceptions, which cannot be turned off again.
    if(NOT MSVC AND NOT EMSCRIPTEN)
        target_compile_options(example_${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
        target_link_libraries(example_${name} PRIVATE m)
    endif()
    add_test(NAME example_${name} COMMAND example_${name})
    set_tests_properties(example_${name} PROPERTIES LABELS examples TIMEOUT ${time_limit})
endforeach()

# It is not run, since Tracy would listen on the network.
find_package(Tracy CONFIG QUIET)
if(Tracy_FOUND AND UNDERFOOT_NAVIGATOR)
    add_executable(example_tracy_zones "${PROJECT_SOURCE_DIR}/docs/examples/tracy_zones.cpp")
    target_link_libraries(example_tracy_zones PRIVATE ${underfoot_tested} Tracy::TracyClient)
endif()

if(UNDERFOOT_NAVIGATOR)
    add_subdirectory(same_bits)
endif()

# These read ELF files, and run what they build.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND UNDERFOOT_SHARED AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME exports
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/exports.sh" "$<TARGET_FILE:Underfoot::underfoot>"
                "$<TARGET_FILE:Underfoot::underfoot_static>")
    add_subdirectory(linking)
    if(UNDERFOOT_NAVIGATOR)
        add_subdirectory(tool)
    endif()
    # The header and the baseline include the navigator.
    if(UNDERFOOT_NAVIGATOR AND CMAKE_SIZEOF_VOID_P EQUAL 8)
        add_test(NAME abi COMMAND "${PROJECT_SOURCE_DIR}/scripts/abi" check "$<TARGET_FILE:Underfoot::underfoot>")
        add_test(NAME abi_check_fails COMMAND "${PROJECT_SOURCE_DIR}/abi/self-test.sh" "$<TARGET_FILE:Underfoot::underfoot>")
    endif()
endif()
