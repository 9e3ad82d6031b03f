//! With MSVC, gives the command's debug information a file of its own. The library's is `underfoot.pdb` too.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var("CARGO_CFG_TARGET_ENV").is_ok_and(|abi| abi == "msvc") {
        // That is PROFILE/build/PACKAGE/out, and the command goes into PROFILE.
        let out: PathBuf = env::var_os("OUT_DIR").expect("cargo sets it").into();
        let file: PathBuf = out.ancestors().nth(3).unwrap_or(&out).join("underfoot-tool.pdb");
        println!("cargo::rustc-link-arg-bins=/PDB:{}", file.display());
    }
}
