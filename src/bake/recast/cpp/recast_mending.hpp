// What mends, or finds, the faults of Recast's regions and outlines.
#pragma once

#include "recast_sources.hpp"

namespace {

// Recast's layer merge ignores areas, so a region may cover several. This gives each patch of one area its own region.
// Gives false if the numbers run out.
bool part_regions_by_area(rcCompactHeightfield& surface) {
    struct Place {
        int x, z, span;
    };
    rcTempVector<uint16_t> regions(surface.spanCount, 0);
    rcTempVector<Place> waiting;
    uint16_t count = 0;
    for (int column = 0; column < surface.width * surface.height; ++column) {
        const rcCompactCell& cell = surface.cells[column];
        for (int first = int(cell.index); first < int(cell.index + cell.count); ++first) {
            const uint16_t region = surface.spans[first].reg;
            if (region == 0 || (region & RC_BORDER_REG) != 0) {
                regions[first] = region;
            } else if (regions[first] == 0) {
                if (++count == RC_BORDER_REG) {
                    return false;
                }
                regions[first] = count;
                waiting.push_back({column % surface.width, column / surface.width, first});
            }
            while (!waiting.empty()) {
                const Place here = waiting.back();
                waiting.pop_back();
                for (int side = 0; side < 4; ++side) {
                    const int floor = rcGetCon(surface.spans[here.span], side);
                    if (floor == RC_NOT_CONNECTED) {
                        continue;
                    }
                    const int x = here.x + rcGetDirOffsetX(side);
                    const int z = here.z + rcGetDirOffsetY(side);
                    const int span = int(surface.cells[z * surface.width + x].index) + floor;
                    if (regions[span] == 0 && surface.spans[span].reg == region &&
                        surface.areas[span] == surface.areas[first]) {
                        regions[span] = count;
                        waiting.push_back({x, z, span});
                    }
                }
            }
        }
    }
    for (int span = 0; span < surface.spanCount; ++span) {
        surface.spans[span].reg = regions[span];
    }
    surface.maxRegions = count;
    return true;
}

// Whether an outline leads on to another region along the edge between two polygon vertices.
bool is_portal(const rcContour& outline, const uint16_t* from, const uint16_t* to) {
    const auto is_at = [](const int* corner, const uint16_t* vertex) {
        return corner[0] == vertex[0] && corner[2] == vertex[2];
    };
    for (int index = 0; index < outline.nverts; ++index) {
        const int* corner = outline.verts + 4 * index;
        const int beyond = corner[3] & RC_CONTOUR_REG_MASK;
        if (beyond != 0 && (beyond & RC_BORDER_REG) == 0 && is_at(corner, from) &&
            is_at(outline.verts + 4 * ((index + 1) % outline.nverts), to)) {
            return true;
        }
    }
    return false;
}

// Recast drops a region without a word if simplifying turns its outline inside out. Its neighbours then have a wall
// where their outlines led on to it.
bool has_crack(const rcContourSet& outlines, const rcPolyMesh& polygons) {
    rcTempVector<const rcContour*> outline_of_region;
    for (int index = 0; index < outlines.nconts; ++index) {
        const rcContour& outline = outlines.conts[index];
        while (outline_of_region.size() <= outline.reg) {
            outline_of_region.push_back(nullptr);
        }
        if (outline.nverts >= 3) {
            outline_of_region[outline.reg] = &outline;
        }
    }
    for (int index = 0; index < polygons.npolys; ++index) {
        const uint16_t* corners = polygons.polys + 2 * polygons.nvp * index;
        const rcContour* outline = outline_of_region[polygons.regs[index]];
        for (int side = 0; outline != nullptr && side < polygons.nvp && corners[side] != RC_MESH_NULL_IDX; ++side) {
            const bool is_last = side + 1 == polygons.nvp || corners[side + 1] == RC_MESH_NULL_IDX;
            if (corners[polygons.nvp + side] == RC_MESH_NULL_IDX &&
                is_portal(*outline, polygons.verts + 3 * corners[side],
                          polygons.verts + 3 * corners[is_last ? 0 : side + 1])) {
                return true;
            }
        }
    }
    return false;
}

}  // namespace
