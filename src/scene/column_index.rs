//! The column index: which objects stand over or under a point, without walking the tree of objects.
//!
//! It is a hierarchical hash grid in plan. Each level has square cells whose side is a power of two, and only cells with
//! something in them exist. An object is listed in at most 4 x 4 cells of one level, so neither its size nor its place
//! adds to the cost of an edit. A query looks at one cell on each level in use, so objects share levels where they can.
//! A cell lists up to eight objects. Where there are more, as under a tower, the query goes to the tree.
//!
//! An object that is `movable`, or has moved, is listed with room to spare, and most of its moves then change nothing.
//!
//! It has an origin of its own, so a shift of the world's changes no cell.

use glam::{DVec2, DVec3, I64Vec2, Vec2};

use crate::geometry::{Aabb, UpAxis};
use crate::util::bits::lanes_of;
use crate::util::maths::SameBits;
use crate::util::sharded_map::ShardedMap;
use crate::util::simd::{Lanes, prefetch_whole};

/// Coordinates become integers with this many fractional bits. The coordinate limit then fits an f64's mantissa.
const FRACTION_BITS: u32 = 16;
/// A rectangle within a cell has this many bits a side.
const RECT_BITS: u32 = 8;
/// A level may take objects whose longer side is from a sixteenth of its cells' to three times that.
const MOST_CELLS_ACROSS: i64 = 3;
const MOST_OBJECTS_ACROSS: i64 = 16;
/// An object that moves every frame is listed with room for this many more steps.
const FRAMES_AHEAD: f32 = 16.0;
/// How far the world's origin may be from the index's. Their sum with a coordinate stays in range, and all but exact.
const MOST_OFFSET: f64 = (1 << 30) as f64;

/// A point in plan, in fixed point.
pub(crate) type PlanPoint = [i64; 2];

/// It never reverses the order of two coordinates, so comparing the results needs no margin.
#[inline(always)]
fn fixed_point(point: DVec2) -> PlanPoint {
    // Adding this rounds a number to an integer and leaves that in the low bits, which is quicker than a cast.
    const ROUNDER: f64 = (3_u64 << (51 - FRACTION_BITS)) as f64;
    let fixed = |coordinate: f64| (coordinate + ROUNDER).to_bits().wrapping_sub(ROUNDER.to_bits()).cast_signed();
    [fixed(point.x), fixed(point.y)]
}

#[inline(always)]
fn in_plan([x, y, z]: [f32; 3], up: UpAxis) -> Vec2 {
    Vec2::new(x, if up == UpAxis::Y { z } else { y })
}

/// Where an object is listed: a rectangle in fixed point that holds it, and a level.
#[derive(Clone, Copy, Default)]
pub(super) struct Listing {
    min: I64Vec2,
    max: I64Vec2,
    shift: u32,
}

impl Listing {
    /// With half its size to spare, so that most moves change nothing.
    pub fn padded(self) -> Self {
        self.widened(self.side() / 2)
    }

    fn widened(self, margin: i64) -> Self {
        Self { min: self.min - margin, max: self.max + margin, shift: 0 }
    }

    #[inline(always)]
    fn holds(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    fn side(&self) -> i64 {
        (self.max - self.min).max_element()
    }

    /// The column and row of each of its cells.
    fn cells(self) -> impl Iterator<Item = PlanPoint> {
        let [columns, rows] = [0, 1].map(|axis| self.min[axis] >> self.shift..(self.max[axis] >> self.shift) + 1);
        rows.flat_map(move |row| columns.clone().map(move |column| [column, row]))
    }

    /// Its part of a cell, in the form of `Cell::rects`.
    fn rect_in(&self, cell: PlanPoint) -> [u8; 4] {
        let steps = |point: I64Vec2, axis: usize| -> u8 {
            ((point[axis] >> (self.shift - RECT_BITS)) - (cell[axis] << RECT_BITS)).clamp(0, 255) as u8
        };
        [steps(self.min, 0), steps(self.min, 1), !steps(self.max, 0), !steps(self.max, 1)]
    }
}

/// Far cells may share a key. That only adds objects for a query to rule out.
#[inline(always)]
fn key(shift: u32, [column, row]: PlanPoint) -> u64 {
    const MASK: u64 = (1 << 29) - 1;
    u64::from(shift) << 58 | (row as u64 & MASK) << 29 | column as u64 & MASK
}

#[derive(Clone, Copy)]
#[repr(C)]
struct Cell {
    /// How many objects belong in the cell but found it full.
    unlisted: u32,
    len: u32,
    /// Each object's low corner and the complement of its high one, so that one comparison tests all four sides.
    rects: [[u8; 4]; 8],
    slots: [u32; 8],
}

impl Cell {
    /// No point passes all four sides of this.
    const NO_RECT: [u8; 4] = [u8::MAX; 4];
    const EMPTY: Self = Self { unlisted: 0, len: 0, rects: [Self::NO_RECT; 8], slots: [0; 8] };

