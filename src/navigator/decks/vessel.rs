//! One deck as its navigator keeps it: its own bakes, and when it leaves the ordinary tiles and comes back.

use std::sync::Arc;

use glam::DVec3;

use super::hull::{DeckHull, Parts};
use super::motion::{Motion, distance};
use super::soundings::{Clearance, Gauge, Soundings};
use crate::error::Result;
use crate::geometry::Aabb;
use crate::navigator::Navigator;
use crate::navigator::plan::Plan;
use crate::navmesh::{AgentSize, Deck, DeckPose, Hull, Mooring};
use crate::tiles::{Role, TileRect};
use crate::util::maths::SameBits;
use crate::world::{Lookout, Presence};

/// For this many updates after an edit a deck's own navigator is updated too, so that held poses settle.
const SETTLING_UPDATES: u64 = 64;
/// How far a deck may move from its berth and still lie there, in cells.
const LEAST_PLAY: f64 = 1.0 / 128.0;
/// One whose middle stays within this many cells only turns.
const TURNING_PLAY: f64 = 1.0 / 16.0;
/// The ground under a deck is sounded at least once in so many updates, and so many cells of its way.
const SOUNDING_UPDATES: u64 = 8;
const SOUNDING_CELLS: f64 = 4.0;

/// What a call expects of the decks that have moved.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::navigator) enum Demand {
    Update,
    /// The ordinary navmesh is to show each that could be joined to it, or has just been put somewhere.
    Wait,
    /// It is to show them all.
    Save,
}

/// What all decks share during one call.
pub(super) struct Round<'a> {
    pub lookout: &'a Lookout,
    pub gauge: Gauge,
    pub now: u64,
    pub demand: Demand,
}

/// Ordinary tiles that have yet to show a deck's coming or going.
struct Rebake {
    tiles: TileRect,
    /// Once their jobs have been queued: a later ticket than any of those has.
    ticket: Option<u64>,
}

pub(super) struct Vessel {
    pub deck: Deck,
    pub hull: Arc<DeckHull>,
    pub navigator: Arc<Navigator>,
    parts: Parts,
    motion: Motion,
    /// How far it may move from its berth before it has left. It is 0 unless it sways there.
    play: f64,
    /// Whether it has been found to turn on the spot beside other ground, as a swing bridge does.
    is_pivot: bool,
    /// What was found, where its middle was, and in which update.
    last_sounding: Option<(Clearance, DVec3, u64)>,
    /// What it has asked of the world.
    presence: Presence,
    arrival: Option<Rebake>,
    departure: Option<Rebake>,
    /// Whether its own navmeshes have been baked once.
    pub is_baked: bool,
    settles_at: u64,
    /// The update in which its own object last got a new mesh.
    deformed_at: Option<u64>,
}

impl Vessel {
    /// It starts moored, with no parts.
    pub fn new(object: u64, hull: Arc<DeckHull>, navigator: Navigator, pose: DeckPose) -> Self {
        let mooring = Mooring {
            berth: Some(pose),
            is_complete: false,
            departures: 0,
            last_berth: pose,
            has_ghost: false,
            is_in_tiles: true,
        };
        let (navmeshes, shared) = (Arc::clone(navigator.navmeshes()), Arc::clone(&hull));
        Self {
            deck: Deck {
                object,
                navmeshes,
                agents: Arc::default(),
                parts: Arc::default(),
                bounds: Aabb::EMPTY,
                hull: shared,
                mooring,
            },
            hull,
            navigator: Arc::new(navigator),
            parts: Parts::new(),
            motion: Motion::new(pose),
            play: 0.0,
            is_pivot: false,
            last_sounding: None,
            presence: Presence::Followed,
            arrival: None,
            departure: None,
            is_baked: false,
            settles_at: 0,
            deformed_at: None,
        }
    }

    pub fn set_parts(&mut self, parts: Parts, round: &Round<'_>) -> Result<()> {
        self.hull.rebuild(&self.parts, &parts)?;
        let solids = parts.values().filter(|part| part.role != Role::AreaVolume);
        self.deck.bounds = solids.fold(Aabb::EMPTY, |bounds, part| bounds.union(&part.bounds));
        self.deck.parts = parts.keys().copied().collect();
        let is_new: bool = std::mem::replace(&mut self.parts, parts).is_empty();
        self.settles_at = round.now + SETTLING_UPDATES;
        if is_new {
            self.arrival = Some(self.rebake_at(&self.motion.pose, round));
        }
        self.renew_presence(round.lookout)
    }

