// Two rows of characters change sides, round a player who stands between them.
#include <underfoot.hpp>

#include <cstdio>
#include <cstdlib>
#include <vector>

static void check(uf_status status) {
    if (status == UF_OK) return;
    std::fprintf(stderr, "%s\n", uf_last_error());
    std::exit(EXIT_FAILURE);
}

// An engine would hand the indices to its job system, and wait for them.
static void parallel_for(size_t count, uf::Crowd::Task task, void* context, void* /*user*/) {
    for (size_t index = 0; index < count; ++index) task(index, context);
}

int main() {
    uf::Mesh ground;
    uf::World world;
    uf::Navigator navigator;
    uint32_t agent = 0;
    check(ground.create_plane(20, 20));
    check(world.create());
    check(world.add_object(1, ground, uf::translation(0, 0, 0)));
    check(navigator.create(world));
    check(navigator.add_agent(agent));
    check(navigator.wait());

    uf::Crowd crowd;
    std::vector<uint64_t> ids;
    check(crowd.create(navigator));
    for (uint64_t id = 0; id < 12; ++id) {
        const uf_vec3 start{id % 2 == 0 ? -10.0F : 10.0F, 0, static_cast<float>(id) - 6};
        check(crowd.add(id, agent, start));
        check(crowd.set_target(id, {-start.x, 0, start.z}));
        ids.push_back(id);
    }

    std::vector<uf_walker> walkers(ids.size());
    for (int frame = 0; frame < 600; ++frame) {
        check(crowd.set_body(0, /*position*/ {0, 0, 0}, /*velocity*/ {0, 0, 0}, 0.4F, 1.8F));  // The player.
        check(crowd.update(1.0F / 60));
        check(crowd.get_walkers(ids, walkers));  // Draw each at its position, facing its heading.
    }

    check(crowd.update_parallel(1.0F / 60, parallel_for));
    check(crowd.get_walkers(ids, walkers));
    size_t arrived = 0;
    for (const uf_walker& walker : walkers) arrived += walker.state == UF_WALKER_ARRIVED ? 1 : 0;
    std::printf("%zu of %zu have arrived\n", arrived, walkers.size());
    return arrived == walkers.size() ? EXIT_SUCCESS : EXIT_FAILURE;
}
