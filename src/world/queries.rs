//! The queries on a world. Each call sees one state of the world.

use std::sync::Arc;

use super::World;
use super::edits::not_found;
use crate::error::{Error, ErrorKind, Result};
use crate::geometry::{BoxSweep, Capsule, CapsuleSweep, Hit, OrientedBox, Ray, Transform};
use crate::mesh::Mesh;
use crate::query::{
    CapsuleMove, Ground, GroundOptions, MoveOptions, MoveResult, QueryOptions, TouchedTriangle, answer_each,
};
use crate::util::output::Output;

/// Each query fills an output slice as long as its input. An invalid element gets a miss, the rest are answered, and
/// the error names the first.
///
/// A query that lists its answers puts the lists one after another in a buffer, and each one's whole length in
/// `counts`. A short buffer gets the start of what a long one would, and
/// [`BufferTooSmall`](crate::ErrorKind::BufferTooSmall).
impl World {
    /// Finds each ray's nearest hit.
    #[inline(always)]
    pub fn raycast(&self, rays: &[Ray], options: &QueryOptions<'_>, hits: &mut [Hit]) -> Result<()> {
        self.scene()?.cast_rays(rays, options, hits.into())
    }

    /// Finds whether each ray hits anything.
    #[inline(always)]
    pub fn occluded(&self, rays: &[Ray], options: &QueryOptions<'_>, blocked: &mut [bool]) -> Result<()> {
        self.scene()?.cast_rays(rays, options, blocked.into())
    }

    /// Finds the hit of a ray cast straight down from `above` over each position, `above + below` long.
    #[inline(always)]
    pub fn clamp(
        &self,
        positions: &[[f32; 3]],
        above: f32,
        below: f32,
        options: &QueryOptions<'_>,
        hits: &mut [Hit],
    ) -> Result<()> {
        self.scene()?.clamp(positions, (above, below), options, hits.into())
    }

    /// As [`clamp`](Self::clamp), but gives only each hit's coordinate along the up axis, or minus infinity for a miss.
    #[inline(always)]
    pub fn clamp_heights(
        &self,
        positions: &[[f32; 3]],
        above: f32,
        below: f32,
        options: &QueryOptions<'_>,
        heights: &mut [f32],
    ) -> Result<()> {
        self.scene()?.clamp(positions, (above, below), options, heights.into())
    }

    /// Finds where each capsule first meets a triangle. The normal points from the surface to the capsule.
    ///
    /// One that starts inside gets minus its depth as the distance, and the way out as the normal. One that only
    /// touches a surface is not stopped by it unless it moves into it.
    pub fn sweep_capsule(&self, sweeps: &[CapsuleSweep], options: &QueryOptions<'_>, hits: &mut [Hit]) -> Result<()> {
        self.scene()?.sweep_capsule(sweeps, options, hits.into())
    }

    /// As [`sweep_capsule`](Self::sweep_capsule), for boxes.
    pub fn sweep_box(&self, sweeps: &[BoxSweep], options: &QueryOptions<'_>, hits: &mut [Hit]) -> Result<()> {
        self.scene()?.sweep_box(sweeps, options, hits.into())
    }

    /// Finds the nearest point of any triangle within `max_distance`. The normal points from there to the point.
    pub fn closest_point(
        &self,
        points: &[[f32; 3]],
        max_distance: f32,
        options: &QueryOptions<'_>,
        hits: &mut [Hit],
    ) -> Result<()> {
        self.scene()?.closest_point(points, max_distance, options, hits.into())
    }

    /// Lists every hit along each ray, nearest first. An edge or vertex that an object's triangles share gives one.
    pub fn raycast_all(
        &self,
        rays: &[Ray],
        options: &QueryOptions<'_>,
        hits: &mut [Hit],
        counts: &mut [usize],
    ) -> Result<()> {
        self.scene()?.raycast_all(rays, options, hits.into(), counts.into())
    }

    /// Finds whether each capsule touches any triangle, or is in a solid.
    pub fn overlap_capsule(
        &self,
        capsules: &[Capsule],
        options: &QueryOptions<'_>,
        touching: &mut [bool],
    ) -> Result<()> {
        self.scene()?.overlap(capsules, options, touching.into())
    }

