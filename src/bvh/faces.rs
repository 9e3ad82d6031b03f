//! Looks at all of a block's triangles at once, when it gets vertices that it was not packed with.

use glam::DVec3;

use super::block::{Block, WALL_Y_UP, WALL_Z_UP};
use super::triangles::area_normal;
use crate::util::bits::lanes_of;
use crate::util::simd::Lanes;

/// The part of a lane's word that names its corners.
pub(super) const CORNER_BITS: u16 = 0xfff;
/// A one in each of four words.
const EACH_WORD: u64 = 0x0001_0001_0001_0001;

/// Says whether each of the lanes in use has an area.
#[inline(always)]
pub(super) fn check_areas_and_mark_walls<L: Lanes>(block: &mut Block, in_use: u32) -> bool {
    let ([x, y, z], zero) = ([sides::<L>(block, 0), sides::<L>(block, 1), sides::<L>(block, 2)], L::splat(0.0));
    let surely_with_area: u32 = surely_not_parallel(x, y) | surely_not_parallel(y, z) | surely_not_parallel(z, x);
    if lanes_of(in_use & !surely_with_area).any(|lane| has_area(block.corners(lane)) == Some(false)) {
        return false;
    }
    let (walls_y_up, walls_z_up) = (shortest_side(x, z).le(zero) & in_use, shortest_side(x, y).le(zero) & in_use);
    // Moves each of four bits to the lowest bit of its own word.
    let spread = |bits: u32| (u64::from(bits & 15) * 0x2000_4000_8001) & EACH_WORD;
    for (half, words) in bytemuck::cast_slice_mut::<u16, u64>(&mut block.words).iter_mut().enumerate() {
        let walls: u64 = spread(walls_y_up >> (4 * half)) << WALL_Y_UP | spread(walls_z_up >> (4 * half)) << WALL_Z_UP;
        *words = *words & (u64::from(CORNER_BITS) * EACH_WORD) | walls;
    }
    true
}

/// Seen along the third axis, and measured along the first two.
#[inline(always)]
fn shortest_side<L: Lanes>(u: [L; 3], v: [L; 3]) -> L {
    (u[0].abs() + v[0].abs()).min(u[1].abs() + v[1].abs()).min(u[2].abs() + v[2].abs())
}

/// How far each of the triangles' sides runs along an axis.
#[inline(always)]
fn sides<L: Lanes>(block: &Block, axis: usize) -> [L; 3] {
    let [a, b, c]: [L; 3] = block.axis(axis);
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
pub(super) fn has_area(corners: [[f32; 3]; 3]) -> Option<bool> {
    let is_subnormal = |value: &f32| (1..f32::MIN_POSITIVE.to_bits()).contains(&(value.to_bits() << 1 >> 1));
    (!corners.as_flattened().iter().any(is_subnormal)).then(|| area_normal(corners) != DVec3::ZERO)
}
