// A capsule of the agent's full size that follows a path through a level's true geometry.
#pragma once

#include "levels.hpp"

namespace bench {

class Bot {
public:
    Bot(const uf::World& world, const uf::Navigator& navigator) : world_(world), navigator_(navigator) {
        uf_ground_options ground{};
        check(navigator.get_character_options(0, options_, ground));
    }

    // Steers straight at each corner in turn, and takes links along their curves. Gives whether it got to the last.
    bool follows(const std::vector<uf_path_corner>& corners) {
        feet = corners[0].position;
        // On a slope or beside a step, the capsule stands higher than the ground under its middle.
        for (float lift = 0; lift < CLIMB && is_in_something(); ++lift) ++feet.z;
        flags_ = 0;
        land();
        for (corner = 0; corner < corners.size(); ++corner) {
            const uf_path_corner& here = corners[corner];
            const bool takes_off = here.link != UF_NO_LINK;
            if (!walks_to(here.position, takes_off ? STRIDE / 10 : STRIDE)) return false;
            if (takes_off && !crosses(here, corners[corner + 1].position)) return false;
        }
        land();
        return std::abs(feet.z - corners.back().position.z) < CLIMB + RADIUS;
    }

    uf_vec3 feet{};
    // The one that it was last making for, or whose link it was on.
    size_t corner = 0;

private:
    // A frame's way at a run.
    static constexpr float STRIDE = RADIUS / 3;

    uf_capsule capsule() const { return {{feet.x, feet.y, feet.z + RADIUS}, {feet.x, feet.y, feet.z + HEIGHT - RADIUS}, RADIUS}; }

    bool is_in_something() const {
        const uf_capsule body = capsule();
        bool touches = false;
        check(uf_world_overlap_capsule(world_.get(), &body, 1, nullptr, &touches));
        return touches;
    }

    void move(uf_vec3 displacement) {
        const uf_capsule_move wish{capsule(), displacement, flags_};
        uf_move_result result{};
        check(world_.move_capsule(wish, result, &options_));
        feet = {feet.x + result.displacement.x, feet.y + result.displacement.y, feet.z + result.displacement.z};
        flags_ = result.flags;
    }

    void land() {
        for (int frame = 0; frame < 12 && (flags_ & UF_MOVE_GROUNDED) == 0; ++frame) move({0, 0, -STRIDE});
    }

    bool walks_to(uf_vec3 goal, float within) {
        for (int frames = 30 + static_cast<int>(2 * plan_distance(feet, goal) / STRIDE); plan_distance(feet, goal) > within; --frames) {
            if (frames == 0) return false;
            const float share = std::min(1.0F, STRIDE / plan_distance(feet, goal));
            move({(goal.x - feet.x) * share, (goal.y - feet.y) * share, -STRIDE});
        }
        return true;
    }

    // There is no gravity on a curve. Ground near its ends may be up to a step above it.
    bool crosses(const uf_path_corner& start, uf_vec3 end) {
        std::array<uf_vec3, UF_MAX_CURVE_POINTS> curve{};
        size_t count = 0;
        check(navigator_.get_link_curve(0, start.link, start.position, end, curve, count));
        for (size_t index = 1; index < count; ++index) {
            const uf_vec3 goal = curve[index];
            const bool rises = goal.z > curve[index - 1].z;
            const auto left = [&] { return uf_vec3{goal.x - feet.x, goal.y - feet.y, rises ? std::max(goal.z - feet.z, 0.0F) : std::min(goal.z - feet.z, 0.0F)}; };
            const auto length = [&] { return std::hypot(left().x, left().y, left().z); };
            for (int frames = 6 + static_cast<int>(2 * length() / STRIDE); frames > 0 && length() > 0.1F; --frames) {
                const float share = std::min(1.0F, STRIDE / length());
                move({left().x * share, left().y * share, left().z * share});
            }
        }
        land();
        return plan_distance(feet, end) < RADIUS && std::abs(feet.z - end.z) < CLIMB + RADIUS;
    }

    const uf::World& world_;
    const uf::Navigator& navigator_;
    uf_move_options options_{};
    uint32_t flags_ = 0;
};

}  // namespace bench
