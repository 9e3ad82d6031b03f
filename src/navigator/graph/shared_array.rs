//! An array whose copies share every part that neither has written to.

use std::array;
use std::ops::{Index, IndexMut};
use std::sync::Arc;

const CHUNK: usize = 64;
const CHUNKS_IN_PAGE: usize = 32;
const PAGE: usize = CHUNK * CHUNKS_IN_PAGE;

type Page<T> = [Arc<[T; CHUNK]>; CHUNKS_IN_PAGE];

/// A copy costs a pointer for each 2,048 elements. Writing past the end grows it with defaults, and moves no element.
#[derive(Clone, Default)]
pub(super) struct SharedArray<T> {
    pages: Vec<Arc<Page<T>>>,
}

impl<T> SharedArray<T> {
    /// What an array holds of which the first `used` elements have been written.
    pub fn memory_bytes(&self, used: usize) -> usize {
        self.pages.len() * size_of::<Page<T>>() + used.next_multiple_of(CHUNK) * size_of::<T>()
    }
}

impl<T> Index<u32> for SharedArray<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        let index = index as usize;
        &self.pages[index / PAGE][index / CHUNK % CHUNKS_IN_PAGE][index % CHUNK]
    }
}

impl<T: Clone + Default> IndexMut<u32> for SharedArray<T> {
    fn index_mut(&mut self, index: u32) -> &mut T {
        let index = index as usize;
        while self.pages.len() <= index / PAGE {
            let empty: Arc<[T; CHUNK]> = Arc::new(array::from_fn(|_| T::default()));
            self.pages.push(Arc::new(array::from_fn(|_| Arc::clone(&empty))));
        }
        let page: &mut Page<T> = Arc::make_mut(&mut self.pages[index / PAGE]);
        &mut Arc::make_mut(&mut page[index / CHUNK % CHUNKS_IN_PAGE])[index % CHUNK]
    }
}
