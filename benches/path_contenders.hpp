// The two sides of the paths benchmark: a navigator with its world, and stock Detour on the same tiles.
#pragma once

#include <limits>

#include "../cpp-tests/stock_navmesh.hpp"
#include "support.hpp"

namespace bench {

constexpr int MAX_CORNERS = 8192;

struct Trip {
    uf_vec3 start, end;
};

struct Answer {
    bool complete = false;
    std::vector<uf_vec3> corners = std::vector<uf_vec3>(MAX_CORNERS);
    size_t count = 0;

    double length() const {
        double sum = 0;
        for (size_t index = 1; index < count; ++index) sum += rcVdist(&corners[index - 1].x, &corners[index].x);
        return sum;
    }
};

class Ours {
public:
    Ours() {
        check(uf_world_create(nullptr, &world));
        check(uf_path_options_init(&options, sizeof options));
    }
    Ours(const Ours&) = delete;
    Ours& operator=(const Ours&) = delete;
    ~Ours() {
        uf_navigator_destroy(navigator);
        uf_world_destroy(world);
    }

    void add(const Level& level) {
        uf_mesh* mesh = nullptr;
        check(uf_mesh_create(level.positions.data(), level.vertex_count(), 0, level.indices.data(),
                             level.triangle_count(), nullptr, &mesh));
        add(mesh, {0, 0, 0}, 0, nullptr);
    }

    // Gives its id.
    uint64_t add_box(uf_vec3 center, uf_vec3 size, float angle = 0, const uf_object_options* object = nullptr) {
        uf_mesh* mesh = nullptr;
        check(uf_mesh_create_box({size.x / 2, size.y / 2, size.z / 2}, nullptr, &mesh));
        return add(mesh, center, angle, object);
    }

    void bake(float radius) {
        uf_agent_options agent{};
        uint32_t number = 0;
        check(uf_agent_options_init(&agent, sizeof agent));
        agent.radius = radius;
        check(uf_navigator_create(world, nullptr, &navigator));
        check(uf_navigator_add_agent(navigator, &agent, &number));
        wait();
    }

    void wait() const { check(uf_navigator_wait(navigator, nullptr, nullptr)); }

    void find_path(Trip trip, Answer& answer) const {
        const uf_status status =
            uf_navigator_find_path(navigator, 0, trip.start, trip.end, &options, answer.corners.data(),
                                   MAX_CORNERS, &answer.count, &answer.complete);
        // A search that spends its budget counts as one that does not arrive.
        if (status != UF_ERROR_LIMIT) check(status);
    }

    uf_navigator_stats stats() const {
        uf_navigator_stats stats{};
        check(uf_navigator_get_stats(navigator, &stats, sizeof stats));
        return stats;
    }

    uf_world* world = nullptr;
    uf_navigator* navigator = nullptr;
    uf_path_options options{};

private:
    uint64_t add(uf_mesh* mesh, uf_vec3 center, float angle, const uf_object_options* object) {
        const float c = std::cos(angle);
        const float s = std::sin(angle);
        const uf_transform pose{{c, 0, s, center.x, 0, 1, 0, center.y, -s, 0, c, center.z}};
        check(uf_world_add_object(world, objects_, mesh, &pose, object));
        uf_mesh_release(mesh);
        return objects_++;
    }

    uint64_t objects_ = 0;
};

// It has 65,535 nodes, and our area costs.
class Detour {
public:
    explicit Detour(const Ours& ours) : navmesh_(params(ours.navigator)) {
        std::vector<uint8_t> bytes(1U << 20U);
        uf_tile_change change{};
        size_t count = 0;
        while (uf_navigator_take_changed_tiles(ours.navigator, 0, &change, 1, &count) == UF_OK && count == 1) {
            size_t size = 0;
            check(uf_navigator_get_tile_data(ours.navigator, 0, change.tile, bytes.data(), bytes.size(), &size));
            navmesh_.replace(change.tile, bytes.data(), size);
        }
        stock::require(dtStatusSucceed(query_.init(&navmesh_.detour(), 65535)), "dtNavMeshQuery::init");
        for (int area = 0; area < 64; ++area) filter_.setAreaCost(area, ours.options.area_costs[area]);
    }

    void find_path(Trip trip, Answer& answer) {
        // The range in which our own queries look by default.
        const float extents[] = {2.1F, 4, 2.1F};
        dtPolyRef first = 0;
        dtPolyRef last = 0;
        Trip near{};
        int length = 0;
        int count = 0;
        query_.findNearestPoly(&trip.start.x, extents, &filter_, &first, &near.start.x);
        query_.findNearestPoly(&trip.end.x, extents, &filter_, &last, &near.end.x);
        query_.findPath(first, last, &near.start.x, &near.end.x, &filter_, corridor_.data(), &length, MAX_CORNERS);
        query_.findStraightPath(&near.start.x, &near.end.x, corridor_.data(), length, &answer.corners[0].x, nullptr,
                                nullptr, &count, MAX_CORNERS);
        answer.complete = length > 0 && corridor_[static_cast<size_t>(length) - 1] == last;
        answer.count = static_cast<size_t>(count);
    }

    // What either side's path costs, from the area under a point every 25 cm.
    double cost(const Answer& answer) const {
        const float extents[] = {0.01F, 1, 0.01F};
        double sum = 0;
        for (size_t index = 1; index < answer.count; ++index) {
            const float* from = &answer.corners[index - 1].x;
            const float* to = &answer.corners[index].x;
            const int steps = static_cast<int>(rcVdist(from, to) * 4) + 1;
            for (int step = 0; step < steps; ++step) {
                const float share = (static_cast<float>(step) + 0.5F) / static_cast<float>(steps);
                float least = std::numeric_limits<float>::infinity();
                // On a border, the cheaper side counts.
                for (const float beside : {-0.002F, 0.002F}) {
                    const float scale = beside / std::max(rcVdist(from, to), 1e-3F);
                    const float point[] = {from[0] + (to[0] - from[0]) * share + (to[2] - from[2]) * scale, from[1],
                                           from[2] + (to[2] - from[2]) * share - (to[0] - from[0]) * scale};
                    dtPolyRef polygon = 0;
                    unsigned char area = 0;
                    query_.findNearestPoly(point, extents, &filter_, &polygon, nullptr);
                    navmesh_.detour().getPolyArea(polygon, &area);
                    least = std::min(least, filter_.getAreaCost(area));
                }
                sum += least * rcVdist(from, to) / static_cast<float>(steps);
            }
        }
        return sum;
    }

private:
    static dtNavMeshParams params(const uf_navigator* navigator) {
        uf_detour_params ours{};
        check(uf_navigator_get_detour_params(navigator, 0, &ours));
        return {{0, 0, 0}, ours.tile_width, ours.tile_height, ours.max_tiles, ours.max_polygons};
    }

    stock::Navmesh navmesh_;
    dtNavMeshQuery query_;
    dtQueryFilter filter_;
    std::vector<dtPolyRef> corridor_ = std::vector<dtPolyRef>(MAX_CORNERS);
};

}  // namespace bench
