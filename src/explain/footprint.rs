//! What is in the way within some distance of a floor, by the cell as the baker sees it, and then exactly.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::explanation::Reason;
use super::faces::{Cell, FaceId, Kind};
use super::floors::{Floor, FloorId, Floors};
use super::miss::{self, Allowance, LEAST_EXCESS, Miss};
use super::steps::{DIRECTIONS, Step};
use crate::navmesh::graph::closest_on_segment;
use crate::util::maths::SameBits;

/// An opening that only an agent of a third of the radius fits through is a slit, and no way.
const MAX_NARROWING: f32 = 2.0;

/// A step that is not clear.
#[derive(Clone, Copy)]
pub(super) struct Obstacle {
    from: FloorId,
    direction: usize,
    step: Step,
    /// In cells, from the middle of the footprint.
    distance: f64,
}

/// The point of some lines that is nearest to another in plan.
fn nearest_on(lines: impl Iterator<Item = [DVec3; 2]>, point: DVec3) -> Option<DVec2> {
    let nearest = lines.map(|ends| closest_on_segment(ends.map(|end| end.xz()), point.xz()));
    nearest.min_by(|a, b| a.distance_squared(point.xz()).total_cmp(&b.distance_squared(point.xz())))
}

fn outline(corners: &[DVec3]) -> impl Iterator<Item = [DVec3; 2]> {
    (0..corners.len()).map(|side| [corners[side], corners[(side + 1) % corners.len()]])
}

fn nearest(misses: impl Iterator<Item = Miss>) -> Option<Miss> {
    misses.min_by(|a, b| a.measure.total_cmp(&b.measure))
}

