//! Batches, via points, budgets, tolerances, slides, walls and kept paths, on levels whose answers are plain.

use glam::{Vec3, vec3};
use underfoot::{ErrorKind, LinkOptions, PathOptions, PathRequest, PathStatus};

use crate::level::{Level, at, plan_distance, with};

/// Two rooms. The wall at x = 19 has a doorway from z = 8 to 12, and the west room has a table round (8, 25).
fn rooms() -> Level {
    let level = Level::new();
    level.floor([0.0, 50.0], [0.0, 30.0]);
    level.wall([18.8, 19.2], [-1.0, 8.0], 4.0);
    level.wall([18.8, 19.2], [12.0, 31.0], 4.0);
    level.wall([5.0, 11.0], [22.0, 28.0], 1.5);
    level.bake();
    level
}

const WEST: Vec3 = vec3(5.0, 0.0, 15.0);
const EAST: Vec3 = vec3(45.0, 0.0, 20.0);
const TABLE: Vec3 = vec3(9.5, 1.5, 25.0);
const NOWHERE: Vec3 = vec3(5000.0, 0.0, 20.0);

/// Each path's status, corners and count of via points reached.
fn batch(
    level: &Level,
    requests: &[(Vec3, &[[f32; 3]], Vec3)],
    options: &PathOptions,
) -> Vec<(PathStatus, Vec<Vec3>, usize)> {
    let requests: Vec<_> =
        requests.iter().map(|&(start, via, end)| PathRequest::new(start.into(), via, end.into())).collect();
    let mut paths = Vec::new();
    let keep = |path: underfoot::FoundPath<'_>| {
        paths.push((path.status, path.corners.iter().map(|corner| corner.position.into()).collect(), path.via_reached));
    };
    level.navigator.find_paths(0, &requests, options, keep).unwrap();
    paths
}

#[test]
fn a_batch_tells_its_outcomes_apart() {
    let level = rooms();
    let requests = [(WEST, &[][..], EAST), (NOWHERE, &[], EAST), (WEST, &[], NOWHERE), (WEST, &[], TABLE)];
    let paths = batch(&level, &requests, &PathOptions::default());
    assert_eq!(paths[0], (PathStatus::Complete, level.route(WEST, EAST).points, 0));
    assert_eq!(paths[1], (PathStatus::StartOffNavmesh, vec![], 0));
    assert_eq!(paths[2], (PathStatus::EndOffNavmesh, vec![], 0));
    assert_eq!(paths[3], (PathStatus::Partial, level.route(WEST, TABLE).points, 0));
}

#[test]
fn a_bad_position_refuses_a_batch_before_any_path() {
    let (good, via) = (PathRequest::new(WEST.into(), &[], EAST.into()), [[f32::NAN; 3]]);
    let requests = [good, PathRequest::new(WEST.into(), &via, EAST.into())];
    let error = rooms()
        .navigator
        .find_paths(0, &requests, &PathOptions::default(), |_| panic!("a path was found"))
        .unwrap_err();
    assert!(
        error.kind() == ErrorKind::InvalidArgument && error.to_string().starts_with("a via point of request 1"),
        "{error}"
    );
}

#[test]
fn via_points_are_corners_until_one_fails() {
    let level = rooms();
    let [first, second] = [at(30.0, 3.0), at(3.0, 3.0)].map(|point| point.to_array());
    let requests = [
        (WEST, &[first, first, second][..], EAST),
        (WEST, &[first, TABLE.into(), second], EAST),
        (WEST, &[first, NOWHERE.into()], EAST),
        (WEST, &[at(8.0, 15.0).into()], at(11.0, 15.0)),
    ];
    let paths = batch(&level, &requests, &PathOptions::default());
    let parts = [(WEST, first.into()), (first.into(), second.into()), (second.into(), EAST)];
    let mut joined: Vec<Vec3> = parts.into_iter().flat_map(|(from, to)| level.route(from, to).points).collect();
    joined.dedup();
    assert_eq!(paths[0], (PathStatus::Complete, joined, 3));
    assert!(paths[1].0 == PathStatus::Partial && paths[1].2 == 1 && paths[1].1.last().unwrap().distance(TABLE) < 3.0);
    assert_eq!(paths[2], (PathStatus::ViaOffNavmesh, level.route(WEST, first.into()).points, 1));
    assert_eq!(paths[3].1.len(), 3);
}

#[test]
fn a_tolerance_is_for_the_end_alone() {
    let level = rooms();
    let within = |distance| with(|options: &mut PathOptions| options.end_tolerance = distance);
    let outside = at(56.0, 20.0);
    for (end, too_little, enough) in [(TABLE, 2.0, 3.2), (outside, 6.0, 7.5)] {
        let status = |tolerance| batch(&level, &[(WEST, &[], end)], &within(tolerance))[0].0;
        assert_eq!(status(too_little), if end == TABLE { PathStatus::Partial } else { PathStatus::EndOffNavmesh });
        assert!(status(enough) == PathStatus::Complete && level.is_reachable(WEST, end, &within(enough)));
        assert!(level.route_with(WEST, end, &within(enough)).end().distance(end) <= enough);
    }
    assert!(!level.is_reachable(WEST, TABLE, &within(2.0)));
    assert_eq!(batch(&level, &[(outside, &[], WEST)], &within(7.5))[0].0, PathStatus::StartOffNavmesh);
    assert!(plan_distance(level.route_with(WEST, EAST, &within(7.5)).end(), EAST) < 1e-4);
    let refusal = level.navigator.is_reachable(0, WEST.into(), EAST.into(), &within(-1.0)).unwrap_err();
    assert!(refusal.to_string().starts_with("end_tolerance"));
}

