//! Generates the C header into `OUT_DIR`, and compiles the bridge to Recast if that is asked for.

#[path = "build-support/header.rs"]
mod header;
#[cfg(feature = "recast")]
#[path = "build-support/recast.rs"]
mod recast;

use std::{env, fs, path::PathBuf};

fn main() {
    write_header();
    #[cfg(feature = "recast")]
    recast::compile();
}

fn write_header() {
    let out_dir = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    println!("cargo::rerun-if-changed=src/ffi");
    println!("cargo::rerun-if-changed=cbindgen.toml");
    fs::write(out_dir.join("underfoot.h"), header::generate()).expect("OUT_DIR can be written");
}
