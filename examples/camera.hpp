// A view from above and aside, without perspective, that fits a level.
#pragma once

#include <algorithm>

#include "level.hpp"

class Camera {
public:
    // In samples. The longer side is as was asked for.
    int width = 0, height = 0;
    // World units in a sample.
    float sample = 0;
    const Vec3 forward = unit({0.36F, -0.7F, -0.62F});

    Camera(const Level& level, int longer_side) {
        Vec3 low{INFINITY, INFINITY, INFINITY}, high = low * -1;
        for (const Vec3 vertex : level.vertices) {
            const Vec3 seen{dot(vertex, right_), dot(vertex, down_), dot(vertex, forward)};
            low = least(low, seen);
            high = most(high, seen);
        }
        const float margin = 0.02F * length(high - low);
        const Vec3 size = high - low + Vec3{2 * margin, 2 * margin, 0};
        corner_ = right_ * (low.x - margin) + down_ * (low.y - margin) + forward * (low.z - 20 * level.metre);
        sample = std::max(size.x, size.y) / static_cast<float>(longer_side);
        width = static_cast<int>(std::lround(size.x / sample));
        height = static_cast<int>(std::lround(size.y / sample));
    }

    uf_ray ray(int x, int y) const {
        return {corner_ + (right_ * static_cast<float>(x) + down_ * static_cast<float>(y)) * sample, forward, INFINITY};
    }

    // x and y in samples, and z as the distance along their ray.
    Vec3 project(Vec3 point) const {
        const Vec3 offset = point - corner_;
        return {dot(offset, right_) / sample, dot(offset, down_) / sample, dot(offset, forward)};
    }

private:
    const Vec3 right_ = unit(cross(forward, up)), down_ = cross(forward, right_);
    Vec3 corner_;
};
