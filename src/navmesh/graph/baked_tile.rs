//! What the graph works out from one tile's bytes alone: its regions, its polygons' bounds and their heights.
//! All are in the tile's own frame.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use super::relief::Slopes;
use crate::navmesh::tile::{Across, Sections, TileData};
use crate::tiles::Tile;

/// How many polygons in a row share one box, so that a point in a large tile need not be compared with them all.
pub(super) const GROUP: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    const EMPTY: Self = Self { min: Vec3::MAX, max: Vec3::MIN };

    fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// How far outside the box a point is, along each axis.
    #[inline(always)]
    pub fn gap(&self, point: Vec3) -> Vec3 {
        (self.min - point).max(point - self.max).max(Vec3::ZERO)
    }
}

/// Polygons are numbered anew here, region by region. A region is a connected set of a tile's polygons of one area.
pub(super) struct BakedTile {
    pub tile: Tile,
    pub data: Arc<TileData>,
    /// Each polygon's number in the bytes.
    pub stored_index: Box<[u16]>,
    /// Each polygon's region.
    pub regions: Box<[u16]>,
    /// Each region's first polygon, and then the count of polygons.
    region_starts: Box<[u16]>,
    pub bounds: Arc<[Bounds]>,
    /// None for a tile with two groups or fewer.
    pub group_bounds: Box<[Bounds]>,
    pub slopes: Slopes,
}

impl BakedTile {
    pub fn new(tile: Tile, data: Arc<TileData>) -> Self {
        let sections: Sections<'_> = data.sections();
        let stored = sections.ground_polygons();
        let (mut order, mut regions, mut region_starts) = (Vec::<u16>::new(), Vec::<u16>::new(), vec![0_u16]);
        let mut is_listed: Vec<bool> = vec![false; stored.len()];
        for first in 0..stored.len() {
            if std::mem::replace(&mut is_listed[first], true) {
                continue;
            }
            order.push(first as u16);
            while let Some(&polygon) = order.get(regions.len()) {
                regions.push(region_starts.len() as u16 - 1);
                for (_, across) in sections.edges(polygon.into()) {
                    if let Across::Polygon(next) = across
                        && stored[next].area() == stored[first].area()
                        && !std::mem::replace(&mut is_listed[next], true)
                    {
                        order.push(next as u16);
                    }
                }
            }
            // Recast's own order keeps neighbours close together, which keeps the groups' boxes small.
            order[region_starts[region_starts.len() - 1].into()..].sort_unstable();
            region_starts.push(order.len() as u16);
        }
        let bounds_of = |&polygon: &u16| {
            let outline = sections.edges(polygon.into()).map(|([corner, _], _)| corner);
            let points = sections.detail_triangles(polygon.into()).flat_map(|(corners, _)| corners).chain(outline);
            points.map(Vec3::from).fold(Bounds::EMPTY, |all, point| all.union(Bounds { min: point, max: point }))
        };
        let bounds: Arc<[Bounds]> = order.iter().map(bounds_of).collect();
        let group_bounds = bounds.chunks(GROUP).map(|group| group.iter().copied().fold(Bounds::EMPTY, Bounds::union));
        Self {
            tile,
            slopes: Slopes::new(&sections, &order, &bounds),
            group_bounds: if bounds.len() > 2 * GROUP { group_bounds.collect() } else { Box::default() },
            stored_index: order.into(),
            regions: regions.into(),
            region_starts: region_starts.into(),
            bounds,
            data,
        }
    }

    /// The origin of its own frame.
    pub fn frame(&self) -> Tile {
        self.tile.counted_from(self.data.tile())
    }

    pub fn region_count(&self) -> u16 {
        self.region_starts.len() as u16 - 1
    }

    pub fn polygons_of(&self, region: u16) -> Range<u16> {
        self.region_starts[usize::from(region)]..self.region_starts[usize::from(region) + 1]
    }

    /// The height of a polygon's detail at a point that is in the polygon, or on its outline.
    #[inline]
    pub fn height(&self, polygon: u16, point: DVec2) -> f32 {
        let Bounds { min, max } = self.bounds[usize::from(polygon)];
        if min.y == max.y { min.y } else { self.detail_height(polygon, point).unwrap_or((min.y + max.y) / 2.0) }
    }

    fn detail_height(&self, polygon: u16, point: DVec2) -> Option<f32> {
        let (sections, stored) = (self.data.sections(), usize::from(self.stored_index[usize::from(polygon)]));
        let from_corner: DVec2 = point - self.bounds[usize::from(polygon)].min.xz().as_dvec2();
        let likely = self.slopes.triangles_at(polygon, from_corner.as_vec2());
        height_among(likely.map(|index| sections.detail_triangle(stored, index).0), point)
            .or_else(|| height_among(sections.detail_triangles(stored).map(|(corners, _)| corners), point))
    }

    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + self.data.memory_bytes()
            + size_of::<u16>() * (2 * self.regions.len() + self.region_starts.len())
            + self.slopes.memory_bytes()
            + size_of::<Bounds>() * (self.bounds.len() + self.group_bounds.len())
    }
}

/// Uses the triangle that the point is least outside of, since rounding can leave it in none.
#[inline(always)]
fn height_among(triangles: impl Iterator<Item = [[f32; 3]; 3]>, point: DVec2) -> Option<f32> {
    let mut best: Option<(f64, f64)> = None;
    for corners in triangles {
        let corners: [DVec3; 3] = corners.map(|corner| Vec3::from(corner).as_dvec3());
        let [a, b, c] = corners.map(|corner| corner.xz() - point);
        let weights = DVec3::new(c.perp_dot(b), a.perp_dot(c), b.perp_dot(a));
        let total: f64 = weights.element_sum();
        if total == 0.0 {
            continue;
        }
        let weights: DVec3 = weights / total;
        let inside: DVec3 = weights.max(DVec3::ZERO);
        let height = || inside.dot(corners.map(|corner| corner.y).into()) / inside.element_sum();
        if weights.min_element() >= 0.0 {
            return Some(height() as f32);
        }
        // Weights alone would favour a large triangle over a nearer sliver, which may be at quite another height.
        let sides = DVec3::new(b.distance_squared(c), c.distance_squared(a), a.distance_squared(b));
        let outside: DVec3 = (weights - inside) * total;
        let gap: f64 = (outside * outside / sides).max_element();
        if best.is_none_or(|(least, _)| gap < least) {
            best = Some((gap, height()));
        }
    }
    best.map(|(_, height)| height as f32)
}
