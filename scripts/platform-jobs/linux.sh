# Other processors and compilers on Linux.

# linux_on PROCESSOR EMULATOR...: with Debian's cross compiler.
linux_on() {
    local gcc=/usr/bin/$1-linux-gnu-gcc emulator=${*:2}
    need "${gcc%gcc}g++=g++-$1-linux-gnu"
    use_rust_for "$1-unknown-linux-gnu"
    cross_build_and_test -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$1" -DCMAKE_C_COMPILER="$gcc" \
        -DCMAKE_CXX_COMPILER="${gcc%gcc}g++" -DCMAKE_CROSSCOMPILING_EMULATOR="${emulator// /;}"
    compare_bits "${@:2}" "$build/tests/cpp-tests/same_bits/same_bits"
}

job_arm64() {
    need qemu-aarch64=qemu-user
    linux_on aarch64 qemu-aarch64 -L /usr/aarch64-linux-gnu
}

job_x86() {
    local libraries=/usr/i686-linux-gnu/lib
    # The tests compare floats that they worked out themselves, which x87 would keep wider.
    export CFLAGS='-msse2 -mfpmath=sse' CXXFLAGS='-msse2 -mfpmath=sse'
    linux_on i686 "$libraries/ld-linux.so.2" --library-path "$libraries"
    # Linux aligns a 64-bit field to 4 bytes. Windows, ARM and wasm align it to 8, as -malign-double does.
    local library=$build/tests/lib/libunderfoot.so.1
    CC='i686-linux-gnu-gcc -static' scripts/abi check "$library" include/underfoot.h abi/baseline-32-align-4.txt
    CC='i686-linux-gnu-gcc -static -malign-double' scripts/abi check "$library" include/underfoot.h abi/baseline-32-align-8.txt
}

job_clang() {
    local cmake4 program
    need clang++=clang
    cmake4=$(conda_environment cmake cmake=4)
    # Every program of the system's but make.
    mkdir -p "$build/bin"
    ln -sf /usr/bin/* "$build/bin"
    for program in cmake ctest; do ln -sf "$cmake4/bin/$program" "$build/bin"; done
    rm -f "$build"/bin/{make,gmake}
    export PATH=$build/bin:$(dirname "$(command -v cargo)") CC=clang CXX=clang++
    build_and_test -DUNDERFOOT_RECAST=ON -DUNDERFOOT_CARGO_TARGET_DIR="$build/cargo"
    ctest --test-dir "$build/tests" -R 'link_moved_install|exports' --output-on-failure --no-tests=error
}

job_sse2() {
    need qemu-x86_64=qemu-user
    CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_RUNNER='qemu-x86_64 -cpu qemu64' \
        cargo test --locked --no-default-features --tests --no-fail-fast
}

job_tracy() {
    configure_native -DTracy_DIR="$(conda_environment tracy tracy-profiler-client=0.13)/lib/cmake/Tracy"
    cmake --build "$builds/x86_64/tests" --target example_tracy_zones
}
