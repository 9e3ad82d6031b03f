//! What a walker's options and its agent come to, in Recast space.

use bytemuck::bytes_of;
use glam::Vec3;

use super::layers::checked_layer;
use super::options::{WalkerOptions, checked_magnitude};
use crate::error::{Error, Result};
use crate::navmesh::graph::{Graph, Place, Vicinity};
use crate::navmesh::search::Rules;
use crate::navmesh::{AgentSettings, Identity, SearchRange};
use crate::tiles::RecastPoint;
use crate::util::maths::SameBits;

/// A closed area costs one who has to walk out of it this many times as much as the costliest open area.
const TRESPASS: f32 = 100.0;

/// What a walker's paths depend on.
#[derive(Clone)]
pub(super) struct PathTerms {
    pub agent: Identity,
    pub range: SearchRange,
    pub excluded_areas: u64,
    /// The excluded area that it stands in, which is open to it until it has left, or 0.
    pub trespassed: u8,
    pub area_costs: [f32; 64],
}

impl PathTerms {
    pub fn new(agent: Identity, options: &WalkerOptions, settings: &AgentSettings) -> Result<Self> {
        let range: SearchRange = options.for_paths().check(settings)?;
        let (excluded_areas, mut area_costs) = (options.excluded_areas, options.area_costs);
        let [_, most] = open_cost_range(options);
        (1..64).filter(|area| excluded_areas >> area & 1 != 0).for_each(|area| area_costs[area] = TRESPASS * most);
        Ok(Self { agent, range, excluded_areas, trespassed: 0, area_costs })
    }

    /// Whether they give the same paths on one navmesh.
    pub fn are_like(&self, other: &Self) -> bool {
        let terms = |terms: &Self| {
            (terms.agent.number(), terms.range.radius, terms.range.height, terms.excluded_areas, terms.trespassed)
        };
        terms(self) == terms(other) && bytes_of(&self.area_costs) == bytes_of(&other.area_costs)
    }

    pub fn closed_areas(&self) -> u64 {
        self.excluded_areas & !(1 << self.trespassed)
    }

    pub fn cost(&self, area: u8) -> f32 {
        self.area_costs[usize::from(area & 63)]
    }

    pub fn rules<'a>(&'a self, graph: &'a Graph) -> Rules<'a> {
        self.rules_without(graph, self.closed_areas())
    }

    pub fn rules_without<'a>(&'a self, graph: &'a Graph, closed_areas: u64) -> Rules<'a> {
        Rules::new(graph, self.agent.number(), closed_areas, &self.area_costs)
    }

    /// The place on the navmesh that a position from the host stands for.
    pub fn find_place(&self, graph: &Graph, position: Vec3) -> Option<Place> {
        graph.nearest_entered(self.vicinity(graph, position), !self.excluded_areas, self.agent.number())
    }

    /// The place of a position that a walker has stood at, or a search has come to.
    pub fn find_again(&self, graph: &Graph, position: Vec3) -> Option<Place> {
        graph.nearest(self.vicinity(graph, position), !self.closed_areas())
    }

    pub fn vicinity(&self, graph: &Graph, position: Vec3) -> Vicinity {
        let (center, SearchRange { radius, height }) = (RecastPoint(position.into()), self.range);
        Vicinity { center, radius, height, underfoot: graph.tolerances.climb }
    }
}

/// The least and the greatest cost of an area that is not excluded.
fn open_cost_range(options: &WalkerOptions) -> [f32; 2] {
    let open = (1..64).filter(|area| options.excluded_areas >> area & 1 == 0).map(|area| options.area_costs[area]);
    open.fold([f32::MAX, 1e-3], |[least, most], cost| [least.fmin(cost), most.fmax(cost)])
}

/// A walker's size, and the options that every step reads.
#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    pub radius: f32,
    pub height: f32,
    /// Its highest step.
    pub climb: f32,
    pub speed: f32,
    pub acceleration: f32,
    pub stop_distance: f32,
    /// In radians a second, or 0 if it can move in any direction at once.
    pub turn_rate: f32,
    pub priority: u8,
    pub layer: u8,
    /// Whether all ground is alike to it. Its terms, which are seldom in the cache, then need not be read.
    pub walks_anywhere: bool,
    pub manual_links: bool,
    pub is_moved_by_host: bool,
}

impl Traits {
    pub fn new(options: &WalkerOptions, settings: &AgentSettings) -> Result<Self> {
        let scale: f32 = settings.grid.scale;
        let acceleration: f32 = checked_magnitude(options.acceleration, scale, "acceleration")?;
        if acceleration == 0.0 {
            return Err(Error::invalid("must be above 0").about("acceleration"));
        }
        let [least, most] = open_cost_range(options);
        Ok(Self {
            // Every tolerance is a share of the radius, which an agent may leave at zero.
            radius: settings.radius.fmax(settings.grid.cell_size / 16.0),
            height: settings.height,
            climb: settings.join_height(),
            speed: checked_magnitude(options.speed, scale, "speed")?,
            acceleration,
            stop_distance: checked_magnitude(options.stop_distance, scale, "stop_distance")?,
            turn_rate: checked_magnitude(options.turn_rate_degrees, 1.0, "turn_rate_degrees")?.to_radians(),
            priority: options.priority,
            layer: checked_layer(options.avoidance_layer, "avoidance_layer")?,
            walks_anywhere: options.excluded_areas >> 1 == 0 && least == most,
            manual_links: options.manual_links || options.moved_by_host,
            is_moved_by_host: options.moved_by_host,
        })
    }
}
