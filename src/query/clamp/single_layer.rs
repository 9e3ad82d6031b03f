//! A group of clamps on a shape that a vertical line crosses at most once, such as a heightfield. Each clamp has one
//! candidate, so nearly all the work is done on several at once.

use glam::DVec2;

use super::group::{Crossings, Lines};
use crate::geometry::{Hit, Line};
use crate::query::QueryOptions;
use crate::scene::PlacedMesh;
use crate::shape::{CLAMP_GROUP_SIZE as GROUP, Shape, TriangleRows};
use crate::util::bits::set_bits;
use crate::util::simd::Lanes;

/// Working memory, which is set up once for all the groups of a batch.
pub(super) struct SingleLayer {
    points: [[f64; GROUP]; 2],
    triangles: TriangleRows,
    crossings: Crossings,
}

impl SingleLayer {
    pub const EMPTY: Self =
        Self { points: [[0.0; GROUP]; 2], triangles: TriangleRows::EMPTY, crossings: Crossings::EMPTY };

    /// Searches the shape for the clamps whose bits are set in `chosen`. They must have no hit yet.
    #[inline(always)]
    pub fn clamp<L: Lanes, const Z_UP: bool>(
        &mut self,
        (placed, shape): (&impl PlacedMesh, &impl Shape),
        (lines, hits, chosen): (&mut Lines<Z_UP>, &mut [Hit], u32),
        options: &QueryOptions<'_>,
    ) {
        for at in 0..GROUP {
            let DVec2 { x, y } = placed.local_plan(lines.line(at).origin());
            (self.points[0][at], self.points[1][at]) = (x, y);
        }
        shape.triangles_under(&self.points, &mut self.triangles);
        self.crossings.test::<Z_UP>((&lines.origins, &self.triangles, hits.len()), placed);

        // A bit for each clamp that has a triangle and crosses it plainly, and for each whose crossing is within reach.
        let (mut plain, mut within): (u32, u32) = (0, 0);
        for eighth in 0..GROUP / 8 {
            let distances = L::load(&self.crossings.distances.as_chunks().0[eighth]);
            let missing: u32 = L::top_bits(&self.triangles.indices.as_chunks().0[eighth]);
            plain |= (distances.le(distances) & !missing) << (8 * eighth);
            within |= distances.le(L::load(&lines.distances.as_chunks().0[eighth])) << (8 * eighth);
        }
        let settled: u32 = if options.judges_triangles() { plain & !within } else { plain };
        for at in set_bits::<GROUP>(chosen & settled & within) {
            hits[at] = self.crossings.hit(at, lines.line(at), placed.id(), self.triangles.indices[at]);
            lines.distances[at] = self.crossings.distances[at];
        }
        for at in set_bits::<GROUP>(chosen & !settled) {
            lines.resume(
                at,
                &mut hits[at],
                #[inline(always)]
                |query| query.through_mesh_out_of_line::<L>(placed, options),
            );
        }
    }
}
