// A restart on a full tile store beside a bake, and what a return from an interior costs on the default cache.
//
// Each start makes a new world and navigator, so both times include adding the objects and cutting every tile mesh.

#include <filesystem>
#include <underfoot.hpp>

#include "figures.hpp"
#include "support.hpp"

namespace {

using bench::check;

constexpr int ROUNDS = 5;
constexpr const char* FOLDER = "navigator-store-bench";

struct Prop {
    size_t mesh;
    uf_transform pose;
    bool movable;
};

struct Stage {
    std::string name;
    std::vector<uf::Mesh> meshes;
    std::vector<Prop> props;
};

struct Cast {
    const char* name;
    std::vector<uf_agent_options> agents;
};

void add_mesh(Stage& stage, const bench::Level& level) {
    check(stage.meshes.emplace_back().create(level.positions.data(), level.vertex_count(), 0, level.indices));
}

Stage stage_of(const bench::Level& level) {
    Stage stage{level.name, {}, {{0, uf::translation(0, 0, 0), false}}};
    add_mesh(stage, level);
    return stage;
}

// A heightfield of spacing 1, with a house, trunk, boulder or movable crate on every 50 square metres.
Stage countryside(uint32_t side) {
    Stage stage{"countryside", std::vector<uf::Mesh>(5), {{4, uf::translation(0, 0, 0), false}}};
    std::vector<float> heights;
    for (uint32_t row = 0; row <= side; ++row) {
        for (uint32_t column = 0; column <= side; ++column) {
            heights.push_back(bench::hill_height(static_cast<float>(column), static_cast<float>(row)));
        }
    }
    check(stage.meshes[0].create_box({2.5F, 3, 2}));
    check(stage.meshes[1].create_cylinder(0.4F, 4, 8));
    check(stage.meshes[2].create_capsule(1, 0.2F, 8));
    check(stage.meshes[3].create_box({0.5F, 0.7F, 0.5F}));
    check(stage.meshes[4].create_heightfield(heights, side + 1, side + 1, 1, 1));
    bench::Random random(1);
    for (size_t index = 0; index < side * side / 50; ++index) {
        const float x = random.uniform(6, static_cast<float>(side) - 6);
        const float z = random.uniform(6, static_cast<float>(side) - 6);
        const float turn = random.uniform(0, 6.3F);
        const float c = std::cos(turn);
        const float s = std::sin(turn);
        stage.props.push_back(
            {index % 4, {{c, 0, s, x, 0, 1, 0, bench::hill_height(x, z), -s, 0, c, z}}, index % 4 == 3});
    }
    return stage;
}

uf_agent_options agent_of(float radius, float height, float jump = 0) {
    auto options = uf::defaults<uf_agent_options>();
    options.radius = radius;
    options.height = height;
    options.max_climb = 0.4F;
    options.max_drop = options.max_jump = jump;
    return options;
}

struct Game {
    Game(const Stage& stage, const Cast& cast, const char* store_path) : agents(cast.agents.size()) {
        check(world.create());
        uint64_t id = 0;
        for (const Prop& prop : stage.props) {
            auto object = uf::defaults<uf_object_options>();
            object.movable = prop.movable;
            check(world.add_object(id++, stage.meshes[prop.mesh], prop.pose, &object));
        }
        auto options = uf::defaults<uf_navigator_options>();
        options.store_path = store_path;
        check(navigator.create(world, &options));
        for (size_t index = 0; index < agents.size(); ++index)
            check(navigator.add_agent(agents[index], &cast.agents[index]));
        check(navigator.wait());
    }

    uf_navigator_stats stats() const {
        uf_navigator_stats stats{};
        check(navigator.get_stats(stats));
        return stats;
    }

    std::vector<uint8_t> saved() const {
        size_t size = 0;
        navigator.save({}, size);
        std::vector<uint8_t> bytes(size);
        check(navigator.save(bytes, size));
        return bytes;
    }

    uf::World world;
    uf::Navigator navigator;
    std::vector<uint32_t> agents;
};

void restart(const Stage& stage, const Cast& cast) {
    std::filesystem::remove_all(FOLDER);
    const std::vector<uint8_t> bytes = Game(stage, cast, FOLDER).saved();
    const Game restarted(stage, cast, FOLDER);
    if (restarted.stats().bakes != 0 || restarted.saved() != bytes) {
        std::fputs("The restart baked a tile, or gave other bytes\n", stderr);
        std::exit(EXIT_FAILURE);
    }
    const std::vector<double> times = bench::median_seconds(
        {[&] { const Game game(stage, cast, nullptr); }, [&] { const Game game(stage, cast, FOLDER); },
         [&] { check(uf::Navigator().load(bytes)); }},
        ROUNDS);
    std::printf("| %s | %s | %u | %.2f | %.0f | %.1f | %.1f | %.2g |\n", stage.name.c_str(), cast.name,
                static_cast<unsigned>(restarted.stats().store_hits), static_cast<double>(bytes.size()) / 1e6,
                times[0] * 1e3, times[1] * 1e3, times[0] / times[1], times[2] * 1e3);
    std::filesystem::remove_all(FOLDER);
    // A model such as the bunny has no navmesh to load.
    if (restarted.stats().polygons == 0) return;
    const auto tiles = static_cast<double>(restarted.stats().store_hits);
    bench::report({"Restarting from a store, a tile", times[1] / tiles, "baking", times[0] / tiles});
    bench::report({"Loading a saved navmesh, a tile", times[2] / tiles, "baking", times[0] / tiles});
}

void come_back(const Cast& cast) {
    const Stage stage = countryside(550);
    Game game(stage, cast, nullptr);
    const Stage inside = stage_of(bench::interior());
    check(game.world.add_object(stage.props.size(), inside.meshes[0], uf::translation(5000, 0, 0)));
    check(game.world.set_focus({5000, 0, 0}));
    check(game.navigator.wait());
    const uf_navigator_stats before = game.stats();
    check(game.world.set_focus({275, 0, 275}));
    check(game.navigator.wait());
    std::printf("\nBack from an interior, with no store: %u cache hits, %u bakes\n",
                static_cast<unsigned>(game.stats().cache_hits - before.cache_hits),
                static_cast<unsigned>(game.stats().bakes - before.bakes));
}

}  // namespace

int main(int argc, char** argv) {
    const Cast standard{"Default", {uf::defaults<uf_agent_options>()}};
    const Cast person{"Person", {agent_of(0.3F, 1.8F)}};
    const Cast jumper{"Person who jumps", {agent_of(0.3F, 1.8F, 3)}};
    const Cast three{"Three sizes", {agent_of(0.2F, 0.6F), agent_of(0.3F, 1.8F), agent_of(0.9F, 3)}};
    std::puts("| Level | Agents | Tiles | Saved MB | Bake ms | Restart ms | Ratio | Loading a saved navmesh, ms |");
    std::puts("|---|---|---|---|---|---|---|---|");
    const Stage outdoors = countryside(150);
    for (const Cast& cast : {standard, person, jumper, three}) restart(outdoors, cast);
    std::vector<bench::Level> levels{bench::interior()};
    for (const std::string& path : bench::obj_paths(argc, argv)) levels.push_back(bench::load_level(path));
    for (const bench::Level& level : levels) {
        for (const Cast& cast : {standard, person}) restart(stage_of(level), cast);
    }
    come_back(three);
}
