// Meshes, and rays and clamps on a mesh and on a world, through the C API.
#include <cmath>

#include "support.hpp"

namespace {

using World = support::Owned<uf_world, uf_world_destroy>;

World make_world(uint32_t up_axis = UF_UP_Y) {
    uf_world_options options = support::defaults(uf_world_options_init);
    options.up_axis = up_axis;
    uf_world* world = nullptr;
    EXPECT_OK(uf_world_create(&options, &world));
    return World(world);
}

uf_ray down_from(float x, float y, float z) { return {{x, y, z}, {0, -5, 0}, INFINITY}; }

TEST(Mesh, CopiesStridedVertices) {
    struct Vertex {
        float position[3];
        uint8_t colour[8];
    };
    std::vector<Vertex> vertices{{{0, 1, 0}, {}}, {{0, 1, 4}, {}}, {{4, 1, 0}, {}}};
    const uint32_t indices[] = {0, 1, 2};
    uf_mesh* raw = nullptr;
    ASSERT_OK(uf_mesh_create(vertices[0].position, 3, sizeof(Vertex), indices, 1, nullptr, &raw));
    const support::Mesh mesh(raw);
    vertices = {};

    uf_mesh_data data;
    ASSERT_OK(uf_mesh_get_data(raw, &data));
    EXPECT_EQ(std::vector<float>(data.positions, data.positions + 3 * data.vertex_count), (std::vector<float>{0, 1, 0, 0, 1, 4, 4, 1, 0}));

    const uf_ray ray = down_from(1, 4, 2);
    uf_hit hit;
    ASSERT_OK(uf_mesh_raycast(raw, &ray, 1, nullptr, &hit));
    EXPECT_EQ(hit.object, 0U);
    EXPECT_EQ(hit.triangle, 0U);
    EXPECT_EQ(hit.distance, 3);
    EXPECT_EQ(hit.position.y, 1);
    EXPECT_EQ(hit.normal.y, 1);
    EXPECT_EQ(hit.u, 0.5F);
    EXPECT_EQ(hit.v, 0.25F);
}

TEST(Mesh, BadInputNamesItsCause) {
    float positions[] = {0, 0, 0, 0, 0, 1, 1, 0, 0};
    const uint32_t good[] = {0, 1, 2};
    const uint32_t beyond[] = {0, 1, 3};
    uf_mesh* mesh = nullptr;
    EXPECT_FAILS(uf_mesh_create(nullptr, 3, 12, good, 1, nullptr, &mesh), UF_ERROR_INVALID_ARGUMENT, "positions is NULL");
    EXPECT_FAILS(uf_mesh_create(positions, 3, 8, good, 1, nullptr, &mesh), UF_ERROR_INVALID_ARGUMENT, "stride_bytes");
    EXPECT_FAILS(uf_mesh_create(positions, 3, 12, beyond, 1, nullptr, &mesh), UF_ERROR_INVALID_ARGUMENT, "index 3 is out of range");
    EXPECT_FAILS(uf_mesh_create(positions, 3, 12, good, SIZE_MAX, nullptr, &mesh), UF_ERROR_LIMIT, "triangles");
    positions[4] = NAN;
    EXPECT_FAILS(uf_mesh_create(positions, 3, 12, good, 1, nullptr, &mesh), UF_ERROR_INVALID_ARGUMENT, "vertex 1");
    EXPECT_EQ(mesh, nullptr);
}

TEST(Mesh, TheGroundIndexCostsMemoryAndChangesNoAnswer) {
    const support::Triangles box = support::box({-1, -1, -1}, {1, 1, 1});
    uf_mesh_options options = support::defaults(uf_mesh_options_init);
    options.up_axis = UF_UP_Z;
    for (const bool skip : {false, true}) {
        options.skip_ground_index = skip;
        uf_mesh* raw = nullptr;
        ASSERT_OK(uf_mesh_create(box.positions.data(), 8, 0, box.indices.data(), 12, &options, &raw));
        const support::Mesh mesh(raw);
        uf_mesh_stats stats;
        ASSERT_OK(uf_mesh_get_stats(raw, &stats, sizeof stats));
        EXPECT_EQ(stats.ground_index_bytes == 0, skip);

        const uf_vec3 positions[] = {{0.5F, 0, 1.25F}, {0.5F, 0, 2.5F}, {0.5F, 0, -0.5F}};
        uf_hit hits[3];
        ASSERT_OK(uf_mesh_clamp(raw, positions, 3, 0.5F, 1, nullptr, hits));
        EXPECT_EQ(hits[0].position.z, 1);
        EXPECT_EQ(hits[0].distance, 0.75F);
        EXPECT_EQ(hits[1].triangle, UF_NO_HIT);
        EXPECT_EQ(hits[2].normal.z, -1);
    }
}

TEST(WorldRays, SeeEveryEditThatHasReturned) {
    const World world = make_world();
    const uf_transform low = support::translation(0, 0, 0);
    const uf_transform high = support::translation(0, 3, 0);
    const uf_vec3 position{0.5F, 4, 0};
    const auto ground = [&] {
        uf_hit hit;
        EXPECT_OK(uf_world_clamp(world.get(), &position, 1, 0, 10, nullptr, &hit));
        return hit.triangle == UF_NO_HIT ? -1 : hit.position.y;
    };
    EXPECT_EQ(ground(), -1);
    ASSERT_OK(uf_world_add_object(world.get(), 9, support::make_mesh(support::floor_quad(-1, -1, 1, 1)).get(), &low, nullptr));
    EXPECT_EQ(ground(), 0);
    ASSERT_OK(uf_world_update_object(world.get(), 9, &high));
    EXPECT_EQ(ground(), 3);
    ASSERT_OK(uf_world_remove_object(world.get(), 9));
    EXPECT_EQ(ground(), -1);
}

TEST(WorldRays, OptionsChooseWhatIsHit) {
    const World world = make_world();
    const support::Mesh floor = support::make_mesh(support::floor_quad(-1, -1, 1, 1));
    for (const uint8_t id : {uint8_t{1}, uint8_t{2}, uint8_t{3}}) {
        uf_object_options object = support::defaults(uf_object_options_init);
        object.layers = 1U << id;
        object.area = 10 * id;
        const uf_transform place = support::translation(0, id, 0);
        ASSERT_OK(uf_world_add_object(world.get(), id, floor.get(), &place, &object));
    }
    const auto object_hit = [&](const uf_ray& ray, const uf_query_options& options) {
        uf_hit hit;
        bool blocked = false;
        EXPECT_OK(uf_world_raycast(world.get(), &ray, 1, &options, &hit));
        EXPECT_OK(uf_world_occluded(world.get(), &ray, 1, &options, &blocked));
        EXPECT_EQ(blocked, hit.triangle != UF_NO_HIT);
        return hit.object;
    };
    const uf_query_options defaults = support::defaults(uf_query_options_init);
    const uf_ray down = down_from(0, 9, 0);
    EXPECT_EQ(object_hit(down, defaults), 3U);

    uf_query_options options = defaults;
    options.layer_mask = 1U << 1U;
    EXPECT_EQ(object_hit(down, options), 1U);

    options = defaults;
    options.use_ignore_object = true;
    options.ignore_object = 3;
    EXPECT_EQ(object_hit(down, options), 2U);

    options = defaults;
    options.cull_back_faces = true;
    EXPECT_EQ(object_hit({{0, 0, 0}, {0, 1, 0}, 9}, defaults), 1U);
    EXPECT_EQ(object_hit({{0, 0, 0}, {0, 1, 0}, 9}, options), 0U);

    options = defaults;
    options.filter_user = world.get();
    options.filter = [](uint64_t object, uint32_t /*triangle*/, uint8_t area, void* user) {
        EXPECT_FAILS(uf_world_remove_object(static_cast<uf_world*>(user), object), UF_ERROR_INVALID_ARGUMENT, "filter");
        return area == 20;
    };
    EXPECT_EQ(object_hit(down, options), 2U);
}

TEST(WorldRays, ZUpClampsOnATurnedYUpMesh) {
    const World world = make_world(UF_UP_Z);
    const uf_transform y_to_z{{1, 0, 0, 0, 0, 0, -1, 0, 0, 2, 0, 1}};
    ASSERT_OK(uf_world_add_object(world.get(), 1, support::make_mesh(support::floor_quad(0, 0, 4, 4, 3)).get(), &y_to_z, nullptr));
    const uf_vec3 positions[] = {{1, -2, 7.5F}, {1, NAN, 7}, {1, 2, 7}};
    uf_hit hits[3];
    EXPECT_FAILS(uf_world_clamp(world.get(), positions, 3, 1, 1, nullptr, hits), UF_ERROR_INVALID_ARGUMENT, "position 1");
    EXPECT_EQ(hits[0].position.z, 7);
    EXPECT_EQ(hits[0].normal.z, 1);
    EXPECT_EQ(hits[1].triangle, UF_NO_HIT);
    EXPECT_EQ(hits[2].triangle, UF_NO_HIT);
}

}  // namespace
