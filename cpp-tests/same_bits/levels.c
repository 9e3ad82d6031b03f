// Two rough levels, and two of blocks on whole numbers round the origin, where answers tie and zeros have signs.
#include "run.h"

enum { SIDE = 161, PROPS = 150, SHAPES = 6 };

uf_vec3 place(const Level* level, float x, float height, float z) {
    return level->kind == BLOCKS_WITH_Z_UP ? (uf_vec3){x, z, height} : (uf_vec3){x, height, z};
}

// Among blocks, half of the numbers are whole.
static float any_number(const Level* level, float low, float high) {
    const float number = between(low, high);
    return level->kind >= BLOCKS && below(2) == 0 ? (float)(int)number : number;
}

uf_vec3 any_point(const Level* level, float reach, float lowest, float highest) {
    const float x = any_number(level, -reach, reach);
    const float z = any_number(level, -reach, reach);
    return place(level, x, any_number(level, lowest, highest), z);
}

// `turn` and `tilt` are the tangents of half the angles, so no sine is needed.
uf_transform pose(const Level* level, uf_vec3 at, float turn, float tilt) {
    const float c = (1 - turn * turn) / (1 + turn * turn), s = 2 * turn / (1 + turn * turn);
    const float d = (1 - tilt * tilt) / (1 + tilt * tilt), t = 2 * tilt / (1 + tilt * tilt);
    if (level->kind == BLOCKS_WITH_Z_UP) {
        return (uf_transform){{c, s * d, s * t, at.x, -s, c * d, c * t, at.y, 0, -t, d, at.z}};
    }
    return (uf_transform){{c, s * t, s * d, at.x, 0, d, -t, at.y, -s, c * t, c * d, at.z}};
}

// A wave of parabolas, from -1 to 1.
static float wave(float phase) {
    const float share = phase - (float)(int)phase;
    return ((int)phase % 2 == 0 ? 4.0F : -4.0F) * share * (1 - share);
}

static uf_mesh* make_ground(const Level* level, const uf_mesh_options* options, uf_vec3* corner) {
    static float heights[SIDE * SIDE];
    static uf_vec3 points[SIDE * SIDE];
    static uint32_t indices[6 * SIDE * SIDE];
    const float spacing = 2 * REACH / (SIDE - 1);
    uf_mesh* mesh = NULL;
    if (level->kind >= BLOCKS) {
        *corner = place(level, 0, -1, 0);
        check(uf_mesh_create_box(place(level, REACH, 1, REACH), options, &mesh));
        return mesh;
    }
    size_t count = 0;
    for (uint32_t at = 0; at < SIDE * SIDE; ++at) {
        const uint32_t column = at % SIDE, row = at / SIDE;
        const float x = (float)column * spacing, z = (float)row * spacing;
        heights[at] = 1.5F * wave(x / 17) * wave(z / 13) + between(0, 0.08F);
        points[at] = (uf_vec3){x, heights[at], z};
        const uint32_t corners[6] = {at, at + SIDE, at + 1, at + 1, at + SIDE, at + SIDE + 1};
        for (int next = 0; next < 6 && column + 1 < SIDE && row + 1 < SIDE; ++next) indices[count++] = corners[next];
    }
    *corner = place(level, -REACH, 0, -REACH);
    if (level->kind == HEIGHTFIELD) {
        check(uf_mesh_create_heightfield(heights, SIDE, SIDE, spacing, spacing, options, &mesh));
    } else {
        check(uf_mesh_create(&points[0].x, SIDE * SIDE, sizeof points[0], indices, count / 3, options, &mesh));
    }
    return mesh;
}

