// The navigator under pressure: what waits, what is baked again and again, and what is baked at all.
#include <random>
#include <set>

#include "navigator_support.hpp"
#include "watched_heap.hpp"

namespace {

using namespace support;

int run_frame(const Site& site, int most_jobs) {
    EXPECT_OK(uf_navigator_update(site.navigator.get()));
    int jobs = 0;
    for (bool ran = true; ran && jobs < most_jobs; jobs += ran ? 1 : 0) {
        EXPECT_OK(uf_navigator_run_job(site.navigator.get(), &ran));
    }
    return jobs;
}

std::set<std::pair<int, int>> baked_tiles(const Site& site) {
    std::set<std::pair<int, int>> tiles;
    for (const uf_navmesh_triangle& triangle : site.triangles()) tiles.emplace(triangle.tile.x, triangle.tile.y);
    return tiles;
}

// Tiles 4.8 wide, which bake quickly.
uf_world_options small_tiles(uint32_t max_tiles) {
    auto options = defaults(uf_world_options_init);
    options.tile_size = 16;
    options.max_tiles = max_tiles;
    return options;
}

TEST(Hitches, AFarWallIsBakedThoughNearCartsTakeEveryJob) {
    const Site site;
    site.add(1, floor_quad(-30, -30, 120, 30));
    for (const uint64_t cart : {2, 3}) site.add(cart, box({-1, 0, -1}, {1, 1.5F, 1}), translation(0, 0, 0), true);
    ASSERT_OK(uf_world_set_focus(site.world.get(), {1, 0, 1}));
    site.bake();
    site.add(4, box({99, 0, -31}, {99.4F, 3, 31}));
    int frame = 0;
    for (; frame < 600 && site.route({90, 0, 0}, {110, 0, 0}).complete; ++frame) {
        const float angle = 0.03F * static_cast<float>(frame);
        site.move(2, swung(angle, {9 * std::cos(angle), 0, 9 * std::sin(angle)}));
        site.move(3, swung(angle, {-9 * std::cos(angle), 0, -9 * std::sin(angle)}));
        EXPECT_EQ(run_frame(site, 2), 2);
    }
    EXPECT_LT(frame, 60);
}

TEST(Hitches, ALiftIsBakedNoMoreOftenThanAskedAndItsLastPoseLands) {
    auto options = defaults(uf_navigator_options_init);
    options.bake_interval = 15;
    Site site(&options);
    site.add(1, floor_quad(3, 3, 16, 16));
    // Marked movable, it would be a deck, and cost no bakes at all.
    site.add(2, box({7, -0.2F, 7}, {12, 0, 12}), translation(0, 1, 0));
    std::mt19937 random(1);
    float seconds = 0;
    int jobs = 0;
    for (int frame = 0; frame < 600; ++frame) {
        seconds += 0.01F + static_cast<float>(random() % 1000) * 1.3e-5F;
        site.move(2, translation(0, 4 + 3 * std::sin(seconds), 0));
        jobs += run_frame(site, 100);
    }
    EXPECT_EQ(jobs, 600 / 15);
    EXPECT_EQ(run_frame(site, 100), 1);
    const TileBytes landed = site.all_bytes();

    site.move(2, translation(0, 9, 0));
    EXPECT_EQ(run_frame(site, 100), 0);
    site.bake();
    EXPECT_NE(site.all_bytes(), landed) << "a wait ignores the interval";
    site.move(2, translation(0, 4 + 3 * std::sin(seconds), 0));
    site.start_navigator();
    site.bake();
    EXPECT_EQ(site.all_bytes(), landed);
}

TEST(Hitches, NoTileCostsMuchMoreThanAnotherHoweverManyThereAre) {
    WatchedHeap heap;
    const uf_world_options world = small_tiles(1024);
    const Site site(nullptr, &world);
    site.add(1, floor_quad(2, 2, 66 * 4.8F - 2, 66 * 4.8F - 2));
    ASSERT_OK(uf_navigator_update(site.navigator.get()));
    ASSERT_GE(site.stats().queued_jobs, 66U * 66);
    std::vector<size_t> traffic;
    for (bool ran = true; site.stats().queued_jobs > 0;) {
        traffic.push_back(heap.traffic_of([&] { EXPECT_OK(uf_navigator_run_job(site.navigator.get(), &ran)); }));
    }
    EXPECT_EQ(site.stats().tiles, 66U * 66);
    // The last job frees the queue.
    traffic.pop_back();
    std::sort(traffic.begin(), traffic.end());
    // A shard of each table of tiles may grow in one job. Whole tables would take twelve times the median.
    EXPECT_LT(traffic.back(), 3 * traffic[traffic.size() / 2]);
}

TEST(Hitches, JobsFinishWhatOneUpdateAfterATeleportLeaves) {
    const uf_world_options world = small_tiles(1024);
    const Site site(nullptr, &world);
    site.add(1, floor_quad(-1000, -1000, 1000, 1000));
    for (const float x : {1.0F, 481.0F}) {
        ASSERT_OK(uf_world_set_focus(site.world.get(), {x, 0, 1}));
        run_frame(site, 10'000);
        const auto tiles = baked_tiles(site);
        const int column = static_cast<int>(x / 4.8F);
        ASSERT_EQ(tiles.size(), 41U * 41);
        EXPECT_TRUE(*tiles.begin() == std::pair(column - 20, -20) && *tiles.rbegin() == std::pair(column + 20, 20));
    }
}

TEST(TileBudget, TheNearestTilesWithGeometryAreBakedAndNoOthers) {
    auto options = defaults(uf_navigator_options_init);
    options.tile_budget = 30;
    const uf_world_options world = small_tiles(1024);
    const Site site(&options, &world);
    site.add(1, floor_quad(-500, 3, 500, 11.5F));
    for (const int column : {0, 1, 2, 30, -50}) {
        ASSERT_OK(uf_world_set_focus(site.world.get(), {4.8F * static_cast<float>(column) + 1, 0, 7}));
        while (run_frame(site, 1) > 0) EXPECT_LE(site.stats().tiles, 30U);
        std::vector<std::tuple<int, int, int>> ranks;
        for (int tile = 0; tile < 41 * 3; ++tile) {
            const std::div_t place = std::div(tile, 3);
            const int x = place.quot - 20;
            ranks.emplace_back(x * x + (place.rem - 1) * (place.rem - 1), column + x, place.rem);
        }
        std::sort(ranks.begin(), ranks.end());
        std::set<std::pair<int, int>> expected;
        for (size_t rank = 0; rank < 30; ++rank) expected.emplace(std::get<1>(ranks[rank]), std::get<2>(ranks[rank]));
        EXPECT_EQ(baked_tiles(site), expected) << column;
    }
    EXPECT_LE(site.stats().bakes, 30U + 3 + 3 + 30 + 30);
}

TEST(TileBudget, ADoorPastTheBudgetIsHeldBackUntilItsTileIsBaked) {
    auto options = defaults(uf_navigator_options_init);
    options.tile_budget = 6;
    const Site site(&options);
    site.add_rooms();
    site.add(4, door_shape(), door_pose(OPEN), true);
    site.add(5, floor_quad(-150, 3, -60, 50));
    ASSERT_OK(uf_world_set_focus(site.world.get(), {-100, 0, 20}));
    site.bake();
    int late_jobs = 0;
    for (int frame = 0; frame <= 20; ++frame) {
        site.move(4, door_pose(frame % 2 == 0 ? SHUT : OPEN));
        const int jobs = run_frame(site, 100);
        late_jobs += frame > 5 ? jobs : 0;
    }
    EXPECT_EQ(late_jobs, 0);
    for (const float pose : {OPEN, SHUT}) {
        ASSERT_OK(uf_world_set_focus(site.world.get(), {-100, 0, 20}));
        for (const float swing : {OPEN, SHUT, OPEN, SHUT, OPEN, pose}) {
            site.move(4, door_pose(swing));
            site.bake();
        }
        ASSERT_OK(uf_world_set_focus(site.world.get(), {25, 0, 10}));
        site.bake();
        EXPECT_EQ(site.route({10, 0, 10}, {30, 0, 10}).complete, pose == OPEN);
    }
}

}  // namespace
