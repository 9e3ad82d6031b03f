//! The navigator's handle: its life, its agents and links, and its jobs.

use std::ffi::c_void;
use std::sync::Arc;

use super::navigator_options::{uf_agent_options, uf_link_options, uf_navigator_options};
use super::options::read_options;
use super::pointers::{Handle, output, output_handle};
use super::status::{guard, uf_status};
use super::types::uf_vec3;
use super::world::uf_world;
use crate::navigator::Navigator;

/// Keeps a navmesh for each agent size in step with a world, and finds paths on it. It takes the world's changed tiles
/// and reports back in the host's place, so the host should do neither. A world may have several: each gets every
/// change, but no movement is held back meanwhile.
///
/// A library built without the navigator has none of the calls that take one, nor those that fill in their options.
pub struct uf_navigator;

impl Handle for uf_navigator {
    type Target = Navigator;
}

/// Makes a navigator, which keeps what it needs of the world even if that is destroyed first. An unusable setting is
/// refused by name. Nothing is baked until there is an agent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_create(
    world: *mut uf_world,
    options: *const uf_navigator_options,
    navigator: *mut *mut uf_navigator,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let handle = output_handle(navigator, "navigator")?;
        let made = Navigator::new(uf_world::share(world, "world")?, &read_options(options)?.to_core()?)?;
        *handle = uf_navigator::wrap(Arc::new(made));
        Ok(())
    })
}

/// Drops the queued jobs, and waits for the tiles that workers are baking.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_destroy(navigator: *mut uf_navigator) {
    // SAFETY: the caller's promise.
    unsafe { uf_navigator::release(navigator) }
}

/// Adds a size of character, with a navmesh of its own, at any time. Agents are numbered from 0, up to 32 of them.
/// The next update queues the new agent's tiles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_add_agent(
    navigator: *mut uf_navigator,
    options: *const uf_agent_options,
    agent: *mut u32,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (navigator, agent) = (uf_navigator::get(navigator, "navigator")?, output(agent, "agent")?);
        agent.write(navigator.add_agent(&read_options(options)?.to_core())?);
        Ok(())
    })
}

/// Adds an off-mesh link, for a door, a jump or a ladder, and queues its tiles. `id` is yours to choose, except
/// UF_NO_LINK, and is the userId in Detour. The ends are in world space, in one tile or in two that touch (else
/// UF_ERROR_LIMIT). The link works while each end has navmesh in its own tile, within `radius` in plan and within the
/// agent's max_climb in height.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_add_link(
    navigator: *mut uf_navigator,
    id: u32,
    start: uf_vec3,
    end: uf_vec3,
    options: *const uf_link_options,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let navigator = uf_navigator::get(navigator, "navigator")?;
        navigator.add_link(id, start.into(), end.into(), &read_options(options)?.to_core()?)
    })
}

/// Removes an off-mesh link, and queues its tiles.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_remove_link(navigator: *mut uf_navigator, id: u32) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_navigator::get(navigator, "navigator")?.remove_link(id) })
}

/// Call once a frame. It drains the world's changed tiles into jobs, and neither bakes nor waits for a bake.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_update(navigator: *mut uf_navigator) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_navigator::get(navigator, "navigator")?.update() })
}

/// Bakes the queued tile nearest the focus on this thread, for every agent. `ran` is false if no job could start.
/// If the tile fails to bake, the status and message are that failure's and `ran` is true: carry on with the rest.
/// Baking needs a stack of 64 KiB.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_run_job(navigator: *mut uf_navigator, ran: *mut bool) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let ran = output(ran, "ran")?.write(false);
        let outcome = uf_navigator::share(navigator, "navigator")?.run_job();
        *ran = outcome != Ok(false);
        outcome.map(drop)
    })
}

/// Updates, then helps to bake until nothing is queued or running. `progress` may be NULL. It is called on this thread
/// as jobs end, last with done == total, and may call anything.
///
/// A pose that the world holds back stays so, and the navmesh shows the earlier one. Call uf_world_settle first to bake
/// every true pose.
///
/// If tiles failed to bake that no call has told of yet, the status and message are those of the first. The other tiles
/// have been baked all the same. uf_navigator_get_failures lists them all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_wait(
    navigator: *mut uf_navigator,
    progress: Option<unsafe extern "C" fn(done: usize, total: usize, user: *mut c_void)>,
    user: *mut c_void,
) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { uf_navigator_wait_near_focus(navigator, f32::INFINITY, progress, user) }
}

/// As uf_navigator_wait, but only until every tile within `radius` world units of the focus is ready, as a loading
/// screen needs. The rest stay queued. With no focus set, the origin stands in for it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_wait_near_focus(
    navigator: *mut uf_navigator,
    radius: f32,
    progress: Option<unsafe extern "C" fn(done: usize, total: usize, user: *mut c_void)>,
    user: *mut c_void,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        uf_navigator::share(navigator, "navigator")?.wait_near_focus(radius, |done, total| {
            if let Some(progress) = progress {
                progress(done, total, user);
            }
        })
    })
}
