//! The calls that tell a crowd of the host's bodies, and of who avoids whom.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::Crowd;
use super::bodies::{MAX_BODY_CORNERS, Outline};
use super::layers::{Avoidance, checked_layer};
use super::neighbours::Disc;
use super::options::{CrowdBody, checked_magnitude};
use crate::error::{Error, Result};
use crate::geometry::Transform;
use crate::navmesh::checked_position;
use crate::tiles::Grid;
use crate::util::maths::SameBits;

impl Crowd {
    /// Adds or moves a body for walkers to avoid. Bodies have ids of their own.
    pub fn set_body(&self, id: u64, body: &CrowdBody) -> Result<()> {
        let grid: Grid = self.grid();
        let base = Vec3::from(checked_position(grid, body.position, "position")?.0);
        let radius: f32 = checked_magnitude(body.radius, grid.scale, "radius")?;
        let height: f32 = checked_magnitude(body.height, grid.scale, "height")?;
        self.put_body(id, base, body.velocity, [radius, height], Outline::default())
    }

    /// As [`set_body`](Self::set_body), for the convex outline in plan round 1 to 16 points. The body reaches from the
    /// lowest point to `height` above the highest.
    pub fn set_convex_body(&self, id: u64, points: &[[f32; 3]], velocity: [f32; 3], height: f32) -> Result<()> {
        if points.is_empty() {
            return Err(Error::invalid("must hold at least one point").about("points"));
        }
        if points.len() > MAX_BODY_CORNERS {
            return Err(Error::limit(format!(
                "a body has {} points, past the limit of {MAX_BODY_CORNERS}",
                points.len()
            )));
        }
        let grid: Grid = self.grid();
        let (mut plan, mut levels) = (ArrayVec::<Vec2, MAX_BODY_CORNERS>::new(), [f32::MAX, f32::MIN]);
        for &point in points {
            let point = Vec3::from(checked_position(grid, point, "points")?.0);
            plan.push(point.xz());
            levels = [levels[0].fmin(point.y), levels[1].fmax(point.y)];
        }
        let (outline, center) = Outline::round(&plan);
        let radius: f32 = checked_magnitude(outline.radius(), 1.0, "points")?;
        let height: f32 = checked_magnitude(height, grid.scale, "height")? + (levels[1] - levels[0]);
        self.put_body(id, Vec3::new(center.x, levels[0], center.y), velocity, [radius, height], outline)
    }

    /// As [`set_body`](Self::set_body), for a box round its transform's origin, as [`Mesh::cuboid`](crate::Mesh::cuboid)
    /// makes one. It may be turned any way.
    pub fn set_box_body(
        &self,
        id: u64,
        transform: &Transform,
        half_extents: [f32; 3],
        velocity: [f32; 3],
    ) -> Result<()> {
        half_extents
            .iter()
            .try_for_each(|&half| checked_magnitude(half, self.grid().scale, "half_extents").map(drop))?;
        if !transform.rows.as_flattened().iter().all(|number| number.is_finite()) {
            return Err(Error::invalid("holds a number that is not finite").about("transform"));
        }
        let corners: [[f32; 3]; 8] = std::array::from_fn(|bits| {
            let signs = Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
            transform.to_affine().transform_point3((signs * Vec3::from(half_extents)).as_dvec3()).as_vec3().into()
        });
        self.set_convex_body(id, &corners, velocity, 0.0)
    }

    /// Puts a body into an avoidance layer, where it stays when it is moved. A new body is in layer 0.
    pub fn set_body_layer(&self, id: u64, layer: u8) -> Result<()> {
        self.lock()?.bodies.disc_mut(id)?.layer = checked_layer(layer, "layer")?;
        Ok(())
    }

    /// Removes a body.
    pub fn remove_body(&self, id: u64) -> Result<()> {
        self.lock()?.bodies.remove(id)
    }

    /// Says what the walkers of one avoidance layer do about the walkers and bodies of another, or of their own.
    pub fn set_avoidance(&self, layer: u8, other_layer: u8, avoidance: Avoidance) -> Result<()> {
        let (layer, other) = (checked_layer(layer, "layer")?, checked_layer(other_layer, "other_layer")?);
        self.lock()?.layers.set(layer, other, avoidance);
        Ok(())
    }

    fn put_body(&self, id: u64, base: Vec3, velocity: [f32; 3], size: [f32; 2], mut outline: Outline) -> Result<()> {
        let mut disc = Disc::of_body(base, self.checked_velocity(velocity)?, size, 0, &outline);
        let mut simulation = self.lock()?;
        if !simulation.bodies.has(id) {
            let (walkers, bodies) = (simulation.roster.len(), simulation.bodies.ids.len());
            simulation.reserve(walkers, bodies + 1)?;
        }
        simulation.frames.refresh(&self.navmeshes, &self.ground)?;
        if let Some((frame, crossing)) = simulation.frame_for_body(&disc, &self.ground) {
            crossing.move_body(&mut disc, &mut outline, frame);
        }
        simulation.bodies.set(id, disc, outline)
    }
}
