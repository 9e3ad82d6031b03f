//! What an update of the crowd means for an agent: its parent's pose, and its signals.

use godot::prelude::*;
use underfoot::{Walker, WalkerState};

use super::state::{Agent, SharedAgent};
use super::walk::Walk;
use crate::convert::level;
use crate::members::Frame;

/// Two corners are the same if they are this near. One on a ferry moves between frames.
const SAME_CORNER: f32 = 0.3;

/// How far along its way a script is told to move its parent, in metres.
const LOOK_AHEAD: f32 = 1.0;

pub enum Event {
    PathChanged,
    WaypointReached(Vector3),
    LinkReached { link: u32, ends: [Vector3; 2] },
    TargetReached,
    NavigationFinished,
    VelocityComputed(Vector3),
}

#[derive(Default)]
pub(super) struct Progress {
    pub is_finished: bool,
    pub is_reached: bool,
    /// Whether scripts are still told that it has finished, and reached, until an update has tried its new target.
    pub last_outcome: [bool; 2],
    pub is_paused: bool,
    /// The corners ahead, as they were when the next one last changed.
    pub corners: Vec<Vector3>,
    /// For the parent's origin.
    pub next_position: Option<Vector3>,
    /// Whether there was one when a script last set its velocity.
    pub had_next_position: bool,
    pub safe_velocity: Vector3,
}

impl Progress {
    /// A script may set nearly the same target in each frame, and then ask at once whether it is there.
    pub fn start_again(&mut self, is_same_errand: bool) {
        self.last_outcome = self.outcome().map(|holds| holds && is_same_errand);
        (self.is_finished, self.is_reached) = (false, false);
    }

    /// Whether it has finished, and whether it has reached its target.
    pub fn outcome(&self) -> [bool; 2] {
        [self.is_finished || self.last_outcome[0], self.is_reached || self.last_outcome[1]]
    }

    pub fn lose_way(&mut self) {
        self.corners.clear();
        (self.next_position, self.had_next_position, self.safe_velocity) = (None, false, Vector3::ZERO);
    }

    /// Tells the corners that it has passed from a path that is new.
    fn follow_corners(&mut self, walk: &Walk, walker: &Walker, emit: &mut impl FnMut(Event)) {
        let next = Vector3::from_array(walker.next_corner);
        if walker.state != WalkerState::Walking || walker.distance_left == 0.0 || self.corners.first() == Some(&next) {
            return;
        }
        let mut corners: Vec<Vector3> = Vec::new();
        walk.navigation.crowd.path(walk.id, |corner| corners.push(Vector3::from_array(corner))).ok();
        let goes_on_from = |passed: &usize| {
            let rest: &[Vector3] = &self.corners[*passed..];
            rest.len() <= corners.len()
                && rest.iter().zip(&corners).all(|(old, new)| old.distance_to(*new) < SAME_CORNER)
        };
        match (0..self.corners.len()).find(goes_on_from) {
            Some(passed) => self.corners[..passed].iter().for_each(|&corner| emit(Event::WaypointReached(corner))),
            None => emit(Event::PathChanged),
        }
        self.corners = corners;
    }
}

/// A point on the way to the next corner. A script that flew straight to the corner would pass through hills.
fn along_ground(walker: &Walker, distance: f32) -> Vector3 {
    let [position, next, normal] = [walker.position, walker.next_corner, walker.ground_normal].map(Vector3::from_array);
    let step: Vector3 = level(next - position);
    if step.length() <= distance {
        return next;
    }
    let step: Vector3 = step * (distance / step.length());
    position + step + Vector3::DOWN * step.dot(normal) / normal.y.max(0.5)
}

/// What the agent does to its parent.
enum Pose {
    Position(Vector3),
    Whole(Transform3D),
}

