//! The seam between queries and geometry. Queries and tile cutting see a mesh only through [`Shape`].
//!
//! Each kind of shape has a folder here, a variant of [`AnyShape`] and an arm in [`with_shape`].

mod clamp_group;
mod facet;
mod heightfield;
mod triangles;

use glam::{DVec2, DVec3, Vec3};

use crate::bvh::{Block, Bvh, BvhBox, Node, TraversalRay, VerticalRay};
use crate::error::Result;
use crate::geometry::{Aabb, UpAxis};
use crate::util::bits::lanes_of;
use crate::util::simd::{Lanes, Portable};
pub(crate) use clamp_group::{CLAMP_GROUP_SIZE, ClampGroup, LocalClamp, TriangleRows};
pub(crate) use facet::{Facets, LookupRows, Split};
pub use heightfield::{Diagonal, GridRect};
pub(crate) use heightfield::{Heightfield, SampleGrid};
pub(crate) use triangles::TriangleMesh;

/// A triangle's corners in its mesh's own space.
pub(crate) type Corners = [[f32; 3]; 3];

#[inline(always)]
pub(crate) fn in_f64([a, b, c]: Corners) -> [DVec3; 3] {
    [Vec3::from(a).as_dvec3(), Vec3::from(b).as_dvec3(), Vec3::from(c).as_dvec3()]
}

/// All of a shape's vertices, and each triangle's indices into them.
pub(crate) type Arrays = (Vec<[f32; 3]>, Vec<[u32; 3]>);

/// A shape of any kind.
pub(crate) enum AnyShape {
    Triangles(TriangleMesh),
    Heightfield(Heightfield),
}

/// Evaluates an expression with `$shape` bound to whichever kind an [`AnyShape`] holds. The expression is compiled once
/// for each kind, so that no inner loop has to ask.
macro_rules! with_shape {
    ($any:expr, $shape:ident => $body:expr) => {
        match $any {
            $crate::shape::AnyShape::Triangles($shape) => $body,
            $crate::shape::AnyShape::Heightfield($shape) => $body,
        }
    };
}
pub(crate) use with_shape;

/// Geometry in its own space. A shape only proposes triangles: it may offer some that a query misses, but it must offer
/// every one that the query hits. It never offers a triangle with no area.
///
/// The methods with a body are fast paths. A new kind of shape gives right answers without them.
pub(crate) trait Shape: Sized {
    /// Holds every triangle that has an area. It may be empty if none has.
    fn bounds(&self) -> &Aabb;
    fn triangle_count(&self) -> usize;
    fn vertex_indices(&self, triangle: u32) -> [u32; 3];
    /// No shape keeps its arrays as they were given, so it makes them anew.
    fn arrays(&self) -> Result<Arrays>;
    /// The memory that the shape holds outside its own struct.
    fn memory_bytes(&self) -> usize;
    /// The tree's boxes down to `max_depth`, each before those inside it.
    fn boxes(&self, max_depth: u32) -> Vec<BvhBox>;

    /// Visits blocks of triangles, roughly nearest first if `SORTED` is set.
    ///
    /// `enter` gives a distance to each of a node's boxes, and a mask of those within the limit. `visit` takes a block
    /// and the limit, and returns the new limit, or a negative one to stop. `reach` gives a box that holds all that the
    /// query can meet, for a shape that can go straight there.
    fn walk<L: Lanes, const SORTED: bool>(
        &self,
        limit: f32,
        reach: impl FnOnce() -> Aabb,
        enter: impl Fn(&Node, L) -> (L, u32),
        visit: impl FnMut(&Block, f32) -> f32,
    );

    /// Visits the triangles in the boxes that `keep` picks with a bit each, until `visit` returns false.
    fn for_each_triangle(&self, keep: impl FnMut(&Node) -> u32, visit: impl FnMut(u32, Corners) -> bool);

    /// Appends the triangles of `for_each_triangle` to an empty list, in the order of their indices.
    fn list_triangles(&self, keep: impl FnMut(&Node) -> u32, list: &mut Vec<(u32, Corners)>) {
        // Small keys sort much faster than whole triangles.
        let (mut keys, mut found) = (Vec::<u64>::new(), Vec::<Corners>::new());
        self.for_each_triangle(keep, |triangle, corners| {
            keys.push(u64::from(triangle) << 32 | found.len() as u64);
            found.push(corners);
            true
        });
        keys.sort_unstable();
        list.extend(keys.iter().map(|&key| ((key >> 32) as u32, found[key as u32 as usize])));
    }

    /// Offers each triangle that a ray may cross within `distance`. `visit` returns the world distance that is still
    /// of interest, or a negative one to stop. With `takes_any_hit`, the shape may instead stop at a triangle that the ray
    /// is sure to cross, and give true.
    #[inline(always)]
    fn cast_ray<L: Lanes, const SORTED: bool>(
        &self,
        ray: &TraversalRay,
        (distance, takes_any_hit): (f32, bool),
        visit: impl FnMut(u32, Corners) -> f32,
    ) -> bool {
        walk_along::<L, SORTED>(self, ray, (distance, takes_any_hit), visit)
    }

