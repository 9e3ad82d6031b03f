//! Cuts a tile mesh out of the sources over a tile. A job owns all that it reads, so it runs under no lock.

use std::sync::Arc;

use glam::{DVec3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::mesh_in_tile::{MeshInTile, clip};
use super::tile_mesh::StaticPart;
use super::{BuildSource, Grid, RecastRect, Role, Tile, TileMesh, TileVolume, TileWater, Version};
use crate::error::{Error, Result};
use crate::mesh::{Interior, Mesh};
use crate::profiler;
use crate::shape::{Corners, Shape, with_shape};
use crate::util::overdraft::{check_memory, fallibly};

/// Triangles in one tile mesh. Its vertices then fit Recast's signed 32-bit indices.
pub(crate) const MAX_TILE_TRIANGLES: usize = 1 << 27;
/// A triangle that reaches more cells than this past the tile is clipped: Recast divides polygons in f32.
const MAX_OVERHANG_CELLS: f64 = 65536.0;
/// So is one that overhangs and rises more cells than this, which would use up Recast's 13 bits of height.
const MAX_RISE_CELLS: f64 = 512.0;

pub(crate) struct CutJob {
    pub(super) grid: Grid,
    pub(super) tile: Tile,
    /// The origin of the mesh.
    pub(super) frame: Tile,
    pub(super) version: Version,
    pub(super) static_version: Version,
    /// An earlier mesh with the same static part. With one, `sources` holds only the movable objects.
    pub(super) earlier: Option<Arc<TileMesh>>,
    pub(super) sources: Vec<BuildSource>,
}

impl CutJob {
    pub fn run(self) -> Result<TileMesh> {
        let _zone = profiler::zone(c"Underfoot tile mesh");
        fallibly(|| self.cut())
    }

    fn cut(mut self) -> Result<TileMesh> {
        self.sources.sort_unstable_by_key(BuildSource::order);
        let (fixed, movable) = self.sources.split_at(self.sources.partition_point(|source| !source.movable));
        let mut cutter = Cutter {
            grid: self.grid,
            tile: self.tile,
            rect: self.grid.bordered(self.tile.counted_from(self.frame)),
            cut: TileMesh { origin: self.frame, ..TileMesh::empty(self.version) },
            candidates: Vec::new(),
            vertices: FxHashMap::default(),
        };
        if let Some(earlier) = &self.earlier {
            cutter.copy_static_part(earlier);
        } else {
            fixed.iter().try_for_each(|source| cutter.add_object(source))?;
            cutter.cut.static_part = StaticPart {
                version: self.static_version,
                vertex_count: cutter.cut.positions.len(),
                triangle_count: cutter.cut.triangles.len(),
                backdrop_count: 2 * fixed.iter().filter(|source| source.is_backdrop()).count(),
            };
        }
        movable.iter().try_for_each(|source| cutter.add_object(source))?;
        Ok(cutter.finish())
    }
}

struct Cutter {
    grid: Grid,
    tile: Tile,
    rect: RecastRect,
    cut: TileMesh,
    candidates: Vec<(u32, Corners)>,
    /// From the current mesh's vertex indices to the tile's.
    vertices: FxHashMap<u32, i32>,
}

impl Cutter {
    fn copy_static_part(&mut self, earlier: &TileMesh) {
        let part = earlier.static_part;
        self.cut.static_part = part;
        self.cut.water.clone_from(&earlier.water);
        self.cut.volumes.extend(earlier.volumes.iter().filter(|volume| !volume.movable).cloned());
        let static_ends = earlier.object_ends.iter().take_while(|ends| ends[0] as usize <= part.triangle_count);
        self.cut.object_ends.extend(static_ends);
        // The movable objects will most likely need the room that they had.
        self.cut.positions.reserve_exact(earlier.positions.len());
        self.cut.triangles.reserve_exact(earlier.triangles.len());
        self.cut.areas.reserve_exact(earlier.areas.len());
        self.cut.is_solid.reserve_exact(earlier.is_solid.len());
        self.cut.positions.extend_from_slice(&earlier.positions[..part.vertex_count]);
        self.cut.triangles.extend_from_slice(&earlier.triangles[..part.triangle_count]);
        self.cut.areas.extend_from_slice(&earlier.areas[..part.triangle_count]);
        self.cut.is_solid.extend_from_slice(&earlier.is_solid[..part.triangle_count]);
    }

    /// Also notes where its part of the arrays ends.
    fn add_object(&mut self, source: &BuildSource) -> Result<()> {
        let (triangles, vertices) = (self.cut.triangles.len(), self.cut.positions.len());
        self.add(source)?;
        if self.cut.triangles.len() > triangles {
            self.cut.object_ends.push([self.cut.triangles.len() as u32, self.cut.positions.len() as u32]);
        } else {
            // Clipping can leave a vertex and no triangle, which must not count as the next object's.
            self.cut.positions.truncate(vertices);
        }
        check_memory()
    }

    fn add(&mut self, source: &BuildSource) -> Result<()> {
        let Some(mesh) = source.mesh.as_deref() else {
            self.add_water(source);
            return Ok(());
        };
        let transform = self.grid.pose_to_recast(source.as_posed(), self.cut.origin);
        let in_tile = MeshInTile { mesh, transform, rect: self.rect };
        let mut candidates = std::mem::take(&mut self.candidates);
        in_tile.candidates(&mut candidates);
        check_memory()?;
        if self.cut.triangles.len() + candidates.len() > MAX_TILE_TRIANGLES {
            let Tile { x, y } = self.tile;
            return Err(Error::limit(format!("tile ({x}, {y}) is past the limit of {MAX_TILE_TRIANGLES} triangles")));
        }
        let is_mirrored: bool = in_tile.is_mirrored();
        let winding = if is_mirrored { [0, 2, 1] } else { [0, 1, 2] };
        let is_solid = |triangle: u32| is_in_closed_solid(mesh, triangle, source.role);
        if matches!(source.role, Role::Geometry(Interior::Whole) | Role::AreaVolume) {
            let placed = candidates
                .iter()
                .filter(|&&(triangle, _)| !is_solid(triangle))
                .map(|&(_, corners)| in_tile.place(corners));
            let shown = placed.filter(|corners| in_tile.shows(corners)).map(|corners| winding.map(|at| corners[at]));
            self.cut.volumes.extend(TileVolume::new(source, shown, transform));
        }
        if source.role == Role::AreaVolume {
            candidates.clear();
        }
        // A new table, as clearing a terrain's would cost its size again for every pebble.
        self.vertices = FxHashMap::with_capacity_and_hasher(candidates.len(), Default::default());
        self.cut.triangles.reserve(candidates.len());
        for &(triangle, corners) in &candidates {
            let corners = in_tile.place(corners);
            if !in_tile.shows(&corners) {
                continue;
            }
            let (area, is_solid) = (mesh.area_of(triangle, source.area), is_solid(triangle));
            if self.needs_clipping(&corners) {
                // A cell to spare, so that rounding leaves no gap at the border's edge.
                let margin = f64::from(self.grid.cell_size);
                self.add_fan(
                    &clip(winding.map(|at| corners[at]), self.rect.min - margin, self.rect.max + margin),
                    area,
                    is_solid,
                );
                continue;
            }
            let indices = with_shape!(mesh.shape(), shape => shape.vertex_indices(triangle));
            let [a, b, c] = corners;
            let (second, third) = ((indices[1], b), (indices[2], c));
            let (second, third) = if is_mirrored { (third, second) } else { (second, third) };
            let triangle: [i32; 3] = [self.vertex((indices[0], a)), self.vertex(second), self.vertex(third)];
            self.cut.push(triangle, area, is_solid);
        }
        self.candidates = candidates;
        Ok(())
    }

    /// The tile's index for a vertex of the current mesh.
    #[inline(always)]
    fn vertex(&mut self, (index, position): (u32, DVec3)) -> i32 {
        *self.vertices.entry(index).or_insert_with(|| push_position(&mut self.cut.positions, position))
    }

    #[inline(always)]
    fn needs_clipping(&self, &[a, b, c]: &[DVec3; 3]) -> bool {
        let cell = f64::from(self.grid.cell_size);
        // It touches the tile, so a small one neither rises nor reaches far.
        if ((b - a).abs() + (c - a).abs()).element_sum() < MAX_RISE_CELLS / 2.0 * cell {
            return false;
        }
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let overhang = (self.rect.min - low.xz()).max(high.xz() - self.rect.max).max_element();
        overhang > MAX_OVERHANG_CELLS * cell || (high.y - low.y > MAX_RISE_CELLS * cell && overhang > cell)
    }

    fn add_water(&mut self, source: &BuildSource) {
        let footprint = source.footprint_in(self.grid, self.cut.origin);
        let [min, max] = [footprint.min, footprint.max].map(|corner| corner.clamp(self.rect.min, self.rect.max));
        let level = self.grid.length_to_recast(source.bounds.min[self.grid.up_axis.index()]);
        let corners = [(min.x, min.y), (min.x, max.y), (max.x, max.y), (max.x, min.y)];
        self.add_fan(&corners.map(|(x, z)| DVec3::new(x, level.into(), z)), source.area, false);
        let (min, max) = (min.as_vec2().into(), max.as_vec2().into());
        self.cut.water.push(TileWater { min, max, level, area: source.area, reserved: [0; 3] });
    }

    fn add_fan(&mut self, polygon: &[DVec3], area: u8, is_solid: bool) {
        let first = self.cut.positions.len() as i32;
        for &corner in polygon {
            let index = push_position(&mut self.cut.positions, corner);
            if index >= first + 2 {
                self.cut.push([first, index - 1, index], area, is_solid);
            }
        }
    }

    fn finish(self) -> TileMesh {
        let Self { mut cut, rect: RecastRect { min, max }, .. } = self;
        let (low, high) = cut.positions.iter().fold((f32::INFINITY, f32::NEG_INFINITY), |(low, high), &[_, y, _]| {
            (if y < low { y } else { low }, if y > high { y } else { high })
        });
        cut.bounds = [[min.x as f32, low, min.y as f32], [max.x as f32, high, max.y as f32]];
        cut.volumes.sort_unstable_by_key(|volume| volume.id);
        cut.positions.shrink_to_fit();
        cut.triangles.shrink_to_fit();
        cut.areas.shrink_to_fit();
        cut.is_solid.shrink_to_fit();
        cut.object_ends.shrink_to_fit();
        cut
    }
}

/// A round capsule is solid whatever its object says.
#[inline(always)]
fn is_in_closed_solid(mesh: &Mesh, triangle: u32, role: Role) -> bool {
    matches!(role, Role::Geometry(interior) if interior != Interior::Hollow || mesh.round_size().is_some())
        && mesh.closed_parts().is_some_and(|parts| parts.has(triangle))
}

fn push_position(positions: &mut Vec<[f32; 3]>, position: DVec3) -> i32 {
    // Adding zero turns -0 into 0, so that equal geometry has equal bytes.
    positions.push((position.as_vec3() + Vec3::ZERO).into());
    positions.len() as i32 - 1
}
