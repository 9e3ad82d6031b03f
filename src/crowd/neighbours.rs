//! Everyone as the others see them during one step, sorted into a grid.

use glam::{IVec2, Vec2, Vec3, Vec4};

use super::bodies::Bodies;
use super::layers::{Layers, Manners};
use super::walker::Claim;
use crate::error::Result;
use crate::util::maths::SameBits;
use crate::util::storage::{large_vec, reserve};

/// Walkers in a group. It is the width of a group's mask.
pub(super) const GROUP: usize = 64;
/// The most neighbours that are listed. More than this cannot touch one walker of their own size.
pub(super) const MAX_NEIGHBOURS: usize = 64;

/// How a disc answers to others.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Role {
    /// It has somewhere to go.
    #[default]
    Moving,
    Idle,
    /// It has come to rest at its goal, or near it.
    Settled,
    /// It has come to rest short of its goal, since others shut the way.
    Blocked,
    /// It gives way to nobody: a host's cylinder, or a walker that cannot move or must not.
    Unyielding,
    /// A walker in a refuge. It does not yield, but it will leave.
    Waiting,
    /// A host's body with corners. The disc only bounds it.
    Outline,
    /// A walker on a link, which cannot step aside.
    Crossing,
    /// The room that is kept for a walker at the end of a link.
    Landing,
}

impl Role {
    /// Whether it is a walker that has nowhere to go, and could step aside.
    #[inline(always)]
    pub fn is_restful(self) -> bool {
        matches!(self, Self::Idle | Self::Settled | Self::Blocked)
    }
}

/// A walker or a body at the start of a step, in Recast space.
#[derive(Clone, Copy, Default)]
pub(super) struct Disc {
    pub center: Vec2,
    pub velocity: Vec2,
    pub claim: Claim,
    pub radius: f32,
    /// The heights of its feet and of its head.
    pub span: [f32; 2],
    /// Tells it from every other disc, and settles ties. A walker's is its index.
    pub number: u32,
    pub frame: u16,
    pub layer: u8,
    pub role: Role,
    /// Where its route ends.
    pub goal: Vec3,
}

impl Disc {
    #[inline(always)]
    pub fn shares_floor(&self, other: &Self) -> bool {
        (self.span[0] < other.span[1]) & (other.span[0] < self.span[1]) & (self.frame == other.frame)
    }

    /// Whether it is no use to wait for it, or to push it.
    #[inline(always)]
    pub fn is_fixed(&self) -> bool {
        matches!(self.role, Role::Unyielding | Role::Waiting | Role::Outline)
    }
}

/// All that a task knows of the others.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub grid: &'a NeighbourGrid,
    pub bodies: &'a Bodies,
    pub layers: &'a Layers,
}

/// The discs near one walker, by their indices in the grid.
pub(super) struct Nearby {
    /// Four are written at a time.
    indices: [u32; MAX_NEIGHBOURS + 4],
    count: usize,
}

impl Nearby {
    pub const EMPTY: Self = Self { indices: [0; MAX_NEIGHBOURS + 4], count: 0 };

    #[inline(always)]
    pub fn indices(&self) -> &[u32] {
        &self.indices[..self.count]
    }

    /// Drops a walker's own disc, those on other floors, and those that it ignores.
    #[inline(always)]
    pub fn keep_those_beside(&mut self, own: &Disc, manners: Manners, grid: &NeighbourGrid) {
        for place in 0..std::mem::take(&mut self.count) {
            let index: u32 = self.indices[place];
            let other: &Disc = grid.disc(index);
            self.indices[self.count] = index;
            self.count +=
                usize::from((other.number != own.number) & own.shares_floor(other) & !manners.ignores(other.layer));
        }
    }
}

/// A square of cells that repeats over the whole plane, so it needs no bounds. Each row of cells is one run of discs.
#[derive(Default)]
pub(super) struct NeighbourGrid {
    /// The discs of walkers, bodies and landings. A disc's index is `GROUP` for each block before its own, plus its place.
    blocks: Vec<Vec<Disc>>,
    blocks_used: usize,
    /// Indices by cell, and then those of the discs that are too large or too quick for the cells.
    sorted: Vec<u32>,
    /// Their centres, for testing four at once. These and `sorted` have three to spare at the end.
    xs: Vec<f32>,
    ys: Vec<f32>,
    /// Where each cell's discs start, then where the large ones do, and then their end.
    starts: Vec<u32>,
    /// Each disc's index, cell and centre, before sorting.
    entries: Vec<(u32, u32, Vec2)>,
    /// Cells along a side, which is a power of two.
    side: usize,
    cells_per_unit: f32,
    /// That of the largest disc in the cells.
    pub max_radius: f32,
}

