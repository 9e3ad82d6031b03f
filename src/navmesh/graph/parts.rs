//! The plain records that the graph is made of. Points are in plan: Recast's x and z.

use std::ops::Range;

use glam::{DVec2, Vec2};

/// Names a polygon within one [`Graph`](super::Graph).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PolygonRef {
    /// Where the graph keeps the tile.
    pub slot: u32,
    pub index: u16,
}

/// Names a region, which is a connected set of one tile's polygons that all have one area.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct RegionRef {
    pub slot: u32,
    pub index: u16,
}

/// A point of the navmesh, and the polygon that it is in or on the outline of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Place {
    pub polygon: PolygonRef,
    pub point: DVec2,
}

#[derive(Clone, Copy)]
pub(crate) struct Polygon {
    /// The first side is in the upper 24 bits. The next one is set if it is steep.
    first_side_and_area: u32,
    side_count: u16,
    pub(super) region: u16,
}

impl Polygon {
    pub(super) fn new(sides: Range<usize>, area: u8, is_steep: bool, region: u16) -> Self {
        Self {
            first_side_and_area: (sides.start as u32) << 8 | u32::from(is_steep) << 7 | u32::from(area),
            side_count: sides.len() as u16,
            region,
        }
    }

    /// Among the tile's.
    #[inline(always)]
    pub(super) fn sides(self) -> Range<usize> {
        let first = (self.first_side_and_area >> 8) as usize;
        first..first + usize::from(self.side_count)
    }

    #[inline(always)]
    pub(super) fn area(self) -> u8 {
        self.first_side_and_area as u8 & 63
    }

    #[inline(always)]
    pub(super) fn is_steep(self) -> bool {
        self.first_side_and_area & 128 != 0
    }
}

/// A stretch of a polygon's outline with one thing beyond it. It ends where the next side starts.
///
/// Sides run counter-clockwise, so the polygon is on their left. Seen from inside, a side starts at its right end.
#[derive(Clone, Copy)]
pub(crate) struct Side {
    pub start: Vec2,
    /// For a wall, this holds the two values of `wall_before` and `wall_after` instead.
    pub(super) next_slot: u32,
    pub(super) next_index: u16,
    /// The area of the polygon beyond. It is 0, which is never open, for a wall.
    pub next_area: u8,
}

/// How the navmesh's edge goes on from one end of a wall: to the vertex at which this side of the tile starts.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct NextWall(pub(super) u16);

impl NextWall {
    /// It goes on in another tile, or the wall is only a closed area.
    pub(super) const UNKNOWN: Self = Self(u16::MAX);
    /// It makes an inside corner, which hides nothing.
    pub(super) const INSIDE_CORNER: Self = Self(u16::MAX - 1);
}

impl Side {
    pub(super) fn wall(start: Vec2, [before, after]: [NextWall; 2]) -> Self {
        Self { start, next_slot: u32::from(before.0) << 16 | u32::from(after.0), next_index: 0, next_area: 0 }
    }

    #[inline(always)]
    pub fn wall_before(&self) -> NextWall {
        if self.next_area == 0 { NextWall((self.next_slot >> 16) as u16) } else { NextWall::UNKNOWN }
    }

    #[inline(always)]
    pub fn wall_after(&self) -> NextWall {
        if self.next_area == 0 { NextWall(self.next_slot as u16) } else { NextWall::UNKNOWN }
    }

    /// The polygon beyond a side that is no wall.
    #[inline(always)]
    pub fn next(&self) -> PolygonRef {
        PolygonRef { slot: self.next_slot, index: self.next_index }
    }
}

/// Where one region can be left for another. On a seam, one portal spans all that the two regions share.
#[derive(Clone, Copy)]
pub(crate) struct RegionPortal {
    pub(super) from: u16,
    pub next: RegionRef,
    pub next_area: u8,
    /// The right end and the left end, as seen on the way out.
    pub ends: [Vec2; 2],
}

/// Each side of an outline with its two ends.
#[inline(always)]
pub(crate) fn with_ends(sides: &[Side]) -> impl Iterator<Item = (&Side, [DVec2; 2])> {
    sides.iter().enumerate().map(|(index, side)| {
        let following: &Side = sides.get(index + 1).unwrap_or(&sides[0]);
        (side, [side.start.as_dvec2(), following.start.as_dvec2()])
    })
}

#[inline(always)]
pub(crate) fn closest_on_segment([from, to]: [DVec2; 2], point: DVec2) -> DVec2 {
    let (span, along) = (to - from, (to - from).dot(point - from));
    if along <= 0.0 {
        from
    } else if along >= span.length_squared() {
        to
    } else {
        from + span * (along / span.length_squared())
    }
}

/// The point of a polygon that is nearest to `point`, which is `point` itself if that is inside.
#[inline]
pub(crate) fn closest_in_polygon(sides: &[Side], point: DVec2) -> DVec2 {
    let (mut least, mut closest) = (f64::INFINITY, point);
    let mut is_surrounded: bool = false;
    for (_, ends @ [from, to]) in with_ends(sides) {
        let inwards: f64 = (to - from).perp_dot(point - from);
        is_surrounded |= inwards > 0.0;
        if inwards < 0.0 {
            let candidate: DVec2 = closest_on_segment(ends, point);
            if candidate.distance_squared(point) < least {
                (least, closest) = (candidate.distance_squared(point), candidate);
            }
        }
    }
    // A polygon with no area holds no point, though one in line with it is outside none of its sides.
    if is_surrounded || least.is_finite() { closest } else { sides[0].start.as_dvec2() }
}
