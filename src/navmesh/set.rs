//! The navmeshes of some agents, and the off-mesh links that they share.

use std::fmt;
use std::sync::{Arc, RwLock};

use super::agent::{AgentOptions, AgentSettings};
use super::agent_size::AgentSize;
use super::agents::Agents;
use super::decks::Decks;
use super::entry_points::EntryPoints;
use super::identities::{Identities, Identity};
use super::landmarks::SharedFloods;
use super::links::Links;
use super::search_pool::SearchPool;
use super::settings::NavmeshSettings;
use crate::error::Result;
use crate::tiles::{Grid, SharedOrigin, Tile};
use crate::util::filter_guard::check_not_in_filter;
use crate::util::intact;
use crate::util::mutex::Mutex;
use crate::util::overdraft::fallibly;

/// A navmesh for each size of agent, with off-mesh links. A [`Navigator`](crate::Navigator) holds one, and has all its
/// methods. Any method may run on any thread beside any other.
pub struct NavmeshSet {
    pub(crate) settings: NavmeshSettings,
    pub(super) links: Mutex<Links>,
    /// It changes only while `links` and `entry_points` are locked. Distance fields share it.
    pub(crate) origin: Arc<SharedOrigin>,
    /// Locked after `links`, and before `agents`.
    pub(super) entry_points: Mutex<EntryPoints>,
    /// Locked after `links`, and before `agents`.
    identities: Mutex<Identities>,
    pub(super) agents: RwLock<Agents>,
    pub(super) searches: SearchPool,
    pub(crate) decks: Decks,
    pub(crate) floods: SharedFloods,
}

/// A size that stays in its set for as long as this lives.
pub(crate) struct HeldSize {
    pub size: Arc<AgentSize>,
    set: Arc<NavmeshSet>,
}

impl HeldSize {
    pub fn try_clone(&self) -> Result<Self> {
        intact(self.set.agents.write())?.hold_again(self.size.id);
        Ok(Self { size: Arc::clone(&self.size), set: Arc::clone(&self.set) })
    }
}

impl Drop for HeldSize {
    fn drop(&mut self) {
        if let Ok(mut agents) = self.set.agents.write() {
            agents.release(self.size.id);
        }
    }
}

/// What a set holds, over all sizes of agent.
#[derive(Default)]
pub(crate) struct NavmeshCounts {
    pub agents: usize,
    pub links: usize,
    pub tiles: usize,
    pub polygons: usize,
    pub memory_bytes: usize,
}

impl NavmeshSet {
    pub(crate) fn new(settings: NavmeshSettings) -> Result<Self> {
        settings.check()?;
        Ok(Self {
            settings,
            links: Mutex::new(Links::new(settings.grid)),
            entry_points: Mutex::default(),
            origin: Arc::default(),
            identities: Mutex::default(),
            agents: RwLock::default(),
            searches: SearchPool::new(settings.limits.max_search_nodes as usize),
            decks: Decks::default(),
            floods: SharedFloods::default(),
        })
    }

    pub(crate) fn grid(&self) -> Grid {
        self.settings.grid
    }

    pub(crate) fn agent_settings(&self, options: &AgentOptions) -> Result<AgentSettings> {
        AgentSettings::new(options, self.grid(), self.settings.cell_height)
    }

    /// Gives the agent's number. A new size starts with an empty navmesh.
    pub(crate) fn insert_agent(&self, settings: AgentSettings) -> Result<u32> {
        check_not_in_filter()?;
        // They stay locked until a new size is listed, so that it misses no edit of them.
        let (links, entry_points) = (intact(self.links.lock())?, intact(self.entry_points.lock())?);
        let prepare = |size: &AgentSize| {
            fallibly(|| size.navmesh.shift(self.origin.get()))?;
            fallibly(|| size.navmesh.set_links(&links.for_graph(&size.settings)))?;
            fallibly(|| size.set_entry_points(&entry_points))
        };
        intact(self.agents.write())?.add(settings, prepare)
    }

    /// Takes every navmesh to a new origin. A host's own Detour must then start again, and gets every tile anew.
    pub(crate) fn shift(&self, origin: Tile) -> Result<()> {
        let _locked = (intact(self.links.lock())?, intact(self.entry_points.lock())?);
        // First, so that whoever has seen a shifted graph also sees that it must follow.
        self.origin.set(origin);
        for (_, size) in self.sizes()? {
            let mut exports = intact(size.exports.lock())?;
            size.navmesh.shift(origin)?;
            *exports = Default::default();
        }
        Ok(())
    }

    /// Runs work while no shift can, and gives the origin that every navmesh has. The work must not call the world.
    pub(crate) fn between_shifts(&self, work: impl FnOnce() -> Result<()>) -> Result<Tile> {
        let _locked = intact(self.links.lock())?;
        work().map(|()| self.origin.get())
    }

