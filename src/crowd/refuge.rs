//! Making way where there is no room to dodge, as on a beam or in a dead end.
//!
//! A walker that holds up one who has right of way and is stuck walks to a *refuge*: the nearest place that is clear of
//! the other's route. It waits there until the other has passed. If there is none on its own side it is *trapped*, and
//! takes the right of way to get out to where two can pass. If there is no such place either it is *cornered*: it stays
//! where it is, and the others plan round it. This is push and swap (Luna and Bekris, IJCAI 2011), for discs.

use arrayvec::ArrayVec;
use glam::{DVec2, Vec3, Vec3Swizzles};

use super::arrival::GIVING_UP;
use super::options::MAX_MAGNITUDE;
use super::roster::{Duty, Roster};
use super::route::Route;
use super::segments::{nearest_share, offset_to};
use super::walker::{Claim, Footing, Order, SimulatedWalker, Stage};
use crate::navmesh::graph::{Graph, Place};
use crate::navmesh::search::Rules;
use crate::util::maths::SameBits;

/// The most points of a route that a refuge keeps clear of.
pub(super) const LANE_POINTS: usize = 16;
/// A refuge is this many times as far from that route as the two are when they touch.
const CLEARANCE: f32 = 1.2;
/// Two can pass where the navmesh is this many times as wide as that. The corner of a narrow way is less.
const PASSING: f32 = 1.5;
/// One at rest is pushed along a narrow way for no more than this many radii.
const LONGEST_PUSH: f32 = 10.0;
/// One that has right of way is stuck after this long with no progress, in seconds.
const STUCK: f32 = 2.0;

/// What a walker is doing to let another through.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Courtesy {
    None,
    /// It has asked for a refuge from the walker with this index.
    Asked(u32),
    /// Its route leads to a refuge.
    Aside(Aside),
    /// It gives way to nobody for this many more seconds, which pass only while nobody near is blocked.
    Cornered(f32),
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Aside {
    /// The id of the walker that it makes way for, who has passed when it has this far left to go.
    pub other: u64,
    pub passed_at: f32,
    /// Its own rank meanwhile. That is below zero, so it goes before the other and all who are between them.
    pub rank: f32,
    pub is_trapped: bool,
}

/// The way that another needs.
#[derive(Clone, Default)]
pub(super) struct Lane {
    /// From where the other stands.
    pub points: ArrayVec<Vec3, LANE_POINTS>,
    /// The distance at which the two touch, and the other's height.
    pub reach: f32,
    pub height: f32,
    /// How much further off a refuge must be, to leave room for those between the two.
    pub depth: f32,
    pub aside: Aside,
}

impl Lane {
    /// Gives nothing if the other is going nowhere.
    pub fn of(other: &SimulatedWalker, radius: f32, between: u8) -> Option<Self> {
        let ahead = other.corners_ahead().iter().map(|corner| corner.position);
        let rank: f32 = (other.claim.rank.fmin(0.0) - radius * (1.0 + f32::from(between))).fmax(-MAX_MAGNITUDE);
        (other.next != 0 && (other.seconds_blocked.is_some() || !matches!(other.stage, Stage::Resting(_)))).then(|| {
            Self {
                points: [other.position()].into_iter().chain(ahead).take(LANE_POINTS).collect(),
                reach: radius + other.traits.radius,
                height: other.traits.height,
                depth: f32::from(between) * 2.0 * CLEARANCE * radius,
                aside: Aside { other: other.id, passed_at: other.distance_left, rank, is_trapped: false },
            }
        })
    }

    /// How far a position is from the lane in plan, and how far along the lane that is.
    fn bearing_of(&self, position: Vec3) -> (f32, f32) {
        let (mut best, mut walked) = ((f32::INFINITY, 0.0), 0.0_f32);
        for leg in self.points.windows(2) {
            let ends = [leg[0].xz(), leg[1].xz()];
            let (share, length) = (nearest_share(ends, position.xz()), ends[0].distance(ends[1]));
            let distance: f32 = offset_to(ends, position.xz()).length();
            let [low, high] = [leg[0].y.fmin(leg[1].y) - self.height, leg[0].y.fmax(leg[1].y) + self.height];
            if distance < best.0 && (low..high).contains(&position.y) {
                best = (distance, walked + share * length);
            }
            walked += length;
        }
        best
    }

    fn aside_at(&self, refuge: Vec3) -> Aside {
        Aside { passed_at: self.aside.passed_at - self.bearing_of(refuge).1 - 2.0 * self.reach, ..self.aside }
    }

    pub fn is_clear_of(&self, position: Vec3) -> bool {
        self.bearing_of(position).0 >= CLEARANCE * self.reach + self.depth
    }
}

/// Whether two who touch at `reach` can stand side by side at a place, whichever way the ground runs.
pub(super) fn has_room_to_pass(rules: &Rules<'_>, place: Place, reach: f32) -> bool {
    let (place, width) = (rules.graph.closest_place(place.polygon, place.point), f64::from(PASSING * reach));
    let free = |direction: DVec2| {
        rules
            .walk(place, place.point + direction * (1.1 * width), 16)
            .map_or(0.0, |end| end.place.point.distance(place.point))
    };
    let axes = [DVec2::X, DVec2::Y, DVec2::new(0.708, 0.708), DVec2::new(0.708, -0.708)];
    axes.into_iter().all(|axis| free(axis) + free(-axis) >= width)
}

