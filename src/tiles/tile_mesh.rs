//! The snapshot of one tile's geometry.

use glam::DVec2;

use super::{Grid, RecastPoint, RecastRect, Tile, TileVolume, Version};

/// The part of a body of water that lies in a tile and its border, in Recast space.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
#[non_exhaustive]
pub struct TileWater {
    /// The lowest x and z.
    pub min: [f32; 2],
    /// The highest x and z.
    pub max: [f32; 2],
    /// The y of the surface.
    pub level: f32,
    /// The area of the surface, 0 to 63.
    pub area: u8,
    pub(super) reserved: [u8; 3],
}

/// The triangles over one tile and its border, in Recast space. It never changes, and outlives edits and the world.
///
/// Static objects come first, by id; then water surfaces, by id; then movable objects, by id. An object's triangles
/// keep their mesh's order.
#[derive(Debug)]
pub struct TileMesh {
    pub(super) positions: Vec<[f32; 3]>,
    pub(super) triangles: Vec<[i32; 3]>,
    pub(super) areas: Vec<u8>,
    /// For each triangle, whether it is a face of something closed and solid. Only the navigator reads them.
    pub(super) is_solid: Vec<bool>,
    pub(super) water: Vec<TileWater>,
    /// By id. Only the navigator reads them.
    pub(super) volumes: Vec<TileVolume>,
    /// For each object and body of water with a triangle here: the counts of triangles and of vertices up to its end.
    pub(super) object_ends: Vec<[u32; 2]>,
    pub(super) bounds: [[f32; 3]; 2],
    pub(super) origin: Tile,
    pub(super) version: Version,
    pub(super) static_part: StaticPart,
}

/// The start of a tile mesh's arrays: everything but the movable objects.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct StaticPart {
    pub version: Version,
    pub vertex_count: usize,
    pub triangle_count: usize,
    /// Triangles of unbounded water, which alone leave a tile empty.
    pub backdrop_count: usize,
}

impl TileMesh {
    pub(crate) fn empty(version: Version) -> Self {
        Self {
            positions: Vec::new(),
            triangles: Vec::new(),
            areas: Vec::new(),
            is_solid: Vec::new(),
            water: Vec::new(),
            volumes: Vec::new(),
            object_ends: Vec::new(),
            bounds: [[0.0; 3]; 2],
            origin: Tile::FIRST_ORIGIN,
            version,
            static_part: StaticPart::default(),
        }
    }

    /// A copy for the host, in another frame.
    pub(crate) fn moved(&self, grid: Grid, tile: Tile, origin: Tile) -> Self {
        let offset: DVec2 = self.origin.corner_in(origin, grid.tile_width());
        let moved = |&point: &[f32; 3]| RecastPoint(point).moved(offset).0;
        let RecastRect { min, max } = grid.bordered(tile.counted_from(origin));
        let mut copy = Self {
            positions: self.positions.iter().map(moved).collect(),
            triangles: self.triangles.clone(),
            areas: self.areas.clone(),
            water: self.water.clone(),
            bounds: [[min.x as f32, self.bounds[0][1], min.y as f32], [max.x as f32, self.bounds[1][1], max.y as f32]],
            origin,
            static_part: self.static_part,
            ..Self::empty(self.version)
        };
        for corner in copy.water.iter_mut().flat_map(|water| [&mut water.min, &mut water.max]) {
            let [x, _, z] = moved(&[corner[0], 0.0, corner[1]]);
            *corner = [x, z];
        }
        copy
    }

    #[inline(always)]
    pub(super) fn push(&mut self, triangle: [i32; 3], area: u8, is_solid: bool) {
        self.triangles.push(triangle);
        self.areas.push(area);
        self.is_solid.push(is_solid);
    }

    /// The vertices.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Three indices into [`positions`](Self::positions) for each triangle, counter-clockwise from the front.
    pub fn triangles(&self) -> &[[i32; 3]] {
        &self.triangles
    }

    /// One area for each triangle. No slope test has been applied.
    pub fn areas(&self) -> &[u8] {
        &self.areas
    }

    /// The water in the tile, by id. Each surface is also among the triangles.
    pub fn water(&self) -> &[TileWater] {
        &self.water
    }

    /// The low corner: x and z of the tile's border, y of the lowest vertex.
    pub fn bounds_min(&self) -> [f32; 3] {
        self.bounds[0]
    }

    /// The high corner: x and z of the tile's border, y of the highest vertex.
    pub fn bounds_max(&self) -> [f32; 3] {
        self.bounds[1]
    }

    /// The tile whose low corner its positions count from: the world's origin when it was handed out.
    pub fn origin(&self) -> Tile {
        self.origin
    }

    /// Two meshes of one tile with the same version have the same content, apart from their origins.
    pub fn version(&self) -> Version {
        self.version
    }

    /// The bytes that this snapshot holds.
    pub fn memory_bytes(&self) -> usize {
        size_of::<Self>()
            + size_of_val(self.positions())
            + size_of_val(self.triangles())
            + size_of_val(self.areas())
            + self.is_solid.len()
            + size_of_val(self.water())
            + size_of_val(self.object_ends.as_slice())
            + self.volumes.iter().map(|volume| size_of_val(volume) + size_of_val(&volume.triangles[..])).sum::<usize>()
    }

    /// How many triangles come before those of the movable objects.
    #[cfg(any(test, feature = "navigator"))]
    pub(crate) fn static_triangle_count(&self) -> usize {
        self.static_part.triangle_count
    }

    /// Two meshes of one tile with the same static version have the same static triangles and water.
    pub(crate) fn static_version(&self) -> Version {
        self.static_part.version
    }

    pub(super) fn is_empty(&self) -> bool {
        self.triangles.len() == self.static_part.backdrop_count
    }
}

#[cfg(feature = "navigator")]
impl TileMesh {
    pub(crate) fn corners(&self, triangle: usize) -> [[f32; 3]; 3] {
        self.triangles[triangle].map(|vertex| self.positions[vertex as usize])
    }

    /// The static triangles without those of water, which has two for each surface.
    pub(crate) fn static_object_triangles(&self) -> std::ops::Range<usize> {
        0..self.static_part.triangle_count - 2 * self.water.len()
    }

    pub(crate) fn movable_triangles(&self) -> std::ops::Range<usize> {
        self.static_part.triangle_count..self.triangles.len()
    }

    pub(crate) fn has_movable_objects(&self) -> bool {
        !self.movable_triangles().is_empty() || self.volumes.iter().any(|volume| volume.movable)
    }

    pub(crate) fn solid_flags(&self) -> &[bool] {
        &self.is_solid
    }

    /// The faces of all that is closed and solid. Over a point inside, more of them face up than down.
    pub(crate) fn solid_faces(&self) -> impl Iterator<Item = [[f32; 3]; 3]> {
        (0..self.is_solid.len()).filter(|&triangle| self.is_solid[triangle]).map(|triangle| self.corners(triangle))
    }

    pub(crate) fn volumes(&self) -> &[TileVolume] {
        &self.volumes
    }
}
