//! Scenes in which a search on Detour's graph goes wrong. Each is also tried at other offsets from the grids.

use fastrand::Rng;
use glam::{Vec3, vec3};
use underfoot::{LinkOptions, NavigatorOptions, PathOptions, PathStatus};

use crate::level::{Level, TILE, Units, at, plan_distance, with};
use crate::towns::between;

/// The scene as it is, moved by each multiple of a tile's quarter, and moved at random.
fn at_many_offsets(scene: impl Fn(&Level)) {
    let mut rng = Rng::with_seed(1);
    let quarters = (0..4).map(|step| at(1.0, 1.0) * TILE / 4.0 * step as f32);
    for offset in quarters.chain((0..4).map(|_| at(between(&mut rng, 0.0, TILE), between(&mut rng, 0.0, TILE)))) {
        println!("offset {offset}");
        scene(&Level::with(Units { offset, ..Units::PLAIN }, 64, &NavigatorOptions::default()));
    }
}

#[test]
fn two_floors_are_not_joined_at_a_seam() {
    at_many_offsets(|level| {
        level.floor([-9.0, 26.0], [-11.5, 13.5]);
        level.slope([1.0, 8.0], [-1.5, 2.5], [0.0, 3.0], 63);
        level.slope([8.0, 13.0], [-1.5, 2.5], [3.0, 3.0], 63);
        let route = level.bake().route(at(17.0, 0.5), vec3(10.5, 3.0, 0.5));
        assert!(route.status == PathStatus::Complete && route.length() > 20.0, "{route:?}");
    });
}

#[test]
fn a_clear_line_past_a_box_is_straight() {
    at_many_offsets(|level| {
        level.floor([-30.0, 30.0], [-30.0, 30.0]);
        level.wall([-14.0, -12.0], [2.0, 4.0], 3.0);
        let route = level.bake().route(at(-2.0, -2.0), at(-16.0, 11.0));
        assert!(route.points.len() == 2 && (route.length() - 19.10).abs() < 0.01, "{route:?}");
    });
}

#[test]
fn every_path_on_an_empty_plane_has_two_corners() {
    let (level, mut rng) = (Level::new(), Rng::with_seed(2));
    level.floor([-110.0, 110.0], [-110.0, 110.0]);
    level.bake();
    for index in 0..1000 {
        // Every other end is on a tile's corner, so that lines run along seams and through corners.
        let snap = |point: Vec3| if index % 2 == 0 { (point / TILE).round() * TILE } else { point };
        let [start, end] =
            [(); 2].map(|()| snap(at(between(&mut rng, -100.0, 100.0), between(&mut rng, -100.0, 100.0))));
        assert_eq!(level.route(start, end).points.len(), if start == end { 1 } else { 2 }, "{start} {end}");
    }
}

#[test]
fn a_path_bends_where_the_cost_changes() {
    at_many_offsets(|level| {
        level.floor([-15.0, 0.0], [-15.0, 15.0]);
        level.slope([0.0, 15.0], [-15.0, 15.0], [0.0; 2], 5);
        let options = with(|options: &mut PathOptions| options.area_costs[5] = 10.0);
        let route = level.bake().route_with(at(-2.0, -3.0), at(2.0, 9.0), &options);
        let [start, bend, end] = route.points[..] else { panic!("{route:?}") };
        // The border between the areas is on the grid of cells, up to one cell from x = 0.
        let cost = plan_distance(start, bend) + 10.0 * plan_distance(bend, end) + 10.0 * bend.x;
        assert!(bend.x.abs() < 0.31 && (bend.z - 8.8).abs() < 0.05 && (cost - 32.05).abs() < 0.15, "{cost} {route:?}");
        assert_eq!(route.corners.iter().map(|corner| corner.area).collect::<Vec<_>>(), [63, 5, 5]);
    });
}

