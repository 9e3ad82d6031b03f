//! The number by which links know a walker's agent. It outlasts the agent, whose own number may be given out again.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use rustc_hash::FxHashMap;

use super::agents::MAX_AGENTS;

/// An agent's number, or a stand-in for it once the agent has been removed.
#[derive(Clone)]
pub(crate) struct Identity(Arc<AtomicU32>);

impl Identity {
    pub fn number(&self) -> u32 {
        self.0.load(Relaxed)
    }

    pub(super) fn renumber(&self, number: u32) {
        self.0.store(number, Relaxed);
    }
}

#[derive(Default)]
pub(super) struct Identities {
    of_agents: FxHashMap<u32, Weak<AtomicU32>>,
    /// By their numbers, which start at `MAX_AGENTS`.
    stand_ins: Vec<Weak<AtomicU32>>,
}

impl Identities {
    pub fn of(&mut self, agent: u32) -> Identity {
        let known: &mut Weak<AtomicU32> = self.of_agents.entry(agent).or_default();
        let number: Arc<AtomicU32> = known.upgrade().unwrap_or_else(|| Arc::new(agent.into()));
        *known = Arc::downgrade(&number);
        Identity(number)
    }

    /// If a removed agent still has walkers, gives their identity and a number for it that nobody has.
    pub fn retire(&mut self, agent: u32) -> Option<(Identity, u32)> {
        let number: Arc<AtomicU32> = self.of_agents.remove(&agent)?.upgrade()?;
        let free: usize = self.stand_ins.iter().take_while(|stand_in| stand_in.strong_count() > 0).count();
        self.stand_ins.resize(self.stand_ins.len().max(free + 1), Weak::new());
        self.stand_ins[free] = Arc::downgrade(&number);
        Some((Identity(number), (MAX_AGENTS + free) as u32))
    }
}
