//! Keeps walkers on a navmesh that changes.

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};

use super::ground::Ground;
use super::navmeshes::NavmeshView;
use super::walker::{Footing, Need, Order, Search, SimulatedWalker, Stage};
use crate::navmesh::graph::{Graph, Nearest, Place, Vicinity};
use crate::util::maths::SameBits;

/// A walker whose navmesh has gone looks for more within this many times its search radius.
const RECOVERY_REACH: f32 = 2.0;
/// The seconds from a change that may give a better route until a walker looks for that. More changes often follow.
pub(super) const REVIEW_DELAY: f32 = 1.5;
/// A way is worth planning again for if it could be shorter than this share of a walker's route.
const MUCH_SHORTER: f32 = 0.9;
/// The most polygons that a walker crosses when the host or its ground moves it.
const LONGEST_MOVE: usize = 256;

impl SimulatedWalker {
    /// Finds its place again if its own tile has changed, and asks for a path if one on its route has.
    #[cold]
    pub fn heed_changes(&mut self, view: &NavmeshView) {
        let here: DVec2 = self.place.point;
        self.needs_place |= match self.footing {
            Footing::Navmesh => view.has_slot_changed(self.place.polygon.slot),
            Footing::Link(_) => false,
            Footing::Astray(_) | Footing::Lost => {
                view.has_changed_along([here; 2], (RECOVERY_REACH * self.itinerary.terms.range.radius).into())
            }
        };
        if self.next == 0 || self.need == Need::Path {
            return;
        }
        let (margin, mut from) = (view.graph.tolerances.rounding(here), here);
        let is_touched: bool = (self.corners_ahead().iter()).any(|corner| {
            view.has_changed_along([std::mem::replace(&mut from, corner.point()), corner.point()], margin)
        });
        if is_touched {
            self.need = Need::Path;
        } else if self.is_route_partial {
            self.need = Need::Review;
        } else if self.may_gain_by(view) {
            self.seconds_to_review = self.seconds_to_review.fmin(REVIEW_DELAY);
        }
        if self.is_route_partial && self.search == Search::RoundFixtures {
            self.change_errand();
        }
    }

    /// Whether a much better way could lead through a tile that has changed. A link or cheap ground may be far off.
    fn may_gain_by(&self, view: &NavmeshView) -> bool {
        let Order::Target(target) = self.order else { return false };
        let is_by_length: bool = self.traits.walks_anywhere && view.graph.link_areas == 0;
        let ends: [DVec2; 2] = [self.place.point, target.xz().as_dvec2()];
        self.stage == Stage::Underway
            && (!is_by_length || view.has_changed_between(ends, (MUCH_SHORTER * self.distance_left).into()))
    }

    /// Takes the navmesh under it, or else sets out for the nearest that no wall cuts it off from. It waits where it is
    /// if its whole tile has gone or its ground is moving, since the navmesh is then likely to come to it.
    #[cold]
    pub fn find_footing(&mut self, graph: &Graph, ground: &Ground) {
        let (position, was_on_navmesh) = (self.position(), matches!(self.footing, Footing::Navmesh));
        let rounding: f64 = 2.0 * graph.tolerances.rounding(self.place.point);
        let vicinity: Vicinity = self.itinerary.terms.vicinity(graph, position);
        let underfoot = Vicinity { radius: rounding as f32, height: self.traits.height / 2.0, ..vicinity };
        let closed_areas: u64 = self.itinerary.terms.closed_areas();
        let found: Option<Place> = graph.nearest(underfoot, !closed_areas).or_else(|| graph.nearest(underfoot, !0));
        self.needs_place = false;
        if let Some(place) = found.filter(|&place| self.may_rise_to(place, graph, ground)) {
            self.stand_at(graph, graph.closest_place(place.polygon, self.place.point));
            if !was_on_navmesh {
                (self.seen_from, self.velocity) = (DVec2::NAN, Vec2::ZERO);
                self.ask_for_path();
            }
            return;
        }
        let way_back = (self.seconds_to_ride == 0.0).then(|| self.way_back(graph, ground)).flatten();
        match way_back.filter(|&place| !self.may_lack_tile(graph, place)) {
            Some(place) if self.traits.is_moved_by_host => self.stand_at(graph, place),
            Some(place) => (self.footing, self.area) = (Footing::Astray(graph.position(place).0.into()), 0),
            None => {
                (self.footing, self.area, self.velocity) = (Footing::Lost, 0, Vec2::ZERO);
                self.drop_route();
                self.ask_for_path();
            }
        }
        self.ticket = None;
    }

