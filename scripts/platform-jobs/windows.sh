# Windows, under Wine.

start_wine() {
    need wine=wine /usr/lib/wine/wine64=wine64 /usr/x86_64-w64-mingw32/include/windows.h=mingw-w64-x86-64-dev
    local tools
    tools=$(llvm_tools)/bin
    # Wine 8 lacks this DLL, from which Rust's standard library takes one function.
    "$tools/clang" --target=x86_64-pc-windows-msvc -c -o "$builds/random.obj" -x c - <<'END'
unsigned char SystemFunction036(void* bytes, unsigned long count);
__declspec(dllexport) int ProcessPrng(void* bytes, unsigned long long count) { return SystemFunction036(bytes, count); }
END
    "$tools/lld-link" /dll /noentry "/out:$builds/bcryptprimitives.dll" "$builds/random.obj" /usr/x86_64-w64-mingw32/lib/libadvapi32.a
    export WINEPREFIX=$builds/wine WINEDEBUG=-all WINEPATH="$builds;$build/tests/lib" LC_ALL=C.UTF-8
    # Left alone, Wine's server stops when it is idle, and a test that starts just then fails.
    mkdir -p "$WINEPREFIX"
    wineserver --persistent >/dev/null 2>&1
    trap 'wineserver --kill' EXIT
    wineboot --init >/dev/null 2>&1
}

# test_under_wine CMAKE-OPTION...
test_under_wine() {
    local library
    for library in underfoot_static underfoot; do
        cross_build_and_test "$@" -Dunderfoot_tested="Underfoot::$library"
        compare_bits wine "$build/tests/cpp-tests/same_bits/same_bits.exe"
    done
    build_on_install examples sample "$@"
    (cd "$build/sample" && WINEPATH="$builds;$build/install/bin" wine sample_host.exe)
}

job_windows() {
    local gcc=/usr/bin/x86_64-w64-mingw32-gcc-posix
    need "${gcc/gcc/g++}=g++-mingw-w64-x86-64-posix"
    use_rust_for x86_64-pc-windows-gnu
    start_wine
    # The programs carry their own C++ runtime, so Wine would miss any of MinGW's DLLs that ours needed.
    test_under_wine -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 -DCMAKE_C_COMPILER="$gcc" \
        -DCMAKE_CXX_COMPILER="${gcc/gcc/g++}" -DCMAKE_EXE_LINKER_FLAGS=-static -DCMAKE_CROSSCOMPILING_EMULATOR=wine
}

msvc_toolchain=$root/scripts/platform-jobs/msvc-sdk/toolchain.cmake

start_msvc() {
    use_rust_for x86_64-pc-windows-msvc
    start_wine
    LLVM_TOOLS=$(llvm_tools)
    export LLVM_TOOLS MSVC_SDK=$builds/msvc-sdk
    cmake -S "${msvc_toolchain%/*}" -B "$MSVC_SDK" -G Ninja --toolchain "$msvc_toolchain"
    cmake --build "$MSVC_SDK"
}

job_msvc() {
    start_msvc
    test_under_wine --toolchain "$msvc_toolchain"
    # A clang++ for this ABI does not set CMake's MSVC, and must get the same files.
    cmake -S . -B "$build/clang" -G Ninja -DCMAKE_SYSTEM_NAME=Windows -DCMAKE_SYSTEM_PROCESSOR=AMD64 -DUNDERFOOT_TESTS=OFF \
        -DCMAKE_{C,CXX}_COMPILER="$LLVM_TOOLS/bin/clang" -DCMAKE_{C,CXX}_COMPILER_TARGET=x86_64-pc-windows-msvc \
        -DCMAKE_RC_COMPILER="$LLVM_TOOLS/bin/llvm-rc" -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY
    diff {"$build/tests","$build/clang"}/package/UnderfootConfig.cmake
}

job_command() {
    start_msvc
    configure "$build/tests" "${library_options[@]}" --toolchain "$msvc_toolchain" -DUNDERFOOT_TESTS=OFF -DUNDERFOOT_TOOL=ON
    cmake --build "$build/tests" --target underfoot_tool
    local rust_builds=$rust_builds/tool profile=${profile/#dist/release} built
    built=$(built_by_cargo x86_64-pc-windows-msvc)
    # The command and its debug information name each other, and leave the library's name free.
    [[ ! -e $built/underfoot.pdb ]]
    grep -qaF underfoot-tool.pdb "$built/underfoot.exe"
    grep -qaF underfoot.exe "$built/underfoot-tool.pdb"
    rm -rf "$build/tiles"
    (cd "$build" && wine tests/bin/underfoot.exe check "$root/examples/village.obj" --picture village.png &&
        wine tests/bin/underfoot.exe bake "$root/examples/village.obj" --store tiles)
}
