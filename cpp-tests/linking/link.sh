#!/usr/bin/env bash
# link.sh WAY BUILD-DIRECTORY: links the host in one way, to the library of that build, and runs it.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
build=$2
work=$build/cpp-tests/linking/$1
[[ ! -e $work ]] || chmod -R u+w "$work"
rm -rf "$work"
mkdir -p "$work"
cd "$work"

setting() {
    echo "-D$1=$(sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt")"
}

# With these, and sources that keep their times, cargo finds its work done.
same_cargo=("$(setting UNDERFOOT_CARGO_TARGET_DIR)" "$(setting UNDERFOOT_CARGO_PROFILE)" "$(setting UNDERFOOT_NAVIGATOR)"
    "$(setting UNDERFOOT_RECAST)")

copy_sources() {
    mkdir "$1"
    tar -C "$root" -c --format=posix --exclude=./.git --exclude-caches-all --exclude-tag-all=CMakeCache.txt \
        --exclude=./target --exclude=./build-run --exclude=./build-platforms . | tar -C "$1" -x
}

install_and_move() {
    cmake --install "$build" --prefix "$work/first"
    mv first "$1"
}

build_and_run() {
    cmake -S "$here/host" -B host -G Ninja "$@"
    cmake --build host
    run_hosts host
}

run_hosts() {
    "$1/shared_host"
    "$1/static_host"
    [[ $(readelf --dynamic "$1/shared_host") == *libunderfoot.so.* ]]
    [[ $(readelf --dynamic "$1/static_host") != *libunderfoot* ]]
}

moved_install() {
    install_and_move "moved here"
    if grep -rIF -e "$work" -e "$root" "moved here"; then
        echo "The install names the place where it was built." >&2
        exit 1
    fi
    build_and_run -DCMAKE_PREFIX_PATH="$work/moved here"
}

beside_recast() {
    install_and_move moved
    build_and_run -DCMAKE_PREFIX_PATH="$work/moved" -DOWN_RECAST=ON
    host/underfoot_first
    host/recast_first
}

pkg_config() {
    install_and_move moved
    PKG_CONFIG_PATH=$(dirname "$(find "$work/moved" -name underfoot.pc)")
    export PKG_CONFIG_PATH
    local libdir flags
    libdir=$(pkg-config --variable=libdir underfoot)
    # Through eval, because pkg-config escapes the spaces in a path.
    eval "flags=($(pkg-config --cflags --libs underfoot))"
    cc -o shared_host "$here/host/host.c" "${flags[@]}" -Wl,-rpath,"$libdir"
    eval "flags=($(pkg-config --static --cflags --libs underfoot))"
    cc -o static_host "$here/host/host.c" "${flags[@]/#-lunderfoot/-l:libunderfoot.a}"
    run_hosts .
}

archive() {
    cpack --config "$build/CPackConfig.cmake" -B "$work/packed" -D CPACK_ARCHIVE_THREADS=0
    tar -xf packed/underfoot-*.tar.gz
    rm -r packed
    # From here on, any use of Rust fails.
    mkdir no-rust
    ln -s /bin/false no-rust/cargo
    ln -s /bin/false no-rust/rustc
    PATH=$work/no-rust:$PATH build_and_run -DCMAKE_PREFIX_PATH="$(echo "$work"/underfoot-*)"
}

# With Makefiles, the other common generator.
subdirectory() {
    copy_sources sources
    # A host may have Rust of its own, with a workspace above our folder.
    printf '[workspace]\nresolver = "3"\n' >Cargo.toml
    chmod -R a-w sources
    trap 'chmod -R u+w "$work/sources"' EXIT
    # Permissions do not stop root, so we also look for writes.
    find sources -printf '%p %T@\n' >before
    # Only Recast needs a C++ compiler.
    [[ ${same_cargo[*]} == *RECAST=ON* ]] || export CXX=/bin/false
    cmake -S "$here/host" -B host -G "Unix Makefiles" -DSOURCE_DIRECTORY="$work/sources" "${same_cargo[@]}"
    cmake --build host
    run_hosts host
    find sources -printf '%p %T@\n' | diff before -
    cmake --install host --prefix "$work/installed"
    [[ ! -e installed ]]
}

# Nothing is compiled: in cargo's place is a script that notes what it was handed, and fails.
toolchain() {
    printf '#!/bin/sh\n(env && printf "%%s\\n" "$@") >"%s/handed"\nexit 1\n' "$work" >cargo
    chmod +x cargo
    ln -s "$(command -v "${CXX:-c++}")" own-c++
    cmake -S "$here/host" -B host -G Ninja -DSOURCE_DIRECTORY="$root" -DUNDERFOOT_CARGO="$work/cargo" \
        "$(setting UNDERFOOT_RUSTC)" -DUNDERFOOT_RECAST=ON -DCMAKE_SYSROOT=/ -DCMAKE_CXX_COMPILER="$work/own-c++"
    cmake --build host --target underfoot_cargo >/dev/null || true
    grep -x -e -Clink-arg=--sysroot=/ handed
    grep -x "CXXFLAGS_.*='--sysroot=/'" handed
    grep -x 'CXX_.*/own-c++' handed
}

multi_config() {
    cmake -S "$here/host" -B host -G "Ninja Multi-Config" -DSOURCE_DIRECTORY="$root" "${same_cargo[@]}"
    for configuration in Debug Release; do
        cmake --build host --config $configuration
        run_hosts host/$configuration
    done
}

# A clone's files are new to cargo, so this way must compile the crate. It is the one to try without the navigator.
fetch_content() {
    copy_sources repository
    git -C repository init --quiet --initial-branch=main
    git -C repository add --all
    git -C repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false \
        commit --quiet --no-verify --message=Sources
    CARGO_PROFILE_DEV_OPT_LEVEL=0 build_and_run -DGIT_URL="file://$work/repository" "$(setting UNDERFOOT_CARGO_TARGET_DIR)" \
        -DUNDERFOOT_CARGO_PROFILE=dev -DUNDERFOOT_NAVIGATOR=OFF
    if nm --dynamic --demangle host/_deps/underfoot-build/lib/libunderfoot.so.* | grep -e uf_navigator -e CXX; then
        echo "Without the navigator, the library still has the symbols above." >&2
        exit 1
    fi
}

"$1"
