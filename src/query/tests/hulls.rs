//! A hull is closed, has no point in front of a face, and has only given points as corners.

use std::collections::HashSet;

use fastrand::Rng;
use glam::Vec3;

use super::brute_force::wide;
use crate::testing::*;
use crate::*;

#[test]
fn hulls_of_scattered_gridded_and_round_points_are_closed_and_convex() {
    let mut rng = Rng::with_seed(1);
    for round in 0..200 {
        let (size, center) = (between(&mut rng, -8.0, 8.0).exp2(), offset(&mut rng, 4.0).round());
        let mut points: Vec<Vec3> = vec![Vec3::ZERO, Vec3::X, Vec3::Y * 0.5, Vec3::Z];
        points.extend((0..rng.usize(..200)).map(|_| match (round % 4, offset(&mut rng, 2.0)) {
            (0, point) => point,
            (1, point) => point.round(),
            (2, point) => point.normalize(),
            (_, point) => point.with_y(0.0).normalize().with_y(f32::from(rng.bool() && round % 8 == 3)),
        }));
        rng.shuffle(&mut points);
        let points: Vec<[f32; 3]> = points.into_iter().map(|point| ((point + center) * size).into()).collect();
        let hull = Mesh::convex_hull(&points, &MeshOptions::default()).unwrap();

        let edges: HashSet<_> = hull.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
        assert!(
            edges.len() == 3 * hull.triangles().len() && edges.iter().all(|&(from, to)| edges.contains(&(to, from)))
        );
        assert_eq!(2 * hull.positions().len(), hull.triangles().len() + 4);
        assert!(hull.positions().iter().all(|position| points.contains(position)));
        let faces = faces(0, &hull, &Transform::IDENTITY);
        assert_eq!(faces.len(), hull.triangles().len());
        for (face, point) in faces.iter().flat_map(|face| points.iter().map(move |point| (face, point))) {
            assert!(face.outward.dot(wide(*point) - face.corners[0]) < 1e-7 * f64::from(size), "round {round}");
        }
    }
}

#[test]
fn a_lattice_gives_a_cube_of_twelve_triangles() {
    let points: Vec<[f32; 3]> = (0..125).map(|at| [at % 5, at / 5 % 5, at / 25].map(|step| step as f32)).collect();
    assert_eq!(Mesh::convex_hull(&points, &MeshOptions::default()).unwrap().triangles().len(), 12);
}

#[test]
fn points_with_no_volume_are_refused() {
    let flat: Vec<[f32; 3]> = (0..9).map(|at| [at % 3, at / 3, at % 3 + at / 3].map(|step| step as f32)).collect();
    for points in [&flat[..], &flat[..3], &flat[..1], &[], &[[1.0; 3]; 5]] {
        assert!(Mesh::convex_hull(points, &MeshOptions::default()).unwrap_err().to_string().contains("one plane"));
    }
    let error = Mesh::convex_hull(&[[0.0; 3], [f32::NAN; 3]], &MeshOptions::default()).unwrap_err();
    assert_eq!(error.to_string(), "point 1: the position is not finite");
}
