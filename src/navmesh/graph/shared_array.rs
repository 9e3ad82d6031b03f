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
    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        let index = index as usize;
        Some(&self.pages.get(index / PAGE)?[index / CHUNK % CHUNKS_IN_PAGE][index % CHUNK])
    }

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

impl<T> SharedArray<T> {
    /// Each index at which the two arrays may differ, with the element of each that is long enough.
    pub fn unshared<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (u32, [Option<&'a T>; 2])> {
        fn differ<Part>(parts: [Option<&Arc<Part>>; 2]) -> bool {
            parts[0].map(Arc::as_ptr) != parts[1].map(Arc::as_ptr)
        }
        let pages = move |page: usize| [self, other].map(|array| array.pages.get(page));
        let chunks = move |chunk: usize| pages(chunk / CHUNKS_IN_PAGE).map(|page| Some(&page?[chunk % CHUNKS_IN_PAGE]));
        (0..self.pages.len().max(other.pages.len()))
            .filter(move |&page| differ(pages(page)))
            .flat_map(|page| page * CHUNKS_IN_PAGE..(page + 1) * CHUNKS_IN_PAGE)
            .filter(move |&chunk| differ(chunks(chunk)))
            .flat_map(|chunk| chunk * CHUNK..(chunk + 1) * CHUNK)
            .map(move |index| (index as u32, chunks(index / CHUNK).map(|chunk| Some(&chunk?[index % CHUNK]))))
    }
}
