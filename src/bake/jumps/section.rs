//! An upright slice through a strip, along the line of one jump. Its points are the strip's x and y.

use glam::{Vec2, Vec3, Vec3A, Vec3Swizzles, vec2, vec3a};

use super::strip::{Facet, Strip};
use crate::util::maths::SameBits;

/// Where a triangle crosses the slice.
struct Segment {
    /// The nearer first.
    ends: [Vec2; 2],
    slope: f32,
    is_walkable: bool,
    /// In plan, along the triangle's side that holds the further end.
    last_side: Vec2,
}

#[derive(Default)]
pub(super) struct Section {
    /// On the navmesh.
    pub start: Vec3A,
    /// The strip's facets that are within the body's radius of the slice.
    pub facets: Vec<u32>,
    segments: Vec<Segment>,
    /// Those that are upright, or as good as that.
    uprights: Vec<[Vec2; 2]>,
}

impl Section {
    /// Starts again from a point in Recast space.
    pub fn cut(&mut self, strip: &Strip<'_>, start: Vec3) {
        self.start = strip.to_local(start);
        let (z, radius) = (self.start.z, strip.jumps.body_radius);
        self.facets.clear();
        self.segments.clear();
        self.uprights.clear();
        for (index, &Facet { bounds, corners: [a, b, c], is_walkable, .. }) in (0..).zip(&strip.facets) {
            if bounds.min.z > z + radius || bounds.max.z < z - radius {
                continue;
            }
            self.facets.push(index);
            if bounds.min.z >= z || bounds.max.z < z {
                continue;
            }
            let (alone, others) = match (a.z < z, b.z < z, c.z < z) {
                (_, second, third) if second == third => (a, [b, c]),
                (first, _, third) if first == third => (b, [a, c]),
                _ => (c, [a, b]),
            };
            // From the lower end of a side, so that two triangles that share it leave no crack.
            let [mut near, mut far] = others.map(|other| {
                let (from, side) = if alone.z < other.z { (alone, other - alone) } else { (other, alone - other) };
                ((from + side * ((z - from.z) / side.z)).xy(), side.xz())
            });
            if near.0.x > far.0.x {
                std::mem::swap(&mut near, &mut far);
            }
            let (ends, span) = ([near.0, far.0], far.0 - near.0);
            if span.x > 1e-3 * span.y.abs() {
                self.segments.push(Segment { ends, slope: span.y / span.x, is_walkable, last_side: far.1 });
            } else {
                self.uprights.push(ends);
            }
        }
    }

    pub fn place(&self, point: Vec2) -> Vec3A {
        vec3a(point.x, point.y, self.start.z)
    }

    /// The height of the highest surface that is not above `top`, and whether it is walkable. Deep water is one too.
    pub fn surface(&self, strip: &Strip<'_>, along: f32, top: f32) -> Option<(f32, bool)> {
        // Of two that coincide, such as a floor and the underside of what stands on it, the walkable one counts.
        let lift: f32 = strip.jumps.radius / 256.0;
        let mut highest: [f32; 2] = [f32::NEG_INFINITY; 2];
        for &Segment { ends: [near, far], slope, is_walkable, .. } in &self.segments {
            let height: f32 = near.y + slope * (along - near.x);
            if (near.x <= along) & (along <= far.x) & (height <= top) {
                highest[usize::from(is_walkable)] = highest[usize::from(is_walkable)].fmax(height);
            }
        }
        let is_walkable: bool = highest[1] + lift >= highest[0];
        let bed: f32 = highest[usize::from(is_walkable)];
        let water = (!strip.surroundings.water.is_empty()).then(|| self.water(strip, vec2(along, bed), top));
        water.flatten().or(bed.is_finite().then_some((bed, is_walkable)))
    }

    /// Where a swimmer's feet are over a point of the bed, if the water there is too deep to wade.
    fn water(&self, strip: &Strip<'_>, bed: Vec2, top: f32) -> Option<(f32, bool)> {
        let (agent, zero) = (&strip.jumps.agent, strip.to_recast(self.place(bed.with_y(0.0))));
        let over = strip.surroundings.water.iter();
        let over =
            over.filter(|water| zero.xz().cmpge(water.min.into()).all() && zero.xz().cmple(water.max.into()).all());
        let deep = over.filter(|water| water.level - zero.y > bed.y + agent.wade_depth.fmax(agent.swim_depth));
        deep.map(|water| (water.level - zero.y - agent.swim_depth, water.area != 0))
            .filter(|&(feet, _)| feet <= top)
            .max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
    }

    /// That surface as a point, if it is walkable.
    pub fn ground(&self, strip: &Strip<'_>, along: f32, top: f32) -> Option<Vec2> {
        self.surface(strip, along, top).filter(|&(_, is_walkable)| is_walkable).map(|(height, _)| vec2(along, height))
    }

    /// Whether anything crosses the level line from the start to a point.
    pub fn is_walled(&self, Vec2 { x, y }: Vec2) -> bool {
        let mut all = self.uprights.iter().chain(self.segments.iter().map(|segment| &segment.ends));
        all.any(|&[near, far]| {
            (near.y < y) != (far.y < y)
                && (self.start.x..=x).contains(&(near.x + (far.x - near.x) * (y - near.y) / (far.y - near.y)))
        })
    }

    /// The strip's direction straight out over the side of a walkable triangle that ends near a point.
    pub fn normal_at(&self, point: Vec2, within: f32) -> Option<Vec2> {
        let ending =
            self.segments.iter().filter(|segment| segment.is_walkable && segment.ends[1].distance(point) <= within);
        let normals = ending.map(|segment| -segment.last_side.perp().normalize_or_zero());
        normals.max_by(|a, b| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y)))
    }
}