impl NeighbourGrid {
    /// Makes room, so that `rebuild` allocates nothing.
    pub fn reserve(&mut self, walkers: usize, bodies: usize) -> Result<()> {
        fn grow<T: Clone + Default>(array: &mut Vec<T>, length: usize) -> Result<()> {
            let more: usize = length.saturating_sub(array.len());
            reserve(array, more).map(|()| array.resize(array.len() + more, T::default()))
        }
        while self.blocks.len() < 2 * walkers.div_ceil(GROUP) + bodies.div_ceil(GROUP) {
            reserve(&mut self.blocks, 1)?;
            self.blocks.push(large_vec(GROUP)?);
        }
        // Each walker may have a landing.
        let count: usize = 2 * walkers + bodies;
        grow(&mut self.entries, count)?;
        grow(&mut self.sorted, count + 3)?;
        grow(&mut self.xs, count + 3)?;
        grow(&mut self.ys, count + 3)?;
        grow(&mut self.starts, side_for(count).pow(2) + 4)
    }

    #[inline(always)]
    pub fn disc(&self, index: u32) -> &Disc {
        &self.blocks[index as usize / GROUP][index as usize % GROUP]
    }

    /// Each disc with its index.
    pub fn discs(&self) -> impl Iterator<Item = (u32, &Disc)> {
        (0..).step_by(GROUP).zip(&self.blocks[..self.blocks_used]).flat_map(|(first, block)| (first..).zip(block))
    }