    /// Whether these parts bring one new mesh after another, for an object that has never left its berth.
    pub fn keeps_deforming(&mut self, parts: &Parts, now: u64) -> bool {
        let mesh = |parts: &Parts| parts.get(&self.deck.object).and_then(|hull| hull.mesh.as_ref().map(Arc::as_ptr));
        self.deck.mooring.departures == 0
            && mesh(parts) != mesh(&self.parts)
            && self.deformed_at.replace(now).is_some_and(|before| now - before < SETTLING_UPDATES)
    }

    /// Gives it an agent of each of the ordinary sizes, and no other.
    pub fn set_sizes(&mut self, sizes: &[(u32, Arc<AgentSize>)], now: u64) -> Result<()> {
        for &(id, agent) in self.deck.agents.iter() {
            if sizes.iter().all(|(_, size)| size.id != id) {
                self.navigator.remove_agent(agent)?;
            }
        }
        let own = |(_, size): &(u32, Arc<AgentSize>)| {
            Ok((
                size.id,
                self.deck.agent_like(size).map_or_else(|| self.navigator.insert_agent(size.settings.clone()), Ok)?,
            ))
        };
        self.deck.agents = sizes.iter().map(own).collect::<Result<_>>()?;
        self.settles_at = now + SETTLING_UPDATES;
        Ok(())
    }

    pub fn is_settling(&self, now: u64) -> bool {
        now < self.settles_at || !self.is_baked
    }

    /// Whether there is nothing to do for it until the world has news of it.
    pub fn is_idle(&self, now: u64) -> bool {
        self.deck.mooring.is_complete && self.departure.is_none() && self.play == 0.0 && !self.is_settling(now)
    }

    /// Looks at where it is now. Gives false if it is a deck no longer.
    pub fn follow(&mut self, round: &Round<'_>) -> Result<bool> {
        let Some(pose) = self.hull.pose() else { return Ok(false) };
        self.motion.note(pose, round.now, &self.deck.bounds, round.gauge.climb / 2.0);
        if let Some(berth) = self.deck.mooring.berth {
            if distance(&self.deck.bounds, &berth, &pose) <= self.play.fmax(LEAST_PLAY * round.gauge.cell) {
                return self.sway(round).map(|()| true);
            }
            if !self.may_leave(&berth, round)? {
                return self.moor(pose, 0.0, round).map(|()| true);
            }
            let mooring: &mut Mooring = &mut self.deck.mooring;
            (mooring.berth, mooring.is_complete, mooring.has_ghost) = (None, false, true);
            (mooring.departures, mooring.last_berth) = (mooring.departures + 1, berth);
            (self.arrival, self.departure) = (None, Some(self.rebake_at(&berth, round)));
        }
        self.steer(round).map(|()| true)
    }

    /// Notes which of the ordinary tiles have caught up. Every change of the world so far has been queued.
    pub fn check_tiles(&mut self, plan: &Plan) {
        let is_done = |Rebake { tiles, ticket }: &mut Rebake| {
            let ticket: u64 = *ticket.get_or_insert(plan.jobs.next_ticket);
            !tiles.tiles().any(|tile| plan.jobs.has_job_before(tile, ticket))
        };
        // One that has come to rest past the active tiles keeps its walkers until the tiles come to it.
        let has_sailed: bool = self.deck.mooring.departures > 0;
        match &mut self.arrival {
            Some(arrival) if has_sailed && !arrival.tiles.tiles().any(|tile| plan.bakes(tile)) => arrival.ticket = None,
            arrival => self.deck.mooring.is_complete |= arrival.take_if(is_done).is_some(),
        }
        self.deck.mooring.has_ghost &= self.departure.take_if(is_done).is_none();
    }

    /// Puts it back in the tiles for good.
    pub fn retire(&mut self, lookout: &Lookout) -> Result<()> {
        self.set_presence(Presence::Followed, lookout)
    }

    /// For one that has not left its berth. The tiles catch up with it when it has stopped swaying, or when a call demands.
    fn sway(&mut self, round: &Round<'_>) -> Result<()> {
        match round.demand {
            _ if self.play == 0.0 => Ok(()),
            _ if self.motion.is_at_rest(round.now) => self.moor(self.motion.pose, 0.0, round),
            Demand::Update => Ok(()),
            Demand::Wait | Demand::Save => self.renew_presence(round.lookout),
        }
    }

