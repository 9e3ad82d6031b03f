# Compares two descriptions of the ABI, the baseline and then the current one. Fails unless they differ by additions.

function fail(message) {
    print message > "/dev/stderr"
    failed = 1
}

FILENAME == ARGV[1] {
    if ($1 == "growable") old_size[$2] = $3
    else required[$0] = 1
    next
}

$1 == "growable" { size[$2] = $3; next }
$1 == "field" { end[$2] = $3 + $4 }
$1 == "function" { declared[$2] = 1 }
$1 == "symbol" { exported[$2] = 1 }
$0 in required { delete required[$0]; next }

{ added++ }
# An older host leaves that padding uninitialised.
$1 == "field" && $2 in old_size && $3 + 0 < old_size[$2] + 0 { fail("added inside the old struct: " $0) }

END {
    for (line in required) fail("changed or removed: " line)
    for (name in size) if (end[name] != size[name]) fail("has tail padding, where a later field would land: " name)
    for (name in declared) if (!(name in exported)) fail("declared but not exported: " name)
    for (name in exported) if (!(name in declared)) fail("exported but not declared: " name)
    if (failed) exit 1
    print "The ABI keeps its baseline, with " added + 0 " additions."
}
