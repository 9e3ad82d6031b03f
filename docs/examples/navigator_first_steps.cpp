#include <cstdio>
#include <underfoot.hpp>

int main() {
    uf::Mesh ground;
    uf::World world;
    uf::Navigator navigator;
    uf_hit hit{};
    uf_vec3 path[32];
    uint32_t agent = 0;
    size_t corners = 0;
    bool arrives = false;
    const bool failed = ground.create_plane(20, 20) ||  // Or load_obj("level.obj"). Every call gives 0 for success.
        world.create() || world.add_object(1, ground, uf::translation(0, 3, 0)) ||
        world.clamp(uf_vec3{5, 4, 5}, /*above*/ 1, /*below*/ 2, hit) ||  // Or whole arrays of positions and hits.
        navigator.create(world) || navigator.add_agent(agent) || navigator.wait() ||
        navigator.find_path(agent, hit.position, {-15, 3, -9}, path, corners, arrives);
    std::printf("%s: ground at %g, path of %zu corners\n", failed ? uf_last_error() : "ok", hit.position.y, corners);
    return failed || !arrives;
}
