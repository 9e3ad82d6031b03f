//! One agent's navmesh, copied out for the report, the picture and the .glb.

use std::collections::HashSet;

use underfoot::{AgentOptions, Navigator, Tile};
use underfoot_level::{Island, Level, find_islands};

use super::links::{self, Link};
use super::point_file::Point;
use super::points::{self, PointReport, Status};
use crate::failure::Result;
use crate::progress;

pub const FAILED_COLOUR: [u8; 3] = [230, 25, 25];

pub struct Navmesh {
    pub agent: u32,
    pub options: AgentOptions,
    /// The main one first.
    pub islands: Vec<Island>,
    pub links: Vec<Link>,
    pub points: Vec<PointReport>,
}

impl Navmesh {
    pub fn read(
        level: &Level,
        navigator: &Navigator,
        agent: u32,
        options: &AgentOptions,
        points: &[Point],
    ) -> Result<Self> {
        let points =
            progress::show("Checking points", None, |_| points::check(level, navigator, agent, options, points))?;
        let entry = points.first().filter(|entry| entry.status == Status::Reached).map(|entry| entry.footing);
        let islands =
            progress::show("Finding islands", None, |_| find_islands(level, navigator, agent, options, entry))?;
        Ok(Self { agent, options: options.clone(), islands, links: links::read(navigator, agent, options)?, points })
    }

    /// Those that have navmesh.
    pub fn tile_count(&self) -> usize {
        self.islands
            .iter()
            .flat_map(|island| &island.triangles)
            .map(|triangle| triangle.tile)
            .collect::<HashSet<Tile>>()
            .len()
    }
}
