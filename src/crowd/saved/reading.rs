//! Reads and checks all of a saved crowd, and only then replaces what a crowd holds.

use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::{Vec3, Vec3Swizzles};

use super::transfer::Transfer;
use super::{counters, fields, fingerprint, flood, grid_numbers};
use crate::crowd::boarding::Crossing;
use crate::crowd::bodies::{Bodies, Outline};
use crate::crowd::dispatch::{MAX_PLANNING_TASKS, Turns};
use crate::crowd::layers::{Avoidance, LAYERS, Layers};
use crate::crowd::long_search::{Job, Node, Purpose};
use crate::crowd::navmeshes::NavmeshViews;
use crate::crowd::neighbours::Disc;
use crate::crowd::options::WalkerOptions;
use crate::crowd::roster::{Roster, own};
use crate::crowd::shared_search::{Errand, Progress};
use crate::crowd::simulation::Simulation;
use crate::crowd::traits::{PathTerms, Traits};
use crate::crowd::walker::SimulatedWalker;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::Transform;
use crate::navmesh::graph::Graph;
use crate::navmesh::{DeckPose, HeldSize, Identity, NavmeshSet};
use crate::saved::{Reader, as_malformed, malformed, require};
use crate::tiles::{Tile, TileRect};
use crate::util::storage::{push, reserve};

#[derive(Default)]
pub(super) struct SavedCrowd {
    pub origin: Tile,
    updates: u64,
    steps: u64,
    turns: Turns,
    layers: Layers,
    roster: Roster,
    views: NavmeshViews,
    bodies: Bodies,
    /// With its nodes, and the most that it may have.
    job: Option<(Job, Vec<Node>, usize)>,
    /// With the numbers of their tasks.
    floods: ArrayVec<(usize, Errand, Progress), MAX_PLANNING_TASKS>,
}

/// Where saved agents are looked up.
struct Agents<'a> {
    navmeshes: &'a Arc<NavmeshSet>,
    present: &'a mut Simulation,
    /// Each saved frame, in rising order, with its deck's object. Since version 2 it has its pose too.
    decks: Vec<(u16, u64, Option<DeckPose>)>,
    /// For each saved navmesh: its saved frame, and the view that its walkers now have.
    views: Vec<(u16, u32)>,
}

/// What has become of a saved frame.
#[derive(Clone, Copy)]
struct Fate {
    saved: u16,
    now: u16,
    /// If its deck is missing: the way from where that was into the world's frame.
    ashore: Option<Crossing>,
}

/// `present` is what the crowd holds now.
pub(super) fn read(
    reader: &mut Reader<'_>,
    navmeshes: &Arc<NavmeshSet>,
    present: &mut Simulation,
) -> Result<SavedCrowd> {
    let is_same_grid: bool = reader.take::<[u32; 4]>()? == grid_numbers(navmeshes.grid());
    require(is_same_grid, "its world had another up axis, recast_scale, cell_size or tile_size")?;
    let (mut saved, mut agents) =
        (SavedCrowd::default(), Agents { navmeshes, present, decks: Vec::new(), views: Vec::new() });
    let [x, y]: [i32; 2] = reader.take()?;
    saved.origin = Tile { x, y };
    require(TileRect::ALL.contains(saved.origin), "its origin is past the tiles' range")?;
    counters(reader, [&mut saved.updates, &mut saved.steps], &mut saved.turns)?;
    for layer in 0..LAYERS as u8 {
        let [ignores, gives_way]: [u32; 2] = reader.take()?;
        require(ignores & gives_way == 0, "a layer both ignores another and gives way to it")?;
        for (mask, avoidance) in [(ignores, Avoidance::Ignore), (gives_way, Avoidance::GiveWay)] {
            (0..LAYERS as u8)
                .filter(|other| mask >> other & 1 != 0)
                .for_each(|other| saved.layers.set(layer, other, avoidance));
        }
    }
    for _ in 0..reader.take_count()? {
        let (frame, object, mut pose) =
            (reader.take()?, reader.take()?, reader.is_since(2).then_some(Transform::IDENTITY));
        pose.iter_mut().try_for_each(|pose| fields::pose(reader, pose))?;
        push(&mut agents.decks, (frame, object, pose.map(|pose| DeckPose::new(pose.to_affine()))))?;
    }
    saved.read_walkers(reader, &mut agents)?;
    saved.read_views(reader, &agents)?;
    for _ in 0..reader.take_count()? {
        let (id, mut disc, mut outline) = (reader.take::<u64>()?, Disc::default(), Outline::default());
        fields::body(reader, &mut disc, &mut outline)?;
        require(!saved.bodies.has(id), "two bodies have one id")?;
        let blank = Disc::of_body(Vec3::ZERO, disc.velocity, [disc.radius, 0.0], disc.layer, &outline);
        let Fate { now: frame, ashore, .. } = agents.fate(disc.frame)?;
        let mut disc = Disc { center: disc.center, span: disc.span, frame, ..blank };
        ashore.inspect(|crossing| crossing.move_body(&mut disc, &mut outline, 0));
        as_malformed(saved.bodies.set(id, disc, outline))?;
    }
    saved.read_searches(reader, &mut agents)?;
    Ok(saved)
}

