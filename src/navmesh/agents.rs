//! The table of a set's agents. Each has a number of its own, and those of equal size share a navmesh.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::agent::AgentSettings;
use super::agent_size::AgentSize;
use crate::error::{Error, ErrorKind, Result};
use crate::util::storage::reserve;

/// Agents in one navigator.
pub(crate) const MAX_AGENTS: usize = 1 << 20;
/// Different sizes among them.
pub(crate) const MAX_AGENT_SIZES: usize = 32;

struct SizeInUse {
    size: Arc<AgentSize>,
    agents: BTreeSet<u32>,
    /// The agent that was added last, which may have gone.
    latest_agent: u32,
    /// How many crowds have walkers of this size. It goes when it has neither those nor agents.
    holds: usize,
}

#[derive(Default)]
pub(super) struct Agents {
    by_number: Vec<Option<Arc<AgentSize>>>,
    free_numbers: BTreeSet<u32>,
    sizes: Vec<SizeInUse>,
    last_size_id: u64,
}

impl Agents {
    pub fn count(&self) -> usize {
        self.by_number.len() - self.free_numbers.len()
    }

    pub fn get(&self, number: u32) -> Result<&Arc<AgentSize>> {
        let size = self.by_number.get(number as usize).and_then(Option::as_ref);
        size.ok_or_else(|| Error::new(ErrorKind::NotFound, "there is no such agent").at("agent", number as usize))
    }

    /// Each size, with the lowest number among its agents, or else with the last that it had.
    pub fn sizes(&self) -> impl Iterator<Item = (u32, &Arc<AgentSize>)> {
        self.sizes.iter().map(|used| (*used.agents.first().unwrap_or(&used.latest_agent), &used.size))
    }

    pub fn of_size(&self, id: u64) -> impl Iterator<Item = u32> {
        self.sizes.iter().filter(move |used| used.size.id == id).flat_map(|used| used.agents.iter().copied())
    }

    /// Gives the lowest free number. If the size is new, `prepare` gets it before anyone else can.
    pub fn add(&mut self, settings: AgentSettings, prepare: impl FnOnce(&AgentSize) -> Result<()>) -> Result<u32> {
        if self.count() == MAX_AGENTS {
            return Err(Error::limit(format!("the navigator is at the limit of {MAX_AGENTS} agents")));
        }
        reserve(&mut self.by_number, 1)?;
        let place =
            self.sizes.iter().position(|used| used.size.has_options(&settings.options)).unwrap_or(self.sizes.len());
        if place == MAX_AGENT_SIZES {
            let message = format!("the navigator is at the limit of {MAX_AGENT_SIZES} agents of different sizes");
            return Err(Error::limit(message));
        }
        if place == self.sizes.len() {
            self.last_size_id += 1;
            let size = Arc::new(AgentSize::new(self.last_size_id, settings));
            prepare(&size)?;
            self.sizes.push(SizeInUse { size, agents: BTreeSet::new(), latest_agent: 0, holds: 0 });
        }
        let number = self.free_numbers.pop_first().unwrap_or_else(|| {
            self.by_number.push(None);
            self.by_number.len() as u32 - 1
        });
        self.sizes[place].agents.insert(number);
        self.sizes[place].latest_agent = number;
        self.by_number[number as usize] = Some(Arc::clone(&self.sizes[place].size));
        Ok(number)
    }

    /// Gives the agent's size, so that the caller frees it while no query waits.
    pub fn remove(&mut self, number: u32) -> Result<Arc<AgentSize>> {
        let size: Arc<AgentSize> = Arc::clone(self.get(number)?);
        self.by_number[number as usize] = None;
        self.free_numbers.insert(number);
        self.edit_size(size.id, |used| _ = used.agents.remove(&number));
        Ok(size)
    }

    pub fn hold(&mut self, number: u32) -> Result<Arc<AgentSize>> {
        let size: Arc<AgentSize> = Arc::clone(self.get(number)?);
        self.edit_size(size.id, |used| used.holds += 1);
        Ok(size)
    }

    pub fn hold_again(&mut self, size: u64) {
        self.edit_size(size, |used| used.holds += 1);
    }

    pub fn release(&mut self, size: u64) {
        self.edit_size(size, |used| used.holds -= 1);
    }

    fn edit_size(&mut self, id: u64, edit: impl FnOnce(&mut SizeInUse)) {
        self.sizes.iter_mut().find(|used| used.size.id == id).map(edit);
        self.sizes.retain(|used| used.holds > 0 || !used.agents.is_empty());
    }

    /// Without the sizes' navmeshes.
    pub fn memory_bytes(&self) -> usize {
        self.by_number.capacity() * (size_of::<usize>() + 2 * size_of::<u32>())
            + self.sizes.len() * (size_of::<SizeInUse>() + size_of::<AgentSize>())
    }
}