impl SimulatedWalker {
    #[inline(always)]
    pub fn is_aside(&self) -> bool {
        matches!(self.courtesy, Courtesy::Aside(_))
    }

    /// For how long it has got no further. Waiting for its turn at a link does not count, nor does the time that it may
    /// take to find a place at its own gathering.
    #[inline(always)]
    pub fn seconds_stuck(&self) -> f32 {
        let excused: f32 = if self.has_rivals { 2.0 * GIVING_UP } else { 0.0 };
        if self.ticket.is_some_and(|ticket| !ticket.is_booked) {
            0.0
        } else {
            (self.seconds_waited - excused).fmax(0.0)
        }
    }

    /// For one that another's claim pushes. In the open it has only to dodge, unless that fails for very long.
    #[inline(always)]
    pub fn consider_refuge(&mut self, graph: &Graph, claim: Claim) {
        let is_cramped = || {
            let rules: Rules<'_> = self.itinerary.terms.rules_without(graph, self.shunned_areas());
            !has_room_to_pass(&rules, self.place, 2.0 * self.traits.radius)
        };
        let is_driven: bool = !self.has_rivals
            && matches!(self.stage, Stage::Resting(at) if self.distance_to_goal() > at + LONGEST_PUSH * self.traits.radius);
        if (claim.seconds_stuck > STUCK || is_driven)
            && self.courtesy == Courtesy::None
            && matches!(self.footing, Footing::Navmesh)
            && (claim.seconds_stuck > 4.0 * GIVING_UP || is_cramped())
        {
            self.courtesy = Courtesy::Asked(claim.owner);
        }
    }

    /// Takes the way to a refuge from a lane, or the news that there is none.
    pub fn take_refuge(&mut self, route: Option<&Route>, lane: &Lane) {
        let Some(route) = route else {
            self.courtesy = Courtesy::Cornered(GIVING_UP);
            if self.next != 0 && !matches!(self.stage, Stage::Resting(_)) {
                self.wait_for_opening();
            }
            return;
        };
        let seconds_blocked: Option<f32> = self.seconds_blocked;
        self.drop_route();
        self.take_route(route, 1);
        (self.courtesy, self.seconds_blocked) = (Courtesy::Aside(lane.aside_at(self.goal)), seconds_blocked);
    }

    /// Goes back to its own order.
    pub fn leave_refuge(&mut self) {
        self.drop_route();
        self.ask_for_path();
    }

    fn has_let_pass(&self, aside: Aside, other: &Progress) -> bool {
        let is_there: bool = matches!(self.stage, Stage::Resting(_));
        // A trapped walker's other has first to make way in its turn.
        if aside.is_trapped && (!is_there || other.is_aside) {
            return self.seconds_waited > 2.0 * GIVING_UP;
        }
        (other.has_stopped && (!other.is_blocked || self.seconds_waited > GIVING_UP))
            || other.distance_left.is_some_and(|left| left < aside.passed_at)
            || other.seconds_waited.fmin(self.seconds_waited) > GIVING_UP
            || self.seconds_waited > if is_there { 8.0 * GIVING_UP } else { GIVING_UP }
    }
}

/// What one in a refuge needs to know of the walker that it waits for.
struct Progress {
    has_stopped: bool,
    is_blocked: bool,
    is_aside: bool,
    /// None while it waits for a path.
    distance_left: Option<f32>,
    seconds_waited: f32,
}

impl Progress {
    const GONE: Self =
        Self { has_stopped: true, is_blocked: false, is_aside: false, distance_left: None, seconds_waited: 0.0 };

    fn of(walker: &SimulatedWalker) -> Self {
        let has_no_errand: bool = walker.next == 0 && !matches!(walker.order, Order::Target(_));
        Self {
            has_stopped: has_no_errand
                || matches!(walker.stage, Stage::Resting(_))
                || matches!(walker.footing, Footing::Lost),
            is_blocked: walker.seconds_blocked.is_some(),
            is_aside: walker.is_aside(),
            distance_left: (walker.next != 0).then_some(walker.distance_left),
            seconds_waited: walker.seconds_waited,
        }
    }
}

impl Roster {
    /// After a step, lets those go on whose others have passed.
    pub fn empty_refuges(&mut self) {
        self.visit_from(Duty::Refuge, 0, |index, roster| {
            let Courtesy::Aside(aside) = roster.walker(index).courtesy else { return true };
            let other: Option<usize> = roster.find(aside.other, usize::MAX);
            let progress: Progress = other.map_or(Progress::GONE, |other| Progress::of(roster.walker(other)));
            let is_out: bool = aside.is_trapped && !progress.is_aside && roster.walker(index).stage != Stage::Underway;
            let radius: f32 = roster.walker(index).traits.radius;
            // One that has got out has driven the other back, and may stand on the way by which that one returns.
            match other.filter(|_| is_out).and_then(|other| Some((other, Lane::of(roster.walker(other), radius, 0)?))) {
                Some((other, lane)) => roster.edit(index, |walker| {
                    walker.courtesy = Courtesy::Aside(lane.aside_at(walker.position()));
                    if !lane.is_clear_of(walker.position()) {
                        walker.leave_refuge();
                        walker.courtesy = Courtesy::Asked(other as u32);
                    }
                }),
                None if roster.walker(index).has_let_pass(aside, &progress) => {
                    roster.edit(index, SimulatedWalker::leave_refuge)
                }
                None => {}
            }
            true
        });
    }
}
