//! Any bytes as an OBJ file. What loads must be a sound mesh that answers queries.
#![no_main]

use underfoot::{Mesh, MeshOptions, ObjName, QueryOptions, Ray};
use underfoot_fuzz::{accepted, queries::check_mesh};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let options = MeshOptions::default();
    let areas = [(ObjName::Group("a"), 1), (ObjName::Material("b"), 2)];
    let plain = accepted(Mesh::parse_obj(bytes, &[], &options));
    let with_areas = accepted(Mesh::parse_obj(bytes, &areas, &options));
    assert_eq!(plain.as_ref().map(Mesh::triangles), with_areas.as_ref().map(Mesh::triangles));
    let Some(mesh) = with_areas else { return };
    assert!(mesh.areas().is_none_or(|areas| areas.len() == mesh.triangles().len()));

    let towards_origin = |&[x, y, z]: &[f32; 3]| Ray {
        origin: [x, y + 1.0, z],
        direction: [-x, -y - 1.0, -z],
        max_distance: f32::INFINITY,
    };
    let rays: Vec<Ray> = mesh.positions().iter().take(20).map(towards_origin).collect();
    check_mesh(&mesh, &rays, f32::INFINITY, &QueryOptions::default());
});
