//! Detour's queries. Positions are in Recast space, finite, and near enough to the origin to have a tile.

use std::ffi::c_void;
use std::marker::PhantomData;

use super::{Navmesh, memory};
use crate::tiles::RecastPoint;

/// Names a polygon until its navmesh next changes.
pub(crate) type PolygonRef = u64;

const BUFFER_TOO_SMALL: u32 = 1 << 4;
const OUT_OF_NODES: u32 = 1 << 5;
const PARTIAL_RESULT: u32 = 1 << 6;
/// About what Detour holds for each node of a search.
const NODE_BYTES: usize = 44;

/// Where a search may go, and at what price.
#[repr(C)]
pub(crate) struct Rules {
    pub excluded_areas: u64,
    /// At least 1, or Detour's estimates would be too high and its search would miss cheaper ways.
    pub costs: [f32; 64],
}

#[derive(Default)]
#[repr(C)]
pub(crate) struct PolygonView {
    corners: [RecastPoint; 6],
    corner_count: u32,
    pub area: u32,
    /// The id of the off-mesh link that the polygon stands for, or `u32::MAX`.
    pub link: u32,
}

impl PolygonView {
    pub fn corners(&self) -> &[RecastPoint] {
        &self.corners[..self.corner_count as usize]
    }
}

#[derive(Default)]
#[repr(C)]
pub(crate) struct RayResult {
    /// The polygon in which the ray ends.
    pub last: PolygonRef,
    /// Above 1 if nothing is in the way.
    pub fraction: f32,
    pub normal: [f32; 3],
}

/// Why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Finished,
    Unreachable,
    OutOfNodes,
}

unsafe extern "C" {
    fn underfoot_search_create() -> *mut c_void;
    fn underfoot_search_destroy(search: *mut c_void);
    fn underfoot_search_attach(search: *mut c_void, navmesh: *mut c_void, max_nodes: i32);
    fn underfoot_search_nearest(
        search: *mut c_void,
        rules: &Rules,
        centre: &RecastPoint,
        half_extents: &[f32; 3],
        point: &mut RecastPoint,
    ) -> PolygonRef;
    fn underfoot_search_closest_on(search: *mut c_void, polygon: PolygonRef, to: &RecastPoint, point: &mut RecastPoint);
    fn underfoot_search_describe(search: *mut c_void, polygon: PolygonRef, view: &mut PolygonView) -> bool;
    fn underfoot_search_corridor(
        search: *mut c_void,
        rules: &Rules,
        first: PolygonRef,
        last: PolygonRef,
        start: &RecastPoint,
        end: &RecastPoint,
        polygons: *mut PolygonRef,
        capacity: i32,
        count: &mut i32,
    ) -> u32;
    fn underfoot_search_corners(
        search: *mut c_void,
        corridor: *const PolygonRef,
        length: i32,
        start: &RecastPoint,
        end: &RecastPoint,
        split_at_areas: bool,
        corners: *mut RecastPoint,
        entered: *mut PolygonRef,
        capacity: i32,
        count: &mut i32,
    ) -> u32;
    fn underfoot_search_around(
        search: *mut c_void,
        rules: &Rules,
        first: PolygonRef,
        centre: &RecastPoint,
        radius: f32,
        polygons: *mut PolygonRef,
        capacity: i32,
        count: &mut i32,
    ) -> u32;
    fn underfoot_search_ray(
        search: *mut c_void,
        rules: &Rules,
        first: PolygonRef,
        start: &RecastPoint,
        end: &RecastPoint,
        polygons: *mut PolygonRef,
        capacity: i32,
        result: &mut RayResult,
    ) -> u32;
}

/// All that a search needs, allocated once and used by one thread at a time.
pub(crate) struct SearchMemory {
    query: *mut c_void,
    max_nodes: u16,
    polygons: Vec<PolygonRef>,
    corners: Vec<RecastPoint>,
    entered: Vec<PolygonRef>,
}

// SAFETY: Detour's query belongs to no thread.
unsafe impl Send for SearchMemory {}

impl SearchMemory {
    pub fn new(max_nodes: u16) -> Self {
        assert!(max_nodes >= 4, "Detour needs a hash table of a quarter of this size");
        memory::connect();
        let (polygons, corner_room) = (Vec::with_capacity(max_nodes.into()), usize::from(max_nodes) + 3);
        let (corners, entered) = (Vec::with_capacity(corner_room), Vec::with_capacity(corner_room));
        // SAFETY: attached to no navmesh, the query only allocates its nodes.
        let query = unsafe {
            let query = underfoot_search_create();
            underfoot_search_attach(query, std::ptr::null_mut(), max_nodes.into());
            query
        };
        Self { query, max_nodes, polygons, corners, entered }
    }

    pub fn attach<'a>(&'a mut self, navmesh: &'a Navmesh, rules: &'a Rules) -> Search<'a> {
        // SAFETY: only the `Search` uses the query, and that borrows the navmesh.
        unsafe { underfoot_search_attach(self.query, navmesh.handle, self.max_nodes.into()) };
        self.polygons.clear();
        Search { memory: self, rules, navmesh: PhantomData }
    }

    pub fn memory_bytes(max_nodes: u16) -> usize {
        usize::from(max_nodes) * (NODE_BYTES + 2 * size_of::<PolygonRef>() + size_of::<RecastPoint>())
    }
}

impl Drop for SearchMemory {
    fn drop(&mut self) {
        // SAFETY: the query is ours, and this is its last use.
        unsafe { underfoot_search_destroy(self.query) };
    }
}

