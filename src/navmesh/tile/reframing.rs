//! Takes a tile from one frame to another.

use bytemuck::cast_slice_mut;
use glam::{DVec2, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::TileData;
use super::layout::{Header, RecastLink, Sections, StoredConnection};
use crate::tiles::{RecastPoint, Tile};

/// Moves the points of one tile. Those on a seam stay exactly on it, whatever the rounding in either frame.
#[derive(Clone, Copy)]
pub(crate) struct Reframing {
    pub offset: DVec2,
    /// The tile's low and high corners, each twice over.
    before: [Vec4; 2],
    after: [Vec4; 2],
}

impl Reframing {
    /// Takes the tile's column and row as each frame counts them.
    pub fn new(from: Tile, to: Tile, tile_width: f64) -> Self {
        let corner =
            |Tile { x, y }: Tile, step: f64| ((DVec2::new(x.into(), y.into()) + step) * tile_width).as_vec2().xyxy();
        let [before, after] = [from, to].map(|tile| [corner(tile, 0.0), corner(tile, 1.0)]);
        Self { offset: to.corner_in(from, tile_width), before, after }
    }

    #[inline(always)]
    pub fn moves_nothing(&self) -> bool {
        self.offset == DVec2::ZERO
    }

    /// Two points in plan. It has no branch, since seams come in no order.
    #[inline(always)]
    pub fn pair(&self, first: Vec2, second: Vec2) -> [Vec2; 2] {
        let step = |point: Vec2| (point.as_dvec2() + self.offset).as_vec2();
        let (points, moved) = (Vec4::from((first, second)), Vec4::from((step(first), step(second))));
        let moved: Vec4 = Vec4::select(points.cmpeq(self.before[0]), self.after[0], moved);
        let moved: Vec4 = Vec4::select(points.cmpeq(self.before[1]), self.after[1], moved);
        [moved.xy(), moved.zw()]
    }

    #[inline(always)]
    pub fn plan(&self, point: Vec2) -> Vec2 {
        self.pair(point, point)[0]
    }

    #[inline(always)]
    pub fn point(&self, point: Vec3) -> Vec3 {
        let Vec2 { x, y: z } = self.plan(point.xz());
        Vec3::new(x, point.y, z)
    }
}

impl RecastLink {
    /// `offset` is in x and z.
    pub fn moved(self, offset: DVec2) -> Self {
        let [ends, other_ends] =
            [self.ends, self.other_ends].map(|ends| ends.map(|end| RecastPoint(end).moved(offset).0));
        Self { ends, other_ends, ..self }
    }
}

impl TileData {
    /// A copy in the frame that gives the tile this column and row. `None` if it is in that frame.
    pub fn moved_to(&self, tile: Tile, tile_width: f64) -> Option<Self> {
        if self.tile() == tile {
            return None;
        }
        let (reframing, sections) = (Reframing::new(self.tile(), tile, tile_width), self.sections());
        let moved = |point: &[f32; 3]| -> [f32; 3] { reframing.point((*point).into()).into() };
        let mut header = Header { bounds: sections.header.bounds.each_ref().map(moved), ..*sections.header };
        cast_slice_mut(&mut header.identity[2..4]).copy_from_slice(&[tile.x, tile.y]);
        let [vertices, detail_vertices]: [Vec<[f32; 3]>; 2] =
            [sections.vertices, sections.detail_vertices].map(|points| points.iter().map(moved).collect());
        let link = |link: &StoredConnection| StoredConnection { ends: link.ends.each_ref().map(moved), ..*link };
        Some(Self::new(&Sections {
            header: &header,
            vertices: &vertices,
            detail_vertices: &detail_vertices,
            connections: &sections.connections.iter().map(link).collect::<Vec<StoredConnection>>(),
            ..sections
        }))
    }
}
