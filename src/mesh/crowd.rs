//! Batches of clamps on a bare mesh. A few dozen go through each stage together, with no branch that depends on the
//! position, and each stage prefetches what the next one reads.

use glam::Vec3;

use super::batch::Descent;
use super::ground::{Content, GroundIndex, Spot};
use super::search::{Placed, Search};
use super::{Mesh, QueryOptions};
use crate::bvh::{Block, Plumb};
use crate::geometry::{Hit, Line, PlumbLine};
use crate::util::bits::set_bits;
use crate::util::simd::{Kernel, Lanes};

/// Fewer clamps than this are quicker one by one.
pub(super) const LEAST_CROWD: usize = 8;
const GROUP: usize = 32;

pub(super) struct Crowd<'a, const Z_UP: bool> {
    pub mesh: &'a Mesh,
    pub ground: &'a GroundIndex,
    pub positions: &'a [[f32; 3]],
    pub descent: Descent,
    pub options: &'a QueryOptions<'a>,
    pub hits: &'a mut [Hit],
}

/// One clamp under way. Its best hit so far is in the caller's array.
#[derive(Clone, Copy)]
struct Member<'a> {
    origin: Vec3,
    spot: Spot<'a>,
    /// How far a hit may be and still count.
    distance: f32,
    /// The cell's lanes that are still to be searched.
    lanes: u32,
    /// The block last searched, and its lanes that wait for the exact test.
    block: &'a Block,
    candidates: u32,
}

/// One candidate for each of some members, in rows, so that the compiler runs the exact test on several at once.
struct Trials {
    count: usize,
    members: [u8; GROUP],
    triangles: [u32; GROUP],
    /// The origin, then the three corners.
    points: [[[f32; GROUP]; 3]; 4],
    /// Distance, height, normal, u and v. The distance is NaN unless the crossing is a plain one.
    results: [[f32; GROUP]; 7],
}

impl Trials {
    #[inline(always)]
    fn add(&mut self, index: usize, member: &mut Member<'_>) {
        let (at, lane) = (self.count % GROUP, member.candidates.trailing_zeros() as usize & 7);
        member.candidates &= member.candidates - 1;
        (self.members[at], self.triangles[at]) = (index as u8, member.block.triangles[lane]);
        let [a, b, c] = member.block.corners(lane);
        for (rows, [x, y, z]) in self.points.iter_mut().zip([member.origin.into(), a, b, c]) {
            (rows[0][at], rows[1][at], rows[2][at]) = (x, y, z);
        }
        self.count += 1;
    }

    #[inline(always)]
    fn point(&self, which: usize, at: usize) -> [f32; 3] {
        let [x, y, z] = &self.points[which];
        [x[at], y[at], z[at]]
    }

    #[inline(always)]
    fn run<const Z_UP: bool>(&mut self, mesh: &Mesh) {
        // Whole fours, or the compiler would leave a remainder to scalar code.
        for first in (0..self.count).step_by(4) {
            for lane in 0..4 {
                let at = (first & (GROUP - 4)) + lane;
                let line = PlumbLine::<Z_UP> { origin: self.point(0, at).into() };
                let (crossing, is_plain) =
                    line.cross_plainly(mesh.to_world([self.point(1, at), self.point(2, at), self.point(3, at)]));
                let Hit { distance, position, normal: [x, y, z], u, v, .. } = line.hit(&crossing, 0, 0);
                let height = position[PlumbLine::<Z_UP>::UP.index()];
                for (row, value) in
                    self.results.iter_mut().zip([if is_plain { distance } else { f32::NAN }, height, x, y, z, u, v])
                {
                    row[at] = value;
                }
            }
        }
    }
}

