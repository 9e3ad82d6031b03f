//! Whether the agent's capsule touches anything along a link's curve.

use std::cell::Cell;

use arrayvec::ArrayVec;
use glam::{DVec3, Vec3, Vec3A, vec3a};

use super::strip::{Facet, Strip};
use crate::geometry::{Aabb, SolidCapsule, Sweep, Triangle};
use crate::navmesh::{DROP_LINK, LinkCurve, MAX_CURVE_POINTS};
use crate::util::maths::{SameBits, cross};

/// The capsule's foot is tested this far over the curve, in radii, so that the ground at the ends is no contact.
const CLEARANCE: f32 = 1.0 / 32.0;
/// Between two ways, others are tested this many radii apart. The body's margin covers the rest.
const SPACING: f32 = 0.5;

/// One way over a link, in a strip's frame. It leads out along x.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub id: u32,
    pub ends: [Vec3A; 2],
    /// How far from the start the ground ends, and begins again.
    pub brinks: [f32; 2],
    /// How far over each end the ground round it holds the feet.
    pub lifts: [f32; 2],
}

impl Crossing {
    pub fn shifted(self, z: f32) -> Self {
        Self { ends: self.ends.map(|end| end + Vec3A::Z * z), ..self }
    }
}

/// The worst that the capsule touches on a way.
pub(super) enum Touched {
    Nothing,
    /// Only what is within a step of an end.
    Ground,
    Obstacle,
}

/// The centres of the capsule's lower end along a way.
type Track = ArrayVec<Vec3A, MAX_CURVE_POINTS>;

pub(super) struct Body<'a> {
    pub strip: &'a Strip<'a>,
    radius: f32,
    /// From the centre of the lower end up to that of the upper.
    axis: f32,
}

impl<'a> Body<'a> {
    pub fn new(strip: &'a Strip<'a>) -> Self {
        let radius: f32 = strip.jumps.body_radius;
        Self { strip, radius, axis: (strip.jumps.agent.height - (2.0 + CLEARANCE) * radius).fmax(0.0) }
    }

    /// `facets` holds all that is within the radius of the way's plane. Before its brink, the ground rises by `rise`.
    pub fn contact(&self, way: &Crossing, facets: &[u32], rise: f32) -> Touched {
        let (track, touches_ground) = (self.track(way), Cell::new(false));
        let (step, [start, end]) = (self.strip.jumps.climb.fmax(0.75 * self.radius), way.ends);
        let is_ground = |point: Vec3A| {
            let (along, is_low) = (point.x - start.x, |over: f32| (-self.radius..=step).contains(&over));
            (along <= way.brinks[0] + self.radius / 2.0
                && (is_low(point.y - start.y) || is_low(point.y - start.y - rise)))
                || (along >= way.brinks[1] - self.radius / 2.0 && is_low(point.y - end.y))
        };
        let is_passable: bool = self.all_pieces([&track; 2], self.facets(facets), |facet, [from, to, ..]| {
            self.first_contact(facet, from, to).inspect(|_| touches_ground.set(true)).is_none_or(is_ground)
        });
        match (is_passable, touches_ground.get()) {
            (true, false) => Touched::Nothing,
            (true, true) => Touched::Ground,
            (false, _) => Touched::Obstacle,
        }
    }

    pub fn is_clear(&self, way: &Crossing, facets: &[u32]) -> bool {
        let misses = |facet: &Facet, [from, to, ..]: [Vec3A; 4]| self.first_contact(facet, from, to).is_none();
        self.all_pieces([&self.track(way); 2], self.facets(facets), misses)
    }

    fn facets(&self, numbers: &[u32]) -> impl Iterator<Item = &Facet> {
        numbers.iter().map(|&number| &self.strip.facets[number as usize])
    }

    /// For all the ways between two that are side by side.
    pub fn is_clear_between(&self, ways: [&Crossing; 2]) -> bool {
        let [first, last] = ways.map(|way| self.track(way));
        let misses = |facet: &Facet, [from, to, other_from, other_to]: [Vec3A; 4]| {
            let width: f32 = other_from.z - from.z;
            let gaps: f32 = (width.abs() / (SPACING * self.radius)).ceil().fmax(1.0);
            let shares = (0..=gaps as u32).map(|index| index as f32 / gaps);
            let beside = facet.bounds.min.z - self.radius..=facet.bounds.max.z + self.radius;
            shares.filter(|share| beside.contains(&(from.z + width * share))).all(|share| {
                self.first_contact(facet, from.lerp(other_from, share), to.lerp(other_to, share)).is_none()
            })
        };
        first.len() == last.len() && self.all_pieces([&first, &last], self.strip.facets.iter(), misses)
    }

