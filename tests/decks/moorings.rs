use std::sync::Arc;

use glam::{DAffine3, Vec3};
use underfoot::{Navigator, NavmeshTriangle};

use crate::harbour::{CABIN, FRAME, Harbour, QUAY, SHIP, at, movable, transform};

fn can_board(harbour: &Harbour) -> bool {
    let (ashore, aboard) = (harbour.point([-25.0, 0.0, 0.0]), harbour.on_ship([10.0, 0.0, 0.0]));
    let (there, back) = (harbour.is_reachable(ashore, aboard), harbour.is_reachable(aboard, ashore));
    assert_eq!(there, back);
    there
}

/// The ordinary tiles, as a host's own Detour gets them.
fn tiles(navigator: &Navigator) -> Vec<Vec<u8>> {
    let tiles = (-4..8).flat_map(|x| (-3..3).map(move |y| underfoot::Tile { x, y }));
    tiles.map(|tile| navigator.tile_data(0, tile).unwrap()).collect()
}

#[test]
fn a_ship_joins_the_quay_when_it_rests_or_at_a_wait() {
    for site in Harbour::sites() {
        let mut harbour = Harbour::new(site);
        for waits in [false, true] {
            harbour.sail(0..60);
            for frame in (0..60).rev() {
                harbour.sail(frame..frame + 1);
                assert!(!can_board(&harbour));
            }
            if waits {
                harbour.wait()
            } else {
                harbour.frames(10)
            }
            assert!(can_board(&harbour) && harbour.under_way() == 0);
        }
    }
}

#[test]
fn a_shift_of_the_origin_neither_moves_a_deck_nor_bakes() {
    for site in Harbour::sites() {
        let mut harbour = Harbour::new(site);
        harbour.frames(2);
        let jobs = harbour.jobs();
        harbour.shift();
        harbour.world.update_object(SHIP, &harbour.world.object(SHIP).unwrap().0).unwrap();
        harbour.frame();
        assert!(can_board(&harbour) && (harbour.jobs(), harbour.under_way()) == (jobs, 0));

        harbour.sail(1..10);
        let jobs = harbour.jobs();
        for frame in (10..200).chain((10..200).rev()) {
            harbour.sail(frame..frame + 1);
            if frame % 7 == 0 {
                harbour.shift();
            }
            assert!(
                harbour.has_navmesh(harbour.on_ship([14.0, 0.0, 4.0]))
                    && !harbour.has_navmesh(harbour.on_ship([0.0; 3]))
            );
            let cabin = harbour.world.object(CABIN).unwrap().0.rows.map(|row| row[3]);
            assert!(harbour.in_ship(cabin).distance([0.0, 2.5, 0.0].into()) < 1e-3);
        }
        assert_eq!(harbour.jobs(), jobs);
        harbour.sail(0..1);
        harbour.frames(10);
        assert!(can_board(&harbour));
    }
}

#[test]
fn a_host_that_waits_in_every_frame_bakes_nothing_at_sea_and_still_saves_the_ship() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    let mut jobs = 0;
    for frame in 0..100 {
        harbour.put_ship(Harbour::course(frame));
        harbour.wait();
        jobs = if frame == 10 { harbour.jobs() } else { jobs };
        assert!(harbour.has_navmesh(harbour.on_ship([14.0, 0.0, 0.0])));
    }
    assert_eq!(harbour.jobs(), jobs);
    let loaded = Navigator::load(&harbour.navigator.save().unwrap(), None).unwrap();
    assert!(loaded.nearest_point(0, harbour.on_ship([14.0, 0.0, 0.0]), &Default::default()).is_ok());
}

#[test]
fn a_ship_that_creeps_or_moves_in_every_fifth_frame_stays_under_way() {
    for (speed, stride) in [(0.02, 1), (10.0, 5)] {
        let mut harbour = Harbour::new(Harbour::sites()[0]);
        let mut jobs = 0;
        for frame in 0..600 {
            harbour.put_ship(at(0.0, 0.0, speed * f64::from(frame / stride * stride) * FRAME));
            harbour.frame();
            jobs = if frame == 20 { harbour.jobs() } else { jobs };
        }
        assert_eq!((harbour.jobs(), harbour.under_way()), (jobs, 1));
    }
}

