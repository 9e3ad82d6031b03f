//! Whether a path that a host has kept can still be walked.

use glam::Vec3;

use super::context::Query;
use super::options::PathOptions;
use crate::error::{Error, Result};
use crate::navmesh::graph::{LinkEnd, LinkKey, Place};
use crate::navmesh::path_types::PathCorner;
use crate::navmesh::position::checked_position;
use crate::navmesh::search::Exhausted;
use crate::navmesh::set::NavmeshSet;
use crate::tiles::RecastPoint;

impl Query<'_> {
    /// The place of `to`, if the leg from `from` still leads there. `link` is the host's link that the leg took.
    fn follow_leg(
        &self,
        from: Place,
        to: RecastPoint,
        link: Option<u32>,
    ) -> std::result::Result<Option<Place>, Exhausted> {
        let graph = self.rules.graph;
        if link.is_none() {
            let end = self.rules.walk(from, to.plan(), self.nodes)?;
            if end.wall.is_none() && graph.tolerances.is_same_floor(graph.height(end.place), to.0[1]) {
                return Ok(Some(end.place));
            }
        }
        // A link that a bake made has no id. Any link's ends move a little when the navmesh round them changes.
        let is_wanted =
            |end: &&LinkEnd| link.map_or(matches!(end.key, LinkKey::Baked(..)), |id| end.key == LinkKey::Host(id));
        let leads_there = |end: &&LinkEnd| {
            let is_near = |place: Place, position: RecastPoint| {
                let offset: Vec3 = Vec3::from(graph.position(place).0) - Vec3::from(position.0);
                offset.with_y(0.0).length() <= 2.0 * graph.tolerances.cell_size
                    && graph.tolerances.is_same_floor(offset.y, 0.0)
            };
            is_near(end.places[0], graph.position(from)) && is_near(end.places[1], to)
        };
        let nearby = graph.links_round(from.point, 2.0 * f64::from(graph.tolerances.cell_size));
        let usable = nearby.filter(is_wanted).filter(|end| self.rules.may_depart(end)).find(leads_there);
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
            let Some(mut place) = query.find_place(query.grid.to_recast(start), query.range) else { return Ok(0) };
            let mut reached: usize = 1;
            for (position, next_link) in corners {
                let too_long = |Exhausted| Error::limit("a leg crosses more polygons than max_search_nodes");
                let Some(next) = query.follow_leg(place, query.grid.to_recast(position), link).map_err(too_long)?
                else {
                    break;
                };
                (place, link, reached) = (next, next_link, reached + 1);
            }
            Ok(reached)
        })
    }
}
