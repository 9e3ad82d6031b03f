//! Whether a path that a host has kept can still be walked.

use glam::{DVec2, Vec3, Vec3Swizzles};

use super::context::Query;
use super::options::PathOptions;
use crate::error::{Error, Result};
use crate::navmesh::graph::{LinkEnd, LinkKey, Place, closest_on_segment};
use crate::navmesh::path_types::PathCorner;
use crate::navmesh::position::checked_position;
use crate::navmesh::search::{Exhausted, WalkEnd};
use crate::navmesh::set::NavmeshSet;
use crate::tiles::RecastPoint;
use crate::util::maths::SameBits;

impl Query<'_> {
    /// Whether a polygon has a height at a place, or within rounding of it. Its triangles may be upright there.
    fn is_on_floor(&self, place: Place, height: f32) -> bool {
        let (graph, tolerances) = (self.rules.graph, self.rules.graph.tolerances);
        let rounding: f64 = tolerances.rounding(place.point);
        let passes = |(from, to): (Vec3, Vec3)| {
            let ends: [DVec2; 2] = [from, to].map(|end| end.xz().as_dvec2());
            let (nearest, length) = (closest_on_segment(ends, place.point), ends[0].distance(ends[1]).fmax(1e-12));
            let [first, last] = [-rounding, rounding].map(|offset| {
                from.y + (to.y - from.y) * ((nearest.distance(ends[0]) + offset) / length).clamp(0.0, 1.0) as f32
            });
            nearest.distance(place.point) <= rounding
                && tolerances.is_same_floor(height.clamp(first.fmin(last), first.fmax(last)), height)
        };
        tolerances.is_same_floor(graph.height(place), height)
            || graph.triangles(place.polygon).flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]).any(passes)
    }

    /// The place of `to`, if a straight walk leads there.
    fn arrival(&self, from: Place, to: RecastPoint) -> std::result::Result<Option<Place>, Exhausted> {
        let is_there = |place: &Place| self.is_on_floor(*place, to.0[1]);
        for rules in [self.rules, self.rules.strict()] {
            let WalkEnd { place, wall } = rules.walk(from, to.plan(), self.nodes)?;
            let beside = || {
                let others = rules.fan(place).into_iter().skip(1);
                others.map(|polygon| rules.graph.closest_place(polygon, to.plan())).find(is_there)
            };
            if wall.is_none()
                && let found @ Some(_) = Some(place).filter(is_there).or_else(beside)
            {
                return Ok(found);
            }
        }
        Ok(None)
    }

    /// The place of `to`, if the leg still leads there. It starts at a corner, for which `from` stands. `link` is the
    /// one that the leg took.
    fn follow_leg(
        &self,
        from: Place,
        [corner, to]: [RecastPoint; 2],
        link: Option<u32>,
    ) -> std::result::Result<Option<Place>, Exhausted> {
        let graph = self.rules.graph;
        if link.is_none() {
            let mut found: Option<Place> = self.arrival(from, to)?;
            // Where several polygons meet within rounding, a walk can take the wrong one. Another start, or the walk
            // back, shows as well that the leg is clear.
            let leads = |from: Place, to: RecastPoint| self.arrival(from, to).ok().flatten();
            if found.is_none() {
                self.for_each_place_at(corner, |start| found = found.or_else(|| leads(start, to)));
            }
            if found.is_none() {
                self.for_each_place_at(to, |end| found = found.or_else(|| leads(end, corner).map(|_| end)));
            }
            if found.is_some() {
                return Ok(found);
            }
        }
        // A host that keeps positions alone has lost the ids of drops and jumps. Any link's ends move a little when the
        // navmesh round them changes.
        let is_wanted = |end: &&LinkEnd| link.map_or(matches!(end.key, LinkKey::Baked(..)), |id| end.id == id);
        let reach: f64 = 2.0 * f64::from(graph.tolerances.cell_size);
        let leads_there = |end: &LinkEnd| {
            let is_near = |place: Place, position: RecastPoint| {
                place.point.distance(position.plan()) <= reach && self.is_on_floor(place, position.0[1])
            };
            (is_near(end.places[0], corner) || is_near(end.places[0], graph.position(from)))
                && is_near(end.places[1], to)
        };
        let nearby = graph.links_round(from.point, reach);
        let usable = nearby.filter(is_wanted).filter(|end| self.rules.may_depart(end));
        let usable = usable.map(|end| end.between([corner.plan(), to.plan()])).find(leads_there);
        // The next leg was found from `to` itself, which may be beside the link's new end.
        Ok(usable.map(|end| self.find_place(to, self.range).unwrap_or(end.places[1])))
    }
}

impl NavmeshSet {
    /// How many of a kept path's first corners can still be reached along it. The path is good if that is all of them.
    ///
    /// Each leg must be a clear walk under these options, or the link that its corner names. The first corner may be
    /// replaced by where the character now is. Whether a better path has opened is not checked.
    pub fn check_path(&self, agent: u32, corners: &[PathCorner], options: &PathOptions) -> Result<usize> {
        self.check_legs(agent, corners.iter().map(|corner| (corner.position, corner.link)), options)
    }

    /// As `check_path`, for each corner's position and link.
    pub(crate) fn check_legs(
        &self,
        agent: u32,
        mut corners: impl Iterator<Item = ([f32; 3], Option<u32>)> + Clone,
        options: &PathOptions,
    ) -> Result<usize> {
        self.query(agent, options, |query| {
            for (index, (position, _)) in corners.clone().enumerate() {
                checked_position(query.grid, position, "corner").map_err(|error| error.at("corner", index))?;
            }
            let Some((start, mut link)) = corners.next() else { return Ok(0) };
            if let Some(deck) = self.deck_at(query, start)? {
                return deck.check_legs([(start, link)].into_iter().chain(corners).collect(), options);
            }
            let mut corner: RecastPoint = query.grid.to_recast(start);
            let Some(mut place) = query.find_place(corner, query.range) else { return Ok(0) };
            let mut reached: usize = 1;
            for (position, next_link) in corners {
                let to: RecastPoint = query.grid.to_recast(position);
                let too_long = |Exhausted| Error::limit("a leg crosses more polygons than max_search_nodes");
                let Some(next) = query.follow_leg(place, [corner, to], link).map_err(too_long)? else {
                    break;
                };
                (place, corner, link, reached) = (next, to, next_link, reached + 1);
            }
            Ok(reached)
        })
    }
}
