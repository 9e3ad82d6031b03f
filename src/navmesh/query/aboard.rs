//! Hands a query to the deck that it starts on, and brings the answer back to world space.

use std::sync::Arc;

use glam::{DVec2, Vec3};

use super::context::Query;
use super::local::{NavmeshRayHit, NavmeshWall};
use super::options::PathOptions;
use crate::error::Result;
use crate::navmesh::decks::{DeckPose, Seeker};
use crate::navmesh::export::NavmeshTriangle;
use crate::navmesh::graph::Graph;
use crate::navmesh::path_types::{FoundPath, PathRequest, PathStatus};
use crate::navmesh::position::checked_position;
use crate::navmesh::search::Growing;
use crate::navmesh::search_pool::Scratch;
use crate::navmesh::set::NavmeshSet;
use crate::tiles::RecastPoint;
use crate::util::storage::large_vec;

/// A deck as one query sees it.
pub(super) struct Aboard {
    pub set: Arc<NavmeshSet>,
    pub agent: u32,
    pub pose: DeckPose,
}

impl Aboard {
    pub fn is_on(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.set, &other.set)
    }

    /// Takes a position to the deck's frame. Far from the origin, floats in world space are coarser than a search on
    /// the deck allows for. So a position that rounding has taken off a vertex, or off the navmesh, is put back.
    pub fn point_to_deck(&self, position: [f32; 3], options: &PathOptions) -> [f32; 3] {
        let local: [f32; 3] = self.pose.to_deck(position);
        let put_back = |query: &Query<'_>| -> Result<[f32; 3]> {
            let (graph, center) = (query.rules.graph, checked_position(query.grid, local, "position")?);
            let rounding: f64 = graph.tolerances.rounding(query.grid.to_recast(position).plan());
            if rounding < 2.0 * graph.tolerances.rounding(center.plan()) {
                return Ok(local);
            }
            let nearest: Option<DVec2> = query.find_place(center, query.range).and_then(|place| {
                let vertices = graph.sides(place.polygon).iter().map(|side| side.start.as_dvec2());
                vertices.chain([place.point]).find(|point| point.distance(center.plan()) <= rounding)
            });
            Ok(nearest
                .map_or(local, |DVec2 { x, y }| query.grid.to_world(RecastPoint([x as f32, center.0[1], y as f32]))))
        };
        // The query that follows reports whatever is wrong.
        self.set.query(self.agent, options, put_back).unwrap_or(local)
    }

    pub fn check_legs(&self, mut corners: Vec<([f32; 3], Option<u32>)>, options: &PathOptions) -> Result<usize> {
        corners.iter_mut().for_each(|(position, _)| *position = self.point_to_deck(*position, options));
        self.set.check_legs(self.agent, corners.into_iter(), options)
    }

    pub fn hit_to_world(&self, hit: NavmeshRayHit) -> NavmeshRayHit {
        NavmeshRayHit {
            position: self.pose.to_world(hit.position),
            normal: self.pose.vector_to_world(hit.normal),
            ..hit
        }
    }

    pub fn wall_to_world(&self, wall: NavmeshWall) -> NavmeshWall {
        NavmeshWall {
            position: self.pose.to_world(wall.position),
            normal: self.pose.vector_to_world(wall.normal),
            ..wall
        }
    }
}

impl NavmeshSet {
    /// The deck that answers for a position, if any does. A position that is not finite is on none.
    #[inline]
    pub(super) fn deck_at(&self, query: &Query<'_>, position: [f32; 3]) -> Result<Option<Aboard>> {
        let Some(decks) = self.decks.list()?.filter(|_| Vec3::from(position).is_finite()) else { return Ok(None) };
        let (rules, size) = (&query.rules, self.agent(query.rules.agent)?);
        let seeker = Seeker {
            size: &size,
            agent: rules.agent,
            ground: rules.graph,
            range: query.range,
            open_areas: rules.open_areas,
        };
        Ok(seeker.deck_at(&decks, position)?.and_then(|(deck, pose)| {
            Some(Aboard { set: Arc::clone(&deck.navmeshes), agent: deck.agent_like(&size)?, pose })
        }))
    }

