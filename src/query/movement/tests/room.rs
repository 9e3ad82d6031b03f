//! Characters walk, jump and dash at random in a closed, cluttered room.

use fastrand::Rng;
use glam::{Affine3A, DVec3, Vec3};

use super::{RADIUS, SKIN, Walker};
use crate::query::tests::{Level, distance_to_axis, is_far};
use crate::testing::*;
use crate::{MoveResult, UpAxis};

const HALF_SIZE: f32 = 10.0;

fn room(rng: &mut Rng, up: UpAxis, center: Vec3) -> Level {
    let mut level = Level::new(up);
    let floor = center - up.vector() * HALF_SIZE;
    level.add(
        &Soup::cube(),
        &transform_of(Affine3A::from_translation(center) * Affine3A::from_scale(Vec3::splat(HALF_SIZE))),
    );
    for index in 0..60 {
        let soup = match index % 6 {
            0 => Soup::clutter(rng, 20).map(|point| point * 0.3),
            1 => Soup::terrain(rng, 4, 0.2).map(|point| point * 0.6),
            _ => Soup::cube().map(|point| point * 0.5),
        };
        let mut transform = random_transform(rng, up, HALF_SIZE);
        transform.rows[up.index()][3] *= 0.08;
        (0..3).for_each(|axis| transform.rows[axis][3] += floor[axis]);
        level.add(&soup, &transform);
    }
    level
}

fn roam(seed: u64, up: UpAxis, center: Vec3, (walkers, steps): (usize, usize), check_every: usize) {
    let mut rng = Rng::with_seed(seed);
    let (level, up) = (room(&mut rng, up, center), up.vector());
    let (mut grounded, mut travelled, mut seen) = (0, 0.0, 0);
    for _ in 0..walkers {
        let feet = center + offset(&mut rng, HALF_SIZE - 1.0).reject_from(up);
        let (mut walker, mut stride) = (Walker::at(feet.x, feet.y, feet.z), Vec3::ZERO);
        walker.falling = 0.3;
        for step in 0..steps {
            if rng.u8(..30) == 0 {
                let speed = between(&mut rng, -6.0, 0.0).exp2();
                stride = offset(&mut rng, speed).reject_from(up);
            }
            let before = walker;
            let moved = match rng.u8(..200) {
                0 => walker.go(&level, offset(&mut rng, 50.0)),
                1 if walker.has(MoveResult::GROUNDED) => {
                    walker.falling = -0.09;
                    walker.go(&level, stride + up * 0.09)
                }
                _ => walker.walk(&level, stride),
            };
            let capsule = walker.capsule(up);
            let reach = [capsule.a, capsule.b].map(|end| (Vec3::from(end) - center).abs().max_element() + RADIUS);
            assert!(reach[0].max(reach[1]) <= HALF_SIZE, "it left the room from {}", before.feet);
            assert!(
                !walker.has(MoveResult::PUSHED_OUT | MoveResult::STUCK),
                "it was inside something at {}",
                before.feet
            );
            if step % check_every == 0 {
                for face in level.faces.iter().filter(|face| !is_far(face, &capsule, DVec3::ZERO)) {
                    let gap = distance_to_axis(face, &capsule, DVec3::ZERO) - f64::from(RADIUS);
                    assert!(gap > f64::from(SKIN / 2.0), "{gap} from a triangle at {}", walker.feet);
                }
            }
            grounded += usize::from(walker.has(MoveResult::GROUNDED));
            travelled += f64::from(moved.length());
        }
        seen |= walker.seen;
    }
    // Standing still would keep them in the room too.
    assert!(grounded > walkers * steps / 3 && travelled > 0.05 * (walkers * steps) as f64, "{grounded} {travelled}");
    assert_eq!(seen, MoveResult::GROUNDED | MoveResult::HIT_WALL | MoveResult::HIT_CEILING | MoveResult::STEPPED_UP);
}

#[test]
fn walkers_stay_in_the_room_and_out_of_its_clutter() {
    roam(1, UpAxis::Y, Vec3::ZERO, (10, 1000), 10);
    roam(2, UpAxis::Z, Vec3::ZERO, (10, 1000), 10);
    roam(3, UpAxis::Y, Vec3::new(1e5, 0.0, -1e5), (10, 1000), 10);
}

#[test]
#[ignore = "ten million moves take minutes"]
fn a_thousand_walkers_stay_in_the_room_for_ten_thousand_steps() {
    roam(4, UpAxis::Y, Vec3::ZERO, (1000, 10_000), 500);
}

#[test]
fn a_walker_that_gets_nowhere_in_the_clutter_stands_still_on_the_ground() {
    let mut rng = Rng::with_seed(2);
    let (level, mut stopped) = (room(&mut rng, UpAxis::Y, Vec3::ZERO), 0);
    for _ in 0..100 {
        let feet = offset(&mut rng, HALF_SIZE - 1.0);
        let mut walker = Walker::at(feet.x, -4.0, feet.z);
        let stride = offset(&mut rng, 1.0).with_y(0.0).normalize() * between(&mut rng, -6.0, -2.0).exp2();
        (0..120).for_each(|_| _ = walker.walk(&level, Vec3::ZERO));
        (0..200).for_each(|_| _ = walker.walk(&level, stride));
        let start = walker.feet;
        let path: f32 = (0..40).map(|_| walker.walk(&level, stride).length()).sum();
        let net = walker.feet.distance(start);
        assert!(path < 4.0 * net + 2e-3, "it jitters at {start}");
        assert!(net > 1e-2 || walker.has(MoveResult::GROUNDED), "it hangs at {start}");
        stopped += usize::from(net < 1e-3);
    }
    assert!(stopped > 30);
}
