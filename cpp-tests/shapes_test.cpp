// The shape queries through the C API: layouts, options, buffers and bad input. Rust tests check the geometry.
#include <array>
#include <cmath>

#include "support.hpp"

namespace {

constexpr uint64_t floor_id = 7;
constexpr uint64_t step_id = 3;
constexpr uint8_t step_area = 5;

uf_capsule standing(float x, float y, float z) { return {{x, y + 0.25F, z}, {x, y + 1.5F, z}, 0.25F}; }

// A floor at y = 0, and on it a step that is 0.25 high from x = 2 to 4, mirrored, on layer 2.
class Shapes : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_OK(uf_world_create(nullptr, &world));
        const uf_transform identity = support::translation(0, 0, 0);
        const uf_transform mirrored{{-2, 0, 0, 4, 0, 0.25F, 0, 0, 0, 0, 1, 0}};
        auto options = support::defaults(uf_object_options_init);
        options.layers = 2;
        options.area = step_area;
        const support::Mesh floor = support::make_mesh(support::floor_quad(-8, -8, 8, 8));
        const support::Mesh step = support::make_mesh(support::box({0, -1, -2}, {1, 1, 2}));
        ASSERT_OK(uf_world_add_object(world, floor_id, floor.get(), &identity, nullptr));
        ASSERT_OK(uf_world_add_object(world, step_id, step.get(), &mirrored, &options));
    }

    void TearDown() override { uf_world_destroy(world); }

    // Which object each kind of query finds from over the step.
    std::vector<uint64_t> objects_found(const uf_query_options& options) const {
        const uf_vec3 over{3, 0.5F, 0.5F};
        const uf_capsule_sweep sweep{standing(3, 0.5F, 0.5F), {0, -1, 0}, 9};
        const uf_ray ray{over, {0, -1, 0}, 9};
        const uf_capsule ball{over, over, 0.6F};
        const uf_oriented_box box{over, {0.6F, 0.6F, 0.6F}, {0, 0, 0, 1}};
        const uf_capsule_move move{sweep.capsule, {0, -1, 0}, 0};
        std::array<uf_hit, 5> hits{};
        std::array<uint64_t, 4> touched{};
        size_t count = 0;
        uf_ground ground{};
        uf_move_result moved{};
        EXPECT_OK(uf_world_sweep_capsule(world, &sweep, 1, &options, hits.data()));
        EXPECT_OK(uf_world_closest_point(world, &over, 1, INFINITY, &options, &hits[1]));
        EXPECT_OK(uf_world_raycast_all(world, &ray, 1, &options, &hits[2], 3, &count));
        EXPECT_OK(uf_world_overlap_capsule_objects(world, &ball, 1, &options, touched.data(), 2, &count));
        EXPECT_OK(uf_world_overlap_box_objects(world, &box, 1, &options, &touched[2], 2, &count));
        EXPECT_OK(uf_world_place_on_ground(world, &over, 1, nullptr, &options, &ground));
        EXPECT_OK(uf_world_move_capsule(world, &move, 1, nullptr, &options, &moved));
        return {hits[0].object, hits[1].object,    hits[2].object,     touched[0],
                touched[2],     ground.hit.object, moved.ground.object};
    }

    uf_world* world = nullptr;
};

TEST_F(Shapes, SweepsGiveDistanceOrDepth) {
    const std::array<uf_capsule_sweep, 3> sweeps{{{standing(0, 0.001F, 0), {5, 0, 0}, INFINITY},
                                                  {standing(0, -0.001F, 1), {1, 0, 0}, 1},
                                                  {standing(0, 0, 0), {-1, 0, 0}, INFINITY}}};
    std::array<uf_hit, 3> hits{};
    ASSERT_OK(uf_world_sweep_capsule(world, sweeps.data(), sweeps.size(), nullptr, hits.data()));
    EXPECT_EQ(hits[0].object, step_id);
    EXPECT_NEAR(hits[0].distance, 1.75, 1e-5);
    EXPECT_NEAR(hits[0].normal.x, -1, 1e-4);
    EXPECT_NEAR(hits[1].distance, -0.001, 1e-7);
    EXPECT_EQ(hits[1].normal.y, 1);
    EXPECT_EQ(hits[2].triangle, UF_NO_HIT);

    std::array<uint8_t, 3> areas{9, 9, 9};
    ASSERT_OK(uf_world_get_hit_areas(world, hits.data(), hits.size(), areas.data()));
    EXPECT_EQ(areas, (std::array<uint8_t, 3>{step_area, 63, 0}));
    ASSERT_OK(uf_world_remove_object(world, step_id));
    EXPECT_FAILS(uf_world_get_hit_areas(world, hits.data(), hits.size(), areas.data()), UF_ERROR_NOT_FOUND, "hit 0");
    EXPECT_EQ(areas, (std::array<uint8_t, 3>{0, 63, 0}));
    hits[1].triangle = 2;
    EXPECT_FAILS(uf_world_get_hit_areas(world, &hits[1], 1, areas.data()), UF_ERROR_NOT_FOUND, "triangle");
}

