# Systems whose programs cannot be run here.

job_macos() {
    local zig tools
    zig=$(conda_environment zig zig=0.15.2)/bin/zig
    tools=$(llvm_tools)/bin
    use_rust_for aarch64-apple-darwin
    # zig has the headers of Apple's C library, and a stub of it to link with. Nothing calls libiconv, which Rust names.
    local libc=${zig%/bin/zig}/lib/zig/libc sdk=$build/MacOSX.sdk name
    mkdir -p "$sdk/usr/lib" "$sdk/usr/include"
    cp -r "$libc"/include/any-macos-any/. "$sdk/usr/include"
    for name in System c m iconv; do ln -sf "$libc/darwin/libSystem.tbd" "$sdk/usr/lib/lib$name.tbd"; done
    local cross=(-DCMAKE_SYSTEM_NAME=Darwin -DCMAKE_SYSTEM_PROCESSOR=arm64 -DCMAKE_SYSTEM_VERSION=20 -DCMAKE_OSX_SYSROOT="$sdk"
        -DCMAKE_OSX_DEPLOYMENT_TARGET=11.0 -DCMAKE_C_COMPILER="$tools/clang" -DCMAKE_C_COMPILER_TARGET=arm64-apple-macos11
        -DCMAKE_{EXE,SHARED}_LINKER_FLAGS=-fuse-ld=lld)
    # CMake asks the machine that it runs on for the version of macOS, and without one allows no @rpath.
    printf '#!/bin/sh\necho 11.0\n' | install -D /dev/stdin "$build/bin/sw_vers"
    PATH=$PATH:$build/bin
    configure "$build/tests" "${library_options[@]}" "${cross[@]}" -DUNDERFOOT_TESTS=OFF -DCMAKE_CXX_COMPILER=NOTFOUND
    cmake --build "$build/tests"
    build_on_install cpp-tests/linking/host host "${cross[@]}"
    "$tools/llvm-objdump" --macho --dylibs-used "$build/host/shared_host" | grep -F @rpath/libunderfoot.1.dylib
    if "$tools/llvm-nm" --extern-only --defined-only --format=just-symbols "$build/install/lib/libunderfoot.dylib" | grep -v '^_uf_'; then
        echo "The dylib exports the symbols above." >&2
        return 1
    fi
}

job_phones() {
    local target tools
    tools=$(llvm_tools)/bin
    for target in aarch64-linux-android aarch64-apple-ios; do
        cargo_static_library "$target"
        "$tools/llvm-nm" --no-llvm-bc --quiet "$(built_by_cargo "$target")/libunderfoot.a" | grep -E ' T _?uf_crowd_update$'
    done
}
