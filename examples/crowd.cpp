#include "crowd.hpp"

Crowd::Crowd(Level& level, Vec3 home, size_t count) : walkers(count) {
    auto crowd_options = uf::defaults<uf_crowd_options>();
    crowd_options.ground_layers = level_layer;  // Nobody stands on a prop.
    check(crowd_.create(level.navigator, &crowd_options));

    auto options = uf::defaults<uf_walker_options>();
    options.acceleration *= level.metre;
    options.stop_distance = level.metre / 2;
    for (uint64_t id = 0; id < count; ++id) {
        uf_vec3 place{};
        check(level.navigator.random_point(level.agent, home, 120 * level.metre, id, place));
        options.speed = (2 + static_cast<float>(random_() % 100) / 100) * level.metre;
        check(crowd_.add(id, level.agent, place, &options));
        ids_.push_back(id);
        places_.emplace_back(place);
    }
    check(crowd_.get_walkers(ids_, walkers));
}

void Crowd::give_targets() {
    for (const uint64_t id : ids_) {
        const uint32_t state = walkers[id].state;
        if (state != UF_WALKER_IDLE && state != UF_WALKER_ARRIVED && state != UF_WALKER_NO_WAY) continue;
        const uf_status status = crowd_.set_target(id, choose_place(walkers[id].position));
        // The crate may stand on that place by now. Then the next frame picks another.
        if (status == UF_ERROR_NOT_FOUND) continue;
        check(status);
        arrivals += state == UF_WALKER_ARRIVED ? 1 : 0;
    }
}

// The nearest of a few, since most errands are close to home.
Vec3 Crowd::choose_place(Vec3 from) {
    Vec3 nearest = places_[random_() % places_.size()];
    for (int others = 0; others < 3; ++others) {
        const Vec3 place = places_[random_() % places_.size()];
        if (length(place - from) < length(nearest - from)) nearest = place;
    }
    return nearest;
}

void Crowd::update(float seconds) {
    check(crowd_.update(seconds));
    check(crowd_.get_walkers(ids_, walkers));
}

std::vector<Vec3> Crowd::path(uint64_t id) const {
    std::vector<Vec3> corners(31);
    size_t count = 0;
    check(crowd_.get_path(id, corners, count));
    corners.resize(count);
    return corners;
}

uf_crowd_stats Crowd::stats() const {
    uf_crowd_stats stats{};
    check(crowd_.get_stats(stats));
    return stats;
}
