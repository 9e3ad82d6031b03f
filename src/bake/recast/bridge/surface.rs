//! Recast's compact heightfield: the places where an agent can stand, and how they join.

use std::ffi::c_void;
use std::ops::Range;
use std::{ptr, slice};

use super::{Voxels, Water};
use crate::error::{Error, Result};

/// Walkable floors above one another in one column of a tile.
pub(crate) const MAX_FLOORS: u32 = 63;
/// Walkable voxels in one tile and its border.
pub(crate) const MAX_WALKABLE_VOXELS: usize = (1 << INDEX_BITS) - 1;
/// A cell holds the index of its first span, and above that the count of its spans.
const INDEX_BITS: u32 = 24;

/// A rectangle of a field's columns.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct CellRect {
    pub x: i32,
    pub z: i32,
    pub width: i32,
    pub depth: i32,
}

impl CellRect {
    pub fn whole(width: i32) -> Self {
        Self { x: 0, z: 0, width, depth: width }
    }

    /// The columns from `low` to `high`, both included, that are in a field.
    pub fn between(low: [i32; 2], high: [i32; 2], field_width: i32) -> Self {
        let [x, z] = low.map(|start| start.clamp(0, field_width));
        let [end_x, end_z] = high.map(|last| last.saturating_add(1).clamp(0, field_width));
        Self { x, z, width: (end_x - x).max(0), depth: (end_z - z).max(0) }
    }

    pub fn grown(self, margin: i32, field_width: i32) -> Self {
        let high = [self.x + self.width - 1 + margin, self.z + self.depth - 1 + margin];
        Self::between([self.x - margin, self.z - margin], high, field_width)
    }

    pub(super) fn lies_in(self, field_width: i32) -> bool {
        self == self.grown(0, field_width)
    }
}

/// An agent in cells, and the filters that decide where it can stand.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct AgentCells {
    pub height: i32,
    pub climb: i32,
    pub radius: i32,
    pub filter_low_obstacles: bool,
    pub filter_ledges: bool,
    pub filter_low_ceilings: bool,
}

/// The top of a solid span, with room above it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Span {
    pub y: u16,
    /// Set when polygons are built; 0 is none.
    pub region: u16,
    connections: [u8; 3],
    headroom: u8,
}

#[repr(C)]
pub(super) struct SurfaceView {
    cells: *const u32,
    spans: *mut Span,
    areas: *mut u8,
    width: i32,
    span_count: i32,
}

unsafe extern "C" {
    fn underfoot_surface_create(
        voxels: *mut c_void,
        rect: *const CellRect,
        agent: *const AgentCells,
        view: *mut SurfaceView,
    ) -> *mut c_void;
    fn underfoot_surface_ceilings(voxels: *mut c_void, rect: *const CellRect, ceilings: *mut u16);
    fn underfoot_surface_destroy(surface: *mut c_void);
}

/// The standing places of a rectangle. Recast follows the spans' connections unchecked, so only this file moves spans.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Surface {
    rect: CellRect,
    cells: Vec<u32>,
    spans: Vec<Span>,
    areas: Vec<u8>,
    /// The bottom of the solid above each span, or `u16::MAX` under the sky.
    ceilings: Vec<u16>,
}

impl Surface {
    /// Filters the voxels of a rectangle, joins them, and keeps the agent's radius clear of every edge.
    pub fn new(voxels: Voxels, rect: CellRect, agent: &AgentCells) -> Result<Self> {
        assert!(rect.lies_in(voxels.width()));
        let (spans, areas) = (ptr::null_mut(), ptr::null_mut());
        let mut view = SurfaceView { cells: ptr::null(), spans, areas, width: 0, span_count: 0 };
        // SAFETY: the rectangle is in the field, and the view's arrays are copied before their owner goes. The surface has
        // a span for each that the filters left walkable in the voxels, and so room for its ceiling.
        let mut surface = unsafe {
            let owner = underfoot_surface_create(voxels.field, &rect, agent, &mut view);
            let cells = slice::from_raw_parts(view.cells, (rect.width * rect.depth) as usize).to_vec();
            let spans = slice::from_raw_parts(view.spans, view.span_count as usize).to_vec();
            let areas = slice::from_raw_parts(view.areas, view.span_count as usize).to_vec();
            underfoot_surface_destroy(owner);
            let mut ceilings = vec![0; spans.len()];
            underfoot_surface_ceilings(voxels.field, &rect, ceilings.as_mut_ptr());
            Self { rect, cells, spans, areas, ceilings }
        };
        check_voxel_count(surface.spans.len())?;
        // Recast leaves an empty column's index at 0, and `append` needs them all to ascend.
        let (mut index, mut most_floors) = (0, 0);
        for cell in &mut surface.cells {
            let floors = *cell >> INDEX_BITS;
            *cell = index | floors << INDEX_BITS;
            index += floors;
            most_floors = most_floors.max(floors);
        }
        // A count wraps at 256, and then the counts no longer add up.
        if most_floors > MAX_FLOORS || index as usize != surface.spans.len() {
            return Err(Error::limit(format!("it has more than {MAX_FLOORS} walkable layers above one another")));
        }
        Ok(surface)
    }

