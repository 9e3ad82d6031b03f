#include "crowd.hpp"

#include <algorithm>

Crowd::Crowd(const Level& level, Vec3 home, size_t count)
    : walkers(count), positions(count), ground(count), level_(level) {
    for (size_t index = 0; index < count; ++index) {
        uf_vec3 place{};
        check(level.navigator.random_point(level.agent, home, 120 * level.metre, index, place));
        positions[index] = place;
        walkers[index].metres_a_second = 2 + static_cast<float>(random_() % 100) / 50;
    }
    places_ = positions;
}

// Those who have stopped get a new goal. After a change to the navmesh, those in a changed tile look for their way
// again at once, and the rest take turns, so that no frame pays for a thousand paths.
void Crowd::plan(const std::vector<uf_tile>& changed_tiles, int frame) {
    constexpr size_t turns = 16;
    const auto has_changed = [&](Vec3 position) {
        return !changed_tiles.empty() &&
               std::count(changed_tiles.begin(), changed_tiles.end(), level_.tile_at(position)) != 0;
    };
    for (size_t index = 0; index < walkers.size(); ++index) {
        Walker& walker = walkers[index];
        const bool has_turn = index % turns == static_cast<size_t>(frame) % turns;
        const bool stopped = walker.next_corner == walker.path.size();
        walker.stale |= !changed_tiles.empty();
        if (!(has_turn && (stopped || walker.stale)) && !has_changed(positions[index])) continue;

        if (stopped) walker.goal = places_[random_() % places_.size()];
        level_.find_path(positions[index], walker.goal, walker.path);
        walker.next_corner = 0;
        walker.stale = false;
        ++paths_found;
    }
}

void Crowd::walk(float seconds) {
    for (size_t index = 0; index < walkers.size(); ++index) {
        Walker& walker = walkers[index];
        Vec3& position = positions[index];
        float stride = walker.metres_a_second * level_.metre * seconds;
        while (walker.next_corner < walker.path.size()) {
            const Vec3 way = in_plan(walker.path[walker.next_corner] - position);
            const float distance = length(way);
            if (distance > stride) {
                position = position + way * (stride / distance);
                break;
            }
            position = position + way;
            stride -= distance;
            const bool is_last = ++walker.next_corner == walker.path.size();
            if (is_last && length(position - walker.goal) < level_.metre) ++arrivals;
        }
    }
}

// Looking from only a step's height above the feet keeps a character under a bridge off its deck.
void Crowd::clamp() {
    const uf_query_options options = only(level_layer);
    check(level_.world.clamp(positions, level_.metre, 2 * level_.metre, ground, &options));
    for (size_t index = 0; index < positions.size(); ++index) {
        if (ground[index].triangle != UF_NO_HIT) positions[index].y = ground[index].position.y;
    }
}
