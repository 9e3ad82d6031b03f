//! Entry points: where characters come into the level.

use super::agent_size::{AgentSize, EDIT_BYTES};
use super::graph::Vicinity;
use super::position::checked_position;
use super::query::{PathOptions, SearchRange};
use super::set::NavmeshSet;
use crate::error::Result;
use crate::tiles::{RecastPoint, Tile};
use crate::util::filter_guard::check_not_in_filter;
use crate::util::intact;
use crate::util::overdraft::on_credit;
use crate::util::storage::check_room;

/// About the most that one point takes, in the set and in one navmesh.
const POINT_BYTES: usize = 96;

/// As the host gave them.
#[derive(Default)]
pub(super) struct EntryPoints {
    pub points: Vec<RecastPoint>,
    /// What they count from.
    pub origin: Tile,
}

impl EntryPoints {
    /// As seen from an origin.
    pub fn seen_from(&self, origin: Tile, tile_width: f64) -> Vec<[f32; 3]> {
        self.points.iter().map(|point| point.moved(self.origin.corner_in(origin, tile_width)).0).collect()
    }
}

impl NavmeshSet {
    /// Says where characters enter the level, such as its spawn points, in world space.
    ///
    /// While there are any, navmesh that none of them leads to, on foot or by links, is left out of every query and out
    /// of what is drawn. It comes back as soon as a way opens. With none, the whole navmesh is there.
    pub fn set_entry_points(&self, points: &[[f32; 3]]) -> Result<()> {
        self.replace_entry_points(points.iter().copied())
    }

    /// As `set_entry_points`, for points that are converted as they are read.
    pub(crate) fn replace_entry_points(&self, points: impl ExactSizeIterator<Item = [f32; 3]>) -> Result<()> {
        check_not_in_filter()?;
        check_room(EDIT_BYTES.saturating_add(points.len().saturating_mul(POINT_BYTES)))?;
        let check =
            |(index, point)| checked_position(self.grid(), point, "point").map_err(|bad| bad.at("point", index));
        on_credit(|| self.publish_entry_points(points.enumerate().map(check).collect::<Result<_>>()?))
    }

    pub(super) fn publish_entry_points(&self, points: Vec<RecastPoint>) -> Result<()> {
        let mut held = intact(self.entry_points.lock())?;
        *held = EntryPoints { points, origin: self.origin.get() };
        self.sizes()?.iter().try_for_each(|(_, size)| size.set_entry_points(&held))
    }
}

impl AgentSize {
    /// Each stands for the navmesh that a query would find from there with no options.
    pub(super) fn set_entry_points(&self, EntryPoints { points, origin }: &EntryPoints) -> Result<()> {
        let SearchRange { radius, height } = PathOptions::default().check(&self.settings)?;
        let underfoot: f32 = self.settings.join_height();
        self.navmesh
            .set_entry_points(points.iter().map(|&center| Vicinity { center, radius, height, underfoot }), *origin)
    }
}
