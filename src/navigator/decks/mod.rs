//! Decks: movable objects with ground of their own, each baked once in its own frame by a small navigator.
//!
//! A deck at rest is in the ordinary tiles like any object, which is all that joins it to a quay. One that travels clear
//! of other ground is taken out of them, and queries and walkers on it use its own navmesh.
//!
//! | Part | File |
//! |---|---|
//! | Which objects are decks | This one |
//! | When one leaves the tiles and comes back | `vessel`, from `motion` and `soundings` |
//! | Its frame, its geometry and its bakes | `hull`, `bakes` |

mod bakes;
mod hull;
mod motion;
mod soundings;
mod vessel;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::bakes::DeckBakes;
use self::bakes::on_deck;
use self::hull::{DeckHull, Frame, Parts};
use self::soundings::{Clearance, Gauge, Soundings};
pub(super) use self::vessel::Demand;
use self::vessel::{Round, Vessel};
use super::Navigator;
use super::options::NavigatorOptions;
use super::scheduler::Scheduler;
use super::stats::NavigatorStats;
use super::store::Stores;
use super::tile_source::TileSource;
use super::upkeep::Upkeep;
use crate::error::Result;
use crate::navmesh::{AgentSize, NavmeshSet};
use crate::tiles::{Grid, Tile};
use crate::util::intact;
use crate::util::maths::SameBits;
use crate::util::overdraft::on_credit;
use crate::world::{Lookout, News, World};

/// Decks in one navigator.
const MAX_DECKS: usize = 1024;
/// Tiles in one deck.
const MAX_DECK_TILES: u64 = 1024;
/// Past this many decks, or tiles in one, an object is baked when it first moves, and not ahead of that. Past this
/// many decks, whatever stands on other ground is a crate.
const MOST_BAKED_AHEAD: usize = 128;
/// An object that stands on other ground is a crate, and no deck, if it has fewer cells of room on top than this.
const LEAST_WAGON_CELLS: f64 = 64.0;
/// The decks share a cache that is this many times smaller than the ordinary one.
const CACHE_SHARE: usize = 8;
/// How many objects one update looks at, to see whether they are decks.
const SURVEYS_AN_UPDATE: usize = 4;
/// After an object has tipped over or been stretched, its moves are ignored for this many updates. It may be tumbling.
const SHUNNED_UPDATES: u64 = 300;
/// How often what has run out is cleared away.
const TIDYING_UPDATES: u64 = 64;

pub(super) struct Fleet {
    lookout: Lookout,
    navmeshes: Arc<NavmeshSet>,
    /// For the decks' own navigators.
    options: NavigatorOptions,
    source: Option<Arc<TileSource>>,
    vessels: BTreeMap<u64, Vessel>,
    /// Those to look at in each update.
    busy: BTreeSet<u64>,
    /// The objects that may be decks, each with whether it has moved, and their ids.
    candidates: VecDeque<(u64, bool)>,
    candidate_ids: FxHashSet<u64>,
    /// The objects that were decks, each with the update until which it is shunned.
    shunned: FxHashMap<u64, u64>,
    /// Those that kept getting new meshes at a berth. Each would be baked twice, so it is no deck again until it moves.
    deforming: FxHashSet<u64>,
    news: News,
    /// How many sizes of agent there are, the newest one's id, and what they need.
    sizes: (usize, u64),
    gauge: Option<Gauge>,
    updates: u64,
    /// Whether the published list is out of date.
    has_changed: bool,
    /// What the decks that have gone had done.
    retired_jobs: u64,
    retired_bakes: u64,
}

impl Fleet {
    pub fn new(world: Arc<World>, navmeshes: Arc<NavmeshSet>, options: &NavigatorOptions) -> Result<Self> {
        Ok(Self {
            lookout: Lookout::new(world)?,
            navmeshes,
            options: NavigatorOptions {
                worker_threads: 0,
                tile_budget: 0,
                store: None,
                store_path: None,
                ..options.clone()
            },
            source: None,
            vessels: BTreeMap::new(),
            busy: BTreeSet::new(),
            candidates: VecDeque::new(),
            candidate_ids: FxHashSet::default(),
            shunned: FxHashMap::default(),
            deforming: FxHashSet::default(),
            news: News::default(),
            sizes: (0, 0),
            gauge: None,
            updates: 0,
            has_changed: false,
            retired_jobs: 0,
            retired_bakes: 0,
        })
    }

