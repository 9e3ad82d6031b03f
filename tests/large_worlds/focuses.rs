//! Several focuses, against a model that lists every tile.

use std::collections::BTreeSet;

use underfoot::{ErrorKind, Navigator, Tile, TileChange, TileChangeKind, Transform, World};

use crate::support::*;

/// Applies all the changes that `take` gives to a host's set of tiles, and returns them in order.
fn follow(held: &mut BTreeSet<Tile>, take: impl Fn(&mut [TileChange]) -> usize) -> Vec<TileChange> {
    let (mut all, mut changes) = (Vec::new(), [TileChange::default(); 100]);
    while let count @ 1.. = take(&mut changes) {
        all.extend_from_slice(&changes[..count]);
    }
    for change in &all {
        match change.kind {
            TileChangeKind::Added => assert!(held.insert(change.tile)),
            TileChangeKind::Removed => assert!(held.remove(&change.tile)),
            _ => assert!(held.contains(&change.tile)),
        }
    }
    all
}

fn tiles_in([low, high]: [Tile; 2]) -> impl Iterator<Item = Tile> {
    (low.x..=high.x).flat_map(move |x| (low.y..=high.y).map(move |y| tile(x, y)))
}

fn squares(players: &[Tile]) -> BTreeSet<Tile> {
    players.iter().flat_map(|at| tiles_in([tile(at.x - 2, at.y - 2), tile(at.x + 2, at.y + 2)])).collect()
}

fn distance(players: &[Tile], to: Tile) -> i32 {
    players.iter().map(|at| (at.x - to.x).pow(2) + (at.y - to.y).pow(2)).min().unwrap()
}

fn set_players(world: &World, players: &[Tile]) {
    world.set_focuses(&players.iter().copied().map(middle).collect::<Vec<_>>()).unwrap();
}

/// Players step, jump, come and go.
fn stir(players: &mut Vec<Tile>, most: usize, range: i32, rng: &mut fastrand::Rng) {
    let anywhere = |rng: &mut fastrand::Rng| tile(rng.i32(-range..range), rng.i32(-range..range));
    if players.is_empty() || rng.u8(..8) == 0 {
        players.resize_with(rng.usize(1..=most), || anywhere(rng));
    }
    for at in players {
        match rng.u8(..30) {
            0 => *at = anywhere(rng),
            1..6 => *at = tile(at.x + rng.i32(-1..=1), at.y + rng.i32(-1..=1)),
            _ => {}
        }
    }
}

fn baked(navigator: &Navigator) -> BTreeSet<Tile> {
    let mut tiles = BTreeSet::new();
    navigator.for_each_triangle(0, None, |triangle| _ = tiles.insert(triangle.tile)).unwrap();
    tiles
}

#[test]
fn the_active_tiles_are_all_the_squares_and_the_rectangle() {
    let (world, mut rng) = (small_squares(), fastrand::Rng::with_seed(1));
    add(&world, 1, &plane(5000.0), [0.0; 3], false);
    add(&world, 2, &cuboid([1.0; 3]), middle(tile(0, 0)), true);
    let (mut held, mut players, mut rect, mut cube) = (BTreeSet::new(), Vec::new(), None, tile(0, 0));
    for round in 0..300 {
        // Now and then the host takes nothing for a long time.
        for _ in 0..if round % 50 == 49 { 300 } else { rng.u16(1..4) } {
            stir(&mut players, 60, 25, &mut rng);
            set_players(&world, &players);
        }
        if rng.u8(..5) == 0 {
            let low = tile(rng.i32(-30..20), rng.i32(-30..20));
            rect = rng.bool().then(|| [low, tile(low.x + rng.i32(0..20), low.y + rng.i32(0..20))]);
            world.set_tile_rect(rect).unwrap();
        }
        let left = std::mem::replace(&mut cube, tile(rng.i32(-25..25), rng.i32(-25..25)));
        world.update_object(2, &Transform::from_translation(middle(cube))).unwrap();
        let changes = follow(&mut held, |changes| world.take_changed_tiles(changes).unwrap());
        assert_eq!(held, squares(&players).into_iter().chain(rect.into_iter().flat_map(tiles_in)).collect());
        assert!(changes.is_sorted_by_key(|change| distance(&players, change.tile)));
        for at in [left, cube].into_iter().filter(|at| held.contains(at)) {
            assert!(changes.iter().any(|change| change.tile == at));
        }
        assert_eq!(world.tile_mesh(cube).unwrap().is_some(), held.contains(&cube));
    }
}

#[test]
fn the_budget_goes_to_the_tiles_nearest_any_player() {
    let (world, mut rng) = (small_squares(), fastrand::Rng::with_seed(2));
    add(&world, 1, &plane(5000.0), [0.0; 3], false);
    let (navigator, mut players) = (navigator_of(&world, |options| options.tile_budget = 40), Vec::new());
    for _ in 0..120 {
        stir(&mut players, 14, 8, &mut rng);
        set_players(&world, &players);
        navigator.update().unwrap();
        while navigator.run_job().unwrap() {}
        let mut nearest = Vec::from_iter(squares(&players));
        nearest.sort_by_key(|&at| (distance(&players, at), at));
        assert_eq!(baked(&navigator), nearest.into_iter().take(40).collect());
    }
}

#[test]
fn jobs_and_waits_serve_every_player_alike() {
    let (world, players) = (small_squares(), Vec::from_iter((0..30).map(|number| tile(7 * number - 100, number % 5))));
    add(&world, 1, &plane(5000.0), [0.0; 3], false);
    set_players(&world, &players);
    let navigator = navigator_of(&world, |_| {});
    navigator.update().unwrap();
    players.iter().for_each(|_| assert!(navigator.run_job().unwrap()));
    assert_eq!(baked(&navigator), players.iter().copied().collect());
    navigator.wait_near_focus(1.0, |_, _| {}).unwrap();
    assert_eq!(baked(&navigator), squares(&players).into_iter().filter(|&at| distance(&players, at) <= 2).collect());

    // A door by the last player goes before the backlog of all the others.
    add(&world, 2, &cuboid([1.0; 3]), middle(players[29]), true);
    navigator.update().unwrap();
    let before = navigator.tile_data(0, players[29]).unwrap();
    assert!(navigator.run_job().unwrap());
    assert_ne!(navigator.tile_data(0, players[29]).unwrap(), before);
}

#[test]
fn bad_focuses_change_nothing_and_no_focus_makes_every_tile_active() {
    let (world, mut held) = (small_squares(), BTreeSet::new());
    add(&world, 1, &plane(90.0), [0.0; 3], false);
    set_players(&world, &[tile(0, 0)]);
    for bad in [f32::NAN, f32::INFINITY] {
        let error = world.set_focuses(&[[50.0; 3], [0.0, bad, 0.0]]).unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidArgument && error.to_string().contains("focus 1"), "{error}");
    }
    assert_eq!(world.set_focuses(&vec![[50.0; 3]; 65_537]).unwrap_err().kind(), ErrorKind::Limit);
    follow(&mut held, |changes| world.take_changed_tiles(changes).unwrap());
    assert_eq!(held, squares(&[tile(0, 0)]));
    world.set_focuses(&[]).unwrap();
    follow(&mut held, |changes| world.take_changed_tiles(changes).unwrap());
    assert_eq!(held, tiles_in([tile(-5, -5), tile(4, 4)]).collect());
}