impl Agent {
    fn take_stock(
        &mut self,
        walker: Walker,
        frame: &Frame,
        emit: &mut impl FnMut(Event),
    ) -> Option<(Gd<Node3D>, Pose)> {
        let speed: f32 = self.wanted_speed();
        let (walk, progress) = (self.walk.as_mut()?, &mut self.progress);
        let before: Walker = walk.walker.replace(walker)?;
        let [position, velocity, next] =
            [walker.position, walker.velocity, walker.next_corner].map(Vector3::from_array);
        if !progress.is_paused {
            progress.last_outcome = [false; 2];
            progress.follow_corners(walk, &walker, emit);
            if let Some(link) = walker.link.filter(|_| {
                before.link.is_none()
                    || walker.link_progress < before.link_progress && before.next_corner != walker.next_corner
            }) {
                emit(Event::LinkReached { link, ends: [position, next] });
            }
            let is_stuck: bool = walker.state == WalkerState::NoWay && frame.is_settled;
            let is_at_rest: bool =
                self.has_target && !self.has_new_order && (is_stuck || walker.state == WalkerState::Arrived);
            let is_reached: bool = is_at_rest && !is_stuck && !walk.is_target_aside;
            if is_at_rest && (!progress.is_finished || (is_reached && !progress.is_reached)) {
                progress.corners.drain(..).for_each(|corner| emit(Event::WaypointReached(corner)));
                is_reached
                    .then_some(Event::TargetReached)
                    .into_iter()
                    .chain([Event::NavigationFinished])
                    .for_each(&mut *emit);
                (progress.is_finished, progress.is_reached, self.velocity) = (true, is_reached, Vector3::ZERO);
            } else if !progress.is_reached && walker.distance_left > 0.0 {
                // A way has opened.
                progress.is_finished = false;
            }
        }
        let is_waiting_for_script: bool = walker.link.is_some() && self.properties.manual_links;
        progress.safe_velocity = match walker.link {
            Some(_) if is_waiting_for_script || frame.seconds == 0.0 => Vector3::ZERO,
            Some(_) if walk.is_moved_by_script => (level(next - walk.feet()) / frame.seconds).limit_length(Some(speed)),
            _ => velocity,
        };
        // Off the navmesh there is no corner, but there is a way back.
        let ahead: Vector3 = match walker.link {
            _ if next == position => position + velocity,
            Some(_) => next,
            None => along_ground(&walker, (2.0 * speed * frame.seconds).max(LOOK_AHEAD)),
        };
        progress.next_position = (ahead != position).then_some(ahead + walk.lift);

        if walk.is_moved_by_script {
            if self.properties.avoidance_enabled && !progress.is_paused {
                emit(Event::VelocityComputed(Vector3 { y: self.velocity.y, ..progress.safe_velocity }));
            }
            return None;
        }
        let (seen, scale) = walk.seen?;
        let is_still: bool = (before.position, before.heading) == (walker.position, walker.heading);
        if is_waiting_for_script || (is_still && walk.placed == Some(seen)) {
            return None;
        }
        let back: Vector3 =
            Vector3::from_array(walker.heading) * if self.properties.use_model_front { 1.0 } else { -1.0 };
        let basis = Basis::from_cols(Vector3::UP.cross(back) * scale.x, Vector3::UP * scale.y, back * scale.z);
        let origin: Vector3 = position + walk.lift;
        walk.requested = Some(origin);
        Some((
            walk.parent.clone(),
            if self.properties.turn_parent {
                Pose::Whole(Transform3D { basis, origin })
            } else {
                Pose::Position(origin)
            },
        ))
    }
}

/// Takes an agent's walker after an update, and moves its parent. A script may hear of that move at once, so the agent is
/// not locked meanwhile.
pub fn take_step(agent: &SharedAgent, walker: Walker, frame: &Frame, mut emit: impl FnMut(Event)) {
    let Some((mut parent, pose)) = agent.lock().take_stock(walker, frame, &mut emit) else { return };
    match pose {
        Pose::Position(position) => parent.set_global_position(position),
        Pose::Whole(transform) => parent.set_global_transform(transform),
    }
    if let Some(walk) = &mut agent.lock().walk
        && let Some((seen, _)) = &mut walk.seen
    {
        *seen = walk.parent.get_transform();
        walk.placed = Some(*seen);
    }
}
