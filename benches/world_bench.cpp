// A terrain with 10,000 upright objects, beside Embree's instances. Prints a Markdown table.
//
//   world_bench [prop.obj ...]
//
// The objects are boxes and boulders, and any given meshes, scaled to between 1 and 8 units across.
#include <thread>

#include "ray_workloads.hpp"

#ifdef HAVE_EMBREE
#include "embree_peer.hpp"
#endif

namespace {

using bench::operator*;
using bench::operator+;
using bench::check;
using bench::Level;
using bench::Workload;

constexpr size_t object_count = 10'000;
constexpr size_t ray_count = 400 * bench::batch_size;
constexpr size_t moved_count = 100;

// A bumpy ball; with few rings it is a crude crate.
Level boulder(uint32_t rings) {
    Level level{"boulder", {}, {}};
    bench::Random random(rings);
    const uint32_t segments = 2 * rings;
    for (uint32_t ring = 0; ring <= rings; ++ring) {
        for (uint32_t segment = 0; segment < segments; ++segment) {
            const float tilt = 3.1415927F * static_cast<float>(ring) / static_cast<float>(rings);
            const float turn = 6.2831853F * static_cast<float>(segment) / static_cast<float>(segments);
            const float radius = std::sin(tilt) * (1 + random.uniform() / static_cast<float>(rings));
            level.positions.insert(level.positions.end(), {radius * std::cos(turn), std::cos(tilt), radius * std::sin(turn)});
            if (ring == rings) continue;
            const uint32_t here = ring * segments + segment;
            const uint32_t next = ring * segments + (segment + 1) % segments;
            level.indices.insert(level.indices.end(), {here, next, next + segments, here, next + segments, here + segments});
        }
    }
    return level;
}

// Centres a mesh and makes it one unit across.
Level normalised(Level level) {
    const auto [min, max] = bench::bounds_of(level);
    const uf_vec3 centre = (min + max) * 0.5F;
    const float scale = 1 / std::max({max.x - min.x, max.y - min.y, max.z - min.z});
    for (size_t index = 0; index < level.positions.size(); ++index) {
        level.positions[index] = (level.positions[index] - std::array{centre.x, centre.y, centre.z}[index % 3]) * scale;
    }
    return level;
}

// Object 0 is the terrain, which is mesh 0. The others take the other meshes in turn.
struct Scene {
    std::vector<Level> meshes;
    std::vector<uf_transform> transforms;
    bench::Random random{7};

    size_t mesh_of(size_t object) const { return object == 0 ? 0 : 1 + object % (meshes.size() - 1); }

    uf_transform random_pose() {
        const uf_vec3 at = meshes[0].vertex(random.below(meshes[0].vertex_count()));
        const float size = std::exp2(random.uniform(0, 3));
        const float turn = random.uniform(0, 6.2831853F);
        const float sine = size * std::sin(turn);
        const float cosine = size * std::cos(turn);
        return {{cosine, 0, sine, at.x + random.uniform(), 0, size, 0, at.y + 0.3F * size, -sine, 0, cosine, at.z + random.uniform()}};
    }

    // Sends a random object to a random place, and says which.
    size_t move_one() {
        const size_t object = 1 + random.below(object_count);
        transforms[object] = random_pose();
        return object;
    }
};

class World {
public:
    explicit World(const Scene& scene) {
        check(uf_world_create(nullptr, &world_));
        std::vector<uf_mesh*> meshes;
        for (const Level& level : scene.meshes) meshes.push_back(bench::build_mesh(level));
        for (size_t object = 0; object < scene.transforms.size(); ++object) {
            check(uf_world_add_object(world_, object, meshes[scene.mesh_of(object)], &scene.transforms[object], nullptr));
        }
        std::for_each(meshes.begin(), meshes.end(), uf_mesh_release);
    }
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World() { uf_world_destroy(world_); }

    void move(size_t object, const uf_transform& transform) { check(uf_world_update_object(world_, object, &transform)); }

    void answer(const Workload& workload, size_t batch, std::vector<float>& answers) const {
        bench::answer<uf_world_raycast, uf_world_occluded, uf_world_clamp>(world_, workload, batch, answers);
    }

private:
    uf_world* world_ = nullptr;
};

#ifdef HAVE_EMBREE
class Peer {
public:
    Peer(const Scene& scene, RTCSceneFlags flags, RTCBuildQuality quality) : top_(rtcNewScene(embree_.device())) {
        rtcSetSceneFlags(top_, flags);
        rtcSetSceneBuildQuality(top_, quality);
        std::vector<RTCScene> meshes;
        for (const Level& level : scene.meshes) meshes.push_back(embree_.build(level));
        for (size_t object = 0; object < scene.transforms.size(); ++object) {
            RTCGeometry instance = rtcNewGeometry(embree_.device(), RTC_GEOMETRY_TYPE_INSTANCE);
            rtcSetGeometryInstancedScene(instance, meshes[scene.mesh_of(object)]);
            rtcAttachGeometry(top_, instance);
            rtcReleaseGeometry(instance);
            move(object, scene.transforms[object]);
        }
        std::for_each(meshes.begin(), meshes.end(), rtcReleaseScene);
        commit();
    }
    Peer(const Peer&) = delete;
    Peer& operator=(const Peer&) = delete;
    ~Peer() { rtcReleaseScene(top_); }

    void move(size_t object, const uf_transform& transform) {
        RTCGeometry instance = rtcGetGeometry(top_, static_cast<unsigned>(object));
        rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, transform.m);
        rtcCommitGeometry(instance);
    }

    void commit() { rtcCommitScene(top_); }

    void answer(const Workload& workload, std::vector<float>& answers) const {
        for (size_t index = 0; index < answers.size(); ++index) {
            answers[index] = bench::embree_cast(top_, workload.rays[index], workload.query == bench::Query::sight);
        }
    }

private:
    bench::Embree embree_;
    RTCScene top_;
};

void time_queries(const Scene& scene, const std::array<Workload, 3>& workloads) {
    const World world(scene);
    const Peer peer(scene, RTC_SCENE_FLAG_NONE, RTC_BUILD_QUALITY_MEDIUM);
    std::vector<float> ours(ray_count);
    std::vector<float> theirs(ray_count);
    for (const Workload& workload : workloads) {
        const std::vector<double> times = bench::median_seconds(
            {[&] { peer.answer(workload, theirs); }, [&] { world.answer(workload, 1, ours); }, [&] { world.answer(workload, bench::batch_size, ours); }}, 7);
        for (const size_t ran : {1U, 2U}) {
            std::printf("| %s, %s a call | %.0f ns | Embree: %.0f ns | %.2f | %zu |\n", workload.name, ran == 1 ? "1" : "256",
                        1e9 * times[ran] / ray_count, 1e9 * times[0] / ray_count, times[0] / times[ran], bench::differences(ours, theirs));
        }
    }
}

void time_moves(Scene scene, const Workload& workload, const char* mode, RTCSceneFlags flags, RTCBuildQuality quality) {
    World world(scene);
    Peer peer(scene, flags, quality);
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
    scene.transforms.push_back({{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}});
    for (size_t object = 0; object < object_count; ++object) scene.transforms.push_back(scene.random_pose());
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
