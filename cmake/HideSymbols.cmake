# A script that copies the static library `built` to `final`, and adds ".underfoot" to the names of two kinds of symbol.
# Rust's own would clash with those of any other Rust code in the host. Rust's copies of sqrt, fmod and the like would
# replace the C library's, and change its results and errno.

file(SHA1 "${built}" hash)
set(renames "${final}.${hash}.renames")
if(EXISTS "${final}" AND EXISTS "${renames}")
    return()
endif()
file(GLOB earlier "${final}.*.renames")
file(REMOVE "${final}" ${earlier})

execute_process(COMMAND "${readelf}" --wide --symbols "${built}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "(GLOBAL|WEAK) +[A-Z]+ +[0-9]+ [^\n]+" defined "${symbols}")
# Of the weak symbols, only the maths starts with a small letter.
list(FILTER defined INCLUDE REGEX "^WEAK.* [a-z][a-z0-9_]*$| (_R|rust_|DW\\.ref\\.rust_|_ZN.*17h[0-9a-f]+E$)|\\.llvm\\.")
list(TRANSFORM defined REPLACE "^.* (.+)$" "\\1 \\1.underfoot\n")
list(REMOVE_DUPLICATES defined)
file(WRITE "${renames}" "# old new\n" ${defined})
execute_process(COMMAND "${objcopy}" "--redefine-syms=${renames}" "${built}" "${final}" COMMAND_ERROR_IS_FATAL ANY)
