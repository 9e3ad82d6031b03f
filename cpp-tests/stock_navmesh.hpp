// A navmesh from stock Recast and Detour with RecastDemo's settings, to check the navigator against and to time it by.
#pragma once

#include <DetourNavMesh.h>
#include <DetourNavMeshBuilder.h>
#include <DetourNavMeshQuery.h>
#include <Recast.h>
#include <underfoot.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

namespace stock {

constexpr float CELL_SIZE = 0.3F;
constexpr float CELL_HEIGHT = 0.2F;
constexpr int TILE_SIZE = 64;
constexpr int MAX_PATH = 4096;

// An agent, and how finely Recast is to see the world for it. The tiles stay the same.
struct Settings {
    float radius = 0.6F;
    float height = 2;
    float climb = 0.9F;
    // Cells along one of the default cells.
    int split = 1;
    float cell_height = CELL_HEIGHT;
    float edge_max_error = 1.3F;
};

inline void require(bool succeeded, const char* step) {
    if (!succeeded) throw std::runtime_error(step);
}

template <class T>
using Freed = std::unique_ptr<T, void (*)(T*)>;

struct Path {
    std::vector<uf_vec3> corners;
    bool complete = false;

    double length() const {
        double sum = 0;
        for (size_t index = 1; index < corners.size(); ++index)
            sum += rcVdist(&corners[index - 1].x, &corners[index].x);
        return sum;
    }
};

class Navmesh {
public:
    explicit Navmesh(const dtNavMeshParams& params = {
                         {0, 0, 0}, TILE_SIZE* CELL_SIZE, TILE_SIZE* CELL_SIZE, 4096, 1024}) {
        require(dtStatusSucceed(navmesh_.init(&params)), "dtNavMesh::init");
        require(dtStatusSucceed(query_.init(&navmesh_, 65535)), "dtNavMeshQuery::init");
    }

    explicit Navmesh(const Settings& settings) : Navmesh() { settings_ = settings; }

    const dtNavMesh& detour() const { return navmesh_; }

    // No bytes clear the tile.
    void replace(uf_tile tile, const uint8_t* bytes, size_t size) {
        navmesh_.removeTile(navmesh_.getTileRefAt(tile.x, tile.y, 0), nullptr, nullptr);
        if (size == 0) return;
        auto* copy = static_cast<uint8_t*>(std::memcpy(dtAlloc(size, DT_ALLOC_PERM), bytes, size));
        const dtStatus status = navmesh_.addTile(copy, static_cast<int>(size), DT_TILE_FREE_DATA, 0, nullptr);
        require(dtStatusSucceed(status), "dtNavMesh::addTile");
    }

