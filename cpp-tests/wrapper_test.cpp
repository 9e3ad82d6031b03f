// underfoot.hpp: that it covers the C API, owns its handles, and passes each argument to the right place.
#include <underfoot.hpp>

#include <array>
#include <cstdio>
#include <fstream>
#include <set>

#include "support.hpp"

namespace {

struct Point {
    float east, up, south;
};

}  // namespace

template <>
struct uf::SameLayout<Point, uf_vec3> : std::true_type {};

namespace {

template <class Argument, class Element>
constexpr bool passes = std::is_convertible_v<Argument, uf::Span<Element>>;

static_assert(passes<const std::vector<Point>&, const uf_vec3> && passes<std::array<Point, 2>&, uf_vec3>);
static_assert(passes<uf_hit (&)[3], uf_hit> && passes<uf_hit&, uf_hit> && passes<uf_ray, const uf_ray>);
static_assert(passes<uf::Span<uf_hit>, const uf_hit>);
static_assert(!passes<const std::vector<uf_hit>&, uf_hit>, "an output cannot be const");
static_assert(!passes<uf_hit*, uf_hit>, "a pointer needs its count");
static_assert(!passes<std::vector<std::array<float, 3>>&, uf_vec3>, "a type must say that it has our layout");
static_assert(!passes<std::vector<bool>&, bool>);
static_assert(!std::is_copy_constructible_v<uf::World> && std::is_nothrow_move_assignable_v<uf::World>);
static_assert(sizeof(uf::World) == sizeof(void*));

// The uf_ names outside comments that one of `followers` comes after.
std::set<std::string> names_in(const std::string& header, const std::string& followers) {
    std::ifstream file(UNDERFOOT_SOURCE_DIR "/include/" + header);
    std::set<std::string> names;
    for (std::string line; std::getline(file, line);) {
        const size_t start = line.find_first_not_of(' ');
        if (start == std::string::npos || line[start] == '*' || line[start] == '/') continue;
        for (size_t at = line.find("uf_"); at != std::string::npos; at = line.find("uf_", at + 1)) {
            const size_t end = line.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", at);
            if (end < line.size() && followers.find(line[end]) != std::string::npos) {
                names.insert(line.substr(at, end - at));
            }
        }
    }
    return names;
}

uint64_t bytes_held() {
    uf_memory_stats stats{};
    EXPECT_OK(uf_get_memory_stats(&stats, sizeof stats));
    return stats.bytes;
}

TEST(Wrapper, CoversEveryCallThatTakesAHandle) {
    std::set<std::string> left = names_in("underfoot.h", "(");
    for (const std::string& name : names_in("underfoot.hpp", "(,)>")) left.erase(name);
    const std::set<std::string> process_wide{"uf_check_version",   "uf_get_memory_stats", "uf_last_error",
                                             "uf_library_version", "uf_set_allocator",    "uf_set_log_callback",
                                             "uf_set_profiler"};
    EXPECT_EQ(left, process_wide);
}

TEST(Wrapper, ABatchTellsTheMemoryThatItHolds) {
    uf::EditBatch batch;
    uf_edit_batch_stats empty{}, full{};
    ASSERT_OK(batch.create());
    ASSERT_OK(batch.get_stats(empty));
    const uint64_t before = bytes_held();
    for (uint64_t id = 0; id < 1000; ++id) ASSERT_OK(batch.update_object(id, uf::translation(0, 0, 0)));
    ASSERT_OK(batch.get_stats(full));
    EXPECT_GE(full.memory_bytes, 1000 * sizeof(uf_transform));
    EXPECT_EQ(full.memory_bytes - empty.memory_bytes, bytes_held() - before);
}

TEST(Wrapper, HandlesFreeWhatTheyOwnOnce) {
    const uint64_t before = bytes_held();
    {
        uf::Mesh first, second;
        EXPECT_FALSE(first);
        ASSERT_OK(first.create_box({1, 1, 1}));
        ASSERT_OK(first.create_plane(1, 1));
        const uf_mesh* plane = first.get();
        EXPECT_FAILS(first.load_obj("missing.obj"), UF_ERROR_IO, "missing.obj");
        EXPECT_EQ(first.get(), plane);

        ASSERT_OK(second.create_cylinder(1, 1, 8));
        second = std::move(first);
        EXPECT_EQ(second.get(), plane);
        const uf::Mesh third(second.detach());
        EXPECT_EQ(third.get(), plane);
        uf_mesh_data data{};
        EXPECT_FAILS(second.get_data(data), UF_ERROR_INVALID_ARGUMENT, "mesh is NULL");
        EXPECT_GT(bytes_held(), before);
    }
    EXPECT_EQ(bytes_held(), before);
}

TEST(Wrapper, ShortArraysAreRefused) {
    uf::Mesh mesh;
    const Point corners[] = {{0, 0, 0}, {0, 0, 1}, {1, 0, 0}};
    const uint32_t ragged[] = {0, 1, 2, 0};
    const float heights[] = {0, 0, 0, 0, 0};
    EXPECT_FAILS(mesh.create(corners, ragged), UF_ERROR_INVALID_ARGUMENT, "indices");
    EXPECT_FAILS(mesh.create_heightfield(heights, 3, 2, 1, 1), UF_ERROR_INVALID_ARGUMENT, "heights");
    ASSERT_OK(mesh.create(corners, {ragged, 3}));
    uf_hit hits[2];
    EXPECT_FAILS(mesh.clamp(corners, 1, 1, hits), UF_ERROR_INVALID_ARGUMENT, "hits");
}

TEST(Wrapper, MeshesAreMadeAndQueried) {
    uf::Mesh mesh;
    const std::vector<float> heights{0, 1, 2, 0, 1, 2};
    ASSERT_OK(mesh.create_heightfield(heights, 3, 2, 2, 5));
    uf_hit hit{};
    ASSERT_OK(mesh.clamp(Point{3, 2, 4}, 0.25F, 1, hit));
    EXPECT_FLOAT_EQ(uf::as<Point>(hit.position).up, 1.5F);
    EXPECT_FLOAT_EQ(hit.distance, 0.75F);

    const uf_ray down{{0.01F, 10, 0.01F}, {0, -1, 0}, 20};
    ASSERT_OK(mesh.create_capsule(1, 3, 32));
    ASSERT_OK(mesh.raycast(down, hit));
    EXPECT_NEAR(hit.position.y, 4, 0.01);

    const std::string obj = "v 0 7 0\nv 0 7 1\nv 1 7 0\ng ice\nf 1 2 3\n";
    ASSERT_OK(mesh.parse_obj_with_areas(obj.data(), obj.size(), uf_obj_area{"ice", UF_OBJ_GROUP, 5}));
    uf::World world;
    uint8_t area = 0;
    ASSERT_OK(world.create());
    ASSERT_OK(world.add_object(1, mesh, uf::translation(0, 1, 0)));
    ASSERT_OK(world.raycast(down, hit));
    ASSERT_OK(world.get_hit_areas(hit, area));
    EXPECT_EQ(hit.position.y, 8);
    EXPECT_EQ(area, 5);
}

// A floor at y = 0 inside tile (0, 0), and a cube on it round (10, 1, 10).
class WrappedWorld : public testing::Test {
protected:
    void SetUp() override {
        uf::Mesh floor;
        uf::EditBatch batch;
        ASSERT_OK(floor.create_plane(6, 6));
        ASSERT_OK(cube.create_box({1, 1, 1}));
        ASSERT_OK(batch.create());
        ASSERT_OK(batch.add_object(1, floor, uf::translation(10, 0, 10)));
        ASSERT_OK(batch.add_object(2, cube, uf::translation(0, 0, 0)));
        ASSERT_OK(batch.update_object(2, uf::translation(10, 1, 10)));
        ASSERT_OK(world.create());
        ASSERT_OK(world.apply_edits(batch));
    }

