//! The world: placed meshes. One edit feeds both the queries and the tiles.
//!
//! There are two locks. Queries read `state`, and edits write it. A tile call takes `tiles`, and reads `state` just long
//! enough to copy a few of the edits at a time. So no edit or query ever waits for work on tiles.

mod attachments;
mod catch_up;
mod characters;
mod debug;
mod dirty;
mod edits;
#[cfg_attr(not(feature = "navigator"), allow(dead_code))]
mod lookouts;
mod objects;
mod options;
mod origin;
mod poses;
mod queries;
mod reserve;
mod state;
#[cfg(feature = "navigator")]
mod subscription;
#[cfg(test)]
mod tile_tests;
mod tiles;

use std::fmt;
use std::ops::Deref;
use std::sync::atomic::AtomicBool;

use crate::error::Result;
use crate::geometry::UpAxis;
use crate::scene::Scene;
use crate::tiles::{Grid, SharedOrigin, TileManager, focus_reach};
use crate::util::handoff_mutex::HandoffMutex;
pub use debug::{TileOutline, TileTriangle};
pub use edits::EditBatch;
#[cfg(feature = "navigator")]
pub(crate) use lookouts::{Lookout, News};
#[cfg(feature = "navigator")]
pub(crate) use objects::Presence;
pub use options::{ObjectOptions, ObjectUsage, WaterOptions, WorldOptions};
#[cfg(feature = "navigator")]
pub(crate) use origin::OriginFollower;
use state::SharedState;
#[cfg(feature = "navigator")]
pub(crate) use subscription::Subscription;
pub use tiles::WorldStats;

/// Objects that share meshes, for queries and for navmesh tiles. Any call may run on any thread beside any other.
pub struct World {
    state: SharedState,
    /// Whether the tiles may have edits to catch up with. It spares most tile calls the lock of `state`.
    is_edited: AtomicBool,
    tiles: HandoffMutex<TileManager>,
    grid: Grid,
    /// It changes only while both locks are held.
    origin: SharedOrigin,
}

impl World {
    /// Makes an empty world.
    pub fn new(options: &WorldOptions) -> Result<Self> {
        let &WorldOptions {
            up_axis,
            metres_per_unit,
            recast_scale,
            cell_size,
            tile_size,
            border_size,
            max_tiles,
            settle_after,
        } = options;
        let grid =
            Grid { up_axis, metres_per_unit, scale: recast_scale * metres_per_unit, cell_size, tile_size, border_size }
                .validated()?;
        let focus_reach = focus_reach(max_tiles)?;
        Ok(Self {
            state: SharedState::new(up_axis),
            is_edited: AtomicBool::new(false),
            tiles: HandoffMutex::new(TileManager::new(grid, focus_reach, settle_after)),
            grid,
            origin: SharedOrigin::default(),
        })
    }

    /// Which way is up.
    pub fn up_axis(&self) -> UpAxis {
        self.grid.up_axis
    }

    /// The length of a world unit in metres.
    pub fn metres_per_unit(&self) -> f32 {
        self.grid.metres_per_unit
    }

    /// The objects as queries see them. Edits wait for as long as it is held.
    #[inline(always)]
    pub(crate) fn scene(&self) -> Result<impl Deref<Target = Scene>> {
        self.state.scene()
    }

    #[cfg(feature = "navigator")]
    pub(crate) fn grid(&self) -> Grid {
        self.grid
    }
}

/// It takes no lock, so it is safe to print from anywhere. [`World::stats`] tells what the world holds.
impl fmt::Debug for World {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("World").field("grid", &self.grid).finish_non_exhaustive()
    }
}

#[cfg(test)]
impl World {
    /// Makes the scene forget the objects, so that the next edit of one panics halfway.
    pub(crate) fn corrupt(&self) {
        self.state.write().unwrap().scene = Scene::new(self.grid.up_axis);
    }
}
