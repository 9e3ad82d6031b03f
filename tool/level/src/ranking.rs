//! How much an island matters. Size alone would choose a roof, or the top or the floor of a sky box.
//!
//! A level's detail is where its players go. So an island counts for as many triangles as can be seen from it, close by.

use std::collections::HashMap;

use fastrand::Rng;
use glam::Vec3;
use underfoot::{Hit, Ray, Result};

use crate::islands::Island;
use crate::level::Level;
use crate::sampling::{direction, places_on};

/// For each square of the agent's height.
const RAYS_PER_SQUARE: f64 = 16.0;
const MAX_RAYS: f64 = 32_768.0;
/// How far a ray goes, in the agent's heights.
const SIGHT: f32 = 4.0;

pub fn weight(level: &Level, island: &Island, height: f32) -> Result<f64> {
    let (up, mut random) = (level.up(), Rng::with_seed(1));
    let squares: f64 = island.area / f64::from(height).powi(2);
    let ray = |place: Vec3| Ray {
        origin: (place + up * 0.75 * height).into(),
        direction: direction(&mut random).into(),
        max_distance: SIGHT * height,
    };
    let count = (RAYS_PER_SQUARE * squares).clamp(1.0, MAX_RAYS) as usize;
    let rays: Vec<Ray> = places_on(island, up, count).into_iter().map(ray).collect();
    let mut hits: Vec<Hit> = vec![Hit::MISS; rays.len()];
    level.world.raycast(&rays, &Default::default(), &mut hits)?;
    let mut seen: HashMap<(u64, u32), u32> = HashMap::new();
    for (hit, ray) in hits.iter().zip(&rays).filter(|(hit, _)| hit.is_hit()) {
        // A roof sees its own triangles too, and all that is lower.
        let quarters: u32 = match (Vec3::from(hit.position) - Vec3::from(ray.origin)).dot(up) / height {
            -0.5.. => 4,
            -1.0.. => 1,
            _ => 0,
        };
        let known: &mut u32 = seen.entry((hit.object, hit.triangle)).or_default();
        *known = quarters.max(*known);
    }
    // Size decides only between islands that are bare.
    Ok(f64::from(seen.values().sum::<u32>()) / 4.0 + 2.0 * squares.sqrt().sqrt())
}
