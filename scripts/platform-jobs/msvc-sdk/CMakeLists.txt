# Makes the folder of libraries that toolchain.cmake links with.
cmake_minimum_required(VERSION 3.22)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
project(StandInSdk C CXX)

set(mingw /usr/x86_64-w64-mingw32/lib)
foreach(name advapi32 comdlg32 dbghelp gdi32 kernel32 ntdll ole32 oleaut32 shell32 user32 userenv uuid winspool ws2_32
             mingwex ucrtbase)
    file(CREATE_LINK ${mingw}/lib${name}.a "${PROJECT_BINARY_DIR}/${name}.lib" SYMBOLIC)
endforeach()
file(CREATE_LINK ${mingw}/libmoldname.a "${PROJECT_BINARY_DIR}/oldnames.lib" SYMBOLIC)
# With no build type, GoogleTest asks for the static runtime.
file(CREATE_LINK msvcrt.lib "${PROJECT_BINARY_DIR}/libcmt.lib" SYMBOLIC)

# Makes NAME.lib, for functions of one of Wine's DLLs that MinGW's import libraries lack.
function(import name dll)
    list(JOIN ARGN "\n" functions)
    file(WRITE "${PROJECT_BINARY_DIR}/${name}.def" "LIBRARY ${dll}\nEXPORTS\n${functions}\n")
    execute_process(COMMAND "${CMAKE_AR}" /machine:x64 /def:${name}.def /out:${name}.lib
                    WORKING_DIRECTORY "${PROJECT_BINARY_DIR}" COMMAND_ERROR_IS_FATAL ANY)
endfunction()
import(probe ntdll.dll __chkstk)
import(vcruntime vcruntime140.dll __std_terminate __uncaught_exceptions)
import(msvcprt msvcp140.dll ?__ExceptionPtrCreate@@YAXPEAX@Z ?__ExceptionPtrCopy@@YAXPEAXPEBX@Z
    ?__ExceptionPtrAssign@@YAXPEAXPEBX@Z ?__ExceptionPtrDestroy@@YAXPEAX@Z ?__ExceptionPtrToBool@@YA_NPEBX@Z
    ?__ExceptionPtrCompare@@YA_NPEBX0@Z ?__ExceptionPtrSwap@@YAXPEAX0@Z ?__ExceptionPtrCopyException@@YAXPEAXPEBX1@Z
    ?__ExceptionPtrCurrentException@@YAXPEAX@Z ?__ExceptionPtrRethrow@@YAXPEBX@Z)

set(parts algorithm call_once chrono condition_variable condition_variable_destructor error_category exception
    filesystem/directory_entry filesystem/directory_iterator filesystem/filesystem_clock filesystem/filesystem_error
    filesystem/operations filesystem/path fstream functional future hash ios ios.instantiations iostream locale memory mutex
    mutex_destructor new new_handler new_helpers optional random regex stdexcept string support/win32/locale_win32
    support/win32/support support/win32/thread_win32 system_error thread typeinfo vector verbose_abort)
list(TRANSFORM parts REPLACE ".+" "${libcxx}/src/\\0.cpp")

# Every object that clang-cl or rustc makes asks for a library of this name.
add_library(msvcrt STATIC startup.c ${parts})
target_compile_features(msvcrt PRIVATE cxx_std_20)
target_compile_definitions(msvcrt PRIVATE _LIBCPP_BUILDING_LIBRARY _LIBCPP_REMOVE_TRANSITIVE_INCLUDES)
target_compile_options(msvcrt PRIVATE /w)
target_include_directories(msvcrt PRIVATE "${libcxx}/src")