#[test]
fn a_path_that_cannot_arrive_ends_at_the_nearest_place() {
    at_many_offsets(|level| {
        level.floor([0.0, 19.0], [0.0, 13.0]);
        level.floor([23.0, 29.0], [0.0, 13.0]);
        let route = level.bake().route(at(10.0, 11.0), at(25.0, 5.0));
        assert!(route.status == PathStatus::Partial && plan_distance(route.end(), at(18.4, 5.0)) < 0.65, "{route:?}");
    });
}

#[test]
fn a_ray_along_each_leg_is_clear() {
    at_many_offsets(|level| {
        level.floor([-20.0, 20.0], [-20.0, 20.0]);
        level.wall([-11.0, -6.0], [5.0, 11.0], 1.5);
        let route = level.bake().route(at(-16.0, 12.0), at(8.0, -14.0));
        assert!(route.points.len() > 2);
        level.assert_legs_are_clear(&route, &PathOptions::default());
    });
}

#[test]
fn a_ray_passes_where_four_tiles_meet() {
    at_many_offsets(|level| {
        level.floor([-20.0, 20.0], [-20.0, 20.0]);
        level.wall([-5.0, -1.0], [7.0, 12.0], 1.5);
        assert!(
            !level.bake().is_blocked(at(-5.0, -5.0), at(7.0, 7.0)) && !level.is_blocked(at(7.0, 7.0), at(-5.0, -5.0))
        );
    });
}

#[test]
fn a_ray_may_leave_a_point_where_two_open_areas_touch_into_either() {
    let level = Level::new();
    for (x, z, area) in [(0.0, 0.0, 1), (-9.0, -9.0, 1), (0.0, -9.0, 2), (-9.0, 0.0, 2)] {
        level.slope([x, x + 9.0], [z, z + 9.0], [0.0; 2], area);
    }
    let options = with(|options: &mut PathOptions| options.excluded_areas = 1 << 2);
    let is_blocked =
        |from: Vec3, to: Vec3| level.bake().navigator.raycast(0, from.into(), to.into(), &options).unwrap().blocked;
    assert!(!is_blocked(Vec3::ZERO, at(4.0, 5.0)) && !is_blocked(Vec3::ZERO, at(-4.0, -5.0)));
    assert!(is_blocked(Vec3::ZERO, at(4.0, -5.0)) && is_blocked(at(4.0, 4.0), at(-4.0, -4.0)));
}

#[test]
fn an_edge_joins_any_number_of_polygons_across_a_seam() {
    let level = Level::new();
    level.floor([-10.0, TILE], [-10.0, 30.0]);
    let strips = (0..8).map(|strip| (strip, f32::from(strip) * 2.4));
    strips.clone().for_each(|(strip, z)| _ = level.slope([TILE, 30.0], [z, z + 2.4], [0.0; 2], 1 + strip));
    level.bake();
    for (strip, z) in strips {
        let only_this_strip = with(|options: &mut PathOptions| options.excluded_areas = !(1 << 63 | 2 << strip));
        assert!(!level.is_blocked(at(17.0, z + 1.2), at(22.0, z + 1.2)));
        assert!(level.is_reachable(at(5.0, 5.0), at(25.0, z + 1.2), &only_this_strip));
    }
}

#[test]
fn a_link_may_pass_over_whole_tiles() {
    at_many_offsets(|level| {
        level.floor([1.0, 9.0], [1.0, 9.0]);
        level.floor([41.0, 49.0], [1.0, 9.0]);
        level.link(7, at(5.0, 5.0), at(45.0, 5.0), &LinkOptions::default());
        let route = level.bake().route(at(3.0, 3.0), at(47.0, 3.0));
        assert!(route.status == PathStatus::Complete && route.links() == [7], "{route:?}");
    });
}

