//! OBJ loading beside plain tobj: `scripts/bench --only=obj [OBJ...]`.
//!
//! A load ends by building the BVH, which tobj has no part in. "Reading" is the load less that build.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs};

use underfoot::{Mesh, MeshOptions};

const ROUNDS: usize = 15;
const GRID_CELLS: usize = 160;

/// How a scanner, a numerical tool and a modelling tool write their files.
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Bare,
    Exponents,
    ShadedQuads,
}

fn main() {
    println!("OBJ loading: ms, and our time over plain tobj's (lower is better)");
    println!(
        "{:<24}{:>10}{:>8}{:>9}{:>7}{:>12}{:>8}{:>7}",
        "file", "triangles", "tobj", "reading", "ratio", "tobj+build", "load", "ratio"
    );
    for path in env::args_os().skip(1).filter(|argument| !argument.as_encoded_bytes().starts_with(b"-")) {
        let path = PathBuf::from(path);
        compare(&path.file_name().unwrap_or_default().to_string_lossy(), &path);
    }
    let path = env::temp_dir().join(format!("underfoot-bench-{}.obj", std::process::id()));
    for (name, style) in
        [("grid, bare", Style::Bare), ("grid, exponents", Style::Exponents), ("grid, shaded quads", Style::ShadedQuads)]
    {
        fs::write(&path, grid(style)).expect("the temporary folder is writable");
        compare(name, &path);
    }
    fs::remove_file(&path).expect("the file was just written");
}

fn compare(name: &str, path: &Path) {
    // The quickest build, so that little is subtracted.
    let mut options = MeshOptions::default();
    options.ground_index = false;
    let load = || Mesh::load_obj(path, &[], &options).unwrap_or_else(|error| panic!("{error}"));
    let plain = || tobj::load_obj(path, &tobj::LoadOptions { triangulate: true, ..Default::default() });
    let mesh = load();
    let triangles = mesh.triangles().len();
    let theirs = plain().map(|(models, _)| models.iter().map(|model| model.mesh.indices.len() / 3).sum());
    if theirs != Ok(triangles) {
        return println!("{name:<24}{triangles:>10}  plain tobj gives {theirs:?}");
    }

    let rounds = [(); ROUNDS].map(|()| {
        let arrays = (mesh.positions().to_vec(), mesh.triangles().to_vec());
        [milliseconds(plain), milliseconds(load), milliseconds(|| Mesh::new(arrays.0, arrays.1, &options))]
    });
    let [tobj, load, build] = [0, 1, 2].map(|contender| {
        let mut times = rounds.map(|round| round[contender]);
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    });
    let (reading, both) = (load - build, tobj + build);
    println!(
        "{name:<24}{triangles:>10}{tobj:>8.2}{reading:>9.2}{:>7.2}{both:>12.2}{load:>8.2}{:>7.2}",
        reading / tobj,
        load / both
    );
}

fn milliseconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _kept_until_timed = std::hint::black_box(work());
    start.elapsed().as_secs_f64() * 1e3
}

/// Rough ground.
fn grid(style: Style) -> String {
    let shaded_quads = style == Style::ShadedQuads;
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = String::new();
    let side = GRID_CELLS + 1;
    for index in 0..side * side {
        let [x, y, z] = [index % side, 0, index / side].map(|whole| whole as f32 + random.f32() * 0.3);
        match style {
            Style::Exponents => writeln!(text, "v {x:.6e} {y:.6e} {z:.6e}").unwrap(),
            _ => writeln!(text, "v {x:.6} {y:.6} {z:.6}").unwrap(),
        }
        if shaded_quads {
            writeln!(text, "vt {:.6} {:.6}\nvn {y:.4} 0.9500 {y:.4}", x / side as f32, z / side as f32).unwrap();
        }
    }
    for cell in 0..GRID_CELLS * GRID_CELLS {
        let a = cell / GRID_CELLS * side + cell % GRID_CELLS + 1;
        let (b, c, d) = (a + side, a + side + 1, a + 1);
        if shaded_quads {
            writeln!(text, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c} {d}/{d}/{d}").unwrap();
        } else {
            writeln!(text, "f {a} {b} {c}\nf {a} {c} {d}").unwrap();
        }
    }
    text
}
