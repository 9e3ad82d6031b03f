//! `underfoot check`: bakes a level and reports on it.

mod glb;
mod islands;
mod links;
mod navmesh;
mod picture;
mod speed;
mod summary;

use std::path::PathBuf;
use std::time::Instant;

use underfoot::{Mesh, NavigatorStats};

use self::navmesh::Navmesh;
use self::summary::{AgentReport, CheckReport, MemoryReport};
use crate::failure::{Failure, Result};
use crate::level::{Level, Source};
use crate::navigators::{self, FailedTile};
use crate::settings::Settings;
use crate::{files, progress};

pub struct Task {
    pub source: Source,
    pub settings: Settings,
    pub picture: Option<PathBuf>,
    pub glb: Option<PathBuf>,
}

/// Islands are told apart with the links' area closed, so no ground may have that area.
fn give_links_a_spare_area(level: &Level, settings: &mut Settings) {
    let areas = level.meshes().into_iter().filter_map(Mesh::areas).flatten();
    let used: u64 = areas.fold(0, |used, &area| used | 1 << area.min(63));
    if let Some(spare) = (1..63).find(|area| used >> area & 1 == 0) {
        // For any other agent the library would warn that the setting has no effect.
        let jumpers = settings.agents.iter_mut().filter(|agent| agent.drops_or_jumps());
        jumpers.for_each(|agent| agent.jump_area = spare);
    }
}

pub fn run(task: &Task) -> Result<CheckReport> {
    task.picture.iter().chain(&task.glb).try_for_each(|output| files::check_output(output, &task.source.path))?;
    let mut settings: Settings = task.settings.clone();
    let level = Level::load(&task.source, settings.world)?;
    // Taken first, since a mesh grows once its arrays are asked for.
    let meshes: u64 = level.meshes().iter().map(|mesh| mesh.memory_bytes() as u64).sum();
    give_links_a_spare_area(&level, &mut settings);

    let tiles: usize = navigators::tiles_of(&level)?.len();
    let navigator = navigators::create(&level, &settings)?;
    let searches = navigator.stats()?.memory_bytes as u64;
    let start = Instant::now();
    let failed_tiles: Vec<FailedTile> =
        progress::show("Baking", Some(tiles), |bar| navigators::bake(&navigator, &level, tiles, bar))?;
    let bake_seconds: f32 = start.elapsed().as_secs_f32();
    let stats: NavigatorStats = navigator.stats()?;
    let navmeshes: u64 = ((stats.memory_bytes - stats.cache_bytes) as u64).saturating_sub(searches);
    let memory_bytes = MemoryReport { meshes, world: level.world.stats()?.memory_bytes, navmeshes, searches };

    let (mut navmeshes, mut agents) = (Vec::new(), Vec::new());
    for (agent, options) in (0..).zip(&settings.agents) {
        let navmesh = progress::show("Finding islands", None, |_| Navmesh::read(&level, &navigator, agent, options))?;
        let speed = progress::show("Timing queries", None, |_| speed::measure(&level, &navigator, &navmesh))?;
        agents.push(AgentReport::new(&level, &navmesh, speed)?);
        navmeshes.push(navmesh);
    }
    if let Some(path) = &task.picture {
        let png = progress::show("Drawing", None, |_| picture::draw(&level, &navmeshes[0], &failed_tiles))?;
        files::write(path, &png)?;
    }
    if let Some(path) = &task.glb {
        let glb = progress::show("Writing", None, |_| glb::write(&level, &navmeshes, &failed_tiles));
        files::write(path, &glb.map_err(|cause| Failure::in_file(path, cause))?)?;
    }
    Ok(CheckReport {
        level: level.report(),
        level_tiles: tiles,
        bake_seconds,
        threads: navigators::core_count(),
        memory_bytes,
        agents,
        failed_tiles,
    })
}
