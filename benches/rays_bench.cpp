// Rays, clamps, build time and memory on single meshes, beside Embree and Jolt. Prints Markdown tables.
//
//   rays_bench [--all-peers] [--no-hills] [level.obj ...]
//
// --all-peers adds Embree's robust mode and packets, and Jolt.
#include <map>
#include <memory>

#include "figures.hpp"
#include "ray_workloads.hpp"

#ifdef HAVE_EMBREE
#include "embree_peer.hpp"
#endif
#ifdef HAVE_JOLT
#include "jolt_peer.hpp"
#endif

namespace {

using bench::Level;
using bench::Workload;

constexpr size_t ray_count = 800 * bench::batch_size;

struct Contender {
    std::string name;
    std::function<void(const Workload&, std::vector<float>&)> answer;
};

// For each line of the summary, a ratio for each mesh.
std::map<std::string, std::vector<double>> summary;

std::string title(const Level& level) { return level.name + " (" + std::to_string(level.triangle_count()) + ")"; }

#ifdef HAVE_EMBREE
Contender embree_contender(const bench::Embree& embree, const Level& level, const char* name, RTCSceneFlags flags, bool packets) {
    const std::shared_ptr<RTCSceneTy> scene(embree.build(level, flags), rtcReleaseScene);
    return {name, [scene, packets](const Workload& workload, std::vector<float>& answers) {
                const bool any_hit = workload.query == bench::Query::sight;
                for (size_t index = 0; index < answers.size(); index += packets ? 8 : 1) {
                    if (packets) {
                        bench::embree_cast8(scene.get(), &workload.rays[index], any_hit, &answers[index]);
                    } else {
                        answers[index] = bench::embree_cast(scene.get(), workload.rays[index], any_hit);
                    }
                }
            }};
}
#endif

std::vector<Contender> contenders_for(const Level& level, [[maybe_unused]] bool all_peers) {
    const std::shared_ptr<uf_mesh> mesh(bench::build_mesh(level), uf_mesh_release);
    const auto ours = [mesh](size_t batch) {
        return [mesh, batch](const Workload& workload, std::vector<float>& answers) {
            bench::answer<uf_mesh_raycast, uf_mesh_occluded, uf_mesh_clamp>(mesh.get(), workload, batch, answers);
        };
    };
    std::vector<Contender> all{{"1 a call", ours(1)}, {"256 a call", ours(bench::batch_size)}};
#ifdef HAVE_EMBREE
    static const bench::Embree embree;
    all.push_back(embree_contender(embree, level, "Embree", RTC_SCENE_FLAG_NONE, false));
    if (all_peers) {
        all.push_back(embree_contender(embree, level, "Embree robust", RTC_SCENE_FLAG_ROBUST, false));
        all.push_back(embree_contender(embree, level, "Embree packets", RTC_SCENE_FLAG_NONE, true));
    }
#endif
#ifdef HAVE_JOLT
    if (all_peers) {
        const auto cast = [jolt = std::make_shared<bench::Jolt>(level, bench::metre_of(level))](const Workload& workload, std::vector<float>& answers) {
            jolt->raycast(workload.rays, workload.query == bench::Query::sight, answers);
        };
        all.push_back({"Jolt", cast});
    }
#endif
    return all;
}

void time_queries(const Level& level, bool all_peers, bool is_first) {
    const std::vector<Contender> contenders = contenders_for(level, all_peers);
    const bool has_peer = contenders.size() > 2;
    if (is_first) {
        std::printf("Nanoseconds a ray. Ratios are the first peer's time over ours.\n\n| Mesh (triangles) | Workload |");
        for (const Contender& contender : contenders) std::printf(" %s |", contender.name.c_str());
        std::printf("%s\n|", has_peer ? " Ratio, 1 | Ratio, 256 | Answers that differ |" : "");
        for (size_t column = 0; column < contenders.size() + (has_peer ? 5 : 2); ++column) std::printf("---|");
        std::printf("\n");
    }
    const auto [scattered, sight, clamp] = bench::ray_workloads(level, ray_count);
    for (const Workload& workload : {scattered, sight, clamp, bench::clamps_over_triangles(level, ray_count)}) {
        std::vector<std::vector<float>> answers(contenders.size());
        std::vector<std::function<void()>> runs;
        for (size_t index = 0; index < contenders.size(); ++index) {
            answers[index].resize(ray_count);
            runs.emplace_back([&, index] { contenders[index].answer(workload, answers[index]); });
        }
        std::vector<double> times = bench::median_seconds(runs);
        if (answers[0] != answers[1]) {
            std::fprintf(stderr, "Single and batched answers differ on %s\n", level.name.c_str());
            std::exit(EXIT_FAILURE);
        }
        std::printf("| %s | %s |", title(level).c_str(), workload.name);
        for (size_t index = 0; index < times.size(); ++index) {
            times[index] *= 1e9 / static_cast<double>(ray_count);
            std::printf(" %.0f |", times[index]);
        }
        if (has_peer) {
            const size_t differing = bench::differences(answers[0], answers[2]);
            std::printf(" %.2f | %.2f | %zu |", times[2] / times[0], times[2] / times[1], differing);
            for (size_t ours = 0; ours < 2; ++ours) {
                const auto report = [&](const std::string& on) {
                    bench::report({on + ": " + workload.name + ", " + contenders[ours].name, times[ours] / 1e9, contenders[2].name, times[2] / 1e9, differing, ray_count});
                };
                report("Mesh");
                // It is mostly walls, which are the worst case for a clamp.
                if (level.name == "dungeon" && std::string(workload.name) == clamp.name) report("The dungeon");
            }
        }
        std::printf("\n");
        for (size_t peer = 2; peer < times.size(); ++peer) {
            for (size_t ours = 0; ours < 2; ++ours) {
                summary[contenders[peer].name + " | " + workload.name + ", " + contenders[ours].name].push_back(times[peer] / times[ours]);
            }
        }
    }
}

double bytes_of(const Level& level, bool ground_index) {
    uf_mesh* mesh = bench::build_mesh(level, ground_index);
    uf_mesh_stats stats;
    bench::check(uf_mesh_get_stats(mesh, &stats, sizeof stats));
    uf_mesh_release(mesh);
    return static_cast<double>(stats.memory_bytes);
}

void time_build(const Level& level) {
    const auto triangles = static_cast<double>(level.triangle_count());
    std::vector<std::function<void()>> builds{[&] { uf_mesh_release(bench::build_mesh(level)); }, [&] { uf_mesh_release(bench::build_mesh(level, false)); }};
#ifdef HAVE_EMBREE
    const bench::Embree embree;
    builds.emplace_back([&] { rtcReleaseScene(embree.build(level)); });
#endif
    const std::vector<double> times = bench::median_seconds(builds, triangles > 1e5 ? 5 : 11);
    std::printf("| %s | %.0f | %.0f | %.0f | %.0f |", title(level).c_str(), 1e9 * times[0] / triangles, 1e9 * times[1] / triangles,
                bytes_of(level, true) / triangles, bytes_of(level, false) / triangles);
#ifdef HAVE_EMBREE
    const double before = embree.bytes();
    RTCScene scene = embree.build(level);
    std::printf(" %.0f | %.0f | %.2f |", 1e9 * times[2] / triangles, (embree.bytes() - before) / triangles, times[2] / times[0]);
    bench::report({"Mesh: building, a triangle", times[0] / triangles, "Embree", times[2] / triangles});
    bench::report({"Mesh: memory, a triangle", bytes_of(level, true) / triangles, "Embree", (embree.bytes() - before) / triangles}, bench::Unit::bytes);
    rtcReleaseScene(scene);
    summary["Embree | build, with the ground index"].push_back(times[2] / times[0]);
#else
    std::printf(" | | |");
#endif
    summary["None | bytes a triangle"].push_back(bytes_of(level, true) / triangles);
#ifdef HAVE_JOLT
    const double jolt_bytes = bench::Jolt(level, bench::metre_of(level)).bytes() / triangles;
    std::printf(" %.0f", jolt_bytes);
    bench::report({"Mesh: memory, a triangle", bytes_of(level, true) / triangles, "Jolt", jolt_bytes}, bench::Unit::bytes);
#endif
    std::printf(" |\n");
}

}  // namespace

int main(int argc, char** argv) {
    std::vector<Level> levels;
    for (const std::string& path : bench::obj_paths(argc, argv)) levels.push_back(bench::load_level(path));
    if (!bench::has_option(argc, argv, "--no-hills")) {
        levels.push_back(bench::interior());
        for (const size_t triangles : {6'000U, 100'000U, 2'000'000U}) levels.push_back(bench::hills(triangles));
    }
    for (const Level& level : levels) time_queries(level, bench::has_option(argc, argv, "--all-peers"), &level == levels.data());

    std::printf("\nFor each triangle, with and without the ground index.\n\n");
    std::printf("| Mesh (triangles) | Build ns | Without | Bytes | Without | Embree ns | Embree bytes | Build ratio | Jolt bytes |\n");
    std::printf("|---|---|---|---|---|---|---|---|---|\n");
    for (const Level& level : levels) time_build(level);

    std::printf("\n| Peer | Work | Geometric mean of the ratios |\n|---|---|---|\n");
    for (const auto& [line, ratios] : summary) std::printf("| %s | %.2f |\n", line.c_str(), bench::geometric_mean(ratios));
}
