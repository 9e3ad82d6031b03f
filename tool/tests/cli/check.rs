//! What `check` reports and draws.

use std::collections::BTreeSet;
use std::io::Cursor;
use std::sync::Arc;

use serde_json::{Value, json};
use underfoot::{Mesh, Navigator, Transform, World};

use crate::support::{Folder, Gltf, Triangle, floors, obj};

/// A yard over four tiles, a deck 3 above it, and a pier beyond a gap of 2.
fn yard() -> Vec<Triangle> {
    floors(&[[-10.0, -10.0, 10.0, 10.0, 0.0], [2.0, 2.0, 8.0, 8.0, 3.0], [12.0, -5.0, 20.0, 5.0, 0.0]])
}

fn islands(report: &Value, agent: usize) -> &[Value] {
    report["agents"][agent]["islands"].as_array().unwrap()
}

fn number(value: &Value) -> f32 {
    value.as_f64().unwrap() as f32
}

fn glb_json(bytes: &[u8]) -> Value {
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap());
    serde_json::from_slice(&bytes[20..][..length as usize]).unwrap()
}

#[test]
fn islands_are_reported_with_the_ways_between_them() {
    let folder = Folder::new();
    folder.write("yard.obj", obj(&yard()));
    let report: Value = folder.report("check yard.obj --agent radius=0.5 --agent radius=0.5,max_drop=4,max_jump=3", 0);
    for agent in [0, 1] {
        // Each floor, less a rim of about one radius.
        for (island, [width, depth]) in islands(&report, agent).iter().zip([[20.0, 20.0], [8.0, 10.0], [6.0, 6.0]]) {
            let inside = |rim: f32| (width - 2.0 * rim) * (depth - 2.0 * rim);
            assert!((inside(0.8)..inside(0.37)).contains(&number(&island["area"])), "{island}");
        }
        let speed = report["agents"][agent]["queries_per_second"].as_object().unwrap();
        assert!(speed.len() == 4 && speed.values().all(Value::is_u64));
    }
    let ways = |agent| {
        islands(&report, agent).iter().map(|it| json!([it["from_largest"], it["to_largest"]])).collect::<Value>()
    };
    assert_eq!(ways(0), json!([[true, true], [false, false], [false, false]]));
    assert_eq!(ways(1), json!([[true, true], [true, true], [false, true]]));
    assert_eq!([&report["agents"][0]["drops"], &report["agents"][0]["jumps"]], [0, 0]);
    // There is a wide link for each side of the deck, and for each way over the gap in each tile.
    assert!(number(&report["agents"][1]["drops"]) >= 4.0 && number(&report["agents"][1]["jumps"]) >= 4.0);
    assert!(number(&report["memory_bytes"]["navmeshes"]) > 0.0);
}

#[test]
fn islands_are_those_that_asking_about_every_triangle_gives() {
    let mut random = fastrand::Rng::with_seed(7);
    let slab = |_| {
        let [x, z] = [(); 2].map(|()| random.f32() * 40.0 - 20.0);
        [x, z, x + 3.0 + random.f32() * 9.0, z + 3.0 + random.f32() * 9.0, f32::from(random.u8(..8)) * 0.6]
    };
    let level: String = obj(&floors(&(0..40).map(slab).collect::<Vec<_>>()));
    let report: Value = Folder::new().write("slabs.obj", &level).report("check slabs.obj", 0);

    let world = Arc::new(World::new(&Default::default()).unwrap());
    let mesh = Arc::new(Mesh::parse_obj(level.as_bytes(), &[], &Default::default()).unwrap());
    world.add_object(0, mesh, &Transform::IDENTITY, &Default::default()).unwrap();
    let navigator = Navigator::new(world, &Default::default()).unwrap();
    navigator.add_agent(&Default::default()).unwrap();
    navigator.wait(|_, _| {}).unwrap();
    let mut expected: Vec<([f32; 3], f32)> = Vec::new();
    let sort = |triangle: underfoot::NavmeshTriangle| {
        let [a, b, c] = triangle.corners.map(glam::Vec3::from);
        let (middle, area): ([f32; 3], f32) = (((a + b + c) / 3.0).into(), (b - a).cross(c - a).y / 2.0);
        match expected.iter_mut().find(|(at, _)| navigator.is_reachable(0, *at, middle, &Default::default()).unwrap()) {
            Some((_, total)) => *total += area,
            None => expected.push((middle, area)),
        }
    };
    navigator.for_each_triangle(0, None, sort).unwrap();
    expected.sort_by(|a, b| b.1.total_cmp(&a.1));
    assert!(expected.len() > 5 && expected.len() == islands(&report, 0).len(), "{expected:?}");
    let mut listed: Vec<Value> = islands(&report, 0).to_vec();
    listed.sort_by(|a, b| number(&b["area"]).total_cmp(&number(&a["area"])));
    for (island, (_, area)) in listed.iter().zip(expected) {
        assert!((number(&island["area"]) - area).abs() < 0.01, "{island} against {area}");
    }
}

