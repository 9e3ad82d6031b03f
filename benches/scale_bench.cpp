// How time and memory grow, up to ten times the usual size: 20 million triangles and 1 million objects.
// A cost for each triangle or object that stays about level is linear growth. `--quick` leaves out the largest sizes.
#include <cstring>

#include "figures.hpp"
#include "support.hpp"

namespace {

constexpr size_t QUERIES = 200'000;

uf_memory_stats memory() {
    uf_memory_stats stats{};
    bench::check(uf_get_memory_stats(&stats, sizeof stats));
    return stats;
}

// Setting the allocator starts the peak again.
void reset_peak() {
    bench::check(uf_set_allocator(nullptr));
}

double each(double total, size_t count) {
    return total / static_cast<double>(count);
}

double bytes_each(uint64_t bytes, size_t count) {
    return each(static_cast<double>(bytes), count);
}

struct Probes {
    std::vector<uf_vec3> points;
    std::vector<uf_ray> rays;
    std::vector<uf_hit> hits = std::vector<uf_hit>(QUERIES);

    // Scattered over a square, `height` above its middle level.
    Probes(float side, float height) {
        bench::Random random(1);
        for (size_t index = 0; index < QUERIES; ++index) {
            points.push_back({random.uniform(0, side), height, random.uniform(0, side)});
            rays.push_back({points.back(), random.direction(), 100});
        }
    }
};

void measure_mesh(size_t wanted_triangles) {
    const bench::Level level = bench::hills(wanted_triangles);
    const size_t triangles = level.triangle_count();
    uf_mesh* mesh = nullptr;
    reset_peak();
    const double build = bench::seconds([&] {
        bench::check(uf_mesh_create(level.positions.data(), level.vertex_count(), 0, level.indices.data(), triangles,
                                    nullptr, &mesh));
    });
    const uf_memory_stats held = memory();
    Probes probes(std::sqrt(static_cast<float>(triangles) / 2), 8);
    const std::vector<double> queries = bench::median_seconds({
        [&] { bench::check(uf_mesh_raycast(mesh, probes.rays.data(), QUERIES, nullptr, probes.hits.data())); },
        [&] { bench::check(uf_mesh_clamp(mesh, probes.points.data(), QUERIES, 0, 20, nullptr, probes.hits.data())); },
    });
    std::printf("| %zu | %.2f | %.0f | %.0f | %.0f | %.0f | %.0f |\n", triangles, build, each(build * 1e9, triangles),
                bytes_each(held.bytes, triangles), bytes_each(held.peak_bytes, triangles),
                each(queries[0] * 1e9, QUERIES), each(queries[1] * 1e9, QUERIES));
    if (wanted_triangles == 20'000'000) {
        bench::report({"20 million triangles: building, a triangle", each(build, triangles)});
        bench::report({"20 million triangles: a ray", each(queries[0], QUERIES)});
    }
    uf_mesh_release(mesh);
}

// Crates scattered at one density, added, moved and removed in no spatial order.
void measure_world(size_t objects) {
    const float side = 4 * std::sqrt(static_cast<float>(objects));
    bench::Random random(2);
    std::vector<uf_transform> poses(objects);
    for (uf_transform& pose : poses)
        pose = {{1, 0, 0, random.uniform(0, side), 0, 1, 0, 0, 0, 0, 1, random.uniform(0, side)}};
    uf_mesh* crate = nullptr;
    uf_world* world = nullptr;
    reset_peak();
    bench::check(uf_mesh_create_box({1, 1, 1}, nullptr, &crate));
    bench::check(uf_world_create(nullptr, &world));

    const auto nanoseconds_each = [&](auto edit) {
        const double total = bench::seconds([&] {
            for (size_t id = 0; id < objects; ++id) bench::check(edit(id));
        });
        return each(total * 1e9, objects);
    };
    const double add =
        nanoseconds_each([&](size_t id) { return uf_world_add_object(world, id, crate, &poses[id], nullptr); });
    std::vector<uf_tile_change> changes(objects);
    size_t changed = 0;
    const double take = bench::seconds(
        [&] { bench::check(uf_world_take_changed_tiles(world, changes.data(), changes.size(), &changed)); });
    const uf_memory_stats held = memory();
    Probes probes(side, 2);
    const std::vector<double> rays = bench::median_seconds(
        {[&] { bench::check(uf_world_raycast(world, probes.rays.data(), QUERIES, nullptr, probes.hits.data())); }});
    const double move = nanoseconds_each([&](size_t id) {
        poses[id].m[3] += 0.5F;
        return uf_world_update_object(world, id, &poses[id]);
    });
    const double remove = nanoseconds_each([&](size_t id) { return uf_world_remove_object(world, id); });
    std::printf("| %zu | %.0f | %.0f | %.0f | %.0f | %.0f | %.0f | %.0f |\n", objects, add, each(take * 1e9, objects),
                move, remove, bytes_each(held.bytes, objects), bytes_each(held.peak_bytes, objects),
                each(rays[0] * 1e9, QUERIES));
    if (objects == 1'000'000) {
        bench::report({"A million objects: adding one", add / 1e9});
        bench::report({"A million objects: memory of one", bytes_each(held.bytes, objects)}, bench::Unit::bytes);
    }
    uf_world_destroy(world);
    uf_mesh_release(crate);
}

}  // namespace

int main(int argc, char** argv) {
    const bool quick =
        std::any_of(argv, argv + argc, [](const char* word) { return std::strcmp(word, "--quick") == 0; });

    std::printf("Meshes. Nanoseconds and bytes are for one triangle, or for one query of a batch.\n\n");
    std::printf("| Triangles | Build, s | Build, ns | Bytes | Peak bytes | Ray, ns | Clamp, ns |\n");
    std::printf("|---|---|---|---|---|---|---|\n");
    for (size_t triangles = 200'000; triangles <= (quick ? 2'000'000U : 20'000'000U); triangles *= 10)
        measure_mesh(triangles);

    std::printf("\nWorlds. Nanoseconds and bytes are for one object, or for one query of a batch.\n\n");
    std::printf(
        "| Objects | Add, ns | First take of tiles, ns | Move, ns | Remove, ns | Bytes | Peak bytes | Ray, ns |\n");
    std::printf("|---|---|---|---|---|---|---|---|\n");
    for (size_t objects = 10'000; objects <= (quick ? 100'000U : 1'000'000U); objects *= 10) measure_world(objects);
}
