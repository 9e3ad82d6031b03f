//! The navmesh's nearest place to a position.

use glam::{DVec2, Vec3, Vec3Swizzles};

use super::baked_tile::{Bounds, GROUP};
use super::joined_tile::JoinedTile;
use super::link_end::LinkEnd;
use super::parts::{Place, PolygonRef, closest_in_polygon};
use super::snapshot::{BLOCK_SLOTS, BLOCK_WIDTH, Graph};
use crate::tiles::{RecastPoint, Tile};
use crate::util::bits::set_bits;
use crate::util::maths::SameBits;

/// Up to this many tiles away, each tile is looked up. Further out, the blocks that exist are gone through instead.
const NEAR_RINGS: i32 = 2;

/// The upright cylinder round a position in which to look for navmesh. Each polygon is judged by its point that is
/// nearest in plan.
#[derive(Clone, Copy)]
pub(crate) struct Vicinity {
    pub center: RecastPoint,
    pub radius: f32,
    /// How far it reaches up, and how far down.
    pub height: f32,
    /// A polygon straight under or over the centre counts as this much nearer.
    pub underfoot: f32,
}

/// The best place so far.
pub(crate) struct Nearest {
    vicinity: Vicinity,
    pub place: Option<Place>,
    distance_squared: f64,
    /// Settles a tie, so that the answer does not depend on the order of the slots.
    tile: Tile,
}

impl Nearest {
    pub fn new(vicinity: Vicinity) -> Self {
        Self { vicinity, place: None, distance_squared: f64::INFINITY, tile: Tile::default() }
    }

    /// Takes a polygon's nearest point, if that is in the cylinder and the nearest so far.
    #[inline]
    pub fn consider(&mut self, graph: &Graph, polygon: PolygonRef) {
        let Vicinity { center, radius, height, underfoot } = self.vicinity;
        let (tile, wanted) = (graph.tile(polygon.slot), center.plan());
        let point: DVec2 = closest_in_polygon(tile.sides(polygon.index), wanted);
        let in_plan: f64 = point.distance_squared(wanted);
        if in_plan > self.distance_squared || in_plan > f64::from(radius).squared() {
            return;
        }
        let rise: f32 = (tile.height(polygon.index, point) - center.0[1]).abs();
        let counted_rise: f32 = if in_plan == 0.0 { (rise - underfoot).fmax(0.0) } else { rise };
        let distance_squared: f64 = in_plan + f64::from(counted_rise).squared();
        if rise <= height && (distance_squared, tile.position) < (self.distance_squared, self.tile) {
            (self.distance_squared, self.tile) = (distance_squared, tile.position);
            self.place = Some(Place { polygon, point });
        }
    }

    /// How far away in plan a better place could be.
    fn radius(&self) -> f64 {
        self.distance_squared.sqrt().fmin(self.vicinity.radius.into())
    }

    /// The box and `center` are in a tile's own frame, where they may be `slack` nearer than in the graph's.
    #[inline(always)]
    fn may_improve(&self, bounds: &Bounds, center: Vec3, slack: Vec3) -> bool {
        let gap: Vec3 = (bounds.gap(center) - slack).max(Vec3::ZERO);
        // The margin covers the rounding of these f32 sums.
        let (in_plan, rise) = (gap.xz().length_squared() * 0.999, (gap.y - self.vicinity.underfoot).fmax(0.0));
        (in_plan <= self.vicinity.radius * self.vicinity.radius)
            & (gap.y <= self.vicinity.height)
            & (f64::from(in_plan + rise * rise * 0.999) <= self.distance_squared)
    }

