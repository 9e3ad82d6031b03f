// The ray workloads, and how to put them to Underfoot and compare the answers.
#pragma once

#include <array>

#include "support.hpp"

namespace bench {

constexpr size_t batch_size = 256;

enum class Query { scattered, sight, clamp };

struct Workload {
    Query query;
    const char* name;
    std::vector<uf_ray> rays;  // with unit directions
    std::vector<uf_vec3> origins;
};

inline uf_vec3 operator+(uf_vec3 a, uf_vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline uf_vec3 operator-(uf_vec3 a, uf_vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline uf_vec3 operator*(uf_vec3 a, float factor) { return {a.x * factor, a.y * factor, a.z * factor}; }
inline float length(uf_vec3 a) { return std::sqrt(a.x * a.x + a.y * a.y + a.z * a.z); }

inline uf_mesh* build_mesh(const Level& level, bool ground_index = true) {
    uf_mesh_options options;
    bench::check(uf_mesh_options_init(&options, sizeof options));
    options.skip_ground_index = !ground_index;
    uf_mesh* mesh = nullptr;
    bench::check(uf_mesh_create(level.positions.data(), level.vertex_count(), 0, level.indices.data(), level.triangle_count(), &options, &mesh));
    return mesh;
}

inline std::pair<uf_vec3, uf_vec3> bounds_of(const Level& level) {
    uf_vec3 min = level.vertex(0);
    uf_vec3 max = min;
    for (size_t index = 0; index < level.vertex_count(); ++index) {
        const uf_vec3 point = level.vertex(index);
        min = {std::min(min.x, point.x), std::min(min.y, point.y), std::min(min.z, point.z)};
        max = {std::max(max.x, point.x), std::max(max.y, point.y), std::max(max.z, point.z)};
    }
    return {min, max};
}

// The length of a metre. Levels are modelled in metres, and a small model counts as 50 metres wide.
inline float metre_of(const Level& level) {
    const auto [min, max] = bounds_of(level);
    return std::min(1.0F, std::max(max.x - min.x, max.z - min.z) / 50);
}

// `count` rays of each kind. Eyes stand over points that are uniform over the level's area as seen from above.
inline std::array<Workload, 3> ray_workloads(const Level& level, size_t count) {
    const auto [min, max] = bounds_of(level);
    const auto corner = [&](size_t triangle, size_t which) { return level.vertex(level.indices[3 * triangle + which]); };
    std::vector<double> area_so_far;
    for (size_t triangle = 0; triangle < level.triangle_count(); ++triangle) {
        const uf_vec3 first = corner(triangle, 1) - corner(triangle, 0);
        const uf_vec3 second = corner(triangle, 2) - corner(triangle, 0);
        area_so_far.push_back((triangle == 0 ? 0 : area_so_far.back()) + std::abs(first.z * second.x - first.x * second.z));
    }
    Random random(1);
    const uf_vec3 eye_height{0, std::min(1.7F, 0.03F * length(max - min)), 0};
    const auto eye = [&] {
        const auto found = std::lower_bound(area_so_far.begin(), area_so_far.end(), random.uniform() * area_so_far.back());
        const auto triangle = static_cast<size_t>(found - area_so_far.begin());
        const float reach = std::sqrt(random.uniform());
        const float turn = random.uniform();
        const uf_vec3 far = corner(triangle, 1) * (1 - turn) + corner(triangle, 2) * turn;
        return corner(triangle, 0) * (1 - reach) + far * reach + eye_height;
    };

    std::array<Workload, 3> all{{{Query::scattered, "scattered", {}, {}}, {Query::sight, "sight", {}, {}}, {Query::clamp, "clamp", {}, {}}}};
    for (size_t index = 0; index < count; ++index) {
        const uf_vec3 start{random.uniform(min.x, max.x), random.uniform(min.y, max.y), random.uniform(min.z, max.z)};
        all[0].rays.push_back({start, random.direction(), INFINITY});
        const uf_vec3 from = eye();
        const uf_vec3 line = eye() - from;
        all[1].rays.push_back({from, line * (1 / length(line)), length(line)});
        all[2].origins.push_back(eye());
        all[2].rays.push_back({all[2].origins.back(), {0, -1, 0}, INFINITY});
    }
    return all;
}

// Clamps from eye height over the centres of random triangles. Where a level is mostly walls, most lie in a wall's plane.
inline Workload clamps_over_triangles(const Level& level, size_t count) {
    const auto [min, max] = bounds_of(level);
    Workload workload{Query::clamp, "clamp over a triangle", {}, {}};
    Random random(2);
    for (size_t index = 0; index < count; ++index) {
        const uint32_t* corners = &level.indices[3 * random.below(level.triangle_count())];
        const uf_vec3 centre = (level.vertex(corners[0]) + level.vertex(corners[1]) + level.vertex(corners[2])) * (1.0F / 3);
        workload.origins.push_back(centre + uf_vec3{0, std::min(1.7F, 0.03F * length(max - min)), 0});
        workload.rays.push_back({workload.origins.back(), {0, -1, 0}, INFINITY});
    }
    return workload;
}

// Answers a workload `batch` elements a call. An answer is the distance, or 0 for a blocked line of sight, or INFINITY.
template <auto Raycast, auto Occluded, auto Clamp, class Handle>
void answer(const Handle* target, const Workload& workload, size_t batch, std::vector<float>& answers) {
    std::array<uf_hit, batch_size> hits;
    std::array<bool, batch_size> blocked;
    for (size_t first = 0; first < answers.size(); first += batch) {
        if (workload.query == Query::sight) {
            check(Occluded(target, &workload.rays[first], batch, nullptr, blocked.data()));
            for (size_t index = 0; index < batch; ++index) answers[first + index] = std::array{INFINITY, 0.0F}[blocked[index]];
            continue;
        }
        check(workload.query == Query::clamp ? Clamp(target, &workload.origins[first], batch, 0, INFINITY, nullptr, hits.data())
                                             : Raycast(target, &workload.rays[first], batch, nullptr, hits.data()));
        for (size_t index = 0; index < batch; ++index) answers[first + index] = hits[index].distance;
    }
}

inline size_t differences(const std::vector<float>& ours, const std::vector<float>& theirs) {
    size_t count = 0;
    for (size_t index = 0; index < std::min(ours.size(), theirs.size()); ++index) {
        const float nearer = std::min(ours[index], theirs[index]);
        count += ours[index] != theirs[index] && std::abs(ours[index] - theirs[index]) > 1e-3F * (1 + nearer);
    }
    return count;
}

inline bool has_option(int argc, char** argv, const std::string& option) {
    return std::find(argv + 1, argv + argc, option) != argv + argc;
}

}  // namespace bench
