//! Clamps on a shape that a vertical line crosses at most once, such as a heightfield: one lookup, and plane arithmetic
//! in f32.
//!
//! That answers only where rounding cannot matter: well inside a triangle, and clear of both ends of the clamp. All else
//! is left to the exact test. So a clamp hits the very triangle that its ray would, or misses as that would.

use glam::{DVec2, Mat4, Vec3};

use super::answer::ClampAnswer;
use super::group::Lines;
use crate::geometry::{Hit, VerticalLine};
use crate::scene::{PlacedMesh, Stance};
use crate::shape::{Facets, LookupRows, Shape, Split};
use crate::util::bits::set_bits;
use crate::util::output::Output;
use crate::util::simd::{Lanes, Portable};

/// Several times the error of a distance, as a share of itself and of its triangle's relief.
const DOUBT: f32 = 1e-5;
/// The same for placing a corner in the world, as a share of the height of its object's origin.
const PLACING_DOUBT: f32 = 1e-14;
/// A slope's square is far from overflowing.
const MOST_SQUARE: f32 = 1e30;

/// A clamp from `origin`, `length` long, on a shape that stands as `placed` does. `None` if it needs the exact test, and
/// `Some(None)` for a miss.
#[inline(always)]
pub(super) fn land<A: ClampAnswer, const Z_UP: bool>(
    (placed, shape): (&impl PlacedMesh, &impl Shape),
    origin: Vec3,
    length: f32,
) -> Option<Option<A>> {
    let (up, stance) = (VerticalLine::<Z_UP>::UP, placed.stance(VerticalLine::<Z_UP>::UP));
    let facets: Facets<Portable> = shape.facet_under(local_point(stance, [origin.x, origin[up.across()]]))?;
    let origins: [Portable; 3] = [Portable::splat(origin.x), Portable::splat(origin.y), Portable::splat(origin.z)];
    let Landings { sure, hitting, fields } = Landings::new::<A, Z_UP>(stance, &facets, origins, length);
    let first = |field: usize| fields[field].to_array()[0];
    let four_from = |top: usize| [first(top), first(top + 1), first(top + 2), first(top + 3)];
    let answer = || answer_of::<A, Z_UP>(placed.id(), [first(0), first(1)], four_from(2), four_from(6));
    (sure & 1 != 0).then(|| (hitting & 1 != 0).then(answer))
}

/// As `land`, for those of a group whose bits are set in `chosen`. Gives a bit for each of them that is left to be answered
/// alone. It writes the answers of every whole eighth, with a miss for those that are left or not chosen.
#[inline(always)]
pub(super) fn land_group<'a, L: Lanes, A: ClampAnswer, const Z_UP: bool>(
    (placed, shape): (&impl PlacedMesh, &'a impl Shape),
    (lines, length, chosen): (&Lines<Z_UP>, f32, u32),
    rows: &mut LookupRows<'a>,
    answers: &mut Output<'_, A>,
) -> u32 {
    let (id, up, eighths) = (placed.id(), VerticalLine::<Z_UP>::UP, answers.len() / 8);
    let row = |axis: usize, eighth: usize| -> &[f32; 8] { &lines.origins[axis].as_chunks().0[eighth] };
    let (stance, mut sure, mut missing) = (placed.stance(up), 0, 0);
    shape.facets_under::<L>(
        (eighths, rows),
        #[inline(always)]
        |eighth| {
            let [mut x, mut across] = [Split { rounded: [0.0; 8], excess: [0.0; 8] }; 2];
            for lane in 0..8 {
                let point = local_point(stance, [row(0, eighth)[lane], row(up.across(), eighth)[lane]]);
                ([x.rounded[lane], across.rounded[lane]], [x.excess[lane], across.excess[lane]]) =
                    (point.rounded, point.excess);
            }
            [
                Split { rounded: L::load(&x.rounded), excess: L::load(&x.excess) },
                Split { rounded: L::load(&across.rounded), excess: L::load(&across.excess) },
            ]
        },
        #[inline(always)]
        |eighth, facets| {
            let origins: [L; 3] = [L::load(row(0, eighth)), L::load(row(1, eighth)), L::load(row(2, eighth))];
            let landings: Landings<L> = Landings::new::<A, Z_UP>(stance, &facets, origins, length);
            let (chosen, first) = (chosen >> (8 * eighth), 8 * eighth);
            sure |= landings.sure << first;
            missing |= (0xff & !(landings.sure & landings.hitting & chosen)) << first;
            landings.write::<A, Z_UP>(id, answers.part(first..first + 8));
        },
    );
    set_bits::<32>(missing).for_each(|at| answers.set(at, A::MISS));
    chosen & !sure
}

