//! Which faces meet at each edge, once vertices in one place are one.

use std::ops::Range;

use glam::Vec3;

use crate::error::Result;
use crate::util::storage::{filled_vec, large_vec, push};

const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
const FEW: usize = 12;

/// The triangles, with each vertex replaced by the first that has its position.
pub(super) fn welded(
    positions: &[[f32; 3]],
    triangles: impl ExactSizeIterator<Item = [u32; 3]>,
) -> Result<Vec<[u32; 3]>> {
    let bits: u32 = (2 * positions.len()).next_power_of_two().ilog2();
    let mut table: Vec<u32> = filled_vec(1 << bits, u32::MAX)?;
    let mut first: Vec<u32> = large_vec(positions.len())?;
    for (vertex, position) in (0..).zip(positions) {
        // Adding zero turns -0 into 0.
        let coordinates: [f32; 3] = (Vec3::from(*position) + Vec3::ZERO).into();
        let mix = |hash: u64, at: &f32| (hash.rotate_left(29) ^ u64::from(at.to_bits())).wrapping_mul(GOLDEN_RATIO);
        let mut slot = (coordinates.iter().fold(0, mix) >> (64 - bits)) as usize;
        while positions.get(table[slot] as usize).is_some_and(|other| other != position) {
            slot = (slot + 1) & (table.len() - 1);
        }
        table[slot] = table[slot].min(vertex);
        first.push(table[slot]);
    }
    drop(table);
    let mut faces: Vec<[u32; 3]> = large_vec(triangles.len())?;
    faces.extend(triangles.map(|[a, b, c]| [first[a as usize], first[b as usize], first[c as usize]]));
    Ok(faces)
}

/// A face with a vertex twice has no edges that count.
pub(super) fn is_collapsed([a, b, c]: [u32; 3]) -> bool {
    (a == b) | (b == c) | (c == a)
}

/// One face's side of an edge: the edge's higher vertex, the face, and whether the face runs towards that vertex.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct HalfEdge(u64);

impl HalfEdge {
    fn high(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn face(self) -> u32 {
        self.0 as u32 >> 1
    }

    pub fn rises(self) -> bool {
        self.0 & 1 != 0
    }
}

pub(super) struct Edges {
    /// By their lower vertex, and then by their higher.
    halves: Vec<HalfEdge>,
    /// Where those of each lower vertex end.
    ends: Vec<u32>,
    /// The lower vertices of the rim, each with its halves.
    uneven: Vec<(u32, Range<usize>)>,
}

/// Sorts the halves of one vertex, and gives whether each has another that runs against it. A sum of hashes tells, as
/// a mistake would only leave a crack unmended.
#[inline]
fn sort_and_cancel(halves: &mut [HalfEdge]) -> bool {
    let mut sum: u64 = 0;
    let mut add = |half: HalfEdge| {
        // Products alone are too nearly linear: vertices 1 and 4 would cancel 2 and 3.
        let mixed: u64 = u64::from(half.high()).wrapping_mul(GOLDEN_RATIO);
        let mixed: u64 = (mixed ^ mixed >> 29).wrapping_mul(GOLDEN_RATIO);
        let hash: u64 = (mixed ^ mixed >> 32) | 1;
        sum = sum.wrapping_add(if half.rises() { hash } else { hash.wrapping_neg() });
    };
    if halves.len() > FEW {
        halves.iter().copied().for_each(add);
        halves.sort_unstable();
    } else {
        // Counting the lower ones takes no branch, and most vertices have only a few.
        let few: [HalfEdge; FEW] =
            std::array::from_fn(|index| halves.get(index).copied().unwrap_or(HalfEdge(u64::MAX)));
        // They come in the order of their faces, and a vertex has at most 28 bits.
        let keys: [u32; FEW] = std::array::from_fn(|index| few[index].high() << 4 | index as u32);
        for (&half, key) in few[..halves.len()].iter().zip(keys) {
            halves[keys.iter().map(|&other| u32::from(other < key)).sum::<u32>() as usize] = half;
            add(half);
        }
    }
    sum == 0
}

impl Edges {
    pub fn new(faces: &[[u32; 3]], vertex_count: usize) -> Result<Self> {
        let proper = || (0_u64..).zip(faces).filter(|&(_, &face)| !is_collapsed(face));
        let mut ends: Vec<u32> = filled_vec(vertex_count, 0)?;
        for (_, &[a, b, c]) in proper() {
            [a.min(b), b.min(c), c.min(a)].into_iter().for_each(|low| ends[low as usize] += 1);
        }
        let count: u32 = ends.iter_mut().fold(0, |start, end| start + std::mem::replace(end, start));
        let mut halves: Vec<HalfEdge> = filled_vec(count as usize, HalfEdge(0))?;
        for (face, &[a, b, c]) in proper() {
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let end: &mut u32 = &mut ends[from.min(to) as usize];
                halves[*end as usize] = HalfEdge(u64::from(from.max(to)) << 32 | face << 1 | u64::from(from < to));
                *end += 1;
            }
        }
        let (mut start, mut uneven): (usize, Vec<(u32, Range<usize>)>) = (0, Vec::new());
        for (low, &end) in (0..).zip(&ends) {
            let part: Range<usize> = std::mem::replace(&mut start, end as usize)..end as usize;
            if !sort_and_cancel(&mut halves[part.clone()]) {
                push(&mut uneven, (low, part))?;
            }
        }
        Ok(Self { halves, ends, uneven })
    }

    /// Visits each edge's lower and higher vertex, and its halves.
    #[inline]
    pub fn for_each<'a>(&'a self, mut visit: impl FnMut([u32; 2], &'a [HalfEdge]) -> Result<()>) -> Result<()> {
        let mut start: usize = 0;
        for (low, &end) in (0..).zip(&self.ends) {
            let of_vertex: &[HalfEdge] = &self.halves[std::mem::replace(&mut start, end as usize)..end as usize];
            for halves in of_vertex.chunk_by(|a, b| a.high() == b.high()) {
                visit([low, halves[0].high()], halves)?;
            }
        }
        Ok(())
    }

    /// From and to, for each half that no other runs against.
    pub fn rim(&self) -> Result<Vec<[u32; 2]>> {
        let mut rim: Vec<[u32; 2]> = Vec::new();
        for &(low, ref part) in &self.uneven {
            for halves in self.halves[part.clone()].chunk_by(|a, b| a.high() == b.high()) {
                let excess: i32 = halves.iter().map(|half| if half.rises() { 1 } else { -1 }).sum();
                let edge: [u32; 2] = if excess > 0 { [low, halves[0].high()] } else { [halves[0].high(), low] };
                (0..excess.abs()).try_for_each(|_| push(&mut rim, edge))?;
            }
        }
        Ok(rim)
    }
}
