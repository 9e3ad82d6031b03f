//! Finds the tiles that differ when an object swaps one edit of a heightfield for another.

use rustc_hash::FxHashSet;

use super::TileManager;
use crate::geometry::{Aabb, Placement};
use crate::mesh::Interior;
use crate::shape::Heightfield;
use crate::tiles::mesh_in_tile::MeshInTile;
use crate::tiles::{BuildSource, Role, Tile, TileRect};

/// A changed region over more tiles than this is not walked. They are found when changes are next taken.
const MAX_TILES_WALKED: u64 = 1024;

impl TileManager {
    /// Changes only the tiles that show a changed triangle. Gives false, having done nothing, if the swap is not from one
    /// heightfield to another of the same grid and pose.
    pub(super) fn edit_terrain(&mut self, slot: u32, old: &BuildSource) -> bool {
        let Some(new) = self.contents.get(slot).map(|indexed| indexed.source.clone()) else { return false };
        let (Some(before), Some(after)) = (old.mesh.as_deref(), new.mesh.as_deref()) else { return false };
        // A volume's part in a tile also depends on the bounds of the whole.
        let is_in_place: bool = old.as_posed() == new.as_posed()
            && matches!(new.role, Role::Geometry(Interior::Hollow | Interior::ClosedParts));
        let Some(fields) = before.as_terrains(after).filter(|_| is_in_place) else { return false };
        let Some(regions) = fields[0].regions_that_differ(fields[1]) else { return false };

        let (mut tiles, mut parts) = (Vec::<Tile>::new(), Vec::<TileRect>::new());
        for region in &regions {
            let placed: Option<Aabb> = Placement::new(&new.transform, region).ok().map(|placement| placement.bounds);
            let reached: TileRect = placed.map_or(TileRect::ALL, |bounds| self.grid.tiles_reached(&bounds, new.origin));
            self.change_outside(reached);
            self.active.list_inside(reached, &mut parts);
        }
        for reached in parts {
            if reached.area() <= MAX_TILES_WALKED {
                tiles.extend(reached.tiles());
            } else {
                self.tiles_with_state(reached, &mut tiles);
                self.contents.announce_later(slot);
            }
        }
        let shows_what_other_lacks = |tile: Tile, mesh, other: &Heightfield| {
            let frame: Tile = self.frame_of(tile);
            let transform = self.grid.pose_to_recast(new.as_posed(), frame);
            let in_tile = MeshInTile { mesh, transform, rect: self.grid.bordered(tile.counted_from(frame)) };
            in_tile.shows_any(|triangle, corners| other.triangle(triangle) != Some(corners))
        };
        let mut seen = FxHashSet::<Tile>::default();
        tiles.retain(|&tile| {
            seen.insert(tile)
                && (shows_what_other_lacks(tile, before, fields[1]) || shows_what_other_lacks(tile, after, fields[0]))
        });
        // A tile that shows an earlier pose has other triangles of the terrain in it.
        if !regions.is_empty() {
            tiles.append(&mut self.oscillation.forget_object(slot));
        }
        tiles.into_iter().for_each(|tile| self.change(tile, new.movable));
        true
    }
}
