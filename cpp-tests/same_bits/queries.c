// Rays, clamps, sweeps, closest points and characters.
#include "run.h"

enum { BATCH = 1000, CHARACTERS = 100 };

static uf_vec3 points[BATCH];
static uf_hit hits[BATCH];

static void mix_hits(Stage stage) {
    mix(stage, hits, sizeof hits);
    for (int at = 0; at < BATCH; ++at) count_found(stage, hits[at].triangle != UF_NO_HIT);
}

static void scatter(const Level* level) {
    for (int at = 0; at < BATCH; ++at) points[at] = any_point(level, REACH, 0, 5);
}

static uf_vec3 any_direction(const Level* level) {
    const uf_vec3 direction = any_point(level, 4, -3, 1);
    return direction.x == 0 && direction.y == 0 && direction.z == 0 ? place(level, 0, -1, 0) : direction;
}

static uf_capsule upright(const Level* level, uf_vec3 foot) {
    const uf_vec3 rise = place(level, 0, 1, 0);
    return (uf_capsule){foot, {foot.x + rise.x, foot.y + rise.y, foot.z + rise.z}, 0.5F};
}

static void cast_rays(const Level* level) {
    static uf_ray rays[BATCH];
    scatter(level);
    for (int at = 0; at < BATCH; ++at) rays[at] = (uf_ray){points[at], any_direction(level), 60};
    TIMED(stage_rays, BATCH, uf_world_raycast(level->world, rays, BATCH, NULL, hits));
    mix_hits(stage_rays);
    TIMED(stage_clamps, BATCH, uf_world_clamp(level->world, points, BATCH, 1, 10, NULL, hits));
    mix_hits(stage_clamps);
}

static void sweep(const Level* level) {
    static uf_capsule_sweep capsules[BATCH];
    static uf_box_sweep boxes[BATCH];
    scatter(level);
    for (int at = 0; at < BATCH; ++at) {
        const float sine = at % 2 == 0 ? 0 : 0.6F, cosine = at % 2 == 0 ? 1 : 0.8F;
        capsules[at] = (uf_capsule_sweep){upright(level, points[at]), any_direction(level), 5};
        boxes[at] = (uf_box_sweep){{points[at], {0.5F, 0.25F, 1}, {0, sine, 0, cosine}}, any_direction(level), 5};
    }
    TIMED(stage_sweeps, BATCH, uf_world_sweep_capsule(level->world, capsules, BATCH, NULL, hits));
    mix_hits(stage_sweeps);
    TIMED(stage_sweeps, BATCH, uf_world_sweep_box(level->world, boxes, BATCH, NULL, hits));
    mix_hits(stage_sweeps);
    TIMED(stage_closest_points, BATCH, uf_world_closest_point(level->world, points, BATCH, 3, NULL, hits));
    mix_hits(stage_closest_points);
}

static uf_vec3 sum(uf_vec3 a, uf_vec3 b) {
    return (uf_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

// Each frame starts where the last ended, so a difference in the last bit would grow.
static void walk(const Level* level) {
    static uf_capsule_move moves[CHARACTERS];
    static uf_move_result results[CHARACTERS];
    static uf_ground grounds[CHARACTERS];
    scatter(level);
    check(uf_world_place_on_ground(level->world, points, CHARACTERS, NULL, NULL, grounds));
    mix(stage_moves, grounds, sizeof grounds);
    for (int at = 0; at < CHARACTERS; ++at) {
        moves[at] = (uf_capsule_move){upright(level, sum(points[at], place(level, 0, 2, 0))), {0, 0, 0}, 0};
    }
    for (int frame = 0; frame < 200; ++frame) {
        for (int at = frame % 40; at < CHARACTERS; at += 40) {
            const uf_vec3 way = any_point(level, 2, -2, -1);
            moves[at].displacement = (uf_vec3){way.x / 8, way.y / 8, way.z / 8};
        }
        TIMED(stage_moves, CHARACTERS, uf_world_move_capsule(level->world, moves, CHARACTERS, NULL, NULL, results));
        mix(stage_moves, results, sizeof results);
        for (int at = 0; at < CHARACTERS; ++at) {
            moves[at].capsule = upright(level, sum(moves[at].capsule.a, results[at].displacement));
            moves[at].previous_flags = results[at].flags;
            count_found(stage_moves, results[at].obstacle.triangle != UF_NO_HIT);
        }
    }
}

void run_queries(const Level* level) {
    for (int batch = 0; batch < 50; ++batch) cast_rays(level);
    for (int batch = 0; batch < 5; ++batch) sweep(level);
    walk(level);
}
