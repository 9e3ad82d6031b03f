use std::fmt::Write;

use glam::{DQuat, DVec2, DVec3, Vec3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::mesh::AREA_OF_OBJECT;

const CORNERS: &str = "v 1 0 1\nv 1 0 4\nv 6 0 4\nv 6 0 1\n";
const RECTANGLE: [[[f32; 3]; 3]; 2] =
    [[[1.0, 0.0, 1.0], [1.0, 0.0, 4.0], [6.0, 0.0, 4.0]], [[1.0, 0.0, 1.0], [6.0, 0.0, 4.0], [6.0, 0.0, 1.0]]];

fn parse_with(bytes: impl AsRef<[u8]>, areas: &[(ObjName<'_>, u8)]) -> Result<Surface> {
    Surface::parse(bytes.as_ref(), &"level.obj", AreaTracker::new(areas)?)
}

fn corners_of(bytes: impl AsRef<[u8]>) -> Vec<[[f32; 3]; 3]> {
    let surface = parse_with(bytes, &[]).unwrap();
    surface.triangles.iter().map(|triangle| triangle.map(|index| surface.positions[index as usize])).collect()
}

#[track_caller]
fn assert_refused(text: impl AsRef<[u8]>, kind: ErrorKind, place: &str, cause: &str) {
    let error = parse_with(text, &[]).err().expect("the file is refused");
    let message = error.to_string();
    assert!(message.starts_with(&format!("level.obj{place}: ")) && message.contains(cause), "{message}");
    assert_eq!(error.kind(), kind, "{message}");
}

/// Each triangle's normal, as long as the triangle's area.
fn area_vectors(text: &str) -> Vec<DVec3> {
    let triangles = corners_of(text).into_iter().map(|corners| corners.map(|corner| Vec3::from(corner).as_dvec3()));
    triangles.map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

fn one_face(corners: impl IntoIterator<Item = DVec3>) -> String {
    let (mut vertices, mut face) = (String::new(), String::from("f"));
    for (index, corner) in corners.into_iter().enumerate() {
        writeln!(vertices, "v {} {} {}", corner.x, corner.y, corner.z).unwrap();
        write!(face, " {}", index + 1).unwrap();
    }
    vertices + &face
}

#[test]
fn every_way_to_write_faces_gives_the_same_triangles() {
    for faces in [
        "f 1 2 3\nf 1 3 4\n",
        "f 1 2 3 4",
        "f -4 -3 -2 -1\nv 9 9 9",
        "f +1 02 3 4\n\0",
        "f 1 2 3 4\r\n\x1a",
        "f 1 2 3 4\n\0\n",
        "f 1 2 3 4\0\0 \r\n\x1a\r\n\0\t",
        "f 1/7/7 2/8/8 3/9/9\nf 1//-5 3// 4/0",
        "f\t1/1\t2/1   3/1 \t4/1  ",
        "  F 1 2 3#first\nfo 1 3 4 # second \\",
        "f 1 \\\n2 \\  \r\n\t3\\\n4",
        "f \\ # corners follow\n1 2 3 4",
        "f\u{a0}1\u{a0}2\u{2003}3 4",
        "vt 0.25\nvt\nvn -1.#IND00 nan\nvp 1 2\ns off\nf 1/1/1 2/1/1 3/1/1 4/1/1",
        "l 1 2 3 \\\n 4\np 2\nf 1 2 3 4\ncurv 0 1 1 2\nsurf 0 1 0 1 1 2 3 4",
        "mtllib /no such/file.mtl\nusemtl\nmtllib\nf 1 2 3\nusemtl unknown\ng\no\nf 1 3 4",
        "# C:\\levels\\\nf 1 2 3\nmtllib C:\\levels\\\nf 1 3 4",
        "// a note\n//f 3 2 1\nvc 1 1 1\n----\nf 1 2 3 4",
    ] {
        assert_eq!(corners_of(format!("{CORNERS}{faces}")), RECTANGLE, "{faces:?}");
    }
}

#[test]
fn every_way_to_write_a_vertex_gives_the_same_position() {
    for vertex in [
        "v 1 0 1 0.5",
        "v 1 0 1 0",
        "v 1 0 1 255 128 0",
        "v 1 0 1 0.1 0.2 0.3 1",
        "v 1 0 1 nan nan inf",
        "v  +1. -0 .1E+001",
        "v 000000000001.000000000000000000001 1e-60 1.#one",
        "\tV\t1\t0\t1\t",
        "\u{feff}\u{feff}v 1\u{a0}0 1",
        "v 1 \\\n 0 1",
        &format!("v 1 0 {:>124}", 1),
        &format!("v 1 0 {:>125}", 1),
    ] {
        assert_eq!(corners_of(format!("{vertex}\n{}f 1 2 3 4", &CORNERS[8..])), RECTANGLE, "{vertex:?}");
    }
}

#[test]
fn encodings_and_line_ends_change_neither_triangles_nor_line_numbers() {
    for line_end in ["\n", "\r\n", "\r"] {
        for last in ["f 1 2 3 4", "f 1 2 5"] {
            let text = format!("{CORNERS}# Brücke\n\no Höhle\n{last}\n").replace('\n', line_end);
            let marked = format!("\u{feff}{text}");
            let utf16 = |order: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(order).collect();
            let latin1 = text.chars().map(|character| character as u8).collect();
            for bytes in [latin1, utf16(u16::to_le_bytes), utf16(u16::to_be_bytes), marked.clone().into_bytes()] {
                if last.ends_with('4') {
                    assert_eq!(corners_of(bytes), RECTANGLE);
                } else {
                    assert_refused(bytes, ErrorKind::Parse, ", line 8", "vertex 5 of 4");
                }
            }
        }
    }
}

#[test]
fn groups_share_vertices_and_faces_may_name_later_ones() {
    let text = format!("g first\nf 1 2 3\no second\nf 1 3 4\ng third\n{CORNERS}");
    assert_eq!(corners_of(&text), RECTANGLE);
    assert_eq!(parse_with(text, &[]).unwrap().positions.len(), 4);
}

#[test]
fn a_fault_is_named_with_its_line() {
    for (statement, cause) in [
        ("v 2 3", "a vertex needs three numbers"),
        ("v", "a vertex needs three numbers"),
        ("v 1,5 0,0 2,5", "decimal point"),
        ("v 1 2 3,5", "decimal point"),
        ("v 1 NaN 2", "not a finite number"),
        ("v -inf 1 2", "not a finite number"),
        ("v 1 2 1e39", "not a finite number"),
        ("v 1 2 -1.#IND00", "not a finite number"),
        ("v 1 2 3.4.5", "not a finite number"),
        ("v 1 2 3 v 4 5 6", "a line of its own"),
        ("v1 2 3", "not an OBJ statement"),
        ("\u{fffd}v 1 2 3", "not an OBJ statement"),
        ("4 5 6", "not an OBJ statement"),
        ("f 1 2 7", "vertex 7 of 4"),
        ("f 1 2 99999999999999999999", "vertex 99999999999999999999 of 4"),
        ("f 1 \\\n2 0", "indices start at 1"),
        ("f -5 1 2", "only 4 come before it"),
        ("f 1 2", "at least three vertices"),
        ("f", "at least three vertices"),
        ("f 1 2 3 /4", "not a vertex index"),
        ("f 1 2 3.0", "not a vertex index"),
        ("f 1 2 \x1b[2J", "\"\\u{1b}[2J\" is not a vertex index"),
    ] {
        assert_refused(format!("{CORNERS}f 1 2 3\n{statement}\nf 1 3 4\n"), ErrorKind::Parse, ", line 6", cause);
    }
    assert_refused("", ErrorKind::Parse, "", "the file is empty");
    assert_refused("\u{feff} \r\n", ErrorKind::Parse, "", "the file is empty");
    assert_refused(format!("{CORNERS}l 1 2 3"), ErrorKind::Parse, "", "the file has no faces");
    let unmarked: Vec<u8> = CORNERS.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_refused(unmarked, ErrorKind::Parse, ", line 1", "UTF-16 without a byte-order mark");
}

#[test]
fn limits_are_exact() {
    assert_eq!(corners_of("v 1e10 0 0\nv 0 -9999999999 0\nv 0 0 1\nf 1 2 3").len(), 1);
    for far in ["1.1e10", "-10000100000", "+10000100000.5"] {
        assert_refused(format!("{CORNERS}v 0 0 {far}\nf 1 2 3"), ErrorKind::Limit, ", line 5", "coordinate limit");
    }
    let face = format!("{CORNERS}f{}", " 1".repeat(MAX_FACE_CORNERS));
    assert_eq!(corners_of(&face).len(), MAX_FACE_CORNERS - 2);
    assert_refused(face + " 1", ErrorKind::Limit, ", line 5", "corners");
}

#[test]
fn files_are_read_by_any_name_and_refused_by_size() {
    let path = std::env::temp_dir().join(format!("underfoot Höhle 洞窟 🕳 {}.obj", std::process::id()));
    let load = |path: &Path| Mesh::load_obj(path, &[], &MeshOptions::default()).map(|mesh| mesh.triangles().len());
    let missing = load(&path).unwrap_err();
    assert!(missing.kind() == ErrorKind::Io && missing.to_string().contains("Höhle 洞窟"));
    assert_eq!(load(&std::env::temp_dir()).unwrap_err().kind(), ErrorKind::Io);

    fs::write(&path, format!("{CORNERS}f 1 2 3 4")).unwrap();
    assert_eq!(load(&path), Ok(2));
    fs::File::create(&path).unwrap().set_len(MAX_OBJ_BYTES + 1).unwrap();
    let huge = load(&path);
    fs::remove_file(&path).unwrap();
    assert_eq!(huge.unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn faces_with_notches_holes_and_straight_corners_keep_their_area() {
    let dart: &[[i8; 2]] = &[[0, 0], [3, 1], [6, 0], [3, 5]];
    let ell: &[[i8; 2]] = &[[5, 0], [5, 2], [2, 2], [2, 5], [0, 5], [0, 0]];
    let frame: &[[i8; 2]] = &[[0, 0], [5, 0], [5, 5], [0, 5], [0, 0], [1, 1], [1, 3], [3, 3], [3, 1], [1, 1]];
    let straight: &[[i8; 2]] = &[[0, 0], [1, 0], [2, 0], [2, 2], [0, 2]];
    for (outline, area) in [(dart, 12.0), (ell, 16.0), (frame, 21.0), (straight, 4.0)] {
        for start in 0..outline.len() {
            let corners = outline.iter().cycle().skip(start).take(outline.len());
            let vectors = area_vectors(&one_face(corners.map(|&[x, y]| DVec3::new(x.into(), y.into(), 0.0))));
            assert_eq!(vectors.len(), outline.len() - 2);
            assert!(vectors.iter().all(|vector| vector.z > 0.0 || outline == frame && vector.z == 0.0));
            assert_eq!(vectors.iter().map(|vector| vector.z).sum::<f64>(), area);
        }
    }
}

#[test]
fn areas_follow_groups_objects_and_materials() {
    use ObjName::{Group, Material};
    let rules = [(Material("Material #25"), 1), (Group("pond"), 2), (Material("mud"), 3), (Group("Old Road"), 4)];
    let steps = [
        ("", AREA_OF_OBJECT),
        ("usemtl mud # wet", 3),
        ("g garden pond", 2),
        ("usemtl Material #25", 1),
        ("g\nusemtl pond", AREA_OF_OBJECT),
        ("o Old Road", 4),
        ("g pond", 2),
        ("g pond#2", 4),
        ("o Pond", AREA_OF_OBJECT),
    ];
    let text = steps.iter().fold(CORNERS.to_owned(), |text, (names, _)| text + names + "\nf 1 2 3 4\n");
    let mesh = Mesh::parse_obj(text.as_bytes(), &rules, &MeshOptions::default()).unwrap();
    assert_eq!(mesh.areas().unwrap(), steps.map(|(_, area)| [area; 2]).as_flattened());
    assert_eq!(parse_with(&text, &[(Group("absent"), 1)]).unwrap().areas, None);
    assert_eq!(parse_with(&text, &[(Group("pond"), 64)]).err().unwrap().kind(), ErrorKind::InvalidArgument);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_star_in_any_plane_and_far_away_keeps_its_area_and_winding(
        radii in prop::collection::vec(20.0..90.0_f64, 4..100),
        turn in prop::array::uniform3(-4.0..4.0),
        offset in prop::array::uniform3(-1e5..1e5),
    ) {
        let step = std::f64::consts::TAU / radii.len() as f64;
        let turn = DQuat::from_scaled_axis(turn.into());
        let flat = radii.iter().enumerate().map(|(index, radius)| DVec2::from_angle(step * index as f64) * *radius);
        let text = one_face(flat.map(|corner| turn * corner.extend(0.0) + DVec3::from(offset)));
        let pairs = radii.iter().zip(radii.iter().cycle().skip(1));
        let area: f64 = pairs.map(|(first, second)| first * second * step.sin() / 2.0).sum();

        let vectors = area_vectors(&text);
        let signed: f64 = vectors.iter().map(|vector| vector.dot(turn * DVec3::Z)).sum();
        let unsigned: f64 = vectors.iter().map(|vector| vector.length()).sum();
        prop_assert!((signed / area - 1.0).abs() < 2e-3 && (unsigned / area - 1.0).abs() < 2e-3);
    }

    /// tobj and the pass that explains its failures must agree on what is wrong.
    #[test]
    fn a_damaged_file_loads_or_has_a_line_at_fault(
        edits in prop::collection::vec((0..70_usize, prop::sample::select(&b" \t\n\r\\#/-+.,019efv\0\xc2\xa0"[..])), 1..5),
    ) {
        let mut bytes = format!("{CORNERS}f 1/1 2/2 3/3\nf -4 -2 -1\nf 1 2 3 4\nvn 0 1 0\nf 1 1 1").into_bytes();
        for (index, byte) in edits {
            bytes[index] = byte;
        }
        let explained = fault::find(&encoding_rs::UTF_8.decode(&bytes).0).in_file(&"").to_string();
        prop_assert_eq!(parse_with(&bytes, &[]).is_err(), explained.contains("line"), "{}", explained);
    }
}
