//! Seeded meshes, transforms and rays for tests, and the brute force that answers are checked against.

use std::sync::Arc;

use fastrand::Rng;
use glam::{Affine3A, DVec3, EulerRot, Quat, Vec3};

use crate::{Diagonal, GridRect, Hit, Mesh, MeshOptions, Ray, Transform, UpAxis};

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

pub fn point_in(rng: &mut Rng, min: Vec3, max: Vec3) -> Vec3 {
    min + (max - min) * Vec3::new(rng.f32(), rng.f32(), rng.f32())
}

pub fn offset(rng: &mut Rng, reach: f32) -> Vec3 {
    point_in(rng, Vec3::splat(-reach), Vec3::splat(reach))
}

pub fn ray(origin: Vec3, direction: Vec3, max_distance: f32) -> Ray {
    Ray { origin: origin.into(), direction: direction.into(), max_distance }
}

#[derive(Clone, Default)]
pub struct Soup {
    pub positions: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Soup {
    pub fn add(&mut self, corners: [Vec3; 3]) {
        let first = self.positions.len() as u32;
        self.positions.extend(corners.map(|corner| corner.to_array()));
        self.triangles.push([first, first + 1, first + 2]);
    }

    pub fn join(mut self, other: Soup) -> Self {
        let first = self.positions.len() as u32;
        self.positions.extend(other.positions);
        self.triangles.extend(other.triangles.iter().map(|triangle| triangle.map(|vertex| vertex + first)));
        self
    }

    pub fn map(mut self, change: impl Fn(Vec3) -> Vec3) -> Self {
        self.positions.iter_mut().for_each(|position| *position = change((*position).into()).into());
        self
    }

    /// Connected Y-up ground over `0..=cells`, with its inner vertices moved by up to `jitter`.
    pub fn terrain(rng: &mut Rng, cells: u32, jitter: f32) -> Self {
        let mut soup = Self::default();
        for (row, column) in (0..=cells).flat_map(|row| (0..=cells).map(move |column| (row, column))) {
            let is_inner = row % cells != 0 && column % cells != 0;
            let moved = offset(rng, if is_inner { jitter } else { 0.0 });
            soup.positions.push((Vec3::new(column as f32, (0.4 * column as f32).sin(), row as f32) + moved).into());
            if row < cells && column < cells {
                let (here, next) = (row * (cells + 1) + column, (row + 1) * (cells + 1) + column);
                soup.triangles.extend([[here, next, next + 1], [here, next + 1, here + 1]]);
            }
        }
        soup
    }

    /// Loose triangles of very mixed sizes within about 10 of the origin, with slivers, walls and duplicates.
    pub fn clutter(rng: &mut Rng, count: usize) -> Self {
        let mut soup = Self::default();
        for _ in 0..count {
            let (a, size) = (offset(rng, 8.0), 2.0_f32.powf(between(rng, -4.0, 3.0)));
            let b = a + offset(rng, size);
            let c = match rng.u8(..8) {
                0 => a.lerp(b, 0.5) + offset(rng, size * 1e-3),
                1 => a + Vec3::Y * size,
                _ => a + offset(rng, size),
            };
            (0..if rng.u8(..20) == 0 { 2 } else { 1 }).for_each(|_| soup.add([a, b, c]));
        }
        soup
    }

    /// The closed box from -1 to 1, facing outwards.
    pub fn cube() -> Self {
        let positions = (0..8).map(|corner| [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 })).collect();
        let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        Self { positions, triangles: quads.iter().flat_map(|&[a, b, c, d]| [[a, b, c], [a, c, d]]).collect() }
    }

    pub fn build(&self, up_axis: UpAxis, ground_index: bool) -> Mesh {
        Mesh::new(
            self.positions.clone(),
            self.triangles.clone(),
            &MeshOptions { up_axis, ground_index, ..Default::default() },
        )
        .unwrap()
    }

    pub fn mesh(&self) -> Mesh {
        self.build(UpAxis::Y, true)
    }
}

/// A heightfield, and a plain model of it that goes through the same edits.
pub struct Terrain {
    pub mesh: Arc<Mesh>,
    pub columns: u32,
    pub rows: u32,
    pub spacing: [f32; 2],
    options: MeshOptions,
    heights: Vec<f32>,
    holes: Vec<bool>,
}

