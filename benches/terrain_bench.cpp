// Heightfields: a frame of clamps beside Embree, and lookups, rays, shapes, building and craters beside Jolt. Prints a
// Markdown table.
//
//   terrain_bench [--clamps]
//
// --clamps leaves out all but the clamps.
#include "figures.hpp"
#include "instances.hpp"
#include "stage.hpp"

namespace {

using bench::check;
using bench::Level;
using Mesh = std::shared_ptr<uf_mesh>;

constexpr size_t character_count = 2000;
constexpr size_t frame_count = 60;

struct Terrain {
    explicit Terrain(uint32_t samples) : side(samples) {
        bench::Random random(samples);
        for (uint32_t row = 0; row < side; ++row) {
            for (uint32_t column = 0; column < side; ++column) {
                heights.push_back(bench::hill_height(static_cast<float>(column), static_cast<float>(row)) + random.uniform(-0.05F, 0.05F));
            }
        }
        const Mesh mesh(build(), uf_mesh_release);
        triangles = bench::level_of(mesh.get(), "terrain");
    }

    uf_mesh* build() const {
        uf_mesh* mesh = nullptr;
        check(uf_mesh_create_heightfield(heights.data(), side, side, 1, 1, nullptr, &mesh));
        return mesh;
    }

    uint32_t side;
    std::vector<float> heights;
    Level triangles;
};

[[maybe_unused]] void print_row(const Terrain& terrain, const std::string& work, double ours, const char* peer, double theirs, const std::string& differing) {
    const auto figure = [](double nanoseconds) {
        const double scale = nanoseconds < 1e4 ? 1 : nanoseconds < 1e6 ? 1e3 : 1e6;
        std::printf(nanoseconds / scale < 100 ? "%.1f %s" : "%.0f %s", nanoseconds / scale, scale == 1 ? "ns" : scale == 1e3 ? "µs" : "ms");
    };
    std::printf("| %u x %u | %s | ", terrain.side, terrain.side, work.c_str());
    figure(ours);
    std::printf(" | %s: ", peer);
    figure(theirs);
    std::printf(" | %.1f | %s |\n", theirs / ours, differing.c_str());
}

// Every character's position in every frame, frame after frame. They walk straight at 1.4 m/s.
[[maybe_unused]] std::vector<uf_vec3> walks(const Terrain& terrain) {
    bench::Random random(3);
    std::vector<uf_vec3> positions(character_count * frame_count);
    for (size_t character = 0; character < character_count; ++character) {
        const float x = random.uniform(2, static_cast<float>(terrain.side - 3));
        const float z = random.uniform(2, static_cast<float>(terrain.side - 3));
        const float angle = random.uniform(0, 6.2831853F);
        for (size_t frame = 0; frame < frame_count; ++frame) {
            const float way = 1.4F * static_cast<float>(frame) / 60;
            uf_vec3& position = positions[frame * character_count + character];
            position = {x + way * std::cos(angle), 0, z + way * std::sin(angle)};
            position.y = bench::hill_height(position.x, position.z);
        }
    }
    return positions;
}

// Clamps from 2 above to 2 below, `batch` a call, and gives the heights.
template <auto Clamp, class Handle>
void clamp_all(const Handle* target, const std::vector<uf_vec3>& positions, size_t batch, std::vector<float>& heights) {
    static std::array<uf_hit, character_count> hits;
    for (size_t first = 0; first < positions.size(); first += batch) {
        check(Clamp(target, &positions[first], batch, 2, 2, nullptr, hits.data()));
        for (size_t index = 0; index < batch; ++index) heights[first + index] = hits[index].position.y;
    }
}

// Times our clamps, one a call and a frame a call, beside a peer that gives the same heights. Heights alone are set
// beside the peer on a bare mesh, and beside our own whole hits in a world.
template <auto Clamp, auto ClampHeights, class Handle, class Peer>
void time_clamps(const Terrain& terrain, const std::string& where, const Handle* target, const char* name, float tolerance, const Peer& peer) {
    const std::vector<uf_vec3> positions = walks(terrain);
    std::array<std::vector<float>, 3> heights;
    heights.fill(std::vector<float>(positions.size()));
    const auto count = static_cast<double>(positions.size());
    for (const size_t batch : {size_t{1}, character_count}) {
        const auto heights_alone = [&] {
            for (size_t first = 0; first < positions.size(); first += batch) check(ClampHeights(target, &positions[first], batch, 2, 2, nullptr, &heights[2][first]));
        };
        const std::vector<double> times =
            bench::median_seconds({[&] { peer(positions, heights[0]); }, [&] { clamp_all<Clamp>(target, positions, batch, heights[1]); }, heights_alone}, 15);
        const auto compare = [&](const std::string& what, size_t ours, const char* other, size_t theirs) {
            size_t differing = 0;
            for (size_t index = 0; index < positions.size(); ++index) differing += std::abs(heights[ours][index] - heights[theirs][index]) > tolerance;
            const std::string work = what + where + (batch == 1 ? ", 1 a call" : ", 2,000 a call");
            print_row(terrain, work, 1e9 * times[ours] / count, other, 1e9 * times[theirs] / count, std::to_string(differing));
            bench::report({"Terrain: " + work, times[ours] / count, other, times[theirs] / count, differing, positions.size()});
        };
        constexpr bool is_world = std::is_same_v<Handle, uf_world>;
        compare("clamp", 1, name, 0);
        compare("height", 2, is_world ? "the whole hit" : name, is_world ? 1 : 0);
    }
}

#ifdef HAVE_EMBREE
void time_frame(const Terrain& terrain) {
    bench::Scene scene;
    scene.meshes = {terrain.triangles, bench::normalised(bench::boulder(2)), bench::normalised(bench::boulder(8)), bench::normalised(bench::boulder(24))};
    scene.largest_prop = 7;
    scene.scatter_props();
    const bench::World world(scene, terrain.build());
    const bench::EmbreeWorld embree(scene, RTC_SCENE_FLAG_NONE, RTC_BUILD_QUALITY_MEDIUM);
    time_clamps<uf_world_clamp, uf_world_clamp_heights>(terrain, " among props", world.get(), "Embree", 1e-3F, [&](const std::vector<uf_vec3>& positions, std::vector<float>& heights) {
        for (size_t index = 0; index < positions.size(); ++index) {
            const uf_vec3 top{positions[index].x, positions[index].y + 2, positions[index].z};
            heights[index] = top.y - bench::embree_cast(embree.get(), {top, {0, -1, 0}, 4}, false);
        }
    });
}
#endif

#ifdef HAVE_JOLT
// Jolt rounds heights, which moves a hit a long way where a ray grazes the ground.
void time_rays(const Terrain& terrain, const uf_mesh* mesh, const bench::Jolt& jolt) {
    constexpr size_t count = 200 * bench::batch_size;
    const Mesh plain(bench::build_mesh(terrain.triangles), uf_mesh_release);
    std::array<std::vector<float>, 3> answers;
    answers.fill(std::vector<float>(count));
    for (const bench::Workload& workload : bench::ray_workloads(terrain.triangles, count)) {
        for (const size_t batch : {size_t{1}, bench::batch_size}) {
            if (workload.query == bench::Query::clamp) continue;
            const auto cast = [&](const uf_mesh* target, size_t which) {
                bench::answer<uf_mesh_raycast, uf_mesh_occluded, uf_mesh_clamp>(target, workload, batch, answers[which]);
            };
            const std::vector<double> times = bench::median_seconds({[&] { cast(mesh, 0); }, [&] { cast(plain.get(), 1); },
                                                                     [&] { jolt.raycast(workload.rays, workload.query == bench::Query::sight, answers[2]); }},
                                                                    7);
            const std::string work = std::string(workload.name) + " ray, " + std::to_string(batch) + " a call";
            for (const size_t peer : {2U, 1U}) {
                print_row(terrain, work, 1e9 * times[0] / count, peer == 2 ? "Jolt" : "as a mesh", 1e9 * times[peer] / count,
                          std::to_string(bench::differences(answers[0], answers[peer])));
                bench::report({"Terrain: rays", times[0] / count, peer == 2 ? "Jolt" : "as a mesh", times[peer] / count, bench::differences(answers[0], answers[peer]), count});
            }
        }
    }
}

void time_shapes(const Terrain& terrain, bench::Jolt& jolt) {
    const bench::Stage stage(terrain.triangles, terrain.build());
    const std::vector<bench::SweepWorkload> workloads = bench::sweep_workloads(stage);
    const std::vector<bench::Comparison> rows = bench::compare_with_jolt(stage, workloads, jolt);
    const std::vector<bench::Comparison> plain = bench::compare_with_jolt({terrain.triangles, bench::build_mesh(terrain.triangles)}, workloads, jolt);
    for (size_t index = 0; index < rows.size(); ++index) {
        print_row(terrain, rows[index].work, rows[index].ours, "Jolt", rows[index].theirs, std::to_string(rows[index].differing));
        print_row(terrain, rows[index].work, rows[index].ours, "as a mesh", plain[index].ours, "");
        const auto& [work, ours, theirs, differing, count] = rows[index];
        bench::report({"Terrain: " + work.substr(0, work.find(',')), ours / 1e9, "Jolt", theirs / 1e9, differing, count});
    }
}

void time_edits(const Terrain& terrain, bench::Jolt& jolt) {
    const std::vector<double> builds = bench::median_seconds({[&] { uf_mesh_release(terrain.build()); }, [&] { bench::Jolt(terrain.heights, terrain.side); }});
    print_row(terrain, "build", 1e9 * builds[0], "Jolt", 1e9 * builds[1], "");
    const auto samples = static_cast<double>(terrain.heights.size());
    bench::report({"Terrain: building, a sample", builds[0] / samples, "Jolt", builds[1] / samples});

    // Jolt's rectangle must be whole blocks, so it gets 10 x 10.
    constexpr size_t count = 200;
    bench::Random random(4);
    std::vector<uf_grid_rect> craters(count);
    const auto corner = [&] { return 2 * static_cast<uint32_t>(random.below(terrain.side / 2 - 5)); };
    std::generate(craters.begin(), craters.end(), [&] { return uf_grid_rect{corner(), corner(), 9, 9}; });
    std::array<float, 100> heights{};
    std::generate(heights.begin(), heights.end(), [&] { return random.uniform(-2, -1); });
    Mesh mesh(terrain.build(), uf_mesh_release);
    const bench::Stage stage(terrain.triangles, terrain.build());
    const auto dig = [&] {
        for (const uf_grid_rect& crater : craters) {
            uf_mesh* edited = nullptr;
            check(uf_mesh_with_heights(mesh.get(), crater, heights.data(), &edited));
            check(uf_world_set_object_mesh(stage.world.get(), 1, edited));
            mesh.reset(edited, uf_mesh_release);
        }
    };
    const auto dig_in_jolt = [&] {
        for (const uf_grid_rect& crater : craters) jolt.set_heights(crater.column, crater.row, 10, heights.data());
    };
    const std::vector<double> times = bench::median_seconds({dig, dig_in_jolt}, 7);
    print_row(terrain, "a 9 x 9 crater, with the swap", 1e9 * times[0] / count, "Jolt", 1e9 * times[1] / count, "");
    bench::report({"Terrain: a 9x9 crater", times[0] / count, "Jolt", times[1] / count});

    uf_mesh_stats stats;
    check(uf_mesh_get_stats(mesh.get(), &stats, sizeof stats));
    bench::report({"Terrain: memory, a sample", static_cast<double>(stats.memory_bytes) / samples, "Jolt", jolt.bytes() / samples}, bench::Unit::bytes);
    std::printf("| %u x %u | bytes a sample | %.1f | Jolt: %.1f | %.1f | |\n", terrain.side, terrain.side, static_cast<double>(stats.memory_bytes) / samples,
                jolt.bytes() / samples, jolt.bytes() / static_cast<double>(stats.memory_bytes));
}
#endif

}  // namespace

int main([[maybe_unused]] int argc, [[maybe_unused]] char** argv) {
    std::printf("| Samples | Work | Underfoot | Against | Ratio | Answers that differ |\n|---|---|---|---|---|---|\n");
    for (const uint32_t side : {1025U, 129U}) {
        const Terrain terrain(side);
#ifdef HAVE_EMBREE
        if (side == 1025) time_frame(terrain);
#endif
#ifdef HAVE_JOLT
        const Mesh mesh(terrain.build(), uf_mesh_release);
        bench::Jolt jolt(terrain.heights, side);
        time_clamps<uf_mesh_clamp, uf_mesh_clamp_heights>(terrain, "", mesh.get(), "Jolt", 0.02F,
                                                          [&](const std::vector<uf_vec3>& positions, std::vector<float>& heights) { jolt.project(positions, heights); });
        if (bench::has_option(argc, argv, "--clamps")) continue;
        time_rays(terrain, mesh.get(), jolt);
        time_shapes(terrain, jolt);
        time_edits(terrain, jolt);
#endif
    }
}
