//! The geometry in front of one edge of the navmesh, in that edge's own frame.
//!
//! x leads out from the edge, y up and z along it. So f32 is as exact far from the origin as near it.

use glam::{Vec2, Vec3, Vec3A, vec3a};

use super::rim::SPACING;
use super::settings::JumpSettings;
use super::surroundings::{Surroundings, TriangleTree};
use crate::geometry::Aabb;
use crate::util::maths::{SameBits, cross};

pub(super) struct Facet {
    pub bounds: Aabb,
    pub corners: [Vec3A; 3],
    /// A unit vector, or zero.
    pub normal: Vec3A,
    pub is_walkable: bool,
}

pub(super) struct Strip<'a> {
    pub surroundings: &'a Surroundings,
    tree: &'a TriangleTree,
    pub jumps: &'a JumpSettings,
    origin: Vec3A,
    /// The x axis, in plan.
    direction: Vec2,
    /// In no useful order, so nothing may depend on it.
    pub facets: Vec<Facet>,
}

impl<'a> Strip<'a> {
    pub fn new(surroundings: &'a Surroundings, tree: &'a TriangleTree, jumps: &'a JumpSettings) -> Self {
        Self { surroundings, tree, jumps, origin: Vec3A::ZERO, direction: Vec2::X, facets: Vec::new() }
    }

    /// Starts again, with all that is in a box before each of some numbered starts, or `margin` to its side.
    pub fn gather(&mut self, starts: &[(u32, Vec3)], direction: Vec2, [low, high]: [Vec2; 2], margin: f32) {
        (self.origin, self.direction) = (starts[0].1.into(), direction);
        let round = |start: Vec3A| Aabb {
            min: start + vec3a(low.x, low.y, -margin),
            max: start + vec3a(high.x, high.y, margin),
        };
        let wanted: Aabb = starts.iter().fold(Aabb::EMPTY, |all, &(_, start)| all.union(&round(self.to_local(start))));
        let Aabb { min, max } = wanted;
        let corners =
            [min, min.with_x(max.x), max, max.with_x(min.x)].map(|corner| Vec3A::from(self.to_recast(corner)));
        let around: Aabb = corners.iter().fold(Aabb::EMPTY, |all, &at| all.union(&Aabb { min: at, max: at }));
        self.facets.clear();
        self.tree.for_each_in(&around, |index| {
            let corners: [Vec3A; 3] = self.surroundings.triangles[index].map(|corner| self.to_local(corner.into()));
            let bounds: Aabb = Aabb::of_triangle(corners);
            if (bounds.min.cmple(max) & bounds.max.cmpge(min)).all() {
                let normal: Vec3A = cross(corners[1] - corners[0], corners[2] - corners[0]).normalize_or_zero();
                let is_walkable: bool =
                    self.surroundings.areas[index] != 0 && f64::from(normal.y) >= self.jumps.agent.min_flatness;
                self.facets.push(Facet { bounds, corners, normal, is_walkable });
            }
        });
    }

    /// The z of each opening before the starts that the body fits through, but that they could all
    /// miss, such as a gate in a rail. It is between things that are at the body's height.
    pub fn narrow_openings(&self, starts: &[(u32, Vec3)]) -> Vec<f32> {
        let (JumpSettings { radius, body_radius, climb, agent, .. }, last) =
            (self.jumps, self.to_local(starts[starts.len() - 1].1));
        let heights: [f32; 2] = [last.y.fmax(0.0) + climb, last.y.fmin(0.0) + agent.height];
        let boxes = self.facets.iter().map(|facet| facet.bounds);
        let in_the_way = boxes.filter(|Aabb { min, max }| max.y > heights[0] && min.y < heights[1]);
        let mut spans: Vec<[f32; 2]> = in_the_way.map(|Aabb { min, max }| [min.z, max.z]).collect();
        spans.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]));
        let gaps = spans.into_iter().scan(f32::NEG_INFINITY, |covered, [low, high]| {
            Some([std::mem::replace(covered, covered.fmax(high)), low])
        });
        let narrow = gaps.filter(|[from, to]| (0.0..SPACING * radius).contains(&(to - from - 2.0 * body_radius)));
        narrow
            .map(|[from, to]| from.midpoint(to))
            .filter(|z| (last.z - radius / 4.0..radius / 4.0).contains(z))
            .collect()
    }

    #[inline(always)]
    pub fn to_local(&self, point: Vec3) -> Vec3A {
        let (offset, Vec2 { x, y: z }) = (Vec3A::from(point) - self.origin, self.direction);
        offset * vec3a(x, 1.0, x) + glam::Vec3Swizzles::zyx(offset) * vec3a(z, 0.0, -z)
    }

    pub fn to_recast(&self, point: Vec3A) -> Vec3 {
        let plan: Vec2 = self.turned_back(Vec2::new(point.x, point.z));
        (self.origin + vec3a(plan.x, point.y, plan.y)).into()
    }

    /// A direction in plan, in Recast space.
    pub fn turned_back(&self, direction: Vec2) -> Vec2 {
        self.direction.rotate(direction)
    }
}
