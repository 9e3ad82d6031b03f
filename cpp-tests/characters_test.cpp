// Solids, round shapes, poses and characters through the wrapper and the ABI. Rust tests check the geometry.
#include <array>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <thread>
#include <underfoot.hpp>

#include "support.hpp"

namespace {

constexpr uint64_t floor_id = 100;
constexpr uf_status invalid = UF_ERROR_INVALID_ARGUMENT;

uf_capsule standing(float x, float z) {
    return {{x, 0.31F, z}, {x, 1.51F, z}, 0.3F};
}

uf_character walker(uint64_t body, float x, float stride) {
    return {{standing(x, 0), {stride, -0.003F, 0}, UF_MOVE_GROUNDED}, {}, 0, body, true, {}};
}

// A floor at y = 0, and round bodies 1 and 2 that stand on it at x = 0 and x = 1.
class Characters : public testing::Test {
protected:
    void SetUp() override {
        uf::Mesh floor;
        ASSERT_OK(floor.create_plane(20, 20));
        ASSERT_OK(body.create_round_capsule(0.3F, 0.6F));
        ASSERT_OK(world.create());
        ASSERT_OK(world.add_object(floor_id, floor, uf::translation(0, 0, 0)));
        ASSERT_OK(world.add_object(1, body, uf::translation(0, 0.91F, 0)));
        ASSERT_OK(world.add_object(2, body, uf::translation(1, 0.91F, 0)));
    }

    float x_of(uint64_t id) const {
        uf_transform pose{};
        EXPECT_OK(world.get_object(id, pose));
        return pose.m[3];
    }

    std::vector<uint64_t> holding(uf_vec3 point) const {
        std::vector<uint64_t> objects(4);
        size_t count = 0;
        EXPECT_OK(world.point_inside(point, objects, count));
        objects.resize(count);
        return objects;
    }

    void add_hull(uint64_t id, float x, bool solid) {
        const std::array<uf_vec3, 7> points{{{2, 0, 0}, {-2, 0, 0}, {0, 2, 0}, {}, {0, -2, 0}, {0, 0, 2}, {0, 0, -2}}};
        uf::Mesh hull;
        ASSERT_OK(hull.create_convex_hull(points));
        uf::Mesh loaded;
        ASSERT_OK(loaded.load(support::saved(uf_mesh_save, hull.get())));
        auto options = uf::defaults<uf_object_options>();
        options.hollow = !solid;
        ASSERT_OK(world.add_object(id, loaded, uf::translation(x, 3, 0), &options));
    }

