//! `underfoot bake`: fills a tile store.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;
use underfoot::{NavigatorStats, Tile};

use crate::failure::{Failure, Result};
use crate::level::{Level, LevelReport, Source};
use crate::navigators::{self, FailedTile};
use crate::progress;
use crate::report::Report;
use crate::settings::Settings;
use crate::share::{self, Share};
use crate::text::{counted, grouped};

/// Each batch has a navigator of its own, so the whole navmesh is never in memory.
const BATCH_TILES: usize = 4096;

pub struct Task {
    pub source: Source,
    pub settings: Settings,
    pub store: PathBuf,
    pub share: Share,
}

#[derive(Serialize)]
pub struct BakeReport {
    level: LevelReport,
    level_tiles: usize,
    part_tiles: usize,
    /// This and the next count a tile once for each size of agent.
    written: u64,
    already_stored: u64,
    bake_seconds: f32,
    threads: usize,
    failed_tiles: Vec<FailedTile>,
    objects: Vec<ObjectReport>,
    #[serde(skip)]
    agents_with_navmesh: Vec<bool>,
}

/// What a host needs to place a node exactly as it was baked.
#[derive(Serialize)]
struct ObjectReport {
    node: Option<usize>,
    name: String,
    transform: [f32; 12],
}

pub fn run(task: &Task) -> Result<BakeReport> {
    let mut settings: Settings = task.settings.clone();
    let level = Level::load(&task.source, settings.world)?;
    let all_tiles: Vec<Tile> = navigators::tiles_of(&level)?;
    let tiles: &[Tile] = task.share.of(&all_tiles);
    // A wrong setting is refused before the folder is made, and also where the share is empty.
    navigators::create(&level, &settings)?;
    fs::create_dir_all(&task.store).map_err(|cause| Failure::in_file(&task.store, cause))?;
    settings.navigator.store_path = Some(task.store.clone());
    settings.navigator.store_max_bytes = u64::MAX;

    let objects = level.objects.iter().map(|object| ObjectReport {
        node: object.node,
        name: object.name.clone(),
        transform: bytemuck::cast(object.transform.rows),
    });
    let mut report = BakeReport {
        level: level.report(),
        level_tiles: all_tiles.len(),
        part_tiles: tiles.len(),
        written: 0,
        already_stored: 0,
        bake_seconds: 0.0,
        threads: navigators::core_count(),
        failed_tiles: Vec::new(),
        objects: objects.collect(),
        agents_with_navmesh: vec![false; settings.agents.len()],
    };
    let start = Instant::now();
    progress::show("Baking", Some(tiles.len()), |bar| {
        for batch in share::batches(tiles, BATCH_TILES) {
            level.world.set_tile_rect(share::corners(batch))?;
            let navigator = navigators::create(&level, &settings)?;
            report.failed_tiles.extend(navigators::bake(&navigator, &level, batch.len(), bar)?);
            let NavigatorStats { bakes, store_writes, store_hits, store_failures, .. } = navigator.stats()?;
            // A damaged tile is a failure too, but one that the bake has mended.
            if store_failures > 0 && store_writes < bakes {
                return Err(Failure::in_file(&task.store, "the store could not keep every tile"));
            }
            report.written += store_writes;
            report.already_stored += store_hits;
            for (agent, has_navmesh) in (0..).zip(&mut report.agents_with_navmesh).filter(|(_, has)| !**has) {
                navigator.for_each_triangle(agent, None, |_| *has_navmesh = true)?;
            }
        }
        Ok(())
    })?;
    report.bake_seconds = start.elapsed().as_secs_f32();
    Ok(report)
}

impl Report for BakeReport {
    fn lines(&self) -> Vec<String> {
        let (part, all) = (grouped(self.part_tiles as u64), counted(self.level_tiles, "tile"));
        let (written, stored) = (counted(self.written, "tile"), grouped(self.already_stored));
        let lines = [
            self.level.line(),
            format!("Bake: {part} of {all} in {:.2} s, on {}", self.bake_seconds, counted(self.threads, "thread")),
            format!("Store: {written} written, {stored} there already"),
        ];
        lines.into_iter().chain(navigators::failure_lines(&self.failed_tiles)).collect()
    }

    fn failure(&self) -> Option<Failure> {
        // One share of a sound level may well be all cliffs.
        let is_whole: bool = self.part_tiles == self.level_tiles;
        navigators::failure_of(&self.failed_tiles, self.agents_with_navmesh.iter().position(|&has| is_whole && !has))
    }
}
