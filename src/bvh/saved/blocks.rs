//! Makes blocks from saved ones, and checks that they hold exactly the triangles that have an area.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec3A};

use crate::bvh::block::{Block, VERTICES, WALL_Y_UP, WALL_Z_UP};
use crate::bvh::triangles::area_normal;
use crate::error::Result;
use crate::geometry::Aabb;
use crate::saved::{Array, malformed, require};
use crate::util::bits::{lanes_of, set_bits};
use crate::util::simd::{Kernel, Lanes, dispatch};
use crate::util::storage::large_vec;

/// The part of a lane's word that names its corners.
const CORNER_BITS: u16 = 0xfff;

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

/// Which of a block's vertices a corner is.
#[inline(always)]
fn slot_of(word: u16, corner: usize) -> usize {
    let nibble: usize = usize::from(word) >> (4 * corner);
    (nibble & 7) + (nibble >> 1 & 4)
}

pub(super) struct BlockLoader<'a, Index> {
    saved: Array<'a, SavedBlock>,
    positions: &'a [[u8; 12]],
    triangles: &'a [[Index; 3]],
    blocks: Vec<Block>,
    /// For each triangle and for each vertex, whether it is in a block.
    is_listed: Vec<bool>,
    is_held: Vec<bool>,
    lanes_in_use: usize,
}

