use glam::{DAffine3, DVec3, Vec3};
use underfoot::{AgentOptions, PathCorner, PathOptions, PathStatus, UpAxis};

use crate::harbour::{Harbour, SHIP, at, movable, transform};

fn path(harbour: &Harbour, start: [f32; 3], end: [f32; 3]) -> (PathStatus, Vec<PathCorner>) {
    let mut corners = Vec::new();
    let summary = harbour.navigator.find_path(0, start, end, &Default::default(), |corner| corners.push(corner));
    (summary.unwrap().status, corners)
}

#[test]
fn every_query_works_on_a_ship_that_sails_turns_and_rolls_with_no_jobs() {
    for site in Harbour::sites() {
        let (mut harbour, options) = (Harbour::new(site), PathOptions::default());
        harbour.sail(0..5);
        let jobs = harbour.jobs();
        for frame in 5..500 {
            // Queries see the new pose even before the navigator's update.
            harbour.put_ship(Harbour::course(frame));
            let (navigator, [stern, bow]) = (&harbour.navigator, [-10.0, 10.0].map(|x| harbour.on_ship([x, 0.0, 0.0])));
            let is_at = |point: [f32; 3], wanted: [f64; 3], within: f64| {
                harbour.in_ship(point).distance(wanted.into()) < within
            };

            let (status, corners) = path(&harbour, stern, bow);
            let local: Vec<DVec3> = corners.iter().map(|corner| harbour.in_ship(corner.position)).collect();
            let length: f64 = local.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
            // Round a cabin of 4 by 4, at a radius of 0.6.
            assert!(status == PathStatus::Complete && (20.7..21.1).contains(&length), "{frame}: {local:?}");
            assert!(
                local.iter().all(|corner| corner.y.abs() < 0.03) && is_at(corners[0].position, [-10.0, 0.0, 0.0], 0.03)
            );
            assert_eq!(navigator.check_path(0, &corners, &options), Ok(corners.len()), "{frame}");

            let (nearest, _) = navigator.nearest_point(0, harbour.on_ship([8.0, 0.5, 5.2]), &options).unwrap();
            assert!(is_at(nearest, [8.0, 0.0, 4.4], 0.2), "{frame}: {}", harbour.in_ship(nearest));
            let hit = navigator.raycast(0, stern, bow, &options).unwrap();
            let astern = Vec3::from(stern) - Vec3::from(bow);
            assert!(is_at(hit.position, [-2.6, 0.0, 0.0], 0.2) && astern.normalize().dot(hit.normal.into()) > 0.99);
            let slid = navigator.move_along(0, bow, harbour.on_ship([12.0, 0.0, 9.0]), &options).unwrap();
            assert!(is_at(slid.position, [12.0, 0.0, 4.4], 0.2));
            let wall = navigator.nearest_wall(0, harbour.on_ship([8.0, 0.0, 3.0]), 5.0, &options).unwrap().unwrap();
            assert!(is_at(wall.position, [8.0, 0.0, 4.4], 0.2));
            assert!(is_at(
                navigator.random_point(0, bow, 2.0, frame.into(), &options).unwrap(),
                [10.0, 0.0, 0.0],
                2.01
            ));
            harbour.frame();
        }
        assert_eq!((harbour.jobs(), harbour.under_way()), (jobs, 1));
        assert!(!harbour.has_navmesh(harbour.point([-10.0, 0.0, 0.0])));

        let mut area = 0.0;
        let draw = |triangle: underfoot::NavmeshTriangle| {
            let [a, b, c] = triangle.corners.map(|corner| harbour.in_ship(corner));
            area += if a.length() < 20.0 && a.y.abs() < 0.1 { (b - a).cross(c - a).y / 2.0 } else { 0.0 };
        };
        harbour.navigator.for_each_triangle(0, None, draw).unwrap();
        assert!((215.0..230.0).contains(&area), "{area}");
    }
}

#[test]
fn nothing_leads_between_the_shore_and_a_ship_from_the_update_after_it_leaves() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    let ashore = harbour.point([-16.0, 0.0, 0.0]);
    assert_eq!(path(&harbour, ashore, harbour.on_ship([-14.0, 0.0, 0.0])).0, PathStatus::Complete);
    for frame in 1..100 {
        harbour.put_ship(Harbour::course(frame));
        harbour.navigator.update().unwrap();
        let aboard = harbour.on_ship([-14.0, 0.0, 0.0]);
        for (start, end) in [(ashore, aboard), (aboard, ashore)] {
            assert!(
                path(&harbour, start, end).0 == PathStatus::Partial && !harbour.is_reachable(start, end),
                "{frame}"
            );
        }
        harbour.navigator.run_job().unwrap();
    }
}

