//! What the module gives the worker, and what it gets from it.

use std::cell::RefCell;
use std::io;

use serde_json::{Value, json};

use crate::request;
use crate::scene::Scene;

mod imports {
    #[link(wasm_import_module = "host")]
    unsafe extern "C" {
        /// Writes all the bytes that the worker has on offer.
        pub fn take(to: *mut u8);
        /// Offers a file's bytes and gives their count, or else offers why not and gives minus that count.
        pub safe fn open_file(name: *const u8, length: usize) -> isize;
        pub safe fn attach(bytes: *const u8, length: usize) -> u32;
        pub safe fn reply(text: *const u8, length: usize);
        pub safe fn warn(text: *const u8, length: usize);
        pub safe fn panic(text: *const u8, length: usize);
        /// In milliseconds.
        pub safe fn now() -> f64;
    }
}

pub use imports::now;

thread_local! {
    static SCENE: RefCell<Option<Scene>> = const { RefCell::new(None) };
}

struct Warnings;

impl log::Log for Warnings {
    /// The library's errors are failed tiles, which have their own list.
    fn enabled(&self, metadata: &log::Metadata<'_>) -> bool {
        metadata.level() == log::Level::Warn
    }

    fn log(&self, record: &log::Record<'_>) {
        if self.enabled(record.metadata()) {
            send(imports::warn, &record.args().to_string());
        }
    }

    fn flush(&self) {}
}

fn send(import: extern "C" fn(*const u8, usize), text: &str) {
    import(text.as_ptr(), text.len());
}

/// # Safety
///
/// The worker must have `length` bytes on offer.
unsafe fn take(length: usize) -> Vec<u8> {
    let mut bytes: Vec<u8> = vec![0; length];
    // SAFETY: there is room for all of them.
    unsafe { imports::take(bytes.as_mut_ptr()) };
    bytes
}

/// One of the files that were dropped.
pub fn read_file(name: &str) -> io::Result<Vec<u8>> {
    let length: isize = imports::open_file(name.as_ptr(), name.len());
    // SAFETY: the worker has just offered as many.
    let bytes: Vec<u8> = unsafe { take(length.unsigned_abs()) };
    if length < 0 { Err(io::Error::other(String::from_utf8_lossy(&bytes))) } else { Ok(bytes) }
}

/// Hands an array over, and gives what stands for it in the reply.
pub fn attach<T: bytemuck::Pod>(values: &[T]) -> Value {
    let index: u32 = imports::attach(values.as_ptr().cast(), size_of_val(values));
    json!({ "$type": std::any::type_name::<T>(), "$index": index })
}

/// Answers a request.
///
/// # Safety
///
/// The worker must have it on offer, and it must be `length` bytes long.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn serve(length: usize) {
    if log::set_logger(&Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
        std::panic::set_hook(Box::new(|info| send(imports::panic, &format!("an internal error: {info}"))));
    }
    // SAFETY: the caller vouches for it.
    let text: Vec<u8> = unsafe { take(length) };
    let reply: Value = match SCENE.with_borrow_mut(|scene| request::answer(scene, &text)) {
        Ok(reply) => json!({ "Ok": reply }),
        Err(error) => json!({ "Err": error.to_string() }),
    };
    send(imports::reply, &reply.to_string());
}
