//! Lists of a navmesh's links, islands and welded triangles.

use super::debug::write_list;
use super::navigator::uf_navigator;
use super::pointers::{Handle, output, output_array};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::error::{Error, ErrorKind};
use crate::navmesh::{NavmeshIsland, NavmeshLink, WeldedMesh};
use crate::util::overdraft::fallibly;

/// An off-mesh link of yours, or a drop or a jump.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_navmesh_link {
    /// The segment that it leads from, in world space. Both points are the same for a link with no width.
    pub start: [uf_vec3; 2],
    /// The segment that it leads to. Each point is opposite the same one of `start`.
    pub end: [uf_vec3; 2],
    /// Your id, or UF_DROP_LINK or UF_JUMP_LINK.
    pub id: u32,
    /// Its own cost, or 0 if its length counts.
    pub cost: f32,
    /// For costs and filters.
    pub area: u8,
    /// Whether it leads only from its start to its end.
    pub one_way: bool,
    /// Whether both ends have navmesh, and it does not exclude the agent.
    pub joined: bool,
    /// Whether it is switched on.
    pub enabled: bool,
}

impl From<NavmeshLink> for uf_navmesh_link {
    fn from(NavmeshLink { id, start, end, cost, area, one_way, joined, enabled }: NavmeshLink) -> Self {
        let [start, end] = [start, end].map(|segment| segment.map(Into::into));
        Self { start, end, id, cost: cost.unwrap_or(0.0), area, one_way, joined, enabled }
    }
}

/// A part of a navmesh in which every place leads to every other: on foot, or by links that any agent may take both ways.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_navmesh_island {
    /// A point that is well inside it, in world space.
    pub position: uf_vec3,
    /// The low corner of the box round it.
    pub min: uf_vec3,
    /// The high corner.
    pub max: uf_vec3,
    /// Its size in plan, in square world units.
    pub surface: f32,
    /// How many polygons it has.
    pub polygons: u32,
    /// Whether a link leads from it to another island.
    pub has_exit: bool,
    /// Whether one leads to it from another.
    pub has_entry: bool,
    /// Always 0.
    pub reserved: [u8; 2],
}

impl From<NavmeshIsland> for uf_navmesh_island {
    fn from(NavmeshIsland { position, min, max, surface, polygons, has_exit, has_entry }: NavmeshIsland) -> Self {
        let [position, min, max] = [position, min, max].map(Into::into);
        Self { position, min, max, surface, polygons, has_exit, has_entry, reserved: [0; 2] }
    }
}

/// Lists your links as you gave them, by id, and then an agent's drops and jumps, where they meet its navmesh.
///
/// `count` is always set to how many there are. If that is past `capacity`, `links` holds the first of them and the
/// status is UF_ERROR_BUFFER_TOO_SMALL. It allocates, and takes time by the size of the navmesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_links(
    navigator: *const uf_navigator,
    agent: u32,
    links: *mut uf_navmesh_link,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        write_list((links, "links"), capacity, count, || uf_navigator::get(navigator, "navigator")?.list_links(agent))
    }
}

/// Lists the islands of an agent's navmesh, the largest first. Otherwise it is as uf_navigator_get_links.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_islands(
    navigator: *const uf_navigator,
    agent: u32,
    islands: *mut uf_navmesh_island,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe {
        write_list((islands, "islands"), capacity, count, || {
            uf_navigator::get(navigator, "navigator")?.list_islands(agent)
        })
    }
}

/// Gives an agent's whole navmesh as one mesh in world space, with no T-junctions: two triangles share an edge, with both
/// its vertices, exactly where one leads to the other. That is what another engine's navmesh needs.
///
/// `indices` gets three for each triangle, counter-clockwise from above, and `areas` gets one. Both counts are always set.
/// If either is past its capacity, nothing is written and the status is UF_ERROR_BUFFER_TOO_SMALL. It allocates, and takes
/// time by the size of the navmesh. Off-mesh links are not in it: uf_navigator_get_links gives those.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_welded_mesh(
    navigator: *const uf_navigator,
    agent: u32,
    positions: *mut uf_vec3,
    position_capacity: usize,
    position_count: *mut usize,
    indices: *mut u32,
    areas: *mut u8,
    triangle_capacity: usize,
    triangle_count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let position_count = output(position_count, "position_count")?.write(0);
        let triangle_count = output(triangle_count, "triangle_count")?.write(0);
        let mut positions = output_array(positions, position_capacity, "positions")?;
        let mut indices = output_array(indices.cast::<[u32; 3]>(), triangle_capacity, "indices")?;
        let mut areas = output_array(areas, triangle_capacity, "areas")?;
        let mesh: WeldedMesh = fallibly(|| uf_navigator::get(navigator, "navigator")?.welded_mesh(agent))?;
        (*position_count, *triangle_count) = (mesh.positions.len(), mesh.triangles.len());
        if *position_count > position_capacity || *triangle_count > triangle_capacity {
            return Err(Error::new(ErrorKind::BufferTooSmall, "the welded mesh is larger than the buffers' capacity"));
        }
        positions.slots().zip(mesh.positions).for_each(|(mut place, position)| place.set(position.into()));
        indices.slots().zip(mesh.triangles).for_each(|(mut place, triangle)| place.set(triangle));
        areas.slots().zip(mesh.areas).for_each(|(mut place, area)| place.set(area));
        Ok(())
    })
}