#[test]
fn an_end_beyond_the_navmesh_may_get_a_path_towards_it() {
    let (level, options) = (rooms(), with(|options: &mut PathOptions| options.allow_end_off_navmesh = true));
    for (end, nearest) in
        [(NOWHERE, at(49.2, 20.0)), (at(25.0, -9e9), at(25.0, 0.8)), (vec3(30.0, 500.0, 9.0), at(30.0, 9.0))]
    {
        let route = level.route_with(WEST, end, &options);
        let gap = if end.z < -1e9 { route.end().z - nearest.z } else { plan_distance(route.end(), nearest) };
        assert!(route.status == PathStatus::EndOffNavmesh && gap.abs() < 0.5, "{route:?}");
        assert!(!level.is_reachable(WEST, end, &options));
    }
    let refusal = level.navigator.is_reachable(0, WEST.into(), NOWHERE.into(), &PathOptions::default()).unwrap_err();
    assert_eq!(refusal.kind(), ErrorKind::NotFound);
}

#[test]
fn a_budget_bounds_one_query_and_leaves_a_good_start() {
    let level = Level::new();
    level.floor([3.0, 900.0], [3.0, 15.0]);
    let (start, end) = (at(5.0, 9.0), at(895.0, 9.0));
    let budget = |nodes| with(|options: &mut PathOptions| options.max_nodes = Some(nodes));
    let route = level.bake().route_with(start, end, &budget(16));
    assert!(route.status == PathStatus::OutOfNodes && route.end().x > 50.0, "{route:?}");
    level.assert_legs_are_clear(&route, &PathOptions::default());
    assert_eq!(level.route_with(start, end, &budget(u32::MAX)).status, PathStatus::Complete);
    let refusal = level.navigator.find_path(0, start.into(), end.into(), &budget(15), |_| {}).unwrap_err();
    assert!(refusal.to_string().starts_with("max_nodes"));
}

#[test]
fn a_move_slides_along_a_wall_and_round_its_end() {
    let (level, options) = (rooms(), PathOptions::default());
    let moved = |from: Vec3, to: Vec3| level.navigator.move_along(0, from.into(), to.into(), &options).unwrap();
    let free = moved(WEST, at(9.0, 16.0));
    assert!(!free.blocked && free.fraction == 1.0 && plan_distance(free.position.into(), at(9.0, 16.0)) == 0.0);
    let slid = moved(at(16.0, 18.0), at(22.0, 22.0));
    assert!(slid.blocked && plan_distance(slid.position.into(), at(18.0, 22.0)) < 0.35, "{slid:?}");
    assert!((slid.fraction - 0.33).abs() < 0.06 && slid.normal[0] < -0.99, "{slid:?}");
    assert!(plan_distance(moved(at(47.0, 3.0), at(60.0, -9.0)).position.into(), at(49.2, 0.8)) < 0.8);
    // Pushing on at a slant, a frame at a time, leads along the wall and through the doorway.
    let end = (0..400).fold(at(17.0, 20.0), |here, _| moved(here, here + at(0.05, -0.04)).position.into());
    assert!(end.x > 22.0, "{end}");
}

#[test]
fn the_nearest_wall_is_within_the_distance_or_none() {
    let (level, options) = (rooms(), PathOptions::default());
    let wall = level.navigator.nearest_wall(0, [24.0, 0.0, 20.0], 10.0, &options).unwrap().unwrap();
    assert!(
        (wall.distance - 4.0).abs() < 0.35 && wall.normal[0] > 0.99 && (wall.position[2] - 20.0).abs() < 0.3,
        "{wall:?}"
    );
    assert_eq!(level.navigator.nearest_wall(0, [24.0, 0.0, 20.0], 3.0, &options), Ok(None));
    let touching = level.navigator.nearest_wall(0, wall.position, 1.0, &options).unwrap().unwrap();
    assert!(touching.distance < 1e-4 && touching.normal[0] > 0.99, "{touching:?}");
    assert!(level.navigator.nearest_wall(0, WEST.into(), f32::NAN, &options).is_err());
}

#[test]
fn a_kept_path_is_good_until_something_is_in_its_way() {
    let (level, options) = (rooms(), PathOptions::default());
    let mut corners = level.route(WEST, EAST).corners;
    let good = |corners: &[_]| level.bake().navigator.check_path(0, corners, &options).unwrap();
    level.wall([30.0, 32.0], [2.0, 4.0], 3.0);
    assert_eq!(good(&corners), corners.len());
    let crate_on_last_leg = level.wall([38.0, 40.0], [16.0, 20.0], 3.0);
    assert_eq!(good(&corners), corners.len() - 1);
    level.world.remove_object(crate_on_last_leg).unwrap();
    corners[0].position = [9.0, 0.0, 12.0];
    assert_eq!(good(&corners), corners.len());
    corners[0].position = NOWHERE.into();
    assert_eq!((good(&corners), good(&[])), (0, 0));

    level.link(4, at(12.5, 25.0), TABLE, &LinkOptions::default());
    let corners = level.route(at(15.0, 25.0), TABLE - Vec3::X).corners;
    assert_eq!((corners.len(), good(&corners)), (4, 4));
    level.navigator.set_link_enabled(4, false).unwrap();
    assert_eq!(good(&corners), 2);
}