#[test]
fn what_is_attached_changes_the_deck_under_way_and_only_when_it_moves_on_it() {
    for site in Harbour::sites() {
        let mut harbour = Harbour::new(site);
        harbour.sail(0..200);
        harbour.add(10, [0.2, 2.5, 10.0], harbour.ship * at(8.0, 2.5, 0.0), &movable());
        harbour.world.attach_object(10, SHIP).unwrap();
        let is_open = |harbour: &Harbour| {
            harbour.is_reachable(harbour.on_ship([5.0, 0.0, 0.0]), harbour.on_ship([12.0, 0.0, 0.0]))
        };
        harbour.sail(200..205);
        assert!(!is_open(&harbour));

        // A host with a scene graph sets the door's pose in every frame.
        let mut jobs = 0;
        for frame in 205..300 {
            harbour.put_ship(Harbour::course(frame));
            harbour.world.update_object(10, &transform(harbour.site * harbour.ship * at(8.0, 2.5, 4.0))).unwrap();
            harbour.frame();
            jobs = if frame == 206 { harbour.jobs() } else { jobs };
            assert!(is_open(&harbour));
        }
        assert_eq!(harbour.jobs(), jobs);

        let mut wide = AgentOptions::default();
        wide.radius = 2.0;
        let agent = harbour.navigator.add_agent(&wide).unwrap();
        harbour.sail(300..305);
        let (nearest, _) =
            harbour.navigator.nearest_point(agent, harbour.on_ship([-9.0, 0.0, 5.0]), &Default::default()).unwrap();
        assert!((harbour.in_ship(nearest).z - 3.0).abs() < 0.35);
    }
}

#[test]
fn a_ship_may_be_scaled_mirrored_and_modelled_on_its_side() {
    let mut harbour = Harbour::empty(Harbour::sites()[0]);
    let model =
        DAffine3::from_rotation_x(std::f64::consts::FRAC_PI_2) * DAffine3::from_scale([-0.01, 0.02, 0.01].into());
    let model = at(0.0, -1.0, 5.0) * model;
    harbour.add(SHIP, [3000.0, 500.0, 200.0], Harbour::course(170) * model, &movable());
    harbour.wait();
    for frame in 171..300 {
        harbour.ship = Harbour::course(frame);
        harbour.world.update_object(SHIP, &transform(harbour.ship * model)).unwrap();
        harbour.frame();
        assert!(harbour.has_navmesh(harbour.on_ship([13.0, 0.0, 4.0])) && harbour.under_way() == 1, "{frame}");
    }
}

#[test]
fn a_fresh_path_on_a_deck_is_clear_far_from_the_origin() {
    let mut harbour = Harbour::new((UpAxis::Y, at(20_000.0, 0.0, -9_600.0)));
    let options = PathOptions::default();
    harbour.sail(0..5);
    for frame in (5..400).step_by(4) {
        harbour.sail(frame..frame + 1);
        let (_, corners) = path(&harbour, harbour.on_ship([-10.0, 0.0, 0.3]), harbour.on_ship([10.0, 0.0, 0.5]));
        assert!(corners.len() > 2);
        assert_eq!(harbour.navigator.check_path(0, &corners, &options), Ok(corners.len()), "{frame}");
        for leg in corners.windows(2) {
            assert!(
                !harbour.navigator.raycast(0, leg[0].position, leg[1].position, &options).unwrap().blocked,
                "{frame}"
            );
        }
    }
}

#[test]
fn the_lists_hold_the_islands_and_drops_of_a_deck_under_way() {
    for site in Harbour::sites() {
        let (mut harbour, mut jumper) = (Harbour::new(site), AgentOptions::default());
        jumper.max_drop = 3.0;
        let agent = harbour.navigator.add_agent(&jumper).unwrap();
        harbour.wait();
        harbour.sail(0..200);
        let islands = harbour.navigator.list_islands(agent).unwrap();
        let [_quay, deck, roof] = islands[..] else { panic!("{islands:?}") };
        assert!((215.0..230.0).contains(&deck.surface) && deck.has_entry && roof.has_exit, "{islands:?}");
        assert!(harbour.in_ship(roof.position).distance([0.0, 2.5, 0.0].into()) < 2.0);
        let inside = Vec3::from(roof.position);
        assert!(inside.cmpge(roof.min.into()).all() && inside.cmple(roof.max.into()).all());
        let links = harbour.navigator.list_links(agent).unwrap();
        assert!(links.len() >= 4);
        for link in links {
            let [start, end] = [link.start[0], link.end[0]].map(|point| harbour.in_ship(point));
            assert!((start.y - 2.5).abs() < 0.05 && end.y.abs() < 0.05 && end.length() < 5.0, "{start} {end}");
        }
    }
}
