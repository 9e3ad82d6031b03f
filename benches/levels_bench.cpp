// Shipped levels, as a bot programmer would try them: what is on the navmesh, what is joined, who arrives, and the bake.
//
//   levels_bench FOLDER [--level=NAME]... [--part=navmesh|capsules|walkers|bakes]... [--misses]
//
// levels.hpp says what the folder holds. --misses prints each place that fails.

#include <map>

#include "bot.hpp"
#include "brushes.hpp"
#include "figures.hpp"

#ifdef HAVE_RECAST
#include "../cpp-tests/stock_navmesh.hpp"
#endif

namespace {

using bench::check;
using bench::GameLevel;

constexpr bench::Abilities ON_FOOT{};
constexpr bench::Abilities WITH_JUMPS{160, 100, 0};
constexpr bench::Abilities WITH_JUMPS_UP{160, 100, 44};
constexpr size_t CAPSULES = 100;
constexpr size_t WALKERS = 24;

using Pair = std::array<uf_vec3, 2>;

class Trial {
public:
    explicit Trial(std::vector<std::string> arguments) : arguments_(std::move(arguments)) {}

    void run(const std::filesystem::path& path) {
        GameLevel level(path);
        name_ = level.name;
        if (wants("navmesh") || wants("capsules") || wants("walkers")) {
            uf::Navigator navigator = bench::baked(level.world, ON_FOOT);
            if (wants("navmesh")) survey(level, navigator, bench::Brushes(path));
            try_agent(level, navigator, "on foot");
            navigator = bench::baked(level.world, WITH_JUMPS);
            try_agent(level, navigator, "with drops and jumps");
            navigator = bench::baked(level.world, WITH_JUMPS_UP);
            try_agent(level, navigator, "with jumps up too");
            for (uint32_t id = 0; id < level.triggers.size(); ++id) {
                auto options = uf::defaults<uf_link_options>();
                options.one_way = true;
                check(navigator.add_link(id, level.triggers[id][0], level.triggers[id][1], &options));
            }
            if (wants("navmesh")) joined_pairs(level, navigator, "with pads and teleporters too");
        }
        if (wants("bakes")) time_bakes(level);
    }

    void print() const {
        std::printf("\n| Over all levels | Share | Of |\n|---|---|---|\n");
        for (const auto& [what, tally] : tallies_) std::printf("| %s | %.3f%% | %.0f |\n", what.c_str(), 100 * tally.part / tally.whole, tally.whole);
    }

private:
    struct Tally {
        double part = 0, whole = 0;
    };

    bool has(const std::string& argument) const { return std::count(arguments_.begin(), arguments_.end(), argument) > 0; }

    bool wants(const std::string& part) const {
        const auto is_choice = [](const std::string& argument) { return argument.rfind("--part=", 0) == 0; };
        return has("--part=" + part) || std::none_of(arguments_.begin(), arguments_.end(), is_choice);
    }

    void count(const std::string& what, bool counts, double weight = 1) {
        tallies_[what].part += counts ? weight : 0;
        tallies_[what].whole += weight;
    }

    void note_miss(const std::string& what, const std::vector<uf_vec3>& places) const {
        if (!has("--misses")) return;
        std::printf("%s: %s", name_.c_str(), what.c_str());
        for (const uf_vec3& place : places) std::printf(" (%.2f %.2f %.2f)", place.x, place.y, place.z);
        std::printf("\n");
    }

    // A body that stands there is within two radii of the navmesh, and within a step and its round end in height.
    static bool snaps(const uf::Navigator& navigator, uf_vec3& point) {
        auto options = uf::defaults<uf_path_options>();
        options.search_radius = 2 * bench::RADIUS;
        options.search_height = bench::CLIMB + bench::RADIUS;
        return navigator.nearest_point(0, point, point, nullptr, &options) == UF_OK;
    }

