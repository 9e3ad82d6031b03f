# What the library's files are called on the target platform, and what they must be linked with.

# underfoot_built_shared is cargo's name for the shared library, and underfoot_shared is ours.
set(underfoot_import "")
set(underfoot_symbols "")
set(underfoot_soname "")
set(underfoot_static libunderfoot.a)
set(underfoot_link_flags "")
if(WIN32)
    set(underfoot_built_shared underfoot.dll)
    set(underfoot_shared underfoot.dll)
    if(underfoot_has_msvc_abi)
        set(underfoot_symbols underfoot.pdb)
        set(underfoot_import underfoot.dll.lib)
        set(underfoot_static underfoot.lib)
    else()
        set(underfoot_import libunderfoot.dll.a)
    endif()
elseif(APPLE)
    set(underfoot_built_shared libunderfoot.dylib)
    set(underfoot_shared libunderfoot.${PROJECT_VERSION_MAJOR}.dylib)
    set(underfoot_soname @rpath/${underfoot_shared})
    set(underfoot_link_flags
        -Clink-arg=-Wl,-install_name,${underfoot_soname}
        -Clink-arg=-Wl,-compatibility_version,${PROJECT_VERSION_MAJOR}
        -Clink-arg=-Wl,-current_version,${PROJECT_VERSION})
else()
    set(underfoot_built_shared libunderfoot.so)
    set(underfoot_shared libunderfoot.so.${PROJECT_VERSION_MAJOR})
    if(ANDROID)
        # An APK holds only libraries whose names end in .so.
        set(underfoot_shared libunderfoot.so)
    endif()
    set(underfoot_soname ${underfoot_shared})
    set(underfoot_link_flags -Clink-arg=-Wl,-soname,${underfoot_soname})
endif()

# Sets `result` to the system libraries that Rust's standard library needs. They must be known before the first build,
# so rustc is asked about an empty crate; our dependencies call into no others, except for the C++ runtime.
function(underfoot_ask_native_libraries result)
    set(probe "${PROJECT_BINARY_DIR}/CMakeFiles/underfoot_probe")
    file(WRITE "${probe}.rs" "")
    separate_arguments(rust_flags NATIVE_COMMAND "$ENV{RUSTFLAGS}")
    execute_process(
        COMMAND "${UNDERFOOT_RUSTC}" ${underfoot_rust_target_flag} ${rust_flags} --crate-type staticlib --color never
                --print native-static-libs -o "${probe}.a" "${probe}.rs"
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
        RESULT_VARIABLE failed
        ERROR_VARIABLE notes)
    file(REMOVE "${probe}.rs" "${probe}.a")
    if(failed OR NOT notes MATCHES "native-static-libs: ([^\r\n]*)")
        message(FATAL_ERROR "Underfoot: rustc cannot build for ${underfoot_rust_triple}. "
                            "`rustup target add ${underfoot_rust_triple}` may mend that.\n${notes}")
    endif()
    # A framework and its name stay one item. The host chooses the C runtime and the unwinder, static or shared.
    string(REGEX MATCHALL "-framework [^ ]+|[^ ]+" libraries "${CMAKE_MATCH_1}")
    list(FILTER libraries EXCLUDE REGEX "^/defaultlib:|^msvcrt|^libcmt|^-lc$|^-lgcc_s$")
    set(${result} "${libraries}" PARENT_SCOPE)
endfunction()

underfoot_ask_native_libraries(underfoot_native_libraries)
# The runtime that the cc crate compiles Recast against. With GCC on Linux or 64-bit Windows, Recast uses none of it.
if(UNDERFOOT_RECAST AND NOT underfoot_has_msvc_abi AND NOT EMSCRIPTEN)
    if(ANDROID)
        list(PREPEND underfoot_native_libraries -lc++_shared)
    elseif(APPLE OR CMAKE_SYSTEM_NAME MATCHES "FreeBSD|OpenBSD")
        list(PREPEND underfoot_native_libraries -lc++)
    elseif(NOT (CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND
                (CMAKE_SYSTEM_NAME STREQUAL "Linux" OR underfoot_rust_triple STREQUAL "x86_64-pc-windows-gnu")))
        list(PREPEND underfoot_native_libraries -lstdc++)
    endif()
endif()