    /// Asks for the memory near the origin of a ray that a batch will soon cast alone. Any numbers will do.
    #[inline(always)]
    fn prefetch_ray(&self, _origin: [f32; 3]) {}

    /// The tree that a ray stream can step through, if the shape has one in memory.
    #[inline(always)]
    fn stream_tree(&self) -> Option<&Bvh> {
        None
    }

    /// How far a transform's rounding may move a corner before `cast_down` could miss it. `None` if the shape has no
    /// `cast_down`.
    fn cast_down_tolerance(&self) -> Option<f32> {
        None
    }

    /// As `cast_ray`, for a ray straight down through a point in plan, without walking a tree. Gives false if it has
    /// no quick way at that point, and has then offered nothing.
    #[inline(always)]
    fn cast_down<L: Lanes>(
        &self,
        _: (DVec2, &VerticalRay, UpAxis),
        _distance: f32,
        _visit: impl FnMut(u32, Corners) -> f32,
    ) -> bool {
        false
    }

    /// Whether a vertical line crosses the shape at most once. Such a shape has `facet_under` and `facets_under`.
    #[inline(always)]
    fn is_single_layer(&self) -> bool {
        false
    }

    /// In a single layer, the triangle that is most likely under a point in plan. It is in the first lane.
    #[inline(always)]
    fn facet_under(&self, _: Split<[f32; 2]>) -> Option<Facets<Portable>> {
        None
    }

    /// As `facet_under`, for the first so many eighths of a group. The closures take an eighth's number.
    #[inline(always)]
    fn facets_under<'a, L: Lanes>(
        &'a self,
        _eighths: (usize, &mut LookupRows<'a>),
        _points: impl Fn(usize) -> [Split<L>; 2],
        _visit: impl FnMut(usize, Facets<L>),
    ) {
    }

    /// Asks for the triangles that `cast_down` is likeliest to read, for a clamp that has no others to work on meanwhile.
    #[inline(always)]
    fn prefetch_guess(&self, _: DVec2) {}

    /// Asks for the memory that `cast_down` reads first.
    #[inline(always)]
    fn prefetch_cell(&self, _: DVec2) {}

    /// Asks for the memory that `cast_down` reads next, once that of `prefetch_cell` has come.
    #[inline(always)]
    fn prefetch_triangles<L: Lanes>(&self, _: DVec2, _: &VerticalRay) {}

    /// Finds the candidates of a group of clamps in the shape's own space.
    #[inline(always)]
    fn clamp_group<L: Lanes>(&self, group: &mut impl ClampGroup) {
        (0..group.len()).for_each(
            #[inline(always)]
            |clamp| group.finish_alone::<L>(clamp),
        );
    }

    /// The part of `memory_bytes` that only serves clamps.
    fn ground_index_bytes(&self) -> usize {
        0
    }
}

/// The way to cast a ray that suits any shape.
#[inline(always)]
fn walk_along<L: Lanes, const SORTED: bool>(
    shape: &impl Shape,
    ray: &TraversalRay,
    (distance, takes_any_hit): (f32, bool),
    mut visit: impl FnMut(u32, Corners) -> f32,
) -> bool {
    let (boxes, mut is_sure_hit) = (ray.box_test::<L>(), false);
    shape.walk::<L, SORTED>(
        ray.time(distance),
        || *shape.bounds(),
        #[inline(always)]
        |node, limit| boxes.enter(node, limit),
        #[inline(always)]
        |block, limit| {
            // Hiding the ray stops the compiler from preparing this test for rays that never reach a block.
            let (candidates, visit) = (std::hint::black_box(ray).candidates::<L>(block, limit), &mut visit);
            if candidates.lanes == 0 {
                return limit;
            }
            if takes_any_hit && candidates.has_sure_hit {
                is_sure_hit = true;
                return -1.0;
            }
            L::out_of_line(
                #[inline(always)]
                move || offer_lanes(block, candidates.lanes, ray, limit, visit),
            )
        },
    );
    is_sure_hit
}

/// Offers some triangles of a block. Takes the ray's time limit and returns it anew, or a negative one to stop.
#[inline(always)]
fn offer_lanes(
    block: &Block,
    lanes: u32,
    ray: &TraversalRay,
    mut limit: f32,
    visit: &mut impl FnMut(u32, Corners) -> f32,
) -> f32 {
    for lane in lanes_of(lanes) {
        let distance: f32 = visit(block.triangles[lane], block.corners(lane));
        if distance < 0.0 {
            return distance;
        }
        limit = ray.time(distance);
    }
    limit
}
