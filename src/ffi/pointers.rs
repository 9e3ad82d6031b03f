//! Turns C pointers into references, refusing what can be seen to be wrong. `name` is the parameter's C name.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::util::output::Output;

#[cold]
fn bad_pointer<T>(pointer: *const T, name: &'static str) -> Error {
    Error::invalid(if pointer.is_null() { "is NULL" } else { "is not aligned for its type" }).about(name)
}

#[inline(always)]
pub(super) fn is_usable<T>(pointer: *const T) -> bool {
    !pointer.is_null() && pointer.is_aligned()
}

#[inline(always)]
fn check<T>(pointer: *const T, count: usize, name: &'static str) -> Result<()> {
    if !is_usable(pointer) {
        return Err(bad_pointer(pointer, name));
    }
    if count > isize::MAX as usize / size_of::<T>().max(1) {
        return Err(Error::limit("has a count whose size in bytes overflows").about(name));
    }
    Ok(())
}

/// One input value or handle.
#[inline(always)]
pub(super) unsafe fn input<'a, T>(pointer: *const T, name: &'static str) -> Result<&'a T> {
    check(pointer, 1, name)?;
    // SAFETY: checked above; the rest is the caller's promise.
    Ok(unsafe { &*pointer })
}

/// One output value, which C may have left uninitialised.
#[inline(always)]
pub(super) unsafe fn output<'a, T>(pointer: *mut T, name: &'static str) -> Result<&'a mut MaybeUninit<T>> {
    check(pointer, 1, name)?;
    // SAFETY: checked above; the rest is the caller's promise.
    Ok(unsafe { &mut *pointer.cast() })
}

/// The place for a new handle. It is set to NULL, so that it holds no stale value after a failure.
pub(super) unsafe fn output_handle<'a, T>(pointer: *mut *mut T, name: &'static str) -> Result<&'a mut *mut T> {
    // SAFETY: the caller's promise.
    Ok(unsafe { output(pointer, name) }?.write(std::ptr::null_mut()))
}

/// An input array, which may be NULL where it is empty.
#[inline(always)]
pub(super) unsafe fn input_slice<'a, T>(pointer: *const T, count: usize, name: &'static str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check(pointer, count, name)?;
    // SAFETY: checked above; the rest is the caller's promise.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

/// An output array, which may be NULL where it is empty. C may have left it uninitialised.
#[inline(always)]
pub(super) unsafe fn output_array<'a, T: Copy>(
    pointer: *mut T,
    count: usize,
    name: &'static str,
) -> Result<Output<'a, T>> {
    if count == 0 {
        return Ok(Output::uninitialised(&mut []));
    }
    check(pointer, count, name)?;
    // SAFETY: checked above; the rest is the caller's promise.
    Ok(Output::uninitialised(unsafe { std::slice::from_raw_parts_mut(pointer.cast(), count) }))
}

/// A NUL-terminated UTF-8 string.
pub(super) unsafe fn input_text<'a>(pointer: *const c_char, name: &'static str) -> Result<&'a str> {
    check(pointer, 1, name)?;
    // SAFETY: not NULL; the terminator is the caller's promise.
    unsafe { CStr::from_ptr(pointer) }.to_str().map_err(|_| Error::invalid("is not UTF-8").about(name))
}

/// An opaque C type whose pointers are really `Arc<Self::Target>`.
pub(super) trait Handle: Sized {
    type Target;

    fn wrap(value: Arc<Self::Target>) -> *mut Self {
        Arc::into_raw(value).cast_mut().cast()
    }

    #[inline(always)]
    unsafe fn get<'a>(handle: *const Self, name: &'static str) -> Result<&'a Self::Target> {
        // SAFETY: a live handle came from `wrap`.
        unsafe { input(handle.cast(), name) }
    }

    /// A reference of our own, which outlives the caller's.
    unsafe fn share(handle: *const Self, name: &'static str) -> Result<Arc<Self::Target>> {
        let pointer: *const Self::Target = handle.cast();
        check(pointer, 1, name)?;
        // SAFETY: a live handle came from `wrap`, and we add the count that the new `Arc` gives back.
        unsafe {
            Arc::increment_strong_count(pointer);
            Ok(Arc::from_raw(pointer))
        }
    }

    /// Gives up the caller's reference. NULL does nothing.
    unsafe fn release(handle: *mut Self) {
        if !handle.is_null() {
            super::status::guard(|| {
                // SAFETY: a live handle came from `wrap`, and the caller uses it no more.
                drop(unsafe { Arc::from_raw(handle.cast::<Self::Target>()) });
                Ok(())
            });
        }
    }
}
