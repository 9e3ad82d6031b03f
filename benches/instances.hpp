// A terrain with upright props on it, as a world of ours and as Embree's instances.
#pragma once

#include "ray_workloads.hpp"

#ifdef HAVE_EMBREE
#include "embree_peer.hpp"
#endif

namespace bench {

constexpr size_t object_count = 10'000;

// A bumpy ball; with few rings it is a crude crate.
inline Level boulder(uint32_t rings) {
    Level level{"boulder", {}, {}};
    Random random(rings);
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
inline Level normalised(Level level) {
    const auto [min, max] = bounds_of(level);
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
    Random random{7};
    float largest_prop = 8;

    size_t mesh_of(size_t object) const { return object == 0 ? 0 : 1 + object % (meshes.size() - 1); }

    uf_transform random_pose() {
        const uf_vec3 at = meshes[0].vertex(random.below(meshes[0].vertex_count()));
        const float size = std::pow(largest_prop, random.uniform());
        const float turn = random.uniform(0, 6.2831853F);
        const float sine = size * std::sin(turn);
        const float cosine = size * std::cos(turn);
        return {{cosine, 0, sine, at.x + random.uniform(), 0, size, 0, at.y + 0.3F * size, -sine, 0, cosine, at.z + random.uniform()}};
    }

    void scatter_props() {
        transforms.push_back({{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}});
        for (size_t object = 0; object < object_count; ++object) transforms.push_back(random_pose());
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
    // If there is a `terrain`, it is taken over and stands for mesh 0.
    explicit World(const Scene& scene, uf_mesh* terrain = nullptr) {
        check(uf_world_create(nullptr, &world_));
        std::vector<uf_mesh*> meshes;
        for (const Level& level : scene.meshes) meshes.push_back(meshes.empty() && terrain != nullptr ? terrain : build_mesh(level));
        for (size_t object = 0; object < scene.transforms.size(); ++object) {
            check(uf_world_add_object(world_, object, meshes[scene.mesh_of(object)], &scene.transforms[object], nullptr));
        }
        std::for_each(meshes.begin(), meshes.end(), uf_mesh_release);
    }
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World() { uf_world_destroy(world_); }

    uf_world* get() const { return world_; }
    void move(size_t object, const uf_transform& transform) { check(uf_world_update_object(world_, object, &transform)); }

    void answer(const Workload& workload, size_t batch, std::vector<float>& answers) const {
        bench::answer<uf_world_raycast, uf_world_occluded, uf_world_clamp>(world_, workload, batch, answers);
    }

private:
    uf_world* world_ = nullptr;
};

#ifdef HAVE_EMBREE
class EmbreeWorld {
public:
    EmbreeWorld(const Scene& scene, RTCSceneFlags flags, RTCBuildQuality quality) : top_(rtcNewScene(embree_.device())) {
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
    EmbreeWorld(const EmbreeWorld&) = delete;
    EmbreeWorld& operator=(const EmbreeWorld&) = delete;
    ~EmbreeWorld() { rtcReleaseScene(top_); }

    void move(size_t object, const uf_transform& transform) {
        RTCGeometry instance = rtcGetGeometry(top_, static_cast<unsigned>(object));
        rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, transform.m);
        rtcCommitGeometry(instance);
    }

    RTCScene get() const { return top_; }
    void commit() { rtcCommitScene(top_); }

    void answer(const Workload& workload, std::vector<float>& answers) const {
        for (size_t index = 0; index < answers.size(); ++index) {
            answers[index] = embree_cast(top_, workload.rays[index], workload.query == Query::sight);
        }
    }

private:
    Embree embree_;
    RTCScene top_;
};
#endif

}  // namespace bench