    // `bottom` lies under the whole level, so that all tiles share one grid of voxels.
    void bake(uf_tile tile, const uf_tile_mesh_data& mesh, float bottom) {
        const int split = settings_.split;
        const float cell_height = settings_.cell_height;
        const int height = static_cast<int>(std::ceil(settings_.height / cell_height - 1e-4F));
        const int climb = static_cast<int>(std::floor(settings_.climb / cell_height + 1e-4F));
        const int radius = static_cast<int>(std::ceil(settings_.radius / cell_size() - 1e-4F));
        const int border = radius + 3;
        const int width = TILE_SIZE * split + 2 * border;
        const auto edge = [&](int index, int cells) {
            return static_cast<float>(index * TILE_SIZE * split + cells) * cell_size();
        };
        const float low[] = {edge(tile.x, -border), bottom, edge(tile.y, -border)};
        const float high[] = {edge(tile.x + 1, border), mesh.bounds_max[1] + 1, edge(tile.y + 1, border)};
        const auto vertices = static_cast<int>(mesh.vertex_count);
        const auto triangles = static_cast<int>(mesh.triangle_count);
        std::vector<uint8_t> areas(mesh.areas, mesh.areas + triangles);
        rcContext context(false);
        rcClearUnwalkableTriangles(&context, 45, mesh.positions, vertices, mesh.indices, triangles, areas.data());

        const Freed<rcHeightfield> solid(rcAllocHeightfield(), rcFreeHeightField);
        require(rcCreateHeightfield(&context, *solid, width, width, low, high, cell_size(), cell_height),
                "heightfield");
        rcRasterizeTriangles(&context, mesh.positions, vertices, mesh.indices, areas.data(), triangles, *solid, climb);
        rcFilterLowHangingWalkableObstacles(&context, climb, *solid);
        rcFilterLedgeSpans(&context, height, climb, *solid);
        rcFilterWalkableLowHeightSpans(&context, height, *solid);

        const Freed<rcCompactHeightfield> open(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
        const Freed<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
        const Freed<rcPolyMesh> polygons(rcAllocPolyMesh(), rcFreePolyMesh);
        const Freed<rcPolyMeshDetail> detail(rcAllocPolyMeshDetail(), rcFreePolyMeshDetail);
        require(rcBuildCompactHeightfield(&context, height, climb, *solid, *open) &&
                    rcErodeWalkableArea(&context, radius, *open) && rcBuildDistanceField(&context, *open) &&
                    rcBuildRegions(&context, *open, border, 8 * 8 * split * split, 20 * 20 * split * split) &&
                    rcBuildContours(&context, *open, settings_.edge_max_error, 40 * split, *contours) &&
                    rcBuildPolyMesh(&context, *contours, 6, *polygons) &&
                    rcBuildPolyMeshDetail(&context, *polygons, *open, 6 * CELL_SIZE, CELL_HEIGHT, *detail),
                "Recast");
        add(tile, *polygons, *detail);
    }

    // Gives false if there is no navmesh near.
    bool snap(uf_vec3& point, dtPolyRef* polygon = nullptr) const {
        const float extents[] = {2, 4, 2};
        const uf_vec3 centre = point;
        dtPolyRef found = 0;
        query_.findNearestPoly(&centre.x, extents, &filter_, &found, &point.x);
        if (polygon != nullptr) *polygon = found;
        return found != 0;
    }

    Path find_path(uf_vec3 start, uf_vec3 end) const {
        dtPolyRef first = 0;
        dtPolyRef last = 0;
        if (!snap(start, &first) || !snap(end, &last)) return {};
        std::vector<dtPolyRef> corridor(MAX_PATH);
        int length = 0;
        int count = 0;
        query_.findPath(first, last, &start.x, &end.x, &filter_, corridor.data(), &length, MAX_PATH);
        Path path{std::vector<uf_vec3>(MAX_PATH), corridor[static_cast<size_t>(length) - 1] == last};
        query_.findStraightPath(&start.x, &end.x, corridor.data(), length, &path.corners[0].x, nullptr, nullptr, &count,
                                MAX_PATH);
        path.corners.resize(static_cast<size_t>(count));
        return path;
    }

    // The same points in every run.
    std::vector<uf_vec3> random_points(size_t count) const {
        static std::mt19937 engine;
        engine.seed(1);
        const auto uniform = [] { return static_cast<float>(engine() >> 8U) * 0x1p-24F; };
        std::vector<uf_vec3> points(count);
        for (uf_vec3& point : points) {
            dtPolyRef polygon = 0;
            int tries = 0;
            while (dtStatusFailed(query_.findRandomPoint(&filter_, uniform, &polygon, &point.x))) {
                require(++tries < 100, "findRandomPoint");
            }
        }
        return points;
    }

private:
    float cell_size() const { return CELL_SIZE / static_cast<float>(settings_.split); }

    void add(uf_tile tile, const rcPolyMesh& polygons, const rcPolyMeshDetail& detail) {
        if (polygons.npolys == 0) return replace(tile, nullptr, 0);
        const std::vector<uint16_t> flags(static_cast<size_t>(polygons.npolys), 1);
        dtNavMeshCreateParams params{};
        params.verts = polygons.verts;
        params.vertCount = polygons.nverts;
        params.polys = polygons.polys;
        params.polyFlags = flags.data();
        params.polyAreas = polygons.areas;
        params.polyCount = polygons.npolys;
        params.nvp = polygons.nvp;
        params.detailMeshes = detail.meshes;
        params.detailVerts = detail.verts;
        params.detailVertsCount = detail.nverts;
        params.detailTris = detail.tris;
        params.detailTriCount = detail.ntris;
        params.tileX = tile.x;
        params.tileY = tile.y;
        rcVcopy(params.bmin, polygons.bmin);
        rcVcopy(params.bmax, polygons.bmax);
        params.walkableHeight = settings_.height;
        params.walkableRadius = settings_.radius;
        params.walkableClimb = settings_.climb;
        params.cs = cell_size();
        params.ch = settings_.cell_height;
        params.buildBvTree = true;
        uint8_t* bytes = nullptr;
        int size = 0;
        require(dtCreateNavMeshData(&params, &bytes, &size), "dtCreateNavMeshData");
        replace(tile, bytes, static_cast<size_t>(size));
        dtFree(bytes);
    }

    Settings settings_;
    dtNavMesh navmesh_;
    dtNavMeshQuery query_;
    dtQueryFilter filter_;
};

// The tiles of a world that have changed, with their geometry as it is now.
class ChangedTiles {
public:
    explicit ChangedTiles(uf_world* world) {
        uf_tile_change change{};
        for (size_t count = 0; uf_world_take_changed_tiles(world, &change, 1, &count) == UF_OK && count == 1;) {
            uf_tile_mesh* mesh = nullptr;
            require(uf_world_get_tile_mesh(world, change.tile, &mesh) == UF_OK, uf_last_error());
            tiles_.emplace_back(change.tile, Freed<uf_tile_mesh>(mesh, uf_tile_mesh_release));
        }
    }

