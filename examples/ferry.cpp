#include "ferry.hpp"

#include <algorithm>
#include <vector>

#include "engine.hpp"

namespace {

enum Part : uint64_t { near_quay, far_quay, hull, wheelhouse };

constexpr float crossing = 100;
constexpr int frames_a_second = 30, crossing_frames = 15 * frames_a_second;
constexpr uint64_t passenger_count = 12, latecomer = passenger_count;

// The ferry eases out and in, swings wide on the way, and rolls. Its origin is the middle of its hull.
uf_transform ferry_pose(int frame) {
    const float share = (1 - std::cos(pi * static_cast<float>(frame) / crossing_frames)) / 2;
    const float swing = std::sin(pi * share), roll = 0.15F * swing * std::sin(static_cast<float>(frame) / 20);
    const Vec3 ahead = unit({crossing, 0, 30 * pi * swing * swing * std::cos(pi * share)});
    const Vec3 mast = up * std::cos(roll) + cross(ahead, up) * std::sin(roll);
    return pose(ahead, mast, cross(ahead, mast), {crossing * share, -1.5F, 10 * swing * swing * swing});
}

Vec3 on_deck(const uf_transform& ferry, Vec3 place) {
    const auto row = [&](const float* m) { return dot({m[0], m[1], m[2]}, place + up * 1.5F) + m[3]; };
    return {row(ferry.m), row(ferry.m + 4), row(ferry.m + 8)};
}

// Each passenger has a place of its own in a block of 3 by 4.
Vec3 in_block(uint64_t id, float x) {
    const std::div_t place = std::div(static_cast<int>(id), 3);
    return {x + 1.5F * static_cast<float>(place.quot), 0, 2 * static_cast<float>(place.rem - 1)};
}

class Harbour {
public:
    Harbour() {
        check(world.create());
        add_box(near_quay, {10, 2, 15}, {-22, -2, 0}, false);
        add_box(far_quay, {10, 2, 15}, {crossing + 22, -2, 0}, false);
        // `movable` is all that makes it a deck. What is attached moves with it, and is part of its navmesh.
        add_box(hull, {12, 1.5F, 5}, {0, -1.5F, 0}, true);
        add_box(wheelhouse, {1.5F, 1.25F, 1.5F}, {0, 1.25F, 0}, false);
        check(world.attach_object(wheelhouse, hull));

        auto person = uf::defaults<uf_agent_options>();
        person.radius = 0.3F;
        uint32_t agent = 0;
        check(navigator.create(world));
        check(navigator.add_agent(agent, &person));
        check(navigator.wait());
        check(crowd.create(navigator));
        for (uint64_t id = 0; id <= latecomer; ++id) {
            check(crowd.add(id, agent, in_block(id, -24)));
            ids_.push_back(id);
        }
        walkers.resize(ids_.size());
    }

    void run_frame() {
        check(navigator.update());
        for (bool ran = true; ran;) check(navigator.run_job(ran));
        check(crowd.update(1.0F / frames_a_second));
        check(crowd.get_walkers(ids_, walkers));
        for (const uf_walker& walker : walkers) wet_steps += walker.ground_triangle == UF_NO_HIT ? 1 : 0;
    }

    void run_seconds(int seconds) {
        for (int frame = 0; frame < seconds * frames_a_second; ++frame) run_frame();
    }

    size_t count_arrived_on(uint64_t object) const {
        const auto is_there = [&](const uf_walker& walker) {
            return walker.state == UF_WALKER_ARRIVED && walker.ground_object == object;
        };
        return static_cast<size_t>(std::count_if(walkers.begin(), walkers.end(), is_there));
    }

    size_t jobs() const {
        uf_navigator_stats stats{};
        check(navigator.get_stats(stats));
        return stats.finished_jobs;
    }

    uf::World world;
    uf::Navigator navigator;
    uf::Crowd crowd;
    std::vector<uf_walker> walkers;
    size_t wet_steps = 0;

private:
    void add_box(uint64_t id, Vec3 half_size, Vec3 middle, bool movable) {
        uf::Mesh box;
        check(box.create_box(half_size));
        auto options = uf::defaults<uf_object_options>();
        options.movable = movable;
        check(world.add_object(id, box, uf::translation(middle.x, middle.y, middle.z), &options));
    }

    std::vector<uint64_t> ids_;
};

}  // namespace

bool run_ferry() {
    Harbour harbour;
    for (uint64_t id = 0; id < passenger_count; ++id) check(harbour.crowd.set_target(id, in_block(id, -9)));
    harbour.run_seconds(12);
    const size_t boarded = harbour.count_arrived_on(hull);

    check(harbour.crowd.set_target(latecomer, {-10, 0, 0}));
    size_t jobs_at_sea = 0;
    for (int frame = 1; frame <= crossing_frames; ++frame) {
        const uf_transform ferry = ferry_pose(frame);
        check(harbour.world.update_object(hull, ferry));
        // A target is given once, in world space, and moves with the deck.
        for (uint64_t id = 0; frame == 60 && id < passenger_count; ++id) {
            check(harbour.crowd.set_target(id, on_deck(ferry, in_block(id, 5))));
        }
        const size_t jobs = harbour.jobs();
        harbour.run_frame();
        jobs_at_sea += frame > 5 ? harbour.jobs() - jobs : 0;
    }
    const size_t strolled = harbour.count_arrived_on(hull);

    for (uint64_t id = 0; id < passenger_count; ++id) check(harbour.crowd.set_target(id, in_block(id, crossing + 20)));
    harbour.run_seconds(12);
    const size_t landed = harbour.count_arrived_on(far_quay);

    const bool holds = std::min({boarded, strolled, landed}) == passenger_count && harbour.wet_steps == 0 &&
                       jobs_at_sea == 0 && harbour.walkers[latecomer].ground_object == near_quay;
    std::printf("  %-3s  A ferry carries walkers: %zu boarded, %zu strolled to its bow and %zu landed; ",
                holds ? "yes" : "NO", boarded, strolled, landed);
    std::printf("%zu jobs at sea; %zu steps in the water\n", jobs_at_sea, harbour.wet_steps);
    return holds;
}
