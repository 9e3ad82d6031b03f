//! Each scene says which points are solid, and is then tried as different tools would write it.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};

use crate::testing::{Soup, between, offset, point_in, transform_of};
use crate::{Mesh, ObjectOptions, UpAxis, World, WorldOptions};

type Block = [[f32; 3]; 2];

fn block([min, max]: Block) -> Soup {
    Soup::cube().map(|corner| Vec3::select(corner.cmplt(Vec3::ZERO), min.into(), max.into()))
}

fn cube(half: f32) -> Soup {
    block([[-half; 3], [half; 3]])
}

fn flipped(mut soup: Soup) -> Soup {
    soup.triangles.iter_mut().for_each(|triangle| triangle.swap(0, 1));
    soup
}

fn quad([a, b, c, d]: [[f32; 3]; 4]) -> Soup {
    Soup { positions: vec![a, b, c, d], triangles: vec![[0, 1, 2], [0, 2, 3]] }
}

fn floor(half: f32, y: f32) -> Soup {
    quad([[-half, y, -half], [-half, y, half], [half, y, half], [half, y, -half]])
}

fn is_in(point: Vec3, [min, max]: Block) -> bool {
    point.cmpgt(min.into()).all() && point.cmplt(max.into()).all()
}

fn is_within(point: Vec3, half: f32) -> bool {
    point.abs().max_element() < half
}

/// In any order, turned, and with vertices that are shared, repeated, or repeated and a little apart.
fn exported(rng: &mut Rng, soup: &Soup, turn: Quat, style: u8) -> Mesh {
    let mut triangles = soup.triangles.clone();
    rng.shuffle(&mut triangles);
    let mut copy = Soup { positions: soup.positions.clone(), triangles: Vec::new() };
    for triangle in triangles {
        let jitter = if style == 2 { 2e-5 } else { 0.0 };
        match style {
            0 => copy.triangles.push(triangle),
            _ => copy.add(triangle.map(|vertex| Vec3::from(soup.positions[vertex as usize]) + offset(rng, jitter))),
        }
    }
    copy.map(|point| turn * point).mesh()
}

/// The faces of `soup` lie on whole and half units, and the points that are tried keep off those.
#[track_caller]
fn check(rng: &mut Rng, soup: &Soup, reach: f32, is_solid: impl Fn(Vec3) -> bool) {
    for round in 0..6 {
        let any_turn = |rng: &mut Rng| Quat::from_scaled_axis(offset(rng, 2.0) * f32::from(round >= 3));
        let (turn, scale) = (any_turn(rng), Vec3::new(if rng.bool() { -1.0 } else { 1.0 }, 2.0, 0.5));
        let built = exported(rng, soup, turn, round % 3);
        let mesh = if rng.bool() { Mesh::load(&built.save().unwrap()).unwrap() } else { built };
        let pose = Affine3A::from_scale_rotation_translation(scale, any_turn(rng), offset(rng, 100.0));
        let up_axis = if rng.bool() { UpAxis::Y } else { UpAxis::Z };
        let world = World::new(&WorldOptions { up_axis, ..Default::default() }).unwrap();
        world.add_object(1, Arc::new(mesh), &transform_of(pose), &ObjectOptions::default()).unwrap();
        for _ in 0..200 {
            let point = (offset(rng, 2.0 * reach).floor() + point_in(rng, Vec3::splat(0.1), Vec3::splat(0.9))) / 2.0;
            let (placed, mut count) = (pose.transform_point3(turn * point).into(), [0]);
            world.point_inside(&[placed], &Default::default(), &mut [0], &mut count).unwrap();
            assert_eq!(count[0] == 1, is_solid(point), "round {round} at {point}");
        }
    }
}

fn any_block(rng: &mut Rng) -> Block {
    let min = offset(rng, 2.0).floor();
    [min.into(), (min + Vec3::from([(); 3].map(|()| f32::from(rng.u8(1..3))))).into()]
}

