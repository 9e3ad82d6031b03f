//! Slow and plain answers, from nothing but the navmesh's triangles.
//!
//! It knows no polygons, seams or neighbours. A line is walkable if triangles cover it with no jump in height.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use fastrand::Rng;
use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};

use crate::level::Level;

/// Two triangles that meet in plan are one surface if their heights there are this close.
const STEP: f64 = 1.0;

struct Triangle {
    corners: [DVec3; 3],
    /// Each side's inward unit normal, and its offset.
    sides: [(DVec2, f64); 3],
    min: DVec2,
    max: DVec2,
    area: u8,
}

impl Triangle {
    fn depth(&self, point: DVec2) -> f64 {
        self.sides.iter().map(|(normal, offset)| normal.dot(point) - offset).fold(f64::MAX, f64::min)
    }

    fn height(&self, point: DVec2) -> f64 {
        let [a, b, c] = self.corners;
        let normal = (b - a).cross(c - a);
        (a.y - normal.xz().dot(point - a.xz()) / normal.y).clamp(a.y.min(b.y).min(c.y), a.y.max(b.y).max(c.y))
    }

    fn edges(&self) -> [(DVec3, DVec3); 3] {
        [0, 1, 2].map(|side| (self.corners[side], self.corners[(side + 1) % 3]))
    }

    fn closest_in_plan(&self, point: DVec2) -> DVec3 {
        let on_edge = |(a, b): (DVec3, DVec3)| {
            let span = (b - a).xz();
            a.xz() + span * ((point - a.xz()).dot(span) / span.length_squared()).clamp(0.0, 1.0)
        };
        let nearest =
            self.edges().map(on_edge).into_iter().min_by(|a, b| a.distance(point).total_cmp(&b.distance(point)));
        let point = if self.depth(point) >= 0.0 { point } else { nearest.unwrap() };
        DVec3::new(point.x, self.height(point), point.y)
    }
}

pub struct Oracle {
    triangles: Vec<Triangle>,
    /// How far outside a triangle a point may be.
    slack: f64,
    /// The vertices on the navmesh's edge, and then the ends of links.
    corners: Vec<DVec3>,
    /// Vertices where two parts of the navmesh only touch. That is no way through.
    pinches: Vec<DVec3>,
    links: Vec<(usize, usize)>,
    seen: HashMap<(usize, usize), bool>,
}

impl Oracle {
    pub fn new(level: &Level, excluded_areas: u64) -> Self {
        let mut triangles = Vec::new();
        let add = |triangle: underfoot::NavmeshTriangle| {
            let corners = triangle.corners.map(|corner| level.units.to_test(corner).as_dvec3());
            let [a, b, c] = corners.map(|corner| corner.xz());
            let side =
                |from: DVec2, to: DVec2| ((from - to).perp().normalize(), (from - to).perp().normalize().dot(from));
            if (c - a).perp_dot(b - a) > 1e-6 && excluded_areas >> triangle.area & 1 == 0 {
                let (sides, min, max) = ([side(a, b), side(b, c), side(c, a)], a.min(b).min(c), a.max(b).max(c));
                triangles.push(Triangle { corners, sides, min, max, area: triangle.area });
            }
        };
        level.navigator.for_each_triangle(0, None, add).unwrap();
        let slack = 5e-4 + f64::from(level.units.offset.abs().max_element()) * 4e-7;
        let mut oracle = Self {
            triangles,
            slack,
            corners: Vec::new(),
            pinches: Vec::new(),
            links: Vec::new(),
            seen: HashMap::new(),
        };
        for vertex in oracle.triangles.iter().flat_map(|triangle| triangle.corners) {
            let round = |step: u32| DVec2::from_angle(f64::from(step) * 0.2618 + 0.01) * (0.01 + 30.0 * slack);
            let is_off = |step| oracle.under(vertex + round(step).extend(0.0).xzy(), slack).is_none();
            let off: Vec<bool> = (0..24).map(is_off).collect();
            if (0..24).filter(|&step| off[step] && !off[(step + 1) % 24]).count() > 1 {
                oracle.pinches.push(vertex);
            } else if !oracle.corners.contains(&vertex) && (1..=13).contains(&off.iter().filter(|&&off| off).count()) {
                // Where most of a circle round the vertex is off the navmesh, no path turns round it.
                oracle.corners.push(vertex);
            }
        }
        oracle
    }

    pub fn add_link(&mut self, start: Vec3, end: Vec3, one_way: bool) {
        let first = self.corners.len();
        self.corners.extend([start.as_dvec3(), end.as_dvec3()]);
        self.links.push((first, first + 1));
        self.links.extend((!one_way).then_some((first + 1, first)));
    }

