// Levels of a shipped game, in inches with Z up: NAME.obj, and NAME.points with one "kind x y z" a line.
//
// Kinds that start with info_player_ are spawn points, and those with item_ or weapon_ are items. A line that starts with
// trigger_ is a jump pad or a teleporter, and the next line is where it leads.
#pragma once

#include <underfoot.hpp>

#include <array>
#include <filesystem>
#include <fstream>

#include "support.hpp"

namespace bench {

constexpr float RADIUS = 15;
constexpr float HEIGHT = 56;
constexpr float CLIMB = 18;

inline float plan_distance(uf_vec3 first, uf_vec3 second) { return std::hypot(first.x - second.x, first.y - second.y); }

// How an agent gets about, besides on foot.
struct Abilities {
    float max_drop = 0;
    float max_jump = 0;
    float max_jump_up = 0;
};

class GameLevel {
public:
    explicit GameLevel(const std::filesystem::path& obj) : name(obj.stem().string()) {
        auto options = uf::defaults<uf_mesh_options>();
        options.up_axis = UF_UP_Z;
        check(mesh.load_obj(obj.string().c_str(), &options));
        world = make_world();
        std::ifstream file(std::filesystem::path(obj).replace_extension(".points"));
        std::string kind;
        for (uf_vec3 point{}; file >> kind >> point.x >> point.y >> point.z;) {
            const auto starts_with = [&](const char* start) { return kind.rfind(start, 0) == 0; };
            if (starts_with("info_player_")) spawns.push_back(dropped(point));
            if (starts_with("item_") || starts_with("weapon_")) items.push_back(dropped(point));
            if (starts_with("trigger_")) triggers.push_back({dropped({point.x, point.y, point.z + CLIMB}), point});
            if (kind == "target" && !triggers.empty()) triggers.back()[1] = dropped(point);
        }
    }

    uf::World make_world(float recast_scale = 1) const {
        auto options = uf::defaults<uf_world_options>();
        options.up_axis = UF_UP_Z;
        options.metres_per_unit = 0.0254F;
        options.recast_scale = recast_scale;
        uf::World made;
        check(made.create(&options));
        check(made.add_object(0, mesh, {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}}));
        return made;
    }

    std::string name;
    uf::Mesh mesh;
    uf::World world;
    // All are on the ground under the file's points.
    std::vector<uf_vec3> spawns, items;
    std::vector<std::array<uf_vec3, 2>> triggers;

private:
    // The game drops a box from the point, so the ground may be under any part of that.
    uf_vec3 dropped(uf_vec3 point) const {
        auto options = world.defaults<uf_ground_options>();
        options.radius = RADIUS;
        options.above = 1;
        options.below = INFINITY;
        uf_ground ground{};
        check(world.place_on_ground(point, ground, &options));
        return ground.position;
    }
};

// Its one agent has the number 0.
inline uf::Navigator baked(uf::World& world, const Abilities& abilities) {
    auto options = world.defaults<uf_agent_options>();
    options.radius = RADIUS;
    options.height = HEIGHT;
    options.max_climb = CLIMB;
    options.max_drop = abilities.max_drop;
    options.max_jump = abilities.max_jump;
    options.max_jump_up = abilities.max_jump_up;
    uf::Navigator navigator;
    uint32_t agent = 0;
    check(navigator.create(world));
    check(navigator.add_agent(agent, &options));
    check(navigator.wait());
    return navigator;
}

// The OBJ files in the folders among the arguments, in order. --level=NAME chooses some of them.
inline std::vector<std::filesystem::path> game_level_paths(int argc, char** argv) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const auto is_choice = [](const std::string& argument) { return argument.rfind("--level=", 0) == 0; };
    const bool wants_all = std::none_of(arguments.begin(), arguments.end(), is_choice);
    std::vector<std::filesystem::path> paths;
    for (const std::string& argument : arguments) {
        if (!std::filesystem::is_directory(argument)) continue;
        for (const auto& file : std::filesystem::directory_iterator(argument)) {
            const std::string choice = "--level=" + file.path().stem().string();
            const bool is_chosen = wants_all || std::count(arguments.begin(), arguments.end(), choice) > 0;
            if (file.path().extension() == ".obj" && is_chosen) paths.push_back(file.path());
        }
    }
    std::sort(paths.begin(), paths.end());
    return paths;
}

}  // namespace bench