static uf_mesh* make_prop(const Level* level, int shape, const uf_mesh_options* options) {
    uf_mesh* mesh = NULL;
    uf_vec3 points[24];
    for (int at = 0; at < 24; ++at) points[at] = any_point(level, 2, -1, 1);
    switch (shape) {
        case 0:
            check(uf_mesh_create_box(place(level, 1, 1, 2), options, &mesh));
            break;
        case 1:
            check(uf_mesh_create_box(place(level, 3, 0.25F, 2), options, &mesh));
            break;
        case 2:
            check(uf_mesh_create_cylinder(1, 1.5F, 11, options, &mesh));
            break;
        case 3:
            check(uf_mesh_create_capsule(0.8F, 1, 14, options, &mesh));
            break;
        case 4:
            check(uf_mesh_create_round_capsule(0.7F, 0.5F, options, &mesh));
            break;
        default:
            check(uf_mesh_create_convex_hull(points, 24, options, &mesh));
    }
    return mesh;
}

// The level is made of loaded meshes. So where the hashes agree, one platform's files serve another.
static uf_mesh* reloaded(uf_mesh* mesh) {
    size_t size = 0;
    check(uf_mesh_save(mesh, buffer, sizeof buffer, &size));
    mix(stage_meshes, buffer, size);
    count_found(stage_meshes, size > 0);
    uf_mesh_release(mesh);
    check(uf_mesh_load(buffer, size, &mesh));
    return mesh;
}

static void add_props(const Level* level, const uf_mesh_options* options) {
    uf_mesh* shapes[SHAPES];
    uf_object_options object;
    check(uf_object_options_init(&object, sizeof object));
    for (int shape = 0; shape < SHAPES; ++shape) shapes[shape] = reloaded(make_prop(level, shape, options));
    for (uint64_t id = 1; id <= PROPS; ++id) {
        const bool is_rough = level->kind < BLOCKS;
        const float turn = is_rough ? between(-1, 1) : (float)below(3) - 1;
        const float tilt = is_rough || id % 5 == 0 ? between(-0.2F, 0.2F) : 0;
        const uf_transform transform = pose(level, any_point(level, REACH, -0.5F, 1.5F), turn, tilt);
        object.movable = id % 7 == 0;
        object.usage = id % 11 == 0 ? UF_USAGE_AREA_VOLUME : UF_USAGE_ALL;
        object.area = (uint8_t)(id % 11 == 0 ? 5 : 63);
        check(uf_world_add_object(level->world, id, shapes[below(SHAPES)], &transform, &object));
    }
    check(uf_object_options_init(&object, sizeof object));
    object.movable = true;
    const uf_transform door = pose(level, place(level, 0, 1, 0), 0, 0);
    const uf_transform ferry = pose(level, place(level, REACH + 4, 0, 0), 0, 0);
    check(uf_world_add_object(level->world, DOOR, shapes[0], &door, &object));
    check(uf_world_add_object(level->world, FERRY, shapes[1], &ferry, &object));
    for (int shape = 0; shape < SHAPES; ++shape) uf_mesh_release(shapes[shape]);
}

Level make_level(Kind kind) {
    Level level = {kind, NULL};
    uf_world_options options;
    uf_mesh_options mesh_options;
    check(uf_world_options_init(&options, sizeof options));
    options.up_axis = kind == BLOCKS_WITH_Z_UP ? UF_UP_Z : UF_UP_Y;
    check(uf_world_create(&options, &level.world));
    check(uf_world_init_mesh_options(level.world, &mesh_options, sizeof mesh_options));

    uf_vec3 corner;
    uf_mesh* ground = reloaded(make_ground(&level, &mesh_options, &corner));
    const uf_transform transform = pose(&level, corner, 0, 0);
    check(uf_world_add_object(level.world, 0, ground, &transform, NULL));
    uf_mesh_release(ground);
    add_props(&level, &mesh_options);
    if (kind == HEIGHTFIELD) {
        uf_water_options water;
        check(uf_water_options_init(&water, sizeof water));
        water.level = -0.9F;
        water.unbounded = true;
        check(uf_world_add_water(level.world, 2000, &water));
    }
    return level;
}
