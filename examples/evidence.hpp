// Watches the run, and tells whether the crowd and the navmesh did what they should. A game needs none of this.
#pragma once

#include "crowd.hpp"
#include "props.hpp"

class Evidence {
public:
    Evidence(const Level& level, const Stage& stage, const Crowd& crowd);

    // At the end of each frame.
    void watch(int frame);
    // Prints each claim with its figures, and gives whether all of them hold.
    bool report() const;

private:
    void count_overlaps();
    bool crosses_doorway(Vec3 from, Vec3 to) const;
    float walk_metres() const;

    const Level& level_;
    const Stage& stage_;
    const Crowd& crowd_;
    std::vector<uf_walker> last_;
    size_t steps_ = 0, steps_through_walls_ = 0, missed_clamps_ = 0, looks_ = 0, overlaps_ = 0;
    size_t through_open_door_ = 0, through_shut_door_ = 0;
    float farthest_from_navmesh_ = 0, open_walk_metres_ = 0;
    uf_navigator_stats before_fan_alone_{};
    uf_world_stats world_before_fan_alone_{};
};
