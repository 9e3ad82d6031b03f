//! Shares the floods of one round of landmarks among threads. Each fills a column of its own, so their order changes nothing.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, PoisonError, RwLock};

use arrayvec::ArrayVec;

use crate::navmesh::graph::{Graph, LANDMARKS, LandmarkTable, Place, PolygonRef};
use crate::navmesh::search::{Aim, Exhausted, Rules, Wavefront, WavefrontMemory};
use crate::util::mutex::{Mutex, MutexGuard};

/// Landmarks' floods drop only what rounding cannot tell apart.
pub(super) const EXACT_TOLERANCE: f32 = 5e-7;
/// A thread takes the table's lock once for so many steps.
const BATCH: usize = 256;

/// Landmarks that have been chosen and have no distances yet, with their numbers.
pub(super) type Sources = ArrayVec<(usize, Place), LANDMARKS>;

/// Where a wait offers its floods to the workers.
#[derive(Default)]
pub(crate) struct SharedFloods(Mutex<Option<Arc<Round>>>);

struct Round {
    graph: Graph,
    unit: f32,
    table: Mutex<LandmarkTable>,
    waiting: Mutex<Sources>,
    /// Whoever floods reads it, so a write waits for them all.
    running: RwLock<()>,
    unfinished: AtomicUsize,
}

/// A flood that panics stays unfinished, and its table is not used.
fn locked<T>(lock: &Mutex<T>) -> MutexGuard<'_, T> {
    lock.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a step of a flood tells of the corners of its polygon.
pub(super) fn entries<'a>(
    memory: &'a WavefrontMemory,
    number: u32,
    graph: &'a Graph,
    unit: f32,
) -> impl Iterator<Item = i16> + 'a {
    let sides = graph.sides(memory.polygon_of(number));
    sides.iter().map(move |side| LandmarkTable::entry(unit, memory.length_through(number, side.start)))
}

impl SharedFloods {
    pub fn has_any(&self) -> bool {
        locked(&self.0).as_ref().is_some_and(|round| !locked(&round.waiting).is_empty())
    }

    /// Floods until none is waiting.
    pub fn help(&self) {
        let round: Option<Arc<Round>> = locked(&self.0).clone();
        round.inspect(|round| round.work(&mut WavefrontMemory::for_flood(&round.graph, 1)));
    }

    /// Floods from all the sources, beside those whom `wake` calls to help.
    pub(super) fn run(
        &self,
        (table, unit): (&mut LandmarkTable, f32),
        sources: Sources,
        memory: &mut WavefrontMemory,
        wake: &dyn Fn(),
    ) -> Result<(), Exhausted> {
        let graph: Graph = table.graph.clone();
        let round = Arc::new(Round {
            table: std::mem::replace(table, LandmarkTable::new(graph.clone(), unit)).into(),
            unfinished: sources.len().into(),
            waiting: sources.into(),
            running: RwLock::default(),
            graph,
            unit,
        });
        *locked(&self.0) = Some(Arc::clone(&round));
        wake();
        round.work(memory);
        locked(&self.0).take_if(|offered| Arc::ptr_eq(offered, &round));
        let _ended = round.running.write();
        std::mem::swap(table, &mut locked(&round.table));
        if round.unfinished.load(Relaxed) == 0 { Ok(()) } else { Err(Exhausted) }
    }
}

impl Round {
    fn work(&self, memory: &mut WavefrontMemory) {
        let _running = self.running.read();
        let next = || locked(&self.waiting).pop();
        while let Some((landmark, source)) = next() {
            self.unfinished.fetch_sub(self.flood(landmark, source, memory).is_ok().into(), Relaxed);
        }
    }

    fn flood(&self, landmark: usize, source: Place, memory: &mut WavefrontMemory) -> Result<(), Exhausted> {
        let rules = &Rules::new(&self.graph, 0, 0, &[1.0; 64]);
        memory.clear();
        Wavefront { rules, memory, aim: Aim::Lengths, tolerance: 0.0 }.add_source(source)?;
        let mut wavefront = Wavefront { rules, memory, aim: Aim::Lengths, tolerance: EXACT_TOLERANCE };
        let (mut polygons, mut found) = (ArrayVec::<PolygonRef, BATCH>::new(), Vec::<i16>::new());
        loop {
            let number: Option<u32> = wavefront.step()?;
            if let Some(number) = number {
                polygons.push(wavefront.memory.polygon_of(number));
                found.extend(entries(wavefront.memory, number, &self.graph, self.unit));
            }
            if polygons.is_full() || number.is_none() {
                let (mut table, mut found) = (locked(&self.table), found.drain(..));
                polygons.drain(..).for_each(|polygon| table.note(polygon, landmark, &mut found));
            }
            if number.is_none() {
                return Ok(());
            }
        }
    }
}
