//! The geometry of the wavefront: windows, and the ways on from them.
//!
//! Each window has coordinates of its own. x runs along its portal from the right end, and y into the polygon that it
//! enters. So f32 is as exact far from the origin as near it.

use glam::{DVec2, Vec2, Vec4, vec2};

use crate::navmesh::graph::{PolygonRef, Relief};

pub(super) const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub origin: Vec2,
    /// A unit vector.
    pub along: Vec2,
}

impl Frame {
    /// `offset` is from the origin.
    #[inline(always)]
    pub fn local(self, offset: Vec2) -> Vec2 {
        vec2(self.along.dot(offset), offset.perp_dot(self.along))
    }

    #[inline(always)]
    pub fn offset_of(self, point: DVec2) -> Vec2 {
        (point - self.origin.as_dvec2()).as_vec2()
    }

    pub fn point(self, x: f32) -> DVec2 {
        self.origin.as_dvec2() + (self.along * x).as_dvec2()
    }
}

/// How a window's polygon is entered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Entry {
    /// The wavefront starts in it. The window is a point, and has no parent.
    Source,
    /// By this one among the links of the parent's polygon. The window is a point.
    Link(u16),
    /// Through a portal, on the parent's own lines.
    Straight,
    /// Through a portal, after a bend on the parent's portal.
    Bent,
}

/// Straight lines from one point, and what they cost.
#[derive(Clone, Copy)]
pub(super) struct Beam {
    /// x, and how far behind the portal it is.
    pub apex: Vec2,
    /// Up to the apex.
    pub cost: f32,
    /// Of a unit of length in plan, from there to the portal.
    pub price: f32,
    /// The part of the portal that the lines cross.
    pub span: [f32; 2],
}

/// A part of a portal that the wavefront has come to in straight lines from one point.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub beam: Beam,
    pub polygon: PolygonRef,
    /// That of the polygon's area.
    pub price_beyond: f32,
    /// The window before it on the same portal, in either direction.
    pub earlier: u32,
    pub is_beaten: bool,
    pub area_before: u8,
    pub entry: Entry,
    pub frame: Frame,
    /// Of the whole portal.
    pub length: f32,
    /// The portal's number.
    pub portal: u32,
    pub parent: u32,
    /// After a bend, its x in the parent's frame. After a link, the lane.
    pub bend: f32,
}

impl Window {
    pub fn is_point(&self) -> bool {
        matches!(self.entry, Entry::Source | Entry::Link(_))
    }

    /// Its point that is nearest to another.
    pub fn nearest_to(&self, point: DVec2) -> DVec2 {
        self.frame.point(self.beam.clamp(self.frame.local(self.frame.offset_of(point)).x))
    }

    /// Where the cheapest way to a point of its polygon crosses its portal, and what the whole way costs. The point and
    /// the relief are relative to the frame's origin, and the prices are those before and after the portal.
    #[inline]
    pub fn way_to(&self, offset: Vec2, prices: [f32; 2], relief: &Relief<'_>) -> (f32, f32) {
        let x: f32 = self.beam.clamp(self.beam.refraction(self.frame.local(offset), prices));
        let crossing: Vec2 = self.frame.along * x;
        (x, self.beam.cost_at(x) + prices[1] * crossing.distance(offset) * relief.stretch(crossing, offset))
    }
}

impl Beam {
    pub fn point(cost: f32, price: f32) -> Self {
        Self { apex: Vec2::ZERO, cost, price, span: [0.0; 2] }
    }

    #[inline(always)]
    pub fn clamp(&self, x: f32) -> f32 {
        let x: f32 = if x > self.span[0] { x } else { self.span[0] };
        if x < self.span[1] { x } else { self.span[1] }
    }

    /// For a point of the span.
    #[inline(always)]
    pub fn cost_at(&self, x: f32) -> f32 {
        self.cost + self.price * vec2(x - self.apex.x, self.apex.y).length()
    }

    #[inline(always)]
    pub fn least_cost(&self) -> f32 {
        self.cost_at(self.clamp(self.apex.x))
    }

    /// For any four points of the portal. Past the span, the way goes on along the portal, at no less than
    /// `price_beyond`: it is in the next polygon that a window bends round its span's end.
    #[inline(always)]
    pub fn costs_at(&self, x: Vec4, price_beyond: f32) -> Vec4 {
        let within: Vec4 = x.max(Vec4::splat(self.span[0])).min(Vec4::splat(self.span[1]));
        let across: Vec4 = within - self.apex.x;
        let along: f32 = if price_beyond > self.price { price_beyond } else { self.price };
        self.cost + self.price * (across * across + self.apex.y * self.apex.y).sqrt() + along * (x - within).abs()
    }

    /// Where the straight line to a point crosses the portal's line.
    #[inline(always)]
    pub fn crossing(&self, target: Vec2) -> f32 {
        self.apex.x + (target.x - self.apex.x) * (self.apex.y / (self.apex.y + target.y.abs() + f32::MIN_POSITIVE))
    }

    /// Where the cheapest way to a point crosses the portal's line, if the prices before and after it are these.
    ///
    /// Snell's law has no closed form. Its limits for steep rays and for grazing ones both put the crossing too far
    /// from the costly side's point, so the nearer is taken. That costs at most 1% too much.
    #[inline(always)]
    pub fn refraction(&self, target: Vec2, [before, after]: [f32; 2]) -> f32 {
        if before == after {
            return self.crossing(target);
        }
        let target: Vec2 = target.with_y(target.y.abs());
        let (costly, cheap, ratio) =
            if before > after { (self.apex, target, after / before) } else { (target, self.apex, before / after) };
        let (gap, depth) = (cheap.x - costly.x, costly.y * ratio);
        let steep: f32 = gap.abs() * (depth / (depth + cheap.y + f32::MIN_POSITIVE));
        let grazing: f32 = depth / (1.0 - ratio * ratio).sqrt();
        costly.x + (if grazing < steep { grazing } else { steep }).copysign(gap)
    }

    /// The shares of the way along an exit, from its right end, at which the lines start to cross it and stop. The
    /// apex must be off the portal's line.
    #[inline(always)]
    pub fn lit_part(&self, [right, left]: [Vec2; 2]) -> [f32; 2] {
        let Vec2 { x, y: depth } = self.apex;
        let past = |edge: f32, end: Vec2| (end.x - x) * depth - (edge - x) * (end.y + depth);
        let [from, to] = [right, left].map(|end| past(self.span[0], end));
        let start: f32 = if to <= 0.0 {
            1.0
        } else if from >= 0.0 {
            0.0
        } else {
            from / (from - to)
        };
        let [from, to] = [right, left].map(|end| past(self.span[1], end));
        let end: f32 = if from >= 0.0 {
            0.0
        } else if to <= 0.0 {
            1.0
        } else {
            from / (from - to)
        };
        if start <= end {
            [start, end]
        } else if start == 1.0 && end > 0.0 {
            [1.0; 2]
        } else {
            [end; 2]
        }
    }
}
