//! Shifts of the origin, against a world that is never shifted.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use underfoot::{
    ErrorKind, Hit, Navigator, NavigatorOptions, Tile, TileChange, TileChangeKind, TileStore, Transform, UpAxis, World,
};

use crate::level::*;
use crate::support::*;

const HOME: Tile = Tile { x: 0, y: 0 };
/// 2,000 km out.
const FAR: Tile = Tile { x: 104_167, y: -60_000 };

fn changes(world: &World) -> usize {
    world.take_changed_tiles(&mut [TileChange::default(); 100]).unwrap()
}

#[test]
fn everything_moves_with_the_origin_and_nothing_is_baked() {
    for (up, scale) in [(UpAxis::Y, 1.0), (UpAxis::Z, 0.0254)] {
        let level = Level::with_axes(up, scale, tile(3, -2), HOME);
        let navigator = level.baked();
        let (ground, paths, before) = (level.ground(), level.paths(&navigator, 0), stats(&navigator));
        let field = navigator.distance_field(0, &[level.at(PLACES[2])], f32::INFINITY, &Default::default()).unwrap();
        let sample =
            |place| field.sample(level.at(place)).map(|at| (at.cost, level.own(at.next_corner.unwrap().position)));
        let samples = PLACES.map(|place| sample(place).unwrap());
        for origin in [tile(3, -2), tile(-7, 9), tile(4, 0)] {
            level.world.shift_origin(origin).unwrap();
            assert_eq!(level.world.tile_at(level.at([1.0, 0.0, 1.0])), Ok(tile(3, -2)));
            for (found, expected) in level.ground().into_iter().zip(&ground) {
                assert_eq!(found.0, expected.0);
                assert_near(found.1, expected.1, 1e-4);
            }
            assert_same_paths(&level.paths(&navigator, 0), &paths, 1e-4);
            let link = navigator.link_state(0, 7).unwrap();
            assert_near(level.own(link.end.unwrap()), LINK[1].map(|at| at as f32), 0.01);
            for (place, (cost, corner)) in PLACES.into_iter().zip(samples) {
                assert!((sample(place).unwrap().0 - cost).abs() < 0.01 * level.unit as f32);
                assert_near(sample(place).unwrap().1, corner, 1e-4);
            }
            let inside = |corner: [f32; 3]| level.own(corner).iter().all(|at| at.abs() <= 40.0);
            navigator.for_each_triangle(0, None, |triangle| assert!(triangle.corners.into_iter().all(inside))).unwrap();
            field.for_each_triangle(|triangle| assert!(triangle.corners.into_iter().all(inside))).unwrap();
            // A host that sends every pose in every frame.
            for id in (1..10).chain([20, 21, DOOR]) {
                level.world.update_object(id, &level.world.object(id).unwrap().0).unwrap();
            }
            assert_eq!(stats(&navigator).finished_jobs, before.finished_jobs);
        }
    }
}

#[test]
fn a_thousand_shifts_out_and_back_leave_every_bit() {
    let (level, mut rng) = (Level::new(tile(1, 1), HOME), fastrand::Rng::with_seed(4));
    let navigator = level.baked();
    let state = || {
        let answers = (level.ground(), level.paths(&navigator, 0), navigator.link_state(0, 7).unwrap());
        (answers, level.tile_bytes(&navigator), level.world.object(21).unwrap().0, navigator.stats().unwrap().bakes)
    };
    let (before, memory) = (state(), navigator.stats().unwrap().memory_bytes);
    for shift in 0..1000 {
        let reach = [5, 500, 200_000, 1 << 28][shift % 4];
        level.world.shift_origin(tile(rng.i32(-reach..reach), rng.i32(-reach..reach))).unwrap();
        // Floats are far apart out there, but a query must still end.
        let (start, end) = (level.at(PLACES[0]), level.at(PLACES[2]));
        navigator.find_path(0, start, end, &Default::default(), |at| assert!(at.position[0].is_finite())).unwrap();
        if rng.bool() {
            level.world.shift_origin(HOME).unwrap();
        }
    }
    level.world.shift_origin(HOME).unwrap();
    assert!(state() == before);
    assert!(stats(&navigator).memory_bytes < memory + memory / 2);
}

