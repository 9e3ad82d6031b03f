// The navigator beside stock Recast: a first bake, a door moved to a new pose, whether paths agree, many floors,
// game maps, and two threads.
//
// Stock Recast is handed each tile's triangles ready cut, from a second world. Our times include cutting them.

#include "figures.hpp"
#include "grid_maps.hpp"
#include "support.hpp"

#ifdef HAVE_RECAST

#include "../cpp-tests/stock_navmesh.hpp"

namespace {

using bench::check;
using stock::Freed;

constexpr uint64_t LEVEL_ID = 0;
constexpr size_t DOORS = 20;
constexpr int POSES_PER_ROUND = 3;
constexpr int ROUNDS = 5;

// For a person, stock Recast gets the coarsest voxels with which it finds the doors, ramps and stairs. Its regions,
// walls and height samples keep their sizes in metres.
const stock::Settings DEFAULT_AGENT;
const stock::Settings PERSON{0.3F, 1.8F, 0.4F, 3, 0.05F, 0.9F};

Freed<uf_mesh> make_mesh(const bench::Level& level) {
    uf_mesh* mesh = nullptr;
    check(uf_mesh_create(level.positions.data(), level.vertex_count(), 3 * sizeof(float), level.indices.data(),
                         level.triangle_count(), nullptr, &mesh));
    return {mesh, uf_mesh_release};
}

Freed<uf_world> make_world(const uf_mesh* level) {
    uf_world* world = nullptr;
    const uf_transform identity{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};
    check(uf_world_create(nullptr, &world));
    check(uf_world_add_object(world, LEVEL_ID, level, &identity, nullptr));
    return {world, uf_world_destroy};
}

Freed<uf_navigator> make_baked_navigator(uf_world* world, const stock::Settings& size,
                                         const uf_navigator_options* threads = nullptr) {
    uf_navigator* navigator = nullptr;
    uint32_t agent = 0;
    uf_agent_options options{};
    check(uf_agent_options_init(&options, sizeof options));
    options.radius = size.radius;
    options.height = size.height;
    options.max_climb = size.climb;
    check(uf_navigator_create(world, threads, &navigator));
    check(uf_navigator_add_agent(navigator, &options, &agent));
    check(uf_navigator_wait(navigator, nullptr, nullptr));
    return {navigator, uf_navigator_destroy};
}

uint64_t jobs_of(const uf_navigator* navigator) {
    uf_navigator_stats stats{};
    check(uf_navigator_get_stats(navigator, &stats, sizeof stats));
    return stats.finished_jobs;
}

// Turns a cube from -1 to 1 into a door 2 wide, 3 high and 0.2 thick that swings about a hinge.
uf_transform door_pose(uf_vec3 hinge, float angle) {
    const float c = std::cos(angle);
    const float s = std::sin(angle);
    return {{c, 0, 0.1F * s, hinge.x + c, 0, 1.5F, 0, hinge.y + 1.3F, -s, 0, 0.1F * c, hinge.z - s}};
}

class Contest {
public:
    Contest(const bench::Level& level, const stock::Settings& settings) : settings_(settings), mesh_(make_mesh(level)) {
        for (size_t index = 0; index < level.vertex_count(); ++index)
            bottom_ = std::min(bottom_, level.vertex(index).y);
        bottom_ = (std::floor(bottom_ / stock::CELL_HEIGHT) - 5) * stock::CELL_HEIGHT;
        first_tiles_.bake_into(stock_, bottom_);
    }

    // Also says whether paths on the two navmeshes agree.
    void first_bake(const std::string& agent, bool has_own_row) const {
        const auto ours = [&] { make_baked_navigator(make_world(mesh_.get()).get(), settings_); };
        const auto theirs = [&] {
            stock::Navmesh navmesh(settings_);
            first_tiles_.bake_into(navmesh, bottom_);
        };
        const std::vector<double> times = bench::median_seconds({ours, theirs}, ROUNDS);
        const auto tiles = static_cast<double>(first_tiles_.count());
        std::printf("  first bake   %8.0f us a tile   stock %8.0f   %5.2fx   (%.0f tiles)\n", times[0] / tiles * 1e6,
                    times[1] / tiles * 1e6, times[1] / times[0], tiles);
        const stock::Agreement agreement = stock::compare(stock_, navigator_.get(), 1000);
        std::printf(
            "  1,000 pairs  %.1f%% agree on reachability; %zu paths differ by %.2f%% in length (%+.2f%% with sign)\n",
            100 * agreement.reachability, agreement.joined_pairs, 100 * agreement.length_difference,
            100 * agreement.length_bias);
        const auto differing = static_cast<size_t>(std::lround(1000 * (1 - agreement.reachability)));
        bench::report({"Baking a tile, " + agent, times[0] / tiles, "Recast", times[1] / tiles, differing, 1000});
        if (has_own_row) bench::report({"Baking a tile of the dungeon, " + agent, times[0] / tiles, "Recast", times[1] / tiles});
    }

