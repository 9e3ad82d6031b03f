// Paths across a town, beside stock Detour on the same tiles. `--side=4000` sets the town's width in metres.

#include "support.hpp"

#if defined(HAVE_RECAST) && !defined(UF_NO_NAVIGATOR)

#include "../cpp-tests/stock_navmesh.hpp"

namespace {

using bench::check;

constexpr int MAX_CORNERS = 4096;
constexpr float ROOF_HEIGHT = 4;

struct Trip {
    uf_vec3 start, end;
};

// Flat ground with a turned house or wall for every 250 square metres.
class Town {
public:
    explicit Town(float side) : side_(side) {
        check(uf_world_create(nullptr, &world_));
        add({side / 2, -0.5F, side / 2}, {side, 1, side}, 0);
        bench::Random random(1);
        for (int index = 0; index < static_cast<int>(side * side / 250); ++index) {
            const bool is_house = index % 2 == 0;
            const uf_vec3 size = is_house ? uf_vec3{random.uniform(2, 10), ROOF_HEIGHT, random.uniform(2, 10)}
                                          : uf_vec3{random.uniform(4, 16), ROOF_HEIGHT, 0.4F};
            const uf_vec3 center{random.uniform(0, side), ROOF_HEIGHT / 2, random.uniform(0, side)};
            add(center, size, random.uniform(0, 6.2831853F));
            if (std::min(size.x, size.z) > 6) roofs_.push_back({center.x, ROOF_HEIGHT, center.z});
        }
        uint32_t agent = 0;
        check(uf_navigator_create(world_, nullptr, &navigator));
        check(uf_navigator_add_agent(navigator, nullptr, &agent));
        check(uf_navigator_wait(navigator, nullptr, nullptr));
    }
    Town(const Town&) = delete;
    Town& operator=(const Town&) = delete;
    ~Town() {
        uf_navigator_destroy(navigator);
        uf_world_destroy(world_);
    }

    // Both ends are in the streets, or else the end is on a roof.
    std::vector<Trip> trips(size_t count, float distance, bool to_roof) const {
        std::vector<Trip> trips;
        for (bench::Random random(2); trips.size() < count;) {
            const float angle = random.uniform(0, 6.2831853F);
            const uf_vec3 end = to_roof ? roofs_[random.below(roofs_.size())]
                                        : uf_vec3{random.uniform(0, side_), 0, random.uniform(0, side_)};
            const uf_vec3 start{end.x + distance * std::cos(angle), 0, end.z + distance * std::sin(angle)};
            if (is_in_street(start) && (to_roof || is_in_street(end))) trips.push_back({start, end});
        }
        return trips;
    }

    uf_navigator* navigator = nullptr;

private:
    void add(uf_vec3 center, uf_vec3 size, float angle) {
        const float c = std::cos(angle);
        const float s = std::sin(angle);
        const uf_transform pose{{c, 0, s, center.x, 0, 1, 0, center.y, -s, 0, c, center.z}};
        uf_mesh* mesh = nullptr;
        check(uf_mesh_create_box({size.x / 2, size.y / 2, size.z / 2}, nullptr, &mesh));
        check(uf_world_add_object(world_, objects_++, mesh, &pose, nullptr));
        uf_mesh_release(mesh);
    }

    // A house has a floor of its own inside, so a street is what the town's edge can be reached from.
    bool is_in_street(uf_vec3 point) const {
        uf_path_options exact{};
        check(uf_path_options_init(&exact, sizeof exact));
        exact.search_radius = 0.01F;
        exact.search_height = 1;
        uf_vec3 nearest{};
        if (uf_navigator_nearest_point(navigator, 0, point, &exact, &nearest, nullptr) != UF_OK) return false;
        bool reachable = false;
        exact.search_radius = 10;
        check(uf_navigator_is_reachable(navigator, 0, point, {0, 0, 0}, &exact, &reachable));
        return reachable;
    }

    float side_;
    uf_world* world_ = nullptr;
    uint64_t objects_ = 0;
    std::vector<uf_vec3> roofs_;
};

struct Answer {
    bool complete = false;
    double length = 0;
};

Answer answer_of(bool complete, const std::vector<uf_vec3>& corners, size_t count) {
    Answer answer{complete, 0};
    for (size_t index = 1; index < count; ++index) answer.length += rcVdist(&corners[index - 1].x, &corners[index].x);
    return answer;
}

// Our tiles in a stock Detour with 65,535 nodes.
class Peer {
public:
    explicit Peer(uf_navigator* navigator) : navmesh_(params(navigator)) {
        std::vector<uint8_t> bytes(1U << 20U);
        uf_tile_change change{};
        size_t count = 0;
        while (uf_navigator_take_changed_tiles(navigator, 0, &change, 1, &count) == UF_OK && count == 1) {
            size_t size = 0;
            check(uf_navigator_get_tile_data(navigator, 0, change.tile, bytes.data(), bytes.size(), &size));
            navmesh_.replace(change.tile, bytes.data(), size);
        }
        stock::require(dtStatusSucceed(query_.init(&navmesh_.detour(), 65535)), "dtNavMeshQuery::init");
    }

