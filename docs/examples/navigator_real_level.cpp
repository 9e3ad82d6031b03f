// From a level's file, in inches with Z up, to a bot that walks from a spawn point to an item.
#include <underfoot.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <filesystem>

constexpr float RADIUS = 15;
constexpr float HEIGHT = 56;

static bool load(const char* file, uf::World& world) {
    auto options = uf::defaults<uf_world_options>();
    options.up_axis = UF_UP_Z;
    options.metres_per_unit = 0.0254F;
    if (world.create(&options)) return false;

    const auto mesh_options = world.defaults<uf_mesh_options>();
    uf::Mesh level;
    return !(level.load_obj(file, &mesh_options) || world.add_object(1, level, uf::translation(0, 0, 0)));
}

static bool bake(uf::World& world, uf_vec3 spawn, uf::Navigator& navigator, uint32_t& agent) {
    auto size = world.defaults<uf_agent_options>();
    size.radius = RADIUS;
    size.height = HEIGHT;
    size.max_climb = 18;
    return !(navigator.create(world) || navigator.add_agent(agent, &size) || navigator.set_entry_points(spawn) ||
             navigator.wait());
}

static bool walk(const uf::World& world, const uf::Navigator& navigator, uint32_t agent, uf_vec3& feet, uf_vec3 item) {
    uf_move_options move_options{};
    uf_ground_options ground_options{};
    uf_ground ground{};
    if (navigator.get_character_options(agent, move_options, ground_options)) return false;
    if (world.place_on_ground(feet, ground, &ground_options)) return false;
    feet = ground.position;

    std::array<uf_vec3, 64> path{};
    size_t corners = 0;
    bool arrives = false;
    if (navigator.find_path(agent, feet, item, path, corners, arrives) || !arrives) return false;

    uf_move_result last{};
    for (size_t corner = 0, frame = 0; corner < corners && frame < 600; ++frame) {
        const float x = path[corner].x - feet.x;
        const float y = path[corner].y - feet.y;
        const float share = 5 / std::max(5.0F, std::hypot(x, y));  // Five inches a frame.
        const uf_capsule body{{feet.x, feet.y, feet.z + RADIUS}, {feet.x, feet.y, feet.z + HEIGHT - RADIUS}, RADIUS};
        const uf_capsule_move wish{body, {x * share, y * share, -2}, last.flags};
        if (world.move_capsule(wish, last, &move_options)) return false;
        feet = {feet.x + last.displacement.x, feet.y + last.displacement.y, feet.z + last.displacement.z};
        corner += share == 1 ? 1 : 0;
    }
    return true;
}

int main() {
    const std::string file = std::filesystem::path(__FILE__).replace_filename("arena.obj").string();
    const uf_vec3 spawn{-400, 0, 24};
    const uf_vec3 item{400, 0, 48};
    uf::World world;
    uf::Navigator navigator;
    uint32_t agent = 0;
    uf_vec3 feet = spawn;
    if (!load(file.c_str(), world) || !bake(world, spawn, navigator, agent) || !walk(world, navigator, agent, feet, item)) {
        std::printf("failed: %s\n", uf_last_error());
        return 1;
    }
    uf_vec3 on_tower{};
    const bool is_tower_left_out = navigator.nearest_point(agent, {0, 0, 192}, on_tower) == UF_ERROR_NOT_FOUND;
    std::printf("the bot stands at %.0f %.0f %.0f\n", feet.x, feet.y, feet.z);
    return is_tower_left_out && std::hypot(feet.x - item.x, feet.y - item.y, feet.z - 32) < 1 ? 0 : 1;
}
