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
