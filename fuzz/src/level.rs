//! A world under random edits, beside a plain record of what it should hold.

use std::array::from_fn;
use std::collections::BTreeMap;
use std::sync::Arc;

use underfoot::{
    EditBatch, Mesh, MeshOptions, ObjectOptions, ObjectUsage, Transform, UpAxis, WaterOptions, World, WorldOptions,
};

use crate::draw::Draw;
use crate::{accepted, trace};

#[derive(Clone)]
enum Object {
    Solid(Arc<Mesh>, Transform, ObjectOptions),
    Water(WaterOptions),
}

pub struct Level {
    pub world: Arc<World>,
    pub options: WorldOptions,
    pub meshes: Vec<Arc<Mesh>>,
    objects: BTreeMap<u64, Object>,
}

impl Level {
    pub fn new(options: WorldOptions) -> Option<Self> {
        trace!("{options:?}");
        let world = Arc::new(accepted(World::new(&options))?);
        let floor = Mesh::plane([8.0, 8.0], &mesh_options(options.up_axis)).unwrap();
        Some(Self { world, options, meshes: vec![Arc::new(floor)], objects: BTreeMap::new() })
    }

    /// Makes a mesh, clears the world, or applies a batch of edits.
    pub fn edit(&mut self, draw: &mut Draw<'_>) {
        match draw.below(32) {
            0..22 => self.apply_batch(draw),
            22..31 => self.meshes.extend(mesh(draw, self.options.up_axis).map(Arc::new)),
            _ => {
                trace!("clear");
                self.world.clear().unwrap();
                self.objects.clear();
            }
        }
        assert_eq!(self.world.stats().unwrap().objects, self.objects.len() as u64);
    }

    /// A new world with the same objects, added in another order.
    pub fn rebuilt(&self) -> World {
        let world = World::new(&self.options).unwrap();
        for (&id, object) in self.objects.iter().rev() {
            match object {
                Object::Solid(mesh, transform, options) => world.add_object(id, mesh.clone(), transform, options),
                Object::Water(options) => world.add_water(id, options),
            }
            .unwrap();
        }
        world
    }

    fn apply_batch(&mut self, draw: &mut Draw<'_>) {
        let (mut batch, mut objects) = (EditBatch::default(), self.objects.clone());
        for _ in 0..draw.mostly(1, |draw| draw.below(8)) {
            let id = u64::from(draw.below(32));
            match objects.get_mut(&id) {
                None => _ = objects.insert(id, self.record_addition(draw, id, &mut batch)),
                Some(object) => {
                    if !record_change(draw, id, object, &mut batch) {
                        objects.remove(&id);
                    }
                }
            }
        }
        // A refused batch must change nothing, which the comparison with `rebuilt` shows.
        match accepted(self.world.apply(&batch)) {
            Some(()) => self.objects = objects,
            None => trace!("refused"),
        }
    }

    fn record_addition(&self, draw: &mut Draw<'_>, id: u64, batch: &mut EditBatch) -> Object {
        if draw.below(16) == 15 {
            let mut water = WaterOptions::default();
            (water.level, water.area) = (draw.number(), draw.area());
            water.rect = draw.flag().then(|| from_fn(|_| [draw.number(), draw.number()]));
            trace!("add {id} {water:?}");
            batch.add_water(id, &water);
            return Object::Water(water);
        }
        let mut options = ObjectOptions::default();
        (options.area, options.movable, options.solid) = (draw.area(), draw.flag(), draw.flag());
        options.hollow = !options.solid && draw.flag();
        options.usage = draw.mostly(ObjectUsage::All, |draw| {
            draw.pick(&[ObjectUsage::QueriesOnly, ObjectUsage::NavmeshOnly, ObjectUsage::AreaVolume])
        });
        let mesh = &self.meshes[usize::from(draw.byte()) % self.meshes.len()];
        let transform = draw.transform();
        trace!("add {id} {transform:?} {options:?} {:?} {:?} {:?}", mesh.up_axis(), mesh.positions(), mesh.triangles());
        batch.add_object(id, mesh.clone(), &transform, &options);
        Object::Solid(mesh.clone(), transform, options)
    }
}

/// Gives whether the object stays.
fn record_change(draw: &mut Draw<'_>, id: u64, object: &mut Object, batch: &mut EditBatch) -> bool {
    match (draw.below(8), object) {
        (0..5, Object::Solid(_, transform, _)) => {
            *transform = draw.transform();
            trace!("move {id} {transform:?}");
            batch.update_object(id, transform);
        }
        (5, Object::Solid(.., ObjectOptions { layers, .. })) => {
            *layers = draw.below(4).into();
            trace!("layers {id} {layers}");
            batch.set_object_layers(id, *layers);
        }
        (6, Object::Solid(.., ObjectOptions { area, .. }) | Object::Water(WaterOptions { area, .. })) => {
            *area = draw.area();
            trace!("area {id} {area}");
            batch.set_object_area(id, *area);
        }
        _ => {
            trace!("remove {id}");
            batch.remove_object(id);
            return false;
        }
    }
    true
}

pub fn mesh_options(up_axis: UpAxis) -> MeshOptions {
    let mut options = MeshOptions::default();
    options.up_axis = up_axis;
    options
}

fn mesh(draw: &mut Draw<'_>, up_axis: UpAxis) -> Option<Mesh> {
    let mut options = mesh_options(draw.mostly(up_axis, Draw::up_axis));
    options.ground_index = draw.mostly(true, Draw::flag);
    let mesh = accepted(match draw.below(8) {
        0 => Mesh::cuboid(from_fn(|_| draw.length() / 2.0), &options),
        1 => Mesh::cylinder(draw.length(), draw.length(), draw.below(24).into(), &options),
        2 => Mesh::capsule(draw.length(), draw.length(), draw.below(16).into(), &options),
        3 => {
            let (columns, rows) = (usize::from(draw.below(20)), usize::from(draw.below(20)));
            let pattern = draw.list(32, |draw| draw.number() / 4.0);
            let heights: Vec<f32> = pattern.into_iter().cycle().take(columns * rows).collect();
            Mesh::heightfield(&heights, columns, rows, [draw.length(), draw.length()], &options)
        }
        6 => Mesh::round_capsule(draw.length(), draw.length(), &options),
        7 => Mesh::convex_hull(&draw.list(24, Draw::point), &options),
        _ => {
            let positions = draw.list(24, Draw::point);
            let count = positions.len() as u8;
            Mesh::new(positions, draw.list(48, |draw| from_fn(|_| draw.below(count).into())), &options)
        }
    })?;
    if !draw.mostly(false, Draw::flag) {
        return Some(mesh);
    }
    let areas = draw.list(8, Draw::area).into_iter().cycle().take(mesh.triangles().len()).collect();
    accepted(mesh.with_areas(areas))
}
