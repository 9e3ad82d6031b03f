// Paths and distance fields, beside stock Detour on the same tiles.
//
// Arguments that end in .map or .map.xz are grid maps to add to the generated ones. `--part=NAME` runs one of maps,
// costs, town, hills and islands. `--side=4000` sets the town's width in metres.

#include "figures.hpp"
#include "support.hpp"

#if defined(HAVE_RECAST) && !defined(UF_NO_NAVIGATOR)

#include <numeric>

#include "grid_maps.hpp"
#include "path_contenders.hpp"

namespace {

using bench::Answer;
using bench::check;
using bench::Detour;
using bench::Ours;
using bench::Trip;

constexpr float ROOF_HEIGHT = 4;
constexpr float TURN = 6.2831853F;

// Flat ground with a turned house or wall for every 250 square metres, and patches that cost 2 to 6.
class Town : public Ours {
public:
    Town(float side, int patches) : side_(side) {
        add_box({side / 2, -0.5F, side / 2}, {side, 1, side});
        bench::Random random(1);
        for (int index = 0; index < static_cast<int>(side * side / 250); ++index) {
            const bool is_house = index % 2 == 0;
            const uf_vec3 size = is_house ? uf_vec3{random.uniform(2, 10), ROOF_HEIGHT, random.uniform(2, 10)}
                                          : uf_vec3{random.uniform(4, 16), ROOF_HEIGHT, 0.4F};
            const uf_vec3 center{random.uniform(0, side), ROOF_HEIGHT / 2, random.uniform(0, side)};
            add_box(center, size, random.uniform(0, TURN));
            if (std::min(size.x, size.z) > 6) roofs_.push_back({center.x, ROOF_HEIGHT, center.z});
        }
        uf_object_options patch{};
        check(uf_object_options_init(&patch, sizeof patch));
        patch.usage = UF_USAGE_AREA_VOLUME;
        for (int index = 0; index < patches; ++index) {
            patch.area = static_cast<uint8_t>(2 + index % 5);
            options.area_costs[patch.area] = patch.area;
            const uf_vec3 center{random.uniform(0, side), 0, random.uniform(0, side)};
            const uf_vec3 size{random.uniform(6, 30), 2, random.uniform(6, 30)};
            add_box(center, size, random.uniform(0, TURN), &patch);
        }
        bake(0.6F);
    }

