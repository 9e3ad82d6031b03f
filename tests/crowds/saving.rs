//! Saving and restoring a crowd.

use underfoot::*;

use crate::planning::town;
use crate::properties::Game;
use crate::scene::*;

fn read(crowd: &Crowd, count: usize) -> Vec<Walker> {
    (0..count as u64).map(|id| crowd.walker(id).unwrap()).collect()
}

/// Restores the scene's crowd into another, and runs both. They must stay alike to the last bit.
fn check_twin(scene: &mut Scene, twin: &Crowd, updates: usize) {
    let saved = scene.crowd.save().unwrap();
    twin.restore(&saved).unwrap();
    assert!(twin.save().unwrap() == saved);
    for _ in 0..updates {
        scene.update();
        twin.update(scene.setting.rate.recip()).unwrap();
        assert_eq!(read(twin, scene.members.len()), read(&scene.crowd, scene.members.len()));
    }
    assert!(twin.save().unwrap() == scene.crowd.save().unwrap());
}

#[test]
fn a_restored_crowd_does_what_the_saved_one_did() {
    for seed in 0..6 {
        let mut game = Game::new(seed);
        let twin = Crowd::new(game.scene.navigator.clone(), &Default::default()).unwrap();
        let updates = (0.4 * game.scene.setting.rate) as usize;
        for _ in 0..40 {
            game.meddle();
            check_twin(&mut game.scene, &twin, updates);
        }
    }
}

#[test]
fn searches_that_are_under_way_are_restored_and_saving_changes_nothing() {
    let mut scene = town(3);
    let options = changed(|options: &mut CrowdOptions| options.planning_budget = Some(300));
    let [twin, unsaved] = [(); 2].map(|()| Crowd::new(scene.navigator.clone(), &options).unwrap());
    scene.crowd = Crowd::new(scene.navigator.clone(), &options).unwrap();
    for id in 0..40 {
        let ends = [at(-78.0, id as f32 * 3.0 - 60.0), at(78.0, if id < 30 { 0.0 } else { id as f32 })];
        scene.send(ends[0], ends[1]);
        unsaved.add(id, PERSON, ends[0].into(), &Default::default()).unwrap();
        unsaved.set_target(id, ends[1].into()).unwrap();
    }
    let mut sizes = Vec::new();
    for _ in 0..30 {
        sizes.push(scene.crowd.save().unwrap().len());
        check_twin(&mut scene, &twin, 3);
        (0..3).for_each(|_| unsaved.update(scene.setting.rate.recip()).unwrap());
    }
    assert_eq!(read(&unsaved, 40), read(&scene.crowd, 40));
    assert!(sizes.windows(2).any(|pair| pair[0] > pair[1] + 5000), "no search was under way: {sizes:?}");
}

#[test]
fn damaged_bytes_are_refused_and_change_nothing() {
    let mut game = Game::new(1);
    game.scene.run(2.0, |_| {});
    let (crowd, saved) = (&game.scene.crowd, game.scene.crowd.save().unwrap());
    for place in (0..saved.len()).step_by(97) {
        let mut damaged = saved.clone();
        damaged[place] ^= 4;
        for bytes in [&damaged[..], &saved[..place]] {
            assert_eq!(crowd.restore(bytes).unwrap_err().kind(), ErrorKind::Parse);
        }
    }
    assert!(crowd.save().unwrap() == saved);
    let stranger = Crowd::new(Scene::new(PLAIN).navigator, &Default::default()).unwrap();
    assert_eq!(stranger.restore(&saved).unwrap_err().kind(), ErrorKind::NotFound);
}

const STORED: &[u8] = include_bytes!("../formats/crowd-1.ufcrowd");

/// An empty crowd on the level of the stored one.
fn crowd_for_stored() -> Crowd {
    let options = changed(|options: &mut NavigatorOptions| options.max_search_nodes = 256);
    let level = Navigator::load(include_bytes!("../formats/crowd-1.ufnav"), Some(&options)).unwrap();
    Crowd::new(level.into(), &Default::default()).unwrap()
}

/// Its walkers 0 to 11 are bound for (10, id - 5.5), over a link, round a box and past a guard.
#[test]
fn the_stored_crowd_opens_and_walks_on() {
    let crowd = crowd_for_stored();
    crowd.restore(STORED).unwrap();
    let stats = crowd.stats().unwrap();
    assert_eq!((stats.walkers, stats.bodies), (13, 2));
    assert!(read(&crowd, 12).iter().any(|walker| walker.link == Some(1)));
    (0..600).for_each(|_| crowd.update(0.1).unwrap());
    for (id, walker) in read(&crowd, 12).into_iter().enumerate() {
        let is_there = at(10.0, id as f32 - 5.5).distance(walker.position.into()) < 0.4;
        assert!(is_there && walker.state == WalkerState::Arrived, "{id}: {walker:?}");
    }
}

#[test]
fn forged_bytes_are_refused_or_safe_to_update() {
    let (crowd, mut random, mut taken) = (crowd_for_stored(), fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let (mut bytes, end) = (STORED.to_vec(), STORED.len() - 8);
        for _ in 0..random.usize(1..4) {
            bytes[random.usize(24..end)] = [0, 1, 2, 0x7f, 0xff, random.u8(..)][random.usize(..6)];
        }
        let checksum = twox_hash::XxHash3_64::oneshot(&bytes[..end]);
        bytes[end..].copy_from_slice(&checksum.to_le_bytes());
        match crowd.restore(&bytes) {
            Ok(()) => {
                taken += 1;
                (0..3).for_each(|_| crowd.update(0.1).unwrap());
                crowd.save().unwrap();
            }
            Err(error) => assert!(matches!(error.kind(), ErrorKind::Parse | ErrorKind::NotFound), "{error}"),
        }
    }
    assert!((300..2900).contains(&taken), "{taken}");
}
