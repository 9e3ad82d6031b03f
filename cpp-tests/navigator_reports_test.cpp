// What a navigator's bakes prove to the world, and how navigators share one.

#include "navigator_support.hpp"

namespace {

using namespace support;

constexpr uint64_t DOOR = 4;
constexpr uint64_t FAN = 5;
constexpr float DOWN = 0;
constexpr float UP = 5;

// A room with a portcullis, which starts up, and a fan that is too high to matter.
class Gate : public testing::Test, protected Site {
protected:
    Gate() {
        add(1, floor_quad(2, 2, 16, 16));
        add(2, box({8.8F, 0, 1}, {9.2F, 3, 7}));
        add(3, box({8.8F, 0, 11}, {9.2F, 3, 17}));
        add(DOOR, box({8.8F, 0, 7}, {9.2F, 3, 11}), translation(0, UP, 0), true);
        add(FAN, box({-1.5F, 0, -0.1F}, {1.5F, 0.1F, 0.1F}), swung(0, {5, 6, 5}), true);
    }

    void put(float height) const {
        move(DOOR, translation(0, height, 0));
        EXPECT_OK(uf_navigator_update(navigator.get()));
    }

    bool can_pass() const {
        run_frame();
        return route({4, 0, 9}, {14, 0, 9}).complete;
    }

    // Turns the fan four times, and gives the jobs of the last two turns.
    uint64_t jobs_once_warm(int frames_per_bake = 1) const {
        uint64_t before = 0;
        for (int frame = 0; frame < 120; ++frame) {
            if (frame == 60) before = stats().finished_jobs;
            move(FAN, swung(static_cast<float>(frame % 30) * 0.2094F, {5, 6, 5}));
            EXPECT_OK(uf_navigator_update(navigator.get()));
            if (frame % frames_per_bake == 0) run_frame();
        }
        return stats().finished_jobs - before;
    }

