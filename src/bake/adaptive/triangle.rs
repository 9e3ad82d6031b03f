//! A triangle that is ready to be cut into rows.

use std::hint::select_unpredictable;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::settings::AdaptiveSettings;
use super::span::NO_PEAK;
use crate::util::maths::SameBits;

/// So little of a cell is rounding, not geometry.
const GRAZE: f64 = 1e-3;
/// The most that a triangle rises across a cell, in cells, for its plane to stand in for it there.
const MAX_GENTLE_RISE: f64 = 2.0;
/// What rises more than this for each unit in plan is a wall, and has no foot to speak of.
const MAX_SLOPE: f64 = 8.0;

/// In cells from the field's corner, with heights in Recast units.
pub(super) struct Triangle {
    /// By z.
    corners: [DVec3; 3],
    /// How x and height change with z along the sides from corner 0 to 2, from 0 to 1, and from 1 to 2.
    sides: [DVec2; 3],
    /// For a gentle triangle: its slopes along x and z, and its height in the middle of the field's first cell.
    pub plane: Option<[f64; 3]>,
    pub first_row: i32,
    pub last_row: i32,
    /// As for a span.
    pub peak: f32,
    pub max_step: f32,
    pub area: u8,
}

/// The first and last cell that an interval enters. Those outside the field count as -1 or its width.
pub(super) fn cells_between(low: f64, high: f64, width: i32) -> (i32, i32) {
    let first = cell_of(low + GRAZE, width);
    (first, cell_of(high - GRAZE, width).max(first))
}

pub(super) fn cell_of(coordinate: f64, width: i32) -> i32 {
    // Adding 2^52 rounds to a whole number and leaves it in the low bits, which is quicker than a checked cast.
    const WHOLE: f64 = (1_u64 << 52) as f64;
    (lesser(greater(coordinate + 0.5, 0.0), f64::from(width + 1)) + WHOLE).to_bits() as i32 - 1
}

// Unlike `f64::min` and `max`, these are one instruction each.
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

impl Triangle {
    /// Gives `None` for one that misses the field.
    pub fn new(mut corners: [DVec3; 3], area: u8, settings: &AdaptiveSettings) -> Option<Self> {
        let ([a, b, c], width) = (corners, settings.width());
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let (first_row, last_row) = cells_between(low.z, high.z, width);
        if last_row < 0 || first_row >= width || high.x < 0.0 || low.x >= f64::from(width) {
            return None;
        }
        let normal = (b - a).cross(c - a);
        let gradient = normal.xz() / -normal.y;
        let slope_squared = gradient.length_squared() / (settings.cell * settings.cell);
        // An upright triangle has an infinite or NaN gradient, and fails both tests.
        let is_walkable = normal.y > 0.0 && settings.min_flatness_squared * (1.0 + slope_squared) <= 1.0;
        let rise = gradient.abs().element_sum();
        // The plane of a slanted riser would stand over its tread, and make the step too high.
        let is_riser = !is_walkable && normal.y > 0.0 && high.y - low.y <= settings.climb.into();
        let plane = (rise <= MAX_GENTLE_RISE * settings.cell && !is_riser)
            .then(|| [gradient.x, gradient.y, a.y + gradient.dot(0.5 - a.xz())]);
        for (first, second) in [(0, 1), (1, 2), (0, 1)] {
            if corners[first].z > corners[second].z {
                corners.swap(first, second);
            }
        }
        let side = |from: usize, to: usize| {
            let step = corners[to] - corners[from];
            if step.z > 0.0 { step.xy() / step.z } else { DVec2::ZERO }
        };
        // At a ridge its plane runs on for up to half a cell while the far side falls, and that then falls for a whole cell.
        let max_step =
            settings.climb.fmax(if is_walkable { 2.0 * rise as f32 + settings.height_tolerance } else { 0.0 });
        let (sides, area) = ([side(0, 2), side(0, 1), side(1, 2)], if is_walkable { area } else { 0 });
        let is_slope = normal.y > 0.0 && !is_walkable && slope_squared < MAX_SLOPE * MAX_SLOPE;
        let peak = if is_slope { high.y as f32 } else { NO_PEAK };
        Some(Self { corners, sides, plane, first_row, last_row, peak, max_step, area })
    }

    /// The x and height of the corners of its part in a row, in order round it. Some may be the same.
    #[inline(always)]
    pub fn outline(&self, row: i32) -> [DVec2; 5] {
        let ([a, b, c], [long, near, far]) = (self.corners, self.sides);
        if self.first_row == self.last_row {
            return [c.xy(), a.xy(), a.xy(), b.xy(), c.xy()];
        }
        let (front, back) = (greater(f64::from(row), a.z), lesser(f64::from(row + 1), c.z));
        let on_long = |z: f64| a.xy() + long * (z - a.z);
        let on_short = |z: f64| b.xy() + select_unpredictable(z < b.z, near, far) * (z - b.z);
        [on_long(back), on_long(front), on_short(front), on_short(lesser(greater(b.z, front), back)), on_short(back)]
    }
}
