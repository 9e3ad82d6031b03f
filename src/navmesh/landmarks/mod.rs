//! Decides when a navmesh's landmark table is built, and when it comes into use.
//!
//! A table changes which of the paths within the bound a search finds. So for lockstep, the table after a wait must not
//! depend on how far workers got. There are two lines of tables:
//!
//! - The *steady* one is built by waits alone, each of which does a share that depends on what has changed since the
//!   last. It is in use from a wait until the next tile changes.
//! - From then on, the navmesh itself depends on timing. Idle workers and jobs build tables for it, which come into use
//!   as they are finished.

mod build;
mod floods;

use std::sync::Arc;

use self::build::Build;
pub(crate) use self::floods::SharedFloods;
use super::graph::{Graph, LandmarkTable, Navmesh};
use super::set::NavmeshSet;
use crate::error::Result;
use crate::util::intact;
use crate::util::mutex::Mutex;

/// A slice of this many steps takes about as long as a small bake.
const SLICE: usize = 2048;
/// A slice beside a door's bake, which it must not make noticeably longer.
const THIN_SLICE: usize = 32;
/// A change to a quarter of the tiles is a new level, if it is this many. Baking it took about as long as a table will.
const LARGE_CHANGE: usize = 16;

/// What is left to do after a slice.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum TableWork {
    None,
    /// A table for a navmesh that has changed a little. Nobody should wait for it.
    Optional,
    /// A table for a new level.
    Due,
}

#[derive(Default)]
pub(super) struct LandmarkUpkeep(Mutex<Upkeep>);

#[derive(Default)]
struct Upkeep {
    steady: Option<Arc<LandmarkTable>>,
    steady_build: Option<Build>,
    at_last_wait: Option<Graph>,
    in_use: Option<Arc<LandmarkTable>>,
    /// With whether it is due.
    idle_build: Option<(Build, bool)>,
    /// The count of the graph's edits when idle time last looked at it.
    edits_seen: u64,
}

fn is_large(changes: usize, graph: &Graph) -> bool {
    changes >= LARGE_CHANGE && 4 * changes >= graph.tile_count
}

/// Where no landmarks were worth having, it takes more than a door to change that.
fn is_worn(table: &LandmarkTable, graph: &Graph) -> bool {
    graph.count_changes(&table.graph) > if table.is_empty() { graph.tile_count / 16 } else { 0 }
}

impl Upkeep {
    fn put_in_use(&mut self, navmesh: &Navmesh, table: Option<Arc<LandmarkTable>>) -> Result<()> {
        if self.in_use.as_ref().map(Arc::as_ptr) != table.as_ref().map(Arc::as_ptr) {
            navmesh.set_landmarks(table.clone())?;
            self.in_use = table;
        }
        Ok(())
    }

    fn settle(&mut self, navmesh: &Navmesh, is_afresh: bool, finish: impl Fn(&mut Build)) -> Result<()> {
        let graph: Graph = navmesh.graph()?.without_landmarks();
        let changes: Option<usize> = self.at_last_wait.as_ref().map(|last| graph.count_changes(last));
        let steps: Option<usize> = match changes.filter(|&changes| !(is_afresh || is_large(changes, &graph))) {
            None => {
                self.steady = self.in_use.clone().filter(|table| graph.count_changes(&table.graph) == 0);
                self.steady_build = None;
                None
            }
            Some(0) => Some(SLICE / 2),
            Some(1..=4) => Some(THIN_SLICE),
            Some(changes) => Some(changes * 4 * THIN_SLICE),
        };
        if self.steady.as_ref().is_some_and(|table| !is_worn(table, &graph)) {
            self.steady_build = None;
        } else {
            let build: &mut Build = self.steady_build.get_or_insert_with(|| Build::new(&graph));
            if steps.is_none() {
                finish(build);
            }
            if steps.is_none_or(|steps| build.advance(steps)) {
                self.steady = self.steady_build.take().map(|build| Arc::new(build.table));
            }
        }
        (self.at_last_wait, self.idle_build) = (Some(graph), None);
        self.put_in_use(navmesh, self.steady.clone())
    }

