//! glTF as people export it, and as it gets damaged.

use serde_json::{Value, json};

use crate::support::{Folder, Gltf, Triangle};

const FLOOR: Triangle = [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [1.0, 0.0, 0.0]];

fn read(gltf: &Gltf) -> Vec<Triangle> {
    Folder::new().write("level.glb", gltf.glb()).triangles("level.glb")
}

fn moved(triangle: Triangle, by: [f32; 3]) -> Triangle {
    triangle.map(|corner| [0, 1, 2].map(|axis| corner[axis] + by[axis]))
}

#[test]
fn buffers_may_be_embedded_or_beside_the_file() {
    let (folder, gltf) = (Folder::new(), Gltf::new(&FLOOR));
    folder.write("data/my lével.bin", &gltf.binary).write("in/100%25.bin", &gltf.binary);
    let files: [Vec<u8>; 5] = [
        gltf.embedded().into(),
        format!("\u{feff}{}", gltf.with_uri("../data/my%20l%C3%A9vel.bin")).into(),
        gltf.with_uri("..\\data\\my lével.bin").into(),
        gltf.with_uri("100%25.bin").into(),
        gltf.glb(),
    ];
    for file in files {
        assert_eq!(folder.write("in/LEVEL.GLTF", file).triangles("in/LEVEL.GLTF"), [FLOOR]);
    }
}

#[test]
fn buffers_come_only_from_relative_paths() {
    let (folder, gltf) = (Folder::new(), Gltf::new(&FLOOR));
    let path: String = folder.write("data.bin", &gltf.binary).0.join("data.bin").display().to_string();
    for uri in [format!("file://{path}"), format!("/{path}"), path.replace('/', "%2F"), path, "scheme:data.bin".into()]
    {
        folder.write("level.gltf", gltf.with_uri(&uri)).refuses("save level.gltf", 3, "must be a local file");
    }
    folder.write("level.gltf", gltf.with_uri("gone.bin")).refuses("save level.gltf", 3, "buffer 0: \"gone.bin\"");
    folder.write("level.gltf", gltf.with_uri(".")).refuses("save level.gltf", 3, "not a regular file");
}

#[test]
fn nodes_nest_share_meshes_and_mirror() {
    let (mut gltf, half) = (Gltf::new(&FLOOR), std::f32::consts::FRAC_1_SQRT_2);
    gltf.json["nodes"] = json!([
        {"translation": [10, 0, 0], "rotation": [0, half, 0, half], "scale": [2, 2, 2], "children": [1, 2]},
        {"mesh": 0, "translation": [1, 1, 0]},
        {"mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 5, 0, 1]},
        {"mesh": 0, "name": "in no scene"},
    ]);
    // A quarter turn takes +x to -z, and +z to +x. The mirrored triangle's corners swap, so it still faces up.
    let turned: Triangle = [[10.0, 2.0, -2.0], [14.0, 2.0, -2.0], [10.0, 2.0, -4.0]];
    assert_eq!(read(&gltf), [turned, [[10.0, 10.0, 0.0], [10.0, 10.0, 2.0], [14.0, 10.0, 0.0]]]);
    let report: Value = Folder::new().write("level.glb", gltf.glb()).report("save level.glb", 0);
    assert_eq!([&report["level"]["objects"], &report["level"]["meshes"]], [2, 1]);
}

#[test]
fn a_zero_scale_keeps_what_still_has_a_surface() {
    let mut gltf = Gltf::new(&FLOOR);
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    gltf.json["nodes"] =
        json!([{"mesh": 0, "scale": [0, 0, 0]}, {"mesh": 0, "scale": [1, 0, 1], "translation": [0, 3, 0]}]);
    assert_eq!(read(&gltf), [moved(FLOOR, [0.0, 3.0, 0.0])]);
}

#[test]
fn gpu_instances_are_objects() {
    let mut gltf = Gltf::new(&FLOOR);
    let places: usize = gltf.accessor(&[[5_f32, 0.0, 0.0], [0.0, 0.0, 7.0]], 5126, "VEC3");
    let turns: usize = gltf.accessor(&[[0, 0, 0, i16::MAX], [0, i16::MAX, 0, 0]], 5122, "VEC4");
    gltf.json["accessors"][turns]["normalized"] = true.into();
    gltf.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places, "ROTATION": turns}}});
    gltf.json["nodes"] = json!([{"mesh": 0, "translation": [0, 1, 0], "extensions": instancing}]);
    assert_eq!(read(&gltf), [moved(FLOOR, [5.0, 1.0, 0.0]), [[0.0, 1.0, 7.0], [0.0, 1.0, 5.0], [-1.0, 1.0, 7.0]]]);
}

