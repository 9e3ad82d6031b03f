// An OBJ file in a world, with a navmesh that follows it.
#pragma once

#include <vector>

#include "engine.hpp"

enum Object : uint64_t { level_id, crate_id, door_id, fan_id, first_character_id };
enum Layer : uint32_t { level_layer = 1, door_layer = 2, prop_layer = 4 };

// In metres.
constexpr float character_radius = 0.25F, character_height = 1.8F;

struct Level {
    uf::World world;
    uf::Navigator navigator;
    uint32_t agent = 0;
    std::vector<Vec3> vertices;
    // World units in a metre. Every length in the sample is multiplied by it.
    float metre = 1;

    explicit Level(const char* obj_path);

    // Bakes everything, as behind a loading screen.
    void bake();
    // Bakes what this frame's edits changed, and gives the tiles whose navmesh now differs.
    std::vector<uf_tile> rebake();

    // Gives false if the path does not arrive. It then leads as near as it can, or is empty.
    bool find_path(Vec3 start, Vec3 end, std::vector<Vec3>& corners) const;
    std::vector<uf_navmesh_triangle> navmesh() const;
    uf_navigator_stats stats() const;
    uf_tile tile_at(Vec3 position) const;
};

inline bool operator==(uf_tile a, uf_tile b) { return a.x == b.x && a.y == b.y; }

inline uf_query_options only(uint32_t layers) {
    auto options = uf::defaults<uf_query_options>();
    options.layer_mask = layers;
    return options;
}

inline float length(const std::vector<Vec3>& path) {
    float sum = 0;
    for (size_t index = 1; index < path.size(); ++index) sum += length(path[index] - path[index - 1]);
    return sum;
}
