//! The nearest point of the world's surfaces.

use glam::Vec3;

use super::QueryOptions;
use super::batch::query_each;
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
        query_each((points, "point"), options, (hits, Hit::MISS), |&point, options| {
            check_position(point.into())?;
            let point = Vec3::from(point).as_dvec3();
            let mut nearest = Nearest::within(max_distance);
            self.near_box(&SolidBox::point(point), max_distance, options, &mut |candidate| {
                let (contact, is_behind) = candidate.collider.nearest_to_point(point);
                nearest.offer(candidate, Some(contact), options, |_| is_behind())
            });
            Ok(nearest.found.map_or(Hit::MISS, |found| found.hit()))
        })
    }
}
