//! The cost of the way from everywhere to the nearest of some goals.

use std::fmt;
use std::sync::Arc;

use glam::DVec3;

use super::context::{Query, off_navmesh};
use super::options::{PathOptions, SearchRange};
use crate::error::{Error, Result};
use crate::geometry::moved;
use crate::navmesh::graph::{Graph, Place};
use crate::navmesh::path_types::PathCorner;
use crate::navmesh::position::checked_position;
use crate::navmesh::search::{Exhausted, Growing, Rules, Wavefront, WavefrontMemory, Way, Waypoint};
use crate::navmesh::set::NavmeshSet;
use crate::profiler;
use crate::tiles::{Grid, SharedOrigin};

/// The cost of the way from everywhere to the nearest of some goals, on the navmesh as it was when the field was made.
///
/// A cost is the length along the ground in world units, times the cost of each area on the way. It never changes, so
/// any number of threads may read it, and it may outlive its navigator. It moves with the world's origin.
pub struct DistanceField {
    graph: Arc<Graph>,
    grid: Grid,
    /// Today's, which may not be the graph's.
    origin: Arc<SharedOrigin>,
    agent: u32,
    options: PathOptions,
    range: SearchRange,
    pub(super) max_cost: f32,
    pub(super) windows: WavefrontMemory,
}

/// What a field says of one position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FieldSample {
    /// Infinity where there is no navmesh, no way, or none within the field's `max_cost`.
    pub cost: f32,
    /// The corner to make for in a straight line. At a goal, it is the goal.
    pub next_corner: Option<PathCorner>,
}

impl NavmeshSet {
    /// Floods the navmesh from its nearest points to `goals`, as far as `max_cost`, which may be infinite.
    ///
    /// Of the options, the search's range, the closed areas and the costs count. No budget of nodes applies.
    pub fn distance_field(
        &self,
        agent: u32,
        goals: &[[f32; 3]],
        max_cost: f32,
        options: &PathOptions,
    ) -> Result<DistanceField> {
        self.field_round(agent, goals.iter().copied(), max_cost, options)
    }

    /// As `distance_field`, for goals that are converted as they are read.
    pub(crate) fn field_round(
        &self,
        agent: u32,
        goals: impl ExactSizeIterator<Item = [f32; 3]>,
        max_cost: f32,
        options: &PathOptions,
    ) -> Result<DistanceField> {
        if max_cost.is_nan() || max_cost < 0.0 {
            return Err(Error::invalid("must not be negative or NaN").about("max_cost"));
        }
        if goals.len() == 0 {
            return Err(Error::invalid("a distance field needs at least one goal"));
        }
        let size = self.agent(agent)?;
        let _zone = profiler::zone(c"Underfoot distance field");
        let (graph, grid, range) = (size.navmesh.graph()?, size.settings.grid, options.check(&size.settings)?);
        let query: Query<'_> = view(&graph, grid, agent, options, range);
        let mut windows = WavefrontMemory::for_flood(&graph, goals.len());
        let mut flood = Wavefront::flood(&query.rules, &mut windows, (max_cost / query.world_cost(1.0)) * (1.0 + 1e-6));
        flood.memory.clear();
        let mut outcome: std::result::Result<(), Exhausted> = Ok(());
        for (index, goal) in goals.enumerate() {
            let place = checked_position(grid, goal, "goal")
                .and_then(|position| query.find_place(position, range).ok_or_else(|| off_navmesh("goal")));
            let place: Place = place.map_err(|error| error.at("goal", index))?;
            outcome = outcome.and_then(|()| flood.add_source(place));
        }
        outcome =
            outcome.and_then(|()| std::iter::from_fn(|| flood.step().transpose()).try_for_each(|step| step.map(drop)));
        windows.check_room()?;
        outcome.map_err(|Exhausted| Error::limit("the field needs more than 1,024 windows for each polygon"))?;
        let origin: Arc<SharedOrigin> = Arc::clone(&self.origin);
        Ok(DistanceField { graph, grid, origin, agent, options: options.clone(), range, max_cost, windows })
    }
}

fn view<'a>(graph: &'a Graph, grid: Grid, agent: u32, options: &'a PathOptions, range: SearchRange) -> Query<'a> {
    Query { rules: Rules::new(graph, agent, options.excluded_areas, &options.area_costs), grid, range, nodes: 0 }
}

impl Query<'_> {
    /// A search's cost as the host counts it.
    pub(super) fn world_cost(&self, cost: f32) -> f32 {
        cost * self.rules.cost_unit() as f32 / self.grid.scale
    }
}

impl DistanceField {
    /// The cost from the navmesh's nearest point to a position, and where to go from there.
    pub fn sample(&self, position: [f32; 3]) -> Result<FieldSample> {
        let mut found = FieldSample { cost: f32::INFINITY, next_corner: None };
        self.sample_each([position].into_iter(), true, |sample| found = sample).map(|()| found)
    }

    /// A position that is not finite or is past the coordinate limit refuses them all.
    pub(crate) fn sample_each(
        &self,
        positions: impl Iterator<Item = [f32; 3]> + Clone,
        wants_corners: bool,
        mut visit: impl FnMut(FieldSample),
    ) -> Result<()> {
        let (query, offset) = (self.query(), self.offset());
        for (index, position) in positions.clone().enumerate() {
            checked_position(self.grid, position, "position").map_err(|error| error.at("position", index))?;
        }
        for position in positions {
            let place: Option<Place> = query.find_place(self.grid.to_recast(moved(position, -offset)), self.range);
            let way = place.and_then(|place| Some((place, self.windows.way_to(&query.rules, place)?)));
            let way: Option<(Place, Way)> = way.filter(|(_, way)| query.world_cost(way.cost) <= self.max_cost);
            visit(FieldSample {
                cost: way.map_or(f32::INFINITY, |(_, way)| query.world_cost(way.cost)),
                next_corner: way
                    .filter(|_| wants_corners)
                    .and_then(|(place, way)| self.next_corner(&query, place, way))
                    .map(|corner| PathCorner { position: moved(corner.position, offset), ..corner }),
            });
        }
        Ok(())
    }

    /// Takes a position from the graph's world space to today's.
    pub(super) fn offset(&self) -> DVec3 {
        self.grid.world_offset(self.graph.tolerances.origin, self.origin.get())
    }

    pub(super) fn query(&self) -> Query<'_> {
        view(&self.graph, self.grid, self.agent, &self.options, self.range)
    }

    /// One that stands on a corner is to make for the one after, unless a link starts there.
    fn next_corner(&self, query: &Query<'_>, from: Place, way: Way) -> Option<PathCorner> {
        let tolerances = self.graph.tolerances;
        let near: f64 = 2.0 * tolerances.rounding(from.point) + f64::from(tolerances.cell_size) / 30.0;
        let mut next: Option<Waypoint> = None;
        for corner in self.windows.corners(&query.rules, way) {
            next = Some(corner);
            if corner.link.is_some() || corner.place.point.distance(from.point) > near {
                break;
            }
        }
        next.map(|waypoint| query.corner(waypoint))
    }
}

impl fmt::Debug for DistanceField {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("DistanceField")
            .field("agent", &self.agent)
            .field("max_cost", &self.max_cost)
            .finish_non_exhaustive()
    }
}
