// Crowds in a town, at a door and across a circle, beside dtCrowd on the same tiles.
// `--part=peer`, `--part=growth`, `--part=saving` or `--part=behaviour` picks one table.

#include "figures.hpp"
#include "support.hpp"

#if defined(HAVE_DETOUR_CROWD) && !defined(UF_NO_NAVIGATOR)

#include <DetourCrowd.h>

#include <atomic>
#include <thread>

#include "../cpp-tests/crowd_workloads.hpp"
#include "../cpp-tests/stock_navmesh.hpp"

namespace {

using crowds::check;
using crowds::FRAME;
using crowds::Scene;

// One more thread, which spins between loops as an engine's workers do within a frame. The two take tasks from
// opposite ends, so each mostly gets those whose walkers are in its own cache.
class SecondThread {
public:
    SecondThread() = default;
    SecondThread(const SecondThread&) = delete;
    SecondThread& operator=(const SecondThread&) = delete;
    ~SecondThread() {
        stops_ = true;
        thread_.join();
    }

    static void parallel_for(size_t count, uf::Crowd::Task task, void* context, void* user) {
        auto& self = *static_cast<SecondThread*>(user);
        self.loop_ = {count, task, context};
        self.taken_ = 0;
        self.is_busy_ = true;
        for (size_t index = 0; self.taken_++ < count; ++index) task(index, context);
        while (self.is_busy_) {
        }
    }

private:
    void work() {
        while (!stops_) {
            if (!is_busy_) continue;
            for (size_t index = loop_.count; taken_++ < loop_.count;) loop_.task(--index, loop_.context);
            is_busy_ = false;
        }
    }

    struct {
        size_t count;
        uf::Crowd::Task task;
        void* context;
    } loop_{};
    std::atomic<size_t> taken_{0};
    std::atomic<bool> is_busy_{false}, stops_{false};
    std::thread thread_{[this] { work(); }};
};

class Ours {
public:
    explicit Ours(Scene& scene, SecondThread* helper = nullptr) : walkers_(scene), helper_(helper) {}

    void update() {
        uf::Crowd& crowd = walkers_.crowd;
        check(helper_ == nullptr ? crowd.update(FRAME)
                                 : crowd.update_parallel(FRAME, SecondThread::parallel_for, helper_));
    }

    std::vector<uf_vec3> positions() {
        walkers_.read();
        return walkers_.positions();
    }

private:
    crowds::Walkers walkers_;
    SecondThread* helper_;
};

// dtCrowd on our tiles, with obstacle avoidance and path optimisation on.
class Peer {
public:
    explicit Peer(Scene& scene) : count_(static_cast<int>(scene.trips.size())) {
        uf_detour_params ours{};
        check(scene.navigator.get_detour_params(0, ours));
        const dtNavMeshParams params{{0, 0, 0}, ours.tile_width, ours.tile_height, ours.max_tiles, ours.max_polygons};
        stock::require(dtStatusSucceed(navmesh_.init(&params)), "dtNavMesh::init");
        for (int x = -4; x < 24; ++x) {
            for (int y = -4; y < 24; ++y) add_tile(scene, {x, y});
        }
        stock::require(crowd_.init(count_, scene.radius, &navmesh_), "dtCrowd::init");
        // Fewer samples than dtCrowd's default of 7 directions, 2 rings and 5 rounds, which makes it quicker.
        dtObstacleAvoidanceParams quality = *crowd_.getObstacleAvoidanceParams(0);
        quality.velBias = 0.5F;
        quality.adaptiveDivs = 5;
        quality.adaptiveRings = 2;
        quality.adaptiveDepth = 2;
        crowd_.setObstacleAvoidanceParams(0, &quality);
        dtCrowdAgentParams agent{};
        agent.radius = scene.radius;
        agent.height = 1.8F;
        agent.maxAcceleration = 8;
        agent.maxSpeed = 3.5F;
        agent.collisionQueryRange = 12 * scene.radius;
        agent.pathOptimizationRange = 30 * scene.radius;
        agent.updateFlags =
            DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO;
        for (const crowds::Trip& trip : scene.trips) {
            dtPolyRef polygon = 0;
            uf_vec3 end{};
            crowd_.getNavMeshQuery()->findNearestPoly(&trip.end.x, crowd_.getQueryExtents(), crowd_.getFilter(0),
                                                      &polygon, &end.x);
            stock::require(crowd_.requestMoveTarget(crowd_.addAgent(&trip.start.x, &agent), polygon, &end.x),
                           "a target");
        }
    }

