// Jolt as a peer: one shape, on one thread. Only jolt_peer.cpp has Jolt's headers and compiler flags.
//
// Queries go straight to the shape, with no broad phase. Directions are unit vectors, and an answer is the distance, or
// 0 for a blocked line of sight, or INFINITY. Capsules are the upright ones of stage.hpp.
#pragma once

#include <memory>

#include "support.hpp"

namespace bench {

class Jolt {
public:
    // Jolt's tolerances are absolute, so it is given everything in metres. `metre` is the length of one in the level.
    Jolt(const Level& level, float metre);
    // `side` x `side` samples, 1 apart.
    Jolt(const std::vector<float>& heights, uint32_t side);
    Jolt(const Jolt&) = delete;
    Jolt& operator=(const Jolt&) = delete;
    ~Jolt();

    double bytes() const;
    void raycast(const std::vector<uf_ray>& rays, bool any_hit, std::vector<float>& answers) const;
    void sweep(const std::vector<uf_capsule_sweep>& sweeps, std::vector<float>& answers) const;
    void overlap(const std::vector<uf_capsule>& capsules, std::vector<float>& answers) const;

    // Makes a CharacterVirtual for each move's capsule. `walk` then repeats each move, and tells where the feet end.
    void place_characters(const std::vector<uf_capsule_move>& moves);
    void walk(int frames, std::vector<uf_vec3>& feet);

    // For a heightfield: ProjectOntoSurface, which gives the height, and SetHeights on a square with an even corner and side.
    void project(const std::vector<uf_vec3>& positions, std::vector<float>& heights) const;
    void set_heights(uint32_t column, uint32_t row, uint32_t side, const float* heights);

private:
    friend class JoltMob;
    friend class JoltHitboxes;
    struct State;
    std::unique_ptr<State> state_;
};

// Characters on a floor who collide with each other, as inner bodies or through CharacterVsCharacterCollisionSimple.
class JoltMob {
public:
    JoltMob(const Jolt& floor, const std::vector<uf_capsule_move>& moves, bool as_bodies);
    JoltMob(const JoltMob&) = delete;
    JoltMob& operator=(const JoltMob&) = delete;
    ~JoltMob();

    // One frame. Each makes its displacement, and its capsule is then put where it ends.
    void step(std::vector<uf_capsule_move>& moves);

private:
    struct State;
    std::unique_ptr<State> state_;
};

// A capsule or a sphere, and its pose.
struct Hitbox {
    float radius, half_height;
    uf_vec3 center;
    float rotation[4];
};

// Kinematic bodies over a floor, used without locks.
class JoltHitboxes {
public:
    JoltHitboxes(const Jolt& floor, const std::vector<Hitbox>& hitboxes);
    JoltHitboxes(const JoltHitboxes&) = delete;
    JoltHitboxes& operator=(const JoltHitboxes&) = delete;
    ~JoltHitboxes();

    // A move only widens the broad phase's boxes, until it is rebuilt.
    void pose(const std::vector<Hitbox>& hitboxes, bool rebuild);
    void raycast(const std::vector<uf_ray>& rays, std::vector<float>& answers) const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace bench
