//! Structs that start with `struct_size` and grow at the end: options going in, statistics coming out.

use std::ptr;

use super::pointers::{input, output};
use super::status::{guard, uf_status};
use crate::error::{Error, Result};

/// No version of any struct is this large, so a larger `struct_size` is memory that was never initialised.
const MAX_STRUCT_SIZE: usize = 4096;

/// A `repr(C)` struct whose first field is `struct_size: u32`.
///
/// # Safety
/// Every bit pattern is a valid value (so `CBool`, not `bool`), and the struct has no tail padding, where a later
/// field could land.
pub(super) unsafe trait Growable: Copy {
    fn defaults() -> Self;

    /// Such options are refused, or no later version could give those bytes a meaning.
    fn sets_reserved_bytes(&self) -> bool {
        false
    }
}

/// A C `bool`, which may arrive holding any byte.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct CBool(u8);

impl From<bool> for CBool {
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

impl From<CBool> for bool {
    fn from(value: CBool) -> Self {
        value.0 != 0
    }
}

fn check_size(size: usize) -> Result<()> {
    if (size_of::<u32>()..=MAX_STRUCT_SIZE).contains(&size) && size.is_multiple_of(size_of::<u32>()) {
        Ok(())
    } else {
        Err(Error::invalid("struct_size is not the size of a struct: pass sizeof to its _init call first"))
    }
}

/// The caller's options over the defaults. NULL gives the defaults.
#[inline(always)]
pub(super) unsafe fn read_options<T: Growable>(options: *const T) -> Result<T> {
    // SAFETY: the caller's promise.
    unsafe { read_options_or(options, T::defaults) }
}

/// As `read_options`, where NULL stands for defaults that depend on a world.
#[inline(always)]
pub(super) unsafe fn read_options_or<T: Growable>(options: *const T, defaults: impl FnOnce() -> T) -> Result<T> {
    if options.is_null() {
        return Ok(defaults());
    }
    // SAFETY: every version starts with `struct_size`, and holds that many bytes.
    let value = unsafe {
        let size = *input(options.cast::<u32>(), "options")? as usize;
        if size == size_of::<T>() { options.read_unaligned() } else { read_other_version(options.cast(), size)? }
    };
    if value.sets_reserved_bytes() { Err(Error::invalid("must be 0").about("reserved")) } else { Ok(value) }
}

#[inline(never)]
unsafe fn read_other_version<T: Growable>(bytes: *const u8, size: usize) -> Result<T> {
    check_size(size)?;
    let known = size.min(size_of::<T>());
    let mut value = T::defaults();
    // SAFETY: the caller has `size` bytes, and any bytes make a valid `T`.
    let unknown = unsafe {
        ptr::copy_nonoverlapping(bytes, (&raw mut value).cast(), known);
        std::slice::from_raw_parts(bytes.add(known), size - known)
    };
    if unknown.iter().any(|&byte| byte != 0) {
        return Err(Error::invalid("the options set a field that this version of the library does not have"));
    }
    Ok(value)
}

/// Writes as much of `value` as fits in `size` bytes, zeroes the rest, and sets `struct_size`.
pub(super) unsafe fn write_sized<T: Growable>(value: T, target: *mut T, size: usize, name: &'static str) -> Result<()> {
    // SAFETY: the caller has `size` bytes at `target`, and `check_size` makes that at least `struct_size`.
    unsafe {
        output(target.cast::<u32>(), name)?;
        check_size(size)?;
        let known = size.min(size_of::<T>());
        ptr::copy_nonoverlapping((&raw const value).cast::<u8>(), target.cast(), known);
        target.cast::<u8>().add(known).write_bytes(0, size - known);
        target.cast::<u32>().write(size as u32);
    }
    Ok(())
}

/// The body of every `X_options_init`.
pub(super) unsafe fn init_options<T: Growable>(options: *mut T, size: usize) -> uf_status {
    // SAFETY: the caller's promise.
    guard(|| unsafe { write_sized(T::defaults(), options, size, "options") })
}
