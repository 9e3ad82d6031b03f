//! Clamps find their objects in the column index, and rays in the tree. They must agree, whatever the world is like.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Vec3};

use super::scene_rays::{add, clamp};
use crate::geometry::{Placement, VerticalLine};
use crate::scene::Scene;
use crate::testing::*;
use crate::util::simd::Portable;
use crate::{Mesh, QueryOptions, Transform, UpAxis};

fn pose(size: f32, turn: f32, at: Vec3) -> Transform {
    transform_of(
        Affine3A::from_translation(at)
            * Affine3A::from_rotation_y(turn)
            * Affine3A::from_scale(Vec3::new(size, 1.0, size)),
    )
}

fn is_indexed(scene: &Scene, origin: Vec3) -> bool {
    scene.for_each_along::<Portable, false>(&VerticalLine { origin }, |_| {})
}

#[test]
fn clamps_equal_rays_among_movers_towers_giants_and_far_specks() {
    let mut rng = Rng::with_seed(1);
    let cube = Arc::new(Soup::cube().mesh());
    // How far objects are spread, and the powers of two that their sizes lie between.
    for (spread, sizes) in
        [(40.0, (-1.0, 2.0)), (3.0, (-1.0, 2.0)), (200.0, (-12.0, 28.0)), (4e9, (8.0, 14.0)), (1e-4, (-30.0, -14.0))]
    {
        let (mut scene, mut objects) = (Scene::new(UpAxis::Y), Vec::<(u32, f32, Vec3)>::new());
        for patch in 0..4 {
            let terrain = Terrain::random(&mut rng, UpAxis::Y, [1.0; 2]).mesh;
            add(
                &mut scene,
                10_000 + patch,
                &terrain,
                &Transform::from_translation([patch as f32 * 9.0 - 30.0, 0.0, -9.0]),
                1,
            );
        }
        let mut hit_count = 0;
        for round in 0..8 {
            for step in 0..150 {
                let anywhere = offset(&mut rng, spread).with_y(between(&mut rng, -3.0, 3.0));
                if objects.len() < 20 || rng.u8(..4) == 0 {
                    let size = between(&mut rng, sizes.0, sizes.1).exp2();
                    let slot =
                        add(&mut scene, round * 150 + step, &cube, &pose(size, rng.f32(), anywhere), rng.u32(1..4));
                    objects.push((slot, size, anywhere));
                    continue;
                }
                let chosen = rng.usize(..objects.len());
                let (slot, size, at) = &mut objects[chosen];
                match rng.u8(..8) {
                    0 => *at = anywhere,
                    1 => *size = between(&mut rng, sizes.0, sizes.1).exp2(),
                    _ => *at += offset(&mut rng, *size).with_y(0.0),
                }
                let placement = Placement::new(&pose(*size, f32::from(rng.bool()), *at), cube.aabb()).unwrap();
                [Scene::move_to, Scene::follow][step as usize % 2](&mut scene, *slot, &placement);
                if rng.u8(..8) == 0 {
                    scene.remove(objects.swap_remove(chosen).0);
                }
            }
            let beside = |_| {
                let (_, size, at) = objects[rng.usize(..objects.len())];
                let corner = offset(&mut rng, 1.0).signum();
                (at + [corner, offset(&mut rng, 1.5)][rng.usize(..2)].with_y(0.0) * size).into()
            };
            let positions: Vec<[f32; 3]> = (0..200).map(beside).collect();
            let options =
                QueryOptions { layer_mask: 1 + round as u32 % 3, ignore_object: Some(10_000), ..Default::default() };
            hit_count += clamp(&scene, &positions, &options).1.iter().filter(|hit| hit.is_hit()).count();
        }
        assert!(hit_count > 300, "{hit_count} within {spread}");
    }
}

#[test]
fn a_tower_sends_only_its_own_clamps_to_the_tree_and_only_while_it_stands() {
    let (mut scene, floor) = (Scene::new(UpAxis::Y), Arc::new(Mesh::plane([4.0; 2], &Default::default()).unwrap()));
    let storey = |storey: u64| Transform::from_translation([0.0, 3.0 * storey as f32, 0.0]);
    let slots: Vec<u32> = (0..100).map(|id| add(&mut scene, id, &floor, &storey(id), 1)).collect();
    assert!(!is_indexed(&scene, Vec3::ONE) && is_indexed(&scene, Vec3::splat(50.0)));
    let positions: Vec<[f32; 3]> = (0..100).map(|storey| [1.0, 3.0 * storey as f32, 2.0]).collect();
    assert!(clamp(&scene, &positions, &QueryOptions::default()).1.iter().map(|hit| hit.object).eq(0..100));
    slots[5..].iter().for_each(|&slot| scene.remove(slot));
    assert!(is_indexed(&scene, Vec3::ONE));
}

#[test]
fn a_clamp_finds_the_highest_of_more_meshes_than_it_has_room_to_hold() {
    let (mut scene, cube) = (Scene::new(UpAxis::Y), Arc::new(Soup::cube().mesh()));
    for id in 0..24 {
        let width: f32 = [1e4, 1e2, 1.0][id as usize / 8];
        let place =
            Affine3A::from_translation(Vec3::Y * id as f32 / 32.0) * Affine3A::from_scale(Vec3::new(width, 1.0, width));
        add(&mut scene, id, &cube, &transform_of(place), 1);
    }
    assert!(is_indexed(&scene, Vec3::splat(0.25)));
    assert!(clamp(&scene, &[[0.25; 3]; 40], &QueryOptions::default()).1.iter().all(|hit| hit.object == 23));
}
