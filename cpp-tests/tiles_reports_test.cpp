// The report loop: first with scripted reports, then with a host that bakes on stock Recast.
#include <Recast.h>

#include <cmath>

#include "tile_host.hpp"

namespace {

using namespace support;

constexpr TileKey home{0, 0};
constexpr uf_version never_built{0, 0};

// A crate that swings along x in tile (0, 0), over a floor.
class Swing : public testing::Test {
protected:
    Swing() {
        host.add(1, floor_quad(3, 3, 13, 13));
        host.add(2, crate(), translation(6, 0, 8));
        host.take();
    }

    bool changes_at(float x) const {
        host.move(2, translation(x, 0, 8));
        return host.take().count(home) == 1;
    }

    void report(uf_version navmesh) const { host.report(home, host.fetch().data.version, navmesh); }

    // Shows that x from 6 to 10 leaves the navmesh alone.
    void prove(uf_version navmesh = {1, 1}) const {
        report(navmesh);
        EXPECT_TRUE(changes_at(10));
        report(navmesh);
    }

    // The crate's first vertex follows the floor's four.
    float shown_x() const { return host.fetch().positions().at(12) + 1; }

    TileHost host;
};

TEST_F(Swing, NothingIsHeldBackWithoutAReportOfANewerMesh) {
    report({1, 1});
    const uf_version first = host.fetch().data.version;
    EXPECT_TRUE(changes_at(10));
    const uf_version second = host.fetch().data.version;
    host.report(home, first, {1, 1});
    EXPECT_TRUE(changes_at(6)) << "A, B, A before B is reported";
    EXPECT_EQ(shown_x(), 6);
    EXPECT_TRUE(changes_at(11));
    host.report(home, second, {1, 1});
    EXPECT_TRUE(changes_at(8)) << "the reported mesh is older than the pose at 11";
}

TEST_F(Swing, PosesInsideAProvenBoxAreHeldBackButQueriesSeeThem) {
    prove();
    const auto version = host.fetch().version();
    for (int frame = 0; frame < 20; ++frame) EXPECT_FALSE(changes_at(frame % 2 == 0 ? 8 : 6));
    EXPECT_EQ(host.fetch().version(), version);
    EXPECT_EQ(shown_x(), 10);
    EXPECT_FLOAT_EQ(host.top_at(6, 8), 2);
    EXPECT_EQ(host.stats().moves_held_back, 20U);
    EXPECT_TRUE(changes_at(10.5F));
    EXPECT_EQ(shown_x(), 10.5F);
}

TEST_F(Swing, LeavingTheTileIsAChange) {
    prove();
    EXPECT_TRUE(changes_at(100));
}

TEST_F(Swing, AnAreaChangeIsNeverHeldBack) {
    prove();
    EXPECT_FALSE(changes_at(7));
    ASSERT_OK(uf_world_set_object_area(host.world(), 2, 0));
    EXPECT_EQ(host.take().size(), 1U);
    EXPECT_EQ(shown_x(), 7);
}

TEST_F(Swing, AChangedNavmeshReleasesThePoseAndStartsTheBoxAgain) {
    prove();
    EXPECT_FALSE(changes_at(7));
    report({1, 2});
    EXPECT_EQ(host.take().size(), 1U);
    EXPECT_EQ(shown_x(), 7);
    report({1, 2});
    EXPECT_TRUE(changes_at(8));
}

TEST_F(Swing, ZeroProvesABoxAndAnyRealVersionOverridesIt) {
    prove(never_built);
    EXPECT_FALSE(changes_at(7));
    report({1, 1});
    EXPECT_EQ(host.take().size(), 1U);
    EXPECT_TRUE(changes_at(8));
    report(never_built);
    EXPECT_TRUE(changes_at(7.5F)) << "zero after a real version proves nothing";
}

TEST_F(Swing, OlderAndForeignReportsAreIgnored) {
    const uf_version old = host.fetch().data.version;
    prove({1, 5});
    EXPECT_FALSE(changes_at(7));
    const uf_version now = host.fetch().data.version;
    host.report(home, old, {1, 6});
    host.report(home, now, {1, 4});
    host.report(home, now, never_built);
    host.report(home, {now.generation + 1, now.revision}, {1, 6});
    EXPECT_FALSE(changes_at(8));
}

TEST_F(Swing, AHeldPoseSettlesOnceAfterItsRestOrOnRequest) {
    prove();
    std::vector<size_t> counts;
    host.move(2, translation(7, 0, 8));
    for (int drain = 0; drain < 13; ++drain) {
        counts.push_back(host.take().size());
        host.move(2, translation(7, 0, 8));
    }
    EXPECT_EQ(counts, (std::vector<size_t>{0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0}));
    EXPECT_EQ(shown_x(), 7);
    EXPECT_FALSE(changes_at(9));
    EXPECT_EQ(host.stats().poses_held, 1U);
    ASSERT_OK(uf_world_settle(host.world()));
    EXPECT_EQ(host.take().size(), 1U);
    EXPECT_EQ(shown_x(), 9);
}

TEST_F(Swing, MovementBeyondTheBorderLeavesTheTileAlone) {
    const auto stretch = [&](float length) {
        host.move(3, {{length, 0, 0, 10, 0, 1, 0, 0, 0, 0, 1, 0}});
        return host.take();
    };
    host.add(3, box({0, 5, 7}, {1, 6, 9}), translation(10, 0, 0));
    for (const float length : {20.0F, 30.0F}) {
        stretch(length);
        report({1, 1});
    }
    const Changes changes = stretch(60);
    EXPECT_EQ(changes.count(home), 0U);
    EXPECT_EQ(changes.count({4, 0}), 1U);
}

TEST(Oscillation, StopsOnATileEdgeWithOneTileNeverBakedAndAScale) {
    auto options = round_tiles();
    options.recast_scale = 0.1F;
    options.settle_after = 30;
    const TileHost host(options);
    host.add(1, floor_quad(30, 30, 130, 130));
    host.add(2, box({-5, 50, -5}, {5, 60, 5}), translation(160, 0, 80));
    for (int frame = 0; frame < 200; ++frame) {
        // Each swing leaves each tile altogether, and empties the one without a floor.
        host.move(2, translation(160 + 50 * std::sin(static_cast<float>(frame % 20) * 0.31416F), 0, 80));
        const Changes changes = host.take();
        EXPECT_TRUE(frame < 40 || changes.empty()) << "frame " << frame;
        for (const auto& [tile, kind] : changes) {
            if (kind == UF_TILE_REMOVED) continue;
            host.report(tile, host.fetch(tile).data.version, tile == home ? uf_version{1, 1} : never_built);
        }
    }
    EXPECT_GT(host.stats().moves_held_back, 100U);
}

// The vertices and polygons of a stock bake, in cells.
std::vector<unsigned short> bake(const uf_tile_mesh_data& data) {
    constexpr int cells = 64 + 2 * 8;
    constexpr int height = 10;
    constexpr int climb = 4;
    const auto vertex_count = static_cast<int>(data.vertex_count);
    const auto triangle_count = static_cast<int>(data.triangle_count);
    rcContext context(false);
    std::vector<unsigned char> areas(data.areas, data.areas + data.triangle_count);
    const Owned<rcHeightfield, rcFreeHeightField> solid(rcAllocHeightfield());
    const Owned<rcCompactHeightfield, rcFreeCompactHeightfield> open(rcAllocCompactHeightfield());
    const Owned<rcContourSet, rcFreeContourSet> contours(rcAllocContourSet());
    const Owned<rcPolyMesh, rcFreePolyMesh> polygons(rcAllocPolyMesh());
    rcClearUnwalkableTriangles(&context, 45, data.positions, vertex_count, data.indices, triangle_count, areas.data());
    EXPECT_TRUE(rcCreateHeightfield(&context, *solid, cells, cells, data.bounds_min, data.bounds_max, 0.25F, 0.2F));
    EXPECT_TRUE(rcRasterizeTriangles(&context, data.positions, vertex_count, data.indices, areas.data(), triangle_count,
                                     *solid, climb));
    rcFilterLedgeSpans(&context, height, climb, *solid);
    rcFilterWalkableLowHeightSpans(&context, height, *solid);
    EXPECT_TRUE(rcBuildCompactHeightfield(&context, height, climb, *solid, *open) &&
                rcErodeWalkableArea(&context, 2, *open) && rcBuildDistanceField(&context, *open) &&
                rcBuildRegions(&context, *open, 8, 64, 400) && rcBuildContours(&context, *open, 1.3F, 0, *contours) &&
                rcBuildPolyMesh(&context, *contours, 6, *polygons));
    std::vector<unsigned short> baked(polygons->verts, polygons->verts + ptrdiff_t{3} * polygons->nverts);
    baked.insert(baked.end(), polygons->polys, polygons->polys + ptrdiff_t{12} * polygons->npolys);
    return baked;
}

struct BakingHost : TileHost {
    std::map<TileKey, std::vector<unsigned short>> navmesh;
    std::map<TileKey, uint64_t> revisions;

