// glm's vectors and matrices with underfoot.hpp. An engine's own types work the same way.
#include <glm/ext/matrix_transform.hpp>
#include <glm/glm.hpp>
#include <underfoot.hpp>
#include <vector>

template <>
struct uf::SameLayout<glm::vec3, uf_vec3> : std::true_type {};
template <>
struct uf::SameLayout<glm::mat3x4, uf_transform> : std::true_type {};

// glm stores columns, and a uf_transform stores rows.
static uf_transform to_transform(const glm::mat4& model) {
    return uf::as<uf_transform>(glm::mat3x4(glm::transpose(model)));
}

struct Vertex {
    glm::vec3 position;
    glm::vec2 texture;
};

int main() {
    const std::vector<Vertex> vertices{{{0, 0, 0}, {0, 0}}, {{0, 0, 9}, {0, 1}}, {{9, 0, 0}, {1, 0}}};
    const std::vector<uint32_t> indices{0, 1, 2};
    const std::vector<glm::vec3> feet{{1, 3, 1}, {2, 3, 4}};
    std::vector<uf_hit> hits(feet.size());

    uf::Mesh mesh;
    uf::World world;
    if (mesh.create(&vertices[0].position.x, vertices.size(), sizeof(Vertex), indices) || world.create() ||
        world.add_object(1, mesh, to_transform(glm::translate(glm::mat4(1), {0, 2, 0}))) ||
        world.clamp(feet, 1, 2, hits)) {  // `feet` is read where it lies.
        return 1;
    }
    return glm::distance(uf::as<glm::vec3>(hits[1].position), {2, 2, 4}) < 1e-5F ? 0 : 1;
}
