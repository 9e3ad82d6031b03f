use glam::{DVec3, Vec3};
use underfoot::{Crowd, CrowdBody, CrowdOptions, Walker, WalkerOptions, WalkerState};

use crate::harbour::{FRAME, Harbour, QUAY, SHIP, at, movable};

pub fn crowd_in(harbour: &Harbour) -> Crowd {
    Crowd::new(harbour.navigator.clone(), &Default::default()).unwrap()
}

pub fn step(crowd: &Crowd) {
    crowd.update(FRAME as f32).unwrap();
}

pub fn stay(harbour: &Harbour, crowd: &Crowd, frames: u32) {
    for _ in 0..frames {
        harbour.frame();
        step(crowd);
    }
}

pub fn sail(harbour: &mut Harbour, crowd: &Crowd, frames: impl Iterator<Item = u32>) {
    for frame in frames {
        harbour.sail(frame..frame + 1);
        step(crowd);
    }
}

pub fn ground(walker: Walker) -> Option<u64> {
    walker.ground.map(|(object, _)| object)
}

#[track_caller]
pub fn assert_arrived(crowd: &Crowd, id: u64, target: [f32; 3]) {
    let walker = crowd.walker(id).unwrap();
    assert!(
        walker.state == WalkerState::Arrived && Vec3::from(walker.position).distance(target.into()) < 0.2,
        "{id}: {walker:?}, {target:?}"
    );
}

#[test]
fn walkers_and_their_targets_go_with_a_ship_whatever_the_order_of_a_frame() {
    for (site, order) in Harbour::sites().into_iter().flat_map(|site| [0, 1, 2].map(|order| (site, order))) {
        let mut harbour = Harbour::new(site);
        let crowd = crowd_in(&harbour);
        let places = [[-12.0, 0.0, 4.0], [-12.0, 0.0, 0.0], [12.0, 0.0, 1.0], [13.0, 0.0, -3.5]];
        (0..3).for_each(|id| crowd.add(id, 0, harbour.on_ship(places[id as usize]), &Default::default()).unwrap());
        crowd.set_target(1, harbour.on_ship([10.0, 0.0, -2.0])).unwrap();
        let mut last = [0, 1, 2].map(|id| DVec3::from(places[id]));
        for frame in 1..800 {
            harbour.put_ship(Harbour::course(frame));
            match order {
                0 => harbour.frame(),
                1 => harbour.wait(),
                _ => {}
            }
            if frame == 150 {
                crowd.set_target(2, harbour.on_ship([-9.0, 0.0, 2.0])).unwrap();
                crowd.add(3, 0, harbour.on_ship(places[3]), &Default::default()).unwrap();
            }
            if frame % 100 == 30 {
                harbour.shift();
            }
            step(&crowd);
            if order == 2 {
                harbour.frame();
            }
            for (id, last) in (0..).zip(&mut last) {
                let walker = crowd.walker(id).unwrap();
                let local = harbour.in_ship(walker.position);
                let stride = local - std::mem::replace(last, local);
                assert!(
                    ground(walker) == Some(SHIP) && stride.length() < 0.08,
                    "{order}, {frame}, {id}: {stride} {walker:?}"
                );
                let velocity =
                    harbour.in_ship((Vec3::from(walker.position) + Vec3::from(walker.velocity)).into()) - local;
                assert!(
                    frame < 20 || velocity.distance(stride / FRAME) < 0.3,
                    "{order}, {frame}, {id}: {velocity} {stride}"
                );
            }
        }
        assert_arrived(&crowd, 1, harbour.on_ship([10.0, 0.0, -2.0]));
        assert_arrived(&crowd, 2, harbour.on_ship([-9.0, 0.0, 2.0]));
        for id in [0, 3] {
            assert!(harbour.in_ship(crowd.walker(id).unwrap().position).distance(places[id as usize].into()) < 0.02);
        }
    }
}

