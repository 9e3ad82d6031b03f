//! Any bytes as a saved navmesh, whose tiles go through the same checks as those from a store. What loads must be safe
//! to query, and must save and load again.
#![no_main]

use underfoot::{Navigator, NavigatorOptions, NavmeshTriangle, PathOptions};
use underfoot_fuzz::accepted;
use underfoot_fuzz::saved::{loaded, resealed};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut options = NavigatorOptions::default();
    options.max_search_nodes = if bytes.len().is_multiple_of(2) { 16 } else { 256 };
    let Some(navigator) = loaded(Navigator::load(&resealed(bytes), Some(&options))) else { return };
    let saved: Vec<u8> = navigator.save().unwrap();
    assert!(Navigator::load(&saved, Some(&options)).unwrap().save().unwrap() == saved);

    let mut costly = PathOptions::default();
    (costly.area_costs[9], costly.area_costs[61]) = (4.0, 2.0);
    for agent in 0..2 {
        let mut triangles: Vec<NavmeshTriangle> = Vec::new();
        accepted(navigator.for_each_triangle(agent, None, |triangle| triangles.push(triangle)));
        let pairs = triangles.iter().zip(triangles.iter().rev()).step_by(triangles.len() / 6 + 1);
        for (index, (from, to)) in pairs.enumerate() {
            let middle = |[a, b, c]: [[f32; 3]; 3]| [0, 1, 2].map(|axis| (a[axis] + b[axis] + c[axis]) / 3.0);
            let (start, end) = (middle(from.corners), to.corners[index % 3]);
            let rules: &PathOptions = if index % 2 == 0 { &costly } else { &PathOptions::default() };
            accepted(navigator.find_path(agent, start, end, rules, |_| {}));
            accepted(navigator.move_along(agent, start, end, rules));
            accepted(navigator.nearest_wall(agent, start, 8.0, rules));
            accepted(navigator.raycast(agent, start, end, rules));
            accepted(navigator.random_point(agent, start, 8.0, 1, rules));
            accepted(navigator.tile_data(agent, from.tile));
        }
        accepted(navigator.detour_params(agent));
    }
    accepted(navigator.set_link_enabled(5, false));
});
