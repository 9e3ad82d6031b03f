//! The host's bodies in a crowd, and who avoids whom.

use super::crowd::uf_crowd;
use super::pointers::{Handle, input, input_slice};
use super::status::{guard, uf_status};
use super::types::{uf_transform, uf_vec3};
use crate::crowd::{Avoidance, CrowdBody};
use crate::error::Error;

/// They avoid them, and priorities say who gives way. Every pair of layers starts so.
pub const UF_AVOID: u32 = 0;
/// They give way to them, whatever their priorities are.
pub const UF_GIVE_WAY: u32 = 1;
/// They walk as if those were not there. Unless those ignore them too, those do all the avoiding.
pub const UF_IGNORE: u32 = 2;

/// Adds or moves a body: an upright cylinder that walkers avoid and never push, such as the player. `position` is the
/// middle of its base, and need not be on the navmesh. `velocity` tells walkers where it is going, but only you move
/// it. A walker that it holds up plans a way round. You choose `id`, and bodies' ids are apart from walkers'.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_set_body(
    crowd: *mut uf_crowd,
    id: u64,
    position: uf_vec3,
    velocity: uf_vec3,
    radius: f32,
    height: f32,
) -> uf_status {
    let body = CrowdBody::new(position.into(), velocity.into(), radius, height);
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.set_body(id, &body) })
}

/// As uf_crowd_set_body, for a box round its transform's origin, as uf_mesh_create_box makes one. It may be turned any way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_set_box_body(
    crowd: *mut uf_crowd,
    id: u64,
    transform: *const uf_transform,
    half_extents: uf_vec3,
    velocity: uf_vec3,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let crowd = uf_crowd::get(crowd, "crowd")?;
        crowd.set_box_body(id, input(transform.cast(), "transform")?, half_extents.into(), velocity.into())
    })
}

/// As uf_crowd_set_body, for the convex outline in plan round 1 to 16 points, in any order. The body reaches from the
/// lowest point to `height` above the highest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_set_convex_body(
    crowd: *mut uf_crowd,
    id: u64,
    points: *const uf_vec3,
    count: usize,
    velocity: uf_vec3,
    height: f32,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let crowd = uf_crowd::get(crowd, "crowd")?;
        crowd.set_convex_body(id, input_slice(points.cast(), count, "points")?, velocity.into(), height)
    })
}

/// Puts a body into an avoidance layer from 0 to 31, where it stays when it is moved. A new body is in layer 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_set_body_layer(crowd: *mut uf_crowd, id: u64, layer: u8) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.set_body_layer(id, layer) })
}

/// Removes a body of any shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_remove_body(crowd: *mut uf_crowd, id: u64) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.remove_body(id) })
}

/// Says what the walkers of one avoidance layer do about the walkers and bodies of another, or of their own. Layers are
/// from 0 to 31, and `avoidance` is UF_AVOID, UF_GIVE_WAY or UF_IGNORE.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_set_avoidance(
    crowd: *mut uf_crowd,
    layer: u8,
    other_layer: u8,
    avoidance: u32,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let crowd = uf_crowd::get(crowd, "crowd")?;
        let avoidance: Avoidance = match avoidance {
            UF_AVOID => Avoidance::Avoid,
            UF_GIVE_WAY => Avoidance::GiveWay,
            UF_IGNORE => Avoidance::Ignore,
            _ => return Err(Error::invalid("must be UF_AVOID, UF_GIVE_WAY or UF_IGNORE").about("avoidance")),
        };
        crowd.set_avoidance(layer, other_layer, avoidance)
    })
}
