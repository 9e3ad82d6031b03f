// A terrain with 10,000 upright objects, beside Embree's instances. Prints a Markdown table.
//
//   world_bench [prop.obj ...]
//
// The objects are boxes and boulders, and any given meshes, scaled to between 1 and 8 units across.
#include <thread>

#include "figures.hpp"
#include "instances.hpp"

namespace {

using bench::boulder;
using bench::normalised;
using bench::Scene;
using bench::Workload;
using bench::World;

constexpr size_t ray_count = 400 * bench::batch_size;
constexpr size_t moved_count = 100;

#ifdef HAVE_EMBREE
void time_queries(const Scene& scene, const std::array<Workload, 3>& workloads) {
    const World world(scene);
    const bench::EmbreeWorld peer(scene, RTC_SCENE_FLAG_NONE, RTC_BUILD_QUALITY_MEDIUM);
    std::vector<float> ours(ray_count);
    std::vector<float> theirs(ray_count);
    for (const Workload& workload : workloads) {
        const std::vector<double> times = bench::median_seconds(
            {[&] { peer.answer(workload, theirs); }, [&] { world.answer(workload, 1, ours); }, [&] { world.answer(workload, bench::batch_size, ours); }}, 7);
        for (const size_t ran : {1U, 2U}) {
            std::printf("| %s, %s a call | %.0f ns | Embree: %.0f ns | %.2f | %zu |\n", workload.name, ran == 1 ? "1" : "256",
                        1e9 * times[ran] / ray_count, 1e9 * times[0] / ray_count, times[0] / times[ran], bench::differences(ours, theirs));
            bench::report({std::string("World: ") + workload.name + (ran == 1 ? ", 1 a call" : ", 256 a call"), times[ran] / ray_count, "Embree", times[0] / ray_count,
                           bench::differences(ours, theirs), ray_count});
        }
    }
}

void time_moves(Scene scene, const Workload& workload, const char* mode, RTCSceneFlags flags, RTCBuildQuality quality) {
    World world(scene);
    bench::EmbreeWorld peer(scene, flags, quality);
    std::vector<float> ours(1);
    std::vector<float> theirs(1);
    std::array<size_t, moved_count> moved{};
    size_t differences = 0;
    const std::vector<double> times = bench::median_seconds(
        {[&] {
             differences += bench::differences(ours, theirs);
             std::generate(moved.begin(), moved.end(), [&] { return scene.move_one(); });
         },
         [&] {
             for (const size_t object : moved) world.move(object, scene.transforms[object]);
             world.answer(workload, 1, ours);
         },
         [&] {
             for (const size_t object : moved) peer.move(object, scene.transforms[object]);
             peer.commit();
             peer.answer(workload, theirs);
         }},
        51);
    std::printf("| move %zu anywhere, then cast | %.0f us | Embree, %s: %.0f us | %.1f | %zu |\n", moved_count, 1e6 * times[1], mode,
                1e6 * times[2], times[2] / times[1], differences);
    bench::report({"World: moving 100 objects, then a ray", times[1], "Embree", times[2]});
}
#endif

void time_threads(const Scene& scene, const Workload& workload) {
    const World world(scene);
    // In another order, or each thread would fetch memory for the other.
    Workload reversed = workload;
    std::reverse(reversed.rays.begin(), reversed.rays.end());
    std::reverse(reversed.origins.begin(), reversed.origins.end());
    const auto cast_thrice = [&](const Workload& rays) {
        std::vector<float> answers(ray_count);
        for (int repeat = 0; repeat < 3; ++repeat) world.answer(rays, 1, answers);
    };
    const auto cast = [&] { cast_thrice(workload); };
    const auto cast_on_two = [&] {
        std::thread other([&] { cast_thrice(reversed); });
        cast();
        other.join();
    };
    const std::vector<double> times = bench::median_seconds({cast, cast_on_two}, 7);
    std::printf("| %s, 1 a call, on two threads | %.0f ns | one thread: %.0f ns | %.2f | |\n", workload.name, 1e9 * times[1] / (6 * ray_count),
                1e9 * times[0] / (3 * ray_count), 2 * times[0] / times[1]);
    bench::report({"World: a query on two threads", times[1] / (6 * ray_count), "one thread", times[0] / (3 * ray_count)});
}

void time_wear(Scene scene, const Workload& workload) {
    World worn(scene);
    for (int move = 0; move < 100'000; ++move) {
        const size_t object = scene.move_one();
        worn.move(object, scene.transforms[object]);
    }
    const World fresh(scene);
    std::vector<float> after(ray_count);
    std::vector<float> before(ray_count);
    const std::vector<double> times = bench::median_seconds({[&] { worn.answer(workload, 1, after); }, [&] { fresh.answer(workload, 1, before); }}, 7);
    std::printf("| %s, after 100,000 moves | %.0f ns | a fresh world: %.0f ns | %.2f | %zu |\n", workload.name, 1e9 * times[0] / ray_count,
                1e9 * times[1] / ray_count, times[1] / times[0], bench::differences(after, before));
}

}  // namespace

int main(int argc, char** argv) {
    Scene scene;
    scene.meshes = {bench::hills(500'000), normalised(boulder(2)), normalised(boulder(8)), normalised(boulder(24))};
    for (const std::string& path : bench::obj_paths(argc, argv)) scene.meshes.push_back(normalised(bench::load_level(path)));
    scene.scatter_props();
    const std::array<Workload, 3> workloads = bench::ray_workloads(scene.meshes[0], ray_count);

    std::printf("| Work | Underfoot | Against | Ratio | Answers that differ |\n|---|---|---|---|---|\n");
#ifdef HAVE_EMBREE
    time_queries(scene, workloads);
    time_moves(scene, workloads[0], "default", RTC_SCENE_FLAG_NONE, RTC_BUILD_QUALITY_MEDIUM);
    time_moves(scene, workloads[0], "dynamic", RTC_SCENE_FLAG_DYNAMIC, RTC_BUILD_QUALITY_LOW);
#endif
    time_threads(scene, workloads[0]);
    time_threads(scene, workloads[2]);
    time_wear(scene, workloads[0]);
}
