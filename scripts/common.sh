# What the scripts share. It is sourced, not run.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
# One cargo directory for every build tree, so that nothing is compiled twice.
cargo_dir=${CARGO_TARGET_DIR:-$root/target}
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

# Whether a command is installed, or a header if the name ends in .h or .hpp, or a file if it starts with a slash.
have() {
    case $1 in
        /*) [[ -e $1 ]] ;;
        *.h | *.hpp) "${CXX:-c++}" -x c++ -E -o /dev/null - 2>/dev/null <<<"#if !__has_include(<$1>)
#error
#endif" ;;
        *) command -v "$1" >/dev/null ;;
    esac
}

# need COMMAND-OR-HEADER=DEBIAN-PACKAGE...: installs the packages of those that are missing.
need() {
    local pair missing=() as_root=()
    for pair in "$@"; do
        have "${pair%=*}" || missing+=("${pair#*=}")
    done
    [[ ${#missing[@]} -gt 0 ]] || return 0
    [[ $(id -u) == 0 ]] || as_root=(sudo)
    if ! have apt-get || ! have "${as_root[0]:-apt-get}"; then
        echo "Please install these, or your system's packages for them: ${missing[*]}" >&2
        return 1
    fi
    echo "Installing ${missing[*]}" >&2
    # One unreachable source fails the update, though the others may have all that we need.
    "${as_root[@]}" apt-get update -qq >&2 || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

build_tools=(cmake=cmake ninja=ninja-build)
test_tools=(make=make git=git pkg-config=pkg-config gtest/gtest.h=libgtest-dev recastnavigation/Recast.h=librecast-dev
    glm/glm.hpp=libglm-dev)
bench_tools=(recastnavigation/Recast.h=librecast-dev)

# has_notices MANIFEST FILE...: fails unless the files name every crate that a package links.
has_notices() {
    local crate crates
    crates=$(cargo tree --locked --manifest-path "$1" --all-features --edges normal,no-proc-macro --prefix none | sed '/^underfoot/d; s/ .*//')
    for crate in $crates; do
        grep -qwF "$crate" "${@:2}" || { echo "${*: -1} lacks $crate" >&2; exit 1; }
    done
}

# conda_environment NAME PACKAGE...: installs from conda-forge once, and prints the prefix.
conda_environment() {
    local prefix=$cargo_dir/conda/$1
    if [[ ! -e $prefix/complete ]]; then
        micromamba create --yes --quiet --override-channels --channel conda-forge --prefix "$prefix" "${@:2}" >&2 || return
        touch "$prefix/complete"
    fi
    echo "$prefix"
}

# Lets CMake find Embree 4 and Jolt, where micromamba can fetch them. Those already in CMAKE_PREFIX_PATH come first.
offer_peers() {
    local prefix
    if have micromamba && prefix=$(conda_environment peers 'embree=4' 'jolt-physics=5'); then
        export CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH:+$CMAKE_PREFIX_PATH:}$prefix
    fi
}

# Prints the folder of the source of this rustc's standard library, for -Zbuild-std.
rust_sources() {
    local version prefix
    version=$(rustc --version | cut -d' ' -f2)
    prefix=$(conda_environment "rust-src-$version" --no-deps "rust-src=$version") && echo "$prefix/lib/rustlib/src/rust/library"
}

# use_rust_for TARGET: from here on, cargo and rustc are the oldest that we support, and can build for TARGET. Its
# standard library comes from conda-forge, or else is built from source.
use_rust_for() {
    local version prefix libraries
    version=$(sed -n 's/^rust-version = "\(.*\)"/\1.0/p' "$root/Cargo.toml")
    prefix=$(conda_environment "rust-${version%.0}" --no-deps {rust,rust-src,rust-std-x86_64-unknown-linux-gnu}"=$version") || return
    export PATH=$prefix/bin:$PATH CARGO_TARGET_X86_64_UNKNOWN_LINUX_GNU_LINKER=cc
    libraries=$prefix/lib/rustlib/$1/lib
    [[ ! -d $libraries ]] || return 0
    case $1 in
        wasm32-unknown-unknown | *-msvc | *-apple-* | aarch64-unknown-linux-gnu)
            micromamba install --yes --quiet --override-channels --channel conda-forge --prefix "$prefix" --no-deps \
                "rust-std-$1=$version" >&2
            ;;
        *) build_standard_library "$1" "$prefix/lib/rustlib/src/rust/library" "$libraries" ;;
    esac
}

# build_standard_library TARGET SOURCES DESTINATION
build_standard_library() {
    local work=$cargo_dir/standard-library object
    mkdir -p "$work/src" "$work/$1"
    printf '[package]\nname = "empty"\nedition = "2024"\n[workspace]\n' >"$work/Cargo.toml"
    echo >"$work/src/lib.rs"
    # Nothing here prints a backtrace, so that part is left out.
    RUSTC_BOOTSTRAP=1 RUSTFLAGS=-Cembed-bitcode=yes cargo build --quiet --release -Zbuild-std=std \
        -Zbuild-std-features=panic-unwind --target "$1" --manifest-path "$work/Cargo.toml" --target-dir "$work/target" || return
    cp "$work/target/$1"/release/deps/*.{rlib,rmeta} "$work/$1"
    for object in rsbegin rsend; do
        [[ $1 != *windows-gnu ]] ||
            RUSTC_BOOTSTRAP=1 rustc --target "$1" --emit=obj -O "$2/rtstartup/$object.rs" -o "$work/$1/$object.o" || return
    done
    mkdir -p "${3%/*}" && mv "$work/$1" "$3"
}

# Prints the folder of the Recast source that the feature `recast` compiles.
recast_sources() {
    local carrier
    carrier=$(cargo metadata --locked --features recast --format-version 1 --filter-platform "$(rustc --print host-tuple)" |
        grep -o '"manifest_path":"[^"]*recastnavigation-sys[^"]*' | cut -d'"' -f4)
    echo "$(dirname "$carrier")/recastnavigation"
}

# configure BUILD-DIRECTORY CMAKE-OPTION...: without the command, which would be a second optimised build.
configure() {
    cmake -S "$root" -B "$1" -G Ninja -DUNDERFOOT_CARGO_TARGET_DIR="$cargo_dir" -DUNDERFOOT_TOOL=OFF "${@:2}"
}
