//! The triangles that tiles are made from, fetched a block of cells at a time. All is in Recast space.

use std::ops::{Index, Range};

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::geometry::{Triangle, UpAxis};
use crate::mesh::Interior;
use crate::tiles::{BuildSource, Grid, Polygon, RecastPoint, RecastRect, Role, Tile, TileRect, clip};
use crate::util::maths::SameBits;
use crate::world::World;

/// Cells along a block's side.
const BLOCK_CELLS: i64 = 16;
/// So little of a cell is rounding, not geometry.
const GRAZE: f64 = 1e-3;

pub(super) type Cell = I64Vec2;
pub(super) type FaceId = u32;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Surface,
    /// A face of something closed and solid.
    Closed,
    /// Any other face of an object that is `solid`.
    Open,
    Water,
    Volume,
}

pub(super) struct Face {
    /// Counter-clockwise from the front.
    pub corners: [DVec3; 3],
    pub normal: DVec3,
    /// The lowest and the highest cell that it may be in.
    cells: [Cell; 2],
    pub object: u64,
    pub triangle: u32,
    pub area: u8,
    pub kind: Kind,
    pub is_movable: bool,
}

impl Face {
    pub fn is_geometry(&self) -> bool {
        !matches!(self.kind, Kind::Water | Kind::Volume)
    }

    pub fn heights(&self) -> [f64; 2] {
        let [a, b, c] = self.corners.map(|corner| corner.y);
        [a.fmin(b).fmin(c), a.fmax(b).fmax(c)]
    }

    /// How much it rises along x and along z, together.
    pub fn rise(&self) -> f64 {
        self.normal.xz().abs().element_sum() / self.normal.y.abs()
    }

    pub fn slope_degrees(&self) -> f32 {
        libm::atan2(self.normal.xz().length(), self.normal.y).to_degrees() as f32
    }

    /// Where the vertical line through a point crosses it.
    pub fn height_over(&self, point: DVec2) -> Option<f64> {
        let triangle = Triangle { corners: self.corners, mirrored: false };
        triangle.crossing_over(DVec3::new(point.x, 0.0, point.y), UpAxis::Y).map(|(height, _)| height)
    }

    /// The share of a line at which it crosses.
    pub fn crossing(&self, [from, to]: [DVec3; 2]) -> Option<f64> {
        let share: f64 = (self.corners[0] - from).dot(self.normal) / (to - from).dot(self.normal);
        let (point, [a, b, c]) = (from.lerp(to, share), self.corners);
        let is_inside = |(start, end): (DVec3, DVec3)| (end - start).cross(point - start).dot(self.normal) >= -1e-9;
        ((0.0..=1.0).contains(&share) && [(a, b), (b, c), (c, a)].into_iter().all(is_inside)).then_some(share)
    }
}

pub(super) struct Faces<'a> {
    world: &'a World,
    grid: Grid,
    origin: Tile,
    /// The side of a cell.
    pub cell: f64,
    all: Vec<Face>,
    blocks: FxHashMap<Cell, Range<FaceId>>,
    /// The first fetch that failed. Its block counts as empty until `check` is asked.
    failure: Option<Error>,
}

impl Index<FaceId> for Faces<'_> {
    type Output = Face;

    fn index(&self, id: FaceId) -> &Face {
        &self.all[id as usize]
    }
}

impl<'a> Faces<'a> {
    pub fn new(world: &'a World, origin: Tile, cell: f64) -> Self {
        Self { world, grid: world.grid(), origin, cell, all: Vec::new(), blocks: FxHashMap::default(), failure: None }
    }

    pub fn check(&self) -> Result<()> {
        self.failure.clone().map_or(Ok(()), Err)
    }

    pub fn cell_at(&self, point: DVec2) -> Cell {
        (point / self.cell).floor().as_i64vec2()
    }

    pub fn middle(&self, cell: Cell) -> DVec2 {
        (cell.as_dvec2() + 0.5) * self.cell
    }

    /// All that may be in a cell, and more.
    pub fn near(&mut self, cell: Cell) -> Range<FaceId> {
        let block: Cell = cell.div_euclid(Cell::splat(BLOCK_CELLS));
        if let Some(known) = self.blocks.get(&block) {
            return known.clone();
        }
        let first = self.all.len() as FaceId;
        let corner = |cells: Cell, margin: f64| ((cells * BLOCK_CELLS).as_dvec2() + margin) * self.cell;
        let rect = RecastRect { min: corner(block, -2.0 * GRAZE), max: corner(block + 1, 2.0 * GRAZE) };
        let [min, max] =
            [rect.min, rect.max].map(|at| self.grid.tile_at(RecastPoint([at.x as f32, 0.0, at.y as f32]), self.origin));
        match self.world.sources_in(TileRect { min, max }) {
            Ok(sources) => sources.iter().for_each(|source| self.add(source, rect)),
            Err(cause) => drop(self.failure.get_or_insert(cause)),
        }
        self.blocks.entry(block).or_insert(first..self.all.len() as FaceId).clone()
    }