#[test]
fn a_ship_that_bobs_at_the_quay_is_moored_and_costs_no_bakes() {
    for site in Harbour::sites() {
        let mut harbour = Harbour::new(site);
        harbour.bob(0..200);
        let jobs = harbour.jobs();
        for frame in 200..500 {
            harbour.bob(frame..frame + 1);
            assert!(can_board(&harbour) && harbour.jobs() == jobs, "{frame}");
        }
        // What moves on board is still baked.
        let (before, after) = (harbour.on_ship([0.0, 0.0, 0.0]), harbour.on_ship([-7.0, 0.0, 0.0]));
        let has_floor = |harbour: &Harbour, point| {
            let nearest = harbour.navigator.nearest_point(0, point, &Default::default());
            nearest.is_ok_and(|(found, _)| Vec3::from(found).distance(point.into()) < 0.3)
        };
        assert!(!has_floor(&harbour, before) && has_floor(&harbour, after));
        harbour.world.update_object(CABIN, &transform(harbour.site * harbour.ship * at(-7.0, 2.5, 0.0))).unwrap();
        harbour.bob(500..505);
        assert!(has_floor(&harbour, before) && !has_floor(&harbour, after));
        // At rest, the tiles show exactly where it is.
        harbour.bob(505..540);
        harbour.frames(60);
        let fresh = Navigator::new(harbour.world.clone(), &Default::default()).unwrap();
        fresh.add_agent(&Default::default()).unwrap();
        let ours = harbour.navigator.nearest_point(0, before, &Default::default());
        fresh.wait(|_, _| {}).unwrap();
        assert_eq!(ours, fresh.nearest_point(0, before, &Default::default()));
        assert!(harbour.has_navmesh(harbour.on_ship([10.0, 0.0, 0.0])));
    }
}

#[test]
fn crates_turntables_and_drawbridges_are_baked_as_any_object_is() {
    let turn = |frame: f64| DAffine3::from_rotation_y(frame / 20.0);
    type Course<'a> = &'a dyn Fn(f64) -> DAffine3;
    let cases: [([f32; 3], Course<'_>); 5] = [
        ([2.0, 2.0, 2.0], &|frame| at(-25.0, 2.0, frame / 10.0)),
        ([6.0, 2.0, 6.0], &|frame| at(-25.0, 2.0, frame / 10.0)),
        ([6.0, 0.2, 6.0], &|frame| at(-25.0, 0.2, frame / 10.0)),
        ([10.0, 0.5, 10.0], &|frame| at(-10.0, 0.0, 0.0) * turn(frame)),
        ([10.0, 0.5, 4.0], &|frame| at(-15.0, 0.0, 0.0) * DAffine3::from_rotation_z(frame / 50.0) * at(5.0, 0.0, 0.0)),
    ];
    for (case, (size, pose)) in cases.into_iter().enumerate() {
        let [moved, placed] = [0.0, 35.0].map(|frame| {
            let harbour = Harbour::empty(Harbour::sites()[0]);
            harbour.add(QUAY, [20.0, 4.0, 30.0], at(-25.0, 0.0, 0.0), &Default::default());
            harbour.add(SHIP, size, pose(frame), &movable());
            harbour.wait();
            harbour
        });
        let mut moved = moved;
        for frame in 1..=35 {
            moved.put_ship(pose(frame.into()));
            moved.frame();
        }
        assert!(tiles(&moved.navigator) == tiles(&placed.navigator), "{case}");
    }
}

#[test]
fn a_wagon_on_open_ground_has_a_deck_and_is_in_the_way() {
    let mut harbour = Harbour::empty(Harbour::sites()[0]);
    harbour.add(QUAY, [200.0, 1.0, 30.0], at(0.0, 0.0, 0.0), &Default::default());
    harbour.add(SHIP, [20.0, 0.5, 3.0], at(0.0, 1.2, 0.0), &movable());
    harbour.wait();
    for frame in 1..60 {
        harbour.put_ship(at(f64::from(frame) / 2.0, 1.2, 0.0));
        harbour.navigator.update().unwrap();
        assert!(harbour.has_navmesh(harbour.on_ship([9.2, 0.0, 0.0])), "{frame}");
        harbour.frame();
        assert!(!harbour.has_navmesh(harbour.on_ship([5.0, -1.2, 0.0])), "{frame}");
    }
}

#[test]
fn a_deck_that_no_entry_point_leads_to_keeps_its_navmesh() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    harbour.navigator.set_entry_points(&[harbour.point([-25.0, 0.0, 0.0])]).unwrap();
    harbour.sail(0..100);
    for _ in 0..20 {
        harbour.frame();
        assert!(harbour.is_reachable(harbour.on_ship([-10.0, 0.0, 0.0]), harbour.on_ship([10.0, 0.0, 0.0])));
    }
    assert_eq!(harbour.under_way(), 0);
}

#[test]
fn a_ship_is_out_of_the_tiles_only_while_every_navigator_has_it_under_way() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    harbour.sail(0..100);
    let second = Arc::new(Navigator::new(harbour.world.clone(), &Default::default()).unwrap());
    second.add_agent(&Default::default()).unwrap();
    second.wait(|_, _| {}).unwrap();
    let is_in_tiles = |harbour: &Harbour| {
        let (mut count, tile) = (0, harbour.world.tile_at(harbour.on_ship([10.0, 0.0, 0.0])).unwrap());
        second.for_each_triangle(0, Some(tile), |_: NavmeshTriangle| count += 1).unwrap();
        count > 0
    };
    assert!(is_in_tiles(&harbour));
    for frame in 100..110 {
        harbour.sail(frame..frame + 1);
        second.wait(|_, _| {}).unwrap();
    }
    assert!(!is_in_tiles(&harbour));
    assert!(second.nearest_point(0, harbour.on_ship([10.0, 0.0, 0.0]), &Default::default()).is_ok());
}

