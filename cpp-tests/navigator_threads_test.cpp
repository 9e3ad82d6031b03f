// Everything at once on many threads, with every answer checked; and handles destroyed in every order.
#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <random>
#include <thread>

#include "navigator_support.hpp"

namespace {

using namespace support;

using Batch = Owned<uf_edit_batch, uf_edit_batch_destroy>;
using TileMesh = Owned<uf_tile_mesh, uf_tile_mesh_release>;

Batch make_batch() {
    uf_edit_batch* batch = nullptr;
    EXPECT_OK(uf_edit_batch_create(&batch));
    return Batch(batch);
}

TileMesh fetch(uf_world* world, uf_tile tile) {
    uf_tile_mesh* mesh = nullptr;
    EXPECT_OK(uf_world_get_tile_mesh(world, tile, &mesh));
    return TileMesh(mesh);
}

uf_navigator_options with_workers(uint32_t count) {
    auto options = defaults(uf_navigator_options_init);
    options.worker_threads = count;
    return options;
}

// A floor over two tiles. Two lifts rise together, crates come and go, and the lane along z = 16 stays clear.
class Yard {
public:
    static constexpr uint64_t FLOOR = 1, LOW_LIFT = 2, HIGH_LIFT = 3, FIRST_CRATE = 100;
    static constexpr uint8_t LOW_AREA = 10, HIGH_AREA = 11;
    static constexpr float LIFT_GAP = 8;

    explicit Yard(uint32_t workers) : options_(with_workers(workers)), site(&options_) {
        site.add(FLOOR, floor_quad(3, 3, 35, 18));
        site.add(LOW_LIFT, floor_quad(4, 4, 8, 8), lift_pose(0, 0), true, LOW_AREA);
        site.add(HIGH_LIFT, floor_quad(9, 4, 13, 8), lift_pose(0, LIFT_GAP), true, HIGH_AREA);
        site.bake();
    }

    void raise_lifts() {
        const uint32_t step = lift_step_ + 1;
        const uf_transform low = lift_pose(step, 0);
        const uf_transform high = lift_pose(step, LIFT_GAP);
        EXPECT_OK(uf_edit_batch_clear(batch_.get()));
        EXPECT_OK(uf_edit_batch_update_object(batch_.get(), LOW_LIFT, &low));
        EXPECT_OK(uf_edit_batch_update_object(batch_.get(), HIGH_LIFT, &high));
        EXPECT_OK(uf_world_apply_edits(world(), batch_.get()));
        lift_step_ = step;
    }

    // Adds, moves or removes a crate, and sees the edit at once.
    void shuffle_crates() {
        const uint64_t id = FIRST_CRATE + random_() % 24;
        const auto x = static_cast<float>(15 + random_() % 16);
        const auto z = static_cast<float>(4 + random_() % 6);
        const bool existed = crates_.erase(id) == 1;
        const bool stays = !existed || random_() % 3 != 0;
        if (!existed) {
            site.add(id, crate(), translation(x, 0, z), id % 2 == 0);
        } else if (stays) {
            site.move(id, translation(x, 0, z));
        } else {
            EXPECT_OK(uf_world_remove_object(world(), id));
        }
        if (stays) crates_[id] = translation(x, 0, z);
        const uf_oriented_box around{{x, 1, z}, {0.7F, 0.5F, 0.7F}, {0, 0, 0, 1}};
        std::array<uint64_t, 32> found{};
        size_t count = 0;
        EXPECT_OK(uf_world_overlap_box_objects(world(), &around, 1, nullptr, found.data(), found.size(), &count));
        EXPECT_EQ(std::count(found.begin(), found.end(), id), stays ? 1 : 0);
    }

    void cast() const {
        const float lowest = lift_height(lift_step_);
        const std::array<uf_vec3, 3> points{{{5, 1024, 6}, {10, 1024, 6}, {25, 1024, 16}}};
        std::array<uf_ray, 3> rays{};
        for (size_t index = 0; index < 3; ++index) rays[index] = {points[index], {0, -1, 0}, INFINITY};
        std::array<uf_hit, 3> cast{}, clamped{};
        EXPECT_OK(uf_world_raycast(world(), rays.data(), 3, nullptr, cast.data()));
        EXPECT_OK(uf_world_clamp(world(), points.data(), 3, 0, INFINITY, nullptr, clamped.data()));
        for (const auto& [low, high, lane] : {cast, clamped}) {
            EXPECT_TRUE(low.object == LOW_LIFT && high.object == HIGH_LIFT && lane.object == FLOOR);
            expect_lifts_agree(low.position.y, high.position.y, lowest);
        }
    }

