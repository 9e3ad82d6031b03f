// A host for the tile tests: one world, and short names for the calls that they repeat.
#pragma once

#include <map>
#include <utility>

#include "support.hpp"

namespace support {

using TileKey = std::pair<int32_t, int32_t>;
using Changes = std::map<TileKey, uint32_t>;

struct TileSnapshot {
    Owned<uf_tile_mesh, uf_tile_mesh_release> handle;
    uf_tile_mesh_data data{};

    std::vector<float> positions() const { return {data.positions, data.positions + 3 * data.vertex_count}; }
    std::vector<uint8_t> areas() const { return {data.areas, data.areas + data.triangle_count}; }
    std::pair<uint64_t, uint64_t> version() const { return {data.version.generation, data.version.revision}; }
};

// Tiles 16 wide with a border of 2, and a square of 5 x 5 round a focus.
inline uf_world_options round_tiles() {
    auto options = defaults(uf_world_options_init);
    options.cell_size = 0.25F;
    options.max_tiles = 3;
    options.settle_after = 5;
    return options;
}

class TileHost {
public:
    explicit TileHost(const uf_world_options& options = round_tiles()) {
        uf_world* created = nullptr;
        EXPECT_OK(uf_world_create(&options, &created));
        world_.reset(created);
    }

    uf_world* world() const { return world_.get(); }

    void add(uint64_t id, const Triangles& triangles, uf_transform transform = translation(0, 0, 0),
             const uf_object_options* options = nullptr) const {
        EXPECT_OK(uf_world_add_object(world(), id, make_mesh(triangles).get(), &transform, options));
    }

    void move(uint64_t id, uf_transform transform) const { EXPECT_OK(uf_world_update_object(world(), id, &transform)); }

    // One frame.
    Changes take() const {
        std::vector<uf_tile_change> list(1024);
        size_t count = 0;
        EXPECT_OK(uf_world_take_changed_tiles(world(), list.data(), list.size(), &count));
        Changes changes;
        for (size_t index = 0; index < count; ++index)
            changes[{list[index].tile.x, list[index].tile.y}] = list[index].kind;
        EXPECT_EQ(changes.size(), count);
        return changes;
    }

    TileSnapshot fetch(TileKey tile = {0, 0}) const {
        uf_tile_mesh* mesh = nullptr;
        EXPECT_OK(uf_world_get_tile_mesh(world(), {tile.first, tile.second}, &mesh));
        TileSnapshot snapshot;
        snapshot.handle.reset(mesh);
        if (mesh != nullptr) {
            EXPECT_OK(uf_tile_mesh_get_data(mesh, &snapshot.data));
        }
        return snapshot;
    }

    void report(TileKey tile, uf_version mesh, uf_version navmesh) const {
        EXPECT_OK(uf_world_report_navmesh(world(), {tile.first, tile.second}, mesh, navmesh));
    }

    uf_world_stats stats() const {
        uf_world_stats stats{};
        EXPECT_OK(uf_world_get_stats(world(), &stats, sizeof stats));
        return stats;
    }

    // The height of what queries find under a point, or -1000.
    float top_at(float x, float z) const {
        const uf_vec3 position{x, 0, z};
        uf_hit hit{};
        EXPECT_OK(uf_world_clamp(world(), &position, 1, 100, 100, nullptr, &hit));
        return hit.triangle == UF_NO_HIT ? -1000 : hit.position.y;
    }

private:
    Owned<uf_world, uf_world_destroy> world_;
};

inline Triangles crate() {
    return box({-1, 0, -1}, {1, 2, 1});
}

}  // namespace support
