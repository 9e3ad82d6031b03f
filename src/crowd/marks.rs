//! Targets that are on something that moves, or that a walker on a deck has. Its order is then only what that comes to in
//! its own frame.

use glam::Vec3;

use super::boarding::Crossing;
use super::frames::{Frame, Frames, Site};
use super::ground::{Ground, Poses};
use super::roster::Duty;
use super::simulation::Simulation;
use super::walker::{Order, SimulatedWalker};
use crate::tiles::Grid;

#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub frame: u16,
    /// In that frame's Recast space.
    pub point: Vec3,
    /// The object that it moves with, and its place in that one's mesh.
    pub anchor: Option<(u64, Vec3)>,
}

impl Mark {
    pub fn ashore(point: Vec3) -> Self {
        Self { point, ..Self::default() }
    }

    /// `site` is where the host's `target` was found.
    pub fn new(target: [f32; 3], site: &Site, ground: &Ground) -> Self {
        let anchor = site.place.and_then(|place| {
            let on_navmesh = Vec3::from(site.graph.position(place).0);
            let [found, given] =
                [on_navmesh, site.position].map(|point| Vec3::from(ground.to_world(site.frame, point)));
            let reach: f32 = site.graph.tolerances.climb;
            let object: u64 = ground.object_at((Vec3::from(target) + (found - given)).into(), [reach; 2])?;
            let pose = ground.poses().of(0, object).filter(|_| ground.may_move(object))?.to_affine();
            Some((object, pose.inverse().transform_point3(Vec3::from(target).as_dvec3()).as_vec3()))
        });
        Self { frame: site.frame, point: site.position, anchor }
    }

    /// Goes to where its object is now. If that has gone, it stays where it was.
    fn follow_anchor(&mut self, frames: &Frames, poses: &mut Poses<'_>, grid: Grid) {
        let Some((object, local)) = self.anchor else { return };
        let frame: u16 = frames.of_part(object).unwrap_or(0);
        match poses.of(frame, object).map(|pose| pose.to_affine().transform_point3(local.as_dvec3()).as_vec3()) {
            Some(point) if point.is_finite() => {
                (self.frame, self.point) = (frame, grid.to_recast(point.into()).0.into())
            }
            // It has left its deck, as the navigator's next update will tell.
            None if frame != 0 => {}
            _ => self.anchor = None,
        }
    }
}

impl Simulation {
    /// At the start of an update.
    pub fn follow_anchors(&mut self, ground: &Ground) {
        let mut poses: Poses<'_> = ground.poses();
        self.roster.visit_from(Duty::Mark, 0, |index, roster| {
            roster.edit(index, |walker| {
                walker.itinerary.mark.follow_anchor(&self.frames, &mut poses, ground.grid);
                walker.heed_mark(&self.frames, ground.grid, false);
            });
            true
        });
    }
}

impl SimulatedWalker {
    /// It keeps none that its order says all of.
    pub fn set_mark(&mut self, mark: Option<Mark>) {
        let mark: Option<Mark> = mark.filter(|mark| mark.anchor.is_some() || mark.frame != 0 || self.frame != 0);
        (self.has_mark, self.is_mark_apart, self.itinerary.mark) = (mark.is_some(), false, mark.unwrap_or_default());
    }

    /// After it or its mark has moved to another frame or place. `is_new` says that its order is from another frame.
    pub fn heed_mark(&mut self, frames: &Frames, grid: Grid, is_new: bool) {
        if self.has_mark && matches!(self.order, Order::Target(_)) {
            self.aim_for(self.itinerary.mark, frames, grid, is_new);
        } else {
            self.set_mark(None);
        }
    }

    /// While nothing leads to its mark, it makes for where that last was, and does not chase it along the shore.
    pub fn aim_for(&mut self, mut mark: Mark, frames: &Frames, grid: Grid, is_new: bool) {
        let pose = |frame: u16| frames.get(frame).map(|frame| frame.pose);
        if frames.get(mark.frame).is_some_and(|frame| frame.is_gone) {
            (mark.frame, mark.point) = (0, Crossing::new(grid, pose(mark.frame), None).point(mark.point));
        }
        self.set_mark(Some(mark));
        self.is_mark_apart =
            mark.frame != self.frame && (self.frame != 0 || frames.get(mark.frame).is_some_and(Frame::is_afloat));
        let target: Vec3 = if mark.frame == self.frame {
            mark.point
        } else {
            Crossing::new(grid, pose(mark.frame), pose(self.frame)).point(mark.point)
        };
        let has_moved: bool =
            !matches!(self.order, Order::Target(old) if old.distance(target) < self.traits.radius / 16.0);
        if is_new || (has_moved && !self.is_mark_apart) {
            self.give_order(Order::Target(target));
        }
    }
}
