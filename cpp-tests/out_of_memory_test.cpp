// Under a host's allocator with a budget, large input gives UF_ERROR_LIMIT and the process lives.
#include <functional>
#include <valarray>

#include "watched_heap.hpp"

namespace {

// Makes a mesh at 200 budgets, from a little to all that it needs.
void try_every_budget(const std::function<uf_status(uf_mesh**)>& make) {
    support::WatchedHeap heap;
    const auto attempt = [&] {
        uf_mesh* mesh = nullptr;
        const uf_status status = make(&mesh);
        uf_mesh_release(mesh);
        EXPECT_EQ(heap.held, 0U);
        return status;
    };
    ASSERT_OK(attempt());
    const size_t needed = heap.peak;
    int refusals = 0;
    for (size_t share = 1; share <= 200; ++share) {
        heap.budget = needed * share / 200;
        const uf_status status = attempt();
        if (status != UF_OK) {
            EXPECT_FAILS(status, UF_ERROR_LIMIT, "out of memory");
            ++refusals;
        }
    }
    EXPECT_TRUE(refusals > 100 && refusals < 200) << refusals;
}

support::Owned<uf_world, uf_world_destroy> make_world() {
    uf_world* made = nullptr;
    EXPECT_OK(uf_world_create(nullptr, &made));
    return support::Owned<uf_world, uf_world_destroy>(made);
}

// Two storeys of quads in groups, with a corner where they are very small, and one face of many continued lines.
std::string level_text() {
    constexpr int side = 40;
    std::string text = "# caf\xe9\n";
    for (int storey = 0; storey < 3; ++storey) {
        const double spacing = storey == 2 ? 0.05 : 1;
        for (int vertex = 0; vertex < side * side; ++vertex) {
            const std::div_t place = std::div(vertex, side);
            text += "v " + std::to_string(place.rem * spacing) + " " + std::to_string(storey * 3) + " " +
                    std::to_string(place.quot * spacing) + "\n";
            if (place.rem == 0) text += place.quot % 2 == 0 ? "g road\n" : "g grass\n";
            if (place.rem == 0 || place.quot == 0) continue;
            text += "f -1 -" + std::to_string(side + 1) + " -" + std::to_string(side + 2) + " -2\n";
        }
    }
    text += "f";
    for (int corner = 1; corner < 600; ++corner) text += " " + std::to_string(corner) + " \\\n";
    return text + " 600\n";
}

TEST(OutOfMemory, ParsingAnObjFileFailsSoftlyAtEveryBudget) {
    const std::string latin = level_text();
    std::string utf16 = "\xff\xfe";
    for (const char byte : latin) utf16 += {byte, '\0'};
    const uf_obj_area road{"road", UF_OBJ_GROUP, 5};
    for (const std::string& text : {latin.substr(7), latin, utf16}) {
        try_every_budget([&](uf_mesh** mesh) {
            const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
            return uf_mesh_parse_obj_with_areas(bytes, text.size(), &road, 1, nullptr, mesh);
        });
    }
}

TEST(OutOfMemory, SoDoesMakingOtherMeshes) {
    try_every_budget([](uf_mesh** mesh) { return uf_mesh_create_capsule(1, 1, 96, nullptr, mesh); });
    const std::vector<float> heights(size_t{300} * 300);
    const std::vector<uint8_t> areas(size_t{2} * 299 * 299, 5);
    auto options = support::defaults(uf_mesh_options_init);
    options.triangle_areas = areas.data();
    options.triangle_area_count = areas.size();
    try_every_budget(
        [&](uf_mesh** mesh) { return uf_mesh_create_heightfield(heights.data(), 300, 300, 1, 1, &options, mesh); });
}

TEST(OutOfMemory, AnEditOfALargeTerrainIsRefusedAndLeavesItAsItWas) {
    support::WatchedHeap heap;
    constexpr uint32_t side = 1025;
    std::vector<float> heights(size_t{side} * side);
    uf_mesh* made = nullptr;
    ASSERT_OK(uf_mesh_create_heightfield(heights.data(), side, side, 1, 1, nullptr, &made));
    const support::Mesh terrain(made);
    const std::vector<uint8_t> before = support::saved(uf_mesh_save, made);
    std::fill(heights.begin(), heights.end(), 1.0F);
    const std::valarray<bool> holes(true, heights.size());
    const size_t held = heap.held;
    uf_mesh* edited = nullptr;
    for (const size_t spare : {0, 1000, 50'000, 1'000'000}) {
        heap.budget = held + spare;
        EXPECT_FAILS(uf_mesh_with_heights(made, {0, 0, side, side}, heights.data(), &edited), UF_ERROR_LIMIT,
                     "out of memory");
        heap.budget = held + spare / 10;
        EXPECT_FAILS(uf_mesh_with_holes(made, {0, 0, side - 1, side - 1}, &holes[0], &edited), UF_ERROR_LIMIT,
                     "out of memory");
        EXPECT_EQ(heap.held, held);
    }
    heap.budget = SIZE_MAX;
    EXPECT_TRUE(support::saved(uf_mesh_save, made) == before);
    EXPECT_OK(uf_mesh_with_heights(made, {0, 0, side, side}, heights.data(), &edited));
    uf_mesh_release(edited);
}

TEST(OutOfMemory, ATileMeshIsRefusedAndThenComesWhole) {
    support::WatchedHeap heap;
    const auto world = make_world();
    uf_world* const made = world.get();
    uf_mesh* ball = nullptr;
    ASSERT_OK(uf_mesh_create_capsule(5, 0, 200, nullptr, &ball));
    const support::Mesh owned(ball);
    const uf_transform pose = support::translation(9, 0, 9);
    ASSERT_OK(uf_world_add_object(made, 1, ball, &pose, nullptr));
    uf_tile_mesh* mesh = nullptr;
    ASSERT_OK(uf_world_get_tile_mesh(made, {5, 5}, &mesh));
    int refusals = 0;
    for (heap.budget = heap.held + 50'000; mesh == nullptr; heap.budget += 200'000) {
        const uf_status status = uf_world_get_tile_mesh(made, {0, 0}, &mesh);
        if (status == UF_OK) break;
        EXPECT_FAILS(status, UF_ERROR_LIMIT, "out of memory");
        ASSERT_LT(++refusals, 100);
    }
    EXPECT_GT(refusals, 5);
    uf_tile_mesh_data data{};
    ASSERT_OK(uf_tile_mesh_get_data(mesh, &data));
    EXPECT_EQ(data.triangle_count, 2U * 200 * 99);
    uf_tile_mesh_release(mesh);
}

TEST(OutOfMemory, AWorldThatCannotGrowRefusesTheObjectAndLosesNothing) {
    support::WatchedHeap heap;
    const auto world = make_world();
    uf_world* const made = world.get();
    const support::Mesh crate = support::make_mesh(support::box({0, 0, 0}, {1, 1, 1}));
    const auto add = [&](uint64_t id) {
        const uf_transform pose = support::translation(static_cast<float>(id), 0, 5);
        return uf_world_add_object(made, id, crate.get(), &pose, nullptr);
    };
    for (uint64_t id = 0; id < 8192; ++id) ASSERT_OK(add(id));
    heap.budget = heap.held + 200'000;
    EXPECT_FAILS(add(8192), UF_ERROR_LIMIT, "out of memory");
    std::vector<uf_tile_change> changes(1000);
    size_t count = 0;
    EXPECT_FAILS(uf_world_take_changed_tiles(made, changes.data(), 1000, &count), UF_ERROR_LIMIT, "out of memory");
    heap.budget = SIZE_MAX;
    EXPECT_OK(add(8192));
    EXPECT_OK(uf_world_take_changed_tiles(made, changes.data(), 1000, &count));
    EXPECT_EQ(count, 428U);
}

}  // namespace