#[test]
fn edits_after_a_shift_find_the_cache_and_give_the_bytes_of_an_unshifted_world() {
    let levels = [(); 2].map(|()| Level::new(tile(400, -300), HOME));
    let ([still, shifted], [plain, navigator]) = (&levels, levels.each_ref().map(Level::baked));
    for (level, navigator) in [(still, &plain), (shifted, &navigator)] {
        for x in [12.0, 10.3] {
            level.move_door(x);
            wait(navigator);
        }
    }
    let before = stats(&navigator);
    shifted.world.shift_origin(tile(401, -299)).unwrap();
    shifted.move_door(12.0);
    assert_eq!(stats(&navigator).bakes, before.bakes);
    assert!(stats(&navigator).cache_hits > before.cache_hits);
    for (level, navigator) in [(still, &plain), (shifted, &navigator)] {
        level.move_door(14.0);
        level.world.set_object_mesh(20, level.cuboid([4.5, 1.5, 4.0])).unwrap();
        level.world.set_object_area(21, 9).unwrap();
        navigator.set_link_enabled(7, false).and(navigator.set_link_enabled(7, true)).unwrap();
        level.add_agent(navigator, 0.3);
        wait(navigator);
    }
    assert_eq!(stats(&navigator).partial_bakes, stats(&plain).partial_bakes);
    assert_same_paths(&shifted.paths(&navigator, 1), &still.paths(&plain, 1), 1e-3);
    assert!(shifted.ground().iter().map(|hit| hit.0).eq(still.ground().iter().map(|hit| hit.0)));
    shifted.world.shift_origin(HOME).unwrap();
    assert!(shifted.tile_bytes(&navigator) == still.tile_bytes(&plain));
}

#[derive(Debug, Default)]
struct MemoryStore(Mutex<HashMap<[u8; 16], Vec<u8>>>);

impl TileStore for MemoryStore {
    fn get(&self, key: &[u8; 16]) -> std::io::Result<Option<Vec<u8>>> {
        Ok(self.0.lock().unwrap().get(key).cloned())
    }

    fn put(&self, key: &[u8; 16], bytes: &[u8]) -> std::io::Result<()> {
        self.0.lock().unwrap().insert(*key, bytes.to_vec());
        Ok(())
    }
}

#[test]
fn a_store_that_was_filled_with_one_origin_serves_another() {
    let mut options = NavigatorOptions::default();
    options.store = Some(Arc::new(MemoryStore::default()));
    let site = tile(400, -300);
    assert!(stats(&Level::new(site, HOME).navigator(&options)).bakes > 0);
    for origin in [site, tile(390, -320)] {
        assert_eq!(stats(&Level::new(site, origin).navigator(&options)).bakes, 0);
    }
    assert!(stats(&Level::new(FAR, FAR).navigator(&options)).bakes > 0);
    let level = Level::new(FAR, FAR);
    level.world.shift_origin(tile(FAR.x + 9, FAR.y - 5)).unwrap();
    assert_eq!(stats(&level.navigator(&options)).bakes, 0);
}

#[test]
fn a_level_is_the_same_at_any_distance_and_when_it_is_saved() {
    let home = Level::new(HOME, HOME);
    let paths = home.paths(&home.baked(), 0);
    // The third and the fourth lie across the line beyond which tiles have frames of their own.
    let sites = [(FAR, 0.01), (tile(-(1 << 29), 1 << 29), 0.01), (tile(4097, 5), 0.1), (tile(-4096, 4097), 0.1)];
    for (site, tolerance) in sites {
        let level = Level::new(site, site);
        let navigator = level.baked();
        level.world.shift_origin(tile(site.x + 2, site.y - 1)).unwrap();
        assert_same_paths(&level.paths(&navigator, 0), &paths, tolerance);
        let loaded = Navigator::load(&navigator.save().unwrap(), None).unwrap();
        assert_same_paths(&level.paths(&loaded, 0), &level.paths(&navigator, 0), 1e-4);
    }
}

