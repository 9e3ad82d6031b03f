//! Options for building a mesh and for querying one.

use crate::geometry::UpAxis;
use crate::util::filter_guard::as_filter;

/// How to build a mesh.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MeshOptions {
    /// Which way is up in the mesh's own space. Vertices are never converted.
    pub up_axis: UpAxis,
    /// Whether to build the index that makes clamps several times faster. Answers are the same without it.
    pub ground_index: bool,
}

impl Default for MeshOptions {
    fn default() -> Self {
        Self { up_axis: UpAxis::Y, ground_index: true }
    }
}

/// Takes an object's id, a triangle's index and its area, and says whether the triangle counts.
pub type Filter<'a> = &'a dyn Fn(u64, u32, u8) -> bool;

/// What a query may hit.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct QueryOptions<'a> {
    /// Only objects with one of these layers. A bare mesh has no layers and ignores it.
    pub layer_mask: u32,
    /// Skips triangles that are met from behind.
    pub cull_back_faces: bool,
    /// Skips one object, such as the caller's own body. A bare mesh ignores it.
    pub ignore_object: Option<u64>,
    /// Called in no set order, maybe more than once for a triangle. It may use meshes, but no world or navigator.
    pub filter: Option<Filter<'a>>,
}

impl Default for QueryOptions<'_> {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl QueryOptions<'_> {
    pub(crate) const DEFAULT: Self =
        Self { layer_mask: u32::MAX, cull_back_faces: false, ignore_object: None, filter: None };

    /// Whether a triangle that is hit may still be skipped.
    #[inline(always)]
    pub(crate) fn judges_triangles(&self) -> bool {
        self.cull_back_faces || self.filter.is_some()
    }

    /// Asks the filter, if there is one.
    #[inline(always)]
    pub(crate) fn passes_filter(&self, object: u64, triangle: u32, area: impl FnOnce() -> u8) -> bool {
        self.filter.is_none_or(|filter| call_filter(filter, object, triangle, area()))
    }
}

#[inline(never)]
fn call_filter(filter: Filter<'_>, object: u64, triangle: u32, area: u8) -> bool {
    as_filter(|| filter(object, triangle, area))
}
