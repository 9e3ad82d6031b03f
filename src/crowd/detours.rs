//! Going round a jam. A walker that is held up looks for a path that leaves out the narrowest portal ahead.
//!
//! It accepts about as much extra walking as it has already lost by waiting, so it never does much worse than if it had
//! known how long the jam would last.

use std::ops::ControlFlow;

use glam::DVec2;

use super::walker::{Detour, Need, Search, SimulatedWalker};
use crate::navmesh::graph::{Graph, Place, Side};
use crate::navmesh::search::{PortalKey, Stretch};
use crate::util::maths::SameBits;

/// The seconds that a walker loses before it first looks for a way round. Then it looks at each doubling.
const PATIENCE: f32 = 2.0;
/// The most lost seconds that count.
const LONGEST_DELAY: f32 = 32.0;
/// The seconds of extra walking that it accepts for each second lost.
const TRADE: f32 = 1.5;
/// The most polygons of one leg that are looked at.
const LONGEST_LOOK: usize = 32;

// These are in radii.
/// How far along its route a walker looks for the cause of its delay.
const REACH: f64 = 20.0;
/// One that is nearer than this to the cause is next in turn, and waits longer.
const FRONT: f32 = 4.0;
/// How much longer a way round may become when it is planned again.
const KEPT_SLACK: f32 = 10.0;

impl SimulatedWalker {
    /// After each step of a walker that is on its way. Time that it loses by its own turns does not count, or one
    /// detour would lead to the next.
    #[inline(always)]
    pub fn count_delay(&mut self, graph: &Graph, is_free: bool, seconds: f32) {
        let before: f32 = self.seconds_delayed;
        self.seconds_delayed = (before + if !is_free && self.impatience > 0.5 { seconds } else { -seconds }).fmax(0.0);
        let doublings = |delay: f32| ((delay / PATIENCE) as u32).checked_ilog2();
        if doublings(self.seconds_delayed) > doublings(before) {
            self.ask_for_detour(graph);
        }
    }

    /// Takes the planner's word on whether there is a way round.
    pub fn settle_detour(&mut self, is_taken: bool) {
        let slack: f32 = KEPT_SLACK * self.traits.radius;
        if is_taken && self.detour.is_some_and(|detour| detour.slack != slack) {
            self.seconds_delayed = 0.0;
        }
        self.detour = self.detour.filter(|_| is_taken).map(|detour| Detour { slack, ..detour });
    }

    #[cold]
    fn ask_for_detour(&mut self, graph: &Graph) {
        let delay: f32 = self.seconds_delayed;
        if delay >= LONGEST_DELAY {
            self.seconds_delayed = LONGEST_DELAY / 2.0;
        }
        // No way leads round a gathering at its own goal.
        if self.is_route_partial || self.has_rivals || self.search != Search::Quick || self.is_aside() {
            return;
        }
        let Some((portal, distance)) = self.narrowest_portal_ahead(graph) else { return };
        if distance > f64::from(FRONT * self.traits.radius) || delay >= 4.0 * PATIENCE {
            self.detour = Some(Detour { portal, slack: TRADE * delay * self.traits.speed });
            self.need = self.need.max(Need::Detour);
        }
    }

    /// Also gives how far along the route it is. Of two that are about as narrow, it gives the nearer.
    fn narrowest_portal_ahead(&self, graph: &Graph) -> Option<(PortalKey, f64)> {
        let (rules, radius) = (self.itinerary.terms.rules(graph), f64::from(self.traits.radius));
        let reach: f64 = REACH * radius;
        let (mut place, mut walked, mut least, mut best): (Place, f64, f64, _) = (self.place, 0.0, 2.0 * reach, None);
        for corner in self.corners_ahead() {
            // A walk through the very corner would cross none of the portals that end there.
            let outwards: DVec2 = corner.outwards().as_dvec2();
            let mut from = place.polygon;
            let visit = |stretch: Stretch| {
                let to = stretch.from.polygon;
                let sides: &[Side] = graph.sides(std::mem::replace(&mut from, to));
                if let Some(index) = sides.iter().position(|side| rules.beyond(side) == Some(to)) {
                    let (side, following) = (&sides[index], &sides[(index + 1) % sides.len()]);
                    let score: f64 = f64::from(side.start.distance(following.start)) + walked / 4.0;
                    if score < least {
                        (least, best) = (score, Some((PortalKey::new(side, following), walked)));
                    }
                }
                walked += stretch.length;
                if walked < reach { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            };
            match rules.walk_visiting(place, corner.point() + outwards * (0.1 * radius), LONGEST_LOOK, visit) {
                Ok(end) if walked < reach && corner.link.is_none() => place = end.place,
                _ => break,
            }
        }
        best
    }
}
