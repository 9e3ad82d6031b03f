// The host's own Recast and Detour. If the linker merged them with Underfoot's, the two would share allocator hooks.
#include <DetourAlloc.h>
#include <DetourNavMesh.h>
#include <Recast.h>
#include <RecastAlloc.h>

#include <cstdlib>

namespace {

int allocations = 0;

template <class Hint>
void* count_and_allocate(size_t size, Hint /*hint*/) {
    ++allocations;
    return std::malloc(size);
}

}  // namespace

extern "C" void watch_own_recast() {
    rcAllocSetCustom(count_and_allocate<rcAllocHint>, std::free);
    dtAllocSetCustom(count_and_allocate<dtAllocHint>, std::free);
}

extern "C" bool own_recast_is_untouched_and_works() {
    const bool untouched = allocations == 0;
    rcFreeHeightField(rcAllocHeightfield());
    dtFreeNavMesh(dtAllocNavMesh());
    return untouched && allocations == 2;
}
