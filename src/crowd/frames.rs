//! The frames that walkers live in: 0 is the world's, and each deck has one of its own.

use std::sync::Arc;

use glam::{DAffine3, Vec3};
use rustc_hash::FxHashMap;

use super::ground::Ground;
use super::navmeshes::NavmeshViews;
use super::traits::PathTerms;
use crate::error::{Error, ErrorKind, Result};
use crate::navmesh::graph::{Graph, Place};
use crate::navmesh::{AgentSize, Deck, DeckPose, HeldSize, NavmeshSet, Seeker, checked_position};
use crate::tiles::{Grid, Tile};
use crate::util::overdraft::on_credit;

pub(super) struct Frame {
    pub deck: Deck,
    /// As the crowd last saw it.
    pub pose: DeckPose,
    pub last_berth: DeckPose,
    /// It stays until its walkers have left it.
    pub is_gone: bool,
}

impl Frame {
    /// Whether walkers on it must be in its frame.
    pub fn is_afloat(&self) -> bool {
        !(self.is_gone || self.deck.mooring.is_complete)
    }

    pub fn is_under_way(&self) -> bool {
        !self.is_gone && self.deck.mooring.berth.is_none()
    }

    /// Whether the ordinary navmesh may have ground where the deck no longer is.
    pub fn leaves_ghost(&self) -> bool {
        self.is_under_way() && (self.deck.mooring.has_ghost || self.deck.mooring.is_in_tiles)
    }
}

#[derive(Default)]
pub(super) struct Frames {
    /// Frame n is in slot n - 1.
    slots: Vec<Option<Frame>>,
    by_object: FxHashMap<u64, u16>,
    /// The frame of each object that is part of a deck.
    by_part: FxHashMap<u64, u16>,
    /// The frames that have left a berth since the last muster.
    pub departed: Vec<u16>,
    list: Option<Arc<[Deck]>>,
    /// What the poses count from.
    origin: Tile,
    /// Whether a walker may have to change its frame.
    pub needs_muster: bool,
}

/// Where a position from the host is.
pub(super) struct Site {
    pub frame: u16,
    /// In that frame's Recast space.
    pub position: Vec3,
    /// That frame's latest.
    pub graph: Arc<Graph>,
    pub place: Option<Place>,
}

impl Frames {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// `None` for the world's.
    pub fn get(&self, frame: u16) -> Option<&Frame> {
        self.slots.get(usize::from(frame).checked_sub(1)?)?.as_ref()
    }

    pub fn iter(&self) -> impl Iterator<Item = (u16, &Frame)> {
        (1..).zip(&self.slots).filter_map(|(number, slot)| Some((number, slot.as_ref()?)))
    }

    /// The frame of an object's deck.
    pub fn of(&self, object: u64) -> Result<u16> {
        self.by_object
            .get(&object)
            .copied()
            .ok_or_else(|| Error::new(ErrorKind::NotFound, format!("object {object} has no deck")))
    }

    /// The frame of the deck that an object is, or is attached to.
    pub fn of_part(&self, object: u64) -> Option<u16> {
        self.by_part.get(&object).copied()
    }

    /// Takes the navigator's decks, if they have changed.
    #[inline]
    pub fn catch_up(&mut self, navmeshes: &NavmeshSet, ground: &Ground) -> Result<()> {
        let (list, origin) = (navmeshes.decks.list()?, ground.origin.get());
        if list.as_ref().map(Arc::as_ptr) == self.list.as_ref().map(Arc::as_ptr) && origin == self.origin {
            return Ok(());
        }
        // One that has gone is left where it was last seen.
        let shift =
            DAffine3::from_translation(ground.grid.world_offset(std::mem::replace(&mut self.origin, origin), origin));
        self.slots.iter_mut().flatten().for_each(|frame| frame.pose = DeckPose::new(shift * frame.pose.outwards));
        on_credit(|| self.take_list(list));
        self.find_poses(ground, |frame| !frame.is_gone)
    }

    /// As `catch_up`, and also takes this moment's poses of those under way.
    #[inline]
    pub fn refresh(&mut self, navmeshes: &NavmeshSet, ground: &Ground) -> Result<()> {
        self.catch_up(navmeshes, ground)?;
        self.find_poses(ground, Frame::is_under_way)
    }

    fn find_poses(&mut self, ground: &Ground, is_due: impl Fn(&Frame) -> bool) -> Result<()> {
        for (number, slot) in (1..).zip(&mut self.slots) {
            if let Some(frame) = slot.as_mut().filter(|frame| is_due(frame)) {
                frame.last_berth = frame.deck.mooring.last_berth.seen_from(ground.grid, self.origin);
                frame.pose = frame.deck.pose(self.origin).unwrap_or(frame.pose);
                ground.set_deck(number, frame.pose, &frame.deck.hull)?;
            }
        }
        Ok(())
    }

