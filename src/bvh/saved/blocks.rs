//! Makes blocks from saved ones, and checks that they hold exactly the triangles that have an area.

use std::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3A, Vec4};

use crate::bvh::block::{Block, VERTICES, slot_of};
use crate::bvh::faces::{CORNER_BITS, check_areas_and_mark_walls, has_area};
use crate::error::Result;
use crate::geometry::Aabb;
use crate::saved::{Array, malformed, require};
use crate::util::bits::set_bits;
use crate::util::simd::{Kernel, Lanes, dispatch};
use crate::util::storage::{filled_vec, large_vec};

/// How many blocks are made at a time.
const GROUP: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct SavedBlock {
    triangles: [u32; 8],
    /// Without the bits that mark a wall.
    words: [u16; 8],
    /// For each vertex, a corner that it is: 8 times the corner's number, plus the lane.
    sources: [u8; VERTICES],
}

impl SavedBlock {
    pub fn of(block: &Block) -> Self {
        let mut sources: [u8; VERTICES] = [0; VERTICES];
        for lane in block.lanes() {
            (0..3).for_each(|corner| sources[slot_of(block.words[lane], corner)] = (8 * corner + lane) as u8);
        }
        Self { triangles: block.triangles, words: block.words.map(|word| word & CORNER_BITS), sources }
    }
}

pub(super) struct BlockLoader<'a, Index> {
    saved: Array<'a, SavedBlock>,
    positions: &'a [[u8; 12]],
    triangles: &'a [[Index; 3]],
    blocks: Vec<Block>,
    /// The boxes of the last group of those.
    bounds: [Aabb; GROUP],
    /// How many of them the tree has taken.
    taken: usize,
    /// For each triangle and for each vertex, whether it is in a block. Spare lanes mark one more triangle at the end.
    is_listed: Vec<bool>,
    is_held: Vec<bool>,
    lanes_in_use: usize,
}

impl<'a, Index: Copy + Into<u32>> BlockLoader<'a, Index> {
    pub fn new(
        saved: Array<'a, SavedBlock>,
        positions: Array<'a, [f32; 3]>,
        triangles: &'a [[Index; 3]],
    ) -> Result<Self> {
        require(saved.len() <= triangles.len(), "it has more blocks than triangles")?;
        Ok(Self {
            saved,
            positions: positions.bytes().as_chunks().0,
            triangles,
            blocks: large_vec(saved.len())?,
            bounds: [Aabb::EMPTY; GROUP],
            taken: 0,
            is_listed: filled_vec(triangles.len() + 1, false)?,
            is_held: filled_vec(positions.len(), false)?,
            lanes_in_use: 0,
        })
    }

    /// The next block's index, and its box.
    #[inline(always)]
    pub fn next(&mut self) -> Result<(u32, Aabb)> {
        if self.taken == self.blocks.len() {
            require(self.taken < self.saved.len(), "its tree has more blocks than it says")?;
            dispatch(&mut *self)?;
        }
        self.taken += 1;
        Ok((self.taken as u32 - 1, self.bounds[(self.taken - 1) % GROUP]))
    }

    /// Gives the blocks, and for each vertex whether it is in one.
    pub fn finish(self) -> Result<(Vec<Block>, Vec<bool>)> {
        require(self.taken == self.saved.len(), "a block is not in its tree")?;
        let count_in = |flags: &[bool]| usize::from(flags.iter().map(|&flag| u8::from(flag)).sum::<u8>());
        let listed: usize = self.is_listed[..self.triangles.len()].chunks(128).map(count_in).sum();
        require(listed == self.lanes_in_use, "a triangle is in its tree twice")?;
        if listed < self.triangles.len() {
            for (triangle, _) in self.triangles.iter().zip(&self.is_listed).filter(|(_, is_listed)| !**is_listed) {
                let corners = triangle.map(|vertex| bytemuck::cast(self.positions[vertex.into() as usize]));
                require(has_area(corners) != Some(true), "a triangle is missing from its tree")?;
            }
        }
        Ok((self.blocks, self.is_held))
    }
}

/// What the stages pass on about one block.
#[derive(Clone, Copy, Zeroable)]
struct Vertices {
    /// Each corner's vertex index, by corner and then lane. A spare lane has the first lane's.
    of_corners: [[u32; 8]; 3],
    /// The index of each of the block's vertices.
    of_slots: [u32; VERTICES],
}

