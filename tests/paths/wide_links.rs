//! Links between two segments, links with a cost of their own, and the lists of links and islands.

use fastrand::Rng;
use glam::{Vec3, vec3};
use underfoot::{DistanceField, ErrorKind, LinkOptions, Navigator, NavigatorOptions, PathOptions, PathStatus};

use crate::level::{Level, Route, Units, at, plan_distance, with};
use crate::towns::{ROOM, add_rooms, between, empty_level};

fn add_wide(level: &Level, id: u32, start: [Vec3; 2], end: [Vec3; 2], options: &LinkOptions) {
    let [start, end] = [start, end].map(|segment| segment.map(|point| level.units.to_world(point)));
    level.navigator.add_wide_link(id, start, end, options).unwrap();
}

fn costing(level: &Level, cost: f32, one_way: bool) -> LinkOptions {
    with(|link: &mut LinkOptions| (link.cost, link.one_way) = (Some(cost * level.units.scale), one_way))
}

fn field_to(level: &Level, goal: Vec3, options: &PathOptions) -> DistanceField {
    level.navigator.distance_field(0, &[level.units.to_world(goal)], f32::INFINITY, options).unwrap()
}

fn cost_from(level: &Level, field: &DistanceField, start: Vec3) -> f32 {
    field.sample(level.units.to_world(start)).unwrap().cost / level.units.scale
}

/// On level ground, where each link costs what stands under its id.
fn cost_of(route: &Route, link_costs: &[f32]) -> f32 {
    assert_eq!(route.status, PathStatus::Complete);
    let legs = route.points.windows(2).zip(&route.corners);
    legs.map(|(leg, from)| from.link.map_or(plan_distance(leg[0], leg[1]), |id| link_costs[id as usize])).sum()
}

/// With these, paths come from the other search.
fn with_costly_ground() -> PathOptions {
    with(|options: &mut PathOptions| options.area_costs[63] = 2.0)
}

#[test]
fn a_wide_link_is_crossed_where_that_is_cheapest() {
    for seed in 0..12 {
        let mut rng = Rng::with_seed(seed);
        let (level, rise) = (empty_level(seed, &mut rng), (seed % 2) as f32 * 3.0);
        level.floor([-20.0, 0.0], [0.0, 50.0]);
        level.slope([4.0, 24.0], [0.0, 50.0], [rise; 2], 63);
        let mut segment = |x: [f32; 2], y: f32| {
            [[1.0, 22.0], [28.0, 49.0]]
                .map(|[low, high]| vec3(between(&mut rng, x[0], x[1]), y, between(&mut rng, low, high)))
        };
        let (start, end) = (segment([-4.0, -1.0], 0.0), segment([5.0, 8.0], rise));
        let given = if seed % 3 == 0 { [end[1], end[0]] } else { end };
        add_wide(&level, 0, start, given, &with(|link: &mut LinkOptions| link.area = 5));
        level.bake();
        for (options, price) in [(PathOptions::default(), 1.0), (with_costly_ground(), 2.0)] {
            for round in 0..12 {
                let near = at(between(&mut rng, -19.0, -1.0), between(&mut rng, 1.0, 49.0));
                let far = vec3(between(&mut rng, 5.0, 23.0), rise, between(&mut rng, 1.0, 49.0));
                let by = |[a, b]: [Vec3; 2]| price * (near.distance(a) + b.distance(far)) + a.distance(b);
                let crossings = (0..=2000).map(|step| [start, end].map(|[a, b]| a.lerp(b, step as f32 / 2000.0)));
                let least = crossings.map(by).fold(f32::INFINITY, f32::min);
                let (from, to) = if round % 2 == 0 { (near, far) } else { (far, near) };
                let route = level.route_with(from, to, &options);
                assert_eq!((route.links(), route.points.len()), (vec![0], 4), "{seed}: {route:?}");
                let found = by([route.points[1 + round % 2], route.points[2 - round % 2]]);
                assert!((0.999..1.005).contains(&(found / least)), "{seed}: {found} {least} {route:?}");
                level.assert_legs_are_clear(&route, &options);
                let sampled = cost_from(&level, &field_to(&level, to, &options), from);
                assert!((0.999..1.02).contains(&(sampled / least)), "{seed}: {sampled} {least}");
            }
        }
    }
}

