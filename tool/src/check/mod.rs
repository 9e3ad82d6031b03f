//! `underfoot check`: bakes a level and reports on it.

mod camera;
mod canvas;
mod glb;
mod links;
mod navmesh;
mod picture;
mod point_file;
mod points;
mod speed;
mod summary;

use std::path::PathBuf;
use std::time::Instant;

use underfoot::NavigatorStats;
use underfoot_level::Level;

use self::navmesh::Navmesh;
use self::point_file::Point;
use self::summary::{AgentReport, CheckReport, MemoryReport};
use crate::failure::{Failure, Result};
use crate::level::{LevelReport, Source};
use crate::navigators::{self, FailedTile};
use crate::settings::Settings;
use crate::{files, progress};

pub struct Task {
    pub source: Source,
    pub settings: Settings,
    pub points: Option<PathBuf>,
    pub picture: Option<PathBuf>,
    pub cut: Option<f32>,
    pub glb: Option<PathBuf>,
}

fn give_links_a_spare_area(level: &Level, settings: &mut Settings) {
    if let Some(spare) = level.spare_area() {
        // For any other agent the library would warn that the setting has no effect.
        let jumpers = settings.agents.iter_mut().filter(|agent| agent.drops_or_jumps());
        jumpers.for_each(|agent| agent.jump_area = spare);
    }
}

pub fn run(task: &Task) -> Result<CheckReport> {
    for input in task.points.iter().chain([&task.source.path]) {
        task.picture.iter().chain(&task.glb).try_for_each(|output| files::check_output(output, input))?;
    }
    let points: Vec<Point> = task.points.as_deref().map_or(Ok(Vec::new()), point_file::read)?;
    let mut settings: Settings = task.settings.clone();
    let level: Level = task.source.load(settings.world)?;
    // Taken first, since a mesh grows once its arrays are asked for.
    let meshes: u64 = level.meshes().iter().map(|mesh| mesh.memory_bytes() as u64).sum();
    let hints: Vec<String> = task.source.doubts(&level);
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

    let read = |(agent, options)| Navmesh::read(&level, &navigator, agent, options, &points);
    let navmeshes: Vec<Navmesh> = (0..).zip(&settings.agents).map(read).collect::<Result<_>>()?;
    if let Some(path) = &task.picture {
        let png = progress::show("Drawing", None, |_| picture::draw(&level, &navmeshes[0], &failed_tiles, task.cut))?;
        files::write(path, &png)?;
    }
    if let Some(path) = &task.glb {
        let glb = progress::show("Writing", None, |_| glb::write(&level, &navmeshes, &failed_tiles));
        files::write(path, &glb.map_err(|cause| Failure::in_file(path, cause))?)?;
    }
    let summed_up = |navmesh: Navmesh| {
        let speed = progress::show("Timing queries", None, |_| speed::measure(&level, &navigator, &navmesh))?;
        AgentReport::new(&level, navmesh, speed)
    };
    Ok(CheckReport {
        level: LevelReport::new(&level),
        level_tiles: tiles,
        bake_seconds,
        threads: navigators::core_count(),
        memory_bytes,
        agents: navmeshes.into_iter().map(summed_up).collect::<Result<_>>()?,
        failed_tiles,
        hints,
    })
}
