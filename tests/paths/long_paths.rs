//! Paths that one search cannot hold, and that are found a section at a time.

use fastrand::Rng;
use glam::vec3;
use underfoot::{PathOptions, PathStatus};

use crate::level::{Level, at, with};
use crate::towns::{add_town, between};

#[test]
fn a_path_crosses_four_kilometres_on_the_defaults() {
    let (level, mut rng) = (Level::new(), Rng::with_seed(1));
    level.slope([0.0, 4100.0], [1.0, 37.0], [0.0; 2], 1);
    level.slope([0.0, 4100.0], [2.0, 5.0], [0.0; 2], 2);
    // Walls from alternate sides leave no straight way, and posts stand between them.
    for index in 1..100 {
        let x = index as f32 * 41.0;
        level.wall([x, x + 0.5], if index % 2 == 0 { [0.0, 25.0] } else { [13.0, 38.0] }, 3.0);
        (0..4).for_each(|_| {
            _ = level.block(
                at(x + between(&mut rng, 4.0, 37.0), between(&mut rng, 8.0, 34.0)),
                vec3(2.0, 3.0, 2.0),
                0.4,
                0,
            )
        });
    }
    let with_a_road = with(|options: &mut PathOptions| options.area_costs[2] = 0.3);
    for (options, longest) in [(PathOptions::default(), 4400.0), (with_a_road, 7000.0)] {
        let route = level.bake().route_with(at(5.0, 20.0), at(4095.0, 20.0), &options);
        assert!(
            route.status == PathStatus::Complete && route.length() < longest,
            "{:?} {}",
            route.status,
            route.length()
        );
        level.assert_legs_are_clear(&route, &options);
    }
}

#[test]
fn sections_add_up_to_nearly_the_path_that_one_search_finds() {
    let (level, mut rng) = (Level::new(), Rng::with_seed(2));
    add_town(&level, &mut rng, 420.0, 600);
    // The wall comes later, so that no landmarks know of it.
    level.bake().wall([209.0, 211.0], [-1.0, 390.0], 3.0);
    level.bake();
    let budget =
        |nodes| with(|options: &mut PathOptions| (options.max_nodes, options.search_radius) = (Some(nodes), Some(9.0)));
    let mut ratios: Vec<f32> = Vec::new();
    for _ in 0..30 {
        let [start, end] = [10.0, 230.0].map(|x| at(x + between(&mut rng, 0.0, 180.0), between(&mut rng, 10.0, 150.0)));
        // The wall makes a search flood a few thousand polygons.
        let (whole, sectioned) =
            (level.route_with(start, end, &budget(16_384)), level.route_with(start, end, &budget(2500)));
        assert_eq!(sectioned.status, whole.status);
        level.assert_legs_are_clear(&sectioned, &PathOptions::default());
        ratios.extend((sectioned.points != whole.points).then_some(sectioned.length() / whole.length()));
    }
    println!("{ratios:?}");
    assert!(ratios.len() > 10 && ratios.iter().all(|&ratio| ratio < 1.02), "{ratios:?}");
}
