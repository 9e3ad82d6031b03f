// A capsule of the agent's size follows the navigator's paths through the true geometry.

#include <algorithm>

#include "navigator_scenes.hpp"

namespace {

using namespace support;

// Steers straight at each corner in turn, and gives whether the feet got to the last.
bool follows(const Site& site, const uf_agent_options& agent, const Route& path) {
    auto options = defaults(uf_move_options_init);
    options.step_height = options.snap_distance = agent.max_climb;
    options.max_slope_degrees = agent.max_slope_degrees;
    const float stride = agent.radius / 3;
    uf_vec3 feet = path.corners[0].position;
    // On a slope or beside a step the capsule stands higher than the ground under its middle, so it is dropped there.
    feet.y += std::min(agent.max_climb, agent.radius);
    uint32_t flags = 0;
    const auto move = [&](float x, float z) {
        const uf_capsule capsule{{feet.x, feet.y + agent.radius, feet.z},
                                 {feet.x, feet.y + agent.height - agent.radius, feet.z},
                                 agent.radius};
        const uf_capsule_move wish{capsule, {x, (flags & UF_MOVE_GROUNDED) != 0 ? -0.01F : -stride, z}, flags};
        uf_move_result result{};
        EXPECT_OK(uf_world_move_capsule(site.world.get(), &wish, 1, &options, nullptr, &result));
        feet = {feet.x + result.displacement.x, feet.y + result.displacement.y, feet.z + result.displacement.z};
        flags = result.flags;
    };
    for (int frame = 0; frame < 6; ++frame) move(0, 0);
    for (const uf_path_corner& corner : path.corners) {
        const auto distance = [&] { return std::hypot(corner.position.x - feet.x, corner.position.z - feet.z); };
        for (int frames_left = 30 + static_cast<int>(2 * distance() / stride); distance() > stride; --frames_left) {
            if (frames_left == 0) return false;
            const float share = stride / distance();
            move((corner.position.x - feet.x) * share, (corner.position.z - feet.z) * share);
        }
    }
    return std::abs(feet.y - path.corners.back().position.y) < agent.max_climb + 0.3F;
}

// Follows paths between even choices of places on the navmesh, and gives how many it did not finish.
int failures(const Site& site, const uf_agent_options& agent, int paths, Random& random) {
    site.bake();
    const std::vector<uf_navmesh_triangle> triangles = site.triangles();
    std::vector<float> areas;
    for (const uf_navmesh_triangle& triangle : triangles) {
        const auto& [a, b, c] = triangle.corners;
        areas.push_back((areas.empty() ? 0 : areas.back()) + (b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z));
    }
    const auto place = [&] {
        const auto found = std::lower_bound(areas.begin(), areas.end(), random.between(0, areas.back()));
        const auto& [a, b, c] = triangles[static_cast<size_t>(found - areas.begin())].corners;
        const float root = std::sqrt(random.between(0, 1));
        const float along = random.between(0, 1);
        const auto mix = [&](float a, float b, float c) { return a + root * (b - a + along * (c - b)); };
        return uf_vec3{mix(a.x, b.x, c.x), mix(a.y, b.y, c.y), mix(a.z, b.z, c.z)};
    };
    int failed = 0;
    for (int tries = 0; paths > 0 && tries < 20000; ++tries) {
        const uf_vec3 start = place();
        const Route path = site.route(start, place());
        if (!path.complete) continue;
        --paths;
        failed += follows(site, agent, path) ? 0 : 1;
    }
    EXPECT_EQ(paths, 0);
    return failed;
}

// Uneven ground under walls with doors, crates of any height, poles, beams, tilted rocks, stairs and ramps.
void add_clutter(Scene& scene, Random& random) {
    scene.add(terrain(36, [](float x, float z) { return 0.3F * std::sin(0.4F * x) * std::cos(0.3F * z); }));
    auto solid = defaults(uf_object_options_init);
    solid.solid = true;
    for (int index = 0; index < 70; ++index) {
        const Pose place{random.between(0, 7), {random.between(2, 34), 0, random.between(2, 34)}};
        const auto add = [&](const Triangles& shape) { scene.add(posed(shape, place), solid); };
        const float size = random.between(0.3F, 1.2F);
        switch (index % 7) {
            case 0:
                add(box({-3, -1, -0.1F}, {-size, 3, 0.1F}));
                add(box({size, -1, -0.1F}, {3, 3, 0.1F}));
                add(box({-size, random.between(1.6F, 2.6F), -0.1F}, {size, 3, 0.1F}));
                break;
            case 1:
                add(box({-0.03F, -1, -0.03F}, {0.03F, 3, 0.03F}));
                add(box({-2, size * 2, -0.03F}, {2, size * 2 + 0.05F, 0.03F}));
                break;
            case 2: {
                Triangles rock = box({-size, -size, -size}, {size, size / 2, size});
                const float tilt = random.between(0, 1.5F);
                for (size_t at = 0; at < rock.positions.size(); at += 3) {
                    const uf_vec3 tilted = Pose{tilt, {}}.to_world({rock.positions[at], 0, rock.positions[at + 1]});
                    rock.positions[at] = tilted.x;
                    rock.positions[at + 1] = tilted.z;
                }
                add(rock);
                break;
            }
            case 3:
                if (index % 2 == 0) break;
                for (int step = 0; step < 8; ++step) {
                    const auto along = static_cast<float>(step);
                    add(box({0.3F * along, -1, -1}, {4.5F, 0.18F * along, 1}));
                }
                scene.add(posed(profile({{4.5F, 1.26F}, {7, -0.4F}}, 1), place));
                break;
            default:
                add(box({-size, -1, -0.5F}, {size, random.between(0.1F, 1.5F), 0.5F}));
        }
    }
}

TEST(Walking, ACapsuleArrivesOnClutteredLevels) {
    for (const uf_agent_options& agent : {person(), default_agent()}) {
        int failed = 0;
        sweep(5, [&](const Pose& pose, Random& random) {
            Scene scene(pose, agent);
            add_clutter(scene, random);
            failed += failures(scene.site, agent, 200, random);
        });
        std::printf("radius %.1f: %d of 1000 do not arrive\n", agent.radius, failed);
        EXPECT_LE(failed, 10);
    }
}

TEST(Walking, ACapsuleArrivesInTheVillageAndOnSteepHills) {
    uf_mesh* village = nullptr;
    ASSERT_OK(uf_mesh_load_obj(UNDERFOOT_SOURCE_DIR "/examples/village.obj", nullptr, &village));
    // Their steepest parts cannot be walked, so paths hug the edge of what can.
    const Triangles hills = terrain(60, [](float x, float z) { return 3.5F * std::sin(0.33F * x) * std::cos(0.27F * z); });
    Random random(1);
    for (const Mesh& level : {Mesh(village), make_mesh(hills)}) {
        for (const uf_agent_options& agent : {person(), default_agent()}) {
            const Scene scene({}, agent);
            const uf_transform identity = translation(0, 0, 0);
            ASSERT_OK(uf_world_add_object(scene.site.world.get(), 1, level.get(), &identity, nullptr));
            EXPECT_LE(failures(scene.site, agent, 300, random), 3) << "radius " << agent.radius;
        }
    }
}

}  // namespace
