//! Queries, each checked against another way to the same answer.

use std::fmt::Debug;
use std::slice::from_ref;

use underfoot::{
    BoxSweep, CapsuleMove, CapsuleSweep, Ground, GroundOptions, Hit, Mesh, MoveOptions, MoveResult, QueryOptions, Ray,
    Result, TouchedTriangle, UpAxis, World,
};

use crate::draw::Draw;
use crate::level::Level;
use crate::{accepted, trace};

/// Answers a batch, which must give what its elements give one by one.
#[track_caller]
fn answer<In: Debug, Out: Copy + Debug + PartialEq>(
    inputs: &[In],
    blank: Out,
    query: impl Fn(&[In], &mut [Out]) -> Result<()>,
) -> Vec<Out> {
    trace!("{} {inputs:?}", std::panic::Location::caller());
    let mut answers = vec![blank; inputs.len()];
    let batch_is_valid = accepted(query(inputs, &mut answers)).is_some();
    let mut all_are_valid = true;
    for (input, answer) in inputs.iter().zip(&answers) {
        let mut single = [blank];
        all_are_valid &= accepted(query(from_ref(input), &mut single)).is_some();
        // A NaN fails this too.
        assert_eq!(single[0], *answer, "alone and in a batch: {input:?}");
    }
    assert_eq!(batch_is_valid, all_are_valid);
    answers
}

fn check_hits(hits: &[Hit]) {
    for hit in hits.iter().filter(|hit| hit.is_hit()) {
        let length_squared: f32 = hit.normal.iter().map(|part| part * part).sum();
        assert!((length_squared - 1.0).abs() < 1e-3, "the normal is not of unit length: {hit:?}");
        assert!(hit.position.iter().chain([&hit.distance, &hit.u, &hit.v]).all(|value| value.is_finite()), "{hit:?}");
    }
}

/// A batch that is long enough for the interleaved paths as often as not.
fn batch<T: Copy>(draw: &mut Draw<'_>, item: impl FnMut(&mut Draw<'_>) -> T) -> Vec<T> {
    draw.list(6, item).repeat(draw.pick(&[1, 1, 5, 17]))
}

type Cast<'a, Out> = &'a dyn Fn(&[Ray], &mut [Out]) -> Result<()>;

fn check_rays(rays: &[Ray], raycast: Cast<'_, Hit>, occluded: Cast<'_, bool>) -> Vec<Hit> {
    let hits = answer(rays, Hit::MISS, raycast);
    check_hits(&hits);
    for ((ray, hit), blocked) in rays.iter().zip(&hits).zip(answer(rays, false, occluded)) {
        assert_eq!(hit.is_hit(), blocked, "raycast and occluded: {ray:?}");
        assert!(!blocked || (0.0..=ray.max_distance).contains(&hit.distance), "{ray:?} {hit:?}");
    }
    hits
}

/// With nothing above, the ray starts at exactly the position.
fn check_clamps(
    positions: &[[f32; 3]],
    (up_axis, below): (UpAxis, f32),
    clamp: impl Fn(&[[f32; 3]], &mut [Hit]) -> Result<()>,
    raycast: Cast<'_, Hit>,
) {
    let direction = if up_axis == UpAxis::Y { [0.0, -1.0, 0.0] } else { [0.0, 0.0, -1.0] };
    let rays: Vec<_> = positions.iter().map(|&origin| Ray { origin, direction, max_distance: below }).collect();
    let clamped = answer(positions, Hit::MISS, clamp);
    check_hits(&clamped);
    for ((ray, clamped), cast) in rays.iter().zip(clamped).zip(answer(&rays, Hit::MISS, raycast)) {
        let key = |hit: Hit| (hit.object, hit.triangle, hit.distance);
        assert_eq!(key(clamped), key(cast), "clamp and ray: {ray:?}");
    }
}

pub fn check_mesh(mesh: &Mesh, rays: &[Ray], below: f32, options: &QueryOptions<'_>) {
    let raycast = |rays: &[Ray], hits: &mut [Hit]| mesh.raycast(rays, options, hits);
    check_rays(rays, &raycast, &|rays, blocked| mesh.occluded(rays, options, blocked));
    let positions: Vec<_> = rays.iter().map(|ray| ray.origin).collect();
    check_clamps(&positions, (mesh.up_axis(), below), |at, hits| mesh.clamp(at, 0.0, below, options, hits), &raycast);
}

