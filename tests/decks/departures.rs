//! What happens to those who are neither wholly ashore nor wholly aboard when a deck leaves, and to what is on board.

use glam::{DVec3, Vec3};
use underfoot::{Crowd, CrowdBody, WalkerState};

use crate::harbour::{FRAME, Harbour, QUAY, SHIP, at, movable, transform};
use crate::walkers::{assert_arrived, crowd_in, ground, sail, stay, step};

/// A ship of 20 by 8 lies `gap` from a quay. The quay ends on a seam, and the ship a little past one of its own.
fn on_seams(gap: f64) -> Harbour {
    let mut harbour = Harbour::empty(Harbour::sites()[0]);
    harbour.ship = at(10.0 + gap, 0.0, 0.0);
    harbour.add(QUAY, [20.0, 2.0, 20.0], at(-10.0, 0.0, 0.0), &Default::default());
    harbour.add(SHIP, [20.0, 2.0, 8.0], harbour.ship, &movable());
    harbour.wait();
    harbour
}

/// Sails straight out with a job in every `lag` frames. Walker 0 never goes further in a frame than it can walk or ride.
fn leave(harbour: &mut Harbour, crowd: &Crowd, lag: u32) {
    for frame in 1..240 {
        let before = Vec3::from(crowd.walker(0).unwrap().position);
        harbour.put_ship(at(5.0 * FRAME, 0.0, 0.0) * harbour.ship);
        harbour.navigator.update().unwrap();
        if frame % lag == 0 {
            harbour.navigator.run_job().unwrap();
        }
        step(crowd);
        let walker = crowd.walker(0).unwrap();
        assert!(before.distance(walker.position.into()) < 0.25, "{frame}: {before} {walker:?}");
    }
}

#[test]
fn one_who_is_boarding_ends_on_the_navmesh_of_the_quay_or_of_the_ship() {
    for (gap, lag) in [(0.0, 1), (0.0, 10), (2.0, 2), (2.0, 12)] {
        for delay in (20..110).step_by(5) {
            let mut harbour = on_seams(gap);
            if gap > 0.0 {
                harbour.navigator.add_link(1, [-1.0, 0.0, 0.0], [3.0, 0.0, 0.0], &Default::default()).unwrap();
            }
            let crowd = crowd_in(&harbour);
            crowd.add(0, 0, [-2.5, 0.0, 0.0], &Default::default()).unwrap();
            crowd.set_target(0, [12.0, 0.0, 0.0]).unwrap();
            stay(&harbour, &crowd, delay);
            leave(&mut harbour, &crowd, lag);
            let walker = crowd.walker(0).unwrap();
            assert!(
                matches!(
                    (ground(walker), walker.state),
                    (Some(QUAY), WalkerState::NoWay) | (Some(SHIP), WalkerState::Arrived)
                ),
                "{gap}, {lag}, {delay}: {walker:?}"
            );
        }
    }
}

#[test]
fn one_on_a_ladder_on_board_climbs_on() {
    let mut harbour = on_seams(0.0);
    harbour.add(7, [6.0, 0.2, 8.0], at(17.0, 4.0, 0.0), &Default::default());
    harbour.world.attach_object(7, SHIP).unwrap();
    harbour.navigator.add_link(1, [12.0, 0.0, 0.0], [15.0, 4.0, 0.0], &Default::default()).unwrap();
    harbour.wait();
    let crowd = crowd_in(&harbour);
    crowd.add(0, 0, [10.0, 0.0, 0.0], &Default::default()).unwrap();
    crowd.set_target(0, [18.0, 4.0, 0.0]).unwrap();
    stay(&harbour, &crowd, 75);
    assert!((0.1..0.9).contains(&crowd.walker(0).unwrap().link_progress));
    leave(&mut harbour, &crowd, 1);
    assert_arrived(&crowd, 0, harbour.on_ship([8.0, 4.0, 0.0]));
}

#[test]
fn walkers_at_sea_avoid_bodies_in_the_air_and_over_the_side() {
    for (site, (base, radius)) in Harbour::sites()
        .into_iter()
        .flat_map(|site| [([8.0, 1.0, 3.9], 0.5), ([8.0, 0.0, 5.2], 2.0)].map(|body| (site, body)))
    {
        let mut harbour = Harbour::new(site);
        let crowd = crowd_in(&harbour);
        crowd.add(0, 0, harbour.on_ship([3.5, 0.0, 4.0]), &Default::default()).unwrap();
        sail(&mut harbour, &crowd, 1..30);
        crowd.set_target(0, harbour.on_ship([13.0, 0.0, 4.0])).unwrap();
        for frame in 30..500 {
            harbour.put_ship(at(f64::from(frame) / 6.0, 0.0, 0.0));
            harbour.frame();
            crowd.set_body(0, &CrowdBody::new(harbour.on_ship(base), [0.0; 3], radius, 0.6)).unwrap();
            step(&crowd);
            let gap = (harbour.in_ship(crowd.walker(0).unwrap().position) - DVec3::from(base)).with_y(0.0).length();
            assert!(gap > f64::from(radius) + 0.55, "{frame}: {gap}");
        }
        assert_arrived(&crowd, 0, harbour.on_ship([13.0, 0.0, 4.0]));
    }
}