    Answer find_path(Trip trip) {
        // The range in which our own queries look by default.
        const float extents[] = {2.1F, 4, 2.1F};
        dtPolyRef first = 0;
        dtPolyRef last = 0;
        Trip near{};
        int length = 0;
        int count = 0;
        query_.findNearestPoly(&trip.start.x, extents, &filter_, &first, &near.start.x);
        query_.findNearestPoly(&trip.end.x, extents, &filter_, &last, &near.end.x);
        query_.findPath(first, last, &near.start.x, &near.end.x, &filter_, corridor_.data(), &length, MAX_CORNERS);
        query_.findStraightPath(&near.start.x, &near.end.x, corridor_.data(), length, &corners_[0].x, nullptr, nullptr,
                                &count, MAX_CORNERS);
        const bool complete = length > 0 && corridor_[static_cast<size_t>(length) - 1] == last;
        return answer_of(complete, corners_, static_cast<size_t>(count));
    }

private:
    static dtNavMeshParams params(const uf_navigator* navigator) {
        uf_detour_params ours{};
        check(uf_navigator_get_detour_params(navigator, 0, &ours));
        return {{0, 0, 0}, ours.tile_width, ours.tile_height, ours.max_tiles, ours.max_polygons};
    }

    stock::Navmesh navmesh_;
    dtNavMeshQuery query_;
    dtQueryFilter filter_;
    std::vector<dtPolyRef> corridor_ = std::vector<dtPolyRef>(MAX_CORNERS);
    std::vector<uf_vec3> corners_ = std::vector<uf_vec3>(MAX_CORNERS);
};

void compare(const char* name, const Town& town, Peer& peer, const std::vector<Trip>& trips) {
    std::vector<Answer> ours(trips.size()), theirs(trips.size());
    std::vector<uf_vec3> corners(MAX_CORNERS);
    const auto find_ours = [&] {
        for (size_t index = 0; index < trips.size(); ++index) {
            size_t count = 0;
            bool complete = false;
            check(uf_navigator_find_path(town.navigator, 0, trips[index].start, trips[index].end, nullptr,
                                         corners.data(), corners.size(), &count, &complete));
            ours[index] = answer_of(complete, corners, count);
        }
    };
    const auto find_theirs = [&] {
        std::transform(trips.begin(), trips.end(), theirs.begin(), [&](Trip trip) { return peer.find_path(trip); });
    };
    const std::vector<double> seconds = bench::median_seconds({find_ours, find_theirs});
    std::vector<double> ratios;
    size_t arrivals = 0;
    for (size_t index = 0; index < trips.size(); ++index) {
        arrivals += ours[index].complete ? 1 : 0;
        if (ours[index].complete && theirs[index].complete) ratios.push_back(ours[index].length / theirs[index].length);
    }
    const double microseconds = 1e6 / static_cast<double>(trips.size());
    std::printf("| %s | %.2f | %.2f | %.1f | %zu, %zu of %zu |", name, seconds[0] * microseconds,
                seconds[1] * microseconds, seconds[1] / seconds[0], arrivals, ratios.size(), trips.size());
    if (!ratios.empty()) {
        std::printf(" %.4f, %.4f", bench::geometric_mean(ratios), *std::max_element(ratios.begin(), ratios.end()));
    }
    std::printf(" |\n");
}

}  // namespace

int main(int argc, char** argv) try {
    float side = 1500;
    for (int index = 1; index < argc; ++index) {
        if (std::strncmp(argv[index], "--side=", 7) == 0) {
            side = std::max(1100.0F, std::strtof(argv[index] + 7, nullptr));
        }
    }
    const Town town(side);
    Peer peer(town.navigator);
    uf_navigator_stats stats{};
    check(uf_navigator_get_stats(town.navigator, &stats, sizeof stats));
    std::printf("A town %g m across: %llu tiles, %llu polygons, %.1f MB without the cache\n\n", side,
                static_cast<unsigned long long>(stats.tiles), static_cast<unsigned long long>(stats.polygons),
                static_cast<double>(stats.memory_bytes - stats.cache_bytes) / 1e6);
    std::printf("| Path | Ours, us | Detour, us | Ratio | We arrive, both do | Length over Detour's: mean, most |\n");
    std::printf("|---|---|---|---|---|---|\n");
    compare("30 m", town, peer, town.trips(20'000, 30, false));
    compare("150 m", town, peer, town.trips(3000, 150, false));
    compare("1 km", town, peer, town.trips(200, 1000, false));
    if (side >= 4000) compare("4 km", town, peer, town.trips(20, 4000, false));
    compare("A roof 7 m away", town, peer, town.trips(20, 7, true));
    compare("A roof 150 m away", town, peer, town.trips(20, 150, true));
    compare("A roof 1 km away", town, peer, town.trips(20, 1000, true));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "Stock Detour failed in %s\n", error.what());
    return 1;
}

#else

int main() {
    std::puts("Skipped: the paths benchmark needs the navigator and a stock Detour.");
    return 0;
}

#endif
