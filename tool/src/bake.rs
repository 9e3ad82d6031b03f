//! `underfoot bake`: fills a tile store, or saves a whole navmesh.

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use serde::Serialize;
use underfoot::{NavigatorStats, Tile};
use underfoot_level::{Level, counted, grouped};

use crate::failure::{Failure, Result};
use crate::level::{LevelReport, Source};
use crate::navigators::{self, FailedTile};
use crate::report::{self, Report};
use crate::settings::Settings;
use crate::share::{self, Share};
use crate::{files, progress, text};

/// Each batch has a navigator of its own, so the whole navmesh is in memory only if it is to be saved.
const BATCH_TILES: usize = 4096;

pub struct Task {
    pub source: Source,
    pub settings: Settings,
    pub store: Option<PathBuf>,
    pub navmesh: Option<PathBuf>,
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
    /// The saved navmesh, and its size.
    output: Option<String>,
    bytes: Option<usize>,
    hints: Vec<String>,
    #[serde(skip)]
    has_store: bool,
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
    task.navmesh.iter().try_for_each(|output| files::check_output(output, &task.source.path))?;
    let level: Level = task.source.load(settings.world)?;
    let hints: Vec<String> = task.source.doubts(&level);
    let all_tiles: Vec<Tile> = navigators::tiles_of(&level)?;
    let tiles: &[Tile] = task.share.of(&all_tiles);
    // A wrong setting is refused before the folder is made, and also where the share is empty.
    navigators::create(&level, &settings)?;
    if let Some(store) = &task.store {
        fs::create_dir_all(store).map_err(|cause| Failure::in_file(store, cause))?;
        (settings.navigator.store_path, settings.navigator.store_max_bytes) = (Some(store.clone()), u64::MAX);
    }

    let objects = level.objects.iter().map(|object| ObjectReport {
        node: object.node,
        name: object.name.clone(),
        transform: bytemuck::cast(object.transform.rows),
    });
    let mut report = BakeReport {
        level: LevelReport::new(&level),
        level_tiles: all_tiles.len(),
        part_tiles: tiles.len(),
        written: 0,
        already_stored: 0,
        bake_seconds: 0.0,
        threads: navigators::core_count(),
        failed_tiles: Vec::new(),
        objects: objects.collect(),
        output: None,
        bytes: None,
        hints,
        has_store: task.store.is_some(),
        agents_with_navmesh: vec![false; settings.agents.len()],
    };
    let start = Instant::now();
    progress::show("Baking", Some(tiles.len()), |bar| {
        for batch in if task.navmesh.is_some() { vec![tiles] } else { share::batches(tiles, BATCH_TILES) } {
            level.world.set_tile_rect(share::corners(batch))?;
            let navigator = navigators::create(&level, &settings)?;
            report.failed_tiles.extend(navigators::bake(&navigator, &level, batch.len(), bar)?);
            let NavigatorStats { bakes, store_writes, store_hits, store_failures, .. } = navigator.stats()?;
            // A damaged tile is a failure too, but one that the bake has mended.
            if let Some(store) = task.store.as_ref().filter(|_| store_failures > 0 && store_writes < bakes) {
                return Err(Failure::in_file(store, "the store could not keep every tile"));
            }
            report.written += store_writes;
            report.already_stored += store_hits;
            for (agent, has_navmesh) in (0..).zip(&mut report.agents_with_navmesh).filter(|(_, has)| !**has) {
                navigator.for_each_triangle(agent, None, |_| *has_navmesh = true)?;
            }
            // A navmesh with a hole in it must not replace a good one.
            if let Some(path) = task.navmesh.as_ref().filter(|_| report.failure().is_none()) {
                let bytes: Vec<u8> = navigator.save()?;
                files::write(path, &bytes)?;
                (report.output, report.bytes) = (Some(path.display().to_string()), Some(bytes.len()));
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
        ];
        let store = self.has_store.then(|| format!("Store: {written} written, {stored} there already"));
        let saved = self
            .output
            .as_ref()
            .zip(self.bytes)
            .map(|(path, size)| format!("Saved: {path}, {}", text::bytes(size as u64)));
        let failures = navigators::failure_lines(&self.failed_tiles);
        lines.into_iter().chain(store).chain(saved).chain(failures).chain(report::hint_lines(&self.hints)).collect()
    }

    fn failure(&self) -> Option<Failure> {
        // One share of a sound level may well be all cliffs.
        let is_whole: bool = self.part_tiles == self.level_tiles;
        navigators::failure_of(&self.failed_tiles, self.agents_with_navmesh.iter().position(|&has| is_whole && !has))
    }
}
