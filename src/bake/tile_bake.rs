//! One bake: its keys, its baker, its drops and jumps, and its bytes.

use std::sync::Arc;

use glam::{DVec2, Vec3, Vec3Swizzles};

use super::adaptive::{AdaptiveBake, AdaptiveSettings, FieldStages};
use super::detour_tile;
use super::jumps::{self, MAX_JUMPS_PER_TILE, Surroundings};
use super::keys::{BakingOrder, Keys};
use super::polygon_mesh::PolygonMesh;
#[cfg(feature = "recast")]
use super::recast::{RecastBake, StaticWalkable};
use super::settings::{BakeSettings, Baker};
use crate::error::{Error, ErrorKind, Result};
use crate::navmesh::tile::{RecastLink, TileData};
use crate::tiles::{Grid, MAX_BAKED_CELLS, Tile, TileMesh};
use crate::util::overdraft::fallibly;

/// What a baker has made of a tile's static geometry. It spares work when only movable objects change.
#[derive(Default)]
pub(crate) struct StaticPart {
    rows: Option<FieldStages>,
    #[cfg(feature = "recast")]
    voxels: Option<StaticWalkable>,
}

impl StaticPart {
    /// 0 if there is nothing to keep.
    pub fn memory_bytes(&self) -> usize {
        let rows: usize = self.rows.as_ref().map_or(0, FieldStages::memory_bytes);
        #[cfg(feature = "recast")]
        let rows: usize = rows + self.voxels.as_ref().map_or(0, StaticWalkable::memory_bytes);
        rows
    }
}

#[derive(Default)]
pub(crate) struct BakedTile {
    /// `None` if nothing in it is walkable.
    pub data: Option<Arc<TileData>>,
    /// Whether the static part spared work.
    pub is_partial: bool,
    /// What the tile lacks, each as the rest of a sentence that begins with the tile.
    pub warnings: Vec<String>,
}

pub(crate) struct TileBake<'a> {
    pub keys: Keys,
    tile: Tile,
    settings: &'a BakeSettings,
    mesh: &'a TileMesh,
    order: BakingOrder,
    surroundings: Option<Surroundings>,
}

impl<'a> TileBake<'a> {
    /// Works out the keys, and bakes nothing yet. The mesh has the border that the settings ask for, and the tile is
    /// counted from the mesh's origin.
    pub fn new(tile: Tile, mesh: &'a TileMesh, settings: &'a BakeSettings) -> Result<Self> {
        let grid: Grid = settings.agent.grid;
        let corner: DVec2 = DVec2::new(tile.x.into(), tile.y.into()) * grid.tile_width();
        let (low, high) = (corner - settings.margin, corner + grid.tile_width() + settings.margin);
        if low.abs().max_element() > MAX_BAKED_CELLS as f64 * f64::from(grid.cell_size) {
            return Err(Error::limit(format!("it is more than {MAX_BAKED_CELLS} cells from the origin")));
        }
        let is_seen = |corners: [[f32; 3]; 3]| {
            let [a, b, c] = corners.map(|corner| Vec3::from(corner).xz().as_dvec2());
            (a.max(b).max(c).cmpge(low) & a.min(b).min(c).cmple(high)).all()
        };
        fallibly(|| {
            let (keys, order) = Keys::new(tile, settings.key, mesh, is_seen);
            let surroundings = settings.jumps.as_ref().map(|jumps| Surroundings::new(tile, mesh, grid, jumps.reach));
            let keys: Keys =
                surroundings.as_ref().map_or(keys, |surroundings| keys.with_surroundings(surroundings.hash()));
            Ok(Self { keys, tile, settings, mesh, order, surroundings })
        })
    }

    /// `static_part` is empty, or as a bake with the same static key has left it.
    pub fn run(&self, static_part: &mut StaticPart) -> Result<BakedTile> {
        let baked: Result<BakedTile> = fallibly(|| self.run_baker(static_part));
        if baked.as_ref().is_err_and(Error::is_out_of_memory) {
            *static_part = StaticPart::default();
        }
        baked
    }

    fn run_baker(&self, static_part: &mut StaticPart) -> Result<BakedTile> {
        let reordered: Option<TileMesh> = self.order.apply(self.mesh);
        let mesh: &TileMesh = reordered.as_ref().unwrap_or(self.mesh);
        match &self.settings.baker {
            Baker::Adaptive(grids) => {
                let finest: Result<BakedTile> = self.run_adaptive(mesh, &grids[0], &mut static_part.rows);
                grids[1..].iter().fold(finest, |outcome, coarser| match outcome {
                    // Wider cells see less detail, and may stay within the limit.
                    Err(cause) if cause.kind() == ErrorKind::Limit && !cause.is_out_of_memory() => {
                        let mut baked: BakedTile = self.run_adaptive(mesh, coarser, &mut None)?;
                        baked.warnings.push(format!("has coarse cells: with finer ones, {cause}"));
                        Ok(baked)
                    }
                    outcome => outcome,
                })
            }
            #[cfg(feature = "recast")]
            Baker::Recast(settings) => {
                let (polygons, is_partial) =
                    RecastBake { tile: self.tile, settings, mesh }.run(&mut static_part.voxels)?;
                self.finish(&polygons, is_partial)
            }
        }
    }

    fn run_adaptive(
        &self,
        mesh: &TileMesh,
        settings: &AdaptiveSettings,
        rows: &mut Option<FieldStages>,
    ) -> Result<BakedTile> {
        let bake = AdaptiveBake { tile: self.tile, grid: self.settings.agent.grid, settings, mesh };
        let is_partial: bool = rows.is_some();
        let field: FieldStages = bake.field(rows.take())?;
        let polygons: PolygonMesh = bake.polygons(&field)?;
        // The rows are worth their memory only where something moves.
        *rows = mesh.has_movable_objects().then_some(field);
        self.finish(&polygons, is_partial)
    }

    /// Adds the drops and jumps, and makes the bytes.
    fn finish(&self, polygons: &PolygonMesh, is_partial: bool) -> Result<BakedTile> {
        let mut baked = BakedTile { is_partial, ..BakedTile::default() };
        if polygons.polygons.is_empty() {
            return Ok(baked);
        }
        let BakeSettings { agent, jumps, .. } = self.settings;
        let mut data: TileData = detour_tile::write(self.tile, polygons, agent)?;
        if let Some((surroundings, jumps)) = self.surroundings.as_ref().zip(jumps.as_ref()) {
            let mut links: Vec<RecastLink> = jumps::find(polygons, surroundings, jumps);
            if links.len() > MAX_JUMPS_PER_TILE {
                links.truncate(MAX_JUMPS_PER_TILE);
                baked
                    .warnings
                    .push(format!("has only its first {MAX_JUMPS_PER_TILE} drops and jumps: lower tile_size"));
            }
            data = data.with_jumps(&links);
        }
        debug_assert_eq!(data.check(), Ok(()));
        Ok(BakedTile { data: Some(Arc::new(data)), ..baked })
    }
}
