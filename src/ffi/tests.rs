//! Panics, which C cannot provoke. cpp-tests/boundary_test.cpp covers the rest of the boundary.

use std::ffi::CStr;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use super::pointers::Handle;
use super::status::{UF_ERROR_INTERNAL, UF_OK, guard, uf_last_error, uf_status};
use super::tiles::{uf_tile, uf_world_get_tile_mesh, uf_world_settle, uf_world_take_changed_tiles};
use super::world::{uf_world, uf_world_clear, uf_world_destroy, uf_world_remove_object, uf_world_set_object_layers};
use super::world_rays::uf_world_raycast;
use crate::{Hit, Mesh, QueryOptions, Ray, Transform, World};

fn world_with_floor() -> Arc<World> {
    let world = World::new(&Default::default()).unwrap();
    let floor = Arc::new(Mesh::plane([5.0, 5.0], &Default::default()).unwrap());
    world.add_object(1, floor, &Transform::IDENTITY, &Default::default()).unwrap();
    Arc::new(world)
}

#[track_caller]
fn assert_internal(status: uf_status, text: &str) {
    // SAFETY: it is never NULL, and is copied before the next call.
    let message = unsafe { CStr::from_ptr(uf_last_error()) }.to_str().unwrap().to_owned();
    assert!(status == UF_ERROR_INTERNAL && message.contains(text), "status {status}: {message}");
}

#[test]
fn any_panic_comes_back_as_a_status() {
    assert_internal(guard(|| panic!("plain")), "internal error: plain");
    assert_internal(guard(|| panic!("{}", "é".repeat(5000))), "éé...");
    assert_internal(guard(|| std::panic::panic_any(7)), "unknown cause");
}

#[test]
fn a_panic_in_a_query_leaves_the_world_usable() {
    let (world, mut hits) = (world_with_floor(), [Hit::MISS]);
    let rays = [Ray { origin: [1.0, 1.0, 2.0], direction: [0.0, -1.0, 0.0], max_distance: 2.0 }];
    let options = QueryOptions { filter: Some(&|_, _, _| panic!("in a filter")), ..QueryOptions::DEFAULT };
    assert_internal(guard(|| world.raycast(&rays, &options, &mut hits)), "in a filter");
    world.set_object_layers(1, 2).unwrap();
    world.raycast(&rays, &QueryOptions::DEFAULT, &mut hits).unwrap();
    assert_eq!(hits[0].distance, 1.0);
}

#[test]
fn after_a_panic_in_an_edit_that_world_refuses_further_use() {
    let broken = world_with_floor();
    #[cfg(feature = "navigator")]
    let navigator = crate::Navigator::new(broken.clone(), &Default::default()).unwrap();
    broken.corrupt();
    let (broken, other) = (uf_world::wrap(broken), uf_world::wrap(world_with_floor()));
    // SAFETY: the handles live until they are destroyed, and the other arguments are empty or local.
    unsafe {
        assert_internal(uf_world_set_object_layers(broken, 1, 2), "internal error: index out of bounds");
        let refusal = "refuses further use";
        assert_internal(uf_world_remove_object(broken, 1), refusal);
        assert_internal(uf_world_clear(broken), refusal);
        assert_internal(uf_world_raycast(broken, null(), 0, null(), null_mut()), refusal);
        assert_internal(uf_world_take_changed_tiles(broken, null_mut(), 0, &mut 0), refusal);
        assert_internal(uf_world_get_tile_mesh(broken, uf_tile { x: 0, y: 0 }, &mut null_mut()), refusal);
        assert_internal(uf_world_settle(broken), refusal);
        assert_eq!(uf_world_remove_object(other, 1), UF_OK);
        uf_world_destroy(broken);
        uf_world_destroy(other);
    }
    #[cfg(feature = "navigator")]
    {
        navigator.add_agent(&Default::default()).unwrap();
        assert_internal(guard(|| navigator.wait(|_, _| {})), "refuses further use");
    }
}