impl Floors<'_> {
    /// Those within `reach` cells. It follows the floor along z, and from each cell of that line along x.
    pub fn obstacles(&mut self, middle: FloorId, reach: f64) -> Vec<Obstacle> {
        let (centre, mut found) = (self[middle].cell, Vec::new());
        let mut go = |floors: &mut Self, from: FloorId, direction: usize| {
            let offset: DVec2 = (floors[from].cell + DIRECTIONS[direction] - centre).abs().as_dvec2();
            let distance_squared: f64 = (offset - 0.5).max(DVec2::ZERO).length_squared();
            let step: Step = (distance_squared < reach * reach).then(|| floors.step(from, direction))?;
            if !step.is_clear {
                found.push(Obstacle { from, direction, step, distance: distance_squared.sqrt() });
            }
            step.to
        };
        for along_z in [2, 3] {
            let mut row: Option<FloorId> = Some(middle);
            while let Some(start) = row {
                for along_x in [0, 1] {
                    let mut floor: FloorId = start;
                    while let Some(next) = go(self, floor, along_x) {
                        floor = next;
                        go(self, floor, along_z);
                    }
                }
                row = go(self, start, along_z);
            }
        }
        found
    }

    /// What the agent's body meets on a floor.
    pub fn footprint(&mut self, middle: FloorId) -> Vec<Obstacle> {
        self.obstacles(middle, self.settings.clearance.fmax(0.6))
    }

    /// By what share the radius is too large to keep clear of an obstacle.
    fn narrowing(&self, obstacle: &Obstacle) -> f32 {
        let fitting: f64 = obstacle.distance - (self.settings.clearance - self.settings.radius);
        let excess = (self.settings.radius / fitting.fmax(0.0) - 1.0) as f32;
        if excess <= MAX_NARROWING { excess.fmax(LEAST_EXCESS) } else { f32::INFINITY }
    }

    /// For each allowance, the least excess with which the agent either keeps clear of an obstacle or gets over it.
    pub fn costs<const N: usize>(&self, obstacle: &Obstacle, allowances: [Allowance; N]) -> [f32; N] {
        let (misses, narrowing) = (self.misses(obstacle.from, obstacle.step), self.narrowing(obstacle));
        allowances.map(|allowance| {
            let over: f32 = misses.as_ref().map_or(f32::INFINITY, |misses| miss::cost(misses, allowance));
            if allowance.is_none_or(|reason| reason == Reason::Narrow) { over.fmin(narrowing) } else { over }
        })
    }

    /// The miss that costs most on a floor, unless that is a matter of the radius.
    pub fn worst_miss(&mut self, floor: FloorId, allowance: Allowance) -> Option<Miss> {
        let obstacles: Vec<Obstacle> = self.footprint(floor);
        let costed = obstacles.iter().map(|obstacle| (self.costs(obstacle, [allowance])[0], obstacle));
        let (cost, worst) = costed.max_by(|a, b| a.0.total_cmp(&b.0))?;
        miss::worst(&self.misses(worst.from, worst.step).filter(|misses| miss::cost(misses, allowance) <= cost)?)
    }

    /// How far an obstacle can be and still be why there is no navmesh, in cells. Outlines are simplified inwards too.
    pub fn influence(&self) -> f64 {
        self.settings.clearance + self.settings.max_edge_error + 2.0
    }

    /// The way's width at a floor: from the nearest wall or brink to the nearest on the other side.
    pub fn narrows(&mut self, floor: FloorId) -> Option<Miss> {
        let (middle, obstacles) = (self.position(floor), self.obstacles(floor, 2.0 * self.influence()));
        let edges: Vec<Miss> = obstacles.iter().filter_map(|obstacle| self.measure(obstacle, middle)).collect();
        let first: Miss = nearest(edges.iter().copied())?;
        let towards = |edge: &Miss| (edge.position - middle).xz().normalize_or_zero();
        let opposite = edges.iter().filter(|edge| towards(edge).dot(towards(&first)) < -0.5);
        let width: f64 = opposite.map(|edge| edge.position.xz().distance(first.position.xz())).reduce(f64::fmin)?;
        Some(Miss::new(Reason::Narrow, width as f32, first.position, first.face))
    }

    /// The nearest wall or brink to a point of the ground, if it is near enough to matter.
    pub fn nearest_edge(&mut self, point: DVec3) -> Option<Miss> {
        let floor: FloorId = self.nearest(point)?;
        let in_own_cell: Option<Miss> = self.wall_in(self[floor].cell, [point.y as f32; 2], point);
        in_own_cell.or_else(|| {
            let obstacles: Vec<Obstacle> = self.obstacles(floor, self.influence());
            nearest(obstacles.iter().filter_map(|obstacle| self.measure(obstacle, point)))
        })
    }

    fn edge(reason: Reason, at: DVec2, height: f32, face: FaceId, point: DVec3) -> Miss {
        Miss::new(reason, at.distance(point.xz()) as f32, DVec3::new(at.x, height.into(), at.y), Some(face))
    }

    /// The nearest face in a cell that is in the way of a body whose feet are between two heights.
    fn wall_in(&mut self, cell: Cell, [ground, top]: [f32; 2], point: DVec3) -> Option<Miss> {
        let (knees, head) = (ground + self.settings.climb, top + self.settings.headroom);
        let near = self.faces.near(cell).filter(|&id| self.faces[id].is_geometry());
        nearest(near.filter_map(|id| {
            let [low, _] = self.faces.span_in(id, cell).filter(|&[low, high]| high > knees && low < head)?;
            let at: DVec2 = nearest_on(outline(&self.faces.part_in(id, cell)), point)?;
            Some(Self::edge(Reason::NearWall, at, low.fmax(knees), id, point))
        }))
    }

    /// The triangle that makes an obstacle, and its distance from a point in plan.
    fn measure(&mut self, &Obstacle { from, direction, step, .. }: &Obstacle, point: DVec3) -> Option<Miss> {
        let Floor { cell, ground, top, .. } = self[from];
        let next: Cell = cell + DIRECTIONS[direction];
        if let Some(wall) = self.wall_in(next, [ground, top], point) {
            return Some(wall);
        }
        // A low wall with no ground on it is only the side of the floor.
        let beyond: Option<Floor> = step.to.map(|to| self[to]).filter(|beyond| match beyond.fault {
            Some(fault) => fault != Reason::Wall,
            None => beyond.top >= ground - self.settings.climb,
        });
        if let Some(bad) = beyond {
            // With sound ground beyond, it is a step out from under an obstacle that has been met already.
            bad.fault?;
            // Ground that cannot be stood on begins in the next cell or, unseen, in this one.
            let parts = [cell, next].map(|cell| self.faces.part_in(bad.face, cell));
            let at: DVec2 = nearest_on(parts.iter().flat_map(|part| outline(part)), point)?;
            let reason: Reason =
                if bad.top >= ground - self.settings.height_tolerance { Reason::NearWall } else { Reason::NearBrink };
            return Some(Self::edge(reason, at, bad.top, bad.face, point));
        }
        self.brink(cell, DIRECTIONS[direction].as_dvec2() * self.faces.cell, ground, point)
    }

    /// Bisects for where the ground ends on the way out of a cell. Its middle may be past a slanting brink already.
    fn brink(&mut self, cell: Cell, outwards: DVec2, ground: f32, point: DVec3) -> Option<Miss> {
        let (middle, climb): (DVec2, f64) =
            (self.faces.middle(cell), self.settings.climb.fmax(self.faces.cell as f32).into());
        let mut ground_at = |at: DVec2| {
            let crossed: Vec<(f64, FaceId)> = self.faces.crossed_at(at);
            let is_ground = |&(height, id): &(f64, FaceId)| {
                (height - f64::from(ground)).abs() <= climb
                    && self.faces[id].kind != Kind::Volume
                    && self.faces[id].normal.y > 0.0
            };
            crossed
                .into_iter()
                .rfind(is_ground)
                .map(|(height, id)| Self::edge(Reason::NearBrink, at, height as f32, id, point))
        };
        let (mut last, mut beyond): (Miss, DVec2) = (
            [0.0, 1.0, 2.0].into_iter().find_map(|cells: f64| ground_at(middle - cells * outwards))?,
            middle + outwards,
        );
        for _ in 0..7 {
            let between: DVec2 = last.position.xz().midpoint(beyond);
            match ground_at(between) {
                Some(further) => last = further,
                None => beyond = between,
            }
        }
        Some(last)
    }
}