/// Queries on one navmesh. Detour checks each ref that it is given.
pub(crate) struct Search<'a> {
    memory: &'a mut SearchMemory,
    rules: &'a Rules,
    navmesh: PhantomData<&'a Navmesh>,
}

impl Search<'_> {
    /// The nearest polygon whose nearest point is in the upright cylinder that fills the box, and that point.
    pub fn nearest(&self, centre: RecastPoint, half_extents: [f32; 3]) -> Option<(PolygonRef, RecastPoint)> {
        let mut point = centre;
        // SAFETY: the query is attached.
        let found =
            unsafe { underfoot_search_nearest(self.memory.query, self.rules, &centre, &half_extents, &mut point) };
        (found != 0).then_some((found, point))
    }

    /// The polygon's point that is nearest in plan, at the height of its detail.
    pub fn closest_on(&self, polygon: PolygonRef, position: RecastPoint) -> RecastPoint {
        let mut point = position;
        // SAFETY: the query is attached.
        unsafe { underfoot_search_closest_on(self.memory.query, polygon, &position, &mut point) };
        point
    }

    pub fn describe(&self, polygon: PolygonRef) -> Option<PolygonView> {
        let mut view = PolygonView::default();
        // SAFETY: the query is attached.
        unsafe { underfoot_search_describe(self.memory.query, polygon, &mut view) }.then_some(view)
    }

    /// What `find_corridor` or `find_around` found.
    pub fn polygons(&self) -> &[PolygonRef] {
        &self.memory.polygons
    }

    /// Finds a chain of polygons from one place to, or else towards, another. It measures between edges' midpoints.
    pub fn find_corridor(&mut self, start: (PolygonRef, RecastPoint), end: (PolygonRef, RecastPoint)) -> Ending {
        let (query, rules) = (self.memory.query, self.rules);
        // SAFETY: the query is attached, and `fill` gives the room.
        let status = self.fill(|polygons, capacity, count| unsafe {
            underfoot_search_corridor(query, rules, start.0, end.0, &start.1, &end.1, polygons, capacity, count)
        });
        match (status & PARTIAL_RESULT != 0, ran_out(status)) {
            (false, _) => Ending::Finished,
            (true, false) => Ending::Unreachable,
            (true, true) => Ending::OutOfNodes,
        }
    }

    /// Drops an off-mesh link at the end of the corridor, which nobody can stand on.
    pub fn trim_corridor(&mut self) {
        let last = self.polygons().last().and_then(|&polygon| self.describe(polygon));
        if last.is_some_and(|view| view.corners().len() < 3) {
            self.memory.polygons.pop();
        }
    }

    /// Finds the polygons that can be reached from a place without leaving a circle round it.
    pub fn find_around(&mut self, first: PolygonRef, centre: RecastPoint, radius: f32) -> Ending {
        let (query, rules) = (self.memory.query, self.rules);
        // SAFETY: the query is attached, and `fill` gives the room.
        let status = self.fill(|polygons, capacity, count| unsafe {
            underfoot_search_around(query, rules, first, &centre, radius, polygons, capacity, count)
        });
        if ran_out(status) { Ending::OutOfNodes } else { Ending::Finished }
    }

    /// Pulls the corridor tight. Gives false if that makes more corners than there are nodes.
    pub fn find_corners(&mut self, start: RecastPoint, end: RecastPoint, split_at_areas: bool) -> bool {
        let SearchMemory { query, polygons, corners, entered, max_nodes } = self.memory;
        let (length, capacity, mut count) = (polygons.len() as i32, i32::from(*max_nodes) + 3, 0);
        // SAFETY: the query is attached, both arrays have that capacity, and Detour writes `count` items of each.
        unsafe {
            let (corridor, points, refs) = (polygons.as_ptr(), corners.as_mut_ptr(), entered.as_mut_ptr());
            let status = underfoot_search_corners(
                *query,
                corridor,
                length,
                &start,
                &end,
                split_at_areas,
                points,
                refs,
                capacity,
                &mut count,
            );
            corners.set_len(count as usize);
            entered.set_len(count as usize);
            !ran_out(status)
        }
    }

    /// What `find_corners` found: each corner, and the polygon that the path enters there, or 0 at its end.
    pub fn corners(&self) -> impl ExactSizeIterator<Item = (RecastPoint, PolygonRef)> {
        self.memory.corners.iter().copied().zip(self.memory.entered.iter().copied())
    }

    /// Walks straight, in plan. Gives `None` if that crosses more polygons than there are nodes.
    pub fn cast_ray(&mut self, first: PolygonRef, start: RecastPoint, end: RecastPoint) -> Option<RayResult> {
        let (query, rules, mut result) = (self.memory.query, self.rules, RayResult::default());
        // SAFETY: the query is attached, and `fill` gives the room.
        let status = self.fill(|polygons, capacity, _| unsafe {
            underfoot_search_ray(query, rules, first, &start, &end, polygons, capacity, &mut result)
        });
        (!ran_out(status)).then_some(result)
    }

    /// `write` gets room for polygons and sets their count.
    fn fill(&mut self, write: impl FnOnce(*mut PolygonRef, i32, &mut i32) -> u32) -> u32 {
        let mut count = 0;
        let status = write(self.memory.polygons.as_mut_ptr(), self.memory.max_nodes.into(), &mut count);
        // SAFETY: Detour wrote that many, within the capacity.
        unsafe { self.memory.polygons.set_len(count as usize) };
        status
    }
}

fn ran_out(status: u32) -> bool {
    status & (OUT_OF_NODES | BUFFER_TOO_SMALL) != 0
}
