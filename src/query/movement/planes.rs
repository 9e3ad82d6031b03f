//! The surfaces that a sliding capsule leans on, and the motion that they leave it.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::util::maths::SameBits;

/// The most surfaces that one slide meets. It stops at the last.
pub(super) const MAX_CONTACTS: usize = 10;

#[derive(Clone, Copy)]
struct Plane {
    normal: DVec3,
    /// Where the capsule was when it met the surface.
    met_at: DVec3,
    role: Role,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// Lifts the capsule as it walks, and stops its fall.
    Floor,
    /// Stops level motion. It is upright, so that a capsule cannot climb by pushing.
    Wall,
    /// Turns motion along itself.
    Slide,
}

#[derive(Default)]
pub(super) struct Planes(ArrayVec<Plane, { 2 * MAX_CONTACTS }>);

impl Planes {
    pub fn add(&mut self, normal: DVec3, met_at: DVec3, role: Role) {
        self.0.push(Plane { normal, met_at, role });
    }

    /// Forgets the surfaces that the capsule has left by more than `gap`.
    pub fn keep_near(&mut self, position: DVec3, gap: f64) {
        self.0.retain(|plane| (position - plane.met_at).dot(plane.normal) <= gap);
    }

    /// What is left of a wish. It is always the wish itself that is cut down, never an earlier result, so a capsule
    /// that is pressed into a corner comes to rest and does not bounce between the sides.
    pub fn allow(&self, level: DVec3, rise: f64, up: DVec3) -> DVec3 {
        let level = nearest_allowed(level, self.normals(Some(Role::Wall)));
        let rise =
            self.normals(Some(Role::Floor)).fold(rise, |rise, floor| rise.fmax(-level.dot(floor) / floor.dot(up)));
        self.project(level + up * rise)
    }

    /// The nearest motion that leads into none of the surfaces.
    pub fn project(&self, motion: DVec3) -> DVec3 {
        nearest_allowed(motion, self.normals(None))
    }

    /// The greatest part along a direction of any normal that only turns motion.
    pub fn most_facing(&self, direction: DVec3) -> f64 {
        self.normals(Some(Role::Slide)).fold(0.0, |most, normal| normal.dot(direction).fmax(most))
    }

    fn normals(&self, role: Option<Role>) -> impl Iterator<Item = DVec3> + Clone {
        self.0.iter().filter(move |plane| role.is_none_or(|role| plane.role == role)).map(|plane| plane.normal)
    }
}

/// The nearest allowed motion is the motion itself, or lies along one plane, or along the crease of two, or is none.
fn nearest_allowed(motion: DVec3, normals: impl Iterator<Item = DVec3> + Clone) -> DVec3 {
    let rounding = 1e-13 * motion.abs().element_sum();
    let is_allowed = |option: DVec3| normals.clone().all(|normal| normal.dot(option) >= -rounding);
    if is_allowed(motion) {
        return motion;
    }
    let mut best = DVec3::ZERO;
    for (index, normal) in normals.clone().enumerate() {
        let creases = normals.clone().take(index).filter_map(|other| normal.cross(other).try_normalize());
        let along_creases = creases.map(|crease| motion.project_onto_normalized(crease));
        for option in along_creases.chain([motion.reject_from_normalized(normal)]) {
            if option.length_squared() > best.length_squared() && is_allowed(option) {
                best = option;
            }
        }
    }
    best
}
