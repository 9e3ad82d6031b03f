// Paths, nearest points, rays and random points, on levels whose right answers are plain geometry.

#ifndef _WIN32
#include <pthread.h>
#endif

#include <algorithm>
#include <array>
#include <functional>
#include <new>

#include "navigator_support.hpp"

namespace {

using namespace support;

constexpr uint8_t WATER = 5;

class Rooms : public testing::Test, protected Site {
protected:
    Rooms() {
        add_rooms();
        bake();
    }
};

TEST_F(Rooms, APathHugsTheDoorPost) {
    const Route path = route(WEST_ROOM, EAST_ROOM);
    ASSERT_TRUE(path.complete);
    // By the post at z = 12, at the agent's radius or a cell or two more.
    EXPECT_NEAR(path.length(), std::hypot(14, 8.9) + std::hypot(26, 8.9), 0.6);
    EXPECT_FLOAT_EQ(path.corners.front().position.x, WEST_ROOM.x);
    EXPECT_FLOAT_EQ(path.corners.back().position.x, EAST_ROOM.x);
    for (const uf_path_corner& corner : path.corners) EXPECT_TRUE(corner.area == 63 && corner.link == UF_NO_LINK);
}

TEST_F(Rooms, APathThatCannotArriveSaysSoAndGetsNear) {
    add(4, door_shape(), door_pose(SHUT));
    bake();
    const Route path = route(WEST_ROOM, {22, 0, 10});
    ASSERT_OK(path.status);
    EXPECT_FALSE(path.complete);
    EXPECT_NEAR(path.corners.back().position.x, 17.9, 0.5);
}

TEST_F(Rooms, AShortBufferGetsTheStartAndTheCount) {
    const Route whole = route(WEST_ROOM, EAST_ROOM);
    std::vector<uf_vec3> points(whole.corners.size());
    size_t count = 0;
    bool complete = true;
    const auto find = [&](size_t capacity) {
        return uf_navigator_find_path(navigator.get(), 0, WEST_ROOM, EAST_ROOM, nullptr, points.data(), capacity,
                                      &count, &complete);
    };
    EXPECT_FAILS(find(2), UF_ERROR_BUFFER_TOO_SMALL, "corners");
    EXPECT_TRUE(count == whole.corners.size() && !complete);
    EXPECT_TRUE(points[1].x == whole.corners[1].position.x && points[2].x == 0);
    EXPECT_OK(find(count));
    EXPECT_TRUE(complete);
}

TEST_F(Rooms, BadQueriesNameTheirCause) {
    EXPECT_FAILS(route({NAN, 0, 0}, EAST_ROOM).status, UF_ERROR_INVALID_ARGUMENT, "start");
    EXPECT_FAILS(route(WEST_ROOM, {5, 3e38F, 5}).status, UF_ERROR_LIMIT, "end");
    EXPECT_FAILS(route(WEST_ROOM, {5, 50, 5}).status, UF_ERROR_NOT_FOUND, "end");
    EXPECT_FAILS(route({1e10F, 0, 0}, EAST_ROOM).status, UF_ERROR_NOT_FOUND, "start");
    EXPECT_FAILS(route(WEST_ROOM, EAST_ROOM, nullptr, 1).status, UF_ERROR_NOT_FOUND, "agent 1");
    auto options = defaults(uf_path_options_init);
    options.search_height = 60;
    EXPECT_TRUE(route(WEST_ROOM, {5, 50, 5}, &options).complete);
    options.search_radius = INFINITY;
    EXPECT_FAILS(route(WEST_ROOM, EAST_ROOM, &options).status, UF_ERROR_LIMIT, "search_radius");
    options.area_costs[7] = -1;
    EXPECT_FAILS(route(WEST_ROOM, EAST_ROOM, &options).status, UF_ERROR_INVALID_ARGUMENT, "area 7");
}

TEST_F(Rooms, TheNearestPointIsUnderfootOrAtTheEdge) {
    uf_vec3 point{};
    uint8_t area = 0;
    ASSERT_OK(uf_navigator_nearest_point(navigator.get(), 0, {7, 3, 9}, nullptr, &point, &area));
    EXPECT_TRUE(point.x == 7 && point.z == 9 && area == 63);
    EXPECT_NEAR(point.y, 0.1, 0.11);
    ASSERT_OK(uf_navigator_nearest_point(navigator.get(), 0, {-0.5F, 0, 9}, nullptr, &point, nullptr));
    EXPECT_NEAR(point.x, 0.9, 0.31);
    EXPECT_FAILS(uf_navigator_nearest_point(navigator.get(), 0, {-3, 0, 9}, nullptr, &point, nullptr),
                 UF_ERROR_NOT_FOUND, "search_radius");
}

TEST_F(Rooms, ARayStopsAtAWallAndPassesADoorway) {
    uf_navmesh_hit hit{};
    ASSERT_OK(uf_navigator_raycast(navigator.get(), 0, WEST_ROOM, EAST_ROOM, nullptr, &hit));
    EXPECT_TRUE(hit.blocked);
    EXPECT_NEAR(hit.position.x, 17.9, 0.35);
    EXPECT_NEAR(hit.fraction, (hit.position.x - 5) / 40, 1e-3);
    EXPECT_NEAR(hit.normal.x, -1, 0.01);
    ASSERT_OK(uf_navigator_raycast(navigator.get(), 0, {-0.5F, 0, 10}, {45, 2, 10}, nullptr, &hit));
    EXPECT_TRUE(!hit.blocked && hit.fraction == 1 && hit.position.x == 45 && hit.position.y < 0.3F);
}

TEST_F(Rooms, RandomPointsAreSeededEvenAndReachable) {
    const auto pick = [&](uf_vec3 centre, uint64_t seed) {
        uf_vec3 point{};
        EXPECT_OK(uf_navigator_random_point(navigator.get(), 0, centre, 4, seed, nullptr, &point));
        EXPECT_LE(std::hypot(point.x - centre.x, point.z - centre.z), 4.0001F);
        return point;
    };
    EXPECT_EQ(pick(WEST_ROOM, 1).x, pick(WEST_ROOM, 1).x);
    // The circle is over four tiles. Its quarters, each cut in two by area, should get an eighth each.
    std::array<int, 8> counts{};
    for (uint64_t seed = 0; seed < 4000; ++seed) {
        const uf_vec3 point = pick({37, 0, 20}, seed);
        const bool inner = std::hypot(point.x - 37, point.z - 20) < 4 / std::sqrt(2.0F);
        ++counts.at((point.x < 37 ? 1 : 0) + (point.z < 20 ? 2 : 0) + (inner ? 4 : 0));
        EXPECT_LT(pick({17, 0, 22}, seed).x, 19);
    }
    for (const int count : counts) EXPECT_NEAR(count, 500, 80);
}

TEST_F(Rooms, LinksJoinWhatWallsPart) {
    add(4, door_shape(), door_pose(SHUT));
    auto options = defaults(uf_link_options_init);
    options.one_way = true;
    options.area = 9;
    ASSERT_OK(uf_navigator_add_link(navigator.get(), 42, {17, 0, 25}, {21, 0, 25}, &options));
    bake();
    const Route path = route(WEST_ROOM, EAST_ROOM);
    ASSERT_TRUE(path.complete && path.corners.size() == 4);
    EXPECT_TRUE(path.corners[1].link == 42 && path.corners[1].area == 9 && path.corners[1].position.x == 17);
    EXPECT_TRUE(path.corners[2].link == UF_NO_LINK && path.corners[2].position.x == 21);
    EXPECT_FALSE(route(EAST_ROOM, WEST_ROOM).complete);
    auto rules = defaults(uf_path_options_init);
    rules.excluded_areas = 1U << 9U;
    EXPECT_FALSE(route(WEST_ROOM, EAST_ROOM, &rules).complete);

    EXPECT_FAILS(uf_navigator_add_link(navigator.get(), 42, {}, {}, nullptr), UF_ERROR_ALREADY_EXISTS, "42");
    ASSERT_OK(uf_navigator_remove_link(navigator.get(), 42));
    EXPECT_FAILS(uf_navigator_remove_link(navigator.get(), 42), UF_ERROR_NOT_FOUND, "42");
    options.one_way = false;
    options.excluded_agents = 1;
    ASSERT_OK(uf_navigator_add_link(navigator.get(), 43, {17, 0, 25}, {21, 0, 25}, &options));
    bake();
    EXPECT_FALSE(route(WEST_ROOM, EAST_ROOM).complete);
    ASSERT_OK(uf_navigator_add_link(navigator.get(), 44, {17, 0, 15}, {21, 0, 25}, nullptr));
    bake();
    EXPECT_TRUE(route(WEST_ROOM, EAST_ROOM).complete && route(EAST_ROOM, WEST_ROOM).complete);
}

TEST_F(Rooms, TheTrianglesCoverTheFloorAndTheirOutlinesClose) {
    float area = 0;
    float enclosed = 0;
    for (const uf_navmesh_triangle& triangle : triangles()) {
        const auto& [a, b, c] = triangle.corners;
        area += ((b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z)) / 2;
        for (int side = 0; side < 3; ++side) {
            const uf_vec3 from = triangle.corners[side];
            const uf_vec3 to = triangle.corners[(side + 1) % 3];
            // By the shoelace formula, the outlines enclose the same area.
            if (triangle.on_outline[side]) enclosed += (from.z * to.x - from.x * to.z) / 2;
        }
    }
    EXPECT_NEAR(area, 48.8 * 28.8 - 1.7 * 25.4, 10);
    EXPECT_NEAR(enclosed, area, 0.1);
}

TEST_F(Rooms, ALinkCannotHaveTheUnwalkableArea) {
    auto options = defaults(uf_link_options_init);
    options.area = 0;
    EXPECT_FAILS(uf_navigator_add_link(navigator.get(), 1, {17, 0, 25}, {21, 0, 25}, &options),
                 UF_ERROR_INVALID_ARGUMENT, "area");
}

TEST_F(Rooms, EveryByteOfAResultIsWritten) {
    uf_navmesh_hit hit;
    uf_path_corner corners[2];
    std::memset(&hit, 0xab, sizeof hit);
    std::memset(corners, 0xab, sizeof corners);
    size_t count = 0;
    bool complete = false;
    ASSERT_OK(uf_navigator_raycast(navigator.get(), 0, WEST_ROOM, EAST_ROOM, nullptr, &hit));
    ASSERT_OK(uf_navigator_find_path_corners(navigator.get(), 0, WEST_ROOM, {6, 0, 20}, nullptr, corners, 2, &count,
                                             &complete));
    const uint8_t zeros[3] = {};
    EXPECT_EQ(std::memcmp(reinterpret_cast<const char*>(&hit + 1) - 3, zeros, 3), 0);
    EXPECT_EQ(std::memcmp(reinterpret_cast<const char*>(corners + 1) - 3, zeros, 3), 0);
}

TEST(Paths, EveryLinkOnTheWayIsNamed) {
    const Site site;
    site.add(1, floor_quad(0, 5, 8, 13));
    site.add(2, floor_quad(12, 6, 18, 12));
    site.add(3, floor_quad(22, 5, 30, 13));
    site.add(4, floor_quad(22, 5, 30, 13, 10));
    ASSERT_OK(uf_navigator_add_link(site.navigator.get(), 1, {7.5F, 0, 9}, {15, 0, 9}, nullptr));
    ASSERT_OK(uf_navigator_add_link(site.navigator.get(), 2, {15, 0, 9}, {25, 0, 9}, nullptr));
    ASSERT_OK(uf_navigator_add_link(site.navigator.get(), 3, {27, 0, 9}, {27, 10, 9}, nullptr));
    site.bake();
    using Links = std::vector<uint32_t>;
    auto options = defaults(uf_path_options_init);
    const auto links = [&](uf_vec3 start, uf_vec3 end) {
        Links links;
        for (const uf_path_corner& corner : site.route(start, end, &options).corners) links.push_back(corner.link);
        return links;
    };
    constexpr uint32_t WALK = UF_NO_LINK;
    for (const bool at_area_changes : {false, true}) {
        options.corners_at_area_changes = at_area_changes;
        EXPECT_EQ(links({2, 0, 9}, {24, 10, 9}), (Links{WALK, 1, 2, WALK, 3, WALK, WALK}));
        EXPECT_EQ(links({24, 10, 9}, {2, 0, 9}), (Links{WALK, 3, WALK, 2, 1, WALK, WALK}));
        EXPECT_EQ(links({7.5F, 0, 9}, {15, 0, 9}), (Links{1, WALK}));
        EXPECT_EQ(links({27, 0, 9}, {27, 10, 9}), (Links{3, WALK}));
    }
}

TEST(Paths, ManyLinksOutOfATileAllWorkAndLeaveItsSeamsJoined) {
    const Site site;
    site.add(1, floor_quad(1, 1, 17, 35));
    site.add(2, floor_quad(21, 1, 37, 17));
    for (uint32_t id = 0; id < 40; ++id) {
        auto link = defaults(uf_link_options_init);
        link.area = static_cast<uint8_t>(id + 1);
        const float z = 3 + 0.3F * static_cast<float>(id);
        EXPECT_OK(uf_navigator_add_link(site.navigator.get(), id, {15, 0, z}, {23, 0, z}, &link));
    }
    site.bake();
    EXPECT_TRUE(site.route({9, 0, 9}, {9, 0, 30}).complete);
    for (uint32_t id = 0; id < 40; ++id) {
        auto only = defaults(uf_path_options_init);
        only.excluded_areas = ~(uint64_t{1} << 63U | uint64_t{2} << id);
        EXPECT_TRUE(site.route({9, 0, 9}, {30, 0, 9}, &only).complete) << id;
    }
}

TEST(Paths, AnOpenTileJoinsFourPolygonsOnEverySide) {
    auto options = defaults(uf_navigator_options_init);
    options.edge_max_length = INFINITY;
    const Site site(&options);
    site.add(0, floor_quad(-6, -6, TILE_WIDTH + 6, TILE_WIDTH + 6), translation(0, 0, 0), false, 1);
    site.add(1, floor_quad(0, 0, TILE_WIDTH, TILE_WIDTH));
    std::vector<uf_vec3> ends;
    for (uint8_t strip = 0; strip < 4; ++strip) {
        const float from = TILE_WIDTH / 4 * static_cast<float>(strip);
        const float to = from + TILE_WIDTH / 4;
        for (const float side : {-6.0F, TILE_WIDTH}) {
            site.add(2 + ends.size(), floor_quad(from, side, to, side + 6), translation(0, 0, 0), false, strip + 2);
            site.add(3 + ends.size(), floor_quad(side, from, side + 6, to), translation(0, 0, 0), false, strip + 2);
            ends.insert(ends.end(), {{(from + to) / 2, 0, side + 3}, {side + 3, 0, (from + to) / 2}});
        }
    }
    site.bake();
    for (const uf_vec3 end : ends) {
        uf_navmesh_hit hit{};
        EXPECT_OK(uf_navigator_raycast(site.navigator.get(), 0, {9.6F, 0, 9.6F}, end, nullptr, &hit));
        EXPECT_FALSE(hit.blocked) << end.x << " " << end.z;
    }
}

TEST(Paths, ANearerPolygonOutOfRangeHidesNoneInRange) {
    const Site site;
    site.add(1, floor_quad(0, 0, 18, 18, -3.5F));
    site.add(2, floor_quad(8, 8, 16, 16));
    site.bake();
    // The deck's corner is in the box round the search's cylinder, and nearer than the floor.
    uf_vec3 point{};
    ASSERT_OK(uf_navigator_nearest_point(site.navigator.get(), 0, {7, 0, 7}, nullptr, &point, nullptr));
    EXPECT_NEAR(point.y, -3.4, 0.11);
}

TEST(Paths, WaterClosesItsBedAtAnyDepthButNoGroundUnderARoof) {
    for (const uint8_t roof_area : {0, 63}) {
        const Site site;
        site.add(1, floor_quad(2, 2, 36, 16));
        site.add(2, box({1, 60, 1}, {19, 61, 17}), translation(0, 0, 0), roof_area == 0, roof_area);
        const uf_water_options lake{sizeof lake, 63, {0, 0}, {38, 18}, WATER, false, {}};
        ASSERT_OK(uf_world_add_water(site.world.get(), 3, &lake));
        site.bake();
        EXPECT_TRUE(site.route({5, 0, 5}, {15, 0, 12}).complete);
        EXPECT_EQ(site.route({25, 0, 5}, {30, 0, 12}).status, UF_ERROR_NOT_FOUND);
    }
}

TEST(Paths, ASearchThatRunsOutSaysSoAndGivesAStart) {
    auto options = defaults(uf_navigator_options_init);
    options.max_search_nodes = 16;
    const Site site(&options);
    site.add(1, floor_quad(3, 3, 600, 15));
    site.bake();
    const Route path = site.route({5, 0, 9}, {595, 0, 9});
    EXPECT_FAILS(path.status, UF_ERROR_LIMIT, "max_search_nodes");
    EXPECT_TRUE(!path.complete && path.corners.back().position.x > 50);
    uf_navmesh_hit hit{};
    EXPECT_FAILS(uf_navigator_raycast(site.navigator.get(), 0, {5, 0, 9}, {595, 0, 9}, nullptr, &hit), UF_ERROR_LIMIT,
                 "max_search_nodes");
}

TEST(Paths, WaterIsAnAreaWithACostAndItsBedIsNoShortCut) {
    const Site site;
    site.add(1, floor_quad(0, 0, 10, 30));
    site.add(2, floor_quad(26, 0, 36, 30));
    site.add(3, floor_quad(10, 24, 26, 30));
    site.add(4, floor_quad(10, 0, 26, 24, -3.5F));
    const uf_water_options lake{sizeof lake, -0.3F, {10, 0}, {26, 24}, WATER, false, {}};
    ASSERT_OK(uf_world_add_water(site.world.get(), 5, &lake));
    site.bake();
    auto options = defaults(uf_path_options_init);
    options.corners_at_area_changes = true;
    const Route swim = site.route({5, 0, 5}, {31, 0, 5}, &options);
    EXPECT_NEAR(swim.length(), 26, 0.5);
    EXPECT_TRUE(swim.corners.at(1).area == WATER && std::abs(swim.corners.at(1).position.x - 10) < 0.7F);

    const auto walks_round = [&] {
        const Route walk = site.route({5, 0, 5}, {31, 0, 5}, &options);
        return walk.complete && std::abs(walk.length() - (16 + 2 * std::hypot(5, 19))) < 2;
    };
    options.area_costs[WATER] = 50;
    EXPECT_TRUE(walks_round());
    options.area_costs[WATER] = 1;
    options.area_costs[63] = 0.02F;
    EXPECT_TRUE(walks_round());
    options.area_costs[63] = 1;
    options.excluded_areas = 1U << WATER;
    EXPECT_TRUE(walks_round());
    EXPECT_EQ(site.route({18, -3.5F, 10}, {31, 0, 5}, &options).status, UF_ERROR_NOT_FOUND);
}

TEST(Paths, AScaledZUpWorldGivesTheSamePathInItsOwnUnits) {
    const Site plain;
    plain.add_rooms();
    plain.bake();
    const Route expected = plain.route(WEST_ROOM, EAST_ROOM);

    auto options = defaults(uf_world_options_init);
    options.up_axis = UF_UP_Z;
    options.recast_scale = 1.0F / 64;
    Site turned;
    uf_world* world = nullptr;
    uf_navigator* navigator = nullptr;
    uint32_t agent = 0;
    const uf_agent_options size{sizeof size, 0.6F * 64, 2 * 64, 0.4F * 64, 45, 0, 0, 0, 0, {}, 0, 0};
    ASSERT_OK(uf_world_create(&options, &world));
    turned.world.reset(world);
    ASSERT_OK(uf_navigator_create(world, nullptr, &navigator));
    turned.navigator.reset(navigator);
    ASSERT_OK(uf_navigator_add_agent(navigator, &size, &agent));
    turned.add_rooms({{64, 0, 0, 0, 0, 0, -64, 0, 0, 64, 0, 0}});
    turned.bake();
    const auto turn = [](uf_vec3 point) { return uf_vec3{point.x * 64, -point.z * 64, point.y * 64}; };
    const Route path = turned.route(turn(WEST_ROOM), turn(EAST_ROOM));
    ASSERT_EQ(path.corners.size(), expected.corners.size());
    for (size_t index = 0; index < path.corners.size(); ++index) {
        const uf_vec3 found = path.corners[index].position;
        const uf_vec3 wanted = turn(expected.corners[index].position);
        EXPECT_TRUE(found.x == wanted.x && found.y == wanted.y && found.z == wanted.z) << index;
    }
    EXPECT_TRUE(turned.all_bytes() == plain.all_bytes());
}

void run_on_small_stack(std::function<void()> work) {
#if defined(_WIN32) || defined(__EMSCRIPTEN__)
    // The stack's size is checked only where there are pthreads.
    work();
#else
    pthread_attr_t attributes;
    pthread_t thread{};
    pthread_attr_init(&attributes);
    // Some systems allow no stack this small.
    pthread_attr_setstacksize(&attributes, std::max<size_t>(64 << 10, PTHREAD_STACK_MIN));
    const auto call = [](void* function) -> void* {
        (*static_cast<std::function<void()>*>(function))();
        return nullptr;
    };
    ASSERT_EQ(pthread_create(&thread, &attributes, call, &work), 0);
    pthread_join(thread, nullptr);
    pthread_attr_destroy(&attributes);
#endif
}

uf_memory_stats memory() {
    uf_memory_stats stats{};
    EXPECT_OK(uf_get_memory_stats(&stats, sizeof stats));
    return stats;
}

TEST(Footprint, BakesAndQueriesFitASmallStackAndQueriesAllocateOnlyOnce) {
    static int allocations = 0;
    ASSERT_EQ(memory().bytes, 0U);
    auto counting = defaults(uf_allocator_options_init);
    counting.allocate = [](size_t size, size_t alignment, void*) {
        ++allocations;
        return operator new(size, std::align_val_t{alignment}, std::nothrow);
    };
    counting.deallocate = [](void* block, size_t, size_t alignment, void*) {
        operator delete(block, std::align_val_t{alignment});
    };
    ASSERT_OK(uf_set_allocator(&counting));
    run_on_small_stack([] {
        const Site site;
        site.add(1, hills(45));
        site.add(2, door_shape(), door_pose(0), true);
        const uint64_t bytes_before = memory().bytes - site.stats().memory_bytes;
        site.bake();
        // The world's tile meshes are the rest.
        EXPECT_LE(site.stats().memory_bytes, memory().bytes - bytes_before + 50'000);
        const auto ask = [&] {
            uf_vec3 points[64];
            uf_navmesh_hit hit{};
            size_t count = 0;
            bool complete = false;
            const uf_navigator* navigator = site.navigator.get();
            EXPECT_OK(uf_navigator_find_path(navigator, 0, {3, 1, 3}, {42, 0, 42}, nullptr, points, 64, &count,
                                             &complete));
            EXPECT_OK(uf_navigator_nearest_point(navigator, 0, {3, 1, 3}, nullptr, points, nullptr));
            EXPECT_OK(uf_navigator_raycast(navigator, 0, {3, 1, 3}, {42, 0, 42}, nullptr, &hit));
            EXPECT_OK(uf_navigator_random_point(navigator, 0, {3, 1, 3}, 30, 1, nullptr, points));
            const uf_path_request request{{3, 1, 3}, {42, 0, 42}, points, 1};
            uf_path_result result{};
            uf_path_corner corners[64];
            uf_navmesh_wall wall{};
            EXPECT_OK(uf_navigator_find_paths(navigator, 0, &request, 1, nullptr, &result, corners, 64, &count));
            EXPECT_OK(uf_navigator_check_path(navigator, 0, corners, count, nullptr, &count));
            EXPECT_OK(uf_navigator_is_reachable(navigator, 0, {3, 1, 3}, {42, 0, 42}, nullptr, &complete));
            EXPECT_OK(uf_navigator_move_along(navigator, 0, {3, 1, 3}, {-5, 0, 9}, nullptr, &hit));
            EXPECT_OK(uf_navigator_nearest_wall(navigator, 0, {9, 1, 9}, INFINITY, nullptr, &wall));
            EXPECT_EQ(uf_navigator_nearest_point(navigator, 0, {-9, 1, 3}, nullptr, points, nullptr),
                      UF_ERROR_NOT_FOUND);
        };
        ask();
        const int allocations_before = allocations;
        ask();
        EXPECT_GT(allocations_before, 100);
        EXPECT_EQ(allocations, allocations_before);
    });
    EXPECT_EQ(memory().bytes, 0U);
    EXPECT_OK(uf_set_allocator(nullptr));
}

}  // namespace
