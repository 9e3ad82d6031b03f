//! The navmeshes of some agents, and the off-mesh links that they share.

use std::fmt;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, RwLock};

use super::agent::{AgentOptions, AgentSettings};
use super::agent_size::AgentSize;
use super::agents::Agents;
use super::links::Links;
use super::search_pool::SearchPool;
use super::settings::NavmeshSettings;
use crate::error::Result;
use crate::tiles::{ChangeSet, Grid};
use crate::util::filter_guard::check_not_in_filter;
use crate::util::intact;

/// A navmesh for each size of agent, with off-mesh links. A [`Navigator`](crate::Navigator) holds one, and has all its
/// methods. Any method may run on any thread beside any other.
pub struct NavmeshSet {
    pub(crate) settings: NavmeshSettings,
    pub(super) links: Mutex<Links>,
    /// Locked after `links`.
    pub(super) agents: RwLock<Agents>,
    pub(super) searches: SearchPool,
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
            agents: RwLock::default(),
            searches: SearchPool::new(settings.limits.max_search_nodes as usize),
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
        // The links stay locked until a new size is listed, so that it misses no edit of them.
        let links = intact(self.links.lock())?;
        intact(self.agents.write())?.add(settings, |size| size.navmesh.set_links(&links.for_graph(&size.settings)))
    }

    /// Removes an agent, whose number may then be given out again. A navmesh goes with the last agent that shares it.
    pub fn remove_agent(&self, agent: u32) -> Result<()> {
        check_not_in_filter()?;
        let mut agents = intact(self.agents.write())?;
        let (size, was_last) = agents.remove(agent)?;
        intact(size.changes.lock())?.remove(&agent);
        size.is_removed.fetch_or(was_last, Ordering::Relaxed);
        // No query waits while the navmesh is freed.
        drop(agents);
        Ok(())
    }

    pub(crate) fn agent(&self, number: u32) -> Result<Arc<AgentSize>> {
        check_not_in_filter()?;
        intact(self.agents.read())?.get(number).cloned()
    }

    /// Each size, with the lowest number among its agents.
    pub(crate) fn sizes(&self) -> Result<Vec<(u32, Arc<AgentSize>)>> {
        Ok(intact(self.agents.read())?.sizes().map(|(agent, size)| (agent, Arc::clone(size))).collect())
    }

    /// Ids only rise, so this tells when a size has come.
    pub(crate) fn newest_size_id(&self) -> Result<Option<u64>> {
        Ok(intact(self.agents.read())?.sizes().map(|(_, size)| size.id).max())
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
            counts.memory_bytes += intact(size.changes.lock())?.values().map(ChangeSet::memory_bytes).sum::<usize>();
            let graph = size.navmesh.graph()?;
            counts.tiles += graph.tile_count;
            counts.polygons += graph.polygon_count;
            counts.memory_bytes += size.navmesh.memory_bytes()?;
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
