use underfoot::{PathOptions, PathRequest, PathStatus};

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
