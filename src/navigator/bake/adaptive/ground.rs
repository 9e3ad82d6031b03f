//! Finds the ground's height under a polygon, by walking from a place that is known to be on the same floor.

use glam::{Vec2, Vec3};

use super::field::Field;
use super::joins::Direction;

/// A strip, by its row and its number there.
#[derive(Clone, Copy, Debug)]
pub(super) struct Anchor {
    pub z: i32,
    pub strip: u32,
}

impl Field {
    /// Follows the floor along a line in plan, which starts over `anchor`. Visits the strip in each row, in order.
    pub fn walk(
        &self,
        mut anchor: Anchor,
        [from, to]: [Vec2; 2],
        last_row: i32,
        mut visit: impl FnMut(Anchor),
    ) -> Anchor {
        let slope = if to.y == from.y { 0.0 } else { (to.x - from.x) / (to.y - from.y) };
        let (direction, step) = if last_row > anchor.z { (Direction::Ahead, 1) } else { (Direction::Back, -1) };
        visit(anchor);
        while anchor.z != last_row {
            let crossing = (anchor.z + step.max(0)) as f32;
            let x = (from.x + slope * (crossing - from.y)) as i32;
            let joins = self.joins_of(anchor.z, anchor.strip, direction);
            // An outline may stray past the floor of an agent with next to no radius.
            let Some(nearest) = joins.min_by_key(|join| (join.start - x).max(x + 1 - join.end)) else { break };
            anchor = Anchor { z: anchor.z + step, strip: nearest.other };
            visit(anchor);
        }
        anchor
    }

    pub fn height(&self, anchor: Anchor, x: i32) -> f32 {
        self.rows[anchor.z as usize].height(anchor.strip, x)
    }
}

/// The strips under one convex polygon, a row at a time.
pub(super) struct GroundPatch<'a> {
    pub field: &'a Field,
    strips: Vec<Anchor>,
}

impl<'a> GroundPatch<'a> {
    pub fn new(field: &'a Field) -> Self {
        Self { field, strips: Vec::new() }
    }

    /// Starts again with the polygon whose corners with the least and the greatest z are these.
    pub fn reset(&mut self, anchor: Anchor, line @ [first, last]: [Vec2; 2]) {
        self.strips.clear();
        let start = self.field.walk(anchor, line, first.y as i32, |_| {});
        self.field.walk(start, line, ((last.y - 0.01) as i32).max(start.z), |anchor| self.strips.push(anchor));
    }

    /// The strip in a row, or in the polygon's nearest row.
    pub fn strip(&self, z: i32) -> Anchor {
        self.strips[(z - self.strips[0].z).clamp(0, self.strips.len() as i32 - 1) as usize]
    }

    pub fn height(&self, x: i32, z: i32) -> f32 {
        self.field.height(self.strip(z), x)
    }

    pub fn under(&self, point: Vec3) -> Vec3 {
        point.with_y(self.height(point.x as i32, point.z as i32))
    }

    /// Whether all the strips are level, and within a tolerance of a height.
    pub fn is_level(&self, height: f32, tolerance: f32) -> bool {
        self.strips.iter().all(|anchor| {
            let profile = self.field.rows[anchor.z as usize].profile(anchor.strip);
            profile
                .iter()
                .all(|piece| piece.height.slope == 0.0 && (piece.height.intercept - height).abs() <= tolerance)
        })
    }
}
