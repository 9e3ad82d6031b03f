# The sample host: a project of its own, which finds an installed Underfoot as an engine would.
cmake_minimum_required(VERSION 3.22)
project(UnderfootSampleHost LANGUAGES CXX)

find_package(Underfoot 1.2 REQUIRED COMPONENTS navigator)

add_executable(sample_host main.cpp level.cpp props.cpp crowd.cpp ferry.cpp evidence.cpp picture.cpp)
target_link_libraries(sample_host PRIVATE Underfoot::underfoot)
set_target_properties(sample_host PROPERTIES CXX_EXTENSIONS OFF)
target_compile_definitions(sample_host PRIVATE "VILLAGE_OBJ=\"${PROJECT_SOURCE_DIR}/village.obj\"")
if(EMSCRIPTEN)
    # For Node, with this machine's files.
    target_link_options(sample_host PRIVATE -sNODERAWFS -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=1MB -sEXIT_RUNTIME)
endif()
if(NOT MSVC)
    target_compile_options(sample_host PRIVATE -fno-exceptions -fno-rtti)
endif()