TEST_F(Shapes, EveryQueryHonoursTheOptions) {
    const auto defaults = support::defaults(uf_query_options_init);
    EXPECT_EQ(objects_found(defaults), std::vector<uint64_t>(7, step_id));
    std::array<uf_query_options, 3> skipping{defaults, defaults, defaults};
    skipping[0].layer_mask = 1;
    skipping[1].use_ignore_object = true;
    skipping[1].ignore_object = step_id;
    skipping[2].filter = [](uint64_t, uint32_t, uint8_t area, void*) { return area != step_area; };
    for (const uf_query_options& options : skipping) {
        EXPECT_EQ(objects_found(options), std::vector<uint64_t>(7, floor_id));
    }
}

TEST_F(Shapes, CullingMakesAFloorOneWay) {
    auto options = support::defaults(uf_query_options_init);
    const uf_capsule_move jump{standing(0, -2, 0), {0, 3, 0}, 0};
    uf_move_result result{};
    ASSERT_OK(uf_world_move_capsule(world, &jump, 1, nullptr, &options, &result));
    EXPECT_EQ(result.flags, UF_MOVE_HIT_CEILING);
    options.cull_back_faces = true;
    ASSERT_OK(uf_world_move_capsule(world, &jump, 1, nullptr, &options, &result));
    EXPECT_EQ(result.displacement.y, 3);
    // The step is mirrored, and its top still faces up.
    EXPECT_EQ(objects_found(options), std::vector<uint64_t>(7, step_id));
}

TEST_F(Shapes, ListsArePackedAndAShortBufferGetsTheCounts) {
    const std::array<uf_ray, 3> rays{
        {{{3, 1, 0}, {0, -1, 0}, 9}, {{0, 1, 0}, {0, 1, 0}, 9}, {{0, 1, 0}, {0, -1, 0}, 9}}};
    std::array<size_t, 3> counts{};
    std::array<uf_hit, 4> hits{};
    for (size_t capacity = 0; capacity < hits.size(); ++capacity) {
        EXPECT_FAILS(uf_world_raycast_all(world, rays.data(), 3, nullptr, capacity == 0 ? nullptr : hits.data(),
                                          capacity, counts.data()),
                     UF_ERROR_BUFFER_TOO_SMALL, "too small");
        EXPECT_EQ(counts, (std::array<size_t, 3>{3, 0, 1}));
        EXPECT_EQ(hits[capacity].distance, 0) << "written past the capacity";
    }
    ASSERT_OK(uf_world_raycast_all(world, rays.data(), 3, nullptr, hits.data(), hits.size(), counts.data()));
    const std::array<float, 4> distances{hits[0].distance, hits[1].distance, hits[2].distance, hits[3].distance};
    EXPECT_EQ(distances, (std::array<float, 4>{0.75F, 1, 1.25F, 1}));
}

TEST_F(Shapes, OverlapsNameTriangles) {
    // A long, thin box reaches the step only once it is turned a quarter about y.
    const std::array<uf_oriented_box, 2> boxes{
        {{{0, 0.1F, 1}, {0.01F, 0.01F, 2.5F}, {0, 0, 0, 1}}, {{0, 0.1F, 1}, {0.01F, 0.01F, 2.5F}, {0, 1, 0, 1}}}};
    std::array<bool, 2> touching{true, false};
    ASSERT_OK(uf_world_overlap_box(world, boxes.data(), 2, nullptr, touching.data()));
    EXPECT_EQ(touching, (std::array<bool, 2>{false, true}));
    std::array<uf_touched_triangle, 2> triangles{};
    size_t count = 0;
    ASSERT_OK(uf_world_overlap_box_triangles(world, &boxes[1], 1, nullptr, triangles.data(), 2, &count));
    EXPECT_GE(count, 1U);
    EXPECT_EQ(triangles[0].object, step_id);
    EXPECT_EQ(triangles[0].area, step_area);
    const uf_capsule on_diagonal = standing(0, 0, 0);
    ASSERT_OK(uf_world_overlap_capsule_triangles(world, &on_diagonal, 1, nullptr, triangles.data(), 2, &count));
    EXPECT_EQ(count, 2U);
    EXPECT_EQ(triangles[1].triangle, 1U);
}

TEST_F(Shapes, CharacterOptionsTakeEffect) {
    auto walking = support::defaults(uf_move_options_init);
    const uf_capsule_move move{standing(0, 0, 0), {3, -0.01F, 0}, 0};
    uf_move_result result{};
    ASSERT_OK(uf_world_move_capsule(world, &move, 1, &walking, nullptr, &result));
    EXPECT_EQ(result.flags, UF_MOVE_GROUNDED | UF_MOVE_STEPPED_UP);
    EXPECT_NEAR(result.displacement.y, 0.25 + walking.skin_width, 1e-3);
    walking.step_height = 0.2F;
    ASSERT_OK(uf_world_move_capsule(world, &move, 1, &walking, nullptr, &result));
    EXPECT_EQ(result.flags, UF_MOVE_GROUNDED | UF_MOVE_HIT_WALL);
    EXPECT_EQ(result.obstacle.object, step_id);
    EXPECT_EQ(result.ground.object, floor_id);

    auto foot = support::defaults(uf_ground_options_init);
    const uf_vec3 beside_step{1.9F, 0.1F, 0};
    uf_ground ground{};
    ASSERT_OK(uf_world_place_on_ground(world, &beside_step, 1, &foot, nullptr, &ground));
    EXPECT_EQ(ground.position.y, 0.25F);
    EXPECT_TRUE(ground.standable);
    foot.radius = 0.05F;
    ASSERT_OK(uf_world_place_on_ground(world, &beside_step, 1, &foot, nullptr, &ground));
    EXPECT_EQ(ground.position.y, 0);
}

