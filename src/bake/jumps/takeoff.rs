//! A brink in a section, and the ways down from it and over to the next.

use std::cell::Cell;

use glam::{Vec2, Vec3Swizzles, vec2};

use super::body::{Body, Crossing, Touched};
use super::rim::{Edge, Footing};
use super::section::Section;
use super::settings::{DROP_LANDINGS, JUMP_LANDINGS, JumpSettings};
use super::strip::Strip;
use crate::navmesh::{DROP_LINK, JUMP_LINK};
use crate::util::maths::SameBits;

/// The ground is felt this often, in radii.
const STEP: f32 = 1.0 / 3.0;

/// What one start can have: a drop, a jump, and the way up from the landing of each.
pub(super) type Crossings = [Option<Crossing>; 4];

pub(super) struct Takeoff<'a> {
    strip: &'a Strip<'a>,
    section: &'a Section,
    jumps: &'a JumpSettings,
    /// The ground under the navmesh.
    start: Vec2,
    /// The ground's last point.
    pub brink: Vec2,
    /// Of the ground on the way there.
    highest: f32,
    /// Whether there has been a landing straight below that could not be got to.
    pub was_hindered: Cell<bool>,
}

impl<'a> Takeoff<'a> {
    pub fn find(strip: &'a Strip<'a>, section: &'a Section, edge: &Edge) -> Option<Self> {
        let (jumps, Vec2 { x, y }) = (strip.jumps, section.start.xy());
        let (climb, step, height) = (jumps.climb, STEP * jumps.radius, jumps.agent.height);
        // Any way on has this much of the body here.
        if section.is_walled(vec2(x + jumps.radius + jumps.body_radius / 2.0, y + 0.6 * height)) {
            return None;
        }
        let start: Vec2 = section.ground(strip, x, y + jumps.tolerances.cell_height.fmax(climb))?;
        let (mut last, mut highest) = (start, start.y);
        let goes_on =
            |from: Vec2, along: f32| section.ground(strip, along, from.y + climb).filter(|to| to.y >= from.y - climb);
        while let Some(next) = goes_on(last, last.x + step) {
            if next.x - x > edge.max_brink_distance {
                return None;
            }
            (last, highest) = (next, highest.fmax(next.y));
        }
        let along: f32 = boundary(last.x, last.x + step, |along| goes_on(last, along).is_some());
        let brink: Vec2 = goes_on(last, along).unwrap_or(last);
        let is_open: bool = !section.is_walled(vec2(brink.x + jumps.radius / 2.0, brink.y + 0.6 * height));
        is_open.then_some(Self {
            strip,
            section,
            jumps,
            start,
            brink,
            highest: highest.fmax(brink.y),
            was_hindered: Cell::new(false),
        })
    }

    /// Straight out over the brink, in Recast space.
    pub fn brink_normal(&self) -> Option<Vec2> {
        self.section.normal_at(self.brink, self.jumps.radius / 32.0).map(|normal| self.strip.turned_back(normal))
    }

    pub fn crossings(&self, footing: &Footing<'_>, with_gaps: bool) -> Crossings {
        let &JumpSettings { max_drop, max_jump, max_jump_up, climb, .. } = self.jumps;
        let mut found: Crossings = [self.straight_down(DROP_LINK, max_drop, footing), None, None, None];
        found[2] = self.straight_down(JUMP_LINK, max_jump_up, footing);
        if with_gaps && max_jump > 0.0 {
            let (down, jump) = (max_drop.fmax(climb), self.jump(max_drop.fmax(max_jump_up).fmax(climb), footing));
            found[3] = jump.filter(|&(fall, _)| fall > climb && fall <= max_jump_up).map(|(_, jump)| jump);
            // A nearer far side that is too low to jump down to may hide one that is not.
            let jump = if jump.is_some_and(|(fall, _)| fall > down) { self.jump(down, footing) } else { jump };
            found[1] = jump.map(|(_, jump)| jump);
        }
        found
    }

