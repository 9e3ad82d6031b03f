//! Godot's shapes and meshes as the library's. Nodes that share a resource share its mesh.

use std::sync::Arc;

use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::{
    ArrayMesh, BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D,
    HeightMapShape3D, Mesh as GodotMesh, SphereShape3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use underfoot::{Diagonal, GridRect, Mesh, MeshOptions};

use crate::convert::{options, to_points, turned_over};
use crate::errors::{Problem, Result};
use crate::inbox::{Connection, Inbox};

const ROUND_SEGMENTS: u32 = 24;
/// How far an endless plane reaches from its origin, in metres.
const BOUNDARY_REACH: f32 = 128.0;

struct Entry {
    resource: Gd<Resource>,
    /// `None` if the resource has no triangles.
    mesh: Result<Option<Arc<Mesh>>>,
    users: usize,
    _changes: Connection,
}

pub struct Meshes {
    entries: FxHashMap<InstanceId, Entry>,
    inbox: Inbox,
}

impl Meshes {
    pub fn new(inbox: Inbox) -> Self {
        Self { entries: FxHashMap::default(), inbox }
    }

    /// Each call needs a `release`.
    pub fn hold(&mut self, resource: &Gd<Resource>) {
        let entry = self.entries.entry(resource.instance_id_unchecked()).or_insert_with(|| Entry {
            resource: resource.clone(),
            mesh: convert(resource),
            users: 0,
            _changes: self.inbox.listen(resource.clone().upcast(), "changed"),
        });
        entry.users += 1;
    }

    pub fn release(&mut self, resource: InstanceId) {
        if let Some(entry) = self.entries.get_mut(&resource) {
            entry.users -= 1;
            if entry.users == 0 {
                self.entries.remove(&resource);
            }
        }
    }

    pub fn get(&self, resource: InstanceId) -> Result<Option<&Arc<Mesh>>> {
        match self.entries.get(&resource).map(|entry| &entry.mesh) {
            Some(Err(Problem(cause))) => Err(cause.into()),
            Some(Ok(mesh)) => Ok(mesh.as_ref()),
            None => Ok(None),
        }
    }

    /// Converts a resource again, and gives whether it is one of these.
    pub fn renew(&mut self, resource: InstanceId) -> bool {
        self.entries.get_mut(&resource).map(|entry| entry.mesh = convert(&entry.resource)).is_some()
    }
}

fn convert(resource: &Gd<Resource>) -> Result<Option<Arc<Mesh>>> {
    let plain = MeshOptions::default();
    let mesh: Option<Mesh> = match_class! { resource.clone(),
        mesh @ GodotMesh => from_surfaces(&mesh)?,
        shape @ BoxShape3D => Some(Mesh::cuboid((shape.get_size() / 2.0).to_array(), &plain)?),
        shape @ SphereShape3D => Some(Mesh::capsule(shape.get_radius(), 0.0, ROUND_SEGMENTS, &plain)?),
        shape @ CapsuleShape3D => {
            let half_height: f32 = (shape.get_height() / 2.0 - shape.get_radius()).max(0.0);
            Some(Mesh::capsule(shape.get_radius(), half_height, ROUND_SEGMENTS, &plain)?)
        },
        shape @ CylinderShape3D => {
            Some(Mesh::cylinder(shape.get_radius(), shape.get_height() / 2.0, ROUND_SEGMENTS, &plain)?)
        },
        shape @ ConvexPolygonShape3D => match to_points(&shape.get_points()) {
            points if points.is_empty() => None,
            points => Some(Mesh::convex_hull(&points, &plain)?),
        },
        shape @ ConcavePolygonShape3D => {
            let corners: Vec<[f32; 3]> = to_points(&shape.get_faces());
            let indices: Vec<u32> = (0..corners.len() as u32).collect();
            from_triangles(corners, &indices)?
        },
        shape @ HeightMapShape3D => Some(from_heights(&shape)?),
        shape @ WorldBoundaryShape3D => from_plane(shape.get_plane())?,
        _ => None,
    };
    Ok(mesh.map(Arc::new))
}

/// Where the mesh of a resource lies in the resource's own space. A height map is centred, and a heightfield is not.
pub fn offset_of(resource: &Gd<Resource>) -> Vector3 {
    resource.clone().try_cast::<HeightMapShape3D>().map_or(Vector3::ZERO, |shape| {
        Vector3::new((shape.get_map_width() - 1) as f32, 0.0, (shape.get_map_depth() - 1) as f32) / -2.0
    })
}

fn from_triangles(positions: Vec<[f32; 3]>, indices: &[u32]) -> Result<Option<Mesh>> {
    let triangles: Vec<[u32; 3]> = indices.as_chunks().0.iter().copied().map(turned_over).collect();
    Ok((!triangles.is_empty()).then(|| Mesh::new(positions, triangles, &Default::default())).transpose()?)
}

fn from_surfaces(mesh: &Gd<GodotMesh>) -> Result<Option<Mesh>> {
    let (mut positions, mut indices) = (Vec::<[f32; 3]>::new(), Vec::<u32>::new());
    let array_mesh: Option<Gd<ArrayMesh>> = mesh.clone().try_cast().ok();
    for surface in 0..mesh.get_surface_count() {
        if array_mesh.as_ref().is_some_and(|mesh| mesh.surface_get_primitive_type(surface) != PrimitiveType::TRIANGLES)
        {
            continue;
        }
        let arrays: VarArray = mesh.surface_get_arrays(surface);
        let array = |kind: ArrayType| arrays.get(kind.ord() as usize).unwrap_or_default();
        let vertices: PackedVector3Array = array(ArrayType::VERTEX).try_to().unwrap_or_default();
        let listed: PackedInt32Array = array(ArrayType::INDEX).try_to().unwrap_or_default();
        let first = positions.len() as u32;
        positions.extend(to_points(&vertices));
        match listed.as_slice() {
            [] => indices.extend(first..positions.len() as u32),
            listed => indices.extend(listed.iter().map(|&index| first.saturating_add(index as u32))),
        }
        indices.truncate(indices.len() / 3 * 3);
    }
    from_triangles(positions, &indices)
}

/// A height that is not a number makes holes of the cells round it.
fn from_heights(shape: &Gd<HeightMapShape3D>) -> Result<Mesh> {
    let (columns, rows, samples) =
        (shape.get_map_width() as usize, shape.get_map_depth() as usize, shape.get_map_data());
    let samples: &[f32] = samples.as_slice();
    let heights: Vec<f32> = samples.iter().map(|&height| if height.is_nan() { 0.0 } else { height }).collect();
    let cut = options(|options: &mut MeshOptions| options.diagonal = Diagonal::Anti);
    let mesh: Mesh = Mesh::heightfield(&heights, columns, rows, [1.0; 2], &cut)?;
    if !samples.iter().any(|height| height.is_nan()) {
        return Ok(mesh);
    }
    let cells = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| row * columns + column));
    let is_hole = |first: usize| [0, 1, columns, columns + 1].iter().any(|step| samples[first + step].is_nan());
    let all = GridRect { column: 0, row: 0, columns: columns as u32 - 1, rows: rows as u32 - 1 };
    Ok(mesh.with_holes(all, &cells.map(is_hole).collect::<Vec<bool>>())?)
}

fn from_plane(plane: Plane) -> Result<Option<Mesh>> {
    let Some(normal) = plane.normal.try_normalized() else { return Ok(None) };
    let along: Vector3 = normal.cross(Vector3::BACK).try_normalized().unwrap_or(Vector3::RIGHT) * BOUNDARY_REACH;
    let (center, across) = (normal * plane.d, along.cross(normal));
    let corners = [along + across, across - along, -along - across, along - across];
    from_triangles(corners.map(|corner| (center + corner).to_array()).into(), &[0, 1, 2, 0, 2, 3])
}
