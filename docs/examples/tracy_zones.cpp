// Shows Underfoot's work in the Tracy profiler. It is built only where Tracy is installed.
#include <tracy/TracyC.h>
#include <underfoot.hpp>

#include <cstdlib>
#include <cstring>

static uint64_t begin_zone(const char* name, void* /*user*/) {
    const uint64_t place = ___tracy_alloc_srcloc(0, "", 0, name, std::strlen(name), 0);
    const TracyCZoneCtx zone = ___tracy_emit_zone_begin_alloc(place, 1);
    return uint64_t{zone.id} << 32 | static_cast<uint32_t>(zone.active);
}

static void end_zone(uint64_t token, void* /*user*/) {
    ___tracy_emit_zone_end({static_cast<uint32_t>(token >> 32), static_cast<int32_t>(token)});
}

int main() {
    uf_set_profiler(begin_zone, end_zone, nullptr);

    uf::Mesh ground;
    uf::World world;
    uf::Navigator navigator;
    uint32_t agent = 0;
    const bool baked = ground.create_plane(20, 20) == UF_OK && world.create() == UF_OK &&
                       world.add_object(1, ground, uf::translation(0, 0, 0)) == UF_OK &&
                       navigator.create(world) == UF_OK && navigator.add_agent(agent) == UF_OK &&
                       navigator.wait() == UF_OK;
    return baked ? EXIT_SUCCESS : EXIT_FAILURE;
}
