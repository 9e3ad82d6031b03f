//! A caller's output array, which C may have left uninitialised.
//!
//! A `&mut [T]` over such memory is undefined behaviour, above all for a bool or an enum. These types can read only
//! what they have written.
#![allow(unsafe_code)]

use std::mem::MaybeUninit;
use std::ops::Range;

/// An array that can only be written.
pub(crate) struct Output<'a, T>(&'a mut [MaybeUninit<T>]);

/// One element of an [`Output`].
pub(crate) struct OutputSlot<'a, T>(&'a mut MaybeUninit<T>);

impl<'a, T: Copy, Array: AsMut<[T]> + ?Sized> From<&'a mut Array> for Output<'a, T> {
    #[inline(always)]
    fn from(array: &'a mut Array) -> Self {
        // SAFETY: the layouts are the same, and this module writes only valid values, so the array stays initialised.
        Self(unsafe { &mut *(std::ptr::from_mut(array.as_mut()) as *mut [MaybeUninit<T>]) })
    }
}

impl<'a, T: Copy> Output<'a, T> {
    #[inline(always)]
    pub fn uninitialised(array: &'a mut [MaybeUninit<T>]) -> Self {
        Self(array)
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    pub fn set(&mut self, index: usize, value: T) {
        self.0[index].write(value);
    }

    #[inline(always)]
    pub fn slot(&mut self, index: usize) -> OutputSlot<'_, T> {
        OutputSlot(&mut self.0[index])
    }

    #[inline(always)]
    pub fn slots(&mut self) -> impl Iterator<Item = OutputSlot<'_, T>> {
        self.0.iter_mut().map(OutputSlot)
    }

    #[inline(always)]
    pub fn part(&mut self, range: Range<usize>) -> Output<'_, T> {
        Output(&mut self.0[range])
    }

    /// Consecutive parts of `size` elements. The last may be shorter.
    #[inline(always)]
    pub fn chunks(&mut self, size: usize) -> impl Iterator<Item = Output<'_, T>> {
        self.0.chunks_mut(size).map(Output)
    }

    /// Gives every element one value, after which they may be read.
    #[inline(always)]
    pub fn fill(&mut self, value: T) -> &mut [T] {
        self.fill_start(usize::MAX, value)
    }

    /// As `fill`, for the first `count` elements, or for all if there are fewer.
    #[inline(always)]
    pub fn fill_start(&mut self, count: usize, value: T) -> &mut [T] {
        let count: usize = count.min(self.len());
        let start: &mut [MaybeUninit<T>] = &mut self.0[..count];
        start.fill(MaybeUninit::new(value));
        // SAFETY: each of these elements has just been written.
        unsafe { start.assume_init_mut() }
    }

    /// An empty list that is stored in the elements from `start` on.
    #[inline(always)]
    pub fn list_from(&mut self, start: usize) -> OutputList<'_, T> {
        OutputList { array: &mut self.0[start..], len: 0 }
    }
}

impl<T: Copy> OutputSlot<'_, T> {
    #[inline(always)]
    pub fn set(&mut self, value: T) {
        self.0.write(value);
    }
}

/// A list that grows in an [`Output`] until that is full.
pub(crate) struct OutputList<'a, T> {
    array: &'a mut [MaybeUninit<T>],
    len: usize,
}

impl<T: Copy> OutputList<'_, T> {
    /// Appends a value, or gives false if there is no room.
    #[inline(always)]
    pub fn try_push(&mut self, value: T) -> bool {
        let Some(free) = self.array.get_mut(self.len) else { return false };
        free.write(value);
        self.len += 1;
        true
    }

    #[inline(always)]
    pub fn written(&mut self) -> &mut [T] {
        // SAFETY: `try_push` has written the first `len` elements.
        unsafe { self.array[..self.len].assume_init_mut() }
    }
}
