//! The callbacks of a host's own tile store, and merging built-in stores.

use std::ffi::{c_char, c_void};
use std::io;

use super::pointers::{input_text, output};
use super::status::{guard, uf_status};
use crate::navigator::{TileStore, buffer_for, merge_tile_stores};

/// The size of a key in a tile store. Its bytes are a hash of all that the tile depends on, and are evenly spread.
pub const UF_TILE_KEY_BYTES: u32 = 16;

/// Looks up a key of UF_TILE_KEY_BYTES in your own tile store. Give the size of what is under it, or 0 if nothing is,
/// and copy it to `bytes` if it fits in `capacity`. If it does not, you are called again with more room. Wrong bytes
/// cost a bake and a warning.
///
/// It runs wherever jobs run, on several threads at once. It must not throw, or call the navigator.
pub type uf_store_get_callback =
    Option<unsafe extern "C" fn(key: *const u8, bytes: *mut u8, capacity: usize, user: *mut c_void) -> usize>;

/// Keeps a copy of `bytes` under a key, in place of what it has, and says whether that worked. No entry ever goes out
/// of date, and you may drop any at any time. It runs as uf_store_get_callback does.
pub type uf_store_put_callback =
    Option<unsafe extern "C" fn(key: *const u8, bytes: *const u8, size: usize, user: *mut c_void) -> bool>;

/// Few tiles are larger.
const FIRST_CAPACITY: u64 = 64 << 10;

pub(super) struct CallbackStore {
    pub get: uf_store_get_callback,
    pub put: uf_store_put_callback,
    pub user: *mut c_void,
}

// SAFETY: we never read through `user`, and the callbacks are documented to run on any thread.
unsafe impl Send for CallbackStore {}
// SAFETY: as above.
unsafe impl Sync for CallbackStore {}

impl TileStore for CallbackStore {
    fn get(&self, key: &[u8; UF_TILE_KEY_BYTES as usize]) -> io::Result<Option<Vec<u8>>> {
        let Some(get) = self.get else { return Ok(None) };
        let mut capacity: u64 = FIRST_CAPACITY;
        for _ in 0..2 {
            let mut bytes: Vec<u8> = buffer_for(capacity)?;
            // SAFETY: the buffer has that capacity; the rest is the promise of whoever set the callback.
            let size: usize = unsafe { get(key.as_ptr(), bytes.as_mut_ptr(), bytes.len(), self.user) };
            if size <= bytes.len() {
                bytes.truncate(size);
                return Ok((size > 0).then_some(bytes));
            }
            capacity = size as u64;
        }
        Err(io::Error::other("store_get asked for more room twice"))
    }

    fn put(&self, key: &[u8; UF_TILE_KEY_BYTES as usize], bytes: &[u8]) -> io::Result<()> {
        let put = self.put.ok_or(io::ErrorKind::Unsupported)?;
        // SAFETY: the promise of whoever set the callback.
        let is_kept: bool = unsafe { put(key.as_ptr(), bytes.as_ptr(), bytes.len(), self.user) };
        if is_kept { Ok(()) } else { Err(io::Error::other("store_put gave false")) }
    }
}

/// Copies the tiles of one built-in store that another lacks, as when a build farm has shared the baking. Both paths
/// are folders, as for store_path, and both stores may be in use meanwhile. `copied` may be NULL.
///
/// The first folder is made if it is missing, and nothing is removed from it. A tile that is damaged or cannot be read
/// is left out, with a warning. If a folder cannot be listed or written, the status is UF_ERROR_IO.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn uf_tile_store_merge(
    utf8_into: *const c_char,
    utf8_from: *const c_char,
    copied: *mut u64,
) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe {
        let copied = (!copied.is_null()).then(|| output(copied, "copied")).transpose()?.map(|copied| copied.write(0));
        let count: u64 = merge_tile_stores(input_text(utf8_into, "utf8_into")?, input_text(utf8_from, "utf8_from")?)?;
        copied.into_iter().for_each(|copied| *copied = count);
        Ok(())
    })
}