    // Visits the middle of each triangle of the navmesh, with its area in square yards.
    template <class Visit>
    static void for_each_triangle(const uf::Navigator& navigator, Visit visit) {
        size_t count = 0;
        navigator.get_triangles(0, nullptr, {}, count);
        std::vector<uf_navmesh_triangle> triangles(count);
        check(navigator.get_triangles(0, nullptr, triangles, count));
        for (const uf_navmesh_triangle& triangle : triangles) {
            const auto& [a, b, c] = triangle.corners;
            visit(uf_vec3{(a.x + b.x + c.x) / 3, (a.y + b.y + c.y) / 3, (a.z + b.z + c.z) / 3}, ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / (2.0 * 36 * 36));
        }
    }

    void survey(const GameLevel& level, uf::Navigator& navigator, const bench::Brushes& brushes) {
        for (const std::vector<uf_vec3>* points : {&level.spawns, &level.items}) {
            for (uf_vec3 point : *points) {
                const bool is_on = snaps(navigator, point);
                count("Spawn points and items on the navmesh", is_on);
                if (brushes.hold({point.x, point.y, point.z + bench::CLIMB})) continue;
                count("Spawn points and items on the navmesh, of those not buried in a brush", is_on);
                if (!is_on) note_miss(points == &level.spawns ? "no navmesh at the spawn point" : "no navmesh at the item", {point});
            }
        }
        Tally& entered = tallies_["Navmesh that the spawn points lead to on foot"];
        for_each_triangle(navigator, [&](uf_vec3 middle, double area) {
            const bool is_inside = brushes.hold({middle.x, middle.y, middle.z + bench::HEIGHT / 2});
            count("Navmesh inside brushes", is_inside, area);
            if (is_inside) note_miss("navmesh in a brush at", {middle});
            entered.whole += area;
        });
        check(navigator.set_entry_points(level.spawns));
        for_each_triangle(navigator, [&](uf_vec3, double area) { entered.part += area; });
        check(navigator.set_entry_points({}));
    }

    // Those of a spawn point and an item, on the navmesh.
    std::vector<Pair> joined_pairs(const GameLevel& level, const uf::Navigator& navigator, const std::string& how) {
        std::vector<Pair> pairs;
        for (const uf_vec3 spawn : level.spawns) {
            for (const uf_vec3 item : level.items) {
                Pair pair{spawn, item};
                bool is_joined = false;
                if (snaps(navigator, pair[0]) && snaps(navigator, pair[1])) check(navigator.is_reachable(0, pair[0], pair[1], is_joined));
                // Each level weighs the same, however many pairs it has.
                count("Pairs joined " + how, is_joined, 1.0 / static_cast<double>(level.spawns.size() * level.items.size()));
                if (is_joined) pairs.push_back(pair);
            }
        }
        return pairs;
    }

    void try_agent(const GameLevel& level, uf::Navigator& navigator, const std::string& how) {
        std::vector<Pair> pairs = joined_pairs(level, navigator, how);
        bench::Random random(27);
        for (size_t index = pairs.size(); index > 1; --index) std::swap(pairs[index - 1], pairs[random.below(index)]);
        if (wants("capsules")) send_capsules(level, navigator, pairs, how);
        if (wants("walkers")) send_walkers(navigator, pairs, how);
    }

    void send_capsules(const GameLevel& level, const uf::Navigator& navigator, const std::vector<Pair>& pairs, const std::string& how) {
        bench::Bot bot(level.world, navigator);
        for (size_t index = 0; index < std::min(pairs.size(), CAPSULES); ++index) {
            std::vector<uf_path_corner> corners(1024);
            size_t length = 0;
            bool is_complete = false;
            check(navigator.find_path_corners(0, pairs[index][0], pairs[index][1], corners, length, is_complete));
            corners.resize(length);
            const bool arrives = is_complete && bot.follows(corners);
            count("Capsules that arrive " + how, arrives);
            if (arrives || !is_complete) continue;
            const size_t last = std::min(bot.corner, length - 1);
            const char* where = corners[last].link == UF_NO_LINK ? " ends on a leg, by three corners:" : " ends at a link, by three corners:";
            note_miss("a capsule " + how + where, {bot.feet, corners[last - std::min<size_t>(last, 1)].position, corners[last].position, corners[std::min(last + 1, length - 1)].position});
        }
    }

