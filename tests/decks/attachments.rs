use glam::{DAffine3, Vec3};
use underfoot::{EditBatch, ErrorKind, Hit, WaterOptions};

use crate::harbour::{CABIN, Harbour, SHIP, at, movable, transform};

#[track_caller]
fn assert_at(harbour: &Harbour, id: u64, pose: DAffine3) {
    let (found, wanted) = (harbour.world.object(id).unwrap().0, transform(harbour.site * pose));
    let mut entries = found.rows.as_flattened().iter().zip(wanted.rows.as_flattened());
    assert!(entries.all(|(found, wanted)| (found - wanted).abs() < 2e-3), "{found:?} is not {wanted:?}");
}

#[test]
fn a_chain_of_objects_follows_every_kind_of_move_and_does_not_drift() {
    for site in Harbour::sites() {
        let harbour = Harbour::new(site);
        harbour.add(10, [1.0; 3], at(1.0, 3.5, 0.0), &Default::default());
        harbour.world.attach_object(10, CABIN).unwrap();
        for frame in 0..3000 {
            let (pose, mut batch) = (transform(harbour.site * Harbour::course(frame)), EditBatch::default());
            batch.update_object(SHIP, &pose);
            match frame % 3 {
                0 => harbour.world.update_object(SHIP, &pose).unwrap(),
                1 => harbour.world.update_objects(&[SHIP], &[pose]).unwrap(),
                _ => harbour.world.apply(&batch).unwrap(),
            }
            assert_at(&harbour, 10, Harbour::course(frame) * at(1.0, 3.5, 0.0));
        }
        let top = harbour.point(Harbour::course(2999).transform_point3([1.0, 3.5, 0.0].into()).into());
        let mut hit = [Hit::MISS];
        harbour.world.clamp(&[top], 1.0, 1.0, &Default::default(), &mut hit).unwrap();
        assert!(hit[0].object == 10 && Vec3::from(hit[0].position).distance(top.into()) < 0.01, "{hit:?}");
    }
}

#[test]
fn a_child_keeps_the_place_that_it_is_moved_to_until_it_is_cut_loose() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    let poses = [at(105.0, 2.5, 0.0), at(100.0, 0.0, 0.0)].map(transform);
    harbour.world.update_objects(&[CABIN, SHIP], &poses).unwrap();
    harbour.put_ship(at(200.0, 0.0, 0.0));
    assert_at(&harbour, CABIN, at(205.0, 2.5, 0.0));
    harbour.world.detach_object(CABIN).unwrap();
    harbour.put_ship(at(201.0, 0.0, 0.0));
    assert_at(&harbour, CABIN, at(205.0, 2.5, 0.0));

    harbour.world.attach_object(CABIN, SHIP).unwrap();
    harbour.world.remove_object(SHIP).unwrap();
    harbour.add(SHIP, [1.0; 3], at(0.0, 0.0, 0.0), &movable());
    harbour.put_ship(at(50.0, 0.0, 0.0));
    assert_at(&harbour, CABIN, at(205.0, 2.5, 0.0));
}

#[test]
fn a_bad_attachment_is_refused_and_changes_nothing() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    harbour.world.add_water(20, &WaterOptions::default()).unwrap();
    let refusal = |id, parent| harbour.world.attach_object(id, parent).unwrap_err().kind();
    assert_eq!([refusal(CABIN, 99), refusal(99, SHIP)], [ErrorKind::NotFound; 2]);
    let invalid = [refusal(SHIP, CABIN), refusal(CABIN, CABIN), refusal(CABIN, 20), refusal(20, SHIP)];
    assert_eq!(invalid, [ErrorKind::InvalidArgument; 4]);
    harbour.put_ship(at(7.0, 0.0, 0.0));
    assert_at(&harbour, CABIN, at(7.0, 2.5, 0.0));
}

#[test]
fn a_move_in_the_middle_of_a_chain_takes_along_only_what_hangs_from_it() {
    let mut harbour = Harbour::new(Harbour::sites()[0]);
    for (id, parent) in [(10, CABIN), (11, 10), (12, SHIP)] {
        harbour.add(id, [1.0; 3], at(id as f64, 1.0, 0.0), &Default::default());
        harbour.world.attach_object(id, parent).unwrap();
    }
    harbour.world.update_object(CABIN, &transform(at(0.0, 2.5, 1.0))).unwrap();
    harbour.put_ship(at(100.0, 0.0, 0.0));
    for (id, z) in [(10, 1.0), (11, 1.0), (12, 0.0)] {
        assert_at(&harbour, id, at(100.0 + id as f64, 1.0, z));
    }
}