#[inline(always)]
fn local_point(stance: Option<Stance>, plan: [f32; 2]) -> Split<[f32; 2]> {
    let Some(Stance { to_mesh, place, .. }) = stance else { return Split { rounded: plan, excess: [0.0; 2] } };
    let point: DVec2 = to_mesh * (DVec2::new(plan[0].into(), plan[1].into()) - place);
    Split { rounded: point.as_vec2().into(), excess: (point.as_vec2().as_dvec2() - point).as_vec2().into() }
}

/// What the lookup made of eight clamps.
struct Landings<L> {
    /// A bit for each whose answer holds, and for each that hits.
    sure: u32,
    hitting: u32,
    /// Those of a hit in their order, from the triangle on.
    fields: [L; 10],
}

impl<L: Lanes> Landings<L> {
    #[inline(always)]
    fn new<A: ClampAnswer, const Z_UP: bool>(
        stance: Option<Stance>,
        facets: &Facets<L>,
        [x, y, z]: [L; 3],
        length: f32,
    ) -> Self {
        let Facets { inside, triangles, base, mut rise, mut relief, mut slope, weights: [u, v] } = *facets;
        let (top, zero, one) = (if Z_UP { z } else { y }, L::splat(0.0), L::splat(1.0));
        let (mut height, mut drop, mut least_doubt) = (base + rise, top - base, 1e-30);
        // A transform that changes nothing gives the bits of a bare mesh.
        if let Some(Stance { to_mesh, level, scale, .. }) = stance {
            let [a, b, c, d] = (to_mesh * f64::from(scale)).to_cols_array().map(|entry| entry as f32);
            slope = [slope[0] * L::splat(a) + slope[1] * L::splat(b), slope[0] * L::splat(c) + slope[1] * L::splat(d)];
            (rise, relief) = (rise * L::splat(scale), relief * L::splat(scale));
            let (bases, mut heights, mut drops) = (base.to_array(), rise.to_array(), top.to_array());
            for lane in 0..8 {
                let base: f64 = f64::from(bases[lane]) * f64::from(scale) + level;
                (heights[lane], drops[lane]) =
                    ((base + f64::from(heights[lane])) as f32, (f64::from(drops[lane]) - base) as f32);
            }
            (height, drop) = (L::load(&heights), L::load(&drops));
            least_doubt += PLACING_DOUBT * level.abs() as f32;
        }
        let distance: L = drop - rise;
        // How far the ground is inside the nearer end of the clamp.
        let room: L = distance.min(L::splat(length) - distance);
        let doubt: L = (relief + distance.abs()) * L::splat(DOUBT) + L::splat(least_doubt);
        let square: L = one + (slope[0] * slope[0] + slope[1] * slope[1]);
        let has_normal: u32 = if A::IS_WHOLE { square.lt(L::splat(MOST_SQUARE)) } else { u32::MAX };
        let upwards: L = one.over(square.sqrt());
        let (along, across) = (zero - slope[0] * upwards, zero - slope[1] * upwards);
        Self {
            sure: inside & doubt.lt(room.abs()) & has_normal,
            hitting: zero.lt(room),
            fields: match Z_UP {
                true => [triangles, distance, x, y, height, along, across, upwards, u, v],
                false => [triangles, distance, x, height, z, along, upwards, across, u, v],
            },
        }
    }

    /// Turning the fields into hits four by four takes far fewer stores than one by one.
    #[inline(always)]
    fn write<A: ClampAnswer, const Z_UP: bool>(&self, object: u64, mut answers: Output<'_, A>) {
        let mut fields: [[[f32; 4]; 2]; 10] = [[[0.0; 4]; 2]; 10];
        for (halves, field) in fields.iter_mut().zip(self.fields) {
            *halves = bytemuck::cast(field.to_array());
        }
        #[allow(clippy::needless_range_loop, reason = "it indexes each field, and not the fields")]
        for half in 0..2 {
            let four_from = |top: usize| {
                let four: [[f32; 4]; 4] =
                    [fields[top][half], fields[top + 1][half], fields[top + 2][half], fields[top + 3][half]];
                Mat4::from_cols_array_2d(&four).transpose().to_cols_array_2d()
            };
            let (middles, ends) = (four_from(2), four_from(6));
            for lane in 0..4 {
                let start: [f32; 2] = [fields[0][half][lane], fields[1][half][lane]];
                answers.set(4 * half + lane, answer_of::<A, Z_UP>(object, start, middles[lane], ends[lane]));
            }
        }
    }
}

#[inline(always)]
fn answer_of<A: ClampAnswer, const Z_UP: bool>(
    object: u64,
    [triangle, distance]: [f32; 2],
    [x, y, z, a]: [f32; 4],
    [b, c, u, v]: [f32; 4],
) -> A {
    A::of::<Z_UP>(&Hit { object, triangle: triangle.to_bits(), distance, position: [x, y, z], normal: [a, b, c], u, v })
}
