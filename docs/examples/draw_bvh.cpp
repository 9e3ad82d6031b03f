// Lists the top of a mesh's BVH, as a debug renderer would draw it.
#include <cstdio>
#include <underfoot.hpp>
#include <vector>

int main() {
    uf::Mesh ball;
    if (ball.create_capsule(1, 0, 32) != UF_OK) return 1;

    std::vector<uf_bvh_box> boxes;
    size_t count = 0;
    uf_status status = UF_OK;
    while ((status = ball.get_bvh_boxes(1, boxes, count)) == UF_ERROR_BUFFER_TOO_SMALL) boxes.resize(count);
    boxes.resize(count);

    for (const uf_bvh_box& box : boxes) {
        std::printf("depth %u: (%.2f, %.2f, %.2f) to (%.2f, %.2f, %.2f)\n", box.depth, box.min.x, box.min.y, box.min.z,
                    box.max.x, box.max.y, box.max.z);
    }
    return status == UF_OK && count > 1 ? 0 : 1;
}