    // All walk at once, each from a spawn point of its own to an item of its own, for up to three minutes.
    void send_walkers(uf::Navigator& navigator, const std::vector<Pair>& pairs, const std::string& how) {
        uf::Crowd crowd;
        check(crowd.create(navigator));
        std::vector<Pair> journeys;
        std::vector<uint64_t> ids;
        for (const Pair& pair : pairs) {
            const auto is_near = [&](const Pair& other) {
                return std::min(bench::plan_distance(pair[0], other[0]), bench::plan_distance(pair[1], other[1])) < 3 * bench::RADIUS;
            };
            if (ids.size() == WALKERS || std::any_of(journeys.begin(), journeys.end(), is_near)) continue;
            check(crowd.add(ids.size(), 0, pair[0]));
            check(crowd.set_target(ids.size(), pair[1]));
            journeys.push_back(pair);
            ids.push_back(ids.size());
        }
        std::vector<uf_walker> walkers(ids.size());
        const auto has_arrived = [](const uf_walker& walker) { return walker.state == UF_WALKER_ARRIVED; };
        for (int frame = 0; frame < 180 * 60 && !std::all_of(walkers.begin(), walkers.end(), has_arrived); ++frame) {
            check(crowd.update(1.0F / 60));
            check(crowd.get_walkers(ids, walkers));
        }
        for (const uint64_t id : ids) {
            count("Walkers that arrive " + how, has_arrived(walkers[id]));
            if (!has_arrived(walkers[id])) note_miss("a walker " + how + " ends, starts and is bound for:", {walkers[id].position, journeys[id][0], journeys[id][1]});
        }
    }

#ifdef HAVE_RECAST
    // Stock Recast gets cells of 5 by 3 inches, and each tile's triangles ready cut. Our times include cutting them.
    static void time_bakes(const GameLevel& level) {
        constexpr float INCH = stock::CELL_SIZE / 2 / 5;
        const stock::Settings settings{bench::RADIUS * INCH, bench::HEIGHT * INCH, bench::CLIMB * INCH, 2, 3 * INCH};
        const uf::World twin = level.make_world(INCH / 0.0254F);
        const stock::ChangedTiles tiles(twin.get());
        uf_mesh_data data{};
        check(level.mesh.get_data(data));
        float bottom = INFINITY;
        for (size_t index = 0; index < data.vertex_count; ++index) bottom = std::min(bottom, data.positions[3 * index + 2]);
        const auto ours = [&](const bench::Abilities& abilities) {
            uf::World world = level.make_world();
            bench::baked(world, abilities);
        };
        const auto theirs = [&] {
            stock::Navmesh navmesh(settings);
            tiles.bake_into(navmesh, (std::floor(bottom / 3) - 5) * settings.cell_height);
        };
        try {
            const std::vector<double> times = bench::median_seconds({[&] { ours(ON_FOOT); }, [&] { ours(WITH_JUMPS); }, theirs});
            std::printf("%-16s %7.1f ms on foot, %7.1f with drops and jumps, stock %7.1f\n", level.name.c_str(), 1e3 * times[0], 1e3 * times[1], 1e3 * times[2]);
            bench::report({"Baking a shipped level", times[0], "Recast", times[2]});
            bench::report({"The same, with drops and jumps", times[1], "Recast, with none", times[2]});
        } catch (const std::runtime_error& failure) {
            std::printf("%s is not timed: stock Recast gives no usable navmesh (%s)\n", level.name.c_str(), failure.what());
        }
    }
#else
    static void time_bakes(const GameLevel& level) { std::printf("%s is not timed: that needs stock Recast (Debian: librecast-dev)\n", level.name.c_str()); }
#endif

    std::vector<std::string> arguments_;
    std::string name_;
    std::map<std::string, Tally> tallies_;
};

}  // namespace

int main(int argc, char** argv) try {
    const std::vector<std::filesystem::path> paths = bench::game_level_paths(argc, argv);
    if (paths.empty()) {
        std::puts("The benchmark of levels needs a folder of them.");
        return 0;
    }
    Trial trial({argv + 1, argv + argc});
    for (const std::filesystem::path& path : paths) trial.run(path);
    trial.print();
} catch (const std::exception& failure) {
    std::fprintf(stderr, "%s\n", failure.what());
    return EXIT_FAILURE;
}
