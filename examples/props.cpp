#include "props.hpp"

#include <algorithm>

namespace {

// The point that is `share` of the way along a path, in the path's own height.
Vec3 along(const std::vector<Vec3>& path, float share) {
    float left = share * length(path);
    for (size_t index = 1; index < path.size(); ++index) {
        const float leg = length(path[index] - path[index - 1]);
        if (left < leg) return mix(path[index - 1], path[index], left / leg);
        left -= leg;
    }
    return path.back();
}

Vec3 on_ground(const Level& level, Vec3 position) {
    const uf_query_options ground = only(level_layer);
    uf_hit hit{};
    check(level.world.clamp(position, 2 * level.metre, 8 * level.metre, hit, &ground));
    return hit.triangle == UF_NO_HIT ? position : Vec3(hit.position);
}

// The crate and the door are one cube of half-size 1, stretched by their transforms.
uf_transform crate_pose(const Level& level, const Stage& stage, int frame) {
    const float half = level.metre;
    const Vec3 foot = on_ground(level, along(stage.crate_route, static_cast<float>(frame) / crate_stops));
    return pose({half, 0, 0}, up * half, {0, 0, half}, foot + up * half);
}

uf_transform door_pose(const Level& level, const Stage& stage, bool shut) {
    const float metre = level.metre;
    const Vec3 middle = stage.doorway + up * ((shut ? 1.4F : 4.4F) * metre);  // It drops like a portcullis.
    return pose(stage.through_door * (0.2F * metre), up * (1.6F * metre),
                cross(stage.through_door, up) * (door_half_width * metre), middle);
}

uf_transform fan_pose(const Level& level, const Stage& stage, int frame) {
    const float angle = 2 * pi * static_cast<float>(frame % 100) / 100;
    const Vec3 blade = up * std::cos(angle) + cross(stage.fan_axis, up) * std::sin(angle);
    return pose(stage.fan_axis * level.metre, blade * level.metre, cross(stage.fan_axis, blade) * level.metre,
                stage.fan_hub);
}

// Four flat blades round the x axis.
uf::Mesh make_fan() {
    std::vector<Vec3> corners{{0, 0, 0}};
    std::vector<uint32_t> indices;
    for (const Vec3 tip : {Vec3{0, 3.8F, 0}, Vec3{0, 0, 3.8F}, Vec3{0, -3.8F, 0}, Vec3{0, 0, -3.8F}}) {
        const auto first = static_cast<uint32_t>(corners.size());
        corners.insert(corners.end(), {tip, tip + cross({0.35F, 0, 0}, tip)});
        indices.insert(indices.end(), {0, first, first + 1});
    }
    uf::Mesh fan;
    check(fan.create(corners, indices));
    return fan;
}

}  // namespace

Stage village_stage() {
    return {{30, 0, 24},          {56, 0, 24}, {43.2F, 0, 24},           {1, 0, 0},
            {14.4F, 9.8F, 14.6F}, {0, 0, 1},   {{6, 0, 34}, {25, 0, 34}}};
}

Stage improvise_stage(const Level& level) {
    const std::vector<uf_navmesh_triangle> navmesh = level.navmesh();
    if (navmesh.empty()) fail("the level has no ground that a character can stand on");
    std::vector<Vec3> places;
    for (size_t index = 0; index < navmesh.size(); index += navmesh.size() / 24 + 1) {
        const uf_vec3* corners = navmesh[index].corners;
        places.push_back(mix(mix(corners[0], corners[1], 0.5F), corners[2], 1.0F / 3));
    }

    std::vector<Vec3> walk{places[0]}, path;
    for (const Vec3 start : places) {
        for (const Vec3 end : places) {
            if (level.find_path(start, end, path) && length(path) > length(walk)) walk = path;
        }
    }

    const Vec3 heading = in_plan(along(walk, 0.51F) - along(walk, 0.5F));
    const Vec3 through = length(heading) > 0 ? unit(heading) : Vec3{1, 0, 0};
    Stage stage{
        walk.front(), walk.back(), on_ground(level, along(walk, 0.5F)), through, walk.back() + up * (8 * level.metre),
        {0, 0, 1},    {}};
    for (int step = 0; step <= 30; ++step) stage.crate_route.push_back(along(walk, 0.05F + 0.01F * float(step)));
    return stage;
}

void add_props(Level& level, const Stage& stage) {
    uf::Mesh cube;
    check(cube.create_box({1, 1, 1}));
    auto options = uf::defaults<uf_object_options>();
    options.movable = true;  // A move then reuses the voxels of the level round it.
    options.area = 0;        // Nobody walks on them.
    options.layers = prop_layer;
    check(level.world.add_object(crate_id, cube, crate_pose(level, stage, 0), &options));
    check(level.world.add_object(fan_id, make_fan(), fan_pose(level, stage, 0), &options));
    options.layers = door_layer;
    check(level.world.add_object(door_id, cube, door_pose(level, stage, false), &options));
}

// Each edit reaches the queries at once, and the navmesh at the next update. An unchanged pose changes no tile.
void move_props(Level& level, const Stage& stage, int frame) {
    check(level.world.update_object(crate_id, crate_pose(level, stage, std::min(frame, crate_stops))));
    check(level.world.update_object(door_id, door_pose(level, stage, frame >= door_shuts)));
    check(level.world.update_object(fan_id, fan_pose(level, stage, frame)));
}
