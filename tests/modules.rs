//! The modules of `src` import only from those above them in the table of docs/architecture.md.

use std::fs;
use std::path::{Path, PathBuf};

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|ending| ending == "rs").then_some(path)),
    }
}

#[test]
fn each_module_imports_only_from_those_before_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/architecture.md")).unwrap();
    let table = page.lines().skip_while(|line| !line.starts_with("| Module")).take_while(|line| !line.is_empty());
    let modules: Vec<&str> =
        table.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).skip(1).collect();
    let mut imports = 0;
    for (rank, module) in modules.iter().enumerate() {
        let files = [root.join("src").join(module), root.join(format!("src/{module}.rs"))];
        let files: Vec<PathBuf> = files.into_iter().filter(|path| path.exists()).flat_map(sources).collect();
        assert!(!files.is_empty(), "there is no module {module}");
        // Tests may set a scene up with anything.
        for file in files.iter().filter(|file| !file.strip_prefix(root).unwrap().to_string_lossy().contains("test")) {
            let text = fs::read_to_string(file).unwrap();
            for import in text.lines().filter_map(|line| line.strip_prefix("use crate::")) {
                let name = import.split([':', ';']).next().unwrap();
                let is_allowed = modules[..=rank].contains(&name) && (*module, name) != ("navmesh", "world");
                assert!(is_allowed, "{} imports {import}", file.display());
                imports += 1;
            }
        }
    }
    assert!(imports > 500, "{imports}");
}
