//! Those who will not move for a walker, as its search sees them: as capsules that its centre keeps out of.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3, Vec3Swizzles, vec2};

use crate::crowd::neighbours::{Disc, Role, Surroundings};
use crate::crowd::segments::{gap_squared, offset_to, span_within};
use crate::error::Result;
use crate::navmesh::LinkCurve;
use crate::util::maths::SameBits;
use crate::util::storage::reserve;

/// The most that one polygon holds, and how many of the nearest a way is led round from one point.
const MAX_NEAR: usize = 256;
const ROUNDED: usize = 10;
/// A way keeps this many times as far from one as the two are when they touch.
const MARGIN: f32 = 1.05;
/// A quarter of the 16 directions in which a way turns round one, and how far out 8 and 16 such corners lie.
const QUARTER: [Vec2; 4] = [vec2(1.0, 0.0), vec2(0.923_88, 0.382_68), vec2(0.707_2, 0.707_2), vec2(0.382_68, 0.923_88)];
const CORNER_REACH: [f32; 2] = [1.09, 1.025];

#[derive(Clone, Copy)]
struct Obstacle {
    ends: [Vec2; 2],
    reach: f32,
}

#[derive(Default)]
pub(super) struct Obstacles {
    /// Their indices in the grid, and whether each stands on the goal. The way leads up to such a one.
    all: Vec<(u32, bool)>,
    /// One more, which is not in the grid's list: its position and its reach.
    extra: Option<(Vec3, f32)>,
    /// Those in the box that was last selected.
    near: ArrayVec<Obstacle, MAX_NEAR>,
    /// The walker's size.
    radius: f32,
    height: f32,
    /// Counts tests, for the budget.
    pub tests: usize,
}

impl Obstacles {
    pub fn reserve(&mut self, discs: usize) -> Result<()> {
        self.all.clear();
        reserve(&mut self.all, discs)
    }

    pub fn memory_bytes(&self) -> usize {
        self.all.capacity() * size_of::<(u32, bool)>()
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.near.clear();
        self.extra = None;
    }

    /// Lists those that `own` cannot push. One that does not yield itself pushes nobody.
    pub fn gather(&mut self, around: &Surroundings<'_>, own: &Disc, extra: Option<(Vec3, f32)>) {
        let manners = around.layers.of(own.layer);
        (self.radius, self.height, self.extra) = (own.radius, own.span[1] - own.span[0], extra);
        for (index, disc) in around.grid.discs() {
            self.tests += 1;
            let outranks: bool = manners.priority_of(disc.layer, disc.claim.priority) > own.claim.priority.into();
            let is_still: bool = disc.velocity.length_squared() <= own.radius * own.radius;
            let stays: bool = disc.is_fixed()
                || (disc.role.is_restful() && (outranks || own.is_fixed() || manners.is_ignored_by(disc.layer)));
            if stays && is_still && disc.number != own.number && disc.frame == own.frame && !manners.ignores(disc.layer)
            {
                let is_on_goal: bool = around.bodies.distance_to(disc, own.goal.xz()) < MARGIN * own.radius
                    && self.is_level_with(disc, own.goal.y);
                self.all.push((index, is_on_goal));
            }
        }
    }

    pub fn are_none(&self) -> bool {
        self.all.is_empty() && self.extra.is_none()
    }

    pub fn are_any_near(&self) -> bool {
        !self.near.is_empty()
    }

    fn is_level_with(&self, disc: &Disc, level: f32) -> bool {
        disc.span[0] < level + self.height && level < disc.span[1]
    }

