//! Notices a level whose up axis or unit is not what the settings say, from a sample of its triangles.

use fastrand::Rng;
use glam::Vec3;
use underfoot::UpAxis;

use crate::level::Level;
use crate::sampling::Weights;
use crate::units::{CENTIMETRES, INCHES, METRES, MILLIMETRES, Unit};

const SAMPLES: usize = 1 << 14;
/// How much another axis must look like up before it is named.
const LEAST_EVIDENCE: f32 = 0.5;
/// In metres. Few levels have a quarter of their walls' triangles this high, and are this wide too.
const HIGH_WALL: f32 = 20.0;
const WIDE_LEVEL: f32 = 400.0;
/// Nor do they have most of their walls' area in triangles this high, however much small detail there is.
const HUGE_WALL: f32 = 150.0;
/// In metres. No level is as small as this.
const TINY_LEVEL: f32 = 3.0;

/// Each is `None` unless the level's own setting looks wrong.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Guess {
    pub up: Option<UpAxis>,
    pub unit: Option<Unit>,
}

struct Sample {
    corners: [Vec3; 3],
    normal: Vec3,
    area: f32,
}

impl Guess {
    /// What to pass to the command.
    pub fn hints(&self) -> Vec<String> {
        let axis = self.up.map(|up| {
            format!("the level seems to have {up:?} up: pass --up {}", if up == UpAxis::Z { 'z' } else { 'y' })
        });
        let unit = self.unit.map(|unit @ Unit { name, .. }| {
            let other: &str = if unit == CENTIMETRES { INCHES.name } else { CENTIMETRES.name };
            match unit == METRES {
                true => "the level seems to be in metres: leave out --unit".into(),
                false => {
                    format!("the level seems to be in {name}: pass --unit {name}, or --unit {other} if it is in those")
                }
            }
        });
        axis.into_iter().chain(unit).collect()
    }
}

/// Every triangle is as likely as any other, so a sky box counts for little. A small level gives each of them once.
fn samples(level: &Level) -> Vec<Sample> {
    let counts = || level.objects.iter().map(|object| object.mesh.triangles().len());
    let (weights, mut random) = (Weights::new(counts().map(|count| count as f64)), Rng::with_seed(1));
    let pick = |_| {
        let object: usize = weights.pick(&mut random);
        (object, random.u32(..level.objects[object].mesh.triangles().len() as u32) as usize)
    };
    let picked: Vec<(usize, usize)> = match counts().map(|count| count as u64).sum::<u64>() <= SAMPLES as u64 {
        true => counts()
            .enumerate()
            .flat_map(|(object, count)| (0..count).map(move |triangle| (object, triangle)))
            .collect(),
        false => (0..SAMPLES).map(pick).collect(),
    };
    let sample = |(object, triangle): (usize, usize)| {
        let (affine, mesh) = (level.objects[object].affine(), &level.objects[object].mesh);
        let corners @ [a, b, c] = mesh.triangles()[triangle]
            .map(|corner| affine.transform_point3(Vec3::from(mesh.positions()[corner as usize]).into()));
        let (normal, length) = ((b - a).cross(c - a) * affine.matrix3.determinant().signum()).normalize_and_length();
        (length > 0.0).then(|| Sample {
            corners: corners.map(|at| at.as_vec3()),
            normal: normal.as_vec3(),
            area: length as f32 / 2.0,
        })
    };
    picked.into_iter().filter_map(sample).collect()
}

/// The values that have some shares of the weight below them. Each comes with its weight.
fn quantiles<const N: usize>(values: impl Iterator<Item = (f32, f32)>, shares: [f32; N]) -> [f32; N] {
    let mut values: Vec<(f32, f32)> = values.collect();
    values.sort_by(|a, b| a.0.total_cmp(&b.0));
    shares.map(|share| {
        let mut rest: f32 = share * values.iter().map(|&(_, weight)| weight).sum::<f32>();
        let reached = values.iter().find(|&&(_, weight)| {
            rest -= weight;
            rest <= 0.0
        });
        reached.map_or(0.0, |&(value, _)| value)
    })
}

