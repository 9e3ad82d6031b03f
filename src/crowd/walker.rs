//! A walker as the crowd keeps it. Everything here is in Recast space, but for its feet.

use glam::{DVec2, Vec2, Vec3};

use super::link_queue::Ticket;
use super::links::LinkCrossing;
use super::marks::Mark;
use super::refuge::Courtesy;
use super::route::{Corner, Route};
use super::traits::{PathTerms, Traits};
use crate::error::Result;
use crate::geometry::Transform;
use crate::navmesh::graph::{Graph, Place};
use crate::navmesh::search::PortalKey;
use crate::util::overdraft::fallibly;

/// What the host has asked of a walker.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    Stand,
    Velocity(Vec2),
    Target(Vec3),
}

/// How far a walker has got with its route.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Underway,
    /// It has stopped at this distance from the end of its route.
    Resting(f32),
    /// It had stopped, and was pushed off or has found more room.
    Returning,
}

/// Why a walker waits for the planner. A later need includes the earlier ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Need {
    Nothing,
    /// It is held up. It needs a path only if there is a short enough way round.
    Detour,
    /// Its route still holds, but there may now be a better one.
    Review,
    Path,
}

/// Which search can give a walker its path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Search {
    Quick,
    /// The quick one did not fit into an update.
    Long,
    /// It has met others that will not move, and only the long search knows of those.
    RoundFixtures,
}

/// A way round that a walker has asked for, or is on.
#[derive(Clone, Copy, Default)]
pub(super) struct Detour {
    pub portal: PortalKey,
    /// How much longer than the rest of its route a path may be.
    pub slack: f32,
}

#[derive(Clone, Copy)]
pub(super) enum Footing {
    Navmesh,
    Link(LinkCrossing),
    /// Its navmesh has gone, and it walks to this point of what is left.
    Astray(Vec3),
    Lost,
}

/// The true ground under a walker, in world space.
#[derive(Clone, Copy)]
pub(super) struct Feet {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub ground: Option<(u64, u32)>,
}

/// The large parts of a walker, which most steps do not read.
pub(super) struct Itinerary {
    pub terms: PathTerms,
    pub route: Route,
    pub mark: Mark,
}

pub(super) struct SimulatedWalker {
    pub id: u64,
    /// The number of its navmesh's view.
    pub view: u32,
    /// Only those with one frame of coordinates can meet.
    pub frame: u16,
    pub traits: Traits,
    pub footing: Footing,
    /// The polygon means something only on the navmesh, and unless `needs_place` is set.
    pub place: Place,
    /// Whether the place is from another graph than the view's.
    pub needs_place: bool,
    /// The height of the navmesh or of the link.
    pub level: f32,
    pub area: u8,
    pub feet: Feet,
    /// Where the object under its feet was when it last looked, and for how much longer it counts as moving.
    pub ground_pose: Transform,
    pub seconds_to_ride: f32,
    pub velocity: Vec2,
    pub heading: Vec2,

    pub order: Order,
    /// Whether its true target is its itinerary's mark, and whether open water or air lies between them.
    pub has_mark: bool,
    pub is_mark_apart: bool,
    pub stage: Stage,
    /// How often it has set off again since it last had a long rest.
    pub returns: u8,
    /// Whether it has seen another settle for its goal.
    pub has_rivals: bool,
    /// 1 or -1 while it goes round a gathering to where there is more room, and 0 otherwise.
    pub circling: f32,
    pub need: Need,
    pub search: Search,
    /// Changes whenever a search that is under way for it has lost its point.
    pub errand: u32,
    /// Infinite unless something has changed that may give it a better route.
    pub seconds_to_review: f32,
    pub itinerary: Box<Itinerary>,
    /// The index of the corner that it makes for, or 0 if it has no route, and a copy of that corner.
    pub next: usize,
    pub corner: Corner,
    /// Where its route ends, and whether that is short of its target.
    pub goal: Vec3,
    pub is_route_partial: bool,
    /// Where it last saw that corner from, and how long ago.
    pub seen_from: DVec2,
    pub seconds_unseen: f32,
    pub distance_left: f32,
    /// The least that `distance_left` has lately been, and how long ago. At rest, how long it has been left in peace.
    pub least_distance_left: f32,
    pub seconds_waited: f32,
    /// If others shut its every way, for how long it has got no further.
    pub seconds_blocked: Option<f32>,
    /// About how much time it has lately lost to others.
    pub seconds_delayed: f32,
    pub detour: Option<Detour>,
    pub ticket: Option<Ticket>,
    pub courtesy: Courtesy,

