//! Adding, removing and switching off-mesh links. Each takes effect at once, with no bake.

use super::links::{Link, LinkOptions, LinkState, Links, missing};
use super::set::NavmeshSet;
use crate::error::Result;
use crate::util::filter_guard::check_not_in_filter;
use crate::util::intact;

impl NavmeshSet {
    /// Adds an off-mesh link of any length between two places in world space. It lies idle while an end has no navmesh.
    pub fn add_link(&self, id: u32, start: [f32; 3], end: [f32; 3], options: &LinkOptions) -> Result<()> {
        self.edit_link(id, |links| links.add(id, [start, end], options))
    }

    /// Removes an off-mesh link.
    pub fn remove_link(&self, id: u32) -> Result<()> {
        self.edit_link(id, |links| links.remove(id))
    }

    /// Switches an off-mesh link on or off, as for a door that is locked.
    pub fn set_link_enabled(&self, id: u32, enabled: bool) -> Result<()> {
        self.edit_link(id, |links| links.set_enabled(id, enabled))
    }

    /// Whether an off-mesh link is joined to an agent's navmesh, and where.
    pub fn link_state(&self, agent: u32, id: u32) -> Result<LinkState> {
        let (size, grid) = (self.agent(agent)?, self.grid());
        let links = intact(self.links.lock())?;
        let link = links.get(id).ok_or_else(|| missing(id))?;
        let [start, end] = size.navmesh.link_positions(id)?.map(|end| end.map(|position| grid.to_world(position)));
        Ok(LinkState { start, end, joined: start.and(end).is_some() && link.is_for(agent), enabled: link.is_enabled })
    }

    /// The links stay locked throughout, so that every navmesh gets the edits in one order.
    fn edit_link(&self, id: u32, edit: impl FnOnce(&mut Links) -> Result<()>) -> Result<()> {
        check_not_in_filter()?;
        let mut links = intact(self.links.lock())?;
        let before: Option<Link> = links.get(id).cloned();
        edit(&mut links)?;
        let after: Option<&Link> = links.get(id);
        if after.map(|link| link.is_enabled) == before.as_ref().map(|link| link.is_enabled) {
            return Ok(());
        }
        for (_, size) in self.sizes()? {
            size.navmesh.set_links(&[(id, after.map(|link| link.for_graph(id, &size.settings)))])?;
            let (mut by_agent, graph) = (intact(size.changes.lock())?, size.navmesh.graph()?);
            for (&agent, changes) in by_agent.iter_mut() {
                let tiles = before.iter().chain(after).filter_map(|link| link.exported_tiles(agent)).flatten();
                tiles.filter(|&tile| graph.data(tile).is_some()).for_each(|tile| changes.mark(tile));
            }
        }
        Ok(())
    }
}
