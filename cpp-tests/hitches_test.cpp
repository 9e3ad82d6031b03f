// No call on a world waits, or works, for much longer than the others. These count calls and bytes, not time.
#include <functional>
#include <random>
#include <thread>

#include "watched_heap.hpp"

namespace {

using support::translation;
using World = support::Owned<uf_world, uf_world_destroy>;

World make_world() {
    uf_world* world = nullptr;
    EXPECT_OK(uf_world_create(nullptr, &world));
    return World(world);
}

// How many calls of `busy`, made back to back on another thread, end while one of `waiting` runs. This is the ninth
// decile, since the system may stop a thread between reading the count and making its call.
size_t calls_waited_through(const std::function<void()>& busy, const std::function<void()>& waiting) {
    std::atomic<size_t> ended{0};
    std::atomic<bool> stop{false};
    std::thread other([&] {
        for (; !stop; ++ended) busy();
    });
    std::vector<size_t> counts;
    while (counts.size() < 100) {
        for (const size_t last = ended; ended == last;) std::this_thread::yield();
        const size_t before = ended;
        waiting();
        counts.push_back(ended - before);
    }
    stop = true;
    other.join();
    std::sort(counts.begin(), counts.end());
    return counts[89];
}

struct Turns : testing::Test {
    void SetUp() override {
        const auto floor = support::make_mesh(support::floor_quad(-9, -9, 9, 9));
        ASSERT_OK(uf_world_add_object(world.get(), 1, floor.get(), &pose, nullptr));
    }
    void clamp(size_t count) { EXPECT_OK(uf_world_clamp(world.get(), positions.data(), count, 1, 1, nullptr, hits.data())); }
    void move() { EXPECT_OK(uf_world_update_object(world.get(), 1, &pose)); }

    World world = make_world();
    uf_transform pose = translation(0, 0, 0);
    std::vector<uf_vec3> positions{5000, uf_vec3{1, 0, 2}};
    std::vector<uf_hit> hits{5000};
};

TEST_F(Turns, AnEditWaitsOnlyForTheClampsUnderWay) {
    EXPECT_LE(calls_waited_through([&] { clamp(5000); }, [&] { move(); }), 2U);
}

TEST_F(Turns, AnEditWaitsOnlyForTheHitAreasUnderWay) {
    clamp(5000);
    std::vector<uint8_t> areas(5000);
    const auto get_areas = [&] { EXPECT_OK(uf_world_get_hit_areas(world.get(), hits.data(), 5000, areas.data())); };
    EXPECT_LE(calls_waited_through(get_areas, [&] { move(); }), 2U);
}

TEST_F(Turns, AClampWaitsOnlyForTheEditsUnderWay) {
    uf_edit_batch* made = nullptr;
    ASSERT_OK(uf_edit_batch_create(&made));
    const support::Owned<uf_edit_batch, uf_edit_batch_destroy> batch(made);
    for (int edit = 0; edit < 2000; ++edit) ASSERT_OK(uf_edit_batch_update_object(made, 1, &pose));
    EXPECT_LE(calls_waited_through([&] { EXPECT_OK(uf_world_apply_edits(world.get(), made)); }, [&] { clamp(1); }), 2U);
}

TEST(Growth, AfterAReserveNoAddMoveOrClearTouchesALargeBlock) {
    constexpr uint64_t count = 132'000;
    support::WatchedHeap heap;
    const World world = make_world();
    support::Mesh crate = support::make_mesh(support::box({0, 0, 0}, {1, 1, 1}));
    EXPECT_FAILS(uf_world_reserve(world.get(), size_t{1} << 25U), UF_ERROR_LIMIT, "objects in a world");
    ASSERT_OK(uf_world_reserve(world.get(), count));
    std::mt19937 random(1);
    size_t worst = 0;
    for (uint64_t step = 0; step < 2 * count; ++step) {
        const auto x = static_cast<float>(random() % 25'000) / 10;
        const uf_transform pose = translation(x, 0, static_cast<float>(random() % 25'000) / 10);
        worst = std::max(worst, heap.traffic_of([&] {
            EXPECT_OK(step < count ? uf_world_add_object(world.get(), step, crate.get(), &pose, nullptr)
                                   : uf_world_update_object(world.get(), step - count, &pose));
        }));
    }
    EXPECT_LT(worst, 500'000U) << "of " << heap.held;
    EXPECT_EQ(heap.traffic_of([&] { EXPECT_OK(uf_world_clear(world.get())); }), 0U);

    uf_hit hit{};
    const uf_vec3 position{0.5F, 1, 0.5F};
    const uf_transform origin = translation(0, 0, 0);
    ASSERT_OK(uf_world_add_object(world.get(), 7, crate.get(), &origin, nullptr));
    ASSERT_OK(uf_world_clamp(world.get(), &position, 1, 1, 1, nullptr, &hit));
    EXPECT_EQ(hit.object, 7U);
    ASSERT_OK(uf_world_remove_object(world.get(), 7));
    // Later edits let go of the old objects, and the last of them frees the mesh.
    crate.reset();
    const size_t with_mesh = heap.held;
    int edits = 0;
    for (; heap.held == with_mesh && edits < 1000; ++edits) uf_world_remove_object(world.get(), 7);
    EXPECT_TRUE(heap.held < with_mesh && edits > 100) << edits;
}

}  // namespace
