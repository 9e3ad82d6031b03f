// What the parts of the seeded run share. They use nothing of the C library, so they run on bare wasm too.
//
// C leaves open the order in which arguments and initialisers are evaluated, so a statement draws at most one number.
#pragma once

#include <underfoot.h>

// Each has a hash of its answers, and on bare wasm a time.
// clang-format off
#define STAGES(X) \
    X(meshes) X(rays) X(clamps) X(sweeps) X(closest_points) X(moves) X(tiles) X(store) X(paths) X(local_queries) \
    X(fields) X(crowds) X(saved_state)
// clang-format on
#define AS_ENUM(name) stage_##name,
typedef enum { STAGES(AS_ENUM) STAGE_COUNT } Stage;

// A level reaches this far from the origin, each way.
#define REACH 40.0F
#define FERRY 1000
#define DOOR 1001

typedef enum { HEIGHTFIELD, TRIANGLES, BLOCKS, BLOCKS_WITH_Z_UP, LEVEL_COUNT } Kind;

typedef struct {
    Kind kind;
    uf_world* world;
} Level;

// main.c
void mix(Stage stage, const void* bytes, size_t size);
void mix_number(Stage stage, uint64_t number);
void count_found(Stage stage, bool found);
void check(uf_status status);
void start_clock(void);
void stop_clock(Stage stage, size_t items);
uint32_t below(uint32_t limit);
float between(float low, float high);
extern uint8_t buffer[32 << 20];

// Times a call that does `items` of a stage's work.
#define TIMED(stage, items, call) (start_clock(), check(call), stop_clock(stage, items))

// levels.c
Level make_level(Kind kind);
uf_vec3 place(const Level* level, float x, float height, float z);
uf_vec3 any_point(const Level* level, float reach, float lowest, float highest);
uf_transform pose(const Level* level, uf_vec3 position, float turn, float tilt);

void run_queries(const Level* level);
void run_navigation(const Level* level);
