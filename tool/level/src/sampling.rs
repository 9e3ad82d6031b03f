//! Places and directions that are spread evenly, and are the same in every run.

use fastrand::Rng;
use glam::Vec3;

use crate::islands::{Island, area_of};

/// Picks from a list in proportion to its weights.
pub struct Weights(Vec<f64>);

impl Weights {
    /// There is at least one.
    pub fn new(weights: impl Iterator<Item = f64>) -> Self {
        let running_total = |total: &mut f64, weight: f64| {
            *total += weight;
            Some(*total)
        };
        Self(weights.scan(0.0, running_total).collect())
    }

    pub fn pick(&self, random: &mut Rng) -> usize {
        let (last, chosen): (usize, f64) = (self.0.len() - 1, random.f64());
        self.0.partition_point(|&total| total < chosen * self.0[last]).min(last)
    }
}

pub fn place_in([a, b, c]: [Vec3; 3], random: &mut Rng) -> Vec3 {
    a.lerp(b.lerp(c, random.f32()), random.f32().sqrt())
}

pub fn direction(random: &mut Rng) -> Vec3 {
    let mut in_cube = std::iter::repeat_with(|| Vec3::from([(); 3].map(|()| 2.0 * random.f32() - 1.0)));
    in_cube.find(|point| (0.01..=1.0).contains(&point.length_squared())).map_or(Vec3::X, Vec3::normalize)
}

pub fn places_on(island: &Island, up: Vec3, count: usize) -> Vec<Vec3> {
    let weights = Weights::new(island.triangles.iter().map(|triangle| area_of(triangle, up)));
    let mut random = Rng::with_seed(1);
    (0..count)
        .map(|_| place_in(island.triangles[weights.pick(&mut random)].corners.map(Vec3::from), &mut random))
        .collect()
}
