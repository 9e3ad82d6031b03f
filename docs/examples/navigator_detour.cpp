// Keeps a host's own dtNavMesh, such as one that dtCrowd runs on, in step with the navigator.
#include <DetourAlloc.h>
#include <DetourNavMesh.h>
#include <underfoot.h>

#include <cstdio>
#include <cstdlib>

static void check(uf_status status) {
    if (status == UF_OK) return;
    std::fprintf(stderr, "%s\n", uf_last_error());
    std::exit(EXIT_FAILURE);
}

// Call once a frame, on the thread that owns the dtNavMesh.
static void copy_changed_tiles(uf_navigator* navigator, uint32_t agent, dtNavMesh& navmesh) {
    uf_tile_change change;
    for (size_t count = 0;
         uf_navigator_take_changed_tiles(navigator, agent, &change, 1, &count) == UF_OK && count > 0;) {
        navmesh.removeTile(navmesh.getTileRefAt(change.tile.x, change.tile.y, 0), nullptr, nullptr);
        // A loop, because a worker may swap in a larger tile between two calls.
        uint8_t* bytes = nullptr;
        size_t size = 0;
        while (uf_navigator_get_tile_data(navigator, agent, change.tile, bytes, size, &size) ==
               UF_ERROR_BUFFER_TOO_SMALL) {
            dtFree(bytes);
            bytes = static_cast<uint8_t*>(dtAlloc(size, DT_ALLOC_PERM));
        }
        if (size == 0 ||
            dtStatusFailed(navmesh.addTile(bytes, static_cast<int>(size), DT_TILE_FREE_DATA, 0, nullptr))) {
            dtFree(bytes);
        }
    }
}

int main() {
    uf_world* world = nullptr;
    uf_mesh* slab = nullptr;
    const uf_transform place{{1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1, 0}};
    check(uf_world_create(nullptr, &world));
    check(uf_mesh_create_box({30, 1, 30}, nullptr, &slab));
    check(uf_world_add_object(world, 1, slab, &place, nullptr));
    uf_mesh_release(slab);

    uf_navigator_options options;
    uf_navigator* navigator = nullptr;
    uint32_t agent = 0;
    check(uf_navigator_options_init(&options, sizeof options));
    options.poly_ref_bits = 8 * sizeof(dtPolyRef);
    options.worker_threads = 1;
    check(uf_navigator_create(world, &options, &navigator));
    check(uf_navigator_add_agent(navigator, nullptr, &agent));
    check(uf_navigator_wait(navigator, nullptr, nullptr));

    uf_detour_params values;
    check(uf_navigator_get_detour_params(navigator, agent, &values));
    const dtNavMeshParams params{
        {0, 0, 0}, values.tile_width, values.tile_height, values.max_tiles, values.max_polygons};
    dtNavMesh navmesh;
    navmesh.init(&params);
    copy_changed_tiles(navigator, agent, navmesh);

    uf_navigator_destroy(navigator);
    uf_world_destroy(world);
    return navmesh.getTileAt(0, 0, 0) != nullptr ? EXIT_SUCCESS : EXIT_FAILURE;
}