#[test]
fn boxes_that_touch_overlap_or_coincide_are_solid_among_open_patches() {
    let mut rng = Rng::with_seed(1);
    for round in 0..60 {
        let mut blocks: Vec<Block> = (0..rng.usize(1..40)).map(|_| any_block(&mut rng)).collect();
        blocks.push(blocks[0]);
        let mut soup = blocks.iter().fold(floor(6.0, -1.0), |soup, &bounds| soup.join(block(bounds)));
        // Awnings that hang from an edge.
        for &[[x, _, near], [_, y, far]] in blocks.iter().filter(|_| round % 2 == 0) {
            let awning = quad([[x, y, near], [x, y, far], [x - 0.7, y + 0.3, far], [x - 0.7, y + 0.3, near]]);
            soup = soup.join(if rng.bool() { flipped(awning) } else { awning });
        }
        check(&mut rng, &soup, 3.0, |point| blocks.iter().any(|&bounds| is_in(point, bounds)));
    }
}

#[test]
fn a_face_that_is_written_twice_or_spans_a_pit_leaves_the_boxes_solid() {
    let mut rng = Rng::with_seed(2);
    let walls: [Block; 4] = [
        [[-2.0, -1.0, -1.0], [-1.0, 1.0, 1.0]],
        [[1.0, -1.0, -1.0], [2.0, 1.0, 1.0]],
        [[-1.0, -1.0, -2.0], [1.0, 1.0, -1.0]],
        [[-1.0, -1.0, 1.0], [1.0, 1.0, 2.0]],
    ];
    let pit = walls.iter().fold(floor(1.0, 1.0), |soup, &bounds| soup.join(block(bounds)));
    check(&mut rng, &pit, 2.0, |point| walls.iter().any(|&bounds| is_in(point, bounds)));
    check(&mut rng, &cube(1.0).join(floor(1.0, 1.0)), 2.0, |point| is_within(point, 1.0));
}

#[test]
fn a_box_with_t_junctions_is_closed_and_one_with_a_face_missing_is_not() {
    let (mut rng, mut lidless) = (Rng::with_seed(3), cube(2.0));
    lidless.triangles.retain(|triangle| triangle.iter().any(|&vertex| lidless.positions[vertex as usize][1] < 0.0));
    check(&mut rng, &lidless, 3.0, |_| false);
    let strips = [-2.0, -1.3, 0.4, 2.0];
    let strip =
        |ends: &[f32]| quad([[ends[0], 2.0, -2.0], [ends[0], 2.0, 2.0], [ends[1], 2.0, 2.0], [ends[1], 2.0, -2.0]]);
    check(&mut rng, &strips.windows(2).map(strip).fold(lidless, Soup::join), 3.0, |point| is_within(point, 2.0));
}

#[test]
fn a_room_is_empty_and_what_stands_in_it_is_solid() {
    let (mut rng, pillar) = (Rng::with_seed(4), [[1.0, -3.0, 1.0], [3.0, 3.0, 3.0]]);
    let room = flipped(cube(3.0)).join(cube(1.0)).join(block(pillar));
    check(&mut rng, &room, 4.0, |point| is_within(point, 1.0) || is_in(point, pillar));
    check(&mut rng, &flipped(cube(2.0)).join(cube(2.0)), 3.0, |_| false);
}

#[test]
fn a_cavity_is_empty_and_the_shell_round_it_is_solid() {
    let (mut rng, shell) = (Rng::with_seed(5), || cube(4.0).join(flipped(cube(3.0))));
    let is_wall = |point: Vec3| is_within(point, 4.0) && !is_within(point, 3.0);
    check(&mut rng, &shell(), 5.0, is_wall);
    let furnished = shell().join(floor(3.0, -2.0)).join(flipped(cube(2.5))).join(cube(2.0));
    check(&mut rng, &furnished, 5.0, |point| is_wall(point) || is_within(point, 2.0));
}

