// Capsule sweeps beside Bullet's convexSweepTest, and the other shape queries alone. Prints Markdown tables.
//
//   sweeps_bench [--no-hills] [level.obj ...]
#include <cstring>
#include <memory>

#include "support.hpp"

#ifdef HAVE_BULLET
#include <btBulletCollisionCommon.h>
#endif

namespace {

using bench::Level;

constexpr size_t query_count = 8192;
// Bullet gets the first of them only, to keep a run short.
constexpr size_t peer_count = 512;

uf_vec3 operator+(uf_vec3 a, uf_vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
uf_vec3 operator-(uf_vec3 a, uf_vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
uf_vec3 operator*(uf_vec3 a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }

// A level as a world of one object, and a character to fit it.
struct Stage {
    explicit Stage(const Level& level) : min(level.vertex(0)), max(min) {
        for (size_t index = 0; index < level.vertex_count(); ++index) {
            const uf_vec3 vertex = level.vertex(index);
            min = {std::min(min.x, vertex.x), std::min(min.y, vertex.y), std::min(min.z, vertex.z)};
            max = {std::max(max.x, vertex.x), std::max(max.y, vertex.y), std::max(max.z, vertex.z)};
        }
        // A person in a level that is modelled in metres. A small model counts as 50 metres wide.
        metre = std::min(1.0F, std::max(max.x - min.x, max.z - min.z) / 50);
        uf_mesh* mesh = nullptr;
        uf_world* created = nullptr;
        const uf_transform identity{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};
        bench::check(uf_mesh_create(level.positions.data(), level.vertex_count(), 0, level.indices.data(),
                                    level.triangle_count(), nullptr, &mesh));
        bench::check(uf_world_create(nullptr, &created));
        world.reset(created);
        bench::check(uf_world_add_object(created, 1, mesh, &identity, nullptr));
        uf_mesh_release(mesh);
    }

    uf_capsule character(uf_vec3 feet) const {
        return {feet + uf_vec3{0, 0.4F, 0} * metre, feet + uf_vec3{0, 1.4F, 0} * metre, 0.4F * metre};
    }

    uf_vec3 anywhere(bench::Random& random) const {
        return {random.uniform(min.x, max.x), random.uniform(min.y, max.y), random.uniform(min.z, max.z)};
    }

    // A character that touches nothing.
    uf_capsule floating(bench::Random& random) const {
        for (int attempt = 0; attempt < 10000; ++attempt) {
            const uf_capsule capsule = character(anywhere(random) + uf_vec3{0, random.uniform(0, metre), 0});
            bool touching = false;
            bench::check(uf_world_overlap_capsule(world.get(), &capsule, 1, nullptr, &touching));
            if (!touching) return capsule;
        }
        give_up();
    }

    // A character that was dropped, and stopped 2 centimetres short of what it met.
    uf_capsule standing(bench::Random& random) const {
        for (int attempt = 0; attempt < 10000; ++attempt) {
            const uf_capsule_sweep drop{floating(random), {0, -1, 0}, INFINITY};
            uf_hit hit;
            bench::check(uf_world_sweep_capsule(world.get(), &drop, 1, nullptr, &hit));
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
    uf_vec3 min, max;
    float metre = 1;
};

struct Workload {
    const char* name;
    std::vector<uf_capsule_sweep> sweeps;
};

std::vector<Workload> workloads_for(const Stage& stage) {
    std::vector<Workload> all{{"stride", {}}, {"drop", {}}, {"scattered", {}}};
    bench::Random random(1);
    for (size_t index = 0; index < query_count; ++index) {
        const float angle = random.uniform(0, 6.2831853F);
        all[0].sweeps.push_back({stage.standing(random), {std::cos(angle), 0, std::sin(angle)}, 0.5F * stage.metre});
        uf_capsule raised = stage.standing(random);
        const uf_vec3 lift{0, random.uniform(0, 0.3F) * stage.metre, 0};
        raised = {raised.a + lift, raised.b + lift, raised.radius};
        bool touching = false;
        bench::check(uf_world_overlap_capsule(stage.world.get(), &raised, 1, nullptr, &touching));
        all[1].sweeps.push_back({touching ? stage.standing(random) : raised, {0, -1, 0}, stage.metre});
        all[2].sweeps.push_back({stage.floating(random), random.direction(), 10 * stage.metre});
    }
    return all;
}

#ifdef HAVE_BULLET
// Bullet's quantised BVH in a collision world. Its tolerances are absolute, so it is given the level in metres.
class Bullet {
public:
    Bullet(const Level& level, const Stage& stage)
        : level_(scaled(level, 1 / stage.metre)),
          metre_(stage.metre),
          triangles_(static_cast<int>(level_.triangle_count()), reinterpret_cast<int*>(level_.indices.data()), 12,
                     static_cast<int>(level_.vertex_count()), level_.positions.data(), 12),
          shape_(&triangles_, true) {
        object_.setCollisionShape(&shape_);
        world_.addCollisionObject(&object_);
    }

    float sweep(const uf_capsule_sweep& sweep) const {
        const uf_vec3 from = (sweep.capsule.a + sweep.capsule.b) * (0.5F / metre_);
        const uf_vec3 to = from + sweep.direction * (sweep.max_distance / metre_);
        const btTransform start(btMatrix3x3::getIdentity(), {from.x, from.y, from.z});
        const btTransform end(btMatrix3x3::getIdentity(), {to.x, to.y, to.z});
        btCollisionWorld::ClosestConvexResultCallback result(start.getOrigin(), end.getOrigin());
        world_.convexSweepTest(&capsule_, start, end, result);
        return result.hasHit() ? result.m_closestHitFraction * sweep.max_distance : INFINITY;
    }

private:
    static Level scaled(Level level, float scale) {
        for (float& coordinate : level.positions) coordinate *= scale;
        return level;
    }

    Level level_;
    float metre_;
    btTriangleIndexVertexArray triangles_;
    btBvhTriangleMeshShape shape_;
    btCapsuleShape capsule_{0.4F, 1};
    btCollisionObject object_;
    btDefaultCollisionConfiguration configuration_;
    btCollisionDispatcher dispatcher_{&configuration_};
    btDbvtBroadphase broadphase_;
    btCollisionWorld world_{&dispatcher_, &broadphase_, &configuration_};
};

// Returns Bullet's time over ours for each workload. Both answer the same sweeps, one a call.
std::vector<double> compare_sweeps(const Level& level, const Stage& stage, const std::vector<Workload>& workloads) {
    const Bullet bullet(level, stage);
    std::vector<double> ratios;
    for (const Workload& workload : workloads) {
        std::vector<uf_hit> ours(peer_count);
        std::vector<float> theirs(peer_count);
        const auto run_ours = [&] {
            for (size_t index = 0; index < peer_count; ++index) {
                const uf_capsule_sweep& sweep = workload.sweeps[index];
                bench::check(uf_world_sweep_capsule(stage.world.get(), &sweep, 1, nullptr, &ours[index]));
            }
        };
        const auto run_theirs = [&] {
            for (size_t index = 0; index < peer_count; ++index) theirs[index] = bullet.sweep(workload.sweeps[index]);
        };
        const std::vector<double> times = bench::median_seconds({run_ours, run_theirs}, 7);
        size_t hits = 0;
        size_t differing = 0;
        for (size_t index = 0; index < peer_count; ++index) {
            const float reach = workload.sweeps[index].max_distance;
            const float apart = std::min(ours[index].distance, reach) - std::min(theirs[index], reach);
            hits += ours[index].triangle != UF_NO_HIT ? 1 : 0;
            differing += std::abs(apart) > 0.02F * stage.metre ? 1 : 0;
        }
        ratios.push_back(times[1] / times[0]);
        std::printf("| %s (%zu) | %s | %zu%% | %.0f | %.0f | %.1f | %zu of %zu |\n", level.name.c_str(),
                    level.triangle_count(), workload.name, 100 * hits / peer_count, 1e9 * times[0] / peer_count,
                    1e9 * times[1] / peer_count, ratios.back(), differing, peer_count);
    }
    return ratios;
}
#endif

// One row of the second table: every query about the same standing characters, in one batch.
std::string time_alone(const Level& level, const Stage& stage, const std::vector<uf_capsule_sweep>& strides) {
    const uf_world* world = stage.world.get();
    const float metre = stage.metre;
    const uf_ground_options foot{sizeof foot, 0.4F * metre, 0.5F * metre, 2 * metre, 45};
    const uf_move_options walking{sizeof walking, 0.4F * metre, 0.4F * metre, 45, 0.01F * metre};
    std::vector<uf_vec3> feet;
    std::vector<uf_capsule> capsules;
    std::vector<uf_oriented_box> boxes;
    std::vector<uf_capsule_move> moves;
    for (const auto& [capsule, direction, distance] : strides) {
        feet.push_back(capsule.a - uf_vec3{0, capsule.radius, 0});
        capsules.push_back({capsule.a, capsule.b, 1.1F * capsule.radius});
        boxes.push_back({capsule.a, uf_vec3{0.4F, 0.4F, 0.4F} * metre, {0, direction.x, 0, direction.z}});
        moves.push_back({capsule, (direction * 0.08F - uf_vec3{0, 0.003F, 0}) * metre, UF_MOVE_GROUNDED});
    }
    const size_t count = strides.size();
    std::vector<uf_hit> hits(count);
    std::vector<uf_ground> grounds(count);
    std::vector<uf_move_result> results(count);
    const auto touching = std::make_unique<bool[]>(count);
    const std::vector<double> times = bench::median_seconds({
        [&] { bench::check(uf_world_sweep_capsule(world, strides.data(), count, nullptr, hits.data())); },
        [&] { bench::check(uf_world_closest_point(world, feet.data(), count, INFINITY, nullptr, hits.data())); },
        [&] { bench::check(uf_world_overlap_capsule(world, capsules.data(), count, nullptr, touching.get())); },
        [&] { bench::check(uf_world_overlap_box(world, boxes.data(), count, nullptr, touching.get())); },
        [&] { bench::check(uf_world_place_on_ground(world, feet.data(), count, &foot, nullptr, grounds.data())); },
        [&] { bench::check(uf_world_move_capsule(world, moves.data(), count, &walking, nullptr, results.data())); },
    });
    std::string row = "| " + level.name + " (" + std::to_string(level.triangle_count()) + ") |";
    for (const double time : times) {
        row += " " + std::to_string(std::lround(1e9 * time / static_cast<double>(count))) + " |";
    }
    return row + "\n";
}

}  // namespace

int main(int argc, char** argv) {
    std::vector<Level> levels;
    for (const std::string& path : bench::obj_paths(argc, argv)) levels.push_back(bench::load_level(path));
    if (std::none_of(argv, argv + argc, [](const char* word) { return std::strcmp(word, "--no-hills") == 0; })) {
        levels.push_back(bench::hills(100'000));
    }
#ifdef HAVE_BULLET
    std::printf(
        "Nanoseconds a sweep of an upright capsule, 1.8 m tall and 0.8 m wide. The ratio is Bullet's time over ours.\n"
        "A stride goes 0.5 m along the ground, a drop 1 m down to it, a scattered sweep 10 m in any direction.\n\n"
        "| Mesh (triangles) | Workload | Hits | Underfoot | Bullet | Ratio | Answers over 2 cm apart |\n"
        "|---|---|---|---|---|---|---|\n");
#else
    std::printf("Bullet is missing, so sweeps are compared with nothing.\n");
#endif
    std::vector<double> ratios;
    std::string rows;
    for (const Level& level : levels) {
        const Stage stage(level);
        const std::vector<Workload> workloads = workloads_for(stage);
#ifdef HAVE_BULLET
        for (const double ratio : compare_sweeps(level, stage, workloads)) ratios.push_back(ratio);
#endif
        rows += time_alone(level, stage, workloads[0].sweeps);
    }
    if (!ratios.empty()) {
        std::printf("\nCapsule sweeps against Bullet, geometric mean: %.1fx\n", bench::geometric_mean(ratios));
    }
    std::printf(
        "\nNanoseconds a query for characters on the ground, in random order.\n\n"
        "| Mesh (triangles) | Stride | Closest point | Capsule overlap | Box overlap |"
        " Ground placement | Move and slide |\n|---|---|---|---|---|---|---|\n%s",
        rows.c_str());
}
