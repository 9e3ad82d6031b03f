// Jobs, caches, reports and failures: from a changed world to the right tiles.

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

#include "navigator_scenes.hpp"

namespace {

using namespace support;

bool run_job(const Site& site) {
    bool ran = false;
    EXPECT_OK(uf_navigator_run_job(site.navigator.get(), &ran));
    return ran;
}

void update(const Site& site) {
    EXPECT_OK(uf_navigator_update(site.navigator.get()));
}

TileBytes fresh_bytes(Site& site) {
    EXPECT_OK(uf_world_settle(site.world.get()));
    site.start_navigator();
    site.bake();
    return site.all_bytes();
}

TEST(Jobs, UpdateBakesNothingAndJobsRunNearestTheFocusFirst) {
    const Site site;
    site.add(1, floor_quad(3, 3, 5 * TILE_WIDTH - 3, 15));
    ASSERT_OK(uf_world_set_focus(site.world.get(), {0, 0, 5}));
    update(site);
    EXPECT_EQ(site.stats().queued_jobs, 5U);
    EXPECT_EQ(site.stats().tiles, 0U);
    // The queue follows a focus that moves after the jobs were queued.
    ASSERT_OK(uf_world_set_focus(site.world.get(), {4.5F * TILE_WIDTH, 0, 5}));
    update(site);
    for (int x = 4; x >= 0; --x) {
        ASSERT_TRUE(run_job(site));
        const auto changes = site.take_changes();
        ASSERT_EQ(changes.size(), 1U);
        EXPECT_EQ(changes[0].tile.x, x);
        EXPECT_EQ(changes[0].kind, UF_TILE_ADDED);
    }
    EXPECT_FALSE(run_job(site));
}

TEST(Jobs, ChangesToAQueuedTileMerge) {
    const Site site;
    site.add(1, floor_quad(3, 3, 15, 15));
    site.add(2, box({0, 0, 0}, {1, 3, 1}), translation(4, 0, 8), true);
    for (const float x : {5.0F, 7.0F, 9.0F}) {
        site.move(2, translation(x, 0, 8));
        update(site);
    }
    site.bake();
    EXPECT_EQ(site.stats().bakes, 1U);
    EXPECT_GT(site.route({9.5F, 0, 5}, {9.5F, 0, 12}).corners.size(), 2U);
    EXPECT_EQ(site.route({5.5F, 0, 5}, {5.5F, 0, 12}).corners.size(), 2U);
}

TEST(Jobs, ASlowOldJobCannotUndoANewerOne) {
    Site site;
    site.add(1, floor_quad(3, 3, 15, 15));
    site.add(2, box({8, 0, 2.7F}, {9, 3, 16}));
    // The store is asked from inside the job, which has cut its mesh by then. Meanwhile the wall goes, and the tile is queued.
    auto options = defaults(uf_navigator_options_init);
    options.store_user = &site;
    options.store_get = [](const uint8_t*, uint8_t*, size_t, void* user) -> size_t {
        const Site& site = *static_cast<const Site*>(user);
        std::thread([&] {
            if (uf_world_remove_object(site.world.get(), 2) != UF_OK) return;
            update(site);
            EXPECT_FALSE(run_job(site));
        }).join();
        return 0;
    };
    site.start_navigator(&options);
    site.bake();
    EXPECT_FALSE(site.route({5, 0, 5}, {12, 0, 12}).complete) << "a wait ends with the jobs that were due";
    site.bake();
    EXPECT_EQ(site.stats().finished_jobs, 2U);
    EXPECT_TRUE(site.route({5, 0, 5}, {12, 0, 12}).complete);
}

TEST(Jobs, WaitReportsProgressAndCanStopNearTheFocus) {
    const Site site;
    site.add(1, floor_quad(3, 3, 9 * TILE_WIDTH - 3, 15));
    ASSERT_OK(uf_world_set_focus(site.world.get(), {5, 0, 5}));
    using Steps = std::vector<std::pair<size_t, size_t>>;
    const auto record = [](size_t done, size_t total, void* user) {
        static_cast<Steps*>(user)->emplace_back(done, total);
    };
    Steps near;
    Steps rest;
    ASSERT_OK(uf_navigator_wait_near_focus(site.navigator.get(), 20, record, &near));
    EXPECT_EQ(near, (Steps{{0, 3}, {1, 3}, {2, 3}, {3, 3}}));
    EXPECT_TRUE(site.route({5, 0, 5}, {39, 0, 5}).complete);
    ASSERT_OK(uf_navigator_wait(site.navigator.get(), record, &rest));
    EXPECT_EQ(rest.size(), 7U);
    EXPECT_EQ(rest.back(), (std::pair<size_t, size_t>{6, 6}));
    EXPECT_FAILS(uf_navigator_wait_near_focus(site.navigator.get(), NAN, nullptr, nullptr), UF_ERROR_INVALID_ARGUMENT,
                 "radius");
}

TEST(Jobs, BytesAndPathsAreTheSameWithAnyWorkersAndInAnyOrderOfObjects) {
    std::vector<TileBytes> results;
    std::vector<float> lengths;
    for (uint32_t workers = 0; workers <= 2; ++workers) {
        auto options = defaults(uf_navigator_options_init);
        options.worker_threads = workers;
        const Site site(&options);
        for (uint32_t step = 0; step < 7; ++step) {
            const uint32_t id = step * (workers + 1) % 7;
            const float at = 17 + static_cast<float>(id);
            // The slabs overlap and differ in area, so the order in which they are rasterised shows.
            site.add(id, id == 0 ? hills(45) : box({at, -3, at}, {at + 3, at * 0.05F, at + 3}), translation(0, 0, 0),
                     id % 2 == 1, static_cast<uint8_t>(60 - id));
            update(site);
        }
        site.bake();
        results.push_back(site.all_bytes());
        lengths.push_back(site.route({3, 1, 3}, {42, 0, 42}).length());
    }
    EXPECT_EQ(results[0].size(), 9U);
    EXPECT_TRUE(results[0] == results[1] && results[0] == results[2]);
    EXPECT_TRUE(lengths[0] > 55 && lengths[0] == lengths[1] && lengths[0] == lengths[2]);
}

TEST(Jobs, AHundredObjectsOverManyTilesInOneFrameAreAllApplied) {
    const Site site;
    for (int id = 0; id < 100; ++id) {
        const int row = id / 10;
        site.add(id, floor_quad(5, 5, 14, 14),
                 translation(static_cast<float>(id % 10) * TILE_WIDTH, 0, static_cast<float>(row) * TILE_WIDTH));
    }
    site.bake();
    EXPECT_EQ(site.take_changes().size(), 100U);
    EXPECT_TRUE(site.route({6, 0, 6}, {13, 0, 13}).complete);
    EXPECT_TRUE(site.route({9 * TILE_WIDTH + 6, 0, 6}, {9 * TILE_WIDTH + 13, 0, 13}).complete);
}

TEST(Jobs, RemovingATilesLastObjectClearsItsNavmesh) {
    const Site site;
    site.add(1, floor_quad(3, 3, 15, 15));
    site.bake();
    site.take_changes();
    ASSERT_OK(uf_world_remove_object(site.world.get(), 1));
    site.bake();
    const auto changes = site.take_changes();
    ASSERT_EQ(changes.size(), 1U);
    EXPECT_EQ(changes[0].kind, UF_TILE_REMOVED);
    EXPECT_TRUE(site.bytes({0, 0}).empty());
    EXPECT_EQ(site.route({5, 0, 5}, {9, 0, 9}).status, UF_ERROR_NOT_FOUND);
}

TEST(Jobs, TheNavmeshFollowsTheFocusOverAHugeFloor) {
    auto options = defaults(uf_world_options_init);
    options.max_tiles = 3;
    const Site site(nullptr, &options);
    site.add(1, box({-1e9F, -1e9F, -1e9F}, {1e9F, 0, 1e9F}));
    for (const float x : {0.0F, 5000.0F, -300000.0F}) {
        ASSERT_OK(uf_world_set_focus(site.world.get(), {x, 0, x}));
        site.bake();
        EXPECT_EQ(site.stats().tiles, 25U);
        const Route route = site.route({x - 30, 0, x - 25}, {x + 30, 0, x + 25});
        ASSERT_TRUE(route.complete) << x;
        EXPECT_NEAR(route.corners.back().position.y, 0.1, 0.11);
    }
}

TEST(Jobs, HandlesGoInAnyOrderWithJobsInFlight) {
    auto options = defaults(uf_navigator_options_init);
    options.worker_threads = 2;
    for (const bool world_first : {false, true}) {
        Site site(&options);
        site.add(1, floor_quad(0, 0, 150, 150));
        update(site);
        if (world_first) {
            site.world.reset();
            site.bake();
            EXPECT_TRUE(site.route({5, 0, 5}, {145, 0, 145}).complete);
        }
        site.navigator.reset();
    }
}

TEST(Jobs, PathsStayRightWhileADoorSwingsAndWorkersSwapTiles) {
    auto options = defaults(uf_navigator_options_init);
    options.worker_threads = 2;
    Site site(&options);
    site.add_rooms();
    site.add(4, door_shape(), door_pose(SHUT), true);
    site.bake();
    std::atomic<bool> finished{false};
    std::thread walker([&] {
        while (!finished) {
            // Whatever the door does, a path through the wall goes by the doorway.
            const Route route = site.route(WEST_ROOM, EAST_ROOM);
            EXPECT_OK(route.status);
            EXPECT_TRUE(route.complete ? route.length() > 43 : route.corners.back().position.x < 24);
        }
    });
    for (int frame = 0; frame < 300; ++frame) {
        site.move(4, door_pose(static_cast<float>(frame * 37 % 160) * 0.01F));
        update(site);
        if (frame % 3 == 0) run_job(site);
    }
    ASSERT_OK(uf_world_settle(site.world.get()));
    site.bake();
    finished = true;
    walker.join();
    const TileBytes kept = site.all_bytes();
    EXPECT_TRUE(kept == fresh_bytes(site));
}

TEST(Doors, ADoorThatReturnsToAPoseCostsNoBake) {
    const Site site;
    site.add_rooms();
    site.add(4, door_shape(), door_pose(SHUT), true);
    site.bake();
    const TileBytes shut = site.all_bytes();
    EXPECT_FALSE(site.route(WEST_ROOM, EAST_ROOM).complete);
    site.move(4, door_pose(OPEN));
    site.bake();
    EXPECT_TRUE(site.route(WEST_ROOM, EAST_ROOM).complete);
    const uf_navigator_stats before = site.stats();
    EXPECT_EQ(before.partial_bakes, 2U);
    site.move(4, door_pose(SHUT));
    site.bake();
    EXPECT_EQ(site.stats().bakes, before.bakes);
    EXPECT_EQ(site.stats().cache_hits, before.cache_hits + 2);
    EXPECT_TRUE(site.all_bytes() == shut);
}

TEST(Doors, ADoorThatGoesThereAndBackMidBakeEndsWhereItBegan) {
    const Site site;
    site.add_rooms();
    site.add(4, door_shape(), door_pose(SHUT), true);
    site.bake();
    const TileBytes shut = site.all_bytes();
    site.move(4, door_pose(OPEN));
    update(site);
    ASSERT_TRUE(run_job(site));
    EXPECT_FALSE(site.all_bytes() == shut);
    site.move(4, door_pose(SHUT));
    site.bake();
    EXPECT_TRUE(site.all_bytes() == shut);
}

TEST(Doors, TheBytesAreThoseOfAFreshBakeWhateverTheCacheHolds) {
    for (const uint64_t cache_bytes : {1, 600'000, 32'000'000}) {
        auto options = defaults(uf_navigator_options_init);
        options.cache_bytes = cache_bytes;
        Site site(&options);
        site.add(1, hills(36));
        site.add(2, door_shape(), door_pose(0), true);
        for (int step = 0; step < 12; ++step) {
            const auto along = static_cast<float>(step);
            // Once it is so far down that the static voxels' frame cannot hold it.
            site.move(2, swung(along, {12 + along, step == 5 ? -1200.0F : -1.0F, 25 - along}));
            site.bake();
            EXPECT_LE(site.stats().cache_bytes, cache_bytes);
        }
        EXPECT_EQ(site.stats().partial_bakes > 0, cache_bytes > 1);
        const TileBytes kept = site.all_bytes();
        EXPECT_TRUE(kept == fresh_bytes(site));
    }
}

TEST(Reports, AFanOverATileEdgeStopsCausingJobs) {
    auto options = defaults(uf_world_options_init);
    options.recast_scale = 2;
    const Site site(nullptr, &options);
    // The floor is in tile (0, 0) alone, so tile (1, 0) has nothing to bake.
    site.add(1, floor_quad(1.5F, 1.5F, 8, 8));
    site.add(2, box({-3, 0, -0.1F}, {3, 0.1F, 0.1F}), swung(0, {9.6F, 4, 5}), true);
    const auto spin = [&](int first_frame) {
        for (int frame = first_frame; frame < first_frame + 100; ++frame) {
            site.move(2, swung(static_cast<float>(frame % 50) * 0.1257F, {9.6F, 4, 5}));
            site.run_frame();
        }
        return site.stats().finished_jobs;
    };
    const uint64_t jobs = spin(0);
    EXPECT_EQ(site.take_changes().size(), 1U);
    EXPECT_EQ(spin(100), jobs);
    EXPECT_TRUE(site.take_changes().empty());
}

TEST(AgentSizes, EachSizeHasItsOwnNavmeshAndMayComeLate) {
    const Site site;
    site.add_rooms();
    site.add(4, box({18.8F, 0, 10.4F}, {19.2F, 4, 12}));
    site.bake();
    site.take_changes();
    auto wide = defaults(uf_agent_options_init);
    wide.radius = 1.5F;
    uint32_t agent = 0;
    ASSERT_OK(uf_navigator_add_agent(site.navigator.get(), &wide, &agent));
    site.bake();
    EXPECT_TRUE(site.take_changes(0).empty());
    EXPECT_EQ(site.take_changes(agent).size(), 6U);
    EXPECT_TRUE(site.route(WEST_ROOM, EAST_ROOM, nullptr, 0).complete);
    EXPECT_FALSE(site.route(WEST_ROOM, EAST_ROOM, nullptr, agent).complete);
    EXPECT_TRUE(site.route(WEST_ROOM, {5, 0, 5}, nullptr, agent).complete);
}

TEST(Geometry, MirroredTerrainIsWalkableAndTheNavmeshFollowsItsHeight) {
    for (const uint32_t partition : {UF_PARTITION_WATERSHED, UF_PARTITION_MONOTONE, UF_PARTITION_LAYERS}) {
        auto options = defaults(uf_navigator_options_init);
        options.partition = partition;
        const Site site(&options);
        site.add(1, hills(45), {{-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}});
        site.bake();
        EXPECT_TRUE(site.route({-3, 1, 3}, {-42, 0, 42}).complete);
        for (int step = 0; step < 400; ++step) {
            const float x = 2 + static_cast<float>(step * 7 % 41);
            const float z = 2 + static_cast<float>(step) * 0.1F;
            uf_vec3 point{};
            ASSERT_OK(uf_navigator_nearest_point(site.navigator.get(), 0, {-x, hill_height(x, z), z}, nullptr, &point,
                                                 nullptr));
            // Up to a voxel of rounding up, and a voxel of detail error each way.
            EXPECT_NEAR(point.y, hill_height(x, z) + 0.15F, 0.35F);
        }
    }
}

TEST(Failures, ATileTooFarOutFailsByNameAndTheOtherTilesCarryOn) {
    const Site site;
    site.add(1, floor_quad(3, 3, 54, 15));
    site.add(2, too_far_out());
    EXPECT_FAILS(uf_navigator_wait(site.navigator.get(), nullptr, nullptr), UF_ERROR_LIMIT, "tile (100000, 0)");
    site.bake();
    uf_bake_failure failure{};
    size_t count = 0;
    EXPECT_EQ(uf_navigator_get_failures(site.navigator.get(), nullptr, 0, &count), UF_ERROR_BUFFER_TOO_SMALL);
    ASSERT_OK(uf_navigator_get_failures(site.navigator.get(), &failure, 1, &count));
    EXPECT_TRUE(count == 1 && failure.tile.x == 100000 && failure.tile.y == 0 && failure.status == UF_ERROR_LIMIT);
    EXPECT_NE(std::strstr(failure.message, "from the origin"), nullptr);
    EXPECT_EQ(site.stats().tiles, 3U);

    site.move(2, translation(-1919980, 1500, 0));
    site.bake();
    EXPECT_EQ(site.stats().failed_tiles, 0U);
    EXPECT_TRUE(site.route({5, 0, 5}, {50, 0, 5}).complete);
    EXPECT_NEAR(site.route({26, 1500, 8}, {32, 1500, 8}).corners.at(1).position.y, 1500.1, 0.11);
}

#ifdef UNDERFOOT_RECAST
TEST(Failures, TooManyLayersOfPinnedVoxelsFailInTheJobThatMeetsThem) {
    auto options = defaults(uf_navigator_options_init);
    options.pin_voxels = true;
    for (const int floors : {63, 64, 257}) {
        const Site site(&options);
        for (int floor = 0; floor < floors; ++floor)
            site.add(floor, floor_quad(5, 5, 11, 11, static_cast<float>(floor) * 3));
        update(site);
        bool ran = false;
        const uf_status status = uf_navigator_run_job(site.navigator.get(), &ran);
        EXPECT_TRUE(ran);
        if (floors == 63) {
            EXPECT_TRUE(site.route({7, 186, 7}, {9, 186, 9}).complete);
        } else {
            EXPECT_FAILS(status, UF_ERROR_LIMIT, "63 walkable layers");
        }
    }
}
#endif

TEST(Failures, ASearchPastDetoursNodesIsALimit) {
    auto options = defaults(uf_navigator_options_init);
    options.max_search_nodes = 65535;
    const Site site(&options);
    ++options.max_search_nodes;
    uf_navigator* navigator = nullptr;
    EXPECT_FAILS(uf_navigator_create(site.world.get(), &options, &navigator), UF_ERROR_LIMIT, "max_search_nodes");
}

TEST(Failures, CellsTooSmallForDetoursSeamsAreRefused) {
    auto options = defaults(uf_world_options_init);
    options.cell_size = 0.02F;
    options.recast_scale = 0.02F / 0.3F;
    auto settings = defaults(uf_navigator_options_init);
    settings.cell_height = 0.2F * options.recast_scale;
    Site site(&settings, &options);
    site.add_rooms();
    site.bake();
    EXPECT_TRUE(site.route(WEST_ROOM, EAST_ROOM).complete);

    options.cell_size = 0.0199F;
    uf_world* world = nullptr;
    ASSERT_OK(uf_world_create(&options, &world));
    site.world.reset(world);
    uf_navigator* navigator = nullptr;
    EXPECT_FAILS(uf_navigator_create(world, &settings, &navigator), UF_ERROR_INVALID_ARGUMENT,
                 "raise recast_scale and cell_size");
}

TEST(Failures, UnusableSettingsAreRefusedByName) {
    const Site site;
    const auto refuses = [&](auto field, auto value, const char* name) {
        auto options = defaults(uf_navigator_options_init);
        options.*field = value;
        uf_navigator* navigator = nullptr;
        EXPECT_FAILS(uf_navigator_create(site.world.get(), &options, &navigator), UF_ERROR_INVALID_ARGUMENT, name);
    };
    using Options = uf_navigator_options;
    for (const float value : {0.0F, -1.0F, NAN, INFINITY}) refuses(&Options::cell_height, value, "cell_height");
    refuses(&Options::partition, 3U, "partition");
    refuses(&Options::region_min_size, 1U << 16U, "region_min_size");
    refuses(&Options::edge_max_length, NAN, "edge_max_length");
    refuses(&Options::edge_max_error, 100.0F, "edge_max_error");
    refuses(&Options::vertices_per_polygon, 7U, "vertices_per_polygon");
    refuses(&Options::detail_sample_distance, 1e-9F, "detail_sample_distance");
    refuses(&Options::detail_max_error, -1.0F, "detail_max_error");
    refuses(&Options::poly_ref_bits, 16U, "poly_ref_bits");
    refuses(&Options::max_search_nodes, 15U, "max_search_nodes");

    const std::pair<std::array<float, 4>, const char*> agents[] = {{{-1, 2, 0.9F, 45}, "radius"},
                                                                   {{0.6F, 0, 0, 45}, "height"},
                                                                   {{0.6F, 2, 3, 45}, "max_climb"},
                                                                   {{0.6F, 2, NAN, 45}, "max_climb"},
                                                                   {{0.6F, 2, 0.9F, 0}, "max_slope_degrees"},
                                                                   {{0.6F, 2, 0.9F, 91}, "max_slope_degrees"}};
    for (const auto& [sizes, name] : agents) {
        auto options = sized(sizes[0], sizes[1], sizes[2]);
        options.max_slope_degrees = sizes[3];
        uint32_t agent = 0;
        EXPECT_FAILS(uf_navigator_add_agent(site.navigator.get(), &options, &agent), UF_ERROR_INVALID_ARGUMENT, name);
    }
    const auto giant = sized(400, 2, 0.4F);
    uint32_t agent = 0;
    EXPECT_FAILS(uf_navigator_add_agent(site.navigator.get(), &giant, &agent), UF_ERROR_LIMIT, "16 tiles");
    EXPECT_EQ(site.stats().agents, 1U);
}

}  // namespace
