//! The polygon graph that queries run on: baked tiles, joined at their seams and by off-mesh links, with their islands.
//!
//! A query takes the current [`Graph`] and keeps it to its end. An edit builds the next graph beside it, copying only
//! what changes, and then swaps one pointer. So neither waits for the other.

mod area_counts;
mod baked_tile;
mod difference;
mod editor;
mod entries;
mod islands;
mod joined_tile;
mod landmarks;
mod link_end;
mod link_table;
mod nearest;
mod parts;
mod relief;
mod seam;
mod shared_array;
mod shift;
mod snapshot;
mod stretches;
mod tolerances;
mod wall_corners;

#[cfg(test)]
pub(crate) mod testing;
#[cfg(test)]
mod tests;

use std::sync::{Arc, RwLock};

use self::baked_tile::BakedTile;
use self::editor::Editor;
use self::entries::{Entries, EntryPoint};
pub(crate) use self::islands::Island;
pub(crate) use self::joined_tile::JoinedTile;
use self::landmarks::Landmarks;
pub(crate) use self::landmarks::{GoalBound, LANDMARKS, LandmarkTable, Row};
pub(crate) use self::link_end::{LinkEnd, LinkKey};
pub(crate) use self::link_table::Link;
pub(crate) use self::nearest::{Nearest, Vicinity};
pub(crate) use self::parts::{Place, PolygonRef, RegionPortal, RegionRef, Side};
pub(crate) use self::parts::{closest_in_polygon, closest_on_segment, with_ends};
pub(crate) use self::relief::Relief;
pub(crate) use self::snapshot::Graph;
pub(crate) use self::tolerances::Tolerances;
use super::tile::TileData;
use crate::error::Result;
use crate::tiles::{RecastPoint, Tile};
use crate::util::intact;
use crate::util::mutex::Mutex;

/// The navmesh of one size of agent.
pub(crate) struct Navmesh {
    /// Locked only to copy or to swap the pointer.
    current: RwLock<Arc<Graph>>,
    editor: Mutex<Editor>,
}

impl Navmesh {
    pub fn new(tolerances: Tolerances) -> Self {
        let editor = Editor::new(tolerances);
        Self { current: RwLock::new(Arc::new(editor.graph.clone())), editor: Mutex::new(editor) }
    }

    #[inline]
    pub fn graph(&self) -> Result<Arc<Graph>> {
        Ok(Arc::clone(&*intact(self.current.read())?))
    }

    /// Adds, replaces or removes a tile. The data must be in that tile's own frame.
    pub fn set_tile(&self, tile: Tile, data: Option<Arc<TileData>>) -> Result<()> {
        let baked: Option<BakedTile> = data.map(|data| BakedTile::new(tile, data));
        self.edit(|editor| editor.set_tile(tile, baked))
    }

    /// Adds, replaces or removes the host's links, by id. No id may come twice.
    pub fn set_links(&self, links: &[(u32, Option<Link>)]) -> Result<()> {
        self.edit(|editor| editor.set_links(links))
    }

    /// Replaces the entry points, which count from `origin`.
    pub fn set_entry_points(&self, points: impl Iterator<Item = Vicinity>, origin: Tile) -> Result<()> {
        self.edit(|editor| {
            editor.entry_points = points.map(|point| EntryPoint::new(point, origin, &editor.graph)).collect()
        })
    }

    pub fn shift(&self, origin: Tile) -> Result<()> {
        self.edit(|editor| editor.graph.shift(origin))
    }

    /// Makes a table serve this graph and the later ones.
    pub fn set_landmarks(&self, table: Option<Arc<LandmarkTable>>) -> Result<()> {
        self.edit(|editor| editor.landmarks = table)
    }

    /// Where the start and the end of one of the host's links meet the navmesh.
    pub fn link_positions(&self, id: u32) -> Result<[Option<RecastPoint>; 2]> {
        let editor = intact(self.editor.lock())?;
        Ok(editor
            .links
            .places(&editor.graph, LinkKey::Host(id))
            .map(|place| place.map(|place| editor.graph.position(place))))
    }

    pub fn memory_bytes(&self) -> Result<usize> {
        Ok(intact(self.editor.lock())?.memory_bytes())
    }

    fn edit(&self, change: impl FnOnce(&mut Editor)) -> Result<()> {
        let mut editor = intact(self.editor.lock())?;
        change(&mut editor);
        editor.graph.edits += 1;
        if let Some(shifted) = editor.landmarks.as_ref().and_then(|table| table.shifted_as(&editor.graph)) {
            editor.landmarks = Some(Arc::new(shifted));
        }
        let landmarks: Option<Landmarks> =
            editor.landmarks.as_ref().and_then(|table| Landmarks::new(table, &editor.graph));
        let entries = Entries::new(&editor.entry_points, &editor.graph, editor.islands.square_count());
        let next: Arc<Graph> = Arc::new(Graph { landmarks: landmarks.map(Arc::new), entries, ..editor.graph.clone() });
        let last: Arc<Graph> = std::mem::replace(&mut *intact(self.current.write())?, next);
        // Freeing what only the last graph held needs neither lock.
        drop((editor, last));
        Ok(())
    }
}
