//! Queries on the navmesh round one place, in world space.

use glam::{DVec2, Vec3};

use super::aboard::Aboard;
use super::context::Query;
use super::options::PathOptions;
use crate::error::{Error, Result};
use crate::navmesh::graph::Place;
use crate::navmesh::position::checked_position;
use crate::navmesh::search::{Exhausted, WalkEnd};
use crate::navmesh::set::NavmeshSet;
use crate::tiles::RecastPoint;
use crate::util::maths::SameBits;

/// Where a straight walk or a move ends.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavmeshRayHit {
    /// On the navmesh: at the wall, or else under or over the end.
    pub position: [f32; 3],
    /// The level, unit normal of the wall, towards the walker. Zero if there is none.
    pub normal: [f32; 3],
    /// How much of the way was walked, from 0 to 1.
    pub fraction: f32,
    /// Whether the navmesh ends on the way.
    pub blocked: bool,
}

/// The nearest point of the navmesh's edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavmeshWall {
    /// On the wall.
    pub position: [f32; 3],
    /// The level, unit direction from there to the walker. For a walker on the wall, it is the wall's normal.
    pub normal: [f32; 3],
    /// In plan.
    pub distance: f32,
}

impl Query<'_> {
    /// Two parts of the navmesh may touch in one point, as closed areas often make them. A ray may leave that point
    /// into either.
    fn walk_from_either_side(&self, start: Place, target: DVec2) -> std::result::Result<WalkEnd, Exhausted> {
        let (graph, mut best) = (self.rules.graph, self.rules.walk(start, target, self.nodes)?);
        let rounding: f64 = graph.tolerances.rounding(start.point);
        let progress = |end: &WalkEnd| end.place.point.distance(start.point);
        if best.wall.is_some() && progress(&best) <= rounding {
            self.for_each_place_at(graph.position(start), |place| {
                if let Ok(end) = self.rules.walk(place, target, self.nodes)
                    && progress(&end) > progress(&best) + 2.0 * rounding
                {
                    best = end;
                }
            });
        }
        Ok(best)
    }

    fn direction_to_world(&self, direction: DVec2) -> [f32; 3] {
        let DVec2 { x, y } = direction.normalize_or_zero();
        Vec3::from(self.grid.to_world(RecastPoint([x as f32, 0.0, y as f32]))).normalize_or_zero().into()
    }

    /// `contact` is where the way from `start` to `target` first met a wall.
    fn hit(&self, [start, contact, target]: [DVec2; 3], WalkEnd { place, wall }: WalkEnd) -> NavmeshRayHit {
        let fraction = || ((start.distance(contact) / start.distance(target)) as f32).fmin(1.0_f32.next_down());
        NavmeshRayHit {
            position: self.to_world(place),
            normal: wall.map_or([0.0; 3], |[from, to]| self.direction_to_world((to - from).perp())),
            fraction: wall.map_or(1.0, |_| fraction()),
            blocked: wall.is_some(),
        }
    }
}

impl NavmeshSet {
    /// The navmesh's nearest point, and its area. A polygon straight under or over the position counts as nearest.
    pub fn nearest_point(&self, agent: u32, position: [f32; 3], options: &PathOptions) -> Result<([f32; 3], u8)> {
        self.query(agent, options, |query| {
            if let Some(Aboard { set, agent, pose }) = self.deck_at(query, position)? {
                return set
                    .nearest_point(agent, pose.to_deck(position), options)
                    .map(|(point, area)| (pose.to_world(point), area));
            }
            let place: Place = query.locate(position, "position")?;
            Ok((query.to_world(place), query.rules.graph.area(place.polygon)))
        })
    }

    /// Walks straight along the navmesh from its nearest point to `start`, until it is under or over `end`.
    pub fn raycast(&self, agent: u32, start: [f32; 3], end: [f32; 3], options: &PathOptions) -> Result<NavmeshRayHit> {
        self.query(agent, options, |query| {
            if let Some(deck) = self.deck_at(query, start)? {
                let [start, end] = [start, end].map(|position| deck.point_to_deck(position, options));
                return deck.set.raycast(deck.agent, start, end, options).map(|hit| deck.hit_to_world(hit));
            }
            let (target, start) = (checked_position(query.grid, end, "end")?.plan(), query.locate(start, "start")?);
            let too_long = |Exhausted| Error::limit("the ray crosses more polygons than max_search_nodes");
            let end: WalkEnd = query.walk_from_either_side(start, target).map_err(too_long)?;
            Ok(query.hit([start.point, end.place.point, target], end))
        })
    }

    /// As [`raycast`](Self::raycast), but slides along the walls that it meets, for as long as that leads nearer to
    /// `end`.
    ///
    /// The hit's position is where the move ends, its fraction is that of the first wall, and its normal is the last
    /// one's.
    pub fn move_along(
        &self,
        agent: u32,
        start: [f32; 3],
        end: [f32; 3],
        options: &PathOptions,
    ) -> Result<NavmeshRayHit> {
        self.query(agent, options, |query| {
            if let Some(deck) = self.deck_at(query, start)? {
                let [start, end] = [start, end].map(|position| deck.point_to_deck(position, options));
                return deck.set.move_along(deck.agent, start, end, options).map(|hit| deck.hit_to_world(hit));
            }
            let (target, start) = (checked_position(query.grid, end, "end")?.plan(), query.locate(start, "start")?);
            let too_long = |Exhausted| Error::limit("the move crosses more polygons than max_search_nodes");
            let slide = query.rules.slide(start, target, query.nodes).map_err(too_long)?;
            Ok(query.hit([start.point, slide.first_contact, target], slide.end))
        })
    }

    /// The nearest edge of the navmesh or of a closed area, within `max_distance` of the navmesh's nearest point to
    /// `position`. The navmesh already keeps the agent's radius from the true walls.
    pub fn nearest_wall(
        &self,
        agent: u32,
        position: [f32; 3],
        max_distance: f32,
        options: &PathOptions,
    ) -> Result<Option<NavmeshWall>> {
        if max_distance.is_nan() || max_distance < 0.0 {
            return Err(Error::invalid("must not be negative or NaN").about("max_distance"));
        }
        self.query(agent, options, |query| {
            if let Some(deck @ Aboard { set, agent, pose }) = &self.deck_at(query, position)? {
                return Ok(set
                    .nearest_wall(*agent, pose.to_deck(position), max_distance, options)?
                    .map(|wall| deck.wall_to_world(wall)));
            }
            let (from, radius) = (query.locate(position, "position")?, query.grid.length_to_recast(max_distance));
            let found = self.searches.lend(|scratch| {
                let too_far = |Exhausted| Error::limit("more polygons than max_search_nodes are nearer than any wall");
                query.rules.nearest_wall(from, radius.into(), &mut scratch.memory, query.nodes).map_err(too_far)
            })?;
            Ok(found.map(|(place, [first, second])| {
                let offset: DVec2 = from.point - place.point;
                let is_on_wall: bool = offset.length() <= query.rules.graph.tolerances.rounding(from.point);
                NavmeshWall {
                    position: query.to_world(place),
                    normal: query.direction_to_world(if is_on_wall { (second - first).perp() } else { offset }),
                    distance: offset.length() as f32 / query.grid.scale,
                }
            }))
        })
    }
}
