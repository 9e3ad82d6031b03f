//! Why a place has no navmesh, and why two are not joined.

use std::ffi::c_char;
use std::io::Write;

use super::navigator::uf_navigator;
use super::navigator_paths::uf_path_options;
use super::options::read_options;
use super::pointers::{Handle, output};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::explain::{Explanation, Reason};

/// What is wrong. Each says what an explanation's `measure` and `limit` are. Where it does not, they are 0. A release may
/// add more.
pub type uf_reason = u32;
/// There is navmesh, or a path.
pub const UF_REASON_NONE: uf_reason = 0;
/// Nothing is under the position. The limit is `search_height`.
pub const UF_REASON_NO_GROUND: uf_reason = 1;
/// It is inside something solid. The measure is how far under that thing's top.
pub const UF_REASON_INSIDE_SOLID: uf_reason = 2;
/// The ground's triangle faces down.
pub const UF_REASON_FACES_DOWN: uf_reason = 3;
/// The ground's slope in degrees, against `max_slope_degrees`.
pub const UF_REASON_TOO_STEEP: uf_reason = 4;
/// The room over the ground, against `height`.
pub const UF_REASON_LOW_CEILING: uf_reason = 5;
/// The distance to a wall or another obstacle, against `radius`.
pub const UF_REASON_NEAR_WALL: uf_reason = 6;
/// The distance to where the ground ends, against `radius`.
pub const UF_REASON_NEAR_BRINK: uf_reason = 7;
/// The ground, the water or an area volume has area 0.
pub const UF_REASON_NOT_WALKABLE: uf_reason = 8;
/// The options close the area. The measure is its number.
pub const UF_REASON_CLOSED_AREA: uf_reason = 9;
/// There is navmesh, but no entry point leads to it.
pub const UF_REASON_NOT_ENTERED: uf_reason = 10;
/// The island is smaller than `region_min_size`, which is the limit.
pub const UF_REASON_SMALL_ISLAND: uf_reason = 11;
/// The geometry allows it, but the tile is not active, has failed, or has not been baked since an edit.
pub const UF_REASON_NOT_BAKED: uf_reason = 12;
/// The height of a step up or down, against `max_climb`.
pub const UF_REASON_STEP: uf_reason = 13;
/// The width of an opening or a ledge, against three radii, which are always enough.
pub const UF_REASON_NARROW: uf_reason = 14;
/// How far down it is, against `max_drop`.
pub const UF_REASON_DROP: uf_reason = 15;
/// How far up it is, against `max_jump_up`.
pub const UF_REASON_LEDGE: uf_reason = 16;
/// How far across it is, against `max_jump`.
pub const UF_REASON_GAP: uf_reason = 17;
/// One of your links is switched off, leads the other way, or excludes the agent.
pub const UF_REASON_CLOSED_LINK: uf_reason = 18;
/// A wall or a door. The measure is its thickness.
pub const UF_REASON_WALL: uf_reason = 19;
/// Nothing comes near to joining them. The measure is the distance between their parts of the navmesh.
pub const UF_REASON_APART: uf_reason = 20;

/// Why there is no navmesh at a place, or no way between two. Lengths are in world units.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_explanation {
    /// The object or the water that is to blame, if `has_object` is set.
    pub object: u64,
    /// What is wrong.
    pub reason: uf_reason,
    /// The triangle of that object's mesh, or UINT32_MAX.
    pub triangle: u32,
    /// The id of your link that is to blame, if `has_link` is set.
    pub link: u32,
    /// What was measured there.
    pub measure: f32,
    /// What the agent or the options allow.
    pub limit: f32,
    /// Where it is.
    pub position: uf_vec3,
    /// Between two places: the navmesh before the miss, and after it. For one place, both are the ground under it.
    pub sides: [uf_vec3; 2],
    /// Whether an object is to blame.
    pub has_object: bool,
    /// Whether one of your links is.
    pub has_link: bool,
    /// Whether the way also has misses of other kinds, so that this limit alone does not open it.
    pub has_more: bool,
    /// Always 0.
    pub reserved: [u8; 5],
    /// For people, as in "a step of 0.52, and max_climb is 0.4". It ends with a NUL, and its words may change.
    pub text: [c_char; 128],
}

