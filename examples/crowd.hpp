// Characters who walk from place to place. The library's crowd moves them, so the host only gives them targets.
#pragma once

#include <random>

#include "level.hpp"

class Crowd {
public:
    // Scatters the characters over what can be reached from `home`.
    Crowd(Level& level, Vec3 home, size_t count);

    // Gives those who have stopped a new target.
    void give_targets();
    // Plans, avoids, moves and clamps, and then reads `walkers`.
    void update(float seconds);

    // The corners that a character has yet to pass.
    std::vector<Vec3> path(uint64_t id) const;
    uf_crowd_stats stats() const;

    // A character's id is its index.
    std::vector<uf_walker> walkers;
    size_t arrivals = 0;

private:
    Vec3 choose_place(Vec3 from);

    uf::Crowd crowd_;
    std::vector<uint64_t> ids_;
    std::vector<Vec3> places_;
    std::minstd_rand random_;
};
