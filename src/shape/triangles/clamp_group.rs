//! Takes a group of clamps through a ground index in stages. No branch depends on a position, and each stage
//! prefetches what the next one reads.

use super::ground_index::{CellPoint, Content, GroundIndex};
use crate::bvh::{Block, Bvh};
use crate::shape::{CLAMP_GROUP_SIZE, ClampGroup};
use crate::util::bits::set_bits;
use crate::util::simd::Lanes;

/// How far one clamp has come.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    at: CellPoint<'a>,
    /// The cell's lanes that are still to be searched.
    lanes: u32,
    /// The block last searched, and its lanes that wait for the exact test.
    block: &'a Block,
    candidates: u32,
}

impl GroundIndex {
    #[inline(always)]
    pub(super) fn clamp_group<L: Lanes>(&self, bvh: &Bvh, group: &mut impl ClampGroup) {
        let idle = Cursor { at: CellPoint::default(), lanes: 0, block: &bvh.blocks()[0], candidates: 0 };
        let (mut cursors, count) = ([idle; CLAMP_GROUP_SIZE], group.len().min(CLAMP_GROUP_SIZE));
        for (clamp, cursor) in cursors[..count].iter_mut().enumerate() {
            cursor.at = self.locate(group.local(clamp).0);
            cursor.at.prefetch();
        }

        // A bit for each clamp with a block to search, and for each with a candidate to test.
        let (mut searching, mut testing): (u32, u32) = (0, 0);
        for (clamp, cursor) in cursors[..count].iter_mut().enumerate() {
            let Some(at) = self.resolve(cursor.at) else {
                group.finish_alone::<L>(clamp);
                continue;
            };
            (cursor.at, cursor.lanes) = (at, self.lanes::<L>(at, group.local(clamp).1.high));
            bvh.prefetch_block(at.hint(cursor.lanes));
            searching |= u32::from(cursor.lanes != 0) << clamp;
        }

        while searching | testing != 0 {
            let mut unfinished: u32 = 0;
            for clamp in set_bits::<CLAMP_GROUP_SIZE>(searching) {
                let (cursor, (_, ray, up)) = (&mut cursors[clamp], group.local(clamp));
                match self.take_first(cursor.at, &mut cursor.lanes) {
                    Content::More(next) => (cursor.at, cursor.lanes) = (next, self.lanes::<L>(next, ray.high)),
                    Content::Block(block) => {
                        cursor.block = &bvh.blocks()[block as usize];
                        cursor.candidates = ray.candidates::<L>(cursor.block, up);
                        testing |= u32::from(cursor.candidates != 0) << clamp;
                    }
                }
                unfinished |= u32::from(cursor.lanes != 0) << clamp;
            }

            for clamp in set_bits::<CLAMP_GROUP_SIZE>(std::mem::take(&mut testing)) {
                let cursor = &mut cursors[clamp];
                let lane = cursor.candidates.trailing_zeros() as usize & 7;
                cursor.candidates &= cursor.candidates - 1;
                group.propose(clamp, cursor.block.triangles[lane], cursor.block.corners(lane));
                testing |= u32::from(cursor.candidates != 0) << clamp;
                unfinished |= u32::from(cursor.lanes != 0) << clamp;
            }
            group.decide();

            searching = 0;
            for clamp in set_bits::<CLAMP_GROUP_SIZE>(unfinished & !testing) {
                let cursor = &mut cursors[clamp];
                let low: f32 = group.local(clamp).1.low(group.distance(clamp));
                cursor.lanes = self.reaching::<L>(cursor.at, cursor.lanes, low);
                bvh.prefetch_block(cursor.at.hint(cursor.lanes));
                searching |= u32::from(cursor.lanes != 0) << clamp;
            }
        }
    }
}
