//! Refitted meshes, against meshes that are built from the same positions.

use std::sync::Arc;

use underfoot::{ErrorKind, Hit, Mesh, Ray, Transform, World};

use crate::support::*;

type Arrays = (Vec<[f32; 3]>, Vec<[u32; 3]>);

/// A level sheet of 24 x 24 cells, with a vertex that nothing uses and a triangle with no area.
fn sheet() -> Arrays {
    let mut positions = Vec::from_iter((0..625).map(|at| [(at % 25) as f32, 0.0, (at / 25) as f32]));
    let cells = (0..600).filter(|at| at % 25 != 24);
    let mut triangles = Vec::from_iter(cells.flat_map(|at| [[at, at + 25, at + 26], [at, at + 26, at + 1]]));
    positions.push([-5.0; 3]);
    triangles.push([3, 3, 9]);
    (positions, triangles)
}

/// Each triangle has vertices of its own.
fn unwelded((positions, triangles): Arrays) -> Arrays {
    let corners = triangles.as_flattened().iter().map(|&vertex| positions[vertex as usize]).collect();
    (corners, (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]).collect())
}

fn answers(mesh: &Mesh) -> Vec<Hit> {
    let mut rng = fastrand::Rng::with_seed(6);
    let mut point = || [(); 3].map(|()| rng.f32() * 26.0 - 1.0);
    let points = Vec::from_iter((0..400).map(|_| point()));
    let rays = Vec::from_iter(points.iter().map(|&origin| {
        let direction = point().map(|at| at - 14.0);
        Ray { origin, direction, max_distance: 100.0 }
    }));
    let mut hits = vec![Hit::MISS; 800];
    mesh.raycast(&rays, &Default::default(), &mut hits[..400]).unwrap();
    mesh.clamp(&points, 30.0, 60.0, &Default::default(), &mut hits[400..]).unwrap();
    hits
}

#[track_caller]
fn check(deformed: &Mesh, positions: &[[f32; 3]], triangles: &[[u32; 3]]) {
    let built = Mesh::new(positions.to_vec(), triangles.to_vec(), &Default::default()).unwrap();
    let expected = answers(&built);
    assert!(expected.iter().filter(|hit| hit.is_hit()).count() > 20);
    assert!(answers(deformed) == expected && answers(&Mesh::load(&deformed.save().unwrap()).unwrap()) == expected);
    assert!((deformed.positions(), deformed.triangles(), deformed.bounds()) == (positions, triangles, built.bounds()));
}

#[test]
fn a_deformed_mesh_answers_as_one_that_is_built() {
    let mut rng = fastrand::Rng::with_seed(7);
    let shapes: [&dyn Fn([f32; 3]) -> [f32; 3]; 5] = [
        &|[x, y, z]| [x, y + 3.0 * (x * 0.4).sin(), z + (x * 0.3).cos()],
        // Half of it stands up as a wall, and then lies down again.
        &|[x, y, z]| [x.min(12.0), y + (x - 12.0).max(0.0), z],
        &|[x, y, z]| [24.0 - z, y + 2.0, x],
        // A strip collapses, and opens again.
        &|[x, y, z]| [x.max(5.0), y, z],
        &|at| at,
    ];
    for (rest, triangles) in [sheet(), unwelded(sheet())] {
        let areas = Vec::from_iter((0..triangles.len()).map(|at| (at % 64) as u8));
        let base = Mesh::new(rest.clone(), triangles.clone(), &Default::default()).unwrap();
        let base = Mesh::load(&base.with_areas(areas.clone()).unwrap().save().unwrap()).unwrap();
        let mut latest = base.with_positions(&rest).unwrap();
        let torn = Vec::from_iter(rest.iter().map(|point| point.map(|at| at + rng.f32())));
        for positions in shapes.iter().map(|shape| Vec::from_iter(rest.iter().copied().map(shape))).chain([torn]) {
            latest = latest.with_positions(&positions).unwrap();
            check(&latest, &positions, &triangles);
            check(&base.with_positions(&positions).unwrap(), &positions, &triangles);
            assert_eq!(latest.areas(), Some(&areas[..]));
        }
        check(&base, &rest, &triangles);
    }
}

#[test]
fn a_sagging_bridge_keeps_its_tree_and_carries_the_navmesh() {
    let (rest, triangles) = sheet();
    let bridge = Arc::new(Mesh::new(rest.clone(), triangles, &Default::default()).unwrap());
    let sagging = Vec::from_iter(rest.iter().map(|&[x, y, z]| [x, y - x * (24.0 - x) / 72.0, z]));
    let deformed = Arc::new(bridge.with_positions(&sagging).unwrap());
    let plans = |mesh: &Mesh| Vec::from_iter(mesh.bvh_boxes(9).iter().map(|bounds| (bounds.min[0], bounds.max[2])));
    assert_eq!(plans(&deformed), plans(&bridge));

    let world = small_squares();
    add(&world, 1, &bridge, [0.0; 3], true);
    let navigator = navigator_of(&world, |_| {});
    world.set_object_mesh(1, deformed).unwrap();
    wait(&navigator);
    assert_near(navigator.nearest_point(0, [12.0, -1.5, 9.0], &Default::default()).unwrap().0, [12.0, -2.0, 9.0], 0.2);
}

#[test]
fn what_was_closed_stays_solid() {
    let (world, cube) = (World::new(&Default::default()).unwrap(), cuboid([1.0; 3]));
    let sheared = Vec::from_iter(cube.positions().iter().map(|&[x, y, z]| [x + 10.0 + y, y, z]));
    let deformed = Arc::new(cube.with_positions(&sheared).unwrap());
    world.add_object(1, deformed, &Transform::IDENTITY, &Default::default()).unwrap();
    let mut counts = [0; 3];
    world
        .point_inside(&[[11.3, 0.5, 0.1], [11.3, -0.5, 0.1], [0.0; 3]], &Default::default(), &mut [0; 3], &mut counts)
        .unwrap();
    assert_eq!(counts, [1, 0, 0]);
}

#[test]
fn bad_positions_are_refused() {
    let (cube, options) = (cuboid([1.0; 3]), Default::default());
    let with = |bad: f32| Vec::from_iter((0..8).map(|at| [if at == 5 { bad } else { 0.0 }; 3]));
    let (round, terrain) =
        (Mesh::round_capsule(1.0, 1.0, &options), Mesh::heightfield(&[0.0; 4], 2, 2, [1.0; 2], &options));
    let cases = [
        (cube.with_positions(&[[0.0; 3]; 7]), ErrorKind::InvalidArgument, "7 positions for a mesh of 8 vertices"),
        (cube.with_positions(&with(f32::NAN)), ErrorKind::InvalidArgument, "vertex 5"),
        (cube.with_positions(&with(2e10)), ErrorKind::Limit, "vertex 5"),
        (round.unwrap().with_positions(&[]), ErrorKind::InvalidArgument, "round capsule"),
        (terrain.unwrap().with_positions(&[[0.0; 3]; 4]), ErrorKind::InvalidArgument, "heightfield"),
    ];
    for (result, kind, cause) in cases {
        let error = result.unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(cause), "{error}");
    }
}
