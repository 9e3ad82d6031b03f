// Tiles, a store, paths, fields and a crowd, with a door that swings and a ferry that sails.
#include "run.h"

enum { AGENTS = 2, WALKERS = 200, RIDERS = 4, MAX_CORNERS = 256, MAX_TILES = 256, SAMPLES = 500 };

static bool keep_tile(const uint8_t* key, const uint8_t* bytes, size_t size, void* user) {
    if (!*(const bool*)user) return true;
    mix(stage_store, key, UF_TILE_KEY_BYTES);
    mix(stage_store, bytes, size);
    count_found(stage_store, true);
    return true;
}

static void bake(uf_navigator* navigator) {
    start_clock();
    check(uf_navigator_wait(navigator, NULL, NULL));
    uf_tile_change changes[AGENTS][MAX_TILES];
    size_t counts[AGENTS] = {0}, size = 0;
    for (uint32_t agent = 0; agent < AGENTS; ++agent) {
        check(uf_navigator_take_changed_tiles(navigator, agent, changes[agent], MAX_TILES, &counts[agent]));
    }
    stop_clock(stage_tiles, counts[0] + counts[1]);
    for (uint32_t agent = 0; agent < AGENTS; ++agent) {
        mix(stage_tiles, changes[agent], counts[agent] * sizeof changes[0][0]);
        for (size_t at = 0; at < counts[agent]; ++at) {
            if (changes[agent][at].kind == UF_TILE_REMOVED) continue;
            check(uf_navigator_get_tile_data(navigator, agent, changes[agent][at].tile, buffer, sizeof buffer, &size));
            mix(stage_tiles, buffer, size);
            count_found(stage_tiles, size > 0);
        }
    }
}

// Mixes in the status of a query that may find no navmesh, and says whether it found some.
static bool answered(Stage stage, uf_status status) {
    if (status != UF_ERROR_NOT_FOUND) check(status);
    mix_number(stage, (uint64_t)status);
    return status == UF_OK;
}

static uf_vec3 any_place(const Level* level, const uf_navigator* navigator, uint32_t agent) {
    uf_vec3 point = {0, 0, 0};
    while (!answered(stage_local_queries, uf_navigator_nearest_point(navigator, agent, any_point(level, REACH, -1, 2),
                                                                     NULL, &point, NULL))) {
    }
    mix(stage_local_queries, &point, sizeof point);
    return point;
}

static void ask_nearby(const uf_navigator* navigator, uint32_t agent, uf_vec3 start, uf_vec3 end) {
    const Stage stage = stage_local_queries;
    uf_navmesh_hit hit;
    uf_navmesh_wall wall;
    uf_vec3 point;
    check(uf_navigator_raycast(navigator, agent, start, end, NULL, &hit));
    mix(stage, &hit, sizeof hit);
    check(uf_navigator_move_along(navigator, agent, start, end, NULL, &hit));
    mix(stage, &hit, sizeof hit);
    check(uf_navigator_nearest_wall(navigator, agent, start, 5, NULL, &wall));
    mix(stage, &wall, sizeof wall);
    count_found(stage, wall.found);
    check(uf_navigator_random_point(navigator, agent, start, 6, below(1000), NULL, &point));
    mix(stage, &point, sizeof point);
}

static void find_paths(const Level* level, const uf_navigator* navigator, int count) {
    uf_path_corner corners[MAX_CORNERS];
    uf_path_options costly;
    check(uf_path_options_init(&costly, sizeof costly));
    costly.area_costs[5] = 4;
    for (int path = 0; path < count; ++path) {
        const uint32_t agent = below(AGENTS);
        const uf_vec3 start = any_place(level, navigator, agent);
        const uf_vec3 end = any_place(level, navigator, agent);
        size_t length = 0;
        bool complete = false;
        TIMED(stage_paths, 1,
              uf_navigator_find_path_corners(navigator, agent, start, end, path % 3 == 0 ? &costly : NULL, corners,
                                             MAX_CORNERS, &length, &complete));
        mix(stage_paths, corners, length * sizeof corners[0]);
        count_found(stage_paths, complete);
        ask_nearby(navigator, agent, start, end);
    }
}

static void sample_field(const Level* level, const uf_navigator* navigator) {
    static uf_vec3 points[SAMPLES];
    static float costs[SAMPLES];
    static uf_path_corner corners[SAMPLES];
    uf_distance_field* field = NULL;
    for (int at = 0; at < SAMPLES; ++at) points[at] = any_place(level, navigator, 1);
    TIMED(stage_fields, 1, uf_distance_field_create(navigator, 1, points, 3, 100, NULL, &field));
    check(uf_distance_field_sample(field, points, SAMPLES, costs, corners));
    mix(stage_fields, costs, sizeof costs);
    mix(stage_fields, corners, sizeof corners);
    for (int at = 0; at < SAMPLES; ++at) count_found(stage_fields, costs[at] < 100);
    uf_distance_field_destroy(field);
}

