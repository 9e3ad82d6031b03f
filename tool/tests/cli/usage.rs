//! The command line itself, and `save`.

use underfoot::{Mesh, MeshOptions, UpAxis};

use crate::support::{Folder, floors, obj};

fn floor() -> String {
    obj(&floors(&[[0.0, 0.0, 9.0, 9.0, 0.0]]))
}

#[test]
fn the_version_is_the_librarys() {
    let version: String = Folder::new().run("--version").stdout.replace("underfoot ", "");
    assert!(include_str!("../../../Cargo.toml").contains(&format!("\nversion = \"{}\"", version.trim())));
}

#[test]
fn the_manual_names_every_flag_and_setting() {
    let (folder, manual) = (Folder::new(), include_str!("../../../docs/tool.md"));
    let help: String =
        ["check", "bake", "merge", "save"].map(|name| folder.run(&format!("{name} --help")).stdout).concat();
    let words = help.split(|letter: char| !(letter.is_ascii_lowercase() || "_-".contains(letter)));
    let names: Vec<&str> =
        words.filter(|word| word.starts_with("--") || word.trim_matches('_').contains('_')).collect();
    assert!(names.contains(&"--part") && names.contains(&"pin_voxels"));
    for name in names {
        assert!(manual.contains(name), "docs/tool.md lacks {name}");
    }
}

#[test]
fn mistakes_have_their_exit_codes() {
    let folder = Folder::new();
    folder.write("level.obj", floor()).write("bad.obj", "v 0 0 0\nf 1 2 3\n").write("level.fbx", "");
    for (line, code, message) in [
        ("", 2, "Usage"),
        ("bake level.obj", 2, "--store"),
        ("bake level.obj --store tiles --part 0/4", 2, "from 1 to N"),
        ("bake level.obj --store tiles --part 5/4", 2, "from 1 to N"),
        ("bake level.obj --store tiles --agent radius=1e9", 2, "raise tile_size"),
        ("check level.obj --agent 0.4", 2, "is not NAME=VALUE"),
        ("check level.obj --agent width=1", 2, "is none of radius, height"),
        ("check level.obj --agent radius=wide", 2, "radius cannot be"),
        ("check level.obj --agent height=nan", 2, "height is NaN"),
        ("check level.obj --world cell_size=0", 2, "cell_size"),
        ("check level.obj --navigator vertices_per_polygon=9", 2, "vertices_per_polygon"),
        ("check level.obj --glb ./level.obj", 2, "is the input"),
        ("check level.obj --world recast_scale=100000", 1, "centimetres"),
        ("check level.obj --picture gone/level.png", 3, "its folder does not exist"),
        ("check gone.obj", 3, "gone.obj"),
        ("check bad.obj", 3, "bad.obj, line 2"),
        ("check level.fbx", 3, "only .obj, .gltf"),
    ] {
        folder.refuses(line, code, message);
    }
    assert!(folder.read("level.obj") == floor().as_bytes() && !folder.0.join("tiles").exists());
    assert!(folder.report("check gone.obj", 3)["error"].as_str().unwrap().contains("gone.obj"));
}

#[test]
fn a_saved_mesh_is_what_the_library_would_save() {
    let (folder, mut options) = (Folder::new(), MeshOptions::default());
    options.up_axis = UpAxis::Z;
    folder.write("rock.obj", floor()).report("save rock.obj --up z", 0);
    assert!(folder.read("rock.ufmesh") == Mesh::parse_obj(floor().as_bytes(), &[], &options).unwrap().save().unwrap());
    // It keeps its axis, by which this floor is a wall.
    folder.refuses("check rock.ufmesh", 1, "no navmesh");
    folder.refuses("check rock.ufmesh --up y", 2, "was saved with Z up");
}
