//! Saves a navigator's navmeshes whole, and makes a navigator from them.

use std::sync::Arc;

use super::Navigator;
use super::decks::Demand;
use super::idle_options::warn_of_loaded;
use super::options::NavigatorOptions;
use super::upkeep::Upkeep;
use crate::error::{Error, Result};
use crate::navmesh::NavmeshSet;
use crate::util::output::Output;

impl Navigator {
    /// Waits for the tiles that are due, and gives every agent, navmesh and off-mesh link as bytes that
    /// [`Navigator::load`] opens in this release and in every later one.
    ///
    /// It refuses to save part of a navmesh: if a tile has failed, or if the focus or `tile_budget` leaves geometry out.
    /// To save a part on purpose, give the world a tile rectangle.
    pub fn save(&self) -> Result<Vec<u8>> {
        self.complete()?;
        self.to_bytes()
    }

    /// As `save`, into the start of a buffer. `size` is set even if that is too small.
    pub(crate) fn save_into(&self, bytes: Output<'_, u8>, size: &mut usize) -> Result<()> {
        self.complete()?;
        self.write_bytes(bytes, size)
    }

    /// Makes a navigator that gives the same paths as the saved one, and has no geometry. Its agents and links have
    /// their old numbers. It bakes nothing, so it refuses an agent of a new size.
    ///
    /// Of the options, only `max_search_nodes` and `poly_ref_width` count. With `None` they are as they were saved. Any
    /// bytes are safe to pass, and damaged ones give [`ErrorKind::Parse`](crate::ErrorKind::Parse).
    pub fn load(bytes: &[u8], options: Option<&NavigatorOptions>) -> Result<Self> {
        let navmeshes = NavmeshSet::from_bytes(bytes, options.map(NavigatorOptions::for_queries))?;
        options.into_iter().for_each(warn_of_loaded);
        navmeshes.settle_landmarks(true, &|| {})?;
        Ok(Self { navmeshes: Arc::new(navmeshes), upkeep: None })
    }

    /// Brings the navmeshes up to date, or says why they cannot be whole.
    fn complete(&self) -> Result<()> {
        let Some(Upkeep { world, scheduler, .. }) = self.upkeep()? else { return Ok(()) };
        let partial = |cause: &str| Err(Error::invalid(format!("only part of the navmesh could be saved: {cause}")));
        if world.has_geometry_past_focus()? {
            return partial("there is geometry outside the focus's square. Choose the tiles with a tile rectangle");
        }
        self.wait_for_tiles(f32::INFINITY, Demand::Save, |_, _| {})?;
        self.settle_tables(true)?;
        if scheduler.board.plan()?.is_over_budget() {
            return partial("the world has more tiles than tile_budget");
        }
        self.failures()?.into_iter().next().map_or(Ok(()), |failure| Err(failure.error))
    }
}
