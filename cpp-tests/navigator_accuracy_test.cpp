// With no tuning, and wherever the grids fall, the navmesh is open where the agent fits and nowhere else.

#include <algorithm>
#include <array>

#include "navigator_scenes.hpp"

namespace {

using namespace support;

constexpr int POSES = 24;

std::array<uf_agent_options, 3> agents() {
    return {person(), default_agent(), sized(0.17F, 0.9F, 0.2F)};
}

bool passes_opening(const Pose& pose, const uf_agent_options& agent, float width, float height, float thickness) {
    Scene scene(pose, agent);
    scene.add(floor_quad(-6, -6, 6, 6));
    scene.add(box({-thickness / 2, 0, -7}, {thickness / 2, 4, -width / 2}));
    scene.add(box({-thickness / 2, 0, width / 2}, {thickness / 2, 4, 7}));
    scene.add(box({-thickness / 2, height, -7}, {thickness / 2, 4, 7}));
    return scene.arrives({-4, 0, 0}, {4, 0, 0});
}

TEST(Openings, AreOpenFromThreeRadiiAndShutUnderTwo) {
    sweep(2 * POSES, [](const Pose& pose, Random& random) {
        for (const uf_agent_options& agent : agents()) {
            for (const float thickness : {0.2F, random.between(0.01F, 5)}) {
                EXPECT_TRUE(passes_opening(pose, agent, 3 * agent.radius, 3, thickness)) << agent.radius;
                EXPECT_FALSE(passes_opening(pose, agent, 1.99F * agent.radius, 3, thickness)) << agent.radius;
            }
        }
    });
}

TEST(Openings, AreOpenFromATenthOverTheHeightAndShutUnderIt) {
    sweep(POSES, [](const Pose& pose, Random&) {
        for (const uf_agent_options& agent : agents()) {
            EXPECT_TRUE(passes_opening(pose, agent, 4, agent.height + 0.1F, 0.2F));
            EXPECT_TRUE(passes_opening(pose, agent, 3 * agent.radius, agent.height + 0.1F, 0.2F));
            EXPECT_FALSE(passes_opening(pose, agent, 4, agent.height - 0.005F, 0.2F));
        }
    });
}

bool climbs_ramp(const Pose& pose, const uf_agent_options& agent, float degrees) {
    const float top = 8 * std::tan(degrees * DEGREE);
    Scene scene(pose, agent);
    scene.add(floor_quad(-5, -3, 0, 3));
    scene.add(profile({{0, 0}, {8, top}}, 3));
    scene.add(floor_quad(8, -3, 13, 3, top));
    return scene.arrives({-3, 0, 0}, {11, top, 0});
}

TEST(Ramps, AreWalkedUpToTheSlopeLimitWhateverTheClimb) {
    sweep(POSES, [](const Pose& pose, Random& random) {
        for (uf_agent_options agent : {person(), default_agent(), sized(0.3F, 1.8F, 0.3F), sized(0.6F, 2, 0)}) {
            EXPECT_TRUE(climbs_ramp(pose, agent, 40)) << agent.max_climb;
            for (const float limit : {45.0F, random.between(10, 75)}) {
                agent.max_slope_degrees = limit;
                EXPECT_TRUE(climbs_ramp(pose, agent, limit - 2)) << agent.max_climb << " " << limit;
                EXPECT_FALSE(climbs_ramp(pose, agent, limit + 2)) << agent.max_climb << " " << limit;
            }
        }
    });
}

enum class Build { SOLID, SURFACE, SLANTED_RISERS, OPEN_RISERS };

bool climbs_stairs(const Pose& pose, const uf_agent_options& agent, int steps, float riser, float tread, Build build) {
    Scene scene(pose, agent);
    const float top = riser * static_cast<float>(steps);
    const float end = tread * static_cast<float>(steps);
    std::vector<std::pair<float, float>> outline;
    for (int step = 0; step < steps; ++step) {
        const float x = tread * static_cast<float>(step);
        const float y = riser * static_cast<float>(step + 1);
        if (build == Build::SOLID) scene.add(box({x, 0, -2}, {x + tread, y, 2}));
        if (build == Build::OPEN_RISERS) scene.add(box({x + 0.04F, y - 0.03F, -2}, {x + tread, y, 2}));
        const float slant = build == Build::SLANTED_RISERS ? std::min(riser, tread) / 2 : 0;
        outline.insert(outline.end(), {{x, y - riser}, {x + slant, y}});
    }
    outline.emplace_back(end, top);
    if (build == Build::SURFACE || build == Build::SLANTED_RISERS) scene.add(profile(outline, 2));
    scene.add(floor_quad(-5, -2, build == Build::SOLID ? end : 0, 2));
    scene.add(floor_quad(end, -2, end + 5, 2, top));
    return scene.arrives({-3, 0, 0}, {end + 3, top, 0});
}

TEST(Stairs, AreWalkedWithRisersOfThreeQuartersOfTheClimb) {
    sweep(POSES, [](const Pose& pose, Random& random) {
        for (const Build build : {Build::SOLID, Build::SURFACE, Build::SLANTED_RISERS, Build::OPEN_RISERS}) {
            SCOPED_TRACE(static_cast<int>(build));
            EXPECT_TRUE(climbs_stairs(pose, sized(0.3F, 1.8F, 0.3F), 12, 0.17F, 0.29F, build));
            for (const uf_agent_options& agent : agents()) {
                const float tread = random.between(0.25F, 0.6F) * (build == Build::SLANTED_RISERS ? 1.5F : 1);
                EXPECT_TRUE(climbs_stairs(pose, agent, 12, 0.75F * agent.max_climb, tread, build))
                    << agent.radius << " " << tread;
            }
        }
    });
}

TEST(Stairs, AStepOverTheClimbIsNotWalked) {
    sweep(POSES, [](const Pose& pose, Random&) {
        EXPECT_FALSE(climbs_stairs(pose, person(), 1, 0.56F, 1, Build::SOLID));
        for (const uf_agent_options& agent : agents()) {
            for (const Build build : {Build::SOLID, Build::SURFACE, Build::SLANTED_RISERS, Build::OPEN_RISERS}) {
                EXPECT_FALSE(climbs_stairs(pose, agent, 1, 1.15F * agent.max_climb, 1, build))
                    << agent.radius << " " << static_cast<int>(build);
            }
            // With floor under it, the foot of a slanted face is low enough to stand on. It is still no stair.
            const float top = 1.15F * agent.max_climb;
            Scene scene(pose, agent);
            scene.add(floor_quad(-5, -3, 5, 3));
            scene.add(profile({{0, 0}, {top / 2, top}, {5, top}}, 3));
            EXPECT_FALSE(scene.arrives({-3, 0, 0}, {3, top, 0})) << agent.radius;
        }
    });
}

TEST(Cracks, BetweenPlanksAreWalkedOverButAGapAsWideAsTheAgentIsNot) {
    sweep(POSES, [](const Pose& pose, Random&) {
        for (const float gap : {0.02F, 0.1F, 0.2F, 0.6F}) {
            Scene scene(pose, person());
            scene.add(floor_quad(-5, -2, 0, 2));
            float x = gap;
            for (int plank = 0; plank < 8; ++plank, x += 0.25F + gap)
                scene.add(box({x, -0.05F, -1}, {x + 0.25F, 0, 1}));
            scene.add(floor_quad(x, -2, x + 5, 2));
            EXPECT_EQ(scene.arrives({-3, 0, 0}, {x + 3, 0, 0}), gap < 0.3F) << gap;
        }
    });
}

// Upright boxes, whose distance from a point is plain geometry.
struct Pillar {
    Pose pose;
    float half_x, half_z;