    fn under(&self, point: DVec3, slack: f64) -> Option<&Triangle> {
        let plan = point.xz();
        self.triangles.iter().find(|triangle| {
            (triangle.min - plan).max(plan - triangle.max).max_element() <= slack
                && triangle.depth(plan) >= -slack
                && (triangle.height(plan) - point.y).abs() < STEP
        })
    }

    pub fn is_at_pinch(&self, point: DVec3) -> bool {
        self.pinches.iter().any(|pinch| pinch.distance(point) < 0.05)
    }

    /// Each triangle is as likely as any other, which favours the cluttered places. Some points are on an edge.
    pub fn random_point(&self, rng: &mut Rng) -> Vec3 {
        let [a, b, c] = self.triangles[rng.usize(..self.triangles.len())].corners;
        let inwards = if rng.u8(..8) == 0 { 0.0 } else { rng.f64() };
        let point = a.lerp(b, if rng.u8(..16) == 0 { 0.0 } else { rng.f64() }).lerp(c, inwards);
        if self.is_at_pinch(point) { self.random_point(rng) } else { point.as_vec3() }
    }

    /// The parts of a line that each triangle covers.
    fn cover(&self, from: DVec2, to: DVec2) -> Vec<(f64, f64, &Triangle)> {
        let (low, high) = (from.min(to) - self.slack, from.max(to) + self.slack);
        let near =
            self.triangles.iter().filter(|triangle| triangle.min.cmple(high).all() && triangle.max.cmpge(low).all());
        let clip = |triangle: &Triangle| {
            triangle.sides.iter().try_fold((0.0_f64, 1.0_f64), |(enter, leave), (normal, offset)| {
                let [first, last] = [from, to].map(|point| normal.dot(point) - offset + self.slack);
                match (first < 0.0, last < 0.0) {
                    (true, true) => None,
                    (true, false) => Some((enter.max(first / (first - last)), leave)),
                    (false, true) => Some((enter, leave.min(first / (first - last)))),
                    (false, false) => Some((enter, leave)),
                }
            })
        };
        near.filter_map(|triangle| clip(triangle).filter(|part| part.0 <= part.1).map(|(a, b)| (a, b, triangle)))
            .collect()
    }

    /// The length in plan of the straight walk, if there is one.
    fn walk(&self, from: Vec3, to: Vec3) -> Option<f64> {
        self.sees(from, to).then(|| from.as_dvec3().xz().distance(to.as_dvec3().xz()))
    }

    /// The cost of the straight walk along the ground, if there is one.
    pub fn ground_cost(&self, from: Vec3, to: Vec3, costs: &[f32; 64]) -> Option<f64> {
        let (start, end) = (from.as_dvec3().xz(), to.as_dvec3().xz());
        let parts = self.cover(start, end);
        let (mut done, mut height, mut cost) = (0.0, f64::from(from.y), 0.0);
        while done < 1.0 {
            let goes_on = |&&(enter, leave, triangle): &&(f64, f64, &Triangle)| {
                enter <= done && leave > done && (triangle.height(start.lerp(end, done)) - height).abs() < STEP
            };
            let price = |triangle: &Triangle| f64::from(costs[usize::from(triangle.area)]);
            let &(_, leave, triangle) =
                parts.iter().filter(goes_on).min_by(|a, b| price(a.2).total_cmp(&price(b.2)))?;
            // A cheaper triangle may take over before this one ends, where the line runs along their border.
            let cheaper = parts.iter().filter(|part| part.0 > done && price(part.2) < price(triangle));
            let leave = cheaper.map(|part| part.0).fold(leave, f64::min);
            let [before, after] =
                [done, leave].map(|share| start.lerp(end, share)).map(|at| at.extend(triangle.height(at)));
            cost += before.distance(after) * price(triangle);
            (done, height) = (leave, triangle.height(start.lerp(end, leave)));
        }
        ((height - f64::from(to.y)).abs() < STEP).then_some(cost)
    }

    pub fn sees(&self, from: Vec3, to: Vec3) -> bool {
        self.ground_cost(from, to, &[1.0; 64]).is_some()
    }

    /// The length of the shortest way to each corner, by Dijkstra's search on the visibility graph.
    pub fn lengths_from(&mut self, start: Vec3) -> Vec<f64> {
        let direct = |corner: &DVec3| self.walk(start, corner.as_vec3()).unwrap_or(f64::INFINITY);
        let mut lengths: Vec<f64> = self.corners.iter().map(direct).collect();
        let mut waiting: Vec<usize> = (0..lengths.len()).collect();
        while let Some(index) = (0..waiting.len()).min_by(|&a, &b| lengths[waiting[a]].total_cmp(&lengths[waiting[b]]))
        {
            let from = waiting.swap_remove(index);
            for &to in &waiting {
                let (first, second) = (self.corners[from], self.corners[to]);
                if self.links.contains(&(from, to)) {
                    lengths[to] = lengths[to].min(lengths[from] + first.distance(second));
                }
                let (length, pair) = (lengths[from] + first.xz().distance(second.xz()), (from.min(to), from.max(to)));
                if length < lengths[to] {
                    let sees =
                        self.seen.get(&pair).copied().unwrap_or_else(|| self.sees(first.as_vec3(), second.as_vec3()));
                    self.seen.insert(pair, sees);
                    lengths[to] = if sees { length } else { lengths[to] };
                }
            }
        }
        lengths
    }

