//! The committed header is the one that cbindgen generates. It is made here, so that no user's build needs cbindgen.

mod generate;

use std::{env, fs};

#[test]
fn committed_header_is_current() {
    let generated = generate::header();
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/include/underfoot.h");
    if env::var_os("UNDERFOOT_UPDATE_HEADER").is_some() {
        fs::write(path, &generated).unwrap();
    }
    let committed = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    assert!(committed == generated, "include/underfoot.h is stale: UNDERFOOT_UPDATE_HEADER=1 cargo test --test header");
}
