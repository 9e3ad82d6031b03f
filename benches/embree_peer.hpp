// Embree 4 as a peer: one thread, medium quality, and the same rays and answers as ours.
#pragma once

#include <embree4/rtcore.h>

#include "support.hpp"

namespace bench {

class Embree {
public:
    Embree() : device_(rtcNewDevice("threads=1")) {
        rtcSetDeviceMemoryMonitorFunction(
            device_,
            [](void* total, ssize_t bytes, bool /*post*/) {
                *static_cast<ssize_t*>(total) += bytes;
                return true;
            },
            &bytes_);
    }
    Embree(const Embree&) = delete;
    Embree& operator=(const Embree&) = delete;
    ~Embree() { rtcReleaseDevice(device_); }

    RTCDevice device() const { return device_; }
    double bytes() const { return static_cast<double>(bytes_); }

    // A committed scene with its own copy of the level, as our mesh has.
    RTCScene build(const Level& level, RTCSceneFlags flags = RTC_SCENE_FLAG_NONE) const {
        RTCScene scene = rtcNewScene(device_);
        rtcSetSceneFlags(scene, flags);
        RTCGeometry geometry = rtcNewGeometry(device_, RTC_GEOMETRY_TYPE_TRIANGLE);
        void* positions = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 12, level.vertex_count());
        void* indices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 12, level.triangle_count());
        std::copy(level.positions.begin(), level.positions.end(), static_cast<float*>(positions));
        std::copy(level.indices.begin(), level.indices.end(), static_cast<uint32_t*>(indices));
        rtcCommitGeometry(geometry);
        rtcAttachGeometry(scene, geometry);
        rtcReleaseGeometry(geometry);
        rtcCommitScene(scene);
        return scene;
    }

private:
    RTCDevice device_;
    ssize_t bytes_ = 0;
};

inline RTCRay embree_ray(const uf_ray& ray) {
    const uf_vec3& from = ray.origin;
    const uf_vec3& along = ray.direction;
    return {from.x, from.y, from.z, 0, along.x, along.y, along.z, 0, ray.max_distance, ~0U, 0, 0};
}

// Directions are unit vectors. An answer is the distance, or 0 for a blocked line of sight, or INFINITY.
inline float embree_cast(RTCScene scene, const uf_ray& ray, bool any_hit) {
    RTCRayHit query;
    query.ray = embree_ray(ray);
    if (any_hit) {
        rtcOccluded1(scene, &query.ray);
        return query.ray.tfar < 0 ? 0 : INFINITY;
    }
    query.hit.geomID = query.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene, &query);
    return query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? INFINITY : query.ray.tfar;
}

inline void embree_cast8(RTCScene scene, const uf_ray* rays, bool any_hit, float* answers) {
    alignas(32) static constexpr int all[8] = {-1, -1, -1, -1, -1, -1, -1, -1};
    RTCRayHit8 query;
    RTCRay8& packet = query.ray;
    for (int lane = 0; lane < 8; ++lane) {
        packet.org_x[lane] = rays[lane].origin.x;
        packet.org_y[lane] = rays[lane].origin.y;
        packet.org_z[lane] = rays[lane].origin.z;
        packet.dir_x[lane] = rays[lane].direction.x;
        packet.dir_y[lane] = rays[lane].direction.y;
        packet.dir_z[lane] = rays[lane].direction.z;
        packet.tfar[lane] = rays[lane].max_distance;
        packet.tnear[lane] = packet.time[lane] = 0;
        packet.mask[lane] = ~0U;
        packet.flags[lane] = 0;
        query.hit.geomID[lane] = query.hit.instID[0][lane] = RTC_INVALID_GEOMETRY_ID;
    }
    if (any_hit) {
        rtcOccluded8(all, scene, &packet);
    } else {
        rtcIntersect8(all, scene, &query);
    }
    for (int lane = 0; lane < 8; ++lane) {
        const bool hit = any_hit ? packet.tfar[lane] < 0 : query.hit.geomID[lane] != RTC_INVALID_GEOMETRY_ID;
        answers[lane] = hit ? std::max(packet.tfar[lane], 0.0F) : INFINITY;
    }
}

}  // namespace bench