    /// From 0 to 1. It grows while the walker is held up.
    pub impatience: f32,
    pub claim: Claim,
    /// How far it swings out at corners that turn away from the hand that it keeps to.
    pub lane: f32,
    /// How far it looks for neighbours. It looks less far in a throng.
    pub sight: f32,
}

/// A walker's claim to right of way. One that is being pushed passes the pusher's claim on.
#[derive(Clone, Copy, Default)]
pub(super) struct Claim {
    /// The velocity that it would take if those who must give way did.
    pub intent: Vec2,
    /// Among equal priorities, the lowest rank goes first. It is the distance that the walker has left.
    pub rank: f32,
    /// From 0, where two walkers share the avoiding equally, to 1, where the other does it all.
    pub insistence: f32,
    /// The index of the walker whose claim it is, and for how long that one has got no further.
    pub owner: u32,
    pub seconds_stuck: f32,
    /// How many walkers have passed it on.
    pub hops: u8,
    pub priority: u8,
}

impl SimulatedWalker {
    /// It has no place until it is put somewhere.
    #[inline(always)]
    pub fn new(id: u64, traits: Traits, terms: &PathTerms) -> Result<Self> {
        // Made in place, as most of it is room for corners.
        let room = fallibly(|| Ok(Box::new_uninit()))?;
        let itinerary: Box<Itinerary> =
            Box::write(room, Itinerary { terms: terms.clone(), route: Route::default(), mark: Mark::default() });
        Ok(Self {
            id,
            view: 0,
            frame: 0,
            traits,
            footing: Footing::Lost,
            place: Place::default(),
            needs_place: false,
            level: 0.0,
            area: 0,
            feet: Feet { position: [0.0; 3], normal: [0.0; 3], ground: None },
            ground_pose: Transform::IDENTITY,
            seconds_to_ride: 0.0,
            velocity: Vec2::ZERO,
            heading: Vec2::X,
            order: Order::Stand,
            has_mark: false,
            is_mark_apart: false,
            stage: Stage::Underway,
            returns: 0,
            has_rivals: false,
            circling: 0.0,
            need: Need::Nothing,
            search: Search::Quick,
            errand: 0,
            seconds_to_review: f32::INFINITY,
            itinerary,
            next: 0,
            corner: Corner::default(),
            goal: Vec3::NAN,
            is_route_partial: false,
            seen_from: DVec2::ZERO,
            seconds_unseen: 0.0,
            distance_left: 0.0,
            least_distance_left: 0.0,
            seconds_waited: 0.0,
            seconds_blocked: None,
            seconds_delayed: 0.0,
            detour: None,
            ticket: None,
            courtesy: Courtesy::None,
            impatience: 0.0,
            claim: Claim { rank: f32::INFINITY, priority: traits.priority, ..Claim::default() },
            lane: 0.0,
            sight: f32::INFINITY,
        })
    }

    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        Vec3::new(self.place.point.x as f32, self.level, self.place.point.y as f32)
    }

    #[inline(always)]
    pub fn stand_at(&mut self, graph: &Graph, place: Place) {
        (self.footing, self.place) = (Footing::Navmesh, place);
        (self.level, self.area) = (graph.height(place), graph.area(place.polygon));
        if !self.traits.walks_anywhere {
            self.heed_area();
        }
    }

    /// An area that is closed under a walker stays open to it until it has walked out.
    pub fn heed_area(&mut self) {
        let terms: &mut PathTerms = &mut self.itinerary.terms;
        let trespassed: u8 = if terms.excluded_areas >> self.area & 1 != 0 { self.area } else { 0 };
        if std::mem::replace(&mut terms.trespassed, trespassed) != trespassed {
            if self.order == Order::Stand {
                self.drop_route();
            }
            self.change_errand();
        }
    }

    pub fn give_order(&mut self, order: Order) {
        if std::mem::replace(&mut self.order, order) == order || self.is_aside() {
            return;
        }
        let Order::Target(target) = order else {
            self.drop_route();
            return self.ask_for_path();
        };
        let (moved, radius) = (target.distance(self.itinerary.route.target), self.traits.radius);
        if self.next != 0 && self.stage != Stage::Underway {
            if moved <= self.target_slack() {
                return;
            }
            let returns: u8 = if moved < 2.0 * radius { self.returns.saturating_add(1) } else { 0 };
            self.drop_route();
            self.returns = returns;
        }
        // One who chases a moving target keeps to its last route until the next is ready.
        if moved > 4.0 * radius {
            self.detour = None;
        }
        self.ask_for_path();
    }

    /// For one that has been put elsewhere. It keeps its order.
    pub fn start_afresh(&mut self) {
        (self.velocity, self.claim.intent) = (Vec2::ZERO, Vec2::ZERO);
        (self.footing, self.feet.ground, self.seconds_to_ride) = (Footing::Lost, None, 0.0);
        self.drop_route();
        self.ask_for_path();
    }

    pub fn drop_route(&mut self) {
        (self.next, self.stage, self.distance_left, self.seconds_waited) = (0, Stage::Underway, 0.0, 0.0);
        (self.goal, self.returns, self.has_rivals, self.circling) = (Vec3::NAN, 0, false, 0.0);
        (self.seconds_delayed, self.detour, self.seconds_blocked) = (0.0, None, None);
        (self.ticket, self.courtesy, self.search) = (None, Courtesy::None, Search::Quick);
        (self.errand, self.seconds_to_review) = (self.errand.wrapping_add(1), f32::INFINITY);
    }

    /// Asks for a path that no search under way can give.
    pub fn change_errand(&mut self) {
        (self.errand, self.search) = (self.errand.wrapping_add(1), Search::Quick);
        self.ask_for_path();
    }

    pub fn ask_for_path(&mut self) {
        let has_errand: bool = match self.order {
            Order::Target(_) => true,
            Order::Stand => self.itinerary.terms.trespassed != 0,
            Order::Velocity(_) => false,
        };
        self.need = if has_errand { Need::Path } else { Need::Nothing };
    }

    /// Makes for one of its route's corners, which it can see from where it is.
    pub fn aim_at(&mut self, index: usize) {
        (self.next, self.corner) = (index, self.itinerary.route.corners[index]);
        (self.seen_from, self.seconds_unseen) = (self.place.point, 0.0);
        self.distance_left = self.place.point.distance(self.corner.point()) as f32 + self.corner.distance_left;
        if self.corner.link.is_none() {
            self.ticket = None;
        }
    }

    /// The corners that it has yet to pass.
    pub fn corners_ahead(&self) -> &[Corner] {
        if self.next == 0 { &[] } else { &self.itinerary.route.corners[self.next..] }
    }

    /// `first` is the corner to make for.
    pub fn take_route(&mut self, route: &Route, first: usize) {
        let (had_route, before) = (self.next != 0, self.distance_left);
        let goal: Vec3 = route.corners[route.corners.len() - 1].position;
        let has_same_end: bool = had_route && goal.distance(self.goal) < self.traits.radius;
        self.itinerary.route.clone_from(route);
        (self.goal, self.is_route_partial) = (goal, route.is_partial);
        self.aim_at(first);
        // Planning again is no progress, so one that is held up stays so.
        if !had_route || (self.distance_left - before).abs() > 2.0 * self.traits.radius {
            (self.least_distance_left, self.seconds_waited) = (self.distance_left, 0.0);
        }
        if !has_same_end {
            self.stage = Stage::Underway;
        }
    }
}
