//! Seeded levels, where every answer is compared with the oracle's.

use std::ops::Range;

use fastrand::Rng;
use glam::Vec3;
use underfoot::{LinkOptions, Mesh, MeshOptions, ObjectOptions, PathOptions, PathStatus, Transform};

use crate::level::{Level, Route, plan_distance, with};
use crate::oracle::Oracle;
use crate::towns::{add_building, add_hills, add_patchwork, add_storeys, add_town, between, empty_level, random_costs};

/// What a run of comparisons came across, so that a test can tell that it tried every kind.
#[derive(Debug, Default)]
struct Seen {
    straight: usize,
    bent: usize,
    partial: usize,
    linked: usize,
    worst_excess: f64,
}

fn assert_on_navmesh(level: &Level, oracle: &Oracle, route: &Route, options: &PathOptions) {
    for (leg, from) in route.points.windows(2).zip(&route.corners) {
        assert!(from.link.is_some() || oracle.sees(leg[0], leg[1]), "{leg:?} of {route:?}");
    }
    level.assert_legs_are_clear(route, options);
}

fn compare(level: &Level, oracle: &mut Oracle, options: &PathOptions, rng: &mut Rng, seen: &mut Seen) {
    let slack = 0.01 + f64::from(level.units.offset.abs().max_element()) * 1e-5;
    for _ in 0..3 {
        let start = oracle.random_point(rng);
        let lengths = oracle.lengths_from(start);
        for _ in 0..25 {
            let end = oracle.random_point(rng);
            let route = level.route_with(start, end, options);
            assert!(plan_distance(route.points[0], start) < 0.01, "{start} {route:?}");
            assert_on_navmesh(level, oracle, &route, options);
            // A path may turn round such a vertex within one part, but the oracle has no corner there.
            if route.points.iter().any(|point| oracle.is_at_pinch(point.as_dvec3())) {
                continue;
            }
            let arrives = oracle.shortest(start, &lengths, end).is_some();
            assert_eq!(route.status, if arrives { PathStatus::Complete } else { PathStatus::Partial }, "{start} {end}");
            assert_eq!(level.is_reachable(start, end, options), arrives, "{start} {end}");
            if arrives {
                assert!(plan_distance(route.end(), end) < 0.01, "{end} {route:?}");
            } else {
                // Our polygons are judged by their nearest point in plan, which on a slope is not quite the nearest.
                let nearer = route.end().distance(end) * 0.9 - 0.05;
                assert!(!oracle.gets_within(start, &lengths, end, nearer), "{end} {route:?}");
                seen.partial += 1;
            }
            let (length, shortest) =
                (f64::from(route.length()), oracle.shortest(start, &lengths, route.end()).unwrap());
            // A ramp may be worth a longer way in plan.
            let is_level = route.points.iter().all(|point| (point.y - start.y).abs() < 1.0);
            assert!(
                length <= shortest * if is_level { 1.02 } else { 1.05 } + slack,
                "{length} against {shortest}: {route:?}"
            );
            seen.worst_excess = seen.worst_excess.max((length - slack) / shortest - 1.0);
            seen.linked += usize::from(!route.links().is_empty());
            if arrives
                && !level
                    .navigator
                    .raycast(0, route.corners[0].position, level.units.to_world(end), options)
                    .unwrap()
                    .blocked
            {
                // A path keeps a vertex that the line only just clears, since its ends are yet to be rounded.
                let across = (end - start).cross(Vec3::Y).normalize_or_zero();
                let grazes = |corner: &Vec3| f64::from(across.dot(*corner - start).abs()) < slack / 10.0;
                assert!(
                    route.points.len() <= 3 && route.points.iter().all(grazes) || !oracle.sees(start, end),
                    "{route:?}"
                );
                seen.straight += 1;
            } else {
                assert!(!oracle.sees(start, end) || length < f64::from(plan_distance(start, end)) + slack, "{route:?}");
                seen.bent += 1;
            }
        }
    }
}

