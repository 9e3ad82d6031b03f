//! The closures that the navigator calls may call it back.
#![cfg(feature = "navigator")]

use std::sync::Arc;

use underfoot::*;

fn floor(from: f32, to: f32) -> Arc<Mesh> {
    let positions = [[from, 0.0, 0.0], [from, 0.0, 15.0], [to, 0.0, 15.0], [to, 0.0, 0.0]];
    Arc::new(Mesh::new(positions.into(), vec![[0, 1, 2], [0, 2, 3]], &MeshOptions::default()).unwrap())
}

#[test]
fn a_closure_may_bake_and_query() {
    let world = Arc::new(World::new(&WorldOptions::default()).unwrap());
    let navigator = Navigator::new(Arc::clone(&world), &NavigatorOptions::default()).unwrap();
    let agent = navigator.add_agent(&AgentOptions::default()).unwrap();
    let (start, options) = ([3.0, 0.0, 7.0], PathOptions::default());
    let mut floors = 0;
    let mut extend_floor = || {
        let from = floors as f32 * 15.0;
        world.add_object(floors, floor(from, from + 15.0), &Transform::IDENTITY, &ObjectOptions::default()).unwrap();
        floors += 1;
        navigator.wait(|_, _| {}).unwrap();
        let path = navigator.find_path(agent, start, [from + 10.0, 0.0, 7.0], &options, |_| {}).unwrap();
        assert_eq!(path.status, PathStatus::Complete);
    };
    extend_floor();
    navigator.for_each_triangle(agent, None, |_| extend_floor()).unwrap();
    let mut corners = Vec::new();
    let visit = |corner: PathCorner| {
        corners.push(corner.position[0]);
        extend_floor();
    };
    navigator.find_path(agent, start, [9.0, 0.0, 7.0], &options, visit).unwrap();
    assert_eq!(corners, [3.0, 9.0]);
    assert!(floors > 3);
}
