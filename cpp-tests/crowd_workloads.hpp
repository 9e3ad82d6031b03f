// The scenes that crowds are tested and timed in, and a judge that knows only the walkers' positions.
#pragma once

#include <underfoot.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

namespace crowds {

constexpr float PERSON = 0.3F;
constexpr float FRAME = 1.0F / 30;
constexpr float TURN = 6.2831853F;

inline void check(uf_status status) {
    if (status != UF_OK) throw std::runtime_error(uf_last_error());
}

inline float distance(uf_vec3 a, uf_vec3 b) {
    return std::sqrt((a.x - b.x) * (a.x - b.x) + (a.z - b.z) * (a.z - b.z));
}

// Systems differ in the last bit of a float's sine, and that can make a jam last much longer. Rounded from a double, it
// is the same on all.
inline float sine(double angle) {
    return static_cast<float>(std::sin(angle));
}

inline float cosine(double angle) {
    return static_cast<float>(std::cos(angle));
}

// The same numbers on every standard library.
class Random {
public:
    explicit Random(uint32_t seed) : engine_(seed) {}
    float operator()(float low, float high) {
        return low + (high - low) * static_cast<float>(engine_() >> 8U) * 0x1p-24F;
    }

private:
    std::mt19937 engine_;
};

struct Trip {
    uf_vec3 start, end;
};

// A world of boxes, with a navigator whose agent 0 has the given radius.
class Scene {
public:
    explicit Scene(float agent_radius = PERSON) : radius(agent_radius) {
        check(world.create());
        check(navigator.create(world));
        add_agent(radius);
    }

    uint32_t add_agent(float agent_radius) {
        auto options = uf::defaults<uf_agent_options>();
        options.radius = agent_radius;
        options.height = 1.8F;
        options.max_climb = 0.4F;
        uint32_t agent = 0;
        check(navigator.add_agent(agent, &options));
        return agent;
    }

    // `base` is the middle of the box's underside. Gives its id.
    uint64_t add_box(uf_vec3 base, uf_vec3 size, float angle = 0, const uf_object_options* options = nullptr) {
        const float c = cosine(angle);
        const float s = sine(angle);
        uf::Mesh mesh;
        check(mesh.create_box({size.x / 2, size.y / 2, size.z / 2}));
        check(world.add_object(objects_, mesh, {{c, 0, s, base.x, 0, 1, 0, base.y + size.y / 2, -s, 0, c, base.z}},
                               options));
        return objects_++;
    }

    uint64_t add_floor(uf_vec3 middle, float width, float depth, const uf_object_options* options = nullptr) {
        return add_box({middle.x, middle.y - 0.2F, middle.z}, {width, 0.2F, depth}, 0, options);
    }

    void bake() { check(navigator.wait()); }

