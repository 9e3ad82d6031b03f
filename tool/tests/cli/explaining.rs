//! Points, hints, the order of islands, and the cut-away.

use std::io::Cursor;

use serde_json::{Value, json};

use crate::support::{Folder, Triangle, cuboid, floors, obj};

const PERSON: &str = "--agent radius=0.3,height=1.8";

/// A hall with pillars, a porch that is too high, a crate, and a roof that is larger than the floor.
fn hall() -> Vec<Triangle> {
    let pillars = (0..8_u8).map(|at| [f32::from(at / 2) * 5.0 - 9.0, f32::from(at % 2) * 12.0 - 6.5]);
    let mut boxes: Vec<[[f32; 3]; 2]> = pillars.map(|[x, z]| [[x, 0.0, z], [x + 1.0, 4.0, z + 1.0]]).collect();
    boxes.extend([
        [[12.0, 0.0, -2.0], [16.0, 0.52, 2.0]],
        [[8.0, 0.0, 1.0], [10.0, 1.0, 3.0]],
        [[-15.0, 4.0, -12.0], [18.0, 4.5, 12.0]],
    ]);
    boxes
        .into_iter()
        .flat_map(|[low, high]| cuboid(low, high))
        .chain(floors(&[[-12.0, -10.0, 12.0, 10.0, 0.0]]))
        .collect()
}

fn folder_with_hall() -> Folder {
    let folder = Folder::new();
    folder.write("hall.obj", obj(&hall()));
    folder
}

fn column(report: &Value, pointer: &str) -> Value {
    report["agents"][0]["points"].as_array().unwrap().iter().map(|point| point.pointer(pointer).cloned()).collect()
}

#[test]
fn points_that_cannot_be_reached_fail_the_check() {
    let (folder, line) = (folder_with_hall(), format!("check hall.obj --points points.txt {PERSON}"));
    folder.write("points.txt", "spawn 0 1 0\nammo 7.9 0 2\nkey 9 0 2\nexit 14 1 0\nlost 40 0 0\n");
    let report: Value = folder.report(&line, 1);
    assert_eq!(column(&report, "/status"), json!(["reached", "reached", "no_navmesh", "unreachable", "no_navmesh"]));
    assert_eq!(column(&report, "/why/reason"), json!([null, null, "inside_solid", "step", "no_ground"]));
    assert!(
        folder
            .run(&line)
            .stdout
            .contains("\"exit\" at (14.00, 1.00, 0.00) cannot be reached: a step of 0.52, and max_climb is 0.4")
    );
    folder.write("points.txt", "spawn 0 1 0\nexit 14 1 0\n").report(&format!("{line},max_climb=0.55"), 0);
    // The entry's island is the main one.
    let report: Value = folder.write("points.txt", "exit 14 1 0").report(&line, 0);
    assert!(report["agents"][0]["islands"][0]["position"][0].as_f64().unwrap() > 12.0);
    folder.write("points.txt", "key 9 0 2\nspawn 0 1 0").refuses(&line, 1, "no navmesh at the entry");
}

#[test]
fn points_are_read_as_people_save_them() {
    let (folder, line) = (Folder::new(), "check floor.obj --points points.txt");
    folder.write("floor.obj", obj(&floors(&[[-3.0, -3.0, 3.0, 3.0, 0.0]])));
    let wide: Vec<u8> = "\u{feff}Höhle 1\t1.5\t0\t-1\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for text in [
        &wide,
        "\u{feff}name,x,y,z\r\n\r\nHöhle 1, 1.5, 0, -1,\r\n".as_bytes(),
        "# a b\n \"Höhle 1\"  1.5 0 -1e0".as_bytes(),
    ] {
        let report: Value = folder.write("points.txt", text).report(line, 0);
        assert_eq!(
            [column(&report, "/name"), column(&report, "/position")],
            [json!(["Höhle 1"]), json!([[1.5, 0.0, -1.0]])]
        );
    }
    for text in ["a 1 2", "a 1 2 3 90", "a 1,5 0 2,5", "a nan 0 0", "1 2 3"] {
        folder.write("points.txt", format!("\n{text}")).refuses(line, 3, "points.txt: line 2 is not");
    }
    folder.write("points.txt", "# none").refuses(line, 3, "it has no points");
}

