// Agents come and go, and those of equal size share a navmesh.

#include <atomic>
#include <thread>

#include "navigator_scenes.hpp"

namespace {

using namespace support;

class Agents : public testing::Test, protected Site {
protected:
    Agents() {
        add_rooms();
        bake();
    }

    uint32_t add_agent(const uf_agent_options& options) const {
        uint32_t agent = UINT32_MAX;
        EXPECT_OK(uf_navigator_add_agent(navigator.get(), &options, &agent));
        return agent;
    }

    uf_status remove_agent(uint32_t agent) const { return uf_navigator_remove_agent(navigator.get(), agent); }
};

TEST_F(Agents, AThousandOfOneSizeCostNoBakeAndLittleMemory) {
    const uf_navigator_stats before = stats();
    for (uint32_t agent = 1; agent <= 1000; ++agent) ASSERT_EQ(add_agent(default_agent()), agent);
    EXPECT_TRUE(route(WEST_ROOM, EAST_ROOM, nullptr, 1000).complete);
    bake();
    EXPECT_EQ(stats().agents, 1001U);
    EXPECT_EQ(stats().finished_jobs, before.finished_jobs);
    EXPECT_LT(stats().memory_bytes, before.memory_bytes + 32'000);
    add(4, door_shape(), door_pose(SHUT));
    bake();
    EXPECT_EQ(stats().bakes, before.bakes + 2);
    for (uint32_t agent = 0; agent < 1000; ++agent) ASSERT_OK(remove_agent(agent));
    const Route path = route(WEST_ROOM, EAST_ROOM, nullptr, 1000);
    EXPECT_TRUE(path.status == UF_OK && !path.complete);
}

TEST_F(Agents, TheLastOfASizeTakesItsNavmeshAlongAndItsNumberComesAgain) {
    const uf_navigator_stats before = stats();
    for (int round = 0; round < 40; ++round) {
        ASSERT_EQ(add_agent(sized(0.3F, 1 + 0.05F * static_cast<float>(round), 0.4F)), 1U);
        bake();
        EXPECT_EQ(stats().tiles, 2 * before.tiles);
        ASSERT_OK(remove_agent(1));
        EXPECT_EQ(stats().tiles, before.tiles);
    }
    EXPECT_FAILS(remove_agent(1), UF_ERROR_NOT_FOUND, "agent 1");
    EXPECT_FAILS(route(WEST_ROOM, EAST_ROOM, nullptr, 1).status, UF_ERROR_NOT_FOUND, "agent 1");
    // The cache must not take the new agent 0 for the old one.
    ASSERT_OK(remove_agent(0));
    ASSERT_EQ(add_agent(sized(0.3F, 5, 0.4F)), 0U);
    add(4, box({18, 3, 7}, {20, 4, 13}));
    bake();
    EXPECT_FALSE(route(WEST_ROOM, EAST_ROOM).complete);
    ASSERT_OK(uf_world_remove_object(world.get(), 4));
    bake();
    EXPECT_TRUE(route(WEST_ROOM, {0.35F, 0, 5}).corners.back().position.x < 0.5F);
}

TEST_F(Agents, EditsWhileThereIsNoneAreNotLost) {
    ASSERT_OK(remove_agent(0));
    add(4, door_shape(), door_pose(SHUT));
    bake();
    EXPECT_EQ(stats().tiles, 0U);
    ASSERT_EQ(add_agent(default_agent()), 0U);
    bake();
    const Route path = route(WEST_ROOM, EAST_ROOM);
    EXPECT_TRUE(path.status == UF_OK && !path.complete);
}

TEST_F(Agents, ThoseThatShareStillHaveTheirOwnLinksChangesAndFailures) {
    add(4, door_shape(), door_pose(SHUT));
    bake();
    EXPECT_EQ(take_changes(0).size(), 6U);
    while (add_agent(default_agent()) < 33) continue;
    EXPECT_EQ(take_changes(1).size(), 6U);
    auto link = defaults(uf_link_options_init);
    link.excluded_agents = ~1U;
    ASSERT_OK(uf_navigator_add_link(navigator.get(), 1, {17, 0, 25}, {21, 0, 25}, &link));
    EXPECT_TRUE(route(WEST_ROOM, EAST_ROOM, nullptr, 0).complete);
    EXPECT_FALSE(route(WEST_ROOM, EAST_ROOM, nullptr, 1).complete);
    EXPECT_TRUE(route(WEST_ROOM, EAST_ROOM, nullptr, 33).complete);
    EXPECT_EQ(take_changes(0).size(), 2U);
    EXPECT_TRUE(take_changes(1).empty());

    add(5, too_far_out());
    EXPECT_FAILS(uf_navigator_wait(navigator.get(), nullptr, nullptr), UF_ERROR_LIMIT, "tile (100000, 0)");
    size_t count = 0;
    uf_navigator_get_failures(navigator.get(), nullptr, 0, &count);
    EXPECT_EQ(count, 34U);
    for (uint32_t agent = 0; agent < 34; ++agent) ASSERT_OK(remove_agent(agent));
    EXPECT_EQ(stats().failed_tiles, 0U);
}

TEST_F(Agents, ComeAndGoWhileWorkersBakeAndAnotherThreadAsks) {
    auto options = defaults(uf_navigator_options_init);
    options.worker_threads = 2;
    start_navigator(&options);
    bake();
    std::atomic<bool> finished{false};
    std::thread asker([&] {
        while (!finished) {
            EXPECT_TRUE(route(WEST_ROOM, EAST_ROOM).complete);
            const uf_status status = route(WEST_ROOM, EAST_ROOM, nullptr, 1).status;
            EXPECT_TRUE(status == UF_OK || status == UF_ERROR_NOT_FOUND);
        }
    });
    for (int round = 0; round < 100; ++round) {
        const uint32_t agent = add_agent(sized(0.3F + 0.01F * static_cast<float>(round % 50), 1.8F, 0.4F));
        EXPECT_OK(uf_navigator_update(navigator.get()));
        if (round % 10 == 0) {
            bake();
            EXPECT_TRUE(route(WEST_ROOM, EAST_ROOM, nullptr, agent).complete);
        }
        EXPECT_OK(remove_agent(agent));
    }
    finished = true;
    asker.join();
}

}  // namespace
