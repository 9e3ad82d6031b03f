//! The placed objects as queries see them, in a dynamic tree and a column index.

mod column_index;
mod instance;
mod placed_mesh;
mod shift;

use std::sync::Arc;

use glam::DVec3;

use crate::bvh::{DynamicTree, TreeView};
use crate::error::Result;
use crate::geometry::{Aabb, Placement, UpAxis, VerticalLine};
use crate::mesh::Mesh;
use crate::util::simd::Lanes;
use crate::util::slots::Slots;
use crate::util::storage::reserve_total;
use column_index::ColumnIndex;
pub(crate) use instance::{Instance, SceneRole};
pub(crate) use placed_mesh::{PlacedMesh, Stance, translated};

/// Objects live in slots, which are reused. The tree's items are the slots.
pub(crate) struct Scene {
    up_axis: UpAxis,
    tree: DynamicTree,
    columns: ColumnIndex,
    /// How many have solid faces. Where there are none, asking what holds a point costs nothing.
    solid_meshes: usize,
    /// How many of those may reach below their boxes.
    open_solids: usize,
    slots: Slots<Instance>,
    free_slots: Vec<u32>,
    /// In the world space of the first one.
    origin: DVec3,
    /// By slot, for the instances that have been shifted: the origin when each was posed.
    posed_origins: Vec<DVec3>,
}

impl Scene {
    pub fn new(up_axis: UpAxis) -> Self {
        Self {
            up_axis,
            tree: DynamicTree::default(),
            columns: ColumnIndex::default(),
            solid_meshes: 0,
            open_solids: 0,
            slots: Slots::default(),
            free_slots: Vec::new(),
            origin: DVec3::ZERO,
            posed_origins: Vec::new(),
        }
    }

    /// Returns the object's slot.
    pub fn insert(&mut self, id: u64, mesh: Arc<Mesh>, placement: &Placement, layers: u32, area: u8) -> u32 {
        let slot = self.free_slots.pop().unwrap_or(self.slots.end());
        let mut instance = Instance::new(id, mesh, placement, layers, area, self.up_axis);
        if !placement.bounds.is_empty() {
            self.tree.insert(slot, &placement.bounds);
            instance.listing = self.columns.insert(slot, &placement.bounds, self.up_axis);
        }
        self.slots.replace(slot, Some(instance));
        slot
    }

    /// The object keeps its slot, as that is the last one freed.
    pub fn set_mesh(&mut self, slot: u32, mesh: Arc<Mesh>, placement: &Placement) {
        let &Instance { id, layers, area, role, .. } = self.instance(slot);
        self.remove(slot);
        let same: u32 = self.insert(id, mesh, placement, layers, area);
        debug_assert_eq!(same, slot);
        self.set_role(slot, role);
    }

    /// Only for an object that has just been inserted.
    pub fn set_role(&mut self, slot: u32, role: SceneRole) {
        let instance: &mut Instance = &mut self.slots[slot];
        instance.set_role(role);
        self.solid_meshes += usize::from(instance.has_solid_faces());
        self.open_solids += usize::from(instance.has_open_solids());
    }

    /// Makes an object's first small moves as cheap as its later ones.
    pub fn expect_moves(&mut self, slot: u32) {
        let instance: &mut Instance = &mut self.slots[slot];
        if !instance.bounds.is_empty() {
            let roomy = self.columns.rect_of(&instance.bounds, self.up_axis).padded();
            self.columns.relist(slot, &mut instance.listing, roomy);
        }
    }

    /// Asks early for the memory that a move will touch.
    pub fn prefetch_move(&self, slot: u32) {
        self.prefetch_instance(slot);
        self.tree.prefetch_update(slot);
    }

    #[inline(always)]
    pub fn prefetch_instance(&self, slot: u32) {
        self.slots.prefetch(slot);
    }

    pub fn move_to(&mut self, slot: u32, placement: &Placement) {
        let (up_axis, is_in_tree) = (self.up_axis, !placement.bounds.is_empty());
        if is_in_tree {
            self.tree.prefetch_parent(slot);
        }
        let instance: &mut Instance = &mut self.slots[slot];
        instance.place(placement, up_axis);
        if is_in_tree {
            self.columns.update(slot, &mut instance.listing, &placement.bounds, up_axis);
            self.tree.update(slot, &placement.bounds);
        }
    }

    /// As `move_to`, for one of many objects that move a little every frame.
    #[inline]
    pub fn follow(&mut self, slot: u32, placement: &Placement) {
        let instance: &mut Instance = &mut self.slots[slot];
        if !placement.bounds.is_empty() {
            self.columns.follow(slot, &mut instance.listing, [&instance.bounds, &placement.bounds], self.up_axis);
            self.tree.follow(slot, &placement.bounds);
        }
        instance.place(placement, self.up_axis);
    }

