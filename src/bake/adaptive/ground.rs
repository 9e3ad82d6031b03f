//! Finds the ground's height under a polygon, by walking from a place that is known to be on the same floor.

use glam::{Vec2, Vec3};

use super::field::Field;
use super::joins::Direction;
use super::row::ProfilePiece;
use super::span::Line;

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
    field: &'a Field,
    first_row: i32,
    /// For each row, a strip's first column and its pieces.
    strips: Vec<(i32, &'a [ProfilePiece])>,
}

impl<'a> GroundPatch<'a> {
    pub fn new(field: &'a Field) -> Self {
        Self { field, first_row: 0, strips: Vec::new() }
    }

    /// Starts again with another polygon. `line` runs between its corners with the least and the greatest z. A polygon
    /// that ends on the tile's far seam also gets the row after that, which gives the seam its height.
    pub fn reset(&mut self, anchor: Anchor, line @ [first, last]: [Vec2; 2], first_column: i32, far_seam: i32) {
        let (field, start) = (self.field, self.field.walk(anchor, line, first.y as i32, |_| {}));
        self.first_row = start.z;
        self.strips.clear();
        let last_row: i32 = if last.y == far_seam as f32 { far_seam } else { (last.y - 0.01) as i32 };
        field.walk(start, line, last_row.max(start.z), |Anchor { z, strip }| {
            let row = &field.rows[z as usize];
            let (mut start, mut pieces) = (row.strips[strip as usize].start, row.profile(strip));
            while pieces.len() > 1 && pieces[0].end <= first_column {
                (start, pieces) = (pieces[0].end, &pieces[1..]);
            }
            self.strips.push((start, pieces));
        });
    }

    /// The strip in a row, or in the polygon's nearest row.
    pub fn strip(&self, z: i32) -> (i32, &'a [ProfilePiece]) {
        self.strips[(z - self.first_row).max(0).min(self.strips.len() as i32 - 1) as usize]
    }

    pub fn height(&self, x: i32, z: i32) -> f32 {
        let (start, pieces) = self.strip(z);
        let piece = pieces.iter().find(|piece| x < piece.end).unwrap_or(&pieces[pieces.len() - 1]);
        piece.height.at(x.max(start).min(piece.end - 1))
    }

    pub fn under(&self, point: Vec3) -> Vec3 {
        point.with_y(self.height(point.x as i32, point.z as i32))
    }

    /// Whether the ground is within a tolerance of one height, up to a last column.
    pub fn is_level(&self, height: f32, last_column: i32, tolerance: f32) -> bool {
        self.strips.iter().all(|&(mut start, pieces)| {
            pieces.iter().all(|piece| {
                let start = std::mem::replace(&mut start, piece.end);
                start > last_column || piece.height.is_near(Line::level(height), start, piece.end, tolerance)
            })
        })
    }
}
