//! The ground index: which of the BVH's blocks lie under a point, without walking the tree.
//!
//! A vertical ray is a 2D point location. A grid of square cells covers the mesh from above, and a dense cell holds
//! a finer grid. Every other cell lists the blocks that have floor in it, highest first, each with the rectangle and
//! heights that its floor takes up there. So a clamp usually waits for memory twice: for a cell, then for a block.
//!
//! Rectangles take a byte a side and heights 16 bits, so that 16 are tested at once. A cell that stays dense when the
//! budget for finer grids is spent sends the clamp to the tree. Smaller is faster here: finer cells, and lists of single
//! triangles, both measured slower. An object uses the index if its transform keeps vertical lines vertical.

mod build;
mod footprint;
mod saved;

use bytemuck::{Pod, Zeroable};
use glam::DVec2;

use crate::bvh::{Block, Bvh, VerticalRay};
use crate::util::maths::SameBits;
use crate::util::simd::{Lanes, prefetch_whole};

/// In a cell's last lane: the list goes on in the cell with this index.
const CONTINUED: u32 = 1 << 30;
/// In a cell's first lane: a finer grid starts at this index, and the second lane holds its side.
const REFINED: u32 = 1 << 31;
/// In a cell's first lane: no finer grid could thin it out, and the BVH is quicker than its list.
const USE_TREE: u32 = u32::MAX;

/// Adding this leaves a number's integer part in its low bits, several times quicker than a saturating cast.
const SHIFT: f64 = (1_u64 << 52) as f64;

/// How many blocks a cell lists. In a mask of lanes, lane `n` is bit `2n`.
const LANES: usize = 16;
const ALL_LANES: u32 = 0x5555_5555;

/// Blocks, highest first. A spare lane has the lowest `top` and the highest `bottom`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Cell {
    blocks: [u32; LANES],
    /// The rectangles' corners, in 256ths of the cell.
    min: [[u8; 2]; LANES],
    max: [[u8; 2]; LANES],
    /// The next levels above and below the floor.
    top: [i16; LANES],
    bottom: [i16; LANES],
}
const _: () = assert!(size_of::<Cell>() == 192);

/// Turns heights into 16-bit levels. It never reverses their order, so comparing levels needs no margin.
#[derive(Clone, Copy)]
struct Levels {
    middle: f32,
    scale: f32,
}

impl Levels {
    fn between(bottom: f32, top: f32) -> Self {
        Self { middle: bottom.midpoint(top), scale: 32_000.0 / (top - bottom).fmax(1e-15) }
    }

    #[inline(always)]
    fn unrounded(self, height: f32) -> f32 {
        (height - self.middle) * self.scale
    }

    #[inline(always)]
    fn of(self, height: f32) -> i16 {
        self.unrounded(height) as i16
    }
}

pub(crate) struct GroundIndex {
    /// From mesh units to top cells with 32 fractional bits, plus `SHIFT`.
    scale: f64,
    offset: DVec2,
    columns: u64,
    rows: u64,
    levels: Levels,
    /// A corner may be this far from where the index has it, and still be found.
    pub tolerance: f32,
    /// The top grid by rows, then finer grids and continued lists.
    cells: Vec<Cell>,
    /// In a large mesh: the block that covers most of each quarter of a top cell.
    guesses: Vec<[u32; 4]>,
}

/// A cell, and a point in it with 32 bits an axis.
#[derive(Clone, Copy)]
pub(crate) struct CellPoint<'a> {
    cell: &'a Cell,
    x: u32,
    y: u32,
}

static NOTHING: Cell = Cell {
    blocks: [0; LANES],
    min: [[0; 2]; LANES],
    max: [[0; 2]; LANES],
    top: [i16::MIN; LANES],
    bottom: [i16::MAX; LANES],
};

impl Default for CellPoint<'_> {
    fn default() -> Self {
        Self { cell: &NOTHING, x: 0, y: 0 }
    }
}

/// What a lane of a cell holds.
pub(crate) enum Content<'a> {
    Block(u32),
    /// The rest of the list.
    More(CellPoint<'a>),
}

impl GroundIndex {
    pub fn memory_bytes(&self) -> usize {
        self.cells.capacity() * size_of::<Cell>() + size_of_val(self.guesses.as_slice())
    }

