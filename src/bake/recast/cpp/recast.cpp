// The C functions through which Rust runs Recast. The files in ../bridge mirror the structs.
//
// Everything here is in cells: a column is 1 wide, a voxel 1 high, and the field's corner is the origin.

#include "recast_mending.hpp"

UnderfootAllocator underfoot_bridge_allocator;

void underfoot_bridge_unreachable() {
    abort();
}

namespace {

static_assert(sizeof(rcCompactCell) == 4 && sizeof(rcCompactSpan) == 8, "Rust reads these in place");

struct CellRect {
    int32_t x, z, width, depth;
};

struct Solid {
    uint16_t x, z;
    uint32_t span;
};

struct Water {
    CellRect rect;
    int32_t level, feet, lowest_wadeable, area;
};

struct AgentCells {
    int32_t height, climb, radius;
    bool filter_low_obstacles, filter_ledges, filter_low_ceilings;
};

struct SurfaceView {
    rcCompactCell* cells;
    rcCompactSpan* spans;
    uint8_t* areas;
    int32_t width, span_count;
};

enum Partition : int32_t { WATERSHED, MONOTONE, LAYERS };

struct Outlining {
    Partition partition;
    int32_t border, min_region_area, merge_region_area, max_edge_length, max_corners;
    float max_edge_error;
};

struct Limits {
    int32_t outline_vertices, tile_vertices;
};

struct PolygonsView {
    const uint16_t* vertices;
    const uint16_t* polygons;
    const uint16_t* regions;
    const uint8_t* areas;
    int32_t vertex_count, polygon_count;
};

enum Outcome : int32_t { DONE, TOO_MANY_REGIONS, OUTLINE_TOO_LONG, TOO_MANY_VERTICES, RECAST_FAILED, CRACKED };

using LogFunction = void (*)(void* user, const char* text, size_t length);

class Context final : public rcContext {
public:
    Context(LogFunction log, void* user) : rcContext(false), log_(log), user_(user) { enableLog(log != nullptr); }

private:
    void doLog(rcLogCategory, const char* text, int length) override { log_(user_, text, size_t(length)); }

    LogFunction log_;
    void* user_;
};

// Recast's own struct, over arrays that stay Rust's.
struct BorrowedSurface : rcCompactHeightfield {
    explicit BorrowedSurface(const SurfaceView& view) {
        width = height = view.width;
        spanCount = view.span_count;
        cs = ch = 1;
        cells = view.cells;
        spans = view.spans;
        areas = view.areas;
    }
    ~BorrowedSurface() {
        cells = nullptr;
        spans = nullptr;
        areas = nullptr;
    }
};

bool partition(Context& context, rcCompactHeightfield& surface, const Outlining& how) {
    switch (how.partition) {
        case MONOTONE:
            return region::rcBuildRegionsMonotone(&context, surface, how.border, how.min_region_area,
                                                  how.merge_region_area);
        case LAYERS:
            return region::rcBuildLayerRegions(&context, surface, how.border, how.min_region_area) &&
                   part_regions_by_area(surface);
        default:
            return region::rcBuildDistanceField(&context, surface) &&
                   region::rcBuildRegions(&context, surface, how.border, how.min_region_area, how.merge_region_area);
    }
}

// Region numbers that reach the border's flag are taken for border, and their ground is lost.
bool region_numbers_overflowed(const rcCompactHeightfield& surface) {
    constexpr unsigned LAST_BORDER_REGION = RC_BORDER_REG | 4;
    uint16_t highest = 0;
    for (int i = 0; i < surface.spanCount; ++i) {
        highest = rcMax(highest, surface.spans[i].reg);
    }
    return highest > LAST_BORDER_REGION;
}

Outcome check_outlines(const rcContourSet& outlines, const Limits& limits) {
    int vertex_count = 0;
    for (int i = 0; i < outlines.nconts; ++i) {
        const rcContour& outline = outlines.conts[i];
        const int* first = outline.rverts;
        const int* last = outline.rverts + 4 * (outline.nrverts - 1);
        // Recast stops tracing after a fixed number of steps, and leaves the outline open.
        const bool closed = abs(first[0] - last[0]) + abs(first[2] - last[2]) <= 1;
        if (!closed || outline.nverts > limits.outline_vertices) {
            return OUTLINE_TOO_LONG;
        }
        vertex_count += outline.nverts;
    }
    return vertex_count > limits.tile_vertices ? TOO_MANY_VERTICES : DONE;
}

uint32_t pack(const rcSpan& span) {
    return span.smin | uint32_t(span.smax) << RC_SPAN_HEIGHT_BITS | uint32_t(span.area) << 2 * RC_SPAN_HEIGHT_BITS;
}

void add_packed(rcHeightfield& field, int x, int z, uint32_t span, int climb) {
    rasterization::addSpan(field, x, z, span & RC_SPAN_MAX_HEIGHT, span >> RC_SPAN_HEIGHT_BITS & RC_SPAN_MAX_HEIGHT,
                           uint8_t(span >> 2 * RC_SPAN_HEIGHT_BITS), climb);
}

rcHeightfield& field_of(void* handle) {
    return *static_cast<rcHeightfield*>(handle);
}

}  // namespace

