//! Targets that are on a deck, or that a walker on a deck has. Its order is then only what that comes to in its own frame.

use glam::Vec3;

use super::boarding::Crossing;
use super::frames::{Frame, Frames, Site};
use super::walker::{Order, SimulatedWalker};
use crate::tiles::Grid;

#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    pub frame: u16,
    /// In that frame's Recast space.
    pub point: Vec3,
}

impl Mark {
    pub fn ashore(point: Vec3) -> Self {
        Self { frame: 0, point }
    }

    /// A target on a moored deck is on the ordinary navmesh for now, but leaves with the deck.
    pub fn new(site: &Site, frames: &Frames, grid: Grid) -> Self {
        let own = Self { frame: site.frame, point: site.position };
        let Some(place) = site.place.filter(|_| site.frame == 0 && !frames.is_empty()) else { return own };
        let (spot, reach) = (Vec3::from(site.graph.position(place).0), site.graph.tolerances.climb);
        let moored = frames
            .iter()
            .find(|(_, frame)| !(frame.is_gone || frame.is_under_way()) && frame.holds(grid, frame.pose, spot, reach));
        moored.map_or(own, |(number, frame)| Self {
            frame: number,
            point: Crossing::new(grid, None, Some(frame.pose)).point(own.point),
        })
    }
}

impl SimulatedWalker {
    pub fn set_mark(&mut self, mark: Option<Mark>) {
        (self.has_mark, self.is_mark_apart, self.itinerary.mark) = (mark.is_some(), false, mark.unwrap_or_default());
    }

    pub fn take_target(&mut self, mark: Mark, site: &Site, frames: &Frames, grid: Grid) {
        self.set_mark((mark.frame != 0 || self.frame != 0).then_some(mark));
        if site.frame == self.frame {
            // Not by way of the deck's frame, which would round it.
            self.give_order(Order::Target(site.position));
        } else {
            self.aim_for_mark(frames, grid, true);
        }
    }

    /// After it or its mark's deck has come or gone. `is_new` says that its order is from another frame.
    pub fn heed_mark(&mut self, frames: &Frames, grid: Grid, is_new: bool) {
        if self.has_mark && matches!(self.order, Order::Target(_)) {
            self.aim_for_mark(frames, grid, is_new);
        } else {
            self.set_mark(None);
        }
    }

    /// While nothing leads to its mark, it makes for where that last was, and does not chase it along the shore.
    fn aim_for_mark(&mut self, frames: &Frames, grid: Grid, is_new: bool) {
        let (mut mark, pose) = (self.itinerary.mark, |frame: u16| frames.get(frame).map(|frame| frame.pose));
        if frames.get(mark.frame).is_some_and(|frame| frame.is_gone) {
            mark = Mark::ashore(Crossing::new(grid, pose(mark.frame), None).point(mark.point));
        }
        self.set_mark((mark.frame != 0 || self.frame != 0).then_some(mark));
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
