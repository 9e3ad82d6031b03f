//! What every query over an array shares: bad elements get a miss, the rest are answered, and the first is named.

use glam::Vec3;

use super::QueryOptions;
use super::flock::{LEAST_FLOCK, Rays};
use super::search::{Placed, Search};
use crate::error::{Error, Result};
use crate::geometry::{Hit, PlumbLine, Ray, SlantedLine, UpAxis, check_position, is_within_limit};
use crate::util::simd::{Kernel, Lanes, dispatch};

/// Geometry that rays can search: a mesh or a scene.
pub(crate) trait Target: Sized {
    type Placed: Placed;

    fn up_axis(&self) -> UpAxis;
    fn cast<L: Lanes, const NEAREST: bool>(
        &self,
        search: &mut Search<SlantedLine, NEAREST>,
        options: &QueryOptions<'_>,
    );

    fn cast_flock<L: Lanes, A: Answer<NEAREST>, const NEAREST: bool>(rays: &mut Rays<'_, Self, A, NEAREST>);

    /// Answers one clamp if that is easy, and says whether it did.
    #[inline(always)]
    fn drop_quickly<const Z_UP: bool>(&self, _: &[f32; 3], _: Descent, _: &QueryOptions<'_>, _: &mut Hit) -> bool {
        false
    }

    /// Answers a batch of clamps, and says whether all were valid.
    fn drop_all<const Z_UP: bool>(
        &self,
        positions: &[[f32; 3]],
        descent: Descent,
        options: &QueryOptions<'_>,
        hits: &mut [Hit],
    ) -> bool;
}

/// What a ray query gives for each ray.
pub(crate) trait Answer<const NEAREST: bool>: Copy {
    const MISS: Self;
    fn of(search: &Search<SlantedLine, NEAREST>) -> Self;
}

impl Answer<true> for Hit {
    const MISS: Self = Hit::MISS;

    #[inline(always)]
    fn of(search: &Search<SlantedLine, true>) -> Self {
        search.hit
    }
}

impl Answer<false> for bool {
    const MISS: Self = false;

    #[inline(always)]
    fn of(search: &Search<SlantedLine, false>) -> Self {
        search.hit.is_hit()
    }
}

#[inline(always)]
pub(crate) fn check_lengths(inputs: usize, outputs: usize) -> Result<()> {
    if inputs == outputs { Ok(()) } else { Err(Error::invalid("the input and output arrays differ in length")) }
}

#[inline(always)]
pub(crate) fn cast_rays<T: Target, A: Answer<NEAREST>, const NEAREST: bool>(
    target: &T,
    rays: &[Ray],
    options: &QueryOptions<'_>,
    answers: &mut [A],
) -> Result<()> {
    check_lengths(rays.len(), answers.len())?;
    let all_valid = match (rays, &mut *answers) {
        ([ray], [answer]) => dispatch(Cast { target, ray, options, answer }),
        _ => cast_many(target, rays, options, answers),
    };
    if all_valid { Ok(()) } else { first_bad_ray(rays) }
}

/// Says whether every ray was valid.
#[inline(never)]
fn cast_many<T: Target, A: Answer<NEAREST>, const NEAREST: bool>(
    target: &T,
    rays: &[Ray],
    options: &QueryOptions<'_>,
    answers: &mut [A],
) -> bool {
    if rays.len() >= LEAST_FLOCK {
        let mut flock = Rays::new(target, rays, options, answers);
        dispatch(&mut flock);
        return flock.all_valid;
    }
    let casts = rays.iter().zip(answers).map(|(ray, answer)| Cast { target, ray, options, answer });
    casts.fold(true, |all_valid, cast| all_valid & dispatch(cast))
}

#[cold]
fn first_bad_ray(rays: &[Ray]) -> Result<()> {
    rays.iter().position(|ray| !ray.is_valid()).map_or(Ok(()), |index| Err(rays[index].fault().at("ray", index)))
}

struct Cast<'a, T, A, const NEAREST: bool> {
    target: &'a T,
    ray: &'a Ray,
    options: &'a QueryOptions<'a>,
    answer: &'a mut A,
}

impl<T: Target, A: Answer<NEAREST>, const NEAREST: bool> Kernel for Cast<'_, T, A, NEAREST> {
    /// Whether the ray was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        if !self.ray.is_valid() {
            *self.answer = A::MISS;
            return false;
        }
        let mut search = Search::new(SlantedLine::new(self.ray), self.ray.max_distance);
        self.target.cast::<L, NEAREST>(&mut search, self.options);
        *self.answer = A::of(&search);
        true
    }
}

/// How far above its position a clamp starts, and how long it is.
#[derive(Clone, Copy)]
pub(crate) struct Descent {
    above: f32,
    pub length: f32,
}

impl Descent {
    /// `None` for a position that is not valid.
    #[inline(always)]
    pub fn line<const Z_UP: bool>(self, position: [f32; 3]) -> Option<PlumbLine<Z_UP>> {
        let mut origin = Vec3::from(position);
        origin[PlumbLine::<Z_UP>::UP.index()] += self.above;
        is_within_limit(origin.into()).then_some(PlumbLine { origin })
    }
}

#[inline(always)]
pub(crate) fn clamp<T: Target>(
    target: &T,
    positions: &[[f32; 3]],
    (above, below): (f32, f32),
    options: &QueryOptions<'_>,
    hits: &mut [Hit],
) -> Result<()> {
    check_lengths(positions.len(), hits.len())?;
    if !(above >= 0.0 && below >= 0.0) {
        return refuse_reach(hits);
    }
    let descent = Descent { above, length: (above + below).abs() };
    let is_answered = match (target.up_axis(), positions, &mut *hits) {
        (UpAxis::Y, [position], [hit]) => target.drop_quickly::<false>(position, descent, options, hit),
        (UpAxis::Z, [position], [hit]) => target.drop_quickly::<true>(position, descent, options, hit),
        _ => false,
    };
    let all_valid = is_answered
        || match target.up_axis() {
            UpAxis::Y => target.drop_all::<false>(positions, descent, options, hits),
            UpAxis::Z => target.drop_all::<true>(positions, descent, options, hits),
        };
    if all_valid { Ok(()) } else { first_bad_position(positions, target.up_axis(), above) }
}

#[cold]
fn refuse_reach(hits: &mut [Hit]) -> Result<()> {
    hits.fill(Hit::MISS);
    Err(Error::invalid("above and below must not be negative or NaN"))
}

#[cold]
fn first_bad_position(positions: &[[f32; 3]], up: UpAxis, above: f32) -> Result<()> {
    if above.is_infinite() {
        return Err(Error::invalid("above is not finite"));
    }
    let lift = up.vector() * above;
    positions.iter().enumerate().try_for_each(|(index, &position)| {
        check_position((Vec3::from(position) + lift).into()).map_err(|error| error.at("position", index))
    })
}