#[test]
fn a_level_in_other_axes_and_units_gives_the_same_glb() {
    let folder = Folder::new();
    let turned: Vec<Triangle> =
        yard().iter().map(|it| it.map(|[x, y, z]| [128.0 * x, -128.0 * z, 128.0 * y])).collect();
    folder.write("y.obj", obj(&yard())).write("z.obj", obj(&turned));
    folder.report("check y.obj --agent radius=0.5,height=2,max_climb=0.5,max_drop=4,max_jump=3 --glb y.glb", 0);
    let agent = "radius=64,height=256,max_climb=64,max_drop=512,max_jump=384";
    folder.report(&format!("check z.obj --up z --world recast_scale=0.0078125 --agent {agent} --glb z.glb"), 0);
    let [y, z] = ["y.glb", "z.glb"].map(|name| folder.triangles(name));
    assert!(y.len() > 12 && y.len() == z.len() && y[..6] == yard());
    assert!(
        y.as_flattened().as_flattened().iter().zip(z.as_flattened().as_flattened()).all(|(y, z)| (y - z).abs() < 1e-3)
    );

    let [y, z] = ["y.glb", "z.glb"].map(|name| glb_json(&folder.read(name)));
    let bounds = |glb: &Value, name: &str| {
        let mesh: &Value = glb["meshes"].as_array().unwrap().iter().find(|mesh| mesh["name"] == name).unwrap();
        let accessor: &Value = &glb["accessors"][number(&mesh["primitives"][0]["attributes"]["POSITION"]) as usize];
        [0, 1, 2].map(|axis| ["min", "max"].map(|end| number(&accessor[end][axis])))
    };
    // Drops start on the deck and end on the yard round it.
    let [across, [bottom, top], _] = bounds(&y, "Drops");
    assert!(across[0] < 2.0 && across[1] > 8.0 && bottom.abs() < 0.1 && (3.0..4.0).contains(&top));
    assert_eq!(bounds(&z, "Drops")[2], [128.0 * bottom, 128.0 * top]);
}

#[test]
fn the_glb_keeps_mirrored_and_sheared_objects() {
    let (folder, mut gltf) = (Folder::new(), Gltf::new(yard()[..2].as_flattened()));
    gltf.json["nodes"] = json!([
        {"mesh": 0, "scale": [1, 1, -2], "children": [1, 2]},
        {"mesh": 0, "rotation": [0, 0.6, 0, 0.8], "translation": [0, 4, 0]},
        {"mesh": 0, "translation": [0, 8, 0]},
    ]);
    folder.write("in.glb", gltf.glb()).report("check in.glb --glb out.glb", 0);
    let [before, after] = ["in.glb", "out.glb"].map(|name| folder.triangles(name).into_flattened().into_flattened());
    assert!(
        after.len() > before.len() && before.iter().zip(after).all(|(before, after)| (before - after).abs() < 1e-4)
    );
    let glb: Value = glb_json(&folder.read("out.glb"));
    assert_eq!(glb["nodes"][0]["mesh"], glb["nodes"][2]["mesh"]);
}

#[test]
fn a_failed_tile_fails_the_check_and_shows_in_the_picture() {
    let mut level: Vec<Triangle> = yard();
    // The yard is just within the limit on distance from the origin, and this floor is past it.
    level.extend(floors(&[[115.0, 4.0, 121.0, 10.0, 0.0]]));
    level.iter_mut().flatten().for_each(|corner| corner[0] += 1_258_200.0);
    let folder = Folder::new();
    let report: Value = folder.write("far.obj", obj(&level)).report("check far.obj --picture far.png", 1);
    assert_eq!(report["failed_tiles"].as_array().unwrap().len(), 1);
    assert_eq!(report["failed_tiles"][0]["tile"], json!([65537, 0]));
    assert_eq!(islands(&report, 0).len(), 3);
    folder.refuses("bake far.obj --store tiles", 1, "1 tile failed to bake");

    let mut reader = png::Decoder::new(Cursor::new(folder.read("far.png"))).read_info().unwrap();
    let mut pixels: Vec<u8> = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut pixels).unwrap();
    let strongest =
        |pixel: &[u8]| (0..3).find(|&at| (1..3).all(|by| pixel[at] > pixel[(at + by) % 3].saturating_add(50)));
    // Red for the failed tile, green for the third island, and blue for the largest.
    assert_eq!(pixels.chunks(3).filter_map(strongest).collect::<BTreeSet<usize>>().len(), 3);
}

#[test]
fn a_level_with_no_navmesh_fails() {
    let upside_down: Vec<Triangle> = yard().iter().map(|&[a, b, c]| [a, c, b]).collect();
    let folder = Folder::new();
    folder.write("level.obj", obj(&upside_down)).refuses(
        "check level.obj --glb level.glb",
        1,
        "agent 0 has no navmesh",
    );
    assert_eq!(folder.triangles("level.glb"), upside_down);
    folder.refuses("bake level.obj --store tiles", 1, "agent 0 has no navmesh");
}

#[test]
fn names_stay_text() {
    let name = "Höhle \"\\ \u{1b}[2J\u{9b}\n\u{202e}</b>{msg}";
    let (folder, mut gltf) = (Folder::new(), Gltf::new(yard()[..2].as_flattened()));
    gltf.json["nodes"][0]["name"] = name.into();
    gltf.json["scenes"] = json!([{"name": name, "nodes": [0]}, {}]);
    folder.write("good.glb", gltf.glb());
    gltf.json["extensionsRequired"] = json!([name]);
    folder.write("bad.glb", gltf.glb());
    for line in
        ["check good.glb --glb out.glb", "bake good.glb --store tiles --json", "save bad.glb", "save bad.glb --json"]
    {
        let run = folder.run(line);
        let output: String = run.stdout + &run.stderr;
        assert!(output.contains("Höhle") && !output.contains(['\u{1b}', '\u{9b}', '\u{202e}']), "{output}");
        assert!(output.lines().all(|line| line.contains("Höhle") == line.contains("</b>{msg}")), "{output}");
    }
    assert_eq!(islands(&folder.report("check good.glb", 0), 0)[0]["object"], name);
    assert_eq!(glb_json(&folder.read("out.glb"))["nodes"][0]["name"], name);
}
