//! Tiles over a heightfield against tiles over its triangles, as it is edited.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;

use super::{all_contents, content, drain, small_tiles};
use crate::testing::{Soup, Terrain, random_transform};
use crate::*;

#[test]
fn an_edit_changes_just_the_tiles_that_differ_and_they_hold_what_its_triangles_would() {
    let (mut rng, mut changed_count, mut kinds) = (Rng::with_seed(1), 0, BTreeSet::new());
    for round in 0..40 {
        let up_axis = [UpAxis::Y, UpAxis::Z][round % 2];
        let mut terrain = Terrain::random(&mut rng, up_axis, [[0.5; 2], [0.3, 1.1], [2.0; 2]][round % 3]);
        if terrain.columns * terrain.rows > 3000 && terrain.spacing[0] > 1.0 {
            continue;
        }
        let transform = if round % 5 == 0 { Transform::IDENTITY } else { random_transform(&mut rng, up_axis, 20.0) };
        let options = ObjectOptions { movable: rng.bool(), ..Default::default() };
        let world_of = |mesh: Arc<Mesh>| {
            let world = World::new(&WorldOptions { up_axis, ..small_tiles() }).unwrap();
            world.add_object(1, mesh, &transform, &options).unwrap();
            world
        };
        let world = world_of(terrain.mesh.clone());
        let mut tiles = all_contents(&world);
        for _ in 0..6 {
            for _ in 0..rng.u8(1..3) {
                terrain.edit(&mut rng);
                world.set_object_mesh(1, terrain.mesh.clone()).unwrap();
                world.update_object(1, &transform).unwrap();
            }
            let expected = all_contents(&world_of(Arc::new(terrain.twin())));
            let differing: BTreeSet<Tile> = tiles
                .keys()
                .chain(expected.keys())
                .copied()
                .filter(|tile| tiles.get(tile) != expected.get(tile))
                .collect();
            let changes = drain(&world);
            assert_eq!(changes.iter().map(|change| change.tile).collect::<BTreeSet<_>>(), differing, "round {round}");
            for (&tile, expected) in &expected {
                assert!(content(&world.tile_mesh(tile).unwrap().unwrap()) == *expected, "round {round}, {tile:?}");
            }
            kinds.extend(changes.iter().map(|change| change.kind as u32));
            (tiles, changed_count) = (expected, changed_count + changes.len());
        }
    }
    assert!(changed_count > 500 && kinds.len() == 3, "{changed_count} {kinds:?}");
}

#[test]
fn a_batch_checks_each_swap_against_the_pose_and_each_move_against_the_mesh_before_it() {
    let (small, large) = (Arc::new(Soup::cube().mesh()), Arc::new(Soup::cube().map(|point| point * 6e9).mesh()));
    let (world, far) = (super::world_with_cube(), Transform::from_translation([6e9, 0.0, 0.0]));
    let apply = |record: &dyn Fn(&mut EditBatch)| {
        let mut batch = EditBatch::default();
        record(&mut batch);
        world.apply(&batch).map_err(|error| error.to_string())
    };
    let refusal = Err("edit 1: the transform puts the object past the coordinate limit of 1e10".to_owned());
    assert_eq!(
        apply(&|batch| {
            batch.update_object(1, &far);
            batch.set_object_mesh(1, large.clone());
        }),
        refusal
    );
    assert_eq!(
        apply(&|batch| {
            batch.set_object_mesh(1, large.clone());
            batch.update_object(1, &far);
        }),
        refusal
    );
    drain(&world);
    assert_eq!(apply(&|batch| batch.set_object_mesh(1, small.clone())), Ok(()));
    assert_eq!(drain(&world).len(), 1);
    world.set_object_mesh(1, small).unwrap();
    assert!(drain(&world).is_empty());
}
