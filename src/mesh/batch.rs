//! What every query over an array shares: bad elements get a miss, the rest are answered, and the first is named.

use glam::Vec3;

use super::QueryOptions;
use super::search::Search;
use crate::bvh::simd::{Kernel, Lanes, dispatch};
use crate::error::{Error, Result};
use crate::geometry::{Hit, PlumbLine, Ray, SlantedLine, UpAxis, check_position, is_within_limit};

/// Geometry that rays can search: a mesh or a scene.
pub(crate) trait Target {
    fn up_axis(&self) -> UpAxis;
    fn cast<L: Lanes, const NEAREST: bool>(
        &self,
        search: &mut Search<SlantedLine, NEAREST>,
        options: &QueryOptions<'_>,
    );
    fn drop<L: Lanes, const Z_UP: bool>(&self, search: &mut Search<PlumbLine<Z_UP>, true>, options: &QueryOptions<'_>);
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
        search.hit()
    }
}

impl Answer<false> for bool {
    const MISS: Self = false;

    #[inline(always)]
    fn of(search: &Search<SlantedLine, false>) -> Self {
        search.found()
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
    if dispatch(Casts { target, rays, options, answers }) { Ok(()) } else { first_bad_ray(rays) }
}

#[cold]
fn first_bad_ray(rays: &[Ray]) -> Result<()> {
    rays.iter().position(|ray| !ray.is_valid()).map_or(Ok(()), |index| Err(rays[index].fault().at("ray", index)))
}

struct Casts<'a, T, A, const NEAREST: bool> {
    target: &'a T,
    rays: &'a [Ray],
    options: &'a QueryOptions<'a>,
    answers: &'a mut [A],
}

impl<T: Target, A: Answer<NEAREST>, const NEAREST: bool> Kernel for Casts<'_, T, A, NEAREST> {
    /// Whether every ray was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let mut all_valid = true;
        for (ray, answer) in self.rays.iter().zip(self.answers) {
            if ray.is_valid() {
                let mut search = Search::new(SlantedLine::new(ray), ray.max_distance);
                self.target.cast::<L, NEAREST>(&mut search, self.options);
                *answer = A::of(&search);
            } else {
                (*answer, all_valid) = (A::MISS, false);
            }
        }
        all_valid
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
    if !((0.0..f32::INFINITY).contains(&above) && below >= 0.0) {
        hits.fill(Hit::MISS);
        return Err(Error::invalid("above and below must not be negative or NaN, and above must be finite"));
    }
    let length = above + below;
    let all_valid = match target.up_axis() {
        UpAxis::Y => dispatch(Drops::<T, false> { target, positions, above, length, options, hits }),
        UpAxis::Z => dispatch(Drops::<T, true> { target, positions, above, length, options, hits }),
    };
    if all_valid { Ok(()) } else { first_bad_position(positions, target.up_axis().vector() * above) }
}

#[cold]
fn first_bad_position(positions: &[[f32; 3]], lift: Vec3) -> Result<()> {
    positions.iter().enumerate().try_for_each(|(index, &position)| {
        check_position((Vec3::from(position) + lift).into()).map_err(|error| error.at("position", index))
    })
}

struct Drops<'a, T, const Z_UP: bool> {
    target: &'a T,
    positions: &'a [[f32; 3]],
    above: f32,
    length: f32,
    options: &'a QueryOptions<'a>,
    hits: &'a mut [Hit],
}

impl<T: Target, const Z_UP: bool> Kernel for Drops<'_, T, Z_UP> {
    /// Whether every position was valid.
    type Output = bool;

    #[inline(always)]
    fn run<L: Lanes>(self) -> bool {
        let mut all_valid = true;
        for (&position, hit) in self.positions.iter().zip(self.hits) {
            let mut origin = Vec3::from(position);
            origin[PlumbLine::<Z_UP>::UP.index()] += self.above;
            if is_within_limit(origin.into()) {
                let mut search = Search::new(PlumbLine::<Z_UP> { origin: origin.as_dvec3() }, self.length);
                self.target.drop::<L, Z_UP>(&mut search, self.options);
                *hit = search.hit();
            } else {
                (*hit, all_valid) = (Hit::MISS, false);
            }
        }
        all_valid
    }
}