    /// Finds a horizontal point in the top grid, reading no cell.
    #[inline(always)]
    pub fn locate(&self, point: DVec2) -> CellPoint<'_> {
        let [x, y] =
            (point * self.scale + self.offset).to_array().map(|fixed| fixed.to_bits().wrapping_sub(SHIFT.to_bits()));
        if x >> 32 >= self.columns || y >> 32 >= self.rows {
            return CellPoint::default();
        }
        CellPoint { cell: &self.cells[((y >> 32) * self.columns + (x >> 32)) as usize], x: x as u32, y: y as u32 }
    }

    /// Asks for the block that is likeliest under a point from `locate`, so that the waits for cell and block overlap.
    #[inline(always)]
    pub fn prefetch_guess(&self, bvh: &Bvh, at: CellPoint<'_>) {
        if self.guesses.is_empty() {
            return;
        }
        let index = std::ptr::from_ref(at.cell).addr().wrapping_sub(self.cells.as_ptr().addr()) / size_of::<Cell>();
        if let Some(quarters) = self.guesses.get(index) {
            bvh.prefetch_block(quarters[(at.y >> 31 << 1 | at.x >> 31) as usize]);
        }
    }

    /// Follows finer grids down to a list. `None` means that the BVH must answer.
    #[inline(always)]
    pub fn resolve<'a>(&'a self, mut at: CellPoint<'a>) -> Option<CellPoint<'a>> {
        while at.cell.blocks[0] & REFINED != 0 {
            let [first, side, ..] = at.cell.blocks;
            if first == USE_TREE {
                return None;
            }
            let side = u64::from(side);
            let (x, y) = (u64::from(at.x) * side, u64::from(at.y) * side);
            let index = u64::from(first & !REFINED) + (y >> 32) * side + (x >> 32);
            at = CellPoint { cell: &self.cells[index as usize], x: x as u32, y: y as u32 };
        }
        Some(at)
    }

    /// Offers the blocks under a resolved point, highest first, while they reach a height `low`. `visit` takes that
    /// height and returns it anew.
    #[inline(always)]
    pub fn descend<'a, L: Lanes>(
        &'a self,
        bvh: &'a Bvh,
        mut at: CellPoint<'a>,
        (ray, mut low): (&VerticalRay, f32),
        mut visit: impl FnMut(&'a Block, f32) -> f32,
    ) {
        let mut lanes = self.lanes::<L>(at, ray.high);
        // Neighbouring blocks overlap, so a second is often needed, and its wait can be the first one's.
        bvh.prefetch_block(at.hint(lanes & lanes.wrapping_sub(1)));
        while lanes != 0 {
            match self.take_first(at, &mut lanes) {
                Content::More(next) => (at, lanes) = (next, self.lanes::<L>(next, ray.high)),
                Content::Block(block) => low = visit(&bvh.blocks()[block as usize], low),
            }
            if lanes == 0 || f32::from(at.cell.top[first_lane(lanes)]) < self.levels.unrounded(low) {
                return;
            }
        }
    }

    /// Takes the first of some lanes from them.
    #[inline(always)]
    pub fn take_first<'a>(&'a self, at: CellPoint<'a>, lanes: &mut u32) -> Content<'a> {
        let lane = first_lane(*lanes);
        *lanes &= *lanes - 1;
        match at.cell.blocks[lane] {
            block if block & CONTINUED == 0 => Content::Block(block),
            next => Content::More(CellPoint { cell: &self.cells[(next & !CONTINUED) as usize], ..at }),
        }
    }

    /// The lanes of a resolved point that may have floor under the point and below a height.
    #[inline(always)]
    pub fn lanes<L: Lanes>(&self, at: CellPoint<'_>, high: f32) -> u32 {
        let point = [(at.x >> 24) as u8, (at.y >> 24) as u8];
        L::rectangles_holding(&at.cell.min, &at.cell.max, point)
            & L::words_below(&at.cell.bottom, self.levels.of(high))
            & ALL_LANES
    }

    /// Keeps, of some lanes, those that reach up to a height.
    #[inline(always)]
    pub fn reaching<L: Lanes>(&self, at: CellPoint<'_>, lanes: u32, low: f32) -> u32 {
        lanes & L::words_above(&at.cell.top, self.levels.of(low))
    }
}

#[inline(always)]
fn first_lane(lanes: u32) -> usize {
    lanes.trailing_zeros() as usize / 2 % LANES
}

impl CellPoint<'_> {
    /// What to prefetch for the first of some lanes. Without any it is block 0, which costs no memory traffic.
    #[inline(always)]
    pub fn hint(&self, lanes: u32) -> u32 {
        std::hint::select_unpredictable(lanes == 0, 0, self.cell.blocks[first_lane(lanes)])
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch_whole(self.cell);
    }
}
