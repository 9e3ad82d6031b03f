// Saved navmeshes, and the committed file of their format, which every later release must open.
#include <random>
#include <underfoot.hpp>

#include "navigator_store_support.hpp"

namespace {

using namespace support;

const fs::path FORMATS = UNDERFOOT_SOURCE_DIR "/tests/formats";

void load(Site& site, const std::vector<uint8_t>& bytes, const uf_navigator_options* options = nullptr) {
    uf::Navigator loaded;
    ASSERT_OK(loaded.load(bytes, options));
    site.navigator.reset(loaded.detach());
}

// An end of one of the twelve links.
uf_vec3 link_end(uint32_t id, float z) {
    const float x = 8 + 5 * static_cast<float>(id);
    return {x, hill_height(x - 3, z - 3), z};
}

// Gives how many of the paths arrive, and how many corners take a link.
std::pair<int, int> expect_same_paths(const Site& first, const Site& second, uint32_t agent) {
    std::mt19937 random(agent);
    const auto place = [&] {
        const float x = 4 + static_cast<float>(random() % 6800) / 100;
        const float z = 4 + static_cast<float>(random() % 6800) / 100;
        return uf_vec3{x, hill_height(x - 3, z - 3) + (random() % 4 == 0 ? 2.5F : 0), z};
    };
    auto costly = defaults(uf_path_options_init);
    costly.area_costs[7] = 5;
    std::pair<int, int> counts;
    for (uint32_t pair = 0; pair < 300; ++pair) {
        const uf_vec3 ends[]{pair < 36 ? link_end(pair / 3, 20) : place(),
                             pair < 36 ? link_end(pair / 3, 36) : place()};
        const uf_path_options* options = pair % 3 == 0 ? &costly : nullptr;
        const Route expected = first.route(ends[0], ends[1], options, agent);
        const Route found = second.route(ends[0], ends[1], options, agent);
        const auto same = [&](const uf_path_corner& a, const uf_path_corner& b) {
            counts.second += a.link != UF_NO_LINK ? 1 : 0;
            return a.position.x == b.position.x && a.position.y == b.position.y && a.position.z == b.position.z &&
                   a.link == b.link;
        };
        EXPECT_TRUE(found.status == expected.status && found.complete == expected.complete) << pair;
        EXPECT_TRUE(std::equal(found.corners.begin(), found.corners.end(), expected.corners.begin(),
                               expected.corners.end(), same))
            << pair;
        counts.first += found.complete ? 1 : 0;
    }
    return counts;
}

// The Rust tests compare these with the meshes that they were made from, but run on fewer platforms.
TEST(Formats, EachVersionOfAMeshHasTheSameTriangles) {
    for (const std::string kind : {"triangles", "heightfield", "round-capsule"}) {
        std::vector<uint8_t> files[2];
        for (const int version : {1, 2}) {
            const std::vector<uint8_t> bytes = read_file(FORMATS / (kind + (version == 1 ? "-1.ufmesh" : "-2.ufmesh")));
            uf_mesh* loaded = nullptr;
            ASSERT_OK(uf_mesh_load(bytes.data(), bytes.size(), &loaded));
            files[version - 1] = saved(uf_mesh_save, Mesh(loaded).get());
        }
        EXPECT_TRUE(files[0] == files[1]) << kind;
    }
}

TEST(SavedNavmesh, AServerWithNoGeometryGetsTheSamePaths) {
    auto options = defaults(uf_navigator_options_init);
#ifndef __EMSCRIPTEN__
    options.worker_threads = 2;
#endif
    const Village game(options);
    uf_navigator* navigator = game.navigator.get();
    uint32_t agent = 0;
    for (int more = 0; more < 2; ++more) EXPECT_OK(uf_navigator_add_agent(navigator, nullptr, &agent));
    EXPECT_OK(uf_navigator_remove_agent(navigator, 0));
    auto link = defaults(uf_link_options_init);
    for (uint32_t id = 0; id < 12; ++id) {
        link.one_way = id % 2 == 0;
        link.excluded_agents = id % 3 == 0 ? 8 : 0;
        link.radius = id % 5 == 0 ? 3 : link.radius;
        EXPECT_OK(uf_navigator_add_link(navigator, id, link_end(id, 20), link_end(id, 36), &link));
        EXPECT_OK(uf_navigator_set_link_enabled(navigator, id, id % 4 != 1));
    }
    EXPECT_OK(uf_world_set_focus(game.world.get(), {70, 0, 40}));
    game.bake();

    Site server;
    const std::vector<uint8_t> bytes = saved(uf_navigator_save, navigator);
    load(server, bytes);
    server.bake();
    EXPECT_EQ(saved(uf_navigator_save, server.navigator.get()), bytes);
    for (const uint32_t number : {1U, 2U, 3U}) {
        const auto [arrivals, links] = expect_same_paths(game, server, number);
        EXPECT_GT(arrivals, 100);
        EXPECT_GT(links, 5);
        EXPECT_TRUE(server.all_bytes(number) == game.all_bytes(number));
    }

    for (uf_navigator* each : {navigator, server.navigator.get()}) {
        EXPECT_OK(uf_navigator_add_agent(each, nullptr, &agent));
        EXPECT_EQ(agent, 0U);
        EXPECT_OK(uf_navigator_set_link_enabled(each, 1, true));
        EXPECT_OK(uf_navigator_remove_link(each, 2));
    }
    expect_same_paths(game, server, 0);
    auto giant = defaults(uf_agent_options_init);
    giant.radius = 1;
    EXPECT_FAILS(uf_navigator_add_agent(server.navigator.get(), &giant, &agent), UF_ERROR_INVALID_ARGUMENT, "geometry");

    options.poly_ref_bits = 64;
    load(server, bytes, &options);
    EXPECT_GT(server.bytes({1, 1}, 2).size(), game.bytes({1, 1}, 2).size());
}

// The committed files are of two floors with a gap between them, which link 5 crosses and agent 1 can jump. A wall
// stands on the first floor.
void expect_sample_paths(const Site& site) {
    const auto takes = [&](uint32_t agent, uint32_t link) {
        const Route route = site.route({4, 0, 5}, {18, 0.5F, 5}, nullptr, agent);
        const auto is_it = [&](const uf_path_corner& corner) { return corner.link == link; };
        return route.complete && std::any_of(route.corners.begin(), route.corners.end(), is_it);
    };
    EXPECT_TRUE(takes(0, 5));
    EXPECT_OK(uf_navigator_set_link_enabled(site.navigator.get(), 5, false));
    EXPECT_FALSE(site.route({4, 0, 5}, {18, 0.5F, 5}).complete);
    EXPECT_TRUE(takes(1, UF_JUMP_LINK));
    EXPECT_GT(site.route({4, 0, 6}, {11, 0, 6}).length(), 7.5F);
}

// In half metres. A ledge 2 high begins at x = 39, just past a seam, and wide link 5 leads from it over a gap. Agent 1 can
// jump up on to it. The entry point is on the floor, and no way leads to a raft at z = 30.
TEST(Formats, TheNavmeshOfVersion3OpensWhole) {
    const std::vector<uint8_t> bytes = read_file(FORMATS / "navmesh-3.ufnav");
    uf::Navigator navigator;
    ASSERT_OK(navigator.load(bytes));
    uf_navmesh_link links[8];
    size_t count = 0;
    ASSERT_OK(navigator.get_links(1, links, count));
    ASSERT_EQ(count, 2U);
    EXPECT_TRUE(links[0].id == 5 && links[0].cost == 0.5F && links[0].start[1].z - links[0].start[0].z == 8);
    EXPECT_TRUE(links[1].id == UF_JUMP_LINK && std::abs(links[1].end[1].z - links[1].end[0].z) > 8);
    uf_navmesh_island islands[8];
    for (const uint32_t agent : {0U, 1U}) {
        ASSERT_OK(navigator.get_islands(agent, islands, count));
        EXPECT_EQ(count, agent + 1);
    }
    uf_path_corner corners[8];
    bool is_complete = false;
    ASSERT_OK(navigator.find_path_corners(1, {30, 0, 7}, {60, 2, 7}, corners, count, is_complete));
    EXPECT_TRUE(is_complete && count == 6 && corners[1].link == UF_JUMP_LINK && corners[3].link == 5);
    EXPECT_NEAR(corners[3].position.z, 7, 0.05);

    // Only a size that it holds can be added.
    auto jumper = defaults(uf_agent_options_init);
    jumper.max_jump_up = 2.5F;
    uint32_t agent = 0;
    EXPECT_FAILS(navigator.add_agent(agent, &jumper), UF_ERROR_INVALID_ARGUMENT, "geometry");
    jumper.swim_depth = 1;
    EXPECT_OK(navigator.add_agent(agent, &jumper));
}

TEST(Formats, TheNavmeshOfVersion2OpensWhole) {
    Site server;
    load(server, read_file(FORMATS / "navmesh-2.ufnav"));
    EXPECT_TRUE(server.stats().agents == 40 && server.stats().tiles == 4);
    EXPECT_TRUE(server.route({4, 0, 5}, {18, 0.5F, 5}, nullptr, 32).complete);
    EXPECT_FALSE(server.route({4, 0, 5}, {18, 0.5F, 5}, nullptr, 33).complete);
    expect_sample_paths(server);
}

TEST(Formats, TheNavmeshOfVersion1OpensWholeAndNoDamageToItDoes) {
    const std::vector<uint8_t> bytes = read_file(FORMATS / "navmesh-1.ufnav");
    Site server;
    load(server, bytes);
    EXPECT_EQ(server.stats().agents, 2U);
    EXPECT_EQ(server.stats().tiles, 4U);
    expect_sample_paths(server);
    uf::Navigator refused;
    for (size_t at = 0; at < bytes.size(); ++at) {
        std::vector<uint8_t> damaged = bytes;
        damaged[at] ^= 1U << (at % 8);
        EXPECT_FAILS(refused.load(damaged), UF_ERROR_PARSE, "saved navmesh");
        EXPECT_FAILS(refused.load({bytes.data(), at}), UF_ERROR_PARSE, "saved navmesh");
    }
}

}  // namespace
