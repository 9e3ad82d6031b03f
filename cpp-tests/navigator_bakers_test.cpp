// What both bakers must get right: our own, and Recast where the build has it.

#include "navigator_scenes.hpp"

namespace {

using namespace support;

constexpr int POSES = 24;

uf_navigator_options pinned(uint32_t partition = UF_PARTITION_WATERSHED) {
    auto options = defaults(uf_navigator_options_init);
    options.pin_voxels = true;
    options.partition = partition;
    return options;
}

TEST(Areas, AStripKeepsItsAreaWithEveryPartition) {
    sweep(POSES / 4, [](const Pose& pose, Random&) {
        for (const uint32_t partition : {UF_PARTITION_WATERSHED, UF_PARTITION_MONOTONE, UF_PARTITION_LAYERS}) {
            for (const bool pin_voxels : PIN_CHOICES) {
                auto options = pinned(partition);
                options.pin_voxels = pin_voxels;
                Scene scene(pose, default_agent(), &options);
                scene.add(floor_quad(0, 0, 7, 18), with_area(1));
                scene.add(floor_quad(7, 0, 12, 18), with_area(5));
                scene.add(floor_quad(12, 0, 19, 18), with_area(1));
                auto rules = defaults(uf_path_options_init);
                rules.excluded_areas = 1U << 5U;
                EXPECT_TRUE(scene.arrives({3, 0, 9}, {16, 0, 9}));
                EXPECT_FALSE(scene.arrives({3, 0, 9}, {16, 0, 9}, &rules));
                EXPECT_EQ(scene.area_at({9.5F, 0, 9}), 5);
            }
        }
    });
}

TEST(Holes, BoxesThatMadeRecastDropASliverLeaveOpenGroundWhole) {
    uf_mesh* loaded = nullptr;
    ASSERT_OK(uf_mesh_load_obj(UNDERFOOT_SOURCE_DIR "/cpp-tests/sliver-hole.obj", nullptr, &loaded));
    const Mesh mesh(loaded);
    sweep(POSES, [&](const Pose& pose, Random&) {
        for (const bool pin_voxels : PIN_CHOICES) {
            auto options = pinned();
            options.pin_voxels = pin_voxels;
            const Site site(&options);
            const uf_transform transform = pose.transform();
            ASSERT_OK(uf_world_add_object(site.world.get(), 1, mesh.get(), &transform, nullptr));
            site.bake();
            uf_navmesh_hit hit{};
            const uf_vec3 start = pose.to_world({3, 0, 14.7F});
            ASSERT_OK(
                uf_navigator_raycast(site.navigator.get(), 0, start, pose.to_world({8, 0, 14.7F}), nullptr, &hit));
            EXPECT_FALSE(hit.blocked) << pin_voxels;
        }
    });
}

// How near to x = 0 the navmesh of a deck gets, where a roof starts over the drop.
float brink_distance(const Pose& pose, const uf_navigator_options* options, float roof) {
    Scene scene(pose, default_agent(), options);
    scene.add(box({-8, -4, -6}, {0, 0, 6}));
    scene.add(floor_quad(-8, -6, 8, 6, -4));
    scene.add(box({0, roof, -6}, {8, roof + 1, 6}));
    scene.site.bake();
    uf_navmesh_hit hit{};
    EXPECT_OK(uf_navigator_raycast(scene.site.navigator.get(), 0, pose.to_world({-4, 0, 0}), pose.to_world({4, 0, 0}),
                                   nullptr, &hit));
    return -pose.to_scene(hit.position).x;
}

TEST(Ledges, ABrinkWithExactlyTheAgentsHeightOverItIsALedge) {
    sweep(POSES, [](const Pose& pose, Random&) { EXPECT_GE(brink_distance(pose, nullptr, 2), 0.45); });
}

#ifdef UNDERFOOT_RECAST
TEST(Ledges, ItIsOneForRecastToo) {
    const uf_navigator_options options = pinned();
    for (const float x : {0.0F, 3.0F, 5.1F}) {
        // Off the edges of cells and voxels, the deck's top is 0.1 higher, and the roof's underside 0.05 lower.
        const Pose pose{0, {x - 0.001F, 0.1F, 9}};
        Scene scene(pose, default_agent(), &options);
        scene.add(box({-8, -4, -6}, {0, 0, 6}));
        scene.add(floor_quad(-8, -6, 8, 6, -4));
        scene.add(box({0.1F, 2.15F, -6}, {8, 3, 6}));
        EXPECT_EQ(scene.area_at({-1, 0, 0}), 63);
        EXPECT_EQ(scene.area_at({-0.8F, 0, 0}), 0);
    }
}
#endif

TEST(Pinning, PutsEveryVertexOnTheGivenVoxels) {
    auto options = pinned();
    for (const bool pin_voxels : PIN_CHOICES) {
        options.pin_voxels = pin_voxels;
        Scene scene({0.4F, {3, 0.07F, 5}}, person(), &options);
        scene.add(floor_quad(-6, -6, 6, 6));
        scene.site.bake();
        bool is_on_grid = true;
        for (const uf_navmesh_triangle& triangle : scene.site.triangles()) {
            for (const uf_vec3& corner : triangle.corners) {
                EXPECT_NEAR(corner.y, pin_voxels ? 0.2 : 0.07, 1e-4);
                is_on_grid = is_on_grid && std::abs(std::remainder(corner.x, 0.3F)) < 1e-4;
            }
        }
        EXPECT_EQ(is_on_grid, pin_voxels);
    }
}

#ifndef UNDERFOOT_RECAST
TEST(Pinning, IsRefusedByTheNameOfTheOptionThatItNeeds) {
    const uf_navigator_options options = pinned();
    uf_world* world = nullptr;
    ASSERT_OK(uf_world_create(nullptr, &world));
    uf_navigator* navigator = nullptr;
    EXPECT_FAILS(uf_navigator_create(world, &options, &navigator), UF_ERROR_INVALID_ARGUMENT, "UNDERFOOT_RECAST");
    EXPECT_EQ(navigator, nullptr);
    uf_world_destroy(world);
}
#endif

}  // namespace
