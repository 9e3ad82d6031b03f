//! Keeps walkers on a navmesh that changes.

use glam::{DVec2, Vec3, Vec3Swizzles};

use super::ground::Ground;
use super::navmeshes::NavmeshView;
use super::walker::{Footing, Need, SimulatedWalker};
use crate::navmesh::graph::{Graph, Nearest, Place, Vicinity};
use crate::tiles::RecastPoint;

/// A walker whose navmesh has gone looks for more within this many times its search radius.
const RECOVERY_REACH: f32 = 2.0;

impl SimulatedWalker {
    /// Finds its place again if its own tile has changed, and asks for a path if one on its route has.
    #[cold]
    pub fn heed_changes(&mut self, view: &NavmeshView) {
        let here: DVec2 = self.place.point;
        self.needs_place |= match self.footing {
            Footing::Navmesh => view.has_slot_changed(self.place.polygon.slot),
            Footing::Link(_) => false,
            Footing::Lost => {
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
        } else if self.itinerary.route.is_partial {
            self.need = Need::WayIfOpen;
        }
    }

    /// Takes the navmesh under it, or else the nearest that no wall cuts it off from. Its own floor comes first.
    #[cold]
    pub fn find_footing(&mut self, graph: &Graph, ground: &Ground) {
        let (position, terms) = (self.position(), &self.itinerary.terms);
        let waist: Vec3 = Vec3::Y * (self.traits.height / 2.0);
        let within = |height: f32| {
            let (center, radius) = (RecastPoint(position.into()), RECOVERY_REACH * terms.range.radius);
            let mut nearest = Nearest::new(Vicinity { center, radius, height, underfoot: graph.tolerances.climb });
            nearest.search(graph, |polygon, area| {
                let place: Place = graph.closest_place(polygon, self.place.point);
                terms.excluded_areas >> area & 1 == 0
                    && (place.point == self.place.point
                        || ground.is_way_clear(
                            position + waist,
                            Vec3::from(graph.position(place).0).with_y(position.y) + waist,
                        ))
            });
            nearest.place
        };
        let found: Option<Place> = within(waist.y).or_else(|| within(terms.range.height));
        let was_lost: bool = matches!(self.footing, Footing::Lost);
        self.needs_place = false;
        match found {
            Some(place) => self.stand_at(graph, place),
            None => (self.footing, self.area, self.velocity) = (Footing::Lost, 0, glam::Vec2::ZERO),
        }
        let is_moved: bool = self.position().xz().distance(position.xz()) > self.traits.radius
            || !graph.tolerances.is_same_floor(self.level, position.y);
        if found.is_none() || was_lost || is_moved {
            self.drop_route();
            self.ask_for_path();
        }
    }
}
