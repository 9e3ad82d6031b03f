//! A seeded random place near another. Detour's own can lie outside the circle, and takes no seed.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Navigator;
use super::bridge::{Ending, PolygonRef, PolygonView, Search};
use super::path_options::PathOptions;
use crate::error::{Error, ErrorKind, Result};
use crate::tiles::RecastPoint;

/// Misses this many times only where the circle holds next to no navmesh.
const ATTEMPTS: usize = 64;

struct Circle {
    center: Vec2,
    radius: f32,
}

fn plan(point: RecastPoint) -> Vec2 {
    Vec3::from(point.0).xz()
}

impl Circle {
    fn contains(&self, point: Vec2) -> bool {
        point.distance(self.center) <= self.radius
    }

    /// The corner and size of the rectangle in which a polygon can meet the circle. It is empty for an off-mesh link.
    fn overlap(&self, polygon: &PolygonView) -> (Vec2, Vec2) {
        let corners = || polygon.corners().iter().map(|&corner| plan(corner));
        let low = corners().fold(Vec2::MAX, Vec2::min).max(self.center - self.radius);
        let high = corners().fold(Vec2::MIN, Vec2::max).min(self.center + self.radius);
        (low, if polygon.corners().len() < 3 { Vec2::ZERO } else { (high - low).max(Vec2::ZERO) })
    }

    /// Throws darts at the polygons' rectangles, which is uniform over the part of the polygons in the circle.
    fn pick(&self, search: &Search<'_>, seed: u64) -> Option<(PolygonRef, Vec2)> {
        let mut random = fastrand::Rng::with_seed(seed);
        let polygons = || search.polygons().iter().filter_map(|&polygon| Some((polygon, search.describe(polygon)?)));
        let weight = |view: &PolygonView| f64::from(self.overlap(view).1.element_product());
        let total: f64 = polygons().map(|(_, view)| weight(&view)).sum();
        (0..ATTEMPTS).find_map(|_| {
            let mut left = random.f64() * total;
            let (polygon, view) = polygons().find(|(_, view)| {
                left -= weight(view);
                left < 0.0
            })?;
            let (low, size) = self.overlap(&view);
            let point = low + size * Vec2::new(random.f32(), random.f32());
            let mut sides = view.corners().iter().zip(view.corners().iter().cycle().skip(1));
            let inside = sides.all(|(&from, &to)| (plan(to) - plan(from)).perp_dot(point - plan(from)) <= 0.0);
            (inside && self.contains(point)).then_some((polygon, point))
        })
    }
}

impl Navigator {
    /// A uniform choice among the places within `radius` of `center`, in plan, that can be reached inside that circle.
    ///
    /// The same seed on the same navmesh gives the same place.
    pub fn random_point(
        &self,
        agent: u32,
        center: [f32; 3],
        radius: f32,
        seed: u64,
        options: &PathOptions,
    ) -> Result<[f32; 3]> {
        if radius.is_nan() || radius < 0.0 {
            return Err(Error::invalid("must not be negative or NaN").about("radius"));
        }
        self.query(agent, options, |query| {
            let (first, nearest) = query.locate(center, "center")?;
            let (center, radius) = (query.grid.to_recast(center), query.grid.length_to_recast(radius).min(1e18));
            if query.search.find_around(first, center, radius) == Ending::OutOfNodes {
                return Err(Error::limit("the circle holds more polygons than max_search_nodes"));
            }
            let circle = Circle { center: plan(center), radius };
            let point = match circle.pick(&query.search, seed) {
                Some((polygon, Vec2 { x, y })) => query.search.closest_on(polygon, RecastPoint([x, nearest.0[1], y])),
                None if circle.contains(plan(nearest)) => nearest,
                None => return Err(Error::new(ErrorKind::NotFound, "the circle holds no navmesh")),
            };
            Ok(query.grid.to_world(point))
        })
    }
}
