// What the benchmarks share: the timing method, seeded numbers and the levels to run on.
#pragma once

#include <underfoot.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace bench {

// Ends the program on a failure, so that no figure comes from a call that did nothing.
inline void check(uf_status status) {
    if (status == UF_OK) return;
    std::fprintf(stderr, "Underfoot failed with status %d: %s\n", status, uf_last_error());
    std::exit(EXIT_FAILURE);
}

template <class Work>
double seconds(Work&& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

inline double median(std::vector<double> values) {
    std::sort(values.begin(), values.end());
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

inline double geometric_mean(const std::vector<double>& values) {
    double sum = 0;
    for (const double value : values) sum += std::log(value);
    return std::exp(sum / static_cast<double>(values.size()));
}

// Each contender's median seconds. They take turns, so that a slow spell of the machine falls on all alike.
inline std::vector<double> median_seconds(const std::vector<std::function<void()>>& contenders, int rounds = 5) {
    std::vector<std::vector<double>> times(contenders.size());
    for (int round = 0; round < rounds; ++round) {
        for (size_t index = 0; index < contenders.size(); ++index) times[index].push_back(seconds(contenders[index]));
    }
    std::vector<double> medians(times.size());
    std::transform(times.begin(), times.end(), medians.begin(), median);
    return medians;
}

// The same numbers on every standard library, which <random>'s distributions do not promise.
class Random {
public:
    explicit Random(uint32_t seed) : engine_(seed) {}

    float uniform(float low = 0, float high = 1) {
        return low + (high - low) * static_cast<float>(engine_() >> 8U) * 0x1p-24F;
    }

    size_t below(size_t count) { return static_cast<size_t>((uint64_t{engine_()} * count) >> 32U); }

    // A unit vector, uniform over the sphere.
    uf_vec3 direction() {
        const float y = uniform(-1, 1);
        const float angle = uniform(0, 6.2831853F);
        const float radius = std::sqrt(1 - y * y);
        return {radius * std::cos(angle), y, radius * std::sin(angle)};
    }

private:
    std::mt19937 engine_;
};

// Y-up triangles.
struct Level {
    std::string name;
    std::vector<float> positions;
    std::vector<uint32_t> indices;

    size_t vertex_count() const { return positions.size() / 3; }
    size_t triangle_count() const { return indices.size() / 3; }
    uf_vec3 vertex(size_t index) const {
        return {positions[3 * index], positions[3 * index + 1], positions[3 * index + 2]};
    }
};

inline float hill_height(float x, float z) { return 6 * std::sin(x * 0.045F) * std::cos(z * 0.037F) + 1.2F * std::sin(x * 0.19F + z * 0.13F); }

// A square of rolling ground from the origin, with about `triangle_count` triangles on a jittered grid of 1 unit.
// Every size is equally dense and equally steep.
inline Level hills(size_t triangle_count) {
    const auto cells = static_cast<uint32_t>(std::lround(std::sqrt(static_cast<double>(triangle_count) / 2)));
    Level level{"hills", {}, {}};
    Random random(cells);
    for (uint32_t row = 0; row <= cells; ++row) {
        for (uint32_t column = 0; column <= cells; ++column) {
            const float x = static_cast<float>(column) + random.uniform(-0.24F, 0.24F);
            const float z = static_cast<float>(row) + random.uniform(-0.24F, 0.24F);
            level.positions.insert(level.positions.end(), {x, hill_height(x, z), z});
            if (row == cells || column == cells) continue;
            const uint32_t here = row * (cells + 1) + column;
            const uint32_t next = here + cells + 1;
            level.indices.insert(level.indices.end(), {here, next, next + 1, here, next + 1, here + 1});
        }
    }
    return level;
}

// Three storeys of a building as a modeller would make it: boxes for slabs, walls, skirting, beams, rails and stairs, so
// that most triangles are long and thin. Its two wings stand at different angles to the axes.
inline Level interior() {
    Level level{"interior", {}, {}};
    Random random(5);
    float turn = 0;
    float shift = 0;
    const auto add_box = [&](uf_vec3 low, uf_vec3 size) {
        const auto first = static_cast<uint32_t>(level.vertex_count());
        for (uint32_t corner = 0; corner < 8; ++corner) {
            const float x = low.x + ((corner & 1U) != 0 ? size.x : 0);
            const float y = low.y + ((corner & 2U) != 0 ? size.y : 0);
            const float z = low.z + ((corner & 4U) != 0 ? size.z : 0);
            level.positions.insert(level.positions.end(), {shift + x * std::cos(turn) + z * std::sin(turn), y, z * std::cos(turn) - x * std::sin(turn)});
        }
        constexpr uint32_t sides[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
        for (const auto& [a, b, c, d] : sides) level.indices.insert(level.indices.end(), {first + a, first + b, first + c, first + a, first + c, first + d});
    };
    for (int part = 0; part < 6; ++part) {
        turn = part < 3 ? 0 : 0.5F;
        shift = part < 3 ? 0 : 49;
        const auto y = static_cast<float>(part % 3) * 4;
        add_box({0, y - 0.3F, 0}, {48, 0.3F, 32});
        for (int beam = 0; beam < 24; ++beam) add_box({2 * static_cast<float>(beam), y + 3.4F, 0}, {0.2F, 0.3F, 32});
        for (int room = 0; room < 24; ++room) {
            const std::div_t place = std::div(room, 6);
            const float x = 8 * static_cast<float>(place.rem);
            const float z = 8 * static_cast<float>(place.quot);
            const float door = random.uniform(1, 5);
            for (const auto& [start, length] : {std::pair{0.0F, door}, std::pair{door + 1.2F, 6.8F - door}}) {
                add_box({x + start, y, z}, {length, 3.7F, 0.2F});
                add_box({x, y, z + start}, {0.2F, 3.7F, length});
                add_box({x + start, y, z + 0.2F}, {length, 0.12F, 0.02F});
                add_box({x + 0.2F, y + 1, z + start}, {0.05F, 0.05F, length});
            }
            for (int step = 0; room % 7 == 0 && step < 16; ++step) {
                add_box({x + 2 + 0.3F * static_cast<float>(step), y, z + 5}, {0.3F, 0.18F * static_cast<float>(step + 1), 1.5F});
            }
            add_box({x + random.uniform(1, 5), y + 0.75F, z + random.uniform(1, 3)}, {2, 0.05F, 0.9F});
        }
    }
    return level;
}

inline Level level_of(const uf_mesh* mesh, const std::string& name) {
    uf_mesh_data data{};
    check(uf_mesh_get_data(mesh, &data));
    return {name, {data.positions, data.positions + 3 * data.vertex_count}, {data.indices, data.indices + 3 * data.triangle_count}};
}

// The triangles of an OBJ file, named after it.
inline Level load_level(const std::string& path) {
    uf_mesh* mesh = nullptr;
    check(uf_mesh_load_obj(path.c_str(), nullptr, &mesh));
    const std::string file = path.substr(path.find_last_of("/\\") + 1);
    Level level = level_of(mesh, file.substr(0, file.rfind('.')));
    uf_mesh_release(mesh);
    return level;
}

// The arguments that are files: the grid maps, or else the others. Every benchmark is given the same ones, so each
// skips what it does not know.
inline std::vector<std::string> file_paths(int argc, char** argv, bool maps) {
    std::vector<std::string> paths;
    for (int index = 1; index < argc; ++index) {
        const std::string path = argv[index];
        const auto ends_in = [&](const std::string& end) {
            return path.size() >= end.size() && path.compare(path.size() - end.size(), end.size(), end) == 0;
        };
        if (argv[index][0] != '-' && !std::filesystem::is_directory(path) && (ends_in(".map") || ends_in(".map.xz")) == maps) paths.push_back(path);
    }
    return paths;
}

inline std::vector<std::string> obj_paths(int argc, char** argv) { return file_paths(argc, argv, false); }

}  // namespace bench