    /// Says whether that leaves it empty.
    fn remove(&mut self, slot: u32) -> bool {
        if let Some(lane) = self.slots[..self.len as usize].iter().position(|&listed| listed == slot) {
            self.len -= 1;
            let last: usize = self.len as usize;
            (self.rects[lane], self.slots[lane]) = (self.rects[last], self.slots[last]);
            self.rects[last] = Self::NO_RECT;
        } else {
            self.unlisted -= 1;
        }
        self.len == 0 && self.unlisted == 0
    }
}

#[derive(Clone, Copy)]
struct Level {
    /// A cell's side is 1 shifted left by this, in fixed point.
    shift: u32,
    objects: u32,
    /// The exclusive or of its objects' slots. A level with one object, such as a terrain, then needs no lookup.
    slots: u32,
}

impl Level {
    #[inline(always)]
    fn key_at(&self, [x, across]: PlanPoint) -> u64 {
        key(self.shift, [x >> self.shift, across >> self.shift])
    }

    /// The objects of a point's cell whose rectangles hold it.
    #[inline(always)]
    fn lanes_at<L: Lanes>(&self, cell: &Cell, point: PlanPoint) -> u32 {
        let [x, across] = point.map(|at| (at >> (self.shift - RECT_BITS)) as u8);
        L::bytes_at_most(&cell.rects, [x, across, !x, !across])
    }
}

#[derive(Default)]
pub(super) struct ColumnIndex {
    cells: ShardedMap<Cell>,
    /// Those in use, coarsest first.
    levels: Vec<Level>,
    /// In the world space of the first origin.
    origin: DVec2,
    /// What to add to a point of the world.
    offset: DVec2,
}

impl ColumnIndex {
    /// Says whether the world's new origin is so far away that it has started afresh there, with no object.
    pub fn shift(&mut self, world_origin: DVec3, up: UpAxis) -> bool {
        let world_origin = DVec2::new(world_origin.x, world_origin[up.across()]);
        let is_far: bool = (world_origin - self.origin).abs().max_element() > MOST_OFFSET;
        if is_far {
            self.clear();
            self.origin = world_origin;
        }
        self.offset = world_origin - self.origin;
        is_far
    }

    #[inline(always)]
    pub fn plan_point(&self, position: [f32; 3], up: UpAxis) -> PlanPoint {
        fixed_point(in_plan(position, up).as_dvec2() + self.offset)
    }

    /// It has no level yet.
    #[inline(always)]
    pub fn rect_of(&self, bounds: &Aabb, up: UpAxis) -> Listing {
        let (min, max) = (self.plan_point(bounds.min.into(), up), self.plan_point(bounds.max.into(), up));
        Listing { min: min.into(), max: max.into(), shift: 0 }
    }

    pub fn insert(&mut self, slot: u32, bounds: &Aabb, up: UpAxis) -> Listing {
        self.list(slot, self.rect_of(bounds, up))
    }

    #[inline]
    pub fn update(&mut self, slot: u32, listing: &mut Listing, bounds: &Aabb, up: UpAxis) {
        let tight: Listing = self.rect_of(bounds, up);
        if !listing.holds(&tight) {
            // One that has jumped clear of its old place is not likely to creep on from the new one.
            let has_jumped: bool = (listing.max.cmplt(tight.min) | tight.max.cmplt(listing.min)).any();
            self.relist(slot, listing, if has_jumped { tight } else { tight.padded() });
        }
    }

    /// As `update`, for an object that is likely to go as far again in each of the next frames.
    #[inline]
    pub fn follow(&mut self, slot: u32, listing: &mut Listing, [from, to]: [&Aabb; 2], up: UpAxis) {
        let tight: Listing = self.rect_of(to, up);
        if !listing.holds(&tight) {
            let (step, size) = (in_plan((to.min - from.min).into(), up).length(), (to.max - to.min).max_element());
            let margin: f32 = if step > 4.0 * size { 0.0 } else { (FRAMES_AHEAD * step).fmin(8.0 * size) };
            let margin = (margin * (1 << FRACTION_BITS) as f32) as i64;
            self.relist(slot, listing, tight.widened(margin.max(tight.side() / 2)));
        }
    }

    #[inline(never)]
    pub fn relist(&mut self, slot: u32, listing: &mut Listing, rect: Listing) {
        self.remove(slot, listing);
        *listing = self.list(slot, rect);
    }

