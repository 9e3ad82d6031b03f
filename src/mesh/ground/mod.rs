//! The ground index: which of the BVH's blocks lie under a point, without walking the tree.
//!
//! A vertical ray is a 2D point location. A grid of square cells covers the mesh from above, and a crowded cell holds
//! a finer grid. Every other cell lists the blocks that have floor in it, highest first, each with the rectangle and
//! heights that its floor takes up there. So a clamp usually waits for memory twice: for a cell, then for a block.

mod build;
mod footprint;

use bytemuck::{Pod, Zeroable};
use glam::DVec2;

use crate::bvh::simd::{Lanes, prefetch};
use crate::bvh::{Block, Bvh, Plumb};

/// In a cell's last lane: the list goes on in the cell with this index.
const CONTINUED: u32 = 1 << 30;
/// In a cell's first lane: a finer grid starts at this index, and the second lane holds its side.
const REFINED: u32 = 1 << 31;
/// In a cell's first lane: no finer grid could thin it out, and the BVH is quicker than its list.
const CROWDED: u32 = u32::MAX;

/// Up to eight blocks. A spare lane has `top` at minus infinity and `bottom` at infinity.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(128))]
pub(crate) struct Cell {
    blocks: [u32; 8],
    /// In 128ths of the cell, a byte each: the least `u` and `v`, then 127 less the greatest.
    rectangles: [u32; 8],
    top: [f32; 8],
    bottom: [f32; 8],
}
const _: () = assert!(size_of::<Cell>() == 128);

/// Each corner is `u | v << 8`.
#[inline(always)]
fn pack_rectangle(min: u32, max: u32) -> u32 {
    (min | max << 16) ^ 0x7f7f_0000
}

pub(crate) struct GroundIndex {
    corner: DVec2,
    /// From mesh units to top cells with 32 fractional bits.
    scale: f64,
    columns: u64,
    rows: u64,
    /// A corner may be this far from where the index has it, and still be found.
    pub tolerance: f32,
    /// The top grid by rows, then finer grids and continued lists.
    cells: Vec<Cell>,
}

/// A cell, and a point in it with 32 bits an axis.
#[derive(Clone, Copy)]
pub(crate) struct Spot<'a> {
    pub cell: &'a Cell,
    x: u32,
    y: u32,
}

static NOTHING: Cell =
    Cell { blocks: [0; 8], rectangles: [0; 8], top: [f32::NEG_INFINITY; 8], bottom: [f32::INFINITY; 8] };

impl Default for Spot<'_> {
    fn default() -> Self {
        Self { cell: &NOTHING, x: 0, y: 0 }
    }
}

/// What a lane of a cell holds.
pub(crate) enum Content<'a> {
    Block(u32),
    /// The rest of the list.
    More(Spot<'a>),
}

impl GroundIndex {
    pub fn memory_bytes(&self) -> usize {
        self.cells.capacity() * size_of::<Cell>()
    }

    /// Finds a horizontal point in the top grid, reading no cell.
    #[inline(always)]
    pub fn locate(&self, point: DVec2) -> Spot<'_> {
        // Adding this leaves the integer part in the low bits, several times quicker than a saturating cast.
        const SHIFT: f64 = (1_u64 << 52) as f64;
        let [x, y] = ((point - self.corner) * self.scale + SHIFT)
            .to_array()
            .map(|fixed| fixed.to_bits().wrapping_sub(SHIFT.to_bits()));
        if x >> 32 >= self.columns || y >> 32 >= self.rows {
            return Spot::default();
        }
        Spot { cell: &self.cells[((y >> 32) * self.columns + (x >> 32)) as usize], x: x as u32, y: y as u32 }
    }

    /// Follows finer grids down to a list. `None` means that the BVH must answer.
    #[inline(always)]
    pub fn resolve<'a>(&'a self, mut spot: Spot<'a>) -> Option<Spot<'a>> {
        while spot.cell.blocks[0] & REFINED != 0 {
            let [first, side, ..] = spot.cell.blocks;
            if first == CROWDED {
                return None;
            }
            let side = u64::from(side);
            let (x, y) = (u64::from(spot.x) * side, u64::from(spot.y) * side);
            let index = u64::from(first & !REFINED) + (y >> 32) * side + (x >> 32);
            spot = Spot { cell: &self.cells[index as usize], x: x as u32, y: y as u32 };
        }
        Some(spot)
    }

    /// Offers the blocks under a resolved spot, highest first, while they reach a height `low`. `visit` takes that
    /// height and returns it anew.
    #[inline(always)]
    pub fn descend<'a, L: Lanes>(
        &'a self,
        bvh: &'a Bvh,
        mut spot: Spot<'a>,
        (plumb, mut low): (&Plumb, f32),
        mut visit: impl FnMut(&'a Block, f32) -> f32,
    ) {
        let mut lanes = spot.lanes::<L>(low, plumb.high);
        // Neighbouring blocks overlap, so a second is often needed, and its wait can be the first one's.
        bvh.prefetch_block(spot.hint(lanes & lanes.wrapping_sub(1)));
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize & 7;
            lanes &= lanes - 1;
            if spot.cell.top[lane] < low {
                return;
            }
            match self.content(spot, lane) {
                Content::More(next) => (spot, lanes) = (next, next.lanes::<L>(low, plumb.high)),
                Content::Block(block) => low = visit(&bvh.blocks()[block as usize], low),
            }
        }
    }

    #[inline(always)]
    pub fn content<'a>(&'a self, spot: Spot<'a>, lane: usize) -> Content<'a> {
        match spot.cell.blocks[lane] {
            block if block & CONTINUED == 0 => Content::Block(block),
            next => Content::More(Spot { cell: &self.cells[(next & !CONTINUED) as usize], ..spot }),
        }
    }
}

impl Spot<'_> {
    /// The lanes of a resolved spot that may have floor under the point between two heights.
    #[inline(always)]
    pub fn lanes<L: Lanes>(&self, low: f32, high: f32) -> u32 {
        let point = self.x >> 25 | self.y >> 25 << 8;
        L::bytes_within(&self.cell.rectangles, pack_rectangle(point, point))
            & self.reaching::<L>(low)
            & L::load(&self.cell.bottom).le(L::splat(high))
    }

    /// The lanes that reach up to a height.
    #[inline(always)]
    pub fn reaching<L: Lanes>(&self, low: f32) -> u32 {
        L::splat(low).le(L::load(&self.cell.top))
    }

    /// What to prefetch for the first of some lanes. Without any it is block 0, which costs no memory traffic.
    #[inline(always)]
    pub fn hint(&self, lanes: u32) -> u32 {
        std::hint::select_unpredictable(lanes == 0, 0, self.cell.blocks[lanes.trailing_zeros() as usize & 7])
    }

    #[inline(always)]
    pub fn prefetch(&self) {
        prefetch(&self.cell.blocks);
        prefetch(&self.cell.top);
    }
}
