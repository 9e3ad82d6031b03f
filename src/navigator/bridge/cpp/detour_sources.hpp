// Detour's tile builder, with no name left for the linker.
#pragma once

#include "runtime.hpp"

// Tiles are built with the wider link array, which Rust then cuts out.
#define DT_POLYREF64

namespace {

#include "DetourAlloc.h"

void* dtAlloc(size_t bytes, dtAllocHint) {
    return allocate(bytes);
}
void dtFree(void* memory) {
    release(memory);
}

#include "DetourCommon.cpp"
#include "DetourNavMeshBuilder.cpp"

}  // namespace
