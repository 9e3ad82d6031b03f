// What Recast gets in place of the C and C++ runtimes, so that all its memory is Rust's.
//
// The bridge includes its sources inside an unnamed namespace. None of its names then reaches the linker, and
// a host's own copy cannot clash with ours. The system headers that it includes must therefore come first, here.
#pragma once

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <new>

struct UnderfootAllocator {
    void* (*allocate)(size_t bytes);  // Never gives NULL.
    void (*release)(void* memory);    // Never gets NULL.
};

extern "C" {
extern UnderfootAllocator underfoot_bridge_allocator;
[[noreturn]] void underfoot_bridge_unreachable();
}

#ifdef UNDERFOOT_NO_CPP_LIBRARY
// A class with a virtual destructor refers to these, though nothing calls them. Renamed, they need no C++ library.
void operator delete(void*) noexcept __asm__("underfoot_bridge_unreachable");
void operator delete(void*, size_t) noexcept __asm__("underfoot_bridge_unreachable");
#endif

namespace {

void* allocate(size_t bytes) {
    return underfoot_bridge_allocator.allocate(bytes);
}

void release(void* memory) {
    if (memory != nullptr) {
        underfoot_bridge_allocator.release(memory);
    }
}

template <typename T>
T* create() {
    return new (allocate(sizeof(T))) T();
}

template <typename T>
void destroy(T* object) {
    object->~T();
    release(object);
}

using Comparison = int (*)(const void*, const void*);

template <typename T>
void merge_sort(T* items, size_t count, T* spare, Comparison compare) {
    if (count < 2) {
        return;
    }
    const size_t half = count / 2;
    merge_sort(items, half, spare, compare);
    merge_sort(items + half, count - half, spare, compare);
    memcpy(spare, items, half * sizeof(T));
    for (size_t low = 0, high = half, out = 0; low < half; ++out) {
        items[out] = high < count && compare(&items[high], &spare[low]) < 0 ? items[high++] : spare[low++];
    }
}

// Hides the C library's, which may call malloc and orders equal items differently on each platform.
template <typename T>
void qsort(T* items, size_t count, size_t /*item_size*/, Comparison compare) {
    T few[32];
    T* spare = count <= 64 ? few : static_cast<T*>(allocate(count / 2 * sizeof(T)));
    merge_sort(items, count, spare, compare);
    if (spare != few) {
        release(spare);
    }
}

}  // namespace