    /// Lists the objects that each capsule touches or is in, by id.
    pub fn overlap_capsule_objects(
        &self,
        capsules: &[Capsule],
        options: &QueryOptions<'_>,
        objects: &mut [u64],
        counts: &mut [usize],
    ) -> Result<()> {
        self.scene()?.overlap_objects(capsules, options, objects.into(), counts.into())
    }

    /// Lists the triangles that each capsule touches, by object id and then index.
    pub fn overlap_capsule_triangles(
        &self,
        capsules: &[Capsule],
        options: &QueryOptions<'_>,
        triangles: &mut [TouchedTriangle],
        counts: &mut [usize],
    ) -> Result<()> {
        self.scene()?.overlap_triangles(capsules, options, triangles.into(), counts.into())
    }

    /// Finds whether each box touches any triangle, or is in a solid.
    pub fn overlap_box(&self, boxes: &[OrientedBox], options: &QueryOptions<'_>, touching: &mut [bool]) -> Result<()> {
        self.scene()?.overlap(boxes, options, touching.into())
    }

    /// Lists the objects that each box touches or is in, by id.
    pub fn overlap_box_objects(
        &self,
        boxes: &[OrientedBox],
        options: &QueryOptions<'_>,
        objects: &mut [u64],
        counts: &mut [usize],
    ) -> Result<()> {
        self.scene()?.overlap_objects(boxes, options, objects.into(), counts.into())
    }

    /// Lists the triangles that each box touches, by object id and then index.
    pub fn overlap_box_triangles(
        &self,
        boxes: &[OrientedBox],
        options: &QueryOptions<'_>,
        triangles: &mut [TouchedTriangle],
        counts: &mut [usize],
    ) -> Result<()> {
        self.scene()?.overlap_triangles(boxes, options, triangles.into(), counts.into())
    }

    /// Lists the solid objects that each point is in or on, by id.
    pub fn point_inside(
        &self,
        points: &[[f32; 3]],
        options: &QueryOptions<'_>,
        objects: &mut [u64],
        counts: &mut [usize],
    ) -> Result<()> {
        self.scene()?.overlap_objects(points, options, objects.into(), counts.into())
    }

    /// Finds the ground under each position, with a foot that bridges gaps.
    pub fn place_on_ground(
        &self,
        positions: &[[f32; 3]],
        ground_options: &GroundOptions,
        options: &QueryOptions<'_>,
        grounds: &mut [Ground],
    ) -> Result<()> {
        self.scene()?.place_on_ground(positions, ground_options, options, grounds.into())
    }

    /// Moves each capsule as far as it can, sliding along walls, stepping up and keeping to the ground.
    pub fn move_capsule(
        &self,
        moves: &[CapsuleMove],
        move_options: &MoveOptions,
        options: &QueryOptions<'_>,
        results: &mut [MoveResult],
    ) -> Result<()> {
        self.scene()?.move_capsule(moves, move_options, options, results.into())
    }

    /// Gives an object's transform and its mesh, such as to blend the normals of a hit's corners.
    pub fn object(&self, id: u64) -> Result<(Transform, Arc<Mesh>)> {
        let state = self.state.read()?;
        let source = &state.objects.get(id).ok_or_else(|| not_found(id))?.source;
        let is_water = || Error::invalid(format!("object {id} is water, which has no mesh and no transform"));
        Ok((source.transform_in(self.grid, self.origin()), source.mesh.clone().ok_or_else(is_water)?))
    }

    /// Gives the area of each hit's triangle, as tile meshes have it now. A miss gets 0, and so does a hit on an object
    /// that is gone, which is [`NotFound`](ErrorKind::NotFound).
    pub fn hit_areas(&self, hits: &[Hit], areas: &mut [u8]) -> Result<()> {
        self.hit_areas_into(hits, areas.into())
    }

    pub(crate) fn hit_areas_into(&self, hits: &[Hit], areas: Output<'_, u8>) -> Result<()> {
        let objects = &self.state.read()?.objects;
        answer_each((hits, "hit"), (areas, 0), |hit| {
            if !hit.is_hit() {
                return Ok(0);
            }
            let missing = |cause: &'static str| Error::new(ErrorKind::NotFound, cause);
            let source = &objects.get(hit.object).ok_or_else(|| missing("its object does not exist"))?.source;
            let mesh = source.mesh.as_ref().filter(|mesh| (hit.triangle as usize) < mesh.triangle_count());
            Ok(mesh.ok_or_else(|| missing("its object has no such triangle"))?.area_of(hit.triangle, source.area))
        })
    }
}