    uf::World world;
    uf::Navigator navigator;
    float radius;
    std::vector<Trip> trips;

private:
    uint64_t objects_ = 1;
};

// Ground with a turned house or wall for every 250 square metres. Each trip crosses at least a third of 120 m, and no
// two start or end within a metre of each other.
inline Scene town(uint32_t seed, size_t count = 1000, float side = 120) {
    Scene scene;
    Random random(seed);
    scene.add_floor({side / 2, 0, side / 2}, side, side);
    for (int index = 0; index < static_cast<int>(side * side / 250); ++index) {
        const uf_vec3 size =
            index % 2 == 0 ? uf_vec3{random(2, 10), 4, random(2, 10)} : uf_vec3{random(4, 16), 4, 0.4F};
        const uf_vec3 base{random(8, side - 8), 0, random(8, side - 8)};
        scene.add_box(base, size, random(0, TURN));
    }
    scene.bake();
    auto exact = uf::defaults<uf_path_options>();
    exact.search_radius = 0.01F;
    exact.search_height = 1;
    const auto is_free = [&](uf_vec3 point, uf_vec3 Trip::*end) {
        bool is_in_street = false;
        const auto is_near = [&](const Trip& trip) { return distance(trip.*end, point) < 1; };
        return scene.navigator.is_reachable(0, {1, 0, 1}, point, is_in_street, &exact) == UF_OK && is_in_street &&
               std::none_of(scene.trips.begin(), scene.trips.end(), is_near);
    };
    while (scene.trips.size() < count) {
        const uf_vec3 start{random(0, side), 0, random(0, side)};
        const float angle = random(0, TURN);
        const float length = random(40, 120);
        const uf_vec3 end{start.x + length * cosine(angle), 0, start.z + length * sine(angle)};
        if (is_free(end, &Trip::end) && is_free(start, &Trip::start)) scene.trips.push_back({start, end});
    }
    return scene;
}

// Two blocks of 24 change rooms through a door. The seed turns and shifts the rooms against the tiles.
inline Scene door(uint32_t seed, float radius = PERSON, float width = 1.8F, float thickness = 0.4F) {
    Scene scene(radius);
    Random random(seed);
    const float angle = seed == 0 ? 0 : random(0, TURN);
    const uf_vec3 middle{seed == 0 ? 0 : random(0, 19), 0, seed == 0 ? 0 : random(0, 19)};
    const auto at = [&](float x, float z) {
        const float c = cosine(angle);
        const float s = sine(angle);
        return uf_vec3{middle.x + c * x + s * z, 0, middle.z + c * z - s * x};
    };
    scene.add_box({middle.x, -0.2F, middle.z}, {40 + thickness, 0.2F, 20}, angle);
    for (const float side : {-1.0F, 1.0F}) {
        scene.add_box(at(0, side * (5.5F + width / 2)), {thickness, 3, 11}, angle);
        for (int place = 0; place < 24; ++place) {
            const std::div_t cell = std::div(place, 6);
            const float x = side * (thickness / 2 + 4 + (2 * radius + 0.5F) * static_cast<float>(cell.quot));
            const float z = (2 * radius + 0.5F) * (static_cast<float>(cell.rem) - 2.5F);
            const float shift = seed == 0 ? 0 : 0.15F;
            scene.trips.push_back({at(x + random(-shift, shift), z + random(-shift, shift)), at(-x, z)});
        }
    }
    scene.bake();
    return scene;
}

// Two blocks of 150 go opposite ways round the end of a wall, through a gap 5 m wide.
inline Scene hairpin(uint32_t seed) {
    Scene scene;
    Random random(seed);
    scene.add_floor({0, 0, -10}, 50, 30);
    scene.add_box({0, 0, -13}, {1.5F, 3, 26});
    for (int place = 0; place < 300; ++place) {
        const std::div_t cell = std::div(place / 2, 15);
        const float x = (place % 2 == 0 ? 1.0F : -1.0F) * (4 + 1.3F * static_cast<float>(cell.rem));
        const float z = -6 - 1.3F * static_cast<float>(cell.quot);
        scene.trips.push_back({{x + random(-0.2F, 0.2F), 0, z + random(-0.2F, 0.2F)}, {-x, 0, z}});
    }
    scene.bake();
    return scene;
}

// 120 walk to the opposite point of a circle. Seed 0 is the hardest, since it is exactly symmetrical.
inline Scene circle(uint32_t seed, float radius = PERSON) {
    Scene scene(radius);
    Random random(seed);
    const float size = radius * (seed == 0 ? 60 : random(50, 80));
    scene.add_floor({0, 0, 0}, 2 * size + 10, 2 * size + 10);
    for (int index = 0; index < 120; ++index) {
        const float angle = TURN * (static_cast<float>(index) + (seed == 0 ? 0 : random(-0.1F, 0.1F))) / 120;
        const uf_vec3 start{size * cosine(angle), 0, size * sine(angle)};
        scene.trips.push_back({start, {-start.x, 0, -start.z}});
    }
    scene.bake();
    return scene;
}

// Counts what a viewer would mind, from the positions of equal walkers on one floor, frame after frame.
class Judge {
public:
    Judge(float radius, float seconds) : width_(2 * radius), seconds_(seconds) {}

