//! One agent's navmesh, copied out for the report, the picture and the .glb.

use glam::Vec3;
use underfoot::{AgentOptions, Navigator, NavmeshTriangle, Tile};

use super::islands::{self, Island};
use super::links::{self, Link};
use crate::failure::Result;
use crate::level::Level;

pub struct Navmesh {
    pub agent: u32,
    pub options: AgentOptions,
    /// Those that have navmesh.
    pub tiles: Vec<Tile>,
    /// The largest first.
    pub islands: Vec<Island>,
    pub links: Vec<Link>,
}

impl Navmesh {
    pub fn read(level: &Level, navigator: &Navigator, agent: u32, options: &AgentOptions) -> Result<Self> {
        let mut triangles: Vec<NavmeshTriangle> = Vec::new();
        navigator.for_each_triangle(agent, None, |triangle| triangles.push(triangle))?;
        let mut tiles: Vec<Tile> = triangles.iter().map(|triangle| triangle.tile).collect();
        tiles.dedup();
        let links: Vec<Link> = links::read(navigator, agent, options)?;
        let link_area: Option<u8> = (!links.is_empty()).then_some(options.jump_area);
        let islands: Vec<Island> = islands::find(navigator, agent, link_area, &triangles, level.up());
        Ok(Self { agent, options: options.clone(), tiles, islands, links })
    }
}

/// In plan.
pub fn area_of(triangle: &NavmeshTriangle, up: Vec3) -> f64 {
    let [a, b, c] = triangle.corners.map(Vec3::from);
    f64::from((b - a).cross(c - a).dot(up).abs()) / 2.0
}

/// Red, green and blue in sRGB. The largest island alone is blue, and none has the red of failed tiles.
pub fn island_colour(rank: usize) -> [u8; 3] {
    const OTHERS: [[u8; 3]; 6] =
        [[245, 160, 30], [80, 190, 80], [175, 100, 220], [235, 220, 60], [245, 130, 190], [150, 105, 60]];
    rank.checked_sub(1).map_or([40, 140, 235], |other| OTHERS[other % OTHERS.len()])
}

pub const FAILED_COLOUR: [u8; 3] = [230, 25, 25];