    fn list(&mut self, slot: u32, rect: Listing) -> Listing {
        let listing = Listing { shift: self.choose_level(rect), ..rect };
        let at: usize = self.levels.partition_point(|level| level.shift > listing.shift);
        if self.levels.get(at).is_none_or(|level| level.shift != listing.shift) {
            self.levels.insert(at, Level { shift: listing.shift, objects: 0, slots: 0 });
        }
        self.levels[at].objects += 1;
        self.levels[at].slots ^= slot;
        for place in listing.cells() {
            let cell: &mut Cell = self.cells.get_or_insert(key(listing.shift, place), Cell::EMPTY);
            match cell.len as usize {
                lane @ ..8 => {
                    (cell.rects[lane], cell.slots[lane], cell.len) = (listing.rect_in(place), slot, cell.len + 1)
                }
                _ => cell.unlisted += 1,
            }
        }
        listing
    }

    /// The coarsest level in use that suits the rectangle and has room, or else one whose cells are about its size.
    fn choose_level(&self, rect: Listing) -> u32 {
        let side: i64 = rect.side().max(1 << (RECT_BITS - 1));
        let own: u32 = side.ilog2() + 1;
        let suits = |shift: &u32| (1 << shift) / MOST_OBJECTS_ACROSS <= side && side / MOST_CELLS_ACROSS < 1 << shift;
        let has_room = |shift: u32| {
            Listing { shift, ..rect }
                .cells()
                .all(|place| self.cells.get(key(shift, place)).is_none_or(|cell| cell.len < 8))
        };
        let mut finest: u32 = own;
        for shift in self.levels.iter().map(|level| level.shift).filter(suits) {
            if has_room(shift) {
                return shift;
            }
            finest = finest.min(shift);
        }
        finest
    }

    pub fn remove(&mut self, slot: u32, listing: &Listing) {
        let at: usize = self.levels.partition_point(|level| level.shift > listing.shift);
        self.levels[at].objects -= 1;
        self.levels[at].slots ^= slot;
        if self.levels[at].objects == 0 {
            self.levels.remove(at);
        }
        for place in listing.cells() {
            self.cells.remove_if(key(listing.shift, place), |cell| cell.remove(slot));
        }
    }

    /// Keeps the memory.
    pub fn clear(&mut self) {
        self.cells.clear();
        self.levels.clear();
    }

    /// Asks for the cells that `for_each_at` will read.
    #[inline(always)]
    pub fn prefetch(&self, point: PlanPoint) {
        for level in self.levels.iter().filter(|level| level.objects > 1) {
            if let Some(cell) = self.cells.likely_entry(level.key_at(point)) {
                prefetch_whole(cell);
            }
        }
    }

    /// Visits, once each, objects that may be over or under a point. Gives false if there may be others too.
    #[inline(always)]
    pub fn for_each_at<L: Lanes>(&self, point: PlanPoint, mut visit: impl FnMut(u32)) -> bool {
        for level in &self.levels {
            let (mut lanes, mut slots) = (1, std::slice::from_ref(&level.slots));
            if level.objects > 1 {
                let Some(cell) = self.cells.get(level.key_at(point)) else {
                    continue;
                };
                if cell.unlisted != 0 {
                    return false;
                }
                (lanes, slots) = (level.lanes_at::<L>(cell, point), &cell.slots);
            }
            for lane in lanes_of(lanes) {
                visit(slots[lane]);
            }
        }
        true
    }

    /// As `for_each_at` for up to 32 points, whose waits for memory overlap. `visit` takes a mask of points and a slot.
    /// Gives a bit for each point that may have others too.
    #[inline(always)]
    pub fn for_each_at_all<L: Lanes>(&self, points: &[PlanPoint], mut visit: impl FnMut(u32, u32)) -> u32 {
        let (mut entries, mut incomplete) = ([(0, &(0, Cell::EMPTY)); 32], 0);
        for level in &self.levels {
            if level.objects == 1 {
                visit(u32::MAX >> (32 - points.len()), level.slots);
                continue;
            }
            let mut count: usize = 0;
            for (at, &point) in points.iter().enumerate() {
                if let Some(entry) = self.cells.likely_entry(level.key_at(point)) {
                    prefetch_whole(entry);
                    (entries[count % 32], count) = ((at, entry), count + 1);
                }
            }
            for &(at, (key, likely)) in &entries[..count] {
                let wanted: u64 = level.key_at(points[at]);
                let Some(cell) = (*key == wanted).then_some(likely).or_else(|| self.cells.get(wanted)) else {
                    continue;
                };
                incomplete |= u32::from(cell.unlisted != 0) << at;
                for lane in lanes_of(level.lanes_at::<L>(cell, points[at])) {
                    visit(1 << at, cell.slots[lane]);
                }
            }
        }
        incomplete
    }

    pub fn memory_bytes(&self) -> usize {
        self.cells.memory_bytes() + self.levels.capacity() * size_of::<Level>()
    }
}
