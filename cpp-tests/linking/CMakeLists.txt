# Every usual way to link. Each test builds and runs the project in host/, as a user would.

set(ways moved_install beside_recast pkg_config archive subdirectory toolchain multi_config fetch_content)
foreach(way IN LISTS ways)
    add_test(NAME link_${way} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/link.sh" ${way} "${PROJECT_BINARY_DIR}")
    set_tests_properties(link_${way} PROPERTIES LABELS linking TIMEOUT 900)
endforeach()

# These run cargo in this build's target directory, where their outputs have the same names.
set_tests_properties(link_archive link_subdirectory link_multi_config link_fetch_content PROPERTIES RESOURCE_LOCK cargo)
# scripts/slow-checks runs these. The second compiles the library again.
set_tests_properties(link_multi_config link_fetch_content PROPERTIES LABELS "linking;slow")

if(UNDERFOOT_NAVIGATOR)
    add_executable(unload unload.c)
    target_include_directories(unload PRIVATE "${PROJECT_SOURCE_DIR}/include")
    target_link_libraries(unload PRIVATE ${CMAKE_DL_LIBS})
    add_test(NAME unload COMMAND unload "$<TARGET_FILE:Underfoot::underfoot>")
    # The OBJ parser's hash seeds, about 100 bytes, are never freed.
    set_tests_properties(unload PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endif()
