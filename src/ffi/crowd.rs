//! The crowd's handle, its updates, its saved form and its statistics.

use std::ffi::c_void;
use std::sync::Arc;

use super::navigator::{chosen, uf_navigator};
use super::options::{CBool, Growable, init_options, read_options, write_sized};
use super::pointers::{Handle, input_slice, output, output_array, output_handle};
use super::status::{guard, uf_status};
use crate::crowd::{Crowd, CrowdOptions};
use crate::error::Error;

/// Characters that walk a navigator's navmesh to their targets and give way to each other. It may outlive its
/// navigator. Calls on one crowd take turns, so each waits for an update that is under way.
///
/// A library built without the navigator has no crowds.
pub struct uf_crowd;

impl Handle for uf_crowd {
    type Target = Crowd;
}

/// A crowd's settings.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct uf_crowd_options {
    /// Set by uf_crowd_options_init.
    pub struct_size: u32,
    /// The layers of the objects that walkers stand on. Default: all.
    pub ground_layers: u32,
    /// The steps of search after which an update plans no more. A step is about one polygon, and a longer search is
    /// spread over updates. Default: 0, which means four for each walker, and at least 1,024.
    pub planning_budget: u32,
    /// If true, walkers also stand on objects that are for queries only, such as a finer mesh of the ground. Then leave the
    /// layers of characters' bodies out of ground_layers. Default: false.
    pub stand_on_query_objects: CBool,
    /// Must be 0.
    pub reserved: [u8; 3],
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_crowd_options {
    fn defaults() -> Self {
        let ground_layers: u32 = CrowdOptions::default().ground_layers;
        Self {
            struct_size: size_of::<Self>() as u32,
            ground_layers,
            planning_budget: 0,
            stand_on_query_objects: false.into(),
            reserved: [0; 3],
        }
    }

    fn sets_reserved_bytes(&self) -> bool {
        self.reserved != [0; 3]
    }
}

/// Fills in the defaults. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_options_init(options: *mut uf_crowd_options, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    unsafe { init_options(options, size) }
}

/// Makes an empty crowd. A navigator may have several, whose walkers do not see each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_create(
    navigator: *mut uf_navigator,
    options: *const uf_crowd_options,
    crowd: *mut *mut uf_crowd,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let handle = output_handle(crowd, "crowd")?;
        let uf_crowd_options { ground_layers, planning_budget, stand_on_query_objects, .. } = read_options(options)?;
        let options = CrowdOptions {
            ground_layers,
            planning_budget: chosen(planning_budget),
            stand_on_query_objects: stand_on_query_objects.into(),
        };
        *handle = uf_crowd::wrap(Arc::new(Crowd::new(uf_navigator::share(navigator, "navigator")?, &options)?));
        Ok(())
    })
}

/// Destroys a crowd with its walkers and bodies.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_destroy(crowd: *mut uf_crowd) {
    // SAFETY: the caller's promise.
    unsafe { uf_crowd::release(crowd) }
}

/// Call once a frame. It plans some of the paths that walkers wait for, moves everyone on by `seconds`, and clamps
/// their feet to the ground. `seconds` may be from 0 to 10, and more than 0.1 is taken in several steps.
///
/// It sees the navmesh as it is when the call begins, and allocates nothing unless that has changed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_update(crowd: *mut uf_crowd, seconds: f32) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.update(seconds) })
}

/// As uf_crowd_update, with the very same result, but your threads do the work.
///
/// `parallel_for` must call `task(index, context)` once for each index below `count`, on any threads and in any order,
/// and return when all those calls have. It is called on this thread, at most once a step. A task moves 64 walkers or
/// plans paths, waits for no other task, and needs a stack of 64 KiB. Do not call this crowd from `parallel_for`, nor
/// from other work that it waits for.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_update_parallel(
    crowd: *mut uf_crowd,
    seconds: f32,
    parallel_for: Option<
        unsafe extern "C" fn(
            count: usize,
            task: unsafe extern "C" fn(index: usize, context: *mut c_void),
            context: *mut c_void,
            user: *mut c_void,
        ),
    >,
    user: *mut c_void,
) -> uf_status {
    // SAFETY: the caller's promise. `context` points to `task`, which outlives the host's loop.
    guard(|| unsafe {
        let crowd: &Crowd = uf_crowd::get(crowd, "crowd")?;
        let parallel_for = parallel_for.ok_or_else(|| Error::invalid("is NULL").about("parallel_for"))?;
        crowd.update_parallel(seconds, |count, mut task| parallel_for(count, run_task, (&raw mut task).cast(), user))
    })
}

/// A panic poisons the task's lock, which the update then reports.
unsafe extern "C" fn run_task(index: usize, context: *mut c_void) {
    guard(|| {
        // SAFETY: the host passes on the context that it was given, while its loop runs.
        let task: &(dyn Fn(usize) + Sync) = unsafe { *context.cast() };
        task(index);
        Ok(())
    });
}

/// Writes all that a crowd holds into `bytes`, for a saved game or for rollback. It changes nothing that the crowd will do.
/// `size` is always set, also with UF_ERROR_BUFFER_TOO_SMALL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_save(
    crowd: *const uf_crowd,
    bytes: *mut u8,
    capacity: usize,
    size: *mut usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let (size, bytes) = (output(size, "size")?.write(0), output_array(bytes, capacity, "bytes")?);
        uf_crowd::get(crowd, "crowd")?.save_into(bytes, size)
    })
}

/// Replaces all that a crowd holds with what uf_crowd_save gave. On the same navmesh and world, and with the same
/// uf_crowd_options, the same calls then give the same bits as they did after the save.
///
/// The bytes may have any alignment. Damaged ones give UF_ERROR_PARSE, and a walker whose agent the navigator lacks gives
/// UF_ERROR_NOT_FOUND. Neither changes anything.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_restore(crowd: *mut uf_crowd, bytes: *const u8, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { uf_crowd::get(crowd, "crowd")?.restore(input_slice(bytes, size, "bytes")?) })
}

/// What a crowd holds and has done.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct uf_crowd_stats {
    /// The size that was passed to uf_crowd_get_stats.
    pub struct_size: u32,
    /// How many walkers it has.
    pub walkers: u32,
    /// How many bodies it has.
    pub bodies: u32,
    /// The walkers that wait for a path.
    pub planning: u32,
    /// The paths that have been planned since the crowd was made.
    pub plans: u64,
    /// The steps of search that all planning has taken, in the unit of planning_budget.
    pub planning_steps: u64,
    /// All that the crowd holds. The navigator is apart.
    pub memory_bytes: u64,
}

// SAFETY: plain numbers, and no tail padding.
unsafe impl Growable for uf_crowd_stats {
    fn defaults() -> Self {
        Self::default()
    }
}

/// Fills in the statistics. `size` is sizeof the struct.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_crowd_get_stats(
    crowd: *const uf_crowd,
    stats: *mut uf_crowd_stats,
    size: usize,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let counts = uf_crowd::get(crowd, "crowd")?.stats()?;
        let filled = uf_crowd_stats {
            struct_size: 0,
            walkers: counts.walkers as u32,
            bodies: counts.bodies as u32,
            planning: counts.planning as u32,
            plans: counts.plans,
            planning_steps: counts.planning_steps,
            memory_bytes: counts.memory_bytes as u64,
        };
        write_sized(filled, stats, size, "stats")
    })
}
