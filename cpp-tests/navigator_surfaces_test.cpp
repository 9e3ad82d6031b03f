// What a level's surfaces give with no options set: solids, thin volumes, ridges, towers, and links that land.

#include <algorithm>

#include "navigator_scenes.hpp"
#include "stock_navmesh.hpp"
#include "watched_heap.hpp"

namespace {

using namespace support;

Triangles joined(std::initializer_list<Triangles> parts) {
    Triangles all;
    for (const Triangles& part : parts) {
        for (const uint32_t index : part.indices) all.indices.push_back(index + all.vertex_count());
        all.positions.insert(all.positions.end(), part.positions.begin(), part.positions.end());
    }
    return all;
}

Triangles flipped(Triangles shape) {
    std::reverse(shape.indices.begin(), shape.indices.end());
    return shape;
}

void add_tiles(stock::Navmesh& navmesh, const Site& site) {
    site.bake();
    for (const auto& [tile, bytes] : site.all_bytes())
        navmesh.replace({tile.first, tile.second}, bytes.data(), bytes.size());
}

// The scene has a box from -3 to 3, and 3 high, on a floor.
void expect_navmesh_round_the_box(const Scene& scene, Random& random, int area_inside) {
    for (int count = 0; count < 10; ++count) {
        const uf_vec3 point{random.between(-2, 2), 0, random.between(-2, 2)};
        EXPECT_EQ(scene.area_at(point), area_inside);
        EXPECT_EQ(scene.area_at({point.x, 3, point.z}), 63);
    }
    EXPECT_TRUE(scene.arrives({-7, 0, 0}, {7, 0, 0}));
}

TEST(Solids, ABoxHasNoNavmeshInsideUnlessItIsHollow) {
    sweep(9, [](const Pose& pose, Random& random) {
        for (const bool is_hollow : {false, true}) {
            Scene scene(pose, person());
            scene.add(floor_quad(-12, -12, 12, 12));
            uf_mesh* made = nullptr;
            ASSERT_OK(uf_mesh_create_box({3, 1.5F, 3}, nullptr, &made));
            const Mesh mesh(made);
            auto options = defaults(uf_object_options_init);
            options.hollow = is_hollow;
            options.movable = random.between(-1, 1) > 0;
            uf_transform transform = swung(pose.angle, pose.to_world({0, 1.5F, 0}));
            // Mirrored.
            for (const int entry : {0, 8}) transform.m[entry] *= options.movable ? -1.0F : 1.0F;
            ASSERT_OK(uf_world_add_object(scene.site.world.get(), 9, made, &transform, &options));
            expect_navmesh_round_the_box(scene, random, is_hollow ? 63 : 0);
            options.solid = options.hollow = true;
            EXPECT_FAILS(uf_world_add_object(scene.site.world.get(), 8, made, &transform, &options),
                         UF_ERROR_INVALID_ARGUMENT, "solid and hollow");
        }
    });
}

TEST(Solids, SoHaveTheClosedPartsOfOneMeshWhateverIsRoundThem) {
    const Triangles level = joined({box({-12, -1, -12}, {12, 0, 12}), box({-3, 0, -3}, {3, 3, 3})});
    const Triangles halves =
        joined({floor_quad(-12, -12, 12, 12), box({-3, 0, -3}, {0, 3, 3}), box({0, 0, -3}, {3, 3, 3})});
    const Triangles sky = box({-14, -2, -14}, {14, 20, 14});
    sweep(4, [&](Pose pose, Random& random) {
        pose.offset.x *= 1000;
        for (const Triangles& mesh : {level, halves, joined({level, sky}), joined({flipped(sky), halves}),
                                      joined({level, floor_quad(-9, -9, 9, 9, 6)})}) {
            Scene scene(pose, person());
            scene.add(mesh);
            expect_navmesh_round_the_box(scene, random, 0);
        }
    });
}

TEST(Solids, APlatformThatSlidesIntoOneLosesItsNavmesh) {
    Scene scene({}, person());
    scene.add(box({0, 0, 0}, {9, 9, 9}));
    auto options = defaults(uf_object_options_init);
    options.movable = true;
    const uint64_t platform = scene.add(floor_quad(10, 1, 17, 8, 4), options);
    EXPECT_EQ(scene.area_at({13, 4, 4}), 63);
    scene.move(platform, {-9, 0, 0});
    EXPECT_EQ(scene.area_at({4, 4, 4}), 0);
}

TEST(ThinVolumes, LeaveNoWayThroughAtAnyAngle) {
    constexpr uint8_t fence = 7;
    sweep(45, [&](const Pose& pose, Random& random) {
        for (const uf_agent_options& agent : {person(), sized(1.5F, 3, 0.1F)}) {
            Scene scene(pose, agent);
            scene.add(profile({{-8, -1}, {8, 1}}, 6));
            scene.add(floor_quad(-8, -6, 8, 6, 9));
            auto options = with_area(fence);
            options.usage = UF_USAGE_AREA_VOLUME;
            const float half = pose.angle == 0 ? 0.02F : random.between(0.001F, 0.03F);
            scene.add(box({-half, -1, -7}, {half, 3, 7}), options);
            auto closed = defaults(uf_path_options_init);
            closed.excluded_areas = uint64_t{1} << fence;
            EXPECT_TRUE(scene.arrives({-4, -0.5F, 0}, {4, 0.5F, 1}));
            EXPECT_FALSE(scene.route({-4, -0.5F, 0}, {4, 0.5F, 1}, &closed).complete);
            EXPECT_TRUE(scene.arrives({-4, 9, 0}, {4, 9, 1}, &closed));
        }
    });
}

TEST(Ridges, AreCrossedHoweverLittleTheAgentClimbs) {
    sweep(45, [](const Pose& pose, Random& random) {
        const bool is_plain = pose.angle == 0 && pose.offset.x == 0;
        const float radius = is_plain ? 0.6F : random.between(0.3F, 1.5F);
        const float top = 8 * std::tan((is_plain ? 30 : random.between(10, 43)) * DEGREE);
        for (const float height : {top, -top}) {
            Scene scene(pose, sized(radius, 2, is_plain ? 0.1F : random.between(0, 0.1F)));
            scene.add(profile({{-7.97F, 0}, {0.03F, height}, {8.03F, 0}}, 5));
            const Route path = scene.route({-3.97F, height / 2, 0}, {4.03F, height / 2, 0});
            EXPECT_TRUE(path.complete) << radius << " " << height;
            // A path may bend a little, within the 5% by which any path may exceed the shortest.
            float in_plan = 0;
            for (size_t index = 1; index < path.corners.size(); ++index) {
                const uf_vec3 from = path.corners[index - 1].position;
                in_plan += std::hypot(path.corners[index].position.x - from.x, path.corners[index].position.z - from.z);
            }
            EXPECT_NEAR(in_plan, 8, 0.05F * 8) << radius << " " << height;
        }
    });
}

TEST(Ridges, LeaveNoHolesInBumpyTerrain) {
    sweep(9, [](const Pose& pose, Random& random) {
        const Triangles ground = terrain(24, [&](float, float) { return random.between(0, 0.6F); });
        Scene scene(pose, sized(random.between(0.4F, 1.2F), 2, 0.1F));
        scene.add(ground);
        scene.site.bake();
        int holes = 0;
        for (size_t vertex = 0; vertex < ground.vertex_count(); ++vertex) {
            const uf_vec3 point{ground.positions[3 * vertex], ground.positions[3 * vertex + 1],
                                ground.positions[3 * vertex + 2]};
            if (std::max(std::abs(point.x - 12), std::abs(point.z - 12)) <= 10)
                holes += scene.area_at(point) == 0 ? 1 : 0;
        }
        EXPECT_EQ(holes, 0);
    });
}

// Each floor lies over a seam. Both navmeshes must lead across it, at that height.
void expect_floors_at(const Pose& pose, const std::vector<float>& heights) {
    Scene scene(pose, person());
    for (const float height : heights) scene.add(box({-6, height - 0.2F, -4}, {6, height, 4}));
    stock::Navmesh navmesh;
    add_tiles(navmesh, scene.site);
    for (const float height : heights) {
        EXPECT_TRUE(scene.arrives({-5, height, -3}, {5, height, 3})) << height;
        const stock::Path path = navmesh.find_path(pose.to_world({-5, height, -3}), pose.to_world({5, height, 3}));
        ASSERT_TRUE(path.complete) << height;
        for (const uf_vec3& corner : path.corners) EXPECT_NEAR(pose.to_scene(corner).y, height, 0.05F);
    }
}

TEST(Towers, HaveNavmeshOnHundredsOfFloors) {
    for (const int count : {120, 400}) {
        std::vector<float> heights(count);
        for (int floor = 0; floor < count; ++floor) heights[floor] = 3 * static_cast<float>(floor * 7 % count);
        expect_floors_at({count == 120 ? 0 : 0.5F, {}}, heights);
    }
}

TEST(Towers, MayHaveGroundKilometresApart) {
    sweep(4, [](const Pose& pose, Random&) {
        expect_floors_at(pose, {0, 3, 3000, 3003});
        expect_floors_at(pose, {-20'000, 0, 3, 30'000});
    });
}

TEST(Links, ThatAreHandedOutAllLandOnNavmesh) {
    sweep(3, [](const Pose& pose, Random& random) {
        uf_agent_options jumper = person();
        jumper.max_drop = 4;
        jumper.max_jump = 2.5F;
        Scene scene(pose, jumper);
        scene.add(floor_quad(-20, -20, 20, 20));
        for (int count = 0; count < 120; ++count) {
            const uf_vec3 size{random.between(0.3F, 2.5F), random.between(0.3F, 3.5F), random.between(0.3F, 2.5F)};
            const Pose place{random.between(0, 6), {random.between(-18, 18), 0, random.between(-18, 18)}};
            scene.add(posed(box({-size.x, 0, -size.z}, size), place));
        }
        stock::Navmesh navmesh;
        add_tiles(navmesh, scene.site);
        int links = 0;
        int over_seams = 0;
        for (int index = 0; index < navmesh.detour().getMaxTiles(); ++index) {
            const dtMeshTile& tile = *navmesh.detour().getTile(index);
            for (int link = 0; tile.header != nullptr && link < tile.header->offMeshConCount; ++link) {
                const dtOffMeshConnection& connection = tile.offMeshCons[link];
                int joined_ends = 0;
                for (unsigned at = tile.polys[connection.poly].firstLink; at != DT_NULL_LINK; at = tile.links[at].next)
                    ++joined_ends;
                EXPECT_EQ(joined_ends, 2) << connection.pos[3] << " " << connection.pos[4] << " " << connection.pos[5];
                ++links;
                over_seams += connection.side == 0xff ? 0 : 1;
            }
        }
        EXPECT_TRUE(links > 300 && over_seams > 10) << links << " " << over_seams;
    });
}

TEST(Bakes, FailSoftlyAtEveryBudgetAndThenGiveTheSameBytes) {
    WatchedHeap heap;
    auto options = defaults(uf_navigator_options_init);
    options.worker_threads = 0;
    uf_agent_options jumper = person();
    jumper.max_drop = 4;
    TileBytes expected;
    size_t needed = 0;
    int refusals = 0;
    for (size_t share = 0; share <= 40; ++share) {
        Scene scene({0, {1, 0, 1}}, jumper, &options);
        scene.add(terrain(14, [](float x, float z) { return 0.2F * std::sin(x * z); }));
        scene.add(box({4, 0, 4}, {9, 3, 9}));
        ASSERT_OK(uf_navigator_update(scene.site.navigator.get()));
        const size_t held = heap.peak = heap.held.load();
        // The rest is for the small blocks that note the failure.
        if (share > 0) heap.budget = held + 20'000 + needed * (share - 1) / 40;
        const uf_status status = uf_navigator_wait(scene.site.navigator.get(), nullptr, nullptr);
        heap.budget = SIZE_MAX;
        if (status != UF_OK) {
            EXPECT_FAILS(status, UF_ERROR_LIMIT, "out of memory");
            ++refusals;
        }
        scene.site.bake();
        if (share == 0) {
            needed = heap.peak - held;
            expected = scene.site.all_bytes();
        }
        EXPECT_TRUE(scene.site.all_bytes() == expected) << share;
    }
    EXPECT_GT(refusals, 30);
    EXPECT_EQ(heap.held, 0U);
}

}  // namespace
