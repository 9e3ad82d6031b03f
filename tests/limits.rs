//! Input past each limit of docs/limits.md is refused by name, under a memory cap far below what it would take.
// That feature brings a global allocator of its own.
#![cfg(not(feature = "c-library"))]
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::fs::{self, File};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use underfoot::{
    ErrorKind, Hit, Mesh, ObjectOptions, ObjectUsage, Ray, Result, Tile, TileChange, Transform, WaterOptions, World,
    WorldOptions,
};

/// What a refused call may allocate in all.
const CAP: usize = 2 << 20;
const UF_ERROR_LIMIT: i32 = 6;

thread_local!(static BYTES_LEFT: Cell<usize> = const { Cell::new(usize::MAX) });

struct Capped;

#[global_allocator]
static CAPPED: Capped = Capped;

// SAFETY: it is the system's allocator, except that it may fail sooner.
unsafe impl GlobalAlloc for Capped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(left) = BYTES_LEFT.get().checked_sub(layout.size()) else { return null_mut() };
        BYTES_LEFT.set(left);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(block, layout) }
    }
}

fn capped<T>(call: impl FnOnce() -> T) -> T {
    BYTES_LEFT.set(CAP);
    let result = call();
    BYTES_LEFT.set(usize::MAX);
    result
}

#[track_caller]
fn assert_refused<T>(text: &str, call: impl FnOnce() -> Result<T>) {
    let error = capped(call).err().expect("the input is past the limit");
    assert!(error.kind() == ErrorKind::Limit && error.to_string().contains(text), "{:?}: {error}", error.kind());
}

fn changed<T: Default>(change: impl FnOnce(&mut T)) -> T {
    let mut options = T::default();
    change(&mut options);
    options
}

fn floor(half_width: f32) -> Arc<Mesh> {
    Arc::new(Mesh::plane([half_width; 2], &Default::default()).unwrap())
}

fn parse(text: &str) -> Result<Mesh> {
    Mesh::parse_obj(text.as_bytes(), &[], &Default::default())
}

fn world_with(mesh: Arc<Mesh>, transform: &Transform) -> Arc<World> {
    let world = World::new(&Default::default()).unwrap();
    world.add_object(1, mesh, transform, &Default::default()).unwrap();
    Arc::new(world)
}

#[test]
fn counts_are_refused_before_the_arrays_are_read() {
    type Out = *mut *mut c_void;
    unsafe extern "C" {
        fn uf_last_error() -> *const c_char;
        fn uf_mesh_create(_: *const f32, _: usize, _: usize, _: *const u32, _: usize, _: *const c_void, _: Out) -> i32;
        fn uf_mesh_create_heightfield(
            _: *const f32,
            _: usize,
            _: usize,
            _: f32,
            _: f32,
            _: *const c_void,
            _: Out,
        ) -> i32;
    }
    let (numbers, indices, mesh): (_, _, Out) = (null(), null(), &mut null_mut());
    // SAFETY: NULL arrays are refused too, and the message is read before the next call.
    unsafe {
        let expect = |text: &str, call: &dyn Fn() -> i32| {
            let (status, message) = (capped(call), CStr::from_ptr(uf_last_error()).to_string_lossy());
            assert!(status == UF_ERROR_LIMIT && message.contains(text), "status {status}: {message}");
        };
        expect("268435457 vertices", &|| uf_mesh_create(numbers, (1 << 28) + 1, 0, indices, 1, null(), mesh));
        expect("134217729 triangles", &|| uf_mesh_create(numbers, 3, 0, indices, (1 << 27) + 1, null(), mesh));
        expect("8193 x 8194 samples", &|| uf_mesh_create_heightfield(numbers, 8193, 8194, 1.0, 1.0, null(), mesh));
    }
}

