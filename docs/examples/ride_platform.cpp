// A character rides a platform that rises and slides, until a fixed sign holds it back.
#include <cmath>
#include <cstdio>
#include <underfoot.hpp>

constexpr uint64_t PLATFORM = 1;
constexpr uint64_t SIGN = 2;

struct Rider {
    uf_vec3 feet;
    float rise_speed;
    uf_move_result last;
};

// `motion` is how far the platform has just moved.
static uf_status ride(uf::World& world, Rider& who, uf_vec3 motion, float seconds) {
    who.rise_speed -= 9.8F * seconds;
    const auto [x, y, z] = who.feet;
    uf_character character{};
    character.movement = {{{x, y + 0.3F, z}, {x, y + 1.5F, z}, 0.3F}, {0, who.rise_speed * seconds, 0}, who.last.flags};
    if ((who.last.flags & UF_MOVE_GROUNDED) != 0 && who.last.ground.object == PLATFORM) {
        character.ground_motion = motion;
        character.ground_object = PLATFORM;
    }
    uf_character_result result{};
    const uf_status status = world.move_characters(character, result);
    who.last = result.movement;
    who.feet = {x + who.last.displacement.x, y + who.last.displacement.y, z + who.last.displacement.z};
    if ((who.last.flags & UF_MOVE_GROUNDED) != 0) who.rise_speed = 0;
    return status;
}

int main() {
    uf::Mesh slab;
    uf::Mesh board;
    uf::World world;
    Rider rider{{0, 0.01F, 0}, 0, {}};
    bool failed = slab.create_box({5, 0.1F, 2}) || board.create_box({0.05F, 1, 2}) || world.create() ||
                  world.add_object(PLATFORM, slab, uf::translation(0, -0.1F, 0)) ||
                  world.add_object(SIGN, board, uf::translation(3.05F, 2.5F, 0)) || ride(world, rider, {}, 1.0F / 60);

    const uf_vec3 motion{0.1F, 0.02F, 0};
    for (int frame = 1; !failed && frame <= 50; ++frame) {
        const auto frames = static_cast<float>(frame);
        failed = world.update_object(PLATFORM, uf::translation(motion.x * frames, motion.y * frames - 0.1F, 0)) ||
                 ride(world, rider, motion, 1.0F / 60);
    }
    std::printf("%s: the rider is at x = %.2f, y = %.2f\n", failed ? uf_last_error() : "ok", rider.feet.x,
                rider.feet.y);
    const bool is_held_back = rider.last.obstacle.object == SIGN && std::abs(rider.feet.x - 2.69F) < 0.01F;
    return failed || !is_held_back || std::abs(rider.feet.y - 1.01F) > 0.01F;
}