    uf::Mesh cube;
    uf::World world;
    size_t count = 0;
};

TEST_F(WrappedWorld, QueriesGetTheirOptionsAndBuffers) {
    const std::vector<Point> positions{{10, 2.5F, 10}, {6, 2.5F, 6}};
    std::vector<uf_hit> hits(3);
    auto options = uf::defaults<uf_query_options>();
    ASSERT_OK(world.clamp(positions, 0, 1, hits, &options));
    EXPECT_EQ(hits[0].object, 2U);
    EXPECT_EQ(hits[1].triangle, UF_NO_HIT);

    const uf_ray down{{10.5F, 5, 10.2F}, {0, -1, 0}, 10};
    EXPECT_FAILS(world.raycast_all(down, {}, count), UF_ERROR_BUFFER_TOO_SMALL, "");
    EXPECT_EQ(count, 3U);
    options.use_ignore_object = true;
    options.ignore_object = 2;
    ASSERT_OK(world.raycast_all(down, hits, count, &options));
    EXPECT_EQ(count, 1U);

    std::array<uint64_t, 2> objects{};
    ASSERT_OK(world.overlap_capsule_objects(uf_capsule{{9, 0, 10}, {9, 1, 10}, 0.5F}, objects, count));
    EXPECT_EQ(objects, (std::array<uint64_t, 2>{1, 2}));

    uf_move_result result{};
    ASSERT_OK(world.move_capsule(uf_capsule_move{{{6, 0.6F, 10}, {6, 1.5F, 10}, 0.5F}, {5, -1, 0}, 0}, result));
    EXPECT_NEAR(result.displacement.x, 2.5, 0.05);
}

TEST_F(WrappedWorld, AnEmptyTileEmptiesTheTileMesh) {
    uf_tile_change change{};
    ASSERT_OK(world.take_changed_tiles(change, count));
    ASSERT_EQ(count, 1U);
    uf::TileMesh mesh;
    uf_tile_mesh_data data{};
    ASSERT_OK(world.get_tile_mesh(change.tile, mesh));
    ASSERT_OK(mesh.get_data(data));
    EXPECT_EQ(data.triangle_count, 14U);
    ASSERT_OK(world.get_tile_mesh({9, 9}, mesh));
    EXPECT_FALSE(mesh);
}

TEST_F(WrappedWorld, ListsForDrawingGiveTheCountThatTheyNeed) {
    uf_bvh_box boxes[3]{};
    EXPECT_FAILS(world.get_bvh_boxes(9, {boxes, 1}, count), UF_ERROR_BUFFER_TOO_SMALL, "boxes");
    EXPECT_EQ(count, 3U);
    EXPECT_NEAR(boxes[0].max.x, 16, 0.01);
    EXPECT_EQ(boxes[1].max.x, 0);
    ASSERT_OK(cube.get_bvh_boxes(0, boxes, count));
    EXPECT_EQ(count, 1U);
    EXPECT_NEAR(boxes[0].min.y, -1, 0.01);

    uf_tile tile{};
    uf_tile_change change{};
    uf_tile_outline outline{};
    ASSERT_OK(world.get_tile_at({10, 0, 10}, tile));
    EXPECT_FAILS(world.get_tile_triangles(tile, {}, count), UF_ERROR_BUFFER_TOO_SMALL, "triangles");
    EXPECT_EQ(count, 14U);
    ASSERT_OK(world.take_changed_tiles(change, count));
    ASSERT_OK(world.get_tile_grid(4, outline, count));
    EXPECT_FLOAT_EQ(outline.corners[2].x, 19.2F);
    EXPECT_EQ(outline.corners[2].y, 4);
}

#ifndef UF_NO_NAVIGATOR
TEST_F(WrappedWorld, ANavigatorFindsPathsAndItsDumpLoadsBack) {
    uf::Navigator navigator;
    uint32_t agent = 9;
    ASSERT_OK(navigator.create(world));
    ASSERT_OK(navigator.add_agent(agent));
    ASSERT_OK(navigator.wait());
    std::array<Point, 8> path{};
    bool complete = false;
    ASSERT_OK(navigator.find_path(agent, {6, 0, 10}, {14, 0, 10}, path, count, complete));
    ASSERT_TRUE(complete);
    ASSERT_GT(count, 2U);
    EXPECT_FLOAT_EQ(path[count - 1].east, 14);

    std::vector<uf_navmesh_triangle> triangles(100);
    ASSERT_OK(navigator.get_triangles(agent, nullptr, triangles, count));
    uf::Mesh dump;
    uf_mesh_data data{};
    const char* file = "wrapper_test_navmesh.obj";
    ASSERT_OK(navigator.dump_obj(agent, nullptr, file));
    ASSERT_OK(dump.load_obj(file));
    EXPECT_EQ(std::remove(file), 0);
    ASSERT_OK(dump.get_data(data));
    ASSERT_EQ(data.triangle_count, count);
    for (size_t corner = 0; corner < 3 * count; ++corner) {
        const uf_vec3 drawn = triangles[corner / 3].corners[corner % 3];
        const float* read = data.positions + 3 * data.indices[corner];
        EXPECT_TRUE(drawn.x == read[0] && drawn.y == read[1] && drawn.z == read[2]) << corner;
    }
    EXPECT_FAILS(navigator.dump_obj(agent + 1, nullptr, file), UF_ERROR_NOT_FOUND, "agent");
    EXPECT_FALSE(std::ifstream(file));
}
#endif

}  // namespace
