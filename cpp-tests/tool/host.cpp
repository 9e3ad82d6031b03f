// host STORE LEVEL: starts as a game would, from a store that the command baked. Exits with 2 if it had to bake.
//
// LEVEL is an .obj or a .ufmesh file, or else "square" and the transforms at which the mesh of ramps.gltf stands.
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <sstream>
#include <string>
#include <underfoot.hpp>
#include <vector>

static void check(uf_status status) {
    if (status == UF_OK) return;
    std::fprintf(stderr, "%s\n", uf_last_error());
    std::exit(EXIT_FAILURE);
}

static void add_file(uf::World& world, const std::string& path) {
    uf::Mesh mesh;
    if (path.substr(path.rfind('.')) == ".obj") {
        check(mesh.load_obj(path.c_str()));
    } else {
        std::ifstream file(path, std::ios::binary);
        const std::vector<uint8_t> bytes{std::istreambuf_iterator<char>(file), {}};
        check(mesh.load(bytes));
    }
    check(world.add_object(77, mesh, uf::translation(0, 0, 0)));
}

static void add_squares(uf::World& world, const std::vector<std::string>& transforms) {
    const uf_vec3 corners[] = {{-5, 0, -5}, {-5, 0, 5}, {5, 0, 5}, {5, 0, -5}};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3};
    uf::Mesh square;
    check(square.create(corners, indices));
    // The ids run the other way from the command's, which must not matter.
    uint64_t id = 1000;
    for (const std::string& text : transforms) {
        std::istringstream numbers(text);
        uf_transform transform{};
        for (float& number : transform.m) numbers >> number;
        check(world.add_object(id--, square, transform));
    }
}

int main(int count, char** words) {
    if (count < 3) return EXIT_FAILURE;
    auto world_options = uf::defaults<uf_world_options>();
    world_options.tile_size = 48;
    uf::World world;
    check(world.create(&world_options));
    if (count == 3) {
        add_file(world, words[2]);
    } else {
        add_squares(world, {words + 3, words + count});
    }

    auto options = uf::defaults<uf_navigator_options>();
    options.edge_max_error = 1.1F;
    options.store_path = words[1];
    options.store_read_only = true;
    auto size = uf::defaults<uf_agent_options>();
    size.radius = 0.4F;
    size.height = 1.8F;
    size.max_climb = 0.4F;
    size.max_drop = 3;
    size.max_jump = 4;
    uf::Navigator navigator;
    uint32_t agent = 0;
    check(navigator.create(world, &options));
    check(navigator.add_agent(agent, &size));
    check(navigator.wait());

    uf_navigator_stats stats{};
    check(navigator.get_stats(stats));
    std::printf("%u tiles read, %u baked\n", unsigned(stats.store_hits), unsigned(stats.bakes));
    return stats.bakes == 0 && stats.store_hits > 0 && stats.polygons > 0 ? EXIT_SUCCESS : 2;
}