    void watch(const std::vector<uf_vec3>& positions) {
        const size_t count = positions.size();
        if (last_.empty()) {
            last_ = positions;
            steps_.resize(count);
            order_.resize(count);
            std::iota(order_.begin(), order_.end(), 0);
        }
        std::sort(order_.begin(), order_.end(), [&](size_t a, size_t b) { return positions[a].x < positions[b].x; });
        std::vector<bool> overlaps(count);
        for (size_t first = 0; first < count; ++first) {
            const uf_vec3 here = positions[order_[first]];
            for (size_t other = first + 1; other < count && positions[order_[other]].x < here.x + width_; ++other) {
                if (distance(here, positions[order_[other]]) < 0.8F * width_) overlaps[first] = overlaps[other] = true;
            }
        }
        overlapping_ += static_cast<size_t>(std::count(overlaps.begin(), overlaps.end(), true));
        walker_frames_ += count;
        const float noticeable = 0.1F * seconds_;
        for (size_t index = 0; index < count; ++index) {
            const uf_vec3 step{positions[index].x - last_[index].x, 0, positions[index].z - last_[index].z};
            const uf_vec3 before = std::exchange(steps_[index], step);
            const bool is_seen = distance(step, {}) > noticeable && distance(before, {}) > noticeable;
            reversals_ += is_seen && step.x * before.x + step.z * before.z < 0 ? 1 : 0;
        }
        last_ = positions;
    }

    // The share of walker-frames that overlap another by more than a fifth of a width.
    double overlap_share() const { return static_cast<double>(overlapping_) / static_cast<double>(walker_frames_); }
    // The share in which a walker moves back against its last step, with both faster than 0.1 m/s.
    double jitter_share() const { return static_cast<double>(reversals_) / static_cast<double>(walker_frames_); }

private:
    float width_, seconds_;
    std::vector<uf_vec3> last_, steps_;
    std::vector<size_t> order_;
    size_t walker_frames_ = 0, overlapping_ = 0, reversals_ = 0;
};

// A crowd whose ids count from 0, with its walkers as last read.
class Walkers {
public:
    // Sends a walker on each of the scene's trips.
    explicit Walkers(Scene& scene, const uf_crowd_options* options = nullptr) {
        check(crowd.create(scene.navigator, options));
        for (const Trip& trip : scene.trips) check(crowd.set_target(add(trip.start), trip.end));
    }

    uint64_t add(uf_vec3 position, const uf_walker_options* options = nullptr, uint32_t agent = 0) {
        check(crowd.add(ids.size(), agent, position, options));
        ids.push_back(ids.size());
        all.emplace_back();
        check(crowd.get_walkers(ids.back(), all.back()));
        return ids.back();
    }

    void read() { check(crowd.get_walkers(ids, all)); }

    void update(float seconds = FRAME) {
        check(crowd.update(seconds));
        read();
    }

    const uf_walker& operator[](uint64_t id) const { return all[id]; }

    size_t count(uint32_t state) const {
        return static_cast<size_t>(
            std::count_if(all.begin(), all.end(), [&](auto& one) { return one.state == state; }));
    }

    std::vector<uf_vec3> positions() const {
        std::vector<uf_vec3> positions(all.size());
        std::transform(all.begin(), all.end(), positions.begin(), [](const uf_walker& one) { return one.position; });
        return positions;
    }

    uf_crowd_stats stats() const {
        uf_crowd_stats stats{};
        check(crowd.get_stats(stats));
        return stats;
    }

    uf::Crowd crowd;
    std::vector<uint64_t> ids;
    std::vector<uf_walker> all;
};

// The share of the trips whose walkers are within a width of their ends.
inline double arrived_share(const Scene& scene, const std::vector<uf_vec3>& positions) {
    size_t arrived = 0;
    for (size_t index = 0; index < scene.trips.size(); ++index) {
        arrived += distance(positions[index], scene.trips[index].end) < 2 * scene.radius ? 1 : 0;
    }
    return static_cast<double>(arrived) / static_cast<double>(scene.trips.size());
}

}  // namespace crowds