    /// The deck that a way starts on, and whether its end is on other navmesh, to which nothing leads.
    pub(super) fn decks_of_way(
        &self,
        query: &Query<'_>,
        [start, end]: [[f32; 3]; 2],
    ) -> Result<(Option<Aboard>, bool)> {
        let (from, to) = (self.deck_at(query, start)?, self.deck_at(query, end)?);
        let is_apart: bool = match (&from, &to) {
            (None, None) => false,
            (None, Some(_)) => true,
            (Some(_), None) => query.find_place(query.grid.to_recast(end), query.range).is_some(),
            (Some(from), Some(to)) => !from.is_on(to),
        };
        Ok((from, is_apart))
    }

    /// Every position of the request has been checked.
    pub(super) fn answer<'s>(
        &self,
        query: &Query<'_>,
        request: &PathRequest<'_>,
        options: &PathOptions,
        scratch: &'s mut Scratch,
    ) -> Result<FoundPath<'s>> {
        let (deck, is_apart) = self.decks_of_way(query, [request.start, request.end])?;
        let towards: Option<PathOptions> =
            is_apart.then(|| PathOptions { allow_end_off_navmesh: true, ..options.clone() });
        let options: &PathOptions = towards.as_ref().unwrap_or(options);
        let (mut status, via_reached) = match deck {
            None => query.write_path(request, options, scratch),
            Some(Aboard { set, agent, pose }) => {
                let mut via: Vec<[f32; 3]> = large_vec(request.via.len())?;
                via.extend(request.via.iter().map(|&point| pose.to_deck(point)));
                let request = PathRequest::new(pose.to_deck(request.start), &via, pose.to_deck(request.end));
                let outcome = set.query(agent, options, |query| Ok(query.write_path(&request, options, scratch)))?;
                scratch.corners.iter_mut().for_each(|corner| corner.position = pose.to_world(corner.position));
                outcome
            }
        };
        if is_apart && matches!(status, PathStatus::Complete | PathStatus::EndOffNavmesh) {
            let gap = |position: [f32; 3]| Vec3::from(position).distance(request.end.into());
            let is_near: bool = scratch.corners.last().is_some_and(|last| gap(last.position) < options.end_tolerance);
            status = if is_near { PathStatus::Complete } else { PathStatus::Partial };
        }
        scratch.check_room().map(|()| FoundPath { status, corners: &scratch.corners, via_reached })
    }

    /// Visits the decks for which the ordinary navmesh does not answer: the navmeshes of each, its own agent of that
    /// size, and where it is now.
    pub(in crate::navmesh) fn for_each_deck(
        &self,
        agent: u32,
        ground: &Graph,
        mut visit: impl FnMut(&Self, u32, DeckPose) -> Result<()>,
    ) -> Result<()> {
        let Some(decks) = self.decks.list()? else { return Ok(()) };
        let size = self.agent(agent)?;
        for deck in decks.iter() {
            let pose: Option<DeckPose> = deck.pose(ground.tolerances.origin);
            let (Some(own), Some(pose)) = (deck.agent_like(&size), pose) else { continue };
            if !deck.is_ashore(&*deck.navmeshes.agent(own)?.navmesh.graph()?, ground, self.grid(), agent) {
                visit(&deck.navmeshes, own, pose)?;
            }
        }
        Ok(())
    }

    /// Visits the triangles of those decks, where they are now.
    pub(in crate::navmesh) fn for_each_deck_triangle(
        &self,
        agent: u32,
        visit: &mut dyn FnMut(NavmeshTriangle),
    ) -> Result<()> {
        let (ground, grid) = (self.agent(agent)?.navmesh.graph()?, self.grid());
        self.for_each_deck(agent, &ground, |deck, own, pose| {
            let mut carry = |triangle: NavmeshTriangle| {
                let corners: [[f32; 3]; 3] = triangle.corners.map(|corner| pose.to_world(corner));
                visit(NavmeshTriangle {
                    corners,
                    tile: ground.tiles_round(grid.to_recast(corners[0]).0, ground.tolerances.origin, 0.0)[0],
                    ..triangle
                });
            };
            deck.for_each_triangle(own, None, &mut carry as &mut dyn FnMut(NavmeshTriangle))
        })
    }
}