#[test]
fn tiles_that_were_too_far_out_are_baked_once_the_origin_is_there() {
    let world = small_squares();
    add(&world, 1, &plane(5.0), middle(FAR), false);
    let navigator = navigator_of(&world, |_| {});
    assert_eq!(navigator.wait(|_, _| {}).unwrap_err().kind(), ErrorKind::Limit);
    world.shift_origin(FAR).unwrap();
    assert_eq!((stats(&navigator).failed_tiles, stats(&navigator).tiles), (0, 1));
}

#[test]
fn jobs_that_run_during_shifts_give_the_same_tiles() {
    let (still, level) = (Level::new(HOME, HOME), Level::new(HOME, HOME));
    let mut options = NavigatorOptions::default();
    options.worker_threads = 2;
    let (navigator, mut rng) = (level.navigator(&options), fastrand::Rng::with_seed(5));
    navigator.update().unwrap();
    while navigator.stats().is_ok_and(|stats| stats.queued_jobs + stats.running_jobs > 0) {
        level.world.shift_origin(tile(rng.i32(-9..9), rng.i32(-9..9))).unwrap();
        std::thread::yield_now();
    }
    wait(&navigator);
    let plain = still.baked();
    assert_same_paths(&level.paths(&navigator, 0), &still.paths(&plain, 0), 1e-4);
    level.world.shift_origin(HOME).unwrap();
    // Where a drop meets the navmesh is rounded in the frame of that moment.
    assert!(level.tile_bytes(&navigator).iter().map(Vec::len).eq(still.tile_bytes(&plain).iter().map(Vec::len)));
    let triangles = |navigator: &Navigator| {
        let mut all = Vec::new();
        navigator.for_each_triangle(0, None, |triangle| all.push(triangle)).map(|()| all)
    };
    assert!(triangles(&navigator) == triangles(&plain));
}

#[test]
fn another_thread_sees_the_world_and_its_navmesh_before_or_after() {
    let world = small_squares();
    // A step in each tile, as high as the tile's column.
    (0..400).for_each(|x| add(&world, x as u64, &plane(4.0), [middle(tile(x, 0))[0], x as f32, 9.0], false));
    let (navigator, is_done) = (navigator_of(&world, |_| {}), AtomicBool::new(false));
    wait(&navigator);
    let points = Vec::from_iter((0..100).map(|x| [middle(tile(x, 0))[0], 500.0, 9.0]));
    let mut options = underfoot::PathOptions::default();
    options.search_height = Some(600.0);
    std::thread::scope(|scope| {
        let reader = scope.spawn(|| {
            let (mut hits, mut latest) = ([Hit::MISS; 100], 0.0);
            while !is_done.load(Relaxed) {
                world.clamp(&points, 0.0, 600.0, &Default::default(), &mut hits).unwrap();
                let first = hits[0].position[1].round();
                assert!((0..100).all(|x| (hits[x].position[1] - first - x as f32).abs() < 0.01) && first >= latest);
                latest = navigator.nearest_point(0, points[0], &options).unwrap().0[1].round();
                assert!(latest >= first);
            }
        });
        for x in 1..300 {
            world.shift_origin(tile(x, 0)).unwrap();
            std::thread::yield_now();
        }
        is_done.store(true, Relaxed);
        reader.join().unwrap();
    });
}

#[test]
fn objects_that_met_exactly_still_do() {
    let (world, chunk) = (small_squares(), plane(32.0));
    (0..40).for_each(|at| add(&world, at, &chunk, [64.0 * at as f32 + 32.0, 0.0, 0.0], false));
    for x in 1..130 {
        world.shift_origin(tile(x, 0)).unwrap();
        let seams = (1..40).map(|at| (64.0 * f64::from(at) - world.origin_position()[0]) as f32);
        let points = Vec::from_iter(seams.flat_map(|x| [x.next_down(), x, x.next_up()]).map(|x| [x, 1.0, 0.0]));
        let mut hits = vec![Hit::MISS; points.len()];
        world.clamp(&points, 0.0, 2.0, &Default::default(), &mut hits).unwrap();
        assert!(hits.iter().all(Hit::is_hit));
    }
}