    /// Whether its tile may be one that is not loaded. One that has no navmesh for good shows in `nearest`, which then
    /// ends short of the seam, as it does before any edge.
    fn may_lack_tile(&self, graph: &Graph, nearest: Place) -> bool {
        let (tolerances, point) = (&graph.tolerances, self.place.point);
        let low: DVec2 = tolerances.corner_of(tolerances.tile_at(point));
        let to_seam: f64 = nearest.point.distance(nearest.point.clamp(low, low + tolerances.tile_width));
        let is_at_edge: bool = to_seam > 2.0 * tolerances.rounding(point)
            && nearest.point.distance(point) < f64::from(2.0 * tolerances.radius + tolerances.cell_size);
        self.frame == 0 && !graph.has_tile_at(point) && !is_at_edge
    }

    /// Fixed ground and water may rise round it. The top of what has run into it is out of reach, as is the navmesh that such
    /// a thing has left in the air.
    fn may_rise_to(&self, place: Place, graph: &Graph, ground: &Ground) -> bool {
        let (top, climb) = (Vec3::from(graph.position(place).0), self.traits.climb);
        top.y - self.level <= climb
            || match ground.object_at(ground.to_world(self.frame, top), [climb; 2]) {
                Some(object) => !ground.has_overrun(self, object),
                None => ground.may_float(graph.tolerances.tile_at(place.point)),
            }
    }

    /// Its own floor comes first.
    fn way_back(&self, graph: &Graph, ground: &Ground) -> Option<Place> {
        let (position, terms) = (self.position(), &self.itinerary.terms);
        let (waist, vicinity) = (Vec3::Y * (self.traits.height / 2.0), terms.vicinity(graph, position));
        let within = |height: f32| {
            let mut nearest = Nearest::new(Vicinity { radius: RECOVERY_REACH * vicinity.radius, height, ..vicinity });
            nearest.search(graph, |polygon, area| {
                let place: Place = graph.closest_place(polygon, self.place.point);
                terms.closed_areas() >> area & 1 == 0
                    && self.may_rise_to(place, graph, ground)
                    && ground.is_way_clear(
                        self.frame,
                        position + waist,
                        Vec3::from(graph.position(place).0).with_y(position.y) + waist,
                    )
            });
            nearest.place
        };
        within(waist.y).or_else(|| within(vicinity.height))
    }

    /// How far the navmesh leads it in a straight line. `None` if it has no place in the view's graph.
    pub fn walk_towards(&self, view: &NavmeshView, point: DVec2) -> Option<Place> {
        let has_place: bool = matches!(self.footing, Footing::Navmesh)
            && !(self.needs_place || view.has_slot_changed(self.place.polygon.slot));
        let walk = || self.itinerary.terms.rules(&view.graph).walk(self.place, point, LONGEST_MOVE).ok();
        Some(has_place.then(walk)??.place)
    }

    /// Follows one that the host has moved. Where the navmesh does not lead there, the next update finds its place.
    pub fn follow_host(&mut self, view: &NavmeshView, position: Vec3) {
        let (graph, point): (&Graph, DVec2) = (&view.graph, position.xz().as_dvec2());
        if matches!(self.footing, Footing::Link(_)) {
            return;
        }
        match self.walk_towards(view, point) {
            Some(place) if place.point == point && graph.tolerances.is_same_floor(graph.height(place), position.y) => {
                self.stand_at(graph, place);
            }
            _ => {
                (self.place.point, self.level, self.needs_place, self.seen_from) = (point, position.y, true, DVec2::NAN)
            }
        }
    }
}
