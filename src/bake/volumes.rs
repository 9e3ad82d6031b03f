//! Decides which floors are inside a solid object or an area volume, by counting the faces above them.

use std::ops::Range;

use arrayvec::ArrayVec;
use glam::{DVec2, DVec3, Vec3Swizzles};

use super::column_heights::ColumnHeights;
use crate::tiles::{TileVolume, VolumeEffect, clip};
use crate::util::maths::SameBits;

/// In cells. A side that lies on the line between two cells is in the inner one alone.
const INSET: f64 = 1e-2;

/// A face of a volume, over the middles of the cells from `start` up to `end` in one row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub start: i32,
    pub end: i32,
    /// The height over column 0, and its change with each column.
    height: [f64; 2],
    /// How far it reaches up from there. That is 0 but for a side.
    extent: f32,
    /// 1 if it faces up, and -1 if down. 0 for a side: a steep face, which is in every cell that it touches.
    winding: i32,
    volume: u32,
}

/// Something solid in a column.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Layer {
    pub bottom: f32,
    pub top: f32,
    pub area: u8,
}

/// A tile's volumes on a grid of cells. Heights are in whatever unit the field has.
pub(super) struct Volumes {
    /// Each volume's effect, and its lowest height. Of two areas, the later wins.
    volumes: Vec<(VolumeEffect, f32)>,
    /// For each row, in order of volumes. Empty if there are no volumes.
    rows: Vec<Vec<Crossing>>,
    movable_rows: Vec<Range<i32>>,
    /// A floor this near a face is on it.
    tolerance: f32,
    climb: f32,
}

impl Crossing {
    fn at(&self, x: i32) -> f32 {
        (self.height[0] + self.height[1] * f64::from(x)) as f32
    }
}

