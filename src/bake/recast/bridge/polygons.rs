//! Recast's regions, outlines and convex polygons.

use std::ffi::c_void;
use std::{ptr, slice};

use super::Surface;
use super::surface::SurfaceView;
use crate::bake::polygon_mesh::{DetailMesh, MAX_TILE_VERTICES, Neighbour, PolygonMesh};
use crate::error::{Error, ErrorKind, Result};
use crate::log;
use crate::tiles::Tile;

/// Regions in one tile before they are merged, and unbroken stretches of walkable voxels in its rows.
pub(crate) const MAX_REGIONS: usize = 32_000;
/// Vertices in the outline of one region. Recast's time to cut it up grows with their cube.
pub(crate) const MAX_OUTLINE_VERTICES: i32 = 1024;
/// Ends a polygon that has fewer than the most corners, and stands for the neighbour beyond a wall.
const NO_INDEX: u16 = u16::MAX;
/// Marks a polygon's neighbour as being in the next tile.
const NEXT_TILE: u16 = 0x8000;

/// How a surface becomes polygons. Lengths are in cells.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct Outlining {
    /// 0 is watershed, 1 monotone and 2 layers.
    pub partition: i32,
    /// At least 1.
    pub border: i32,
    pub min_region_area: i32,
    pub merge_region_area: i32,
    /// 0 for no limit. Its square fits an int.
    pub max_edge_length: i32,
    /// 3 to 6.
    pub max_corners: i32,
    pub max_edge_error: f32,
}

#[repr(C)]
struct Limits {
    outline_vertices: i32,
    tile_vertices: i32,
}

#[repr(C)]
struct PolygonsView {
    vertices: *const [u16; 3],
    polygons: *const u16,
    regions: *const u16,
    areas: *const u8,
    vertex_count: i32,
    polygon_count: i32,
}

unsafe extern "C" {
    fn underfoot_polygons_create() -> *mut c_void;
    fn underfoot_polygons_destroy(polygons: *mut c_void);
    fn underfoot_polygons_build(
        polygons: *mut c_void,
        surface: *const SurfaceView,
        outlining: *const Outlining,
        limits: *const Limits,
        log: unsafe extern "C" fn(*const Tile, *const u8, usize),
        user: *const Tile,
        view: *mut PolygonsView,
    ) -> i32;
}

/// The polygons of one tile.
#[derive(Default)]
pub(crate) struct Polygons {
    /// In cells, from the corner of the tile without its border.
    vertices: Vec<[u16; 3]>,
    /// For each polygon, `max_corners` vertices and then as many neighbours.
    indices: Vec<u16>,
    areas: Vec<u8>,
    max_corners: usize,
    regions: Vec<u16>,
}

pub(crate) struct Polygon {
    /// Convex, and counter-clockwise from above.
    pub corners: arrayvec::ArrayVec<[u16; 3], 6>,
    /// The region of the spans under it, or 0 if they have several.
    pub region: u16,
}

impl Polygons {
    /// Also gives each span its region. `tile` is for Recast's messages.
    pub fn new(surface: &mut Surface, outlining: &Outlining, tile: Tile) -> Result<Self> {
        let (polygons, is_whole) = Self::attempt(surface, outlining, tile)?;
        if is_whole {
            return Ok(polygons);
        }
        // Other regions have other outlines, and one of the other ways nearly always gives whole ones.
        for partition in (0..3).filter(|&partition| partition != outlining.partition) {
            let mut copy = surface.clone();
            if let Ok((polygons, true)) = Self::attempt(&mut copy, &Outlining { partition, ..*outlining }, tile) {
                *surface = copy;
                return Ok(polygons);
            }
        }
        let Tile { x, y } = tile;
        let message = format_args!("tile ({x}, {y}): Recast left a crack in the navmesh: lower edge_max_error");
        log::emit(log::Level::Warning, message);
        Ok(polygons)
    }

