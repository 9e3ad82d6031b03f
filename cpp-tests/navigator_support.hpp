// A world with a navigator, and the small levels that the navigator's tests are set in.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <map>
#include <utility>

#include "support.hpp"

namespace support {

constexpr float TILE_WIDTH = 64 * 0.3F;

// The values of pin_voxels that this build takes.
#ifdef UNDERFOOT_RECAST
inline constexpr std::array PIN_CHOICES{false, true};
#else
inline constexpr std::array PIN_CHOICES{false};
#endif

using Navigator = Owned<uf_navigator, uf_navigator_destroy>;
using TileBytes = std::map<std::pair<int, int>, std::vector<uint8_t>>;

struct Route {
    uf_status status = UF_OK;
    bool complete = false;
    std::vector<uf_path_corner> corners;

    float length() const {
        float sum = 0;
        for (size_t index = 1; index < corners.size(); ++index) {
            const uf_vec3 from = corners[index - 1].position;
            const uf_vec3 to = corners[index].position;
            sum += std::hypot(to.x - from.x, to.y - from.y, to.z - from.z);
        }
        return sum;
    }
};

// Collects the log, which must hold only warnings.
class Warnings {
public:
    Warnings() {
        const auto note = [](uint32_t level, const char* message, void* user) {
            EXPECT_EQ(level, UF_LOG_WARNING);
            static_cast<Warnings*>(user)->messages.emplace_back(message);
        };
        EXPECT_OK(uf_set_log_callback(note, this));
    }
    Warnings(const Warnings&) = delete;
    Warnings& operator=(const Warnings&) = delete;
    ~Warnings() { uf_set_log_callback(nullptr, nullptr); }

    bool mention(const char* text) const {
        const auto has = [&](const std::string& message) { return message.find(text) != std::string::npos; };
        return std::any_of(messages.begin(), messages.end(), has);
    }

    std::vector<std::string> messages;
};

// A turn about the up axis, then a move.
inline uf_transform swung(float angle, uf_vec3 place) {
    const float c = std::cos(angle);
    const float s = std::sin(angle);
    return {{c, 0, s, place.x, 0, 1, 0, place.y, -s, 0, c, place.z}};
}

// Rolling ground from the origin, on a grid of 1 unit.
inline float hill_height(float x, float z) {
    return 2 * std::sin(x * 0.15F) * std::cos(z * 0.11F);
}

inline Triangles hills(uint32_t side) {
    Triangles hills;
    for (uint32_t vertex = 0; vertex < (side + 1) * (side + 1); ++vertex) {
        const uint32_t row = vertex / (side + 1);
        const uint32_t column = vertex % (side + 1);
        const auto x = static_cast<float>(column);
        const auto z = static_cast<float>(row);
        hills.positions.insert(hills.positions.end(), {x, hill_height(x, z), z});
        const uint32_t ahead = vertex + side + 1;
        if (row < side && column < side) {
            hills.indices.insert(hills.indices.end(), {vertex, ahead, vertex + 1, vertex + 1, ahead, ahead + 1});
        }
    }
    return hills;
}

// A floor in tile (100000, 0) alone, which is too far from the origin to bake.
inline Triangles too_far_out() {
    return floor_quad(1920005, 5, 1920014, 14);
}

// A world and a navigator with one default agent.
class Site {
public:
    explicit Site(const uf_navigator_options* options = nullptr, const uf_world_options* world_options = nullptr) {
        uf_world* made = nullptr;
        EXPECT_OK(uf_world_create(world_options, &made));
        world.reset(made);
        start_navigator(options);
    }

    // Replaces the navigator with one that has baked and cached nothing.
    void start_navigator(const uf_navigator_options* options = nullptr) {
        uf_navigator* made = nullptr;
        uint32_t agent = 9;
        EXPECT_OK(uf_navigator_create(world.get(), options, &made));
        navigator.reset(made);
        EXPECT_OK(uf_navigator_add_agent(made, nullptr, &agent));
        EXPECT_EQ(agent, 0U);
    }

    void add(uint64_t id, const Triangles& shape, const uf_transform& pose = translation(0, 0, 0), bool movable = false,
             uint8_t area = 63) const {
        auto options = defaults(uf_object_options_init);
        options.movable = movable;
        options.area = area;
        EXPECT_OK(uf_world_add_object(world.get(), id, make_mesh(shape).get(), &pose, &options));
    }