fn all_false(count: usize) -> Result<Vec<bool>> {
    let mut flags: Vec<bool> = large_vec(count)?;
    flags.resize(count, false);
    Ok(flags)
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
            is_listed: all_false(triangles.len())?,
            is_held: all_false(positions.len())?,
            lanes_in_use: 0,
        })
    }

    pub fn count(&self) -> usize {
        self.blocks.len()
    }

    /// Appends a block, and gives its box.
    #[inline(always)]
    pub fn load_next(&mut self) -> Result<Aabb> {
        require(self.blocks.len() < self.saved.len(), "its tree has more blocks than it says")?;
        dispatch(self).map_err(malformed)
    }

    /// Gives the blocks, and for each vertex whether it is in one.
    pub fn finish(self) -> Result<(Vec<Block>, Vec<bool>)> {
        require(self.blocks.len() == self.saved.len(), "a block is not in its tree")?;
        let count_in = |flags: &[bool]| usize::from(flags.iter().map(|&flag| u8::from(flag)).sum::<u8>());
        let listed: usize = self.is_listed.chunks(128).map(count_in).sum();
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

impl<Index: Copy + Into<u32>> Kernel for &mut BlockLoader<'_, Index> {
    type Output = std::result::Result<Aabb, &'static str>;

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        let SavedBlock { triangles, words, sources } = self.saved.at(self.blocks.len());
        let (positions, all_triangles) = (self.positions, self.triangles);
        let is_listed: &mut [bool] = &mut self.is_listed[..all_triangles.len()];
        let is_held: &mut [bool] = &mut self.is_held[..positions.len()];

        // Each corner's vertex index, by corner and then lane. A spare lane stands for the first, to spare a branch.
        let (mut indices, in_use): ([u32; 32], u32) = ([0; 32], !L::top_bits(&triangles) & 0xff);
        for lane in 0..8 {
            let triangle = std::hint::select_unpredictable(triangles[lane] == u32::MAX, triangles[0], triangles[lane]);
            let vertices = all_triangles.get(triangle as usize).ok_or("a block's triangle is out of range")?;
            is_listed[triangle as usize] = true;
            (0..3).for_each(|corner| indices[8 * corner + lane] = vertices[corner].into());
        }
        self.lanes_in_use += in_use.count_ones() as usize;

        let mut block = Block { vertices: [[0.0; VERTICES]; 3], triangles, words };
        let (mut slot_indices, mut bounds): ([u32; VERTICES], Aabb) = ([0; VERTICES], Aabb::EMPTY);
        for slot in 0..VERTICES {
            let vertex: u32 = indices[usize::from(sources[slot]).min(23)];
            let position: [f32; 3] = bytemuck::cast(positions[vertex as usize]);
            (is_held[vertex as usize], slot_indices[slot]) = (true, vertex);
            (0..3).for_each(|axis| block.vertices[axis][slot] = position[axis]);
            bounds = bounds.union(&Aabb { min: Vec3A::from(position), max: Vec3A::from(position) });
        }

        // A corner that does not have its vertex's index must still have its position, as in an unwelded mesh.
        let slot_indices: [f32; VERTICES] = bytemuck::cast(slot_indices);
        let halves = [slot_indices.first_chunk(), slot_indices.last_chunk()];
        let picked: [L; 3] =
            block.by_corner([L::load(halves[0].expect("it has eight")), L::load(halves[1].expect("it has eight"))]);
        let mut others: u32 = 0;
        for corner in 0..3 {
            let picked: [u32; 8] = bytemuck::cast(picked[corner].to_array());
            let differs: [u32; 8] =
                std::array::from_fn(|lane| if picked[lane] == indices[8 * corner + lane] { 0 } else { !0 });
            others |= (L::top_bits(&differs) & in_use) << (8 * corner);
        }
        for other in set_bits::<32>(others) {
            let (vertex, slot) = (indices[other] as usize, slot_of(words[other % 8], other / 8));
            let held: [f32; 3] = [block.vertices[0][slot], block.vertices[1][slot], block.vertices[2][slot]];
            if positions[vertex] != bytemuck::cast::<_, [u8; 12]>(held) {
                return Err("a block's corner is not its triangle's");
            }
            is_held[vertex] = true;
        }

        let ([x, y, z], zero) = ([sides::<L>(&block, 0), sides::<L>(&block, 1), sides::<L>(&block, 2)], L::splat(0.0));
        let surely_with_area: u32 = surely_not_parallel(x, y) | surely_not_parallel(y, z) | surely_not_parallel(z, x);
        if lanes_of(in_use & !surely_with_area).any(|lane| has_area(block.corners(lane)) == Some(false)) {
            return Err("a triangle with no area is in its tree");
        }
        let (mut walls_y_up, mut walls_z_up): (u32, u32) = (0, 0);
        for side in 0..3 {
            walls_y_up |= x[side].abs().max(z[side].abs()).le(zero);
            walls_z_up |= x[side].abs().max(y[side].abs()).le(zero);
        }
        for (lane, word) in block.words.iter_mut().enumerate() {
            let bit = |walls: u32, bit: u32| u16::from((walls & in_use) as u16 & 1 << lane != 0) << bit;
            *word = *word & CORNER_BITS | bit(walls_y_up, WALL_Y_UP) | bit(walls_z_up, WALL_Z_UP);
        }
        self.blocks.push(block);
        Ok(bounds)
    }
}

/// How far each of the triangles' sides runs along an axis.
#[inline(always)]
fn sides<L: Lanes>(block: &Block, axis: usize) -> [L; 3] {
    let [a, b, c]: [L; 3] = block.by_corner(block.axis(axis));
    [b - a, c - b, a - c]
}

/// The triangles whose first two sides, seen along the third axis, span more area than rounding could make.
#[inline(always)]
fn surely_not_parallel<L: Lanes>(u: [L; 3], v: [L; 3]) -> u32 {
    let (first, second): (L, L) = (u[0] * v[1], u[1] * v[0]);
    (first.abs() + second.abs()).mul_add(L::splat(1e-5), L::splat(1e-25)).lt((first - second).abs())
}

/// `None` if that depends on flush-to-zero, which may have been otherwise when the mesh was built.
#[cold]
fn has_area(corners: [[f32; 3]; 3]) -> Option<bool> {
    let is_subnormal = |value: &f32| (1..f32::MIN_POSITIVE.to_bits()).contains(&(value.to_bits() << 1 >> 1));
    (!corners.as_flattened().iter().any(is_subnormal)).then(|| area_normal(corners) != DVec3::ZERO)
}