#[test]
fn an_obj_file_is_refused_by_its_size_alone() {
    let path = format!("{}/huge-{}.obj", env!("CARGO_TARGET_TMPDIR"), std::process::id());
    // The file is sparse, and takes no room.
    File::create(&path).unwrap().set_len((1 << 32) + 1).unwrap();
    let result = capped(|| Mesh::load_obj(&path, &[], &Default::default()));
    fs::remove_file(&path).unwrap();
    assert_refused("4294967297 bytes", || result);
}

#[test]
fn faces_and_primitives_have_limited_corners() {
    let face = |corners: usize| format!("v 0 0 0\nv 1 0 0\nv 0 0 1\nf 1 2{}\n", " 3".repeat(corners - 2));
    assert_eq!(parse(&face(16_384)).unwrap().triangles().len(), 16_382);
    for corners in [16_385, 1_000_000] {
        let text = face(corners);
        assert_refused(&format!("line 4: the face has {corners} corners"), || parse(&text));
    }
    assert!(Mesh::cylinder(1.0, 1.0, 1024, &Default::default()).is_ok());
    assert_refused("segments is 1025", || Mesh::capsule(1.0, 1.0, 1025, &Default::default()));
}

#[test]
fn coordinates_and_scales_are_limited() {
    let (far, text) = (1e10f32.next_up(), "coordinate limit");
    let triangle = |x| Mesh::new(vec![[0.0; 3], [0.0, 0.0, 1.0], [x, 0.0, 0.0]], vec![[0, 1, 2]], &Default::default());
    assert!(triangle(1e10).is_ok());
    assert_refused(text, || triangle(far));
    assert_refused(text, || parse("v 0 0 0\nv 0 0 1\nv 1.1e10 0 0\nf 1 2 3\n"));
    assert_refused(text, || Mesh::heightfield(&[0.0; 4], 2, 2, [far, 1.0], &Default::default()));

    let world = world_with(floor(1.0), &Transform::IDENTITY);
    let ray = Ray { origin: [far, 0.0, 0.0], direction: [-1.0, 0.0, 0.0], max_distance: f32::INFINITY };
    assert_refused(text, || world.raycast(&[ray], &Default::default(), &mut [Hit::MISS]));
    assert_refused(text, || world.update_object(1, &Transform::from_translation([far, 0.0, 0.0])));
    assert_refused(text, || world.add_water(2, &changed(|water: &mut WaterOptions| water.level = far)));
    for scale in [1e13, 1e-13] {
        let mut transform = Transform::IDENTITY;
        transform.rows[1][1] = scale;
        assert_refused("scale is outside", || world.update_object(1, &transform));
    }
}

#[test]
fn the_tile_grid_is_limited() {
    let world = |change: fn(&mut WorldOptions)| World::new(&changed(change));
    assert!(
        capped(|| world(|grid| (grid.tile_size, grid.border_size, grid.max_tiles) = (4096, 1024, 1 << 20))).is_ok()
    );
    assert_refused("tile_size", || world(|grid| grid.tile_size = 4097));
    assert_refused("border_size", || world(|grid| grid.border_size = 1025));
    assert_refused("max_tiles", || world(|grid| grid.max_tiles = (1 << 20) + 1));
    assert_refused("cell_size", || world(|grid| grid.cell_size = 9e-7));
    assert_refused("recast_scale", || world(|grid| grid.recast_scale = 1.1e6));
}

#[test]
fn too_many_waiting_tiles_are_refused_without_being_listed() {
    for half_width in [10_000.0, 1e9] {
        let (world, mut changes) = (world_with(floor(half_width), &Transform::IDENTITY), [TileChange::default(); 8]);
        assert_refused("set a focus", || world.take_changed_tiles(&mut changes));
        world.set_tile_rect(Some([Tile { x: 0, y: 0 }, Tile { x: 1, y: 1 }])).unwrap();
        assert_eq!(world.take_changed_tiles(&mut changes), Ok(4));
    }
}

