//! The convex hull of points, by Barber, Dobkin and Huhdanpaa, "The Quickhull Algorithm for Convex Hulls" (1996).
//!
//! Which side of a face a point is on is decided in integers, with no rounding. So points that repeat, or that share a
//! line or a plane, need no tolerance and cannot tear the hull.

use std::collections::BinaryHeap;

use glam::{DVec3, Vec3};

use crate::error::{Error, Result};
use crate::util::maths::SameBits;
use crate::util::storage::{filled_vec, large_vec, out_of_memory, push};

/// The points' box is at most this many bits wide on the grid, so that a volume fits an i128.
const GRID_BITS: i32 = 40;

type Point = [i64; 3];

fn offset(from: Point, to: Point) -> [i128; 3] {
    [0, 1, 2].map(|axis| i128::from(to[axis] - from[axis]))
}

fn normal([a, b, c]: [Point; 3]) -> [i128; 3] {
    let (u, v) = (offset(a, b), offset(a, c));
    [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
}

struct Face {
    corners: [u32; 3],
    normal: [i128; 3],
    /// The face beyond the edge that starts at each corner.
    neighbours: [usize; 3],
    /// Points in front of it. Each is listed by one face alone.
    outside: Vec<u32>,
    /// The farthest of them, and its height.
    apex: (u32, i128),
    is_on_hull: bool,
}

impl Face {
    fn distance_bits(&self) -> u64 {
        (self.apex.1 as f64 / DVec3::from(self.normal.map(|part| part as f64)).length()).to_bits()
    }
}

struct Hull {
    points: Vec<Point>,
    faces: Vec<Face>,
    free_faces: Vec<usize>,
    /// Faces that may have points in front of them, by the bits of the farthest one's distance. Taking the farthest of all
    /// first grows the hull evenly. Finishing one side first would leave fans of faces that the other must replace.
    waiting: BinaryHeap<(u64, usize)>,
    /// For each point of the latest horizon, the new face whose first corner it is.
    face_from: Vec<usize>,
}

/// Triangles that face outwards, as indices into the finite `points`.
pub(crate) fn convex_hull(points: &[[f32; 3]]) -> Result<Vec<[u32; 3]>> {
    let (faces, free_faces, waiting) = (Vec::new(), Vec::new(), BinaryHeap::new());
    let mut hull =
        Hull { points: on_grid(points)?, faces, free_faces, waiting, face_from: filled_vec(points.len(), 0)? };
    hull.start()?;
    while let Some((distance, face)) = hull.waiting.pop() {
        // Another face may have taken its number since.
        if !hull.faces[face].outside.is_empty() && hull.faces[face].distance_bits() == distance {
            hull.extend(face)?;
        }
    }
    let mut triangles: Vec<[u32; 3]> = large_vec(hull.faces.len())?;
    triangles.extend(hull.faces.iter().filter(|face| face.is_on_hull).map(|face| face.corners));
    Ok(triangles)
}

/// The grid's step is a power of two, so a coordinate is rounded only if it has bits far below the size of the whole.
fn on_grid(points: &[[f32; 3]]) -> Result<Vec<Point>> {
    let wide = points.iter().map(|&point| Vec3::from(point).as_dvec3());
    let (min, max) = wide.clone().fold((DVec3::MAX, DVec3::MIN), |(min, max), point| (min.min(point), max.max(point)));
    let exponent: i32 = ((max - min).max_element().fmax(1e-50).to_bits() >> 52) as i32 - 1022;
    let scale: f64 = libm::ldexp(1.0, GRID_BITS - exponent);
    let mut rounded: Vec<Point> = large_vec(points.len())?;
    rounded.extend(wide.map(|point| ((point - min) * scale).round().to_array().map(|coordinate| coordinate as i64)));
    Ok(rounded)
}

impl Hull {
    /// Positive in front of the face, and in proportion to the distance.
    fn height(&self, face: usize, point: u32) -> i128 {
        let Face { corners, normal, .. } = &self.faces[face];
        let [x, y, z] = offset(self.points[corners[0] as usize], self.points[point as usize]);
        x * normal[0] + y * normal[1] + z * normal[2]
    }

    fn add_face(&mut self, corners: [u32; 3], neighbours: [usize; 3]) -> Result<usize> {
        let normal: [i128; 3] = normal(corners.map(|corner| self.points[corner as usize]));
        let face = Face { corners, normal, neighbours, outside: Vec::new(), apex: (0, 0), is_on_hull: true };
        let Some(free) = self.free_faces.pop() else {
            return push(&mut self.faces, face).map(|()| self.faces.len() - 1);
        };
        self.faces[free] = face;
        Ok(free)
    }

    /// Starts with both sides of a large triangle.
    fn start(&mut self) -> Result<()> {
        let is_flat = || Error::invalid("a convex hull needs four points that do not lie in one plane");
        let (all, [a, b, c]) = (0..self.points.len() as u32, self.large_triangle().ok_or_else(is_flat)?);
        let sides: [usize; 2] = [self.add_face([a, b, c], [1; 3])?, self.add_face([a, c, b], [0; 3])?];
        let apex: u32 = all.clone().find(|&point| self.height(sides[0], point) != 0).ok_or_else(is_flat)?;
        let [front, back] = if self.height(sides[0], apex) > 0 { sides } else { [sides[1], sides[0]] };
        for point in all {
            let side: usize = if self.height(back, point) > 0 { back } else { front };
            self.add_outside(side, point, self.height(side, point))?;
        }
        // The front goes first, and hands the points in its own plane on to the faces that replace it.
        self.extend(front)?;
        self.wait(&[back])
    }

    fn add_outside(&mut self, face: usize, point: u32, height: i128) -> Result<()> {
        let Face { outside, apex, .. } = &mut self.faces[face];
        // Of equally far points the last in order is a corner, and not one that lies between two others.
        if height > apex.1 || (height == apex.1 && self.points[point as usize] >= self.points[apex.0 as usize]) {
            *apex = (point, height);
        }
        push(outside, point)
    }

    fn wait(&mut self, faces: &[usize]) -> Result<()> {
        self.waiting.try_reserve(faces.len()).map_err(out_of_memory)?;
        let with_points = faces.iter().filter(|&&face| !self.faces[face].outside.is_empty());
        self.waiting.extend(with_points.map(|&face| (self.faces[face].distance_bits(), face)));
        Ok(())
    }

    fn large_triangle(&self) -> Option<[u32; 3]> {
        let (all, at) = (0..self.points.len() as u32, |point: u32| self.points[point as usize]);
        let (a, b) = (all.clone().min_by_key(|&point| at(point))?, all.clone().max_by_key(|&point| at(point))?);
        let area = |c: u32| normal([at(a), at(b), at(c)]).into_iter().map(i128::abs).sum::<i128>();
        Some([a, b, all.max_by_key(|&point| (area(point), at(point)))?])
    }

    /// Gives each point to the first of some new faces that it is in front of. The rest are inside.
    fn share_out(&mut self, points: impl IntoIterator<Item = u32>, faces: &[usize]) -> Result<()> {
        for point in points {
            if let Some((face, height)) =
                faces.iter().map(|&face| (face, self.height(face, point))).find(|over| over.1 > 0)
            {
                self.add_outside(face, point, height)?;
            }
        }
        self.wait(faces)
    }

    /// Replaces the faces that the apex of `first` is in front of by a cone from their rim to it.
    fn extend(&mut self, first: usize) -> Result<()> {
        let apex: u32 = self.faces[first].apex.0;
        let (mut seen, mut horizon): (Vec<usize>, Vec<([u32; 2], usize)>) = (vec![first], Vec::new());
        let mut orphans: Vec<Vec<u32>> = Vec::new();
        self.faces[first].is_on_hull = false;
        while let Some(face) = seen.pop() {
            push(&mut self.free_faces, face)?;
            push(&mut orphans, std::mem::take(&mut self.faces[face].outside))?;
            let Face { corners, neighbours, .. } = self.faces[face];
            for (edge, neighbour) in neighbours.into_iter().enumerate() {
                if self.height(neighbour, apex) <= 0 {
                    push(&mut horizon, ([corners[edge], corners[(edge + 1) % 3]], neighbour))?;
                } else if std::mem::take(&mut self.faces[neighbour].is_on_hull) {
                    push(&mut seen, neighbour)?;
                }
            }
        }
        let mut cone: Vec<usize> = large_vec(horizon.len())?;
        for ([from, to], beyond) in horizon {
            let face: usize = self.add_face([from, to, apex], [beyond; 3])?;
            let Face { corners, neighbours, .. } = &mut self.faces[beyond];
            neighbours[corners.iter().position(|&corner| corner == to).expect("neighbours share an edge")] = face;
            self.face_from[from as usize] = face;
            cone.push(face);
        }
        for &face in &cone {
            let next: usize = self.face_from[self.faces[face].corners[1] as usize];
            self.faces[face].neighbours[1] = next;
            self.faces[next].neighbours[2] = face;
        }
        self.share_out(orphans.into_iter().flatten(), &cone)
    }
}