#[test]
fn a_link_along_two_brinks_is_crossed_only_where_both_have_navmesh() {
    let level = Level::new();
    level.floor([-10.0, 0.0], [0.0, 40.0]);
    let [_, upper] = [[0.0, 10.0], [30.0, 40.0]].map(|z| level.floor([3.0, 13.0], z));
    add_wide(&level, 7, [at(0.0, 0.0), at(0.0, 40.0)], [at(3.0, 0.0), at(3.0, 40.0)], &LinkOptions::default());
    let straight = level.bake().route(at(-5.0, 4.0), at(8.0, 6.0));
    assert!(straight.links() == [7] && straight.length() < 13.3, "{straight:?}");
    let mut route = level.route(at(-5.0, 15.0), at(8.0, 35.0));
    assert!(route.links() == [7] && (28.0..32.0).contains(&route.points[1].z), "{route:?}");
    level.assert_legs_are_clear(&route, &PathOptions::default());

    let loaded = Navigator::load(&level.navigator.save().unwrap(), None).unwrap();
    assert_eq!(loaded.check_path(0, &route.corners, &PathOptions::default()), Ok(4));
    // It leads straight over, and not from anywhere to anywhere.
    route.corners[2].position[2] += 4.0;
    assert_eq!(level.navigator.check_path(0, &route.corners, &PathOptions::default()), Ok(2));
    level.world.remove_object(upper).unwrap();
    level.floor([3.0, 13.0], [18.0, 22.0]);
    assert_eq!(level.bake().route(at(-5.0, 20.0), at(8.0, 20.0)).links(), [7]);
}

#[test]
fn teleporters_are_taken_wherever_they_are_cheapest() {
    for (seed, count) in [(0, 1), (1, 3), (2, 6), (4, 30)] {
        let mut rng = Rng::with_seed(seed);
        let level = empty_level(seed, &mut rng);
        level.floor([0.0, 120.0], [0.0, 120.0]);
        let point = |rng: &mut Rng| at(between(rng, 2.0, 118.0), between(rng, 2.0, 118.0));
        let ends: Vec<Vec3> = (0..2 * count).map(|_| point(&mut rng)).collect();
        let costs: Vec<f32> = (0..count).map(|id| [0.01, 5.0, 300.0][id % 3]).collect();
        for id in 0..count {
            level.link(id as u32, ends[2 * id], ends[2 * id + 1], &costing(&level, costs[id], id % 2 == 1));
        }
        level.bake();
        for round in 0..40 {
            let (start, goal) = (point(&mut rng), point(&mut rng));
            let mut to_goal: Vec<f32> = ends.iter().map(|end| end.distance(goal)).collect();
            let via = |from: Vec3, to_goal: &[f32]| {
                ends.iter()
                    .zip(to_goal)
                    .map(|(end, rest)| from.distance(*end) + rest)
                    .fold(from.distance(goal), f32::min)
            };
            for end in (0..count).flat_map(|_| 0..2 * count) {
                let by_link = if end % 4 == 3 { f32::INFINITY } else { costs[end / 2] + to_goal[end ^ 1] };
                to_goal[end] = via(ends[end], &to_goal).min(by_link);
            }
            let (least, route) = (via(start, &to_goal), level.route(start, goal));
            assert!((0.998..1.02).contains(&(cost_of(&route, &costs) / least)), "{seed} {round}: {least} {route:?}");
            let sampled = cost_from(&level, &field_to(&level, goal, &PathOptions::default()), start);
            assert!((0.998..1.01).contains(&(sampled / least)), "{seed} {round}: {sampled} {least}");
        }
    }
}

/// A field uses no bound, so it shows whether one has misled a search: the straight line's, or a table's, fresh or stale.
#[test]
fn paths_among_rooms_keep_their_bounds_with_wide_links_and_teleporters() {
    let mut rng = Rng::with_seed(3);
    let level = Level::with(Units { offset: at(-31.0, -47.0), ..Units::PLAIN }, 24, &NavigatorOptions::default());
    add_rooms(&level, &mut rng, 9);
    let in_a_room = |rng: &mut Rng| {
        let [x, z] = [(); 2].map(|()| (rng.usize(..9) as f32 + 0.3 + 0.4 * rng.f32()) * ROOM);
        at(x, z)
    };
    let mut costs = Vec::new();
    for id in 0..8 {
        let start = [-1.0, 1.0].map({
            let middle = in_a_room(&mut rng);
            move |side| middle + at(0.0, side * if id % 3 == 2 { 0.0 } else { 0.15 * ROOM })
        });
        let span = if id % 2 == 0 {
            at(ROOM.copysign(4.5 * ROOM - start[0].x), 0.0)
        } else {
            in_a_room(&mut rng) - start[0].midpoint(start[1])
        };
        let mut options = if id % 2 == 0 { LinkOptions::default() } else { costing(&level, 2.0, id == 3) };
        options.area = 5;
        add_wide(&level, id, start, start.map(|point| point + span), &options);
        costs.push(options.cost.unwrap_or(ROOM));
        // The first four are in the table, and the others leave it stale.
        if id < 3 {
            continue;
        } else if id == 3 {
            level.bake();
        }
        for (options, price, bound) in [(PathOptions::default(), 1.0, 1.02), (with_costly_ground(), 2.0, 1.1)] {
            let costs: Vec<f32> = costs.iter().map(|cost| cost / price).collect();
            for goal in [(); 3].map(|()| in_a_room(&mut rng)) {
                let field = field_to(&level, goal, &options);
                for start in (0..25).map(|_| in_a_room(&mut rng)) {
                    let (route, least) = (level.route_with(start, goal, &options), cost_from(&level, &field, start));
                    let ratio = price * cost_of(&route, &costs) / least;
                    assert!((0.97..bound).contains(&ratio), "{id} {price}: {ratio} {least} {route:?}");
                    level.assert_legs_are_clear(&route, &options);
                }
            }
        }
    }
}

