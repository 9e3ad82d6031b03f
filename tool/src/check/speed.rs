//! Times queries on one core, at random places on the main island.

use std::time::{Duration, Instant};

use glam::Vec3;
use serde::Serialize;
use underfoot::{Capsule, CapsuleSweep, Hit, Navigator, PathOptions, QueryOptions, Ray};
use underfoot_level::{Level, places_on};

use super::navmesh::Navmesh;
use crate::failure::Result;

const PLACES: usize = 4096;
const BATCH: usize = 256;
const TIME_FOR_EACH: Duration = Duration::from_millis(100);

/// Queries a second.
#[derive(Serialize)]
pub struct Speed {
    pub clamps: u64,
    pub rays: u64,
    pub capsule_sweeps: u64,
    pub paths: u64,
}

fn rate<T>(queries: &[T], batch: usize, mut run: impl FnMut(&[T]) -> underfoot::Result<()>) -> Result<u64> {
    let (start, mut count) = (Instant::now(), 0);
    for batch in queries.chunks(batch).cycle().take_while(|_| start.elapsed() < TIME_FOR_EACH) {
        run(batch)?;
        count += batch.len();
    }
    Ok((count as f64 / start.elapsed().as_secs_f64()).round() as u64)
}

/// `None` if there is no navmesh.
pub fn measure(level: &Level, navigator: &Navigator, navmesh: &Navmesh) -> Result<Option<Speed>> {
    let Some(places) = navmesh.islands.first().map(|main| places_on(main, level.up(), PLACES)) else { return Ok(None) };
    let (up, height, radius): (Vec3, f32, f32) = (level.up(), navmesh.options.height, navmesh.options.radius);
    let trips: Vec<[Vec3; 2]> = (0..PLACES).map(|index| [places[index], places[(index + 1) % PLACES]]).collect();
    let feet: Vec<[f32; 3]> = places.iter().map(Vec3::to_array).collect();
    let sight = |&[from, to]: &[Vec3; 2]| Ray {
        origin: (from + up * 0.9 * height).into(),
        direction: (to - from).normalize_or(Vec3::X).into(),
        max_distance: from.distance(to),
    };
    let stride = |trip @ &[from, _]: &[Vec3; 2]| {
        // It starts clear of the ground, as a character that steps up does.
        let [a, b] = [0.6, 0.8].map(|share| (from + up * share * height).into());
        CapsuleSweep { capsule: Capsule { a, b, radius }, direction: sight(trip).direction, max_distance: height / 2.0 }
    };
    let (rays, sweeps): (Vec<Ray>, Vec<CapsuleSweep>) = trips.iter().map(|trip| (sight(trip), stride(trip))).unzip();

    let (world, options, rules) = (&level.world, QueryOptions::default(), PathOptions::default());
    let mut hits = [Hit::MISS; BATCH];
    let path = |[from, to]: [Vec3; 2]| navigator.find_path(navmesh.agent, from.into(), to.into(), &rules, drop);
    Ok(Some(Speed {
        clamps: rate(&feet, BATCH, |feet| world.clamp(feet, height / 2.0, height, &options, &mut hits))?,
        rays: rate(&rays, BATCH, |rays| world.raycast(rays, &options, &mut hits))?,
        capsule_sweeps: rate(&sweeps, BATCH, |sweeps| world.sweep_capsule(sweeps, &options, &mut hits))?,
        paths: rate(&trips, 1, |trip| path(trip[0]).map(drop))?,
    }))
}
