//! Generates the C header into `OUT_DIR`, and compiles the navigator's C++.

#[cfg(feature = "navigator")]
#[path = "build-support/recast.rs"]
mod recast;

use std::{env, path::PathBuf};

fn main() {
    write_header();
    #[cfg(feature = "navigator")]
    recast::compile();
}

fn write_header() {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    println!("cargo::rerun-if-changed=src/ffi");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    let config = cbindgen::Config::from_file("cbindgen.toml").expect("cbindgen.toml is valid");
    cbindgen::Builder::new()
        .with_config(config)
        .with_src("src/ffi/mod.rs")
        .generate()
        .expect("cbindgen reads src/ffi")
        .write_to_file(out_dir.join("underfoot.h"));
}