/// Takes a group of blocks through each stage in turn. So the waits for memory overlap, and no vector is loaded while
/// the stores that make it are under way.
impl<Index: Copy + Into<u32>> Kernel for &mut BlockLoader<'_, Index> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Result<()> {
        let (first, positions) = (self.blocks.len(), self.positions);
        let saved: &[[u8; size_of::<SavedBlock>()]] = &self.saved.bytes().as_chunks().0[first..];
        let saved: &[[u8; size_of::<SavedBlock>()]] = &saved[..saved.len().min(GROUP)];
        let mut group: [Vertices; GROUP] = Zeroable::zeroed();
        for (&saved, vertices) in saved.iter().zip(&mut group) {
            let SavedBlock { triangles, words, .. } = bytemuck::cast(saved);
            for lane in 0..8 {
                let triangle: u32 = select_unpredictable(triangles[lane] == u32::MAX, triangles[0], triangles[lane]);
                let Some(&[a, b, c]) = self.triangles.get(triangle as usize) else {
                    return Err(malformed("a block's triangle is out of range"));
                };
                let [first, second, third] = &mut vertices.of_corners;
                (first[lane], second[lane], third[lane]) = (a.into(), b.into(), c.into());
            }
            self.blocks.push(Block { vertices: [[0.0; VERTICES]; 3], triangles, words });
        }

        let blocks: &mut [Block] = &mut self.blocks[first..];
        for ((saved, vertices), block) in saved.iter().zip(&mut group).zip(&mut *blocks) {
            let sources: &[u8; VERTICES] = saved.last_chunk().expect("they come last");
            for (slot, &source) in sources.iter().enumerate() {
                let vertex: u32 = vertices.of_corners.as_flattened()[usize::from(source).min(23)];
                let [x, y, z]: [f32; 3] = bytemuck::cast(positions[vertex as usize]);
                (block.vertices[0][slot], block.vertices[1][slot], block.vertices[2][slot]) = (x, y, z);
                vertices.of_slots[slot] = vertex;
            }
        }

        let (is_listed, is_held): (&mut [bool], &mut [bool]) = (&mut self.is_listed, &mut self.is_held);
        for ((vertices, block), bounds) in group.iter().zip(&mut *blocks).zip(&mut self.bounds) {
            let in_use: u32 = !L::top_bits(&block.triangles) & 0xff;
            self.lanes_in_use += in_use.count_ones() as usize;
            // A corner that does not have its vertex's index must still have its position, as in an unwelded mesh.
            for other in set_bits::<32>(corners_with_other_indices::<L>(block, vertices) & (in_use * 0x01_0101)) {
                let (vertex, slot) =
                    (vertices.of_corners[other / 8][other % 8], slot_of(block.words[other % 8], other / 8));
                let is_there: bool = positions[vertex as usize] == positions[vertices.of_slots[slot] as usize];
                require(is_there, "a block's corner is not its triangle's")?;
                is_held[vertex as usize] = true;
            }
            require(check_areas_and_mark_walls::<L>(block, in_use), "a triangle with no area is in its tree")?;
            *bounds = bounds_of(block);
        }

        for (vertices, block) in group.iter().zip(&*blocks) {
            for triangle in block.triangles {
                is_listed[(triangle as usize).min(self.triangles.len())] = true;
            }
            for vertex in vertices.of_slots {
                is_held[vertex as usize] = true;
            }
        }
        Ok(())
    }
}

/// A bit for each corner, by corner and then lane.
#[inline(always)]
fn corners_with_other_indices<L: Lanes>(block: &Block, vertices: &Vertices) -> u32 {
    let of_slots: &[f32; VERTICES] = bytemuck::cast_ref(&vertices.of_slots);
    let mut others: u32 = 0;
    for (corner, picked) in L::pick_by_nibbles(of_slots, &block.words).into_iter().enumerate() {
        let mut differences: [u32; 8] = bytemuck::cast(picked.to_array());
        for (difference, own) in differences.iter_mut().zip(vertices.of_corners[corner]) {
            // No index has its top bit set, so this has that bit unless the two are equal.
            *difference = (*difference ^ own).wrapping_neg();
        }
        others |= L::top_bits(&differences) << (8 * corner);
    }
    others
}

/// Every vertex is a corner, also those that no lane names.
#[inline(always)]
fn bounds_of(block: &Block) -> Aabb {
    let (mut low, mut high): ([Vec4; 4], [Vec4; 4]) = ([Vec4::ZERO; 4], [Vec4::ZERO; 4]);
    for (axis, row) in block.vertices.iter().enumerate() {
        let [a, b, c]: [Vec4; 3] = [Vec4::from_slice(row), Vec4::from_slice(&row[4..]), Vec4::from_slice(&row[8..])];
        (low[axis], high[axis]) = (a.min(b).min(c), a.max(b).max(c));
    }
    let low: Mat4 = Mat4::from_cols(low[0], low[1], low[2], low[3]).transpose();
    let high: Mat4 = Mat4::from_cols(high[0], high[1], high[2], high[3]).transpose();
    Aabb {
        min: Vec3A::from_vec4(low.x_axis.min(low.y_axis).min(low.z_axis.min(low.w_axis))),
        max: Vec3A::from_vec4(high.x_axis.max(high.y_axis).max(high.z_axis.max(high.w_axis))),
    }
}
