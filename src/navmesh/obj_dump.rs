//! A navmesh as an OBJ file.

use std::path::Path;

use super::set::NavmeshSet;
use crate::error::Result;
use crate::tiles::{ObjDump, Tile};

impl NavmeshSet {
    /// Writes an agent's navmesh, of one tile or of all, as an OBJ file in Recast space with an object for each tile.
    pub fn dump_obj(&self, agent: u32, only: Option<Tile>, path: impl AsRef<Path>) -> Result<()> {
        let tiles = self.baked_tiles(agent, only)?;
        ObjDump::write(path.as_ref(), "a navmesh", |dump| {
            tiles.iter().try_for_each(|(tile, data)| {
                let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
                data.for_each_triangle(|corners, area, _| {
                    triangles.push(([0, 1, 2].map(|corner| vertices.len() as u32 + corner), area));
                    vertices.extend(corners);
                });
                dump.add(format_args!("tile_{}_{}", tile.x, tile.y), vertices, triangles)
            })
        })
    }
}
