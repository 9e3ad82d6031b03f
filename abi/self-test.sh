#!/usr/bin/env bash
# self-test.sh LIBRARY: the ABI check refuses each kind of break, and lets additions through.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
library=$1
"$root/scripts/abi" record "$library" "$root/include/underfoot.h" "$work/baseline.txt"

# expect TEXT SED-SCRIPT: the check says TEXT about the edited header, and fails unless that is good news.
expect() {
    sed -E "$2" "$root/include/underfoot.h" >"$work/edited.h"
    if cmp -s "$root/include/underfoot.h" "$work/edited.h"; then
        echo "This edit changes nothing: $2" >&2
        exit 1
    fi
    local status=0 wanted=1
    "$root/scripts/abi" check "$library" "$work/edited.h" "$work/baseline.txt" >"$work/said" 2>&1 || status=$?
    [[ $1 != *additions ]] || wanted=0
    if [[ $status != "$wanted" ]] || ! grep -qF "$1" "$work/said"; then
        echo "After $2 the check should say '$1', but gave $status and: $(cat "$work/said")" >&2
        exit 1
    fi
}

expect 'removed: constant UF_ERROR_IO 2' 's/^(#define UF_ERROR_IO) 2/\1 9/'
expect 'removed: function uf_check_version' 's/uf_check_version\(uint32_t/uf_check_version(uint64_t/'
expect 'removed: function uf_last_error' '/uf_last_error\(void\);/d'
expect 'removed: type uf_status' 's/typedef int32_t uf_status/typedef int64_t uf_status/'
expect 'removed: type uf_log_callback' 's/\(\*uf_log_callback\)\(uint32_t/(*uf_log_callback)(uint8_t/'
expect 'removed: field uf_vec3 0 4 float x' 's/^    float x;/    int32_t x;/'
expect 'removed: struct uf_obj_area' 's/^\} uf_obj_area;/    bool in_padding;\n&/'
expect 'removed: field uf_memory_stats 8 8' 's/^    uint64_t bytes;/    uint64_t first;\n&/'
expect 'tail padding' 's/^\} uf_memory_stats;/    uint32_t later;\n&/'
expect 'declared but not exported' 's/^uint32_t uf_library_version.*/&\nvoid uf_missing(void);/'
expect 'with 1 additions' 's/^\} uf_memory_stats;/    uint64_t later;\n&/'
expect 'with 1 additions' 's/^#define UF_OK 0/&\n#define UF_LATER 9/'

echo 'symbol uf_withdrawn' >>"$work/baseline.txt"
expect 'removed: symbol uf_withdrawn' '1s/Underfoot/Edited/'
