// Capsule sweeps, overlaps and character steps beside Jolt, and the other shape queries alone. Prints Markdown tables.
//
//   sweeps_bench [--no-hills] [level.obj ...]
#include <map>

#include "figures.hpp"
#include "stage.hpp"

namespace {

using bench::Level;
using bench::Stage;
using bench::operator*;
using bench::operator-;

// One row of the second table: every query about the same standing characters, in one batch.
std::string time_alone(const Level& level, const Stage& stage, const std::vector<uf_capsule_sweep>& strides) {
    const uf_world* world = stage.world.get();
    const float metre = stage.metre;
    const uf_ground_options foot{sizeof foot, 0.4F * metre, 0.5F * metre, 2 * metre, 45};
    const uf_move_options walking{sizeof walking, 0.4F * metre, 0.4F * metre, 45, 0.01F * metre, 0};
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
    if (!bench::has_option(argc, argv, "--no-hills")) {
        levels.push_back(bench::interior());
        levels.push_back(bench::hills(100'000));
    }
#ifdef HAVE_JOLT
    std::printf("Nanoseconds a query. The ratio is Jolt's time over ours.\n\n");
    std::printf("| Mesh (triangles) | Work | Underfoot | Jolt | Ratio | Answers that differ |\n|---|---|---|---|---|---|\n");
#endif
    std::map<std::string, std::vector<double>> ratios;
    std::string rows;
    for (const Level& level : levels) {
        const Stage stage(level, bench::build_mesh(level));
        const std::vector<bench::SweepWorkload> workloads = bench::sweep_workloads(stage);
#ifdef HAVE_JOLT
        bench::Jolt jolt(level, stage.metre);
        for (const auto& [work, ours, theirs, differing, count] : bench::compare_with_jolt(stage, workloads, jolt)) {
            std::printf("| %s (%zu) | %s | %.0f | %.0f | %.1f | %zu of %zu |\n", level.name.c_str(), level.triangle_count(), work.c_str(), ours,
                        theirs, theirs / ours, differing, count);
            ratios[work.substr(0, work.find(','))].push_back(theirs / ours);
            bench::report({"Shapes: " + work.substr(0, work.find(',')), ours / 1e9, "Jolt", theirs / 1e9, differing, count});
        }
#endif
        rows += time_alone(level, stage, workloads[0].sweeps);
    }
    std::printf("\n| Work | Geometric mean of the ratios |\n|---|---|\n");
    for (const auto& [work, all] : ratios) std::printf("| %s | %.2f |\n", work.c_str(), bench::geometric_mean(all));
    std::printf(
        "\nNanoseconds a query for characters on the ground, in random order.\n\n"
        "| Mesh (triangles) | Stride | Closest point | Capsule overlap | Box overlap |"
        " Ground placement | Move and slide |\n|---|---|---|---|---|---|---|\n%s",
        rows.c_str());
}
