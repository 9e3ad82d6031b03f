# wasm, under Node.

job_web() {
    local tools
    tools=$(llvm_tools)
    PATH=$PATH:$tools/bin
    use_rust_for wasm32-unknown-emscripten
    local cross=(--toolchain "$(echo "$tools"/lib/emscripten-*)/cmake/Modules/Platform/Emscripten.cmake"
        -DCMAKE_CROSSCOMPILING_EMULATOR="$tools/bin/node")
    CXXFLAGS=-fwasm-exceptions cross_build_and_test "${cross[@]}"
    compare_bits "$tools/bin/node" "$build/tests/cpp-tests/same_bits/same_bits.js"
    build_on_install examples sample "${cross[@]}"
    (cd "$build/sample" && "$tools/bin/node" sample_host.js)
}

job_wasm() {
    local target=wasm32-unknown-unknown tools form
    tools=$(llvm_tools)/bin
    for form in scalar simd; do
        local feature=+simd128 rust_builds=$cargo_dir/platforms
        # Other flags would undo the other build.
        [[ $form == simd ]] || feature=-simd128 rust_builds=$build/scalar
        RUSTFLAGS=-Ctarget-feature=$feature cargo_static_library "$target"
        # The library brings memcpy and memset. bare_host.js has whatever else is left undefined.
        "$tools/clang" --target="$target" -O2 -std=c99 -ffreestanding -ffp-contract=off -nostdlib -Iinclude \
            cpp-tests/same_bits/*.c "$(built_by_cargo "$target")/libunderfoot.a" -o "$build/$form.wasm" --no-wasm-opt \
            -Wl,--no-entry,--export=main,--import-undefined,--strip-debug,--stack-first,-z,stack-size=1048576
        compare_bits "$tools/node" cpp-tests/same_bits/bare_host.js "$build/$form.wasm"
    done
    # Without its quick first compiler, V8 optimises all of a module before it runs.
    (cd "$build" && "$tools/node" --no-liftoff --no-wasm-lazy-compilation "$root/cpp-tests/same_bits/bare_host.js" scalar.wasm simd.wasm 3)
}
