#!/usr/bin/env bash
# serve.sh HOST CARGO-DIRECTORY: installs the command, bakes levels with it, and has the host start from those stores.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
host=$1
rm -rf work
mkdir work
cd work

# On this profile and in this directory, `cargo test --workspace` has done the compiling, if the features are the same.
cmake -S "$root" -B build -G Ninja -DUNDERFOOT_TESTS=OFF -DUNDERFOOT_CARGO_PROFILE=dev -Dunderfoot_tool_target_dir="$2" \
    -DUNDERFOOT_RECAST="${RUST_TESTS_RECAST:-OFF}"
cmake --build build --target underfoot_tool
cmake --install build --component tool --prefix installed
[[ -s installed/share/doc/underfoot/tool/THIRD-PARTY-NOTICES.md ]]
PATH=$PWD/installed/bin:$PATH

# The host has these too.
settings=(--agent radius=0.4,height=1.8,max_climb=0.4,max_drop=3,max_jump=4 --world tile_size=48
    --navigator edge_max_error=1.1,region_min_size=0)

echo "An OBJ file, in shares that are copied together"
mkdir joined
for part in 1 2 3; do
    underfoot bake "$root/examples/village.obj" --store share$part --part $part/3 "${settings[@]}"
    cp share$part/*.uftile joined
done
"$host" joined "$root/examples/village.obj"

echo "A glTF file, as one saved mesh"
underfoot save "$here/ramps.gltf" --output ramps.ufmesh
underfoot bake ramps.ufmesh --store flattened "${settings[@]}"
"$host" flattened ramps.ufmesh

echo "A glTF file, with an object for each node"
underfoot bake "$here/ramps.gltf" --store nodes --json "${settings[@]}" >report.json
mapfile -t transforms < <(grep -o '"transform":\[[^]]*' report.json | cut -d[ -f2 | tr , ' ')
"$host" nodes square "${transforms[@]}"

echo "Other settings must miss"
underfoot bake ramps.ufmesh --store defaults
status=0
"$host" defaults ramps.ufmesh || status=$?
[[ $status == 2 ]]
