#include "evidence.hpp"

#include <algorithm>

Evidence::Evidence(const Level& level, const Stage& stage, const Crowd& crowd)
    : level_(level), stage_(stage), crowd_(crowd), last_(crowd.walkers) {}

void Evidence::watch(int frame) {
    const uf_query_options walls = only(level_layer);
    for (size_t index = 0; index < last_.size(); ++index) {
        const Vec3 from = last_[index].position, to = crowd_.walkers[index].position;
        missed_clamps_ += crowd_.walkers[index].ground_triangle == UF_NO_HIT ? 1 : 0;
        if (length(to - from) == 0) continue;

        // The level's triangles know nothing of the navmesh, so a ray at chest height is a fair judge of a step.
        bool blocked = false;
        const uf_ray step{from + up * (1.2F * level_.metre), to - from, length(to - from)};
        check(level_.world.occluded(step, blocked, &walls));
        steps_through_walls_ += blocked ? 1 : 0;
        ++steps_;
        if (crosses_doorway(from, to)) {
            // Whoever is caught under the door has a moment to step out, on either side.
            through_open_door_ += frame < door_shuts ? 1 : 0;
            through_shut_door_ += frame > door_shuts + 5 ? 1 : 0;
        }

        // A clamp that picked the wrong floor would leave a character more than its own height from the navmesh.
        if (frame % frames_a_second == 0) {
            uf_vec3 nearest{};
            const bool found = level_.navigator.nearest_point(level_.agent, to, nearest) == UF_OK;
            const float metres = found ? std::abs(nearest.y - to.y) / level_.metre : INFINITY;
            farthest_from_navmesh_ = std::max(farthest_from_navmesh_, metres);
        }
    }
    last_ = crowd_.walkers;
    if (frame % frames_a_second == frames_a_second - 1) count_overlaps();

    if (frame + 1 == door_shuts) open_walk_metres_ = walk_metres();
    if (frame + 1 == only_fan_moves) {
        before_fan_alone_ = level_.stats();
        check(level_.world.get_stats(world_before_fan_alone_));
    }
}

bool Evidence::report() const {
    bool all_hold = true;
    const auto claim = [&](bool holds, const char* text) {
        std::printf("  %-3s  %s: ", holds ? "yes" : "NO", text);
        all_hold &= holds;
    };

    claim(crowd_.arrivals >= crowd_.walkers.size() / 10 && steps_through_walls_ == 0, "The crowd follows paths");
    std::printf("%zu arrivals; %zu of %zu steps went through a wall\n", crowd_.arrivals, steps_through_walls_, steps_);

    claim(missed_clamps_ == 0 && farthest_from_navmesh_ < character_height, "It stays on the ground");
    std::printf("%zu clamps missed; feet at most %.2f m from the navmesh's height\n", missed_clamps_,
                farthest_from_navmesh_);

    claim(200 * overlaps_ < looks_, "Its characters keep apart");
    std::printf("%zu of %zu looks found one more than a fifth of a width inside another\n", overlaps_, looks_);

    const float shut_walk_metres = walk_metres();
    claim(through_open_door_ > 0 && through_shut_door_ == 0 && std::isfinite(shut_walk_metres),
          "It reroutes at the door");
    std::printf("%zu went through while it was open, %zu after it shut; a walk of %.1f m ", through_open_door_,
                through_shut_door_, open_walk_metres_);
    if (std::isinf(shut_walk_metres)) {
        std::printf("is cut off\n");
    } else {
        std::printf("is now %.1f m\n", shut_walk_metres);
    }

    const uf_navigator_stats now = level_.stats();
    uf_world_stats world{};
    check(level_.world.get_stats(world));
    const size_t jobs = now.finished_jobs - before_fan_alone_.finished_jobs;
    const size_t held_back = world.moves_held_back - world_before_fan_alone_.moves_held_back;
    claim(jobs == 0 && held_back > 0, "The fan causes no bakes");
    std::printf("%zu jobs and %zu bakes in the last %d frames; %zu moves held back\n", jobs,
                static_cast<size_t>(now.bakes - before_fan_alone_.bakes), frame_count - only_fan_moves, held_back);
    return all_hold;
}

void Evidence::count_overlaps() {
    const float least = 0.8F * 2 * character_radius * level_.metre;
    for (const uf_walker& one : last_) {
        const auto overlaps = [&](const uf_walker& other) {
            return &other != &one && length(Vec3(other.position) - one.position) < least;
        };
        overlaps_ += std::any_of(last_.begin(), last_.end(), overlaps) ? 1 : 0;
    }
    looks_ += last_.size();
}

bool Evidence::crosses_doorway(Vec3 from, Vec3 to) const {
    const Vec3 offset = (to - stage_.doorway) * (1 / level_.metre);
    return (dot(from - stage_.doorway, stage_.through_door) < 0) != (dot(offset, stage_.through_door) < 0) &&
           length(in_plan(offset)) < door_half_width && std::abs(offset.y) < 1;
}

float Evidence::walk_metres() const {
    std::vector<Vec3> path;
    return level_.find_path(stage_.walk_start, stage_.walk_end, path) ? length(path) / level_.metre : INFINITY;
}
