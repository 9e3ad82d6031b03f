# Each *_test.cpp and *_test.c is a program and a ctest test of the same name.

if(NOT MSVC)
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

underfoot_find_sources(sources "*_test.c*")
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} "${source}")
    target_link_libraries(${name} PRIVATE ${underfoot_tested})
    if(source MATCHES "\\.cpp$")
        target_link_libraries(${name} PRIVATE GTest::gtest_main Threads::Threads stock_recast ${CMAKE_DL_LIBS})
        target_compile_definitions(${name} PRIVATE "UNDERFOOT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
    elseif(NOT MSVC)
        target_compile_options(${name} PRIVATE -pedantic-errors)
        target_link_libraries(${name} PRIVATE m)
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS api TIMEOUT ${time_limit})
endforeach()

# The manual's examples, built as an engine would build them.
underfoot_find_sources(sources "${PROJECT_SOURCE_DIR}/docs/examples/*.c*")
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(example_${name} "${source}")
    target_include_directories(example_${name} SYSTEM PRIVATE "${GLM_INCLUDE_DIR}")
    target_link_libraries(example_${name} PRIVATE ${underfoot_tested} Threads::Threads stock_recast)
    if(NOT MSVC)
        target_compile_options(example_${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
        target_link_libraries(example_${name} PRIVATE m)
    endif()
    add_test(NAME example_${name} COMMAND example_${name})
    set_tests_properties(example_${name} PROPERTIES LABELS examples TIMEOUT ${time_limit})
endforeach()

# These read ELF files, and run what they build.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT CMAKE_CROSSCOMPILING)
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
