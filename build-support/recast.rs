//! Compiles the bridge, and with it the Recast sources that `recastnavigation-sys` carries.
//!
//! That crate's own libraries are never linked: their symbols would clash with a host's copy of Recast.

use std::path::{Path, PathBuf};
use std::{env, fs};

const BRIDGE: &str = "src/bake/recast/cpp";
const OVERRIDE: &str = "UNDERFOOT_RECAST_DIR";
const CARRIER: &str = "recastnavigation-sys";
const CARRIER_VERSION: &str = "1.0.3";

pub fn compile() {
    println!("cargo::rerun-if-changed={BRIDGE}");
    println!("cargo::rerun-if-env-changed={OVERRIDE}");
    let source = find_source();
    let mut build = cc::Build::new();
    build.cpp(true).std("c++17").opt_level(3).warnings(false);
    build.define("NDEBUG", None).define("RC_DISABLE_ASSERTS", None);
    for folder in ["Recast/Include", "Recast/Source"] {
        build.include(source.join(folder));
    }
    let compiler = build.get_compiler();
    let target: String = env::var("TARGET").expect("cargo sets TARGET");
    let is_linux: bool = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "linux");
    if compiler.is_like_gnu() && (is_linux || target == "x86_64-pc-windows-gnu") {
        build.cpp_link_stdlib(None).define("UNDERFOOT_NO_CPP_LIBRARY", None).flag("-fno-threadsafe-statics");
    }
    if compiler.is_like_msvc() {
        build.flag("/GR-");
        // The bridge is always built for a release runtime, and <new> records that, so a /MDd host would get LNK2038.
        // Mixing is safe: no memory or type of the C++ library crosses the bridge.
        build.define("_ALLOW_RUNTIME_LIBRARY_MISMATCH", None).define("_ALLOW_ITERATOR_DEBUG_LEVEL_MISMATCH", None);
    } else {
        // Fused multiply-adds would make the baked bytes depend on the processor.
        build.flags(["-fno-exceptions", "-fno-rtti", "-fvisibility=hidden", "-ffp-contract=off", "-fno-math-errno"]);
    }
    // cargo-fuzz instruments only Rust.
    if compiler.is_like_clang() && env::var("CARGO_CFG_SANITIZE").is_ok_and(|kinds| kinds.contains("address")) {
        build.flags(["-fsanitize=address,undefined", "-fsanitize-trap=undefined"]);
        if env::var_os("CARGO_CFG_FUZZING").is_some() {
            // Tracing comparisons would take most of a bake's time.
            build.flags(["-fsanitize=fuzzer-no-link", "-fno-sanitize-coverage=trace-cmp"]);
        }
    }
    build.file(Path::new(BRIDGE).join("recast.cpp")).compile("underfoot_bridge");
}

fn find_source() -> PathBuf {
    let holds_recast = |folder: &PathBuf| folder.join("Recast/Source/Recast.cpp").is_file();
    if let Some(folder) = env::var_os(OVERRIDE).map(PathBuf::from) {
        assert!(holds_recast(&folder), "{OVERRIDE} is {}, which holds no Recast source", folder.display());
        return folder;
    }
    configured_source().into_iter().chain(unpacked_sources()).find(holds_recast).unwrap_or_else(|| {
        panic!("cannot find the source in {CARRIER} {CARRIER_VERSION}: set {OVERRIDE} to its recastnavigation folder")
    })
}

/// Where the carrier's CMake run found the source. There was no such run if its build script was skipped.
fn configured_source() -> Option<PathBuf> {
    let cache = fs::read_to_string(Path::new(&env::var_os("DEP_RECAST_ROOT")?).join("build/CMakeCache.txt")).ok()?;
    cache.lines().find_map(|line| line.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL=")).map(PathBuf::from)
}

/// Where cargo unpacks the carrier: beside this crate when both are vendored, or else in a registry's folder.
fn unpacked_sources() -> impl Iterator<Item = PathBuf> {
    let beside = env::var_os("CARGO_MANIFEST_DIR").map(|folder| Path::new(&folder).join(".."));
    let home = env::var_os("CARGO_HOME").map(PathBuf::from).or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = home.and_then(|home| fs::read_dir(home.join("registry/src")).ok());
    let parents = beside.into_iter().chain(registries.into_iter().flatten().flatten().map(|entry| entry.path()));
    parents.flat_map(|parent| {
        [format!("{CARRIER}-{CARRIER_VERSION}"), CARRIER.to_owned()]
            .map(|name| parent.join(name).join("recastnavigation"))
    })
}
