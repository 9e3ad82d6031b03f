// Solid objects, area volumes and wading, with either baker.

#include <array>

#include "navigator_scenes.hpp"

namespace {

using namespace support;

constexpr int POSES = 12;
constexpr uint8_t WATER = 62;
constexpr uint8_t FIRE = 7;

class Volumes : public testing::TestWithParam<bool> {
protected:
    static Scene scene_at(const Pose& pose, const uf_agent_options& agent = default_agent()) {
        auto options = defaults(uf_navigator_options_init);
        options.pin_voxels = GetParam();
        return {pose, agent, &options};
    }
};

INSTANTIATE_TEST_SUITE_P(Pinned, Volumes, testing::ValuesIn(PIN_CHOICES));

uf_object_options solid(bool movable = false) {
    auto options = defaults(uf_object_options_init);
    options.solid = true;
    options.movable = movable;
    return options;
}

uf_object_options volume(uint8_t area, bool movable = false) {
    auto options = with_area(area);
    options.usage = UF_USAGE_AREA_VOLUME;
    options.movable = movable;
    return options;
}

Triangles without_underside(Triangles box) {
    box.indices.erase(box.indices.begin() + 12, box.indices.begin() + 18);
    return box;
}

TEST_P(Volumes, ASolidBoxHasNavmeshOnTopAndNoneInside) {
    sweep(POSES, [](const Pose& pose, Random& random) {
        for (const bool is_solid : {false, true}) {
            for (const float bottom : {0.0F, -1.0F}) {
                Scene scene = scene_at(pose);
                scene.add(floor_quad(-10, -10, 10, 10));
                auto options = defaults(uf_object_options_init);
                options.hollow = !is_solid;
                scene.add(box({-3, bottom, -3}, {3, 3, 3}), options);
                for (int count = 0; count < 20; ++count) {
                    const uf_vec3 point{random.between(-1.4F, 1.4F), 0, random.between(-1.4F, 1.4F)};
                    EXPECT_EQ(scene.area_at(point), is_solid ? 0 : 63);
                    EXPECT_EQ(scene.area_at({point.x, 3, point.z}), 63);
                }
                EXPECT_TRUE(scene.arrives({-7, 0, 0}, {7, 0, 0}));
            }
        }
    });
}

TEST_P(Volumes, ASolidWithNoUndersideReachesTheGroundButNotTheCaveBelow) {
    sweep(POSES, [](const Pose& pose, Random&) {
        for (const float bottom : {-1.0F, 0.0F, 0.1F, 1.5F, 3.0F}) {
            Scene scene = scene_at(pose);
            scene.add(floor_quad(-10, -10, 10, 10));
            scene.add(floor_quad(-10, -10, 10, 10, -6));
            scene.add(without_underside(box({-4, bottom, -4}, {4, 6, 4})), solid());
            EXPECT_EQ(scene.area_at({1, 0, 0.5F}), 0) << bottom;
            EXPECT_EQ(scene.area_at({1, -6, 0.5F}), 63) << bottom;
            EXPECT_EQ(scene.area_at({1, 6, 0.5F}), 63) << bottom;
        }
    });
}

// How many corners of a square of floor round a point are in a solid.
size_t corners_held(const Scene& scene, const Pose& pose, uf_vec3 point) {
    size_t held = 0;
    for (const auto& [x, z] : {std::pair{-1.0F, -1.0F}, {-1.0F, 1.0F}, {1.0F, -1.0F}, {1.0F, 1.0F}}) {
        const uf_vec3 corner = pose.to_world({point.x + 1.3F * x, point.y + 0.01F, point.z + 1.3F * z});
        uint64_t object = 0;
        size_t count = 0;
        EXPECT_OK(uf_world_point_inside(scene.site.world.get(), &corner, 1, nullptr, &object, 1, &count));
        held += count;
    }
    return held;
}

TEST_P(Volumes, QueriesFindTheSameInsideAsTheNavmesh) {
    std::array<int, 5> seen{};
    sweep(3, [&](const Pose& pose, Random& random) {
        for (const int kind : {0, 1, 2, 3}) {
            Scene scene = scene_at(pose);
            for (const float y : {-12.0F, 0.0F}) scene.add(floor_quad(-14, -14, 14, 14, y));
            const Triangles block = box({-5, kind == 0 ? -1.0F : 3.0F, -5}, {5, 8, 5});
            if (kind < 3) {
                scene.add(kind == 2 ? without_underside(block) : block, solid());
            } else {
                uf_mesh* ball = nullptr;
                ASSERT_OK(uf_mesh_create_round_capsule(6, 0, nullptr, &ball));
                const uf_transform transform = pose.transform();
                ASSERT_OK(uf_world_add_object(scene.site.world.get(), 9, Mesh(ball).get(), &transform, nullptr));
            }
            for (int count = 0; count < 40; ++count) {
                const uf_vec3 point{random.between(-9, 9), count % 4 == 0 ? -12.0F : 0, random.between(-9, 9)};
                const size_t held = corners_held(scene, pose, point);
                ++seen.at(held);
                if (held % 4 != 0) continue;
                EXPECT_EQ(scene.area_at(point), held == 4 ? 0 : 63) << kind;
            }
        }
    });
    EXPECT_GT(std::min(seen[0], seen[4]), 20);
}

TEST_P(Volumes, GroundUnderASolidBridgeStaysOpenAlsoWhenMirrored) {
    for (const float mirror : {1.0F, -1.0F}) {
        Scene scene = scene_at({});
        scene.add(floor_quad(-10, -10, 10, 10));
        const uint64_t bridge = scene.add(box({-4, 3, -4}, {4, 9, 4}), solid());
        scene.add(floor_quad(-3.5F, -3.5F, 3.5F, 3.5F, 5));
        scene.site.move(bridge, {{mirror, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}});
        EXPECT_EQ(scene.area_at({1, 0, 1}), 63);
        EXPECT_EQ(scene.area_at({1, 5, 1}), 0);
    }
}

TEST_P(Volumes, ASolidThatIsLargerThanATileOrMovesIsStillSolid) {
    Scene scene = scene_at({});
    scene.add(floor_quad(-60, -40, 60, 40));
    const uint64_t rock = scene.add(without_underside(box({-55, 0, -30}, {0, 9, 30})), solid(true));
    EXPECT_EQ(scene.area_at({-28, 0, 9}), 0);
    EXPECT_EQ(scene.area_at({28, 0, 9}), 63);
    scene.move(rock, {55, 0, 0});
    EXPECT_EQ(scene.area_at({-28, 0, 9}), 63);
    EXPECT_EQ(scene.area_at({28, 0, 9}), 0);
}

TEST_P(Volumes, AnAreaVolumePaintsItsOwnFloorAndIsNoGeometry) {
    sweep(POSES, [](const Pose& pose, Random&) {
        for (const Triangles& shape :
             {box({-2, -1, -9}, {2, 1, 9}), box({-2, 0, -9}, {2, 0.02F, 9}), floor_quad(-2, -9, 2, 9, 0.3F)}) {
            Scene scene = scene_at(pose);
            for (const float y : {-4.0F, 0.0F, 4.0F}) scene.add(floor_quad(-8, -8, 8, 8, y));
            scene.add(shape, volume(FIRE));
            EXPECT_EQ(scene.area_at({1.3F, 0, 3}), FIRE);
            EXPECT_EQ(scene.area_at({2.7F, 0, 3}), 63);
            EXPECT_EQ(scene.area_at({0, 4, 3}), 63);
            EXPECT_EQ(scene.area_at({0, -4, 3}), 63);
            EXPECT_TRUE(scene.arrives({-5, 0, 0}, {5, 0, 0}));
            auto rules = defaults(uf_path_options_init);
            rules.excluded_areas = 1U << FIRE;
            EXPECT_FALSE(scene.arrives({-5, 0, 0}, {5, 0, 0}, &rules));

            const uf_vec3 above = pose.to_world({0, 2, 0});
            uf_hit hit{};
            ASSERT_OK(uf_world_clamp(scene.site.world.get(), &above, 1, 0, 3, nullptr, &hit));
            EXPECT_EQ(hit.object, 2U);
        }
    });
}

TEST_P(Volumes, AnAreaVolumeMovesAndChangesAsAnObjectDoes) {
    for (const bool movable : {false, true}) {
        Scene scene = scene_at({});
        scene.add(floor_quad(0, 2, 38, 16));
        scene.site.bake();
        const TileBytes bare = scene.site.all_bytes();
        const uint64_t fire = scene.add(box({4, -1, 0}, {8, 1, 18}), volume(FIRE, movable));
        EXPECT_EQ(scene.area_at({6, 0, 9}), FIRE);
        for (const float shift : {5.0F, 13.0F, 25.0F}) {
            scene.move(fire, {shift, 0, 0});
            EXPECT_EQ(scene.area_at({6 + shift, 0, 9}), FIRE);
            EXPECT_EQ(scene.area_at({1 + shift, 0, 9}), 63);
        }
        ASSERT_OK(uf_world_set_object_area(scene.site.world.get(), fire, 0));
        EXPECT_FALSE(scene.arrives({3, 0, 9}, {36, 0, 9}));
        // The higher id wins.
        const uint64_t road = scene.add(box({10, -1, 7}, {25, 1, 11}), volume(3, movable));
        const uint64_t puddle = scene.add(box({15, -1, 5}, {18, 1, 13}), volume(2, !movable));
        EXPECT_EQ(scene.area_at({12, 0, 9}), 3);
        EXPECT_EQ(scene.area_at({16.5F, 0, 9}), 2);
        for (const uint64_t id : {fire, road, puddle}) ASSERT_OK(uf_world_remove_object(scene.site.world.get(), id));
        scene.site.bake();
        EXPECT_TRUE(scene.site.all_bytes() == bare);
    }
}

TEST(AreaVolumes, MakeNoTilesAndNoTriangles) {
    Scene scene({}, default_agent());
    scene.site.navigator.reset();
    scene.add(floor_quad(5, 5, 12, 12));
    scene.add(box({-100, -1, -100}, {100, 1, 100}), volume(FIRE));
    uf_tile_change changes[4];
    size_t count = 0;
    ASSERT_OK(uf_world_take_changed_tiles(scene.site.world.get(), changes, 4, &count));
    ASSERT_EQ(count, 1U);
    uf_tile_mesh* mesh = nullptr;
    uf_tile_mesh_data data{};
    ASSERT_OK(uf_world_get_tile_mesh(scene.site.world.get(), changes[0].tile, &mesh));
    EXPECT_OK(uf_tile_mesh_get_data(mesh, &data));
    EXPECT_EQ(data.triangle_count, 2U);
    uf_tile_mesh_release(mesh);
}

void add_sea(const Scene& scene, float level) {
    const uf_water_options sea{sizeof sea, level, {-60, -60}, {60, 60}, WATER, false, {}};
    ASSERT_OK(uf_world_add_water(scene.site.world.get(), 99, &sea));
}

TEST_P(Volumes, AFordIsCrossedOnItsBedByThoseWhoWadeDeepEnough) {
    sweep(POSES / 2, [](const Pose& pose, Random&) {
        for (const float depth : {0.3F, 0.75F, 1.1F}) {
            for (const float wade_depth : {0.0F, 0.8F}) {
                uf_agent_options agent = default_agent();
                agent.wade_depth = wade_depth;
                Scene scene = scene_at(pose, agent);
                scene.add(profile({{-12, 0.5F}, {-8, 0.5F}, {-3, -depth}, {3, -depth}, {8, 0.5F}, {12, 0.5F}}, 4),
                          with_area(9));
                add_sea(scene, pose.offset.y);
                auto dry = defaults(uf_path_options_init);
                dry.excluded_areas = uint64_t{1} << WATER;
                const bool wades = depth < wade_depth;
                EXPECT_EQ(scene.arrives({-10, 0.5F, 0}, {10, 0.5F, 0}, &dry), wades) << depth << " " << wade_depth;
                EXPECT_EQ(scene.area_at({0, wades ? -depth : 0, 0}), wades ? 9 : WATER);
            }
        }
    });
}

TEST_P(Volumes, ASwimmersFeetAreUnderTheSurfaceOrOnTheBed) {
    sweep(POSES / 4, [](const Pose& pose, Random&) {
        uf_agent_options agent = default_agent();
        agent.swim_depth = 1.2F;
        Scene scene = scene_at(pose, agent);
        scene.add(profile({{-14, 0.5F}, {-10, 0.5F}, {4, -3}, {14, -3}}, 4), with_area(9));
        add_sea(scene, pose.offset.y);
        EXPECT_TRUE(scene.arrives({-12, 0.5F, 0}, {9, -1.2F, 0}));
        EXPECT_EQ(scene.area_at({9, -1.2F, 0}), WATER);
        EXPECT_EQ(scene.area_at({9, 0, 0}), 0);
        EXPECT_EQ(scene.area_at({-6, -0.5F, 0}), 9);
    });
}

TEST(Wading, LeadsOnToSwimmingThoughTheSurfaceIsMoreThanAStepUp) {
    sweep(POSES / 2, [](const Pose& pose, Random&) {
        uf_agent_options agent = person();
        agent.wade_depth = 1;
        Scene scene(pose, agent);
        scene.add(profile({{-12, 0.5F}, {-8, 0.5F}, {2, -3}, {12, -3}}, 4));
        add_sea(scene, pose.offset.y);
        EXPECT_TRUE(scene.arrives({-10, 0.5F, 0}, {8, 0, 0}));
        EXPECT_TRUE(scene.arrives({8, 0, 0}, {-10, 0.5F, 0}));
        EXPECT_EQ(scene.area_at({8, -3, 0}), 0);
    });
}

}  // namespace