TEST_F(Shapes, ABadElementGetsAMissAndTheRestAreAnswered) {
    const uf_capsule_sweep good{standing(0, 1, 0), {0, -1, 0}, 9};
    std::array<uf_capsule_sweep, 5> bad{good, good, good, good, good};
    bad[0].capsule.radius = -1;
    bad[1].capsule.radius = INFINITY;
    bad[2].capsule.b.z = NAN;
    bad[3].direction.y = 0;
    bad[4].max_distance = -1;
    const std::array<const char*, 5> causes{"radius", "radius", "not finite", "direction is zero", "max_distance"};
    for (size_t index = 0; index < bad.size(); ++index) {
        const std::array<uf_capsule_sweep, 4> sweeps{good, bad[index], good, bad[0]};
        std::array<uf_hit, 4> hits{};
        EXPECT_FAILS(uf_world_sweep_capsule(world, sweeps.data(), 4, nullptr, hits.data()), UF_ERROR_INVALID_ARGUMENT,
                     "sweep 1: ");
        EXPECT_NE(std::string(uf_last_error()).find(causes[index]), std::string::npos) << uf_last_error();
        EXPECT_EQ(hits[1].triangle, UF_NO_HIT);
        EXPECT_EQ(hits[2].distance, 1);
    }

    const uf_vec3 lost{0, NAN, 0};
    const uf_oriented_box unturned{{0, 0, 0}, {1, 1, 1}, {0, 0, 0, 0}};
    const uf_capsule huge{{0, 0, 0}, {0, 0, 0}, 1e20F};
    const uf_capsule_move move{good.capsule, lost, 0};
    uf_hit hit{};
    uf_ground ground{};
    uf_move_result result{};
    bool touching = true;
    constexpr uf_status invalid = UF_ERROR_INVALID_ARGUMENT;
    EXPECT_FAILS(uf_world_closest_point(world, &lost, 1, 1, nullptr, &hit), invalid, "point 0");
    EXPECT_FAILS(uf_world_closest_point(world, &huge.a, 1, NAN, nullptr, &hit), invalid, "max_distance");
    EXPECT_FAILS(uf_world_overlap_box(world, &unturned, 1, nullptr, &touching), invalid, "box 0: the rotation");
    EXPECT_FALSE(touching);
    EXPECT_FAILS(uf_world_overlap_capsule(world, &huge, 1, nullptr, &touching), UF_ERROR_LIMIT, "capsule 0");
    EXPECT_FAILS(uf_world_place_on_ground(world, &lost, 1, nullptr, nullptr, &ground), invalid, "position 0");
    EXPECT_FAILS(uf_world_move_capsule(world, &move, 1, nullptr, nullptr, &result), invalid,
                 "move 0: the displacement");
    auto walking = support::defaults(uf_move_options_init);
    walking.max_slope_degrees = 91;
    EXPECT_FAILS(uf_world_move_capsule(world, &move, 1, &walking, nullptr, &result), invalid, "max_slope_degrees");
    EXPECT_EQ(result.ground.triangle, UF_NO_HIT);
}

TEST(Hulls, OfTwoDenseCirclesHaveTheVolumeOfTheirCylinder) {
    std::vector<uf_vec3> points;
    for (int step = 0; step < 100'000; ++step) {
        const double angle = 2 * std::acos(-1.0) * step / 100'000;
        for (const float y : {0.0F, 1.0F})
            points.push_back({static_cast<float>(std::cos(angle)), y, static_cast<float>(std::sin(angle))});
    }
    uf_mesh* made = nullptr;
    ASSERT_OK(uf_mesh_create_convex_hull(points.data(), points.size(), nullptr, &made));
    const support::Mesh hull(made);
    uf_mesh_data data{};
    ASSERT_OK(uf_mesh_get_data(made, &data));
    double volume = 0;
    for (size_t triangle = 0; triangle < data.triangle_count; ++triangle) {
        const auto at = [&](size_t corner, size_t axis) -> double {
            return data.positions[size_t{3} * data.indices[3 * triangle + corner] + axis % 3];
        };
        for (size_t axis = 0; axis < 3; ++axis)
            volume += at(0, axis) * (at(1, axis + 1) * at(2, axis + 2) - at(1, axis + 2) * at(2, axis + 1)) / 6;
    }
    EXPECT_NEAR(volume, std::acos(-1.0), 1e-6);
}

}  // namespace