    /// All that may be between two points in plan. Some come twice.
    pub fn between(&mut self, [from, to]: [DVec2; 2]) -> Vec<FaceId> {
        let [low, high] = [from.min(to), from.max(to)].map(|at| self.cell_at(at).div_euclid(Cell::splat(BLOCK_CELLS)));
        let blocks = (low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |y| Cell::new(x, y)));
        blocks.flat_map(|block| self.near(block * BLOCK_CELLS)).collect()
    }

    fn add(&mut self, source: &BuildSource, rect: RecastRect) {
        source.for_each_triangle_over(self.grid, self.origin, rect, &mut |triangle, corners| {
            // Rounded as in a tile mesh, which decides for a ramp that is right at the limit.
            let corners @ [a, b, c] = corners.map(|corner| corner.as_vec3().as_dvec3());
            let mesh = source.mesh.as_deref();
            let kind: Kind = match (mesh, source.role) {
                (None, _) => Kind::Water,
                (_, Role::AreaVolume) => Kind::Volume,
                (_, Role::Geometry(Interior::Hollow)) => Kind::Surface,
                (Some(mesh), _) if mesh.is_in_closed_part(triangle) => Kind::Closed,
                (_, Role::Geometry(Interior::Whole)) => Kind::Open,
                _ => Kind::Surface,
            };
            // As in the baker, a wall on the line between two cells is in the later one.
            let first: Cell = self.cell_at(a.min(b).min(c).xz() + GRAZE * self.cell);
            let last: Cell = self.cell_at(a.max(b).max(c).xz() - GRAZE * self.cell).max(first);
            let own_area = mesh.filter(|_| kind != Kind::Volume).map(|mesh| mesh.area_of(triangle, source.area));
            self.all.extend((b - a).cross(c - a).try_normalize().map(|normal| Face {
                corners,
                normal,
                cells: [first, last],
                object: source.id,
                triangle,
                area: own_area.unwrap_or(source.area),
                kind,
                is_movable: source.movable,
            }));
        });
    }

    /// The part of a face that is in a cell.
    pub fn part_in(&self, id: FaceId, cell: Cell) -> Polygon {
        let (middle, half): (DVec2, f64) = (self.middle(cell), (0.5 + 2.0 * GRAZE) * self.cell);
        clip(self[id].corners, middle - half, middle + half)
    }

    /// The lowest and the highest that a face is in a cell. A gentle one has just its height in the middle.
    pub fn span_in(&self, id: FaceId, cell: Cell) -> Option<[f32; 2]> {
        let face: &Face = &self[id];
        if (cell.cmplt(face.cells[0]) | cell.cmpgt(face.cells[1])).any() {
            return None;
        }
        let (middle, [a, b, c]) = (self.middle(cell), face.corners.map(|corner| corner.xz()));
        let reaches = |(start, end, other): (DVec2, DVec2, DVec2)| {
            let normal: DVec2 = (end - start).perp();
            let (edge, tip) = (normal.dot(start - middle), normal.dot(other - middle));
            let reach: f64 = normal.abs().element_sum() * (0.5 + GRAZE) * self.cell;
            edge.fmin(tip) <= reach && edge.fmax(tip) >= -reach
        };
        if ![(a, b, c), (b, c, a), (c, a, b)].into_iter().all(reaches) {
            return None;
        }
        if face.rise() <= 2.0 {
            let [low, high] = face.heights();
            let height: f64 = face.corners[0].y - face.normal.xz().dot(middle - a) / face.normal.y;
            return Some([height.clamp(low, high) as f32; 2]);
        }
        let heights = self.part_in(id, cell).into_iter().map(|corner| [corner.y as f32; 2]);
        heights.reduce(|[low, high], [height, _]| [low.fmin(height), high.fmax(height)])
    }

    /// The faces that the vertical line through a point crosses, each with its height there, from the lowest up.
    pub fn crossed_at(&mut self, point: DVec2) -> Vec<(f64, FaceId)> {
        let near: Range<FaceId> = self.near(self.cell_at(point));
        let mut crossed: Vec<(f64, FaceId)> = near.filter_map(|id| Some((self[id].height_over(point)?, id))).collect();
        crossed.sort_by(|a, b| a.0.total_cmp(&b.0));
        crossed
    }

    /// Among such crossings, a face of the volume that gives an area to the ground at a height.
    pub fn volume_over(&self, crossed: &[(f64, FaceId)], area: u8, ground: f64, climb: f32) -> Option<FaceId> {
        let is_candidate = |&&(height, id): &&(f64, FaceId)| {
            self[id].kind == Kind::Volume && self[id].area == area && height >= ground - self.cell
        };
        let over = || crossed.iter().filter(is_candidate);
        let winding = |object: u64| -> f64 {
            over()
                .map(|&(_, id)| &self[id])
                .filter(|face| face.object == object)
                .map(|face| face.normal.y.signum())
                .sum()
        };
        over()
            .find(|&&(height, id)| height <= ground + f64::from(climb) || winding(self[id].object) != 0.0)
            .map(|&(_, id)| id)
    }
}