fn compare_while_editing(seeds: Range<u64>, is_stacked: bool) {
    let mut seen = Seen::default();
    for seed in seeds {
        println!("seed {seed}");
        let (mut rng, options) = (Rng::with_seed(seed), PathOptions::default());
        let level = empty_level(seed, &mut rng);
        let mut buildings =
            if is_stacked { add_storeys(&level, &mut rng) } else { add_town(&level, &mut rng, 60.0, 25) };
        let mut links: Vec<(Vec3, Vec3, bool)> = Vec::new();
        for round in 0..3 {
            let mut oracle = Oracle::new(level.bake(), 0);
            for _ in 0..round * 2 {
                let link @ (start, end, one_way) =
                    (oracle.random_point(&mut rng), oracle.random_point(&mut rng), rng.bool());
                level.link(links.len() as u32, start, end, &with(|link: &mut LinkOptions| link.one_way = one_way));
                links.push(link);
            }
            for (id, &(.., one_way)) in (0..).zip(&links) {
                let is_enabled = rng.u8(..4) != 0;
                level.navigator.set_link_enabled(id, is_enabled).unwrap();
                let state = level.navigator.link_state(0, id).unwrap();
                if let (Some(start), Some(end), true) = (state.start, state.end, is_enabled) {
                    oracle.add_link(level.units.to_test(start), level.units.to_test(end), one_way);
                }
            }
            compare(&level, &mut oracle, &options, &mut rng, &mut seen);
            for _ in 0..4 {
                level.world.remove_object(buildings.swap_remove(rng.usize(..buildings.len()))).unwrap();
                let (side, floor) = if is_stacked { (30.0, f32::from(rng.u8(..3)) * 5.0) } else { (60.0, 0.0) };
                buildings.push(add_building(&level, &mut rng, side, floor));
            }
        }
    }
    println!("{seen:?}");
    assert!(seen.straight > 10 && seen.bent > 100 && seen.partial > 10 && seen.linked > 10, "{seen:?}");
}

fn compare_with_closed_areas(seeds: Range<u64>) {
    let mut seen = Seen::default();
    for seed in seeds {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let level = empty_level(seed, &mut rng);
        add_patchwork(&level, &mut rng, 45.0);
        let excluded_areas = 1 << rng.u8(2..=5) | 1 << rng.u8(2..=5);
        let options = with(|options: &mut PathOptions| options.excluded_areas = excluded_areas);
        compare(&level, &mut Oracle::new(level.bake(), excluded_areas), &options, &mut rng, &mut seen);
    }
    println!("{seen:?}");
    assert!(seen.bent > 100 && seen.partial > 10, "{seen:?}");
}

/// Over hills with no costs, or else over a patchwork.
fn compare_costs(seeds: Range<u64>, is_hilly: bool) {
    let mut ratios: Vec<f64> = Vec::new();
    for seed in seeds {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let level = empty_level(seed, &mut rng);
        (if is_hilly { add_hills } else { add_patchwork })(&level, &mut rng, 45.0);
        let oracle = Oracle::new(level.bake(), 0);
        for _ in 0..2 {
            let options = if is_hilly { PathOptions::default() } else { random_costs(&mut rng) };
            let points: Vec<Vec3> = (0..40).map(|_| oracle.random_point(&mut rng)).collect();
            for (&end, cheapest) in points.iter().zip(oracle.cheapest(&points, &options.area_costs, 0.5)).skip(1) {
                let route = level.route_with(points[0], end, &options);
                assert_on_navmesh(&level, &oracle, &route, &options);
                assert_eq!(route.status == PathStatus::Complete, cheapest.is_finite(), "{route:?}");
                let cost = |leg: &[Vec3]| oracle.ground_cost(leg[0], leg[1], &options.area_costs).unwrap();
                if cheapest.is_finite() && cheapest > 0.1 {
                    let ratio = route.points.windows(2).map(cost).sum::<f64>() / cheapest;
                    if ratio > 1.05 {
                        println!("{ratio} times {cheapest}, with costs {:?}: {route:?}", &options.area_costs[..6]);
                    }
                    ratios.push(ratio);
                }
            }
        }
    }
    ratios.sort_by(f64::total_cmp);
    let [least, median, most, worst] = [0, 50, 99, 100].map(|percent| ratios[(ratios.len() - 1) * percent / 100]);
    println!("{} paths: least {least}, median {median}, 99th percentile {most}, worst {worst}", ratios.len());
    assert!(ratios.len() > 200 && least > 0.8 && median < 1.01 && worst < if is_hilly { 1.05 } else { 1.1 });
}

