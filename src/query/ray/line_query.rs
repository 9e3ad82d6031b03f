//! One line's search for its nearest triangle, or for any. Every path of a ray or a clamp ends here.

use crate::geometry::{Crossing, Hit, Line};
use crate::query::QueryOptions;
use crate::query::ranking::{beats, key_of};
use crate::scene::PlacedMesh;
use crate::shape::{Corners, Shape, with_shape};
use crate::util::simd::Lanes;

/// A line and its best hit so far. With `NEAREST` false, the first hit ends the search and only the fact of it is kept.
#[derive(Clone, Copy)]
pub(crate) struct LineQuery<R, const NEAREST: bool> {
    pub line: R,
    /// How far a hit may be and still count. Negative once the search is over.
    pub distance: f32,
    pub hit: Hit,
}

impl<R: Line, const NEAREST: bool> LineQuery<R, NEAREST> {
    #[inline(always)]
    pub fn new(line: R, max_distance: f32) -> Self {
        // `abs` turns -0.0 into 0.0, as limits are compared by their bits.
        Self { line, distance: max_distance.abs(), hit: Hit::MISS }
    }

    /// Tests one candidate, and returns the distance that is still of interest.
    #[inline(always)]
    pub fn offer(
        &mut self,
        placed: &impl PlacedMesh,
        triangle: u32,
        corners: Corners,
        options: &QueryOptions<'_>,
    ) -> f32 {
        if let Some(crossing) = self.line.cross(placed.to_world(corners)) {
            self.offer_crossing(placed, triangle, crossing, options);
        }
        self.distance
    }

    /// Keeps a crossing if it is the nearest so far and the options accept it.
    #[inline(always)]
    pub fn offer_crossing(
        &mut self,
        placed: &impl PlacedMesh,
        triangle: u32,
        crossing: Crossing,
        options: &QueryOptions<'_>,
    ) {
        let distance: f32 = self.line.distance(&crossing);
        if !beats(distance, (placed.id(), triangle), self.distance, || key_of(&self.hit)) {
            return;
        }
        let Some(crossing) = accepted(&self.line, placed, triangle, crossing, options) else { return };
        if NEAREST {
            (self.distance, self.hit) = (distance, Hit { distance, ..self.line.hit(&crossing, placed.id(), triangle) });
        } else {
            self.end_with_hit();
        }
    }

    /// Whether any triangle that the line crosses ends the search.
    #[inline(always)]
    pub fn takes_any_hit(options: &QueryOptions<'_>) -> bool {
        !NEAREST && !options.judges_triangles()
    }

    /// Only for a query that does not want the nearest hit.
    #[inline(always)]
    pub fn end_with_hit(&mut self) {
        (self.distance, self.hit.triangle) = (-1.0, 0);
    }

    /// Searches one mesh through its tree.
    #[inline(always)]
    pub fn through_tree<L: Lanes>(&mut self, placed: &impl PlacedMesh, options: &QueryOptions<'_>) {
        with_shape!(placed.mesh().shape(), shape => self.through_tree_of::<L>(shape, placed, options));
    }

    /// As `through_tree`, where the caller already knows the mesh's kind of shape.
    #[inline(always)]
    pub fn through_tree_of<L: Lanes>(
        &mut self,
        shape: &impl Shape,
        placed: &impl PlacedMesh,
        options: &QueryOptions<'_>,
    ) {
        if placed.is_round() {
            // It works on a copy, so that the usual path can keep this query in registers.
            *self = self.through_round(placed, options);
            return;
        }
        let is_sure_hit: bool = shape.cast_ray::<L, NEAREST>(
            &placed.local_ray(&self.line),
            (self.distance, Self::takes_any_hit(options)),
            #[inline(always)]
            |triangle, corners| self.offer(placed, triangle, corners, options),
        );
        if is_sure_hit {
            self.end_with_hit();
        }
    }

    /// Searches a round object.
    #[inline(never)]
    pub fn through_round(mut self, placed: &impl PlacedMesh, options: &QueryOptions<'_>) -> Self {
        for crossing in round_crossings(&self.line, placed) {
            self.offer_crossing(placed, 0, crossing, options);
        }
        self
    }

    /// As `through_tree`, but keeps the tree's code and stack out of a path that seldom needs them.
    #[inline(always)]
    pub fn through_tree_rarely<L: Lanes>(&mut self, placed: &impl PlacedMesh, options: &QueryOptions<'_>) {
        // It works on a copy, so that the usual path can keep this query in registers.
        let mut copy: Self = *self;
        L::out_of_line(
            #[inline(always)]
            || copy.through_tree::<L>(placed, options),
        );
        *self = copy;
    }
}

/// Where a line's forward half enters and leaves a round object.
pub(super) fn round_crossings<R: Line, P: PlacedMesh>(
    line: &R,
    placed: &P,
) -> impl Iterator<Item = Crossing> + use<R, P> {
    let both: Option<[Crossing; 2]> = placed.round_capsule().crossings(line.origin(), line.direction());
    let count: usize = both.map_or(0, |[enter, leave]| 1 + usize::from(enter.time < leave.time));
    both.into_iter().flatten().take(count).filter(|crossing| crossing.time >= 0.0)
}

/// The crossing with its normal turned outwards, if the options accept it.
#[inline(always)]
pub(super) fn accepted(
    line: &impl Line,
    placed: &impl PlacedMesh,
    triangle: u32,
    mut crossing: Crossing,
    options: &QueryOptions<'_>,
) -> Option<Crossing> {
    crossing.normal *= if placed.is_mirrored() { -1.0 } else { 1.0 };
    options.accepts(placed, triangle, || line.along(crossing.normal) > 0.0).then_some(crossing)
}