    /// Considers every polygon that could be nearer and that `accepts` lets through. It is also given the area.
    pub fn search(&mut self, graph: &Graph, mut accepts: impl FnMut(PolygonRef, u8) -> bool) {
        let (center, width) = (self.vicinity.center.plan(), graph.tolerances.tile_width);
        let rounding: f64 = graph.tolerances.rounding(center);
        let home: Tile = graph.tolerances.tile_at(center);
        let within: DVec2 = center - graph.tolerances.corner_of(home);
        let to_border: f64 = within.min(width - within).min_element();
        let distance_to = |first: Tile, width: f64| {
            let low: DVec2 = graph.tolerances.corner_of(first);
            (low - center).max(center - low - width).max(DVec2::ZERO).length() - rounding
        };
        for ring in 0..=NEAR_RINGS {
            for y in -ring..=ring {
                for x in (-ring..=ring).filter(|x| x.abs().max(y.abs()) == ring) {
                    let tile = Tile { x: home.x + x, y: home.y + y };
                    if (ring == 0 || distance_to(tile, width) <= self.radius())
                        && let Some((slot, joined)) = graph.find(tile)
                    {
                        self.search_tile(graph, slot, joined, &mut accepts);
                    }
                }
            }
            if self.distance_squared == 0.0 || self.radius() < to_border + f64::from(ring) * width - rounding {
                return;
            }
        }
        // Each pass takes the blocks in one band of distance, and finds where the next band starts.
        let block_width: f64 = width * f64::from(BLOCK_WIDTH);
        let mut band: std::ops::Range<f64> = f64::NEG_INFINITY..0.0;
        while band.start <= self.radius() && band.start < f64::INFINITY {
            let mut next: f64 = f64::INFINITY;
            for (&block, &first) in graph.blocks.iter() {
                let distance: f64 =
                    distance_to(Tile { x: block.x * BLOCK_WIDTH, y: block.y * BLOCK_WIDTH }, block_width);
                if distance >= band.end {
                    next = next.fmin(distance);
                } else if distance >= band.start && distance <= self.radius() {
                    for slot in first..first + BLOCK_SLOTS {
                        if let Some(joined) = &graph.slots[slot]
                            && distance_to(joined.position, width) <= self.radius()
                        {
                            self.search_tile(graph, slot, joined, &mut accepts);
                        }
                    }
                }
            }
            band = next..(next + block_width / 2.0).next_up();
        }
    }

    #[inline]
    fn search_tile(
        &mut self,
        graph: &Graph,
        slot: u32,
        tile: &JoinedTile,
        accepts: &mut impl FnMut(PolygonRef, u8) -> bool,
    ) {
        let (plan, offset) = (self.vicinity.center.plan(), tile.reframing.offset);
        let center = Vec3::new((plan.x - offset.x) as f32, self.vicinity.center.0[1], (plan.y - offset.y) as f32);
        let rounding: f64 = graph.tolerances.rounding(plan.abs() + offset.abs() + graph.tolerances.tile_width);
        let slack: Vec3 = if offset == DVec2::ZERO { Vec3::ZERO } else { Vec3::new(1.0, 0.0, 1.0) * rounding as f32 };
        // The polygons whose boxes are under or over the centre go first, since one of them usually settles it.
        for is_underfoot in [true, false] {
            for (group, boxes) in tile.bounds.chunks(GROUP).enumerate() {
                if tile.bounds.len() > 2 * GROUP && !self.may_improve(&tile.baked.group_bounds[group], center, slack) {
                    continue;
                }
                let is_over = |Bounds { min, max }: &Bounds| {
                    (min.x <= center.x) & (center.x <= max.x) & (min.z <= center.z) & (center.z <= max.z)
                };
                let chosen =
                    boxes.iter().rfold(0_u32, |mask, bounds| mask << 1 | u32::from(is_over(bounds) == is_underfoot));
                for member in set_bits::<GROUP>(chosen) {
                    let polygon = PolygonRef { slot, index: (group * GROUP + member) as u16 };
                    if self.may_improve(&boxes[member], center, slack) && accepts(polygon, tile.area(polygon.index)) {
                        self.consider(graph, polygon);
                        if self.distance_squared == 0.0 {
                            return;
                        }
                    }
                }
            }
        }
    }
}

impl RecastPoint {
    #[inline(always)]
    pub(crate) fn plan(self) -> DVec2 {
        DVec2::new(self.0[0].into(), self.0[2].into())
    }
}

impl Graph {
    /// The nearest place on a polygon whose area has its bit set in `open_areas`.
    pub fn nearest(&self, vicinity: Vicinity, open_areas: u64) -> Option<Place> {
        let mut nearest = Nearest::new(vicinity);
        nearest.search(self, |_, area| open_areas >> area & 1 != 0);
        nearest.place
    }

    /// The ends of links in the tiles that a square round a point touches. `radius` is less than a tile.
    pub fn links_round(&self, center: DVec2, radius: f64) -> impl Iterator<Item = &LinkEnd> {
        let [low, high] = [-radius, radius].map(|offset| self.tolerances.tile_at(center + offset));
        let tiles = (low.x..=high.x).flat_map(move |x| (low.y..=high.y).filter_map(move |y| self.find(Tile { x, y })));
        tiles.flat_map(|(_, tile)| tile.links.iter())
    }
}
