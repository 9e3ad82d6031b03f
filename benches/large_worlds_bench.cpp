// A server's thousand focuses, a shift of the origin, and a refit beside Embree's.

#include <underfoot.hpp>

#include "figures.hpp"
#include "support.hpp"

#ifdef HAVE_EMBREE
#include "embree_peer.hpp"
#endif

namespace {

using bench::check;

constexpr float TILE_WIDTH = 64 * 0.3F;

void report(const char* work, double seconds) {
    std::printf("| %s | %.3f |\n", work, seconds * 1e3);
    bench::report({work, seconds});
}

// The players are spread over 4 km. A frame also takes the changed tiles.
void focuses(const char* work, float step) {
    uf_world_options options;
    check(uf_world_options_init(&options, sizeof options));
    options.max_tiles = 16;
    uf::World world;
    uf::Mesh ground;
    check(world.create(&options));
    check(ground.create_plane(3000, 3000));
    check(world.add_object(1, ground, uf::translation(0, 0, 0)));
    bench::Random random(1);
    std::vector<uf_vec3> players(1000);
    const auto place = [&] { return TILE_WIDTH * (static_cast<float>(random.below(208)) - 104 + random.uniform(0.1F, 0.9F)); };
    for (uf_vec3& player : players) player = {place(), 0, place()};
    std::vector<uf_tile_change> changes(1 << 17);
    size_t count = 0;
    const auto frame = [&] {
        for (uf_vec3& player : players) player.x += step;
        check(world.set_focuses(players));
        check(world.take_changed_tiles(changes, count));
    };
    frame();
    report(work, bench::median_seconds({frame}, 201)[0]);
}

#ifndef UF_NO_NAVIGATOR
// A town of 32 x 32 tiles, with turned boxes for objects.
void shift() {
    constexpr float half = 16 * TILE_WIDTH - 3;
    uf::World world;
    uf::Mesh mesh;
    check(world.create());
    check(mesh.create_plane(half, half));
    check(world.add_object(0, mesh, uf::translation(0, 0, 0)));
    bench::Random random(2);
    const auto anywhere = [&] { return uf_vec3{random.uniform(-half, half), 0, random.uniform(-half, half)}; };
    for (uint64_t id = 1; id < 10'000; ++id) {
        if (id % 50 == 1) check(mesh.create_box({random.uniform(0.3F, 1.5F), 2, random.uniform(0.3F, 1.5F)}));
        const float angle = random.uniform(0, 6.28F);
        const uf_vec3 at = anywhere();
        check(world.add_object(id, mesh, {{std::cos(angle), 0, std::sin(angle), at.x, 0, 1, 0, 0, -std::sin(angle), 0, std::cos(angle), at.z}}));
    }
    uf::Navigator navigator;
    uf::Crowd crowd;
    uint32_t agent = 0;
    check(navigator.create(world));
    check(navigator.add_agent(agent));
    check(navigator.wait());
    check(crowd.create(navigator));
    for (uint64_t id = 0; id < 1000;) {
        const uf_vec3 at = anywhere();
        if (crowd.add(id, agent, at) != UF_OK) continue;
        crowd.set_target(id++, {at.x * 0.8F, 0, at.z * 0.8F + 20});
    }
    const auto frame = [&] { check(crowd.update(1.0F / 60)); };
    for (int warming = 0; warming < 60; ++warming) frame();
    int32_t turn = 0;
    // A crowd follows at its next call.
    const auto shift_all = [&] {
        const uint64_t id = 0;
        uf_walker walker;
        check(world.shift_origin({++turn % 7 + 1, turn % 5}));
        check(uf_crowd_get_walkers(crowd.get(), &id, 1, &walker));
    };
    const std::vector<double> times = bench::median_seconds({frame, shift_all, frame}, 21);
    uf_navigator_stats stats;
    check(navigator.get_stats(stats));
    std::printf("| The town has %.0f tiles and %.0f polygons. Its crowd's update takes %.3f ms, and %.3f ms after a shift | |\n",
                static_cast<double>(stats.tiles), static_cast<double>(stats.polygons), times[0] * 1e3, times[2] * 1e3);
    report("A shift of the origin: 10,000 objects, 1,024 tiles and 1,000 walkers", times[1]);
}
#endif

// The level sags and sways, further in each frame.
void refit(const bench::Level& level) {
    std::vector<std::vector<float>> poses(8, level.positions);
    for (size_t pose = 0; pose < poses.size(); ++pose) {
        for (size_t at = 0; at < level.positions.size(); at += 3) {
            poses[pose][at + 1] -= 0.3F * static_cast<float>(pose + 1) * std::sin(level.positions[at] * 0.03F);
            poses[pose][at + 2] += 0.1F * static_cast<float>(pose + 1) * std::sin(level.positions[at] * 0.06F);
        }
    }
    uf::Mesh mesh;
    uf::Mesh built;
    check(mesh.create(level.positions.data(), level.vertex_count(), 0, level.indices));
    std::vector<std::function<void()>> contenders{
        [&] {
            for (const auto& pose : poses) check(mesh.with_positions(mesh, pose.data(), level.vertex_count()));
        },
        [&] { check(built.create(poses.back().data(), level.vertex_count(), 0, level.indices)); }};
#ifdef HAVE_EMBREE
    // Embree reads the host's array in place, and refits only in a dynamic scene of low quality.
    const bench::Embree embree;
    RTCScene scene = rtcNewScene(embree.device());
    RTCGeometry geometry = rtcNewGeometry(embree.device(), RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
    rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_REFIT);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, level.indices.data(), 0, 12, level.triangle_count());
    rtcAttachGeometry(scene, geometry);
    for (auto& pose : poses) pose.push_back(0);  // It loads four floats at a time.
    contenders.emplace_back([&] {
        for (const auto& pose : poses) {
            rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, pose.data(), 0, 12, level.vertex_count());
            rtcCommitGeometry(geometry);
            rtcCommitScene(scene);
        }
    });