#[test]
fn nobody_walks_into_the_sea_and_all_cross_when_the_ship_is_back() {
    for site in Harbour::sites() {
        let mut harbour = Harbour::new(site);
        let crowd = crowd_in(&harbour);
        let mut targets = Vec::new();
        for id in 0..12 {
            let (side, lane) = (if id % 2 == 0 { -1.0 } else { 1.0 }, f64::from(id % 4) * 2.0 - 3.0);
            let distance = 2.0 + 1.5 * f64::from(id / 4);
            crowd.add(id as u64, 0, harbour.point([-15.0 + side * distance, 0.0, lane]), &Default::default()).unwrap();
            targets.push(harbour.point([-15.0 - side * (12.0 - distance), 0.0, lane]));
            crowd.set_target(id as u64, targets[id as usize]).unwrap();
        }
        stay(&harbour, &crowd, 50);
        for (count, frame) in (1..200).chain((0..200).rev()).enumerate() {
            harbour.put_ship(Harbour::course(frame));
            // The quay's tiles are two seconds late.
            if count < 120 {
                harbour.navigator.update().unwrap()
            } else {
                harbour.frame()
            }
            step(&crowd);
            for id in 0..12 {
                let walker = crowd.walker(id).unwrap();
                assert!(
                    matches!(ground(walker), Some(QUAY | SHIP)),
                    "{count}, {id}: {}",
                    harbour.in_scene(walker.position)
                );
            }
        }
        let states: Vec<WalkerState> = (0..12).map(|id| crowd.walker(id).unwrap().state).collect();
        assert!(states.iter().filter(|&&state| state == WalkerState::NoWay).count() >= 4, "{states:?}");
        let targets: Vec<DVec3> = targets.into_iter().map(|target| harbour.in_scene(target)).collect();
        harbour.shift();
        stay(&harbour, &crowd, 600);
        for (id, target) in (0..).zip(targets) {
            // Those who pass may push one that has arrived by up to its radius.
            let walker = crowd.walker(id).unwrap();
            assert!(walker.state == WalkerState::Arrived && harbour.in_scene(walker.position).distance(target) < 0.6);
        }
    }
}

#[test]
fn a_small_lift_takes_a_walker_from_the_floor_that_it_stands_on_to_another() {
    let mut harbour = Harbour::empty(Harbour::sites()[1]);
    harbour.add(QUAY, [30.0, 1.0, 30.0], at(0.0, 0.0, 0.0), &Default::default());
    harbour.add(10, [10.0, 0.5, 10.0], at(6.25, 20.0, 0.0), &Default::default());
    harbour.add(11, [10.0, 0.5, 10.0], at(6.25, 10.0, 0.0), &Default::default());
    harbour.add(SHIP, [2.5, 0.2, 2.5], at(0.0, 0.2, 0.0), &movable());
    harbour.wait();
    let crowd = crowd_in(&harbour);
    crowd.add(0, 0, harbour.point([-5.0, 0.0, 0.0]), &Default::default()).unwrap();
    crowd.set_target(0, harbour.point([0.0, 0.2, 0.0])).unwrap();
    stay(&harbour, &crowd, 200);
    for (from, to, exit) in [(0.2, 20.0, [6.0, 20.0, 2.0]), (20.0, 0.2, [-6.0, 0.0, 2.0])] {
        let mut jobs = 0;
        for frame in 1..=300 {
            harbour.put_ship(at(0.0, from + (to - from) * f64::from(frame) / 300.0, 0.0));
            stay(&harbour, &crowd, 1);
            assert_eq!(ground(crowd.walker(0).unwrap()), Some(SHIP), "{frame}");
            match frame {
                50 => jobs = harbour.jobs(),
                100 => crowd.set_target(0, harbour.point(exit)).unwrap(),
                250 => assert_eq!((harbour.jobs(), crowd.walker(0).unwrap().state), (jobs, WalkerState::NoWay)),
                _ => {}
            }
        }
        stay(&harbour, &crowd, 250);
        assert_arrived(&crowd, 0, harbour.point(exit));
        crowd.set_target(0, harbour.on_ship([0.0; 3])).unwrap();
        stay(&harbour, &crowd, 250);
    }
}

#[test]
fn a_crowd_that_does_not_feel_the_ship_goes_with_it_all_the_same() {
    let mut harbour = Harbour::new(Harbour::sites()[1]);
    let mut options = CrowdOptions::default();
    options.ground_layers = 2;
    let crowd = Crowd::new(harbour.navigator.clone(), &options).unwrap();
    crowd.add(0, 0, harbour.on_ship([9.0, 0.0, 1.0]), &Default::default()).unwrap();
    sail(&mut harbour, &crowd, 1..200);
    assert!(harbour.in_ship(crowd.walker(0).unwrap().position).distance([9.0, 0.0, 1.0].into()) < 0.03);
}

