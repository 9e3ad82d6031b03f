//! Batches of clamps on a bare mesh. A few dozen go through each stage together, with no branch that depends on the
//! position, and each stage prefetches what the next one reads.

use super::batch::Descent;
use super::ground::{Content, GroundIndex, Spot};
use super::search::Search;
use super::{Mesh, QueryOptions};
use crate::bvh::simd::{Kernel, Lanes};
use crate::bvh::{Plumb, lanes_of, set_bits};
use crate::geometry::{Hit, PlumbLine};

/// Fewer clamps than this are quicker one by one.
pub(super) const LEAST_CROWD: usize = 4;
const GROUP: usize = 32;

pub(super) struct Crowd<'a, const Z_UP: bool> {
    pub mesh: &'a Mesh,
    pub ground: &'a GroundIndex,
    pub positions: &'a [[f32; 3]],
    pub descent: Descent,
    pub options: &'a QueryOptions<'a>,
    pub hits: &'a mut [Hit],
}

#[derive(Clone, Copy)]
struct Member<'a, const Z_UP: bool> {
    search: Search<PlumbLine<Z_UP>, true>,
    plumb: Plumb,
    spot: Spot<'a>,
    /// The height below which nothing counts.
    low: f32,
    /// The cell's lanes that are still to be searched.
    lanes: u32,
    /// The block last searched, and its lanes that wait for the exact test.
    block: u32,
    candidates: u32,
}

impl<const Z_UP: bool> Kernel for Crowd<'_, Z_UP> {
    /// Whether every position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { mesh, ground, positions, descent, options, hits } = self;
        let (bvh, up) = (mesh.bvh(), PlumbLine::<Z_UP>::UP);
        let idle = Search::new(PlumbLine { origin: glam::Vec3::ZERO }, 0.0);
        let idle = Member {
            search: idle,
            plumb: Plumb::default(),
            spot: Spot::default(),
            low: 0.0,
            lanes: 0,
            block: 0,
            candidates: 0,
        };
        let mut members = [idle; GROUP];
        let mut all_valid = true;
        for (positions, hits) in positions.chunks(GROUP).zip(hits.chunks_mut(GROUP)) {
            for (member, &position) in members.iter_mut().zip(positions) {
                let Some(line) = descent.line::<Z_UP>(position) else {
                    (*member, all_valid) = (idle, false);
                    continue;
                };
                member.search.restart(line, descent.length);
                (member.plumb, member.spot) = (Plumb::new(&line), ground.locate(line.horizontal()));
                member.spot.prefetch();
            }

            let mut searching = 0;
            for (index, member) in members[..positions.len()].iter_mut().enumerate() {
                let Some(spot) = ground.resolve(member.spot) else {
                    member.search.through_bvh_rarely::<L>(mesh, options);
                    continue;
                };
                (member.spot, member.low) = (spot, member.plumb.low(descent.length));
                member.lanes = spot.lanes::<L>(member.low, member.plumb.high);
                bvh.prefetch_block(spot.hint(member.lanes));
                searching |= u32::from(member.lanes != 0) << index;
            }

            while searching != 0 {
                let mut testing = 0;
                for index in set_bits::<GROUP>(searching) {
                    let member = &mut members[index];
                    let lane = member.lanes.trailing_zeros() as usize & 7;
                    member.lanes &= member.lanes - 1;
                    match ground.content(member.spot, lane) {
                        Content::More(next) => {
                            (member.spot, member.lanes) = (next, next.lanes::<L>(member.low, member.plumb.high))
                        }
                        Content::Block(block) => {
                            member.block = block;
                            member.candidates =
                                member.plumb.candidates::<L>(&bvh.blocks()[block as usize], up, member.low);
                            testing |= u32::from(member.candidates != 0) << index;
                        }
                    }
                    searching ^= u32::from(member.lanes == 0) << index;
                }
                for index in set_bits::<GROUP>(testing) {
                    let member = &mut members[index];
                    let block = &bvh.blocks()[member.block as usize];
                    for lane in lanes_of(member.candidates) {
                        member.search.offer(mesh, block.triangles[lane], block.corners(lane), options);
                    }
                }
                for index in set_bits::<GROUP>(searching) {
                    let member = &mut members[index];
                    member.low = member.plumb.low(member.search.distance);
                    member.lanes &= member.spot.reaching::<L>(member.low);
                    bvh.prefetch_block(member.spot.hint(member.lanes));
                    searching ^= u32::from(member.lanes == 0) << index;
                }
            }

            for (member, hit) in members.iter().zip(hits) {
                *hit = member.search.hit();
            }
        }
        all_valid
    }
}
