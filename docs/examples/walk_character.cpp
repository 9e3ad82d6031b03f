// Walks a character up a step with move and slide, as a game does each frame.
#include <underfoot.h>

#include <cstdio>

struct Character {
    uf_vec3 feet;
    float rise_speed;
    uint32_t flags;
};

static uf_status walk(const uf_world* world, Character& who, float speed_x, float speed_z, float seconds) {
    who.rise_speed -= 9.8F * seconds;
    const auto [x, y, z] = who.feet;
    const uf_capsule_move move{{{x, y + 0.3F, z}, {x, y + 1.5F, z}, 0.3F},
                               {speed_x * seconds, who.rise_speed * seconds, speed_z * seconds},
                               who.flags};
    uf_move_result result;
    const uf_status status = uf_world_move_capsule(world, &move, 1, nullptr, nullptr, &result);
    if (status != UF_OK) return status;
    who.feet = {x + result.displacement.x, y + result.displacement.y, z + result.displacement.z};
    who.flags = result.flags;
    const uint32_t stops = who.rise_speed > 0 ? UF_MOVE_HIT_CEILING : UF_MOVE_GROUNDED;
    if ((result.flags & stops) != 0) who.rise_speed = 0;
    return UF_OK;
}

int main() {
    // One square, placed twice: as the floor, and as a step from x = 2.
    const float corners[] = {0, 0, -5, 0, 0, 5, 10, 0, 5, 10, 0, -5};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    const uf_transform floor{{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0}};
    const uf_transform step{{1, 0, 0, 2, 0, 1, 0, 0.3F, 0, 0, 1, 0}};
    uf_mesh* square = nullptr;
    uf_world* world = nullptr;
    bool ok = uf_mesh_create(corners, 4, 0, indices, 2, nullptr, &square) == UF_OK &&
              uf_world_create(nullptr, &world) == UF_OK &&
              uf_world_add_object(world, 1, square, &floor, nullptr) == UF_OK &&
              uf_world_add_object(world, 2, square, &step, nullptr) == UF_OK;

    Character hero{{1, 0, 0}, 0, 0};
    for (int frame = 0; ok && frame < 60; ++frame) ok = walk(world, hero, 3, 0, 1.0F / 60) == UF_OK;
    if (!ok) std::printf("%s\n", uf_last_error());
    std::printf("The hero is at x = %.2f, y = %.2f\n", hero.feet.x, hero.feet.y);

    uf_world_destroy(world);
    uf_mesh_release(square);
    return ok && hero.feet.y > 0.3F ? 0 : 1;
}
