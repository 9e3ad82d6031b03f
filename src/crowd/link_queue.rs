//! Taking turns at links.
//!
//! A walker that nears a link draws a ticket. Between steps, tickets are served in order: a walker *books* its link
//! unless it would meet one who came earlier head on. All who are then waiting to go the same way book with it.
//! A booking keeps the far end clear, by a disc there that others get
//! out of. The walker sets out once that end is free, and nobody on a link is in its way.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::arrival::GIVING_UP;
use super::avoidance::Findings;
use super::layers::Layers;
use super::links::is_leap;
use super::navmeshes::NavmeshViews;
use super::neighbours::{Disc, Nearby, Role, Surroundings};
use super::roster::{Duty, MAX_WALKERS, Roster};
use super::segments::{gap_squared, nearest_share};
use super::walker::{Claim, Footing, SimulatedWalker};
use crate::error::Result;
use crate::navmesh::LinkCurve;
use crate::navmesh::graph::Graph;
use crate::util::maths::SameBits;
use crate::util::storage::reserve;

// These are in radii.
/// How far from a link's start a walker waits: for a booking, which leaves room to land, and then for its turn.
const STAND_OFF: [f32; 2] = [4.0, 2.3];
/// The radius of the disc that keeps a landing clear.
const LANDING: f32 = 1.3;

/// The places along a wide link that a walker tries, in walkers from the one before it.
const SIDESTEPS: [f32; 7] = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0];

#[derive(Clone, Copy, Default)]
pub(super) struct Ticket {
    /// The number of the step in which it was drawn, or in which the first of its batch was booked.
    pub number: u64,
    pub is_booked: bool,
    /// Whether the walker last saw its way over free, and whether it may set out.
    pub is_landing_free: bool,
    pub is_cleared: bool,
}

impl Ticket {
    /// How far short of the link's start its holder stops, unless it may go on.
    #[inline(always)]
    pub fn stand_off(&self, radius: f32) -> Option<f32> {
        (!self.is_cleared).then(|| STAND_OFF[usize::from(self.is_booked)] * radius)
    }
}

/// The way that one walker wants, or has yet to go.
#[derive(Clone, Copy)]
struct Passage {
    walker: u32,
    /// None for one that is on its link.
    ticket: Option<Ticket>,
    ends: [Vec3; 2],
    /// From the walker to the far end.
    distance: f32,
    radius: f32,
    height: f32,
    frame: u16,
    layer: u8,
    /// Whether another can follow close behind. In a leap it could not stop.
    allows_file: bool,
}

impl Passage {
    fn of(index: usize, walker: &SimulatedWalker) -> Option<Self> {
        let (ends, id, ticket) = match (walker.footing, walker.corners_ahead()) {
            (Footing::Link(crossing), _) => ([walker.position(), crossing.destination()], Some(crossing.id), None),
            (Footing::Navmesh, [start, end, ..]) => ([start.position, end.position], start.link, Some(walker.ticket?)),
            _ => return None,
        };
        Some(Self {
            walker: index as u32,
            ticket,
            ends,
            distance: walker.position().distance(ends[0]) + ends[0].distance(ends[1]),
            radius: walker.traits.radius,
            height: walker.traits.height,
            frame: walker.frame,
            layer: walker.traits.layer,
            allows_file: !(walker.traits.manual_links || id.is_some_and(is_leap)),
        })
    }

    #[inline]
    fn touches(&self, other: &Self, layers: &Layers) -> bool {
        let reach: f32 = LANDING * (self.radius + other.radius);
        let is_before = |low: &Self, high: &Self| {
            let far: Vec3 = low.ends[0].max(low.ends[1]) + Vec3::new(reach, low.height, reach);
            far.cmple(high.ends[0].min(high.ends[1])).any()
        };
        let manners = layers.of(self.layer);
        !(is_before(self, other) || is_before(other, self))
            && self.frame == other.frame
            && self.walker != other.walker
            && !(manners.ignores(other.layer) && manners.is_ignored_by(other.layer))
            && gap_squared(self.ends.map(Vec3::xz), other.ends.map(Vec3::xz)) < reach * reach
    }

    fn opposes(&self, other: &Self) -> bool {
        (self.ends[1] - self.ends[0]).dot(other.ends[1] - other.ends[0]) < 0.0
    }

    /// Whether it can go in single file behind one who is on the same link.
    fn can_follow(&self, other: &Self) -> bool {
        let reach: f32 = self.radius + other.radius;
        self.allows_file
            && other.allows_file
            && self.ends[1].distance(other.ends[1]) < reach
            && !self.opposes(other)
            && self.distance - other.distance > LANDING * reach
    }
}

#[derive(Default)]
pub(super) struct LinkQueue {
    passages: Vec<Passage>,
    /// A disc at the far end of each booked link.
    pub landings: Vec<Disc>,
}

