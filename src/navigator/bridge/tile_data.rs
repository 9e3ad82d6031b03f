//! The bytes of a Detour tile.
//!
//! Tiles for 32-bit and 64-bit polygon refs differ only in the size of their link array, which is all zeros until the
//! tile joins a navmesh. So a tile is kept without that array, and gets one of either size when it is written out.

use std::mem::offset_of;
use std::slice;

use super::tile_layout::{Header, RecastLink, Sections, WALKABLE_FLAG};
use super::{PolygonMesh, memory};
use crate::error::{Error, ErrorKind, Result};
use crate::tiles::{RecastPoint, Tile};

/// Vertices that the height detail adds to one tile. Detour counts them in 16 bits.
pub(crate) const MAX_DETAIL_VERTICES: usize = 65_535;

/// What a tile is made of, in Recast space.
pub(crate) struct TileParts<'a> {
    pub tile: Tile,
    pub polygons: &'a PolygonMesh,
    pub links: &'a [RecastLink],
    pub bounds: [RecastPoint; 2],
    /// Height, radius and climb.
    pub agent: [f32; 3],
    pub cell_size: f32,
}

/// Detour's `dtNavMeshCreateParams`.
#[repr(C)]
struct Parameters {
    vertices: *const [u16; 3],
    vertex_count: i32,
    polygons: *const u16,
    flags: *const u16,
    areas: *const u8,
    polygon_count: i32,
    max_corners: i32,
    detail_parts: *const [u32; 4],
    detail_vertices: *const [f32; 3],
    detail_vertex_count: i32,
    detail_triangles: *const [u8; 4],
    detail_triangle_count: i32,
    link_ends: *const [[f32; 3]; 2],
    link_radii: *const f32,
    link_flags: *const u16,
    link_areas: *const u8,
    link_directions: *const u8,
    link_ids: *const u32,
    link_count: i32,
    user_id: u32,
    tile: Tile,
    layer: i32,
    bounds: [RecastPoint; 2],
    agent: [f32; 3],
    cell_size: f32,
    cell_height: f32,
    build_tree: bool,
}

unsafe extern "C" {
    fn underfoot_tile_create(parameters: *mut Parameters, parameters_size: usize, size: *mut i32) -> *mut u8;
}

/// A tile with no link array. Words keep the alignment that its structs need.
#[derive(Debug, PartialEq)]
pub(crate) struct TileData(pub(super) Box<[u32]>);

impl TileData {
    /// There must be polygons.
    pub fn new(parts: &TileParts<'_>) -> Result<Self> {
        let polygons = parts.polygons;
        if polygons.detail.vertices.len() - polygons.corner_count() > MAX_DETAIL_VERTICES {
            return Err(Error::limit(format!(
                "its height detail has more than {MAX_DETAIL_VERTICES} vertices: raise detail_max_error"
            )));
        }
        let mut words = create(parts).ok_or_else(|| Error::new(ErrorKind::Internal, "Detour refused its polygons"))?;
        let header: Header = bytemuck::pod_read_unaligned(bytemuck::cast_slice(&words[..size_of::<Header>() / 4]));
        let links_start = header.links_offset() / 4;
        words.drain(links_start..links_start + header.link_bytes(64) / 4);
        words[offset_of!(Header, link_count) / 4] += header.missing_links(&words[..links_start]);
        // Detour takes vertices only on a grid of 16 bits, so it got none and they go in now.
        for (stored, &vertex) in words[size_of::<Header>() / 4..].chunks_exact_mut(3).zip(&polygons.vertices) {
            stored.copy_from_slice(&vertex.map(f32::to_bits));
        }
        let data = Self(words.into());
        debug_assert_eq!(data.check(), Ok(()));
        Ok(data)
    }

    /// The size of the tile for polygon refs of this many bits.
    pub fn size(&self, ref_bits: u32) -> usize {
        self.bytes().len() + self.header().link_bytes(ref_bits)
    }

