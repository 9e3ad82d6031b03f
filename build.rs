//! Compiles the bridge to Recast, if that is asked for.

#[cfg(feature = "recast")]
#[path = "build-support/recast.rs"]
mod recast;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "recast")]
    recast::compile();
}