/// How much an axis looks more like up than another. X is level in every file.
fn evidence(samples: &[Sample], spread: Vec3, [axis, other]: [usize; 2]) -> f32 {
    // A level is wider than it is high.
    let widths: [f32; 3] = spread.max(Vec3::splat(spread.max_element() / 50.0)).to_array().map(f32::ln);
    let flatness: f32 = widths[other].midpoint(widths[other].min(widths[0])) - widths[axis];
    // Walls are turned about the up axis more often than ramps are about either of the others.
    let turned_about = |axis: usize| {
        let is_turned =
            |sample: &&Sample| sample.normal[axis].abs() < 0.02 && sample.normal.abs().max_element() < 0.999;
        (samples.iter().filter(is_turned).count() as f32 / samples.len() as f32 + 0.03).ln()
    };
    // Ground has no underside to make up for it.
    let total: f32 = samples.iter().map(|sample| sample.area).sum();
    let facing: Vec3 = samples.iter().map(|sample| sample.normal * (sample.area / total)).sum::<Vec3>().abs();
    flatness + turned_about(axis) - turned_about(other) + 3.0 * (facing[axis] - facing[other])
}

/// The unit of a level that is too large to be in metres. `wall` is the height of a high one.
fn small_unit(samples: &[Sample], wall: f32) -> Unit {
    let on_grid = |step: f32| {
        let coordinates = samples.iter().flat_map(|sample| sample.corners).flat_map(|corner| corner.to_array());
        coordinates.filter(|&at| at != 0.0 && at % step == 0.0).count() as f32 / (9 * samples.len()) as f32
    };
    // Editors that count in inches snap to powers of two, and the others to tens.
    match on_grid(8.0) - on_grid(5.0) {
        lead if lead > 0.05 => INCHES,
        _ if wall > 1500.0 => MILLIMETRES,
        lead if lead > -0.05 && wall < 240.0 => INCHES,
        _ => CENTIMETRES,
    }
}

pub fn guess(level: &Level) -> Guess {
    let samples: Vec<Sample> = samples(level);
    let middles =
        |axis: usize| samples.iter().map(move |sample| (sample.corners.iter().sum::<Vec3>()[axis] / 3.0, 1.0));
    let ranges: [[f32; 2]; 3] = [0, 1, 2].map(|axis| quantiles(middles(axis), [0.1, 0.9]));
    let spread = Vec3::from(ranges.map(|[low, high]| high - low));
    let (axes, other): ([usize; 2], UpAxis) =
        if level.options.up_axis == UpAxis::Z { ([1, 2], UpAxis::Y) } else { ([2, 1], UpAxis::Z) };
    let up: Option<UpAxis> = (evidence(&samples, spread, axes) > LEAST_EVIDENCE).then_some(other);

    let axis: usize = axes[usize::from(up.is_none())];
    let height = |Sample { corners: [a, b, c], .. }: &Sample| (a.max(*b).max(*c) - a.min(*b).min(*c))[axis];
    let walls = || samples.iter().filter(|sample| sample.normal[axis].abs() < 0.2);
    let [high] = quantiles(walls().map(|wall| (height(wall), 1.0)), [0.75]);
    // A wall that is as high as the level is wide is the sky.
    let inner = walls().filter(|wall| height(wall) < spread.max_element() / 2.0);
    let [usual] = quantiles(inner.map(|wall| (height(wall), wall.area)), [0.5]);
    let ([low, far], scale) = (level.bounds().map(Vec3::from), level.scale());
    let is_large: bool = walls().count() * 10 >= samples.len()
        && spread.max_element() * scale >= WIDE_LEVEL
        && (high * scale >= HIGH_WALL || usual * scale >= HUGE_WALL);
    let unit: Option<Unit> = match scale {
        0.1.. => is_large.then(|| small_unit(&samples, high.max(usual / 2.0))),
        _ => ((far - low).max_element() * scale < TINY_LEVEL).then_some(METRES),
    };
    Guess { up, unit }
}
