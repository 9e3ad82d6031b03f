//! Which nodes are geometry, and what each is made of.

use std::hash::{BuildHasher, Hash};
use std::rc::Rc;

use godot::classes::collision_object_3d::DisableMode;
use godot::classes::{
    AnimatableBody3D, Area3D, Camera3D, CsgShape3D, GridMap, MeshInstance3D, MeshLibrary, PhysicsBody3D, Skeleton3D,
    StaticBody3D, Viewport,
};
use godot::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::meshes::offset_of;
use crate::area::UnderfootArea3D;
use crate::convert::{is, is_disabled};
use crate::navigation::Passage;
use crate::obstacle::UnderfootObstacle3D;
use crate::world::UnderfootWorld3D;

/// Users put a node in this group to leave it out, with all that is under it.
pub const IGNORED_GROUP: &str = "underfoot_ignore";
/// The same for the parents of agents.
pub const WALKING_GROUP: &str = "_underfoot_walking";
/// The layer in which queries find a mesh that is no collider.
const MESH_LAYER: u32 = 1;

/// In the order of `NavigationMesh.ParsedGeometryType`.
#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i32)]
pub enum ParsedGeometry {
    MeshInstances,
    StaticColliders,
    #[default]
    Both,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Rules {
    pub parsed: ParsedGeometry,
    pub collision_mask: u32,
}

impl Rules {
    fn takes_meshes(self) -> bool {
        self.parsed != ParsedGeometry::StaticColliders
    }

    fn takes_colliders(self) -> bool {
        self.parsed != ParsedGeometry::MeshInstances
    }
}

/// A shape or a mesh, in its node's space.
pub struct Part {
    /// The cells of a GridMap share it, as each copy of a `Gd` calls the engine.
    pub resource: Rc<Gd<Resource>>,
    pub local: Transform3D,
}

impl Part {
    fn new(resource: Gd<impl Inherits<Resource>>, local: Transform3D) -> Self {
        let resource: Gd<Resource> = resource.upcast();
        Self { local: local.translated_local(offset_of(&resource)), resource: Rc::new(resource) }
    }

    pub fn resource_id(&self) -> InstanceId {
        self.resource.instance_id_unchecked()
    }
}

impl PartialEq for Part {
    fn eq(&self, other: &Self) -> bool {
        (self.resource_id(), self.local) == (other.resource_id(), other.local)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// With the layers in which queries find it.
    Surface(u32),
    Volume(Passage),
}

#[derive(Clone)]
pub enum Kind {
    Body(Gd<StaticBody3D>),
    Mesh(Gd<MeshInstance3D>),
    Csg(Gd<CsgShape3D>),
    Grid(Gd<GridMap>),
    Area(Gd<UnderfootArea3D>),
}

/// Whether the geometry under a node is left out, since it belongs to a character or another world.
pub fn hides_geometry(node: &Gd<Node>) -> bool {
    match_class! { node.clone(),
        _ @ StaticBody3D => node.is_in_group(WALKING_GROUP),
        _ @ PhysicsBody3D => true,
        _ @ Skeleton3D => true,
        _ @ Camera3D => true,
        _ @ Viewport => true,
        _ @ UnderfootObstacle3D => true,
        _ @ UnderfootWorld3D => true,
        _ => node.is_in_group(WALKING_GROUP),
    }
}

pub fn is_made_to_move(node: &Gd<Node>) -> bool {
    is::<AnimatableBody3D>(node)
}

impl Kind {
    pub fn of(node: &Gd<Node>) -> Option<Self> {
        match_class! { node.clone(),
            body @ StaticBody3D => Some(Self::Body(body)),
            mesh @ MeshInstance3D => Some(Self::Mesh(mesh)),
            shape @ CsgShape3D => Some(Self::Csg(shape)),
            grid @ GridMap => Some(Self::Grid(grid)),
            area @ UnderfootArea3D => Some(Self::Area(area)),
            _ => None,
        }
    }

    /// A collider stands for the meshes under it, and for the one over it, where Godot's importer puts it. A mesh under a
    /// trigger is a pick-up or a marker.
    pub fn is_only_for_show(&self, rules: Rules, ancestors: &[Gd<Node>]) -> bool {
        let Self::Mesh(mesh) = self else { return false };
        let has_collider =
            || ancestors.iter().cloned().chain(mesh.get_children().iter_shared()).any(|node| is::<StaticBody3D>(&node));
        ancestors.iter().any(is::<Area3D>) || (rules.takes_colliders() && has_collider())
    }

    /// For a node whose parts are too many to list for each look: a number that changes when they do.
    pub fn fingerprint(&self) -> Option<u64> {
        let Self::Grid(grid) = self else { return None };
        let library: Option<InstanceId> = grid.get_mesh_library().map(|library| library.instance_id());
        let layout: Vector3 = grid.map_to_local(Vector3i::ONE) * grid.get_cell_scale();
        let settings =
            (library, layout.to_array().map(f32::to_bits), grid.get_collision_layer(), grid.is_visible_in_tree());
        Some(hash((grid.get("data").hash_u32(), settings)))
    }

