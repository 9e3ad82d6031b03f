//! Distance fields, against the oracle and against paths.

use fastrand::Rng;
use glam::{Vec3, vec3};
use underfoot::{DistanceField, ErrorKind, LinkOptions, PathOptions};

use crate::level::{Level, at, plan_distance, with};
use crate::oracle::Oracle;
use crate::towns::{add_hills, add_patchwork, add_storeys, add_town, empty_level, random_costs};

fn field(level: &Level, goals: &[Vec3], max_cost: f32, options: &PathOptions) -> DistanceField {
    let goals: Vec<_> = goals.iter().map(|&goal| level.units.to_world(goal)).collect();
    level.navigator.distance_field(0, &goals, max_cost * level.units.scale, options).unwrap()
}

fn cost(level: &Level, field: &DistanceField, position: Vec3) -> f64 {
    (field.sample(level.units.to_world(position)).unwrap().cost / level.units.scale).into()
}

/// Goes from corner to corner until it is at a goal, and gives what that cost.
fn follow(level: &Level, oracle: &Oracle, field: &DistanceField, mut position: Vec3, options: &PathOptions) -> f64 {
    let mut total = 0.0;
    for _ in 0..200 {
        let corner = field.sample(level.units.to_world(position)).unwrap().next_corner.unwrap();
        let next = level.units.to_test(corner.position);
        total += oracle.ground_cost(position, next, &options.area_costs).unwrap_or_else(|| panic!("{position} {next}"));
        if next.distance(position) < 0.02 {
            return total;
        }
        position = next;
    }
    panic!("the corners go round in circles at {position}");
}

#[test]
fn a_field_gives_the_shortest_way_to_the_nearest_goal() {
    let mut counts = [0; 2];
    for seed in 0..6 {
        let (mut rng, options) = (Rng::with_seed(seed), PathOptions::default());
        let level = empty_level(seed, &mut rng);
        add_town(&level, &mut rng, 60.0, 25);
        let mut oracle = Oracle::new(level.bake(), 0);
        let goals = [(); 2].map(|()| oracle.random_point(&mut rng));
        let lengths = goals.map(|goal| oracle.lengths_from(goal));
        let (whole, near) = (field(&level, &goals, f32::INFINITY, &options), field(&level, &goals, 15.0, &options));
        for _ in 0..100 {
            let point = oracle.random_point(&mut rng);
            let ways = goals.iter().zip(&lengths).filter_map(|(&goal, lengths)| oracle.shortest(goal, lengths, point));
            let (shortest, found) = (ways.fold(f64::INFINITY, f64::min), cost(&level, &whole, point));
            assert!(
                found == shortest || (found - shortest).abs() < 0.005 * shortest + 0.02,
                "{seed}: {found} {shortest}"
            );
            let within = cost(&level, &near, point);
            assert!(if found > 15.1 { within.is_infinite() } else { found > 14.9 || (within - found).abs() < 0.05 });
            if found.is_finite() {
                assert!(follow(&level, &oracle, &whole, point, &options) < 1.005 * shortest + 0.05, "{seed}: {point}");
            }
            counts[usize::from(found.is_finite())] += 1;
        }
    }
    assert!(counts[0] > 10 && counts[1] > 300, "{counts:?}");
}

#[test]
fn a_field_weighs_costs_and_slopes() {
    let mut compared = 0;
    for seed in 0..9 {
        let mut rng = Rng::with_seed(seed);
        let (level, mut options) = (empty_level(seed, &mut rng), PathOptions::default());
        match seed / 3 {
            0 => add_hills(&level, &mut rng, 40.0),
            1 => drop(add_storeys(&level, &mut rng)),
            _ => {
                add_patchwork(&level, &mut rng, 45.0);
                options = random_costs(&mut rng);
            }
        }
        let (oracle, bound) = (Oracle::new(level.bake(), 0), if seed < 6 { 1.05 } else { 1.1 });
        let points: Vec<Vec3> = (0..40).map(|_| oracle.random_point(&mut rng)).collect();
        let field = field(&level, &points[..1], f32::INFINITY, &options);
        for (&point, cheapest) in points.iter().zip(oracle.cheapest(&points, &options.area_costs, 0.5)) {
            let found = cost(&level, &field, point);
            assert_eq!(found.is_finite(), cheapest.is_finite(), "{seed}: {point}");
            if found.is_finite() {
                let walked = follow(&level, &oracle, &field, point, &options);
                assert!(found.max(walked) < bound * cheapest + 0.1, "{seed}: {found} {walked} {cheapest}");
                assert!(walked < bound * found + 0.1, "{seed}: {found} {walked}");
                compared += 1;
            }
        }
    }
    assert!(compared > 200, "{compared}");
}

