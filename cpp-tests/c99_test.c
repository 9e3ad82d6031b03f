/* The header is plain C99: one host's life, from loading a level to finding a path, with each answer checked. */
#include <underfoot.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define EXPECT_OK(call) EXPECT((call) == UF_OK)

enum { FLOOR_ID = 1, SHELF_ID = 2, SHELF_LAYER = 2 };

static void expect(bool holds, const char* text, int line) {
    if (holds) return;
    fprintf(stderr, "line %d: %s\nlast error: %s\n", line, text, uf_last_error());
    exit(EXIT_FAILURE);
}

static bool is_near(float value, float wanted) { return fabsf(value - wanted) < 1e-4F; }

static uf_transform moved(float x, float y, float z) {
    const uf_transform transform = {{1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z}};
    return transform;
}

/* A level square from (0, 0, 0) to (10, 0, 10), from vertices that hold more than a position. */
static uf_mesh* make_square(void) {
    const float vertices[4][5] = {{0, 0, 0, 9, 9}, {0, 0, 10, 9, 9}, {10, 0, 10, 9, 9}, {10, 0, 0, 9, 9}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    uf_mesh_options options;
    uf_mesh* mesh = NULL;
    EXPECT_OK(uf_mesh_options_init(&options, sizeof options));
    EXPECT(options.struct_size == sizeof options && options.up_axis == UF_UP_Y);
    EXPECT_OK(uf_mesh_create(vertices[0], 4, sizeof vertices[0], indices, 2, &options, &mesh));
    return mesh;
}

static void read_obj(void) {
    const char text[] = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n", *path = "c99_test.obj";
    uf_mesh_options options;
    uf_mesh *parsed = NULL, *loaded = NULL;
    uf_mesh_data first, second;
    uf_hit hit;
    FILE* file = fopen(path, "w");
    EXPECT(file != NULL && fputs(text, file) >= 0 && fclose(file) == 0);

    EXPECT_OK(uf_mesh_options_init(&options, sizeof options));
    options.up_axis = UF_UP_Z;
    EXPECT_OK(uf_mesh_parse_obj((const uint8_t*)text, strlen(text), &options, &parsed));
    EXPECT_OK(uf_mesh_load_obj(path, NULL, &loaded));
    EXPECT_OK(uf_mesh_get_data(parsed, &first));
    EXPECT_OK(uf_mesh_get_data(loaded, &second));
    EXPECT(first.vertex_count == 4 && first.triangle_count == 2 && second.triangle_count == 2);
    EXPECT(memcmp(first.indices, second.indices, 6 * sizeof(uint32_t)) == 0 && first.positions[3] == 1);
    EXPECT_OK(uf_mesh_clamp(parsed, &(uf_vec3){0.5F, 0.25F, 1}, 1, 0, 2, NULL, &hit));
    EXPECT(is_near(hit.distance, 1) && is_near(hit.normal.z, 1));
    uf_mesh_release(parsed);
    uf_mesh_release(loaded);

    EXPECT(remove(path) == 0);
    EXPECT(uf_mesh_load_obj(path, NULL, &loaded) == UF_ERROR_IO && strstr(uf_last_error(), path) != NULL);
    EXPECT(uf_mesh_parse_obj((const uint8_t*)"f 1 2 3", 7, NULL, &parsed) == UF_ERROR_PARSE);
}

static void query_mesh(const uf_mesh* square) {
    const uf_ray rays[] = {{{2, 3, 6}, {0, -5, 0}, INFINITY}, {{2, 3, 6}, {0, -5, 0}, 2}, {{2, 3, 6}, {0, 0, 0}, 9}};
    uf_hit hits[3];
    bool blocked[2];
    EXPECT(uf_mesh_raycast(square, rays, 3, NULL, hits) == UF_ERROR_INVALID_ARGUMENT);
    EXPECT(hits[0].object == 0 && hits[0].triangle == 0 && is_near(hits[0].distance, 3));
    EXPECT(is_near(hits[0].position.z, 6) && is_near(hits[0].u, 0.4F) && is_near(hits[0].v, 0.2F));
    EXPECT(hits[1].triangle == UF_NO_HIT && hits[2].triangle == UF_NO_HIT);
    EXPECT_OK(uf_mesh_occluded(square, rays, 2, NULL, blocked));
    EXPECT(blocked[0] && !blocked[1]);
}

/* The floor is at y = 0 and the shelf at y = 3, both inside tile (0, 0) and clear of its neighbours' borders. */
static uf_world* make_world(const uf_mesh* square) {
    const uf_transform low = moved(4, 0, 4), high = moved(4, 3, 4);
    uf_world_options options;
    uf_object_options shelf;
    uf_world* world = NULL;
    EXPECT_OK(uf_world_options_init(&options, sizeof options));
    EXPECT(options.up_axis == UF_UP_Y && options.recast_scale == 1 && options.cell_size == 0.3F);
    EXPECT(options.tile_size == 64 && options.border_size == 8 && options.max_tiles == 1024);
    EXPECT(options.settle_after == 30);
    EXPECT_OK(uf_world_create(&options, &world));

    EXPECT_OK(uf_object_options_init(&shelf, sizeof shelf));
    EXPECT(shelf.layers == 1 && shelf.area == 63 && !shelf.movable);
    shelf.layers = SHELF_LAYER;
    shelf.movable = true;
    EXPECT_OK(uf_world_add_object(world, FLOOR_ID, square, &low, NULL));
    EXPECT_OK(uf_world_add_object(world, SHELF_ID, square, &low, &shelf));
    EXPECT_OK(uf_world_update_object(world, SHELF_ID, &high));
    EXPECT_OK(uf_world_set_object_area(world, SHELF_ID, 5));
    EXPECT(uf_world_add_object(world, FLOOR_ID, square, &low, NULL) == UF_ERROR_ALREADY_EXISTS);
    EXPECT(uf_world_remove_object(world, 3) == UF_ERROR_NOT_FOUND);
    return world;
}

static void query_world(const uf_world* world) {
    const uf_vec3 between = {6, 1, 9};
    const uf_ray down = {{6, 5, 9}, {0, -1, 0}, 4};
    const uf_capsule_sweep rising = {{{6, 1, 9}, {6, 1.5F, 9}, 0.5F}, {0, 1, 0}, 9};
    uf_query_options options;
    uf_hit hit;
    bool blocked = true;
    EXPECT_OK(uf_world_raycast(world, &down, 1, NULL, &hit));
    EXPECT(hit.object == SHELF_ID && is_near(hit.distance, 2));
    EXPECT_OK(uf_query_options_init(&options, sizeof options));
    options.layer_mask &= ~(uint32_t)SHELF_LAYER;
    EXPECT_OK(uf_world_occluded(world, &down, 1, &options, &blocked));
    EXPECT(!blocked);
    EXPECT_OK(uf_world_clamp(world, &between, 1, 0.5F, 2, NULL, &hit));
    EXPECT(hit.object == FLOOR_ID && is_near(hit.distance, 1.5F));
    EXPECT_OK(uf_world_sweep_capsule(world, &rising, 1, NULL, &hit));
    EXPECT(hit.object == SHELF_ID && is_near(hit.distance, 1) && is_near(hit.normal.y, -1));
    EXPECT_OK(uf_world_closest_point(world, &between, 1, INFINITY, NULL, &hit));
    EXPECT(hit.object == FLOOR_ID && is_near(hit.distance, 1));
}

static void expect_one_change(uf_world* world, uint32_t kind) {
    uf_tile_change changes[4];
    size_t count = 0;
    EXPECT_OK(uf_world_take_changed_tiles(world, changes, 4, &count));
    EXPECT(count == 1 && changes[0].tile.x == 0 && changes[0].tile.y == 0 && changes[0].kind == kind);
}

static void follow_tiles(uf_world* world) {
    const uf_tile tile = {0, 0};
    uf_tile_mesh *mesh = NULL, *none = NULL;
    uf_tile_mesh_data data;
    expect_one_change(world, UF_TILE_ADDED);
    EXPECT_OK(uf_world_get_tile_mesh(world, tile, &mesh));
    EXPECT_OK(uf_world_remove_object(world, SHELF_ID));
    expect_one_change(world, UF_TILE_UPDATED);

    EXPECT_OK(uf_tile_mesh_get_data(mesh, &data));
    EXPECT(data.triangle_count == 4 && data.areas[0] == 63 && data.areas[3] == 5);
    EXPECT((size_t)data.indices[11] < data.vertex_count && data.positions[3 * data.indices[11] + 1] == 3);
    EXPECT(is_near(data.bounds_min[0], -2.4F) && is_near(data.bounds_max[2], 21.6F) && data.version.revision > 0);
    EXPECT_OK(uf_world_report_navmesh(world, tile, data.version, (uf_version){data.version.generation, 1}));
    uf_tile_mesh_release(mesh);

    EXPECT_OK(uf_world_set_focus(world, (uf_vec3){5000, 0, 0}));
    expect_one_change(world, UF_TILE_REMOVED);
    EXPECT_OK(uf_world_get_tile_mesh(world, tile, &none));
    EXPECT(none == NULL);
    EXPECT_OK(uf_world_set_focus(world, (uf_vec3){0, 0, 0}));
}

#ifndef UF_NO_NAVIGATOR
static void count_progress(size_t done, size_t total, void* user) { *(size_t*)user = done == total ? done : 0; }

static void navigate(uf_world* world) {
    const uf_vec3 start = {6, 0, 6}, end = {12, 0, 11};
    const uf_path_options rules = {.struct_size = sizeof rules};
    uf_navigator_options options;
    uf_agent_options size;
    uf_navigator* navigator = NULL;
    uf_tile_change change;
    uf_vec3 points[8];
    uint8_t bytes[4096];
    uint32_t first = 9, second = 9;
    size_t count = 0, baked = 0;
    bool ran = false, complete = false;

    EXPECT_OK(uf_navigator_options_init(&options, sizeof options));
    EXPECT(options.worker_threads == 0 && options.cell_height == 0.2F);
    EXPECT_OK(uf_agent_options_init(&size, sizeof size));
    EXPECT(size.radius == 0.6F && size.height == 2 && size.max_climb == 0.4F && size.max_slope_degrees == 45);
    EXPECT_OK(uf_navigator_create(world, &options, &navigator));
    EXPECT_OK(uf_navigator_add_agent(navigator, &size, &first));
    EXPECT_OK(uf_navigator_update(navigator));
    EXPECT_OK(uf_navigator_run_job(navigator, &ran));
    EXPECT(ran);
    size.radius = 1;
    EXPECT_OK(uf_navigator_add_agent(navigator, &size, &second));
    EXPECT_OK(uf_navigator_wait(navigator, count_progress, &baked));
    EXPECT(first != second && baked == 1);

    EXPECT_OK(uf_navigator_find_path(navigator, second, start, end, &rules, points, 8, &count, &complete));
    EXPECT(complete && count == 2 && is_near(points[1].x, end.x) && is_near(points[1].z, end.z));
    EXPECT_OK(uf_navigator_take_changed_tiles(navigator, first, &change, 1, &count));
    EXPECT(count == 1 && change.kind == UF_TILE_ADDED);
    EXPECT(uf_navigator_get_tile_data(navigator, first, change.tile, NULL, 0, &count) == UF_ERROR_BUFFER_TOO_SMALL);
    EXPECT(count > 0 && count <= sizeof bytes);
    EXPECT_OK(uf_navigator_get_tile_data(navigator, first, change.tile, bytes, count, &count));
    EXPECT(memcmp(bytes, "VAND", 4) == 0); /* Detour's magic number, little-endian. */
    uf_navigator_destroy(navigator);
}
#endif

int main(void) {
    uf_mesh* square = make_square();
    uf_world* world = make_world(square);
    query_mesh(square);
    uf_mesh_release(square);
    read_obj();
    query_world(world);
    follow_tiles(world);
#ifndef UF_NO_NAVIGATOR
    navigate(world);
#endif
    uf_world_destroy(world);
    return EXIT_SUCCESS;
}
