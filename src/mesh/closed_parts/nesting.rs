//! Decides which shells are solid.
//!
//! One that faces outwards is, unless it holds the rest of the mesh: that is a sky box. One that faces inwards is a
//! cavity if it lies in a solid, and otherwise a room.

use glam::DVec3;

use super::shells::NO_SHELL;
use super::{Points, area_normal, no_members};
use crate::error::Result;
use crate::geometry::{Aabb, Triangle, UpAxis};
use crate::shape::{Shape, TriangleMesh, in_f64};
use crate::util::storage::{large_vec, push};

/// A shell whose volume is less than this share of the cube round it is a sheet with two sides.
const LEAST_VOLUME: f64 = 1e-8;
/// How far a probe is from its face, as a share of the face's size.
const PROBE_OFFSET: f64 = 1e-3;
/// How many places of the rest of the mesh are tried, and how many of them a sky box may miss.
const SKY_PROBES: usize = 64;
const SKY_MISSES: usize = 3;
/// From this many triangles, what is inside is a level even if a far larger plane or backdrop lies outside.
const LEVEL_TRIANGLES: usize = 64;
/// A shell with no more volume than this is a prop, whatever is buried in it. Only its size tells it from a sky box.
const MAX_PROP_VOLUME: f64 = 400.0;
/// A lump's least volume for a surface of 1. A cube has 0.068, and a slab three times as wide as it is thick has 0.055.
const STOUTNESS: f64 = 0.06;
/// How many sky boxes may lie in one another.
const MAX_SKIES: usize = 4;
/// How many places in a shell that faces inwards vote on whether it is a cavity.
const CAVITY_PROBES: usize = 10;

struct Shell {
    /// Six times the volume. It is negative if the shell faces inwards, and 0 once the shell is known to be a surface.
    volume: f64,
    bounds: Aabb,
    origin: DVec3,
}

struct Nesting<'a> {
    shape: &'a TriangleMesh,
    points: Points<'a>,
    shell_of: &'a [u32],
    shells: Vec<Shell>,
}

/// A bit for each triangle of a solid or a cavity, and a box round each solid.
pub(super) fn solids(shape: &TriangleMesh, points: Points<'_>, shell_of: &[u32]) -> Result<(Vec<u64>, Vec<Aabb>)> {
    let mut nesting = Nesting { shape, points, shell_of, shells: Vec::new() };
    nesting.measure()?;
    for _ in 0..MAX_SKIES {
        let Some(sky) = nesting.sky_box() else { break };
        nesting.shells[sky].volume = 0.0;
    }
    nesting.drop_rooms()?;
    let mut members: Vec<u64> = no_members(shell_of.len())?;
    for triangle in 0..shell_of.len() {
        members[triangle / 64] |= u64::from(nesting.volume_at(triangle) != 0.0) << (triangle % 64);
    }
    let mut boxes: Vec<Aabb> = large_vec(nesting.shells.len())?;
    boxes.extend(nesting.shells.iter().filter(|shell| shell.volume > 0.0).map(|shell| shell.bounds));
    Ok((members, boxes))
}

/// Successive numbers spread points evenly over a face.
fn point_on([a, b, c]: [DVec3; 3], number: usize) -> DVec3 {
    // The steps of Roberts's sequence, from the plastic number.
    let [u, v] = [0.754_877_666, 0.569_840_291].map(|step| (0.3 + step * number as f64).fract());
    let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
    a + (b - a) * u + (c - a) * v
}

/// Picks up to `count` faces in proportion to their weights, and numbers the picks.
fn spread(
    faces: impl Iterator<Item = usize> + Clone,
    weight: &dyn Fn(usize) -> f64,
    count: usize,
) -> impl Iterator<Item = (usize, usize)> {
    let (scale, mut passed) = (count as f64 / faces.clone().map(weight).sum::<f64>(), 0.5);
    faces.flat_map(move |face| {
        let first = passed as usize;
        passed += scale * weight(face);
        (first..count.min(passed as usize)).map(move |number| (face, number))
    })
}