#[test]
fn a_field_takes_links_only_their_own_way_and_keeps_out_of_closed_areas() {
    let level = Level::new();
    level.floor([-20.0, -2.0], [-5.0, 5.0]);
    level.floor([2.0, 10.0], [-5.0, 5.0]);
    level.slope([10.0, 20.0], [-5.0, 5.0], [0.0; 2], 7);
    level.link(4, at(-4.0, 0.0), at(4.0, 0.0), &with(|link: &mut LinkOptions| link.one_way = true));
    let mut options = with(|options: &mut PathOptions| options.area_costs[7] = 3.0);
    let eastwards = field(level.bake(), &[at(15.0, 0.0)], f32::INFINITY, &options);
    let sample = eastwards.sample([-10.0, 0.0, 0.0]).unwrap();
    let corner = sample.next_corner.unwrap();
    assert!((sample.cost - 35.0).abs() < 0.7 && corner.link == Some(4), "{sample:?}");
    assert!(plan_distance(corner.position.into(), at(-4.0, 0.0)) < 0.01, "{sample:?}");
    assert!(cost(&level, &field(&level, &[at(-10.0, 0.0)], f32::INFINITY, &options), at(6.0, 0.0)).is_infinite());

    options.excluded_areas = 1 << 7;
    let closed = field(&level, &[at(6.0, 0.0)], f32::INFINITY, &options);
    assert!(cost(&level, &closed, at(17.0, 0.0)).is_infinite());
    // It keeps the navmesh that it was made on.
    level.navigator.remove_link(4).unwrap();
    assert!((cost(&level, &closed, at(-10.0, 0.0)) - 16.0).abs() < 0.01);
}

#[test]
fn the_region_of_a_field_on_open_ground_is_a_disc() {
    let level = Level::new();
    level.floor([-40.0, 40.0], [-40.0, 40.0]);
    let (center, mut area) = (at(3.0, -7.0), 0.0);
    let add = |triangle: underfoot::FieldTriangle| {
        let [a, b, c] = triangle.corners.map(Vec3::from);
        area += (b - a).cross(c - a).y / 2.0;
        for (corner, cost) in [a, b, c].into_iter().zip(triangle.costs) {
            assert!(cost <= 25.0 && (plan_distance(corner, center) - cost).abs() < 0.05, "{triangle:?}");
        }
    };
    field(level.bake(), &[center], 25.0, &PathOptions::default()).for_each_triangle(add).unwrap();
    assert!((area / (std::f32::consts::PI * 625.0) - 1.0).abs() < 0.005, "{area}");
}

#[test]
fn bad_goals_and_costs_are_refused_by_name() {
    let level = Level::new();
    level.floor([-10.0, 10.0], [-10.0, 10.0]);
    let refusal = |goals: &[Vec3], max_cost: f32, options: &PathOptions| {
        let goals: Vec<_> = goals.iter().map(Vec3::to_array).collect();
        let error = level.bake().navigator.distance_field(0, &goals, max_cost, options).unwrap_err();
        (error.kind(), error.to_string())
    };
    let (plain, here) = (PathOptions::default(), at(0.0, 0.0));
    let (kind, message) = refusal(&[here, at(50.0, 0.0)], 9.0, &plain);
    assert!(kind == ErrorKind::NotFound && message.contains("goal 1"), "{message}");
    assert!(refusal(&[here], f32::NAN, &plain).1.contains("max_cost"));
    assert!(refusal(&[vec3(0.0, f32::NAN, 0.0)], 9.0, &plain).1.contains("goal 0"));
    assert!(
        refusal(&[here], 9.0, &with(|options: &mut PathOptions| options.area_costs[3] = f32::NAN)).1.contains("area 3")
    );
    assert!(refusal(&[], 9.0, &plain).1.contains("one goal"));
}