    uf::Mesh body;
    uf::World world;
};

TEST_F(Characters, ASavedRoundCapsuleIsHitOnItsTrueSurface) {
    uf::Mesh loaded;
    ASSERT_OK(loaded.load(support::saved(uf_mesh_save, body.get())));
    uf_hit hit{};
    ASSERT_OK(loaded.raycast(uf_ray{{-1, 0, 0.18F}, {1, 0, 0}, 9}, hit));
    EXPECT_EQ(hit.triangle, 0U);
    EXPECT_NEAR(hit.distance, 0.76F, 1e-6F);
    EXPECT_NEAR(hit.normal.z, 0.6F, 1e-6F);
}

TEST_F(Characters, OnlyASolidHoldsAPointAndGivesAWayOut) {
    add_hull(3, 5, true);
    add_hull(4, -5, false);
    EXPECT_EQ(holding({5.5F, 3, 0}), std::vector<uint64_t>{3});
    EXPECT_EQ(holding({1.2F, 1, 0}), std::vector<uint64_t>{2});
    EXPECT_TRUE(holding({-5, 3, 0}).empty());

    const auto ball_at = [](float x) {
        return uf_capsule_sweep{{{x, 3.1F, 0.1F}, {x, 3.1F, 0.1F}, 0.1F}, {1, 0, 0}, 0.1F};
    };
    const std::array sweeps{ball_at(5.3F), ball_at(-5)};
    std::array<uf_hit, 2> hits{};
    ASSERT_OK(world.sweep_capsule(sweeps, hits));
    EXPECT_NEAR(hits[0].distance, -0.1F - 1.5F / std::sqrt(3.0F), 1e-5F);
    EXPECT_EQ(hits[1].triangle, UF_NO_HIT);
}

TEST_F(Characters, ASolidStaysSolidWithANewMeshAndIsGoneAfterAClear) {
    ASSERT_OK(world.reserve(16));
    add_hull(3, 5, true);
    uf::Mesh box;
    ASSERT_OK(box.create_box({1, 1, 1}));
    ASSERT_OK(world.set_object_mesh(3, box));
    ASSERT_OK(world.update_object(3, uf::translation(9, 3, 0)));
    EXPECT_EQ(holding({9.9F, 3.9F, 0.9F}), std::vector<uint64_t>{3});
    ASSERT_OK(world.clear());
    add_hull(3, 9, false);
    EXPECT_TRUE(holding({9, 3, 0}).empty());
}

TEST_F(Characters, ABoxSweepStopsAtABody) {
    uf_hit hit{};
    ASSERT_OK(world.sweep_box(uf_box_sweep{{{-3, 1, 0}, {0.5F, 0.5F, 0.5F}, {0, 0, 0, 1}}, {2, 0, 0}, 9}, hit));
    EXPECT_EQ(hit.object, 1U);
    EXPECT_NEAR(hit.distance, 2.2F, 1e-5F);
}

TEST_F(Characters, EachShooterIgnoresItsOwnBodyAndACameraLeavesIt) {
    const std::array<uf_ray, 2> shots{{{{0, 1, 0}, {1, 0, 0}, 9}, {{1, 1, 0}, {-1, 0, 0}, 9}}};
    const std::array<uint64_t, 2> own{1, 2};
    auto options = uf::defaults<uf_query_options>();
    options.ignore_objects = own.data();
    std::array<uf_hit, 2> hits{};
    ASSERT_OK(world.raycast(shots, hits, &options));
    EXPECT_EQ(hits[0].object, 2U);
    EXPECT_EQ(hits[1].object, 1U);

    options = uf::defaults<uf_query_options>();
    options.leave_start = true;
    const uf_capsule_sweep camera{{{0, 1, 0}, {0, 1, 0}, 0.1F}, {1, 0, 0}, 9};
    ASSERT_OK(world.sweep_capsule(camera, hits, &options));
    EXPECT_NEAR(hits[0].distance, 0.6F, 1e-5F);
}

TEST_F(Characters, PosesAreSetAllOrNone) {
    std::array<uint64_t, 2> ids{1, 2};
    std::array poses{uf::translation(4, 1, 0), uf::translation(6, 1, 0)};
    ASSERT_OK(world.update_objects(ids, poses));
    EXPECT_EQ(holding({6, 1, 0}), std::vector<uint64_t>{2});

    poses[0].m[3] = 8;
    poses[1].m[0] = 2;
    EXPECT_FAILS(world.update_objects(ids, poses), invalid, "pose 1: the transform would stretch");
    ids[1] = 9;
    EXPECT_FAILS(world.update_objects(ids, poses), UF_ERROR_NOT_FOUND, "pose 1: object 9");
    EXPECT_FAILS(world.update_objects(ids, poses[0]), invalid, "transforms is NULL");
    EXPECT_EQ(x_of(1), 4);
}

TEST_F(Characters, AnObjectGivesItsMeshWhichOutlivesIt) {
    uf_transform pose{};
    uf::Mesh mesh;
    ASSERT_OK(world.get_object(2, pose, mesh));
    EXPECT_EQ(mesh.get(), body.get());
    EXPECT_EQ(pose.m[3], 1);
    EXPECT_FAILS(world.get_object(9, pose, mesh), UF_ERROR_NOT_FOUND, "object 9");
    body.reset();
    world.reset();
    uf_mesh_data data{};
    ASSERT_OK(mesh.get_data(data));
    EXPECT_GT(data.triangle_count, 100U);
}

TEST_F(Characters, EachSeesWhereTheEarlierOneWentAndListsItsContacts) {
    const std::array characters{walker(1, 0, 0.25F), walker(2, 1, -0.25F)};
    std::array<uf_character_result, 2> results{};
    std::array<uf_hit, 6> contacts{};
    ASSERT_OK(world.move_characters(characters, results, contacts));
    EXPECT_NEAR(x_of(1), 0.25F, 1e-5F);
    EXPECT_NEAR(x_of(2), 0.86F, 1e-5F);
    EXPECT_EQ(results[1].movement.flags, uint32_t{UF_MOVE_GROUNDED | UF_MOVE_HIT_WALL});
    EXPECT_EQ(results[1].pusher.triangle, UF_NO_HIT);
    EXPECT_EQ(contacts[1].triangle, UF_NO_HIT);
    EXPECT_EQ(contacts[3].object, floor_id);
    EXPECT_EQ(contacts[4].object, 1U);
    EXPECT_EQ(contacts[5].triangle, UF_NO_HIT);
}

TEST_F(Characters, ThePusherIsNamedWithItsDepth) {
    ASSERT_OK(world.update_object(2, uf::translation(0.5F, 0.91F, 0)));
    uf_character_result result{};
    ASSERT_OK(world.move_characters(walker(1, 0, 0), result));
    EXPECT_EQ(result.pusher.object, 2U);
    EXPECT_NEAR(result.pusher.distance, -0.11F, 1e-5F);
    EXPECT_NEAR(x_of(1), -0.11F, 1e-5F);
}

TEST_F(Characters, BadInputIsNamed) {
    std::array characters{walker(1, 0, -0.1F), walker(2, 1, 0.1F)};
    std::array<uf_character_result, 2> results{};
    characters[0].reserved[6] = 1;
    EXPECT_FAILS(world.move_characters(characters, results), invalid, "character 0: reserved");
    EXPECT_EQ(x_of(1), 0);
    EXPECT_NEAR(x_of(2), 1.1F, 1e-5F);
    auto options = uf::defaults<uf_move_options>();
    options.least_tread = -1;
    EXPECT_FAILS(world.move_characters(characters, results, {}, &options), invalid, "least_tread");
}

TEST_F(Characters, AnotherThreadNeverSeesHalfOfThePoses) {
    std::atomic<bool> done{false};
    std::thread poser([&] {
        const std::array<uint64_t, 2> ids{1, 2};
        for (int frame = 0; !done; ++frame) {
            const auto z = static_cast<float>(frame % 2) * 5;
            EXPECT_OK(world.update_objects(ids, std::array{uf::translation(0, 1, z), uf::translation(1, 1, z)}));
        }
    });
    const std::array<uf_ray, 2> rays{{{{0, 1, -9}, {0, 0, 1}, 99}, {{1, 1, -9}, {0, 0, 1}, 99}}};
    std::array<uf_hit, 2> hits{};
    for (int look = 0; look < 500; ++look) {
        EXPECT_OK(world.raycast(rays, hits));
        EXPECT_EQ(hits[0].distance, hits[1].distance);
    }
    done = true;
    poser.join();
}

// Coming down a face that is too steep to stand on pushes a capsule outwards, which must not add to its stride.
TEST(SteepFaces, AMoveGoesNoFurtherInPlanThanWasAsked) {
    for (const float drop : {0.15F, 0.25F, 0.35F}) {
        // A terrace that ends at x = 2, in a face of 70 degrees or more.
        std::vector<float> heights(81 * 81);
        for (size_t index = 0; index < heights.size(); ++index) heights[index] = index % 81 <= 40 ? drop : 0;
        uf::Mesh terrace;
        uf::World world;
        ASSERT_OK(terrace.create_heightfield(heights, 81, 81, 0.05F, 0.05F) || world.create() ||
                  world.add_object(1, terrace, uf::translation(0, 0, 0)));
        uf_vec3 feet{1, drop + 0.01F, 3};
        uf_move_result result{};
        result.flags = UF_MOVE_GROUNDED;
        for (int frame = 0; frame < 28; ++frame) {
            const auto [x, y, z] = feet;
            const uf_capsule capsule{{x, y + 0.3F, z}, {x, y + 1.5F, z}, 0.3F};
            ASSERT_OK(world.move_capsule(uf_capsule_move{capsule, {0.08F, -0.003F, -0.06F}, result.flags}, result));
            EXPECT_LE(std::hypot(result.displacement.x, result.displacement.z), 0.10002F) << drop << ", " << frame;
            feet = {x + result.displacement.x, y + result.displacement.y, z + result.displacement.z};
        }
        EXPECT_GT(feet.x, 3);
        EXPECT_NEAR(feet.y, 0.01F, 0.01F);
    }
}

}  // namespace
