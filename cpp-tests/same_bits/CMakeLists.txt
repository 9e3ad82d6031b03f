# A long seeded run that prints hashes of its answers. scripts/platforms compares them between platforms.
# It also builds alone, on an install.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    cmake_minimum_required(VERSION 3.22)
    project(SameBits C)
    find_package(Underfoot 1.2 REQUIRED COMPONENTS navigator)
    set(underfoot_tested Underfoot::underfoot)
endif()

add_executable(same_bits main.c levels.c queries.c navigation.c)
target_link_libraries(same_bits PRIVATE ${underfoot_tested})
# The program's own arithmetic must be the same everywhere too. MSVC fuses nothing unless it is asked to.
if(NOT MSVC)
    target_compile_options(same_bits PRIVATE -ffp-contract=off)
endif()
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND CMAKE_SYSTEM_PROCESSOR MATCHES "86$")
    target_compile_options(same_bits PRIVATE -msse2 -mfpmath=sse)
endif()
