// Scenes that must come out right with no options set: agents of any size, links, waits, saves and walkers' feet.
#include <atomic>
#include <thread>
#include <underfoot.hpp>

#include "navigator_support.hpp"
#include "stock_navmesh.hpp"
#include "watched_heap.hpp"

namespace {

using namespace support;

uf_agent_options sized(float radius, float height) {
    auto options = defaults(uf_agent_options_init);
    options.radius = radius;
    options.height = height;
    return options;
}

uint32_t add_agent(const Site& site, const uf_agent_options& options) {
    uint32_t agent = 0;
    EXPECT_OK(uf_navigator_add_agent(site.navigator.get(), &options, &agent));
    return agent;
}

uf_vec3 placed(const uf_transform& pose, uf_vec3 at) {
    const float* m = pose.m;
    return {m[0] * at.x + m[2] * at.z + m[3], at.y + m[7], m[8] * at.x + m[10] * at.z + m[11]};
}

// Along the grid, turned against it, and far out.
const std::vector<uf_transform> POSES = {translation(0, 0, 0), swung(0.6F, {7.3F, 2, -3.1F}),
                                         swung(2.2F, {-2011, -40, 1507})};

bool has_navmesh(const Site& site, uf_vec3 at) {
    return site.route(at, at).status == UF_OK;
}

// Two floors that only a link joins.
void add_two_floors(const Site& site) {
    site.add(1, floor_quad(2, 2, 19.3F, 12));
    site.add(2, floor_quad(26, 2, 36, 12));
}
constexpr uf_vec3 WEST{5, 0, 7};
constexpr uf_vec3 EAST{33, 0, 7};

TEST(Decks, AShipTakesItsNavmeshAndWhatIsAttachedAlong) {
    const Site site;
    site.add(1, box({0, -2, 0}, {20, 0, 8}), translation(0, 0, 0), true);
    site.add(2, box({9, 0, -1}, {10, 3, 9}));
    uf_world* world = site.world.get();
    EXPECT_OK(uf_world_attach_object(world, 2, 1));
    EXPECT_FAILS(uf_world_attach_object(world, 1, 2), UF_ERROR_INVALID_ARGUMENT, "attached to itself");
    site.bake();
    uint64_t jobs = 0;
    for (int frame = 1; frame <= 100; ++frame) {
        site.move(1, translation(static_cast<float>(frame), 0, 0));
        site.run_frame();
        if (frame == 1) jobs = site.stats().finished_jobs;
    }
    EXPECT_EQ(site.stats().finished_jobs, jobs);
    EXPECT_EQ(site.stats().decks_under_way, 1U);
    EXPECT_FALSE(site.route({102, 0, 4}, {118, 0, 4}).complete);

    auto skipping = defaults(uf_path_options_init);
    skipping.skip_unreachable_via = true;
    const uf_vec3 past_the_wall{118, 0, 4};
    const uf_path_request request{{102, 0, 4}, {106, 0, 4}, &past_the_wall, 1};
    uf_path_result result{};
    uf_path_corner corners[2];
    size_t count = 0;
    EXPECT_OK(uf_navigator_find_paths(site.navigator.get(), 0, &request, 1, &skipping, &result, corners, 2, &count));
    EXPECT_EQ(result.outcome, UF_PATH_ARRIVED);
    EXPECT_EQ(result.via_reached, 0U);

    EXPECT_OK(uf_world_detach_object(world, 2));
    for (const float x : {200.0F, 201.0F}) {
        site.move(1, translation(x, 0, 0));
        site.run_frame();
    }
    EXPECT_TRUE(site.route({203, 0, 4}, {219, 0, 4}).complete);
}

TEST(AnySize, ARatPassesAHoleThatAPersonDoesNot) {
    for (const uf_transform& pose : POSES) {
        const Site site;
        site.add(1, floor_quad(-4, -4, 4, 4), pose);
        site.add(2, box({-0.1F, 0, -5}, {0.1F, 3, -0.13F}), pose);
        site.add(3, box({-0.1F, 0, 0.13F}, {0.1F, 3, 5}), pose);
        site.add(4, box({-0.1F, 0.3F, -0.2F}, {0.1F, 3, 0.2F}), pose);
        const uint32_t rat = add_agent(site, sized(0.08F, 0.15F));
        site.bake();
        const uf_vec3 from = placed(pose, {-2, 0, 0});
        const uf_vec3 to = placed(pose, {2, 0, 0});
        const Route route = site.route(from, to, nullptr, rat);
        EXPECT_TRUE(route.complete);
        EXPECT_NEAR(route.length(), 4, 0.05);
        EXPECT_FALSE(site.route(from, to).complete);
    }
}

TEST(AnySize, ABeetleHasNavmeshOnATrayAndPassesAGapOfThreeRadii) {
    for (const uf_transform& pose : {translation(9, 0, 9), swung(0.6F, {7.3F, 2, -3.1F})}) {
        const Site site;
        site.add(1, floor_quad(-0.5F, -0.5F, 0.5F, 0.5F), pose);
        site.add(2, box({-0.02F, 0, -1}, {0.02F, 1, -0.04F}), pose);
        site.add(3, box({-0.02F, 0, 0.04F}, {0.02F, 1, 1}), pose);
        const uint32_t beetle = add_agent(site, sized(0.025F, 0.03F));
        site.bake();
        EXPECT_TRUE(site.route(placed(pose, {-0.3F, 0, 0.3F}), placed(pose, {0.3F, 0, 0.3F}), nullptr, beetle).complete);
    }
}

TEST(AnySize, ATankKeepsItsRadiusFromWallsInOtherTilesAndFollowsThem) {
    for (const uf_transform& pose : POSES) {
        for (const float radius : {4.0F, 6.0F}) {
            const Site site;
            site.add(1, floor_quad(-35, -25, 35, 25), pose);
            site.add(2, box({-1, 0, -26}, {1, 9, -1.3F * radius}), pose);
            site.add(3, box({-1, 0, 1.3F * radius}, {1, 9, 26}), pose);
            const uint32_t tank = add_agent(site, sized(radius, 3));
            const auto passes = [&] {
                site.bake();
                return site.route(placed(pose, {-22, 0, 9}), placed(pose, {22, 0, 9}), nullptr, tank).complete;
            };
            EXPECT_TRUE(passes());
            const uf_vec3 post = placed(pose, {-1, 0, 1.3F * radius});
            for (const uf_navmesh_triangle& triangle : site.triangles(tank)) {
                for (const uf_vec3& at : triangle.corners) {
                    EXPECT_GT(std::hypot(at.x - post.x, at.z - post.z), 0.74F * radius);
                }
            }
            const TileBytes open = site.all_bytes(tank);
            site.add(4, box({-0.2F, 0, -0.2F}, {0.2F, 9, 0.2F}), pose, true);
            EXPECT_FALSE(passes());
            ASSERT_OK(uf_world_remove_object(site.world.get(), 4));
            EXPECT_TRUE(passes() && site.all_bytes(tank) == open);
        }
    }
}

TEST(AnySize, AWideAgentLeavesTheHostsTileMeshesTheirBorder) {
    const Site site;
    site.add(1, floor_quad(1, 1, 18, 18));
    site.add(2, box({26, 0, 5}, {27, 3, 6}));
    add_agent(site, sized(6, 3));
    site.bake();
    uf_tile_mesh* made = nullptr;
    ASSERT_OK(uf_world_get_tile_mesh(site.world.get(), {0, 0}, &made));
    const Owned<uf_tile_mesh, uf_tile_mesh_release> mesh(made);
    uf_tile_mesh_data data{};
    ASSERT_OK(uf_tile_mesh_get_data(made, &data));
    EXPECT_EQ(data.triangle_count, 2U);
    EXPECT_FLOAT_EQ(data.bounds_min[0], -0.3F * static_cast<float>(defaults(uf_world_options_init).border_size));
}

TEST(AnySize, ATileWithTooManyVerticesGetsCoarserCells) {
    auto options = defaults(uf_world_options_init);
    options.tile_size = 256;
    const Site site(nullptr, &options);
    ASSERT_OK(uf_navigator_remove_agent(site.navigator.get(), 0));
    add_agent(site, sized(0.2F, 1.8F));
    site.add(0, floor_quad(3, 3, 74, 74));
    const Mesh post = make_mesh(box({0, 0, 0}, {0.05F, 3, 0.05F}));
    for (uint64_t id = 1; id <= 9000; ++id) {
        const std::div_t place = std::div(static_cast<int>(id - 1), 90);
        const uf_transform pose =
            translation(4 + 0.7F * static_cast<float>(place.quot), 0, 4 + 0.7F * static_cast<float>(place.rem));
        ASSERT_OK(uf_world_add_object(site.world.get(), id, post.get(), &pose, nullptr));
    }
    const Warnings warnings;
    site.bake();
    EXPECT_TRUE(warnings.mention("coarse cells") && warnings.mention("32000 vertices"));
    EXPECT_NEAR(site.route({5, 0, 71}, {70, 0, 71}).length(), 65, 0.01);
}

TEST(Defaults, TheAgentClimbsWhatTheMoverDoes) {
    EXPECT_EQ(defaults(uf_agent_options_init).max_climb, defaults(uf_move_options_init).step_height);
    for (const float step : {0.35F, 0.6F}) {
        const Site site;
        site.add(1, floor_quad(0, 0, 18, 10));
        site.add(2, box({9, -1, 0}, {18, step, 10}));
        site.bake();
        EXPECT_EQ(site.route({3, 0, 5}, {15, step, 5}).complete, step < 0.4F);
    }
}

TEST(Defaults, AnOptionWithNoEffectIsNamedInTheLog) {
    const Warnings warnings;
    const Site plain;
    EXPECT_TRUE(warnings.messages.empty());
    auto options = defaults(uf_navigator_options_init);
    options.partition = UF_PARTITION_LAYERS;
    options.skip_ledge_filter = true;
    options.store_max_bytes = 5;
    const Site site(&options);
    uf_agent_options agent = sized(0.3F, 1.8F);
    agent.jump_area = 7;
    add_agent(site, agent);
    EXPECT_EQ(warnings.messages.size(), 4U);
    for (const char* name : {"partition", "skip_ledge_filter", "store_max_bytes", "jump_area"}) {
        EXPECT_TRUE(warnings.mention(name)) << name;
    }
}

TEST(Links, TheIdsOfDropsAndJumpsAreRefused) {
    const Site site;
    for (const uint32_t id : {UF_DROP_LINK, UF_JUMP_LINK}) {
        EXPECT_FAILS(uf_navigator_add_link(site.navigator.get(), id, WEST, EAST, nullptr), UF_ERROR_INVALID_ARGUMENT,
                     "a drop or a jump");
    }
}

TEST(Links, AnyAgentCanBeExcludedAndItsSuccessorIsNot) {
    Site site;
    add_two_floors(site);
    const auto same = defaults(uf_agent_options_init);
    while (add_agent(site, same) < 40) continue;
    auto options = defaults(uf_link_options_init);
    options.excluded_agents = 1;
    ASSERT_OK(uf_navigator_add_link(site.navigator.get(), 7, {17, 0, 7}, {28, 0, 7}, &options));
    ASSERT_OK(uf_navigator_set_link_excluded(site.navigator.get(), 7, 40, true));
    const auto crosses = [&](uint32_t agent) { return site.route(WEST, EAST, nullptr, agent).complete; };
    const std::vector<uint8_t> bytes = saved(uf_navigator_save, site.navigator.get());
    for (const bool is_loaded : {false, true}) {
        if (is_loaded) {
            uf_navigator* loaded = nullptr;
            ASSERT_OK(uf_navigator_load(bytes.data(), bytes.size(), nullptr, &loaded));
            site.navigator.reset(loaded);
        }
        EXPECT_TRUE(crosses(1) && crosses(8) && crosses(39));
        for (const uint32_t agent : {0U, 40U}) {
            EXPECT_FALSE(crosses(agent));
            EXPECT_LT(site.bytes({0, 0}, agent).size(), site.bytes({0, 0}, 1).size());
            ASSERT_OK(uf_navigator_remove_agent(site.navigator.get(), agent));
            ASSERT_EQ(add_agent(site, same), agent);
            EXPECT_TRUE(crosses(agent));
        }
    }
}

TEST(Links, StockDetourJoinsWhatOurGraphDoes) {
    // The start is across the seam from its navmesh. The end is up to a voxel more than a step over its own, or past that.
    for (const float above : {0.0F, 0.55F, -0.55F, 0.8F}) {
        const Site site;
        stock::Navmesh detour;
        const auto joined = [&] {
            site.bake();
            for (const uf_tile_change& change : site.take_changes()) {
                const std::vector<uint8_t> bytes = site.bytes(change.tile);
                detour.replace(change.tile, bytes.data(), bytes.size());
            }
            EXPECT_EQ(detour.find_path(EAST, WEST).complete, site.route(EAST, WEST).complete);
            EXPECT_EQ(detour.find_path(WEST, EAST).complete, site.route(WEST, EAST).complete);
            return site.route(WEST, EAST).complete;
        };
        ASSERT_OK(uf_navigator_add_link(site.navigator.get(), 1, {19.3F, 0, 7}, {27, above, 7}, nullptr));
        add_two_floors(site);
        EXPECT_EQ(joined(), above < 0.6F);
        // The start's tile is not baked again, yet it must be handed out again.
        site.move(2, translation(0, 0.3F, 0));
        EXPECT_EQ(joined(), above > -0.3F);
    }
}

TEST(Waits, BakeAPoseThatWasHeldBack) {
    const Site site;
    site.add(1, floor_quad(-8, -6, 8, 6));
    site.add(2, box({-0.5F, 0, -7}, {0.5F, 4, -1}));
    site.add(3, box({-0.5F, 0, 1}, {0.5F, 4, 7}));
    site.add(4, box({-0.2F, 0.1F, -1.2F}, {0.2F, 3, 1.2F}), translation(0, 0, 3), true);
    site.bake();
    for (int slide = 0; slide < 6; ++slide) {
        site.move(4, translation(0, 0, slide % 2 == 0 ? -3 : 3));
        site.run_frame();
    }
    EXPECT_TRUE(site.route({-5, 0, 0}, {5, 0, 0}).complete);
    site.move(4, translation(0, 0, 0));
    site.bake();
    EXPECT_FALSE(site.route({-5, 0, 0}, {5, 0, 0}).complete);
}

TEST(Waits, EndWhileAnotherThreadKeepsATileChanging) {
    auto options = defaults(uf_navigator_options_init);
    options.worker_threads = 1;
    const Site site(&options);
    site.add(1, hills(38));
    site.add(2, box({-1, -3, -1}, {1, 4, 1}), translation(9, 0, 9), true);
    std::atomic<bool> has_ended{false};
    std::thread cart([&] {
        for (int frame = 0; !has_ended; ++frame) {
            site.move(2, translation(9 + static_cast<float>(frame % 50000) * 1e-4F, 0, 9));
            EXPECT_OK(uf_navigator_update(site.navigator.get()));
            std::this_thread::yield();
        }
    });
    for (uint64_t round = 0; round < 3; ++round) {
        const uf_vec3 place{4 + 5 * static_cast<float>(round), 0, 15};
        site.add(10 + round, box({-2, -9, -2}, {2, 9, 2}), translation(place.x, 0, place.z));
        EXPECT_OK(uf_navigator_wait_near_focus(site.navigator.get(), 30, nullptr, nullptr));
        EXPECT_FALSE(site.route({place.x, 0, place.z}, {30, 0, 30}).complete);
    }
    has_ended = true;
    cart.join();
}

TEST(Travellers, LeaveNoGhost) {
    for (const float angle : {0.0F, 0.5F, 3.1416F}) {
        const Site site;
        const auto pose = [&](float way) { return swung(angle, placed(swung(angle, {3, 0, 9}), {way, 0, 0})); };
        site.add(1, box({-15, -1, -4}, {15, 0, 4}), pose(0), true);
        for (int frame = 0; frame < 250; ++frame) {
            const uf_transform now = pose(static_cast<float>(frame) * 0.15F);
            site.move(1, now);
            site.run_frame();
            ASSERT_TRUE(has_navmesh(site, placed(now, {14, 0, 0}))) << "frame " << frame;
            ASSERT_FALSE(has_navmesh(site, placed(now, {-17.2F, 0, 0}))) << "frame " << frame;
        }
    }
}

TEST(Travellers, LeaveNoGhostAsTheyTurn) {
    const Site site;
    site.add(1, box({-30, -1, -12}, {30, 0, 12}), translation(3, 0, 9), true);
    for (int frame = 0; frame < 200; ++frame) {
        const float seconds = static_cast<float>(frame) / 10;
        const uf_transform now = swung(0.2F * seconds, {3 + seconds, 0, 9});
        site.move(1, now);
        site.run_frame();
        for (const uf_navmesh_triangle& triangle : site.triangles()) {
            const uf_vec3 at = triangle.corners[0];
            const uf_vec3 on_deck = placed(swung(-0.2F * seconds, {}), {at.x - now.m[3], 0, at.z - now.m[11]});
            ASSERT_TRUE(std::abs(on_deck.x) < 30 && std::abs(on_deck.z) < 12) << "frame " << frame;
        }
    }
}

TEST(Hosts, GetEveryChangeBesideANavigator) {
    const Site site;
    const auto take = [&] {
        uf_tile_change changes[8];
        size_t count = 0;
        EXPECT_OK(uf_world_take_changed_tiles(site.world.get(), changes, 8, &count));
        return count == 1 ? changes[0].kind : UINT32_MAX;
    };
    site.add(1, floor_quad(6, 6, 13, 13));
    site.bake();
    EXPECT_EQ(take(), UF_TILE_ADDED);
    EXPECT_EQ(take(), UINT32_MAX);
    site.move(1, translation(0, 9, 0));
    EXPECT_EQ(take(), UF_TILE_UPDATED);
    site.bake();
    EXPECT_TRUE(has_navmesh(site, {9, 9, 9}));
    ASSERT_OK(uf_world_remove_object(site.world.get(), 1));
    site.bake();
    EXPECT_EQ(take(), UF_TILE_REMOVED);
}

TEST(Saves, AreWholeOrRefused) {
    Site site;
    site.add(1, floor_quad(1, 1, 50, 30));
    ASSERT_OK(uf_navigator_update(site.navigator.get()));
    const std::vector<uint8_t> bytes = saved(uf_navigator_save, site.navigator.get());
    site.bake();
    EXPECT_TRUE(site.stats().tiles == 6 && saved(uf_navigator_save, site.navigator.get()) == bytes);

    size_t size = 0;
    const auto save = [&] { return uf_navigator_save(site.navigator.get(), nullptr, 0, &size); };
    ASSERT_OK(uf_world_set_focus(site.world.get(), {0, 0, 0}));
    EXPECT_EQ(save(), UF_ERROR_BUFFER_TOO_SMALL);
    site.add(2, too_far_out());
    EXPECT_FAILS(save(), UF_ERROR_INVALID_ARGUMENT, "outside the focus");
    const uf_tile_rect rect{{0, 0}, {200000, 0}};
    ASSERT_OK(uf_world_set_tile_rect(site.world.get(), &rect));
    for (int attempt = 0; attempt < 2; ++attempt) EXPECT_FAILS(save(), UF_ERROR_LIMIT, "failed to bake");
    ASSERT_OK(uf_world_remove_object(site.world.get(), 2));
    EXPECT_EQ(save(), UF_ERROR_BUFFER_TOO_SMALL);

    auto options = defaults(uf_navigator_options_init);
    options.tile_budget = 2;
    site.start_navigator(&options);
    EXPECT_FAILS(save(), UF_ERROR_INVALID_ARGUMENT, "tile_budget");
}

TEST(OutOfMemory, ATileThatIsRefusedFailsAndIsTriedAgain) {
    WatchedHeap heap;
    for (const size_t spare : {60'000, 150'000}) {
        const Site site;
        site.add(1, hills(18));
        ASSERT_OK(uf_navigator_update(site.navigator.get()));
        heap.budget = heap.held + spare;
        EXPECT_FAILS(uf_navigator_wait(site.navigator.get(), nullptr, nullptr), UF_ERROR_LIMIT, "out of memory");
        heap.budget = SIZE_MAX;
        EXPECT_GT(site.stats().failed_tiles, 0U);
        for (int frame = 0; frame < 40 && spare < 100'000; ++frame) site.run_frame();
        if (spare > 100'000) site.bake();
        EXPECT_TRUE(site.stats().failed_tiles == 0 && site.route({2, 0, 2}, {16, 0, 16}).complete);
    }
}

TEST(OutOfMemory, ALargeWorldOrManyLinksGiveAStatus) {
    WatchedHeap heap;
    for (const size_t spare : {300'000, 1'000'000}) {
        const Site site;
        site.add(1, floor_quad(-1000, -1000, 1000, 1000));
        heap.budget = heap.held + spare;
        for (int attempt = 0; attempt < 2; ++attempt) {
            EXPECT_FAILS(uf_navigator_wait(site.navigator.get(), nullptr, nullptr), UF_ERROR_LIMIT, "out of memory");
        }
        heap.budget = SIZE_MAX;
        site.move(1, {{0.05F, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0.05F, 0}});
        site.bake();
        EXPECT_TRUE(site.route({-45, 0, -45}, {45, 0, 45}).complete);

        heap.budget = heap.held + spare;
        uint32_t count = 0;
        const auto add = [&] {
            const auto x = static_cast<float>(count % 90) - 45;
            return uf_navigator_add_link(site.navigator.get(), count, {x, 0, x}, {-x, 0, x}, nullptr);
        };
        while (count < 20000 && add() == UF_OK) ++count;
        EXPECT_FAILS(add(), UF_ERROR_LIMIT, "out of memory");
        heap.budget = SIZE_MAX;
        EXPECT_TRUE(count > 50 && site.stats().links == count) << count;
    }
}

TEST(Solids, APropWithPartsBuriedInItIsNoSkyBox) {
    const auto joined = [](Triangles mesh, int boxes, float size) {
        for (int index = 0; index < boxes; ++index) {
            const float at = static_cast<float>(index) * 0.2F - 2.5F;
            const Triangles more = box({at, 0.5F, at}, {at + size, 0.5F + size, at + size});
            for (const uint32_t corner : more.indices) mesh.indices.push_back(corner + mesh.vertex_count());
            mesh.positions.insert(mesh.positions.end(), more.positions.begin(), more.positions.end());
        }
        return mesh;
    };
    for (const float half : {3.0F, 30.0F}) {
        const Site site;
        site.add(1, floor_quad(-12, -12, 12, 12));
        site.add(2, joined(box({-half, -0.1F, -half}, {half, half, half}), 22, 0.1F));
        site.bake();
        EXPECT_EQ(has_navmesh(site, {1, 0, -1}) && site.route({1, 0, -1}, {1, 0, -1}).corners[0].position.y < 1, half > 3);
    }
}

class OneWalker : public testing::Test {
protected:
    OneWalker() {
        site.add(1, floor_quad(0, 0, 30, 16));
        site.bake();
    }

    void start(const uf_crowd_options* options = nullptr) {
        uf_crowd* made = nullptr;
        EXPECT_OK(uf_crowd_create(site.navigator.get(), options, &made));
        crowd.reset(made);
        EXPECT_OK(uf_crowd_add(made, 1, 0, {3, 0, 8}, nullptr));
    }

    uf_walker after(int frames) const {
        for (int frame = 0; frame < frames; ++frame) EXPECT_OK(uf_crowd_update(crowd.get(), 1.0F / 60));
        const uint64_t id = 1;
        uf_walker walker{};
        EXPECT_OK(uf_crowd_get_walkers(crowd.get(), &id, 1, &walker));
        return walker;
    }

    Site site;
    Owned<uf_crowd, uf_crowd_destroy> crowd;
};

TEST_F(OneWalker, StandOnNothingThatIsForQueriesOnlyUnlessAsked) {
    auto object = defaults(uf_object_options_init);
    object.usage = UF_USAGE_QUERIES_ONLY;
    uf_mesh* made = nullptr;
    ASSERT_OK(uf_mesh_create_round_capsule(0.3F, 0.1F, nullptr, &made));
    const Mesh body(made);
    const uf_transform pose = translation(3, 0.45F, 8);
    ASSERT_OK(uf_world_add_object(site.world.get(), 2, made, &pose, &object));
    start();
    EXPECT_TRUE(after(1).position.y == 0 && after(1).ground_object == 1);
    auto options = defaults(uf_crowd_options_init);
    options.stand_on_query_objects = true;
    start(&options);
    EXPECT_EQ(after(1).ground_object, 2U);
}

TEST_F(OneWalker, KeepTheirOwnExclusionsWhenTheirAgentsNumberIsGivenOutAgain) {
    site.add(2, floor_quad(33, 0, 45, 16));
    site.bake();
    uf_navigator* navigator = site.navigator.get();
    ASSERT_OK(uf_navigator_add_link(navigator, 1, {29, 0, 8}, {35, 0, 8}, nullptr));
    for (const bool is_excluded : {true, false}) {
        ASSERT_OK(uf_navigator_set_link_excluded(navigator, 1, 0, is_excluded));
        start();
        ASSERT_OK(uf_navigator_remove_agent(navigator, 0));
        ASSERT_EQ(add_agent(site, defaults(uf_agent_options_init)), 0U);
        ASSERT_OK(uf_navigator_set_link_excluded(navigator, 1, 0, !is_excluded));
        ASSERT_OK(uf_crowd_set_target(crowd.get(), 1, {40, 0, 8}));
        EXPECT_EQ(after(900).state, is_excluded ? UF_WALKER_NO_WAY : UF_WALKER_ARRIVED);
    }
}

TEST_F(OneWalker, KeepTheirNavmeshUpToDateAfterItsLastAgentHasGone) {
    start();
    ASSERT_OK(uf_navigator_remove_agent(site.navigator.get(), 0));
    site.add(2, box({14, 0, 3}, {16, 3, 17}));
    site.bake();
    ASSERT_OK(uf_crowd_set_target(crowd.get(), 1, {27, 0, 8}));
    float least_z = 8;
    for (int second = 0; second < 12; ++second) least_z = std::min(least_z, after(60).position.z);
    EXPECT_TRUE(after(1).state == UF_WALKER_ARRIVED && least_z < 3.5F) << least_z;

    const uint64_t bakes = site.stats().bakes;
    const uint32_t again = add_agent(site, defaults(uf_agent_options_init));
    EXPECT_TRUE(site.route({3, 0, 8}, {27, 0, 8}, nullptr, again).complete && site.stats().bakes == bakes);
    ASSERT_OK(uf_navigator_remove_agent(site.navigator.get(), again));
    ASSERT_OK(uf_crowd_remove(crowd.get(), 1));
    EXPECT_EQ(site.stats().tiles, 0U);
}

}  // namespace