    /// Heeds the world's news, and takes decks out of the tiles or puts them back. It comes before the world's changes
    /// are taken, so that a ship's first move is not baked.
    fn follow(&mut self, demand: Demand) -> Result<()> {
        self.follow_sizes()?;
        let Some(gauge) = self.gauge else { return Ok(()) };
        self.lookout.take_news(&mut self.news);
        if std::mem::take(&mut self.news.was_cleared) {
            self.news.objects.extend(self.vessels.keys().map(|&id| (id, true)));
        }
        let round = Round { lookout: &self.lookout, gauge, now: self.updates, demand };
        let (mut lost, mut rebuilt): (Vec<u64>, Vec<u64>) = Default::default();
        if self.updates.is_multiple_of(TIDYING_UPDATES) {
            self.lookout.forget_idle_host()?;
            self.shunned.retain(|_, until| *until > round.now);
            self.deforming.clear();
        }
        let earlier: usize = self.candidates.len();
        for (id, has_new_parts) in self.news.objects.drain() {
            let Some(vessel) = self.vessels.get_mut(&id) else {
                let is_shunned: bool = self.shunned.get(&id).is_some_and(|&until| until > round.now);
                let is_passed_over: bool = if has_new_parts { self.deforming.contains(&id) } else { is_shunned };
                if !is_passed_over {
                    self.candidates.extend(self.candidate_ids.insert(id).then_some((id, !has_new_parts)));
                }
                continue;
            };
            self.busy.insert(id);
            if has_new_parts {
                let parts: Parts = vessel.hull.frame.place(self.lookout.parts(id)?);
                if vessel.keeps_deforming(&parts, round.now) {
                    self.deforming.insert(id);
                    lost.push(id);
                    continue;
                }
                // One that cannot be kept up is an ordinary object again.
                lost.extend(
                    (!is_possible(&parts, self.navmeshes.grid()) || vessel.set_parts(parts, &round).is_err())
                        .then_some(id),
                );
                rebuilt.push(id);
                self.has_changed = true;
            }
        }
        // A hash table's order differs between platforms.
        self.candidates.make_contiguous()[earlier..].sort_unstable();
        lost.sort_unstable();
        for id in self.busy.iter().copied() {
            let vessel: &mut Vessel = self.vessels.get_mut(&id).expect("a busy deck is in the fleet");
            let before = vessel.deck.mooring;
            if !lost.contains(&id) && !vessel.follow(&round)? {
                lost.push(id);
            }
            self.has_changed |= vessel.deck.mooring != before;
        }
        for id in lost {
            self.retire(id)?;
            // It may be a deck again in its new shape.
            self.candidates.extend((rebuilt.contains(&id) && self.candidate_ids.insert(id)).then_some((id, false)));
        }
        Ok(())
    }

    fn follow_sizes(&mut self) -> Result<()> {
        let now: (usize, u64) = self.navmeshes.size_count_and_newest()?;
        if now != self.sizes {
            let sizes: Vec<(u32, Arc<AgentSize>)> = self.navmeshes.sizes()?;
            self.vessels.values_mut().try_for_each(|vessel| vessel.set_sizes(&sizes, self.updates))?;
            self.busy.extend(self.vessels.keys());
            self.gauge = sizes.iter().map(|(_, size)| Gauge::new(&size.settings)).reduce(Gauge::union);
            (self.sizes, self.has_changed) = (now, true);
        }
        Ok(())
    }

    fn retire(&mut self, id: u64) -> Result<()> {
        let Some(mut vessel) = self.vessels.remove(&id) else { return Ok(()) };
        self.busy.remove(&id);
        self.has_changed = true;
        let stats: NavigatorStats = vessel.navigator.stats()?;
        (self.retired_jobs, self.retired_bakes) =
            (self.retired_jobs + stats.finished_jobs, self.retired_bakes + stats.bakes);
        if !self.deforming.contains(&id) {
            self.shunned.insert(id, self.updates + SHUNNED_UPDATES);
        }
        vessel.retire(&self.lookout)
    }

