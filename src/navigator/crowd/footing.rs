//! Keeps walkers on a navmesh that changes, and puts their feet on the true ground.

use arrayvec::ArrayVec;
use glam::{DVec2, Vec3, Vec3Swizzles};

use super::member::{Feet, Footing, Member, Need};
use super::navmeshes::NavmeshView;
use crate::error::Result;
use crate::geometry::{Hit, Ray};
use crate::navigator::graph::{Graph, Nearest, Place, Vicinity};
use crate::query::QueryOptions;
use crate::tiles::{Grid, RecastPoint};
use crate::world::World;

/// A walker whose navmesh has gone looks for more within this many times its search radius.
const RECOVERY_REACH: f32 = 2.0;

/// The world as a crowd's walkers feel it.
#[derive(Clone, Copy)]
pub(super) struct Terrain<'a> {
    pub world: &'a World,
    pub layers: u32,
}

impl Terrain<'_> {
    fn grid(&self) -> Grid {
        self.world.grid()
    }

    /// Whether no surface faces one who goes from one position to another. So the way out of a crate is clear.
    fn is_way_clear(&self, from: Vec3, to: Vec3) -> bool {
        let [from, to] = [from, to].map(|position| Vec3::from(self.grid().to_world(RecastPoint(position.into()))));
        let ray = Ray { origin: from.into(), direction: (to - from).into(), max_distance: from.distance(to) };
        let options = QueryOptions { layer_mask: self.layers, cull_back_faces: true, ..QueryOptions::DEFAULT };
        let mut blocked: [bool; 1] = [false];
        // A ray of no length is refused, and nothing blocks it.
        self.world.occluded(&[ray], &options, &mut blocked).ok();
        !blocked[0]
    }

    /// Clamps up to `N` walkers in one batch. The ground counts if it is within half a walker's height of the navmesh.
    pub fn put_feet_down<const N: usize>(&self, members: &mut [Member]) -> Result<()> {
        let grid: Grid = self.grid();
        let lifted =
            |member: &Member, lift: f32| grid.to_world(RecastPoint((member.position() + Vec3::Y * lift).into()));
        let waists: ArrayVec<[f32; 3], N> =
            members.iter().map(|member| lifted(member, member.traits.height / 2.0)).collect();
        let tallest: f32 = members.iter().map(|member| member.traits.height).fold(0.0, f32::max);
        let mut hits: [Hit; N] = [Hit::MISS; N];
        let options = QueryOptions { layer_mask: self.layers, ..QueryOptions::DEFAULT };
        self.world.clamp(&waists, 0.0, tallest / grid.scale, &options, &mut hits[..members.len()])?;
        for (member, hit) in members.iter_mut().zip(&hits) {
            let is_in_reach: bool = hit.distance * grid.scale <= member.traits.height;
            let stands: bool = match member.footing {
                Footing::Navmesh => true,
                Footing::Link(crossing) => crossing.progress == 0.0,
                Footing::Lost => {
                    member.feet.ground = None;
                    continue;
                }
            };
            member.feet = if is_in_reach && stands {
                Feet { position: hit.position, normal: hit.normal, ground: Some((hit.object, hit.triangle)) }
            } else {
                Feet { position: lifted(member, 0.0), normal: grid.up_axis.vector().into(), ground: None }
            };
        }
        Ok(())
    }
}

impl Member {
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
    pub fn find_footing(&mut self, graph: &Graph, terrain: Terrain<'_>) {
        let (position, terms) = (self.position(), &self.itinerary.terms);
        let waist: Vec3 = Vec3::Y * (self.traits.height / 2.0);
        let within = |height: f32| {
            let (center, radius) = (RecastPoint(position.into()), RECOVERY_REACH * terms.range.radius);
            let mut nearest = Nearest::new(Vicinity { center, radius, height, underfoot: graph.tolerances.climb });
            nearest.search(graph, |polygon, area| {
                let place: Place = graph.closest_place(polygon, self.place.point);
                terms.excluded_areas >> area & 1 == 0
                    && (place.point == self.place.point
                        || terrain.is_way_clear(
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