fn reason_of(reason: Reason) -> uf_reason {
    match reason {
        Reason::None => UF_REASON_NONE,
        Reason::NoGround => UF_REASON_NO_GROUND,
        Reason::InsideSolid => UF_REASON_INSIDE_SOLID,
        Reason::FacesDown => UF_REASON_FACES_DOWN,
        Reason::TooSteep => UF_REASON_TOO_STEEP,
        Reason::LowCeiling => UF_REASON_LOW_CEILING,
        Reason::NearWall => UF_REASON_NEAR_WALL,
        Reason::NearBrink => UF_REASON_NEAR_BRINK,
        Reason::NotWalkable => UF_REASON_NOT_WALKABLE,
        Reason::ClosedArea => UF_REASON_CLOSED_AREA,
        Reason::NotEntered => UF_REASON_NOT_ENTERED,
        Reason::SmallIsland => UF_REASON_SMALL_ISLAND,
        Reason::NotBaked => UF_REASON_NOT_BAKED,
        Reason::Step => UF_REASON_STEP,
        Reason::Narrow => UF_REASON_NARROW,
        Reason::Drop => UF_REASON_DROP,
        Reason::Ledge => UF_REASON_LEDGE,
        Reason::Gap => UF_REASON_GAP,
        Reason::ClosedLink => UF_REASON_CLOSED_LINK,
        Reason::Wall => UF_REASON_WALL,
        Reason::Apart => UF_REASON_APART,
    }
}

impl From<Explanation> for uf_explanation {
    fn from(explanation: Explanation) -> Self {
        let Explanation { reason, position, sides, object, triangle, link, measure, limit, has_more } = explanation;
        let mut text = [0_u8; 128];
        // Only absurd numbers make it longer, and it is then cut short.
        write!(&mut text[..127], "{explanation}").ok();
        Self {
            object: object.unwrap_or(0),
            reason: reason_of(reason),
            triangle: triangle.unwrap_or(u32::MAX),
            link: link.unwrap_or(0),
            measure,
            limit,
            position: position.into(),
            sides: sides.map(Into::into),
            has_object: object.is_some(),
            has_link: link.is_some(),
            has_more,
            reserved: [0; 5],
            text: text.map(|byte| byte as c_char),
        }
    }
}

/// Says why the ground under a position has no navmesh, or gives UF_REASON_NONE if it has. It looks search_height down, and
/// heeds excluded_areas. It allocates. A loaded navigator has no geometry, and refuses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_explain_point(
    navigator: *const uf_navigator,
    agent: u32,
    position: uf_vec3,
    options: *const uf_path_options,
    explanation: *mut uf_explanation,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, explanation) =
            (uf_navigator::get(navigator, "navigator")?, output(explanation, "explanation")?);
        explanation.write(navigator.explain_point(agent, position.into(), &read_options(options)?.to_core()?)?.into());
        Ok(())
    })
}

/// Gives the narrowest miss on any way from `start` to `end`, or UF_REASON_NONE if there is a path. A place with no navmesh
/// near it is explained as by uf_navigator_explain_point. Entry points make no difference.
///
/// It allocates, and can take as long as baking 256 tiles a few times over: it is for tools, and not for every frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_explain_gap(
    navigator: *const uf_navigator,
    agent: u32,
    start: uf_vec3,
    end: uf_vec3,
    options: *const uf_path_options,
    explanation: *mut uf_explanation,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, explanation) =
            (uf_navigator::get(navigator, "navigator")?, output(explanation, "explanation")?);
        explanation
            .write(navigator.explain_gap(agent, start.into(), end.into(), &read_options(options)?.to_core()?)?.into());
        Ok(())
    })
}
