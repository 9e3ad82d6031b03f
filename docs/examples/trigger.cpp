// A trigger: a box on a layer of its own, which tells when a character enters and leaves it.
#include <cstdio>
#include <underfoot.hpp>

constexpr uint64_t SHRINE = 7;
constexpr uint32_t TRIGGERS = 2;

int main() {
    uf::Mesh box;
    uf::World world;
    auto trigger = uf::defaults<uf_object_options>();
    trigger.layers = TRIGGERS;
    trigger.usage = UF_USAGE_QUERIES_ONLY;
    bool failed = box.create_box({2, 2, 2}) || world.create() ||
                  world.add_object(SHRINE, box, uf::translation(0, 1, 0), &trigger);

    // Moves must not see triggers, or they would be walls.
    auto walls = uf::defaults<uf_query_options>();
    auto triggers = walls;
    walls.layer_mask = ~TRIGGERS;
    triggers.layer_mask = TRIGGERS;

    uf_capsule hero{{-4, 0.3F, 0}, {-4, 1.5F, 0}, 0.3F};
    bool was_inside = false;
    int events = 0;
    for (int frame = 0; !failed && frame < 80; ++frame) {
        uf_move_result moved{};
        failed = world.move_capsule(uf_capsule_move{hero, {0.1F, 0, 0}, 0}, moved, nullptr, &walls);
        hero.a.x = hero.b.x = hero.a.x + moved.displacement.x;

        uint64_t found[8];
        size_t count = 0;
        failed = failed || world.overlap_capsule_objects(hero, found, count, &triggers);
        const bool is_inside = count > 0 && found[0] == SHRINE;
        if (is_inside != was_inside) {
            std::printf("The hero %s the shrine at x = %.1f\n", is_inside ? "enters" : "leaves", hero.a.x);
            ++events;
        }
        was_inside = is_inside;
    }
    if (failed) std::printf("%s\n", uf_last_error());
    return failed || events != 2;
}