    fn may_leave(&mut self, berth: &DeckPose, round: &Round<'_>) -> Result<bool> {
        if !self.is_baked || self.navigator.counts()?.polygons == 0 {
            return Ok(false);
        }
        let hull: Aabb = self.hull_bounds();
        let middle =
            |pose: &DeckPose| -> DVec3 { pose.outwards.transform_point3(hull.min.midpoint(hull.max).as_dvec3()) };
        let only_turns: bool = middle(berth).distance(middle(&self.motion.pose)) <= TURNING_PLAY * round.gauge.cell
            && berth.outwards.matrix3 != self.motion.pose.outwards.matrix3
            && self.up_of(berth).distance(self.up_of(&self.motion.pose)) < 1e-5;
        self.is_pivot = only_turns && (self.is_pivot || self.soundings(round).has_ground_beside(&self.deck.bounds)?);
        Ok(!self.is_pivot && self.clearance(round)? != Clearance::Flush)
    }

    /// For one that is under way.
    fn steer(&mut self, round: &Round<'_>) -> Result<()> {
        let (pose, sway) = (self.motion.pose, self.motion.take_sway(round.now));
        let clearance: Clearance = self.clearance(round)?;
        let soundings: Soundings<'_> = self.soundings(round);
        let is_due: bool = match round.demand {
            Demand::Update => false,
            Demand::Wait => {
                !self.motion.is_travelling()
                    || clearance != Clearance::Clear
                    || soundings.has_ground_beside(&self.deck.bounds)?
            }
            Demand::Save => true,
        };
        if is_due || clearance == Clearance::Flush || self.motion.is_at_rest(round.now) {
            return self.moor(pose, 0.0, round);
        }
        if let Some(sway) = sway
            && soundings.has_ground_beside(&self.deck.bounds)?
        {
            return self.moor(sway.center, 1.5 * sway.widest, round);
        }
        let presence: Presence = if clearance == Clearance::Clear { Presence::Absent } else { Presence::Followed };
        self.set_presence(presence, round.lookout)?;
        self.deck.mooring.is_in_tiles = round.lookout.world.presence_of(self.deck.object)? != Presence::Absent;
        Ok(())
    }

    /// It is sounded again only once the last answer may no longer hold.
    fn clearance(&mut self, round: &Round<'_>) -> Result<Clearance> {
        let (hull, up) = (self.hull_bounds(), self.hull.frame.up_axis.index());
        let middle: DVec3 = self.motion.pose.outwards.transform_point3(hull.min.midpoint(hull.max).as_dvec3());
        if let Some((clearance, from, update)) = self.last_sounding
            && round.demand == Demand::Update
            && round.now - update < SOUNDING_UPDATES
            && middle.distance(from) < SOUNDING_CELLS * round.gauge.cell
            && (middle[up] - from[up]).abs() < round.gauge.climb / 4.0
        {
            return Ok(clearance);
        }
        let clearance: Clearance = self.soundings(round).clearance(&hull)?;
        self.last_sounding = Some((clearance, middle, round.now));
        Ok(clearance)
    }

    fn moor(&mut self, berth: DeckPose, play: f64, round: &Round<'_>) -> Result<()> {
        let was_moored: bool = self.deck.mooring.berth.replace(berth).is_some();
        (self.play, self.deck.mooring.is_in_tiles) = (play, true);
        // One that never left is still in the tiles, which follow it as they do any object.
        if !was_moored {
            self.arrival = Some(self.rebake_at(&berth, round));
        }
        self.set_presence(if play == 0.0 { Presence::Followed } else { Presence::Held }, round.lookout)
    }

    fn set_presence(&mut self, presence: Presence, lookout: &Lookout) -> Result<()> {
        if self.presence != presence {
            lookout.ask_for(self.deck.object, presence)?;
            self.presence = presence;
        }
        Ok(())
    }

    /// Tiles that hold its pose take today's. The world also forgets a wish when its object is removed and added again.
    fn renew_presence(&mut self, lookout: &Lookout) -> Result<()> {
        if self.presence == Presence::Held {
            lookout.ask_for(self.deck.object, Presence::Followed)?;
        }
        let presence: Presence = std::mem::replace(&mut self.presence, Presence::Followed);
        self.set_presence(presence, lookout)
    }

    fn rebake_at(&self, pose: &DeckPose, round: &Round<'_>) -> Rebake {
        let (grid, origin) = (self.navigator.grid(), round.lookout.world.origin());
        let bounds: Aabb = self.deck.bounds.under(&pose.seen_from(grid, origin).outwards);
        Rebake { tiles: grid.tiles_reached(&bounds, origin), ticket: None }
    }

    fn hull_bounds(&self) -> Aabb {
        self.parts[&self.deck.object].bounds
    }

    fn up_of(&self, pose: &DeckPose) -> DVec3 {
        pose.outwards.matrix3.col(self.hull.frame.up_axis.index())
    }

    fn soundings<'a>(&'a self, round: &Round<'a>) -> Soundings<'a> {
        Soundings::new(round.lookout, round.gauge, &self.parts, self.motion.pose)
    }
}
