// Small scenes that are set down at many offsets and angles to the grids.
#pragma once

#include <random>

#include "navigator_support.hpp"

namespace support {

constexpr float DEGREE = 3.14159265F / 180;

// The same numbers on every standard library.
class Random {
public:
    explicit Random(uint32_t seed) : engine_(seed) {}

    float between(float low, float high) { return low + (high - low) * static_cast<float>(engine_() >> 8U) * 0x1p-24F; }

    uint64_t seed() { return engine_(); }

private:
    std::mt19937 engine_;
};

inline uf_agent_options sized(float radius, float height, float max_climb) {
    auto agent = defaults(uf_agent_options_init);
    agent.radius = radius;
    agent.height = height;
    agent.max_climb = max_climb;
    return agent;
}

inline uf_agent_options person() {
    return sized(0.3F, 1.8F, 0.4F);
}

inline uf_agent_options default_agent() {
    return defaults(uf_agent_options_init);
}

// Where a scene stands: a turn about the up axis, then a move.
struct Pose {
    float angle = 0;
    uf_vec3 offset{};

    uf_transform transform() const { return swung(angle, offset); }

    uf_vec3 to_world(uf_vec3 point) const {
        const float c = std::cos(angle);
        const float s = std::sin(angle);
        return {c * point.x + s * point.z + offset.x, point.y + offset.y, c * point.z - s * point.x + offset.z};
    }

    uf_vec3 to_scene(uf_vec3 point) const {
        return Pose{-angle, {}}.to_world({point.x - offset.x, point.y - offset.y, point.z - offset.z});
    }
};

// Checks a scene as it is written, and then in other poses. With --gtest_repeat, each round has new ones.
template <class Check>
void sweep(int count, const Check& check) {
    static Random random(1);
    for (int index = 0; index < count && !testing::Test::HasFailure(); ++index) {
        Pose pose{random.between(0, 360 * DEGREE),
                  {random.between(-20, 20), random.between(-3, 3), random.between(-20, 20)}};
        // The grid's own axes and diagonals are the worst for rounding.
        if (index % 3 == 1) pose.angle = std::round(pose.angle / (45 * DEGREE)) * 45 * DEGREE;
        if (index == 0) pose = {};
        SCOPED_TRACE(testing::Message() << std::setprecision(9) << "angle " << pose.angle << ", offset "
                                        << pose.offset.x << " " << pose.offset.y << " " << pose.offset.z);
        check(pose, random);
    }
}

// A world and a navigator with one agent. Its methods take and give positions in the scene's own space.
class Scene {
public:
    Scene(const Pose& pose, const uf_agent_options& agent, const uf_navigator_options* options = nullptr,
          const uf_world_options* world_options = nullptr)
        : site(options, world_options), pose_(pose) {
        uf_navigator* made = nullptr;
        uint32_t number = 0;
        EXPECT_OK(uf_navigator_create(site.world.get(), options, &made));
        site.navigator.reset(made);
        EXPECT_OK(uf_navigator_add_agent(made, &agent, &number));
    }

    // Gives the object's id.
    uint64_t add(const Triangles& shape, const uf_object_options& options = defaults(uf_object_options_init)) {
        const uf_transform transform = pose_.transform();
        EXPECT_OK(uf_world_add_object(site.world.get(), next_id_, make_mesh(shape).get(), &transform, &options));
        return next_id_++;
    }

    void move(uint64_t id, uf_vec3 shift) const { site.move(id, swung(pose_.angle, pose_.to_world(shift))); }

    Route route(uf_vec3 start, uf_vec3 end, const uf_path_options* options = nullptr) const {
        site.bake();
        Route route = site.route(pose_.to_world(start), pose_.to_world(end), options);
        for (uf_path_corner& corner : route.corners) corner.position = pose_.to_scene(corner.position);
        return route;
    }

    // Whether a path gets to the end itself, and not just to some navmesh near it.
    bool arrives(uf_vec3 start, uf_vec3 end, const uf_path_options* options = nullptr) const {
        const Route path = route(start, end, options);
        if (!path.complete) return false;
        const uf_vec3 last = path.corners.back().position;
        return std::hypot(last.x - end.x, last.y - end.y, last.z - end.z) < 0.45F;
    }

    // The area of the navmesh right at a point, or 0 if there is none.
    int area_at(uf_vec3 point) const {
        site.bake();
        auto options = defaults(uf_path_options_init);
        options.search_radius = 0.01F;
        options.search_height = 0.45F;
        uf_vec3 found{};
        uint8_t area = 0;
        uf_navigator_nearest_point(site.navigator.get(), 0, pose_.to_world(point), &options, &found, &area);
        return area;
    }

    Site site;

private:
    Pose pose_;
    uint64_t next_id_ = 1;
};

inline uf_object_options with_area(uint8_t area) {
    auto options = defaults(uf_object_options_init);
    options.area = area;
    return options;
}

// A surface through points (x, y), from -half_width to half_width in z.
inline Triangles profile(const std::vector<std::pair<float, float>>& points, float half_width) {
    Triangles surface;
    for (const auto& [x, y] : points) {
        const auto count = static_cast<uint32_t>(surface.vertex_count());
        surface.positions.insert(surface.positions.end(), {x, y, -half_width, x, y, half_width});
        if (count > 0)
            surface.indices.insert(surface.indices.end(),
                                   {count - 2, count - 1, count + 1, count - 2, count + 1, count});
    }
    return surface;
}

// Ground from the origin, on a grid of 1 unit.
template <class Height>
Triangles terrain(uint32_t side, const Height& height) {
    Triangles ground = hills(side);
    for (size_t index = 0; index < ground.positions.size(); index += 3) {
        ground.positions[index + 1] = height(ground.positions[index], ground.positions[index + 2]);
    }
    return ground;
}

inline Triangles posed(Triangles shape, const Pose& pose) {
    for (size_t index = 0; index < shape.positions.size(); index += 3) {
        float* position = &shape.positions[index];
        const uf_vec3 moved = pose.to_world({position[0], position[1], position[2]});
        std::memcpy(position, &moved, sizeof moved);
    }
    return shape;
}

}  // namespace support
