# Defines Underfoot::underfoot and Underfoot::underfoot_static. The build tree and the installed package both use this
# file, so the targets are the same under add_subdirectory and find_package.
function(underfoot_add_targets)
    cmake_parse_arguments(arg "" "SCOPE;INCLUDE;HAS_SHARED;SHARED;SONAME;IMPORT;STATIC" "DEFINITIONS;NATIVE_LIBRARIES" ${ARGN})

    add_library(Underfoot::underfoot_static STATIC IMPORTED ${arg_SCOPE})
    set_target_properties(Underfoot::underfoot_static PROPERTIES
        IMPORTED_LOCATION "${arg_STATIC}"
        INTERFACE_LINK_LIBRARIES "${arg_NATIVE_LIBRARIES}")
    if(EMSCRIPTEN)
        # Rust unwinds with wasm's exceptions.
        set_target_properties(Underfoot::underfoot_static PROPERTIES INTERFACE_LINK_OPTIONS -fwasm-exceptions)
    endif()

    if(arg_HAS_SHARED)
        add_library(Underfoot::underfoot SHARED IMPORTED ${arg_SCOPE})
        set_target_properties(Underfoot::underfoot PROPERTIES IMPORTED_LOCATION "${arg_SHARED}")
        if(WIN32)
            set_target_properties(Underfoot::underfoot PROPERTIES IMPORTED_IMPLIB "${arg_IMPORT}")
        else()
            set_target_properties(Underfoot::underfoot PROPERTIES IMPORTED_SONAME "${arg_SONAME}")
        endif()
    else()
        add_library(Underfoot::underfoot INTERFACE IMPORTED ${arg_SCOPE})
        set_target_properties(Underfoot::underfoot PROPERTIES INTERFACE_LINK_LIBRARIES Underfoot::underfoot_static)
    endif()

    # underfoot.hpp needs C++17. A folder that has only C cannot be asked for that.
    set_target_properties(Underfoot::underfoot Underfoot::underfoot_static PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${arg_INCLUDE}"
        INTERFACE_COMPILE_DEFINITIONS "${arg_DEFINITIONS}"
        INTERFACE_COMPILE_FEATURES "$<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>")
endfunction()