#[test]
fn a_link_whose_deck_has_gone_does_not_drop_to_the_slope() {
    at_many_offsets(|level| {
        level.slope([0.0, 18.0], [0.0, 18.0], [0.0, 5.5], 63);
        level.floor([24.0, 34.0], [0.0, 10.0]);
        let deck = level.slope([1.0, 7.0], [6.0, 12.0], [5.2; 2], 63);
        level.link(1, vec3(4.0, 5.2, 9.0), at(28.0, 5.0), &LinkOptions::default());
        assert!(level.bake().navigator.link_state(0, 1).unwrap().joined);
        level.world.remove_object(deck).unwrap();
        let state = level.bake().navigator.link_state(0, 1).unwrap();
        assert!(!state.joined && state.start.is_none() && state.end.is_some());
        assert_eq!(level.route(at(28.0, 5.0), vec3(4.0, 1.2, 9.0)).status, PathStatus::Partial);
    });
}

#[test]
fn a_link_that_ends_far_under_a_tiles_corner_lies_idle() {
    let level = Level::new();
    level.floor([-10.0, 10.0], [-10.0, 10.0]);
    level.floor([14.0, 19.0], [0.0, 10.0]);
    for (id, x) in (0..).zip([0.0, 0.1, -0.1]) {
        level.link(id, at(16.5, 5.0), vec3(x, -100.0, x), &LinkOptions::default());
        assert!(!level.bake().navigator.link_state(0, id).unwrap().joined);
    }
    assert_eq!(level.route(at(16.5, 5.0), at(5.0, 5.0)).status, PathStatus::Partial);
}

#[test]
fn a_link_with_a_wide_radius_joins_at_the_nearest_point() {
    let level = Level::new();
    level.floor([0.0, 19.0], [0.0, 19.0]);
    let posts = (0..36).map(|index| at(1.5 + (index % 6) as f32 * 3.2, 1.5 + (index / 6) as f32 * 3.2));
    posts.clone().for_each(|post| _ = level.block(post, vec3(0.3, 3.0, 0.3), 0.5, 0));
    assert!(level.bake().navigator.stats().unwrap().polygons > 64);
    let wide = with(|options: &mut PathOptions| options.search_radius = Some(20.0));
    for (id, post) in (0..).zip(posts) {
        let start = post + at(1.6, 1.6);
        let nearest = level.navigator.nearest_point(0, start.into(), &wide).unwrap().0;
        level.link(id, start, at(9.0, 30.0), &with(|link: &mut LinkOptions| link.radius = Some(20.0)));
        let state = level.navigator.link_state(0, id).unwrap();
        assert!(state.joined && state.start == Some(nearest), "{start} {state:?}");
        assert!(start.max_element() > 17.0 || plan_distance(start, nearest.into()) < 1e-4);
    }
}

#[test]
fn a_roof_that_nothing_leads_to_needs_no_search() {
    let level = Level::new();
    level.floor([-200.0, 200.0], [-200.0, 200.0]);
    level.wall([4.0, 10.0], [-3.0, 3.0], 5.0);
    // The map has 25 times as many polygons as this.
    let tiny_budget = with(|options: &mut PathOptions| options.max_nodes = Some(16));
    let route = level.bake().route_with(at(0.0, 0.0), vec3(7.0, 5.0, 0.0), &tiny_budget);
    assert!(route.status == PathStatus::Partial && route.end().y < 1.0, "{route:?}");
    assert!(!level.is_reachable(at(0.0, 0.0), vec3(7.0, 5.0, 0.0), &tiny_budget));
}

#[test]
fn a_path_goes_round_a_hill_that_is_shorter_only_in_plan() {
    at_many_offsets(|level| {
        level.floor([-30.0, 30.0], [-15.0, 15.0]);
        level.slope([-20.0, 0.0], [-3.0, 3.0], [0.0, 17.0], 63);
        level.slope([0.0, 20.0], [-3.0, 3.0], [17.0, 0.0], 63);
        [[-3.3, -3.0], [3.0, 3.3]].into_iter().for_each(|z| _ = level.wall([-20.0, 20.0], z, 20.0));
        let route = level.bake().route(at(-25.0, 0.0), at(25.0, 0.0));
        assert!(
            route.points.len() > 2 && route.points.iter().all(|point| point.y < 1.0) && route.length() < 53.5,
            "{route:?}"
        );
    });
}