#[test]
fn a_host_with_its_own_baker_keeps_its_tiles_and_its_reports() {
    let level = Level::new(HOME, HOME);
    level.world.set_focus(level.at([0.0; 3])).unwrap();
    assert!(changes(&level.world) > 0);
    let (at, before) = (tile(0, 1), level.world.tile_mesh(tile(0, 1)).unwrap().unwrap());
    // The door trembles, and is reported to be harmless.
    for x in [10.4, 10.3, 10.35] {
        let version = level.world.tile_mesh(at).unwrap().unwrap().version();
        level.world.report_navmesh(at, version, Default::default()).unwrap();
        level.move_door(x);
        changes(&level.world);
    }
    let (misses, version) =
        (level.world.stats().unwrap().cache_misses, level.world.tile_mesh(at).unwrap().unwrap().version());
    level.world.shift_origin(tile(-2, 3)).unwrap();
    level.move_door(10.32);
    assert_eq!(changes(&level.world), 0);
    let after = level.world.tile_mesh(at).unwrap().unwrap();
    assert_eq!(
        (after.origin(), after.version(), level.world.stats().unwrap().cache_misses),
        (tile(-2, 3), version, misses)
    );
    assert_near(level.own(after.positions()[0]), before.positions()[0], 1e-4);
    assert_near(level.own(after.bounds_max()), before.bounds_max(), 1e-4);
    let water = |mesh: &underfoot::TileMesh| [mesh.water()[0].max[0], 0.0, mesh.water()[0].max[1]];
    assert_near(level.own(water(&after)), water(&before), 1e-4);
    level.world.settle().unwrap();
    assert_eq!(changes(&level.world), 1);
    assert_eq!(
        level.world.tile_grid(0.0).unwrap().iter().find(|square| square.tile == tile(-2, 2)).unwrap().corners[1],
        [0.0; 3]
    );
}

#[test]
fn a_hosts_detour_gets_every_tile_again() {
    let level = Level::new(HOME, HOME);
    let (navigator, mut list) = (level.baked(), [TileChange::default(); 100]);
    let count = navigator.take_changed_tiles(0, &mut list).unwrap();
    level.world.shift_origin(tile(1, 1)).unwrap();
    assert_eq!(navigator.take_changed_tiles(0, &mut list), Ok(count));
    assert!(list[..count].iter().all(|change| change.kind == TileChangeKind::Added) && list[0].tile == tile(1, 1));
}

#[test]
fn a_shift_out_of_range_changes_nothing_and_a_clear_keeps_the_origin() {
    let level = Level::new(HOME, tile(2, 2));
    let ground = level.ground();
    for (origin, cause) in [(tile(0, (1 << 30) + 1), "range"), (tile(i32::MIN, 0), "range"), (tile(1 << 30, 0), "1e10")]
    {
        let error = level.world.shift_origin(origin).unwrap_err();
        assert!(error.kind() == ErrorKind::Limit && error.to_string().contains(cause), "{error}");
        assert!(level.world.origin() == tile(2, 2) && level.ground() == ground);
    }
    level.world.clear().unwrap();
    add(&level.world, 1, &plane(1.0), [5.0, 0.0, 5.0], false);
    assert!(level.world.tile_mesh(tile(2, 2)).unwrap().is_some());
    level.world.shift_origin(tile(2, 3)).unwrap();
    assert_eq!(level.world.object(1).unwrap().0, Transform::from_translation([5.0, 0.0, (5.0 - WIDTH) as f32]));
    let mut hits = [Hit::MISS];
    level.world.clamp(&[[5.0, 1.0, -14.2]], 0.0, 2.0, &Default::default(), &mut hits).unwrap();
    assert!(hits[0].is_hit());
}