    /// CSG is otherwise built at the end of the frame in which it comes.
    pub fn build_now(&self) {
        if let Self::Csg(shape) = self
            && shape.is_root_shape()
            && shape.has_method("_update_shape")
            && shape.get_meshes().is_empty()
        {
            shape.clone().call("_update_shape", &[]);
        }
    }

    pub fn read(&self, rules: Rules) -> (Role, Vec<Part>) {
        let collides = |layer: u32| rules.takes_colliders() && layer & rules.collision_mask != 0;
        let is_drawn = |node: &Node3D| rules.takes_meshes() && node.is_visible_in_tree();
        let surface = |layer: u32, parts: Option<Vec<Part>>| (Role::Surface(layer), parts.unwrap_or_default());
        match self {
            Self::Body(body) => {
                let layer: u32 = body.get_collision_layer();
                let has_left: bool = is_disabled(body) && body.get_disable_mode() == DisableMode::REMOVE;
                surface(layer, (collides(layer) && !has_left).then(|| shapes_of(body.upcast_ref())))
            }
            Self::Mesh(node) => {
                let mesh = node.get_mesh().filter(|_| is_drawn(node));
                surface(MESH_LAYER, mesh.map(|mesh| vec![Part::new(mesh, Transform3D::IDENTITY)]))
            }
            Self::Csg(shape) => {
                let is_collider: bool = rules.takes_colliders() && shape.is_using_collision();
                let layer: u32 = if is_collider { shape.get_collision_layer() } else { MESH_LAYER };
                let is_taken: bool =
                    shape.is_root_shape() && if is_collider { collides(layer) } else { is_drawn(shape) };
                let mesh = is_taken.then(|| shape.get_meshes().get(1)?.try_to::<Gd<Resource>>().ok()).flatten();
                surface(layer, mesh.map(|mesh| vec![Part::new(mesh, Transform3D::IDENTITY)]))
            }
            Self::Grid(grid) => {
                let layer: u32 = grid.get_collision_layer();
                let parts_of = |library: &MeshLibrary, item: i32| match item_shapes(library, item) {
                    shapes if rules.takes_colliders() && !shapes.is_empty() => collides(layer).then_some(shapes),
                    _ => {
                        let mesh = library.get_item_mesh(item).filter(|_| is_drawn(grid))?;
                        Some(vec![Part::new(mesh, library.get_item_mesh_transform(item))])
                    }
                };
                let cells = grid.get_mesh_library().map(|library| {
                    let items = library.get_item_list().to_vec().into_iter();
                    cells_of(grid, &items.filter_map(|item| Some((item, parts_of(&library, item)?))).collect())
                });
                surface(if layer == 0 { MESH_LAYER } else { layer }, cells)
            }
            Self::Area(area) => {
                let (passage, shape) = area.bind().volume();
                (
                    Role::Volume(passage),
                    shape.map(|shape| Part::new(shape, Transform3D::IDENTITY)).into_iter().collect(),
                )
            }
        }
    }
}

fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

/// Those that are not disabled, from whatever nodes or scripts they came.
pub fn shapes_of(body: &godot::classes::CollisionObject3D) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    for owner in body.get_shape_owners().as_slice().iter().map(|&owner| owner as u32) {
        if !body.is_shape_owner_disabled(owner) {
            let shapes =
                (0..body.shape_owner_get_shape_count(owner)).filter_map(|at| body.shape_owner_get_shape(owner, at));
            parts.extend(shapes.map(|shape| Part::new(shape, body.shape_owner_get_transform(owner))));
        }
    }
    parts
}

fn item_shapes(library: &MeshLibrary, item: i32) -> Vec<Part> {
    let values: Vec<Variant> = library.get_item_shapes(item).iter_shared().collect();
    let part =
        |[shape, local]: &[Variant; 2]| Some(Part::new(shape.try_to::<Gd<Resource>>().ok()?, local.try_to().ok()?));
    values.as_chunks().0.iter().filter_map(part).collect()
}

/// It reads the cells as a scene file has them: two numbers for x, y and z, and one for the item and its turn.
fn cells_of(grid: &GridMap, items: &FxHashMap<i32, Vec<Part>>) -> Vec<Part> {
    let (scale, size, first) =
        (Vector3::splat(grid.get_cell_scale()), grid.get_cell_size(), grid.map_to_local(Vector3i::ZERO));
    let turns: [Basis; 24] =
        std::array::from_fn(|turn| grid.get_basis_with_orthogonal_index(turn as i32).scaled(scale));
    let data: VarDictionary = grid.get("data").try_to().unwrap_or_default();
    let cells: PackedInt32Array = data.get_or_nil("cells").try_to().unwrap_or_default();
    let mut parts: Vec<Part> = Vec::new();
    for &[xy, z, cell] in cells.as_slice().as_chunks().0 {
        let place = Vector3::from_array([xy, xy >> 16, z].map(|number| f32::from(number as i16)));
        let pose = Transform3D::new(turns[(cell >> 16 & 31) as usize % turns.len()], first + place * size);
        let own = items.get(&(cell & 0xffff)).into_iter().flatten();
        parts.extend(own.map(|part| Part { resource: Rc::clone(&part.resource), local: pose * part.local }));
    }
    parts
}
