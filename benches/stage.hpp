// A level as a world, characters that stand in it, and the queries that they make.
#pragma once

#include <memory>
#include <tuple>

#include "ray_workloads.hpp"
#ifdef HAVE_JOLT
#include "jolt_peer.hpp"
#endif

namespace bench {

constexpr size_t sweep_count = 8192;

// A level as a world of one object, and a character to fit it.
struct Stage {
    // It takes over the mesh.
    Stage(const Level& level, uf_mesh* mesh) {
        std::tie(min, max) = bounds_of(level);
        metre = metre_of(level);
        uf_world* created = nullptr;
        const uf_transform identity{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};
        check(uf_world_create(nullptr, &created));
        world.reset(created);
        check(uf_world_add_object(created, 1, mesh, &identity, nullptr));
        uf_mesh_release(mesh);
    }

    uf_capsule character(uf_vec3 feet) const {
        return {feet + uf_vec3{0, 0.4F, 0} * metre, feet + uf_vec3{0, 1.4F, 0} * metre, 0.4F * metre};
    }

    uf_vec3 anywhere(Random& random) const {
        return {random.uniform(min.x, max.x), random.uniform(min.y, max.y), random.uniform(min.z, max.z)};
    }

    // A character that touches nothing.
    uf_capsule floating(Random& random) const {
        for (int attempt = 0; attempt < 10000; ++attempt) {
            const uf_capsule capsule = character(anywhere(random) + uf_vec3{0, random.uniform(0, metre), 0});
            bool touching = false;
            check(uf_world_overlap_capsule(world.get(), &capsule, 1, nullptr, &touching));
            if (!touching) return capsule;
        }
        give_up();
    }

    // A character that was dropped, and stopped 2 centimetres short of what it met.
    uf_capsule standing(Random& random) const {
        for (int attempt = 0; attempt < 10000; ++attempt) {
            const uf_capsule_sweep drop{floating(random), {0, -1, 0}, INFINITY};
            uf_hit hit;
            check(uf_world_sweep_capsule(world.get(), &drop, 1, nullptr, &hit));
            if (hit.triangle == UF_NO_HIT || hit.distance < 0.02F * metre || hit.normal.y < 0.5F) continue;
            const uf_vec3 shift = drop.direction * (hit.distance - 0.02F * metre);
            return {drop.capsule.a + shift, drop.capsule.b + shift, drop.capsule.radius};
        }
        give_up();
    }

    [[noreturn]] static void give_up() {
        std::fprintf(stderr, "The level has no place for a character to stand\n");
        std::exit(EXIT_FAILURE);
    }

