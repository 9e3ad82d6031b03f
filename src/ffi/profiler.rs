//! The host's profiler.

use std::ffi::{CStr, c_char, c_void};
use std::sync::{PoisonError, RwLock};

use super::status::{guard, uf_status};
use crate::error::Error;
use crate::profiler::{self, Profiler};

/// A zone of work begins on this thread. `name` is valid for as long as the library is loaded. What it returns is passed
/// to the zone's end. It may run on several threads at once. It must not throw, or call Underfoot.
pub type uf_zone_begin_callback = Option<unsafe extern "C" fn(name: *const c_char, user: *mut c_void) -> u64>;

/// The zone that this thread began last has ended. It must not throw, or call Underfoot.
pub type uf_zone_end_callback = Option<unsafe extern "C" fn(token: u64, user: *mut c_void)>;

#[derive(Clone, Copy)]
struct Callbacks {
    begin: uf_zone_begin_callback,
    end: uf_zone_end_callback,
    user: *mut c_void,
}

// SAFETY: we never read through `user`, and the callbacks are documented to run on any thread.
unsafe impl Send for Callbacks {}
// SAFETY: as above.
unsafe impl Sync for Callbacks {}

struct HostProfiler(RwLock<Callbacks>);

static HOST: HostProfiler = HostProfiler(RwLock::new(Callbacks { begin: None, end: None, user: std::ptr::null_mut() }));

impl HostProfiler {
    fn callbacks(&self) -> Callbacks {
        *self.0.read().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Profiler for HostProfiler {
    fn begin(&self, name: &'static CStr) -> u64 {
        let Callbacks { begin, user, .. } = self.callbacks();
        // SAFETY: the name is terminated; the rest is the promise of whoever set the callback.
        begin.map_or(0, |begin| unsafe { begin(name.as_ptr(), user) })
    }

    fn end(&self, token: u64) {
        if let Callbacks { end: Some(end), user, .. } = self.callbacks() {
            // SAFETY: the promise of whoever set the callback.
            unsafe { end(token, user) };
        }
    }
}

/// Tells a profiler where jobs, bakes, searches and crowd steps begin and end, for the whole process. Two NULLs, the
/// default, tell none. It waits for the zones that are open: once it returns, the callbacks that it replaced have heard
/// each of their zones end, and are not called again. From a callback inside a zone it gives UF_ERROR_INVALID_ARGUMENT.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_set_profiler(
    begin: uf_zone_begin_callback,
    end: uf_zone_end_callback,
    user: *mut c_void,
) -> uf_status {
    guard(|| {
        if begin.is_some() != end.is_some() {
            let missing: &str = if begin.is_none() { "begin" } else { "end" };
            return Err(Error::invalid("is NULL, but the other callback is set").about(missing));
        }
        profiler::replace(|| {
            *HOST.0.write().unwrap_or_else(PoisonError::into_inner) = Callbacks { begin, end, user };
            begin.and(Some(&HOST))
        })
    })
}