    /// The link's curve, but never under the ground at its ends.
    fn track(&self, &Crossing { id, ends, brinks, lifts }: &Crossing) -> Track {
        let curve = LinkCurve::new(id, ends.map(Vec3::from), &self.strip.jumps.tolerances);
        let (profile, radius) = (curve.profile(), self.radius);
        let centres = profile.iter().enumerate().map(|(index, point)| {
            let is_landing: bool =
                index + 1 == profile.len() || (point.x >= brinks[1] && point.x < profile[profile.len() - 1].x);
            let feet: f32 = match id {
                DROP_LINK if index + 1 < profile.len() => point.y + lifts[0],
                _ if lifts == [0.0; 2] => point.y,
                _ if is_landing => point.y.fmax(ends[1].y - ends[0].y + lifts[1]),
                _ if point.x <= brinks[0] + radius => point.y.fmax(lifts[0]),
                _ => point.y,
            };
            ends[0] + vec3a(point.x, feet + (1.0 + CLEARANCE) * radius, 0.0)
        });
        centres.collect()
    }

    /// Whether each facet is apart from each piece of the space between two tracks, or else `misses` says that it is.
    #[inline]
    fn all_pieces<'f>(
        &self,
        [first, last]: [&Track; 2],
        mut facets: impl Iterator<Item = &'f Facet>,
        misses: impl Fn(&Facet, [Vec3A; 4]) -> bool,
    ) -> bool {
        let (below, above) = (Vec3A::splat(self.radius), Vec3A::splat(self.radius) + Vec3A::Y * self.axis);
        let corners_of = |piece: usize| [first[piece], first[piece + 1], last[piece], last[piece + 1]];
        let boxes = (0..first.len() - 1)
            .map(corners_of)
            .map(|[a, b, c, d]| Aabb { min: a.min(b).min(c.min(d)) - below, max: a.max(b).max(c.max(d)) + above });
        let boxes: ArrayVec<Aabb, MAX_CURVE_POINTS> = boxes.collect();
        let whole: Aabb = boxes.iter().fold(Aabb::EMPTY, |all, piece| all.union(piece));
        facets.all(|facet| {
            let meets = |bounds: &Aabb| (bounds.min.cmple(facet.bounds.max) & bounds.max.cmpge(facet.bounds.min)).all();
            !meets(&whole)
                || boxes.iter().enumerate().all(|(piece, bounds)| {
                    !meets(bounds) || self.is_apart(facet, corners_of(piece)) || misses(facet, corners_of(piece))
                })
        })
    }

    /// Whether one of a few planes lies between a facet and every capsule whose lower end is between four points.
    #[inline]
    fn is_apart(&self, facet: &Facet, centres: [Vec3A; 4]) -> bool {
        let parts = |normal: Vec3A| {
            let ([a, b, c, d], [e, f, g]) = (centres.map(|at| at.dot(normal)), facet.corners.map(|at| at.dot(normal)));
            let rise: f32 = normal.y * self.axis;
            a.fmin(b).fmin(c.fmin(d)) + rise.fmin(0.0) - self.radius > e.fmax(f).fmax(g)
                || a.fmax(b).fmax(c.fmax(d)) + rise.fmax(0.0) + self.radius < e.fmin(f).fmin(g)
        };
        let sideways: Vec3A = if centres[2] == centres[0] { Vec3A::Z } else { centres[2] - centres[0] };
        let across = |direction: Vec3A| parts(cross(direction, sideways).normalize_or_zero());
        parts(facet.normal) || across(centres[1] - centres[0]) || across(Vec3A::Y)
    }

    /// The exact test.
    fn first_contact(&self, facet: &Facet, from: Vec3A, to: Vec3A) -> Option<Vec3A> {
        let capsule =
            SolidCapsule { start: from.as_dvec3(), axis: DVec3::Y * f64::from(self.axis), radius: self.radius.into() };
        let (direction, length) = (to - from).as_dvec3().normalize_and_length();
        let triangle = Triangle { corners: facet.corners.map(|corner| corner.as_dvec3()), mirrored: false };
        Sweep { capsule, direction, slop: None }
            .triangle_contact(&triangle, length)
            .filter(|contact| contact.distance <= length)
            .map(|contact| contact.point.as_vec3a())
    }
}