    /// Takes those that reach into a box. `level_at` gives the height of the ground in it.
    pub fn select(&mut self, around: &Surroundings<'_>, [low, high]: [Vec2; 2], level_at: impl Fn(Vec2) -> f32) {
        let touches = |center: Vec2, reach: f32| {
            center.max(low).min(high).distance_squared(center) <= (1.2 * reach) * (1.2 * reach)
        };
        self.near.clear();
        self.tests += self.all.len();
        if let Some((position, reach)) = self.extra
            && touches(position.xz(), reach)
            && (level_at(position.xz()) - position.y).abs() < self.height
        {
            self.near.push(Obstacle { ends: [position.xz(); 2], reach });
        }
        for &(index, is_on_goal) in &self.all {
            let disc: &Disc = around.grid.disc(index);
            if is_on_goal
                || !touches(disc.center, disc.radius + self.radius)
                || !self.is_level_with(disc, level_at(disc.center))
            {
                continue;
            }
            if disc.role == Role::Outline {
                for side in around.bodies.outline_of(disc).sides() {
                    let ends: [Vec2; 2] = side.map(|corner| disc.center + corner);
                    self.near.try_push(Obstacle { ends, reach: 2.0 * MARGIN * self.radius - self.radius }).ok();
                }
            } else {
                let reach: f32 = disc.radius + self.radius + 2.0 * (MARGIN - 1.0) * self.radius;
                self.near.try_push(Obstacle { ends: [disc.center; 2], reach }).ok();
            }
        }
    }

    /// Whether a straight way keeps clear of those that are selected. One that starts too near may come no nearer.
    pub fn is_clear(&mut self, way: [Vec2; 2]) -> bool {
        let (low, high) = (way[0].min(way[1]), way[0].max(way[1]));
        self.tests += self.near.len();
        self.near.iter().all(|&Obstacle { ends, reach }| {
            (ends[0].min(ends[1]) - reach).cmpgt(high).any() || (ends[0].max(ends[1]) + reach).cmplt(low).any() || {
                let least: f32 = (0.97 * reach * reach).fmin(0.998 * offset_to(ends, way[0]).length_squared());
                gap_squared(way, ends) >= least
            }
        })
    }

    /// Whether there is room all along a link.
    pub fn has_room_along(&mut self, around: &Surroundings<'_>, curve: &LinkCurve) -> bool {
        self.tests += 3 * self.all.len();
        let size: [f32; 2] = [(2.0 * MARGIN - 1.0) * self.radius, self.height];
        !self.all.iter().any(|&(index, _)| around.bodies.is_across(around.grid.disc(index), curve, size))
    }

    /// The parts of a portal that are free.
    pub fn gaps_in(&mut self, ends: [Vec2; 2]) -> ArrayVec<[Vec2; 2], 16> {
        let spans = self.near.iter().map(|obstacle| span_within(ends, obstacle.ends, obstacle.reach));
        let mut shut: ArrayVec<[f32; 2], MAX_NEAR> =
            spans.filter(|&[low, high]| low < high && low < 1.0 && high > 0.0).collect();
        shut.sort_unstable_by(|first, second| first[0].total_cmp(&second[0]));
        self.tests += 2 * self.near.len();
        let at = |share: f32| if share >= 1.0 { ends[1] } else { ends[0] + (ends[1] - ends[0]) * share };
        let (mut gaps, mut from) = (ArrayVec::new(), 0.0_f32);
        for [low, high] in shut.into_iter().chain([[1.0, 1.0]]) {
            if low > from {
                gaps.try_push([at(from), at(low)]).ok();
            }
            from = from.fmax(high);
        }
        gaps
    }

    /// The points at which a way from `point` may turn round the nearest of them.
    pub fn corners_near(&mut self, point: Vec2) -> ArrayVec<Vec2, { 16 * ROUNDED }> {
        let distance = |obstacle: &Obstacle| offset_to(obstacle.ends, point).length() - obstacle.reach;
        let mut order: ArrayVec<(f32, u8), MAX_NEAR> = self.near.iter().map(distance).zip(0..=u8::MAX).collect();
        order.sort_unstable_by(|first, second| first.0.total_cmp(&second.0).then(first.1.cmp(&second.1)));
        self.tests += 2 * self.near.len();
        let mut corners = ArrayVec::new();
        for &(_, index) in order.iter().take(ROUNDED) {
            let Obstacle { ends, reach } = self.near[usize::from(index)];
            let is_large: bool = reach > 4.0 * self.radius;
            for direction in QUARTER.into_iter().step_by(if is_large { 1 } else { 2 }) {
                let offset: Vec2 = direction * (reach * CORNER_REACH[usize::from(is_large)]);
                corners.extend([offset, offset.perp(), -offset, -offset.perp()].map(|offset| ends[0] + offset));
            }
        }
        corners
    }
}
