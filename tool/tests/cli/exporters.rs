//! The habits of glTF's exporters: double-sided materials, collision nodes, names and compression.

use serde_json::{Value, json};
use underfoot::Mesh;

use crate::support::{Folder, Gltf, Triangle, cuboid, floors};

fn square() -> Vec<Triangle> {
    floors(&[[-4.0, -4.0, 4.0, 4.0, 0.0]])
}

fn read(gltf: &Gltf, flags: &str) -> Vec<Triangle> {
    Folder::new().write("level.glb", gltf.glb()).triangles(&format!("level.glb {flags}"))
}

fn faces_up([a, b, c]: &Triangle) -> bool {
    (b[2] - a[2]) * (c[0] - a[0]) > (b[0] - a[0]) * (c[2] - a[2])
}

fn with_nodes(mut gltf: Gltf, nodes: Value) -> Gltf {
    gltf.json["nodes"] = nodes;
    gltf.json["scenes"] = json!([]);
    gltf
}

#[test]
fn a_double_sided_floor_faces_up_and_a_crate_stays_closed() {
    let level: Vec<Triangle> = [square(), cuboid([0.0, 1.0, 0.0], [1.0, 2.0, 1.0])].concat();
    let nodes = json!([{"mesh": 0}, {"mesh": 0, "rotation": [1, 0, 0, 0]}, {"mesh": 0, "scale": [1, -1, 1]}]);
    let mut gltf: Gltf = with_nodes(Gltf::new(level.as_flattened()), nodes);
    gltf.json["meshes"][0]["primitives"][0]["material"] = 0.into();
    for (is_double_sided, expected) in [(false, [4, 2, 2]), (true, [4, 4, 4])] {
        gltf.json["materials"] = json!([{"doubleSided": is_double_sided}]);
        let ups: Vec<usize> =
            read(&gltf, "").chunks(14).map(|node| node.iter().filter(|it| faces_up(it)).count()).collect();
        assert_eq!(ups, expected);
    }
}

#[test]
fn collision_nodes_replace_what_is_drawn() {
    let node = |name: &str, size: f32| json!({"name": name, "mesh": 0, "scale": [size, 1, size]});
    for (nodes, kept) in [
        (
            vec![node("Floor", 9.0), node("Wall", 1.0), node("UCX_Wall_01", 1.0), node("Bush", 0.5)],
            json!(["Floor", "UCX_Wall_01", "Bush"]),
        ),
        (
            vec![node("Floor", 9.0), node("Wall", 2.0), node("Wall-colonly.001", 1.0)],
            json!(["Floor", "Wall-colonly.001"]),
        ),
        (vec![node("Floor-col", 9.0), node("Grass", 1.0), node("Art", 9.5)], json!(["Floor-col"])),
        (vec![node("Floor", 9.0), node("stone_col", 9.0)], json!(["Floor", "stone_col"])),
    ] {
        let gltf: Gltf = with_nodes(Gltf::new(square().as_flattened()), nodes.into());
        let report: Value = Folder::new().write("level.glb", gltf.glb()).report("bake level.glb --store tiles", 0);
        assert_eq!(report["objects"].as_array().unwrap().iter().map(|it| it["name"].clone()).collect::<Value>(), kept);
    }
}

#[test]
fn integers_may_have_a_point() {
    fn pointed(value: &mut Value) {
        match value {
            Value::Number(number) => *value = number.as_f64().into(),
            Value::Array(items) => items.iter_mut().for_each(pointed),
            Value::Object(fields) => fields.values_mut().for_each(pointed),
            _ => {}
        }
    }
    let mut gltf = Gltf::new(square().as_flattened());
    gltf.json["meshes"][0]["primitives"][0]["mode"] = 4.into();
    pointed(&mut gltf.json);
    assert!(gltf.json.to_string().contains("\"count\":6.0") && read(&gltf, "") == square());
}

#[test]
fn a_turned_node_has_tight_bounds() {
    let (sine, cosine) = std::f32::consts::FRAC_PI_8.sin_cos();
    let diamond = Gltf::new(&[[1.0, 0.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0]]);
    let gltf: Gltf = with_nodes(diamond, json!([{"mesh": 0, "rotation": [0, sine, 0, cosine]}]));
    let report: Value = Folder::new().write("level.glb", gltf.glb()).report("save level.glb", 0);
    assert!((report["level"]["bounds"][1][0].as_f64().unwrap() - 0.5_f64.sqrt()).abs() < 1e-6, "{report}");
}

#[test]
fn scenes_and_areas_are_chosen_by_name() {
    let nodes = json!([{"name": "Roads", "children": [1]}, {"mesh": 0}, {"mesh": 0, "translation": [0, 5, 0]}]);
    let mut gltf: Gltf = with_nodes(Gltf::new(square().as_flattened()), nodes);
    gltf.json["scenes"] = json!([{"nodes": [0, 2]}, {"name": "Night", "nodes": [2]}]);
    gltf.json["materials"] = json!([{"name": "Mud"}]);
    gltf.json["meshes"][0]["primitives"][0]["material"] = 0.into();
    assert!(["Night", "1"].iter().all(|scene| read(&gltf, &format!("--scene {scene}"))[0][0][1] == 5.0));
    let folder = Folder::new();
    folder.write("level.glb", gltf.glb()).refuses("save level.glb --scene Day", 2, "scene 0, scene 1 \"Night\"");
    folder.refuses("save level.glb --area Roads=5 --area Mud=9 --area Ice=1", 0, "is called \"Ice\"");
    assert_eq!(Mesh::load(&folder.read("level.ufmesh")).unwrap().areas().unwrap(), [5, 5, 9, 9]);
}

/// Both are one stepped grid of ours, as gltfpack and Google's Draco encoder wrote it.
#[test]
fn compressed_files_are_read_and_damage_to_them_is_refused() {
    let files: [&[u8]; 2] = [include_bytes!("meshopt.glb"), include_bytes!("draco.glb")];
    let (folder, mut random) = (Folder::new(), fastrand::Rng::with_seed(1));
    for file in files {
        let triangles: Vec<Triangle> = folder.write("level.glb", file).triangles("level.glb");
        let is_on_grid = |&[x, y, z]: &[f32; 3]| (y - ((x.round() + z.round()) % 3.0) / 4.0).abs() < 0.01;
        assert!(
            triangles.len() == 128 && triangles.iter().all(faces_up) && triangles.as_flattened().iter().all(is_on_grid)
        );
        let data: usize = 28 + u32::from_le_bytes(file[12..16].try_into().unwrap()) as usize;
        let damaged_run = |_| {
            let mut bytes: Vec<u8> = file.to_vec();
            bytes[random.usize(data..file.len())] = random.u8(..);
            folder.write("level.glb", bytes).run("save level.glb").code
        };
        let codes: Vec<i32> = (0..40).map(damaged_run).collect();
        assert!(codes.contains(&3) && codes.iter().all(|code| matches!(code, 0 | 3)), "{codes:?}");
    }
}