    void doors(const std::string& agent) {
        const std::vector<uf_vec3> hinges = stock_.random_points(DOORS);
        hang_doors(hinges);
        std::vector<double> ours(ROUNDS);
        std::vector<double> theirs(ROUNDS);
        for (int round = 0; round < ROUNDS; ++round) {
            double moves = 0;
            for (size_t move = 0; move < DOORS * POSES_PER_ROUND; ++move) {
                moves += swing(1 + move % DOORS, hinges[move % DOORS], ours[round], theirs[round]) ? 1 : 0;
            }
            ours[round] *= 1e6 / moves;
            theirs[round] *= 1e6 / moves;
        }
        std::printf("  moved door   %8.0f us a move   stock %8.0f   %5.2fx\n", bench::median(ours),
                    bench::median(theirs), bench::median(theirs) / bench::median(ours));
        bench::report({"Baking a moved door, " + agent, bench::median(ours) / 1e6, "Recast", bench::median(theirs) / 1e6});
    }

private:
    void hang_doors(const std::vector<uf_vec3>& hinges) {
        uf_mesh* cube = nullptr;
        uf_object_options options{};
        check(uf_mesh_create_box({1, 1, 1}, nullptr, &cube));
        check(uf_object_options_init(&options, sizeof options));
        options.movable = true;
        for (size_t door = 0; door < hinges.size(); ++door) {
            const uf_transform pose = door_pose(hinges[door], 0);
            check(uf_world_add_object(world_.get(), 1 + door, cube, &pose, &options));
            check(uf_world_add_object(twin_.get(), 1 + door, cube, &pose, &options));
        }
        uf_mesh_release(cube);
        check(uf_navigator_wait(navigator_.get(), nullptr, nullptr));
        stock::ChangedTiles(twin_.get()).bake_into(stock_, bottom_);
    }

    // Adds both times, unless the world held the move back from us. No pose repeats, so no cache has seen it.
    bool swing(uint64_t door, uf_vec3 hinge, double& ours, double& theirs) {
        const uf_transform pose = door_pose(hinge, random_.uniform(0, 6.2831853F));
        const uint64_t jobs_before = jobs_of(navigator_.get());
        const double our_time = bench::seconds([&] {
            check(uf_world_update_object(world_.get(), door, &pose));
            check(uf_navigator_wait(navigator_.get(), nullptr, nullptr));
        });
        check(uf_world_update_object(twin_.get(), door, &pose));
        const stock::ChangedTiles tiles(twin_.get());
        const double their_time = bench::seconds([&] { tiles.bake_into(stock_, bottom_); });
        if (jobs_of(navigator_.get()) - jobs_before != tiles.count()) return false;
        ours += our_time;
        theirs += their_time;
        return true;
    }

