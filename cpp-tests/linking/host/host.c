/* A small host that reaches each part of the library, so that the linker must find them all. */
#include <stdio.h>
#include <stdlib.h>
#include <underfoot.h>

#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char* condition) {
    if (holds) return;
    fprintf(stderr, "Failed: %s\nLast error: %s\n", condition, uf_last_error());
    exit(EXIT_FAILURE);
}

#ifdef OWN_RECAST
void watch_own_recast(void);
bool own_recast_is_untouched_and_works(void);
#endif

#ifndef UF_NO_NAVIGATOR
static void find_a_path(uf_world* world) {
    const uf_vec3 start = {-20, 2, -20};
    const uf_vec3 end = {20, 2, 20};
    uf_navigator* navigator = NULL;
    uint32_t agent = 0;
    uf_vec3 corners[64];
    size_t count = 0;
    bool complete = false;
    REQUIRE(uf_navigator_create(world, NULL, &navigator) == UF_OK);
    REQUIRE(uf_navigator_add_agent(navigator, NULL, &agent) == UF_OK);
    REQUIRE(uf_navigator_wait(navigator, NULL, NULL) == UF_OK);
    REQUIRE(uf_navigator_find_path(navigator, agent, start, end, NULL, corners, 64, &count, &complete) == UF_OK);
    REQUIRE(complete && count >= 2);
    uf_navigator_destroy(navigator);
}
#endif

int main(void) {
    static const uint8_t level[] = "v -25 0 -25\nv -25 0 25\nv 25 0 25\nv 25 0 -25\nf 1 2 3 4\n";
    const uf_transform raised = {{1, 0, 0, 0, 0, 1, 0, 2, 0, 0, 1, 0}};
    const uf_vec3 feet = {1, 3, 4};
    uf_mesh* mesh = NULL;
    uf_world* world = NULL;
    uf_hit hit;
    uf_memory_stats memory;
#ifdef OWN_RECAST
    watch_own_recast();
#endif
    REQUIRE(uf_check_version(UF_VERSION) == UF_OK);
    REQUIRE(uf_mesh_parse_obj(level, sizeof level - 1, NULL, &mesh) == UF_OK);
    REQUIRE(uf_world_create(NULL, &world) == UF_OK);
    REQUIRE(uf_world_add_object(world, 7, mesh, &raised, NULL) == UF_OK);
    REQUIRE(uf_world_clamp(world, &feet, 1, 1, 5, NULL, &hit) == UF_OK);
    REQUIRE(hit.object == 7 && hit.position.y == 2);
#ifndef UF_NO_NAVIGATOR
    find_a_path(world);
#endif
    uf_world_destroy(world);
    uf_mesh_release(mesh);
#ifdef OWN_RECAST
    REQUIRE(own_recast_is_untouched_and_works());
#endif
    REQUIRE(uf_get_memory_stats(&memory, sizeof memory) == UF_OK);
    REQUIRE(memory.bytes == 0 && memory.peak_bytes > 0);
    return EXIT_SUCCESS;
}
