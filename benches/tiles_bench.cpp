// How the tile manager scales: updates, cutting, focus steps and memory.
#include <memory>

#include "figures.hpp"
#include "support.hpp"

namespace {

using bench::check;
using Mesh = std::shared_ptr<uf_mesh>;
using World = std::shared_ptr<uf_world>;

constexpr float tile_width = 64 * 0.3F;

uf_transform pose(float x, float z, float angle = 0) {
    return {{std::cos(angle), 0, std::sin(angle), x, 0, 1, 0, 0, -std::sin(angle), 0, std::cos(angle), z}};
}

World make_world(uint32_t max_tiles = 1024) {
    uf_world_options options;
    check(uf_world_options_init(&options, sizeof options));
    options.max_tiles = max_tiles;
    uf_world* world = nullptr;
    check(uf_world_create(&options, &world));
    return {world, uf_world_destroy};
}

Mesh make_box(float half_width) {
    uf_mesh* mesh = nullptr;
    check(uf_mesh_create_box({half_width, 1, half_width}, nullptr, &mesh));
    return {mesh, uf_mesh_release};
}

void add(const World& world, uint64_t id, const Mesh& mesh, const uf_transform& transform, bool movable = false) {
    uf_object_options options;
    check(uf_object_options_init(&options, sizeof options));
    options.movable = movable;
    check(uf_world_add_object(world.get(), id, mesh.get(), &transform, &options));
}

// Returns the tile's triangle count.
size_t fetch(const World& world, uf_tile tile) {
    uf_tile_mesh* mesh = nullptr;
    uf_tile_mesh_data data{};
    check(uf_world_get_tile_mesh(world.get(), tile, &mesh));
    if (mesh != nullptr) check(uf_tile_mesh_get_data(mesh, &data));
    uf_tile_mesh_release(mesh);
    return data.triangle_count;
}

// Returns the number of changes.
size_t drain(const World& world, bool fetch_meshes = false) {
    uf_tile_change changes[256];
    size_t total = 0;
    for (size_t count = std::size(changes); count == std::size(changes); total += count) {
        check(uf_world_take_changed_tiles(world.get(), changes, std::size(changes), &count));
        for (size_t index = 0; fetch_meshes && index < count; ++index) fetch(world, changes[index].tile);
    }
    return total;
}

// Crates at one to 50 square units, of which `movers`, spread over all the ids, take small steps in random order.
std::function<void()> updater(size_t objects, size_t movers, size_t updates, bool takes_changes) {
    const World world = make_world();
    const Mesh crate = make_box(0.5F);
    const float side = std::sqrt(50 * static_cast<float>(objects));
    bench::Random random(1);
    std::vector<std::pair<float, float>> homes;
    for (size_t id = 0; id < objects; ++id) {
        const float x = random.uniform(0, side);
        homes.emplace_back(x, random.uniform(0, side));
        add(world, id, crate, pose(x, homes.back().second), true);
    }
    if (takes_changes) drain(world);
    std::vector<std::pair<uint64_t, uf_transform>> moves;
    for (size_t index = 0; index < updates; ++index) {
        const size_t id = random.below(movers) * (objects / movers);
        const float step = random.uniform(-0.3F, 0.3F);
        moves.emplace_back(id, pose(homes[id].first + step, homes[id].second - step, step));
    }
    return [=] {
        for (size_t index = 0; index < moves.size(); ++index) {
            check(uf_world_update_object(world.get(), moves[index].first, &moves[index].second));
            if (takes_changes && index % 100 == 99) drain(world);
        }
    };
}

void updates() {
    constexpr size_t count = 100'000;
    std::printf("| Nanoseconds an update | 1,000 objects | 100,000 objects | Ratio |\n|---|---|---|---|\n");
    for (const bool takes_changes : {false, true}) {
        for (const bool all_move : {false, true}) {
            const auto times = bench::median_seconds({updater(1000, 1000, count, takes_changes),
                                                      updater(100'000, all_move ? 100'000 : 1000, count, takes_changes)});
            std::printf("| %s move%s | %.0f | %.0f | %.2f |\n", all_move ? "All" : "1,000 of them",
                        takes_changes ? ", and changes are taken every 100" : "", times[0] * 1e9 / count,
                        times[1] * 1e9 / count, times[1] / times[0]);
            bench::report({"Tiles: a move among 100,000 objects", times[1] / count, "among 1,000", times[0] / count});
        }
    }
}

void empty_cache(const World& world) {
    const uf_tile_rect nowhere{{9999, 9999}, {9999, 9999}};
    check(uf_world_set_tile_rect(world.get(), &nowhere));
    check(uf_world_set_tile_rect(world.get(), nullptr));
}

void cutting() {
    constexpr int repeats = 200;
    std::vector<std::function<void()>> contenders;
    std::vector<std::string> names;
    size_t triangles[6] = {};
    for (const size_t size : {20'000, 2'000'000}) {
        const bench::Level level = bench::hills(size);
        uf_mesh* created = nullptr;
        check(uf_mesh_create(level.positions.data(), level.vertex_count(), 0, level.indices.data(), level.triangle_count(),
                             nullptr, &created));
        const Mesh terrain(created, uf_mesh_release);
        const float half = std::sqrt(static_cast<float>(size) / 2) / 2;
        // Tiles are picked at random from the middle, so the large terrain's are seldom in the processor's cache.
        const auto reach = static_cast<int32_t>(half * 0.7F / tile_width);
        for (const char* const kind : {"aligned", "turned 45 degrees", "only a door moved"}) {
            const bool door = kind[0] == 'o';
            const World world = make_world();
            const uf_transform placed = kind[0] == 't' ? pose(-half * std::sqrt(2.0F), 0, 0.7854F) : pose(-half, -half);
            add(world, 1, terrain, placed);
            if (door) add(world, 2, make_box(1), pose(9, 9), true);
            names.push_back(std::to_string(size) + " triangles, " + kind);
            contenders.emplace_back([=, &count = triangles[contenders.size()], random = bench::Random(2)]() mutable {
                count = 0;
                for (int repeat = 0; repeat < repeats; ++repeat) {
                    const auto pick = [&] { return static_cast<int32_t>(random.below(size_t{2} * reach)) - reach; };
                    if (door) {
                        const uf_transform moved = pose(9, 9, random.uniform());
                        check(uf_world_update_object(world.get(), 2, &moved));
                    } else {
                        empty_cache(world);
                    }
                    count += fetch(world, door ? uf_tile{0, 0} : uf_tile{pick(), pick()});
                }
            });
        }
    }
    const auto times = bench::median_seconds(contenders, 9);
    std::printf("\n| Cutting one tile | Triangles in it | Microseconds | Against the first row |\n|---|---|---|---|\n");
    for (size_t index = 0; index < times.size(); ++index) {
        std::printf("| %s | %zu | %.1f | %.2f |\n", names[index].c_str(), triangles[index] / repeats,
                    times[index] * 1e6 / repeats, times[index] / times[0]);
    }
    bench::report({"Tiles: a tile mesh from 2 million triangles", times[3] / repeats, "from 20,000", times[0] / repeats});
}

void step_focus(const World& world, int column) {
    check(uf_world_set_focus(world.get(), {(static_cast<float>(column) + 0.5F) * tile_width, 0, 1}));
}

void focus_steps() {
    constexpr int steps = 100;
    std::printf("\n| A focus step: max_tiles | Active tiles | Changes | Microseconds | Nanoseconds a change |\n"
                "|---|---|---|---|---|\n");
    for (const uint32_t max_tiles : {64, 1024, 16384, 262144}) {
        const World world = make_world(max_tiles);
        add(world, 1, make_box(1e9F), pose(0, 0));
        int column = 0;
        step_focus(world, column);
        const size_t active = drain(world);
        size_t changes = 0;
        const auto walk = [&] {
            for (int step = 0; step < steps; ++step) {
                step_focus(world, ++column);
                changes = drain(world);
            }
        };
        const double time = bench::median_seconds({walk})[0] / steps;
        std::printf("| %u | %zu | %zu | %.1f | %.0f |\n", max_tiles, active, changes, time * 1e6,
                    time * 1e9 / static_cast<double>(changes));
    }
}

void long_walk() {
    const World world = make_world();
    add(world, 1, make_box(1e6F), pose(0, 0));
    add(world, 2, make_box(1), pose(0, 0), true);
    std::printf("\n| Tiles walked, fetching every change | Library heap, KiB |\n|---|---|\n");
    for (int column = 0; column <= 10'000; ++column) {
        const uf_transform companion = pose(static_cast<float>(column) * tile_width + 9, 9);
        check(uf_world_update_object(world.get(), 2, &companion));
        step_focus(world, column);
        drain(world, true);
        if (column != 100 && column != 1000 && column != 10'000) continue;
        uf_memory_stats stats;
        check(uf_get_memory_stats(&stats, sizeof stats));
        std::printf("| %d | %.0f |\n", column, static_cast<double>(stats.bytes) / 1024);
    }
}

}  // namespace

int main() {
    updates();
    cutting();
    focus_steps();
    long_walk();
}
