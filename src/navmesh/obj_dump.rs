//! A navmesh as an OBJ file.

use std::path::Path;

use super::export::chosen_tiles;
use super::set::NavmeshSet;
use crate::error::Result;
use crate::tiles::{ObjDump, Tile};

impl NavmeshSet {
    /// Writes an agent's navmesh, of one tile or of all, as an OBJ file in Recast space with an object for each tile.
    pub fn dump_obj(&self, agent: u32, only: Option<Tile>, path: impl AsRef<Path>) -> Result<()> {
        let graph = self.agent(agent)?.navmesh.graph()?;
        ObjDump::write(path.as_ref(), "a navmesh", |dump| {
            chosen_tiles(&graph, only).into_iter().try_for_each(|tile| {
                let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
                graph.for_each_triangle(tile, agent, |corners, area, _| {
                    triangles.push(([0, 1, 2].map(|corner| vertices.len() as u32 + corner), area));
                    vertices.extend(corners);
                });
                dump.add(format_args!("tile_{}_{}", tile.x, tile.y), vertices, triangles)
            })
        })
    }
}
