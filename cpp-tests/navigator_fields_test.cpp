// Distance fields, the memory that searches grow, and walkers that share a search.
#include <underfoot.hpp>

#include "navigator_support.hpp"
#include "watched_heap.hpp"

namespace {

using namespace support;

// Walls from alternate sides, so that every way across is long.
void add_switchbacks(const Site& site) {
    site.add(1, floor_quad(0, 0, 200, 60));
    for (uint64_t index = 1; index < 20; ++index) {
        const auto x = static_cast<float>(10 * index);
        const float z = index % 2 == 0 ? -1 : 8;
        site.add(1 + index, box({x, 0, z}, {x + 0.4F, 3, z + 53}));
    }
    site.bake();
}

TEST(DistanceField, AgreesWithPathsAndOutlivesItsNavigator) {
    Site site;
    site.add_rooms();
    site.bake();
    const Route route = site.route(WEST_ROOM, EAST_ROOM);
    uf_distance_field* made = nullptr;
    ASSERT_OK(uf_distance_field_create(site.navigator.get(), 0, &EAST_ROOM, 1, INFINITY, nullptr, &made));
    const uf::DistanceField field(made);
    site.navigator.reset();

    const uf_vec3 positions[] = {WEST_ROOM, {42, 0, 24}, {-30, 0, 0}};
    float costs[3];
    uf_path_corner corners[3];
    ASSERT_OK(field.sample(positions, costs, corners));
    EXPECT_NEAR(costs[0], route.length(), 0.02F * route.length());
    EXPECT_NEAR(corners[0].position.x, route.corners[1].position.x, 0.01F);
    EXPECT_NEAR(corners[0].position.z, route.corners[1].position.z, 0.01F);
    EXPECT_NEAR(costs[1], 5, 0.001F);
    EXPECT_NEAR(corners[1].position.x, EAST_ROOM.x, 0.001F);
    EXPECT_EQ(corners[1].link, UF_NO_LINK);
    EXPECT_EQ(costs[2], INFINITY);
    EXPECT_EQ(corners[2].position.x, -30);
    float again[3];
    ASSERT_OK(field.sample(positions, again));
    EXPECT_EQ(again[0], costs[0]);
}

TEST(DistanceField, GivesItsRegionAsTriangles) {
    const Site site;
    site.add_rooms();
    site.bake();
    const uf_vec3 goal{35, 0, 15};
    uf_distance_field* made = nullptr;
    ASSERT_OK(uf_distance_field_create(site.navigator.get(), 0, &goal, 1, 10, nullptr, &made));
    const uf::DistanceField field(made);
    size_t count = 0;
    EXPECT_EQ(field.get_triangles({}, count), UF_ERROR_BUFFER_TOO_SMALL);
    std::vector<uf_field_triangle> triangles(count);
    ASSERT_OK(field.get_triangles(triangles, count));
    float area = 0;
    for (const uf_field_triangle& triangle : triangles) {
        const auto& [a, b, c] = triangle.corners;
        area += ((b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z)) / 2;
    }
    EXPECT_NEAR(area, 314.16F, 2);
}

TEST(DistanceField, NamesWhatItRefuses) {
    const Site site;
    site.add_rooms();
    site.bake();
    const uf_vec3 goals[] = {WEST_ROOM, {500, 0, 0}, {NAN, 0, 0}};
    uf_distance_field* made = nullptr;
    const uf_navigator* navigator = site.navigator.get();
    EXPECT_FAILS(uf_distance_field_create(navigator, 0, goals, 2, 9, nullptr, &made), UF_ERROR_NOT_FOUND, "goal 1");
    EXPECT_FAILS(uf_distance_field_create(navigator, 0, goals, 1, NAN, nullptr, &made), UF_ERROR_INVALID_ARGUMENT,
                 "max_cost");
    EXPECT_EQ(made, nullptr);
    ASSERT_OK(uf_distance_field_create(navigator, 0, goals, 1, 0, nullptr, &made));
    float costs[3];
    EXPECT_FAILS(uf::DistanceField(made).sample(goals, costs), UF_ERROR_INVALID_ARGUMENT, "position 2");
}

TEST(SearchMemory, StartsEmptyAndGivesAStatusWhereItCannotGrow) {
    WatchedHeap heap;
    const Site site;
    EXPECT_LT(site.stats().memory_bytes, 100'000U);
    add_switchbacks(site);
    site.add(51, floor_quad(200, 0, 220, 60), translation(0, 0, 0), false, 5);
    site.bake();
    auto options = defaults(uf_path_options_init);
    options.area_costs[5] = 4;
    const uf_vec3 start{5, 0, 30};
    const uf_vec3 end{215, 0, 30};
    int refusals = 0;
    const auto with_more_and_more_memory = [&](const auto& call) {
        for (size_t spare = 0;; spare += 100 + spare / 8) {
            heap.budget = heap.held + spare;
            const uf_status status = call();
            heap.budget = SIZE_MAX;
            if (status == UF_OK) return;
            ++refusals;
            ASSERT_EQ(status, UF_ERROR_LIMIT);
            ASSERT_STREQ(uf_last_error(), "out of memory");
        }
    };
    Route first;
    with_more_and_more_memory([&] { return (first = site.route(start, end, &options)).status; });
    EXPECT_TRUE(first.complete);
    EXPECT_EQ(heap.traffic_of([&] { EXPECT_EQ(site.route(start, end, &options).length(), first.length()); }), 0U);
    uf_distance_field* field = nullptr;
    with_more_and_more_memory(
        [&] { return uf_distance_field_create(site.navigator.get(), 0, &end, 1, INFINITY, &options, &field); });
    float cost = 0;
    EXPECT_OK(uf::DistanceField(field).sample(start, cost));
    EXPECT_NEAR(cost, first.length() + 3 * 15, 0.02F * cost);
    EXPECT_GT(refusals, 30);
}

TEST(Crowd, WalkersThatShareATargetShareASearch) {
    const Site site;
    add_switchbacks(site);
    constexpr uint64_t WALKERS = 400;
    const auto start_of = [](uint64_t id) {
        const std::div_t place = std::div(static_cast<int>(id), 40);
        return uf_vec3{10 * static_cast<float>(place.quot) + 5, 0, 10 + static_cast<float>(place.rem)};
    };
    const auto steps_for = [&](float spread) {
        uf_crowd* made = nullptr;
        EXPECT_OK(uf_crowd_create(site.navigator.get(), nullptr, &made));
        uf::Crowd crowd(made);
        const auto target_of = [&](uint64_t id) { return uf_vec3{195, 0, 30 + spread * static_cast<float>(id)}; };
        for (uint64_t id = 0; id < WALKERS; ++id) {
            EXPECT_OK(crowd.add(id, 0, start_of(id)));
            EXPECT_OK(crowd.set_target(id, target_of(id)));
        }
        uf_crowd_stats stats{};
        for (int frame = 0; frame < 400 && stats.plans < WALKERS; ++frame) {
            EXPECT_OK(crowd.update(0));
            EXPECT_OK(crowd.get_stats(stats));
        }
        for (uint64_t id = 0; id < WALKERS; id += 7) {
            uf_walker walker{};
            EXPECT_OK(crowd.get_walkers(id, walker));
            const float length = site.route(start_of(id), target_of(id)).length();
            EXPECT_NEAR(walker.distance_left, length, 0.02F * length);
        }
        return stats.planning_steps;
    };
    EXPECT_LT(4 * steps_for(0), steps_for(0.001F));
}

}  // namespace
