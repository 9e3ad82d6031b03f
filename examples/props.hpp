// The things that move: a crate, a door and a fan.
#pragma once

#include "level.hpp"

// Where they stand, and a walk that leads through the doorway.
struct Stage {
    Vec3 walk_start, walk_end;
    Vec3 doorway, through_door, fan_hub, fan_axis;
    std::vector<Vec3> crate_route;
};

Stage village_stage();
// For any other level: along the longest walk between a few places on its navmesh.
Stage improvise_stage(const Level& level);

// The script, in frames.
constexpr int frames_a_second = 30;
constexpr int crate_stops = 240, door_shuts = 300, only_fan_moves = 450, frame_count = 900;
// In metres.
constexpr float door_half_width = 2.6F;

void add_props(Level& level, const Stage& stage);
void move_props(Level& level, const Stage& stage, int frame);