    fn wants_idle_time(&self, graph: &Graph) -> bool {
        self.at_last_wait.as_ref().is_none_or(|last| last.tile_edits != graph.tile_edits)
            && (self.edits_seen != graph.edits || self.idle_build.is_some())
    }

    fn use_idle_time(&mut self, navmesh: &Navmesh) -> Result<TableWork> {
        let graph: Arc<Graph> = navmesh.graph()?;
        if !self.wants_idle_time(&graph) {
            return Ok(TableWork::None);
        }
        let has_changed: bool = std::mem::replace(&mut self.edits_seen, graph.edits) != graph.edits;
        if has_changed {
            let is_new = |table: &LandmarkTable| is_large(graph.count_changes(&table.graph), &graph);
            self.idle_build.take_if(|(build, _)| is_new(&build.table));
            if self.idle_build.is_none() && self.in_use.as_ref().is_none_or(|table| is_worn(table, &graph)) {
                self.idle_build = Some((Build::new(&graph), self.in_use.as_deref().is_none_or(is_new)));
            }
        }
        let Some((build, is_due)) = &mut self.idle_build else { return Ok(TableWork::None) };
        if !build.advance(if has_changed && !*is_due { THIN_SLICE } else { SLICE }) {
            return Ok(if *is_due { TableWork::Due } else { TableWork::Optional });
        }
        let table: Option<Arc<LandmarkTable>> = self.idle_build.take().map(|(build, _)| Arc::new(build.table));
        let is_behind: bool = table.as_ref().is_some_and(|table| is_worn(table, &graph));
        // Putting it in use is an edit, so the next call looks at the graph again.
        self.put_in_use(navmesh, table)?;
        Ok(if is_behind { TableWork::Optional } else { TableWork::None })
    }
}

impl LandmarkUpkeep {
    /// It does not wait for a build. During one, it tells of the table in use alone.
    pub fn memory_bytes(&self, graph: &Graph) -> usize {
        let Ok(mut upkeep) = self.0.try_lock() else { return graph.landmark_bytes() };
        let Upkeep { steady, steady_build, in_use, idle_build, .. } = &mut *upkeep;
        let spare = steady.iter().filter(|&steady| in_use.as_ref().is_none_or(|table| !Arc::ptr_eq(table, steady)));
        let builds = steady_build.iter_mut().chain(idle_build.iter_mut().map(|(build, _)| build));
        in_use.iter().chain(spare).map(|table| table.memory_bytes()).chain(builds.map(Build::memory_bytes)).sum()
    }
}

impl NavmeshSet {
    /// Call when a wait for every tile ends. With `is_afresh`, the tables are those of a navmesh with no history, which
    /// a saved navmesh and its loaded copy must both have. `wake` calls the workers to `floods`.
    pub(crate) fn settle_landmarks(&self, is_afresh: bool, wake: &dyn Fn()) -> Result<()> {
        let finish = |build: &mut Build| build.finish(&self.floods, wake);
        self.sizes()?
            .iter()
            .try_for_each(|(_, size)| intact(size.landmarks.0.lock())?.settle(&size.navmesh, is_afresh, finish))
    }

    /// Whether `work_on_landmarks` has anything to do.
    pub(crate) fn has_landmark_work(&self) -> Result<bool> {
        for (_, size) in intact(self.agents.read())?.sizes() {
            let graph: Arc<Graph> = size.navmesh.graph()?;
            if size.landmarks.0.try_lock().is_ok_and(|upkeep| upkeep.wants_idle_time(&graph)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Does one slice, for a thread that has no tile to bake. It waits for no other thread's.
    pub(crate) fn work_on_landmarks(&self) -> Result<TableWork> {
        for (_, size) in self.sizes()? {
            let Ok(mut upkeep) = size.landmarks.0.try_lock() else { continue };
            match upkeep.use_idle_time(&size.navmesh)? {
                TableWork::None => {}
                left => return Ok(left),
            }
        }
        Ok(TableWork::None)
    }
}