// Handles are void*, because a function whose signature names one of Recast's types would not reach the linker either.
extern "C" {

// Runs once, before any other function of the bridge.
void underfoot_bridge_connect(UnderfootAllocator allocator) {
    underfoot_bridge_allocator = allocator;
}

void* underfoot_voxels_create(int32_t width) {
    const float low[3] = {0, 0, 0};
    const float high[3] = {float(width), RC_SPAN_MAX_HEIGHT - 1, float(width)};
    auto* field = create<rcHeightfield>();
    rcCreateHeightfield(nullptr, *field, width, width, low, high, 1, 1);
    return field;
}

void underfoot_voxels_destroy(void* voxels) {
    destroy(&field_of(voxels));
}

void underfoot_voxels_add(void* voxels, const void* spans, size_t count, int32_t climb) {
    const auto* solids = static_cast<const Solid*>(spans);
    for (size_t i = 0; i < count; ++i) {
        add_packed(field_of(voxels), solids[i].x, solids[i].z, solids[i].span, climb);
    }
}

void underfoot_voxels_add_water(void* voxels, const void* surface, int32_t climb) {
    rcHeightfield& field = field_of(voxels);
    const auto& [rect, level, feet, lowest_wadeable, area] = *static_cast<const Water*>(surface);
    for (int z = rect.z; z < rect.z + rect.depth; ++z) {
        for (int x = rect.x; x < rect.x + rect.width; ++x) {
            // Ground that just touches the surface from above would merge with it, so it counts as a bed too.
            const rcSpan* bed = nullptr;
            for (const rcSpan* span = field.spans[z * field.width + x]; span != nullptr && int(span->smin) <= level + 1;
                 span = span->next) {
                bed = span;
            }
            if (bed == nullptr || bed->area == RC_NULL_AREA || int(bed->smax) < lowest_wadeable) {
                rasterization::addSpan(field, x, z, uint16_t(feet), uint16_t(feet + 1), uint8_t(area), climb);
            }
        }
    }
}

// Writes where each column starts and the last one ends. Also writes the spans, unless that is NULL.
void underfoot_voxels_save(void* voxels, uint32_t* starts, uint32_t* spans) {
    const rcHeightfield& field = field_of(voxels);
    uint32_t count = 0;
    for (int column = 0; column < field.width * field.height; ++column) {
        starts[column] = count;
        for (const rcSpan* span = field.spans[column]; span != nullptr; span = span->next, ++count) {
            if (spans != nullptr) {
                spans[count] = pack(*span);
            }
        }
    }
    starts[field.width * field.height] = count;
}

void underfoot_voxels_load(void* voxels, const void* part, const uint32_t* starts, const uint32_t* spans) {
    rcHeightfield& field = field_of(voxels);
    const CellRect& rect = *static_cast<const CellRect*>(part);
    for (int z = rect.z; z < rect.z + rect.depth; ++z) {
        for (int x = rect.x; x < rect.x + rect.width; ++x) {
            const int column = z * field.width + x;
            // From the top down, each span goes at the head of its column's list.
            for (uint32_t i = starts[column + 1]; i-- > starts[column];) {
                add_packed(field, x, z, spans[i], 0);
            }
        }
    }
}

// Filters, compacts and erodes one part of the voxels, which are of no further use. The view lasts as the result
// does.
void* underfoot_surface_create(void* voxels, const void* part, const void* size, void* result_view) {
    const rcHeightfield& whole = field_of(voxels);
    const CellRect& rect = *static_cast<const CellRect*>(part);
    const AgentCells& agent = *static_cast<const AgentCells*>(size);
    Context silent(nullptr, nullptr);
    rcHeightfield field;
    rcCreateHeightfield(nullptr, field, rect.width, rect.depth, whole.bmin, whole.bmax, 1, 1);
    for (int z = 0; z < rect.depth; ++z) {
        memcpy(field.spans + z * rect.width, whole.spans + (rect.z + z) * whole.width + rect.x,
               rect.width * sizeof(rcSpan*));
    }
    if (agent.filter_low_obstacles) {
        filter::rcFilterLowHangingWalkableObstacles(&silent, agent.climb, field);
    }
    if (agent.filter_ledges) {
        // Recast's filter misses a drop with exactly the agent's height of room over it: it tests > for >=.
        filter::rcFilterLedgeSpans(&silent, agent.height - 1, agent.climb, field);
    }
    if (agent.filter_low_ceilings) {
        filter::rcFilterWalkableLowHeightSpans(&silent, agent.height, field);
    }
    auto* surface = create<rcCompactHeightfield>();
    rcBuildCompactHeightfield(&silent, agent.height, agent.climb, field, *surface);
    area::rcErodeWalkableArea(&silent, agent.radius, *surface);
    *static_cast<SurfaceView*>(result_view) = {surface->cells, surface->spans, surface->areas, rect.width,
                                               surface->spanCount};
    return surface;
}

// Writes the bottom of what is above each span of that surface, or UINT16_MAX. Recast's own headroom stops at 255.
void underfoot_surface_ceilings(void* voxels, const void* part, uint16_t* ceilings) {
    const rcHeightfield& field = field_of(voxels);
    const CellRect& rect = *static_cast<const CellRect*>(part);
    for (int z = rect.z; z < rect.z + rect.depth; ++z) {
        for (int x = rect.x; x < rect.x + rect.width; ++x) {
            for (const rcSpan* span = field.spans[z * field.width + x]; span != nullptr; span = span->next) {
                if (span->area != RC_NULL_AREA) {
                    *ceilings++ = span->next != nullptr ? uint16_t(span->next->smin) : UINT16_MAX;
                }
            }
        }
    }
}

void underfoot_surface_destroy(void* surface) {
    destroy(static_cast<rcCompactHeightfield*>(surface));
}

void* underfoot_polygons_create() {
    return create<rcPolyMesh>();
}

void underfoot_polygons_destroy(void* polygons) {
    destroy(static_cast<rcPolyMesh*>(polygons));
}

// Gives each span of a square surface its region, and cuts the regions into convex polygons.
int32_t underfoot_polygons_build(void* polygons, const void* surface_view, const void* outlining, const void* limits,
                                 LogFunction log, void* user, void* result_view) {
    rcPolyMesh& result = *static_cast<rcPolyMesh*>(polygons);
    const Outlining& how = *static_cast<const Outlining*>(outlining);
    Context context(log, user);
    BorrowedSurface surface(*static_cast<const SurfaceView*>(surface_view));
    if (!partition(context, surface, how) || region_numbers_overflowed(surface)) {
        return TOO_MANY_REGIONS;
    }
    rcContourSet outlines;
    if (!contour::rcBuildContours(&context, surface, how.max_edge_error, how.max_edge_length, outlines,
                                  RC_CONTOUR_TESS_WALL_EDGES)) {
        return RECAST_FAILED;
    }
    if (const Outcome outcome = check_outlines(outlines, *static_cast<const Limits*>(limits)); outcome != DONE) {
        return outcome;
    }
    if (!mesh::rcBuildPolyMesh(&context, outlines, how.max_corners, result)) {
        return RECAST_FAILED;
    }
    *static_cast<PolygonsView*>(result_view) = {result.verts, result.polys,  result.regs,
                                                result.areas, result.nverts, result.npolys};
    return has_crack(outlines, result) ? CRACKED : DONE;
}

}  // extern "C"