    /// `lengths` are those from `start`.
    pub fn shortest(&self, start: Vec3, lengths: &[f64], end: Vec3) -> Option<f64> {
        let via = self.corners.iter().map(|corner| corner.as_vec3()).zip(lengths.iter().copied()).chain([(start, 0.0)]);
        let mut ways: Vec<_> =
            via.map(|(corner, length)| (length + f64::from(corner.xz().distance(end.xz())), corner)).collect();
        ways.sort_by(|a, b| a.0.total_cmp(&b.0));
        ways.into_iter()
            .take_while(|way| way.0.is_finite())
            .find(|&(_, corner)| self.sees(corner, end))
            .map(|way| way.0)
    }

    /// Whether some reachable triangle's nearest point to `goal` is nearer than `distance`.
    pub fn gets_within(&self, start: Vec3, lengths: &[f64], goal: Vec3, distance: f32) -> bool {
        let mut places = self.triangles.iter().map(|triangle| triangle.closest_in_plan(goal.as_dvec3().xz()).as_vec3());
        places.any(|place| place.distance(goal) < distance && self.shortest(start, lengths, place).is_some())
    }

    /// Whether one can walk this far from a point in each of many directions.
    pub fn has_room(&self, point: Vec3, radius: f32) -> bool {
        (0..64).all(|step| {
            let (sin, cos) = (step as f32 * std::f32::consts::TAU / 64.0).sin_cos();
            let end = point + Vec3::new(cos, 0.0, sin) * radius;
            let parts = self.cover(end.as_dvec3().xz(), end.as_dvec3().xz());
            parts.iter().any(|part| self.sees(point, end.with_y(part.2.height(end.as_dvec3().xz()) as f32)))
        })
    }

    /// The cost along the ground of the cheapest way from the first point to each, through points `spacing` apart on
    /// every edge.
    pub fn cheapest(&self, points: &[Vec3], costs: &[f32; 64], spacing: f64) -> Vec<f64> {
        let mut nodes: Vec<DVec3> = points.iter().map(|point| point.as_dvec3()).collect();
        let mut edges: Vec<(DVec3, DVec3)> = Vec::new();
        for (a, b) in self.triangles.iter().flat_map(Triangle::edges) {
            if !edges.contains(&(b, a)) {
                let count = (a.distance(b) / spacing).ceil();
                nodes.extend((0..=count as u32).map(|step| a.lerp(b, f64::from(step) / count)));
                // From costly ground, the way out is straight to the nearest edge.
                let foot = |point: &Vec3| {
                    a.lerp(b, ((point.as_dvec3() - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0))
                };
                nodes.extend(points.iter().filter(|point| foot(point).distance(point.as_dvec3()) < 3.0).map(foot));
                edges.push((a, b));
            }
        }
        nodes.retain(|&node| !self.is_at_pinch(node));
        let mut holders = vec![Vec::new(); nodes.len()];
        let mut members = vec![Vec::new(); self.triangles.len()];
        for (index, triangle) in self.triangles.iter().enumerate() {
            for (node, point) in nodes.iter().enumerate() {
                let is_near = (triangle.min - point.xz()).max(point.xz() - triangle.max).max_element() <= self.slack;
                if is_near
                    && triangle.depth(point.xz()) >= -self.slack
                    && (triangle.height(point.xz()) - point.y).abs() < STEP
                {
                    holders[node].push(index);
                    members[index].push(node);
                }
            }
        }
        let mut best = vec![f64::INFINITY; nodes.len()];
        let mut open = BinaryHeap::from([Reverse((0_u64, 0))]);
        best[0] = 0.0;
        while let Some(Reverse((bits, node))) = open.pop() {
            for &triangle in holders[node].iter().filter(|_| bits == best[node].to_bits()).collect::<Vec<_>>() {
                let price = f64::from(costs[usize::from(self.triangles[triangle].area)]);
                for &next in &members[triangle] {
                    let cost = best[node] + price * nodes[node].distance(nodes[next]);
                    if cost < best[next] {
                        best[next] = cost;
                        open.push(Reverse((cost.to_bits(), next)));
                    }
                }
            }
        }
        best.truncate(points.len());
        best
    }
}