    struct Seen {
        uint64_t revision = 0;
        std::vector<float> positions;
    };

    void fetch_lifts(Seen& seen) const {
        const float lowest = lift_height(lift_step_);
        const TileMesh mesh = fetch(world(), {0, 0});
        uf_tile_mesh_data data{};
        ASSERT_OK(uf_tile_mesh_get_data(mesh.get(), &data));
        const auto height_of = [&](uint8_t area) {
            const uint8_t* found = std::find(data.areas, data.areas + data.triangle_count, area);
            if (found == data.areas + data.triangle_count) return NAN;
            return data.positions[3 * data.indices[3 * (found - data.areas)] + 1];
        };
        expect_lifts_agree(height_of(LOW_AREA), height_of(HIGH_AREA), lowest);
        Seen now{data.version.revision, {data.positions, data.positions + 3 * data.vertex_count}};
        EXPECT_GE(now.revision, seen.revision);
        EXPECT_TRUE(now.revision != seen.revision || now.positions == seen.positions);
        seen = std::move(now);
    }

    // The lane crosses the seam between tiles that are being swapped.
    void walk_lane() const {
        const Route route = site.route({5, 0, 16}, {33, 0, 16});
        EXPECT_TRUE(route.status == UF_OK && route.complete);
        EXPECT_NEAR(route.length(), 28, 1.5);
    }

    void bake_one() const {
        bool ran = false;
        EXPECT_OK(uf_navigator_update(site.navigator.get()));
        EXPECT_OK(uf_navigator_run_job(site.navigator.get(), &ran));
    }

    void expect_navmesh_of_a_fresh_yard() const {
        EXPECT_OK(uf_world_settle(world()));
        site.bake();
        const Yard fresh(0);
        fresh.site.move(LOW_LIFT, lift_pose(lift_step_, 0));
        fresh.site.move(HIGH_LIFT, lift_pose(lift_step_, LIFT_GAP));
        for (const auto& [id, pose] : crates_) fresh.site.add(id, crate(), pose, id % 2 == 0);
        fresh.site.bake();
        for (const uf_tile tile : {uf_tile{0, 0}, uf_tile{1, 0}}) EXPECT_TRUE(bytes(tile) == fresh.bytes(tile));
    }

private:
    static Triangles crate() { return box({-0.5F, 0, -0.5F}, {0.5F, 2, 0.5F}); }
    static float lift_height(uint32_t step) { return 4 + static_cast<float>(step) / 256; }
    static uf_transform lift_pose(uint32_t step, float more) { return translation(0, lift_height(step) + more, 0); }

    // A batch is seen whole, and so is every edit that had returned. Half a step is far more than rounding.
    static void expect_lifts_agree(float low, float high, float lowest) {
        EXPECT_NEAR(high - low, LIFT_GAP, 0.5 / 256);
        EXPECT_GT(low, lowest - 0.5F / 256);
    }

    uf_world* world() const { return site.world.get(); }

    std::vector<uint8_t> bytes(uf_tile tile) const {
        std::vector<uint8_t> bytes(1U << 16U);
        size_t size = 0;
        EXPECT_OK(uf_navigator_get_tile_data(site.navigator.get(), 0, tile, bytes.data(), bytes.size(), &size));
        EXPECT_GT(size, 0U);
        return bytes;
    }

