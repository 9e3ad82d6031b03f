use super::jobs::{Jobs, Task};
use crate::Tile;

const EVERYWHERE: u64 = u64::MAX;

#[test]
fn a_newer_job_cannot_start_and_so_cannot_finish_before_an_older_one() {
    let (mut jobs, near, far) = (Jobs::default(), Tile { x: 0, y: 0 }, Tile { x: 9, y: 0 });
    jobs.push(near, Task::Bake);
    assert_eq!(jobs.start(EVERYWHERE), Some((near, Task::Bake)));
    jobs.push(near, Task::Bake);
    jobs.push(far, Task::Bake);
    assert_eq!(jobs.start(EVERYWHERE), Some((far, Task::Bake)));
    assert_eq!((jobs.start(EVERYWHERE), jobs.remaining(0)), (None, 2));
    jobs.finish(near);
    assert_eq!(jobs.start(EVERYWHERE), Some((near, Task::Bake)));
}

#[test]
fn removals_go_first_until_their_tile_comes_back() {
    let (mut jobs, [near, middle, far]) = (Jobs::default(), [0, 5, 9].map(|x| Tile { x, y: 0 }));
    for (tile, task) in [(near, Task::Bake), (middle, Task::Remove), (far, Task::Remove), (middle, Task::Bake)] {
        jobs.push(tile, task);
    }
    let order: Vec<_> = std::iter::from_fn(|| jobs.start(EVERYWHERE)).collect();
    assert_eq!(order, [(far, Task::Remove), (near, Task::Bake), (middle, Task::Bake)]);
}
