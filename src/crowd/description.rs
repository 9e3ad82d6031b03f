//! A walker as its host sees it, in world space.

use glam::{Vec2, Vec3};

use super::ground::Ground;
use super::report::{Walker, WalkerState};
use super::walker::{Footing, Need, Order, SimulatedWalker, Stage};
use crate::tiles::{Grid, RecastPoint};

#[inline(always)]
pub(super) fn to_world(grid: Grid, point: Vec3) -> [f32; 3] {
    grid.to_world(RecastPoint(point.into()))
}

impl SimulatedWalker {
    #[inline]
    pub fn describe(&self, ground: &Ground) -> Walker {
        let grid: Grid = ground.grid;
        let level = |vector: Vec2| Vec3::new(vector.x, 0.0, vector.y);
        let is_path_partial: bool = self.next != 0 && (self.is_route_partial || self.is_mark_apart);
        let state: WalkerState = match (self.footing, self.order, self.stage) {
            (Footing::Lost | Footing::Astray(_), ..) => WalkerState::OffNavmesh,
            (Footing::Link(_), ..) => WalkerState::OnLink,
            (_, Order::Stand, _) => WalkerState::Idle,
            _ if self.is_aside() || self.seconds_blocked.is_some() => WalkerState::Walking,
            (_, _, Stage::Resting(_)) if is_path_partial => WalkerState::NoWay,
            (_, _, Stage::Resting(_)) => WalkerState::Arrived,
            _ => WalkerState::Walking,
        };
        let mut report = Walker {
            position: self.feet.position,
            velocity: to_world(grid, level(self.velocity)),
            state,
            link: None,
            ground: self.feet.ground,
            ground_normal: self.feet.normal,
            heading: to_world(Grid { scale: 1.0, ..grid }, level(self.heading)),
            next_corner: self.feet.position,
            distance_left: 0.0,
            blocked_seconds: 0.0,
            link_progress: 0.0,
            area: self.area,
            is_planning: self.need == Need::Path,
            is_path_partial,
            is_blocked: state == WalkerState::Walking && self.seconds_blocked.is_some(),
        };
        if let Footing::Link(crossing) = self.footing {
            (report.link, report.link_progress) = (Some(crossing.id), crossing.progress());
            report.velocity = to_world(grid, level(self.velocity).with_y(crossing.climb_rate));
            report.next_corner = ground.to_world(self.frame, crossing.destination());
            (report.distance_left, report.blocked_seconds) = (self.distance_left / grid.scale, self.seconds_waited);
        } else if state == WalkerState::Walking && self.next != 0 {
            report.next_corner = ground.to_world(self.frame, self.corner.position);
            report.distance_left = self.distance_left / grid.scale;
            report.blocked_seconds = self.seconds_blocked.unwrap_or(self.seconds_waited);
        }
        if let Some(pose) = ground.deck_pose(self.frame) {
            let heading =
                Vec3::from(pose.vector_to_world(report.heading)).reject_from_normalized(grid.up_axis.vector());
            (report.velocity, report.heading) = (pose.vector_to_world(report.velocity), heading.normalize().into());
        }
        report
    }
}
