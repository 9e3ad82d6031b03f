//! Moves walkers and bodies into a deck's frame when it leaves and back when it is moored.

use glam::{DAffine3, Vec2, Vec3, Vec3Swizzles};

use super::bodies::Outline;
use super::description::to_world;
use super::frames::{Frame, Frames};
use super::ground::{Ground, Poses};
use super::links::LinkCrossing;
use super::marks::Mark;
use super::navmeshes::NavmeshView;
use super::neighbours::Disc;
use super::simulation::Simulation;
use super::walker::{Footing, Order, SimulatedWalker};
use crate::error::Result;
use crate::navmesh::DeckPose;
use crate::tiles::Grid;
use crate::util::maths::SameBits;
use crate::util::overdraft::on_credit;

/// A rigid map between the Recast spaces of two frames.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    grid: Grid,
    /// In world units.
    map: DAffine3,
}

impl Crossing {
    /// `None` is the world's frame.
    pub fn new(grid: Grid, from: Option<DeckPose>, to: Option<DeckPose>) -> Self {
        let [from, to] = [from, to].map(|pose| pose.map_or(DAffine3::IDENTITY, |pose| pose.outwards));
        Self { grid, map: to.inverse() * from }
    }

    pub fn point(&self, point: Vec3) -> Vec3 {
        let moved = self.map.transform_point3(Vec3::from(to_world(self.grid, point)).as_dvec3());
        self.grid.to_recast(moved.as_vec3().into()).0.into()
    }

    /// It stays level, and keeps its length.
    pub fn vector(&self, vector: Vec2) -> Vec2 {
        let turn = Self { map: DAffine3::from_mat3(self.map.matrix3), ..*self };
        turn.point(Vec3::new(vector.x, 0.0, vector.y)).xz().normalize_or_zero() * vector.length()
    }

    pub fn move_body(&self, disc: &mut Disc, outline: &mut Outline, frame: u16) {
        let base: Vec3 = self.point(disc.base());
        (disc.center, disc.span, disc.frame) = (base.xz(), [base.y, base.y + (disc.span[1] - disc.span[0])], frame);
        disc.velocity = self.vector(disc.velocity);
        disc.claim.intent = disc.velocity;
        outline.0.iter_mut().for_each(|corner| *corner = self.vector(*corner));
    }
}

impl Disc {
    fn base(&self) -> Vec3 {
        Vec3::new(self.center.x, self.span[0], self.center.y)
    }
}

impl Frame {
    /// Whether a point of the world's Recast space would be on the deck, give or take `reach`, if that had this pose.
    pub fn holds(&self, grid: Grid, pose: DeckPose, point: Vec3, reach: f32) -> bool {
        let (local, reach) = (pose.to_deck(to_world(grid, point)), reach / grid.scale);
        self.deck.is_near(local, reach) && self.deck.hull.is_at(local, reach)
    }
}

impl Frames {
    /// The deck that has left from under a point, and that the crowd or the ordinary navmesh may still have there.
    fn deck_that_left(&self, point: Vec3, reach: f32, grid: Grid, counts_ghosts: bool) -> Option<(u16, Crossing)> {
        let (number, frame) = self.iter().find(|(number, frame)| {
            (self.departed.contains(number) || (counts_ghosts && frame.deck.mooring.has_ghost))
                && frame.is_under_way()
                && frame.holds(grid, frame.last_berth, point, reach)
        })?;
        Some((number, Crossing::new(grid, None, Some(frame.last_berth))))
    }

    /// The deck under way that a walker of the world's frame stands on, and the way into its frame.
    fn deck_under(&self, walker: &SimulatedWalker, grid: Grid, poses: &mut Poses<'_>) -> Option<(u16, Crossing)> {
        let Some((object, _)) = walker.feet.ground else {
            // Its crowd does not feel the deck.
            return self.deck_that_left(walker.position(), walker.traits.height / 2.0, grid, false);
        };
        let number: u16 = self.of_part(object)?;
        let mut crossing = Crossing::new(grid, None, Some(self.get(number).filter(|frame| frame.is_under_way())?.pose));
        if !walker.traits.is_moved_by_host {
            // The object has moved on since the walker was last put on it.
            crossing.map *= poses.of(0, object)?.to_affine() * walker.ground_pose.to_affine().inverse();
        }
        Some((number, crossing))
    }

    /// One who is on a link goes with a deck that both its ends are on. Otherwise it makes for the end that has stayed.
    fn deck_round(&self, link: &mut LinkCrossing, reach: f32, grid: Grid) -> Option<(u16, Crossing)> {
        match [link.points[0], link.points[2]].map(|end| self.deck_that_left(end, reach, grid, true)) {
            [None, None] => {}
            [None, Some(_)] => link.is_returning = true,
            [Some(_), None] => link.is_returning = false,
            [Some(start), Some(end)] => {
                link.is_returning |= start.0 != end.0;
                return Some(start);
            }
        }
        None
    }
}

