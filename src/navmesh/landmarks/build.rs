//! Builds a table of landmark distances, a slice at a time. The table depends on the navmesh alone: not on the slices,
//! and not on the order in which its tiles came.

use glam::DVec2;
use rustc_hash::FxHashSet;

use super::floods::{EXACT_TOLERANCE, SharedFloods, Sources, entries};
use crate::navmesh::graph::{Graph, LANDMARKS, LandmarkTable, Place, PolygonRef};
use crate::navmesh::search::{Aim, Exhausted, Growing, Keyed, Rules, Wavefront, WavefrontMemory};
use crate::profiler;
use crate::util::maths::SameBits;
use crate::util::storage::check_room;

/// An island with fewer polygons is searched through in no time anyway.
const LEAST_POLYGONS: usize = 200;
/// An island gets landmarks if this share of it is further from a probe than `WINDING` times the straight line, and a
/// quarter of a tile. Anywhere else, the straight line is as good a bound.
const WINDING_SHARE: f32 = 0.03;
const WINDING: f32 = 1.05;
/// Probes may be rough.
const PROBE_TOLERANCE: f32 = 1e-4;
/// Landmarks are chosen in rounds, which end with so many. The floods of one round can run side by side.
const ROUND_ENDS: [usize; 5] = [2, 4, 8, 12, LANDMARKS];

/// Here links join islands, whichever way they lead.
#[derive(Default)]
struct Island {
    polygons: Vec<PolygonRef>,
    /// Where the next flood starts.
    furthest: Place,
    /// No two of its places are further apart.
    width: f32,
}

enum Stage {
    /// Looks for a polygon that no probe has come to, from this one of this tile on.
    Seek,
    /// Floods the latest island, first from anywhere and then from the far end of that, to see whether it winds.
    Probe { from: DVec2, is_first: bool, windows: usize, winding: usize },
    /// Floods the latest island from the last of the sources, if it has begun. After them comes this landmark.
    Flood { after: usize, has_begun: bool },
    /// Goes through its polygons for the vertex that is furthest from all the landmarks before this one.
    Choose { landmark: usize, next: usize, nearest: i16 },
}

pub(super) struct Build {
    pub table: LandmarkTable,
    stage: Stage,
    /// The blocks of slots that are still to be looked through, last first, and the next polygon to look at.
    blocks: Vec<std::ops::Range<u32>>,
    next_polygon: u16,
    probed: FxHashSet<u64>,
    islands: Vec<Island>,
    sources: Sources,
    unit: f32,
    memory: WavefrontMemory,
}

impl Build {
    pub fn new(graph: &Graph) -> Self {
        Self {
            blocks: if graph.polygon_count < LEAST_POLYGONS { Vec::new() } else { graph.blocks_in_order() },
            table: LandmarkTable::new(graph.without_landmarks(), 1.0),
            stage: Stage::Seek,
            next_polygon: 0,
            probed: FxHashSet::default(),
            islands: Vec::new(),
            sources: Sources::new(),
            unit: 0.0,
            memory: WavefrontMemory::for_flood(graph, 1),
        }
    }

    /// Gives whether the table is finished. If memory is refused, it is finished and empty.
    pub fn advance(&mut self, steps: usize) -> bool {
        self.run(steps, Self::step)
    }

    /// Does all the rest, and lets those whom `wake` calls help.
    pub fn finish(&mut self, floods: &SharedFloods, wake: &dyn Fn()) {
        self.run(usize::MAX, |build, rules| {
            if matches!(build.stage, Stage::Flood { has_begun: false, .. }) && !build.sources.is_empty() {
                floods.run((&mut build.table, build.unit), build.sources.take(), &mut build.memory, wake)?;
            }
            build.step(rules)
        });
    }