    /// Looks at the next few candidates, and gives whether any are left.
    fn survey_some(&mut self) -> Result<bool> {
        let Some(gauge) = self.gauge else { return Ok(false) };
        for _ in 0..SURVEYS_AN_UPDATE {
            let Some((id, has_moved)) = self.candidates.pop_front() else { break };
            self.candidate_ids.remove(&id);
            // One for which there is no memory stays an ordinary object.
            if let Ok(Some(vessel)) = self.survey(id, has_moved, gauge) {
                self.vessels.insert(id, vessel);
                self.busy.insert(id);
            }
        }
        Ok(!self.candidates.is_empty())
    }

    fn survey(&mut self, id: u64, has_moved: bool, gauge: Gauge) -> Result<Option<Vessel>> {
        let (grid, parts) = (self.navmeshes.grid(), self.lookout.parts(id)?);
        let Some((source, _)) = parts.first().filter(|(source, _)| source.area != 0 && !source.bounds.is_empty())
        else {
            return Ok(None);
        };
        let frame = Frame::new(source, grid);
        let (Some(pose), parts) = (frame.pose(&source.pose_in(grid, Tile::FIRST_ORIGIN)), frame.place(parts)) else {
            return Ok(None);
        };
        let bounds = parts[&id].bounds;
        let room =
            |axis: usize| (f64::from(bounds.max[axis] - bounds.min[axis]) - 2.0 * gauge.least_radius) / gauge.cell;
        let (length, width) = (room(0), room(grid.up_axis.across()));
        let is_many: bool =
            self.vessels.len().max(grid.tiles_reached(&bounds, Tile::FIRST_ORIGIN).area() as usize) >= MOST_BAKED_AHEAD;
        if length.fmin(width) < 1.0
            || self.vessels.len() >= MAX_DECKS
            || !is_possible(&parts, grid)
            || (is_many && !has_moved)
        {
            return Ok(None);
        }
        let soundings = Soundings::new(&self.lookout, gauge, &parts, pose);
        let is_crate: bool = match soundings.clearance(&bounds)? {
            Clearance::Clear => false,
            Clearance::Over => length * width < LEAST_WAGON_CELLS || self.vessels.len() >= MOST_BAKED_AHEAD,
            Clearance::Flush => self.vessels.len() >= MOST_BAKED_AHEAD,
        };
        if is_crate {
            return Ok(None);
        }
        // A lift's floor is an island, however small.
        let region_min_size: u32 =
            self.options.for_bakes().effective().region_min_size.min((length.fmin(width) / 2.0).ceil() as u32);
        let options = NavigatorOptions { region_min_size, ..self.options.clone() };
        let hull = Arc::new(DeckHull::new(Arc::clone(&self.lookout.world), id, frame)?);
        let new_source =
            || Arc::new(TileSource::new(options.cache_bytes / CACHE_SHARE, Stores::new(options.for_stores())));
        let source: &Arc<TileSource> = self.source.get_or_insert_with(new_source);
        let navigator = Navigator::start(Arc::clone(&hull.own_world), &options, Some(source))?;
        let mut vessel = Vessel::new(id, hull, navigator, pose);
        vessel.set_sizes(&self.navmeshes.sizes()?, self.updates)?;
        vessel.set_parts(parts, &Round { lookout: &self.lookout, gauge, now: self.updates, demand: Demand::Update })?;
        Ok(Some(vessel))
    }

    /// Queues the decks' own bakes, and notes those that have ended, and the ordinary ones that decks wait for.
    fn check_bakes(&mut self, scheduler: &Scheduler) -> Result<()> {
        let (now, is_caught_up) = (self.updates, !self.busy.is_empty() && scheduler.intake.is_caught_up());
        for id in &self.busy {
            let vessel: &mut Vessel = self.vessels.get_mut(id).expect("a busy deck is in the fleet");
            let before = (vessel.deck.mooring, vessel.is_baked);
            if vessel.is_settling(now) {
                vessel.navigator.update()?;
                if vessel.navigator.has_jobs()? {
                    scheduler.deck_bakes.add(*id, &vessel.navigator)?;
                    scheduler.board.wake();
                } else {
                    vessel.is_baked = true;
                }
            }
            if is_caught_up {
                vessel.check_tiles(&*scheduler.board.plan()?);
            }
            self.has_changed |= (vessel.deck.mooring, vessel.is_baked) != before;
        }
        self.busy.retain(|id| !self.vessels[id].is_idle(now));
        self.publish()
    }

