// Our tiles in a stock Detour, and our paths beside those of a stock Recast bake.

#include "navigator_support.hpp"
#include "stock_navmesh.hpp"

namespace {

using namespace support;

// Hills with walls, pillars, a walled pen that no path enters, and a ramp to a deck over the ground.
void add_level(const Site& site) {
    site.add(0, hills(72));
    std::mt19937 engine(5);
    const auto uniform = [&](float high) { return static_cast<float>(engine() >> 8U) * 0x1p-24F * high; };
    for (uint64_t id = 1; id <= 40; ++id) {
        const float length = id % 2 == 0 ? 1 : 2 + uniform(8);
        site.add(id, box({0, -4, 0}, {length, 7, 0.8F}), swung(uniform(6.28F), {uniform(72), 0, 24 + uniform(48)}));
    }
    for (int side = 0; side < 4; ++side) {
        site.add(50 + side, box({-6, -4, 5.5F}, {6, 7, 6}), swung(static_cast<float>(side) * 1.5708F, {60, 0, 10}));
    }
    site.add(60, box({25, 6.6F, 5}, {45, 7, 15}));
    site.add(61, {{3, -1, 8, 3, -1, 12, 25, 7, 12, 25, 7, 8}, {0, 1, 2, 0, 2, 3}});
}

dtNavMeshParams detour_params(const Site& site) {
    uf_detour_params ours{};
    EXPECT_OK(uf_navigator_get_detour_params(site.navigator.get(), 0, &ours));
    dtNavMeshParams params{};
    static_assert(sizeof params == sizeof ours);
    std::memcpy(&params, &ours, sizeof params);
    return params;
}

void copy_changes(const Site& site, stock::Navmesh& navmesh) {
    for (const uf_tile_change& change : site.take_changes()) {
        const std::vector<uint8_t> bytes = site.bytes(change.tile);
        navmesh.replace(change.tile, bytes.data(), bytes.size());
    }
}

bool is_clear(const stock::Navmesh& navmesh, uf_vec3 start, uf_vec3 end) {
    dtNavMeshQuery query;
    dtPolyRef first = 0;
    const dtQueryFilter filter;
    dtRaycastHit hit{};
    return dtStatusSucceed(query.init(&navmesh.detour(), 64)) && navmesh.snap(start, &first) &&
           dtStatusSucceed(query.raycast(first, &start.x, &end.x, &filter, 0, &hit)) && hit.t > 1;
}

TEST(StockDetour, TakesTheTilesOfAShiftedWorld) {
    for (const uf_tile start : {uf_tile{0, 0}, uf_tile{104167, -50000}}) {
        const Site site;
        ASSERT_OK(uf_world_shift_origin(site.world.get(), start));
        site.add(1, floor_quad(1, 1, 37, 17));
        site.add(2, floor_quad(41, 1, 57, 17));
        ASSERT_OK(uf_navigator_add_link(site.navigator.get(), 1, {35, 0, 9}, {43, 0, 9}, nullptr));
        site.bake();
        EXPECT_EQ(site.take_changes().size(), 3U);
        ASSERT_OK(uf_world_shift_origin(site.world.get(), {start.x + 2, start.y - 1}));
        uf_origin origin{};
        ASSERT_OK(uf_world_get_origin(site.world.get(), &origin));
        EXPECT_EQ(origin.position[0], (start.x + 2) * static_cast<double>(TILE_WIDTH));
        stock::Navmesh navmesh(detour_params(site));
        for (const uf_tile_change& change : site.take_changes()) {
            const std::vector<uint8_t> bytes = site.bytes(change.tile);
            navmesh.replace({change.tile.x - origin.tile.x, change.tile.y - origin.tile.y}, bytes.data(), bytes.size());
        }
        const stock::Path path = navmesh.find_path({5 - 2 * TILE_WIDTH, 0, 9 + TILE_WIDTH}, {50 - 2 * TILE_WIDTH, 0, 9 + TILE_WIDTH});
        EXPECT_TRUE(path.complete);
        EXPECT_NEAR(path.length(), 45, 0.01);

        uf_tile_mesh* mesh = nullptr;
        uf_tile seen{};
        ASSERT_OK(uf_world_get_tile_mesh(site.world.get(), start, &mesh));
        EXPECT_OK(uf_tile_mesh_get_origin(mesh, &seen));
        uf_tile_mesh_release(mesh);
        EXPECT_TRUE(seen.x == origin.tile.x && seen.y == origin.tile.y);
    }
}

// As the manual tells a host with its own Recast to.
TEST(StockDetour, JoinsMovedTilesToThoseBakedAfterAShift) {
    const Site site;
    site.add(1, floor_quad(1, 1, 37, 17));
    stock::Navmesh before(detour_params(site));
    stock::ChangedTiles(site.world.get()).bake_into(before, -1);
    const uf_tile origin{-3, 2};
    const float offset[] = {3 * TILE_WIDTH, 0, -2 * TILE_WIDTH};
    ASSERT_OK(uf_world_shift_origin(site.world.get(), origin));
    EXPECT_EQ(stock::ChangedTiles(site.world.get()).count(), 0U);

    const dtMeshTile& kept = *before.detour().getTileAt(0, 0, 0);
    const auto move = [&](float* points, int count) {
        for (int at = 0; at < 3 * count; ++at) points[at] += offset[at % 3];
    };
    kept.header->x -= origin.x;
    kept.header->y -= origin.y;
    move(kept.header->bmin, 1);
    move(kept.header->bmax, 1);
    move(kept.verts, kept.header->vertCount);
    move(kept.detailVerts, kept.header->detailVertCount);
    stock::Navmesh after(detour_params(site));
    after.replace({3, -2}, kept.data, static_cast<size_t>(kept.dataSize));

    uf_tile_mesh* mesh = nullptr;
    uf_tile_mesh_data data{};
    ASSERT_OK(uf_world_get_tile_mesh(site.world.get(), {1, 0}, &mesh));
    EXPECT_OK(uf_tile_mesh_get_data(mesh, &data));
    after.bake({1 - origin.x, -origin.y}, data, -1);
    uf_tile_mesh_release(mesh);
    EXPECT_TRUE(is_clear(after, {5 + offset[0], 0, 9 + offset[2]}, {33 + offset[0], 0, 9 + offset[2]}));
}

TEST(StockDetour, GetsTheLinksThatItCanJoinWithNoBake) {
    const Site site;
    site.add(1, floor_quad(1, 1, 17, 17));
    site.add(2, floor_quad(21, 1, 37, 17));
    site.add(3, floor_quad(41, 1, 57, 17));
    site.bake();
    stock::Navmesh navmesh(detour_params(site));
    copy_changes(site, navmesh);
    const TileBytes unlinked = site.all_bytes();
    const uint64_t jobs = site.stats().finished_jobs;
    const auto joined = [&](float x) {
        copy_changes(site, navmesh);
        return navmesh.find_path({9, 0, 9}, {x, 0, 9}).complete;
    };
    uf_navigator* navigator = site.navigator.get();
    ASSERT_OK(uf_navigator_add_link(navigator, 1, {15, 0, 9}, {45, 0, 9}, nullptr));
    EXPECT_TRUE(site.take_changes().empty() && site.all_bytes() == unlinked);
    ASSERT_OK(uf_navigator_add_link(navigator, 2, {23, 0, 9}, {15, 0, 9}, nullptr));
    EXPECT_TRUE(joined(30));
    const dtOffMeshConnection& stored = navmesh.detour().getTileAt(1, 0, 0)->offMeshCons[0];
    EXPECT_TRUE(stored.userId == 2 && stored.side == 4 && stored.flags == DT_OFFMESH_CON_BIDIR);
    ASSERT_OK(uf_navigator_set_link_enabled(navigator, 2, false));
    EXPECT_FALSE(joined(30));
    ASSERT_OK(uf_navigator_set_link_enabled(navigator, 2, true));
    EXPECT_TRUE(joined(30));
    ASSERT_OK(uf_navigator_remove_link(navigator, 2));
    EXPECT_FALSE(joined(30));
    site.bake();
    EXPECT_TRUE(site.all_bytes() == unlinked && site.stats().finished_jobs == jobs);
}

TEST(StockDetour, FollowsTheChangeListAcrossSeamsDoorsAndLinks) {
    // Far out, a seam holds only if both tiles round it the same way.
    for (const float far : {0.0F, -10000 * TILE_WIDTH}) {
        const Site site;
        const uf_vec3 west{WEST_ROOM.x + far, 0, WEST_ROOM.z + far};
        const uf_vec3 east{EAST_ROOM.x + far, 0, EAST_ROOM.z + far};
        stock::Navmesh navmesh(detour_params(site));
        const auto joined = [&] {
            site.bake();
            copy_changes(site, navmesh);
            const stock::Path path = navmesh.find_path(west, east);
            EXPECT_EQ(path.complete, site.route(west, east).complete);
            EXPECT_NEAR(path.length(), site.route(west, east).length(), path.complete ? 2 : 100);
            return path.complete;
        };
        site.add_rooms(translation(far, 0, far));
        EXPECT_TRUE(joined());
        site.add(4, door_shape(), translation(19 + far, 0, 8 + far), true);
        EXPECT_FALSE(joined());
        ASSERT_OK(
            uf_navigator_add_link(site.navigator.get(), 7, {17 + far, 0, 25 + far}, {21 + far, 0, 25 + far}, nullptr));
        EXPECT_TRUE(joined());
    }
}

TEST(StockDetour, PathsAgreeWithAStockBakeAndWithOurTilesInIt) {
    const Site site;
    add_level(site);
    stock::Navmesh baked;
    stock::ChangedTiles(site.world.get()).bake_into(baked, -10);
    site.bake();
    const stock::Agreement with_stock = stock::compare(baked, site.navigator.get(), 1000);
    EXPECT_GE(with_stock.reachability, 0.99);
    EXPECT_TRUE(with_stock.length_bias < 0 && with_stock.length_difference < 0.04) << with_stock.length_bias;
    EXPECT_TRUE(with_stock.joined_pairs > 500 && with_stock.joined_pairs < 990) << with_stock.joined_pairs;

    stock::Navmesh copied(detour_params(site));
    copy_changes(site, copied);
    const stock::Agreement with_copy = stock::compare(copied, site.navigator.get(), 1000);
    EXPECT_GE(with_copy.reachability, 0.999);
    EXPECT_TRUE(with_copy.length_bias < 0 && with_copy.length_difference < 0.04) << with_copy.length_bias;
}

// The limit and the remedy that docs/limits.md states. Our own queries do not share the limit.
TEST(StockDetour, AnEdgeJoinsFourPolygonsOfTheNextTileAndSmallerTilesNeedNoMore) {
    for (const uint32_t tile_size : {64, 32}) {
        auto options = defaults(uf_world_options_init);
        options.tile_size = tile_size;
        const Site site(nullptr, &options);
        site.add(8, floor_quad(-10, -10, TILE_WIDTH, 30));
        for (int strip = 0; strip < 8; ++strip) {
            site.add(strip, floor_quad(TILE_WIDTH, 0, 30, 2.4F), translation(0, 0, static_cast<float>(strip) * 2.4F),
                     false, static_cast<uint8_t>(1 + strip % 2));
        }
        site.bake();
        stock::Navmesh navmesh(detour_params(site));
        copy_changes(site, navmesh);
        int open = 0;
        for (int strip = 0; strip < 8; ++strip) {
            const float z = 1.2F + static_cast<float>(strip) * 2.4F;
            uf_navmesh_hit hit{};
            ASSERT_OK(uf_navigator_raycast(site.navigator.get(), 0, {17, 0, z}, {22, 0, z}, nullptr, &hit));
            EXPECT_FALSE(hit.blocked);
            open += is_clear(navmesh, {17, 0, z}, {22, 0, z}) ? 1 : 0;
        }
        EXPECT_EQ(open, tile_size == 64 ? 4 : 8);
    }
}

TEST(StockDetour, WideRefsChangeOnlyTheLinkArray) {
    auto options = defaults(uf_navigator_options_init);
    options.poly_ref_bits = 64;
    const Site narrow;
    const Site wide(&options);
    for (const Site* site : {&narrow, &wide}) {
        site->add(1, hills(19));
        site->bake();
    }
    std::vector<uint8_t> expected = narrow.bytes({0, 0});
    dtMeshHeader header{};
    ASSERT_GT(expected.size(), sizeof header);
    std::memcpy(&header, expected.data(), sizeof header);
    const auto links =
        static_cast<int>(sizeof header + header.vertCount * sizeof(float[3]) + header.polyCount * sizeof(dtPoly));
    expected.insert(expected.begin() + links, header.maxLinkCount * (sizeof(uint64_t) - sizeof(dtPolyRef)), 0);
    EXPECT_TRUE(wide.bytes({0, 0}) == expected);
    EXPECT_EQ(detour_params(wide).maxPolys, 1 << 20);
    EXPECT_EQ(detour_params(narrow).maxTiles * detour_params(narrow).maxPolys, 1 << 22);
}

TEST(StockDetour, AWorldWithNoFocusOutgrowsNeitherNavmesh) {
    auto options = defaults(uf_world_options_init);
    options.tile_size = 8;
    options.max_tiles = 1;
    const Site site(nullptr, &options);
    site.add(1, floor_quad(0, 0, 120, 120));
    site.bake();
    ASSERT_EQ(site.stats().tiles, 2500U);
    stock::Navmesh navmesh(detour_params(site));
    copy_changes(site, navmesh);
    EXPECT_TRUE(navmesh.find_path({2, 0, 2}, {118, 0, 118}).complete);
    EXPECT_TRUE(site.route({2, 0, 2}, {118, 0, 118}).complete);
}

}  // namespace
