//! A worker thread.
//!
//! `std::thread` registers a thread-local destructor on the thread that spawns. glibc then keeps the library loaded
//! until that thread ends, which defeats a host's hot reload. So on Unix a worker is a plain pthread.
#![allow(unsafe_code)]

use std::io;

type Work = Box<dyn FnOnce() + Send>;

/// Dropping it waits for the thread to end.
pub(super) struct Worker(#[cfg(unix)] libc::pthread_t, #[cfg(not(unix))] Option<std::thread::JoinHandle<()>>);

#[cfg(unix)]
impl Worker {
    pub fn start(work: Work) -> io::Result<Self> {
        /// Some systems' default is too small for a host's callbacks.
        const STACK_BYTES: usize = 2 << 20;

        extern "C" fn run(work: *mut libc::c_void) -> *mut libc::c_void {
            // SAFETY: the name is terminated, and short enough.
            #[cfg(any(target_os = "linux", target_os = "android"))]
            unsafe {
                libc::pthread_setname_np(libc::pthread_self(), c"underfoot-bake".as_ptr())
            };
            // SAFETY: the name is terminated.
            #[cfg(target_vendor = "apple")]
            unsafe {
                libc::pthread_setname_np(c"underfoot-bake".as_ptr())
            };
            // SAFETY: `start` gave this thread the box.
            let work: Work = *unsafe { Box::from_raw(work.cast()) };
            // A panic has been logged, and has poisoned whatever it left half changed.
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).ok();
            std::ptr::null_mut()
        }

        let work: *mut Work = Box::into_raw(Box::new(work));
        // SAFETY: the attributes are initialised before use and destroyed after. The box goes to the thread, or
        // is dropped here if none starts.
        unsafe {
            let (mut attributes, mut thread): (libc::pthread_attr_t, libc::pthread_t) = std::mem::zeroed();
            let mut code: i32 = libc::pthread_attr_init(&raw mut attributes);
            if code == 0 {
                libc::pthread_attr_setstacksize(&raw mut attributes, STACK_BYTES);
                code = libc::pthread_create(&raw mut thread, &raw const attributes, run, work.cast());
                libc::pthread_attr_destroy(&raw mut attributes);
            }
            if code != 0 {
                drop(Box::from_raw(work));
                return Err(io::Error::from_raw_os_error(code));
            }
            Ok(Self(thread))
        }
    }
}

#[cfg(unix)]
impl Drop for Worker {
    fn drop(&mut self) {
        // SAFETY: the thread was started joinable, and only this joins it.
        unsafe { libc::pthread_join(self.0, std::ptr::null_mut()) };
    }
}

// SAFETY: any thread may join a pthread, though some systems make its handle a pointer.
#[cfg(unix)]
unsafe impl Send for Worker {}
// SAFETY: a shared reference gives no access to the handle.
#[cfg(unix)]
unsafe impl Sync for Worker {}

#[cfg(not(unix))]
impl Worker {
    pub fn start(work: Work) -> io::Result<Self> {
        let builder = std::thread::Builder::new().name("underfoot-bake".into());
        Ok(Self(Some(builder.spawn(work)?)))
    }
}

#[cfg(not(unix))]
impl Drop for Worker {
    fn drop(&mut self) {
        // A panic has been logged, and has poisoned whatever it left half changed.
        self.0.take().map(std::thread::JoinHandle::join);
    }
}
