//! A path that was just found passes its own check, in every kind of scene and far from the origin.

use std::ops::Range;

use fastrand::Rng;
use glam::{Vec3, vec3};
use underfoot::{AgentOptions, DROP_LINK, JUMP_LINK, LinkOptions, NavigatorOptions, PathOptions, WaterOptions};

use crate::level::{Level, Units, at, with};
use crate::towns::{add_hills, add_patchwork, add_rooms, add_storeys, add_town, between, random_costs};

const KINDS: u64 = 7;

fn add_boxes(level: &Level, rng: &mut Rng, heights: [f32; 2]) {
    level.floor([0.0, 40.0], [0.0, 40.0]);
    for _ in 0..30 {
        let size = vec3(between(rng, 2.0, 9.0), between(rng, heights[0], heights[1]), between(rng, 2.0, 9.0));
        level.block(at(between(rng, 0.0, 40.0), between(rng, 0.0, 40.0)), size, between(rng, 0.0, 6.3), 63);
    }
}

fn scene(seed: u64, rng: &mut Rng) -> (Level, PathOptions) {
    let near = at(between(rng, -40.0, 0.0), between(rng, -40.0, 0.0));
    let units = match seed / KINDS % 3 {
        0 => Units { offset: near, ..Units::PLAIN },
        1 => Units { offset: near + at(100_000.0, -100_000.0), ..Units::PLAIN },
        _ => Units { z_up: true, scale: 100.0, offset: near + vec3(-20_000.0, 500.0, 60_000.0) },
    };
    let agent = with(|agent: &mut AgentOptions| {
        (agent.radius, agent.height, agent.max_climb) = (if rng.bool() { 0.3 } else { 0.6 }, 1.8, 0.4);
        match seed % KINDS {
            5 => (agent.max_drop, agent.max_jump) = (4.0, 2.5),
            6 => agent.wade_depth = 1.2,
            _ => {}
        }
    });
    let (level, mut options) =
        (Level::for_agent(units, 64, &NavigatorOptions::default(), agent), PathOptions::default());
    match seed % KINDS {
        0 => drop(add_town(&level, rng, 50.0, 25)),
        1 => drop(add_storeys(&level, rng)),
        2 => {
            add_patchwork(&level, rng, 45.0);
            options = random_costs(rng);
            options.excluded_areas = if rng.bool() { 1 << 3 } else { 0 };
        }
        3 => add_hills(&level, rng, 40.0),
        4 => drop(add_rooms(&level, rng, 5)),
        5 => add_boxes(&level, rng, [0.2, 3.5]),
        _ => {
            let highest = if rng.bool() { 0.4 } else { 1.7 };
            add_boxes(&level, rng, [0.25, highest]);
            let water =
                with(|water: &mut WaterOptions| (water.level, water.area) = ((1.5 + units.offset.y) * units.scale, 9));
            level.world.add_water(999, &water).unwrap();
        }
    }
    (level, options)
}

fn check_fresh_paths(seeds: Range<u64>) {
    let (mut failures, mut links) = (Vec::new(), Vec::new());
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        let (level, mut options) = scene(seed, &mut rng);
        let mut triangles = Vec::new();
        let add = |triangle: underfoot::NavmeshTriangle| {
            triangles
                .extend((options.excluded_areas >> triangle.area & 1 == 0).then_some(triangle.corners.map(Vec3::from)));
        };
        level.bake().navigator.for_each_triangle(0, None, add).unwrap();
        // Many are on an edge or at a vertex.
        let point = |rng: &mut Rng| {
            let [a, b, c] = triangles[rng.usize(..triangles.len())];
            let [along, inwards] = [(); 2].map(|()| if rng.u8(..4) == 0 { 0.0 } else { rng.f32() });
            (a + (b - a) * along * (1.0 - inwards) + (c - a) * inwards).to_array()
        };
        for id in 0..3 {
            let link = with(|link: &mut LinkOptions| link.one_way = id == 0);
            level.navigator.add_link(id, point(&mut rng), point(&mut rng), &link).unwrap();
        }
        for _ in 0..200 {
            let (start, end, mut corners) = (point(&mut rng), point(&mut rng), Vec::new());
            options.corners_at_area_changes = rng.bool();
            level.navigator.find_path(0, start, end, &options, |corner| corners.push(corner)).unwrap();
            links.extend(corners.iter().filter_map(|corner| corner.link));
            let good = level.navigator.check_path(0, &corners, &options).unwrap();
            if good < corners.len() {
                failures.push(format!(
                    "seed {seed}: corner {good} of {}: {:?}",
                    corners.len(),
                    &corners[good.max(1) - 1..=good]
                ));
            }
        }
    }
    assert!(failures.is_empty(), "{} failed:\n{}", failures.len(), failures[..failures.len().min(30)].join("\n"));
    assert!([0, 1, DROP_LINK, JUMP_LINK].iter().all(|link| links.contains(link)));
}

#[test]
fn a_fresh_path_passes_its_check() {
    check_fresh_paths(0..6 * KINDS);
}

#[test]
#[ignore = "slow"]
fn a_fresh_path_passes_its_check_with_many_seeds() {
    check_fresh_paths(6 * KINDS..90 * KINDS);
}