    /// Fills `bytes`, which has the tile's `size`.
    pub fn write(&self, ref_bits: u32, bytes: &mut [u8]) {
        let (head, tail) = self.bytes().split_at(self.header().links_offset());
        let tail_start = head.len() + self.header().link_bytes(ref_bits);
        bytes[..head.len()].copy_from_slice(head);
        bytes[head.len()..tail_start].fill(0);
        bytes[tail_start..].copy_from_slice(tail);
    }

    /// Off-mesh links included.
    pub fn polygon_count(&self) -> usize {
        self.header().polygon_count as usize
    }

    pub fn memory_bytes(&self) -> usize {
        self.bytes().len()
    }

    /// Visits each triangle of the height detail, with its polygon's area and which of its sides are on the outline.
    pub fn for_each_triangle(&self, mut visit: impl FnMut([RecastPoint; 3], u8, [bool; 3])) {
        let sections: Sections<'_> = self.sections();
        for (index, polygon) in sections.ground_polygons().iter().enumerate() {
            for (corners, on_outline) in sections.detail_triangles(index) {
                visit(corners.map(RecastPoint), polygon.area(), on_outline);
            }
        }
    }

    pub fn sections(&self) -> Sections<'_> {
        Sections::new(self.bytes())
    }

    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }

    fn header(&self) -> &Header {
        bytemuck::from_bytes(&self.bytes()[..size_of::<Header>()])
    }
}

/// The tile as Detour lays it out for 64-bit refs.
fn create(&TileParts { tile, polygons, links, bounds, agent, cell_size }: &TileParts<'_>) -> Option<Vec<u32>> {
    let (detail, vertices) = (&polygons.detail, vec![[0; 3]; polygons.vertices.len()]);
    assert_eq!(detail.parts.len(), polygons.areas.len());
    let flags = vec![WALKABLE_FLAG; polygons.areas.len().max(links.len())];
    let (ends, radii): (Vec<_>, Vec<_>) = links.iter().map(|link| (link.ends, link.radius)).unzip();
    let (areas, directions): (Vec<_>, Vec<_>) = links.iter().map(|link| (link.area as u8, link.two_way as u8)).unzip();
    let ids: Vec<_> = links.iter().map(|link| link.id).collect();
    let mut parameters = Parameters {
        vertices: vertices.as_ptr(),
        vertex_count: polygons.vertices.len() as i32,
        polygons: polygons.indices.as_ptr(),
        flags: flags.as_ptr(),
        areas: polygons.areas.as_ptr(),
        polygon_count: polygons.areas.len() as i32,
        max_corners: polygons.max_corners as i32,
        detail_parts: detail.parts.as_ptr(),
        detail_vertices: detail.vertices.as_ptr(),
        detail_vertex_count: detail.vertices.len() as i32,
        detail_triangles: detail.triangles.as_ptr(),
        detail_triangle_count: detail.triangles.len() as i32,
        link_ends: ends.as_ptr(),
        link_radii: radii.as_ptr(),
        link_flags: flags.as_ptr(),
        link_areas: areas.as_ptr(),
        link_directions: directions.as_ptr(),
        link_ids: ids.as_ptr(),
        link_count: links.len() as i32,
        user_id: 0,
        tile,
        layer: 0,
        bounds,
        agent,
        cell_size,
        // It only places the vertices, which are then replaced.
        cell_height: 1.0,
        build_tree: true,
    };
    memory::connect();
    let mut size = 0;
    // SAFETY: each array has the count beside it. The result is `size` bytes from our allocator, in whole words.
    unsafe {
        let bytes = underfoot_tile_create(&mut parameters, size_of::<Parameters>(), &mut size);
        (!bytes.is_null()).then(|| {
            let words = slice::from_raw_parts(bytes.cast::<u32>(), size as usize / 4).to_vec();
            memory::release(bytes);
            words
        })
    }
}
