// Bakes a level ahead in four shares, as a build farm would, merges them, and starts a game that bakes nothing.
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <underfoot.hpp>

static void check(uf_status status) {
    if (status == UF_OK) return;
    std::fprintf(stderr, "%s\n", uf_last_error());
    std::exit(EXIT_FAILURE);
}

// The tool and the game must load the same objects, but their ids and order may differ.
static void load_level(uf::World& world) {
    uf::Mesh ground;
    uf::Mesh house;
    check(ground.create_plane(35, 35));
    check(house.create_box({4, 3, 3}));
    check(world.create());
    check(world.add_object(0, ground, uf::translation(0, 0, 0)));
    for (int id = 1; id <= 5; ++id) {
        const auto place = static_cast<float>(11 * id - 33);
        check(world.add_object(id, house, uf::translation(place, 3, -place)));
    }
}

// One machine's work.
static void bake_share(const uf_tile_rect& tiles, const char* folder) {
    uf::World world;
    uf::Navigator navigator;
    uint32_t agent = 0;
    load_level(world);
    check(world.set_tile_rect(&tiles));
    auto options = uf::defaults<uf_navigator_options>();
    options.store_path = folder;
    options.store_max_bytes = UINT64_MAX;
    check(navigator.create(world, &options));
    check(navigator.add_agent(agent));
    check(navigator.wait());

    uf_navigator_stats stats{};
    check(navigator.get_stats(stats));
    if (stats.store_failures > 0) std::exit(EXIT_FAILURE);  // A game carries on, but a build should not.
}

static uf_navigator_stats start_game(const char* folder) {
    uf::World world;
    uf::Navigator navigator;
    uint32_t agent = 0;
    load_level(world);
    auto options = uf::defaults<uf_navigator_options>();
    options.store_path = folder;
    options.store_read_only = true;
    check(navigator.create(world, &options));
    check(navigator.add_agent(agent));
    check(navigator.wait());

    uf_navigator_stats stats{};
    check(navigator.get_stats(stats));
    return stats;
}

int main() {
    for (int32_t row = -2; row < 2; ++row) {
        const std::string share = "baked-ahead/row" + std::to_string(row);
        bake_share({{-2, row}, {1, row}}, share.c_str());
        check(uf::merge_tile_stores("baked-ahead/shipped", share.c_str()));
    }
    const uf_navigator_stats stats = start_game("baked-ahead/shipped");
    std::printf("%u tiles read, %u baked\n", unsigned(stats.store_hits), unsigned(stats.bakes));

    std::error_code ignored;
    std::filesystem::remove_all("baked-ahead", ignored);
    return stats.store_hits == 16 && stats.bakes == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