impl Agents<'_> {
    /// An agent that has been removed is known only by the walkers that it has left.
    fn hold(&mut self, number: u32) -> Result<(HeldSize, Identity)> {
        self.navmeshes.hold(number).or_else(|error| {
            let Simulation { roster, views, .. } = &mut *self.present;
            let mut walkers = roster.groups.iter_mut().flat_map(|group| &own(group).walkers);
            let walker: &SimulatedWalker =
                walkers.find(|walker| walker.itinerary.terms.agent.number() == number).ok_or(error)?;
            Ok((views.get(walker.view).ordinary().try_clone()?, walker.itinerary.terms.agent.clone()))
        })
    }

    fn fate(&self, saved: u16) -> Result<Fate> {
        let own = Fate { saved, now: 0, ashore: None };
        if saved == 0 {
            return Ok(own);
        }
        let index = self.decks.binary_search_by_key(&saved, |&(frame, ..)| frame);
        let (_, object, pose) = self.decks[index.map_err(|_| malformed("a frame has no deck"))?];
        self.present.frames.of(object).map(|now| Fate { now, ..own }).or_else(|missing| {
            let crossing = Crossing::new(self.navmeshes.grid(), Some(pose.ok_or(missing)?), None);
            Ok(Fate { ashore: Some(crossing), ..own })
        })
    }

    /// Takes a walker and its target into today's frames. What was on a missing deck is put where that was.
    #[cold]
    fn settle(&self, walker: &mut SimulatedWalker, fate: &Fate, has_poses_on_deck: bool) -> Result<()> {
        let (marks, mark) = (self.fate(walker.itinerary.mark.frame)?, &mut walker.itinerary.mark);
        (mark.frame, mark.point) = (marks.now, marks.ashore.map_or(mark.point, |crossing| crossing.point(mark.point)));
        walker.feet.ground.take_if(|_| fate.saved != 0 && !has_poses_on_deck);
        let Some(crossing) = &fate.ashore else { return Ok(()) };
        let position: Vec3 = crossing.point(walker.position());
        walker.enter_frame(0, crossing, &self.present.frames);
        (walker.place.point, walker.level, walker.needs_place) = (position.xz().as_dvec2(), position.y, true);
        require(position.abs().cmple(Vec3::splat(1e17)).all(), "a position is out of range")
    }

    /// Gives the ordinary size, and the frame.
    fn read_terms(&mut self, reader: &mut Reader<'_>) -> Result<(HeldSize, Fate, PathTerms)> {
        let ((held, agent), frame) = (self.hold(reader.take()?)?, self.fate(reader.take()?)?);
        let graph: Arc<Graph> = held.size.navmesh.graph()?;
        let mut terms = PathTerms::new(agent, &WalkerOptions::default(), &held.size.settings)?;
        fields::terms(reader, &mut terms, &graph)?;
        Ok((held, frame, terms))
    }
}

fn take_bit(reader: &mut Reader<'_>) -> Result<bool> {
    let mut is_set: bool = false;
    reader.flags([&mut is_set]).map(|()| is_set)
}

impl SavedCrowd {
    fn read_walkers(&mut self, reader: &mut Reader<'_>, agents: &mut Agents<'_>) -> Result<()> {
        let mut last: Option<(u32, Fate, Traits, PathTerms)> = None;
        let count: usize = reader.take_count()?;
        // A false count costs no more than the walkers that the crowd has now.
        self.roster.reserve_ids(count.min(agents.present.roster.len()))?;
        for _ in 0..count {
            if take_bit(reader)? {
                let (held, fate, terms) = agents.read_terms(reader)?;
                let traits = Traits::new(&WalkerOptions::default(), &held.size.settings)?;
                let view: u32 = agents.present.frames.join(&mut self.views, fate.now, held)?;
                if !agents.views.contains(&(fate.saved, view)) {
                    push(&mut agents.views, (fate.saved, view))?;
                }
                last = Some((view, fate, traits, terms));
            } else if let Some((view, ..)) = last {
                self.views.rejoin(view);
            }
            let &(view, ref fate, traits, ref terms) =
                last.as_ref().ok_or_else(|| malformed("a walker has no agent"))?;
            let new_group = self.roster.reserve()?;
            let walker: &mut SimulatedWalker = self.roster.push(SimulatedWalker::new(0, traits, terms)?, new_group);
            (walker.view, walker.frame) = (view, self.views.get(view).frame);
            fields::walker(reader, walker, &self.views.get(view).graph)?;
            if fate.saved != 0 || walker.has_mark {
                agents.settle(walker, fate, reader.is_since(2))?;
            }
            let id: u64 = walker.id;
            as_malformed(self.roster.check_is_new(id))?;
            self.roster.enlist();
        }
        Ok(())
    }

