//! A deck's geometry: a small world of its own, in which the object and all that is attached to it stand still.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DVec3, Vec3};

use crate::error::Result;
use crate::geometry::{Aabb, Hit, Transform, UpAxis};
use crate::mesh::Interior;
use crate::navmesh::{DeckPose, Hull};
use crate::query::QueryOptions;
use crate::tiles::{BuildSource, Grid, RecastPoint, Role, Tile};
use crate::world::{ObjectOptions, ObjectUsage, World, WorldOptions};

/// An object that leans by less than 15 degrees when it is first seen is taken to be rolling, and is baked upright.
const UPRIGHT_COSINE: f64 = 0.966;
/// One that leans by more than 30 is no deck, but a drawbridge or a wreck.
const TIPPED_COSINE: f64 = 0.866;
/// How far a pose's axes may be from square and of unit length.
const MOST_STRETCH: f64 = 2e-3;

/// A deck's own frame. It has the world's units and up axis, and its first tile is under the object's middle.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    /// From the object's mesh to the frame, and back.
    placing: DAffine3,
    unplacing: DAffine3,
    pub up_axis: UpAxis,
}

impl Frame {
    /// It follows the mesh's own axes, so that a deck is baked the same whichever way it was heading.
    pub fn new(source: &BuildSource, grid: Grid) -> Self {
        let (linear, up) = (source.transform.to_affine().matrix3, grid.up_axis.vector().as_dvec3());
        let axes: [DVec3; 3] = [0, 1, 2].map(|axis| linear.col(axis).normalize());
        let steepness = |&axis: &usize| axes[axis].dot(up).abs();
        let mast: usize = (0..3).max_by(|a, b| steepness(a).total_cmp(&steepness(b))).unwrap_or(0);
        let own_up: DVec3 =
            if steepness(&mast) >= UPRIGHT_COSINE { axes[mast] * axes[mast].dot(up).signum() } else { up };
        let x: DVec3 = axes[usize::from(mast == 0)].reject_from_normalized(own_up).normalize();
        let turn: DMat3 = match grid.up_axis {
            UpAxis::Y => DMat3::from_cols(x, own_up, x.cross(own_up)),
            UpAxis::Z => DMat3::from_cols(x, own_up.cross(x), own_up),
        };
        // Rounding would otherwise give each heading other tiles, and none would come from the cache.
        let linear: DMat3 = turn.transpose() * linear;
        let step: f64 = libm::exp2((libm::log2(linear.determinant().abs()) / 3.0).round() - 14.0);
        let linear = DMat3::from_cols_array(&linear.to_cols_array().map(|entry| (entry / step).round() * step + 0.0));
        let Aabb { min, max } = source.mesh.as_ref().map_or(Aabb::EMPTY, |mesh| *mesh.aabb());
        let half_tile: f32 = grid.tile_width() as f32 / 2.0;
        let middle: DVec3 = Vec3::from(grid.to_world(RecastPoint([half_tile, 0.0, half_tile]))).as_dvec3();
        let placing = DAffine3::from_mat3_translation(linear, middle - linear * min.midpoint(max).as_dvec3());
        let placing: DAffine3 = Transform::from_affine(&placing).to_affine();
        Self { placing, unplacing: placing.inverse(), up_axis: grid.up_axis }
    }

    /// The deck's pose when its object has this one, unless that stretches it or tips it over.
    pub fn pose(&self, object: &DAffine3) -> Option<DeckPose> {
        let (pose, up) = (*object * self.unplacing, self.up_axis.index());
        let is_rigid: bool = (pose.matrix3.transpose() * pose.matrix3).abs_diff_eq(DMat3::IDENTITY, MOST_STRETCH);
        (is_rigid && pose.matrix3.determinant() > 0.0 && pose.matrix3.col(up)[up] >= TIPPED_COSINE)
            .then(|| DeckPose::new(pose))
    }

    /// Takes the parts that a lookout gives into this frame.
    pub fn place(&self, parts: Vec<(BuildSource, DAffine3)>) -> Parts {
        let place = |(source, on_hull): (BuildSource, DAffine3)| {
            let pose: DAffine3 = self.placing * on_hull;
            let bounds: Aabb = source.mesh.as_ref().map_or(Aabb::EMPTY, |mesh| mesh.aabb().under(&pose));
            (
                source.id,
                BuildSource { transform: Transform::from_affine(&pose), bounds, origin: Tile::FIRST_ORIGIN, ..source },
            )
        };
        parts.into_iter().map(place).collect()
    }
}

/// By their ids, in a deck's frame.
pub(super) type Parts = BTreeMap<u64, BuildSource>;

pub(super) struct DeckHull {
    world: Arc<World>,
    object: u64,
    pub frame: Frame,
    pub own_world: Arc<World>,
}

impl DeckHull {
    pub fn new(world: Arc<World>, object: u64, frame: Frame) -> Result<Self> {
        let Grid { up_axis, scale, cell_size, tile_size, border_size, .. } = world.grid();
        let options =
            WorldOptions { up_axis, recast_scale: scale, cell_size, tile_size, border_size, ..WorldOptions::default() };
        Ok(Self { own_world: Arc::new(World::new(&options)?), world, object, frame })
    }

    /// Edits its own world from one set of parts to another.
    pub fn rebuild(&self, before: &Parts, after: &Parts) -> Result<()> {
        let content = |part: &BuildSource| (part.mesh.as_ref().map(Arc::as_ptr), part.area, part.movable, part.role);
        let is_kept = |id: &u64| before.get(id).map(content) == after.get(id).map(content);
        before.keys().filter(|id| !is_kept(id)).try_for_each(|&id| self.own_world.remove_object(id))?;
        for (&id, part) in after {
            let Some(mesh) = &part.mesh else { continue };
            if is_kept(&id) {
                self.own_world.update_object(id, &part.transform)?;
                continue;
            }
            let options = ObjectOptions {
                area: part.area,
                movable: part.movable && id != self.object,
                usage: if part.role == Role::AreaVolume { ObjectUsage::AreaVolume } else { ObjectUsage::All },
                solid: part.role == Role::Geometry(Interior::Whole),
                hollow: part.role == Role::Geometry(Interior::Hollow),
                ..ObjectOptions::default()
            };
            self.own_world.add_object(id, Arc::clone(mesh), &part.transform, &options)?;
        }
        Ok(())
    }
}

impl Hull for DeckHull {
    fn pose(&self) -> Option<DeckPose> {
        self.frame.pose(&self.world.pose_of(self.object).ok()??)
    }

    fn pose_of_part(&self, object: u64) -> Option<Transform> {
        Some(Transform::from_affine(&(self.frame.placing * self.world.pose_on(object, self.object)?)))
    }

    fn is_at(&self, point: [f32; 3], reach: f32) -> bool {
        let mut hit: [Hit; 1] = [Hit::MISS];
        self.own_world.clamp(&[point], reach, reach, &QueryOptions::DEFAULT, &mut hit).is_ok() && hit[0].is_hit()
    }
}
