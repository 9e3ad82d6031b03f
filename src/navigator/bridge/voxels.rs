//! Recast's heightfield: the solid spans of each column of a square field.

use std::ffi::c_void;
use std::ptr;

use super::{Window, memory};

/// Voxels from the bottom of a field to its top, as Recast's 13 bits allow. Geometry is cut off at both.
pub(crate) const FIELD_HEIGHT: u32 = 8190;

unsafe extern "C" {
    fn underfoot_voxels_create(width: i32) -> *mut c_void;
    fn underfoot_voxels_destroy(voxels: *mut c_void);
    fn underfoot_voxels_rasterize(voxels: *mut c_void, corners: *const f32, areas: *const u8, count: i32, climb: i32);
    fn underfoot_voxels_save(voxels: *mut c_void, starts: *mut u32, spans: *mut u32);
    fn underfoot_voxels_load(voxels: *mut c_void, window: *const Window, starts: *const u32, spans: *const u32);
}

pub(crate) struct Voxels {
    pub(super) field: *mut c_void,
    pub(super) width: i32,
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

    /// Corners are in cells and finite, with x and z near the field. Spans merge in order, so the order matters.
    pub fn rasterize(&mut self, triangles: &[[[f32; 3]; 3]], areas: &[u8], climb: i32) {
        const BATCH: usize = 1 << 24;
        assert_eq!(triangles.len(), areas.len());
        for (triangles, areas) in triangles.chunks(BATCH).zip(areas.chunks(BATCH)) {
            let (corners, count) = (triangles.as_ptr().cast(), areas.len() as i32);
            // SAFETY: both arrays hold `count` items, and Recast's indices into a batch fit an int.
            unsafe { underfoot_voxels_rasterize(self.field, corners, areas.as_ptr(), count, climb) };
        }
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

    /// Adds the saved spans that lie in a window.
    pub fn load(&mut self, saved: &SavedVoxels, window: Window) {
        assert!(saved.starts.len() == self.columns() + 1 && window.lies_in(self.width));
        // SAFETY: the spans came from a field of this size, and the window is in it.
        unsafe { underfoot_voxels_load(self.field, &window, saved.starts.as_ptr(), saved.spans.as_ptr()) };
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