    /// Removes an agent, whose number may then be given out again. No link excludes that number any longer.
    ///
    /// A navmesh goes with the last agent or walker that uses it.
    pub fn remove_agent(&self, agent: u32) -> Result<()> {
        check_not_in_filter()?;
        let mut links = intact(self.links.lock())?;
        let size: Arc<AgentSize> = intact(self.agents.write())?.remove(agent)?;
        intact(size.exports.lock())?.forget(agent);
        let ids: Vec<u32> = links.excluding(agent);
        if let Some((identity, stand_in)) = intact(self.identities.lock())?.retire(agent) {
            // Its walkers stay excluded, under a number that may have had other exclusions before.
            self.set_exclusions(&mut links, stand_in, &ids)?;
            identity.renumber(stand_in);
        }
        self.set_exclusions(&mut links, agent, &[])
    }

    /// Makes just these links exclude an agent.
    fn set_exclusions(&self, links: &mut Links, agent: u32, ids: &[u32]) -> Result<()> {
        let mut changed: Vec<u32> = links.excluding(agent);
        changed.iter().try_for_each(|&id| links.set_excluded(id, agent, false).map(drop))?;
        ids.iter().try_for_each(|&id| links.set_excluded(id, agent, true).map(drop))?;
        changed.extend(ids);
        changed.sort_unstable();
        changed.dedup();
        self.publish_links(links, &changed)
    }

    /// Gives every navmesh some links as they now are. The caller holds their lock.
    pub(super) fn publish_links(&self, links: &Links, ids: &[u32]) -> Result<()> {
        for (_, size) in if ids.is_empty() { Vec::new() } else { self.sizes()? } {
            let for_graph = |&id: &u32| (id, links.get(id).map(|link| link.for_graph(id, &size.settings)));
            size.navmesh.set_links(&ids.iter().map(for_graph).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    /// For a walker: keeps an agent's navmesh in the set, and so up to date, even if the agent is removed.
    pub(crate) fn hold(self: &Arc<Self>, agent: u32) -> Result<(HeldSize, Identity)> {
        check_not_in_filter()?;
        let mut identities = intact(self.identities.lock())?;
        let size: Arc<AgentSize> = intact(self.agents.write())?.hold(agent)?;
        Ok((HeldSize { size, set: Arc::clone(self) }, identities.of(agent)))
    }

    pub(crate) fn agent(&self, number: u32) -> Result<Arc<AgentSize>> {
        check_not_in_filter()?;
        intact(self.agents.read())?.get(number).cloned()
    }

    /// Each size, with a number for messages.
    pub(crate) fn sizes(&self) -> Result<Vec<(u32, Arc<AgentSize>)>> {
        Ok(intact(self.agents.read())?.sizes().map(|(agent, size)| (agent, Arc::clone(size))).collect())
    }

    /// Ids only rise, so this tells when a size has come.
    pub(crate) fn newest_size_id(&self) -> Result<Option<u64>> {
        Ok(intact(self.agents.read())?.sizes().map(|(_, size)| size.id).max())
    }

    /// It differs once a size has come or gone.
    pub(crate) fn size_count_and_newest(&self) -> Result<(usize, u64)> {
        Ok(intact(self.agents.read())?
            .sizes()
            .fold((0, 0), |(count, newest), (_, size)| (count + 1, size.id.max(newest))))
    }

    pub(crate) fn agents_of_size(&self, id: u64) -> Result<Vec<u32>> {
        Ok(intact(self.agents.read())?.of_size(id).collect())
    }

    pub(crate) fn counts(&self) -> Result<NavmeshCounts> {
        let (links, link_bytes) = intact(self.links.lock()).map(|links| (links.count(), links.memory_bytes()))?;
        let (agents, table_bytes) = intact(self.agents.read()).map(|agents| (agents.count(), agents.memory_bytes()))?;
        let memory_bytes: usize = size_of::<Self>() + link_bytes + table_bytes + self.searches.memory_bytes();
        let mut counts = NavmeshCounts { agents, links, memory_bytes, ..NavmeshCounts::default() };
        for (_, size) in self.sizes()? {
            counts.memory_bytes += intact(size.exports.lock())?.memory_bytes();
            let graph = size.navmesh.graph()?;
            counts.tiles += graph.tile_count;
            counts.polygons += graph.polygon_count;
            counts.memory_bytes += size.navmesh.memory_bytes()? + size.landmarks.memory_bytes(&graph);
        }
        Ok(counts)
    }
}

impl fmt::Debug for NavmeshSet {
    /// Takes no lock, so it is safe to call from anywhere.
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("NavmeshSet").field("settings", &self.settings).finish_non_exhaustive()
    }
}
