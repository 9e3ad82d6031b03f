//! A block: up to eight triangles that share up to twelve vertices, in three cache lines. Queries test one at a time.
//!
//! A mesh's vertices are stored in its blocks alone. Beside them it keeps only which vertex each corner was, so that its
//! arrays can be made again. No triangle is listed twice, so lists of hits need no memory to remove repeats.

use std::hint::select_unpredictable;

use crate::geometry::UpAxis;
use crate::util::simd::Lanes;

/// Eight neighbouring triangles of a connected surface seldom have more.
pub(super) const VERTICES: usize = 12;
/// The bit of a lane's word that marks a wall, for each way up. No vertical line crosses a wall.
pub(super) const WALL_Y_UP: u32 = 14;
pub(super) const WALL_Z_UP: u32 = 15;

#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Block {
    /// By axis. All are finite, also those that no triangle uses.
    pub vertices: [[f32; VERTICES]; 3],
    /// A spare lane has `u32::MAX`.
    pub triangles: [u32; 8],
    /// For each lane, a word from `lane_word`, and the bits that mark a wall.
    pub words: [u16; 8],
}
const _: () = assert!(size_of::<Block>() == 192);

impl Block {
    /// Four bits for each corner. They index the vertices as `Lanes::pick_by_nibbles` does: 0 to 7, and then 4 to 11.
    pub const fn lane_word([a, b, c]: [u32; 3]) -> u16 {
        ((a + (a >> 3 << 2)) | (b + (b >> 3 << 2)) << 4 | (c + (c >> 3 << 2)) << 8) as u16
    }

    /// The coordinates along an axis of each lane's three corners.
    #[inline(always)]
    pub fn axis<L: Lanes>(&self, axis: usize) -> [L; 3] {
        L::pick_by_nibbles(&self.vertices[axis], &self.words)
    }

    /// A bit for each lane that holds a wall.
    #[inline(always)]
    pub fn walls<L: Lanes>(&self, up: UpAxis) -> u32 {
        L::bit_of_words(&self.words, if up == UpAxis::Y { WALL_Y_UP } else { WALL_Z_UP })
    }

    #[inline(always)]
    pub fn corners(&self, lane: usize) -> [[f32; 3]; 3] {
        Self::corners_among(&self.vertices, self.words[lane])
    }

    #[inline(always)]
    pub fn corners_among([x, y, z]: &[[f32; VERTICES]; 3], word: u16) -> [[f32; 3]; 3] {
        let word: usize = word.into();
        let slot = |shift: usize| (word >> shift & 7) + (word >> (shift + 1) & 4);
        let (a, b, c) = (slot(0), slot(4), slot(8));
        [[x[a], y[a], z[a]], [x[b], y[b], z[b]], [x[c], y[c], z[c]]]
    }

    /// The lanes that are in use.
    #[inline(always)]
    pub fn lanes(&self) -> impl Iterator<Item = usize> {
        (0..8).filter(|&lane| self.triangles[lane] != u32::MAX)
    }
}

/// Which of a block's vertices a corner is.
#[inline(always)]
pub(super) fn slot_of(word: u16, corner: usize) -> usize {
    let nibble: usize = usize::from(word) >> (4 * corner);
    (nibble & 7) + (nibble >> 1 & 4)
}

/// Packs triangles into blocks. Corners with the same bits share a vertex, whatever their indices.
pub(super) struct BlockPacker {
    /// By a hash of its bits, where a vertex was last put. It is only a guess, so it never needs clearing.
    slots: [u8; 2048],
}

impl BlockPacker {
    pub fn new() -> Self {
        Self { slots: [0; 2048] }
    }

    /// Takes up to eight triangles' indices and corners. `None` if they have too many vertices; four never do.
    #[inline]
    pub fn pack(&mut self, triangles: &[(u32, [[f32; 3]; 3])]) -> Option<Block> {
        let mut block = Block { vertices: [[0.0; VERTICES]; 3], triangles: [u32::MAX; 8], words: [0; 8] };
        let (mut known, mut count) = ([[0_u32; 3]; 32], 0);
        for (lane, &(triangle, corners)) in triangles.iter().enumerate() {
            let mut slots: [u32; 3] = [0; 3];
            for (slot, corner) in slots.iter_mut().zip(corners) {
                let bits @ [x, y, z] = corner.map(f32::to_bits);
                let hash: u64 =
                    (u64::from(x) << 32 | u64::from(y ^ z.rotate_left(13))).wrapping_mul(0x9e37_79b9_7f4a_7c15);
                let guess: &mut u8 = &mut self.slots[(hash >> 53) as usize];
                let [old_x, old_y, old_z] = known[usize::from(*guess) % known.len()];
                let is_known: bool = (*guess < count) & ((old_x ^ x) | (old_y ^ y) | (old_z ^ z) == 0);
                known[usize::from(count) % known.len()] = bits;
                *guess = select_unpredictable(is_known, *guess, count);
                (*slot, count) = ((*guess).into(), count + u8::from(!is_known));
            }
            let walls: u16 = u16::from(is_wall(corners, UpAxis::Y)) << WALL_Y_UP
                | u16::from(is_wall(corners, UpAxis::Z)) << WALL_Z_UP;
            (block.triangles[lane], block.words[lane]) = (triangle, Block::lane_word(slots) | walls);
        }
        for (axis, row) in block.vertices.iter_mut().enumerate() {
            *row = std::array::from_fn(|at| f32::from_bits(known[at][axis]));
        }
        (usize::from(count) <= VERTICES).then_some(block)
    }
}

/// Whether one corner stands straight over another. Such a triangle stays exactly vertical when its object is turned.
/// Rounding can tilt any other vertical triangle, such as a gable, and a ray may then hit it.
#[inline(always)]
fn is_wall(corners: [[f32; 3]; 3], up: UpAxis) -> bool {
    let [a, b, c] = corners.map(|corner| (corner[0], corner[up.across()]));
    let same = |one: (f32, f32), other: (f32, f32)| (one.0 == other.0) & (one.1 == other.1);
    same(a, b) | same(b, c) | same(c, a)
}
