// Which tiles change, and what they hold: edits, focus, content and threads.
#include <atomic>
#include <cmath>
#include <thread>

#include "tile_host.hpp"

namespace {

using namespace support;

constexpr uint32_t added = UF_TILE_ADDED;
constexpr uint32_t updated = UF_TILE_UPDATED;
constexpr uint32_t removed = UF_TILE_REMOVED;

Changes block(TileKey min, TileKey max, uint32_t kind, Changes changes = {}) {
    for (int32_t x = min.first; x <= max.first; ++x) {
        for (int32_t y = min.second; y <= max.second; ++y) changes[{x, y}] = kind;
    }
    return changes;
}

// Positive for a closed mesh that faces outwards.
double volume(const float* positions, const uint32_t* indices, size_t triangle_count) {
    double sum = 0;
    for (size_t corner = 0; corner < 3 * triangle_count; corner += 3) {
        const float* a = positions + size_t{3} * indices[corner];
        const float* b = positions + size_t{3} * indices[corner + 1];
        const float* c = positions + size_t{3} * indices[corner + 2];
        sum += a[0] * (b[1] * c[2] - b[2] * c[1]) + a[1] * (b[2] * c[0] - b[0] * c[2]) +
               a[2] * (b[0] * c[1] - b[1] * c[0]);
    }
    return sum / 6;
}

TEST(Tiles, AddUpdateAndRemoveEachMarkTheirTiles) {
    const TileHost host;
    host.add(1, crate(), translation(8, 0, 8));
    EXPECT_EQ(host.take(), (Changes{{{0, 0}, added}}));
    const TileSnapshot first = host.fetch();
    EXPECT_EQ(first.areas(), std::vector<uint8_t>(12, 63));
    EXPECT_EQ(std::vector<float>(first.data.bounds_min, first.data.bounds_min + 3), (std::vector<float>{-2, 0, -2}));
    EXPECT_EQ(std::vector<float>(first.data.bounds_max, first.data.bounds_max + 3), (std::vector<float>{18, 2, 18}));

    host.move(1, translation(8, 0, 8));
    EXPECT_EQ(host.take(), Changes{});
    EXPECT_EQ(host.fetch().data.positions, first.data.positions);
    EXPECT_EQ(host.stats().cache_hits, 1U);

    host.move(1, translation(9, 0, 8));
    EXPECT_EQ(host.take(), (Changes{{{0, 0}, updated}}));
    EXPECT_GT(host.fetch().version(), first.version());
    EXPECT_EQ(first.data.positions[0], 7) << "a snapshot outlives edits";

    host.move(1, translation(-40, 0, 8));
    EXPECT_EQ(host.take(), (Changes{{{0, 0}, removed}, {{-3, 0}, added}}));
    ASSERT_OK(uf_world_remove_object(host.world(), 1));
    EXPECT_EQ(host.take(), (Changes{{{-3, 0}, removed}}));
    EXPECT_EQ(host.fetch({-3, 0}).handle, nullptr);
    EXPECT_EQ(host.stats().cached_tiles, 0U);
}

TEST(Tiles, AnObjectChangesEveryTileWhoseBorderItReaches) {
    const TileHost host;
    host.add(1, crate(), translation(12.99F, 0, 8));
    EXPECT_EQ(host.take(), (Changes{{{0, 0}, added}}));
    host.move(1, translation(13, 0, 8));
    EXPECT_EQ(host.take(), (Changes{{{0, 0}, updated}, {{1, 0}, added}}));
    host.move(1, translation(16, 0, 8));
    EXPECT_EQ(host.take(), block({0, 0}, {1, 0}, updated));
    EXPECT_EQ(host.fetch({0, 0}).positions(), host.fetch({1, 0}).positions());
    host.move(1, translation(19, 0, 8));
    EXPECT_EQ(host.take(), block({0, 0}, {1, 0}, updated));
    host.move(1, translation(19.01F, 0, 8));
    EXPECT_EQ(host.take(), (Changes{{{0, 0}, removed}, {{1, 0}, updated}}));
}

TEST(Tiles, AHundredObjectsInOneFrameAreAllApplied) {
    const TileHost host;
    for (int index = 0; index < 100; ++index) {
        const int row = index / 10;
        host.add(index, crate(),
                 translation(static_cast<float>(index % 10 * 16 + 8), 0, static_cast<float>(row * 16 + 8)));
    }
    EXPECT_EQ(host.take(), block({0, 0}, {9, 9}, added));
}

TEST(Tiles, BadEditsAreNamedAndChangeNothing) {
    const TileHost host;
    host.add(7, crate(), translation(8, 0, 8));
    host.take();
    const uf_transform there = translation(40, 0, 0);
    const uf_transform flat{};
    const uf_transform lost = translation(NAN, 0, 0);
    EXPECT_FAILS(uf_world_add_object(host.world(), 7, make_mesh(crate()).get(), &there, nullptr),
                 UF_ERROR_ALREADY_EXISTS, "7");
    EXPECT_FAILS(uf_world_update_object(host.world(), 8, &there), UF_ERROR_NOT_FOUND, "8");
    EXPECT_FAILS(uf_world_update_object(host.world(), 7, &flat), UF_ERROR_INVALID_ARGUMENT, "singular");
    EXPECT_FAILS(uf_world_update_object(host.world(), 7, &lost), UF_ERROR_INVALID_ARGUMENT, "finite");
    EXPECT_FAILS(uf_world_set_object_area(host.world(), 7, 64), UF_ERROR_INVALID_ARGUMENT, "area");
    EXPECT_FAILS(uf_world_set_focus(host.world(), {0, NAN, 0}), UF_ERROR_INVALID_ARGUMENT, "focus");
    EXPECT_FAILS(uf_world_add_water(host.world(), 9, nullptr), UF_ERROR_INVALID_ARGUMENT, "rectangle");
    EXPECT_EQ(host.take(), Changes{});
    EXPECT_FLOAT_EQ(host.top_at(8, 8), 2);

    uf_world* world = nullptr;
    auto options = round_tiles();
    options.tile_size = 4097;
    EXPECT_FAILS(uf_world_create(&options, &world), UF_ERROR_LIMIT, "tile_size");
    options.cell_size = 0;
    EXPECT_FAILS(uf_world_create(&options, &world), UF_ERROR_INVALID_ARGUMENT, "cell_size");
}

TEST(Focus, AHugeBoxNeedsAFocusAndThenCostsOnlyTheSquare) {
    const TileHost host;
    host.add(1, box({-1e9F, -1e9F, -1e9F}, {1e9F, 1e9F, 1e9F}));
    uf_tile_change change{};
    size_t count = 0;
    EXPECT_FAILS(uf_world_take_changed_tiles(host.world(), &change, 1, &count), UF_ERROR_LIMIT, "set a focus");
    EXPECT_NE(host.fetch({5000, -5000}).handle, nullptr);

    ASSERT_OK(uf_world_set_focus(host.world(), {165, 0, -5}));
    int last_distance = 0;
    for (int taken = 0; taken < 25; ++taken) {
        ASSERT_OK(uf_world_take_changed_tiles(host.world(), &change, 1, &count));
        ASSERT_EQ(count, 1U);
        const int distance = (change.tile.x - 10) * (change.tile.x - 10) + (change.tile.y + 1) * (change.tile.y + 1);
        EXPECT_GE(distance, last_distance);
        last_distance = distance;
    }
    EXPECT_EQ(last_distance, 8);
    EXPECT_EQ(host.take(), Changes{});
}

TEST(Focus, TilesThatEnterAreAddedAndThoseThatLeaveAreRemoved) {
    const TileHost host;
    host.add(1, floor_quad(-5000, -5000, 5000, 5000));
    ASSERT_OK(uf_world_set_focus(host.world(), {8, 0, 8}));
    EXPECT_EQ(host.take(), block({-2, -2}, {2, 2}, added));
    const auto first_visit = host.fetch().version();
    ASSERT_OK(uf_world_set_focus(host.world(), {24, 0, 8}));
    EXPECT_EQ(host.take(), block({-2, -2}, {-2, 2}, removed, block({3, -2}, {3, 2}, added)));
    ASSERT_OK(uf_world_set_focus(host.world(), {1608, 0, 8}));
    EXPECT_EQ(host.take(), block({-1, -2}, {3, 2}, removed, block({98, -2}, {102, 2}, added)));
    EXPECT_EQ(host.fetch().handle, nullptr);
    EXPECT_EQ(host.stats().cache_bytes, 0U);
    EXPECT_FLOAT_EQ(host.top_at(8, 8), 0) << "queries ignore the focus";

    const uf_tile_rect rect{{0, 0}, {1, 0}};
    ASSERT_OK(uf_world_set_tile_rect(host.world(), &rect));
    EXPECT_EQ(host.take(), block({0, 0}, {1, 0}, added));
    EXPECT_GT(host.fetch().version(), first_visit);
    ASSERT_OK(uf_world_set_tile_rect(host.world(), nullptr));
    EXPECT_EQ(host.take(), block({0, 0}, {1, 0}, removed));

    const uf_vec3 players[] = {{1608, 0, 8}, {8, 0, 8}};
    ASSERT_OK(uf_world_set_focuses(host.world(), players, 2));
    EXPECT_EQ(host.take(), block({-2, -2}, {2, 2}, added));
    ASSERT_OK(uf_world_set_tile_rect(host.world(), &rect));
    ASSERT_OK(uf_world_set_focuses(host.world(), nullptr, 0));
    EXPECT_EQ(host.take().size(), 2 * 25 - 2U) << "only the rectangle stays";
}

TEST(Focus, ObjectsOutsideTheSquareChangeNothingAndLeakNothing) {
    for (const bool takes_changes : {true, false}) {
        const TileHost host;
        ASSERT_OK(uf_world_set_focus(host.world(), {0, 0, 0}));
        const auto churn = [&](int first, int last) {
            for (int id = first; id < last; ++id) {
                host.add(id, crate(), translation(500 + 16 * static_cast<float>(id), 0, 0));
                EXPECT_TRUE(!takes_changes || host.take().empty());
                EXPECT_OK(uf_world_remove_object(host.world(), id));
            }
            return host.stats().memory_bytes;
        };
        const uint64_t warm = churn(0, 10);
        EXPECT_EQ(churn(10, 500), warm);
        EXPECT_EQ(host.take(), Changes{});
    }
}

TEST(Units, AScaledZUpWorldConvertsTilesAndFocus) {
    auto options = round_tiles();
    options.up_axis = UF_UP_Z;
    options.recast_scale = 1.0F / 64;
    const TileHost host(options);
    ASSERT_OK(uf_world_set_focus(host.world(), {64 * 168, 64 * 88, 0}));
    host.add(1, box({0, 0, 0}, {64, 64, 64}), translation(64 * 168, 64 * 88, 64 * 3));
    EXPECT_EQ(host.take(), (Changes{{{10, -6}, added}}));
    const auto positions = host.fetch({10, -6}).positions();
    ASSERT_EQ(positions.size(), 24U);
    EXPECT_EQ(std::vector<float>(positions.begin(), positions.begin() + 3), (std::vector<float>{168, 3, -88}));
}

TEST(Content, UsageLayersAndAreas) {
    const TileHost host;
    auto options = defaults(uf_object_options_init);
    options.usage = UF_USAGE_QUERIES_ONLY;
    host.add(1, crate(), translation(40, 0, 8), &options);
    options.usage = UF_USAGE_NAVMESH_ONLY;
    options.area = 9;
    const uint8_t areas[] = {4, UF_AREA_OF_OBJECT};
    auto mesh_options = defaults(uf_mesh_options_init);
    mesh_options.triangle_areas = areas;
    mesh_options.triangle_area_count = 2;
    const uf_transform here = translation(0, 0, 0);
    ASSERT_OK(
        uf_world_add_object(host.world(), 2, make_mesh(floor_quad(4, 4, 9, 9), &mesh_options).get(), &here, &options));
    EXPECT_EQ(host.take(), (Changes{{{0, 0}, added}}));
    EXPECT_EQ(host.fetch().areas(), (std::vector<uint8_t>{4, 9}));
    EXPECT_FLOAT_EQ(host.top_at(40, 8), 2);
    EXPECT_EQ(host.top_at(8, 8), -1000);
    ASSERT_OK(uf_world_set_object_layers(host.world(), 1, 0));
    EXPECT_EQ(host.top_at(40, 8), -1000);
    EXPECT_EQ(host.take(), Changes{});
}

TEST(Content, APondCreatesTilesAndASeaOnlyJoinsThem) {
    const TileHost host;
    auto water = defaults(uf_water_options_init);
    water.unbounded = true;
    water.level = -1;
    ASSERT_OK(uf_world_add_water(host.world(), 1, &water));
    EXPECT_EQ(host.take(), Changes{});
    EXPECT_EQ(host.fetch().handle, nullptr);

    water = {sizeof water, 3, {5, 5}, {25, 9}, 7, false, {}};
    ASSERT_OK(uf_world_add_water(host.world(), 2, &water));
    EXPECT_EQ(host.take(), block({0, 0}, {1, 0}, added));
    const TileSnapshot tile = host.fetch();
    EXPECT_EQ(tile.areas(), (std::vector<uint8_t>{62, 62, 7, 7}));
    const uf_tile_water* found = nullptr;
    size_t count = 0;
    ASSERT_OK(uf_tile_mesh_get_water(tile.handle.get(), &found, &count));
    ASSERT_EQ(count, 2U);
    EXPECT_EQ((std::vector<float>{found[0].min[0], found[0].level, found[1].min[0], found[1].max[0], found[1].level}),
              (std::vector<float>{-2, -1, 5, 18, 3}));
    EXPECT_EQ(host.top_at(8, 8), -1000);
    ASSERT_OK(uf_world_remove_object(host.world(), 2));
    EXPECT_EQ(host.take(), block({0, 0}, {1, 0}, removed));
}

TEST(Content, HeightfieldsAndPlanesFaceUp) {
    for (const uint32_t up : {UF_UP_Y, UF_UP_Z}) {
        auto options = defaults(uf_mesh_options_init);
        options.up_axis = up;
        const float heights[] = {0, 1, 2, 10, 11, 12};
        uf_mesh* meshes[2] = {};
        ASSERT_OK(uf_mesh_create_heightfield(heights, 3, 2, 2, 4, &options, &meshes[0]));
        ASSERT_OK(uf_mesh_create_plane(4, 2, &options, &meshes[1]));
        const uf_vec3 position = up == UF_UP_Y ? uf_vec3{3, 0, 1} : uf_vec3{3, 1, 0};
        for (uf_mesh* mesh : meshes) {
            uf_hit hit{};
            EXPECT_OK(uf_mesh_clamp(mesh, &position, 1, 20, 20, nullptr, &hit));
            EXPECT_NEAR(hit.distance, mesh == meshes[0] ? 16 : 20, 1e-5);
            EXPECT_GT(up == UF_UP_Y ? hit.normal.y : hit.normal.z, 0);
        }
        for (uf_mesh* mesh : meshes) uf_mesh_release(mesh);
    }
    uf_mesh* mesh = nullptr;
    const float heights[] = {0, 0, NAN, 0};
    EXPECT_FAILS(uf_mesh_create_heightfield(heights, 2, 2, 1, 1, nullptr, &mesh), UF_ERROR_INVALID_ARGUMENT,
                 "height 2");
    EXPECT_FAILS(uf_mesh_create_heightfield(heights, 8194, 8193, 1, 1, nullptr, &mesh), UF_ERROR_LIMIT, "samples");
}

TEST(Content, PrimitivesAreClosedAndFaceOutwards) {
    const double pi = std::acos(-1.0);
    uf_mesh* meshes[4] = {};
    ASSERT_OK(uf_mesh_create_box({1, 2, 3}, nullptr, &meshes[0]));
    ASSERT_OK(uf_mesh_create_cylinder(1, 2, 64, nullptr, &meshes[1]));
    ASSERT_OK(uf_mesh_create_capsule(1, 2, 64, nullptr, &meshes[2]));
    ASSERT_OK(uf_mesh_create_capsule(1, 0, 64, nullptr, &meshes[3]));
    const double volumes[] = {48, 4 * pi, 4 * pi + 4 * pi / 3, 4 * pi / 3};
    for (size_t index = 0; index < 4; ++index) {
        const Mesh mesh(meshes[index]);
        uf_mesh_data data{};
        ASSERT_OK(uf_mesh_get_data(mesh.get(), &data));
        EXPECT_NEAR(volume(data.positions, data.indices, data.triangle_count) / volumes[index], 1, 0.005);
        EXPECT_EQ(data.triangle_count, 2 * data.vertex_count - 4) << "Euler's formula";
    }
}

TEST(Content, ClearingStartsANewGeneration) {
    const TileHost host;
    host.add(1, crate(), translation(16, 0, 8));
    host.take();
    const TileSnapshot before = host.fetch();
    uf_tile_mesh_stats stats{};
    ASSERT_OK(uf_tile_mesh_get_stats(before.handle.get(), &stats, sizeof stats));
    EXPECT_GT(stats.memory_bytes, 8 * 12 + 12 * 13U);
    EXPECT_EQ(host.stats().cache_bytes, stats.memory_bytes);
    EXPECT_EQ(host.stats().tiles, 2U);

    ASSERT_OK(uf_world_clear(host.world()));
    EXPECT_EQ(host.stats().objects, 0U);
    EXPECT_EQ(host.top_at(16, 8), -1000);
    host.add(1, crate(), translation(8, 0, 8));
    EXPECT_EQ(host.take(), (Changes{{{0, 0}, updated}, {{1, 0}, removed}}));
    EXPECT_EQ(host.fetch().data.version.generation, before.data.version.generation + 1);
}

using Batch = Owned<uf_edit_batch, uf_edit_batch_destroy>;

Batch make_batch() {
    uf_edit_batch* batch = nullptr;
    EXPECT_OK(uf_edit_batch_create(&batch));
    return Batch(batch);
}

TEST(Batches, ApplyInOrderOrNotAtAll) {
    const TileHost host;
    const Batch batch = make_batch();
    const uf_transform here = translation(8, 0, 8);
    const uf_transform there = translation(40, 0, 8);
    ASSERT_OK(uf_edit_batch_add_object(batch.get(), 1, make_mesh(crate()).get(), &here, nullptr));
    ASSERT_OK(uf_edit_batch_update_object(batch.get(), 1, &there));
    ASSERT_OK(uf_edit_batch_set_object_area(batch.get(), 1, 3));
    ASSERT_OK(uf_edit_batch_remove_object(batch.get(), 2));
    EXPECT_FAILS(uf_world_apply_edits(host.world(), batch.get()), UF_ERROR_NOT_FOUND, "edit 3: object 2");
    EXPECT_EQ(host.stats().objects, 0U);
    host.add(2, crate(), here);
    ASSERT_OK(uf_world_apply_edits(host.world(), batch.get()));
    EXPECT_EQ(host.take(), (Changes{{{2, 0}, added}}));
    EXPECT_EQ(host.fetch({2, 0}).areas(), std::vector<uint8_t>(12, 3));
}

TEST(Threads, WorkersSeeABatchWhole) {
    const TileHost host;
    host.add(1, crate(), translation(4, 0, 8));
    host.add(2, crate(), translation(12, 0, 8));
    std::atomic<int> working{2};
    const auto work = [&] {
        for (int round = 0; round < 2000; ++round) {
            const TileSnapshot tile = host.fetch();
            EXPECT_EQ(tile.data.bounds_max[1] - tile.data.bounds_min[1], 2);
            const uf_ray rays[] = {{{4, 100, 8}, {0, -1, 0}, 200}, {{12, 100, 8}, {0, -1, 0}, 200}};
            uf_hit hits[2] = {};
            EXPECT_OK(uf_world_raycast(host.world(), rays, 2, nullptr, hits));
            EXPECT_NEAR(hits[0].distance, hits[1].distance, 0.01);
        }
        --working;
    };
    std::thread first(work);
    std::thread second(work);
    const Batch batch = make_batch();
    for (int lift = 0; working > 0; lift = (lift + 1) % 50) {
        EXPECT_OK(uf_edit_batch_clear(batch.get()));
        for (const uint64_t id : {1, 2}) {
            const uf_transform raised = translation(id == 1 ? 4 : 12, static_cast<float>(lift), 8);
            EXPECT_OK(uf_edit_batch_update_object(batch.get(), id, &raised));
        }
        EXPECT_OK(uf_world_apply_edits(host.world(), batch.get()));
        std::this_thread::yield();
    }
    first.join();
    second.join();
}

}  // namespace
