//! One search outwards from a target, for all the walkers that make for it.
//!
//! Whether that beats a search for each depends on how many they are and on the ground. So each search that one of them
//! makes by itself earns the flood as many steps as the others' would take, and a walker that the flood has come to
//! needs no search. The flood goes on from one update to the next, until the navmesh or the target changes.

use std::sync::Arc;

use glam::Vec3;

use super::navmeshes::NavmeshViews;
use super::traits::PathTerms;
use crate::error::Result;
use crate::navmesh::graph::{Graph, Place};
use crate::navmesh::search::{Growing, Rules, Wavefront, WavefrontMemory, Way};

/// A flood may hold this many windows for each of `max_search_nodes`. Walkers beyond those search by themselves.
const WINDOWS_PER_NODE: usize = 3;
/// How many steps are taken between looks at whether a walker has been reached.
const STRIDE: usize = 32;

/// What walkers must have in common to share a search.
#[derive(Clone)]
pub(super) struct Errand {
    pub view: u32,
    pub terms: PathTerms,
    pub target: Vec3,
}

impl Errand {
    pub fn is_like(&self, other: &Self) -> bool {
        (self.target, self.view) == (other.target, other.view) && self.terms.are_like(&other.terms)
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub steps: usize,
    pub credit: usize,
    pub full_at: Option<f64>,
}

pub(super) struct SharedSearch {
    pub windows: WavefrontMemory,
    /// What the windows are for, and the graph that they are on.
    purpose: Option<(Errand, Arc<Graph>)>,
    /// The steps that it has earned, and those that it may still take in this update.
    credit: usize,
    allowance: usize,
    /// If it has run out of room, the cost up to which it is whole.
    full_at: Option<f64>,
    /// Whether a walker has asked for it in this update.
    is_wanted: bool,
    /// The steps that it has taken since it began.
    steps: usize,
}

impl SharedSearch {
    pub fn new(nodes: usize) -> Result<Self> {
        let mut windows = WavefrontMemory::new(WINDOWS_PER_NODE * nodes);
        windows.grow_fully()?;
        Ok(Self { windows, purpose: None, credit: 0, allowance: 0, full_at: None, is_wanted: false, steps: 0 })
    }

    /// The rest of the budget is for walkers with other targets.
    pub fn start_update(&mut self, budget: usize) {
        (self.allowance, self.is_wanted) = (budget - budget / 4, false);
    }

    /// The way from a place to the errand's target, if the flood has come there or can afford to. It counts its steps.
    pub fn way_from(&mut self, errand: &Errand, graph: &Arc<Graph>, start: Place, steps: &mut usize) -> Option<Way> {
        if !self.serves(errand, graph) {
            return None;
        }
        self.is_wanted = true;
        let rules: Rules<'_> = errand.terms.rules(graph);
        let mut flood = Wavefront::flood(&rules, &mut self.windows, f32::INFINITY);
        loop {
            let front: f64 = self.full_at.unwrap_or_else(|| flood.memory.front());
            let way: Option<Way> = flood.memory.way_to(&rules, start).filter(|way| f64::from(way.cost) <= front);
            let stride: usize = STRIDE.min(self.credit).min(self.allowance);
            if way.is_some() || stride == 0 || self.full_at.is_some() || front == f64::INFINITY {
                return way;
            }
            self.full_at = (0..stride).try_for_each(|_| flood.step().map(drop)).err().map(|_| front);
            self.steps += stride;
            (self.credit, self.allowance, *steps) = (self.credit - stride, self.allowance - stride, *steps + stride);
        }
    }

    /// Tells it that a walker has searched by itself, and that it could save others `steps`.
    pub fn earn(&mut self, errand: &Errand, graph: &Arc<Graph>, goal: Place, steps: usize) {
        if self.serves(errand, graph) {
            self.credit = self.credit.saturating_add(steps).min(u32::MAX as usize);
        } else if !self.is_wanted {
            self.begin(errand, graph, goal);
            // A target that moves has a new flood in every update, which must not hold the walkers up.
            (self.credit, self.allowance, self.is_wanted) = (steps, self.allowance / 3, true);
        }
    }

    /// Ends the flood, once nobody waits for a path.
    pub fn end(&mut self) {
        self.purpose = None;
    }

    /// The errand of a flood that is under way on these views, and how far it has got. That is all that need be saved.
    pub fn progress(&self, views: &NavmeshViews) -> Option<(&Errand, Progress)> {
        let (errand, graph) = self.purpose.as_ref()?;
        let is_current: bool = views.get(errand.view).graph.changes_since(graph).next().is_none();
        is_current.then_some((errand, Progress { steps: self.steps, credit: self.credit, full_at: self.full_at }))
    }

    /// Takes the steps of a saved flood again.
    pub fn replay(&mut self, errand: &Errand, graph: &Arc<Graph>, Progress { steps, credit, full_at }: Progress) {
        let Some(goal) = errand.terms.find_place(graph, errand.target) else { return self.end() };
        self.begin(errand, graph, goal);
        let rules: Rules<'_> = errand.terms.rules(graph);
        let mut flood = Wavefront::flood(&rules, &mut self.windows, f32::INFINITY);
        let last = (0..steps).map(|_| flood.step()).find(|step| !matches!(step, Ok(Some(_))));
        // On another navmesh than the saved one, it may run out of room sooner.
        let full_at: Option<f64> = full_at.or(self.full_at).or(last.and_then(|step| step.err()).map(|_| 0.0));
        (self.steps, self.credit, self.full_at) = (steps, credit, full_at);
    }

    fn begin(&mut self, errand: &Errand, graph: &Arc<Graph>, goal: Place) {
        self.windows.clear();
        let rules: Rules<'_> = errand.terms.rules(graph);
        self.full_at = Wavefront::flood(&rules, &mut self.windows, f32::INFINITY).add_source(goal).err().map(|_| 0.0);
        (self.purpose, self.steps) = (Some((errand.clone(), Arc::clone(graph))), 0);
    }

    fn serves(&mut self, errand: &Errand, graph: &Arc<Graph>) -> bool {
        let Some((_, own)) = self.purpose.as_mut().filter(|(own, _)| own.is_like(errand)) else { return false };
        if !Arc::ptr_eq(own, graph) && graph.changes_since(own).next().is_none() {
            *own = Arc::clone(graph);
        }
        Arc::ptr_eq(own, graph)
    }
}
