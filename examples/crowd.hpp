// Characters who walk from place to place: the navmesh steers them in plan, and a clamp gives their height.
#pragma once

#include <random>

#include "level.hpp"

struct Walker {
    Vec3 goal;
    std::vector<Vec3> path;
    size_t next_corner = 0;
    float metres_a_second = 0;
    // Whether the navmesh has changed since the path was found.
    bool stale = false;
};

class Crowd {
public:
    // Scatters the characters over what can be reached from `home`.
    Crowd(const Level& level, Vec3 home, size_t count);

    void plan(const std::vector<uf_tile>& changed_tiles, int frame);
    void walk(float seconds);
    void clamp();

    std::vector<Walker> walkers;
    // Apart from the rest, so that one call clamps them all.
    std::vector<Vec3> positions;
    std::vector<uf_hit> ground;
    size_t paths_found = 0, arrivals = 0;

private:
    const Level& level_;
    std::vector<Vec3> places_;
    std::minstd_rand random_;
};