    /// On another navmesh than the saved one, walkers find their places and their paths again.
    fn read_views(&mut self, reader: &mut Reader<'_>, agents: &Agents<'_>) -> Result<()> {
        for &(frame, number) in &agents.views {
            let view = self.views.get_mut(number);
            let is_same: bool = reader.take::<[u32; 2]>()? == fingerprint(&view.graph);
            let tiles = reader.take_list::<[i32; 2]>()?;
            if agents.fate(frame)?.ashore.is_some() {
                continue;
            }
            reserve(&mut view.changed_tiles, tiles.len())?;
            view.changed_tiles.extend(tiles.iter());
            require(view.changed_tiles.is_sorted(), "its changed tiles are out of order")?;
            for index in (0..self.roster.len()).filter(|_| !is_same) {
                self.roster.edit(index, |walker| {
                    if walker.view == number {
                        walker.needs_place = true;
                        walker.change_errand();
                    }
                });
            }
        }
        Ok(())
    }

    /// Also gives whether its navmesh is still there.
    fn read_errand(&self, reader: &mut Reader<'_>, agents: &mut Agents<'_>) -> Result<Option<(Errand, bool)>> {
        if !take_bit(reader)? {
            return Ok(None);
        }
        let ((held, fate, terms), mut target) = (agents.read_terms(reader)?, Vec3::ZERO);
        reader.vec3(&mut target)?;
        let held: HeldSize = agents.present.frames.hold(fate.now, &held)?;
        let view: u32 = self.views.find(&held).ok_or(Error::new(ErrorKind::Parse, "a search has no walkers"))?;
        Ok(Some((Errand { view, terms, target }, fate.ashore.is_none())))
    }

    fn read_searches(&mut self, reader: &mut Reader<'_>, agents: &mut Agents<'_>) -> Result<()> {
        if let Some((errand, is_kept)) = self.read_errand(reader, agents)? {
            let mut job = Job {
                walker: (0, 0),
                errand,
                purpose: Purpose::Path,
                own: Disc::default(),
                aim: Vec3::ZERO,
                is_aim_short: false,
                heeds_obstacles: false,
                has_met_obstacles: false,
                nearest: (0, Vec3::ZERO),
            };
            fields::job(reader, &mut job)?;
            job.own.frame = self.views.get(job.errand.view).frame;
            let ([limit, count], mut nodes) = (reader.take::<[u32; 2]>()?, Vec::new());
            for _ in 0..count {
                let mut node = Node::default();
                fields::node(reader, &mut node, &self.views.get(job.errand.view).graph)?;
                require(node.parent < count, "a search's node has no parent")?;
                push(&mut nodes, node)?;
            }
            let has_walker =
                self.roster.find(job.walker.0, 0).is_some_and(|at| self.roster.walker(at).view == job.errand.view);
            require(
                has_walker && job.nearest.0 < count && count <= limit,
                "a search does not fit its walker or its nodes",
            )?;
            self.job = is_kept.then_some((job, nodes, limit as usize));
        }
        while let Some((errand, is_kept)) = self.read_errand(reader, agents)? {
            let (number, mut progress) = (usize::from(reader.take::<u8>()?), Progress::default());
            flood(reader, &mut progress)?;
            let is_next: bool = self.floods.last().is_none_or(|(last, ..)| *last < number);
            require(is_next && number < MAX_PLANNING_TASKS, "its shared searches are out of order")?;
            self.floods.extend(is_kept.then_some((number, errand, progress)));
        }
        Ok(())
    }

    pub fn replace(self, simulation: &mut Simulation) -> Result<()> {
        simulation.reserve(self.roster.len(), self.bodies.ids.len())?;
        (simulation.updates, simulation.steps, simulation.dispatch.turns) = (self.updates, self.steps, self.turns);
        (simulation.roster, simulation.bodies) = (self.roster, self.bodies);
        (simulation.layers, simulation.views) = (self.layers, self.views);
        simulation.frames.needs_muster = true;
        let long = own(&mut simulation.dispatch.long);
        long.cancel();
        // Under a lower max_search_nodes than it had, a search starts again.
        if let Some((job, nodes, limit)) = self.job.filter(|(.., limit)| *limit <= long.nodes.capacity) {
            long.jobs.push(job);
            long.nodes.all.extend(nodes);
            long.nodes.limit = limit;
            long.nodes.index();
        }
        for (number, planner) in simulation.dispatch.planners.iter_mut().map(own).enumerate() {
            match self.floods.iter().find(|(own, ..)| *own == number) {
                Some((_, errand, progress)) => {
                    planner.shared.replay(errand, &simulation.views.get(errand.view).graph, *progress)
                }
                None => planner.shared.end(),
            }
        }
        Ok(())
    }
}
