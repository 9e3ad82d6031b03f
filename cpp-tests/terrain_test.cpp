// Heightfields and their edits, as a host sees them. The Rust tests compare them with their triangles.
#include <underfoot.hpp>

#include <cmath>

#include "support.hpp"

namespace {

constexpr uf_status INVALID = UF_ERROR_INVALID_ARGUMENT;

template <class Target>
uf_hit ground_at(const Target& target, float x, float z) {
    uf_hit hit{};
    EXPECT_OK(target.clamp(uf_vec3{x, 0, z}, 1000, 1000, hit));
    return hit;
}

uf_memory_stats memory() {
    uf_memory_stats stats{};
    EXPECT_OK(uf_get_memory_stats(&stats, sizeof stats));
    return stats;
}

TEST(Terrain, EachDiagonalCutsItsCellsItsOwnWay) {
    // The middle sample of the first row is raised, so only a diagonal through it lifts a cell's centre.
    const float heights[] = {0, 2, 0, 0, 0, 0};
    const std::tuple<uint32_t, float, float> cases[] = {{UF_DIAGONAL_MAIN, 0, 1},
                                                        {UF_DIAGONAL_ANTI, 1, 0},
                                                        {UF_DIAGONAL_ALTERNATING_MAIN, 0, 0},
                                                        {UF_DIAGONAL_ALTERNATING_ANTI, 1, 1}};
    auto options = uf::defaults<uf_mesh_options>();
    uf::Mesh terrain;
    for (const auto& [diagonal, first, second] : cases) {
        options.diagonal = diagonal;
        ASSERT_OK(terrain.create_heightfield(heights, 3, 2, 1, 1, &options));
        EXPECT_EQ(ground_at(terrain, 0.5F, 0.5F).position.y, first);
        EXPECT_EQ(ground_at(terrain, 1.5F, 0.5F).position.y, second);
        EXPECT_EQ(ground_at(terrain, 1.1F, 0.5F).triangle, 2U);
    }
    options.diagonal = 4;
    EXPECT_FAILS(terrain.create_heightfield(heights, 3, 2, 1, 1, &options), INVALID, "diagonal is 4");
}

// The ground is the plane y = x / 2 + z / 4, from 0 to 8 both ways. One position is beside it, one too high, and one bad.
template <class Target>
void check_heights(const Target& target) {
    std::vector<uf_vec3> positions(100);
    std::vector<float> expected(positions.size());
    for (size_t at = 0; at < positions.size(); ++at) {
        const auto step = static_cast<float>(at);
        positions[at] = {step / 16, 3, 7 - step / 32};
        expected[at] = positions[at].x / 2 + positions[at].z / 4;
    }
    positions[3].x = -1;
    positions[70].y = 50;
    positions[75].y = NAN;
    expected[3] = expected[70] = expected[75] = -INFINITY;
    std::vector<float> heights(positions.size());
    EXPECT_FAILS(target.clamp_heights(positions, 2, 3, heights), INVALID, "position 75");
    EXPECT_EQ(heights, expected);
    for (size_t at = 0; at < positions.size(); ++at) {
        EXPECT_EQ(target.clamp_heights(positions[at], 2, 3, heights[0]), at == 75 ? INVALID : UF_OK);
        EXPECT_EQ(heights[0], expected[at]) << at;
    }
    EXPECT_FAILS(target.clamp_heights(uf_vec3{1.5F, 2e10F, 1.25F}, 2, INFINITY, heights[0]), UF_ERROR_LIMIT, "position 0");
    EXPECT_FAILS(target.clamp_heights(positions[1], -1, 3, heights[0]), INVALID, "negative");
    EXPECT_EQ(heights[0], -INFINITY);
}

TEST(Terrain, HeightsAloneAreThoseOfTheGroundOrMinusInfinity) {
    const float heights[] = {0, 2, 4, 1, 3, 5, 2, 4, 6};
    const float corners[] = {0, 0, 0, 0, 2, 8, 8, 6, 8, 8, 4, 0};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    uf::Mesh meshes[2];
    ASSERT_OK(meshes[0].create_heightfield(heights, 3, 3, 4, 4));
    ASSERT_OK(meshes[1].create(corners, 4, 0, indices));
    for (const uf::Mesh& mesh : meshes) {
        uf::World world;
        ASSERT_OK(world.create());
        ASSERT_OK(world.add_object(1, mesh, uf::translation(0, 0, 0)));
        check_heights(mesh);
        check_heights(world);
    }
}

TEST(Terrain, SixteenBitSamplesAreScaledAndOffset) {
    const uint16_t samples[] = {0, 65535, 100, 40000};
    uf::Mesh terrain;
    ASSERT_OK(terrain.create_heightfield_u16(samples, 2, 2, 3, 5, 1.0F / 128, -256));
    EXPECT_EQ(ground_at(terrain, 3, 0).position.y, 255.9921875F);
    EXPECT_EQ(ground_at(terrain, 0, 5).position.y, -255.21875F);
    EXPECT_FAILS(terrain.create_heightfield_u16(samples, 2, 2, 1, 1, NAN, 0), INVALID, "height_scale");
    EXPECT_FAILS(terrain.create_heightfield_u16(samples, 2, 2, 1, 1, 1e6F, 0), UF_ERROR_LIMIT, "height 1:");
}

TEST(Terrain, BadEditsAreRefusedByCauseAndChangeNothing) {
    uf::Mesh terrain;
    uf::Mesh box;
    uf::World world;
    ASSERT_OK(terrain.create_heightfield(std::vector<float>(20, 1), 5, 4, 1, 1));
    ASSERT_OK(box.create_box({1, 1, 1}));
    const float heights[] = {0, 0, NAN, 0};
    const bool holes[] = {true, true};
    EXPECT_FAILS(terrain.with_heights(terrain, {4, 0, 2, 1}, heights), INVALID, "out of range for a heightfield of 5 x 4");
    EXPECT_FAILS(terrain.with_heights(terrain, {UINT32_MAX, 0, 2, 1}, heights), INVALID, "out of range");
    EXPECT_FAILS(terrain.with_heights(terrain, {0, 0, 2, 2}, heights), INVALID, "height 2: it is not finite");
    EXPECT_FAILS(terrain.with_heights(terrain, {0, 0, 3, 2}, heights), INVALID, "heights is NULL");
    EXPECT_FAILS(terrain.with_holes(terrain, {0, 2, 1, 2}, holes), INVALID, "4 x 3 cells");
    EXPECT_FAILS(terrain.with_holes(box, {0, 0, 1, 1}, holes), INVALID, "not a heightfield");
    EXPECT_OK(terrain.with_heights(terrain, {5, 4, 0, 0}, {}));
    EXPECT_EQ(ground_at(terrain, 0.25F, 0.5F).position.y, 1);

    auto sea = uf::defaults<uf_water_options>();
    sea.unbounded = true;
    ASSERT_OK(world.create());
    ASSERT_OK(uf_world_add_water(world.get(), 1, &sea));
    EXPECT_FAILS(world.set_object_mesh(1, terrain), INVALID, "is water");
    EXPECT_FAILS(world.set_object_mesh(2, terrain), UF_ERROR_NOT_FOUND, "object 2");
}

TEST(Terrain, ASwapKeepsTheObjectsPoseLayersAndArea) {
    uf::Mesh terrain;
    uf::World world;
    uf::EditBatch batch;
    auto options = uf::defaults<uf_object_options>();
    options.layers = 4;
    options.area = 9;
    ASSERT_OK(terrain.create_heightfield(std::vector<float>(25, 1), 5, 5, 1, 1));
    ASSERT_OK(world.create());
    ASSERT_OK(world.add_object(7, terrain, uf::translation(10, 2, 0), &options));
    ASSERT_OK(terrain.with_holes(terrain, {1, 1, 1, 1}, true));
    ASSERT_OK(terrain.with_heights(terrain, {3, 3, 1, 1}, 50.0F));
    ASSERT_OK(batch.create());
    ASSERT_OK(batch.set_object_mesh(7, terrain));
    EXPECT_EQ(ground_at(world, 11.25F, 1.5F).position.y, 3);
    ASSERT_OK(world.apply_edits(batch));
    EXPECT_EQ(ground_at(world, 11.25F, 1.5F).triangle, UF_NO_HIT);

    auto query = uf::defaults<uf_query_options>();
    query.layer_mask = 4;
    uf_hit peak{};
    uint8_t area = 0;
    ASSERT_OK(world.clamp(uf_vec3{13, 52, 3}, 1, 1, peak, &query));
    ASSERT_OK(world.get_hit_areas(peak, area));
    EXPECT_EQ(std::tuple(peak.object, peak.position.y, area), std::tuple(uint64_t{7}, 52.0F, uint8_t{9}));
}

TEST(Terrain, TheLargestBuildsAndAnswersInUnderAGigabyteAndItsEditsShareIt) {
    constexpr size_t side = 8193;
    uf::Mesh terrain;
    {
        std::vector<uint16_t> samples(side * side);
        for (size_t at = 0; at < samples.size(); ++at) samples[at] = static_cast<uint16_t>(at % side + at / side);
        ASSERT_OK(terrain.create_heightfield_u16(samples, side, side, 1, 1, 1.0F / 32, 0));
    }
    const uint64_t held = memory().bytes;
    uf::Mesh edited;
    uf::World world;
    uf::TileMesh tile;
    ASSERT_OK(edited.with_heights(terrain, {8000, 8000, 9, 9}, std::vector<float>(81, -5)));
    EXPECT_LT(memory().bytes - held, 1U << 20U);
    ASSERT_OK(world.create());
    ASSERT_OK(world.add_object(1, edited, uf::translation(0, 0, 0)));
    EXPECT_EQ(ground_at(world, 8004.5F, 8004.25F).position.y, -5);
    EXPECT_EQ(ground_at(terrain, 8191.75F, 8191.25F).triangle, 2U * 8192 * 8192 - 1);

    // The slope rises 1 in 32 along x, so a level ray at height 256 meets it where x + z is 8192.
    uf_hit hit{};
    ASSERT_OK(world.raycast(uf_ray{{0, 256, 100.5F}, {1, 0, 0}, INFINITY}, hit));
    EXPECT_EQ(hit.distance, 8091.5F);
    ASSERT_OK(world.get_tile_mesh({400, 400}, tile));
    EXPECT_TRUE(tile);
    EXPECT_LT(memory().peak_bytes, 6 * side * side);
}

}  // namespace
