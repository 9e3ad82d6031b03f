// Digs a crater in a terrain, and counts the navmesh tiles that it changes.
#include <cstdio>
#include <underfoot.hpp>
#include <vector>

static uf_status dig(uf::World& world, uint64_t id, uf::Mesh& terrain, uint32_t column, uint32_t row) {
    const float bowl[3 * 3] = {-1, -1, -1, -1, -2, -1, -1, -1, -1};
    const uf_status status = terrain.with_heights(terrain, {column - 1, row - 1, 3, 3}, bowl);
    return status != UF_OK ? status : world.set_object_mesh(id, terrain);
}

int main() {
    constexpr size_t side = 257;
    uf::Mesh terrain;
    uf::World world;
    std::vector<uf_tile_change> changes(1000);
    size_t at_first = 0;
    size_t after_digging = 0;
    uf_hit hit{};
    const bool failed = terrain.create_heightfield(std::vector<float>(side * side), side, side, 1, 1) ||
        world.create() || world.add_object(1, terrain, uf::translation(0, 0, 0)) ||
        world.take_changed_tiles(changes, at_first) || dig(world, 1, terrain, 105, 105) ||
        world.take_changed_tiles(changes, after_digging) || world.clamp(uf_vec3{105, 0, 105}, 1, 5, hit);
    std::printf("%s: the ground is now at %g, and %zu of %zu tiles changed\n", failed ? uf_last_error() : "ok",
                hit.position.y, after_digging, at_first);
    return failed || hit.position.y != -2 || after_digging != 1;
}
