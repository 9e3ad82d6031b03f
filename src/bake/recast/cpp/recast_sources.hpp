// Recast's sources, with no name left for the linker.
#pragma once

#include "runtime.hpp"

// This header declares an operator new, which no namespace may hold, so its names are changed instead.
#define rcAllocHint UnderfootAllocHint
#define rcNewTag UnderfootNewTag
#define rcVectorBase UnderfootVectorBase
#define rcTempVector UnderfootTempVector
#define rcIntArray UnderfootIntArray
#define rcScopedDelete UnderfootScopedDelete
#define rcAlloc underfoot_recast_allocate
#define rcFree underfoot_recast_release
#include "RecastAlloc.h"

void* rcAlloc(size_t bytes, rcAllocHint) {
    return allocate(bytes);
}
void rcFree(void* memory) {
    release(memory);
}

namespace {

template <typename T>
void qsort(rcScopedDelete<T>& items, size_t count, size_t item_size, Comparison compare) {
    qsort(static_cast<T*>(items), count, item_size, compare);
}

#include "Recast.cpp"

// The files define helpers of the same names, so each has a namespace.
namespace rasterization {
#include "RecastRasterization.cpp"
}
namespace filter {
#include "RecastFilter.cpp"
}
namespace area {
#include "RecastArea.cpp"
}
namespace mesh {
#include "RecastMesh.cpp"
}

// The sweeps of monotone and layer partitioning get room for one run a column, and a row with floors has more.
#undef rcAlloc
#define rcAlloc(bytes, hint) allocate(rcMax<size_t>(bytes, sizeof(uint16_t[4]) * (RC_NOT_CONNECTED + 1) * chf.width))
namespace region {
#include "RecastRegion.cpp"
}

// Merging a region's holes may read a diagonal that it never wrote.
void* allocate_zeroed(size_t bytes) {
    return memset(allocate(bytes), 0, bytes);
}
#undef rcAlloc
#define rcAlloc(bytes, hint) allocate_zeroed(bytes)
namespace contour {
#include "RecastContour.cpp"
}

}  // namespace
