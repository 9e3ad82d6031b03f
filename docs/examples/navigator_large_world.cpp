// A server whose two players walk 2,000 km over ground that streams in. At the end they take steps of a millimetre, and so
// does a walker on the navmesh.
#include <underfoot.hpp>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(uf_status status) {
    if (status == UF_OK) return;
    std::fprintf(stderr, "%s\n", uf_last_error());
    std::exit(EXIT_FAILURE);
}

// Call once a frame, between the frame's other calls.
static void follow_players(uf::World& world, std::vector<uf_vec3>& players) {
    if (std::hypot(players[0].x, players[0].z) > 500) {
        uf_tile tile;
        uf_origin before;
        uf_origin after;
        check(world.get_tile_at(players[0], tile));
        check(world.get_origin(before));
        check(world.shift_origin(tile));
        check(world.get_origin(after));
        for (uf_vec3& player : players) {  // And every other position that you hold.
            player.x = static_cast<float>(player.x + (before.position[0] - after.position[0]));
            player.z = static_cast<float>(player.z + (before.position[2] - after.position[2]));
        }
    }
    check(world.set_focuses(players));
}

// The game keeps its map in doubles, which count from the first origin.
static void load_ground(uf::World& world, const uf::Mesh& square, uint64_t kilometre) {
    uf_origin origin;
    check(world.get_origin(origin));
    const auto x = static_cast<float>(1000.0 * static_cast<double>(kilometre) - origin.position[0]);
    check(world.add_object(kilometre, square, uf::translation(x, 0, static_cast<float>(-origin.position[2]))));
}

static void walk(const uf::World& world, uf_vec3& feet, float length) {
    const uf_capsule body{{feet.x, feet.y + 0.3F, feet.z}, {feet.x, feet.y + 1.5F, feet.z}, 0.3F};
    const uf_capsule_move move{body, {length, -0.1F, 0}, UF_MOVE_GROUNDED};
    uf_move_result result;
    check(uf_world_move_capsule(world.get(), &move, 1, nullptr, nullptr, &result));
    feet = {feet.x + result.displacement.x, feet.y + result.displacement.y, feet.z + result.displacement.z};
}

// Gives how far the worst of a hundred steps is from a millimetre.
template <class Step>
static float worst_error(Step step_to_x) {
    float worst = 0;
    float x = step_to_x();
    for (int step = 0; step < 100; ++step) {
        const float next = step_to_x();
        worst = std::fmax(worst, std::fabs(next - x - 0.001F));
        x = next;
    }
    return worst;
}

// A plank that bends under a player.
static void bend_plank(uf::World& world, uint64_t id, uf_vec3 place) {
    std::vector<float> positions{-2, 0, -1, -2, 0, 1, 0, 0, -1, 0, 0, 1, 2, 0, -1, 2, 0, 1};
    const std::vector<uint32_t> indices{0, 1, 3, 0, 3, 2, 2, 3, 5, 2, 5, 4};
    uf::Mesh plank;
    check(plank.create(positions.data(), positions.size() / 3, 0, indices));
    check(world.add_object(id, plank, uf::translation(place.x, place.y, place.z)));
    positions[7] = positions[10] = -0.25F;
    check(plank.with_positions(plank, positions.data(), positions.size() / 3));
    check(world.set_object_mesh(id, plank));
}

int main() {
    uf_world_options options;
    check(uf_world_options_init(&options, sizeof options));
    options.max_tiles = 1;
    uf::World world;
    uf::Mesh square;
    uf::Navigator navigator;
    uint32_t agent = 0;
    check(world.create(&options));
    check(square.create_plane(500, 500));
    check(navigator.create(world));
    check(navigator.add_agent(agent));

    std::vector<uf_vec3> players{{0, 0, 5}, {0, 0, 205}};
    load_ground(world, square, 0);
    for (uint64_t kilometre = 1; kilometre <= 2000; ++kilometre) {
        load_ground(world, square, kilometre);
        for (int frame = 0; frame < 4; ++frame) {
            for (uf_vec3& player : players) walk(world, player, 250);
            follow_players(world, players);
        }
        check(world.remove_object(kilometre - 1));
    }
    uf_origin origin;
    check(world.get_origin(origin));
    const double walked = origin.position[0] + players[0].x;
    const float player_error = worst_error([&] {
        walk(world, players[0], 0.001F);
        return players[0].x;
    });

    uf::Crowd crowd;
    uf_walker walker{};
    const uint64_t id = 1;
    check(navigator.wait());
    check(crowd.create(navigator));
    check(crowd.add(id, agent, players[1]));
    check(crowd.set_velocity(id, {0.05F, 0, 0}));
    const float walker_error = worst_error([&] {
        check(crowd.update(0.02F));
        check(uf_crowd_get_walkers(crowd.get(), &id, 1, &walker));
        return walker.position.x;
    });

    uf_hit hit;
    const uf_vec3 over_plank{players[0].x, 5, players[0].z};
    bend_plank(world, 1, {over_plank.x, 3, over_plank.z});
    check(uf_world_clamp(world.get(), &over_plank, 1, 0, 9, nullptr, &hit));

    std::printf("After %.3f m, a step of 1 mm is off by %.3f mm for a player and %.3f mm for a walker\n", walked,
                1000 * player_error, 1000 * walker_error);
    const bool is_exact = std::fabs(walked - 2e6) < 0.1 && std::fmax(player_error, walker_error) < 5e-5F;
    return is_exact && std::fabs(hit.position.y - 2.75F) < 1e-4F ? EXIT_SUCCESS : EXIT_FAILURE;
}
