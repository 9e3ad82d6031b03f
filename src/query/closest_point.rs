//! The nearest point of the world's surfaces.

use glam::Vec3;

use super::QueryOptions;
use super::batch::answer_each;
use super::contact::Nearest;
use crate::error::{Error, Result};
use crate::geometry::{Hit, SolidBox, check_position};
use crate::scene::Scene;
use crate::util::output::Output;

impl Scene {
    pub fn closest_point(
        &self,
        points: &[[f32; 3]],
        max_distance: f32,
        options: &QueryOptions<'_>,
        mut hits: Output<'_, Hit>,
    ) -> Result<()> {
        if max_distance < 0.0 || max_distance.is_nan() {
            hits.fill(Hit::MISS);
            return Err(Error::invalid("max_distance is negative or NaN"));
        }
        answer_each((points, "point"), (hits, Hit::MISS), |&point| {
            check_position(point.into())?;
            let point = Vec3::from(point).as_dvec3();
            let mut nearest = Nearest::within(max_distance);
            self.near_box(&SolidBox::point(point), max_distance, options, &mut |candidate| {
                let triangle = &candidate.triangle;
                nearest
                    .offer(candidate, Some(triangle.nearest_to_point(point)), options, |_| triangle.has_behind(point))
            });
            Ok(nearest.found.map_or(Hit::MISS, |found| found.hit()))
        })
    }
}
