//! Off-mesh links, and what they do to reachability.

use glam::vec3;
use underfoot::{AgentOptions, ErrorKind, LinkOptions, PathOptions, PathStatus};

use crate::level::{Level, at, with};

/// Floors 8 wide, whose middles are at x = 5, 105, 205 and so on.
fn islands(count: u32) -> Level {
    let level = Level::new();
    (0..count).for_each(|index| _ = level.floor([index as f32 * 100.0 + 1.0, index as f32 * 100.0 + 9.0], [1.0, 9.0]));
    level.bake();
    level
}

#[test]
fn links_come_go_and_switch_with_no_job() {
    let (level, options) = (islands(2), PathOptions::default());
    let jobs = level.navigator.stats().unwrap().finished_jobs;
    let is_joined = || {
        let arrives = level.route(at(3.0, 3.0), at(107.0, 3.0)).status == PathStatus::Complete;
        assert_eq!(level.is_reachable(at(3.0, 3.0), at(107.0, 3.0), &options), arrives);
        arrives
    };
    assert!(!is_joined());
    level.link(1, at(5.0, 5.0), at(105.0, 5.0), &LinkOptions::default());
    assert!(is_joined());
    level.navigator.set_link_enabled(1, false).unwrap();
    let state = level.navigator.link_state(0, 1).unwrap();
    assert!(!is_joined() && state.joined && !state.enabled);
    level.navigator.set_link_enabled(1, true).unwrap();
    assert!(is_joined());
    level.navigator.remove_link(1).unwrap();
    assert!(!is_joined());
    assert_eq!(level.bake().navigator.stats().unwrap().finished_jobs, jobs);
    assert_eq!(level.navigator.link_state(0, 1).unwrap_err().kind(), ErrorKind::NotFound);
    assert_eq!(level.navigator.set_link_enabled(1, true).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn one_way_links_and_closed_areas_decide_what_is_reachable() {
    let level = islands(4);
    let one_way = |area| with(|link: &mut LinkOptions| (link.one_way, link.area) = (true, area));
    for (id, from, to) in [(1, 0.0, 1.0), (2, 1.0, 2.0), (3, 2.0, 1.0), (4, 3.0, 2.0)] {
        level.link(id, at(from * 100.0 + 5.0, 4.0), at(to * 100.0 + 5.0, 6.0), &one_way(id as u8));
    }
    for (closed, expected) in [(0, ["1110", "0110", "0110", "0111"]), (2, ["1100", "0100", "0110", "0111"])] {
        let options = with(|options: &mut PathOptions| options.excluded_areas = 1 << closed);
        for (from, row) in expected.into_iter().enumerate() {
            for (to, digit) in row.chars().enumerate() {
                let (start, end) = (at(from as f32 * 100.0 + 3.0, 3.0), at(to as f32 * 100.0 + 7.0, 3.0));
                let route = level.route_with(start, end, &options);
                assert_eq!(level.is_reachable(start, end, &options), digit == '1', "{from} to {to}");
                // A path that cannot arrive stops on the nearest island that it can reach.
                let nearest = (0..4).filter(|&other| &row[other..=other] == "1").min_by_key(|other| other.abs_diff(to));
                assert_eq!(Some((route.end().x / 100.0) as usize), nearest, "{from} to {to}");
            }
        }
    }
}

#[test]
fn a_link_serves_the_agents_that_it_is_for_even_later_ones() {
    let (level, options) = (islands(2), PathOptions::default());
    level.link(1, at(5.0, 5.0), at(105.0, 5.0), &with(|link: &mut LinkOptions| link.excluded_agents = 0b101));
    for radius in [0.6, 0.3] {
        level.navigator.add_agent(&with(|agent: &mut AgentOptions| agent.radius = radius)).unwrap();
    }
    level.bake();
    for agent in 0..3 {
        assert_eq!(level.navigator.is_reachable(agent, [5.0, 0.0, 3.0], [105.0, 0.0, 3.0], &options), Ok(agent == 1));
        assert_eq!(level.navigator.link_state(agent, 1).unwrap().joined, agent == 1);
    }
}

#[test]
fn a_link_is_taken_when_it_is_cheaper_than_walking() {
    let level = Level::new();
    level.floor([0.0, 200.0], [0.0, 30.0]);
    level.link(1, at(5.0, 25.0), at(195.0, 25.0), &with(|link: &mut LinkOptions| link.area = 9));
    for (cost, is_taken) in [(0.01, true), (0.5, true), (1.0, false), (5.0, false)] {
        let options = with(|options: &mut PathOptions| options.area_costs[9] = cost);
        let route = level.bake().route_with(at(15.0, 5.0), at(185.0, 5.0), &options);
        assert_eq!(
            (route.status, route.points.len()),
            (PathStatus::Complete, if is_taken { 4 } else { 2 }),
            "{route:?}"
        );
    }
}

#[test]
fn a_link_follows_the_navmesh_in_a_tile_that_holds_neither_end() {
    let level = islands(1);
    level.link(1, at(5.0, 5.0), at(5.0, 150.0), &with(|link: &mut LinkOptions| link.radius = Some(70.0)));
    let landing = || level.bake().navigator.link_state(0, 1).unwrap().end.map(|end| end[2].round());
    assert_eq!(landing(), None);
    level.floor([0.0, 10.0], [200.2, 210.0]);
    assert_eq!(landing(), Some(201.0));
    let nearer = level.block(at(5.0, 125.0), vec3(10.0, 0.1, 10.0), 0.0, 63);
    assert_eq!(landing(), Some(129.0));
    level.world.remove_object(nearer).unwrap();
    assert_eq!(landing(), Some(201.0));
}