/// Runs one kind of query on the level.
pub fn check_level(draw: &mut Draw<'_>, level: &Level) {
    let mut options = QueryOptions::default();
    if draw.mostly(false, |_| true) {
        (options.layer_mask, options.cull_back_faces) = (draw.below(4).into(), draw.flag());
        options.ignore_object = draw.flag().then(|| draw.below(32).into());
        options.filter = draw.flag().then_some(&|object, triangle, _| (object + u64::from(triangle)) % 3 != 0);
        options.leave_start = draw.flag();
        trace!("{options:?}");
    }
    let (world, options) = (&*level.world, &options);
    let below = draw.mostly(f32::INFINITY, Draw::length);
    match draw.below(8) {
        0 => {
            let mesh = level.meshes.last().unwrap();
            trace!("{:?} {:?} {:?}", mesh.up_axis(), mesh.positions(), mesh.triangles());
            check_mesh(mesh, &batch(draw, |draw| draw.ray()), below, options);
        }
        1 => check_world_rays(draw, level, options),
        2 => check_clamps(
            &batch(draw, |draw| draw.point()),
            (level.options.up_axis, below),
            |at, hits| world.clamp(at, 0.0, below, options, hits),
            &|rays, hits| world.raycast(rays, options, hits),
        ),
        3 if draw.flag() => {
            let sweep = BoxSweep { shape: draw.oriented_box(), direction: draw.point(), max_distance: below };
            check_hits(&answer(&[sweep], Hit::MISS, |sweeps, hits| world.sweep_box(sweeps, options, hits)));
        }
        3 => {
            let sweeps = draw.list(3, |draw| CapsuleSweep {
                capsule: draw.capsule(),
                direction: draw.point(),
                max_distance: below,
            });
            check_hits(&answer(&sweeps, Hit::MISS, |sweeps, hits| world.sweep_capsule(sweeps, options, hits)));
        }
        4 => {
            let points = draw.list(3, Draw::point);
            let hits = answer(&points, Hit::MISS, |points, hits| world.closest_point(points, below, options, hits));
            check_hits(&hits);
            world.hit_areas(&hits, &mut vec![0; hits.len()]).unwrap();
        }
        5 => check_overlaps(draw, world, options),
        6 => place_on_ground(draw, world, options),
        _ => move_capsules(draw, world, options),
    }
}

fn check_world_rays(draw: &mut Draw<'_>, level: &Level, options: &QueryOptions<'_>) {
    let (world, rays) = (&level.world, batch(draw, |draw| draw.ray()));
    let hits = check_rays(&rays, &|rays, hits| world.raycast(rays, options, hits), &|rays, blocked| {
        world.occluded(rays, options, blocked)
    });
    let mut fresh = hits.clone();
    accepted(level.rebuilt().raycast(&rays, options, &mut fresh));
    assert_eq!(hits, fresh, "an edited world and a fresh one");

    let (mut all, mut count) = (vec![Hit::MISS; usize::from(draw.below(8)) + 1], [0]);
    accepted(world.raycast_all(&rays[..1], options, &mut all, &mut count));
    assert_eq!(count[0] > 0, hits[0].is_hit(), "all hits and the nearest: {:?}", rays[0]);
    all.truncate(count[0]);
    check_hits(&all);
    assert!(all.is_sorted_by_key(|hit| hit.distance), "{all:?}");
}

fn check_overlaps(draw: &mut Draw<'_>, world: &World, options: &QueryOptions<'_>) {
    let (mut objects, mut triangles) = ([0; 32], [TouchedTriangle::default(); 8]);
    let (mut object_count, mut triangle_count) = ([0], [0]);
    let touching = if draw.flag() {
        let shape = [draw.capsule()];
        accepted(world.overlap_capsule_objects(&shape, options, &mut objects, &mut object_count));
        accepted(world.overlap_capsule_triangles(&shape, options, &mut triangles, &mut triangle_count));
        answer(&shape, false, |shape, touching| world.overlap_capsule(shape, options, touching))
    } else {
        let shape = [draw.oriented_box()];
        accepted(world.overlap_box_objects(&shape, options, &mut objects, &mut object_count));
        accepted(world.overlap_box_triangles(&shape, options, &mut triangles, &mut triangle_count));
        answer(&shape, false, |shape, touching| world.overlap_box(shape, options, touching))
    };
    // A shape that is wholly inside a solid touches no triangle.
    assert_eq!(object_count[0] > 0, touching[0]);
    let objects = &objects[..object_count[0]];
    assert!(triangles.iter().take(triangle_count[0]).all(|triangle| objects.contains(&triangle.object)));
}

fn place_on_ground(draw: &mut Draw<'_>, world: &World, options: &QueryOptions<'_>) {
    let mut foot = GroundOptions::default();
    for length in [&mut foot.radius, &mut foot.above, &mut foot.below, &mut foot.max_slope_degrees] {
        *length = draw.mostly(*length, Draw::length);
    }
    trace!("{foot:?}");
    let blank = Ground::MISS;
    let place = |at: &[[f32; 3]], grounds: &mut [Ground]| world.place_on_ground(at, &foot, options, grounds);
    answer(&draw.list(3, Draw::point), blank, place).iter().for_each(|ground| check_hits(&[ground.hit]));
}

fn move_capsules(draw: &mut Draw<'_>, world: &World, options: &QueryOptions<'_>) {
    let mut gait = MoveOptions::default();
    for length in [
        &mut gait.step_height,
        &mut gait.snap_distance,
        &mut gait.skin_width,
        &mut gait.max_slope_degrees,
        &mut gait.least_tread,
    ] {
        *length = draw.mostly(*length, Draw::length);
    }
    trace!("{gait:?}");
    let wish = CapsuleMove { capsule: draw.capsule(), displacement: draw.point(), previous_flags: draw.byte().into() };
    let blank = MoveResult { ground: Hit::MISS, obstacle: Hit::MISS, displacement: [0.0; 3], flags: 0 };
    let result = answer(&[wish], blank, |wishes, results| world.move_capsule(wishes, &gait, options, results))[0];
    check_hits(&[result.ground, result.obstacle]);
    assert!(result.displacement.iter().all(|part| part.is_finite()), "{result:?}");
}
