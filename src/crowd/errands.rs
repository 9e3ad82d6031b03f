//! What a walker asks of the searches, and what it does with their answers.

use glam::{Vec3, Vec3Swizzles};

use super::footing::REVIEW_DELAY;
use super::long_search::{Job, Outcome, Purpose};
use super::neighbours::{Disc, Role};
use super::refuge::{Courtesy, Lane};
use super::roster::{Duty, Roster};
use super::route::Route;
use super::segments::nearest_share;
use super::shared_search::Errand;
use super::walker::{Footing, Need, Order, Search, SimulatedWalker, Stage};
use crate::navmesh::graph::{Graph, Vicinity};

/// An idle walker looks for a way out of a closed area within this many tiles.
const WAY_OUT_TILES: f32 = 16.0;

impl SimulatedWalker {
    pub fn errand_on(&self, graph: &Graph) -> Errand {
        let target: Vec3 = match self.order {
            Order::Target(target) => target,
            _ => self.way_out(graph).unwrap_or(self.position()),
        };
        Errand { view: self.view, terms: self.itinerary.terms.clone(), target }
    }

    /// A point well inside the nearest open ground, for one that stands in a closed area.
    fn way_out(&self, graph: &Graph) -> Option<Vec3> {
        let terms = Some(&self.itinerary.terms).filter(|terms| terms.trespassed != 0)?;
        let radius: f32 = WAY_OUT_TILES * graph.tolerances.tile_width as f32;
        let edge =
            graph.nearest(Vicinity { radius, ..terms.vicinity(graph, self.position()) }, !terms.excluded_areas)?;
        let onwards = (edge.point - self.place.point).normalize_or_zero() * f64::from(self.traits.radius);
        let inside = terms.rules_without(graph, terms.excluded_areas).walk(edge, edge.point + onwards, 16);
        Some(graph.position(inside.map_or(edge, |end| end.place)).0.into())
    }

    /// Where its route ends, if that is as near to its present target as the navmesh leads.
    pub fn short_end(&self) -> Option<Vec3> {
        let route: &Route = &self.itinerary.route;
        let is_whole: bool = self.corners_ahead().last().is_some_and(|last| last.distance_left == 0.0);
        (is_whole && self.is_route_partial && self.order == Order::Target(route.target)).then_some(self.goal)
    }

    /// Whether it still waits for a path under an errand's terms.
    pub fn can_take_path(&self, errand: &Errand) -> bool {
        self.need != Need::Nothing
            && !self.is_aside()
            && (matches!(self.footing, Footing::Navmesh) || self.awaits_host())
            && errand.terms.trespassed == self.itinerary.terms.trespassed
    }

    /// Takes a new route, on which it makes for the corner `first`. One that waits for the host at a link goes on
    /// waiting only if the route still takes that link.
    pub fn follow(&mut self, route: &Route, mut first: usize) {
        if let Footing::Link(crossing) = self.footing {
            let is_near =
                |corner: usize, point: Vec3| route.corners[corner].position.distance(point) < 2.0 * self.traits.radius;
            if route.corners[first].link == Some(crossing.id) && is_near(first, crossing.points[1]) {
                first += 1;
            } else {
                (self.footing, self.needs_place) = (Footing::Navmesh, true);
            }
        }
        self.take_route(route, first);
        self.need = Need::Nothing;
    }

    /// Takes the long search's answer.
    pub fn finish_job(&mut self, job: &Job, outcome: Outcome, route: &Route) {
        if let Purpose::Refuge(lane) = &job.purpose {
            if matches!(self.courtesy, Courtesy::Asked(_)) {
                self.courtesy = Courtesy::None;
                if outcome != Outcome::Nothing && matches!(self.footing, Footing::Navmesh) {
                    self.take_refuge((outcome == Outcome::Route).then_some(route), lane);
                }
            }
            return;
        }
        if !self.can_take_path(&job.errand) {
            return;
        }
        let is_outdated: bool = matches!(self.order, Order::Target(target) if target != route.target);
        let is_held_up: bool = self.next != 0 && (self.seconds_waited > 0.1 || self.seconds_blocked.is_some());
        let was_asked_round: bool = self.search == Search::RoundFixtures && !job.heeds_obstacles;
        self.search = if was_asked_round { Search::RoundFixtures } else { Search::Quick };
        match outcome {
            Outcome::Route => {
                self.follow(route, self.nearest_leg(route));
                if self.seconds_blocked.is_some() && self.stage != Stage::Underway {
                    self.set_off_again();
                }
                // The search may have taken several updates, and those that it led round may leave.
                (self.seen_from, self.detour) = (glam::DVec2::NAN, None);
                if job.has_met_obstacles {
                    (self.search, self.seconds_to_review) = (Search::RoundFixtures, REVIEW_DELAY);
                }
                if is_outdated {
                    self.need = Need::Path;
                }
            }
            Outcome::Shut if is_held_up && matches!(self.footing, Footing::Navmesh) => {
                self.need = Need::Nothing;
                self.wait_for_opening();
            }
            // A blocked walker has nothing left in its way.
            Outcome::Nothing if self.seconds_blocked.is_some() && self.next != 0 => self.set_off_again(),
            Outcome::Shut | Outcome::Nothing => {}
        }
    }

    /// The corner at the end of the leg that it is nearest to. It may have walked on while the route was planned.
    fn nearest_leg(&self, route: &Route) -> usize {
        let (here, mut best) = (self.position(), (f32::INFINITY, 1));
        for (index, leg) in route.corners.windows(2).enumerate().filter(|(_, leg)| leg[0].link.is_none()) {
            let [from, to]: [Vec3; 2] = [leg[0].position, leg[1].position];
            let distance: f32 = from.lerp(to, nearest_share([from.xz(), to.xz()], here.xz())).distance(here);
            if distance < best.0 - self.traits.radius / 2.0 {
                best = (distance, index + 1);
            }
        }
        best.1
    }
}

impl Roster {
    /// The job of a walker that needs the long search. There is none if it has asked for a refuge that it does not need.
    pub fn job_for(&mut self, index: usize, graph: &Graph) -> Option<Job> {
        let (radius, position) = (self.walker(index).traits.radius, self.walker(index).position());
        let mut purpose = Purpose::Path;
        if let Courtesy::Asked(other) = self.walker(index).courtesy {
            let between: u8 = self.walker(index).claim.hops.saturating_sub(1);
            let lane = ((other as usize) < self.len()).then(|| Lane::of(self.walker(other as usize), radius, between));
            match lane.flatten().filter(|lane| !lane.is_clear_of(position)) {
                Some(lane) => purpose = Purpose::Refuge(lane),
                None => self.edit(index, |walker| walker.courtesy = Courtesy::None),
            }
        }
        let walker: &SimulatedWalker = self.walker(index);
        let errand: Errand = walker.errand_on(graph);
        let heeds_obstacles: bool = walker.search == Search::RoundFixtures && matches!(purpose, Purpose::Path);
        let short_end: Option<Vec3> = walker.short_end().filter(|_| heeds_obstacles);
        let is_cornered: bool = matches!(walker.courtesy, Courtesy::Cornered(_));
        walker.needs(Duty::LongSearch).then(|| Job {
            walker: (walker.id, walker.errand),
            aim: short_end.unwrap_or(errand.target),
            errand,
            purpose,
            own: Disc { role: if is_cornered { Role::Unyielding } else { Role::Moving }, ..walker.disc(index as u32) },
            is_aim_short: short_end.is_some(),
            heeds_obstacles,
            has_met_obstacles: false,
            nearest: (0, position),
        })
    }
}
