//! What `check` and `bake` share: finding a level's tiles, and baking them on all cores.

use std::num::NonZero;
use std::sync::Arc;
use std::thread;

use indicatif::ProgressBar;
use serde::Serialize;
use underfoot::{BakeFailure, ErrorKind, Navigator, Tile, TileChange};
use underfoot_level::{Level, counted, point};

use crate::failure::{Cause, Failure, Result};
use crate::report;
use crate::settings::Settings;

/// The library's limit.
const MAX_WORKER_THREADS: usize = 256;
/// More than this, about 5 km a side by default, is more often a wrong unit than a large level.
const MANY_TILES: usize = 1 << 16;
const UNITS_HINT: &str = "If it is not in metres, pass --unit centimetres or --unit inches";
const NO_NAVMESH_HINT: &str = "check --up, --unit, the agent's size against the level's, and that floors face up";

pub fn core_count() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// The tiles that the level's objects reach, row by row. The world must have no navigator yet.
pub fn tiles_of(level: &Level) -> Result<Vec<Tile>> {
    let (mut tiles, mut changes) = (Vec::new(), vec![TileChange::default(); MANY_TILES]);
    loop {
        match level.world.take_changed_tiles(&mut changes) {
            Ok(0) => break,
            Ok(count) => tiles.extend(changes[..count].iter().map(|change| change.tile)),
            Err(error) if error.kind() == ErrorKind::Limit => {
                let message = format!("the level is past the limit of 1,048,576 tiles. {UNITS_HINT}");
                return Err(Failure::new(Cause::Level, message));
            }
            Err(error) => return Err(error.into()),
        }
    }
    if tiles.len() > MANY_TILES {
        log::warn!("the level has {}. {UNITS_HINT}", counted(tiles.len(), "tile"));
    }
    tiles.sort_unstable_by_key(|tile| (tile.y, tile.x));
    Ok(tiles)
}

/// A navigator whose agents are numbered as on the command line, from 0. It bakes nothing until it is updated.
pub fn create(level: &Level, settings: &Settings) -> Result<Navigator> {
    let mut options = settings.navigator.clone();
    // The thread that waits bakes too.
    options.worker_threads = (core_count() - 1).min(MAX_WORKER_THREADS) as u32;
    // With jumps, a tile may get a second job when its neighbour comes. The cache shares its tiles with the navmesh.
    options.cache_bytes = usize::MAX;
    let navigator =
        Navigator::new(Arc::clone(&level.world), &options).map_err(|why| Failure::new(Cause::Usage, why))?;
    for (number, agent) in settings.agents.iter().enumerate() {
        navigator.add_agent(agent).map_err(|why| Failure::new(Cause::Usage, format_args!("agent {number}: {why}")))?;
    }
    Ok(navigator)
}

/// Bakes the world's active tiles, which move the bar on by `tile_count`, and gives those that failed.
pub fn bake(navigator: &Navigator, level: &Level, tile_count: usize, bar: &ProgressBar) -> Result<Vec<FailedTile>> {
    let (start, tile_count) = (bar.position(), tile_count as u64);
    let outcome =
        navigator.wait(|done, total| bar.set_position(start + tile_count * done as u64 / total.max(1) as u64));
    bar.set_position(start + tile_count);
    match navigator.failures()? {
        failures if failures.is_empty() => Ok(outcome.map(|()| Vec::new())?),
        failures => Ok(failures.into_iter().map(|failure| FailedTile::new(failure, level)).collect()),
    }
}

#[derive(Serialize)]
pub struct FailedTile {
    pub agent: u32,
    pub tile: [i32; 2],
    /// The tile's middle, at height 0.
    pub position: [f32; 3],
    message: String,
}

impl FailedTile {
    fn new(BakeFailure { tile, agent, error, .. }: BakeFailure, level: &Level) -> Self {
        let middle = glam::Vec3::new(tile.x as f32 + 0.5, 0.0, tile.y as f32 + 0.5) * tile_width(level);
        Self { agent, tile: [tile.x, tile.y], position: level.turned(middle).into(), message: error.to_string() }
    }
}

/// In world units.
pub fn tile_width(level: &Level) -> f32 {
    level.options.tile_size as f32 * level.options.cell_size / level.scale()
}

pub fn failure_lines(failed: &[FailedTile]) -> impl Iterator<Item = String> {
    let rows = failed.iter().map(|tile| format!("near {}: {}", point(tile.position), tile.message));
    [format!("Failed tiles: {}", failed.len())].into_iter().chain(report::rows(rows))
}

/// A failed tile, or else an agent with no navmesh at all, fails the command.
pub fn failure_of(failed: &[FailedTile], agent_without_navmesh: Option<usize>) -> Option<Failure> {
    let message: String = match failed.len() {
        0 => format!("agent {} has no navmesh: {NO_NAVMESH_HINT}", agent_without_navmesh?),
        count => format!("{} failed to bake", counted(count, "tile")),
    };
    Some(Failure::new(Cause::Level, message))
}
