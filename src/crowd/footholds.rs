//! Keeps walkers off a ghost: the navmesh that a deck leaves behind until the ordinary tiles have been baked again.

use glam::{DVec2, Vec2, Vec3A};

use super::frames::Frame;
use super::navmeshes::NavmeshViews;
use super::simulation::Simulation;
use super::walker::{Feet, Footing, SimulatedWalker};
use crate::geometry::{Aabb, Transform};
use crate::tiles::Grid;
use crate::util::overdraft::on_credit;

/// Where a walker last had ground under its feet.
pub(super) struct Foothold {
    index: usize,
    point: DVec2,
    level: f32,
    feet: Feet,
    ground_pose: Transform,
}

impl SimulatedWalker {
    fn is_on_solid_ground(&self, views: &NavmeshViews, grid: Grid) -> bool {
        let depth: f32 = self.level - grid.to_recast(self.feet.position).0[1];
        self.feet.ground.is_some() && depth <= views.get(self.view).graph.tolerances.climb
    }

    /// In world units: how far it may get in an update, and a body's length more.
    fn reach(&self, grid: Grid, seconds: f32) -> f32 {
        (self.traits.height + self.traits.speed * seconds) / grid.scale
    }
}

impl Frame {
    fn ghost_bounds(&self) -> Aabb {
        self.deck.bounds.under(&self.last_berth.outwards).union(&self.deck.bounds.under(&self.pose.outwards))
    }
}

impl Simulation {
    /// Before the steps of an update that covers `seconds`.
    pub fn note_footholds(&mut self, grid: Grid, seconds: f32) {
        self.footholds.clear();
        let ghosts =
            self.frames.iter().filter(|(_, frame)| frame.leaves_ghost()).map(|(_, frame)| frame.ghost_bounds());
        let Some(Aabb { min, max }) = ghosts.reduce(|all, bounds| all.union(&bounds)) else { return };
        for index in 0..self.roster.len() {
            let walker: &SimulatedWalker = self.roster.walker(index);
            let &SimulatedWalker { place, level, feet, ground_pose, .. } = walker;
            let gap: f32 = (min - Vec3A::from(feet.position)).max(Vec3A::from(feet.position) - max).max_element();
            if gap <= walker.reach(grid, seconds)
                && walker.frame == 0
                && !walker.traits.is_moved_by_host
                && walker.is_on_solid_ground(&self.views, grid)
            {
                on_credit(|| self.footholds.push(Foothold { index, point: place.point, level, feet, ground_pose }));
            }
        }
    }

    /// After them: takes back each step near a ghost that found no ground.
    pub fn keep_footholds(&mut self, grid: Grid, seconds: f32) {
        for &Foothold { index, point, level, feet, ground_pose } in &self.footholds {
            let walker: &SimulatedWalker = self.roster.walker(index);
            let is_near = |frame: &Frame| {
                let mut points = [frame.last_berth, frame.pose].into_iter().map(|pose| pose.to_deck(feet.position));
                frame.leaves_ghost() && points.any(|point| frame.deck.is_near(point, walker.reach(grid, seconds)))
            };
            if matches!(walker.footing, Footing::Navmesh)
                && !walker.is_on_solid_ground(&self.views, grid)
                && self.frames.iter().any(|(_, frame)| is_near(frame))
            {
                self.roster.edit(index, |walker| {
                    (walker.place.point, walker.level, walker.feet, walker.ground_pose) =
                        (point, level, feet, ground_pose);
                    (walker.needs_place, walker.velocity) = (true, Vec2::ZERO);
                });
            }
        }
    }
}