impl<const Z_UP: bool> Kernel for Crowd<'_, Z_UP> {
    /// Whether every position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let Self { mesh, ground, positions, descent, options, hits } = self;
        let (bvh, up) = (mesh.bvh(), PlumbLine::<Z_UP>::UP);
        let plumb_of = |member: &Member<'_>| Plumb::new(&PlumbLine::<Z_UP> { origin: member.origin });
        let idle = Member {
            origin: Vec3::ZERO,
            spot: Spot::default(),
            distance: 0.0,
            lanes: 0,
            block: &bvh.blocks()[0],
            candidates: 0,
        };
        let mut members = [idle; GROUP];
        let mut trials = Trials {
            count: 0,
            members: [0; GROUP],
            triangles: [0; GROUP],
            points: [[[0.0; GROUP]; 3]; 4],
            results: [[0.0; GROUP]; 7],
        };
        let is_choosy = options.judges_triangles();
        let mut all_valid = true;
        for (positions, hits) in positions.chunks(GROUP).zip(hits.chunks_mut(GROUP)) {
            for ((member, &position), hit) in members.iter_mut().zip(positions).zip(&mut *hits) {
                *hit = Hit::MISS;
                let Some(line) = descent.line::<Z_UP>(position) else {
                    (*member, all_valid) = (idle, false);
                    continue;
                };
                (member.origin, member.distance, member.spot) =
                    (line.origin, descent.length, ground.locate(line.horizontal()));
                member.spot.prefetch();
            }

            // A bit for each member with a block to search, and for each with a candidate to try.
            let (mut searching, mut trying) = (0, 0);
            for (index, (member, hit)) in members.iter_mut().zip(&mut *hits).enumerate() {
                let Some(spot) = ground.resolve(member.spot) else {
                    let mut search = Search::new(PlumbLine::<Z_UP> { origin: member.origin }, descent.length);
                    search.through_bvh_rarely::<L>(mesh, options);
                    *hit = search.hit;
                    continue;
                };
                (member.spot, member.lanes) = (spot, ground.lanes::<L>(spot, plumb_of(member).high));
                bvh.prefetch_block(spot.hint(member.lanes));
                searching |= u32::from(member.lanes != 0) << index;
            }

            while searching | trying != 0 {
                let mut unfinished = 0;
                for index in set_bits::<GROUP>(searching) {
                    let member = &mut members[index];
                    let plumb = plumb_of(member);
                    match ground.take_first(member.spot, &mut member.lanes) {
                        Content::More(next) => {
                            (member.spot, member.lanes) = (next, ground.lanes::<L>(next, plumb.high))
                        }
                        Content::Block(block) => {
                            member.block = &bvh.blocks()[block as usize];
                            member.candidates = plumb.candidates::<L>(member.block, up, plumb.low(member.distance));
                            trying |= u32::from(member.candidates != 0) << index;
                        }
                    }
                    unfinished |= u32::from(member.lanes != 0) << index;
                }

                trials.count = 0;
                for index in set_bits::<GROUP>(std::mem::take(&mut trying)) {
                    let member = &mut members[index];
                    trials.add(index, member);
                    trying |= u32::from(member.candidates != 0) << index;
                    unfinished |= u32::from(member.lanes != 0) << index;
                }
                trials.run::<Z_UP>(mesh);
                for at in 0..trials.count.min(GROUP) {
                    let (index, triangle) = (usize::from(trials.members[at]) % GROUP, trials.triangles[at]);
                    let (member, hit) = (&mut members[index], &mut hits[index]);
                    let [distance, height, x, y, z, u, v] = std::array::from_fn(|row| trials.results[row][at]);
                    if distance < member.distance && !is_choosy {
                        let mut position = member.origin.to_array();
                        position[up.index()] = height;
                        (*hit, member.distance) =
                            (Hit { object: 0, triangle, distance, position, normal: [x, y, z], u, v }, distance);
                    } else if distance <= member.distance || distance.is_nan() {
                        let corners = [trials.point(1, at), trials.point(2, at), trials.point(3, at)];
                        try_carefully::<Z_UP>(mesh, member, hit, (triangle, corners), options);
                    }
                }

                searching = 0;
                for index in set_bits::<GROUP>(unfinished & !trying) {
                    let member = &mut members[index];
                    member.lanes =
                        ground.reaching::<L>(member.spot, member.lanes, plumb_of(member).low(member.distance));
                    bvh.prefetch_block(member.spot.hint(member.lanes));
                    searching |= u32::from(member.lanes != 0) << index;
                }
            }
        }
        all_valid
    }
}

/// For a tie, a near miss, a graze or a query with options.
#[inline(never)]
fn try_carefully<const Z_UP: bool>(
    mesh: &Mesh,
    member: &mut Member<'_>,
    hit: &mut Hit,
    (triangle, corners): (u32, [[f32; 3]; 3]),
    options: &QueryOptions<'_>,
) {
    let mut search =
        Search::<_, true> { line: PlumbLine::<Z_UP> { origin: member.origin }, distance: member.distance, hit: *hit };
    member.distance = search.offer(mesh, triangle, corners, options);
    *hit = search.hit;
}