impl LinkQueue {
    pub fn reserve(&mut self, walkers: usize) -> Result<()> {
        self.passages.clear();
        self.landings.clear();
        reserve(&mut self.passages, walkers).and_then(|()| reserve(&mut self.landings, walkers))
    }

    /// Before a step.
    pub fn mark_landings(&mut self, roster: &mut Roster) {
        self.landings.clear();
        roster.visit_from(Duty::Link, 0, |index, roster| {
            let walker: &SimulatedWalker = roster.walker(index);
            let booked = Passage::of(index, walker).filter(|own| own.ticket.is_none_or(|ticket| ticket.is_booked));
            self.landings.extend(booked.map(|passage| walker.landing(index as u32, passage.ends[1])));
            true
        });
    }

    /// After a step.
    pub fn serve(
        &mut self,
        roster: &mut Roster,
        views: &NavmeshViews,
        around: &Surroundings<'_>,
        (update, step): (u64, u64),
    ) {
        let layers: &Layers = around.layers;
        self.passages.clear();
        roster.visit_from(Duty::Link, 0, |index, roster| {
            self.passages.extend(Passage::of(index, roster.walker(index)));
            true
        });
        self.passages.sort_unstable_by_key(|passage| (passage.ticket.map(|ticket| ticket.number), passage.walker));
        for turn in 0..self.passages.len() {
            let own: Passage = self.passages[turn];
            let Some(mut ticket) = own.ticket else { continue };
            let (mut is_opposed, mut is_behind, mut is_crossed, mut is_in_use) = (false, false, false, false);
            let mut batch: Option<u64> = None;
            for (place, other) in self.passages.iter().enumerate().filter(|(_, other)| own.touches(other, layers)) {
                let is_booked: bool = other.ticket.is_none_or(|ticket| ticket.is_booked);
                if own.opposes(other) {
                    is_opposed |= is_booked;
                    is_behind |= place < turn;
                } else if is_booked {
                    batch = batch.max(other.ticket.map(|other| other.number).filter(|&number| number >= ticket.number));
                }
                is_in_use |= other.ticket.is_none();
                is_crossed |= other.ticket.is_none() && !own.can_follow(other);
            }
            let is_new: bool = ticket.number == step && !ticket.is_booked;
            is_opposed |= is_behind && batch.is_none() && !ticket.is_booked;
            self.passages[turn] = roster.edit(own.walker as usize, |walker| {
                let graph: &Graph = &views.get(walker.view).graph;
                let queue_at = |ends: [Vec3; 2]| {
                    self.passages[..turn].iter().filter(|other| Passage { ends, ..own }.touches(other, layers)).count()
                };
                if is_new && walker.move_along_link(graph, queue_at(own.ends), queue_at) {
                    walker.ticket = Some(Ticket { is_landing_free: false, ..ticket });
                    return Passage::of(own.walker as usize, walker).unwrap_or(own);
                }
                if !ticket.is_booked && !is_opposed {
                    (ticket.number, ticket.is_booked, walker.seconds_waited) = (batch.unwrap_or(step), true, 0.0);
                } else if ticket.is_booked && is_in_use {
                    walker.seconds_waited = 0.0;
                } else if ticket.is_booked && walker.seconds_waited > GIVING_UP {
                    ticket = Ticket { number: step + 1, ..Ticket::default() };
                }
                ticket.is_cleared = ticket.is_booked && ticket.is_landing_free && !is_crossed;
                walker.ticket = Some(ticket);
                if ticket.is_cleared && walker.is_at_link(graph) && walker.can_step_to_link(around, own.walker) {
                    walker.enter_link(graph, update);
                }
                Passage { ticket: walker.ticket, ..own }
            });
        }
    }

    pub fn memory_bytes(&self) -> usize {
        self.passages.capacity() * size_of::<Passage>() + self.landings.capacity() * size_of::<Disc>()
    }
}

