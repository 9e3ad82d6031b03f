//! Moves fields to or from saved bytes. One function lists a struct's fields for both ways, so the two cannot differ.

use bytemuck::Pod;
use glam::{DVec2, Vec2, Vec3};

use crate::error::Result;
use crate::navmesh::graph::{Graph, Place, PolygonRef};
use crate::saved::{Reader, Writer, require};
use crate::tiles::Tile;

/// No position, distance or cost is larger.
const LARGEST: f32 = 1e30;
/// A count of updates or steps leaves room to count on.
const MOST_COUNTED: u64 = 1 << 62;

pub(super) trait Transfer: Sized {
    const IS_READING: bool;

    /// Whether the bytes are of this version of the format, or of a later one.
    fn is_since(&self, version: u32) -> bool;

    /// A value of which any bits will do.
    fn any<T: Pod>(&mut self, value: &mut T) -> Result<()>;

    /// Refuses what has been read, unless `holds`.
    #[inline(always)]
    fn check(&self, holds: bool, cause: &'static str) -> Result<()> {
        require(holds || !Self::IS_READING, cause)
    }

    #[inline(always)]
    fn within<const N: usize>(&mut self, values: [&mut f32; N], [least, most]: [f32; 2]) -> Result<()> {
        let mut together: [f32; N] = std::array::from_fn(|at| *values[at]);
        self.any(&mut together)?;
        let mut are_in_range: bool = true;
        for at in 0..if Self::IS_READING { N } else { 0 } {
            *values[at] = together[at];
            are_in_range &= (least <= together[at]) & (together[at] <= most);
        }
        self.check(are_in_range, "a number is out of its range")
    }

    #[inline(always)]
    fn numbers<const N: usize>(&mut self, values: [&mut f32; N]) -> Result<()> {
        self.within(values, [-LARGEST, LARGEST])
    }

    /// Numbers that are not negative, as lengths and times.
    #[inline(always)]
    fn amounts<const N: usize>(&mut self, values: [&mut f32; N]) -> Result<()> {
        self.within(values, [0.0, LARGEST])
    }

    #[inline(always)]
    fn vec2(&mut self, Vec2 { x, y }: &mut Vec2) -> Result<()> {
        self.numbers([x, y])
    }

    #[inline(always)]
    fn vec3(&mut self, Vec3 { x, y, z }: &mut Vec3) -> Result<()> {
        self.numbers([x, y, z])
    }

    /// It may be NaN.
    #[inline(always)]
    fn dvec2(&mut self, point: &mut DVec2) -> Result<()> {
        self.any(&mut point.x).and_then(|()| self.any(&mut point.y))
    }

    #[inline(always)]
    fn counter(&mut self, count: &mut u64) -> Result<()> {
        self.any(count).and_then(|()| self.check(*count <= MOST_COUNTED, "a counter is too large"))
    }

    /// A `u32` of at most `most`. A larger value is saved as that.
    #[inline(always)]
    fn count(&mut self, count: &mut usize, most: usize) -> Result<()> {
        let mut word = (*count).min(most) as u32;
        self.any(&mut word)?;
        if Self::IS_READING {
            *count = word as usize;
        }
        self.check(word as usize <= most, "a count or an index is too large")
    }

    #[inline(always)]
    fn byte(&mut self, byte: &mut u8, most: u8) -> Result<()> {
        self.any(byte).and_then(|()| self.check(*byte <= most, "a byte is out of its range"))
    }

    /// A byte with a bit for each, from the lowest.
    #[inline(always)]
    fn flags<const N: usize>(&mut self, flags: [&mut bool; N]) -> Result<()> {
        let mut bits: u8 = flags.iter().rfold(0, |bits, flag| bits << 1 | u8::from(**flag));
        self.byte(&mut bits, ((1_u16 << N) - 1) as u8)?;
        flags.into_iter().enumerate().for_each(|(bit, flag)| *flag = bits >> bit & 1 != 0);
        Ok(())
    }

    /// A byte that tells which variant an enum is. Reading leaves that blank, for its fields to be read into.
    #[inline(always)]
    fn variant<T, const N: usize>(&mut self, value: &mut T, blanks: [T; N]) -> Result<()> {
        let is_own = |blank: &T| std::mem::discriminant(blank) == std::mem::discriminant(value);
        let mut index: u8 = if Self::IS_READING { 0 } else { blanks.iter().position(is_own).unwrap_or(0) as u8 };
        self.byte(&mut index, N as u8 - 1)?;
        // Unlike an index, this builds only the one blank.
        for (number, blank) in (0..).zip(blanks) {
            if Self::IS_READING && number == index {
                *value = blank;
            }
        }
        Ok(())
    }

    /// A byte that is 0 or 1, and after a 1 the value.
    #[inline(always)]
    fn optional<T: Default>(
        &mut self,
        value: &mut Option<T>,
        fields: impl FnOnce(&mut Self, &mut T) -> Result<()>,
    ) -> Result<()> {
        let mut is_some: bool = value.is_some();
        self.flags([&mut is_some])?;
        if Self::IS_READING {
            *value = is_some.then(T::default);
        }
        value.as_mut().map_or(Ok(()), |value| fields(self, value))
    }

    /// A polygon is saved by its tile, since slots depend on the order in which tiles came. Reading gives nothing if the
    /// graph has no such polygon.
    #[inline(always)]
    fn polygon(&mut self, polygon: &mut Option<PolygonRef>, graph: &Graph) -> Result<()> {
        let mut name: Option<([i32; 2], u16)> = polygon.filter(|_| !Self::IS_READING).map(|polygon| {
            let Tile { x, y } = graph.tile_of(Place { polygon, point: DVec2::ZERO });
            ([x, y], polygon.index)
        });
        self.optional(&mut name, |io, (tile, index)| io.any(tile).and_then(|()| io.any(index)))?;
        if Self::IS_READING {
            *polygon = name.and_then(|([x, y], index)| graph.polygon_in(Tile { x, y }, index));
        }
        Ok(())
    }
}

impl Transfer for Writer<'_> {
    const IS_READING: bool = false;

    #[inline(always)]
    fn is_since(&self, _: u32) -> bool {
        true
    }

    #[inline(always)]
    fn any<T: Pod>(&mut self, value: &mut T) -> Result<()> {
        self.put(*value);
        Ok(())
    }
}

impl Transfer for Reader<'_> {
    const IS_READING: bool = true;

    #[inline(always)]
    fn is_since(&self, version: u32) -> bool {
        self.version >= version
    }

    #[inline(always)]
    fn any<T: Pod>(&mut self, value: &mut T) -> Result<()> {
        self.take().map(|taken| *value = taken)
    }
}