    fn take_list(&mut self, list: Option<Arc<[Deck]>>) {
        self.slots.iter_mut().flatten().for_each(|frame| frame.is_gone = true);
        self.by_part.clear();
        for deck in list.iter().flat_map(|list| list.iter()) {
            let is_same = |frame: &Frame| Arc::ptr_eq(&frame.deck.navmeshes, &deck.navmeshes);
            let known: Option<u16> =
                self.by_object.get(&deck.object).copied().filter(|&number| self.get(number).is_some_and(is_same));
            let free = || self.slots.iter().position(Option::is_none).unwrap_or(self.slots.len()) as u16 + 1;
            let number: u16 = known.unwrap_or_else(free);
            self.slots.resize_with(self.slots.len().max(number.into()), || None);
            let before: Option<&Frame> = self.get(number);
            let has_left: bool = before
                .map_or(deck.mooring.has_ghost, |before| before.deck.mooring.departures != deck.mooring.departures);
            let pose: DeckPose = before.map_or(deck.mooring.last_berth, |before| before.pose);
            self.slots[usize::from(number) - 1] =
                Some(Frame { deck: deck.clone(), pose, last_berth: pose, is_gone: false });
            self.by_object.insert(deck.object, number);
            self.departed.extend((has_left && !self.departed.contains(&number)).then_some(number));
            self.by_part.extend(deck.parts.iter().map(|&part| (part, number)));
        }
        (self.list, self.needs_muster) = (list, true);
    }

    /// Call once nobody is in a frame that has gone, and all have heeded the departures.
    pub fn end_muster(&mut self) {
        self.departed.clear();
        self.slots.iter_mut().for_each(|slot| drop(slot.take_if(|frame| frame.is_gone)));
        self.by_object.retain(|_, number| self.slots[usize::from(*number) - 1].is_some());
        while self.slots.pop_if(|slot| slot.is_none()).is_some() {}
    }

    /// The size and the graph are the ordinary ones. An error calls the position `name`.
    pub fn locate(
        &self,
        (size, mut graph): (&AgentSize, Arc<Graph>),
        terms: &PathTerms,
        position: [f32; 3],
        name: &'static str,
    ) -> Result<Site> {
        let grid: Grid = size.settings.grid;
        let (mut frame, mut point) = (0, checked_position(grid, position, name)?);
        if let Some(decks) = &self.list {
            let (agent, range, open_areas) = (terms.agent.number(), terms.range, !terms.excluded_areas);
            if let Some((deck, pose)) =
                (Seeker { size, agent, ground: &graph, range, open_areas }).deck_at(decks, position)?
            {
                (frame, point) = (self.of(deck.object)?, grid.to_recast(pose.to_deck(position)));
                graph = deck.navmeshes.agent(own_agent(deck, size)?)?.navmesh.graph()?;
            }
        }
        let position = Vec3::from(point.0);
        Ok(Site { frame, position, place: terms.find_place(&graph, position), graph })
    }

    /// A frame's navmesh for an ordinary size.
    pub fn hold(&self, frame: u16, shore: &HeldSize) -> Result<HeldSize> {
        let Some(Frame { deck, .. }) = self.get(frame) else { return shore.try_clone() };
        Ok(deck.navmeshes.hold(own_agent(deck, &shore.size)?)?.0)
    }

    /// Counts one more walker in a frame, and gives the number of its view. `shore` is its ordinary size.
    pub fn join(&self, views: &mut NavmeshViews, frame: u16, shore: HeldSize) -> Result<u32> {
        views.reserve()?;
        let (held, shore) = if frame == 0 { (shore, None) } else { (self.hold(frame, &shore)?, Some(shore)) };
        let graph: Arc<Graph> = held.size.navmesh.graph()?;
        let number: u32 = views.join(held, &graph);
        let view = views.get_mut(number);
        (view.frame, view.shore) = (frame, shore);
        Ok(number)
    }

    pub fn memory_bytes(&self) -> usize {
        self.slots.capacity() * (size_of::<Option<Frame>>() + size_of::<Option<DeckPose>>())
            + (self.by_object.capacity() + self.by_part.capacity()) * size_of::<(u64, u16)>()
    }
}

fn own_agent(deck: &Deck, size: &AgentSize) -> Result<u32> {
    let missing = || {
        Error::new(ErrorKind::NotFound, format!("the deck of object {} has no navmesh for that agent yet", deck.object))
    };
    deck.agent_like(size).ok_or_else(missing)
}