    fn run(&mut self, steps: usize, step: impl Fn(&mut Self, &Rules<'_>) -> Result<bool, Exhausted>) -> bool {
        let _zone = profiler::zone(c"Underfoot landmarks");
        let graph: Graph = self.table.graph.clone();
        let rules = Rules::new(&graph, 0, 0, &[1.0; 64]);
        for _ in 0..steps {
            match step(self, &rules) {
                Ok(true) => {}
                Ok(false) => return true,
                Err(Exhausted) => {
                    self.table = LandmarkTable::new(graph.clone(), 1.0);
                    return true;
                }
            }
        }
        false
    }

    pub fn memory_bytes(&mut self) -> usize {
        self.memory.memory_bytes()
            + self.table.memory_bytes()
            + self.probed.capacity() * (size_of::<u64>() + size_of::<PolygonRef>())
    }

    /// Gives whether there is more to do.
    fn step(&mut self, rules: &Rules<'_>) -> Result<bool, Exhausted> {
        match self.stage {
            Stage::Seek if self.blocks.is_empty() => return self.start_next_island(rules),
            Stage::Seek => self.seek(rules)?,
            Stage::Probe { .. } => self.probe(rules)?,
            Stage::Flood { after, has_begun } => self.flood(rules, after, has_begun)?,
            Stage::Choose { .. } => self.choose(rules),
        }
        Ok(true)
    }

    fn island(&mut self) -> &mut Island {
        self.islands.last_mut().expect("every stage but the first has an island")
    }

    fn wavefront<'a>(&'a mut self, rules: &'a Rules<'a>, tolerance: f32) -> Wavefront<'a> {
        Wavefront { rules, memory: &mut self.memory, aim: Aim::Lengths, tolerance }
    }

    fn start(&mut self, rules: &Rules<'_>, source: Place, stage: Stage) -> Result<(), Exhausted> {
        self.stage = stage;
        self.memory.clear();
        self.wavefront(rules, 0.0).add_source(source)
    }

    fn start_probe(&mut self, rules: &Rules<'_>, is_first: bool) -> Result<(), Exhausted> {
        let source: Place = self.island().furthest;
        self.start(rules, source, Stage::Probe { from: source.point, is_first, windows: 0, winding: 0 })
    }

    fn seek(&mut self, rules: &Rules<'_>) -> Result<(), Exhausted> {
        let Some(block) = self.blocks.last_mut() else { return Ok(()) };
        let polygon = PolygonRef { slot: block.start, index: self.next_polygon };
        if usize::from(polygon.index) >= rules.graph.polygons_in(polygon.slot) {
            (block.start, self.next_polygon) = (block.start + 1, 0);
            self.blocks.pop_if(|block| block.start == block.end);
            return Ok(());
        }
        self.next_polygon += 1;
        if self.probed.contains(&polygon.key()) {
            return Ok(());
        }
        let furthest = Place { polygon, point: rules.graph.sides(polygon)[0].start.as_dvec2() };
        self.islands.push(Island { furthest, ..Island::default() });
        self.start_probe(rules, true)
    }

    fn probe(&mut self, rules: &Rules<'_>) -> Result<(), Exhausted> {
        let number: Option<u32> = self.wavefront(rules, PROBE_TOLERANCE).step()?;
        let (Stage::Probe { from, is_first, windows, winding }, Some(island)) =
            (&mut self.stage, self.islands.last_mut())
        else {
            unreachable!("a probe has an island");
        };
        let tile_width = rules.graph.tolerances.tile_width as f32;
        if let Some(number) = number {
            let (place @ Place { polygon, point }, length) = self.memory.nearest_place(number);
            *windows += 1;
            *winding += usize::from(length > WINDING * from.distance(point) as f32 + tile_width / 4.0);
            island.furthest = place;
            if *is_first {
                self.probed.try_reserve(1).and(island.polygons.try_reserve(1)).map_err(|_| Exhausted)?;
                island.polygons.extend(self.probed.insert(polygon.key()).then_some(polygon));
                island.width = island.width.fmax(2.0 * (length + 2.0 * tile_width));
            }
            return Ok(());
        }
        let (is_large, winds) =
            (island.polygons.len() >= LEAST_POLYGONS, *winding as f32 > WINDING_SHARE * *windows as f32);
        if is_large && !winds && *is_first {
            return self.start_probe(rules, false);
        }
        if is_large && winds {
            self.unit = self.unit.fmax(island.width / f32::from(i16::MAX));
        } else {
            self.islands.pop();
        }
        self.stage = Stage::Seek;
        Ok(())
    }

    fn start_next_island(&mut self, rules: &Rules<'_>) -> Result<bool, Exhausted> {
        if self.islands.is_empty() {
            return Ok(false);
        }
        if self.table.is_empty() {
            check_room(self.probed.len() * 256).map_err(|_| Exhausted)?;
            self.table = LandmarkTable::new(rules.graph.clone(), self.unit);
        }
        self.take_furthest(0);
        Ok(true)
    }

    fn take_furthest(&mut self, landmark: usize) {
        let (source, after) = (self.island().furthest, landmark + 1);
        self.sources.push((landmark, source));
        self.stage = match ROUND_ENDS.contains(&after) {
            true => Stage::Flood { after, has_begun: false },
            false => Stage::Choose { landmark: after, next: 0, nearest: i16::MAX },
        };
    }

    fn flood(&mut self, rules: &Rules<'_>, after: usize, has_begun: bool) -> Result<(), Exhausted> {
        match self.sources.last().copied() {
            Some((_, source)) if !has_begun => {
                self.start(rules, source, Stage::Flood { after, has_begun: true })?;
            }
            Some((landmark, _)) => match self.wavefront(rules, EXACT_TOLERANCE).step()? {
                Some(number) => {
                    let found = entries(&self.memory, number, rules.graph, self.unit);
                    self.table.note(self.memory.polygon_of(number), landmark, found);
                }
                None => {
                    self.sources.pop();
                    self.stage = Stage::Flood { after, has_begun: false };
                }
            },
            None if after < LANDMARKS => self.stage = Stage::Choose { landmark: after, next: 0, nearest: i16::MAX },
            None => {
                self.islands.pop();
                self.stage = Stage::Seek;
            }
        }
        Ok(())
    }

    /// The way to a landmark of this round is not known yet. It is at least the straight line, and at least the difference
    /// between the ways to any earlier one.
    fn choose(&mut self, rules: &Rules<'_>) {
        let (Stage::Choose { landmark, next, nearest }, Some(island)) = (&mut self.stage, self.islands.last_mut())
        else {
            unreachable!("a choice has an island");
        };
        let Some(&polygon) = island.polygons.get(*next) else {
            let landmark: usize = *landmark;
            return self.take_furthest(landmark);
        };
        *next += 1;
        let (row, point) = (self.table.rows_mut(polygon)[0], rules.graph.sides(polygon)[0].start.as_dvec2());
        let mut own: i16 = row.into_iter().fold(0, i16::max);
        for (_, source) in &self.sources {
            if own < *nearest {
                let others = self.table.rows_mut(source.polygon)[0];
                let apart: i16 = row.into_iter().zip(others).map(|(one, other)| (one - other).abs()).fold(0, i16::max);
                own =
                    own.max(LandmarkTable::entry(self.unit, point.distance(source.point) as f32).min(i16::MAX - apart));
            }
        }
        if own < *nearest {
            (*nearest, island.furthest) = (own, Place { polygon, point });
        }
    }
}