fn compare_surroundings(seeds: Range<u64>) {
    let (mut slid, options) = (0, PathOptions::default());
    for seed in seeds {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let level = empty_level(seed, &mut rng);
        drop(if seed % 2 == 0 { add_storeys(&level, &mut rng) } else { add_town(&level, &mut rng, 40.0, 15) });
        let (oracle, units) = (Oracle::new(level.bake(), 0), level.units);
        for _ in 0..100 {
            let start = oracle.random_point(&mut rng);
            let wall =
                level.navigator.nearest_wall(0, units.to_world(start), f32::INFINITY, &options).unwrap().unwrap();
            let (contact, distance) = (units.to_test(wall.position), wall.distance / units.scale);
            assert!(
                oracle.sees(start, contact) && (plan_distance(start, contact) - distance).abs() < 0.01,
                "{start} {wall:?}"
            );
            assert!(distance < 0.02 || oracle.has_room(start, distance - 0.02), "{start} {wall:?}");
            assert!(!oracle.has_room(contact, 0.1), "{start} {wall:?}");

            let target = start + Vec3::new(between(&mut rng, -6.0, 6.0), 0.0, between(&mut rng, -6.0, 6.0));
            let ray = level.navigator.raycast(0, units.to_world(start), units.to_world(target), &options).unwrap();
            let stop = units.to_test(ray.position);
            assert!(
                oracle.sees(start, stop) && plan_distance(stop, start.lerp(target, ray.fraction)) < 0.02,
                "{start} {ray:?}"
            );
            assert!(!ray.blocked || !oracle.has_room(stop, 0.1), "{start} {target} {ray:?}");

            let moved = level.navigator.move_along(0, units.to_world(start), units.to_world(target), &options).unwrap();
            let end = units.to_test(moved.position);
            assert!(plan_distance(end, target) <= plan_distance(stop, target) + 0.01 && moved.blocked == ray.blocked);
            let route = level.route(start, end);
            assert!(
                route.status == PathStatus::Complete && plan_distance(route.end(), end) < 0.01,
                "{start} {moved:?}"
            );
            assert!(route.length() <= plan_distance(start, target) * 1.02 + 0.02, "{start} {target} {moved:?}");
            slid += usize::from(plan_distance(end, stop) > 0.5);
        }
    }
    assert!(slid > 50, "{slid}");
}

#[test]
fn paths_in_towns_are_shortest_also_after_edits() {
    compare_while_editing(0..4, false);
}

#[test]
fn paths_on_stacked_floors_are_shortest_also_after_edits() {
    compare_while_editing(0..4, true);
}

#[test]
fn closed_areas_are_walls() {
    compare_with_closed_areas(0..6);
}

#[test]
fn paths_with_area_costs_are_nearly_cheapest() {
    compare_costs(0..7, false);
}

#[test]
fn a_goal_just_inside_very_costly_ground_is_entered_at_the_nearest_place() {
    compare_costs(14..17, false);
}

#[test]
fn paths_over_hills_are_nearly_shortest_along_the_ground() {
    compare_costs(0..4, true);
}

#[test]
fn walls_rays_and_slides_agree_with_the_triangles() {
    compare_surroundings(0..4);
}

mod many_seeds {
    use super::*;

    #[test]
    #[ignore = "slow"]
    fn towns() {
        compare_while_editing(4..100, false);
    }

    #[test]
    #[ignore = "slow"]
    fn stacked_floors() {
        compare_while_editing(4..100, true);
    }

    #[test]
    #[ignore = "slow"]
    fn closed_areas() {
        compare_with_closed_areas(6..200);
    }

    #[test]
    #[ignore = "slow"]
    fn area_costs() {
        compare_costs(6..100, false);
    }

    #[test]
    #[ignore = "slow"]
    fn hills() {
        compare_costs(4..40, true);
    }

    #[test]
    #[ignore = "slow"]
    fn surroundings() {
        compare_surroundings(4..100);
    }

    /// `UNDERFOOT_LEVEL` may name a Y-up OBJ file to take its place.
    #[test]
    #[ignore = "slow"]
    fn the_sample_village() {
        let village = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/village.obj");
        let path = std::env::var_os("UNDERFOOT_LEVEL").unwrap_or(village.into());
        let (level, mesh) = (Level::new(), Mesh::load_obj(path, &[], &MeshOptions::default()).unwrap());
        level.world.add_object(0, mesh.into(), &Transform::IDENTITY, &ObjectOptions::default()).unwrap();
        let (mut oracle, mut seen) = (Oracle::new(level.bake(), 0), Seen::default());
        (0..20).for_each(|seed| {
            compare(&level, &mut oracle, &PathOptions::default(), &mut Rng::with_seed(seed), &mut seen)
        });
        println!("{seen:?}");
    }
}
