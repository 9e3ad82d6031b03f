//! Carries walkers with the objects that they stand on.

use bytemuck::bytes_of;
use glam::{DAffine3, DVec2, DVec3, Vec3, Vec3Swizzles};

use super::ground::Ground;
use super::navmeshes::{NavmeshView, NavmeshViews};
use super::walker::{Footing, SimulatedWalker};
use crate::geometry::Transform;
use crate::util::maths::SameBits;

/// An object counts as moving until it has stood still for this many seconds. Its navmesh lags behind it.
const STILL: f32 = 1.0;
/// A wall stops a rider at this share of its radius. Those that ride with it are a whole radius away.
const CLEARANCE: f32 = 0.8;

impl Ground {
    /// At the start of an update that covers `seconds`.
    pub fn carry(&self, walkers: &mut [SimulatedWalker], views: &NavmeshViews, seconds: f32) {
        let mut poses = self.poses();
        for walker in walkers {
            if walker.seconds_to_ride > 0.0 {
                walker.seconds_to_ride = (walker.seconds_to_ride - seconds).fmax(0.0);
                walker.needs_place |= walker.seconds_to_ride == 0.0 && matches!(walker.footing, Footing::Lost);
            }
            if let Some(pose) = walker.feet.ground.and_then(|(object, _)| poses.of(walker.frame, object))
                && bytes_of(&pose.rows) != bytes_of(&walker.ground_pose.rows)
            {
                let before: Transform = std::mem::replace(&mut walker.ground_pose, *pose);
                self.move_rider(walker, views.get(walker.view), [before, *pose]);
            }
        }
    }

    #[cold]
    fn move_rider(&self, walker: &mut SimulatedWalker, view: &NavmeshView, poses: [Transform; 2]) {
        if walker.traits.is_moved_by_host || matches!(walker.footing, Footing::Link(_)) {
            return;
        }
        let [before, now]: [DAffine3; 2] = poses.map(|pose| self.grid.transform_to_recast(&pose).0);
        let motion: DAffine3 = now * before.inverse();
        let feet: f32 = if walker.frame == 0 { self.grid.to_recast(walker.feet.position).0[1] } else { walker.level };
        let from = DVec3::new(walker.place.point.x, feet.into(), walker.place.point.y);
        let mut to: DVec3 = motion.transform_point3(from);
        if !to.is_finite() {
            return;
        }
        if walker.frame == 0
            && walker.feet.ground.is_some_and(|(object, _)| self.is_held(object))
            && let Some(place) = walker.walk_towards(view, to.xz())
        {
            return walker.stand_at(&view.graph, place);
        }
        let waist: Vec3 = from.with_y(to.y).as_vec3() + Vec3::Y * (walker.traits.height / 2.0);
        let (direction, distance) = (to - from).with_y(0.0).as_vec3().normalize_and_length();
        // What it has left behind in a long move may be a wall that rides with it, so only a short one is stopped.
        let radius: f32 = walker.traits.radius;
        let here: Vec3 = waist + direction * (distance - CLEARANCE * radius).fmax(0.0);
        if !self.is_way_clear(walker.frame, here, waist + direction * (distance + CLEARANCE * radius)) {
            to = from.with_y(to.y);
        }
        let heading: DVec3 =
            motion.transform_vector3(DVec3::new(walker.heading.x.into(), 0.0, walker.heading.y.into()));
        walker.heading = heading.xz().as_vec2().normalize_or(walker.heading);
        (walker.place.point, walker.level, walker.seen_from) = (to.xz(), to.y as f32, DVec2::NAN);
        (walker.needs_place, walker.seconds_to_ride) = (true, STILL);
    }
}
