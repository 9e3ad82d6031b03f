/* unload LIBRARY: uses the library with workers, as an editor's plug-in would, and checks that dlclose unloads it. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <underfoot.h>

#define CALL(function, ...) ((__typeof__(&(function)))dlsym(library, #function))(__VA_ARGS__)
#define REQUIRE(condition) require(condition, #condition)

static void require(bool holds, const char* condition) {
    if (holds) return;
    fprintf(stderr, "Failed: %s\n", condition);
    exit(EXIT_FAILURE);
}

static void bake(void* library) {
    const uf_transform identity = {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};
    uf_mesh* mesh = NULL;
    uf_world* world = NULL;
    uf_navigator* navigator = NULL;
    uf_navigator_options options;
    uint32_t agent = 0;
    REQUIRE(CALL(uf_mesh_parse_obj, (const uint8_t*)"v 1 2 3", 7, NULL, &mesh) == UF_ERROR_PARSE);
    REQUIRE(CALL(uf_mesh_create_plane, 30, 30, NULL, &mesh) == UF_OK);
    REQUIRE(CALL(uf_world_create, NULL, &world) == UF_OK);
    REQUIRE(CALL(uf_world_add_object, world, 1, mesh, &identity, NULL) == UF_OK);
    REQUIRE(CALL(uf_navigator_options_init, &options, sizeof options) == UF_OK);
    options.worker_threads = 2;
    REQUIRE(CALL(uf_navigator_create, world, &options, &navigator) == UF_OK);
    REQUIRE(CALL(uf_navigator_add_agent, navigator, NULL, &agent) == UF_OK);
    REQUIRE(CALL(uf_navigator_wait, navigator, NULL, NULL) == UF_OK);
    CALL(uf_navigator_destroy, navigator);
    CALL(uf_world_destroy, world);
    CALL(uf_mesh_release, mesh);
}

int main(int argc, char** argv) {
    REQUIRE(argc == 2);
    for (int round = 0; round < 2; ++round) {
        void* library = dlopen(argv[1], RTLD_NOW);
        REQUIRE(library != NULL);
        bake(library);
        REQUIRE(dlclose(library) == 0);
        REQUIRE(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) == NULL);
    }
    return EXIT_SUCCESS;
}