    uf_navigator_options options_;
    Site site;
    Batch batch_ = make_batch();
    std::atomic<uint32_t> lift_step_{0};
    std::mt19937 random_{1};
    std::map<uint64_t, uf_transform> crates_;
};

TEST(Threads, EditorsCastersFetchersAndBakersAgree) {
    Yard yard(1);
    Yard::Seen first_seen, second_seen;
    const std::vector<std::function<void()>> roles{
        [&] { yard.raise_lifts(); },
        [&] { yard.shuffle_crates(); },
        [&] { yard.cast(); },
        [&] { yard.cast(); },
        [&] { yard.fetch_lifts(first_seen); },
        [&] { yard.fetch_lifts(second_seen); },
        [&] { yard.walk_lane(); },
        [&] { yard.walk_lane(); },
        [&] { yard.bake_one(); },
    };
    // Each goes on until the slowest has done its rounds, so they overlap however they are scheduled.
    constexpr size_t ROUNDS = 150;
    std::atomic<size_t> finished{0};
    std::vector<std::thread> threads;
    threads.reserve(roles.size());
    for (const auto& role : roles) {
        threads.emplace_back([&] {
            for (size_t round = 1; finished < roles.size() && !HasFailure(); ++round) {
                role();
                if (round == ROUNDS) ++finished;
                if (round % 4 == 0) std::this_thread::sleep_for(std::chrono::microseconds(200));
            }
        });
    }
    for (std::thread& thread : threads) thread.join();
    yard.expect_navmesh_of_a_fresh_yard();
}

TEST(Threads, HandlesAreDestroyedInEveryOrderWithJobsInFlight) {
    const Triangles ground = floor_quad(0, 0, 110, 110);
    const uf_transform pose = translation(0, 0, 0);
    const uf_ray ray{{5, 1, 6}, {0, -1, 0}, 2};
    const uf_navigator_options options = with_workers(2);
    std::array<size_t, 5> order{0, 1, 2, 3, 4};
    size_t destroyed_busy = 0;
    do {
        Site site(&options);
        Mesh mesh = make_mesh(ground);
        Batch batch = make_batch();
        EXPECT_OK(uf_edit_batch_add_object(batch.get(), 1, mesh.get(), &pose, nullptr));
        EXPECT_OK(uf_world_apply_edits(site.world.get(), batch.get()));
        TileMesh tile_mesh = fetch(site.world.get(), {0, 0});
        EXPECT_OK(uf_navigator_update(site.navigator.get()));

        const auto destroy_navigator = [&] {
            uf_navigator_stats stats{};
            EXPECT_OK(uf_navigator_get_stats(site.navigator.get(), &stats, sizeof stats));
            if (stats.queued_jobs > 0 && stats.running_jobs > 0) ++destroyed_busy;
            site.navigator.reset();
        };
        const std::array<std::function<void()>, 5> destroy{[&] { mesh.reset(); }, [&] { batch.reset(); },
                                                           [&] { tile_mesh.reset(); }, [&] { site.world.reset(); },
                                                           destroy_navigator};
        for (const size_t next : order) {
            destroy[next]();
            uf_hit hit{};
            if (mesh) {
                EXPECT_TRUE(uf_mesh_raycast(mesh.get(), &ray, 1, nullptr, &hit) == UF_OK && hit.distance == 1);
            }
            if (site.world) {
                EXPECT_TRUE(uf_world_raycast(site.world.get(), &ray, 1, nullptr, &hit) == UF_OK && hit.object == 1);
            }
            if (batch) {
                const Site other;
                EXPECT_OK(uf_world_apply_edits(other.world.get(), batch.get()));
                EXPECT_TRUE(uf_world_raycast(other.world.get(), &ray, 1, nullptr, &hit) == UF_OK && hit.object == 1);
            }
            if (tile_mesh) {
                uf_tile_mesh_data data{};
                ASSERT_OK(uf_tile_mesh_get_data(tile_mesh.get(), &data));
                EXPECT_EQ(*std::max_element(data.positions, data.positions + 3 * data.vertex_count), 110);
            }
            if (site.navigator) {
                EXPECT_OK(uf_navigator_wait_near_focus(site.navigator.get(), 0, nullptr, nullptr));
                EXPECT_TRUE(site.route({5, 0, 5}, {9, 0, 9}).complete);
            }
        }
        uf_memory_stats memory{};
        EXPECT_OK(uf_get_memory_stats(&memory, sizeof memory));
        ASSERT_EQ(memory.bytes, 0U);
    } while (std::next_permutation(order.begin(), order.end()));
    EXPECT_GT(destroyed_busy, 0U);
}

}  // namespace