#[test]
fn bodies_teleports_velocities_and_hosts_own_moves_are_in_world_space_on_board() {
    let mut harbour = Harbour::new(Harbour::sites()[1]);
    let crowd = crowd_in(&harbour);
    let mut own = WalkerOptions::default();
    own.moved_by_host = true;
    for (id, options) in [(0, Default::default()), (1, Default::default()), (2, own)] {
        crowd.add(id, 0, harbour.point([-20.0 - 2.0 * id as f64, 0.0, 0.0]), &options).unwrap();
    }
    sail(&mut harbour, &crowd, 1..400);
    crowd.teleport(0, harbour.on_ship([4.0, 0.0, 0.0])).unwrap();
    crowd.set_target(0, harbour.on_ship([13.0, 0.0, 0.0])).unwrap();
    crowd.teleport(1, harbour.on_ship([-5.0, 0.0, 0.0])).unwrap();
    crowd
        .set_velocity(1, (Vec3::from(harbour.on_ship([-2.0, 0.0, 0.0])) - Vec3::from(harbour.on_ship([0.0; 3]))).into())
        .unwrap();
    for frame in 400..800 {
        harbour.sail(frame..frame + 1);
        crowd.set_body(0, &CrowdBody::new(harbour.on_ship([9.0, 0.0, 0.1]), [0.0; 3], 1.0, 2.0)).unwrap();
        crowd.set_positions(&[2], &[harbour.on_ship([-8.0, 0.0, 3.0])]).unwrap();
        step(&crowd);
        assert!(harbour.in_ship(crowd.walker(0).unwrap().position).distance([9.0, 0.0, 0.1].into()) > 1.5, "{frame}");
    }
    assert_arrived(&crowd, 0, harbour.on_ship([13.0, 0.0, 0.0]));
    assert!(harbour.in_ship(crowd.walker(1).unwrap().position).distance([-14.4, 0.0, 0.0].into()) < 0.3);
    assert_eq!((crowd.walker(2).unwrap().state, ground(crowd.walker(2).unwrap())), (WalkerState::Idle, Some(SHIP)));

    crowd.teleport(0, harbour.point([-30.0, 0.0, 5.0])).unwrap();
    crowd.set_positions(&[2], &[harbour.point([-25.0, 0.0, -5.0])]).unwrap();
    harbour.world.remove_object(SHIP).unwrap();
    stay(&harbour, &crowd, 3);
    assert_eq!([0, 2].map(|id| ground(crowd.walker(id).unwrap())), [Some(QUAY); 2]);
    assert_eq!([1, 2].map(|id| crowd.walker(id).unwrap().state), [WalkerState::OffNavmesh, WalkerState::Idle]);
}

#[test]
fn a_crowd_that_is_saved_at_sea_goes_on_bit_for_bit_and_opens_in_a_new_world() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    let crowd = crowd_in(&harbour);
    for id in 0..8 {
        let place = [-26.0 + 4.5 * id as f64, 0.0, 3.5];
        crowd.add(id, 0, harbour.point(place), &Default::default()).unwrap();
        crowd.set_target(id, harbour.point([-13.0 - place[0], 0.0, -3.5])).unwrap();
    }
    crowd.set_body(0, &CrowdBody::new([-6.0, 0.0, 0.0], [0.0; 3], 0.5, 2.0)).unwrap();
    sail(&mut harbour, &crowd, 1..60);
    let (saved, twin) = (crowd.save().unwrap(), crowd_in(&harbour));
    twin.restore(&saved).unwrap();

    let mut later = Harbour::new(Harbour::sites()[0]);
    later.put_ship(harbour.ship);
    later.wait();
    let loaded = crowd_in(&later);
    loaded.restore(&saved).unwrap();
    step(&loaded);
    for id in 0..8 {
        let [found, wanted] = [&loaded, &crowd].map(|crowd| crowd.walker(id).unwrap());
        assert!(ground(found) == ground(wanted) && Vec3::from(found.position).distance(wanted.position.into()) < 0.1);
    }
    for frame in (60..120).chain((0..120).rev()).chain([0; 100]) {
        sail(&mut harbour, &crowd, frame..frame + 1);
        step(&twin);
        (0..8).for_each(|id| assert_eq!(twin.walker(id), crowd.walker(id), "{frame}"));
    }
}

