# Reads the generated header, and writes a C program that prints one line for each fact of the ABI.

function trim(text) {
    gsub(/[ \t]+/, " ", text)
    gsub(/^ | $/, "", text)
    gsub(/\( /, "(", text)
    return text
}

# The name that a declaration declares: a function pointer's, a function's, or the last word before any array size.
function declared_name(text) {
    if (match(text, /^[^(]*\(\*[A-Za-z0-9_]+/)) text = substr(text, 1, RLENGTH)
    else sub(/[(\[].*/, "", text)
    sub(/.*[^A-Za-z0-9_]/, "", text)
    return text
}

function field(text,    name) {
    name = declared_name(text)
    if (fields++ == 0) growable = name == "struct_size"
    printf "printf(\"field %s %%zu %%zu %s\\n\", offsetof(%s, %s), sizeof(((%s*)0)->%s));\n", type, text, type, name, type, name
}

function end_struct() {
    if (growable) printf "printf(\"growable %s %%zu\\n\", sizeof(%s));\n", type, type
    else printf "printf(\"struct %s size %%zu align %%zu fields %d\\n\", sizeof(%s), _Alignof(%s));\n", type, fields, type, type
    type = ""
}

BEGIN { print "#include <stdio.h>\nint main(void) {" }
END { print "return 0;\n}" }

{ sub(/\/\/.*/, "") }
/^ *\/\*/ { in_comment = 1 }
in_comment { in_comment = !/\*\//; next }

/^#define UF_VERSION(_MINOR|_PATCH)? / { next }
/^#define UF_[A-Z0-9_]+ / { printf "printf(\"constant %s %%.21Lg\\n\", (long double)(%s));\n", $2, $2 }
/^#/ || /^extern "C"/ || /^} *$/ { next }

/^typedef struct [a-z0-9_]+ \{/ { type = $3; fields = 0; next }
type != "" && /^\}/ { end_struct(); next }

{ statement = statement " " $0 }
/; *$/ {
    sub(/; *$/, "", statement)
    statement = trim(statement)
    if (type != "") field(statement)
    else printf "puts(\"%s %s %s\");\n", statement ~ /^typedef/ ? "type" : "function", declared_name(statement), statement
    statement = ""
}