    /// A copy of a whole field, with the columns of `part` taken from `patch`.
    ///
    /// The two must agree on the columns along both sides of the seam, so that connections stay whole.
    pub fn patched(&self, patch: &Self, part: CellRect) -> Result<Self> {
        let room = self.spans.len() + patch.spans.len();
        let (cells, spans) = (Vec::with_capacity(self.cells.len()), Vec::with_capacity(room));
        let (areas, ceilings) = (Vec::with_capacity(room), Vec::with_capacity(room));
        let mut result = Self { rect: self.rect, cells, spans, areas, ceilings };
        for z in part.z..part.z + part.depth {
            result.append(self, result.cells.len()..self.cell_index(part.x, z));
            let first = patch.cell_index(part.x, z);
            result.append(patch, first..first + part.width as usize);
        }
        result.append(self, result.cells.len()..self.cells.len());
        check_voxel_count(result.spans.len())?;
        Ok(result)
    }

    /// The spans of a column, lowest first. There are none outside the rectangle.
    pub fn column(&self, x: i32, z: i32) -> &[Span] {
        let CellRect { x: left, z: front, width, depth } = self.rect;
        let inside = (left..left + width).contains(&x) && (front..front + depth).contains(&z);
        if inside { &self.spans[span_range(self.cells[self.cell_index(x, z)])] } else { &[] }
    }

    /// The spans of a column that is in the rectangle, and their areas.
    pub fn column_with_areas(&mut self, x: i32, z: i32) -> (&[Span], &mut [u8]) {
        let range = span_range(self.cells[self.cell_index(x, z)]);
        (&self.spans[range.clone()], &mut self.areas[range])
    }

    /// Makes the spans unwalkable that are too deep to wade, and have nothing solid between them and the surface.
    pub fn close_under(&mut self, &Water { rect, level, lowest_wadeable, .. }: &Water) {
        for z in rect.z..rect.z + rect.depth {
            for x in rect.x..rect.x + rect.width {
                for index in span_range(self.cells[self.cell_index(x, z)]) {
                    if i32::from(self.spans[index].y) < lowest_wadeable && i32::from(self.ceilings[index]) >= level {
                        self.areas[index] = 0;
                    }
                }
            }
        }
    }

    pub fn walkable_count(&self) -> usize {
        self.areas.iter().filter(|&&area| area != 0).count()
    }

    /// How many stretches of one area the rows fall into. No partitioning by sweeps makes more regions than this.
    pub(super) fn run_count(&self) -> usize {
        const NOT_CONNECTED: u8 = 0x3f;
        let starts_run = |cell: usize, index: usize| {
            let west = self.spans[index].connections[0] & NOT_CONNECTED;
            let joined = west != NOT_CONNECTED
                && self.areas[span_range(self.cells[cell - 1]).start + usize::from(west)] == self.areas[index];
            self.areas[index] != 0 && !joined
        };
        (0..self.cells.len()).map(|cell| span_range(self.cells[cell]).filter(|&i| starts_run(cell, i)).count()).sum()
    }

    pub fn memory_bytes(&self) -> usize {
        self.cells.capacity() * size_of::<u32>()
            + self.spans.capacity() * size_of::<Span>()
            + self.areas.capacity()
            + self.ceilings.capacity() * size_of::<u16>()
    }

    pub(super) fn view(&mut self) -> SurfaceView {
        assert_eq!(self.rect, CellRect::whole(self.rect.width));
        let (cells, spans, areas) = (self.cells.as_ptr(), self.spans.as_mut_ptr(), self.areas.as_mut_ptr());
        SurfaceView { cells, spans, areas, width: self.rect.width, span_count: self.spans.len() as i32 }
    }

    fn cell_index(&self, x: i32, z: i32) -> usize {
        ((z - self.rect.z) * self.rect.width + x - self.rect.x) as usize
    }

    fn append(&mut self, from: &Self, columns: Range<usize>) {
        let cells = &from.cells[columns];
        let (Some(&first), Some(&last)) = (cells.first(), cells.last()) else { return };
        let spans = span_range(first).start..span_range(last).end;
        let shift = self.spans.len().wrapping_sub(spans.start) as u32;
        self.cells.extend(cells.iter().map(|cell| cell.wrapping_add(shift)));
        self.spans.extend_from_slice(&from.spans[spans.clone()]);
        self.areas.extend_from_slice(&from.areas[spans.clone()]);
        self.ceilings.extend_from_slice(&from.ceilings[spans]);
    }
}

pub(crate) fn check_voxel_count(walkable_voxels: usize) -> Result<()> {
    if walkable_voxels > MAX_WALKABLE_VOXELS {
        return Err(Error::limit(format!("it has over {MAX_WALKABLE_VOXELS} walkable voxels: lower tile_size")));
    }
    Ok(())
}

fn span_range(cell: u32) -> Range<usize> {
    let start = (cell & ((1 << INDEX_BITS) - 1)) as usize;
    start..start + (cell >> INDEX_BITS) as usize
}
