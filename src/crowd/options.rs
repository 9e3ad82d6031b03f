//! What a host tells a crowd, and the checks of it.

use crate::error::{Error, Result};
use crate::navmesh::PathOptions;

/// The largest speed, acceleration or size, in Recast units. Its square is still far from overflowing.
pub(super) const MAX_MAGNITUDE: f32 = 1e6;

/// A crowd's settings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrowdOptions {
    /// The layers of the objects that walkers stand on.
    pub ground_layers: u32,
    /// The steps of search after which an update plans no more. A step is about one polygon, and a longer search is
    /// spread over updates. `None` is four for each walker, and at least 1,024.
    pub planning_budget: Option<u32>,
    /// Whether walkers also stand on objects that are for queries only, such as a finer mesh of the ground.
    pub stand_on_query_objects: bool,
}

impl Default for CrowdOptions {
    fn default() -> Self {
        Self { ground_layers: u32::MAX, planning_budget: None, stand_on_query_objects: false }
    }
}

/// How one walker moves. Lengths are in world units.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct WalkerOptions {
    /// Its top speed, in plan.
    pub speed: f32,
    /// How quickly it speeds up, brakes and turns. Only a wall or another's body stops it sooner.
    pub acceleration: f32,
    /// Of two walkers, the one with the lower priority gives way.
    pub priority: u8,
    /// Whether it waits at the start of each link for [`Crowd::finish_link`](super::Crowd::finish_link).
    pub manual_links: bool,
    /// It stops when this much of its path is left.
    pub stop_distance: f32,
    /// How far to look for navmesh round its positions and targets, in plan. `None` is as for a path.
    pub search_radius: Option<f32>,
    /// How far to look above and below them. `None` is as for a path.
    pub search_height: Option<f32>,
    /// Bit n closes area n.
    pub excluded_areas: u64,
    /// The cost of a unit of length in each area, 0.001 to 1,000,000.
    pub area_costs: [f32; 64],
    /// From 0 to 31. See [`Crowd::set_avoidance`](super::Crowd::set_avoidance).
    pub avoidance_layer: u8,
    /// How far it can turn in a second. It then moves only the way that it faces. With 0 it can sidestep.
    pub turn_rate_degrees: f32,
    /// Whether the crowd only gives its velocity, and [`Crowd::set_positions`](super::Crowd::set_positions) moves it.
    /// Its links are then manual.
    pub moved_by_host: bool,
}

impl Default for WalkerOptions {
    fn default() -> Self {
        Self {
            speed: 3.5,
            acceleration: 8.0,
            priority: 0,
            manual_links: false,
            stop_distance: 0.0,
            search_radius: None,
            search_height: None,
            excluded_areas: 0,
            area_costs: [1.0; 64],
            avoidance_layer: 0,
            turn_rate_degrees: 0.0,
            moved_by_host: false,
        }
    }
}

impl WalkerOptions {
    /// The defaults for a world whose unit is so many metres.
    pub fn in_unit(metres_per_unit: f32) -> Self {
        let metres = Self::default();
        Self { speed: metres.speed / metres_per_unit, acceleration: metres.acceleration / metres_per_unit, ..metres }
    }

    pub(super) fn for_paths(&self) -> PathOptions {
        let Self { search_radius, search_height, excluded_areas, area_costs, .. } = *self;
        PathOptions { search_radius, search_height, excluded_areas, area_costs, ..PathOptions::default() }
    }
}

/// An upright cylinder that the host moves and that walkers avoid, such as the player. It is in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrowdBody {
    /// The middle of its base.
    pub position: [f32; 3],
    /// Tells walkers where it is going. The crowd does not move it.
    pub velocity: [f32; 3],
    /// In plan.
    pub radius: f32,
    /// From its base up.
    pub height: f32,
}

impl CrowdBody {
    /// Each argument is the field of that name.
    pub fn new(position: [f32; 3], velocity: [f32; 3], radius: f32, height: f32) -> Self {
        Self { position, velocity, radius, height }
    }
}

/// Takes a length, a speed or an acceleration to Recast units. An error calls it `name`.
pub(super) fn checked_magnitude(value: f32, scale: f32, name: &'static str) -> Result<f32> {
    if !(value.is_finite() && value >= 0.0) {
        return Err(Error::invalid("must be finite and not negative").about(name));
    }
    if value * scale > MAX_MAGNITUDE {
        return Err(Error::limit("is past the limit of 1e6, after recast_scale").about(name));
    }
    Ok(value * scale)
}