    fn publish(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.has_changed) {
            return Ok(());
        }
        let baked = self.vessels.values().filter(|vessel| vessel.is_baked);
        self.navmeshes.decks.publish(baked.map(|vessel| vessel.deck.clone()).collect())
    }

    pub fn add_stats(&self, stats: &mut NavigatorStats) -> Result<()> {
        stats.finished_jobs += self.retired_jobs;
        stats.deck_bakes = self.retired_bakes;
        stats.memory_bytes += self.source.as_ref().map_or(Ok(0), |source| source.cache_bytes())?;
        for vessel in self.vessels.values() {
            let own: NavigatorStats = vessel.navigator.stats()?;
            stats.finished_jobs += own.finished_jobs;
            stats.deck_bakes += own.bakes;
            stats.queued_jobs += own.queued_jobs;
            stats.running_jobs += own.running_jobs;
            // The cache is shared.
            stats.memory_bytes +=
                own.memory_bytes - own.cache_bytes + vessel.hull.own_world.stats()?.memory_bytes as usize;
            stats.decks_under_way += usize::from(vessel.deck.mooring.berth.is_none());
        }
        Ok(())
    }
}

fn is_possible(parts: &Parts, grid: Grid) -> bool {
    let bounds = parts.values().map(|part| part.bounds).reduce(|all, bounds| all.union(&bounds));
    bounds.is_some_and(|bounds| (1..=MAX_DECK_TILES).contains(&grid.tiles_reached(&bounds, Tile::FIRST_ORIGIN).area()))
}

impl Upkeep {
    /// A deck's own navigator has no fleet, and gives the default.
    fn with_fleet<T: Default>(&self, work: impl FnOnce(&mut Fleet) -> Result<T>) -> Result<T> {
        self.fleet.as_ref().map_or(Ok(T::default()), |fleet| on_credit(|| work(&mut *intact(fleet.lock())?)))
    }

    /// The host's update.
    pub fn update(&self) -> Result<()> {
        self.with_fleet(|fleet| {
            fleet.updates += 1;
            fleet.follow(Demand::Update)
        })?;
        let taken: Result<()> = self.scheduler.intake.update();
        taken.and(self.with_fleet(|fleet| {
            // Until the tiles have seen the floor, every crate on it would seem to float.
            if !fleet.candidates.is_empty() && self.scheduler.intake.is_caught_up() {
                fleet.survey_some()?;
            }
            fleet.check_bakes(&self.scheduler)
        }))
    }

    /// Finds and bakes every deck, and moors those that the call demands. Then `bake_tiles` does the ordinary tiles.
    pub fn wait_with_decks(&self, demand: Demand, bake_tiles: &mut dyn FnMut() -> Result<()>) -> Result<()> {
        self.with_fleet(|fleet| {
            fleet.updates += 1;
            fleet.follow(demand)
        })?;
        self.world.settle()?;
        while self.with_fleet(Fleet::survey_some)? {}
        let settling: Vec<(u64, Arc<Navigator>)> = self.with_fleet(|fleet| {
            let settling = fleet.busy.iter().filter(|id| fleet.vessels[id].is_settling(fleet.updates));
            Ok(settling.map(|id| (*id, Arc::clone(&fleet.vessels[id].navigator))).collect())
        })?;
        let mut outcome: Result<()> = Ok(());
        for (id, navigator) in settling {
            outcome = outcome.and(navigator.wait(|_, _| {}).map_err(|error| on_deck(id, &error)));
        }
        self.with_fleet(Fleet::publish)?;
        bake_tiles().and(self.with_fleet(|fleet| fleet.check_bakes(&self.scheduler))).and(outcome)
    }

    pub fn add_deck_stats(&self, stats: &mut NavigatorStats) -> Result<()> {
        self.with_fleet(|fleet| fleet.add_stats(stats))
    }
}