#[test]
fn a_sky_box_of_either_winding_leaves_the_level_as_it_is() {
    let (mut rng, slab) = (Rng::with_seed(6), [[-5.0, -3.0, -5.0], [5.0, -2.0, 5.0]]);
    let skies: [fn() -> Soup; 4] =
        [|| cube(5.0), || flipped(cube(5.0)), || cube(5.0).join(cube(50.0)), || cube(60.0).join(flipped(cube(5.0)))];
    for (index, sky) in skies.into_iter().enumerate() {
        let is_beyond = |point: Vec3| index == 3 && !is_within(point, 5.0);
        check(&mut rng, &sky().join(floor(4.0, -2.0)).join(cube(2.0)), 6.0, |at| is_within(at, 2.0) || is_beyond(at));
        check(&mut rng, &sky().join(block(slab)), 6.0, |at| is_in(at, slab) || is_beyond(at));
    }
    let ground = Soup::terrain(&mut rng, 16, 0.2).map(|point| point / 4.0 - 2.0);
    check(&mut rng, &cube(5.0).join(ground).join(floor(500.0, -4.0)), 6.0, |_| false);
}

#[test]
fn walls_that_overlap_at_the_corners_of_a_level_leave_it_empty() {
    let mut rng = Rng::with_seed(8);
    let wall = |side: usize| {
        let mut bounds: Block = [[-4.0; 3], [4.0; 3]];
        bounds[side % 2][side / 2] = [3.5, -3.5][side % 2];
        block(bounds)
    };
    for _ in 0..30 {
        let level = (0..6).map(wall).fold(cube(1.0), Soup::join);
        check(&mut rng, &level, 5.0, |point| {
            is_within(point, 1.0) || (is_within(point, 4.0) && !is_within(point, 3.5))
        });
    }
}

#[test]
fn a_box_with_something_buried_in_it_is_no_sky_box() {
    let mut rng = Rng::with_seed(7);
    check(&mut rng, &cube(3.0).join(cube(1.0)), 4.0, |point| is_within(point, 3.0));
    for _ in 0..10 {
        let ground = floor(between(&mut rng, 3.5, 12.0), -2.0);
        check(&mut rng, &cube(3.0).join(cube(1.0)).join(ground), 4.0, |point| is_within(point, 3.0));
    }
}

#[test]
fn every_triangle_of_a_closed_primitive_is_solid() {
    let options = &Default::default();
    let meshes = [
        Mesh::cuboid([1e3, 1e-2, 1e3], options),
        Mesh::cylinder(1.0, 1e3, 1024, options),
        Mesh::capsule(1e-3, 0.0, 3, options),
        Mesh::round_capsule(0.3, 0.6, options),
    ];
    for mesh in meshes.map(Result::unwrap) {
        assert_eq!(mesh.closed_parts().unwrap().triangle_count(), mesh.triangle_count());
    }
    assert!(Mesh::plane([1.0; 2], options).unwrap().closed_parts().is_none());
}

#[test]
fn a_box_is_solid_whichever_of_its_corners_were_rounded_apart() {
    let mut rng = Rng::with_seed(27);
    for round in 0..3000 {
        let mut soup = cube(1.0);
        for face in soup.triangles.chunks_mut(2) {
            for corner in (0..8).filter(|_| rng.u8(..3) == 0).collect::<Vec<u32>>() {
                let copy = soup.positions.len() as u32;
                soup.positions.push((Vec3::from(soup.positions[corner as usize]) + offset(&mut rng, 1e-4)).into());
                face.as_flattened_mut()
                    .iter_mut()
                    .filter(|vertex| **vertex == corner)
                    .for_each(|vertex| *vertex = copy);
            }
        }
        assert!(soup.mesh().closed_parts().is_some(), "round {round}");
    }
}

#[test]
fn a_corner_that_was_rounded_into_three_is_closed() {
    // The tip of a pyramid is cut off by a face 0.01 across. One side has a further corner, just beside the tip's.
    let positions = vec![
        [0.0; 3],
        [5.0, 0.0, 0.0],
        [0.0, 0.0, 5.0],
        [0.0, 5.0, 0.0],
        [0.01, 4.99, 0.0],
        [0.0, 4.99, 0.01],
        [0.0003, 4.9999, 0.0],
        [0.0, 5.0001, 0.0],
    ];
    let triangles =
        vec![[0, 1, 2], [0, 7, 6], [0, 6, 4], [0, 4, 1], [0, 2, 5], [0, 5, 3], [1, 4, 5], [1, 5, 2], [3, 5, 4]];
    assert!(Soup { positions, triangles }.mesh().closed_parts().is_some());
}
