// Detour's sources, with no name left for the linker.
#pragma once

#include "runtime.hpp"

// With 32-bit refs, tiles and polygons share 22 bits, and a large world would run out.
#define DT_POLYREF64
// The stock filter knows flags only, and ours goes by area.
#define DT_VIRTUAL_QUERYFILTER

namespace {

#include "DetourAlloc.h"

void* dtAlloc(size_t bytes, dtAllocHint) {
    return allocate(bytes);
}
void dtFree(void* memory) {
    release(memory);
}

#include "DetourCommon.cpp"
#include "DetourNavMesh.cpp"
#include "DetourNavMeshBuilder.cpp"
#include "DetourNavMeshQuery.cpp"
#include "DetourNode.cpp"

}  // namespace
