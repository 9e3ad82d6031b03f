# A script that copies the static library `built` to `final`, with new names for Rust's copies of sqrt, fmod and the like.
# Under their own names they would replace the C library's in the host, and change its results and errno.

file(SHA1 "${built}" hash)
set(renames "${final}.${hash}.renames")
if(EXISTS "${final}" AND EXISTS "${renames}")
    return()
endif()
file(GLOB earlier "${final}.*.renames")
file(REMOVE "${final}" ${earlier})

execute_process(COMMAND "${readelf}" --wide --symbols "${built}" OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
# Every other weak function starts with an underscore.
string(REGEX MATCHALL "FUNC +WEAK +[A-Z]+ +[0-9]+ [a-z][a-z0-9_]*" maths "${symbols}")
list(TRANSFORM maths REPLACE "^.* (.+)$" "\\1 underfoot_\\1\n")
list(REMOVE_DUPLICATES maths)
file(WRITE "${renames}" "# old new\n" ${maths})
execute_process(COMMAND "${objcopy}" "--redefine-syms=${renames}" "${built}" "${final}" COMMAND_ERROR_IS_FATAL ANY)