#[test]
#[ignore = "reads 270 MB of text"]
fn an_obj_file_is_refused_for_its_triangles_before_it_is_parsed() {
    let text = format!("v 0 0 0\n{}", format!("f 1 1{}\n", " 1".repeat(8192)).repeat(16_385));
    assert_refused("line 16386: the file passes the limit of 134217728 triangles", || parse(&text));
}

#[test]
#[ignore = "needs about 4 GB"]
fn a_full_world_refuses_one_more_object() {
    let (world, mesh) = (World::new(&Default::default()).unwrap(), floor(1.0));
    let options = changed(|object: &mut ObjectOptions| object.usage = ObjectUsage::NavmeshOnly);
    let add = |id| world.add_object(id, mesh.clone(), &Transform::IDENTITY, &options);
    (0..1 << 24).try_for_each(add).unwrap();
    assert_refused("limit of 16777216 objects", || add(1 << 24));
    world.remove_object(0).unwrap();
    add(1 << 24).unwrap();
}

#[cfg(feature = "navigator")]
mod navigator {
    use underfoot::{AgentOptions, Navigator, NavigatorOptions, PathOptions};

    use super::*;

    fn navigator_on(world: Arc<World>) -> Navigator {
        let navigator = Navigator::new(world, &Default::default()).unwrap();
        navigator.add_agent(&Default::default()).unwrap();
        navigator
    }

    #[test]
    fn threads_agents_links_and_searches_are_limited() {
        let world = Arc::new(World::new(&changed(|grid: &mut WorldOptions| grid.border_size = 200)).unwrap());
        let crowded = changed(|options: &mut NavigatorOptions| options.worker_threads = 257);
        assert_refused("worker_threads", || Navigator::new(world.clone(), &crowded));

        let navigator = navigator_on(world);
        assert_refused("16 tiles", || navigator.add_agent(&changed(|agent: &mut AgentOptions| agent.radius = 200.0)));
        let taller = |extra: u32| changed(|agent: &mut AgentOptions| agent.height += extra as f32 / 10.0);
        (1..32).for_each(|number| assert_eq!(navigator.add_agent(&taller(number)), Ok(number)));
        assert_refused("32 agents of different sizes", || navigator.add_agent(&taller(32)));
        assert_refused("max_jump", || navigator.add_agent(&changed(|agent: &mut AgentOptions| agent.max_jump = 1e3)));

        let link = |id, end_x| navigator.add_link(id, [1.0; 3], [end_x, 1.0, 1.0], &Default::default());
        (0..4096).try_for_each(|id| link(id, 2.0)).unwrap();
        assert_refused("4096 links", || link(4096, 2.0));

        let wide = changed(|options: &mut PathOptions| options.search_radius = Some(513.0 * 19.2));
        assert_refused("512 tiles", || navigator.nearest_point(0, [0.0; 3], &wide));
    }

    #[cfg(feature = "recast")]
    #[test]
    fn pinned_voxels_limit_an_agents_radius_and_a_tiles_heights() {
        let world = world_with(floor(2.0), &Transform::from_translation([10.0, 0.0, 10.0]));
        let high = Transform::from_translation([10.0, 1535.0, 10.0]);
        world.add_object(2, floor(2.0), &high, &Default::default()).unwrap();
        let pinned =
            Navigator::new(world, &changed(|options: &mut NavigatorOptions| options.pin_voxels = true)).unwrap();
        assert_refused("127", || pinned.add_agent(&changed(|agent: &mut AgentOptions| agent.radius = 128.0 * 0.3)));
        pinned.add_agent(&Default::default()).unwrap();
        assert_refused("tile (0, 0) failed to bake for agent 0: its walkable ground spans", || pinned.wait(|_, _| {}));
    }

    #[test]
    fn a_tile_too_far_out_fails_by_name() {
        let far = navigator_on(world_with(floor(2.0), &Transform::from_translation([1.3e6, 0.0, 10.0])));
        assert_refused("cells from the origin", || far.wait(|_, _| {}));
    }
}
