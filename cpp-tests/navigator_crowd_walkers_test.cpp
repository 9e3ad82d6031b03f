// One walker or a few: orders, giving way, links, changes of the navmesh, the ground, and bad input.
#include <cstring>
#include <functional>

#include "crowd_workloads.hpp"
#include "support.hpp"

namespace {

using namespace crowds;

constexpr uf_status INVALID = UF_ERROR_INVALID_ARGUMENT;

float speed_of(const uf_walker& walker) {
    return distance(walker.velocity, {});
}

Scene field(float width = 40, float depth = 40) {
    Scene scene;
    scene.add_floor({0, 0, 0}, width, depth);
    scene.bake();
    return scene;
}

void run(
    Walkers& walkers, float seconds, const std::function<void()>& each_frame = [] {}) {
    for (long frame = std::lround(seconds / FRAME); frame > 0; --frame) {
        walkers.update();
        each_frame();
    }
}

uint64_t send(Walkers& walkers, uf_vec3 start, uf_vec3 end, const uf_walker_options* options = nullptr,
              uint32_t agent = 0) {
    const uint64_t id = walkers.add(start, options, agent);
    check(walkers.crowd.set_target(id, end));
    return id;
}

testing::AssertionResult has_arrived(const uf_walker& walker, uf_vec3 target) {
    const uf_vec3 at = walker.position;
    if (walker.state == UF_WALKER_ARRIVED && distance(at, target) < 0.35F && std::abs(at.y - target.y) < 0.01F) {
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "state " << walker.state << " at " << at.x << ", " << at.y << ", " << at.z;
}

TEST(Walker, KeepsToItsSpeedAndAccelerationAndStopsAtItsTarget) {
    Scene scene = field();
    Walkers walkers(scene);
    EXPECT_EQ(walkers[walkers.add({0, 0, 15})].state, UF_WALKER_IDLE);
    const uint64_t id = send(walkers, {10, 0.5F, 0}, {-10, 0, 0});
    walkers.read();
    EXPECT_TRUE(walkers[id].state == UF_WALKER_WALKING && walkers[id].planning);
    uf_walker last = walkers[id];
    float fastest = 0;
    run(walkers, 6.5F, [&] {
        const uf_walker& now = walkers[id];
        EXPECT_LE(distance(now.velocity, last.velocity), 8 * FRAME * 1.001F);
        EXPECT_NEAR(now.position.x - last.position.x, now.velocity.x * FRAME, 1e-5);
        EXPECT_GT(now.position.x, -10.02F);
        EXPECT_LT(distance(now.heading, last.heading), 0.5F);
        if (now.state == UF_WALKER_WALKING) {
            EXPECT_NEAR(now.distance_left, now.position.x + 10, 0.15F);
        }
        fastest = std::max(fastest, speed_of(now));
        last = now;
    });
    EXPECT_NEAR(fastest, 3.5F, 1e-4);
    EXPECT_EQ(last.state, UF_WALKER_ARRIVED);
    EXPECT_NEAR(last.position.x, -10, 0.03F);
    EXPECT_NEAR(last.heading.x, -1, 1e-3);
    EXPECT_EQ(speed_of(last), 0);
    EXPECT_EQ(walkers.stats().plans, 1U);
}

TEST(Walker, TakesAVelocityATeleportNewOptionsAndAStop) {
    Scene scene = field(20, 20);
    Walkers walkers(scene);
    const uint64_t id = walkers.add({0, 0, 0});
    ASSERT_OK(walkers.crowd.set_velocity(id, {2, 9, 0.5F}));
    run(walkers, 1);
    EXPECT_NEAR(distance(walkers[id].velocity, {2, 0, 0.5F}), 0, 1e-5);
    run(walkers, 40);
    EXPECT_NEAR(distance(walkers[id].position, {9.7F, 0, 9.7F}), 0, 0.2F) << "it slides along the edge to the corner";

    auto options = uf::defaults<uf_walker_options>();
    options.speed = 1;
    options.stop_distance = 2;
    ASSERT_OK(walkers.crowd.set_walker_options(id, &options));
    ASSERT_OK(walkers.crowd.set_target(id, {0, 0, 0}));
    ASSERT_OK(walkers.crowd.teleport(id, {-8, 1, 0}));
    walkers.read();
    EXPECT_NEAR(distance(walkers[id].position, {-8, 0, 0}) + std::abs(walkers[id].position.y), 0, 1e-5);
    run(walkers, 2);
    EXPECT_NEAR(speed_of(walkers[id]), 1, 1e-4);
    run(walkers, 6);
    EXPECT_TRUE(has_arrived(walkers[id], {-2, 0, 0}));
    ASSERT_OK(walkers.crowd.set_target(id, {9, 0, 0}));
    run(walkers, 1);
    ASSERT_OK(walkers.crowd.set_velocity(id, {}));
    run(walkers, 1);
    EXPECT_TRUE(walkers[id].state == UF_WALKER_IDLE && speed_of(walkers[id]) == 0);
}

TEST(Walker, ChasesATargetThatMovesEveryFrameAndTakesLongUpdatesInSteps) {
    Scene scene = field(100, 20);
    Walkers walkers(scene);
    const uint64_t id = walkers.add({-45, 0, 0});
    float x = -30;
    run(walkers, 5, [&] {
        EXPECT_OK(walkers.crowd.set_target(id, {x += 0.1F, 0, 3}));
        EXPECT_TRUE(x < -28 || speed_of(walkers[id]) > 3.45F);
    });
    walkers.update(10);
    EXPECT_TRUE(has_arrived(walkers[id], {x, 0, 3}));
}

TEST(Walker, FollowsAPathOfMoreCornersThanItKeeps) {
    Scene scene;
    scene.add_floor({50, 0, 0}, 110, 6);
    for (int wall = 1; wall < 40; ++wall)
        scene.add_box({2.5F * static_cast<float>(wall), 0, wall % 2 == 0 ? 1.5F : -1.5F}, {0.3F, 3, 4});
    scene.bake();
    Walkers walkers(scene);
    const uint64_t id = send(walkers, {0, 0, 0}, {100, 0, 0});
    walkers.update();
    uf_vec3 corners[31];
    size_t count = 0;
    EXPECT_OK(walkers.crowd.get_path(id, corners, count));
    EXPECT_EQ(count, 31U);
    EXPECT_GT(walkers[id].distance_left, 115);
    run(walkers, 60);
    EXPECT_TRUE(has_arrived(walkers[id], {100, 0, 0}));
    EXPECT_LT(walkers.stats().plans, 10U);
}

TEST(Walker, HasItsOwnAreaCostsAndClosedAreas) {
    Scene scene;
    auto mud = uf::defaults<uf_object_options>();
    mud.area = 5;
    scene.add_floor({0, 0, 0}, 6, 10, &mud);
    scene.add_floor({0, 0, 8}, 6, 6);
    for (const float x : {-8.0F, 8.0F}) scene.add_floor({x, 0, 3}, 10, 16);
    scene.bake();
    for (const int kind : {0, 1, 2}) {
        auto options = uf::defaults<uf_walker_options>();
        options.area_costs[5] = kind == 1 ? 20 : 1;
        options.excluded_areas = kind == 2 ? 1U << 5U : 0;
        Walkers walkers(scene);
        const uint64_t id = send(walkers, {-10, 0, 0}, {10, 0, 0}, &options);
        int frames_in_mud = 0;
        run(walkers, 10, [&] { frames_in_mud += walkers[id].area == 5 && walkers[id].position.z < 4.8F ? 1 : 0; });
        EXPECT_TRUE(has_arrived(walkers[id], {10, 0, 0}));
        EXPECT_EQ(frames_in_mud > 0, kind == 0) << kind;
    }
}

TEST(Walkers, OfTwoSizesKeepApartAndEachToItsOwnNavmesh) {
    Scene scene;
    const uint32_t giant = scene.add_agent(1.2F);
    scene.add_floor({0, 0, 0}, 40, 20);
    for (const float z : {-6.0F, 6.0F}) scene.add_box({12, 0, z}, {0.4F, 3, 10.5F});
    scene.bake();
    Walkers walkers(scene);
    send(walkers, {-10, 0, 0}, {16, 0, 0});
    send(walkers, {8, 0, 0}, {-15, 0, 0}, nullptr, giant);
    send(walkers, {5, 0, 7}, {16, 0, 7}, nullptr, giant);
    run(walkers, 12, [&] { EXPECT_GT(distance(walkers[0].position, walkers[1].position), 1.45F); });
    EXPECT_TRUE(has_arrived(walkers[0], {16, 0, 0}));
    EXPECT_TRUE(has_arrived(walkers[1], {-15, 0, 0}));
    EXPECT_TRUE(walkers[2].state == UF_WALKER_NO_WAY && walkers[2].partial_path);

    ASSERT_OK(scene.navigator.remove_agent(giant));
    walkers.update();
    EXPECT_EQ(walkers.count(UF_WALKER_OFF_NAVMESH), 0U);
}

TEST(Walkers, TheLowerPriorityGivesWay) {
    Scene scene = field();
    for (const uint64_t important : {0, 1}) {
        Walkers walkers(scene);
        send(walkers, {-8, 0, 0}, {8, 0, 0});
        send(walkers, {8, 0, 0}, {-8, 0, 0});
        auto options = uf::defaults<uf_walker_options>();
        options.priority = 3;
        ASSERT_OK(walkers.crowd.set_walker_options(important, &options));
        float swerve = 0;
        run(walkers, 7, [&] {
            EXPECT_LT(std::abs(walkers[important].position.z), 0.05F);
            swerve = std::max(swerve, std::abs(walkers[1 - important].position.z));
        });
        EXPECT_GT(swerve, 0.5F);
        EXPECT_EQ(walkers.count(UF_WALKER_ARRIVED), 2U);
    }
}

TEST(Walkers, OnAnotherFloorAreNotAvoided) {
    Scene scene;
    for (const float y : {0.0F, 2.5F}) scene.add_floor({0, y, 0}, 20, 20);
    scene.bake();
    Walkers walkers(scene);
    send(walkers, {-8, 0, 0}, {8, 0, 0});
    send(walkers, {8, 2.5F, 0}, {-8, 2.5F, 0});
    ASSERT_OK(walkers.crowd.set_body(1, {3, 5, 0}, {}, 1, 2));
    run(walkers, 6, [&] { EXPECT_EQ(std::abs(walkers[0].position.z) + std::abs(walkers[1].position.z), 0); });
    EXPECT_TRUE(has_arrived(walkers[0], {8, 0, 0}));
    EXPECT_TRUE(has_arrived(walkers[1], {-8, 2.5F, 0}));
}

TEST(Walkers, ThatAreIdleStepAsideUnlessTheyOutrankTheOther) {
    Scene scene = door(0, PERSON, 1);
    scene.trips.clear();
    for (const uint8_t priority : {0, 1}) {
        Walkers walkers(scene);
        auto options = uf::defaults<uf_walker_options>();
        options.priority = priority;
        const uint64_t idle = walkers.add({0, 0, 0}, &options);
        const uint64_t id = send(walkers, {-5, 0, 0}, {5, 0, 0});
        float longest_wait = 0;
        run(walkers, 10, [&] {
            EXPECT_GT(distance(walkers[id].position, walkers[idle].position), 0.5F);
            longest_wait = std::max(longest_wait, walkers[id].blocked_seconds);
        });
        EXPECT_EQ(bool{has_arrived(walkers[id], {5, 0, 0})}, priority == 0);
        EXPECT_EQ(longest_wait > 3, priority == 1);
        EXPECT_EQ(distance(walkers[idle].position, {}) > 0.2F, priority == 0);
        EXPECT_TRUE(walkers[idle].state == UF_WALKER_IDLE && speed_of(walkers[idle]) == 0);
    }
}

TEST(Walkers, ThatAreKeptFromOneDoorTakeAnother) {
    for (const float angle : {0.0F, 0.5F, 1.3F, 2.9F, 4.0F}) {
        Scene scene;
        const auto at = [&](float x, float z) {
            return uf_vec3{7 + x * std::cos(angle) + z * std::sin(angle), 0,
                           7 + z * std::cos(angle) - x * std::sin(angle)};
        };
        scene.add_box({7, -0.2F, 7}, {20, 0.2F, 30}, angle);
        scene.add_box(at(0, -8.5F), {0.4F, 3, 16}, angle);
        scene.add_box(at(0, 5.5F), {0.4F, 3, 10}, angle);
        scene.bake();
        Walkers walkers(scene);
        ASSERT_OK(walkers.crowd.set_body(1, at(0, 0), {}, 0.5F, 2));
        const uint64_t id = send(walkers, at(-5, 1), at(5, 1));
        run(walkers, 12);
        EXPECT_TRUE(has_arrived(walkers[id], at(5, 1))) << angle;
    }
}

TEST(Walkers, WithNoSpeedStayPutAndAreWalkedRound) {
    Scene scene = field();
    Walkers walkers(scene);
    auto options = uf::defaults<uf_walker_options>();
    options.speed = 0;
    for (const float z : {-0.7F, 0.0F, 0.7F}) walkers.add({0, 0, z}, &options);
    const uint64_t id = send(walkers, {-5, 0, 0}, {5, 0, 0});
    run(walkers, 8, [&] { EXPECT_GT(distance(walkers[id].position, walkers[1].position), 0.55F); });
    EXPECT_TRUE(has_arrived(walkers[id], {5, 0, 0}));
    EXPECT_EQ(distance(walkers[1].position, {}), 0);
}

TEST(Walkers, ThatCanNeverPassEachOtherSaySo) {
    Scene scene;
    scene.add_floor({0, 0, 0}, 10, 0.9F);
    scene.bake();
    Walkers walkers(scene);
    send(walkers, {-4, 0, 0}, {4.5F, 0, 0});
    send(walkers, {4, 0, 0}, {-4.5F, 0, 0});
    run(walkers, 30, [&] { EXPECT_GT(distance(walkers[0].position, walkers[1].position), 0.59F); });
    EXPECT_TRUE(walkers[0].blocked || walkers[1].blocked);
}

TEST(Walkers, AvoidTheHostsBodies) {
    Scene scene = field(60, 40);
    Walkers walkers(scene);
    ASSERT_OK(walkers.crowd.set_body(0, {0, 0, 10}, {}, 4, 2));
    const uint64_t round_tower = send(walkers, {-10, 0, 10}, {10, 0, 10});
    const uint64_t head_on = send(walkers, {10, 0, 0}, {-10, 0, 0});
    const uint64_t idle = walkers.add({12, 0, 0});
    uf_vec3 player{-10, 0, 0};
    run(walkers, 10, [&] {
        player.x += 3 * FRAME;
        EXPECT_OK(walkers.crowd.set_body(9, player, {3, 0, 0}, 0.4F, 1.8F));
        EXPECT_GT(distance(walkers[round_tower].position, {0, 0, 10}), 4.29F);
        for (const uint64_t id : {head_on, idle}) EXPECT_GT(distance(walkers[id].position, player), 0.6F) << id;
    });
    EXPECT_TRUE(has_arrived(walkers[round_tower], {10, 0, 10}));
    EXPECT_TRUE(has_arrived(walkers[head_on], {-10, 0, 0}));

    ASSERT_OK(walkers.crowd.set_target(head_on, player));
    ASSERT_OK(walkers.crowd.set_body(9, player, {}, 0.4F, 1.8F));
    ASSERT_OK(walkers.crowd.remove_body(0));
    ASSERT_OK(walkers.crowd.set_target(round_tower, {0, 0, 10}));
    run(walkers, 14);
    EXPECT_TRUE(has_arrived(walkers[round_tower], {0, 0, 10}));
    EXPECT_EQ(walkers[head_on].state, UF_WALKER_ARRIVED);
    EXPECT_NEAR(distance(walkers[head_on].position, player), 0.8F, 0.15F);
}

Scene islands() {
    Scene scene;
    scene.add_floor({-8, 0, 0}, 12, 12);
    scene.add_floor({8, 2, 0}, 12, 12);
    scene.bake();
    check(scene.navigator.add_link(4, {-3, 0, 0}, {3, 2, 0}));
    return scene;
}

TEST(Links, AreCrossedWithoutAJoltByWalkersFromBothSides) {
    Scene scene = islands();
    for (int index = 0; index < 8; ++index) {
        const auto z = static_cast<float>(index - 4);
        scene.trips.insert(scene.trips.end(), {{{-10, 0, z}, {12, 2, z}}, {{10, 2, z}, {-12, 0, z}}});
    }
    Walkers walkers(scene);
    std::vector<uf_walker> last = walkers.all;
    size_t crossings = 0;
    run(walkers, 40, [&] {
        for (const uint64_t id : walkers.ids) {
            const uf_walker& now = walkers[id];
            EXPECT_LT(distance(now.position, last[id].position) + std::abs(now.position.y - last[id].position.y), 0.2F);
            EXPECT_EQ(now.link, now.state == UF_WALKER_ON_LINK ? 4 : UF_NO_LINK);
            crossings += now.link == 4 && last[id].link != 4 && now.link_progress == 0 ? 1 : 0;
        }
        last = walkers.all;
    });
    EXPECT_EQ(crossings, 16U);
    for (const uint64_t id : walkers.ids) EXPECT_TRUE(has_arrived(walkers[id], scene.trips[id].end));
}

TEST(Links, MayBeLeftToTheHostAndMayBeLocked) {
    Scene scene = islands();
    Walkers walkers(scene);
    auto options = uf::defaults<uf_walker_options>();
    options.manual_links = true;
    const uint64_t id = send(walkers, {-10, 0, 3}, {10, 2, 3}, &options);
    run(walkers, 1);
    EXPECT_FAILS(walkers.crowd.finish_link(id), INVALID, "not on a link");
    ASSERT_OK(scene.navigator.set_link_enabled(4, false));
    run(walkers, 5);
    EXPECT_EQ(walkers[id].state, UF_WALKER_NO_WAY);
    ASSERT_OK(scene.navigator.set_link_enabled(4, true));
    run(walkers, 5);
    EXPECT_TRUE(walkers[id].state == UF_WALKER_ON_LINK && walkers[id].link == 4 && walkers[id].link_progress == 0);
    EXPECT_LT(distance(walkers[id].position, {-3, 0, 0}), 0.05F);
    EXPECT_NEAR(distance(walkers[id].next_corner, {3, 2, 0}) + walkers[id].next_corner.y, 2, 0.01F);
    ASSERT_OK(walkers.crowd.finish_link(id));
    walkers.read();
    EXPECT_NEAR(distance(walkers[id].position, {3, 2, 0}) + walkers[id].position.y, 2, 0.01F);
    run(walkers, 4);
    EXPECT_TRUE(has_arrived(walkers[id], {10, 2, 3}));
}

TEST(Links, AreTakenByOneWhoStandsOnTheirVeryStart) {
    Scene scene = islands();
    Walkers walkers(scene);
    const uint64_t id = send(walkers, {-3, 0, 0}, {10, 2, 0});
    run(walkers, 6);
    EXPECT_TRUE(has_arrived(walkers[id], {10, 2, 0}));
    EXPECT_EQ(walkers.stats().plans, 1U);
}

TEST(Links, AJumpRisesOverItsGap) {
    Scene scene;
    auto jumper = uf::defaults<uf_agent_options>();
    jumper.max_jump = 2.5F;
    uint32_t agent = 0;
    ASSERT_OK(scene.navigator.add_agent(agent, &jumper));
    for (const float x : {-6.0F, 6.0F}) scene.add_floor({x + 9, 0, 9}, 10, 10);
    scene.bake();
    Walkers walkers(scene);
    const uint64_t id = send(walkers, {1, 0, 9}, {17, 0, 9}, nullptr, agent);
    float highest = 0;
    run(walkers, 8,
        [&] { highest = std::max(highest, walkers[id].link == UF_JUMP_LINK ? walkers[id].position.y : 0); });
    EXPECT_GT(highest, 0.4F);
    EXPECT_TRUE(has_arrived(walkers[id], {17, 0, 9}));
}

TEST(Changes, MakeOnlyThoseWhosePathsTheyTouchPlanAgain) {
    Scene scene = field(120, 120);
    Walkers walkers(scene);
    const uint64_t touched = send(walkers, {-30, 0, 10}, {30, 0, 10});
    send(walkers, {-30, 0, -30}, {30, 0, -30});
    send(walkers, {-30, 0, 15}, {25, 0, 59});
    run(walkers, 1);
    EXPECT_EQ(walkers.stats().plans, 3U);
    scene.add_box({10, 0, 10}, {1, 3, 6});
    scene.bake();
    run(walkers, 22);
    EXPECT_EQ(walkers.stats().plans, 4U);
    EXPECT_TRUE(has_arrived(walkers[touched], {30, 0, 10}));
    EXPECT_EQ(walkers.count(UF_WALKER_ARRIVED), 3U);
}

TEST(Changes, AWalkerWithNoWayGoesOnWhenAFarDoorOpens) {
    Scene scene;
    scene.add_floor({0, 0, 30}, 16, 80);
    scene.add_box({0, 0, 24}, {0.4F, 3, 72});
    const uint64_t gate = scene.add_box({0, 0, 65}, {0.4F, 3, 12});
    scene.bake();
    Walkers walkers(scene);
    const uint64_t id = send(walkers, {-5, 0, 0}, {5, 0, 0});
    run(walkers, 4);
    EXPECT_EQ(walkers[id].state, UF_WALKER_NO_WAY);
    EXPECT_NEAR(walkers[id].position.x, -0.55F, 0.15F);
    scene.add_box({-5, 0, 45}, {1, 1, 1});
    scene.bake();
    run(walkers, 1);
    EXPECT_EQ(walkers.stats().plans, 1U);
    ASSERT_OK(scene.world.remove_object(gate));
    scene.bake();
    run(walkers, 40);
    EXPECT_TRUE(has_arrived(walkers[id], {5, 0, 0}));
}

TEST(Changes, AWalkerWhoseGroundVanishesRecoversOrSaysThatItCannot) {
    Scene scene;
    const uint64_t floor = scene.add_floor({0, 0, 0}, 30, 30);
    scene.add_box({0.35F, 0, 0}, {0.05F, 3, 10});
    scene.bake();
    Walkers walkers(scene);
    const uint64_t id = walkers.add({-0.1F, 0, 0});
    auto solid = uf::defaults<uf_object_options>();
    solid.area = 0;
    const uint64_t crate = scene.add_box({-0.4F, 0, 0}, {1.2F, 1.5F, 3}, 0, &solid);
    scene.bake();
    walkers.update();
    EXPECT_NEAR(walkers[id].position.x, -0.1F - 3.5F * FRAME, 1e-3) << "it walks out";
    run(walkers, 1);
    EXPECT_EQ(walkers[id].state, UF_WALKER_IDLE);
    EXPECT_NEAR(walkers[id].position.x, -1.35F, 0.1F) << "the nearer navmesh is behind the wall";

    ASSERT_OK(walkers.crowd.set_target(id, {-10, 0, 5}));
    run(walkers, 1);
    const uf_vec3 before = walkers[id].position;
    for (const uint64_t object : {floor, crate}) ASSERT_OK(scene.world.remove_object(object));
    scene.bake();
    run(walkers, 1);
    EXPECT_TRUE(walkers[id].state == UF_WALKER_OFF_NAVMESH && walkers[id].ground_triangle == UF_NO_HIT);
    EXPECT_EQ(distance(walkers[id].position, before) + speed_of(walkers[id]), 0);
    scene.add_floor({0, -2, 0}, 30, 30);
    scene.bake();
    run(walkers, 5);
    EXPECT_TRUE(has_arrived(walkers[id], {-10, -2, 5}));
}

TEST(Feet, AreOnEachTreadAndNotOnBodies) {
    Scene scene;
    const uint64_t floor = scene.add_floor({0, 0, 0}, 30, 4);
    for (int step = 0; step < 10; ++step) {
        const float front = 0.3F * static_cast<float>(step);
        scene.add_box({(front + 8) / 2, 0.17F * static_cast<float>(step), 0}, {8 - front, 0.17F, 4});
    }
    auto body = uf::defaults<uf_object_options>();
    body.usage = UF_USAGE_QUERIES_ONLY;
    body.layers = 2;
    scene.add_box({-3, 0, 0}, {1, 0.5F, 1}, 0, &body);
    scene.bake();
    auto options = uf::defaults<uf_crowd_options>();
    options.ground_layers = 1;
    Walkers walkers(scene, &options);
    const uint64_t id = send(walkers, {-6, 0, 0}, {6, 1.7F, 0});
    run(walkers, 5, [&] {
        const float treads = std::clamp(std::floor(walkers[id].position.x / 0.3F) + 1, 0.0F, 10.0F);
        EXPECT_NEAR(walkers[id].position.y, 0.17F * treads, 1e-5);
        EXPECT_EQ(walkers[id].ground_object, floor + static_cast<uint64_t>(treads));
        EXPECT_NEAR(walkers[id].ground_normal.y, 1, 1e-5);
    });
    EXPECT_TRUE(has_arrived(walkers[id], {6, 1.7F, 0}));
}

TEST(Feet, FollowASlopeInAZUpWorldOfCentimetres) {
    auto world_options = uf::defaults<uf_world_options>();
    auto mesh_options = uf::defaults<uf_mesh_options>();
    auto agent_options = uf::defaults<uf_agent_options>();
    auto options = uf::defaults<uf_walker_options>();
    world_options.up_axis = mesh_options.up_axis = UF_UP_Z;
    world_options.recast_scale = 0.01F;
    for (float* length : {&agent_options.radius, &agent_options.height, &agent_options.max_climb, &options.speed,
                          &options.acceleration})
        *length *= 100;
    uf::World world;
    uf::Mesh plane;
    uf::Navigator navigator;
    uf::Crowd crowd;
    uint32_t agent = 0;
    ASSERT_OK(world.create(&world_options) || plane.create_plane(2000, 2000, &mesh_options) ||
              world.add_object(1, plane, {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0.25F, 1, 0}}) || navigator.create(world) ||
              navigator.add_agent(agent, &agent_options) || navigator.wait() || crowd.create(navigator));
    navigator = {};
    world = {};
    ASSERT_OK(crowd.add(5, agent, {100, -800, -200}, &options) || crowd.set_target(5, {100, 800, 200}));
    uf_walker walker{};
    ASSERT_OK(crowd.update(2) || crowd.get_walkers(uint64_t{5}, walker));
    EXPECT_NEAR(walker.velocity.y, 350, 0.1);
    EXPECT_NEAR(walker.heading.y, 1, 1e-3);
    EXPECT_NEAR(walker.position.z, walker.position.y / 4, 1e-3);
    EXPECT_NEAR(walker.ground_normal.y / walker.ground_normal.z, -0.25, 1e-5);
    EXPECT_NEAR(walker.distance_left, 800 - walker.position.y, 40);
}

TEST(CrowdCalls, LayersBodiesTurnRatesAndTheHostsMovesSurviveARestore) {
    Scene scene = field();
    Walkers walkers(scene);
    uf::Crowd& crowd = walkers.crowd;
    auto options = uf::defaults<uf_walker_options>();
    options.avoidance_layer = 2;
    options.turn_rate_degrees = 90;
    const uint64_t horse = send(walkers, {8, 0, 0}, {-8, 0, 0}, &options);
    options = uf::defaults<uf_walker_options>();
    options.moved_by_host = true;
    const uint64_t actor = send(walkers, {-8, 0, 9}, {8, 0, 9}, &options);
    const uf_vec3 corners[] = {{-1, 0, 7}, {-1, 0, 11}, {1, 0, 9}};
    ASSERT_OK(crowd.set_convex_body(1, corners, {}, 2));
    ASSERT_OK(crowd.set_box_body(2, support::translation(0, 1, 0), {1, 1, 5}));
    ASSERT_OK(crowd.set_body_layer(2, 3) || crowd.set_avoidance(2, 3, UF_IGNORE) || crowd.replan(horse));
    EXPECT_FAILS(crowd.set_avoidance(32, 3, UF_IGNORE), INVALID, "layer");
    EXPECT_FAILS(crowd.set_positions(horse, corners[0]), INVALID, "moved_by_host");
    EXPECT_FAILS(crowd.leave_link(horse), INVALID, "not on a link");
    walkers.update(1);
    EXPECT_NEAR(walkers[horse].heading.x, 0, 0.2F);

    const std::vector<uint8_t> saved = support::saved(uf_crowd_save, crowd.get());
    const auto play = [&] {
        walkers.read();
        run(walkers, 10, [&] {
            const uf_walker& now = walkers[actor];
            const uf_vec3 to{now.position.x + now.velocity.x * FRAME, 0, now.position.z + now.velocity.z * FRAME};
            EXPECT_OK(crowd.set_positions(actor, to));
            EXPECT_GT(distance(to, {0, 0, 9}), 0.7F);
            EXPECT_LT(std::abs(walkers[horse].position.z), 3);
        });
        return support::saved(uf_crowd_save, crowd.get());
    };
    const std::vector<uint8_t> ended = play();
    EXPECT_TRUE(has_arrived(walkers[horse], {-8, 0, 0}));
    EXPECT_TRUE(has_arrived(walkers[actor], {8, 0, 9}));
    EXPECT_FAILS(crowd.restore({saved.data(), saved.size() - 1}), UF_ERROR_PARSE, "saved crowd");
    ASSERT_OK(crowd.remove(horse) || crowd.remove_body(1) || crowd.restore(saved));
    EXPECT_EQ(play(), ended);
}

TEST(CrowdCalls, RemovingWalkersLeavesTheOthersTheirIdsAndTargets) {
    Scene scene = circle(1);
    Walkers walkers(scene);
    for (uint64_t id = 0; id < 120; ++id) {
        if (id % 3 != 0) check(walkers.crowd.remove(id));
        if (id % 20 == 0) check(walkers.crowd.update(FRAME));
    }
    for (int second = 0; second < 40; ++second) ASSERT_OK(walkers.crowd.update(1));
    EXPECT_FAILS(walkers.crowd.get_walkers(walkers.ids, walkers.all), UF_ERROR_NOT_FOUND, "no walker with id 1");
    EXPECT_EQ(walkers.count(UF_WALKER_UNKNOWN), 80U);
    for (uint64_t id = 0; id < 120; id += 3) {
        EXPECT_TRUE(has_arrived(walkers[id], scene.trips[id].end));
        ASSERT_OK(walkers.crowd.remove(id));
    }
    EXPECT_OK(walkers.crowd.update(FRAME));
    EXPECT_EQ(walkers.stats().walkers, 0U);
}

TEST(CrowdCalls, BadInputIsNamedAndChangesNothing) {
    Scene scene = circle(1);
    Walkers walkers(scene), undisturbed(scene);
    uf::Crowd& crowd = walkers.crowd;
    auto options = uf::defaults<uf_walker_options>();
    const auto with = [&](float uf_walker_options::*field, float value) {
        options = uf::defaults<uf_walker_options>();
        options.*field = value;
        return &options;
    };
    for (int frame = 0; frame < 20; ++frame) {
        EXPECT_FAILS(crowd.add(3, 0, {}), UF_ERROR_ALREADY_EXISTS, "id 3");
        EXPECT_FAILS(crowd.add(500, 8, {}), UF_ERROR_NOT_FOUND, "agent 8");
        EXPECT_FAILS(crowd.add(500, 0, {900, 0, 0}), UF_ERROR_NOT_FOUND, "position has no navmesh");
        EXPECT_FAILS(crowd.add(500, 0, {}, with(&uf_walker_options::speed, -1)), INVALID, "speed");
        EXPECT_FAILS(crowd.set_walker_options(3, with(&uf_walker_options::acceleration, 0)), INVALID, "acceleration");
        EXPECT_FAILS(crowd.set_walker_options(3, with(&uf_walker_options::speed, 1e30F)), UF_ERROR_LIMIT, "speed");
        EXPECT_FAILS(crowd.set_walker_options(3, with(&uf_walker_options::search_radius, NAN)), INVALID, "search_radius");
        EXPECT_FAILS(crowd.set_target(500, {}), UF_ERROR_NOT_FOUND, "no walker with id 500");
        EXPECT_FAILS(crowd.set_target(3, {0, 50, 0}), UF_ERROR_NOT_FOUND, "target has no navmesh");
        EXPECT_FAILS(crowd.set_target(3, {NAN, 0, 0}), INVALID, "target");
        EXPECT_FAILS(crowd.teleport(3, {1e20F, 0, 0}), UF_ERROR_LIMIT, "position");
        EXPECT_FAILS(crowd.set_velocity(3, {INFINITY, 0, 0}), INVALID, "velocity");
        EXPECT_FAILS(crowd.set_body(1, {}, {}, -1, 2), INVALID, "radius");
        EXPECT_FAILS(crowd.remove_body(1), UF_ERROR_NOT_FOUND, "no body with id 1");
        EXPECT_FAILS(crowd.update(-0.1F), INVALID, "seconds");
        EXPECT_FAILS(crowd.update(11), UF_ERROR_LIMIT, "seconds");
        const auto call_back = [](size_t, uf::Crowd::Task, void*, void* user) {
            EXPECT_FAILS(static_cast<uf::Crowd*>(user)->remove(3), INVALID, "parallel loop");
        };
        ASSERT_OK(crowd.update_parallel(FRAME, call_back, &crowd));
        undisturbed.update();
    }
    walkers.update(0);
    for (const uint64_t id : walkers.ids) EXPECT_EQ(distance(walkers[id].position, undisturbed[id].position), 0);
}

}  // namespace
