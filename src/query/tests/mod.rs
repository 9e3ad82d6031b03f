mod boxes;
mod brute_force;
mod cases;
mod columns;
mod ground;
mod heightfields;
mod hulls;
mod ignoring;
mod mesh_rays;
mod properties;
mod round;
mod scene_rays;
mod solids;

use std::fmt::Debug;
use std::sync::Arc;

use glam::{Affine3A, Vec3};

use crate::geometry::Placement;
use crate::mesh::Interior;
use crate::query::overlap::Volume;
use crate::scene::{Scene, SceneRole};
use crate::testing::{Face, Soup, faces, transform_of};
use crate::util::simd::on_each_path;
use crate::{BoxSweep, Capsule, CapsuleSweep, Hit, Mesh, QueryOptions, Transform, UpAxis};
pub(in crate::query) use brute_force::{distance_to_axis, is_far};

/// A scene, and all its triangles for brute force. Objects get the ids 1, 2 and so on.
pub(in crate::query) struct Level {
    pub scene: Scene,
    pub faces: Vec<Face>,
    objects: u64,
}

impl Level {
    pub fn new(up: UpAxis) -> Self {
        Self { scene: Scene::new(up), faces: Vec::new(), objects: 0 }
    }

    pub fn add(&mut self, soup: &Soup, transform: &Transform) {
        let mesh = Arc::new(soup.mesh());
        self.objects += 1;
        self.faces.extend(faces(self.objects, &mesh, transform));
        let placement = Placement::new(transform, mesh.aabb()).unwrap();
        self.scene.insert(self.objects, mesh, &placement, 1 << (self.objects % 2), 63);
    }

    /// Returns the object's id.
    pub fn add_solid(&mut self, mesh: Mesh, transform: &Transform) -> u64 {
        self.objects += 1;
        if mesh.round_size().is_none() {
            self.faces.extend(faces(self.objects, &mesh, transform));
        }
        let placement = mesh.placement(transform).unwrap();
        let slot = self.scene.insert(self.objects, Arc::new(mesh), &placement, 1, 63);
        self.scene.set_role(slot, SceneRole { interior: Interior::Whole, ..SceneRole::SURFACE });
        self.objects
    }

    pub fn with(mut self, soup: &Soup) -> Self {
        self.add(soup, &Transform::IDENTITY);
        self
    }

    pub fn with_box(mut self, min: [f32; 3], max: [f32; 3]) -> Self {
        let (min, max) = (Vec3::from(min), Vec3::from(max));
        self.add(
            &Soup::cube().map(|corner| Vec3::select(corner.cmplt(Vec3::ZERO), min, max)),
            &transform_of(Affine3A::IDENTITY),
        );
        self
    }

    fn sweep_with(&self, sweep: CapsuleSweep, options: &QueryOptions<'_>) -> Hit {
        same_on_each_path(|| {
            let mut hit = [Hit::MISS];
            self.scene.sweep_capsule(&[sweep], options, (&mut hit).into()).unwrap();
            hit[0]
        })
    }

    fn sweep_box(&self, sweep: BoxSweep, options: &QueryOptions<'_>) -> Hit {
        same_on_each_path(|| {
            let mut hit = [Hit::MISS];
            self.scene.sweep_box(&[sweep], options, (&mut hit).into()).unwrap();
            hit[0]
        })
    }

    /// Also checks that the plain overlap agrees.
    fn objects_at<V: Volume + Copy>(&self, shape: V, options: &QueryOptions<'_>) -> Vec<u64> {
        let objects = listed(0, |ids, counts| self.scene.overlap_objects(&[shape], options, ids.into(), counts.into()));
        let mut touching = [false];
        self.scene.overlap(&[shape], options, (&mut touching).into()).unwrap();
        assert_eq!(touching[0], !objects.is_empty());
        objects
    }

    fn sweep(&self, capsule: Capsule, direction: [f32; 3], max_distance: f32) -> Hit {
        self.sweep_with(CapsuleSweep { capsule, direction, max_distance }, &QueryOptions::default())
    }
}

/// A world's conventions, for a case that is written in metres with Y up.
#[derive(Clone, Copy, Debug)]
pub(in crate::query) struct Units {
    up: UpAxis,
    pub metre: f32,
    flipped: bool,
}

impl Units {
    pub const ALL: [Self; 2] =
        [Self { up: UpAxis::Y, metre: 1.0, flipped: false }, Self { up: UpAxis::Z, metre: 100.0, flipped: true }];

    pub fn to_world(self, vector: Vec3) -> Vec3 {
        self.metre * if self.up == UpAxis::Y { vector } else { Vec3::new(vector.z, vector.x, vector.y) }
    }

    pub fn to_case(self, vector: Vec3) -> Vec3 {
        (if self.up == UpAxis::Y { vector } else { Vec3::new(vector.y, vector.z, vector.x) }) / self.metre
    }

    /// The same triangles, as one object.
    pub fn convert(self, level: &Level) -> Level {
        let mut soup = Soup::default();
        for face in &level.faces {
            let [a, b, c] = face.corners.map(|corner| self.to_world(corner.as_vec3()));
            soup.add(if self.flipped { [a, c, b] } else { [a, b, c] });
        }
        Level::new(self.up).with(&soup)
    }
}

pub(in crate::query) fn same_on_each_path<T: PartialEq + Debug>(query: impl Fn() -> T) -> T {
    let mut answers = Vec::new();
    on_each_path(|| answers.push(query()));
    answers.iter().for_each(|answer| assert_eq!(answer, &answers[0]));
    answers.remove(0)
}

/// Runs a listing query for one input with a long buffer, and checks that short ones get its start and its count.
fn listed<T: Copy + PartialEq + Debug>(
    blank: T,
    query: impl Fn(&mut [T], &mut [usize]) -> crate::Result<()>,
) -> Vec<T> {
    let with_room = |room: usize| {
        let (mut items, mut count) = (vec![blank; room], [usize::MAX]);
        let status = query(&mut items, &mut count).map_err(|error| error.kind());
        assert_eq!(status, if count[0] > room { Err(crate::ErrorKind::BufferTooSmall) } else { Ok(()) });
        (items, count[0])
    };
    let count = with_room(0).1;
    let (all, _) = same_on_each_path(|| with_room(count));
    assert_eq!(with_room(count / 2), (all[..count / 2].to_vec(), count));
    all
}
