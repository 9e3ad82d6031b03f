// The C functions through which Rust runs Detour. The files one folder up mirror the structs.

#include "detour_sources.hpp"

UnderfootAllocator underfoot_bridge_allocator;

void underfoot_bridge_unreachable() {
    abort();
}

namespace {

static_assert(sizeof(dtMeshHeader) == 100 && sizeof(dtPoly) == 32 && sizeof(dtLink) == 16 && sizeof(dtPolyDetail) == 12,
              "Rust reads tiles in place");

struct Rules {
    uint64_t excluded_areas;
    float costs[DT_MAX_AREAS];
};

class AreaFilter final : public dtQueryFilter {
public:
    explicit AreaFilter(const void* rules) : rules_(*static_cast<const Rules*>(rules)) {}

    bool passFilter(dtPolyRef, const dtMeshTile*, const dtPoly* polygon) const override {
        return (rules_.excluded_areas >> polygon->getArea() & 1) == 0 && --budget >= 0;
    }

    float getCost(const float* from, const float* to, dtPolyRef, const dtMeshTile*, const dtPoly*, dtPolyRef,
                  const dtMeshTile*, const dtPoly* polygon, dtPolyRef, const dtMeshTile*,
                  const dtPoly*) const override {
        return dtVdist(from, to) * rules_.costs[polygon->getArea()];
    }

    // How many more polygons may pass.
    mutable int64_t budget = INT64_MAX;

private:
    const Rules& rules_;
};

// Detour's choice of the nearest polygon, among those whose nearest point is in an upright cylinder.
class NearestInCylinder final : public dtPolyQuery {
public:
    NearestInCylinder(const dtNavMeshQuery& query, const float* centre, const float* half_extents, float* point)
        : query_(query), centre_(centre), radius_(half_extents[0]), height_(half_extents[1]), point_(point) {}

    void process(const dtMeshTile* tile, dtPoly**, dtPolyRef* refs, int count) override {
        for (int i = 0; i < count; ++i) {
            float closest[3];
            bool is_over = false;
            query_.closestPointOnPoly(refs[i], centre_, closest, &is_over);
            const float rise = dtAbs(closest[1] - centre_[1]);
            const float distance =
                is_over ? dtSqr(dtMax(rise - tile->header->walkableClimb, 0.0F)) : dtVdistSqr(centre_, closest);
            if (distance < least_ && rise <= height_ && dtVdist2D(centre_, closest) <= radius_) {
                least_ = distance;
                polygon = refs[i];
                dtVcopy(point_, closest);
            }
        }
    }

    dtPolyRef polygon = 0;

private:
    const dtNavMeshQuery& query_;
    const float* centre_;
    float radius_, height_;
    float* point_;
    float least_ = FLT_MAX;
};

struct PolygonView {
    float corners[DT_VERTS_PER_POLYGON][3];
    uint32_t corner_count, area, link;
};

struct RayResult {
    dtPolyRef last;
    float fraction;
    float normal[3];
};

dtNavMesh& navmesh_of(void* handle) {
    return *static_cast<dtNavMesh*>(handle);
}
dtNavMeshQuery& query_of(void* handle) {
    return *static_cast<dtNavMeshQuery*>(handle);
}

// A link's place among its polygon's, by what does not depend on the order in which tiles came.
uint64_t rank(const dtNavMesh& navmesh, const dtMeshTile& from, const dtLink& link) {
    const dtMeshHeader& to = *navmesh.getTile(int(navmesh.decodePolyIdTile(link.ref)))->header;
    const int neighbour = (to.y - from.header->y + 1) * 3 + (to.x - from.header->x + 1);
    return uint64_t(link.edge) << 40 | uint64_t(neighbour) << 32 | navmesh.decodePolyIdPoly(link.ref);
}

// A search breaks ties by the order of links, which Detour leaves as the order in which the bakes finished.
void sort_links(const dtNavMesh& navmesh, const dtMeshTile& tile) {
    for (int i = 0; i < tile.header->polyCount; ++i) {
        unsigned sorted = DT_NULL_LINK;
        for (unsigned index = tile.polys[i].firstLink; index != DT_NULL_LINK;) {
            dtLink& link = tile.links[index];
            const unsigned following = link.next;
            const uint64_t own_rank = rank(navmesh, tile, link);
            unsigned* place = &sorted;
            while (*place != DT_NULL_LINK && rank(navmesh, tile, tile.links[*place]) < own_rank) {
                place = &tile.links[*place].next;
            }
            link.next = *place;
            *place = index;
            index = following;
        }
        tile.polys[i].firstLink = sorted;
    }
}

}  // namespace