impl Terrain {
    /// Sizes favour those at and beside the edges of chunks and blocks. Some terrains are level, or have terraces.
    pub fn random(rng: &mut Rng, up_axis: UpAxis, spacing: [f32; 2]) -> Self {
        let [columns, rows] = [(); 2].map(|()| *rng.choice(&[2, 3, 4, 9, 10, 18, 33, 34, 65, 66, 67, 140]).unwrap());
        let diagonals = [Diagonal::Main, Diagonal::Anti, Diagonal::AlternatingMain, Diagonal::AlternatingAnti];
        let options = MeshOptions { up_axis, diagonal: rng.choice(diagonals).unwrap(), ..Default::default() };
        let (style, scale) = (rng.u8(..5), spacing[0].min(spacing[1]));
        let height = |at: u32| {
            let hills = 2.0 * (0.3 * (at % columns) as f32).sin() * (0.2 * (at / columns) as f32).cos();
            scale * [0.0, hills.round(), between(rng, -9.0, 9.0), hills + 0.2 * rng.f32()][usize::from(style.min(3))]
        };
        let heights: Vec<f32> = (0..columns * rows).map(height).collect();
        let mesh = Arc::new(Mesh::heightfield(&heights, columns as usize, rows as usize, spacing, &options).unwrap());
        Self { mesh, columns, rows, spacing, options, holes: vec![false; heights.len()], heights }
    }

    /// New heights or holes in a random rectangle, which may be empty. Some of it stays as it was.
    pub fn edit(&mut self, rng: &mut Rng) {
        let of_holes = rng.bool();
        let [(column, columns), (row, rows)] = [self.columns, self.rows].map(|samples| {
            let all = samples - u32::from(of_holes);
            let start = [rng.u32(..all), rng.u32(..all), 31, 32, 63, 64][rng.usize(..6)].min(all - 1);
            (start, rng.u32(..=(all - start).min(12)))
        });
        let places = (row..row + rows).flat_map(|row| (column..column + columns).map(move |column| (row, column)));
        let places: Vec<usize> = places.map(|(row, column)| (row * self.columns + column) as usize).collect();
        let rect = GridRect { column, row, columns, rows };
        let edited = if of_holes {
            places.iter().for_each(|&at| self.holes[at] = rng.u8(..3) != 0);
            self.mesh.with_holes(rect, &places.iter().map(|&at| self.holes[at]).collect::<Vec<_>>())
        } else {
            let depth = self.spacing[0].min(self.spacing[1]) * between(rng, -20.0, 20.0);
            places.iter().for_each(|&at| self.heights[at] += depth * rng.f32() * f32::from(rng.bool()));
            self.mesh.with_heights(rect, &places.iter().map(|&at| self.heights[at]).collect::<Vec<_>>())
        };
        self.mesh = Arc::new(edited.unwrap());
    }

    /// An ordinary mesh of the triangles that the manual promises.
    pub fn twin(&self) -> Mesh {
        let (mut soup, is_y_up) = (Soup::default(), self.options.up_axis == UpAxis::Y);
        for (at, &height) in (0..).zip(&self.heights) {
            let (column, row) = (at % self.columns, at / self.columns);
            let (x, across) = (column as f32 * self.spacing[0], row as f32 * self.spacing[1]);
            soup.positions.push(if is_y_up { [x, height, across] } else { [x, across, height] });
            if column + 1 == self.columns || row + 1 == self.rows {
                continue;
            }
            let is_main = match self.options.diagonal {
                Diagonal::Main => true,
                Diagonal::Anti => false,
                Diagonal::AlternatingMain => (column + row) % 2 == 0,
                Diagonal::AlternatingAnti => (column + row) % 2 == 1,
            };
            let next = at + self.columns;
            let halves = if is_main {
                [[at, next, next + 1], [at, next + 1, at + 1]]
            } else {
                [[at, next, at + 1], [at + 1, next, next + 1]]
            };
            let finish = |[a, b, c]: [u32; 3]| {
                if self.holes[at as usize] {
                    [a; 3]
                } else if is_y_up {
                    [a, b, c]
                } else {
                    [a, c, b]
                }
            };
            soup.triangles.extend(halves.map(finish));
        }
        soup.build(self.options.up_axis, false)
    }
}

pub fn transform_of(affine: Affine3A) -> Transform {
    let columns = affine.to_cols_array_2d();
    Transform { rows: [0, 1, 2].map(|row| columns.map(|column| column[row])) }
}

/// Upright half of the time; often stretched, mirrored or sheared.
pub fn random_transform(rng: &mut Rng, up: UpAxis, reach: f32) -> Transform {
    let [a, b, c] = offset(rng, 3.1).to_array();
    let upright = rng.bool();
    let rotation = if upright { Quat::IDENTITY } else { Quat::from_euler(EulerRot::XYZ, a, b, c) };
    let mut scale = if rng.bool() { Vec3::ONE } else { point_in(rng, Vec3::splat(0.3), Vec3::splat(2.5)) };
    scale[rng.usize(..3)] *= if rng.u8(..3) == 0 { -1.0 } else { 1.0 };
    let turn = if up == UpAxis::Y { Affine3A::from_rotation_y(a) } else { Affine3A::from_rotation_z(a) };
    let mut affine = turn * Affine3A::from_scale_rotation_translation(scale, rotation, Vec3::ZERO);
    if rng.u8(..6) == 0 {
        affine.matrix3.x_axis += affine.matrix3.z_axis * b * 0.2;
    }
    affine.translation = offset(rng, reach).into();
    transform_of(affine)
}

