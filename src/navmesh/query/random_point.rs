//! A seeded random place near another.

use glam::DVec2;

use super::aboard::Aboard;
use super::options::PathOptions;
use crate::error::{Error, ErrorKind, Result};
use crate::navmesh::graph::{Graph, Place, PolygonRef, closest_in_polygon};
use crate::navmesh::search::Exhausted;
use crate::navmesh::set::NavmeshSet;
use crate::util::maths::SameBits;

/// Misses this many times only where the circle holds next to no navmesh.
const ATTEMPTS: usize = 64;

struct Circle {
    center: DVec2,
    radius: f64,
}

impl Circle {
    fn contains(&self, point: DVec2) -> bool {
        point.distance(self.center) <= self.radius
    }

    /// The corner and size of the rectangle in which a polygon can meet the circle.
    fn overlap(&self, graph: &Graph, polygon: PolygonRef) -> (DVec2, DVec2) {
        let corners = || graph.sides(polygon).iter().map(|side| side.start.as_dvec2());
        let low: DVec2 = corners().fold(DVec2::MAX, DVec2::min).max(self.center - self.radius);
        let high: DVec2 = corners().fold(DVec2::MIN, DVec2::max).min(self.center + self.radius);
        (low, (high - low).max(DVec2::ZERO))
    }

    /// Throws darts at the polygons' rectangles, which is uniform over the part of the polygons in the circle.
    fn pick(&self, graph: &Graph, polygons: impl Iterator<Item = PolygonRef> + Clone, seed: u64) -> Option<Place> {
        let mut random = fastrand::Rng::with_seed(seed);
        let weight = |polygon: PolygonRef| self.overlap(graph, polygon).1.element_product();
        let total: f64 = polygons.clone().map(weight).sum();
        (0..ATTEMPTS).find_map(|_| {
            let mut left: f64 = random.f64() * total;
            let polygon: PolygonRef = polygons.clone().find(|&polygon| {
                left -= weight(polygon);
                left < 0.0
            })?;
            let (low, size) = self.overlap(graph, polygon);
            // The point is tested as the host will get it.
            let point: DVec2 = (low + size * DVec2::new(random.f64(), random.f64())).as_vec2().as_dvec2();
            let is_inside: bool = closest_in_polygon(graph.sides(polygon), point) == point;
            (is_inside && self.contains(point)).then_some(Place { polygon, point })
        })
    }
}

impl NavmeshSet {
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
            if let Some(Aboard { set, agent, pose }) = self.deck_at(query, center)? {
                return set
                    .random_point(agent, pose.to_deck(center), radius, seed, options)
                    .map(|point| pose.to_world(point));
            }
            let nearest: Place = query.locate(center, "center")?;
            let (center, radius) =
                (query.grid.to_recast(center).plan(), query.grid.length_to_recast(radius).fmin(1e18));
            let circle = Circle { center, radius: radius.into() };
            let picked: Option<Place> = self.searches.lend(|scratch| {
                let too_many = |Exhausted| Error::limit("the circle holds more polygons than max_search_nodes");
                let polygons = query.rules.polygons_in_circle(
                    nearest.polygon,
                    (center, circle.radius),
                    &mut scratch.memory,
                    query.nodes,
                );
                Ok(circle.pick(query.rules.graph, polygons.map_err(too_many)?, seed))
            })?;
            let place: Option<Place> = picked.or(circle.contains(nearest.point).then_some(nearest));
            Ok(query.to_world(place.ok_or_else(|| Error::new(ErrorKind::NotFound, "the circle holds no navmesh"))?))
        })
    }
}