static void move_objects(const Level* level, uf_navigator* navigator, int frame) {
    const float time = (float)frame / 30;
    const uf_transform ferry = pose(level, place(level, REACH + 4 + time / 4, 0, time), time / 20, 0);
    check(uf_world_update_object(level->world, FERRY, &ferry));
    if (frame % 100 == 0) {
        const uf_transform door = pose(level, place(level, 0, 1, 0), between(-1, 1), 0);
        check(uf_world_update_object(level->world, DOOR, &door));
        bake(navigator);
    }
    check(uf_navigator_update(navigator));
    for (bool ran = true; ran;) check(uf_navigator_run_job(navigator, &ran));
}

static void run_crowd(const Level* level, uf_navigator* navigator) {
    static uint64_t ids[WALKERS];
    static uf_walker walkers[WALKERS];
    uf_crowd* crowd = NULL;
    size_t size = 0;
    check(uf_crowd_create(navigator, NULL, &crowd));
    const uf_vec3 meeting = any_place(level, navigator, 1);
    for (uint32_t id = 0; id < WALKERS; ++id) {
        const uint32_t agent = id < RIDERS ? 1 : id % AGENTS;
        const uf_vec3 aboard = place(level, REACH + 2.5F + (float)id, 0.25F, 0);
        ids[id] = id;
        check(uf_crowd_add(crowd, id, agent, id < RIDERS ? aboard : any_place(level, navigator, agent), NULL));
        if (id >= RIDERS)
            check(uf_crowd_set_target(crowd, id, id % 4 == 1 ? meeting : any_place(level, navigator, agent)));
    }
    for (int frame = 1; frame <= 450; ++frame) {
        move_objects(level, navigator, frame);
        check(uf_crowd_set_body(crowd, 0, place(level, (float)frame / 30, 0, 3), place(level, 1, 0, 0), 0.5F, 2));
        TIMED(stage_crowds, WALKERS, uf_crowd_update(crowd, 1.0F / 30));
        check(uf_crowd_get_walkers(crowd, ids, WALKERS, walkers));
        mix(stage_crowds, walkers, sizeof walkers);
        if (frame % 150 != 0) continue;
        check(uf_crowd_save(crowd, buffer, sizeof buffer, &size));
        mix(stage_saved_state, buffer, size);
        check(uf_crowd_restore(crowd, buffer, size));
    }
    for (int at = 0; at < WALKERS; ++at) count_found(stage_crowds, walkers[at].state == UF_WALKER_ARRIVED);
    uf_crowd_destroy(crowd);
}

static uf_navigator* start_navigator(const Level* level, const uf_navigator_options* options) {
    uf_navigator* navigator = NULL;
    uf_agent_options jumper;
    uint32_t agent = 0;
    check(uf_navigator_create(level->world, options, &navigator));
    check(uf_agent_options_init(&jumper, sizeof jumper));
    jumper.radius = 0.3F;
    jumper.wade_depth = 0.3F;
    jumper.max_drop = 3;
    jumper.max_jump = 2;
    check(uf_navigator_add_agent(navigator, NULL, &agent));
    check(uf_navigator_add_agent(navigator, &jumper, &agent));
    return navigator;
}

void run_navigation(const Level* level) {
    // The clock decides which later poses of a moving object are stored.
    bool is_first_bake = true;
    uf_navigator_options options;
    check(uf_navigator_options_init(&options, sizeof options));
    options.store_put = keep_tile;
    options.store_user = &is_first_bake;
    uf_navigator* navigator = start_navigator(level, &options);
    bake(navigator);
    is_first_bake = false;
    for (uint32_t link = 0; link < 8; ++link) {
        const uf_vec3 start = any_place(level, navigator, 0);
        check(uf_navigator_add_link(navigator, link, start, any_place(level, navigator, 0), NULL));
    }
    find_paths(level, navigator, 400);
    sample_field(level, navigator);

    size_t size = 0;
    check(uf_navigator_save(navigator, buffer, sizeof buffer, &size));
    mix(stage_saved_state, buffer, size);
    count_found(stage_saved_state, size > 0);
    uf_navigator* loaded = NULL;
    check(uf_navigator_load(buffer, size, NULL, &loaded));
    find_paths(level, loaded, 100);
    uf_navigator_destroy(loaded);

    run_crowd(level, navigator);
    check(uf_world_shift_origin(level->world, (uf_tile){1, -1}));
    bake(navigator);
    find_paths(level, navigator, 100);
    uf_navigator_destroy(navigator);
}