impl SimulatedWalker {
    /// Leaves it with its order and its heading, and with no place yet.
    pub fn enter_frame(&mut self, frame: u16, crossing: &Crossing, frames: &Frames) {
        let had_mark: bool = self.has_mark;
        (self.frame, self.heading) = (frame, crossing.vector(self.heading).normalize_or(Vec2::X));
        self.start_afresh();
        match self.order {
            Order::Target(target) => {
                let mark: Mark = if had_mark { self.itinerary.mark } else { Mark::ashore(target) };
                self.aim_for(mark, frames, crossing.grid, true);
            }
            Order::Velocity(velocity) => self.order = Order::Velocity(crossing.vector(velocity)),
            Order::Stand => {}
        }
    }
}

impl Simulation {
    /// At the start of an update: puts everyone into the frame that they belong in.
    pub fn muster(&mut self, ground: &Ground) -> Result<()> {
        if self.frames.is_empty() {
            return Ok(());
        }
        // The ordinary navmesh may come to a deck long after it was moored.
        let may_land = |view: u32| self.frames.get(self.views.get(view).frame).is_some_and(|frame| !frame.is_afloat());
        let is_due: bool =
            self.views.numbers().any(may_land) || self.frames.iter().any(|(_, frame)| frame.leaves_ghost());
        if !(std::mem::take(&mut self.frames.needs_muster) || is_due) {
            return Ok(());
        }
        on_credit(|| {
            self.muster_walkers(ground).inspect_err(|_| self.frames.needs_muster = true)?;
            self.muster_bodies(ground);
            self.frames.end_muster();
            Ok(())
        })
    }

    fn muster_walkers(&mut self, ground: &Ground) -> Result<()> {
        let (grid, mut poses) = (ground.grid, ground.poses());
        let mut landings: Vec<(u32, u16)> = Vec::new();
        for number in self.views.numbers() {
            let view: &NavmeshView = self.views.get(number);
            let (Some(frame), Some(shore)) = (self.frames.get(view.frame), &view.shore) else { continue };
            if frame.is_gone
                || frame.deck.is_ashore(&*view.latest_graph()?, &*shore.size.navmesh.graph()?, grid, u32::MAX)
            {
                landings.push((number, view.frame));
            }
        }
        for index in 0..self.roster.len() {
            let walker: &mut SimulatedWalker = self.roster.walker(index);
            let change: Option<(u16, Crossing)> = match (self.frames.get(walker.frame), &mut walker.footing) {
                (None, Footing::Link(link)) => {
                    let (reach, has_set_out) =
                        (self.views.get(walker.view).graph.tolerances.climb, link.distance > 0.0);
                    let aboard: Option<(u16, Crossing)> = self.frames.deck_round(link, reach, grid);
                    if has_set_out { aboard } else { self.frames.deck_under(walker, grid, &mut poses) }
                }
                (None, _) => self.frames.deck_under(walker, grid, &mut poses),
                (Some(frame), footing) => {
                    let may_land: bool = frame.is_gone || !matches!(footing, Footing::Link(_));
                    (may_land && landings.contains(&(walker.view, walker.frame)))
                        .then(|| (0, Crossing::new(grid, Some(frame.pose), None)))
                }
            };
            if let Some((frame, crossing)) = change {
                self.cross_over(index, frame, &crossing, ground)?;
            }
        }
        Ok(())
    }

    /// Changes a walker's frame, view and coordinates. It walks on, and plans its path again.
    fn cross_over(&mut self, index: usize, frame: u16, crossing: &Crossing, ground: &Ground) -> Result<()> {
        let walker: &SimulatedWalker = self.roster.walker(index);
        let (position, velocity) = (crossing.point(walker.position()), crossing.vector(walker.velocity));
        let footing: Footing = walker.footing;
        self.change_frame(index, frame, crossing)?;
        let graph = self.views.get(self.roster.walker(index).view).latest_graph()?;
        self.roster.edit(index, |walker| {
            (walker.place.point, walker.level) = (position.xz().as_dvec2(), position.y);
            if let Footing::Link(link) = footing
                && link.distance > 0.0
            {
                let points: [Vec3; 3] = link.points.map(|point| crossing.point(point));
                return (walker.footing, walker.velocity) = (Footing::Link(LinkCrossing { points, ..link }), velocity);
            }
            walker.find_footing(&graph, ground);
            (walker.needs_place, walker.velocity) =
                (true, if matches!(walker.footing, Footing::Lost) { Vec2::ZERO } else { velocity });
        });
        Ok(())
    }