#[test]
fn a_platform_that_slides_on_board_carries_its_rider_and_its_target() {
    for site in Harbour::sites() {
        let mut harbour = Harbour::new(site);
        harbour.add(8, [3.0, 0.2, 3.0], at(5.0, 0.2, 0.0), &movable());
        harbour.world.attach_object(8, SHIP).unwrap();
        harbour.wait();
        let crowd = crowd_in(&harbour);
        crowd.add(0, 0, harbour.on_ship([5.0, 0.2, 0.0]), &Default::default()).unwrap();
        crowd.set_target(0, harbour.on_ship([5.0, 0.2, 0.0])).unwrap();
        sail(&mut harbour, &crowd, 1..60);
        for frame in 60..=300 {
            harbour.put_ship(Harbour::course(frame));
            let slid = at(5.0 + f64::from(frame - 60) / 40.0, 0.2, 0.0);
            harbour.world.update_object(8, &transform(harbour.site * harbour.ship * slid)).unwrap();
            stay(&harbour, &crowd, 1);
        }
        sail(&mut harbour, &crowd, 301..400);
        assert_arrived(&crowd, 0, harbour.on_ship([11.0, 0.2, 0.0]));
    }
}

#[test]
fn a_target_stays_with_the_object_that_it_is_on() {
    // A ramp of the quay's lies just over the ship.
    let mut harbour = on_seams(0.0);
    harbour.add(7, [3.0, 0.1, 3.0], at(0.0, 0.15, 0.0), &Default::default());
    harbour.wait();
    let crowd = crowd_in(&harbour);
    crowd.add(0, 0, [-4.0, 0.0, 0.0], &Default::default()).unwrap();
    crowd.set_target(0, [0.7, 0.15, 0.0]).unwrap();
    stay(&harbour, &crowd, 150);
    leave(&mut harbour, &crowd, 1);
    assert_arrived(&crowd, 0, [0.7, 0.15, 0.0]);

    // A raft that is too small, and too near a floor, to be a deck.
    let mut harbour = Harbour::empty(Harbour::sites()[0]);
    harbour.add(QUAY, [60.0, 1.0, 20.0], at(10.0, -2.0, 0.0), &Default::default());
    harbour.add(SHIP, [3.0, 0.4, 3.0], at(0.0, 0.0, 0.0), &movable());
    harbour.wait();
    let crowd = crowd_in(&harbour);
    crowd.add(0, 0, [0.0; 3], &Default::default()).unwrap();
    crowd.set_target(0, [0.0; 3]).unwrap();
    leave(&mut harbour, &crowd, 1);
    stay(&harbour, &crowd, 100);
    assert_arrived(&crowd, 0, harbour.on_ship([0.0; 3]));
}

/// Walker 0 is on a ship at sea and bound for (10, -3.5) on it. Walker 1 is on the quay and bound for the ship.
const STORED: &[u8] = include_bytes!("../formats/crowd-2.ufcrowd");

#[test]
fn a_crowd_that_was_saved_at_sea_opens_before_the_ship_is_a_deck_and_without_the_ship() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    let crowd = crowd_in(&harbour);
    for (id, x) in [(0, -10.0), (1, -22.0)] {
        crowd.add(id, 0, [x, 0.0, 3.5], &Default::default()).unwrap();
        crowd.set_target(id, [10.0, 0.0, -3.5]).unwrap();
    }
    crowd.set_body(0, &CrowdBody::new([6.0, 0.0, 0.0], [0.0; 3], 0.5, 2.0)).unwrap();
    sail(&mut harbour, &crowd, 1..60);
    for saved in [&crowd.save().unwrap(), STORED] {
        for has_ship in [true, false] {
            let mut later = Harbour::unbaked(Harbour::sites()[0]);
            later.put_ship(harbour.ship);
            if !has_ship {
                later.world.remove_object(SHIP).unwrap();
            }
            let loaded = crowd_in(&later);
            loaded.restore(saved).unwrap();
            let stats = loaded.stats().unwrap();
            assert_eq!((stats.walkers, stats.bodies), (2, 1));
            stay(&later, &loaded, 30);
            if has_ship {
                sail(&mut later, &loaded, 60..600);
                assert_arrived(&loaded, 0, later.on_ship([10.0, 0.0, -3.5]));
                assert_eq!(loaded.walker(1).unwrap().state, WalkerState::NoWay);
            } else {
                let walker = loaded.walker(0).unwrap();
                assert!(Vec3::from(walker.position).distance(crowd.walker(0).unwrap().position.into()) < 0.01);
                assert_eq!(walker.state, WalkerState::OffNavmesh);
            }
        }
    }
}
