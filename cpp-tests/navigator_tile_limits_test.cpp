// Each limit on one tile's content is met, and named. navigator_baking_test.cpp has those on heights and floors.
#include "navigator_support.hpp"
#include "watched_heap.hpp"

namespace {

using namespace support;

// One tile, (0, 0), with cells of 1, for an agent with no radius.
struct LargeTile {
    explicit LargeTile(uint32_t cells) {
        auto settings = defaults(uf_world_options_init);
        settings.cell_size = 1;
        settings.tile_size = cells;
        site = std::make_unique<Site>(nullptr, &settings);
        const uf_tile_rect only{{0, 0}, {0, 0}};
        EXPECT_OK(uf_world_set_tile_rect(site->world.get(), &only));
        options.pin_voxels = true;
        options.partition = UF_PARTITION_MONOTONE;
        options.region_min_size = 1;
    }

    void add_floor(int x, int z, int width, int depth, uint8_t area = 63) {
        const auto at = [](int cells) { return static_cast<float>(cells); };
        site->add(++objects, floor_quad(at(x), at(z), at(x + width), at(z + depth)), translation(0, 0, 0), false, area);
    }

    uf_navigator* start() const {
        uf_navigator* navigator = nullptr;
        EXPECT_OK(uf_navigator_create(site->world.get(), &options, &navigator));
        site->navigator.reset(navigator);
        auto agent = defaults(uf_agent_options_init);
        agent.radius = 0;
        uint32_t number = 0;
        EXPECT_OK(uf_navigator_add_agent(navigator, &agent, &number));
        return navigator;
    }

    uf_status bake() const { return uf_navigator_wait(start(), nullptr, nullptr); }

    std::unique_ptr<Site> site;
    uf_navigator_options options = defaults(uf_navigator_options_init);
    uint64_t objects = 0;
};

TEST(TileLimits, WithoutPinnedVoxelsTheLargestFlatTileBakes) {
    const WatchedHeap heap;
    LargeTile tile(4096);
    tile.options.pin_voxels = false;
    tile.add_floor(-9000, -9000, 18000, 18000);
    EXPECT_OK(tile.bake());
    EXPECT_TRUE(tile.site->route({5, 0, 5}, {4000, 0, 4000}).complete);
    EXPECT_LT(heap.peak, 50'000'000U);
}

TEST(TileLimits, DistanceFromTheOrigin) {
    const Site site;
    site.add(1, floor_quad(0, 0, 10, 10), translation(1.3e6F, 0, 0));
    EXPECT_FAILS(uf_navigator_wait(site.navigator.get(), nullptr, nullptr), UF_ERROR_LIMIT, "cells from the origin");
}

#ifdef UNDERFOOT_RECAST
TEST(TileLimits, TooManyVoxelsAreRefusedBeforeAnyIsMade) {
    WatchedHeap heap;
    for (const auto& [cells, floors] : {std::pair{4096, 1}, std::pair{1024, 17}}) {
        LargeTile tile(cells);
        for (int floor = 0; floor < floors; ++floor) {
            tile.site->add(floor, floor_quad(-1e4F, -1e4F, 1e4F, 1e4F, 4 * static_cast<float>(floor)));
        }
        uf_navigator* const navigator = tile.start();
        const auto bake = [&] { EXPECT_FAILS(uf_navigator_wait(navigator, nullptr, nullptr), UF_ERROR_LIMIT, "walkable voxels"); };
        EXPECT_LT(heap.traffic_of(bake), 1'000'000U);
    }
}

TEST(TileLimits, FloorsThatLieInOneAnotherCountOnce) {
    LargeTile tile(1024);
    for (int layer = 0; layer < 17; ++layer) {
        tile.site->add(layer, floor_quad(-1e4F, -1e4F, 1e4F, 1e4F, 0.001F * static_cast<float>(layer % 3)));
    }
    EXPECT_OK(tile.bake());
    EXPECT_TRUE(tile.site->route({5, 0, 5}, {1000, 0, 1000}).complete);
}

TEST(TileLimits, Regions) {
    LargeTile tile(256);
    for (int x = 0; x < 256; ++x) tile.add_floor(x, 0, 1, 256, 5 + x % 2);
    EXPECT_FAILS(tile.bake(), UF_ERROR_LIMIT, "32000 regions");
}

TEST(TileLimits, VerticesOfOneOutline) {
    LargeTile tile(700);
    tile.options.edge_max_length = 1;
    tile.add_floor(5, 5, 690, 8);
    EXPECT_FAILS(tile.bake(), UF_ERROR_LIMIT, "1024 vertices");
}

TEST(TileLimits, VerticesOfAllOutlines) {
    LargeTile tile(460);
    tile.options.edge_max_length = 1;
    for (int z = 5; z < 450; z += 8) tile.add_floor(5, z, 450, 6);
    EXPECT_FAILS(tile.bake(), UF_ERROR_LIMIT, "32000 vertices");
}

TEST(TileLimits, VerticesOfHeightDetail) {
    constexpr uint32_t side = 448;
    LargeTile tile(side);
    tile.options.detail_sample_distance = 1;
    tile.options.detail_max_error = 1e-6F;
    tile.options.cell_height = 0.02F;
    Triangles ground = hills(side);
    for (size_t vertex = 0; vertex < ground.vertex_count(); ++vertex) {
        ground.positions[3 * vertex + 1] = static_cast<float>(vertex * vertex % 101) * 0.003F;
    }
    // A chessboard of areas makes many polygons, each of which takes only so many samples.
    std::vector<uint8_t> areas;
    for (uint32_t cell = 0; cell < side * side; ++cell) areas.resize(areas.size() + 2, 5 + (cell % side / 14 + cell / side / 14) % 2);
    auto options = defaults(uf_mesh_options_init);
    options.triangle_areas = areas.data();
    options.triangle_area_count = areas.size();
    const uf_transform pose = translation(0, 0, 0);
    ASSERT_OK(uf_world_add_object(tile.site->world.get(), 1, make_mesh(ground, &options).get(), &pose, nullptr));
    EXPECT_FAILS(tile.bake(), UF_ERROR_LIMIT, "65535 vertices");
}
#endif

}  // namespace
