// The C functions through which Rust runs Detour's tile builder. The files one folder up mirror the structs.

#include "detour_sources.hpp"

UnderfootAllocator underfoot_bridge_allocator;

void underfoot_bridge_unreachable() {
    abort();
}

static_assert(sizeof(dtMeshHeader) == 100 && sizeof(dtPoly) == 32 && sizeof(dtLink) == 16 && sizeof(dtPolyDetail) == 12 &&
                  sizeof(dtOffMeshConnection) == 36,
              "Rust reads tiles in place");

// Parameters are void*, because a function whose signature names one of Detour's types would not reach the linker.
extern "C" {

// Runs once, before any other function of the bridge.
void underfoot_bridge_connect(UnderfootAllocator allocator) {
    underfoot_bridge_allocator = allocator;
}

// `parameters` is a dtNavMeshCreateParams. Gives bytes from the allocator, or NULL.
uint8_t* underfoot_tile_create(void* parameters, size_t parameters_size, int32_t* size) {
    uint8_t* bytes = nullptr;
    const bool same_layout = parameters_size == sizeof(dtNavMeshCreateParams);
    return same_layout && dtCreateNavMeshData(static_cast<dtNavMeshCreateParams*>(parameters), &bytes, size) ? bytes
                                                                                                             : nullptr;
}

}  // extern "C"
