use std::sync::Arc;

use crate::navigator::jobs::{Jobs, REMOVALS_IN_A_ROW, Task};
use crate::{Mesh, Navigator, Tile, Transform, World, WorldOptions};

#[test]
fn a_newer_job_cannot_start_and_so_cannot_finish_before_an_older_one() {
    let (mut jobs, near, far) = (Jobs::default(), Tile { x: 0, y: 0 }, Tile { x: 9, y: 0 });
    jobs.push(near, Task::Bake);
    assert_eq!(jobs.start_next(), Some((near, Task::Bake)));
    jobs.push(near, Task::Bake);
    jobs.push(far, Task::Bake);
    assert_eq!(jobs.start_next(), Some((far, Task::Bake)));
    assert_eq!((jobs.start_next(), jobs.start(near)), (None, None));
    jobs.finish(near);
    assert_eq!(jobs.start_next(), Some((near, Task::Bake)));
}

#[test]
fn removals_go_first_until_their_tile_comes_back() {
    let (mut jobs, [near, middle, far]) = (Jobs::default(), [0, 5, 9].map(|x| Tile { x, y: 0 }));
    for (tile, task) in [(near, Task::Bake), (middle, Task::Remove), (far, Task::Remove), (middle, Task::Bake)] {
        jobs.push(tile, task);
    }
    let order: Vec<_> = std::iter::from_fn(|| jobs.start_next()).collect();
    assert_eq!(order, [(far, Task::Remove), (near, Task::Bake), (middle, Task::Bake)]);
}

#[test]
fn a_bake_gets_a_turn_among_many_removals() {
    let mut jobs = Jobs::default();
    (0..500).for_each(|x| jobs.push(Tile { x, y: 0 }, if x == 7 { Task::Bake } else { Task::Remove }));
    let turn = std::iter::from_fn(|| jobs.start_next()).position(|(_, task)| task == Task::Bake);
    assert_eq!(turn, Some(REMOVALS_IN_A_ROW as usize));
}

#[test]
fn updates_after_a_teleport_queue_every_tile_a_few_at_a_time_and_the_nearest_first() {
    let world = Arc::new(World::new(&WorldOptions { max_tiles: 16_384, ..Default::default() }).unwrap());
    let floor = Arc::new(Mesh::plane([1e5, 1e5], &Default::default()).unwrap());
    world.add_object(1, floor, &Transform::IDENTITY, &Default::default()).unwrap();
    let navigator = Navigator::new(Arc::clone(&world), &Default::default()).unwrap();
    navigator.add_agent(&Default::default()).unwrap();
    let status = || navigator.upkeep.as_ref().unwrap().scheduler.board.plan().unwrap();
    for (place, squares) in [([1.0, 0.0, 1.0], 1), ([9000.0, 0.0, 1.0], 2)] {
        world.set_focus(place).unwrap();
        let (mut queued, mut first) = (0, None);
        while queued == 0 || navigator.upkeep.as_ref().unwrap().scheduler.intake.has_backlog() {
            navigator.update().unwrap();
            let jobs: Vec<_> = std::iter::from_fn(|| status().jobs.start_next()).collect();
            assert!(jobs.len() <= 512);
            jobs.iter().for_each(|&(tile, _)| status().jobs.finish(tile));
            first = first.or(jobs.iter().copied().find(|&(_, task)| task == Task::Bake));
            queued += jobs.len();
        }
        assert_eq!((queued, first), (squares * 149 * 149, Some((world.tile_at(place).unwrap(), Task::Bake))));
    }
}

#[test]
fn a_far_change_is_queued_though_every_update_has_too_many_near_ones() {
    let world = Arc::new(World::new(&Default::default()).unwrap());
    let cube = Arc::new(Mesh::cuboid([1.0; 3], &Default::default()).unwrap());
    let pose = |id: u64, y: f32| Transform::from_translation([id as f32 * 19.2 + 9.0, y, 9.0]);
    (0..900).for_each(|id| world.add_object(id, Arc::clone(&cube), &pose(id, 0.0), &Default::default()).unwrap());
    let navigator = Navigator::new(Arc::clone(&world), &Default::default()).unwrap();
    navigator.add_agent(&Default::default()).unwrap();
    navigator.wait(|_, _| {}).unwrap();
    world.update_object(899, &pose(899, 1.0)).unwrap();
    let queued_after = |frame: u8| {
        (0..899).for_each(|id| world.update_object(id, &pose(id, frame.into())).unwrap());
        navigator.update().unwrap();
        navigator.upkeep.as_ref().unwrap().scheduler.board.plan().unwrap().jobs.queued_count()
    };
    assert!((1..30).map(queued_after).any(|queued| queued == 900));
}
