// A host with its own Recast: takes the changed tiles, bakes them and reports back, until a fan causes no more bakes.
#include <Recast.h>
#include <underfoot.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <utility>
#include <vector>

namespace {

void check(bool succeeded, const char* cause) {
    if (succeeded) return;
    std::fprintf(stderr, "%s\n", cause);
    std::exit(EXIT_FAILURE);
}

void check(uf_status status) {
    check(status == UF_OK, uf_last_error());
}

template <class T>
std::unique_ptr<T, void (*)(T*)> own(T* value, void (*release)(T*)) {
    return {value, release};
}

// Stands for the bytes of dtCreateNavMeshData.
using BakedTile = std::vector<unsigned short>;

BakedTile bake(const uf_world_options& grid, const uf_tile_mesh_data& mesh) {
    const int border = static_cast<int>(grid.border_size);
    const int cells = static_cast<int>(grid.tile_size) + 2 * border;
    const int vertices = static_cast<int>(mesh.vertex_count);
    const int triangles = static_cast<int>(mesh.triangle_count);
    constexpr float cell_height = 0.2F;
    constexpr int height = 10;  // the agent, in cells
    constexpr int climb = 4;
    constexpr int radius = 2;

    rcContext context(false);
    std::vector<unsigned char> areas(mesh.areas, mesh.areas + triangles);
    rcClearUnwalkableTriangles(&context, 45, mesh.positions, vertices, mesh.indices, triangles, areas.data());

    // Whole cell heights keep the voxels in place when the lowest vertex moves.
    const float low[3] = {mesh.bounds_min[0], std::floor(mesh.bounds_min[1] / cell_height) * cell_height,
                          mesh.bounds_min[2]};
    const auto solid = own(rcAllocHeightfield(), rcFreeHeightField);
    check(rcCreateHeightfield(&context, *solid, cells, cells, low, mesh.bounds_max, grid.cell_size, cell_height) &&
              rcRasterizeTriangles(&context, mesh.positions, vertices, mesh.indices, areas.data(), triangles, *solid,
                                   climb),
          "Recast could not rasterise a tile");
    rcFilterLedgeSpans(&context, height, climb, *solid);
    rcFilterWalkableLowHeightSpans(&context, height, *solid);

    const auto open = own(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
    const auto contours = own(rcAllocContourSet(), rcFreeContourSet);
    const auto polygons = own(rcAllocPolyMesh(), rcFreePolyMesh);
    check(rcBuildCompactHeightfield(&context, height, climb, *solid, *open) &&
              rcErodeWalkableArea(&context, radius, *open) && rcBuildDistanceField(&context, *open) &&
              rcBuildRegions(&context, *open, border, 64, 400) &&
              rcBuildContours(&context, *open, 1.3F, 40, *contours) &&
              rcBuildPolyMesh(&context, *contours, 6, *polygons),
          "Recast could not bake a tile");
    BakedTile baked(polygons->verts, polygons->verts + ptrdiff_t{3} * polygons->nverts);
    baked.insert(baked.end(), polygons->polys, polygons->polys + ptrdiff_t{12} * polygons->npolys);
    return baked;
}

struct Navmesh {
    std::map<std::pair<int32_t, int32_t>, std::pair<BakedTile, uf_version>> tiles;
    uint64_t revision = 0;
    int bakes = 0;

    void update(uf_world* world, const uf_world_options& grid) {
        uf_tile_change changes[16];  // this frame's budget; the rest wait
        size_t count = 0;
        check(uf_world_take_changed_tiles(world, changes, 16, &count));
        for (size_t index = 0; index < count; ++index) {
            const uf_tile tile = changes[index].tile;
            uf_tile_mesh* mesh = nullptr;
            if (changes[index].kind != UF_TILE_REMOVED) check(uf_world_get_tile_mesh(world, tile, &mesh));
            if (mesh == nullptr) {
                tiles.erase({tile.x, tile.y});
                continue;
            }
            uf_tile_mesh_data data;
            check(uf_tile_mesh_get_data(mesh, &data));
            const BakedTile baked = bake(grid, data);
            ++bakes;
            auto& [current, version] = tiles[{tile.x, tile.y}];
            if (std::exchange(current, baked) != baked) version = {1, ++revision};
            check(uf_world_report_navmesh(world, tile, data.version, version));
            uf_tile_mesh_release(mesh);
        }
    }
};

uf_transform fan_pose(int frame) {
    const float angle = static_cast<float>(frame % 12) * 0.5236F;
    return {{std::cos(angle), 0, std::sin(angle), 9, 0, 1, 0, 5, -std::sin(angle), 0, std::cos(angle), 9}};
}

}  // namespace

int main() {
    uf_world_options grid;
    uf_object_options moving;
    check(uf_world_options_init(&grid, sizeof grid));
    check(uf_object_options_init(&moving, sizeof moving));
    moving.movable = true;

    uf_world* world = nullptr;
    uf_mesh* floor = nullptr;
    uf_mesh* blade = nullptr;
    check(uf_world_create(&grid, &world));
    check(uf_mesh_create_plane(15, 15, nullptr, &floor));
    check(uf_mesh_create_box({1.5F, 0.05F, 0.1F}, nullptr, &blade));
    const uf_transform identity{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};
    uf_transform fan = fan_pose(0);
    check(uf_world_add_object(world, 1, floor, &identity, nullptr));
    check(uf_world_add_object(world, 2, blade, &fan, &moving));
    uf_mesh_release(floor);
    uf_mesh_release(blade);

    Navmesh navmesh;
    for (int frame = 0; frame < 600; ++frame) {
        fan = fan_pose(frame);
        check(uf_world_update_object(world, 2, &fan));
        check(uf_world_set_focus(world, {0, 0, 0}));  // the player's position
        navmesh.update(world, grid);
    }
    std::printf("%zu tiles, and %d bakes in 600 frames\n", navmesh.tiles.size(), navmesh.bakes);
    uf_world_destroy(world);
    return navmesh.tiles.size() == 4 && navmesh.bakes < 16 ? EXIT_SUCCESS : EXIT_FAILURE;
}
