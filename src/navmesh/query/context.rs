//! What every navmesh query starts with: its graph, its rules and its budget.

use super::options::{PathOptions, SearchRange};
use crate::error::{Error, ErrorKind, Result};
use crate::navmesh::graph::{Nearest, Place, Vicinity};
use crate::navmesh::path_types::PathCorner;
use crate::navmesh::position::checked_position;
use crate::navmesh::search::{Planner, Rules, SearchMemory, Waypoint};
use crate::navmesh::set::NavmeshSet;
use crate::tiles::{Grid, RecastPoint};

/// One query's view of a navmesh. It holds no lock, and tiles that change meanwhile do not show in it.
pub(super) struct Query<'a> {
    pub rules: Rules<'a>,
    pub grid: Grid,
    pub range: SearchRange,
    /// The budget.
    pub nodes: usize,
}

impl Query<'_> {
    /// The place on the navmesh that a position stands for.
    pub fn find_place(&self, center: RecastPoint, SearchRange { radius, height }: SearchRange) -> Option<Place> {
        let graph = self.rules.graph;
        let vicinity = Vicinity { center, radius, height, underfoot: graph.tolerances.climb };
        graph.nearest_entered(vicinity, self.rules.open_areas, self.rules.agent)
    }

    /// As `find_place`, for a position from the host. An error calls it `name`.
    pub fn locate(&self, position: [f32; 3], name: &'static str) -> Result<Place> {
        self.find_place(checked_position(self.grid, position, name)?, self.range).ok_or_else(|| off_navmesh(name))
    }

    /// Visits each open polygon's place at a position that is on the navmesh, give or take its rounding. Several meet
    /// at a vertex or an edge, and they need not be joined there.
    pub fn for_each_place_at(&self, center: RecastPoint, mut visit: impl FnMut(Place)) {
        let (graph, point) = (self.rules.graph, center.plan());
        let (rounding, height) = (graph.tolerances.rounding(point), graph.tolerances.cell_height);
        // The search only lists the polygons here, and accepts none.
        Nearest::new(Vicinity { center, radius: rounding as f32, height, underfoot: 0.0 }).search(
            graph,
            |polygon, area| {
                let place: Place = graph.closest_place(polygon, point);
                if self.rules.is_open(area)
                    && graph.is_entered(polygon, self.rules.agent)
                    && place.point.distance(point) <= rounding
                    && (graph.height(place) - center.0[1]).abs() <= height
                {
                    visit(place);
                }
                false
            },
        );
    }

    pub fn to_world(&self, place: Place) -> [f32; 3] {
        self.grid.to_world(self.rules.graph.position(place))
    }

    pub fn corner(&self, Waypoint { place, link }: Waypoint) -> PathCorner {
        let area: u8 = link.map_or_else(|| self.rules.graph.area(place.polygon), |link| link.area);
        PathCorner { position: self.to_world(place), area, link: link.map(|link| link.id) }
    }

    pub fn planner<'a>(&'a self, memory: &'a mut SearchMemory) -> Planner<'a> {
        Planner { rules: &self.rules, memory, nodes: self.nodes }
    }
}

pub(crate) fn off_navmesh(name: &'static str) -> Error {
    Error::new(ErrorKind::NotFound, "has no navmesh within search_radius and search_height").about(name)
}

impl NavmeshSet {
    pub(super) fn query<T>(
        &self,
        number: u32,
        options: &PathOptions,
        body: impl FnOnce(&Query<'_>) -> Result<T>,
    ) -> Result<T> {
        let agent = self.agent(number)?;
        let range: SearchRange = options.check(&agent.settings)?;
        let graph = agent.navmesh.graph()?;
        let rules = Rules::new(&graph, number, options.excluded_areas, &options.area_costs);
        let nodes: usize = options.max_nodes.map_or(usize::MAX, |nodes| nodes as usize).min(self.searches.max_nodes);
        body(&Query { rules, grid: agent.settings.grid, range, nodes })
    }
}
