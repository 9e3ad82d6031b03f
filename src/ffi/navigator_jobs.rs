//! Turning the world's changes into jobs, and running them.

use std::ffi::c_void;

use super::navigator::uf_navigator;
use super::pointers::{Handle, output};
use super::status::{guard, uf_status};
use crate::navigator::PendingWork;

/// uf_navigator_run_job has nothing to do until the next update.
pub const UF_WORK_NONE: u32 = 0;
/// There is only what nobody waits for: a landmark table, or tiles for a store. One job in a frame is enough.
pub const UF_WORK_UPKEEP: u32 = 1;
/// Tiles wait for their bakes, or are being baked.
pub const UF_WORK_BAKES: u32 = 2;

/// Call once a frame. It turns the world's changed tiles into jobs, and neither bakes nor waits for a bake. It does
/// a bounded amount of work. Where there is more, as after a teleport, the threads that run the jobs do the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_update(navigator: *mut uf_navigator) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_navigator::get(navigator, "navigator")?.update() })
}

/// Bakes one queued tile on this thread, for every agent, after up to 32 removals. It takes the tile nearest the focus,
/// or in turn one that has waited for 30 updates. `ran` is false if no job could start.
///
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

/// Sets `work` to a UF_WORK_ value, which tells your job system whether to schedule a task for uf_navigator_run_job.
/// It does no work and waits for none, so ask after each update.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_navigator_get_pending_work(navigator: *const uf_navigator, work: *mut u32) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let work = output(work, "work")?.write(UF_WORK_NONE);
        *work = match uf_navigator::get(navigator, "navigator")?.pending_work()? {
            PendingWork::None => UF_WORK_NONE,
            PendingWork::Upkeep => UF_WORK_UPKEEP,
            PendingWork::Bakes => UF_WORK_BAKES,
        };
        Ok(())
    })
}

/// Helps to bake until the navmesh shows every edit and pose from before the call, also those that the world held back.
/// It does not wait for later edits. `progress` may be NULL. It is called on this thread as tiles are done, last with
/// done == total, and may call anything.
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