/// A triangle in world space, wound so that its front is the outward one.
#[derive(Clone, Copy)]
pub struct Face {
    pub object: u64,
    pub triangle: u32,
    /// In the mesh's own order.
    pub corners: [DVec3; 3],
    pub outward: DVec3,
}

pub fn faces(object: u64, mesh: &Mesh, transform: &Transform) -> Vec<Face> {
    let rows = transform.rows.map(|row| glam::Vec4::from(row).as_dvec4());
    let place = |vertex: u32| {
        DVec3::from(rows.map(|row| row.dot(Vec3::from(mesh.positions()[vertex as usize]).as_dvec3().extend(1.0))))
    };
    let handedness = rows[0].truncate().cross(rows[1].truncate()).dot(rows[2].truncate()).signum();
    let face = |(triangle, vertices): (usize, &[u32; 3])| {
        let corners = vertices.map(place);
        let outward = (corners[1] - corners[0]).cross(corners[2] - corners[0]).try_normalize()? * handedness;
        Some(Face { object, triangle: triangle as u32, corners, outward })
    };
    mesh.triangles().iter().enumerate().filter_map(face).collect()
}

impl Face {
    /// Distance, u and v on the triangle's plane, by Cramer's rule.
    pub fn solve(&self, ray: &Ray) -> Option<(f64, f64, f64)> {
        let direction = Vec3::from(ray.direction).as_dvec3().normalize();
        let [a, b, c] = self.corners;
        let (first, second, start) = (b - a, c - a, Vec3::from(ray.origin).as_dvec3() - a);
        let volume = |p: DVec3, q: DVec3, r: DVec3| p.cross(q).dot(r);
        let whole = volume(first, second, -direction);
        (whole != 0.0).then(|| {
            let (u, v) = (volume(start, second, -direction) / whole, volume(first, start, -direction) / whole);
            (volume(first, second, start) / whole, u, v)
        })
    }
}

/// Checks a nearest hit against every face. Within 1e-9 of an edge either answer passes, as the brute force rounds too.
#[track_caller]
pub fn check_hit(faces: &[Face], ray: &Ray, hit: &Hit) {
    const EDGE: f64 = 1e-9;
    let limit = f64::from(if hit.is_hit() { hit.distance } else { ray.max_distance });
    let mut confirmed = !hit.is_hit();
    for face in faces {
        let Some((distance, u, v)) = face.solve(ray) else { continue };
        let inside = u.min(v).min(1.0 - u - v);
        let is_nearer = distance > 1e-12 && distance < limit * (1.0 - 1e-6);
        assert!(!(inside > EDGE && is_nearer), "{ray:?} passed triangle {} at {distance}: {hit:?}", face.triangle);
        if (face.object, face.triangle) == (hit.object, hit.triangle) {
            let point = face.corners[0] * (1.0 - u - v) + face.corners[1] * u + face.corners[2] * v;
            confirmed = inside >= -EDGE
                && hit.distance <= ray.max_distance
                && (distance - limit).abs() <= 1e-6 * limit + 1e-12
                && (u - f64::from(hit.u)).abs().max((v - f64::from(hit.v)).abs()) < 1e-5
                && point.distance(Vec3::from(hit.position).as_dvec3()) <= 1e-6 * (point.length() + limit)
                && face.outward.distance(Vec3::from(hit.normal).as_dvec3()) < 1e-6;
        }
    }
    assert!(confirmed, "{ray:?} gave a hit that brute force does not: {hit:?}");
}

/// Rays among some faces: scattered, aimed at corners and edges, and along the axes with either sign of zero.
pub fn random_rays(rng: &mut Rng, faces: &[Face], count: usize) -> Vec<Ray> {
    let one = |_| {
        let [a, b, c] = faces[rng.usize(..faces.len())].corners.map(|corner| corner.as_vec3());
        let size = a.distance(b).max(a.distance(c));
        let target = [a, a.lerp(b, rng.f32()), (a + b + c) / 3.0, a + offset(rng, size)][rng.usize(..4)];
        let reach = size * 2.0_f32.powf(between(rng, -2.0, 6.0));
        let mut away = offset(rng, reach);
        for _ in 0..[0, 0, 1, 2][rng.usize(..4)] {
            away[rng.usize(..3)] = 0.0;
        }
        let origin = target + away;
        let direction = if rng.bool() { target - origin } else { -(origin - target) };
        let direction = if direction == Vec3::ZERO { Vec3::X } else { direction * [1.0, 1e-12, 1e12][rng.usize(..3)] };
        ray(origin, direction, if rng.bool() { f32::INFINITY } else { away.length() * between(rng, 0.5, 2.0) })
    };
    (0..count).map(one).collect()
}
