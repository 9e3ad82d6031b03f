# The installed command's stores serve a C++ host. tool/tests has the command's other tests.

add_executable(stored_level_host host.cpp)
target_link_libraries(stored_level_host PRIVATE Underfoot::underfoot)
add_test(NAME tool_serves_a_host
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/serve.sh" "$<TARGET_FILE:stored_level_host>" "${UNDERFOOT_CARGO_TARGET_DIR}")
set_tests_properties(tool_serves_a_host PROPERTIES LABELS tool TIMEOUT 900 RESOURCE_LOCK cargo COST 100)
