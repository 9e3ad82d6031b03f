//! What only Rust users get: the `log` crate, `Debug` and a mesh's bounds.

use std::sync::{Arc, Mutex};

use underfoot::{EditBatch, Mesh, QueryOptions, Transform, World};

struct Recorder(Mutex<Vec<(log::Level, String, String)>>);

impl log::Log for Recorder {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push((record.level(), record.target().into(), record.args().to_string()));
    }

    fn flush(&self) {}
}

#[test]
fn warnings_reach_the_log_crate() {
    static RECORDER: Recorder = Recorder(Mutex::new(Vec::new()));
    log::set_logger(&RECORDER).unwrap();
    log::set_max_level(log::LevelFilter::Warn);
    Mesh::parse_obj(b"v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\nsurf 0 1 0 1 1 2 3\n", &[], &Default::default()).unwrap();
    let records = RECORDER.0.lock().unwrap();
    let [(log::Level::Warn, target, message)] = records.as_slice() else { panic!("{records:?}") };
    assert!(target == "underfoot" && message.contains("line 5: curved surfaces"), "{records:?}");
}

#[test]
fn bounds_hold_the_triangles_that_have_an_area() {
    let positions = vec![[1.0, 2.0, 3.0], [4.0, -2.0, 3.0], [1.0, 0.0, 5.0], [99.0; 3]];
    let bounds = |triangles| Mesh::new(positions.clone(), triangles, &Default::default()).unwrap().bounds();
    assert_eq!(bounds(vec![[0, 1, 2], [0, 3, 3]]), Some([[1.0, -2.0, 3.0], [4.0, 2.0, 5.0]]));
    assert_eq!(bounds(vec![[0, 3, 3]]), None);
}

#[test]
fn handles_print_a_summary_and_not_their_arrays() {
    let mesh = Arc::new(Mesh::capsule(1.0, 1.0, 64, &Default::default()).unwrap());
    let mut batch = EditBatch::default();
    batch.add_object(7, mesh.clone(), &Transform::IDENTITY, &Default::default());
    let text =
        format!("{mesh:?} {batch:?} {:?} {:?}", World::new(&Default::default()).unwrap(), QueryOptions::default());
    assert!(text.contains(&format!("triangles: {}", mesh.triangles().len())) && text.len() < 1500, "{text}");
}
