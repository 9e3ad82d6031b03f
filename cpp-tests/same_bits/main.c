// Runs every level, and reports each stage's hash and how many of its questions found something.
#include "run.h"

#if __STDC_HOSTED__
#include <stdio.h>
#include <stdlib.h>

static void report(const char* name, uint64_t hash, uint32_t found) {
    printf("%s %08lx%08lx %lu\n", name, (unsigned long)(hash >> 32), (unsigned long)(uint32_t)hash,
           (unsigned long)found);
}

static void fail(const char* message) {
    fprintf(stderr, "%s\n", message);
    exit(EXIT_FAILURE);
}

void start_clock(void) {}

void stop_clock(Stage stage, size_t items) {
    (void)stage;
    (void)items;
}
#else
// bare_host.js has these, and the clock.
void report(const char* name, uint64_t hash, uint32_t found);
void fail(const char* message);
#endif

uint8_t buffer[32 << 20];
static uint64_t hashes[STAGE_COUNT];
static uint32_t finds[STAGE_COUNT];
static uint64_t state = 1;

void mix(Stage stage, const void* bytes, size_t size) {
    uint64_t hash = hashes[stage];
    for (size_t at = 0; at < size; ++at) {
        hash = (hash + ((const uint8_t*)bytes)[at] + 1) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 32;
    }
    hashes[stage] = hash;
}

void mix_number(Stage stage, uint64_t number) {
    mix(stage, &number, sizeof number);
}

void count_found(Stage stage, bool found) {
    finds[stage] += found ? 1 : 0;
}

void check(uf_status status) {
    if (status != UF_OK) fail(uf_last_error());
}

uint32_t below(uint32_t limit) {
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((state >> 32) * limit >> 32);
}

float between(float low, float high) {
    return low + (high - low) * ((float)below(1 << 24) / (1 << 24));
}

int main(void) {
    for (int kind = 0; kind < LEVEL_COUNT; ++kind) {
        const Level level = make_level((Kind)kind);
        run_queries(&level);
        run_navigation(&level);
        uf_world_destroy(level.world);
    }
#define AS_TEXT(name) #name,
    static const char* const names[] = {STAGES(AS_TEXT)};
    for (int stage = 0; stage < STAGE_COUNT; ++stage) {
        report(names[stage], hashes[stage], finds[stage]);
        if (finds[stage] == 0) fail("That stage found nothing, so its hash shows nothing.");
    }
    return 0;
}
