//! Judges from triangles alone how many walkable voxels a field will have. A large one takes seconds and a gigabyte to
//! count.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::bridge::MAX_WALKABLE_VOXELS;
use super::settings::RecastSettings;
use super::triangles::Triangles;
use crate::tiles::clip;
use crate::util::maths::SameBits;

/// The columns that are sampled along each side of the field.
const SAMPLES: usize = 64;

/// It errs on the low side, where the voxels themselves then decide.
pub(super) fn walkable_voxels(parts: &[&Triangles], settings: &RecastSettings) -> usize {
    let (width, triangles) = (f64::from(settings.field_width()), || parts.iter().flat_map(|part| part.iter()));
    let area: f64 = triangles().filter(|&(_, area)| area != 0).map(|(corners, _)| area_in_plan(corners, width)).sum();
    if area <= MAX_WALKABLE_VOXELS as f64 {
        return area as usize;
    }
    // The area counts floors that lie in one another, such as a road on its ground, but they become one voxel.
    let (spacing, headroom) = (width / SAMPLES as f64, f64::from(settings.agent.height + 1));
    let samples = || (0..SAMPLES).map(|sample| (sample as f64 + 0.5) * spacing);
    let mut floors: usize = 0;
    let mut row: Vec<([DVec3; 3], u8)> = Vec::new();
    let mut crossings: Vec<(f64, u8)> = Vec::new();
    for z in samples() {
        let crosses_row =
            |([a, b, c], _): &([DVec3; 3], u8)| (a.z.fmin(b.z).fmin(c.z)..=a.z.fmax(b.z).fmax(c.z)).contains(&z);
        row.clear();
        row.extend(triangles().filter(crosses_row));
        for point in samples().map(|x| DVec2::new(x, z)) {
            crossings.clear();
            crossings.extend(row.iter().filter_map(|&(corners, area)| Some((height_at(corners, point)?, area))));
            floors += floors_with(headroom, &mut crossings);
        }
    }
    area.fmin(floors as f64 * spacing * spacing) as usize
}

fn area_in_plan(corners: [DVec3; 3], width: f64) -> f64 {
    let part = clip(corners, DVec2::ZERO, DVec2::splat(width));
    let sides = part.iter().zip(part.iter().cycle().skip(1));
    sides.map(|(from, to)| from.xz().perp_dot(to.xz())).sum::<f64>().abs() / 2.0
}

/// `None` if the triangle is not over the point.
fn height_at([a, b, c]: [DVec3; 3], point: DVec2) -> Option<f64> {
    let opposite = |from: DVec3, to: DVec3| (from.xz() - point).perp_dot(to.xz() - point);
    let areas = DVec3::new(opposite(b, c), opposite(c, a), opposite(a, b));
    // An upright triangle gives NaN, or infinities of both signs.
    let weights: DVec3 = areas / areas.element_sum();
    weights.cmpge(DVec3::ZERO).all().then(|| weights.dot(DVec3::new(a.y, b.y, c.y)))
}

/// Counts a column's walkable crossings that have room above them.
fn floors_with(headroom: f64, crossings: &mut [(f64, u8)]) -> usize {
    crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    let solids = crossings.chunk_by(|below, above| above.0 - below.0 < headroom);
    solids.filter(|solid| solid.last().is_some_and(|&(_, area)| area != 0)).count()
}
