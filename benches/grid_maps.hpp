// Maps of square cells, as games and the Moving AI Lab's benchmarks have them: read from a file, or generated.
#pragma once

#include <array>
#include <limits>
#include <queue>
#include <sstream>

#include "support.hpp"

namespace bench {

struct GridMap {
    std::string name;
    int width = 0;
    int height = 0;
    std::vector<uint8_t> open = std::vector<uint8_t>(static_cast<size_t>(width) * static_cast<size_t>(height));

    size_t cell(int x, int z) const {
        return static_cast<size_t>(z) * static_cast<size_t>(width) + static_cast<size_t>(x);
    }
    bool is_open(int x, int z) const { return x >= 0 && z >= 0 && x < width && z < height && open[cell(x, z)] != 0; }
    void clear(int x, int z, int across, int along) {
        for (int row = z; row < z + along; ++row) std::fill_n(&open[cell(x, row)], across, 1);
    }

    // At 1 m a cell, with two triangles for each run of open cells in a row.
    Level level() const {
        Level level{name, {}, {}};
        for (int z = 0; z < height; ++z) {
            for (int x = 0; x < width; ++x) {
                const int from = x;
                while (is_open(x, z)) ++x;
                if (x == from) continue;
                const auto first = static_cast<uint32_t>(level.vertex_count());
                for (const auto& [east, south] : {std::pair{from, z}, {from, z + 1}, {x, z + 1}, {x, z}}) {
                    level.positions.insert(level.positions.end(),
                                           {static_cast<float>(east), 0, static_cast<float>(south)});
                }
                level.indices.insert(level.indices.end(), {first, first + 1, first + 2, first, first + 2, first + 3});
            }
        }
        return level;
    }

    // The length of the best eight-way walk from a cell's centre to every other. It cuts no corner.
    std::vector<float> walks_from(size_t start) const {
        std::vector<float> lengths(open.size(), std::numeric_limits<float>::infinity());
        using Entry = std::pair<float, size_t>;
        std::priority_queue<Entry, std::vector<Entry>, std::greater<>> waiting;
        for (waiting.emplace(lengths[start] = 0, start); !waiting.empty();) {
            const auto [length, here] = waiting.top();
            waiting.pop();
            if (length > lengths[here]) continue;
            const std::div_t at = std::div(static_cast<int>(here), width);
            for (int step = 0; step < 9; ++step) {
                const int x = at.rem + step % 3 - 1;
                const int z = at.quot + step / 3 - 1;
                if (!is_open(x, z) || !is_open(x, at.quot) || !is_open(at.rem, z)) continue;
                const float onwards = length + (step % 2 == 0 ? 1.4142135F : 1);
                if (onwards < lengths[cell(x, z)]) waiting.emplace(lengths[cell(x, z)] = onwards, cell(x, z));
            }
        }
        return lengths;
    }

    uf_vec3 centre(size_t index) const {
        const std::div_t at = std::div(static_cast<int>(index), width);
        return {static_cast<float>(at.rem) + 0.5F, 0, static_cast<float>(at.quot) + 0.5F};
    }
};

// Square rooms between walls one cell thick. A random tree of doors joins them all, and a share of the other walls get
// a door too.
inline GridMap walled_rooms(const std::string& name, int rooms, int room, int door, float more_doors) {
    GridMap map{name, rooms * (room + 1), rooms * (room + 1)};
    Random random(7);
    const auto open_door = [&](int x, int z, bool to_east) {
        const int offset = static_cast<int>(random.below(static_cast<size_t>(room - door) + 1));
        map.clear(x * (room + 1) + (to_east ? room : offset), z * (room + 1) + (to_east ? offset : room),
                  to_east ? 1 : door, to_east ? door : 1);
    };
    std::vector<std::array<int, 4>> ways{{0, 0, 0, 0}};
    while (!ways.empty()) {
        const auto [from_x, from_z, x, z] = ways.back();
        ways.pop_back();
        if (x < 0 || z < 0 || x >= rooms || z >= rooms) continue;
        const bool is_new = !map.is_open(x * (room + 1), z * (room + 1));
        if (is_new || random.uniform() < more_doors / 2) {
            open_door(std::min(x, from_x), std::min(z, from_z), z == from_z);
        }
        if (!is_new) continue;
        map.clear(x * (room + 1), z * (room + 1), room, room);
        for (const auto& [east, south] : {std::pair{1, 0}, {0, 1}, {-1, 0}, {0, -1}}) {
            if (x + east == from_x && z + south == from_z) continue;
            ways.push_back({x, z, x + east, z + south});
            std::swap(ways.back(), ways[ways.size() - 1 - random.below(std::min<size_t>(ways.size(), 4))]);
        }
    }
    return map;
}

inline GridMap maze() { return walled_rooms("A maze", 64, 6, 6, 0); }
inline GridMap rooms() { return walled_rooms("Rooms", 32, 13, 2, 0.5F); }

// Noise in blocks of three cells, smoothed by majority.
inline GridMap caves() {
    GridMap map{"Caves", 450, 450};
    Random random(8);
    for (int z = 0; z < map.height; z += 3) {
        for (int x = 0; x < map.width; x += 3) {
            if (random.uniform() < 0.6F) map.clear(x, z, 3, 3);
        }
    }
    for (int round = 0; round < 4; ++round) {
        const GridMap before = map;
        for (int z = 0; z < map.height; ++z) {
            for (int x = 0; x < map.width; ++x) {
                int open = 0;
                for (int near = 0; near < 49; ++near) {
                    open += before.is_open(x + near % 7 - 3, z + near / 7 - 3) ? 1 : 0;
                }
                map.open[map.cell(x, z)] = open > 24 ? 1 : 0;
            }
        }
    }
    return map;
}

// The text of a file. The xz command unpacks one whose name ends in .xz.
inline std::string text_of(const std::string& path) {
    const bool is_packed = path.size() > 3 && path.compare(path.size() - 3, 3, ".xz") == 0;
    std::string command = "xz -dc -- '";
    for (const char letter : path) command += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
#ifdef _WIN32
    std::FILE* const file = is_packed ? nullptr : std::fopen(path.c_str(), "r");
    const auto close = std::fclose;
#else
    // NOLINTNEXTLINE(cert-env33-c,bugprone-command-processor): the name is quoted.
    std::FILE* const file = is_packed ? popen((command + "'").c_str(), "r") : std::fopen(path.c_str(), "r");
    const auto close = is_packed ? pclose : std::fclose;
#endif
    std::string text;
    if (file == nullptr) return text;
    for (int letter = std::fgetc(file); letter != EOF; letter = std::fgetc(file)) text += static_cast<char>(letter);
    close(file);
    return text;
}

inline GridMap load_map(const std::string& path) {
    std::istringstream text(text_of(path));
    std::string word;
    int width = 0;
    int height = 0;
    text >> word >> word >> word >> height >> word >> width >> word;
    const std::string file = path.substr(path.find_last_of("/\\") + 1);
    GridMap map{file.substr(0, file.find(".map")), std::max(width, 0), std::max(height, 0)};
    for (int z = 0; z < height && text >> word; ++z) {
        word.resize(static_cast<size_t>(map.width));
        for (int x = 0; x < width; ++x) {
            const char letter = word[static_cast<size_t>(x)];
            map.open[map.cell(x, z)] = letter == '.' || letter == 'G' ? 1 : 0;
        }
    }
    if (std::count(map.open.begin(), map.open.end(), 1) < 2) {
        std::fprintf(stderr, "%s cannot be read as a map with open cells\n", path.c_str());
        std::exit(EXIT_FAILURE);
    }
    return map;
}

}  // namespace bench