    // Returns the number of bakes.
    int frame() {
        int bakes = 0;
        for (const auto& [tile, kind] : take()) {
            if (kind == UF_TILE_REMOVED) {
                navmesh.erase(tile);
                continue;
            }
            const TileSnapshot mesh = fetch(tile);
            const auto baked = bake(mesh.data);
            if (std::exchange(navmesh[tile], baked) != baked) ++revisions[tile];
            report(tile, mesh.data.version, {1, revisions[tile]});
            ++bakes;
        }
        return bakes;
    }
};

TEST(StockRecast, AFanStopsCausingBakesWhileADoorStillDoes) {
    const auto fan_at = [](int frame) {
        const float angle = static_cast<float>(frame % 12) * 0.5236F;
        return uf_transform{
            {std::cos(angle), 0, std::sin(angle), 16, 0, 1, 0, 5, -std::sin(angle), 0, std::cos(angle), 8}};
    };
    const auto furnish = [&](BakingHost& host, int frame, float door_z) {
        host.add(1, floor_quad(3, 3, 29, 13));
        host.add(2, box({-1.5F, 0, -0.1F}, {1.5F, 0.1F, 0.1F}), fan_at(frame));
        host.add(3, box({-0.2F, 0, -2}, {0.2F, 3, 2}), translation(8, 0, door_z));
        EXPECT_EQ(host.frame(), 2);
    };
    BakingHost host;
    furnish(host, 0, 5);
    const auto open = host.navmesh;
    for (int frame = 1; frame < 60; ++frame) {
        host.move(2, fan_at(frame));
        const int bakes = host.frame();
        EXPECT_TRUE(frame < 12 || bakes == 0) << "frame " << frame;
    }
    for (const float door_z : {8.0F, 5.0F, 8.0F}) {
        host.move(3, translation(8, 0, door_z));
        EXPECT_EQ(host.frame(), 1);
        EXPECT_EQ(host.navmesh == open, door_z == 5);
    }
    BakingHost fresh;
    furnish(fresh, 59, 8);
    EXPECT_EQ(host.navmesh, fresh.navmesh);
    for (const uint64_t id : {1, 2, 3}) ASSERT_OK(uf_world_remove_object(host.world(), id));
    host.frame();
    EXPECT_TRUE(host.navmesh.empty());
}

TEST(StockRecast, MirroredAndHugeFloorsBakeLikeAPlainOne) {
    const auto bake_floor = [](float half, float mirror) {
        const TileHost host;
        host.add(1, floor_quad(-half, -half, half, half), {{mirror, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}});
        return bake(host.fetch({1, 1}).data);
    };
    const auto plain = bake_floor(50, 1);
    EXPECT_EQ(plain.size(), 4 * 3 + 12U) << "one square";
    EXPECT_EQ(bake_floor(50, -1), plain);
    EXPECT_EQ(bake_floor(1e9F, 1), plain);
    EXPECT_EQ(bake_floor(1e9F, -1), plain);
}

}  // namespace