impl Nesting<'_> {
    fn corners(&self, triangle: usize) -> [DVec3; 3] {
        self.points.corners(self.shape.vertex_indices(triangle as u32))
    }

    fn area(&self, triangle: usize) -> f64 {
        area_normal(self.corners(triangle)).length() / 2.0
    }

    /// Of a triangle's shell.
    fn volume_at(&self, triangle: usize) -> f64 {
        self.shells.get(self.shell_of[triangle] as usize).map_or(0.0, |shell| shell.volume)
    }

    fn measure(&mut self) -> Result<()> {
        for (triangle, &shell) in self.shell_of.iter().enumerate().filter(|&(_, &shell)| shell != NO_SHELL) {
            let corners: [DVec3; 3] = self.corners(triangle);
            if shell as usize == self.shells.len() {
                push(&mut self.shells, Shell { volume: 0.0, bounds: Aabb::EMPTY, origin: corners[0] })?;
            }
            let Shell { volume, bounds, origin } = &mut self.shells[shell as usize];
            *volume += area_normal(corners).dot(corners[0] - *origin);
            *bounds = bounds.union(&Aabb::of_triangle(corners.map(|corner| corner.as_vec3a())));
        }
        for Shell { volume, bounds, .. } in &mut self.shells {
            let size: f64 = (bounds.max - bounds.min).max_element().into();
            if volume.abs() <= LEAST_VOLUME * (size * size * size) {
                *volume = 0.0;
            }
        }
        Ok(())
    }

    /// How many times the shells that `counts` wrap round a point.
    fn winding(&self, point: DVec3, counts: impl Fn(usize, &Shell) -> bool) -> i32 {
        let Aabb { min, max } = Aabb::enclosing(point, point);
        let (column, mut sum) = (Aabb { min, max: max.with_y(f32::INFINITY) }, 0);
        let cross = |triangle: u32, corners| {
            let index = self.shell_of[triangle as usize] as usize;
            if self.shells.get(index).is_some_and(|shell| shell.volume != 0.0 && counts(index, shell)) {
                let crossing = Triangle { corners: in_f64(corners), mirrored: false }.crossing_over(point, UpAxis::Y);
                sum += crossing.filter(|&(height, _)| height > 0.0).map_or(0, |(_, winding)| winding);
            }
            true
        };
        self.shape.for_each_triangle(|node| node.overlapping(&column), cross);
        sum
    }

    /// The largest solid, if nearly all the rest of the mesh is buried in it. What stands in a cavity is not buried.
    fn sky_box(&self) -> Option<usize> {
        let outward = self.shells.iter().enumerate().filter(|(_, shell)| shell.volume / 6.0 > MAX_PROP_VOLUME);
        let (largest, sky) = outward.max_by(|a, b| a.1.volume.total_cmp(&b.1.volume))?;
        // In most meshes, a few faces show that no part comes near to holding the rest.
        let few = (0..self.shell_of.len()).step_by(self.shell_of.len().div_ceil(SKY_PROBES));
        let is_near =
            |&face: &usize| sky.bounds.contains(&Aabb::of_triangle(self.corners(face).map(|at| at.as_vec3a())));
        if 4 * few.clone().filter(is_near).count() < few.count() {
            return None;
        }
        let is_rest = |&triangle: &usize| {
            let shell: Option<&Shell> = self.shells.get(self.shell_of[triangle] as usize);
            let is_round_it = |shell: &Shell| shell.volume == 0.0 && shell.bounds.contains(&sky.bounds);
            self.shell_of[triangle] as usize != largest
                && !shell.is_some_and(|shell| shell.volume < 0.0 || is_round_it(shell))
        };
        let rest = || (0..self.shell_of.len()).filter(is_rest);
        let is_buried = |probe: DVec3| self.winding(probe, |index, shell| index == largest || shell.volume < 0.0) > 0;
        let holds_most = |weight: &dyn Fn(usize) -> f64| {
            let (mut held, mut missed) = (0, 0);
            for (triangle, number) in spread(rest(), weight, SKY_PROBES) {
                let (point, normal) = (point_on(self.corners(triangle), number), area_normal(self.corners(triangle)));
                let offset: DVec3 = normal.normalize_or_zero() * (PROBE_OFFSET * normal.length().sqrt());
                // A face that lies on the solid's own and looks out tells nothing.
                if is_buried(point + offset) {
                    held += 1;
                } else if !is_buried(point - offset) {
                    missed += 1;
                }
                if missed > SKY_MISSES {
                    return false;
                }
            }
            held > SKY_MISSES
        };
        let is_sky: bool =
            holds_most(&|triangle| self.area(triangle)) || (rest().count() >= LEVEL_TRIANGLES && holds_most(&|_| 1.0));
        (is_sky && !self.is_one_lump(rest())).then_some(largest)
    }

    /// Whether some triangles are those of a single solid that is too stout to be a level's ground, as a core is.
    fn is_one_lump(&self, mut triangles: impl Iterator<Item = usize>) -> bool {
        let Some(first) = triangles.next() else { return false };
        let add =
            |area: f64, next: usize| (self.shell_of[next] == self.shell_of[first]).then(|| area + self.area(next));
        triangles
            .try_fold(self.area(first), add)
            .is_some_and(|area| self.volume_at(first) / 6.0 > STOUTNESS * area * area.sqrt())
    }

    /// Drops each shell that faces inwards, unless larger ones fill most of its space or any fill all of it. So the inner
    /// side of boxes that surround a level stays, where their faces were paired into an outer and an inner shell.
    fn drop_rooms(&mut self) -> Result<()> {
        if self.shells.iter().all(|shell| shell.volume <= 0.0) {
            self.shells.iter_mut().for_each(|shell| shell.volume = 0.0);
        }
        let mut inward: Vec<usize> = Vec::new();
        (0..self.shell_of.len())
            .filter(|&face| self.volume_at(face) < 0.0)
            .try_for_each(|face| push(&mut inward, face))?;
        // The largest first, as a room may stand in a cavity.
        let key = |&face: &usize| (!self.volume_at(face).abs().to_bits(), self.shell_of[face], face);
        inward.sort_unstable_by_key(key);
        let shell_of: &[u32] = self.shell_of;
        for faces in inward.chunk_by(|&a, &b| shell_of[a] == shell_of[b]) {
            let (own, volume) = (shell_of[faces[0]] as usize, self.volume_at(faces[0]));
            // A third of the way to the middle of a cube, and so past what lines its walls.
            let depth: f64 = -volume / 6.0 / faces.iter().map(|&face| self.area(face)).sum::<f64>();
            let (mut votes, mut is_full): (i32, bool) = (0, true);
            for (face, number) in spread(faces.iter().copied(), &|face| self.area(face), CAVITY_PROBES) {
                let (corners, depth) = (self.corners(face), depth * [1.0, PROBE_OFFSET][number % 2]);
                let probe: DVec3 = point_on(corners, number) + area_normal(corners).normalize_or_zero() * depth;
                if self.winding(probe, |index, _| index == own) < 0 {
                    let is_filled: bool = self.winding(probe, |_, shell| shell.volume.abs() > -volume) > 0;
                    votes += if is_filled { 1 } else { -1 };
                    is_full &=
                        is_filled || self.winding(probe, |_, shell| shell.volume > 0.0 || shell.volume < volume) > 0;
                }
            }
            if votes < 0 && !is_full {
                self.shells[own].volume = 0.0;
            }
        }
        Ok(())
    }
}
