//! Reading walkers.

use super::crowd::uf_crowd;
use super::navigator_links::UF_NO_LINK;
use super::pointers::{Handle, input_slice, output, output_array};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use crate::crowd::{Walker, WalkerState};
use crate::error::{Error, ErrorKind};

/// It has no target and no wanted velocity. It still steps aside.
pub const UF_WALKER_IDLE: u32 = 0;
/// It is on its way, or waits for its path.
pub const UF_WALKER_WALKING: u32 = 1;
/// It is at its target, or as near as those who came first allow. If it is pushed off, it walks back.
pub const UF_WALKER_ARRIVED: u32 = 2;
/// It is crossing an off-mesh link, or waits at its start for uf_crowd_finish_link. After the update in which it came
/// to the link, it is always still at the start.
pub const UF_WALKER_ON_LINK: u32 = 3;
/// Its target cannot be reached, and it has gone as near as it can. It goes on if a way opens.
pub const UF_WALKER_NO_WAY: u32 = 4;
/// Its navmesh has gone. It walks back to any that is nearby, or else stays until some comes back or you teleport it.
pub const UF_WALKER_OFF_NAVMESH: u32 = 5;
/// The crowd has no walker with this id.
pub const UF_WALKER_UNKNOWN: u32 = 6;

/// A walker after the last update, in world space.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_walker {
    /// The feet, on the world's true ground. Where there is none within half the agent's height of the navmesh, as on
    /// deep water, they are on the navmesh.
    pub position: uf_vec3,
    /// In units a second. It is level, except on a link or a deck that leans. With moved_by_host, it is the velocity that
    /// you are to give it.
    pub velocity: uf_vec3,
    /// One of the UF_WALKER_ values.
    pub state: u32,
    /// The id of the link that it is on, or UF_NO_LINK. The navigator's own are UF_DROP_LINK and UF_JUMP_LINK.
    pub link: u32,
    /// The id of the object that it stands on, if ground_triangle is not UF_NO_HIT.
    pub ground_object: u64,
    /// The triangle that it stands on, or UF_NO_HIT.
    pub ground_triangle: u32,
    /// That triangle's unit normal, or else straight up.
    pub ground_normal: uf_vec3,
    /// A level unit vector for the character to face. It turns smoothly, and stays as it is at rest. It starts as +X.
    pub heading: uf_vec3,
    /// The point that it is making for: a corner of its path, the end of its link, or else its own position.
    pub next_corner: uf_vec3,
    /// The length of the rest of its path, or 0.
    pub distance_left: f32,
    /// For how long it has come no nearer to its target, though it has tried.
    pub blocked_seconds: f32,
    /// How much of its link it has crossed, from 0 to 1.
    pub link_progress: f32,
    /// The area of the navmesh under it, or of its link. It is 0 off the navmesh.
    pub area: u8,
    /// Whether it waits for a path.
    pub planning: bool,
    /// Whether its path ends short of its target, so that it will end as UF_WALKER_NO_WAY.
    pub partial_path: bool,
    /// Whether walkers or bodies that will not move shut every way to its target. It stays UF_WALKER_WALKING, waits,
    /// and goes on if a way opens.
    pub blocked: bool,
    /// Always 0.
    pub reserved: [u8; 8],
}

const ZERO: uf_vec3 = uf_vec3 { x: 0.0, y: 0.0, z: 0.0 };

const UNKNOWN: uf_walker = uf_walker {
    position: ZERO,
    velocity: ZERO,
    state: UF_WALKER_UNKNOWN,
    link: UF_NO_LINK,
    ground_object: 0,
    ground_triangle: u32::MAX,
    ground_normal: ZERO,
    heading: ZERO,
    next_corner: ZERO,
    distance_left: 0.0,
    blocked_seconds: 0.0,
    link_progress: 0.0,
    area: 0,
    planning: false,
    partial_path: false,
    blocked: false,
    reserved: [0; 8],
};

impl From<Walker> for uf_walker {
    #[inline(always)]
    fn from(walker: Walker) -> Self {
        let (ground_object, ground_triangle) = walker.ground.unwrap_or((0, u32::MAX));
        Self {
            position: walker.position.into(),
            velocity: walker.velocity.into(),
            state: match walker.state {
                WalkerState::Idle => UF_WALKER_IDLE,
                WalkerState::Walking => UF_WALKER_WALKING,
                WalkerState::Arrived => UF_WALKER_ARRIVED,
                WalkerState::OnLink => UF_WALKER_ON_LINK,
                WalkerState::NoWay => UF_WALKER_NO_WAY,
                WalkerState::OffNavmesh => UF_WALKER_OFF_NAVMESH,
            },
            link: walker.link.unwrap_or(UF_NO_LINK),
            ground_object,
            ground_triangle,
            ground_normal: walker.ground_normal.into(),
            heading: walker.heading.into(),
            next_corner: walker.next_corner.into(),
            distance_left: walker.distance_left,
            blocked_seconds: walker.blocked_seconds,
            link_progress: walker.link_progress,
            area: walker.area,
            planning: walker.is_planning,
            partial_path: walker.is_path_partial,
            blocked: walker.is_blocked,
            reserved: [0; 8],
        }
    }
}

/// Gives a walker for each id. An unknown id gets UF_WALKER_UNKNOWN, the rest are answered, and the status and message
/// name the first such id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_get_walkers(
    crowd: *const uf_crowd,
    ids: *const u64,
    count: usize,
    walkers: *mut uf_walker,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (crowd, ids) = (uf_crowd::get(crowd, "crowd")?, input_slice(ids, count, "ids")?);
        let mut walkers = output_array(walkers, count, "walkers")?;
        let mut list = walkers.list_from(0);
        crowd.walkers(ids, |walker| _ = list.try_push(walker.map_or(UNKNOWN, uf_walker::from)))
    })
}

/// Gives the corners that a walker has yet to pass, as for drawing them. Of a long path, it keeps the next 31 at most.
/// `count` is always set, also with UF_ERROR_BUFFER_TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_get_path(
    crowd: *const uf_crowd,
    id: u64,
    points: *mut uf_vec3,
    capacity: usize,
    count: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let count: &mut usize = output(count, "count")?.write(0);
        let (crowd, mut points) = (uf_crowd::get(crowd, "crowd")?, output_array(points, capacity, "points")?);
        let mut list = points.list_from(0);
        crowd.path(id, |corner| {
            list.try_push(corner.into());
            *count += 1;
        })?;
        if *count > capacity {
            return Err(Error::new(ErrorKind::BufferTooSmall, "the path has more corners than the buffer's capacity"));
        }
        Ok(())
    })
}
