//! The manual's C and C++ is quoted from docs/examples, which the C++ tests compile and run.

use std::fs;
use std::path::{Path, PathBuf};

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn without_indents(code: &str) -> String {
    code.lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

#[test]
fn code_blocks_are_quoted_from_compiled_examples() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let examples: Vec<String> =
        files_in(&root.join("docs/examples")).map(|path| without_indents(&fs::read_to_string(path).unwrap())).collect();
    let pages = files_in(&root.join("docs")).filter(|path| path.extension().is_some_and(|ending| ending == "md"));

    let mut quoted = 0;
    for page in pages.chain([root.join("README.md")]) {
        for block in without_indents(&fs::read_to_string(&page).unwrap()).split("```").skip(1).step_by(2) {
            if let Some(("c" | "cpp" | "c++", code)) = block.split_once('\n') {
                let is_quoted = examples.iter().any(|example| example.contains(code.trim()));
                assert!(is_quoted, "{} has code that is in no file of docs/examples:\n{code}", page.display());
                quoted += 1;
            }
        }
    }
    assert!(quoted > 0, "no code block was found");
}
