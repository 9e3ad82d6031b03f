// Whole crowds: they arrive, keep apart, stay on the navmesh and come to rest, on any number of threads.
#include <atomic>
#include <cstring>
#include <thread>

#include "crowd_workloads.hpp"
#include "watched_heap.hpp"

namespace {

using namespace crowds;

bool is_at_rest(const Walkers& walkers) {
    const auto is_still = [](const uf_walker& one) { return one.velocity.x == 0 && one.velocity.z == 0; };
    return walkers.count(UF_WALKER_ARRIVED) == walkers.all.size() &&
           std::all_of(walkers.all.begin(), walkers.all.end(), is_still);
}

// Runs until everyone has rested for a second or the time is up. Some of the steps are checked against the level's own
// triangles.
Judge run(Scene& scene, Walkers& walkers, float limit, float seconds = FRAME) {
    Judge judge(scene.radius, seconds);
    size_t too_near_walls = 0, off_navmesh = 0;
    float rested = 0;
    for (size_t frame = 0; static_cast<float>(frame) * seconds < limit && rested < 1; ++frame) {
        walkers.update(seconds);
        rested = is_at_rest(walkers) ? rested + seconds : 0;
        judge.watch(walkers.positions());
        for (size_t index = frame % 32; index < walkers.all.size(); index += 32) {
            const uf_vec3 feet = walkers[index].position;
            uf_vec3 nearest{};
            check(scene.navigator.nearest_point(0, feet, nearest));
            off_navmesh += distance(feet, nearest) > 1e-3F ? 1 : 0;
            uf_hit wall{};
            check(scene.world.closest_point(uf_vec3{feet.x, 1, feet.z}, 0.75F * scene.radius, wall));
            too_near_walls += wall.triangle != UF_NO_HIT || std::abs(feet.y) > 1e-4F ? 1 : 0;
        }
    }
    EXPECT_EQ(too_near_walls, 0U);
    EXPECT_EQ(off_navmesh, 0U);
    return judge;
}

void expect_success(Scene scene, float limit, float seconds = FRAME) {
    Walkers walkers(scene);
    const Judge judge = run(scene, walkers, limit, seconds);
    EXPECT_GE(arrived_share(scene, walkers.positions()), 0.99);
    EXPECT_TRUE(is_at_rest(walkers));
    EXPECT_LT(judge.overlap_share(), 0.005);
    EXPECT_LT(judge.jitter_share(), 0.1 * seconds);
}

class CrowdSeeds : public testing::TestWithParam<uint32_t> {};
INSTANTIATE_TEST_SUITE_P(, CrowdSeeds, testing::Range(0U, 4U));

// Town 2 has a gap for one, where over a hundred would jam if nobody went round. Moving one walker's start by a
// millimetre changes how long that town takes, from about 65 to 110 seconds.
TEST(Crowd, AThousandCrossATown) {
    for (const uint32_t seed : {0U, 1U, 2U}) expect_success(town(seed), 130);
}

TEST_P(CrowdSeeds, FortyEightPassBothWaysThroughADoor) {
    expect_success(door(GetParam()), 35);
}

TEST_P(CrowdSeeds, TheyTakeTurnsAtADoorForOne) {
    expect_success(door(GetParam(), 2 * PERSON), 100);
}

TEST_P(CrowdSeeds, AHundredAndTwentyCrossACircle) {
    expect_success(circle(GetParam()), 35);
}

TEST(Crowd, TheyDoSoAtTenAndAtAHundredAndTwentyUpdatesASecond) {
    for (const float seconds : {0.1F, 1.0F / 120}) {
        expect_success(door(4), 50, seconds);
        expect_success(circle(4), 35, seconds);
    }
}

TEST(Crowd, OppositeStreamsGetRoundTheEndOfAWall) {
    expect_success(hairpin(0), 80);
}

TEST_P(CrowdSeeds, ThoseWithOneTargetGatherRoundItAndRest) {
    Scene scene;
    Random random(GetParam());
    scene.add_floor({0, 0, 0}, 60, 60);
    scene.bake();
    for (int index = 0; index < 100; ++index) {
        const std::div_t cell = std::div(index, 10);
        const uf_vec3 start{static_cast<float>(cell.quot - 20), 0, static_cast<float>(cell.rem - 5) + random(0, 0.2F)};
        scene.trips.push_back({start, {0, 0, 0}});
    }
    Walkers walkers(scene);
    EXPECT_EQ(run(scene, walkers, 30).overlap_share(), 0);
    for (int frame = 0; frame < 150; ++frame) walkers.update();
    ASSERT_TRUE(is_at_rest(walkers));

    // Packed as tightly as discs can be, they would reach 3.15 m from the target.
    const std::vector<uf_vec3> places = walkers.positions();
    uf_vec3 sum{};
    for (const uf_vec3 place : places) {
        EXPECT_LT(distance(place, {}), 5.5F);
        sum = {sum.x + place.x, 0, sum.z + place.z};
    }
    EXPECT_LT(distance(sum, {}) / 100, 1.5F);
    for (int frame = 0; frame < 600; ++frame) walkers.update();
    for (size_t index = 0; index < places.size(); ++index)
        EXPECT_EQ(distance(walkers[index].position, places[index]), 0);
}

TEST_P(CrowdSeeds, NoOrdersBodiesOrChangesTakeAWalkerOffTheNavmesh) {
    Scene scene;
    Random random(GetParam());
    const float far = 1000 * static_cast<float>(GetParam());
    const auto anywhere = [&] { return uf_vec3{far + random(-12, 12), 0, random(-12, 12)}; };
    const auto any_velocity = [&] { return uf_vec3{random(-9, 9), 0, random(-9, 9)}; };
    const auto may_miss = [](uf_status status) { check(status == UF_ERROR_NOT_FOUND ? UF_OK : status); };
    scene.add_agent(0.8F);
    scene.add_floor({far, 0, 0}, 26, 26);
    scene.bake();
    Walkers walkers(scene);
    for (uint32_t index = 0; index < 150; ++index) walkers.add(anywhere(), nullptr, index % 10 == 0 ? 1 : 0);
    std::vector<uint64_t> walls;
    size_t looks = 0;
    for (uint32_t frame = 0; frame < 200; ++frame) {
        if (frame % 20 == 0) {
            walls.push_back(scene.add_box(anywhere(), {random(0.2F, 2), 9, random(1, 9)}, random(0, TURN)));
            if (walls.size() > 8) check(scene.world.remove_object(walls[walls.size() - 9]));
            check(scene.navigator.add_link(frame, anywhere(), anywhere()));
            scene.bake();
        }
        const auto anyone = [&] { return static_cast<uint64_t>(random(0, 149.9F)); };
        auto options = uf::defaults<uf_walker_options>();
        options.speed = std::max(0.0F, random(-2, 12));
        options.acceleration = random(0.5F, 50);
        options.priority = static_cast<uint8_t>(random(0, 3));
        check(walkers.crowd.set_walker_options(anyone(), &options));
        for (int order = 0; order < 3; ++order) may_miss(walkers.crowd.set_target(anyone(), anywhere()));
        check(walkers.crowd.set_velocity(anyone(), any_velocity()));
        may_miss(walkers.crowd.teleport(anyone(), anywhere()));
        check(walkers.crowd.set_body(frame % 5, anywhere(), any_velocity(), random(0, 3), 2));
        walkers.update(frame % 7 == 0 ? 0 : random(0, 0.15F));
        for (const uint64_t id : walkers.ids) {
            const uf_walker& one = walkers[id];
            ASSERT_LT(distance(one.velocity, {}), 12.01F);
            ASSERT_NEAR(distance(one.heading, {}), 1, 1e-3);
            if (one.state == UF_WALKER_ON_LINK || one.state == UF_WALKER_OFF_NAVMESH) continue;
            uf_vec3 nearest{};
            check(scene.navigator.nearest_point(id % 10 == 0 ? 1 : 0, one.position, nearest));
            ASSERT_LT(distance(nearest, one.position), 2e-3F) << "walker " << id << " in frame " << frame;
            ++looks;
        }
    }
    EXPECT_GT(looks, 27'000U);
}

TEST(Crowd, APileOnOnePointComesApart) {
    Scene scene;
    scene.add_floor({0, 0, 0}, 40, 40);
    scene.bake();
    Walkers walkers(scene);
    for (int index = 0; index < 150; ++index) walkers.add({1, 0, 1});
    for (int frame = 0; frame < 600; ++frame) walkers.update();
    Judge judge(PERSON, FRAME);
    judge.watch(walkers.positions());
    EXPECT_EQ(judge.overlap_share(), 0);
    for (const uf_walker& one : walkers.all) EXPECT_LT(distance(one.position, {1, 0, 1}), 8);
}

void on_threads(size_t count, uf::Crowd::Task task, void* context, void* user) {
    std::atomic<size_t> next{0};
    std::vector<std::thread> threads(*static_cast<size_t*>(user));
    for (std::thread& thread : threads) {
        thread = std::thread([&] {
            for (size_t index = next++; index < count; index = next++) task(count - 1 - index, context);
        });
    }
    for (std::thread& thread : threads) thread.join();
}

TEST(Crowd, TheResultIsTheSameOnAnyNumberOfThreads) {
    Scene scene = town(7, 2100);
    Walkers alone(scene), two(scene), five(scene), careless(scene);
    for (int frame = 0; frame < 40; ++frame) {
        if (frame == 25) {
            scene.add_box({60, 0, 60}, {30, 3, 1});
            scene.bake();
        }
        alone.update();
        size_t threads = 2;
        ASSERT_OK(two.crowd.update_parallel(FRAME, on_threads, &threads));
        threads = 5;
        ASSERT_OK(five.crowd.update_parallel(FRAME, on_threads, &threads));
        ASSERT_OK(careless.crowd.update_parallel(FRAME, [](size_t count, uf::Crowd::Task task, void* context, void*) {
            for (const size_t index : {count - 1, size_t{0}, size_t{0}, count - 1, count}) task(index, context);
        }));
    }
    for (Walkers* other : {&two, &five, &careless}) {
        other->read();
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the very bits are promised, and there is no padding
        EXPECT_EQ(std::memcmp(other->all.data(), alone.all.data(), alone.all.size() * sizeof(uf_walker)), 0);
        EXPECT_EQ(other->stats().plans, alone.stats().plans);
    }
    EXPECT_GT(distance(alone[0].position, scene.trips[0].start), 2);
}

TEST(Crowd, AThousandNewTargetsArePlannedOverSeveralUpdates) {
    Scene scene = town(1);
    auto options = uf::defaults<uf_crowd_options>();
    options.planning_budget = 3000;
    Walkers walkers(scene, &options);
    for (int round = 0; round < 2; ++round) {
        EXPECT_EQ(walkers.stats().planning, 1000U);
        std::vector<bool> has_path(1000);
        for (int frame = 0; frame < 90; ++frame) {
            const uint64_t steps = walkers.stats().planning_steps;
            walkers.update();
            EXPECT_LT(walkers.stats().planning_steps - steps, 2 * options.planning_budget);
            for (const uint64_t id : walkers.ids) has_path[id] = has_path[id] || !walkers[id].planning;
            EXPECT_TRUE(frame > 2 || walkers.stats().planning > 500);
        }
        EXPECT_EQ(std::count(has_path.begin(), has_path.end(), true), 1000);
        for (const uint64_t id : walkers.ids) ASSERT_OK(walkers.crowd.set_target(id, scene.trips[999 - id].start));
    }
}

TEST(Crowd, FramesWithNewTargetsAndMovingBodiesAllocateNothing) {
    support::WatchedHeap heap;
    Scene scene = town(2, 300, 80);
    Walkers walkers(scene);
    ASSERT_OK(walkers.crowd.set_body(1, {}, {}, 0.4F, 1.8F));
    EXPECT_GT(heap.held, walkers.stats().memory_bytes);
    [[maybe_unused]] size_t threads = 2;
    const auto play = [&] {
        for (size_t frame = 0; frame < 300; ++frame) {
            ASSERT_OK(walkers.crowd.set_target(frame, scene.trips[299 - frame].start));
            ASSERT_OK(walkers.crowd.set_body(1, {0.1F * static_cast<float>(frame), 0, 40}, {3, 0, 0}, 0.4F, 1.8F));
#ifndef __EMSCRIPTEN__
            ASSERT_OK(walkers.crowd.update_parallel(FRAME, on_threads, &threads));
#endif
            walkers.update();
        }
    };
    EXPECT_EQ(heap.traffic_of(play), 0U);
    EXPECT_GT(walkers.stats().plans, 550U);
}

TEST(Crowd, OneThatCannotGrowRefusesTheNewcomerAndLosesNothing) {
    support::WatchedHeap heap;
    Scene scene = circle(1);
    Walkers walkers(scene);
    int refusals = 0;
    const auto with_more_and_more_memory = [&](const auto& call) {
        for (size_t spare = 0;; spare += 500 + spare / 4) {
            const uf_crowd_stats before = walkers.stats();
            heap.budget = heap.held + spare;
            const uf_status status = call();
            heap.budget = SIZE_MAX;
            if (status == UF_OK) return;
            ++refusals;
            EXPECT_FAILS(status, UF_ERROR_LIMIT, "out of memory");
            ASSERT_EQ(walkers.stats().walkers + walkers.stats().bodies, before.walkers + before.bodies);
            ASSERT_OK(refusals % 64 == 0 ? walkers.crowd.update(FRAME) : UF_OK);
        }
    };
    for (uint64_t id = 120; id < 2100; ++id) {
        const uf_vec3 place{static_cast<float>(id % 47) * 0.7F - 16, 0, static_cast<float>(id % 53) * 0.7F - 18};
        with_more_and_more_memory([&] { return walkers.crowd.add(id, 0, place); });
        with_more_and_more_memory([&] { return walkers.crowd.set_body(id, {place.x + 99, 0, place.z}, {}, 0.3F, 2); });
    }
    EXPECT_GT(refusals, 1000);
    walkers.update();
    EXPECT_EQ(walkers.stats().walkers, 2100U);
    EXPECT_EQ(walkers.count(UF_WALKER_WALKING), 120U);
}

}  // namespace