    size_t count() const { return tiles_.size(); }

    void bake_into(Navmesh& navmesh, float bottom) const {
        for (const auto& [tile, mesh] : tiles_) {
            uf_tile_mesh_data data{};
            if (mesh && uf_tile_mesh_get_data(mesh.get(), &data) == UF_OK) {
                navmesh.bake(tile, data, bottom);
            } else {
                navmesh.replace(tile, nullptr, 0);
            }
        }
    }

private:
    std::vector<std::pair<uf_tile, Freed<uf_tile_mesh>>> tiles_;
};

struct Agreement {
    // The share of pairs that both navmeshes join or both do not.
    double reachability = 0;
    size_t joined_pairs = 0;
    // The mean size of the difference in length over the joined pairs, as a share of the stock length.
    double length_difference = 0;
    // The same with its sign: above 0 where our paths are longer.
    double length_bias = 0;
};

// Finds paths between random points of the stock navmesh, on it and on the navigator's first agent.
inline Agreement compare(const Navmesh& navmesh, const uf_navigator* navigator, size_t pairs) {
    const std::vector<uf_vec3> points = navmesh.random_points(2 * pairs);
    Agreement result;
    for (size_t index = 0; index < points.size(); index += 2) {
        const Path theirs = navmesh.find_path(points[index], points[index + 1]);
        Path ours{std::vector<uf_vec3>(MAX_PATH)};
        size_t count = 0;
        uf_navigator_find_path(navigator, 0, points[index], points[index + 1], nullptr, ours.corners.data(), MAX_PATH,
                               &count, &ours.complete);
        ours.corners.resize(count);
        if (ours.complete == theirs.complete) result.reachability += 1.0 / static_cast<double>(pairs);
        if (!ours.complete || !theirs.complete || theirs.length() == 0) continue;
        const double difference = ours.length() / theirs.length() - 1;
        ++result.joined_pairs;
        result.length_difference += std::abs(difference);
        result.length_bias += difference;
    }
    result.length_difference /= static_cast<double>(result.joined_pairs);
    result.length_bias /= static_cast<double>(result.joined_pairs);
    return result;
}

}  // namespace stock
