cmake_minimum_required(VERSION 3.22)
project(UnderfootTestPackage C)

find_package(Underfoot REQUIRED)

# The host that tests every other way to link.
add_executable(host ../cpp-tests/linking/host/host.c)
target_link_libraries(host PRIVATE Underfoot::underfoot)

if(WIN32)
    # The host is in the list so that it is never empty.
    add_custom_command(TARGET host POST_BUILD COMMAND_EXPAND_LISTS
        COMMAND "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_RUNTIME_DLLS:host> $<TARGET_FILE:host> $<TARGET_FILE_DIR:host>)
endif()
