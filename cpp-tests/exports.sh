#!/usr/bin/env bash
# exports.sh SHARED STATIC: neither library has a symbol that could clash with a host's.
set -euo pipefail

exported=$(nm --dynamic --defined-only --format=just-symbols "$1")
grep -qx uf_last_error <<<"$exported"
if grep -v '^uf_' <<<"$exported"; then
    echo "The shared library exports the symbols above, which do not start with uf_." >&2
    exit 1
fi

soname=$(readelf --dynamic "$1" | sed -n 's/.*(SONAME).*\[\(.*\)\]/\1/p')
if [[ $soname != "$(basename "$1")" ]]; then
    echo "The shared library's SONAME is '$soname'." >&2
    exit 1
fi

# readelf, because nm hands objects that hold LLVM bitcode to a plugin that may be too old for them.
global=$(readelf --wide --symbols --demangle "$2" | awk '$5 == "GLOBAL" || $5 == "WEAK" { $1 = $2 = $3 = $4 = $5 = $6 = $7 = ""; print }')
grep -qw uf_last_error <<<"$global"
if grep -E '^ *([a-z ]+ )?(rc|dt)[A-Z]' <<<"$global"; then
    echo "The static library has the symbols above, which a host's own Recast or Detour would replace." >&2
    exit 1
fi

defined=$(readelf --wide --symbols "$2" | awk '($5 == "GLOBAL" || $5 == "WEAK") && $7 != "UND" { print $8 }' | sort -u)
if grep -E '^(_R|_ZN.*17h[0-9a-f]+E|rust_|DW\.ref\.rust_|anon\.)' <<<"$defined" | grep -v '\.underfoot$'; then
    echo "The static library has the symbols above, which would clash with a host's own Rust code." >&2
    exit 1
fi
maths=$(nm --dynamic --defined-only --format=just-symbols "$(cc -print-file-name=libm.so.6)" | sed 's/@.*//' | sort -u)
grep -qx sqrt <<<"$maths"
if comm -12 <(echo "$defined") <(echo "$maths") | grep .; then
    echo "The static library has the symbols above, which would replace the C library's in a host." >&2
    exit 1
fi