    pub fn set_area(&mut self, slot: u32, area: u8) {
        self.instance_mut(slot).area = area;
    }

    pub fn mark_body(&mut self, slot: u32) {
        self.instance_mut(slot).role.is_body = true;
    }

    pub fn set_layers(&mut self, slot: u32, layers: u32) {
        self.instance_mut(slot).layers = layers;
    }

    pub fn remove(&mut self, slot: u32) {
        let instance = self.slots.replace(slot, None).expect("the slot is in use");
        self.free_slots.push(slot);
        self.solid_meshes -= usize::from(instance.has_solid_faces());
        self.open_solids -= usize::from(instance.has_open_solids());
        if !instance.mesh.aabb().is_empty() {
            self.tree.remove(slot);
            self.columns.remove(slot, &instance.listing);
        }
    }

    pub fn reserve(&mut self, objects: usize) -> Result<()> {
        self.slots.reserve(objects)?;
        reserve_total(&mut self.free_slots, objects)?;
        self.tree.reserve(objects)
    }

    /// Keeps the memory, and leaves the meshes to `take_leftovers`.
    pub fn clear(&mut self) {
        self.tree.clear();
        self.columns.clear();
        self.slots.clear();
        self.free_slots.clear();
        (self.solid_meshes, self.open_solids) = (0, 0);
    }

    pub fn has_leftovers(&self) -> bool {
        self.slots.has_leftovers()
    }

    /// The meshes of up to `count` objects from before the last `clear`.
    pub fn take_leftovers(&mut self, count: usize) -> impl Iterator<Item = Arc<Mesh>> {
        self.slots.take_leftovers(count).map(|instance| instance.mesh)
    }

    /// Without the meshes, which are shared.
    pub fn memory_bytes(&self) -> usize {
        self.tree.memory_bytes()
            + self.columns.memory_bytes()
            + self.slots.memory_bytes()
            + self.posed_origins.capacity() * size_of::<DVec3>()
            + self.free_slots.capacity() * size_of::<u32>()
    }

    #[inline(always)]
    pub fn up_axis(&self) -> UpAxis {
        self.up_axis
    }

    /// The box round all objects.
    #[inline(always)]
    pub fn bounds(&self) -> Aabb {
        self.tree.bounds()
    }

    /// Asks for the memory that `for_each_along` will read.
    #[inline(always)]
    pub fn prefetch_along<const Z_UP: bool>(&self, line: &VerticalLine<Z_UP>) {
        self.columns.prefetch(self.columns.plan_point(line.origin.into(), VerticalLine::<Z_UP>::UP));
    }

    /// Visits the slots of objects that a vertical line may meet. Gives false if there may be others too, which only
    /// the tree can find.
    #[inline(always)]
    pub fn for_each_along<L: Lanes, const Z_UP: bool>(
        &self,
        line: &VerticalLine<Z_UP>,
        visit: impl FnMut(u32),
    ) -> bool {
        self.columns.for_each_at::<L>(self.columns.plan_point(line.origin.into(), VerticalLine::<Z_UP>::UP), visit)
    }

    /// The same for 1 to 32 lines. `visit` takes a mask of lines and a slot, and the result is a mask of those for the tree.
    #[inline(always)]
    pub fn for_each_along_all<L: Lanes, const Z_UP: bool>(
        &self,
        count: usize,
        line: impl Fn(usize) -> VerticalLine<Z_UP>,
        visit: impl FnMut(u32, u32),
    ) -> u32 {
        let mut points: [[i64; 2]; 32] = [[0; 2]; 32];
        for (at, point) in points[..count].iter_mut().enumerate() {
            *point = self.columns.plan_point(line(at).origin.into(), VerticalLine::<Z_UP>::UP);
        }
        self.columns.for_each_at_all::<L>(&points[..count], visit)
    }

    #[inline(always)]
    pub fn view(&self) -> TreeView<'_> {
        self.tree.view().with_leaves(self.slots.as_slice())
    }

    #[inline(always)]
    pub fn has_solid_meshes(&self) -> bool {
        self.solid_meshes != 0
    }

    #[inline(always)]
    pub fn has_open_solids(&self) -> bool {
        self.open_solids != 0
    }

    #[inline(always)]
    pub fn instance(&self, slot: u32) -> &Instance {
        &self.slots[slot]
    }

    fn instance_mut(&mut self, slot: u32) -> &mut Instance {
        &mut self.slots[slot]
    }
}