#[test]
fn links_and_islands_are_listed_in_the_worlds_own_terms() {
    let units = Units { z_up: true, scale: 100.0, offset: at(3.0, 4.0) };
    let level = Level::with(units, 64, &NavigatorOptions::default());
    [[0.0, 30.0], [40.0, 50.0], [60.0, 80.0]].into_iter().for_each(|x| _ = level.floor(x, [0.0, 10.0]));
    let (start, end) = ([at(29.0, 2.0), at(29.0, 8.0)], [at(41.0, 2.0), at(41.0, 8.0)]);
    add_wide(&level, 9, start, end, &costing(&level, 3.0, true));
    level.link(2, at(45.0, 5.0), at(55.0, 5.0), &LinkOptions::default());
    let loaded = Navigator::load(&level.bake().navigator.save().unwrap(), None).unwrap();
    let (links, islands) = (level.navigator.list_links(0).unwrap(), level.navigator.list_islands(0).unwrap());
    assert!(loaded.list_links(0).unwrap() == links && loaded.list_islands(0).unwrap() == islands);

    let terms: Vec<_> = links.iter().map(|link| (link.id, link.cost, link.one_way, link.joined)).collect();
    assert_eq!(terms, [(2, None, false, false), (9, Some(300.0), true, true)]);
    assert!(
        units.to_test(links[1].start[1]).distance(start[1]) + units.to_test(links[1].end[0]).distance(end[0]) < 1e-3
    );
    assert_eq!(islands.len(), 3);
    for (island, (x, exits)) in
        islands.iter().zip([([0.0, 30.0], [true, false]), ([60.0, 80.0], [false; 2]), ([40.0, 50.0], [false, true])])
    {
        let [low, high, position] = [island.min, island.max, island.position].map(|point| units.to_test(point));
        assert!((low.x - x[0] - 0.6).abs() < 0.2 && (x[1] - high.x - 0.6).abs() < 0.2 && island.min[1] < island.max[1]);
        assert!((0.94..1.03).contains(&(island.surface / 1e4 / ((x[1] - x[0] - 1.2) * 8.8))), "{island:?}");
        assert!(!level.is_blocked(position, at(x[0] + 2.0, 5.0)) && [island.has_exit, island.has_entry] == exits);
    }
    level.navigator.set_entry_points(&[units.to_world(at(5.0, 5.0))]).unwrap();
    assert_eq!(level.navigator.list_islands(0).unwrap(), [islands[0], islands[2]]);
}

#[test]
fn a_bad_cost_or_width_is_refused_by_name() {
    let level = Level::new();
    for cost in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        let error = level.navigator.add_link(0, [0.0; 3], [1.0; 3], &costing(&level, cost, false)).unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidArgument && error.to_string().contains("cost"), "{error}");
    }
    let add =
        |width| level.navigator.add_wide_link(0, [[0.0; 3], [width, 0.0, 0.0]], [[1.0; 3]; 2], &LinkOptions::default());
    assert!(add(310.0).is_err_and(|error| error.kind() == ErrorKind::Limit && error.to_string().contains("wider")));
    assert_eq!(add(300.0), Ok(()));
}

#[test]
fn a_path_that_is_found_in_sections_takes_a_teleporter_behind_it() {
    let level = Level::new();
    level.floor([0.0, 1500.0], [0.0, 30.0]);
    (0..70_u8).map(f32::from).for_each(|index| {
        _ = level.wall([20.0 + 20.0 * index, 21.0 + 20.0 * index], [index % 2.0 * 10.0, 20.0 + index % 2.0 * 10.0], 3.0)
    });
    level.link(0, at(5.0, 15.0), at(1450.0, 15.0), &costing(&level, 0.01, true));
    for max_nodes in [None, Some(100)] {
        let options = with(|options: &mut PathOptions| options.max_nodes = max_nodes);
        let route = level.bake().route_with(at(310.0, 15.0), at(1490.0, 15.0), &options);
        assert!(route.links() == [0] && cost_of(&route, &[0.0]) < 450.0, "{route:?}");
    }
}