    std::unique_ptr<uf_world, decltype(&uf_world_destroy)> world{nullptr, uf_world_destroy};
    uf_vec3 min{}, max{};
    float metre = 1;
};

struct SweepWorkload {
    const char* name;
    std::vector<uf_capsule_sweep> sweeps;
};

inline std::vector<SweepWorkload> sweep_workloads(const Stage& stage) {
    std::vector<SweepWorkload> all{{"stride", {}}, {"drop", {}}, {"scattered", {}}};
    Random random(1);
    for (size_t index = 0; index < sweep_count; ++index) {
        const float angle = random.uniform(0, 6.2831853F);
        all[0].sweeps.push_back({stage.standing(random), {std::cos(angle), 0, std::sin(angle)}, 0.5F * stage.metre});
        uf_capsule raised = stage.standing(random);
        const uf_vec3 lift{0, random.uniform(0, 0.3F) * stage.metre, 0};
        raised = {raised.a + lift, raised.b + lift, raised.radius};
        bool touching = false;
        check(uf_world_overlap_capsule(stage.world.get(), &raised, 1, nullptr, &touching));
        all[1].sweeps.push_back({touching ? stage.standing(random) : raised, {0, -1, 0}, stage.metre});
        all[2].sweeps.push_back({stage.floating(random), random.direction(), 10 * stage.metre});
    }
    return all;
}

#ifdef HAVE_JOLT
// One kind of query, as Underfoot and Jolt answer it.
struct Comparison {
    std::string work;
    double ours, theirs;  // nanoseconds each
    size_t differing, count;
};

// Sweeps, overlaps and character steps, one a call. Answers differ if they are over 2 cm apart, and walks if they end
// over 20 cm apart.
inline std::vector<Comparison> compare_with_jolt(const Stage& stage, const std::vector<SweepWorkload>& workloads, Jolt& jolt) {
    const uf_world* world = stage.world.get();
    std::vector<Comparison> rows;
    std::vector<float> ours(sweep_count);
    std::vector<float> theirs(sweep_count);
    const auto compare = [&](const std::string& work, float reach, const std::function<void()>& run_ours, const std::function<void()>& run_theirs) {
        const std::vector<double> times = median_seconds({run_ours, run_theirs}, 7);
        size_t differing = 0;
        for (size_t index = 0; index < sweep_count; ++index) differing += std::abs(std::min(ours[index], reach) - std::min(theirs[index], reach)) > 0.02F * stage.metre;
        rows.push_back({work, 1e9 * times[0] / sweep_count, 1e9 * times[1] / sweep_count, differing, sweep_count});
    };
    for (const SweepWorkload& workload : workloads) {
        const auto sweep = [&] {
            for (size_t index = 0; index < sweep_count; ++index) {
                uf_hit hit;
                check(uf_world_sweep_capsule(world, &workload.sweeps[index], 1, nullptr, &hit));
                ours[index] = hit.distance;
            }
        };
        compare(std::string("sweep, ") + workload.name, workload.sweeps[0].max_distance, sweep, [&] { jolt.sweep(workload.sweeps, theirs); });
    }

    // They are wide enough to touch the ground, but half of them are lifted off it.
    std::vector<uf_capsule> capsules;
    for (const uf_capsule_sweep& stride : workloads[0].sweeps) {
        const uf_vec3 lift{0, capsules.size() % 2 == 0 ? 0 : 0.1F * stage.metre, 0};
        capsules.push_back({stride.capsule.a + lift, stride.capsule.b + lift, 1.1F * stride.capsule.radius});
    }
    const auto overlap = [&] {
        for (size_t index = 0; index < sweep_count; ++index) {
            bool touching = false;
            check(uf_world_overlap_capsule(world, &capsules[index], 1, nullptr, &touching));
            ours[index] = std::array{INFINITY, 0.0F}[touching];
        }
    };
    compare("capsule overlap", stage.metre, overlap, [&] { jolt.overlap(capsules, theirs); });

    constexpr size_t walkers = 256;
    constexpr int frames = 30;
    const uf_move_options options{sizeof options, 0.4F * stage.metre, 0.4F * stage.metre, 45, 0.01F * stage.metre, 0};
    std::vector<uf_capsule_move> starts;
    for (size_t index = 0; index < walkers; ++index) {
        const uf_capsule_sweep& stride = workloads[0].sweeps[index];
        starts.push_back({stride.capsule, (stride.direction * 0.08F - uf_vec3{0, 0.003F, 0}) * stage.metre, UF_MOVE_GROUNDED});
    }
    std::vector<uf_capsule_move> moves;
    std::vector<uf_vec3> feet;
    const auto walk = [&] {
        for (int frame = 0; frame < frames; ++frame) {
            for (uf_capsule_move& move : moves) {
                uf_move_result result;
                check(uf_world_move_capsule(world, &move, 1, &options, nullptr, &result));
                move = {{move.capsule.a + result.displacement, move.capsule.b + result.displacement, move.capsule.radius}, move.displacement, result.flags};
            }
        }
    };
    const auto reset = [&] {
        moves = starts;
        jolt.place_characters(starts);
    };
    const std::vector<double> times = median_seconds({reset, walk, [&] { jolt.walk(frames, feet); }}, 7);
    size_t differing = 0;
    for (size_t index = 0; index < walkers; ++index) {
        differing += length(moves[index].capsule.a - uf_vec3{0, moves[index].capsule.radius, 0} - feet[index]) > 0.2F * stage.metre;
    }
    rows.push_back({"character step", 1e9 * times[1] / (walkers * frames), 1e9 * times[2] / (walkers * frames), differing, walkers});
    return rows;
}
#endif

}  // namespace bench