#[test]
fn a_wrong_axis_or_unit_is_noticed() {
    let folder: Folder = folder_with_hall();
    assert_eq!(folder.report("check hall.obj", 0)["hints"], json!([]));
    for (unit, scale) in [("inches", 32.0), ("centimetres", 100.0)] {
        let turned: Vec<Triangle> =
            hall().iter().map(|it| it.map(|[x, y, z]| [scale * x, -scale * z, scale * y])).collect();
        let hints = |flags: &str| folder.report(&format!("bake z.obj --store tiles {flags}"), 0)["hints"].to_string();
        folder.write("z.obj", obj(&turned));
        let wrong: String = hints("--part 1/100000");
        assert!(wrong.contains("pass --up z") && wrong.contains(&format!("pass --unit {unit}")), "{wrong}");
        assert_eq!(hints("--part 1/100000 --up y --unit metres"), "[]");
        assert_eq!(hints(&format!("--up z --unit {unit}")), "[]");
    }
    // The one flag sizes the tiles and the default agent too.
    let area = |line: &str| folder.report(line, 0)["agents"][0]["area"].as_f64().unwrap();
    assert!((area("check z.obj --up z --unit cm") / area("check hall.obj") / 1e4 - 1.0).abs() < 0.01);
    folder.refuses("check hall.obj --unit centimetres", 1, "leave out --unit");
    folder.refuses("check hall.obj --unit ells", 2, "centimetres");
}

#[test]
fn neither_a_roof_nor_a_sky_box_is_the_level_and_the_picture_looks_under_them() {
    let sky = cuboid([-60.0, -30.0, -60.0], [60.0, 40.0, 60.0]).into_iter().map(|[a, b, c]| [a, c, b]);
    let folder = Folder::new();
    folder.write("level.obj", obj(&hall().into_iter().chain(sky).collect::<Vec<_>>()));
    let blue_pixels = |flags: &str| {
        let report: Value = folder.report(&format!("check level.obj --picture level.png {flags}"), 0);
        assert!(report["agents"][0]["islands"][0]["position"][1].as_f64().unwrap().abs() < 0.1, "{report}");
        let mut reader = png::Decoder::new(Cursor::new(folder.read("level.png"))).read_info().unwrap();
        let mut pixels: Vec<u8> = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut pixels).unwrap();
        pixels.chunks(3).filter(|pixel| pixel[2] > pixel[0].saturating_add(90)).count()
    };
    // Under the cut, only the legend's sample is left.
    assert!(blue_pixels("") > 20_000 && blue_pixels("--cut -1") == 256);
}

#[test]
fn groups_and_materials_give_areas() {
    let [a, b, c] = [0.0, 6.0, 12.0].map(|x| obj(&floors(&[[x, 0.0, x + 6.0, 6.0, 0.0]])));
    let folder = Folder::new();
    folder
        .write("level.obj", format!("g yard\n{a}usemtl Lava\n{b}g road\nusemtl Stone\n{c}"))
        .write("points.txt", "a 3 0 3\nb 15 0 3");
    folder.report("save level.obj --area Lava=0 --area road=5", 0);
    assert_eq!(underfoot::Mesh::load(&folder.read("level.ufmesh")).unwrap().areas().unwrap(), [255, 255, 0, 0, 5, 5]);
    let report: Value = folder.report("check level.obj --area Lava=0 --points points.txt", 1);
    assert_eq!(column(&report, "/why/reason"), json!([null, "not_walkable"]));
    folder.refuses("check level.obj --area Lava=64", 2, "from 0 to 63");
}
