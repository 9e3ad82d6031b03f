//! Any bytes as a saved mesh. What loads must be safe to query, and must save and load again.
#![no_main]

use std::sync::Arc;

use underfoot::{Capsule, CapsuleSweep, Hit, Mesh, MeshOptions, QueryOptions, Ray, Tile, Transform, World};
use underfoot_fuzz::accepted;
use underfoot_fuzz::saved::{loaded, resealed};

/// Rays and then clamps, each batched and one a call.
fn answers(mesh: &Mesh, rays: &[Ray]) -> [Vec<Hit>; 4] {
    let (options, origins) = (&QueryOptions::default(), rays.iter().map(|ray| ray.origin).collect::<Vec<_>>());
    let mut hits: [Vec<Hit>; 4] = [(); 4].map(|()| vec![Hit::MISS; rays.len()]);
    accepted(mesh.raycast(rays, options, &mut hits[0]));
    accepted(mesh.clamp(&origins, 1.0, f32::INFINITY, options, &mut hits[2]));
    for at in 0..rays.len() {
        accepted(mesh.raycast(&rays[at..=at], options, &mut hits[1][at..=at]));
        accepted(mesh.clamp(&origins[at..=at], 1.0, f32::INFINITY, options, &mut hits[3][at..=at]));
    }
    hits
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    loaded(Mesh::load(bytes));
    let Some(mesh) = loaded(Mesh::load(&resealed(bytes))) else { return };
    let again: Mesh = Mesh::load(&mesh.save().unwrap()).unwrap();
    assert!(again.positions() == mesh.positions() && again.triangles() == mesh.triangles());

    let (positions, step) = (mesh.positions(), mesh.positions().len().div_ceil(20));
    let towards = |(&[x, y, z], to): (&[f32; 3], &[f32; 3])| Ray {
        origin: [x + 0.1, y + 0.7, z + 0.2],
        direction: [to[0] - x, to[1] - y - 1.0, to[2] - z],
        max_distance: f32::INFINITY,
    };
    let rays: Vec<Ray> = positions.iter().zip(positions.iter().rev()).step_by(step).map(towards).collect();
    let found: [Vec<Hit>; 4] = answers(&mesh, &rays);
    // A ground index and a heightfield's roughness rest on the checksum. A tree of triangles does not.
    if is_of_triangles(&mesh) {
        let mut options = MeshOptions::default();
        (options.up_axis, options.ground_index) = (mesh.up_axis(), false);
        let built: Mesh = Mesh::new(positions.to_vec(), mesh.triangles().to_vec(), &options).unwrap();
        assert_eq!(found[..2], answers(&built, &rays)[..2]);
    }

    let (world, start) = (World::new(&Default::default()).unwrap(), rays[0].origin);
    if accepted(world.add_object(1, Arc::new(mesh), &Transform::IDENTITY, &Default::default())).is_some() {
        let capsule = Capsule { a: start, b: start, radius: 0.5 };
        let sweep = CapsuleSweep { capsule, direction: rays[0].direction, max_distance: 50.0 };
        accepted(world.sweep_capsule(&[sweep], &Default::default(), &mut [Hit::MISS]));
        accepted(world.clamp(&[start; 8], 1.0, 9.0, &Default::default(), &mut [Hit::MISS; 8]));
        accepted(world.tile_mesh(Tile::default()));
    }
});

/// By the kind in its saved bytes.
fn is_of_triangles(mesh: &Mesh) -> bool {
    let bytes: Vec<u8> = mesh.save().unwrap();
    let kind: usize = 32 + mesh.areas().map_or(0, <[u8]>::len);
    bytes[kind..kind + 4] == [0; 4]
}
