#include "level.hpp"

#include <algorithm>

namespace {

// OBJ files have no unit. One that is an odd size in metres is taken to be 80 m across.
float guess_metre(Vec3 size) {
    const float across = std::max(size.x, size.z);
    if (across == 0) fail("the level has no width");
    return across >= 20 && across <= 1000 ? 1 : across / 80;
}

// A tile that fails to bake is no reason to stop: the log has its cause, and the other tiles carry on.
void check_bake(uf_status status) {
    if (status != UF_ERROR_LIMIT) check(status);
}

void show_progress(size_t done, size_t total, void* user) {
    size_t& shown = *static_cast<size_t*>(user);
    for (; total != 0 && shown < 10 * done / total; ++shown) std::printf(" %zu%%", 10 * (shown + 1));
    std::fflush(stdout);
}

}  // namespace

Level::Level(const char* obj_path) {
    uf::Mesh mesh;
    uf_mesh_data data{};
    const double time = microseconds([&] { check(mesh.load_obj(obj_path)); });
    check(mesh.get_data(data));
    Vec3 low{INFINITY, INFINITY, INFINITY}, high = low * -1;
    for (const float* p = data.positions; p != data.positions + 3 * data.vertex_count; p += 3) {
        vertices.emplace_back(p[0], p[1], p[2]);
        low = least(low, vertices.back());
        high = most(high, vertices.back());
    }
    const Vec3 size = high - low;
    std::printf("Loaded %zu triangles, %.4g x %.4g x %.4g units, in %.1f ms\n", data.triangle_count, size.x, size.y,
                size.z, time / 1000);
    metre = guess_metre(size);
    if (metre != 1) std::printf("Taking %.3g units as a metre\n", metre);

    // Queries stay in the level's units. recast_scale gives Recast the metres that its defaults are made for.
    auto world_options = uf::defaults<uf_world_options>();
    world_options.recast_scale = 1 / metre;
    world_options.tile_size = 32;
    check(world.create(&world_options));
    check(world.add_object(level_id, mesh, uf::translation(0, 0, 0)));  // The world keeps the mesh alive.

    auto agent_options = uf::defaults<uf_agent_options>();
    agent_options.radius = character_radius * metre;
    agent_options.height = character_height * metre;
    agent_options.max_climb = 0.4F * metre;
    check(navigator.create(world));
    check(navigator.add_agent(agent, &agent_options));
}

void Level::bake() {
    size_t tenths_shown = 0;
    std::printf("Baking:");
    const double time = microseconds([&] { check_bake(navigator.wait(show_progress, &tenths_shown)); });
    const uf_navigator_stats baked = stats();
    std::printf("\nBaked %zu polygons in %zu tiles, in %.1f ms\n", static_cast<size_t>(baked.polygons),
                static_cast<size_t>(baked.tiles), time / 1000);
    rebake();  // Takes the first bake's tiles off the list of changes.
}

std::vector<uf_tile> Level::rebake() {
    // An engine would hand the jobs to its own threads, and not wait. Here each run is to give the same result.
    check(navigator.update());
    for (bool ran = true; ran;) check_bake(navigator.run_job(ran));

    std::vector<uf_tile> tiles;
    uf_tile_change change{};
    for (size_t count = 1; count != 0;) {
        check(navigator.take_changed_tiles(agent, change, count));
        if (count != 0) tiles.push_back(change.tile);
    }
    return tiles;
}

bool Level::find_path(Vec3 start, Vec3 end, std::vector<Vec3>& corners) const {
    size_t count = 0;
    bool complete = false;
    corners.resize(256);
    const uf_status status = navigator.find_path(agent, start, end, corners, count, complete);
    // A path that is too long still has a good start. NOT_FOUND: there is no navmesh near one of its ends.
    if (status != UF_ERROR_BUFFER_TOO_SMALL && status != UF_ERROR_LIMIT && status != UF_ERROR_NOT_FOUND) check(status);
    corners.resize(std::min(count, corners.size()));
    return complete;
}

std::vector<uf_navmesh_triangle> Level::navmesh() const {
    std::vector<uf_navmesh_triangle> triangles;
    size_t count = 0;
    while (navigator.get_triangles(agent, nullptr, triangles, count) == UF_ERROR_BUFFER_TOO_SMALL) {
        triangles.resize(count);
    }
    return triangles;
}

uf_navigator_stats Level::stats() const {
    uf_navigator_stats stats{};
    check(navigator.get_stats(stats));
    return stats;
}

uf_tile Level::tile_at(Vec3 position) const {
    uf_tile tile{};
    check(world.get_tile_at(position, tile));
    return tile;
}
