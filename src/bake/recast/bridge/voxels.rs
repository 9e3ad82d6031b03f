//! Recast's heightfield: the solid spans of each column of a square field.

use std::ffi::c_void;
use std::ptr;

use super::{CellRect, memory};

/// Voxels from the bottom of a field to its top, as Recast's 13 bits allow. Geometry is cut off at both.
pub(crate) const FIELD_HEIGHT: u32 = 8190;

unsafe extern "C" {
    fn underfoot_voxels_create(width: i32) -> *mut c_void;
    fn underfoot_voxels_destroy(voxels: *mut c_void);
    fn underfoot_voxels_add(voxels: *mut c_void, solids: *const Solid, count: usize, climb: i32);
    fn underfoot_voxels_add_water(voxels: *mut c_void, water: *const Water, climb: i32);
    fn underfoot_voxels_save(voxels: *mut c_void, starts: *mut u32, spans: *mut u32);
    fn underfoot_voxels_load(voxels: *mut c_void, rect: *const CellRect, starts: *const u32, spans: *const u32);
}

pub(crate) struct Voxels {
    pub(super) field: *mut c_void,
    width: i32,
}

/// The voxels that one triangle fills in one column.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub(crate) struct Solid {
    /// x and z.
    column: [u16; 2],
    span: u32,
}

impl Solid {
    /// The top is above the bottom, and at most one above `FIELD_HEIGHT`.
    pub fn new(column: [u16; 2], bottom: u32, top: u32, area: u8) -> Self {
        Self { column, span: bottom | top << 13 | u32::from(area) << 26 }
    }
}

/// A water surface, in cells and voxels.
#[repr(C)]
pub(crate) struct Water {
    pub rect: CellRect,
    /// From 0 to `FIELD_HEIGHT`.
    pub level: i32,
    /// Where a swimmer's feet are, from 0 to `level`.
    pub feet: i32,
    /// The lowest floor under it that the agent walks on.
    pub lowest_wadeable: i32,
    pub area: i32,
}

/// A packed copy of a field.
pub(crate) struct SavedVoxels {
    starts: Vec<u32>,
    spans: Vec<u32>,
}

impl Voxels {
    pub fn new(width: i32) -> Self {
        assert!((1..1 << 13).contains(&width));
        memory::connect();
        // SAFETY: the count of columns fits an int.
        Self { field: unsafe { underfoot_voxels_create(width) }, width }
    }

    pub fn width(&self) -> i32 {
        self.width
    }

    /// Merges spans into their columns, in order. Where two tops are within `climb`, the higher area number wins.
    pub fn add(&mut self, solids: &[Solid], climb: i32) {
        assert!(
            solids.iter().fold(0, |most, solid| most.max(solid.column[0]).max(solid.column[1])) < self.width as u16
        );
        // SAFETY: every column is in the field.
        unsafe { underfoot_voxels_add(self.field, solids.as_ptr(), solids.len(), climb) };
    }

    /// Adds a water surface in the columns where it cannot be waded.
    pub fn add_water(&mut self, water: &Water, climb: i32) {
        assert!(water.rect.lies_in(self.width));
        // SAFETY: the rectangle is in the field.
        unsafe { underfoot_voxels_add_water(self.field, water, climb) };
    }

    pub fn save(&self) -> SavedVoxels {
        let mut starts = vec![0; self.columns() + 1];
        // SAFETY: there is a start for each column and one more, and the first call counts the spans for the second.
        unsafe {
            underfoot_voxels_save(self.field, starts.as_mut_ptr(), ptr::null_mut());
            let mut spans = vec![0; starts[self.columns()] as usize];
            underfoot_voxels_save(self.field, starts.as_mut_ptr(), spans.as_mut_ptr());
            SavedVoxels { starts, spans }
        }
    }

    /// Adds the saved spans that lie in a rectangle.
    pub fn load(&mut self, saved: &SavedVoxels, rect: CellRect) {
        assert!(saved.starts.len() == self.columns() + 1 && rect.lies_in(self.width));
        // SAFETY: the spans came from a field of this size, and the rectangle is in it.
        unsafe { underfoot_voxels_load(self.field, &rect, saved.starts.as_ptr(), saved.spans.as_ptr()) };
    }

    fn columns(&self) -> usize {
        (self.width * self.width) as usize
    }
}

impl Drop for Voxels {
    fn drop(&mut self) {
        // SAFETY: the field is ours, and this is its last use.
        unsafe { underfoot_voxels_destroy(self.field) };
    }
}

impl SavedVoxels {
    pub fn memory_bytes(&self) -> usize {
        (self.starts.len() + self.spans.len()) * size_of::<u32>()
    }
}
