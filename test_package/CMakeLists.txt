cmake_minimum_required(VERSION 3.22)
project(UnderfootTestPackage C)

find_package(Underfoot REQUIRED)

# The host that tests every other way to link.
add_executable(host ../cpp-tests/linking/host/host.c)
target_link_libraries(host PRIVATE Underfoot::underfoot)