// Handles are void*, because a function whose signature names one of Detour's types would not reach the linker either.
extern "C" {

// Runs once, before any other function of the bridge.
void underfoot_bridge_connect(UnderfootAllocator allocator) {
    underfoot_bridge_allocator = allocator;
    // This has a local static, and the guard that would make its first use safe among threads is the C++ library's.
    const float origin[3] = {0, 0, 0};
    dtVequal(origin, origin);
}

// `parameters` is a dtNavMeshCreateParams. Gives bytes from the allocator, or NULL.
uint8_t* underfoot_tile_create(void* parameters, size_t parameters_size, int32_t* size) {
    uint8_t* bytes = nullptr;
    const bool same_layout = parameters_size == sizeof(dtNavMeshCreateParams);
    return same_layout && dtCreateNavMeshData(static_cast<dtNavMeshCreateParams*>(parameters), &bytes, size) ? bytes
                                                                                                             : nullptr;
}

void* underfoot_navmesh_create(float tile_width, int32_t capacity) {
    const dtNavMeshParams parameters = {{0, 0, 0}, tile_width, tile_width, capacity, 1 << DT_POLY_BITS};
    auto* navmesh = create<dtNavMesh>();
    navmesh->init(&parameters);
    return navmesh;
}

void underfoot_navmesh_destroy(void* navmesh) {
    destroy(&navmesh_of(navmesh));
}

// Links a tile in place. The bytes stay the caller's, and must outlive the tile.
bool underfoot_navmesh_add(void* handle, uint8_t* bytes, int32_t size) {
    dtNavMesh& navmesh = navmesh_of(handle);
    if (dtStatusFailed(navmesh.addTile(bytes, size, 0, 0, nullptr))) {
        return false;
    }
    const auto& header = *reinterpret_cast<const dtMeshHeader*>(bytes);
    for (int y = header.y - 1; y <= header.y + 1; ++y) {
        for (int x = header.x - 1; x <= header.x + 1; ++x) {
            if (const dtMeshTile* tile = navmesh.getTileAt(x, y, 0)) {
                sort_links(navmesh, *tile);
            }
        }
    }
    return true;
}

void underfoot_navmesh_remove(void* handle, int32_t x, int32_t y) {
    dtNavMesh& navmesh = navmesh_of(handle);
    navmesh.removeTile(navmesh.getTileRefAt(x, y, 0), nullptr, nullptr);
}

void* underfoot_search_create() {
    return create<dtNavMeshQuery>();
}

void underfoot_search_destroy(void* search) {
    destroy(&query_of(search));
}

// Allocates on the first call only, as long as max_nodes stays the same.
void underfoot_search_attach(void* search, void* navmesh, int32_t max_nodes) {
    query_of(search).init(static_cast<dtNavMesh*>(navmesh), max_nodes);
}

// Gives 0 where there is no polygon.
uint64_t underfoot_search_nearest(void* search, const void* rules, const float* centre, const float* half_extents,
                                  float* point) {
    const AreaFilter filter(rules);
    NearestInCylinder nearest(query_of(search), centre, half_extents, point);
    query_of(search).queryPolygons(centre, half_extents, &filter, &nearest);
    return nearest.polygon;
}

void underfoot_search_closest_on(void* search, uint64_t polygon, const float* position, float* point) {
    query_of(search).closestPointOnPoly(polygon, position, point, nullptr);
}

// Gives false for a ref that names no polygon.
bool underfoot_search_describe(void* search, uint64_t ref, void* result) {
    const dtNavMesh& navmesh = *query_of(search).getAttachedNavMesh();
    const dtMeshTile* tile = nullptr;
    const dtPoly* polygon = nullptr;
    if (dtStatusFailed(navmesh.getTileAndPolyByRef(ref, &tile, &polygon))) {
        return false;
    }
    PolygonView& view = *static_cast<PolygonView*>(result);
    for (int i = 0; i < polygon->vertCount; ++i) {
        dtVcopy(view.corners[i], &tile->verts[polygon->verts[i] * 3]);
    }
    const dtOffMeshConnection* link = navmesh.getOffMeshConnectionByRef(ref);
    view.corner_count = polygon->vertCount;
    view.area = polygon->getArea();
    view.link = link != nullptr ? link->userId : UINT32_MAX;
    return true;
}

// Each of the rest gives Detour's status, and writes up to `capacity` items and their count.

uint32_t underfoot_search_corridor(void* search, const void* rules, uint64_t first, uint64_t last, const float* start,
                                   const float* end, uint64_t* polygons, int32_t capacity, int32_t* count) {
    const AreaFilter filter(rules);
    return query_of(search).findPath(first, last, start, end, &filter, polygons, count, capacity);
}

// Each walk between off-mesh links is pulled tight alone: Detour skips a link that starts where the last corner is.
uint32_t underfoot_search_corners(void* search, const uint64_t* corridor, int32_t length, const float* start,
                                  const float* end, bool split_at_areas, float* corners, uint64_t* entered,
                                  int32_t capacity, int32_t* count) {
    const dtNavMesh& navmesh = *query_of(search).getAttachedNavMesh();
    float from[3], to[3], landing[3];
    dtVcopy(landing, start);
    *count = 0;
    for (int first = 0, past = 0; first < length; first = past + 1) {
        dtVcopy(from, landing);
        dtVcopy(to, end);
        for (past = first + 1; past < length; ++past) {
            // This succeeds only for a link.
            const dtStatus status =
                navmesh.getOffMeshConnectionPolyEndPoints(corridor[past - 1], corridor[past], to, landing);
            if (dtStatusSucceed(status)) {
                break;
            }
        }
        float* const walk = corners + *count * 3;
        int added = 0;
        const dtStatus status = query_of(search).findStraightPath(
            from, to, corridor + first, past - first, walk, nullptr, entered + *count, &added, capacity - *count,
            split_at_areas ? DT_STRAIGHTPATH_AREA_CROSSINGS : 0);
        *count += added;
        if (status != DT_SUCCESS) {
            return status;
        }
        // Detour takes the height detail from an end that is on its polygon's edge, as a link's often is.
        dtVcopy(walk, from);
        dtVcopy(walk + (added - 1) * 3, to);
        entered[*count - 1] = past < length ? corridor[past] : 0;
    }
    return DT_SUCCESS;
}

uint32_t underfoot_search_around(void* search, const void* rules, uint64_t first, const float* centre, float radius,
                                 uint64_t* polygons, int32_t capacity, int32_t* count) {
    const AreaFilter filter(rules);
    return query_of(search).findPolysAroundCircle(first, centre, radius, &filter, polygons, nullptr, nullptr, count,
                                                  capacity);
}

uint32_t underfoot_search_ray(void* search, const void* rules, uint64_t first, const float* start, const float* end,
                              uint64_t* polygons, int32_t capacity, void* result) {
    AreaFilter filter(rules);
    // Detour's walk keeps no record of where it has been, so rounding could send it round a vertex for ever.
    filter.budget = int64_t(capacity) * 4;
    RayResult& ray = *static_cast<RayResult*>(result);
    int count = 0;
    const dtStatus status =
        query_of(search).raycast(first, start, end, &filter, &ray.fraction, ray.normal, polygons, &count, capacity);
    ray.last = count > 0 ? polygons[count - 1] : first;
    return filter.budget < 0 ? status | DT_OUT_OF_NODES : status;
}

}  // extern "C"
