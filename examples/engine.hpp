// What an engine has already: a vector type, a clock and a way to fail.
#pragma once

#include <underfoot.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>

struct Vec3 {
    float x = 0, y = 0, z = 0;

    Vec3() = default;
    constexpr Vec3(float x, float y, float z) : x(x), y(y), z(z) {}
    constexpr Vec3(uf_vec3 v) : x(v.x), y(v.y), z(v.z) {}
    constexpr operator uf_vec3() const { return {x, y, z}; }
};

// Arrays of Vec3 now go to Underfoot, and come back, without a copy.
template <>
struct uf::SameLayout<Vec3, uf_vec3> : std::true_type {};

constexpr float pi = 3.14159265F;
constexpr Vec3 up{0, 1, 0};

inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Vec3 operator*(Vec3 a, float s) { return {a.x * s, a.y * s, a.z * s}; }
inline float dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline Vec3 cross(Vec3 a, Vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline float length(Vec3 a) { return std::sqrt(dot(a, a)); }
inline Vec3 unit(Vec3 a) { return a * (1 / length(a)); }
inline Vec3 mix(Vec3 a, Vec3 b, float share) { return a + (b - a) * share; }
inline Vec3 least(Vec3 a, Vec3 b) { return {std::fmin(a.x, b.x), std::fmin(a.y, b.y), std::fmin(a.z, b.z)}; }
inline Vec3 most(Vec3 a, Vec3 b) { return {std::fmax(a.x, b.x), std::fmax(a.y, b.y), std::fmax(a.z, b.z)}; }
inline Vec3 in_plan(Vec3 a) { return {a.x, 0, a.z}; }

// Takes a mesh's axes to these, and its origin to `position`.
inline uf_transform pose(Vec3 x, Vec3 y, Vec3 z, Vec3 position) {
    return {{x.x, y.x, z.x, position.x, x.y, y.y, z.y, position.y, x.z, y.z, z.z, position.z}};
}

template <class Work>
double microseconds(Work work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

[[noreturn]] inline void fail(const char* cause) {
    std::fflush(stdout);
    std::fprintf(stderr, "sample_host: %s\n", cause);
    std::exit(EXIT_FAILURE);
}

inline void check(uf_status status) {
    if (status != UF_OK) fail(uf_last_error());
}
