//! What `check` reports.

use serde::Serialize;
use underfoot::{AgentOptions, Hit};
use underfoot_level::{Island, Level, counted, grouped, point};

use super::links::Kind;
use super::navmesh::Navmesh;
use super::points::{PointReport, Status};
use super::speed::Speed;
use crate::failure::{Cause, Failure, Result};
use crate::level::LevelReport;
use crate::navigators::{self, FailedTile};
use crate::report::{self, Report};
use crate::text;

#[derive(Serialize)]
pub struct CheckReport {
    pub level: LevelReport,
    pub level_tiles: usize,
    pub bake_seconds: f32,
    pub threads: usize,
    pub memory_bytes: MemoryReport,
    pub agents: Vec<AgentReport>,
    pub failed_tiles: Vec<FailedTile>,
    pub hints: Vec<String>,
}

#[derive(Serialize)]
pub struct MemoryReport {
    pub meshes: u64,
    pub world: u64,
    pub navmeshes: u64,
    /// What a navigator holds before it has any tile, which is mostly room to search in.
    pub searches: u64,
}

#[derive(Serialize)]
pub struct AgentReport {
    #[serde(skip)]
    options: AgentOptions,
    tiles: usize,
    area: f32,
    drops: usize,
    jumps: usize,
    islands: Vec<IslandReport>,
    points: Vec<PointReport>,
    queries_per_second: Option<Speed>,
}

#[derive(Serialize)]
struct IslandReport {
    area: f32,
    position: [f32; 3],
    /// The name of what lies under the position.
    object: Option<String>,
    /// Of the main island, which need not be the largest.
    from_largest: Option<bool>,
    to_largest: Option<bool>,
}

impl IslandReport {
    fn new(
        level: &Level,
        &Island { area, position, from_main: from_largest, to_main: to_largest, .. }: &Island,
        height: f32,
    ) -> Result<Self> {
        let mut ground = [Hit::MISS];
        level.world.clamp(&[position], height / 2.0, height, &Default::default(), &mut ground)?;
        let object: Option<String> = ground[0].is_hit().then(|| level.objects[ground[0].object as usize].name.clone());
        Ok(Self { area: area as f32, position, object, from_largest, to_largest })
    }

    fn row(&self, rank: usize) -> String {
        let object: String = self.object.as_ref().map_or_else(String::new, |name| format!(" on {name:?}"));
        let access: &str = match self.from_largest.zip(self.to_largest) {
            _ if rank == 0 => "the main one",
            Some((true, true)) => "joined by links",
            Some((true, false)) => "no way back",
            Some((false, true)) => "no way in",
            Some((false, false)) => "cut off",
            None => "too large to tell where its links lead",
        };
        format!("Island {rank}: area {:.1}, at {}{object}: {access}", self.area, point(self.position))
    }
}

impl AgentReport {
    pub fn new(level: &Level, navmesh: Navmesh, speed: Option<Speed>) -> Result<Self> {
        let count = |kind: Kind| navmesh.links.iter().filter(|link| link.kind == kind).count();
        let islands = navmesh.islands.iter().map(|island| IslandReport::new(level, island, navmesh.options.height));
        Ok(Self {
            options: navmesh.options.clone(),
            tiles: navmesh.tile_count(),
            area: navmesh.islands.iter().fold(0.0, |sum, island| sum + island.area) as f32,
            drops: count(Kind::Drop),
            jumps: count(Kind::Jump),
            islands: islands.collect::<Result<_>>()?,
            points: navmesh.points,
            queries_per_second: speed,
        })
    }

    fn lines(&self, number: usize) -> Vec<String> {
        let AgentOptions { radius, height, max_climb, max_slope_degrees: slope, .. } = self.options;
        let (tiles, drops, jumps) =
            (counted(self.tiles, "tile"), counted(self.drops, "drop"), counted(self.jumps, "jump"));
        let mut lines: Vec<String> = vec![
            String::new(),
            format!(
                "Agent {number}: radius {radius}, height {height}, max_climb {max_climb}, max_slope_degrees {slope}"
            ),
            format!("  Navmesh: area {:.1} in {tiles}, {drops}, {jumps}", self.area),
            format!("  Islands: {}", self.islands.len()),
        ];
        lines.extend(report::rows(self.islands.iter().enumerate().map(|(rank, island)| island.row(rank))));
        if let Some(Speed { clamps, rays, capsule_sweeps, paths }) = self.queries_per_second {
            let [clamps, rays, sweeps, paths] = [clamps, rays, capsule_sweeps, paths].map(roughly);
            lines.push(format!(
                "  Each second, on one core: {clamps} clamps, {rays} rays, {sweeps} sweeps, {paths} paths"
            ));
        }
        if !self.points.is_empty() {
            let reached: usize = self.points.iter().filter(|point| point.status == Status::Reached).count();
            lines.push(format!(
                "  Points: {} of {} reached",
                grouped(reached as u64),
                grouped(self.points.len() as u64)
            ));
            lines.extend(self.points.iter().filter_map(PointReport::row).map(|row| format!("    {row}")));
        }
        lines
    }

    fn trouble_with_points(&self, number: usize) -> Option<String> {
        match self.points.iter().filter(|point| point.status != Status::Reached).count() {
            0 => None,
            _ if self.points[0].status != Status::Reached => {
                Some(format!("agent {number} has no navmesh at the entry"))
            }
            count => Some(format!("agent {number} cannot reach {}", counted(count, "point"))),
        }
    }
}

/// To two digits, which is all that so short a timing can tell.
fn roughly(rate: u64) -> String {
    let unit: u64 = 10_u64.pow(rate.max(10).ilog10() - 1);
    grouped((rate + unit / 2) / unit * unit)
}

impl Report for CheckReport {
    fn lines(&self) -> Vec<String> {
        let MemoryReport { meshes, world, navmeshes, searches } = self.memory_bytes;
        let [meshes, world, navmeshes, searches] = [meshes, world, navmeshes, searches].map(text::bytes);
        let (tiles, threads) = (counted(self.level_tiles, "tile"), counted(self.threads, "thread"));
        let mut lines: Vec<String> = vec![
            self.level.line(),
            format!("Bake: {tiles} in {:.2} s, on {threads}", self.bake_seconds),
            format!("Memory: meshes {meshes}, world {world}, navmeshes {navmeshes}, searches {searches}"),
        ];
        lines.extend(navigators::failure_lines(&self.failed_tiles));
        lines.extend(self.agents.iter().enumerate().flat_map(|(number, agent)| agent.lines(number)));
        lines.extend(report::hint_lines(&self.hints));
        lines
    }

    fn failure(&self) -> Option<Failure> {
        navigators::failure_of(&self.failed_tiles, self.agents.iter().position(|agent| agent.islands.is_empty()))
            .or_else(|| {
                let trouble =
                    self.agents.iter().enumerate().find_map(|(number, agent)| agent.trouble_with_points(number));
                trouble.map(|message| Failure::new(Cause::Level, message))
            })
    }
}
