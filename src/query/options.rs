//! What a query may hit, and the one place where culling and the filter are applied.

use std::fmt;

use crate::error::{Error, Result};
use crate::scene::{Instance, PlacedMesh};
use crate::util::filter_guard::as_filter;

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
    /// Empty, or one id for each element of the batch, which that element skips too. A bare mesh ignores it.
    pub ignore_objects: &'a [u64],
    /// Lets a sweep leave what it starts in, as a camera needs. What holds its centre does not stop it, and what it only
    /// reaches into stops it only from going deeper, at distance 0.
    pub leave_start: bool,
    /// Skips the objects that are for queries only, and so are not part of any navmesh.
    pub(crate) only_ground: bool,
    /// In a world, gives a clamp on a heightfield the very bits of its ray, to compare with those of other exact tests.
    pub(crate) exact_clamps: bool,
}

impl Default for QueryOptions<'_> {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl fmt::Debug for QueryOptions<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("QueryOptions");
        fields.field("layer_mask", &self.layer_mask).field("cull_back_faces", &self.cull_back_faces);
        fields.field("ignore_object", &self.ignore_object).field("filter", &self.filter.map(|_| ..));
        fields.field("ignore_objects", &self.ignore_objects).field("leave_start", &self.leave_start).finish()
    }
}

impl QueryOptions<'_> {
    pub(crate) const DEFAULT: Self = Self {
        layer_mask: u32::MAX,
        cull_back_faces: false,
        ignore_object: None,
        filter: None,
        ignore_objects: &[],
        leave_start: false,
        only_ground: false,
        exact_clamps: false,
    };

    /// Checks that the options suit a batch of this many elements.
    #[inline(always)]
    pub(crate) fn check_count(&self, count: usize) -> Result<()> {
        if self.ignore_objects.is_empty() || self.ignore_objects.len() == count {
            Ok(())
        } else {
            Err(Error::invalid("ignore_objects and the input array differ in length"))
        }
    }

    /// The options for one element of a batch. It skips every id that is left in `ignore_objects`.
    #[inline(always)]
    pub(crate) fn of_element(&self, index: usize) -> Self {
        self.of_elements(index, 1)
    }

    /// The options for some of a batch's elements. Until they are narrowed to one, they skip what any of those skips.
    #[inline(always)]
    pub(crate) fn of_elements(&self, first: usize, count: usize) -> Self {
        Self { ignore_objects: self.ignore_objects.get(first..first + count).unwrap_or_default(), ..*self }
    }

    /// Whether a triangle that is hit may still be skipped.
    #[inline(always)]
    pub(crate) fn judges_triangles(&self) -> bool {
        self.cull_back_faces || self.filter.is_some()
    }

    /// Whether one element's query may look at an object at all.
    #[inline(always)]
    pub(super) fn sees(&self, instance: &Instance) -> bool {
        instance.layers & self.layer_mask != 0
            && (!self.only_ground || instance.role.is_ground)
            && self.ignore_object != Some(instance.id)
            && self.ignore_objects.iter().all(|&ignored| ignored != instance.id)
    }

    /// Whether a triangle that the query meets counts. Ask this last, since it may run the host's filter.
    #[inline(always)]
    pub(super) fn accepts(
        &self,
        placed: &impl PlacedMesh,
        triangle: u32,
        is_from_behind: impl FnOnce() -> bool,
    ) -> bool {
        !(self.cull_back_faces && is_from_behind())
            && self.filter.is_none_or(|filter| call_filter(filter, placed.id(), triangle, placed.area_of(triangle)))
    }
}

#[inline(never)]
fn call_filter(filter: Filter<'_>, object: u64, triangle: u32, area: u8) -> bool {
    as_filter(|| filter(object, triangle, area))
}