    /// To the foot of the ledge. It is further out if that foot is in the way.
    fn straight_down(&self, id: u32, max_fall: f32, footing: &Footing<'_>) -> Option<Crossing> {
        let &JumpSettings { radius, inset, climb, .. } = self.jumps;
        DROP_LANDINGS.into_iter().filter(|_| max_fall > climb).find_map(|radii| {
            let landing: Vec2 = self.ground(self.brink.x + radii * radius + inset, self.brink.y + climb)?;
            let fall: f32 = self.brink.y - landing.y;
            let way: Option<Crossing> =
                (fall > climb && fall <= max_fall).then(|| self.crossing(id, landing, landing.x - radius, footing))?;
            self.was_hindered.set(self.was_hindered.get() || way.is_none());
            way
        })
    }

    /// To the first far side that is at most a step higher. It also gives how much lower that is.
    fn jump(&self, max_fall: f32, footing: &Footing<'_>) -> Option<(f32, Crossing)> {
        let &JumpSettings { radius, inset, climb, max_jump, .. } = self.jumps;
        let (top, last) = (self.brink.y + climb, self.brink.x + max_jump);
        let (mut along, mut deepest) = (self.brink.x + radius / 32.0, f32::INFINITY);
        let mut surface: Option<(f32, bool)> = self.section.surface(self.strip, along, top);
        while along < last {
            // Only ground that is more than a step above the lowest surface on the way is beyond a gap.
            deepest = deepest.fmin(surface.map_or(f32::NEG_INFINITY, |(height, _)| height));
            let is_far_side = |(height, is_walkable): (f32, bool)| {
                is_walkable && height >= self.brink.y - max_fall && height > deepest + climb
            };
            let before: f32 = along;
            along = (along + STEP * radius).fmin(last);
            surface = self.section.surface(self.strip, along, top);
            let Some((height, _)) = surface.filter(|&surface| is_far_side(surface)) else { continue };
            let is_gap = |along: f32| !self.section.surface(self.strip, along, top).is_some_and(is_far_side);
            let (far_side, slack) = (boundary(before, along, is_gap), climb.fmax(1.5 * radius));
            let landings = JUMP_LANDINGS.map(|radii| {
                self.ground(far_side + radii * radius + inset, height + slack)
                    .filter(|landing| landing.y >= height - slack)
            });
            // A rail or a post in the gap is no far side.
            if landings[0].is_some() {
                let jump = landings
                    .into_iter()
                    .flatten()
                    .find_map(|landing| self.crossing(JUMP_LINK, landing, far_side, footing));
                return jump.map(|jump| (self.brink.y - height, jump));
            }
        }
        None
    }

    /// If the landing has navmesh, and the agent touches nothing on the way. The ground there begins at `far_side`.
    fn crossing(&self, id: u32, landing: Vec2, far_side: f32, footing: &Footing<'_>) -> Option<Crossing> {
        let (ends, body) = ([self.start, landing].map(|end| self.section.place(end)), Body::new(self.strip));
        let way =
            Crossing { id, ends, brinks: [self.brink.x - self.start.x, far_side - self.start.x], lifts: [0.0; 2] };
        if !footing.may_hold(self.strip.to_recast(ends[1])) {
            return None;
        }
        // Over a kerb, on a slope or on stairs, a capsule's foot is above the ground that its curve was made from.
        let (rise, facets) = (self.highest - self.start.y, &self.section.facets[..]);
        match body.contact(&way, facets, rise) {
            Touched::Nothing => Some(way),
            Touched::Ground => {
                let lifted = [0.0, self.jumps.radius / 2.0, self.jumps.climb]
                    .map(|lift| Crossing { lifts: [rise + lift, lift], ..way });
                lifted.into_iter().filter(|way| way.lifts[0] > 0.0).find(|way| body.is_clear(way, facets))
            }
            Touched::Obstacle => None,
        }
    }

    fn ground(&self, along: f32, top: f32) -> Option<Vec2> {
        self.section.ground(self.strip, along, top)
    }
}

/// Bisects for the place where something that holds at `near` stops holding on the way to `far`.
fn boundary(mut near: f32, mut far: f32, holds: impl Fn(f32) -> bool) -> f32 {
    for _ in 0..5 {
        let middle: f32 = near.midpoint(far);
        *if holds(middle) { &mut near } else { &mut far } = middle;
    }
    near
}
