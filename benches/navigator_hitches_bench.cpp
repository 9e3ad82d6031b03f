// The worst call, beside the usual one: in a long streaming walk, in a world that grows, and beside another thread.
#include <atomic>
#include <map>
#include <new>
#include <thread>
#include <underfoot.hpp>

#include "figures.hpp"
#include "support.hpp"

namespace {

using bench::check;

// Times each call by itself.
class Stopwatch {
public:
    template <class Call>
    void operator()(const std::string& name, const Call& call) {
        const auto [entry, is_new] = seconds_.try_emplace(name);
        if (is_new) order_.push_back(name);
        entry->second.push_back(bench::seconds([&] { check(call()); }));
    }

    void print(const char* title) {
        std::printf("\n| %s | Calls | Median, µs | 99.9th percentile | Worst |\n|---|---|---|---|---|\n", title);
        for (const std::string& name : order_) {
            std::vector<double>& times = seconds_[name];
            std::sort(times.begin(), times.end());
            std::printf("| %s | %zu | %.1f | %.0f | %.0f |\n", name.c_str(), times.size(), 1e6 * times[times.size() / 2],
                        1e6 * times[times.size() * 999 / 1000], 1e6 * times.back());
        }
    }

    // The longest call, of those whose names start so.
    double worst(const std::string& start) const {
        double longest = 0;
        for (const auto& [name, times] : seconds_) {
            if (name.rfind(start, 0) == 0) longest = std::max(longest, *std::max_element(times.begin(), times.end()));
        }
        return longest;
    }

private:
    std::map<std::string, std::vector<double>> seconds_;
    std::vector<std::string> order_;
};

// It shows how long the machine itself holds a thread up.
uf_status spin(double seconds) {
    const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
    while (std::chrono::steady_clock::now() < end) {
    }
    return UF_OK;
}

uf_object_options movable() {
    auto options = uf::defaults<uf_object_options>();
    options.movable = true;
    return options;
}

// Square cells of terrain and props, of which 5 x 5 are loaded round a player who runs along x.
class StreamedLand {
public:
    static constexpr int width = 64;
    static constexpr uint64_t props = 100;

    StreamedLand() {
        check(world.create());
        check(world.reserve(30 * (props + 1) + 100));
        check(batch_.create());
        check(crate.create_box({0.7F, 1, 0.7F}));
    }

    // A step of the streaming: one cell comes, and the cell five columns behind it goes.
    void stream(int step, Stopwatch& time) {
        const std::div_t place = std::div(step, 5);
        const auto x = static_cast<float>(width * (place.quot - 2));
        const auto z = static_cast<float>(width * (place.rem - 2));
        std::vector<float> heights;
        for (int row = 0; row <= width; ++row) {
            for (int column = 0; column <= width; ++column) {
                heights.push_back(bench::hill_height(x + static_cast<float>(column), z + static_cast<float>(row)));
            }
        }
        uf::Mesh terrain;
        check(terrain.create_heightfield(heights, width + 1, width + 1, 1, 1));
        const uint64_t first = 1000 + static_cast<uint64_t>(step) * (props + 1);
        check(batch_.clear());
        check(batch_.add_object(first, terrain, uf::translation(x, 0, z)));
        for (uint64_t prop = 1; prop <= props; ++prop) {
            const float at_x = x + random_.uniform(0, width);
            const float at_z = z + random_.uniform(0, width);
            check(batch_.add_object(first + prop, crate, uf::translation(at_x, bench::hill_height(at_x, at_z), at_z)));
        }
        time("`uf_world_apply_edits`, a cell of 101 objects", [&] { return world.apply_edits(batch_); });
        for (uint64_t part = 0; step >= 25 && part <= props; ++part) {
            time("`uf_world_remove_object`", [&] { return world.remove_object(first - 25 * (props + 1) + part); });
        }
    }