    void move(uint64_t id, const uf_transform& pose) const {
        EXPECT_OK(uf_world_update_object(world.get(), id, &pose));
    }

    void bake() const { EXPECT_OK(uf_navigator_wait(navigator.get(), nullptr, nullptr)); }

    // An update and its jobs, as in a game's frame. Unlike a wait, it leaves held poses alone.
    void run_frame() const {
        EXPECT_OK(uf_navigator_update(navigator.get()));
        for (bool ran = true; ran;) EXPECT_OK(uf_navigator_run_job(navigator.get(), &ran));
    }

    // Two rooms, from x = 0 to 50. The wall between them at x = 19 has a doorway from z = 8 to 12, on a tile's edge.
    void add_rooms(const uf_transform& pose = translation(0, 0, 0)) const {
        add(1, floor_quad(0, 0, 50, 30), pose);
        add(2, box({18.8F, 0, -1}, {19.2F, 4, 8}), pose);
        add(3, box({18.8F, 0, 12}, {19.2F, 4, 31}), pose);
    }

    Route route(uf_vec3 start, uf_vec3 end, const uf_path_options* options = nullptr, uint32_t agent = 0) const {
        Route route{UF_OK, false, std::vector<uf_path_corner>(512)};
        size_t count = 0;
        route.status = uf_navigator_find_path_corners(navigator.get(), agent, start, end, options, route.corners.data(),
                                                      route.corners.size(), &count, &route.complete);
        route.corners.resize(count);
        return route;
    }

    uf_navigator_stats stats() const {
        uf_navigator_stats stats{};
        EXPECT_OK(uf_navigator_get_stats(navigator.get(), &stats, sizeof stats));
        return stats;
    }

    std::vector<uf_tile_change> take_changes(uint32_t agent = 0) const {
        std::vector<uf_tile_change> changes(4096);
        size_t count = 0;
        EXPECT_OK(uf_navigator_take_changed_tiles(navigator.get(), agent, changes.data(), changes.size(), &count));
        changes.resize(count);
        return changes;
    }

    std::vector<uint8_t> bytes(uf_tile tile, uint32_t agent = 0) const {
        size_t size = 1;
        const uf_status sizing = uf_navigator_get_tile_data(navigator.get(), agent, tile, nullptr, 0, &size);
        EXPECT_EQ(sizing, size == 0 ? UF_OK : UF_ERROR_BUFFER_TOO_SMALL);
        std::vector<uint8_t> bytes(size, 0xaa);
        EXPECT_OK(uf_navigator_get_tile_data(navigator.get(), agent, tile, bytes.data(), size, &size));
        return bytes;
    }

    std::vector<uf_navmesh_triangle> triangles(uint32_t agent = 0) const {
        size_t count = 0;
        uf_navigator_get_triangles(navigator.get(), agent, nullptr, nullptr, 0, &count);
        std::vector<uf_navmesh_triangle> triangles(count);
        EXPECT_OK(uf_navigator_get_triangles(navigator.get(), agent, nullptr, triangles.data(), count, &count));
        return triangles;
    }

    TileBytes all_bytes(uint32_t agent = 0) const {
        TileBytes tiles;
        for (const uf_navmesh_triangle& triangle : triangles(agent)) {
            std::vector<uint8_t>& tile = tiles[{triangle.tile.x, triangle.tile.y}];
            if (tile.empty()) tile = bytes(triangle.tile, agent);
        }
        return tiles;
    }

    Owned<uf_world, uf_world_destroy> world;
    Navigator navigator;
};

// A door that fills the doorway of add_rooms when it is shut.
inline Triangles door_shape() {
    return box({-0.1F, 0, 0}, {0.1F, 3, 4});
}
inline uf_transform door_pose(float opening) {
    return swung(opening, {19, 0, 8});
}
constexpr float SHUT = 0;
constexpr float OPEN = 1.6F;
constexpr uf_vec3 WEST_ROOM{5, 0, 20};
constexpr uf_vec3 EAST_ROOM{45, 0, 20};

}  // namespace support