#endif
    const std::vector<double> times = bench::median_seconds(contenders, 15);
    const auto refitted = static_cast<double>(poses.size() * level.triangle_count());
    const auto each_ms = [&](double seconds) { return seconds * 1e3 / static_cast<double>(poses.size()); };
    std::printf("| Refitting %s (%zu triangles), which takes %.3f ms to build | %.3f |\n", level.name.c_str(), level.triangle_count(), times[1] * 1e3, each_ms(times[0]));
    bench::Figure figure{"Refitting a mesh, a triangle", times[0] / refitted};
#ifdef HAVE_EMBREE
    std::printf("| The same in Embree | %.3f |\n", each_ms(times[2]));
    figure.peer = "Embree";
    figure.theirs = times[2] / refitted;
    bench::Random random(3);
    for (; figure.compared < 2000; ++figure.compared) {
        const uf_vec3 near = level.vertex(random.below(level.vertex_count()));
        const uf_ray ray{{near.x + 0.37F, near.y + 0.51F, near.z + 0.23F}, random.direction(), 50};
        uf_hit hit;
        check(uf_mesh_raycast(mesh.get(), &ray, 1, nullptr, &hit));
        const float theirs = bench::embree_cast(scene, ray, false);
        figure.differing += (std::isinf(theirs) ? std::isinf(hit.distance) : std::fabs(hit.distance - theirs) < 1e-2F) ? 0 : 1;
    }
    rtcReleaseGeometry(geometry);
    rtcReleaseScene(scene);
#endif
    bench::report(figure);
}

}  // namespace

int main(int argc, char** argv) {
    std::puts("| Work | ms |\n|---|---|");
    for (const std::string& path : bench::obj_paths(argc, argv)) refit(bench::load_level(path));
    refit(bench::hills(20'000));
    refit(bench::interior());
    focuses("A frame of 1,000 focuses that stay in their tiles", 0.005F);
    focuses("A frame of 1,000 focuses that run, and cross into other tiles", 0.1F);
#ifndef UF_NO_NAVIGATOR
    shift();
#endif
}
