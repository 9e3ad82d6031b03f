use underfoot::{Crowd, ErrorKind, PathOptions, PathRequest, PathStatus, Tile, WalkerOptions, WalkerState};

use crate::harbour::{Harbour, at};

#[test]
fn a_path_skips_the_via_points_that_it_cannot_reach_if_it_may() {
    let harbour = Harbour::empty(Harbour::sites()[0]);
    harbour.add(1, [40.0, 1.0, 40.0], at(0.0, 0.0, 0.0), &Default::default());
    harbour.add(2, [10.0, 1.0, 10.0], at(40.0, 0.0, 0.0), &Default::default());
    harbour.wait();
    let (island, void, corner) = ([40.0, 0.0, 0.0], [0.0, 0.0, 90.0], [10.0, 0.0, 10.0]);
    let find = |via: &[[f32; 3]], skips: bool| {
        let (mut options, mut found) = (PathOptions::default(), None);
        options.skip_unreachable_via = skips;
        let request = PathRequest::new([0.0, 0.0, 10.0], via, [10.0, 0.0, 0.0]);
        let keep =
            |path: underfoot::FoundPath<'_>| found = Some((path.status, path.via_reached, path.length().round()));
        harbour.navigator.find_paths(0, &[request], &options, keep).unwrap();
        found.unwrap()
    };
    assert_eq!(find(&[island, corner, void], true), (PathStatus::Complete, 1, 20.0));
    assert_eq!(find(&[void, island], true), (PathStatus::Complete, 0, 14.0));
    assert_eq!(find(&[island, corner], false).0, PathStatus::Partial);
    assert_eq!(find(&[corner, void], false), (PathStatus::ViaOffNavmesh, 1, 10.0));
}

#[test]
fn a_walker_goes_on_as_tiles_come_to_a_target_past_them() {
    let harbour = Harbour::empty(Harbour::sites()[0]);
    let stretch = |id: u64| {
        let x = 100.0 * id as f64;
        harbour.add(id, [100.0, 1.0, 60.0], at(x, 0.0, 0.0), &Default::default());
        harbour.add(id + 100, [1.0, 3.0, 40.0], at(x + 20.0, 3.0, 0.0), &Default::default());
    };
    let activate = |x: f32| {
        let Tile { x, .. } = harbour.world.tile_at([x, 0.0, 0.0]).unwrap();
        harbour.world.set_tile_rect(Some([Tile { x: x - 2, y: -2 }, Tile { x: x + 2, y: 1 }])).unwrap();
    };
    (0..3).for_each(stretch);
    activate(0.0);
    harbour.wait();
    let (crowd, mut options) =
        (Crowd::new(harbour.navigator.clone(), &Default::default()).unwrap(), WalkerOptions::default());
    options.speed = 8.0;
    crowd.add(0, 0, [0.0; 3], &options).unwrap();
    assert_eq!(crowd.set_target(0, [5.0, 50.0, 0.0]).unwrap_err().kind(), ErrorKind::NotFound);
    // The world does not even hold that land yet.
    crowd.set_target(0, [400.0, 0.0, 5.0]).unwrap();
    (0..400).for_each(|_| crowd.update(0.05).unwrap());
    let walker = crowd.walker(0).unwrap();
    assert!(walker.state == WalkerState::NoWay && (walker.position[0] - 57.6).abs() < 0.7, "{walker:?}");

    (3..5).for_each(stretch);
    let mut stops = 0;
    for _ in 0..1200 {
        activate(crowd.walker(0).unwrap().position[0]);
        harbour.frame();
        crowd.update(0.05).unwrap();
        stops += u32::from(crowd.walker(0).unwrap().state == WalkerState::NoWay);
    }
    let walker = crowd.walker(0).unwrap();
    assert!(
        walker.state == WalkerState::Arrived && (walker.position[0] - 400.0).abs() < 0.2 && stops <= 1,
        "{stops} {walker:?}"
    );
}

#[test]
fn a_target_in_the_void_is_refused_where_every_tile_is_active() {
    let harbour = Harbour::new(Harbour::sites()[0]);
    let crowd = Crowd::new(harbour.navigator.clone(), &Default::default()).unwrap();
    crowd.add(0, 0, [-20.0, 0.0, 0.0], &Default::default()).unwrap();
    assert_eq!(crowd.set_target(0, [900.0, 0.0, 0.0]).unwrap_err().kind(), ErrorKind::NotFound);
    // Land that has been added and not yet baked will do.
    harbour.add(20, [10.0, 1.0, 10.0], at(900.0, 0.0, 0.0), &Default::default());
    assert_eq!(crowd.set_target(0, [900.0, 0.0, 0.0]), Ok(()));
}
