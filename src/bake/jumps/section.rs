//! An upright slice through the geometry, along the line of one jump.

use glam::{DVec2, DVec3, Vec2, Vec3, Vec3Swizzles};

use super::settings::JumpSettings;
use super::surroundings::{Surroundings, TriangleGrid};
use crate::geometry::{SolidCapsule, Sweep, Triangle};
use crate::navmesh::AgentSettings;

/// The share of the agent's radius that an arc keeps clear. The navmesh itself may be a little nearer to a wall than that radius.
const ARC_RADIUS: f64 = 0.75;
/// How high the middle of the capsule's lower end is over the feet, in radii. So high, it clears a slope of 50 degrees.
const LOWER_END: f64 = 1.2;

/// Where a triangle crosses the slice. Its ends are a distance along the slice and a height, the nearer first.
struct Segment {
    ends: [DVec2; 2],
    is_walkable: bool,
}

pub(super) struct Section<'a> {
    surroundings: &'a Surroundings,
    grid: TriangleGrid<'a>,
    settings: &'a AgentSettings,
    jumps: &'a JumpSettings,
    start: DVec2,
    direction: DVec2,
    pub start_height: f64,
    pub agent_height: f64,
    found: Vec<u32>,
    /// The triangles within the agent's radius of the slice, each with the box of its distances along it and its heights.
    triangles: Vec<(Triangle, [DVec2; 2])>,
    segments: Vec<Segment>,
}

impl<'a> Section<'a> {
    pub fn new(surroundings: &'a Surroundings, settings: &'a AgentSettings, jumps: &'a JumpSettings) -> Self {
        let (start, direction, start_height, found, triangles, segments) = Default::default();
        let (grid, agent_height) = (TriangleGrid::new(surroundings), settings.height.into());
        Self {
            surroundings,
            grid,
            settings,
            jumps,
            start,
            direction,
            start_height,
            agent_height,
            found,
            triangles,
            segments,
        }
    }

    /// Starts again from a point of the navmesh, along a unit direction.
    pub fn cut(&mut self, start: DVec2, direction: DVec2, height: f64) {
        (self.start, self.direction, self.start_height) = (start, direction, height);
        let (end, radius) = (start + direction * self.jumps.reach, self.jumps.radius);
        let margin = 2.0 * self.agent_height + 4.0 * radius;
        let heights = [height - self.jumps.max_drop * 1.1 - margin, height + margin];
        self.grid.find([start.min(end) - radius, start.max(end) + radius], heights, &mut self.found);
        self.triangles.clear();
        self.segments.clear();
        for &index in &self.found {
            let corners = self.surroundings.triangles[index as usize].map(|corner| Vec3::from(corner).as_dvec3());
            let local @ [a, b, c] = corners.map(|corner| {
                DVec3::new(direction.dot(corner.xz() - start), corner.y, direction.perp_dot(corner.xz() - start))
            });
            let (low, high) = (a.min(b).min(c), a.max(b).max(c));
            if low.z > radius || high.z < -radius {
                continue;
            }
            self.triangles.push((Triangle { corners, mirrored: false }, [low.xy(), high.xy()]));
            let sides = (0..3).map(|corner| (local[corner], local[(corner + 1) % 3]));
            let mut crossings = sides
                .filter(|(from, to)| (from.z < 0.0) != (to.z < 0.0))
                .map(|(from, to)| from.lerp(to, from.z / (from.z - to.z)).xy());
            if let (Some(first), Some(second)) = (crossings.next(), crossings.next()) {
                let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
                let is_walkable = self.surroundings.areas[index as usize] != 0
                    && normal.y >= self.settings.min_flatness * normal.length();
                let ends = if first.x < second.x { [first, second] } else { [second, first] };
                self.segments.extend((first.x != second.x).then_some(Segment { ends, is_walkable }));
            }
        }
    }

    /// From a distance along the slice and a height, to Recast space.
    pub fn place(&self, point: DVec2) -> DVec3 {
        let plan = self.start + self.direction * point.x;
        DVec3::new(plan.x, point.y, plan.y)
    }

    /// The height of the highest surface that is not above `top`, and whether it is walkable. Deep water is one too.
    pub fn surface(&self, along: f64, top: f64) -> Option<(f64, bool)> {
        // Of two that coincide, such as a floor and the underside of what stands on it, the walkable one counts.
        let lift = self.jumps.radius / 256.0;
        let rank = |&(height, is_walkable): &(f64, bool)| height + if is_walkable { lift } else { 0.0 };
        // No tie is left to the order of the triangles, which is that of their objects' ids.
        let by_height = |a: &(f64, bool), b: &(f64, bool)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        let crossed =
            self.segments.iter().filter(|Segment { ends: [near, far], .. }| near.x <= along && along <= far.x);
        let ground = crossed
            .map(|&Segment { ends: [near, far], is_walkable }| {
                (near.y + (far.y - near.y) * ((along - near.x) / (far.x - near.x)), is_walkable)
            })
            .filter(|&(height, _)| height <= top)
            .max_by(|a, b| rank(a).total_cmp(&rank(b)).then(by_height(a, b)));
        let plan = (self.start + self.direction * along).as_vec2();
        let wadeable = ground.map_or(f64::NEG_INFINITY, |(height, _)| height + f64::from(self.settings.wade_depth));
        let over = self
            .surroundings
            .water
            .iter()
            .filter(|water| plan.cmpge(Vec2::from(water.min)).all() && plan.cmple(water.max.into()).all());
        over.map(|water| (f64::from(water.level), water.area != 0))
            .filter(|&(level, _)| level > wadeable && level <= top)
            .max_by(by_height)
            .or(ground)
    }

    /// That surface as a point, if it is walkable.
    pub fn ground(&self, along: f64, top: f64) -> Option<DVec2> {
        self.surface(along, top).filter(|&(_, is_walkable)| is_walkable).map(|(height, _)| DVec2::new(along, height))
    }

    /// Whether the agent's capsule touches nothing while its feet go from each point straight to the next.
    pub fn is_clear(&self, feet: &[DVec2]) -> bool {
        let radius = (ARC_RADIUS * self.jumps.radius).min(self.agent_height / 4.0);
        let lower_end = radius * (LOWER_END / ARC_RADIUS);
        let axis = DVec3::Y * (self.agent_height - lower_end - radius);
        feet.windows(2).filter(|pair| pair[0] != pair[1]).all(|pair| {
            let (from, to) = (self.place(pair[0]), self.place(pair[1]));
            let capsule = SolidCapsule { start: from + DVec3::Y * lower_end, axis, radius };
            let sweep = Sweep { capsule, direction: (to - from).normalize(), slop: None };
            let low = pair[0].min(pair[1]) + DVec2::new(-radius, lower_end - radius);
            let high = pair[0].max(pair[1]) + DVec2::new(radius, self.agent_height);
            let mut near =
                self.triangles.iter().filter(|(_, bounds)| bounds[0].cmple(high).all() && bounds[1].cmpge(low).all());
            near.all(|(triangle, _)| sweep.triangle_contact(triangle, from.distance(to)).is_none())
        })
    }
}
