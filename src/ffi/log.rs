//! The host's log callback, and the panic hook that reports there instead of printing.

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::fmt;
use std::sync::{PoisonError, RwLock};

use super::status::{guard, uf_status};
use crate::error::Error;
use crate::log::{self, Level};

/// Work was lost, or the library has a fault.
pub const UF_LOG_ERROR: u32 = 0;
/// A call succeeded, but perhaps not as you meant.
pub const UF_LOG_WARNING: u32 = 1;

/// Takes a UF_LOG_ level and a UTF-8 message that is valid until it returns. Later versions may add higher levels,
/// which matter less. It may run on several threads at once. It must not throw, or call Underfoot.
pub type uf_log_callback = Option<unsafe extern "C" fn(level: u32, message: *const c_char, user: *mut c_void)>;

struct Listener {
    callback: uf_log_callback,
    user: *mut c_void,
}

// SAFETY: we never read through `user`, and the callback is documented to run on any thread.
unsafe impl Send for Listener {}
// SAFETY: as above.
unsafe impl Sync for Listener {}

static LISTENER: RwLock<Listener> = RwLock::new(Listener { callback: None, user: std::ptr::null_mut() });

thread_local! {
    /// While it is set, this thread holds `LISTENER`, and to take it again could deadlock.
    static IN_CALLBACK: Cell<bool> = const { Cell::new(false) };
}

/// Sends the messages that no status can carry to `callback`, for the whole process. NULL, the default, drops them.
/// Once this returns, the callback that it replaced is not running and is not called again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_set_log_callback(callback: uf_log_callback, user: *mut c_void) -> uf_status {
    guard(|| {
        if IN_CALLBACK.get() {
            return Err(Error::invalid("the log callback cannot be changed from inside itself"));
        }
        *LISTENER.write().unwrap_or_else(PoisonError::into_inner) = Listener { callback, user };
        log::connect(forward);
        Ok(())
    })
}

fn forward(level: Level, message: fmt::Arguments<'_>) {
    if IN_CALLBACK.get() {
        return;
    }
    let listener = LISTENER.read().unwrap_or_else(PoisonError::into_inner);
    let Some(callback) = listener.callback else { return };
    let level = match level {
        Level::Error => UF_LOG_ERROR,
        Level::Warning => UF_LOG_WARNING,
    };
    let text = format!("{message}\0");
    IN_CALLBACK.set(true);
    // SAFETY: the text is terminated; the rest is the promise of whoever set the callback.
    unsafe { callback(level, text.as_ptr().cast(), listener.user) };
    IN_CALLBACK.set(false);
}

/// Rust's own hook prints to stderr, which is the host's.
#[cfg(feature = "c-library")]
pub(super) extern "C" fn route_panics_to_log() {
    // The closure has no size, so its box allocates nothing.
    std::panic::set_hook(Box::new(|panic| log::emit(Level::Error, format_args!("internal error: {panic}"))));
}
