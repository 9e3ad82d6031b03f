// Loading a saved mesh beside building it, both from memory.

#include <cstring>
#include <underfoot.hpp>

#include "figures.hpp"
#include "support.hpp"

namespace {

using bench::check;

constexpr int ROUNDS = 7;

// Both meshes must give the same bits for rays down onto the ground.
void compare_answers(const uf::Mesh& built, const uf::Mesh& loaded) {
    uf_mesh_data data{};
    check(built.get_data(data));
    bench::Random random(1);
    std::vector<uf_vec3> places(1000);
    for (uf_vec3& place : places) {
        const float* vertex = data.positions + 3 * random.below(data.vertex_count);
        place = {vertex[0] + random.uniform(0, 1e-3F), vertex[1], vertex[2]};
    }
    std::vector<uf_hit> first(places.size());
    std::vector<uf_hit> second(places.size());
    check(built.clamp(places, 1, 1, first));
    check(loaded.clamp(places, 1, 1, second));
    const auto agree = [](const uf_hit& a, const uf_hit& b) { return a.triangle == b.triangle && a.distance == b.distance; };
    if (std::equal(first.begin(), first.end(), second.begin(), agree)) return;
    std::fputs("The loaded mesh gives other answers\n", stderr);
    std::exit(EXIT_FAILURE);
}

// `parts` counts triangles or samples. A small mesh is made many times over, for the clock's sake.
void run(const std::string& name, size_t parts, const std::function<uf_status(uf::Mesh&)>& build) {
    uf::Mesh built;
    uf::Mesh loaded;
    size_t size = 0;
    check(build(built));
    built.save({}, size);
    std::vector<uint8_t> bytes(size);
    const size_t repeats = 1 + 100000 / parts;
    const auto repeated = [repeats](auto work) {
        return [repeats, work] {
            for (size_t repeat = 0; repeat < repeats; ++repeat) check(work());
        };
    };
    const std::vector<double> times = bench::median_seconds(
        {repeated([&] { return built.save(bytes, size); }), repeated([&] { return build(built); }),
         repeated([&] { return loaded.load(bytes); })},
        ROUNDS);
    compare_answers(built, loaded);
    const double to_ms = 1e3 / static_cast<double>(repeats);
    std::printf("| %s (%zu) | %.1f | %.3g | %.3g | %.3g | %.1f |\n", name.c_str(), parts,
                static_cast<double>(size) / static_cast<double>(parts), times[0] * to_ms, times[1] * to_ms,
                times[2] * to_ms, times[1] / times[2]);
    const auto all_parts = static_cast<double>(parts * repeats);
    const char* work = name == "heightfield" ? "Loading a saved heightfield, a sample" : "Loading a saved mesh, a triangle";
    bench::report({work, times[2] / all_parts, "building it", times[1] / all_parts});
}

void run(const bench::Level& level) {
    run(level.name, level.triangle_count(),
        [&](uf::Mesh& mesh) { return mesh.create(level.positions.data(), level.vertex_count(), 0, level.indices); });
}

void run_obj(const std::string& path) {
    const bench::Level level = bench::load_level(path);
    run(level);
    const double time = bench::median_seconds({[&] { check(uf::Mesh().load_obj(path.c_str())); }}, ROUNDS)[0];
    bench::report({"Loading and building an OBJ file, a triangle", time / static_cast<double>(level.triangle_count())});
}

void run_heightfield(uint32_t side) {
    std::vector<float> heights;
    for (uint32_t row = 0; row < side; ++row) {
        for (uint32_t column = 0; column < side; ++column) {
            heights.push_back(bench::hill_height(static_cast<float>(column), static_cast<float>(row)));
        }
    }
    run("heightfield", heights.size(), [&](uf::Mesh& mesh) { return mesh.create_heightfield(heights, side, side, 1, 1); });
}

}  // namespace

int main(int argc, char** argv) {
    std::puts("| Mesh (triangles or samples) | Saved bytes each | Save ms | Build ms | Load ms | Ratio |");
    std::puts("|---|---|---|---|---|---|");
    for (const std::string& path : bench::obj_paths(argc, argv)) run_obj(path);
    run(bench::interior());
    for (const size_t triangles : {6000, 100000, 1000000}) run(bench::hills(triangles));
    for (const uint32_t side : {129, 1025}) run_heightfield(side);
}