    /// Takes each group's discs, and leaves it an old block to fill again. No other thread can help with this, so it
    /// copies as little as it can.
    pub fn rebuild<'a>(
        &mut self,
        groups: impl ExactSizeIterator<Item = &'a mut Vec<Disc>>,
        [bodies, landings]: [&[Disc]; 2],
        (sight, largest_walker): (f32, f32),
    ) {
        let (blocks, used) =
            (groups.len(), groups.len() + bodies.len().div_ceil(GROUP) + landings.len().div_ceil(GROUP));
        self.blocks_used = used;
        groups.zip(&mut self.blocks).for_each(|(discs, block)| std::mem::swap(discs, block));
        for (discs, block) in bodies.chunks(GROUP).chain(landings.chunks(GROUP)).zip(&mut self.blocks[blocks..]) {
            block.clear();
            block.extend_from_slice(discs);
        }
        // Every walker looks at every large body, but a larger radius in the cells makes every walker look further.
        let radii = bodies.iter().map(|body| body.radius).filter(|&radius| radius <= 3.0 * largest_walker);
        self.max_radius = radii.fold(largest_walker, f32::fmax);
        let count: usize = self.blocks[..used].iter().map(Vec::len).sum();
        (self.side, self.cells_per_unit) = (side_for(count), sight.recip());

        let large: usize = self.side * self.side;
        self.starts[..large + 3].fill(0);
        let mut entries = self.entries.iter_mut();
        for (first, block) in (0..).step_by(GROUP).zip(&self.blocks[..used]) {
            for ((index, disc), entry) in (first..).zip(block).zip(&mut entries) {
                let IVec2 { x, y } = cell_at(disc.center * self.cells_per_unit) & (self.side as i32 - 1);
                let is_large: bool =
                    disc.is_fixed() && (disc.radius > self.max_radius || disc.velocity.length() > 2.0 * sight);
                let cell: usize = if is_large { large } else { y as usize * self.side + x as usize };
                *entry = (index, cell as u32, disc.center);
                self.starts[cell + 2] += 1;
            }
        }
        self.starts[..large + 3].iter_mut().fold(0, |sum, start| {
            *start += sum;
            *start
        });
        for &(index, cell, center) in &self.entries[..count] {
            let next: &mut u32 = &mut self.starts[cell as usize + 1];
            let at: usize = *next as usize;
            (self.sorted[at], self.xs[at], self.ys[at]) = (index, center.x, center.y);
            *next += 1;
        }
    }

    /// Lists the discs whose centres are within `range`, and the large ones that could be within it in `seconds`.
    /// Gives false if they did not all fit.
    #[inline]
    pub fn find(&self, center: Vec2, range: f32, seconds: f32, nearby: &mut Nearby) -> bool {
        nearby.count = 0;
        let large: usize = self.side * self.side;
        for &index in &self.sorted[self.starts[large] as usize..self.starts[large + 1] as usize] {
            let disc: &Disc = self.disc(index);
            let reach: f32 = range + disc.radius + disc.velocity.length() * seconds;
            if disc.center.distance_squared(center) <= reach * reach && nearby.count < MAX_NEIGHBOURS / 2 {
                nearby.indices[nearby.count] = index;
                nearby.count += 1;
            }
        }
        self.for_each_run_near(center, range, |run| self.scan(run, center, range, nearby))
    }

    /// The share of a circle that is covered by the discs on one floor, and the sum of their offsets from its middle.
    pub fn survey(&self, center: Vec2, radius: f32, own: &Disc) -> (f32, Vec2) {
        let (mut covered, mut offsets) = (0.0, Vec2::ZERO);
        self.for_each_run_near(center, radius, |[start, end]| {
            for disc in self.sorted[start as usize..end as usize].iter().map(|&index| self.disc(index)) {
                if disc.center.distance_squared(center) < radius * radius && own.shares_floor(disc) {
                    (covered, offsets) = (covered + disc.radius * disc.radius, offsets + disc.center - center);
                }
            }
            true
        });
        (covered / (radius * radius), offsets)
    }

    /// Visits the runs of discs in the cells that a circle touches, for as long as `visit` gives true.
    #[inline(always)]
    fn for_each_run_near(&self, center: Vec2, range: f32, mut visit: impl FnMut([u32; 2]) -> bool) -> bool {
        let (side, mask) = (self.side, self.side - 1);
        let [low, high] = [center - range, center + range].map(|corner| cell_at(corner * self.cells_per_unit));
        let [columns, rows] = high.wrapping_sub(low).to_array().map(|span| (span as u32 as usize).min(mask) + 1);
        let (first, end) = (low.x as usize & mask, (low.x as usize & mask) + columns);
        (0..rows).all(|row| {
            let starts: &[u32] = &self.starts[((low.y as usize).wrapping_add(row) & mask) * side..];
            visit([starts[first], starts[end.min(side)]]) && (end <= side || visit([starts[0], starts[end - side]]))
        })
    }

    #[inline(always)]
    fn scan(&self, [start, end]: [u32; 2], center: Vec2, range: f32, nearby: &mut Nearby) -> bool {
        let (mut first, mut count) = (start, nearby.count);
        while first < end && count <= MAX_NEIGHBOURS {
            let x: Vec4 = Vec4::from_slice(&self.xs[first as usize..]) - center.x;
            let y: Vec4 = Vec4::from_slice(&self.ys[first as usize..]) - center.y;
            let within: u32 = (x * x + y * y).cmple(Vec4::splat(range * range)).bitmask();
            let (lanes, found) = &SET_LANES[(within & !(!0 << (end - first).min(4))) as usize & 15];
            let indices: &[u32] = &self.sorted[first as usize..first as usize + 4];
            nearby.indices[count..count + 4].copy_from_slice(&lanes.map(|lane| indices[lane as usize & 3]));
            (first, count) = (first + 4, count + found);
        }
        nearby.count = count.min(MAX_NEIGHBOURS);
        count <= MAX_NEIGHBOURS
    }

    pub fn memory_bytes(&self) -> usize {
        self.blocks.len() * GROUP * size_of::<Disc>()
            + self.blocks.capacity() * size_of::<Vec<Disc>>()
            + self.entries.capacity() * size_of::<(u32, u32, Vec2)>()
            + 4 * (self.xs.capacity() + self.ys.capacity() + self.starts.capacity() + self.sorted.capacity())
    }
}

fn side_for(discs: usize) -> usize {
    discs.isqrt().next_power_of_two().max(8)
}

/// The offset makes the cast round down near the origin. Further out, a cell's border moves by one cell.
#[inline(always)]
fn cell_at(point_in_cells: Vec2) -> IVec2 {
    (point_in_cells.as_dvec2() + 1_048_576.0).as_ivec2()
}

/// For each mask of four bits, the lanes that are set and their count.
static SET_LANES: [([u32; 4], usize); 16] = {
    let mut table = [([0; 4], 0); 16];
    let mut at: usize = 0;
    while at < 64 {
        let (lanes, count) = &mut table[at / 4];
        if (at / 4) >> (at % 4) & 1 != 0 {
            lanes[*count] = at as u32 % 4;
            *count += 1;
        }
        at += 1;
    }
    table
};
