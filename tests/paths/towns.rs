//! Seeded levels, at any offset from the tile grid.

use fastrand::Rng;
use glam::{Vec3, vec3};
use underfoot::{NavigatorOptions, PathOptions};

use crate::level::{Level, Units, at, with};

pub fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

/// Every fourth is Z-up in centimetres, every fourth is 5 km out, and some have small tiles.
pub fn empty_level(seed: u64, rng: &mut Rng) -> Level {
    let offset = at(between(rng, -40.0, 0.0), between(rng, -40.0, 0.0));
    let units = match seed % 4 {
        1 => Units { z_up: true, scale: 100.0, offset },
        2 => Units { offset: offset + vec3(5000.0, 300.0, -3000.0), ..Units::PLAIN },
        _ => Units { offset, ..Units::PLAIN },
    };
    Level::with(units, if seed % 3 == 2 { 24 } else { 64 }, &NavigatorOptions::default())
}

/// A house, a wall or a post. A third of them are square to the grid, which puts many corners in line.
pub fn add_building(level: &Level, rng: &mut Rng, side: f32, floor: f32) -> u64 {
    let size = match rng.u8(..3) {
        0 => vec3(between(rng, 3.0, 8.0), 2.6, between(rng, 3.0, 8.0)),
        1 => vec3(between(rng, 6.0, 25.0), 2.6, 0.4),
        _ => vec3(1.0, 2.6, 1.0),
    };
    let angle =
        if rng.u8(..3) == 0 { f32::from(rng.u8(..2)) * std::f32::consts::FRAC_PI_2 } else { between(rng, 0.0, 6.3) };
    level.block(vec3(between(rng, 0.0, side), floor, between(rng, 0.0, side)), size, angle, 63)
}

/// Flat ground from the origin. Gives the buildings.
pub fn add_town(level: &Level, rng: &mut Rng, side: f32, buildings: usize) -> Vec<u64> {
    level.floor([0.0, side], [0.0, side]);
    (0..buildings).map(|_| add_building(level, rng, side, 0.0)).collect()
}

/// Three floors over one another, 5 apart, with ramps along alternate sides. Gives the buildings.
pub fn add_storeys(level: &Level, rng: &mut Rng) -> Vec<u64> {
    level.floor([-3.0, 33.0], [-7.0, 37.0]);
    level.slope([0.0, 30.0], [0.0, 30.0], [5.0; 2], 63);
    level.slope([0.0, 30.0], [0.0, 30.0], [10.0; 2], 63);
    level.slope([3.0, 24.0], [-5.0, -1.0], [0.0, 5.0], 63);
    level.slope([24.0, 30.0], [-5.0, 0.0], [5.0; 2], 63);
    level.slope([24.0, 30.0], [30.0, 35.0], [5.0; 2], 63);
    level.slope([6.0, 24.0], [31.0, 35.0], [10.0, 5.0], 63);
    level.slope([0.0, 6.0], [30.0, 35.0], [10.0; 2], 63);
    (0..12).map(|index| add_building(level, rng, 30.0, (index % 3) as f32 * 5.0)).collect()
}

/// Ground of area 1 with patches and strips of areas 2 to 5.
pub fn add_patchwork(level: &Level, rng: &mut Rng, side: f32) {
    level.slope([0.0, side], [0.0, side], [0.0; 2], 1);
    for _ in 0..7 {
        let size = if rng.bool() {
            vec3(between(rng, 5.0, 20.0), 0.02, between(rng, 5.0, 20.0))
        } else {
            vec3(side * 0.8, 0.02, 3.0)
        };
        let base: Vec3 = at(between(rng, 0.0, side), between(rng, 0.0, side));
        level.block(base, size, between(rng, 0.0, 6.3), rng.u8(2..=5));
    }
    (0..6).for_each(|_| _ = add_building(level, rng, side, 0.0));
}

/// For the areas of a patchwork.
pub fn random_costs(rng: &mut Rng) -> PathOptions {
    let mut options = with(|options: &mut PathOptions| options.corners_at_area_changes = rng.bool());
    (1..=5).for_each(|area| options.area_costs[area] = [1.0, 1.0, 1.5, 3.0, 10.0, 50.0][rng.usize(..6)]);
    options
}

/// Ground from the origin with mounds of all sizes, which are nearly as steep as can be walked.
pub fn add_hills(level: &Level, rng: &mut Rng, side: f32) {
    let mounds: Vec<(Vec3, f32)> =
        (0..7).map(|_| (at(between(rng, 0.0, side), between(rng, 0.0, side)), between(rng, 4.0, 14.0))).collect();
    let cells = (side / 2.0) as u32;
    let point = |index: u32| {
        let point = at((index % (cells + 1)) as f32, (index / (cells + 1)) as f32) * 2.0;
        point.with_y(mounds.iter().map(|&(top, radius)| 0.65 * (radius - top.distance(point))).fold(0.0, f32::max))
    };
    let corners = (0..cells * cells).map(|cell| cell / cells * (cells + 1) + cell % cells);
    let triangles = corners
        .flat_map(|first| [[first, first + cells + 1, first + cells + 2], [first, first + cells + 2, first + 1]]);
    level.add(&(0..(cells + 1).pow(2)).map(point).collect::<Vec<_>>(), &triangles.collect::<Vec<_>>(), 63);
}

pub const ROOM: f32 = 8.0;

/// A square of rooms with a doorway in every wall. Just enough are open to join them all. Gives the doors in the
/// others.
pub fn add_rooms(level: &Level, rng: &mut Rng, count: usize) -> Vec<u64> {
    level.floor([0.0, ROOM * count as f32], [0.0, ROOM * count as f32]);
    let mut walls: Vec<(usize, usize)> =
        (0..count * count).flat_map(|room| [(room, room + 1), (room, room + count)]).collect();
    walls.retain(|&(room, next)| next < count * count && (next == room + count || next % count != 0));
    rng.shuffle(&mut walls);
    let (mut groups, mut doors): (Vec<usize>, Vec<u64>) = ((0..count * count).collect(), Vec::new());
    for (room, next) in walls {
        let [x, z] = [next % count, next / count].map(|index| index as f32 * ROOM);
        let wall = |from: f32, to: f32| match next == room + 1 {
            true => level.wall([x - 0.2, x + 0.2], [z + from, z + to], 2.6),
            false => level.wall([x + from, x + to], [z - 0.2, z + 0.2], 2.6),
        };
        let doorway = between(rng, 0.5, ROOM - 3.0);
        wall(-0.2, doorway);
        wall(doorway + 2.5, ROOM + 0.2);
        let [own, other] = [groups[room], groups[next]];
        doors.extend((own == other).then(|| wall(doorway, doorway + 2.5)));
        groups.iter_mut().filter(|group| **group == other).for_each(|group| *group = own);
    }
    doors
}