    /// It has no place yet afterwards.
    pub fn change_frame(&mut self, index: usize, frame: u16, crossing: &Crossing) -> Result<()> {
        let &mut SimulatedWalker { id, view: old_view, frame: old_frame, .. } = self.roster.walker(index);
        if frame == old_frame {
            self.roster.edit(index, SimulatedWalker::start_afresh);
            return Ok(());
        }
        let shore = self.views.get(old_view).ordinary().try_clone()?;
        let view: u32 = self.frames.join(&mut self.views, frame, shore)?;
        self.dispatch.forget(id, self.views.leave(old_view));
        self.roster.edit(index, |walker| {
            walker.view = view;
            walker.enter_frame(frame, crossing, &self.frames);
        });
        Ok(())
    }

    /// Takes the position that the host gives a walker which it moves. One that is moved off its deck leaves that frame.
    pub fn follow_host(&mut self, index: usize, position: [f32; 3], grid: Grid) -> Result<()> {
        let walker: &SimulatedWalker = self.roster.walker(index);
        let (mut local, reach) = (position, walker.traits.height / grid.scale);
        match self.frames.get(walker.frame) {
            Some(frame) if frame.deck.is_near(frame.pose.to_deck(position), reach) => {
                local = frame.pose.to_deck(position)
            }
            Some(frame) => self.change_frame(index, 0, &Crossing::new(grid, Some(frame.pose), None))?,
            None => {
                let is_near =
                    |frame: &Frame| frame.is_under_way() && frame.deck.is_near(frame.pose.to_deck(position), reach);
                let may_board: bool = self.frames.iter().any(|(_, frame)| is_near(frame));
                self.frames.needs_muster |= may_board;
            }
        }
        self.roster.edit(index, |walker| {
            walker.follow_host(self.views.get(walker.view), grid.to_recast(local).0.into());
            walker.feet.position = position;
        });
        Ok(())
    }

    /// The deck that a body of the world's frame is on or over, and the way into its frame. `pose` gives a deck's pose,
    /// if it counts. Where there is no ground under a body's middle, it is enough that it reaches over a deck.
    fn deck_for_body(
        &self,
        disc: &Disc,
        ground: &Ground,
        pose: impl Fn(u16, &Frame) -> Option<DeckPose>,
    ) -> Option<(u16, Crossing)> {
        let (grid, height) = (ground.grid, disc.span[1] - disc.span[0]);
        let tallest =
            || self.views.numbers().map(|view| self.views.get(view).graph.tolerances.height).fold(height, f32::fmax);
        let base: [f32; 3] = to_world(grid, disc.base());
        let reaches = |(number, frame): (u16, &Frame)| {
            let pose: DeckPose = pose(number, frame)?;
            let gap = Vec3::from(grid.to_recast(frame.deck.gap_to(pose.to_deck(base))).0).abs();
            (gap.xz().length() <= disc.radius && gap.y <= tallest()).then_some((number, pose))
        };
        let near: (u16, DeckPose) = self.frames.iter().find_map(reaches)?;
        let (number, pose) = match ground.object_at(base, [0.75 * height, tallest()]) {
            Some(object) => self.frames.of_part(object).and_then(|own| reaches((own, self.frames.get(own)?)))?,
            None => near,
        };
        Some((number, Crossing::new(grid, None, Some(pose))))
    }

    /// For a body that is put at a point of the world's Recast space.
    pub fn frame_for_body(&self, disc: &Disc, ground: &Ground) -> Option<(u16, Crossing)> {
        self.deck_for_body(disc, ground, |number, frame| self.is_in_use(number).then_some(frame.pose))
    }

    fn is_in_use(&self, frame: u16) -> bool {
        self.frames.get(frame).is_some_and(Frame::is_afloat)
            || self.views.numbers().any(|view| self.views.get(view).frame == frame)
    }

    fn muster_bodies(&mut self, ground: &Ground) {
        let grid: Grid = ground.grid;
        for index in 0..self.bodies.discs.len() {
            let disc: &Disc = &self.bodies.discs[index];
            let change: Option<(u16, Crossing)> = match self.frames.get(disc.frame) {
                Some(frame) => (!self.is_in_use(disc.frame)).then(|| (0, Crossing::new(grid, Some(frame.pose), None))),
                None => self.deck_for_body(disc, ground, |number, frame| {
                    (self.frames.departed.contains(&number) && frame.is_under_way()).then_some(frame.last_berth)
                }),
            };
            if let Some((frame, crossing)) = change {
                crossing.move_body(&mut self.bodies.discs[index], &mut self.bodies.outlines[index], frame);
            }
        }
    }
}