    void update() { crowd_.update(FRAME, nullptr); }

    std::vector<uf_vec3> positions() {
        std::vector<uf_vec3> positions(static_cast<size_t>(count_));
        for (int index = 0; index < count_; ++index)
            rcVcopy(&positions[static_cast<size_t>(index)].x, crowd_.getAgent(index)->npos);
        return positions;
    }

private:
    void add_tile(const Scene& scene, uf_tile tile) {
        size_t size = 0;
        scene.navigator.get_tile_data(0, tile, {}, size);
        if (size == 0) return;
        auto* bytes = static_cast<uint8_t*>(dtAlloc(size, DT_ALLOC_PERM));
        check(scene.navigator.get_tile_data(0, tile, {bytes, size}, size));
        stock::require(dtStatusSucceed(navmesh_.addTile(bytes, static_cast<int>(size), DT_TILE_FREE_DATA, 0, nullptr)),
                       "addTile");
    }

    int count_;
    dtNavMesh navmesh_;
    dtCrowd crowd_;
};

// The milliseconds of each of a new crowd's first updates.
template <class Crowd>
std::vector<double> time_updates(Crowd&& crowd, size_t frames) {
    std::vector<double> times(frames);
    for (double& time : times) time = 1000 * bench::seconds([&] { crowd.update(); });
    return times;
}

// Prints each contender's mean and worst update, and gives the means. Each update counts with its median of five
// rounds.
std::vector<double> race(const std::vector<std::pair<const char*, std::function<std::vector<double>()>>>& contenders) {
    std::vector<std::vector<std::vector<double>>> times(contenders.size());
    for (int round = 0; round < 5; ++round) {
        for (size_t index = 0; index < contenders.size(); ++index) times[index].push_back(contenders[index].second());
    }
    std::printf("| An update | Mean, ms | Worst, ms |\n|---|---|---|\n");
    std::vector<double> means;
    for (size_t index = 0; index < contenders.size(); ++index) {
        std::vector<double> frames(times[index][0].size());
        for (size_t frame = 0; frame < frames.size(); ++frame) {
            std::vector<double> rounds;
            for (const std::vector<double>& round : times[index]) rounds.push_back(round[frame]);
            frames[frame] = bench::median(rounds);
        }
        means.push_back(std::accumulate(frames.begin(), frames.end(), 0.0) / static_cast<double>(frames.size()));
        std::printf("| %s | %.3f | %.3f |\n", contenders[index].first, means.back(),
                    *std::max_element(frames.begin(), frames.end()));
    }
    return means;
}

// For these 12 seconds, nearly everyone is still on the way.
constexpr size_t FRAMES = 360;

void compare_with_peer() {
    Scene town = crowds::town(1);
    const std::vector<double> means = race({{"1,000 walkers", [&] { return time_updates(Ours(town), FRAMES); }},
                                            {"1,000 in dtCrowd", [&] { return time_updates(Peer(town), FRAMES); }}});
    bench::report({"Crowd: an update of 1,000", means[0] / 1e3, "dtCrowd", means[1] / 1e3});
    crowds::Walkers walkers(town);
    walkers.update();
    std::printf("\ndtCrowd takes %.1f times as long. Reading 1,000 walkers takes %.3f ms.\n\n", means[1] / means[0],
                1000 * bench::median_seconds({[&] { walkers.read(); }})[0]);
}

void measure_growth() {
    constexpr size_t frames = FRAMES / 2;
    Scene small = crowds::town(1);
    Scene large = crowds::town(1, 10'000, 380);
    const auto on_two_threads = [](Scene& scene) {
        SecondThread helper;
        return time_updates(Ours(scene, &helper), frames);
    };
    const std::vector<double> means =
        race({{"1,000 walkers", [&] { return time_updates(Ours(small), frames); }},
              {"1,000 on two threads", [&] { return on_two_threads(small); }},
              {"10,000 in a town ten times the size", [&] { return time_updates(Ours(large), frames); }},
              {"10,000 on two threads", [&] { return on_two_threads(large); }}});
    std::printf("\n10,000 take %.1f times as long as 1,000. Two threads give %.2fx and %.2fx.\n\n", means[2] / means[0],
                means[0] / means[1], means[2] / means[3]);
    bench::report({"Crowd: 10,000 on two threads", means[3] / 1e3, "one thread", means[2] / 1e3});
}

void measure_saving() {
    Scene town = crowds::town(1);
    crowds::Walkers walkers(town);
    for (int frame = 0; frame < 90; ++frame) walkers.update();
    size_t size = 0;
    walkers.crowd.save({}, size);
    std::vector<uint8_t> bytes(size);
    const std::vector<double> times = bench::median_seconds(
        {[&] { check(walkers.crowd.save(bytes, size)); }, [&] { check(walkers.crowd.restore(bytes)); }});
    std::printf("1,000 walkers save in %.3f ms and restore in %.3f ms, as %zu bytes.\n\n", 1000 * times[0],
                1000 * times[1], size);
    bench::report({"Crowd: saving 1,000", times[0]});
    bench::report({"Crowd: restoring 1,000", times[1]});
}

// Runs until 99% are within a width of their targets, or for 90 seconds. Gives the mean of the first updates, since a
// crowd that never ends has many cheap ones after those.
template <class Crowd>
double judge(const char* name, const Scene& scene, Crowd&& crowd) {
    crowds::Judge judge(scene.radius, FRAME);
    double arrived = 0;
    double seconds = 0;
    double first_seconds = 0;
    size_t frames = 0;
    for (; (arrived < 0.99 || frames < FRAMES) && frames < 2700; ++frames) {
        seconds += bench::seconds([&] { crowd.update(); });
        if (frames < FRAMES) first_seconds = seconds;
        const std::vector<uf_vec3> positions = crowd.positions();
        judge.watch(positions);
        arrived = crowds::arrived_share(scene, positions);
    }
    std::printf("| %s | %.1f%% in %.0f s | %.2f%% | %.2f%% | %.2f |\n", name, 100 * arrived, static_cast<double>(frames) * FRAME,
                100 * judge.overlap_share(), 100 * judge.jitter_share(),
                1e6 * seconds / static_cast<double>(frames * scene.trips.size()));
    return first_seconds / FRAMES;
}

bench::Figure compare_behaviour(const std::string& name, Scene scene) {
    const double ours = judge((name + ", ours").c_str(), scene, Ours(scene));
    return {"Crowd: an update at the " + name, ours, "dtCrowd", judge((name + ", dtCrowd").c_str(), scene, Peer(scene))};
}

}  // namespace

int main(int argc, char** argv) try {
    const auto is_part = [](const char* word) { return std::string(word).rfind("--part=", 0) == 0; };
    char** const part = std::find_if(argv, argv + argc, is_part);
    const auto is_wanted = [&](const std::string& name) { return part == argv + argc || *part == "--part=" + name; };
    if (is_wanted("peer")) compare_with_peer();
    if (is_wanted("growth")) measure_growth();
    if (is_wanted("saving")) measure_saving();
    if (!is_wanted("behaviour")) return 0;
    std::printf("| Workload | Arrived | Deep overlaps | Reversals | us a walker |\n|---|---|---|---|---|\n");
    compare_behaviour("town", crowds::town(1));
    bench::report(compare_behaviour("door", crowds::door(1)));
    bench::report(compare_behaviour("circle", crowds::circle(1)));
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "The crowd benchmark failed: %s\n", error.what());
    return 1;
}

#else

int main() {
    std::puts("Skipped: the crowd benchmark needs the navigator and a stock DetourCrowd.");
    return 0;
}

#endif