    uint64_t poses_held() const {
        uf_world_stats stats{};
        EXPECT_OK(uf_world_get_stats(world.get(), &stats, sizeof stats));
        return stats.poses_held;
    }
};

TEST_F(Gate, APoseThatNoJobBakedIsNotProvenThenOrLater) {
    run_frame();
    // The first round meets a new box, and the others one that has been proven.
    for (const float rest : {UP, UP + 1, UP + 2}) {
        put(rest);
        run_frame();
        put(DOWN);
        put(rest);
        // The fan makes the job's input differ from the last one's, which says nothing about the door.
        if (rest > UP + 1) move(FAN, swung(1, {5, 6, 5}));
        run_frame();
        put(rest + 0.5F);
        EXPECT_TRUE(can_pass());
        put(DOWN);
        EXPECT_FALSE(can_pass()) << rest;
    }
}

TEST_F(Gate, ADoorThatShutUnseenIsNotProvenByAnotherOpenPose) {
    run_frame();
    put(DOWN);
    put(UP + 1);
    EXPECT_TRUE(can_pass());
    put(DOWN);
    EXPECT_FALSE(can_pass());
}

TEST_F(Gate, AFanStopsCausingJobsThoughTheyLagBehindIt) {
    EXPECT_EQ(jobs_once_warm(4), 0U);
}

TEST_F(Gate, AFanStopsCausingJobsInATileThatHasLostItsFloor) {
    // Its tips swing in and out of the next tile's border.
    add(6, floor_quad(-55, 2, -45, 16));
    add(7, box({-1.5F, 0, -0.1F}, {1.5F, 0.1F, 0.1F}), swung(0, {-35, 6, 5}), true);
    run_frame();
    EXPECT_OK(uf_world_remove_object(world.get(), 6));
    uint64_t before = 0;
    for (int frame = 0; frame < 80; ++frame) {
        if (frame == 60) before = stats().finished_jobs;
        move(7, swung(static_cast<float>(frame % 10) * 0.3142F, {-35, 6, 5}));
        run_frame();
    }
    EXPECT_EQ(stats().finished_jobs, before);
}

TEST_F(Gate, AFanStopsCausingJobsThoughRoundingMakesItsPosesDrift) {
    uint64_t before = 0;
    float angle = 0;
    for (int frame = 0; frame < 600; ++frame) {
        if (frame == 120) before = stats().finished_jobs;
        // 300 turns a minute, at 60 frames a second.
        angle = std::fmod(angle + 0.5235988F, 6.2831853F);
        move(FAN, swung(angle, {5, 6, 5}));
        run_frame();
    }
    EXPECT_EQ(stats().finished_jobs, before);
}

TEST_F(Gate, ANewNavigatorStartsTheWatchesAfresh) {
    for (const float height : {DOWN, UP, DOWN, UP}) {
        put(height);
        run_frame();
    }
    EXPECT_EQ(jobs_once_warm(), 0U);
    EXPECT_EQ(poses_held(), 1U);
    navigator.reset();
    EXPECT_EQ(poses_held(), 0U);
    start_navigator();
    EXPECT_EQ(jobs_once_warm(), 0U);
    // This one is made before the last is destroyed.
    start_navigator();
    EXPECT_EQ(poses_held(), 0U);
    EXPECT_EQ(jobs_once_warm(), 0U);
}

TEST_F(Gate, ANewAgentInheritsNoProof) {
    // Only the tall agent minds the lid, and has no navmesh at all while that is low.
    add(6, box({2.5F, 0, 2.5F}, {16, 0.1F, 16}), translation(0, 30, 0), true, 0);
    ASSERT_OK(uf_world_remove_object(world.get(), FAN));
    for (const float height : {30.0F, 9.0F, 31.0F, 8.9F, 30.0F}) {
        move(6, translation(0, height, 0));
        run_frame();
    }
    ASSERT_EQ(poses_held(), 1U);
    auto tall = defaults(uf_agent_options_init);
    tall.height = 12;
    uint32_t agent = 0;
    ASSERT_OK(uf_navigator_add_agent(navigator.get(), &tall, &agent));
    run_frame();
    EXPECT_TRUE(route({4, 0, 4}, {4, 0, 14}, nullptr, agent).complete);
}

TEST_F(Gate, ARefusedUpdateDoesNotLoseANewAgentsTiles) {
    run_frame();
    start_navigator();
    add(6, floor_quad(100, 100, 1e5F, 1e5F));
    EXPECT_FAILS(uf_navigator_update(navigator.get()), UF_ERROR_LIMIT, "focus");
    ASSERT_OK(uf_world_remove_object(world.get(), 6));
    EXPECT_TRUE(can_pass());
}

TEST_F(Gate, EachOfTwoNavigatorsGetsEveryChange) {
    EXPECT_EQ(jobs_once_warm(), 0U);
    Navigator other = std::move(navigator);
    start_navigator();
    const auto both = [&](const auto& check) {
        for (int turn = 0; turn < 2; ++turn) {
            check();
            std::swap(navigator, other);
        }
    };
    for (const float height : {UP, DOWN, UP}) {
        put(height);
        both([&] { EXPECT_EQ(can_pass(), height == UP); });
    }
    EXPECT_GT(jobs_once_warm(), 0U);
    ASSERT_OK(uf_world_clear(world.get()));
    add(1, floor_quad(22, 2, 36, 16));
    add(FAN, box({-1.5F, 0, -0.1F}, {1.5F, 0.1F, 0.1F}), swung(0, {5, 6, 5}), true);
    both([&] {
        run_frame();
        EXPECT_TRUE(bytes({0, 0}).empty() && !bytes({1, 0}).empty());
    });
    other.reset();
    EXPECT_EQ(jobs_once_warm(), 0U);
}

TEST_F(Gate, WorkIsPendingFromAnUpdateUntilItsJobsHaveRun) {
    const auto pending = [&] {
        uint32_t work = 0;
        EXPECT_OK(uf_navigator_get_pending_work(navigator.get(), &work));
        return work;
    };
    for (const float height : {UP, DOWN}) {
        put(height);
        EXPECT_EQ(pending(), UF_WORK_BAKES);
        bool ran = false;
        for (int job = 0; job < 100 && pending() != UF_WORK_NONE; ++job) {
            EXPECT_OK(uf_navigator_run_job(navigator.get(), &ran));
        }
        EXPECT_EQ(route({4, 0, 9}, {14, 0, 9}).complete, height == UP);
        EXPECT_OK(uf_navigator_update(navigator.get()));
        EXPECT_EQ(pending(), UF_WORK_NONE);
    }
}

TEST_F(Gate, TheWeldedMeshHasTwoPiecesOnceTheDoorIsDown) {
    for (const float height : {UP, DOWN}) {
        put(height);
        run_frame();
        std::vector<uf_vec3> positions;
        std::vector<uint32_t> indices;
        std::vector<uint8_t> areas;
        size_t position_count = 0;
        size_t count = 0;
        const auto get = [&] {
            return uf_navigator_get_welded_mesh(navigator.get(), 0, positions.data(), positions.size(), &position_count,
                                                indices.data(), areas.data(), areas.size(), &count);
        };
        ASSERT_EQ(get(), UF_ERROR_BUFFER_TOO_SMALL);
        positions.resize(position_count);
        indices.resize(3 * count);
        areas.resize(count);
        ASSERT_EQ(get(), UF_OK);
        EXPECT_EQ(areas, std::vector<uint8_t>(count, 63));
        // Spreads along the triangles' sides, from the floor west of the wall.
        std::vector<bool> is_reached(position_count);
        for (size_t index = 0; index < position_count; ++index) is_reached[index] = positions[index].x < 4;
        for (size_t step = 0; step < count * indices.size(); ++step) {
            const size_t corner = step % indices.size();
            if (is_reached.at(indices[corner])) is_reached.at(indices[corner / 3 * 3 + (corner + 1) % 3]) = true;
        }
        bool is_east_reached = false;
        for (size_t index = 0; index < position_count; ++index) {
            is_east_reached = is_east_reached || (is_reached[index] && positions[index].x > 14);
        }
        EXPECT_EQ(is_east_reached, height == UP);
    }
}

TEST_F(Gate, TheDoorIsNamedAsWhatBlocksTheWay) {
    uf_explanation why{};
    put(DOWN);
    EXPECT_OK(uf_navigator_wait(navigator.get(), nullptr, nullptr));
    EXPECT_OK(uf_navigator_explain_gap(navigator.get(), 0, {4, 0, 9}, {14, 0, 9}, nullptr, &why));
    EXPECT_EQ(why.reason, UF_REASON_WALL);
    EXPECT_TRUE(why.has_object && why.object == DOOR && !why.has_link);
    EXPECT_STREQ(why.text, "a wall or a door, 0.4 thick");
    EXPECT_OK(uf_navigator_explain_point(navigator.get(), 0, {8.5F, 1, 9}, nullptr, &why));
    EXPECT_EQ(why.reason, UF_REASON_NEAR_WALL);
    EXPECT_NEAR(why.measure, 0.3F, 0.01F);
    EXPECT_EQ(why.limit, 0.6F);
}

}  // namespace
