// Bakes a level, finds a path, and finds another when a crate lands in the way.
#include <underfoot.h>

#include <cstdio>
#include <cstdlib>

static void check(uf_status status) {
    if (status == UF_OK) return;
    std::fprintf(stderr, "%s\n", uf_last_error());
    std::exit(EXIT_FAILURE);
}

static size_t print_path(const uf_navigator* navigator, uint32_t agent) {
    uf_vec3 corners[64];
    size_t count = 0;
    bool complete = false;
    check(uf_navigator_find_path(navigator, agent, {-20, 0, 0}, {20, 0, 0}, nullptr, corners, 64, &count, &complete));
    for (size_t index = 0; index < count; ++index) std::printf("(%.1f, %.1f) ", corners[index].x, corners[index].z);
    std::puts(complete ? "arrives" : "gets as near as it can");
    return count;
}

int main() {
    uf_world* world = nullptr;
    uf_mesh* cube = nullptr;
    const uf_transform floor{{30, 0, 0, 0, 0, 1, 0, -1, 0, 0, 30, 0}};
    check(uf_world_create(nullptr, &world));
    check(uf_mesh_create_box({1, 1, 1}, nullptr, &cube));
    check(uf_world_add_object(world, 1, cube, &floor, nullptr));

    uf_navigator* navigator = nullptr;
    uint32_t agent = 0;
    check(uf_navigator_create(world, nullptr, &navigator));
    check(uf_navigator_add_agent(navigator, nullptr, &agent));
    check(uf_navigator_wait(navigator, nullptr, nullptr));  // Behind the loading screen.
    const size_t corners_before = print_path(navigator, agent);

    uf_object_options options;
    const uf_transform crate{{1, 0, 0, 9, 0, 1, 0, 1, 0, 0, 1, 0}};
    check(uf_object_options_init(&options, sizeof options));
    options.movable = true;
    check(uf_world_add_object(world, 2, cube, &crate, &options));

    // Each frame: queue the changed tiles, and run jobs on any threads for as long as there is time.
    check(uf_navigator_update(navigator));
    for (bool ran = true; ran;) check(uf_navigator_run_job(navigator, &ran));
    const size_t corners_after = print_path(navigator, agent);

    uf_navigator_destroy(navigator);
    uf_world_destroy(world);
    uf_mesh_release(cube);
    return corners_after > corners_before ? EXIT_SUCCESS : EXIT_FAILURE;
}