#[test]
fn walkers_stay_on_their_ground_through_any_mix_of_calls() {
    for seed in 0..6 {
        let (mut harbour, mut random) =
            (Harbour::new(Harbour::sites()[seed % 2]), fastrand::Rng::with_seed(seed as u64));
        let crowd = crowd_in(&harbour);
        let somewhere = |harbour: &Harbour, random: &mut fastrand::Rng| {
            let (x, z) = (4.0 + 9.0 * random.f64(), 8.0 * random.f64() - 4.0);
            [harbour.on_ship([x, 0.0, z]), harbour.on_ship([-x, 0.0, z]), harbour.point([-13.0 - x, 0.0, z])]
                [random.usize(..3)]
        };
        (0..8).for_each(|id| crowd.add(id, 0, somewhere(&harbour, &mut random), &Default::default()).unwrap());
        let (mut frame, mut pace) = (0_u32, 0);
        for turn in 0..1000 {
            pace = if random.u8(..40) == 0 { [-2, -2, 0, 1][random.usize(..4)] } else { pace };
            frame = frame.saturating_add_signed(pace);
            harbour.put_ship(Harbour::course(frame));
            if random.u8(..20) == 0 {
                harbour.wait()
            } else {
                harbour.navigator.update().unwrap()
            }
            harbour.navigator.run_job().unwrap();
            let (id, place) = (random.u64(..8), somewhere(&harbour, &mut random));
            match random.u8(..40) {
                0..6 => crowd.set_target(id, place).unwrap(),
                6 => crowd.teleport(id, place).unwrap(),
                7 => crowd.remove(id).and_then(|()| crowd.add(id, 0, place, &Default::default())).unwrap(),
                8 => crowd.set_velocity(id, [random.f32() * 6.0 - 3.0, 0.0, 0.0]).unwrap(),
                9 => crowd.restore(&crowd.save().unwrap()).unwrap(),
                10 => harbour.shift(),
                _ => {}
            }
            step(&crowd);
            for id in 0..8 {
                let walker = crowd.walker(id).unwrap();
                assert!(matches!(ground(walker), Some(QUAY | SHIP)), "{seed}, {turn}, {frame}, {id}: {walker:?}");
            }
        }
    }
}

#[test]
fn a_walker_crosses_by_a_gangway_in_a_world_of_inches() {
    const INCH: f32 = 0.0254;
    let mut options = underfoot::WorldOptions::default();
    options.metres_per_unit = INCH;
    let world = std::sync::Arc::new(underfoot::World::new(&options).unwrap());
    let navigator = std::sync::Arc::new(underfoot::Navigator::new(world.clone(), &Default::default()).unwrap());
    navigator.add_agent(&underfoot::AgentOptions::in_unit(INCH)).unwrap();
    let site = glam::DAffine3::from_scale(DVec3::splat(f64::from(INCH).recip()));
    let mut harbour = Harbour { world, navigator, site, ship: at(0.0, 0.0, 0.0) };
    harbour.add(QUAY, [20.0, 4.0, 30.0], at(-27.0, 0.0, 0.0), &Default::default());
    harbour.add(SHIP, [30.0, 3.0, 10.0], harbour.ship, &movable());
    harbour.add(10, [5.0, 0.1, 3.0], at(-16.0, 0.1, 0.0), &Default::default());
    harbour.world.attach_object(10, SHIP).unwrap();
    harbour.wait();
    let crowd = crowd_in(&harbour);
    let (ashore, aboard, on_gangway) = ([-22.0, 0.0, 5.0], [-8.0, 0.0, 3.0], [-16.0, 0.1, 0.0]);
    for (id, place) in [(0, ashore), (1, on_gangway)] {
        crowd.add(id, 0, harbour.point(place), &WalkerOptions::in_unit(INCH)).unwrap();
    }
    sail(&mut harbour, &crowd, 1..10);
    crowd.set_target(0, harbour.on_ship(aboard)).unwrap();
    sail(&mut harbour, &crowd, 10..250);
    assert!(harbour.in_ship(crowd.walker(1).unwrap().position).distance(on_gangway.into()) < 0.02);
    assert_eq!((crowd.walker(0).unwrap().state, ground(crowd.walker(0).unwrap())), (WalkerState::NoWay, Some(QUAY)));
    crowd.set_target(1, harbour.on_ship([5.0, 0.0, 0.0])).unwrap();
    sail(&mut harbour, &crowd, (0..250).rev());
    stay(&harbour, &crowd, 400);
    assert!(harbour.in_ship(crowd.walker(0).unwrap().position).distance(aboard.into()) < 0.2);
}

#[test]
fn walkers_board_a_ship_that_bobs_and_keep_their_feet_on_it() {
    for site in Harbour::sites() {
        let mut harbour = Harbour::new(site);
        let crowd = crowd_in(&harbour);
        harbour.bob(0..200);
        // The second target is past the navmesh's very edge.
        let targets = [[10.0, 0.0, 0.0], [12.0, 0.0, 5.0]];
        for (id, target) in (0..).zip(targets) {
            crowd.add(id, 0, harbour.point([-20.0, 0.0, 3.0 * id as f64]), &Default::default()).unwrap();
            crowd.set_target(id, harbour.point(target)).unwrap();
        }
        for frame in 200..1100 {
            harbour.bob(frame..frame + 1);
            step(&crowd);
            for (id, target) in (0..).zip(targets).filter(|_| frame > 900) {
                let walker = crowd.walker(id).unwrap();
                let local = harbour.in_ship(walker.position);
                let is_there = local.y.abs() < 0.01 && local.distance(target.into()) < 1.1;
                assert!(is_there && walker.state == WalkerState::Arrived, "{frame}: {walker:?}");
            }
        }
    }
}
