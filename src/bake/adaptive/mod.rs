//! The default baker. Its cells are a fifth of the agent's radius, and its heights are not rounded at all.
//!
//! It keeps each row of cells as runs, so open ground costs by the row and only walls and steps cost by the cell.
//! The stages, in order, are `rasterize`, `merge`, `joins`, `gaps`, `paint`, `erosion`, `islands`, `trapezoids`, `simplify`,
//! `refine`, `convex` and `detail`.

mod convex;
mod detail;
mod erosion;
mod field;
mod gaps;
mod ground;
mod islands;
mod joins;
mod merge;
mod mesh;
mod outlines;
mod paint;
mod polygons;
mod rasterize;
mod refine;
mod row;
mod settings;
mod simplify;
mod span;
mod trapezoids;
mod triangle;
mod walls;

#[cfg(test)]
mod tests;

use std::ops::Range;

use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use self::erosion::{Run, Runs};
pub(super) use self::field::FieldStages;
use self::field::{Field, Overlay};
pub(crate) use self::settings::AdaptiveSettings;
use self::span::{Line, Material, Span};
use self::triangle::Triangle;
use super::polygon_mesh::PolygonMesh;
use super::volumes::Volumes;
use crate::error::Result;
use crate::tiles::{Grid, Tile, TileMesh};
use crate::util::overdraft::check_memory;

pub(super) struct AdaptiveBake<'a> {
    pub tile: Tile,
    pub grid: Grid,
    pub settings: &'a AdaptiveSettings,
    pub mesh: &'a TileMesh,
}

impl AdaptiveBake<'_> {
    /// `earlier` is from a mesh of this tile with the same static part.
    pub fn field(&self, earlier: Option<FieldStages>) -> Result<FieldStages> {
        let overlay = Overlay {
            movable: self.triangles(self.mesh.movable_triangles()),
            water: &self.water(),
            volumes: self.volumes(),
        };
        match earlier {
            Some(mut stages) => stages.update(overlay, self.settings).map(|()| stages),
            None => FieldStages::new(self.triangles(self.mesh.static_object_triangles()), overlay, self.settings),
        }
    }

    /// Gives them in Recast space.
    pub fn polygons(&self, FieldStages { finished: field, .. }: &FieldStages) -> Result<PolygonMesh> {
        let settings = self.settings;
        let mut mesh = trapezoids::triangulate(field, &self.runs(field)?, settings);
        check_memory()?;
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

    /// Where the agent's middle can be.
    fn runs(&self, field: &Field) -> Result<Runs> {
        let (settings, mut runs) = (self.settings, erosion::erode(field, self.settings));
        check_memory()?;
        let corner: DVec2 = self.tile_position() * f64::from(settings.size) - f64::from(settings.border);
        runs.keep_islands(settings, |first_runs| {
            let in_the_air = |&Run { z, strip, start, end }: &Run| {
                let x: i32 = start.midpoint(end - 1);
                // Off the cell's middle, where the seams of a level on a grid are.
                let plan: DVec2 = (corner + DVec2::new(f64::from(x) + 0.437, f64::from(z) + 0.571)) * settings.cell;
                let height: f32 = field.rows[z as usize].height(strip, x) + settings.headroom / 2.0;
                DVec3::new(plan.x, height.into(), plan.y)
            };
            islands::are_in_solids(first_runs.iter().map(in_the_air), self.mesh.solid_faces())
        });
        check_memory().map(|()| runs)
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

    fn triangles(&self, indices: Range<usize>) -> Vec<Triangle> {
        let (mesh, to_field) = (self.mesh, self.to_field());
        let mut triangles = Vec::with_capacity(indices.len());
        let prepare =
            |index: usize| Triangle::new(mesh.corners(index).map(to_field), mesh.areas()[index], self.settings);
        triangles.extend(indices.filter_map(prepare));
        triangles
    }

    fn water(&self) -> Vec<(Range<i32>, Span)> {
        let cells = |corner: [f32; 2], rounding: f64| {
            let cells = self.to_field()([corner[0], 0.0, corner[1]]).xz() + rounding;
            cells.to_array().map(|coordinate| (coordinate as i32).clamp(0, self.settings.width()))
        };
        let surfaces = self.mesh.water().iter().map(|water| {
            let ([start, first_row], [end, end_row]) = (cells(water.min, 0.001), cells(water.max, 0.999));
            let sheet = Span::sheet(start, end, Line::level(water.level), self.settings.climb, water.area);
            let feet = Line::level(water.level - self.settings.swim_depth);
            (first_row..end_row, Span { material: Material::WaterSurface, top: feet, ..sheet })
        });
        surfaces.filter(|(_, span)| span.start < span.end).collect()
    }

    fn volumes(&self) -> Volumes {
        let volumes = self.mesh.volumes().iter();
        let settings = self.settings;
        Volumes::new(volumes, self.to_field(), settings.width(), [settings.cell as f32, settings.climb])
    }
}