    /// Also gives whether all the polygons that should join do.
    fn attempt(surface: &mut Surface, outlining: &Outlining, tile: Tile) -> Result<(Self, bool)> {
        let too_many_regions = || Error::limit(format!("it has more than {MAX_REGIONS} regions: lower tile_size"));
        match surface.walkable_count() {
            0 => return Ok((Self::default(), true)),
            count if count > MAX_REGIONS && surface.run_count() > MAX_REGIONS => return Err(too_many_regions()),
            _ => {}
        }
        let limits = Limits { outline_vertices: MAX_OUTLINE_VERTICES, tile_vertices: MAX_TILE_VERTICES as i32 };
        let (vertices, polygons, regions, areas) = (ptr::null(), ptr::null(), ptr::null(), ptr::null());
        let mut view = PolygonsView { vertices, polygons, regions, areas, vertex_count: 0, polygon_count: 0 };
        // SAFETY: the surface is a whole field, and the view's arrays are copied before their owner goes.
        unsafe {
            let owner = underfoot_polygons_create();
            let outcome = underfoot_polygons_build(owner, &surface.view(), outlining, &limits, relay, &tile, &mut view);
            let result = match outcome {
                0 | 5 => Ok((Self::copied(&view, outlining.max_corners as usize), outcome == 0)),
                1 => Err(too_many_regions()),
                2 => Err(Error::limit(format!(
                    "a region's outline is too long or has more than {MAX_OUTLINE_VERTICES} vertices: lower tile_size"
                ))),
                3 => Err(Error::limit(format!(
                    "its polygons have more than {MAX_TILE_VERTICES} vertices: lower tile_size"
                ))),
                _ => Err(Error::new(ErrorKind::Internal, "Recast could not make polygons of it, and logged why")),
            };
            underfoot_polygons_destroy(owner);
            result
        }
    }

    pub fn with_detail(self, detail: DetailMesh) -> PolygonMesh {
        let mut mesh = PolygonMesh { detail, ..PolygonMesh::default() };
        mesh.vertices.extend(self.vertices.iter().map(|vertex| vertex.map(f32::from)));
        let beyond = |&index: &u16| match index {
            NO_INDEX => Neighbour::Wall,
            NEXT_TILE.. => Neighbour::Tile(index & 3),
            _ => Neighbour::Polygon(index),
        };
        for (index, &area) in self.areas.iter().enumerate() {
            let (corners, neighbours) = self.indices[index * 2 * self.max_corners..].split_at(self.max_corners);
            let corners = corners.iter().copied().take_while(|&vertex| vertex != NO_INDEX);
            mesh.add_polygon(corners.zip(neighbours.iter().map(beyond)).collect(), area);
        }
        mesh
    }

    pub fn iter(&self) -> impl Iterator<Item = Polygon> {
        self.regions.iter().enumerate().map(|(index, &region)| {
            let indices = self.indices[index * 2 * self.max_corners..][..self.max_corners].iter();
            let used = indices.take_while(|&&vertex| vertex != NO_INDEX);
            Polygon { corners: used.map(|&vertex| self.vertices[usize::from(vertex)]).collect(), region }
        })
    }

    unsafe fn copied(view: &PolygonsView, max_corners: usize) -> Self {
        let count = view.polygon_count as usize;
        // SAFETY: a finished mesh has arrays of these lengths, none of them NULL.
        unsafe {
            Self {
                vertices: slice::from_raw_parts(view.vertices, view.vertex_count as usize).to_vec(),
                indices: slice::from_raw_parts(view.polygons, count * 2 * max_corners).to_vec(),
                areas: slice::from_raw_parts(view.areas, count).to_vec(),
                regions: slice::from_raw_parts(view.regions, count).to_vec(),
                max_corners,
            }
        }
    }
}

unsafe extern "C" fn relay(tile: *const Tile, text: *const u8, length: usize) {
    // SAFETY: the bridge hands back our tile, with a message of that length.
    let (Tile { x, y }, text) = unsafe { (*tile, String::from_utf8_lossy(slice::from_raw_parts(text, length))) };
    // Recast also announces that it has grown an array, which is no news to a host.
    if !text.contains("Expanding max contours") {
        log::emit(log::Level::Warning, format_args!("tile ({x}, {y}): Recast: {text}"));
    }
}
