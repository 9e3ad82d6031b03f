// Two characters walk at each other, and each is stopped by the other's body.
#include <array>
#include <cmath>
#include <cstdio>
#include <underfoot.hpp>

constexpr uint64_t FLOOR = 100;

static uf_vec3 operator+(uf_vec3 a, uf_vec3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}

int main() {
    uf::Mesh ground;
    uf::Mesh body;
    uf::World world;
    bool failed = ground.create_plane(10, 10) || world.create() ||
                  world.add_object(FLOOR, ground, uf::translation(0, 0, 0)) || body.create_round_capsule(0.3F, 0.6F);

    // A body is the character's own capsule, and is kept out of the navmesh.
    auto options = uf::defaults<uf_object_options>();
    options.usage = UF_USAGE_QUERIES_ONLY;
    std::array<uf_character, 2> characters{};
    for (uint64_t id = 0; !failed && id < characters.size(); ++id) {
        const float x = id == 0 ? -2 : 2;
        characters[id].movement = {{{x, 0.31F, 0}, {x, 1.51F, 0}, 0.3F}, {x / -40, -0.003F, 0}, 0};
        characters[id].body = id;
        characters[id].has_body = true;
        failed = world.add_object(id, body, uf::translation(x, 0.91F, 0), &options);
    }

    std::array<uf_character_result, 2> results{};
    for (int frame = 0; !failed && frame < 60; ++frame) {
        // One call moves the characters and their bodies.
        failed = world.move_characters(characters, results);
        for (size_t index = 0; index < characters.size(); ++index) {
            uf_capsule_move& move = characters[index].movement;
            move.capsule.a = move.capsule.a + results[index].movement.displacement;
            move.capsule.b = move.capsule.b + results[index].movement.displacement;
            move.previous_flags = results[index].movement.flags;
        }
    }
    const float apart = characters[1].movement.capsule.a.x - characters[0].movement.capsule.a.x;
    std::printf("%s: they stand %.2f apart\n", failed ? uf_last_error() : "ok", apart);
    return failed || std::abs(apart - 0.61F) > 0.002F || results[0].movement.obstacle.object != 1;
}
