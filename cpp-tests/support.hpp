// What the C++ tests share: status assertions, handle ownership and a few small shapes.
#pragma once

#include <gtest/gtest.h>
#include <underfoot.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#define ASSERT_OK(call) ASSERT_TRUE(support::succeeded(call))
#define EXPECT_OK(call) EXPECT_TRUE(support::succeeded(call))
// The call gives `status`, and uf_last_error() contains `text`.
#define EXPECT_FAILS(call, status, text) EXPECT_TRUE(support::failed_with(call, status, text))

namespace support {

inline testing::AssertionResult succeeded(uf_status status) {
    if (status == UF_OK) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "status " << status << ": " << uf_last_error();
}

inline testing::AssertionResult failed_with(uf_status status, uf_status expected, const std::string& text) {
    const std::string message = status == UF_OK ? "" : uf_last_error();
    if (status == expected && message.find(text) != std::string::npos) return testing::AssertionSuccess();
    return testing::AssertionFailure() << "wanted status " << expected << " with \"" << text << "\", got status "
                                       << status << " with \"" << message << '"';
}

template <auto Release>
struct Releaser {
    template <class Handle>
    void operator()(Handle* handle) const {
        Release(handle);
    }
};

// Owns a handle, as in Owned<uf_mesh, uf_mesh_release>.
template <class Handle, auto Release>
using Owned = std::unique_ptr<Handle, Releaser<Release>>;

// The defaults of an options struct, as in defaults(uf_mesh_options_init).
template <class Options>
Options defaults(uf_status (*init)(Options*, size_t)) {
    Options options{};
    EXPECT_OK(init(&options, sizeof options));
    return options;
}

// The bytes of a handle, as in saved(uf_mesh_save, mesh).
template <class Save, class Handle>
std::vector<uint8_t> saved(Save save, const Handle* handle) {
    size_t size = 0;
    EXPECT_EQ(save(handle, nullptr, 0, &size), UF_ERROR_BUFFER_TOO_SMALL);
    std::vector<uint8_t> bytes(size);
    EXPECT_OK(save(handle, bytes.data(), bytes.size(), &size));
    return bytes;
}

inline uf_transform translation(float x, float y, float z) {
    return {{1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z}};
}

struct Triangles {
    std::vector<float> positions;
    std::vector<uint32_t> indices;

    size_t vertex_count() const { return positions.size() / 3; }
    size_t triangle_count() const { return indices.size() / 3; }
};

// A level rectangle that faces +Y.
inline Triangles floor_quad(float min_x, float min_z, float max_x, float max_z, float y = 0) {
    return {{min_x, y, min_z, min_x, y, max_z, max_x, y, max_z, max_x, y, min_z}, {0, 1, 2, 0, 2, 3}};
}

// A closed box whose triangles face outwards.
inline Triangles box(uf_vec3 min, uf_vec3 max) {
    Triangles box;
    for (unsigned corner = 0; corner < 8; ++corner) {
        box.positions.push_back((corner & 1U) != 0 ? max.x : min.x);
        box.positions.push_back((corner & 2U) != 0 ? max.y : min.y);
        box.positions.push_back((corner & 4U) != 0 ? max.z : min.z);
    }
    box.indices = {0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4,
                   2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6};
    return box;
}

using Mesh = Owned<uf_mesh, uf_mesh_release>;

inline Mesh make_mesh(const Triangles& triangles, const uf_mesh_options* options = nullptr) {
    uf_mesh* mesh = nullptr;
    EXPECT_OK(uf_mesh_create(triangles.positions.data(), triangles.vertex_count(), 3 * sizeof(float),
                             triangles.indices.data(), triangles.triangle_count(), options, &mesh));
    return Mesh(mesh);
}

}  // namespace support