    float distance(uf_vec3 point) const {
        const uf_vec3 local = pose.to_scene(point);
        return std::hypot(std::max(std::abs(local.x) - half_x, 0.0F), std::max(std::abs(local.z) - half_z, 0.0F));
    }
};

float distance_to(const std::vector<Pillar>& pillars, uf_vec3 point) {
    float least = INFINITY;
    for (const Pillar& pillar : pillars) least = std::min(least, pillar.distance(point));
    return least;
}

float least_along(const std::vector<Pillar>& pillars, uf_vec3 from, uf_vec3 to) {
    const int steps = 1 + static_cast<int>(std::hypot(to.x - from.x, to.z - from.z) / 0.04F);
    float least = INFINITY;
    for (int step = 0; step <= steps; ++step) {
        const float share = static_cast<float>(step) / static_cast<float>(steps);
        least = std::min(least,
                         distance_to(pillars, {from.x + (to.x - from.x) * share, 0, from.z + (to.z - from.z) * share}));
    }
    return least;
}

TEST(Clearance, APathKeepsTheRadiusFromABox) {
    sweep(POSES, [](const Pose& pose, Random&) {
        Scene scene(pose, person());
        scene.add(floor_quad(4, 3, 28, 27));
        scene.add(box({16, 0, 15}, {18, 3, 19}));
        const Route path = scene.route({20, 0, 17}, {9, 0, 16});
        ASSERT_TRUE(path.complete);
        for (size_t leg = 1; leg < path.corners.size(); ++leg) {
            EXPECT_GE(
                least_along({{{0, {17, 0, 17}}, 1, 2}}, path.corners[leg - 1].position, path.corners[leg].position),
                0.225);
        }
    });
}

TEST(Clearance, AmongBoxesNoNavmeshIsNearAWallAndNoOpenGroundLacksIt) {
    sweep(POSES / 3, [](const Pose& pose, Random& random) {
        for (const uf_agent_options& agent : agents()) {
            auto options = defaults(uf_navigator_options_init);
            options.region_min_size = 1;
            Scene scene(pose, agent, &options);
            scene.add(floor_quad(-12, -12, 12, 12));
            std::vector<Pillar> pillars;
            for (int count = 0; count < 30; ++count) {
                const Pose place{random.between(0, 7), {random.between(-10, 10), 0, random.between(-10, 10)}};
                pillars.push_back(
                    {place, random.between(0.01F, count % 2 == 0 ? 0.1F : 3), random.between(0.01F, 0.12F)});
                const Pillar& pillar = pillars.back();
                scene.add(posed(box({-pillar.half_x, 0, -pillar.half_z}, {pillar.half_x, 3, pillar.half_z}), place));
            }
            scene.site.bake();
            for (const uf_navmesh_triangle& triangle : scene.site.triangles()) {
                for (int side = 0; side < 3 && pose.to_scene(triangle.corners[0]).y < 1; ++side) {
                    const uf_vec3 from = pose.to_scene(triangle.corners[side]);
                    const uf_vec3 to = pose.to_scene(triangle.corners[(side + 1) % 3]);
                    ASSERT_GE(least_along(pillars, from, to), 0.75F * agent.radius) << agent.radius;
                }
            }
            for (int count = 0; count < 2000; ++count) {
                const uf_vec3 point{random.between(-10.5F, 10.5F), 0, random.between(-10.5F, 10.5F)};
                if (distance_to(pillars, point) > 1.8F * agent.radius) {
                    ASSERT_EQ(scene.area_at(point), 63) << point.x << " " << point.z;
                }
            }
        }
    });
}

TEST(Clearance, TheFootOfASteepSlopeIsAWallThoughTheFloorGoesOnUnderIt) {
    sweep(POSES, [](const Pose& pose, Random& random) {
        for (const uf_agent_options& agent : agents()) {
            Scene scene(pose, agent);
            const float rise = std::tan(random.between(48, 80) * DEGREE);
            scene.add(floor_quad(-6, -6, 6, 6));
            scene.add(profile({{-1, -rise}, {3, 3 * rise}}, 7));
            EXPECT_EQ(scene.area_at({-0.7F * agent.radius, 0, 0}), 0) << agent.radius << " " << rise;
            EXPECT_EQ(scene.area_at({-1.6F * agent.radius, 0, 0}), 63) << agent.radius << " " << rise;
        }
    });
}

// How far the navmesh's nearest point is above the ground that a clamp finds there.
float height_error(const Site& site, uf_vec3 near) {
    uf_vec3 point{};
    uf_hit ground{};
    EXPECT_OK(uf_navigator_nearest_point(site.navigator.get(), 0, near, nullptr, &point, nullptr));
    EXPECT_OK(uf_world_clamp(site.world.get(), &point, 1, 2, 2, nullptr, &ground));
    return point.y - ground.position.y;
}

TEST(Heights, PointsAreNearTheTrueGroundOnRollingHills) {
    const auto height = [](float x, float z) { return 1.25F * std::sin(30 * DEGREE * x) * std::cos(30 * DEGREE * z); };
    sweep(POSES / 4, [&](const Pose& pose, Random& random) {
        for (const uf_agent_options& agent : {person(), default_agent()}) {
            Scene scene(pose, agent);
            scene.add(terrain(60, height));
            EXPECT_TRUE(scene.arrives({2, height(2, 2), 2}, {58, height(58, 58), 58}));
            EXPECT_NEAR(height_error(scene.site, pose.to_world({8, -0.541F, 38})), 0, 0.3);
            for (int count = 0; count < 4000; ++count) {
                const float x = random.between(1, 59);
                const float z = random.between(1, 59);
                ASSERT_NEAR(height_error(scene.site, pose.to_world({x, height(x, z), z})), 0, 0.3) << x << " " << z;
            }
        }
    });
}

TEST(Heights, PointsAreNearTheTrueGroundOnRidgesAndBesideSteps) {
    sweep(POSES / 2, [](const Pose& pose, Random& random) {
        for (const uf_agent_options& agent : {person(), default_agent()}) {
            Scene scene(pose, agent);
            const float step = 0.95F * agent.max_climb;
            scene.add(profile({{-12, 0}, {-9, 0}, {-7, 1.8F}, {-5, 0}, {12, 0}}, 12));
            scene.add(box({0, 0, -7}, {6, step, 7}));
            scene.site.bake();
            for (int count = 0; count < 2000; ++count) {
                const uf_vec3 near = pose.to_world({random.between(-11, 11), 0.5F, random.between(-11, 11)});
                uf_vec3 point{};
                uf_hit nearest{};
                ASSERT_OK(uf_navigator_nearest_point(scene.site.navigator.get(), 0, near, nullptr, &point, nullptr));
                ASSERT_OK(uf_world_closest_point(scene.site.world.get(), &point, 1, 5, nullptr, &nearest));
                const uf_vec3 local = pose.to_scene(point);
                ASSERT_LE(nearest.distance, 0.3) << agent.radius << " at " << local.x << " " << local.z;
                // Right at a riser the ground has two heights.
                const float from_riser = std::abs(std::max(std::abs(local.x - 3) - 3, std::abs(local.z) - 7));
                if (from_riser > agent.radius) {
                    ASSERT_NEAR(height_error(scene.site, near), 0, 0.3)
                        << agent.radius << " at " << local.x << " " << local.z;
                }
            }
        }
    });
}

}  // namespace