impl SimulatedWalker {
    /// In each step of a walker whose corner is the start of a link. It draws its ticket while it can still stop.
    #[inline(never)]
    pub fn approach_link(
        &mut self,
        (graph, around): (&Graph, &Surroundings<'_>),
        own: &Disc,
        step: u64,
        findings: &mut Findings,
    ) {
        let (distance, radius) = (self.distance_left - self.corner.distance_left, self.traits.radius);
        let braking: f32 = self.velocity.length_squared() / self.traits.acceleration;
        if self.ticket.is_none() && distance < (1.5 + 3.0 * self.impatience) * STAND_OFF[0] * radius + braking {
            self.ticket = Some(Ticket { number: step, ..Ticket::default() });
        }
        let ([start, end, ..], Some(mut ticket)) = (self.corners_ahead(), self.ticket) else { return };
        let (ends, size) = ([start.position, end.position], [1.05 * radius, self.traits.height]);
        let (manners, mut nearby) = (around.layers.of(own.layer), Nearby::EMPTY);
        let curve = LinkCurve::new(start.link.unwrap_or_default(), ends, &graph.tolerances);
        ticket.is_landing_free = true;
        // Anyone at the far end keeps it waiting. Along the link, only those do who will not get out of its way.
        for (way, is_landing) in [([ends[1]; 2], true), (ends, false)] {
            let range: f32 = way[0].xz().distance(way[1].xz()) / 2.0 + size[0] + around.grid.max_radius;
            around.grid.find(way[0].xz().midpoint(way[1].xz()), range, 0.0, &mut nearby);
            for other in nearby.indices().iter().map(|&index| around.grid.disc(index)) {
                let is_passing: bool =
                    matches!(other.role, Role::Landing | Role::Crossing) || other.number == own.number;
                if (other.is_fixed() || (is_landing && !is_passing))
                    && other.frame == own.frame
                    && !manners.ignores(other.layer)
                    && match is_landing {
                        true => around.bodies.touches(other, way, size),
                        false => around.bodies.is_across(other, &curve, size),
                    }
                {
                    ticket.is_landing_free = false;
                    findings.meets_fixture |= other.is_fixed();
                }
            }
        }
        self.ticket = Some(ticket);
    }

    /// Whether nobody stands between it and its link's start. Until then it stays on the ground, where it can go round
    /// others and make way for them. `number` is that of its disc.
    fn can_step_to_link(&self, around: &Surroundings<'_>, number: u32) -> bool {
        let (way, radius) = ([self.position(), self.corner.position], self.traits.radius);
        let (manners, mut nearby) = (around.layers.of(self.traits.layer), Nearby::EMPTY);
        let is_in_way = |other: &Disc| {
            // It may step away from one that it touches.
            let reach: f32 = around.bodies.distance_to(other, way[0].xz()).fmin(radius) - 1e-3 * radius;
            !matches!(other.role, Role::Landing | Role::Crossing)
                && other.number != number
                && other.frame == self.frame
                && !manners.ignores(other.layer)
                && around.bodies.touches(other, way, [reach, self.traits.height])
        };
        around.grid.find(way[1].xz(), 2.0 * radius + around.grid.max_radius, 0.0, &mut nearby);
        self.traits.manual_links || !nearby.indices().iter().any(|&index| is_in_way(around.grid.disc(index)))
    }

    /// Its claim is the holder's, and the best that there is.
    fn landing(&self, index: u32, end: Vec3) -> Disc {
        let seconds_stuck: f32 = self.seconds_stuck();
        Disc {
            center: end.xz(),
            velocity: Vec2::ZERO,
            claim: Claim {
                rank: 0.0,
                insistence: 1.0,
                owner: index,
                seconds_stuck,
                hops: 0,
                intent: Vec2::ZERO,
                ..self.claim
            },
            radius: LANDING * self.traits.radius,
            span: [end.y, end.y + self.traits.height],
            number: 2 * MAX_WALKERS as u32 + index,
            goal: Vec3::NAN,
            frame: self.frame,
            layer: self.traits.layer,
            role: Role::Landing,
        }
    }

    /// All paths take a wide link at its best point. It takes another point nearby if fewer than `queue` wait for that,
    /// and gives whether it does.
    fn move_along_link(&mut self, graph: &Graph, mut queue: usize, queue_at: impl Fn([Vec3; 2]) -> usize) -> bool {
        // The end of its route stays where it is.
        let Some(link) = (queue > 0 && self.corners_ahead().len() > 2)
            .then(|| self.link_ahead(graph))
            .flatten()
            .filter(|link| link.width() > 0.0)
        else {
            return false;
        };
        let ([right, left], rules) = (link.edge(0), self.itinerary.terms.rules_without(graph, self.shunned_areas()));
        let share: f32 = nearest_share([right.as_vec2(), left.as_vec2()], self.place.point.as_vec2());
        let spacing: f32 = 2.1 * LANDING * self.traits.radius / link.width();
        // All choose among the same places, which leaves no useless gaps.
        let share: f32 = (share / spacing + 0.5) as u32 as f32 * spacing;
        let mut best: Option<[Vec3; 2]> = None;
        for link in SIDESTEPS.map(|steps| link.at((share + steps * spacing).clamp(0.0, 1.0))) {
            let (start, ends) = (link.places[0], link.places.map(|place| Vec3::from(graph.position(place).0)));
            let is_in_sight =
                || rules.walk(self.place, start.point, 16).is_ok_and(|end| rules.has_arrived(&end, start));
            if queue_at(ends) < queue && is_in_sight() {
                (queue, best) = (queue_at(ends), Some(ends));
            }
        }
        let (Some(ends), route) = (best, &mut self.itinerary.route) else { return false };
        [route.corners[self.next].position, route.corners[self.next + 1].position] = ends;
        route.measure(route.corners[route.corners.len() - 1].distance_left, self.traits.radius);
        self.aim_at(self.next);
        true
    }
}