    // Both ends are in the streets, or else the end is on a roof.
    std::vector<Trip> trips(size_t count, float distance, bool to_roof) const {
        std::vector<Trip> trips;
        for (bench::Random random(2); trips.size() < count;) {
            const float angle = random.uniform(0, TURN);
            const uf_vec3 end = to_roof ? roofs_[random.below(roofs_.size())]
                                        : uf_vec3{random.uniform(0, side_), 0, random.uniform(0, side_)};
            const uf_vec3 start{end.x + distance * std::cos(angle), 0, end.z + distance * std::sin(angle)};
            if (is_in_street(start) && (to_roof || is_in_street(end))) trips.push_back({start, end});
        }
        return trips;
    }

private:
    // A street is what the town's edge can be reached from.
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
    std::vector<uf_vec3> roofs_;
};

void print_head(const char* title, const char* measure) {
    std::printf("\n| %s | Ours, us | Detour, us | Ratio | 99th percentile: ours, Detour's | We arrive, both do "
                "| %s over Detour's: mean, most |\n|---|---|---|---|---|---|---|\n", title, measure);
}

// Prints a row, and gives Detour's time over ours. Each trip counts with its median of five rounds. `work` names the
// manual's row, if it has one.
double compare(const std::string& name, const std::string& work, const Ours& ours, Detour& detour,
               const std::vector<Trip>& trips) {
    const bool has_costs = ours.options.area_costs[2] != 1;
    std::array<Answer, 2> answers;
    const auto find = [&](size_t side, Trip trip) {
        side == 0 ? ours.find_path(trip, answers[0]) : detour.find_path(trip, answers[1]);
    };
    std::array<std::vector<std::vector<double>>, 2> times;
    times.fill(std::vector<std::vector<double>>(trips.size()));
    for (size_t turn = 0; turn < 10; ++turn) {
        for (size_t index = 0; index < trips.size(); ++index) {
            times[turn % 2][index].push_back(1e6 * bench::seconds([&] { find(turn % 2, trips[index]); }));
        }
    }
    std::array<double, 2> mean{};
    std::array<double, 2> slow{};
    for (size_t side = 0; side < 2; ++side) {
        std::vector<double> medians(trips.size());
        std::transform(times[side].begin(), times[side].end(), medians.begin(), bench::median);
        std::sort(medians.begin(), medians.end());
        mean[side] = std::accumulate(medians.begin(), medians.end(), 0.0) / static_cast<double>(trips.size());
        slow[side] = medians[(trips.size() - 1) * 99 / 100];
    }
    std::vector<double> ratios;
    size_t arrivals = 0;
    const auto measure = [&](const Answer& answer) { return has_costs ? detour.cost(answer) : answer.length(); };
    for (const Trip trip : trips) {
        find(0, trip);
        find(1, trip);
        arrivals += answers[0].complete ? 1 : 0;
        if (answers[0].complete && answers[1].complete) ratios.push_back(measure(answers[0]) / measure(answers[1]));
    }
    std::printf("| %s | %.1f | %.1f | %.2f | %.0f, %.0f | %zu, %zu of %zu |", name.c_str(), mean[0], mean[1],
                mean[1] / mean[0], slow[0], slow[1], arrivals, ratios.size(), trips.size());
    if (!ratios.empty()) {
        std::printf(" %.4f, %.4f", bench::geometric_mean(ratios), *std::max_element(ratios.begin(), ratios.end()));
    }
    std::printf(" |\n");
    if (!work.empty()) bench::report({work, mean[0] / 1e6, "Detour", mean[1] / 1e6});
    return mean[1] / mean[0];
}

// `count` trips between joined cells, to each of `goals` cells. None may be 2% longer than the best eight-way walk.
std::vector<Trip> map_trips(const bench::GridMap& map, const Ours& ours, size_t goals, size_t count) {
    std::vector<Trip> trips;
    Answer answer;
    for (bench::Random random(3); trips.size() < goals * count;) {
        const size_t goal = random.below(map.open.size());
        if (map.open[goal] == 0) continue;
        const std::vector<float> walks = map.walks_from(goal);
        std::vector<size_t> joined;
        for (size_t cell = 0; cell < walks.size(); ++cell) {
            if (cell != goal && std::isfinite(walks[cell])) joined.push_back(cell);
        }
        // The baker leaves out the smallest pockets.
        for (size_t index = 0; index < count && joined.size() >= 100; ++index) {
            const size_t start = joined[random.below(joined.size())];
            trips.push_back({map.centre(start), map.centre(goal)});
            ours.find_path(trips.back(), answer);
            if (answer.complete && answer.length() > 1.02 * walks[start] + 0.5) {
                std::printf("A path on %s is %g long, but a walk is %g\n", map.name.c_str(), answer.length(),
                            walks[start]);
            }
        }
    }
    return trips;
}

// Makes a field round a goal, and samples it at some positions.
void flood(const Ours& ours, uf_vec3 goal, float max_cost, const std::vector<uf_vec3>& positions) {
    uf_distance_field* field = nullptr;
    std::vector<float> costs(positions.size());
    std::vector<uf_path_corner> corners(positions.size());
    check(uf_distance_field_create(ours.navigator, 0, &goal, 1, max_cost, &ours.options, &field));
    check(uf_distance_field_sample(field, positions.data(), positions.size(), costs.data(), corners.data()));
    uf_distance_field_destroy(field);
}

// The mean time of a flood of 30 m round each trip's start, in microseconds.
double time_small_floods(const char* work, const Ours& ours, const std::vector<Trip>& trips) {
    const auto floods = [&] {
        for (const Trip trip : trips) flood(ours, trip.start, 30, {});
    };
    const double seconds = bench::median_seconds({floods})[0] / static_cast<double>(trips.size());
    bench::report({work, seconds});
    return 1e6 * seconds;
}

// A row for one field against 1,000 paths to its goal.
std::string compare_field(const bench::GridMap& map, const Ours& ours, Detour& detour) {
    const std::vector<Trip> trips = map_trips(map, ours, 1, 1000);
    std::vector<uf_vec3> starts(trips.size());
    std::transform(trips.begin(), trips.end(), starts.begin(), [](Trip trip) { return trip.start; });
    Answer answer;
    // Each round takes another fifth of the paths.
    size_t round = 0;
    const auto paths = [&] {
        for (size_t index = round++; index < trips.size(); index += 5) detour.find_path(trips[index], answer);
    };
    const std::vector<double> seconds =
        bench::median_seconds({[&] { flood(ours, trips[0].end, INFINITY, starts); }, paths});
    bench::report({"A distance field of a whole map, and 1,000 samples", seconds[0], "Detour's 1,000 paths",
                   5 * seconds[1]});
    std::array<char, 200> row{};
    std::snprintf(row.data(), row.size(), "| %s | %.1f | %.0f | %.0f | %.0f |\n", map.name.c_str(), 1e3 * seconds[0],
                  5e3 * seconds[1], 5 * seconds[1] / seconds[0],
                  time_small_floods("A distance field of 30 m, on maps", ours, trips));
    return row.data();
}

void run_maps(const char* work, const std::vector<bench::GridMap>& maps, std::string& field_rows) {
    std::vector<double> ratios;
    print_head("Map", "Length");
    for (const bench::GridMap& map : maps) {
        Ours ours;
        ours.add(map.level());
        ours.bake(0.3F);
        Detour detour(ours);
        std::vector<Trip> trips = map_trips(map, ours, 30, 10);
        // Trips in a row are to share no end, or the second would find much in the cache.
        std::sort(trips.begin(), trips.end(), [](Trip first, Trip second) {
            const auto mixed = [](Trip trip) { return std::fmod(trip.start.x * 37 + trip.start.z * 101, 257.0F); };
            return mixed(first) < mixed(second);
        });
        ratios.push_back(compare(map.name + ", " + std::to_string(ours.stats().polygons) + " polygons", work, ours,
                                 detour, trips));
        field_rows += compare_field(map, ours, detour);
    }
    std::printf("\nGeometric mean %.2f, worst %.2f\n", bench::geometric_mean(ratios),
                *std::min_element(ratios.begin(), ratios.end()));
}

void run_costs() {
    const Town town(600, 600);
    Detour detour(town);
    print_head("With area costs", "Cost");
    compare("30 m", "Paths of 30 m with area costs", town, detour, town.trips(1000, 30, false));
    compare("400 m", "Paths of 400 m with area costs", town, detour, town.trips(100, 400, false));
    std::printf("\nA flood to a cost of 30 takes %.0f us\n",
                time_small_floods("A distance field to a cost of 30, with area costs", town,
                                  town.trips(1000, 30, false)));
}

void run_town(float side) {
    const Town town(side, 0);
    Detour detour(town);
    const uf_navigator_stats stats = town.stats();
    std::printf("\nA town %g m across: %llu tiles, %llu polygons, %.1f MB without the cache\n", side,
                static_cast<unsigned long long>(stats.tiles), static_cast<unsigned long long>(stats.polygons),
                static_cast<double>(stats.memory_bytes - stats.cache_bytes) / 1e6);
    print_head("Path", "Length");
    compare("30 m", "Paths of 30 m in an open town", town, detour, town.trips(20'000, 30, false));
    compare("150 m", "Paths of 150 m in an open town", town, detour, town.trips(3000, 150, false));
    compare("1 km", "Paths of 1 km in an open town", town, detour, town.trips(200, 1000, false));
    if (side >= 4000) compare("4 km", "", town, detour, town.trips(20, 4000, false));
    compare("A roof 7 m away", "", town, detour, town.trips(20, 7, true));
    compare("A roof 150 m away", "", town, detour, town.trips(20, 150, true));
    compare("A roof 1 km away", "", town, detour, town.trips(20, 1000, true));
    std::printf("\nA flood of 30 m takes %.0f us\n",
                time_small_floods("A distance field of 30 m, in an open town", town, town.trips(1000, 30, false)));
}

// Detour takes no heed of the slopes within a polygon, so it has less to do here.
void run_hills() {
    print_head("150 m over hills", "Length between corners");
    for (const auto& [name, steepness] : {std::pair{"rolling", 1.0F}, {"steep", 2.0F}}) {
        bench::Level level = bench::hills(180'000);
        for (size_t index = 1; index < level.positions.size(); index += 3) level.positions[index] *= steepness;
        Ours ours;
        ours.add(level);
        ours.bake(0.6F);
        Detour detour(ours);
        std::vector<Trip> trips;
        const auto on_ground = [&, scale = steepness](float x, float z) {
            return uf_vec3{x, scale * bench::hill_height(x, z), z};
        };
        for (bench::Random random(4); trips.size() < 200;) {
            const float angle = random.uniform(0, TURN);
            const uf_vec3 middle{random.uniform(80, 220), 0, random.uniform(80, 220)};
            const uf_vec3 half{75 * std::cos(angle), 0, 75 * std::sin(angle)};
            const Trip trip{on_ground(middle.x - half.x, middle.z - half.z),
                            on_ground(middle.x + half.x, middle.z + half.z)};
            bool reachable = false;
            uf_navigator_is_reachable(ours.navigator, 0, trip.start, trip.end, nullptr, &reachable);
            if (reachable) trips.push_back(trip);
        }
        compare(name, std::string("Paths of 150 m over ") + name + " hills", ours, detour, trips);
    }
}

// Two halves of a world, with a bridge that a gate can close. Once that is closed, one link joins them.
void run_islands() {
    std::printf("\n| Tiles | Moving the gate and waiting, us | Switching the link, us |\n|---|---|---|\n");
    for (const float side : {1200.0F, 3800.0F}) {
        Ours ours;
        for (const float sign : {-1.0F, 1.0F}) ours.add_box({sign * (side / 4 + 5), -0.5F, 0}, {side / 2, 1, side});
        ours.add_box({0, -0.5F, 9}, {12, 1, 4});
        ours.bake(0.6F);
        constexpr int TIMES = 20;
        const auto add_gate = [&] { return ours.add_box({2.5F, 1, 9}, {0.5F, 3, 6}); };
        const auto move_gate = [&] {
            for (int time = 0; time < TIMES; time += 2) {
                const uint64_t gate = add_gate();
                ours.wait();
                check(uf_world_remove_object(ours.world, gate));
                ours.wait();
            }
        };
        const double gate_seconds = bench::median_seconds({move_gate})[0];
        add_gate();
        ours.wait();
        check(uf_navigator_add_link(ours.navigator, 1, {-7, 0, -30}, {7, 0, -30}, nullptr));
        const auto switch_link = [&] {
            for (int time = 0; time < TIMES; ++time) {
                check(uf_navigator_set_link_enabled(ours.navigator, 1, time % 2 != 0));
            }
        };
        const double link_seconds = bench::median_seconds({switch_link})[0] / TIMES;
        const std::string tiles = std::to_string(ours.stats().tiles);
        std::printf("| %s | %.0f | %.0f |\n", tiles.c_str(), 1e6 * gate_seconds / TIMES, 1e6 * link_seconds);
        bench::report({"Switching the link between two halves of " + tiles + " tiles", link_seconds});
    }
}

}  // namespace

int main(int argc, char** argv) try {
    float side = 1500;
    std::string only;
    for (int index = 1; index < argc; ++index) {
        if (std::strncmp(argv[index], "--side=", 7) == 0) {
            side = std::max(1100.0F, std::strtof(argv[index] + 7, nullptr));
        }
        if (std::strncmp(argv[index], "--part=", 7) == 0) only = argv[index] + 7;
    }
    const auto runs = [&](const char* part) { return only.empty() || only == part; };
    if (runs("maps")) {
        std::vector<bench::GridMap> given;
        std::string field_rows;
        for (const std::string& path : bench::file_paths(argc, argv, true)) given.push_back(bench::load_map(path));
        if (!given.empty()) run_maps("Paths on game maps", given, field_rows);
        run_maps("Paths in a generated maze, rooms and caves", {bench::maze(), bench::rooms(), bench::caves()},
                 field_rows);
        std::printf("\n| Map | A whole field and 1,000 samples, ms | Detour's 1,000 paths, ms | Ratio "
                    "| A flood of 30 m, us |\n|---|---|---|---|---|\n%s", field_rows.c_str());
    }
    if (runs("costs")) run_costs();
    if (runs("town")) run_town(side);
    if (runs("hills")) run_hills();
    if (runs("islands")) run_islands();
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