#[test]
fn every_mode_and_width_of_index_is_read() {
    let [a, b, c, d] = [[0.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [1.0, 0.0, 1.0]];
    let mut gltf = Gltf::new(&[a, b, c, d]);
    let primitives = [
        (4, Some(gltf.accessor(&[3_u8, 2, 1], 5121, "SCALAR"))),
        (0, None),
        (6, Some(gltf.accessor(&[0_u16, 1, 3, 2], 5123, "SCALAR"))),
        (3, None),
        (5, None),
        (4, Some(gltf.accessor(&[2_u32, 0, 1], 5125, "SCALAR"))),
    ];
    let primitive = |(mode, indices)| json!({"attributes": {"POSITION": 0}, "mode": mode, "indices": indices});
    gltf.json["meshes"][0]["primitives"] = primitives.map(primitive).into_iter().collect();
    assert_eq!(read(&gltf), [[d, c, b], [b, d, a], [d, c, a], [a, b, c], [b, d, c], [c, a, b]]);
}

#[test]
fn accessors_may_be_strided_sparse_or_quantized() {
    let mut gltf = Gltf::new(&FLOOR);
    // The last element has no padding after it.
    let view: usize = gltf.view(&[9_i16, 9, -1, 0, 0, 9, 9, 9, 0, 0, 300, 9, 9, 9, 4, 0, 0]);
    gltf.json["bufferViews"][view]["byteStride"] = 12.into();
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    gltf.json["accessors"][0] =
        json!({"bufferView": view, "byteOffset": 4, "componentType": 5122, "count": 3, "type": "VEC3"});
    assert_eq!(read(&gltf), [[[-1.0, 0.0, 0.0], [0.0, 0.0, 300.0], [4.0, 0.0, 0.0]]]);

    let (places, values) = (gltf.view(&[1_u8, 2]), gltf.view(&[[0_i8, 0, 127], [-128, 0, 0]]));
    let sparse =
        json!({"count": 2, "indices": {"bufferView": places, "componentType": 5121}, "values": {"bufferView": values}});
    gltf.json["accessors"][0] =
        json!({"componentType": 5120, "normalized": true, "count": 3, "type": "VEC3", "sparse": sparse});
    assert_eq!(read(&gltf), [[[0.0; 3], [0.0, 0.0, 1.0], [-1.0, 0.0, 0.0]]]);
}

#[test]
fn the_default_scene_is_read() {
    let mut gltf = Gltf::new(&FLOOR);
    let raised: Triangle = moved(FLOOR, [0.0, 1.0, 0.0]);
    gltf.add("nodes", json!({"mesh": 0, "translation": [0, 1, 0]}));
    gltf.add("scenes", json!({"name": "Night", "nodes": [1]}));
    assert_eq!(read(&gltf), [FLOOR]);
    gltf.json["scene"] = 1.into();
    assert_eq!(read(&gltf), [raised]);
    Folder::new().write("level.glb", gltf.glb()).refuses("save level.glb", 0, "only scene 1 \"Night\" is read");
    gltf.json["scenes"] = json!([]);
    assert_eq!(read(&gltf), [FLOOR, raised]);
}

#[test]
fn only_geometry_can_stop_a_load() {
    let mut gltf = Gltf::new(&FLOOR);
    gltf.json["images"] = json!([{"uri": "missing.png"}]);
    gltf.json["materials"] = json!([{"normalTexture": {"index": 99}, "alphaMode": 3}]);
    gltf.json["animations"] = json!([{"channels": [{"target": {"path": "pointer"}}]}]);
    gltf.add("buffers", json!({"uri": "missing-animation.bin", "byteLength": 4}));
    gltf.add("nodes", json!({"mesh": 0, "skin": 0}));
    gltf.json["nodes"][0]["children"] = json!([1]);
    gltf.json["extensionsUsed"] = json!(["KHR_draco_mesh_compression"]);
    let harmless =
        ["KHR_materials_pbrSpecularGlossiness", "KHR_texture_basisu", "EXT_texture_webp", "KHR_lights_punctual"];
    gltf.json["extensionsRequired"] = json!(harmless);
    assert_eq!(read(&gltf), [FLOOR]);
    gltf.json["extensions"] = json!({"KHR_interactivity": {}, "ACME_weather": {}, "ACME_packed": {}});
    gltf.json["meshes"][0]["primitives"][0]["extensions"] = json!({"ACME_packed": {}});
    gltf.json["extensionsRequired"] = json!(["KHR_interactivity", "KHR_node_hoverability", "ACME_weather"]);
    assert_eq!(read(&gltf), [FLOOR]);
    for name in ["ACME_packed", "ACME_unknown"] {
        gltf.json["extensionsRequired"] = json!([harmless[0], name]);
        Folder::new().write("level.glb", gltf.glb()).refuses("check level.glb", 3, &format!("it needs {name}, "));
    }
}

#[test]
fn damage_is_refused_with_its_place() {
    let faults: [(&str, &str, Value, &str); 14] = [
        ("/asset", "minVersion", json!("2.1"), "its minVersion is 2.1"),
        ("/accessors/0", "count", json!(2.5), "2.5 is no index or count"),
        ("/nodes/0", "mesh", json!(-1), "-1 is no index or count"),
        ("/asset", "version", json!("1.0"), "it is glTF 1.0"),
        ("/nodes/0", "children", json!([0]), "node 0 has two parents, or is its own ancestor"),
        ("/nodes/0", "mesh", json!(4), "node 0: there is no mesh 4"),
        ("/nodes/0", "translation", json!([1e30, 0, 0]), "1e10"),
        ("/nodes/0", "scale", json!("big"), "not valid glTF"),
        ("/meshes/0/primitives/0", "mode", json!(1), "it has no triangles"),
        ("/meshes/0/primitives/0", "indices", json!(1), "mesh 0: it names vertex 3 of 3"),
        ("/accessors/0", "count", json!(4), "accessor 0: it reaches past the end of buffer view 0"),
        ("/accessors/0", "count", json!(1_u32 << 31), "past the limit"),
        ("/bufferViews/0", "byteOffset", json!(usize::MAX), "past the end of buffer 0"),
        ("/bufferViews/0", "byteStride", json!(4), "a stride of 4"),
    ];
    let folder = Folder::new();
    for (place, key, value, message) in faults {
        let mut gltf = Gltf::new(&FLOOR);
        gltf.accessor(&[0_u8, 1, 3], 5121, "SCALAR");
        gltf.json.pointer_mut(place).unwrap()[key] = value;
        folder.write("level.glb", gltf.glb()).refuses("save level.glb", 3, message);
    }
}

#[test]
fn no_damaged_byte_causes_a_crash() {
    let (folder, mut gltf, mut random) = (Folder::new(), Gltf::new(&FLOOR), fastrand::Rng::with_seed(1));
    gltf.json["meshes"][0]["primitives"][0]["indices"] = gltf.accessor(&[0_u16, 1, 2], 5123, "SCALAR").into();
    let whole: Vec<u8> = gltf.glb();
    // Numbers are where damage gets past the JSON parser.
    let places: Vec<usize> = (0..whole.len()).filter(|&at| whole[at].is_ascii_digit() || whole[at] < b' ').collect();
    for &place in &places {
        let mut bytes: Vec<u8> = whole.clone();
        bytes[place] = if bytes[place].is_ascii_digit() { random.u8(b'0'..=b'9') } else { random.u8(..) };
        let run = folder.write("level.glb", bytes).run("save level.glb");
        assert!(matches!(run.code, 0 | 3), "byte {place}: {}", run.stderr);
    }
    for length in [4, 11, 19, whole.len() - 1] {
        folder.write("level.glb", &whole[..length]).refuses("save level.glb", 3, "cut short");
    }
}
