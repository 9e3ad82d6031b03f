// The drop and jump links that the navigator makes itself.

#include <algorithm>

#include "navigator_scenes.hpp"
#include "stock_navmesh.hpp"

namespace {

using namespace support;

constexpr int POSES = 16;
constexpr uint8_t JUMP_AREA = 61;

uf_agent_options jumper(uf_agent_options agent, float max_drop, float max_jump) {
    agent.max_drop = max_drop;
    agent.max_jump = max_jump;
    return agent;
}

std::vector<uint32_t> links_of(const Route& path) {
    std::vector<uint32_t> links;
    for (const uf_path_corner& corner : path.corners) {
        if (corner.link != UF_NO_LINK) links.push_back(corner.link);
    }
    return links;
}

uf_object_options solid() {
    auto options = defaults(uf_object_options_init);
    options.solid = true;
    return options;
}

// A deck up to x = 0, over a floor.
void add_deck(Scene& scene, float height) {
    scene.add(floor_quad(-8, -3, 8, 3));
    scene.add(box({-8, 0, -3}, {0, height, 3}), solid());
}

// Two decks with nothing between them.
void add_gap(Scene& scene, float gap, float rise = 0) {
    scene.add(box({-6, -1, -3}, {0, 0, 3}));
    scene.add(box({gap, rise - 1, -3}, {gap + 6, rise, 3}));
}

TEST(Drops, LeadDownAsFarAsTheLimitAndNeverUp) {
    sweep(POSES, [](const Pose& pose, Random&) {
        for (const uf_agent_options& size : {person(), default_agent()}) {
            for (const float height : {1.2F, 3.0F, 3.2F}) {
                Scene scene(pose, jumper(size, 3, 0));
                add_deck(scene, height);
                const Route down = scene.route({-4, height, 0}, {5, 0, 0});
                EXPECT_EQ(down.complete, height <= 3) << height << " " << size.radius;
                if (down.complete) {
                    EXPECT_EQ(links_of(down), std::vector<uint32_t>{UF_DROP_LINK});
                    EXPECT_LT(down.length(), 10 + height);
                }
                EXPECT_FALSE(scene.route({5, 0, 0}, {-4, height, 0}).complete);
            }
        }
    });
}

TEST(Jumps, AreOffByDefault) {
    Scene scene({}, person());
    add_gap(scene, 1);
    scene.add(floor_quad(-12, -8, 12, 8, -1));
    EXPECT_FALSE(scene.arrives({-3, 0, 0}, {4, 0, 0}));
    EXPECT_FALSE(scene.arrives({-3, 0, 0}, {-9, -1, 0}));
}

TEST(Jumps, CrossAGapAsWideAsTheLimitBothWaysAndOverSeams) {
    sweep(POSES, [](const Pose& pose, Random&) {
        for (const uf_agent_options& size : {person(), default_agent()}) {
            for (const float max_jump : {1.5F, 7.0F}) {
                for (const float share : {0.6F, 1.0F, 1.05F}) {
                    Scene scene(pose, jumper(size, 0, max_jump));
                    add_gap(scene, share * max_jump);
                    const uf_vec3 far{share * max_jump + 3, 0, 0};
                    const Route there = scene.route({-3, 0, 0}, far);
                    EXPECT_EQ(there.complete, share <= 1) << size.radius << " " << max_jump << " " << share;
                    EXPECT_EQ(scene.arrives(far, {-3, 0, 0}), share <= 1)
                        << size.radius << " " << max_jump << " " << share;
                    if (there.complete) {
                        EXPECT_EQ(links_of(there), std::vector<uint32_t>{UF_JUMP_LINK});
                    }
                }
            }
        }
    });
}

TEST(Jumps, StartFromNavmeshThatEndsExactlyOnASeam) {
    Scene scene({0, {TILE_WIDTH + 0.299F, 0, 9}}, jumper(person(), 0, 2));
    add_gap(scene, 1.5F);
    EXPECT_TRUE(scene.arrives({-3, 0, 0}, {4, 0, 0}));
}

TEST(Jumps, GoUpAStepAtMostAndDownADrop) {
    sweep(POSES / 2, [](const Pose& pose, Random&) {
        for (const float rise : {0.35F, 1.5F, 2.5F}) {
            Scene scene(pose, jumper(person(), 2, 2));
            add_gap(scene, 1.8F, rise);
            EXPECT_EQ(scene.arrives({-3, 0, 0}, {5, rise, 0}), rise < 0.4F) << rise;
            EXPECT_EQ(scene.arrives({5, rise, 0}, {-3, 0, 0}), rise < 2) << rise;
        }
    });
}

TEST(Jumps, LeadOverSteppingStonesAlsoWithPinnedVoxels) {
    sweep(POSES / 2, [](const Pose& pose, Random&) {
        for (const bool pin_voxels : PIN_CHOICES) {
            auto options = defaults(uf_navigator_options_init);
            options.pin_voxels = pin_voxels;
            Scene scene(pose, jumper(person(), 0, 2), &options);
            const float stone = pin_voxels ? 5 : 1.5F;
            add_gap(scene, 3 + stone);
            scene.add(box({1.5F, -1, -stone / 2}, {1.5F + stone, 0, stone / 2}));
            EXPECT_EQ(links_of(scene.route({-3, 0, 0}, {6 + stone, 0, 0})).size(), 2U) << pin_voxels;
        }
    });
}

TEST(Arcs, PassThroughNoWallRailOrBeam) {
    sweep(POSES, [](const Pose& pose, Random&) {
        const Triangles obstacles[] = {
            box({-0.1F, 0, -9}, {0, 3, 9}),           // A wall on the brink.
            box({-0.03F, 0.97F, -9}, {0, 1, 9}),      // A rail with no posts.
            box({0.2F, 0.97F, -9}, {0.23F, 1, 9}),    // The same, out over the drop.
            box({-0.5F, 1.5F, -9}, {0.5F, 1.6F, 9}),  // A beam at the head.
            profile({{0.1F, -4}, {0.1F, 3}}, 9),      // A pane, seen from its front.
            profile({{0.1F, 3}, {0.1F, -4}}, 9),      // And from its back.
        };
        for (const Triangles& obstacle : obstacles) {
            for (const uf_agent_options& size : {person(), default_agent()}) {
                Scene scene(pose, jumper(size, 3, 3));
                add_gap(scene, 2.5F);
                scene.add(floor_quad(0, -3, 2.5F, 3, -2.5F));
                scene.add(obstacle);
                EXPECT_FALSE(scene.arrives({-3, 0, 0}, {5, 0, 0})) << &obstacle - obstacles;
                EXPECT_FALSE(scene.arrives({-3, 0, 0}, {1.3F, -2.5F, 0})) << &obstacle - obstacles;
            }
        }
    });
}

TEST(Arcs, FindTheOneOpeningInARail) {
    sweep(POSES, [](const Pose& pose, Random&) {
        Scene scene(pose, jumper(person(), 3, 0));
        add_deck(scene, 2);
        scene.add(box({-0.05F, 2, -4}, {0, 3, 0.8F}));
        scene.add(box({-0.05F, 2, 2}, {0, 3, 4}));
        const Route path = scene.route({-4, 2, -2}, {5, 0, -2});
        ASSERT_TRUE(path.complete);
        for (const uf_path_corner& corner : path.corners) {
            if (corner.link == UF_DROP_LINK) {
                EXPECT_NEAR(corner.position.z, 1.4, 0.5);
            }
        }
    });
}

TEST(Jumps, HaveAnAreaAndSoACost) {
    for (const uint8_t area : {0, 9}) {
        uf_agent_options agent = jumper(person(), 0, 2);
        agent.jump_area = area;
        Scene scene({}, agent);
        add_gap(scene, 1.5F);
        scene.add(box({-6, -1, 3}, {7.5F, 0, 5}));
        const Route jump = scene.route({-2, 0, -2}, {3.5F, 0, -2});
        const auto takeoff = std::find_if(jump.corners.begin(), jump.corners.end(),
                                          [](const uf_path_corner& corner) { return corner.link == UF_JUMP_LINK; });
        ASSERT_NE(takeoff, jump.corners.end());
        EXPECT_EQ(takeoff->area, area == 0 ? JUMP_AREA : area);
        auto rules = defaults(uf_path_options_init);
        rules.area_costs[takeoff->area] = 20;
        const Route walk = scene.route({-2, 0, -2}, {3.5F, 0, -2}, &rules);
        EXPECT_TRUE(walk.complete && links_of(walk).empty());
    }
}

// The gate is past the border of the tile where the jump starts, and leaves the navmesh of its own tile alone.
TEST(Jumps, FollowEditsInOtherTilesAndAreNeverHeldBack) {
    Scene scene({0, {TILE_WIDTH - 1, 0, 9}}, jumper(person(), 2, 8));
    scene.add(box({-6, -1, -3}, {0, 0, 3}));
    EXPECT_FALSE(scene.arrives({-3, 0, 0}, {10, -1, 0}));
    // The far deck is too low to jump back from, so the gate's tile has no links of its own.
    scene.add(box({7.5F, -2, -3}, {13, -1, 3}));
    auto moving = with_area(0);
    moving.movable = true;
    const uint64_t gate = scene.add(box({5, -1, -5}, {5.1F, 4, 5}), moving);
    for (int round = 0; round < 8; ++round) {
        scene.move(gate, {0, round % 2 == 0 ? 9.0F : 0.0F, 0});
        EXPECT_EQ(scene.arrives({-3, 0, 0}, {10, -1, 0}), round % 2 == 0) << round;
    }
    scene.move(gate, {0, 9, 0});
    scene.site.bake();
    const TileBytes kept = scene.site.all_bytes();
    const uf_agent_options agent = jumper(person(), 2, 8);
    uf_navigator* fresh = nullptr;
    uint32_t number = 0;
    ASSERT_OK(uf_navigator_create(scene.site.world.get(), nullptr, &fresh));
    scene.site.navigator.reset(fresh);
    ASSERT_OK(uf_navigator_add_agent(fresh, &agent, &number));
    scene.site.bake();
    EXPECT_TRUE(scene.site.all_bytes() == kept);
}

TEST(Jumps, WorkInAStockDetour) {
    sweep(POSES / 2, [](const Pose& pose, Random&) {
        Scene scene(pose, jumper(person(), 0, 3));
        add_gap(scene, 2.5F);
        scene.site.bake();
        stock::Navmesh navmesh;
        for (const auto& [tile, bytes] : scene.site.all_bytes())
            navmesh.replace({tile.first, tile.second}, bytes.data(), bytes.size());
        EXPECT_TRUE(navmesh.find_path(pose.to_world({-3, 0, 0}), pose.to_world({5, 0, 0})).complete);
    });
}

TEST(Jumps, LeadUpAlongACurveAndAreListedAlsoWithPinnedVoxels) {
    for (const bool pin_voxels : PIN_CHOICES) {
        auto options = defaults(uf_navigator_options_init);
        options.pin_voxels = pin_voxels;
        uf_agent_options agent = person();
        agent.max_jump_up = 1.3F;
        Scene scene({}, agent, &options);
        add_deck(scene, 1.2F);
        const Route up = scene.route({5, 0, 0}, {-4, 1.2F, 0});
        ASSERT_TRUE(up.complete && up.corners.size() == 4 && up.corners[1].link == UF_JUMP_LINK) << pin_voxels;
        const uf_navigator* navigator = scene.site.navigator.get();
        uf_vec3 curve[UF_MAX_CURVE_POINTS];
        size_t count = 0;
        ASSERT_OK(uf_navigator_get_link_curve(navigator, 0, UF_JUMP_LINK, up.corners[1].position,
                                              up.corners[2].position, curve, UF_MAX_CURVE_POINTS, &count));
        EXPECT_TRUE(curve[0].x == up.corners[1].position.x && curve[count - 1].x == up.corners[2].position.x);
        for (size_t index = 0; index < count; ++index) EXPECT_TRUE(curve[index].x > 0.3F || curve[index].y > 1.15F);

        uf_navmesh_link links[16];
        ASSERT_OK(uf_navigator_get_links(navigator, 0, links, std::size(links), &count));
        float width = 0;
        for (size_t index = 0; index < count; ++index) {
            const uf_navmesh_link& link = links[index];
            EXPECT_TRUE(link.id == UF_JUMP_LINK && link.one_way && link.end[0].y > link.start[0].y + 0.9F);
            width += std::abs(link.start[1].z - link.start[0].z);
        }
        EXPECT_GT(width, 3);
        uf_navmesh_island islands[4];
        ASSERT_OK(uf_navigator_get_islands(navigator, 0, islands, std::size(islands), &count));
        EXPECT_TRUE(count == 2 && islands[0].has_exit != islands[1].has_exit);
    }
}

TEST(WideLinks, HaveACostOfTheirOwnAndAreARowInAStockDetour) {
    Scene scene({}, person());
    add_gap(scene, 2);
    scene.add(box({-6, -1, 3}, {8, 0, 30}));
    scene.site.bake();
    uf_navigator* navigator = scene.site.navigator.get();
    auto options = defaults(uf_link_options_init);
    for (const float cost : {40.0F, 0.01F}) {
        options.cost = cost;
        uf_navigator_remove_link(navigator, 4);
        ASSERT_OK(uf_navigator_add_wide_link(navigator, 4, {0, 0, -3}, {0, 0, 2}, {2, 0, 2}, {2, 0, -3}, &options));
        EXPECT_EQ(links_of(scene.route({-2, 0, -1}, {4, 0, -1})).size(), cost < 1 ? 1U : 0U);
    }
    stock::Navmesh navmesh;
    for (const auto& [tile, bytes] : scene.site.all_bytes())
        navmesh.replace({tile.first, tile.second}, bytes.data(), bytes.size());
    for (const float z : {-2.4F, -1.0F, 1.0F}) {
        const stock::Path path = navmesh.find_path({-2, 0, z}, {4, 0, z});
        EXPECT_TRUE(path.complete && path.length() < 6.6) << z << " " << path.length();
    }
}

TEST(Jumps, BadOptionsAreRefusedByName) {
    const Site site;
    const auto refuses = [&](auto field, auto value, const char* name) {
        uf_agent_options options = person();
        options.*field = value;
        uint32_t agent = 0;
        EXPECT_FAILS(uf_navigator_add_agent(site.navigator.get(), &options, &agent), UF_ERROR_INVALID_ARGUMENT, name);
    };
    for (const float value : {-1.0F, NAN, INFINITY}) {
        refuses(&uf_agent_options::max_drop, value, "max_drop");
        refuses(&uf_agent_options::max_jump, value, "max_jump");
        refuses(&uf_agent_options::max_jump_up, value, "max_jump_up");
        refuses(&uf_agent_options::wade_depth, value, "wade_depth");
    }
    refuses(&uf_agent_options::jump_area, uint8_t{64}, "jump_area");
}

}  // namespace