impl Volumes {
    /// `to_field` turns a point of Recast space into cells from the corner of a field that is `width` cells a side.
    pub fn new<'a>(
        volumes: impl Iterator<Item = &'a TileVolume>,
        to_field: impl Fn([f32; 3]) -> DVec3,
        width: i32,
        [tolerance, climb]: [f32; 2],
    ) -> Self {
        let mut result = Self { volumes: Vec::new(), rows: Vec::new(), movable_rows: Vec::new(), tolerance, climb };
        // The first cell whose middle is at or past a coordinate. So a middle on a shared side is in one face alone.
        let cell_from = |coordinate: f64| width - ((f64::from(width) + 0.5 - coordinate) as i32).clamp(0, width);
        let mut heights = ColumnHeights::new(width);
        for volume in volumes {
            result.rows.resize(width as usize, Vec::new());
            let (mut first_row, mut end_row) = (width, 0);
            for triangle in &volume.triangles {
                let mut corners @ [a, b, c] = triangle.map(&to_field);
                let normal = (b - a).cross(c - a);
                let gradient = normal.xz() / -normal.y;
                let is_gentle: bool = gradient.abs().element_sum() <= f64::from(tolerance.fmax(climb));
                if !is_gentle && volume.effect != VolumeEffect::Solid {
                    let inwards: DVec3 = normal.with_y(0.0).normalize_or_zero() * -INSET;
                    let rows: Range<i32> = result.add_side(corners.map(|corner| corner + inwards), &mut heights);
                    (first_row, end_row) = (first_row.min(rows.start), end_row.max(rows.end));
                }
                if !gradient.is_finite() {
                    continue;
                }
                let origin = a.y + gradient.dot(0.5 - a.xz());
                corners.sort_by(|a, b| a.z.total_cmp(&b.z));
                let [a, b, c] = corners;
                let rows = cell_from(a.z)..cell_from(c.z);
                (first_row, end_row) = (first_row.min(rows.start), end_row.max(rows.end));
                for row in rows {
                    let z = f64::from(row) + 0.5;
                    let on =
                        |from: DVec3, to: DVec3| cell_from(from.x + (to.x - from.x) * ((z - from.z) / (to.z - from.z)));
                    let ends = [on(a, c), if z < b.z { on(a, b) } else { on(b, c) }];
                    result.rows[row as usize].extend((ends[0] != ends[1]).then_some(Crossing {
                        start: ends[0].min(ends[1]),
                        end: ends[0].max(ends[1]),
                        height: [origin + gradient.y * f64::from(row), gradient.x],
                        extent: 0.0,
                        winding: normal.y.signum() as i32,
                        volume: result.volumes.len() as u32,
                    }));
                }
            }
            result.movable_rows.extend(volume.movable.then_some(first_row..end_row));
            result.volumes.push((volume.effect, to_field([0.0, volume.bottom, 0.0]).y as f32));
        }
        result
    }

    /// An area volume may be thinner than a cell, and hold the middle of none. Its sides still leave no way through it.
    /// Gives the rows that this one is in.
    fn add_side(&mut self, corners @ [a, b, c]: [DVec3; 3], heights: &mut ColumnHeights) -> Range<i32> {
        let (width, volume) = (self.rows.len() as i32, self.volumes.len() as u32);
        let cell_of = |coordinate: f64| (coordinate.floor() as i32).clamp(-1, width);
        let rows: Range<i32> =
            cell_of(a.z.fmin(b.z).fmin(c.z)).max(0)..(cell_of(a.z.fmax(b.z).fmax(c.z)) + 1).min(width);
        for row in rows.clone() {
            let part = clip(corners, DVec2::new(0.0, row.into()), DVec2::new(width.into(), (row + 1).into()));
            let outline: ArrayVec<DVec2, 16> = part.iter().map(|corner| corner.xy()).collect();
            let columns = || outline.iter().map(|corner| cell_of(corner.x));
            let Some((first, last)) = columns().min().zip(columns().max()) else { continue };
            heights.trace(&outline, cell_of);
            let mut start: i32 = first.max(0);
            while start <= last.min(width - 1) {
                // Cells share a crossing while its heights change by little.
                let (own, most) = (heights.get(start), f64::from(self.tolerance.fmax(self.climb / 2.0)));
                let is_like = |&x: &i32| (heights.get(x) - own).abs().max_element() <= most;
                let end: i32 = (start + 1..=last.min(width - 1)).take_while(is_like).last().unwrap_or(start) + 1;
                let (low, high) = (own.x.fmin(heights.get(end - 1).x), own.y.fmax(heights.get(end - 1).y));
                let extent = (high - low) as f32;
                self.rows[row as usize].push(Crossing { start, end, height: [low, 0.0], extent, winding: 0, volume });
                start = end;
            }
            heights.clear(first, last);
        }
        rows
    }

    pub fn row(&self, z: i32) -> &[Crossing] {
        self.rows.get(z as usize).map_or(&[], Vec::as_slice)
    }

    /// Whether a face is high enough anywhere to matter to a floor at some height.
    pub fn reaches(&self, face: &Crossing, floor: f32) -> bool {
        face.at(face.start).fmax(face.at(face.end - 1)) + face.extent >= floor - 2.0 * self.tolerance
    }

    pub fn has_movable_volume(&self, z: i32) -> bool {
        self.movable_rows.iter().any(|rows| rows.contains(&z))
    }

    /// Changes the areas of a column's layers, which are lowest first. `crossings` are those of the row that cover it.
    ///
    /// Gives a checksum of how the layers lie among the faces. Between two columns with the same, nothing changes.
    pub fn paint(&self, crossings: &[Crossing], x: i32, layers: &mut [Layer]) -> u32 {
        let mut checksum = 0_u32;
        for faces in crossings.chunk_by(|a, b| a.volume == b.volume) {
            let (effect, bottom) = self.volumes[faces[0].volume as usize];
            let is_closed = faces.iter().map(|face| face.winding).sum::<i32>() == 0;
            let roof = faces.iter().fold(f32::NEG_INFINITY, |roof, face| roof.fmax(face.at(x)));
            // Whether something other than the volume's own roof lies within its heights.
            let mut has_met_ground = false;
            for layer in layers.iter_mut().rev() {
                let above = faces.iter().filter(|face| face.at(x) > layer.top + self.tolerance);
                let (count, winding) = above.fold((0, 0), |(count, sum), face| (count + 1, sum + face.winding));
                checksum = checksum.wrapping_mul(31).wrapping_add(count);
                let is_inside = if is_closed { winding != 0 } else { winding > 0 };
                let is_within_heights = is_closed || layer.top >= bottom - self.climb;
                match effect {
                    // With no underside, it reaches down to the ground, but not to a cave under that.
                    VolumeEffect::Solid if is_inside && (is_within_heights || !has_met_ground) => layer.area = 0,
                    VolumeEffect::Area(area) if layer.area != 0 => {
                        let is_near = |face: &Crossing| {
                            (layer.top - self.tolerance - face.extent..=layer.top + self.climb).contains(&face.at(x))
                        };
                        if (is_inside && is_within_heights) || faces.iter().any(is_near) {
                            layer.area = area;
                        }
                    }
                    _ => {}
                }
                has_met_ground |= layer.bottom <= roof + self.tolerance
                    && (layer.bottom < roof - self.tolerance || layer.top > roof + self.tolerance);
            }
        }
        checksum
    }
}
