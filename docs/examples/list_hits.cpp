// Lists what a shot passes through, with a filter and a buffer that grows when it must.
#include <underfoot.h>

#include <cstdio>
#include <vector>

constexpr uint8_t foliage = 2;

static uf_status shoot(const uf_world* world, const uf_ray& ray, std::vector<uf_hit>& hits) {
    uf_query_options options;
    uf_query_options_init(&options, sizeof options);
    options.filter = [](uint64_t, uint32_t, uint8_t area, void*) { return area != foliage; };
    uf_status status = UF_ERROR_BUFFER_TOO_SMALL;
    while (status == UF_ERROR_BUFFER_TOO_SMALL) {
        size_t count = 0;
        status = uf_world_raycast_all(world, &ray, 1, &options, hits.data(), hits.size(), &count);
        hits.resize(count);
    }
    return status;
}

int main() {
    // Three walls across the z axis. The middle one is a hedge.
    const float corners[] = {-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    uf_mesh* wall = nullptr;
    uf_world* world = nullptr;
    bool ok = uf_mesh_create(corners, 4, 0, indices, 2, nullptr, &wall) == UF_OK &&
              uf_world_create(nullptr, &world) == UF_OK;
    for (uint64_t id = 1; ok && id <= 3; ++id) {
        const uf_transform place{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, static_cast<float>(id)}};
        ok = uf_world_add_object(world, id, wall, &place, nullptr) == UF_OK;
    }

    std::vector<uf_hit> hits(1);
    ok = ok && uf_world_set_object_area(world, 2, foliage) == UF_OK &&
         shoot(world, {{0, 0, 0}, {0, 0, 1}, 100}, hits) == UF_OK;
    if (!ok) std::printf("%s\n", uf_last_error());
    for (const uf_hit& hit : hits) std::printf("Object %d at %.1f\n", static_cast<int>(hit.object), hit.distance);

    uf_world_destroy(world);
    uf_mesh_release(wall);
    return ok && hits.size() == 2 ? 0 : 1;
}
