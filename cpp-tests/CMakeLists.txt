# Each *_test.cpp and *_test.c is a program and a ctest test of the same name.

if(NOT MSVC)
    # Enough for the brute-force checks, and much quicker to compile than -O2.
    add_compile_options(-O1)
endif()

underfoot_find_sources(sources "*_test.c*")
foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} "${source}")
    target_link_libraries(${name} PRIVATE Underfoot::underfoot)
    if(source MATCHES "\\.cpp$")
        target_link_libraries(${name} PRIVATE GTest::gtest_main Threads::Threads stock_recast ${CMAKE_DL_LIBS})
        target_compile_definitions(${name} PRIVATE "UNDERFOOT_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
    elseif(NOT MSVC)
        target_compile_options(${name} PRIVATE -pedantic-errors)
        target_link_libraries(${name} PRIVATE m)
    endif()
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS api TIMEOUT 300)
endforeach()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_test(NAME exports
        COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/exports.sh" "$<TARGET_FILE:Underfoot::underfoot>"
                "$<TARGET_FILE:Underfoot::underfoot_static>")
endif()
