# What the jobs of scripts/platforms share. Each job has a folder of its own, in `build`.

builds=$root/build-platforms
profile=${PROFILE:-dist}
# Apart from everyday builds, whose files have the same names.
rust_builds=$cargo_dir/platforms
library_options=(-DUNDERFOOT_CARGO_PROFILE="$profile" -DUNDERFOOT_CARGO_TARGET_DIR="$rust_builds")

# make_test_libraries CMAKE-OPTION...: what Debian has only for this machine. Recast is the one that we carry.
make_test_libraries() {
    local prefix=$build/libraries source
    [[ ! -e $prefix/complete ]] || return 0
    need /usr/src/googletest/CMakeLists.txt=googletest
    for source in /usr/src/googletest "$(recast_sources)"; do
        cmake -S "$source" -B "$prefix/build/${source##*/}" -G Ninja "$@" --log-level=ERROR -Wno-deprecated \
            -DCMAKE_INSTALL_PREFIX="$prefix" -DCMAKE_INSTALL_MESSAGE=NEVER -DCMAKE_BUILD_TYPE=None -DBUILD_GMOCK=OFF \
            -DCMAKE_CXX_STANDARD=17 -DRECASTNAVIGATION_{DEMO,TESTS,EXAMPLES}=OFF --no-warn-unused-cli
        cmake --build "$prefix/build/${source##*/}" --target install
    done
    ln -sfn /usr/include/glm "$prefix/include/glm"
    touch "$prefix/complete"
}

# build_and_test CMAKE-OPTION...
build_and_test() {
    configure "$build/tests" "${library_options[@]}" -DUNDERFOOT_TESTS=ON -DCMAKE_COMPILE_WARNING_AS_ERROR=ON \
        -Dunderfoot_only_tests="${TESTS:-.}" "$@"
    cmake --build "$build/tests" -- -k 0
    ctest --test-dir "$build/tests" -L 'api|examples' --output-on-failure --no-tests=error --parallel "$(nproc)"
}

# cross_build_and_test CMAKE-OPTION...
cross_build_and_test() {
    make_test_libraries "$@"
    build_and_test "$@" -DCMAKE_FIND_ROOT_PATH="$build/libraries" -DCMAKE_PREFIX_PATH=/ \
        -DCMAKE_FIND_ROOT_PATH_MODE_{INCLUDE,LIBRARY,PACKAGE}=ONLY
}

# build_on_install PROJECT NAME CMAKE-OPTION...: installs the tested build, and builds a project on it in $build/NAME.
build_on_install() {
    cmake --install "$build/tests" --prefix "$build/install" >/dev/null
    cmake -S "$1" -B "$build/$2" -G Ninja -DUnderfoot_DIR="$build/install/lib/cmake/Underfoot" "${@:3}"
    cmake --build "$build/$2"
}

# built_by_cargo TARGET: prints the folder that holds cargo's output.
built_by_cargo() {
    echo "$rust_builds/$1/${profile/#dev/debug}"
}

# cargo_static_library TARGET CARGO-OPTION...: for a target that has no C toolchain here for CMake to find.
cargo_static_library() {
    use_rust_for "$1"
    cargo rustc --locked --lib --crate-type staticlib --features c-library --profile "$profile" --target "$1" \
        --target-dir "$rust_builds" "${@:2}"
}

# Prints the prefix that has Emscripten, and with it Node, clang-cl, lld and the source of libc++.
llvm_tools() {
    conda_environment emscripten emscripten=4.0.9
}

# This machine's own build, by its own Rust.
configure_native() {
    configure "$builds/x86_64/tests" "${library_options[@]}" -DUNDERFOOT_TESTS=ON --log-level=WARNING "$@"
}

job_x86_64() {
    configure_native
    cmake --build "$build/tests" --target same_bits
    "$build/tests/cpp-tests/same_bits/same_bits" | tee "$build/hashes.txt"
}

# compare_bits COMMAND...: the command makes the seeded run, and must print what it prints on x86-64.
compare_bits() {
    if [[ ! -s $builds/x86_64/hashes.txt ]]; then
        echo "There are no hashes to compare with. Run the job x86_64 first." >&2
        return 1
    fi
    "$@" | tr -d '\r' >"$build/hashes.txt"
    diff "$builds/x86_64/hashes.txt" "$build/hashes.txt"
    echo "The seeded run gives the same bits as on x86-64."
}