    uf::World world;
    uf::Mesh crate;

private:
    uf::EditBatch batch_;
    bench::Random random_{1};
};

uf_vec3 on_hills(float x, float z) { return {x, bench::hill_height(x, z), z}; }

// What a game asks in one frame.
void ask(const uf::World& world, const uf::Navigator& navigator, uf_vec3 player, bench::Random& random, Stopwatch& time) {
    const auto nearby = [&] { return on_hills(player.x + random.uniform(-30, 30), player.z + random.uniform(-30, 30)); };
    std::vector<uf_vec3> feet(200);
    std::generate(feet.begin(), feet.end(), nearby);
    std::vector<uf_hit> hits(feet.size());
    std::vector<uint8_t> areas(feet.size());
    time("`uf_world_clamp`, 200 positions", [&] { return world.clamp(feet, 2, 2, hits); });
    time("`uf_world_get_hit_areas`, 200 hits", [&] { return world.get_hit_areas(hits, areas); });
    const uf_ray ray{{player.x, player.y + 2, player.z}, random.direction(), 100};
    time("`uf_world_raycast`", [&] { return world.raycast(ray, hits); });
    const uf_capsule body{{player.x, player.y + 0.5F, player.z}, {player.x, player.y + 1.5F, player.z}, 0.4F};
    const uf_capsule_move move{body, {0.1F, -0.1F, 0}, 0};
    uf_move_result result;
    time("`uf_world_move_capsule`", [&] { return world.move_capsule(move, result); });
    uf_vec3 path[256];
    size_t corners = 0;
    bool arrives = false;
    // An end may be on a crate, away from any navmesh.
    const auto or_not_found = [](uf_status status) { return status == UF_ERROR_NOT_FOUND ? uf_status{UF_OK} : status; };
    time("`uf_navigator_find_path`", [&] { return or_not_found(navigator.find_path(0, feet[0], feet[1], path, corners, arrives)); });
}

void streaming_walk(int frames) {
    StreamedLand land;
    Stopwatch loading;
    int step = 0;
    while (step < 25) land.stream(step++, loading);
    const uf_object_options cart = movable();
    constexpr uint64_t carts = 4;
    for (uint64_t id = 0; id < carts; ++id) check(land.world.add_object(id, land.crate, uf::translation(0, 0, 0), &cart));
    check(land.world.set_focus({0, 0, 0}));
    auto options = uf::defaults<uf_navigator_options>();
    options.worker_threads = std::max(std::thread::hardware_concurrency(), 2U) - 1;
    options.bake_interval = 10;
    uf::Navigator navigator;
    uint32_t agent = 0;
    check(navigator.create(land.world, &options));
    check(navigator.add_agent(agent));
    check(navigator.wait());

    Stopwatch time;
    bench::Random random(2);
    auto frame_end = std::chrono::steady_clock::now();
    for (int frame = 0; frame < frames; ++frame) {
        const uf_vec3 player = on_hills(0.25F * static_cast<float>(frame), 32);
        time("The machine alone: a wait of 20 µs", [] { return spin(20e-6); });
        if (static_cast<float>(step - 25) < 5 * player.x / StreamedLand::width) land.stream(step++, time);
        for (uint64_t id = 0; id < carts; ++id) {
            const uf_vec3 at = on_hills(player.x + 5, player.z + 12 * static_cast<float>(id) - 20);
            time("`uf_world_update_object`", [&] { return land.world.update_object(id, uf::translation(at.x, at.y, at.z)); });
        }
        time("`uf_world_set_focus`", [&] { return land.world.set_focus(player); });
        time("`uf_navigator_update`", [&] { return navigator.update(); });
        ask(land.world, navigator, player, random, time);
        // A game thread is busy for its whole frame.
        frame_end += std::chrono::milliseconds(2);
        spin(std::chrono::duration<double>(frame_end - std::chrono::steady_clock::now()).count());
    }
    time.print("A streaming walk");
    bench::report({"The worst call of a streaming walk", time.worst("`uf_"), "the worst bare wait", time.worst("The machine alone")});
    uf_navigator_stats stats;
    check(navigator.get_stats(stats));
    std::printf("\n%u workers made %llu bakes, and %llu jobs were left.\n", options.worker_threads,
                static_cast<unsigned long long>(stats.bakes), static_cast<unsigned long long>(stats.queued_jobs));
}

// A host's allocator cannot grow a block in place, as the system's can.
void use_host_allocator() {
    auto options = uf::defaults<uf_allocator_options>();
    options.allocate = [](size_t size, size_t alignment, void*) { return operator new (size, std::align_val_t{alignment}); };
    options.deallocate = [](void* block, size_t, size_t alignment, void*) { operator delete (block, std::align_val_t{alignment}); };
    check(uf_set_allocator(&options));
}

// Keeps calling `work` on another thread, for as long as it lives.
class Rival {
public:
    explicit Rival(const std::function<void()>& work) : thread_([this, work] { while (!stops_) work(); }) {}
    Rival(const Rival&) = delete;
    Rival& operator=(const Rival&) = delete;
    ~Rival() {
        stops_ = true;
        thread_.join();
    }

private:
    std::atomic<bool> stops_{false};
    std::thread thread_;
};

void large_world(Stopwatch& time) {
    constexpr uint64_t objects = 140'000;
    uf::World world;
    uf::Mesh crate;
    check(world.create());
    check(world.reserve(objects));
    check(crate.create_box({0.5F, 0.5F, 0.5F}));
    bench::Random random(3);
    const auto anywhere = [&] { return uf::translation(random.uniform(0, 2000), 0, random.uniform(0, 2000)); };
    const uf_object_options options = movable();
    for (uint64_t id = 0; id < objects; ++id) {
        time("The machine alone: a wait of 5 µs", [] { return spin(5e-6); });
        time("Adding 140,000 objects, after a reserve", [&] { return world.add_object(id, crate, anywhere(), &options); });
    }
    const auto move_one = [&] { return world.update_object(random.below(objects), anywhere()); };
    std::atomic<bool> is_taken{false};
    std::thread taker([&] {
        uf_tile_change change;
        size_t count = 0;
        check(world.take_changed_tiles(change, count));
        is_taken = true;
    });
    while (!is_taken && spin(50e-6) == UF_OK) time("A move beside the first take of their tiles", move_one);
    taker.join();
    for (uint64_t move = 0; move < objects; ++move) time("Moving one anywhere", move_one);

    std::vector<uf_vec3> feet(2000);
    for (uf_vec3& position : feet) position = {random.uniform(0, 2000), 1, random.uniform(0, 2000)};
    std::vector<uf_hit> hits(feet.size());
    const auto clamp_all = [&] { return world.clamp(feet, 1, 2, hits); };
    for (int round = 0; round < 200; ++round) time("A batch of 2,000 clamps", clamp_all);
    {
        const Rival clamper([&] { check(clamp_all()); });
        for (int round = 0; round < 1000 && spin(100e-6) == UF_OK; ++round) time("A move beside those, back to back", move_one);
    }
    uf::EditBatch batch;
    check(batch.create());
    for (uint64_t id = 0; id < 500; ++id) check(batch.update_object(id, anywhere()));
    for (int round = 0; round < 200; ++round) time("A batch of 500 moves", [&] { return world.apply_edits(batch); });
    {
        const Rival editor([&] { check(world.apply_edits(batch)); });
        for (int round = 0; round < 1000 && spin(100e-6) == UF_OK; ++round) {
            time("A clamp beside those, back to back", [&] { return world.clamp(feet[0], 1, 2, hits); });
        }
    }
    time("Clearing them", [&] { return world.clear(); });
}

void teleports(uint32_t max_tiles, Stopwatch& time) {
    auto options = uf::defaults<uf_world_options>();
    options.max_tiles = max_tiles;
    uf::World world;
    uf::Mesh ground;
    uf::Navigator navigator;
    uint32_t agent = 0;
    check(world.create(&options));
    check(ground.create_plane(1e6F, 1e6F));
    check(world.add_object(1, ground, uf::translation(0, 0, 0)));
    check(navigator.create(world));
    check(navigator.add_agent(agent));
    const std::string name = "`uf_navigator_update` with teleports, `max_tiles` " + std::to_string(max_tiles);
    for (int frame = 0; frame < 1000; ++frame) {
        if (frame % 250 == 0) check(world.set_focus({20 * static_cast<float>(frame), 0, 0}));
        time(name, [&] { return navigator.update(); });
        bool ran = false;
        check(navigator.run_job(ran));
    }
}

// A cambered deck of 5,000 triangles with 20 crates attached sails over a sea bed: 10 m/s, 20 degrees a second, rolling by 10.
void ship_under_way() {
    constexpr int side = 51, frames = 6000;
    constexpr uint64_t ship = 100, passengers = 50;
    std::vector<uf_vec3> corners;
    std::vector<uint32_t> indices;
    for (uint32_t row = 0; row < side; ++row) {
        for (uint32_t column = 0; column < side; ++column) {
            const uint32_t at = row * side + column;
            corners.push_back({0.3F * static_cast<float>(column), 0.2F * std::sin(static_cast<float>(column) / 16), static_cast<float>(row)});
            if (row > 0 && column > 0) indices.insert(indices.end(), {at, at - side, at - 1, at - 1, at - side, at - side - 1});
        }
    }
    uf::Mesh deck, crate, bed;
    check(deck.create(corners, indices));
    check(crate.create_box({0.5F, 1, 0.5F}));
    check(bed.create_box({150, 1, 150}));
    uf::World world;
    auto sea = uf::defaults<uf_water_options>();
    sea.level = -1;
    sea.unbounded = true;
    const uf_object_options hull = movable();
    check(world.create());
    check(world.add_water(ship + 1, &sea));
    check(world.add_object(ship + 2, bed, uf::translation(0, -3, 0)));
    check(world.add_object(ship, deck, uf::translation(0, 0, 0), &hull));
    for (uint64_t id = 0; id < 20; ++id) {
        check(world.add_object(id, crate, uf::translation(id % 2 == 0 ? 4 : 11, 1, 5 + 2 * static_cast<float>(id))));
        check(world.attach_object(id, ship));
    }
    uf::Navigator navigator;
    uf::Crowd crowd;
    uint32_t agent = 0;
    check(navigator.create(world));
    check(navigator.add_agent(agent));
    check(navigator.wait());
    check(crowd.create(navigator));
    for (uint64_t id = 0; id < passengers; ++id) check(crowd.add(id, agent, {id % 2 == 0 ? 6.5F : 8.5F, 0, 1 + 0.95F * static_cast<float>(id)}));

    std::vector<double> sailing, walking;
    uf_navigator_stats before{}, after{};
    for (int frame = 1; frame <= frames; ++frame) {
        const float heading = 0.349F * static_cast<float>(frame) / 60, roll = 0.175F * std::sin(static_cast<float>(frame) / 40);
        const float c = std::cos(heading), s = std::sin(heading), cr = std::cos(roll), sr = std::sin(roll), radius = 10 / 0.349F;
        const uf_transform pose{{c * cr, -c * sr, s, radius * (1 - c), sr, cr, 0, 0, -s * cr, s * sr, c, radius * s}};
        sailing.push_back(bench::seconds([&] {
            check(world.update_object(ship, pose));
            check(navigator.update());
            for (bool ran = true; ran;) check(navigator.run_job(ran));
        }));
        walking.push_back(bench::seconds([&] { check(crowd.update(1.0F / 60)); }));
        if (frame == 10) check(navigator.get_stats(before));
    }
    check(navigator.get_stats(after));
    for (std::vector<double>* times : {&sailing, &walking}) std::sort(times->begin(), times->end());
    std::printf("\nA ship under way: %.1f µs a frame, %.1f at the 99th percentile, and %zu jobs. 50 idle walkers on it: %.1f µs.\n", 1e6 * sailing[frames / 2],
                1e6 * sailing[frames * 99 / 100], static_cast<size_t>(after.finished_jobs - before.finished_jobs), 1e6 * walking[frames / 2]);
    bench::report({"A frame of a ship of 5,000 triangles, with 20 objects attached", sailing[frames / 2]});
}

}  // namespace

int main() {
    use_host_allocator();
    ship_under_way();
    streaming_walk(10'000);
    Stopwatch time;
    large_world(time);
    for (const uint32_t max_tiles : {1024, 16384}) teleports(max_tiles, time);
    time.print("Under stress");
}