#[test]
fn a_host_that_fetches_tile_meshes_finds_the_ship_in_them() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    harbour.sail(0..400);
    let tile = harbour.world.tile_at(harbour.on_ship([0.0; 3])).unwrap();
    assert!(harbour.world.tile_mesh(tile).unwrap().is_some());
    harbour.sail(400..540);
    let jobs = harbour.jobs();
    harbour.sail(540..560);
    assert_eq!(harbour.jobs(), jobs);
}

#[test]
fn workers_bake_a_ship_that_nobody_waits_for() {
    let mut harbour = Harbour::empty(Harbour::sites()[0]);
    let mut options = underfoot::NavigatorOptions::default();
    options.worker_threads = 1;
    harbour.navigator = Arc::new(Navigator::new(harbour.world.clone(), &options).unwrap());
    harbour.navigator.add_agent(&Default::default()).unwrap();
    harbour.add(SHIP, [30.0, 3.0, 10.0], at(0.0, 0.0, 0.0), &movable());
    let sets_sail = (0..20_000).any(|frame| {
        harbour.put_ship(Harbour::course(frame));
        harbour.navigator.update().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(1));
        harbour.under_way() == 1
    });
    assert!(sets_sail && harbour.has_navmesh(harbour.on_ship([14.0, 0.0, 4.0])));
}

#[test]
fn a_ship_that_sinks_under_way_leaves_its_cabin_in_the_tiles_and_no_deck() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    harbour.add(10, [8.0, 0.5, 8.0], at(0.0, 3.0, 0.0), &Default::default());
    harbour.world.attach_object(10, CABIN).unwrap();
    harbour.sail(0..100);
    harbour.world.remove_object(SHIP).unwrap();
    harbour.frame();
    assert!(!harbour.has_navmesh(harbour.on_ship([10.0, 0.0, 0.0])) && harbour.under_way() == 0);
    assert!(harbour.has_navmesh(harbour.on_ship([0.0, 3.0, 0.0])));

    harbour.world.clear().unwrap();
    harbour.add(SHIP, [30.0, 3.0, 10.0], at(0.0, 0.0, 0.0), &movable());
    harbour.sail(0..10);
    assert_eq!(harbour.under_way(), 1);
}

#[test]
fn entry_points_leave_out_a_movable_roof_that_has_never_travelled() {
    let harbour = Harbour::new(Harbour::sites()[0]);
    harbour.add(10, [8.0, 3.0, 8.0], at(-25.0, 3.0, 8.0), &movable());
    harbour.wait();
    let roof = harbour.point([-25.0, 3.0, 8.0]);
    assert!(harbour.has_navmesh(roof));
    harbour.navigator.set_entry_points(&[harbour.point([-25.0, 0.0, -8.0])]).unwrap();
    assert!(!harbour.has_navmesh(roof) && can_board(&harbour));
    assert_eq!(harbour.navigator.list_islands(0).unwrap().len(), 1);
}

#[test]
fn an_object_that_deforms_where_it_lies_is_not_baked_twice_and_can_still_sail() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    let deck_bakes = |harbour: &Harbour| harbour.navigator.stats().unwrap().deck_bakes;
    let (hull, one_bake) = (harbour.world.object(SHIP).unwrap().1, deck_bakes(&harbour));
    for frame in 1..=20_u8 {
        let sag = f32::from(frame) / 100.0;
        let positions: Vec<[f32; 3]> = hull.positions().iter().map(|&[x, y, z]| [x, y - sag, z]).collect();
        harbour.world.set_object_mesh(SHIP, Arc::new(hull.with_positions(&positions).unwrap())).unwrap();
        harbour.frame();
        assert!(can_board(&harbour));
    }
    assert!(one_bake > 0 && deck_bakes(&harbour) <= 2 * one_bake, "{} for {one_bake}", deck_bakes(&harbour));
    harbour.sail(1..10);
    assert_eq!(harbour.under_way(), 1);
}

#[test]
fn a_ship_at_rest_keeps_its_navmesh_past_the_active_tiles_and_loses_it_under_water() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    harbour.world.set_tile_rect(Some([underfoot::Tile { x: -2, y: -1 }, underfoot::Tile { x: 0, y: 0 }])).unwrap();
    for (pose, has_navmesh) in [(at(200.0, 0.0, 0.0), true), (at(0.0, -3.0, 0.0), false), (at(0.0, 0.0, 0.0), true)] {
        harbour.put_ship(pose);
        harbour.frames(40);
        assert_eq!((harbour.has_navmesh(harbour.on_ship([10.0, 0.0, 0.0])), harbour.under_way()), (has_navmesh, 0));
    }
}
