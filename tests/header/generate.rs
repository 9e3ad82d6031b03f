//! Generates the C header. cbindgen writes the declarations, and this file arranges them in sections.
//!
//! cbindgen lists all constants, then all types, then all functions. A reader wants each beside those that it serves,
//! as they stand in `src/ffi`.

use std::collections::BTreeMap;
use std::{fmt::Write, fs};

/// Starts a section in `src/ffi/mod.rs`.
const SECTION: &str = "// Section: ";
const OPEN_C: &str = "#ifdef __cplusplus\nextern \"C\" {\n#endif";
const CLOSE_C: &str = "#ifdef __cplusplus\n}  // extern \"C\"\n#endif";

pub fn header() -> String {
    let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    let bindings = cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate();
    let mut bytes: Vec<u8> = Vec::new();
    bindings.expect("cbindgen reads src/ffi").write(&mut bytes);
    let flat = String::from_utf8(bytes).expect("the source is UTF-8");

    // Blank lines part the declarations, and each has a doc comment.
    let (preamble, body) = flat.split_at(flat.find("///").expect("the header declares something"));
    let paragraphs = body.split("\n\n").filter(|text| !text.starts_with("#ifdef __cplusplus"));
    let mut declarations: BTreeMap<&str, &str> = paragraphs.map(|text| (declared_name(text), text)).collect();

    let (mut contents, mut sections, mut number) = (String::new(), String::new(), 0);
    for line in read("mod").lines() {
        if let Some(title) = line.strip_prefix(SECTION) {
            number += 1;
            let rule: String = "=".repeat(114);
            writeln!(contents, " * {number:2}. {title}").unwrap();
            writeln!(sections, "/* {rule}\n * {number}. {title}\n * {rule} */\n").unwrap();
        } else if let Some(module) = line.strip_prefix("mod ") {
            let source: String = read(module.trim_end_matches(';'));
            for declaration in source.lines().filter_map(|line| declarations.remove(public_name(line)?)) {
                writeln!(sections, "{declaration}\n").unwrap();
            }
        }
    }
    assert!(declarations.is_empty(), "no file in src/ffi/mod.rs declares {:?}", declarations.keys());
    format!("{preamble}/* Contents\n *\n{contents} */\n\n{OPEN_C}\n\n{sections}{CLOSE_C}\n")
}

fn read(module: &str) -> String {
    fs::read_to_string(format!("src/ffi/{module}.rs")).expect("each module of src/ffi is one file")
}

/// The words of some code that name a part of the C API.
fn api_names(code: &str) -> impl Iterator<Item = &str> {
    let words = code.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with("uf_") || word.starts_with("UF_"))
}

/// What a line of Rust makes public, if anything.
fn public_name(line: &str) -> Option<&str> {
    api_names(line.strip_prefix("pub ")?).next()
}

/// What a C declaration declares. A function's name follows its return type, and every other name comes first.
fn declared_name(declaration: &str) -> &str {
    assert!(declaration.starts_with("///"), "this has no doc comment: {declaration}");
    let code: &str = declaration.lines().find(|line| !line.starts_with("///")).expect("code follows a comment");
    let is_function: bool = !code.starts_with("#define") && !code.starts_with("typedef");
    let name = if is_function {
        code.split('(').next().and_then(|head| api_names(head).last())
    } else {
        api_names(code).next()
    };
    name.expect("each name starts with uf_ or UF_")
}
