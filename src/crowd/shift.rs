//! Takes a crowd along when the origin has been shifted. It follows at its next call, so a shift never waits for an update.

use glam::{DVec2, DVec3, Vec2, Vec3};

use super::Crowd;
use super::ground::Poses;
use super::roster::own;
use super::simulation::Simulation;
use super::walker::{Footing, Order, SimulatedWalker};
use crate::error::Result;
use crate::geometry::Transform;
use crate::tiles::{Grid, Tile};
use crate::util::storage::push;

/// What each coordinate lost to rounding in the last shift, in the order in which they are moved, and beside what it
/// became. The next shift gives that back, so shifts with no update between them cannot make anything drift.
#[derive(Default)]
pub(super) struct Remainders(Vec<(f32, f32)>);

impl Remainders {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn memory_bytes(&self) -> usize {
        self.0.capacity() * size_of::<(f32, f32)>()
    }
}

struct Mover<'a> {
    /// In Recast's x and z, and in world space.
    offset: DVec2,
    world_offset: DVec3,
    remainders: &'a mut Vec<(f32, f32)>,
    count: usize,
}

impl Mover<'_> {
    fn coordinate(&mut self, value: &mut f32, offset: f64) {
        let known: Option<&mut (f32, f32)> = self.remainders.get_mut(self.count);
        let lost: f32 = known.as_ref().filter(|(became, _)| became == value).map_or(0.0, |(_, lost)| *lost);
        let exact: f64 = f64::from(*value) + offset + f64::from(lost);
        *value = exact as f32;
        let remainder: (f32, f32) = (*value, (exact - f64::from(*value)) as f32);
        match known {
            Some(known) => *known = remainder,
            // With no memory for it, the coordinate is only rounded.
            None => drop(push(self.remainders, remainder)),
        }
        self.count += 1;
    }

    fn plan(&mut self, point: &mut Vec2) {
        self.coordinate(&mut point.x, self.offset.x);
        self.coordinate(&mut point.y, self.offset.y);
    }

    fn point(&mut self, point: &mut Vec3) {
        self.coordinate(&mut point.x, self.offset.x);
        self.coordinate(&mut point.z, self.offset.y);
    }

    fn walker(&mut self, walker: &mut SimulatedWalker) {
        for (coordinate, offset) in walker.feet.position.iter_mut().zip(self.world_offset.to_array()) {
            self.coordinate(coordinate, offset);
        }
        if walker.has_mark && walker.itinerary.mark.frame == 0 {
            self.point(&mut walker.itinerary.mark.point);
        }
        // All the rest of one who is on a deck is in the deck's own frame.
        if walker.frame != 0 {
            return;
        }
        (walker.place.point, walker.seen_from) = (walker.place.point + self.offset, walker.seen_from + self.offset);
        match &mut walker.footing {
            Footing::Link(crossing) => crossing.points.iter_mut().for_each(|point| self.point(point)),
            Footing::Astray(point) => self.point(point),
            Footing::Navmesh | Footing::Lost => {}
        }
        if let Order::Target(target) = &mut walker.order {
            self.point(target);
        }
        let route = &mut walker.itinerary.route;
        let points = route.corners.iter_mut().map(|corner| &mut corner.position).filter(|_| walker.next != 0);
        points
            .chain([&mut route.target, &mut walker.goal, &mut walker.corner.position])
            .for_each(|point| self.point(point));
        // A portal is known by the very bits of its ends.
        walker.detour = None;
    }
}

/// Keeps the shift from looking like a move of the ground, which would carry the walker.
fn move_ground_pose(walker: &mut SimulatedWalker, [before, now]: &mut [Poses<'_>; 2], offset: DVec3) {
    let Some((object, _)) = walker.feet.ground.filter(|_| walker.frame == 0) else { return };
    let has_stayed: bool = before.of(0, object) == Some(&walker.ground_pose);
    let pose: Option<Transform> = now.of(0, object).copied().filter(|_| has_stayed);
    walker.ground_pose = pose.unwrap_or_else(|| walker.ground_pose.moved(offset));
}

impl Crowd {
    /// Walkers keep their polygons and their routes. Only the searches that are under way start again.
    #[cold]
    pub(super) fn follow_origin(&self, simulation: &mut Simulation) -> Result<()> {
        let origin: Tile = self.navmeshes.between_shifts(|| simulation.views.follow_shifts())?;
        let (grid, before): (Grid, Tile) = (self.grid(), self.ground.origin.get());
        if origin == before {
            return Ok(());
        }
        let Simulation { roster, bodies, dispatch, remainders, frames, .. } = simulation;
        let (offset, world_offset) = (before.corner_in(origin, grid.tile_width()), grid.world_offset(before, origin));
        let mut mover = Mover { offset, world_offset, remainders: &mut remainders.0, count: 0 };
        let mut poses: [Poses<'_>; 2] = [before, origin].map(|origin| self.ground.poses_from(origin));
        for index in 0..roster.len() {
            roster.edit(index, |walker| {
                mover.walker(walker);
                // One that has just come off a deck may have been put on a navmesh that was already shifted.
                walker.needs_place |= walker.frame == 0 && !frames.is_empty();
                move_ground_pose(walker, &mut poses, world_offset);
            });
        }
        bodies.discs.iter_mut().filter(|body| body.frame == 0).for_each(|body| mover.plan(&mut body.center));
        own(&mut dispatch.long).cancel();
        dispatch.planners.iter_mut().for_each(|planner| own(planner).shared.end());
        self.ground.origin.set(origin);
        frames.catch_up(&self.navmeshes, &self.ground)
    }
}