    stock::Settings settings_;
    Freed<uf_mesh> mesh_;
    Freed<uf_world> world_ = make_world(mesh_.get());
    Freed<uf_world> twin_ = make_world(mesh_.get());
    Freed<uf_navigator> navigator_ = make_baked_navigator(world_.get(), settings_);
    stock::ChangedTiles first_tiles_{twin_.get()};
    stock::Navmesh stock_{settings_};
    float bottom_ = INFINITY;
    bench::Random random_{7};
};

void run(const bench::Level& level) {
    for (const auto& [agent, settings] : {std::pair{"default agent", DEFAULT_AGENT}, std::pair{"person", PERSON}}) {
        std::printf("%s (%zu triangles), radius %.1f, stock cells of %.1f\n", level.name.c_str(),
                    level.triangle_count(), settings.radius, stock::CELL_SIZE / static_cast<float>(settings.split));
        try {
            Contest contest(level, settings);
            contest.first_bake(agent, level.name == "dungeon" && settings.split == 1);
            contest.doors(agent);
        } catch (const std::runtime_error& failure) {
            std::printf("  skipped: stock Recast gives no usable navmesh (%s)\n", failure.what());
        }
    }
}

// A whole level for a person, from an empty world to the end of the wait. A worker bakes beside the thread that waits.
void whole_level(const bench::Level& level, bool is_map) {
    const Freed<uf_mesh> mesh = make_mesh(level);
    const auto bake_with = [&](uint32_t workers) {
        return [&mesh, workers] {
            uf_navigator_options options{};
            check(uf_navigator_options_init(&options, sizeof options));
            options.worker_threads = workers;
            make_baked_navigator(make_world(mesh.get()).get(), PERSON, &options);
        };
    };
    const std::vector<double> times = bench::median_seconds({bake_with(0), bake_with(1)}, ROUNDS);
    std::printf("%s: %.0f ms on one thread, %.0f ms on two   %5.2fx\n", level.name.c_str(), times[0] * 1e3,
                times[1] * 1e3, times[0] / times[1]);
    if (is_map) bench::report({"Baking a game map", times[0]});
    bench::report({is_map ? "Baking a game map on two threads" : "Baking a level on two threads", times[1], "one thread", times[0]});
}

// A turned tower 30 across. Each floor is a slab with 24 walls, in the same plan as the others or in its own.
Freed<uf_world> make_tower(int floors, bool same_plan) {
    uf_world* world = nullptr;
    uf_mesh* cube = nullptr;
    check(uf_world_create(nullptr, &world));
    check(uf_mesh_create_box({1, 1, 1}, nullptr, &cube));
    bench::Random random(3);
    uint64_t id = 0;
    const auto add = [&](uf_vec3 middle, uf_vec3 half, float angle) {
        const float c = std::cos(angle);
        const float s = std::sin(angle);
        const uf_transform pose{
            {c * half.x, 0, s * half.z, middle.x, 0, half.y, 0, middle.y, -s * half.x, 0, c * half.z, middle.z}};
        check(uf_world_add_object(world, id++, cube, &pose, nullptr));
    };
    for (int floor = 0; floor < floors; ++floor) {
        if (same_plan) random = bench::Random(3);
        const float y = 3.5F * static_cast<float>(floor);
        add({19, y - 0.15F, 19}, {15, 0.15F, 15}, 0.2F);
        for (int wall = 0; wall < 24; ++wall) {
            add({random.uniform(8, 30), y + 1.6F, random.uniform(8, 30)}, {2, 1.6F, 0.1F},
                wall % 2 == 0 ? 0.2F : 1.7708F);
        }
    }
    uf_mesh_release(cube);
    return {world, uf_world_destroy};
}

void towers(bool same_plan) {
    std::printf("A tower with %s, radius 0.3\n", same_plan ? "one floor plan" : "a plan for each floor");
    double one_floor = 0;
    for (const int floors : {1, 10, 40}) {
        const auto bake = [&] { make_baked_navigator(make_tower(floors, same_plan).get(), PERSON); };
        const double time = bench::median_seconds({bake}, ROUNDS)[0];
        one_floor = floors == 1 ? time : one_floor;
        std::printf("  %2d floors %8.1f ms   %5.1f times one floor\n", floors, time * 1e3, time / one_floor);
        if (floors == 40 && !same_plan) bench::report({"Baking a tower of 40 floors, a floor", time / floors, "one floor", one_floor});
    }
}

}  // namespace

int main(int argc, char** argv) {
    for (const std::string& path : bench::obj_paths(argc, argv)) run(bench::load_level(path));
    run(bench::hills(20000));
    towers(true);
    towers(false);
    for (const std::string& path : bench::obj_paths(argc, argv)) whole_level(bench::load_level(path), false);
    whole_level(bench::hills(200000), false);
    for (const std::string& path : bench::file_paths(argc, argv, true)) whole_level(bench::load_map(path).level(), true);
}

#else

int main() {
    std::puts("The navigator's benchmark needs stock Recast (Debian: librecast-dev).");
}

#endif
