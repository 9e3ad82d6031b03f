//! The default baker. Its cells are a fifth of the agent's radius, and its heights are not rounded at all.
//!
//! It keeps each row of cells as runs, so open ground costs by the row and only walls and steps cost by the cell.
//! The stages, in order, are `rasterize`, `merge`, `joins`, `gaps`, `paint`, `erosion`, `trapezoids`, `simplify`,
//! `refine`, `convex` and `detail`.

mod convex;
mod detail;
mod erosion;
mod field;
mod gaps;
mod ground;
mod joins;
mod merge;
mod mesh;
mod paint;
mod polygons;
mod rasterize;
mod refine;
mod row;
mod settings;
mod simplify;
mod span;
mod trapezoids;

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use self::field::{Field, FieldStages, Overlay};
use self::rasterize::Rasterizer;
pub(in crate::navigator) use self::settings::AdaptiveSettings;
use self::span::{Line, Material, Span};
use super::volumes::Volumes;
use crate::error::Result;
use crate::navigator::bridge::PolygonMesh;
use crate::tiles::{Grid, Tile, TileMesh};

/// All that a tile's static objects and water decide.
pub(crate) struct StaticField(FieldStages);

impl StaticField {
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>() + self.0.memory_bytes()
    }
}

pub(super) struct AdaptiveBake<'a> {
    pub tile: Tile,
    pub grid: Grid,
    pub settings: &'a AdaptiveSettings,
    pub mesh: &'a TileMesh,
}

impl AdaptiveBake<'_> {
    pub fn static_field(&self) -> Result<StaticField> {
        let water = self.water();
        let overlay = Overlay { movable: self.rasterizer(0..0), water: &water, volumes: self.volumes(false) };
        FieldStages::new(self.rasterizer(self.mesh.static_object_triangles()), overlay, self.settings).map(StaticField)
    }

    /// Adds the movable objects, and gives the polygons in Recast space.
    pub fn finish(&self, StaticField(stages): &StaticField) -> Result<PolygonMesh> {
        let movable = self.rasterizer(self.mesh.movable_triangles());
        if movable.is_empty() && !self.mesh.volumes().iter().any(|volume| volume.movable) {
            return self.polygons(&stages.finished);
        }
        let overlay = Overlay { movable, water: &self.water(), volumes: self.volumes(true) };
        self.polygons(&stages.with(overlay, self.settings)?.finished)
    }

    /// Whether a triangle is near enough to the tile to matter.
    pub fn sees(&self, corners: [[f32; 3]; 3]) -> bool {
        let [a, b, c] = corners.map(self.to_field());
        a.max(b).max(c).xz().min_element() >= 0.0 && a.min(b).min(c).xz().max_element() < self.settings.width().into()
    }

    fn polygons(&self, field: &Field) -> Result<PolygonMesh> {
        let settings = self.settings;
        let mut mesh = trapezoids::triangulate(field, &erosion::erode(field, settings), settings);
        simplify::simplify(&mut mesh, settings);
        refine::split_rim(&mut mesh, field, settings);
        let mut polygons = polygons::build(mesh, field, settings)?;
        // Counting in tiles gives both tiles at a seam the same coordinate for it.
        let (tile, width) = (self.tile_position(), self.grid.tile_width());
        polygons.place(|[x, y, z]| {
            let in_tiles = (DVec2::new(x.into(), z.into()) - f64::from(settings.border)) / f64::from(settings.size);
            let plan = ((tile + in_tiles) * width).as_vec2();
            [plan.x, y + 0.0, plan.y]
        });
        Ok(polygons)
    }

    fn tile_position(&self) -> DVec2 {
        DVec2::new(self.tile.x.into(), self.tile.y.into())
    }

    /// From Recast space to cells from the field's corner. Heights stay as they are.
    fn to_field(&self) -> impl Fn([f32; 3]) -> DVec3 + Copy {
        let corner = self.tile_position() * f64::from(self.settings.size) - f64::from(self.settings.border);
        let (scale, corner) = (self.settings.cell.recip(), DVec3::new(corner.x, 0.0, corner.y));
        move |point| Vec3::from(point).as_dvec3() * DVec3::new(scale, 1.0, scale) - corner
    }

    fn rasterizer(&self, range: Range<usize>) -> Rasterizer<'_> {
        let (mesh, to_field) = (self.mesh, self.to_field());
        Rasterizer::new(range.map(|index| (mesh.corners(index).map(to_field), mesh.areas()[index])), self.settings)
    }

    fn water(&self) -> Vec<(Range<i32>, Span)> {
        let cells = |corner: [f32; 2], rounding: f64| {
            let cells = self.to_field()([corner[0], 0.0, corner[1]]).xz() + rounding;
            cells.to_array().map(|coordinate| (coordinate as i32).clamp(0, self.settings.width()))
        };
        let surfaces = self.mesh.water().iter().map(|water| {
            let ([start, first_row], [end, end_row]) = (cells(water.min, 0.001), cells(water.max, 0.999));
            let sheet = Span::sheet(start, end, Line::level(water.level), self.settings.climb, water.area);
            (first_row..end_row, Span { material: Material::WaterSurface, ..sheet })
        });
        surfaces.filter(|(_, span)| span.start < span.end).collect()
    }

    fn volumes(&self, with_movable: bool) -> Volumes {
        let volumes = self.mesh.volumes().iter().filter(|volume| with_movable || !volume.movable);
        let settings = self.settings;
        Volumes::new(volumes, self.to_field(), settings.width(), [settings.cell as f32, settings.climb])
    }
}
