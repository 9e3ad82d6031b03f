// A folder for a tile store, and a level that has some of all that shapes a tile.
#pragma once

#include <filesystem>
#include <fstream>
#include <iterator>

#include "navigator_support.hpp"

namespace support {

namespace fs = std::filesystem;

// Named after the running test, and not in ASCII. It starts out missing, and goes at the end.
class Folder {
public:
    explicit Folder(const std::string& suffix = "")
        : name(std::string("st\xc3\xb6re-") + testing::UnitTest::GetInstance()->current_test_info()->name() + suffix) {
        fs::remove_all(path);
    }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }

    uf_navigator_options options() const {
        auto options = defaults(uf_navigator_options_init);
        options.store_path = name.c_str();
        return options;
    }

    std::vector<fs::path> tiles() const {
        std::vector<fs::path> files;
        std::error_code missing;
        for (const fs::directory_entry& entry : fs::directory_iterator(path, missing)) {
            if (entry.path().extension() == ".uftile") files.push_back(entry.path());
        }
        return files;
    }

    // In whole blocks, as the cap counts.
    uint64_t bytes() const {
        uint64_t sum = 0;
        for (const fs::path& file : tiles()) sum += (fs::file_size(file) + 4095) / 4096 * 4096;
        return sum;
    }

    const std::string name;
    const fs::path path = fs::u8path(name);
};

inline std::vector<uint8_t> read_file(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

inline void write_file(const fs::path& path, const std::vector<uint8_t>& bytes) {
    std::ofstream(path, std::ios::binary)
        .write(reinterpret_cast<const char*>(bytes.data()), static_cast<std::streamsize>(bytes.size()));
}

inline uf_agent_options jumper() {
    auto options = defaults(uf_agent_options_init);
    options.radius = 0.4F;
    options.max_drop = 4;
    options.max_jump = 4;
    options.wade_depth = 0.4F;
    return options;
}

// Hills of 4 x 4 tiles under water, crates, area volumes and doors. Agent 1 jumps. Nothing is baked yet.
class Village : public Site {
public:
    static constexpr uint64_t THINGS = 60;

    // `reversed` gives the objects other ids, in the opposite order.
    explicit Village(const uf_navigator_options& options, bool reversed = false) : Site(&options) {
        const uf_agent_options second = jumper();
        uint32_t agent = 0;
        EXPECT_OK(uf_navigator_add_agent(navigator.get(), &second, &agent));
        add(reversed ? 5000 : 0, hills(70), translation(3, 0, 3));
        auto sea = defaults(uf_water_options_init);
        sea.unbounded = true;
        sea.level = -1.2F;
        EXPECT_OK(uf_world_add_water(world.get(), 999, &sea));
        const Mesh crate = make_mesh(box({-2, -3, -1.5F}, {2, 2.5F, 1.5F}));
        for (uint64_t index = 1; index <= THINGS; ++index) {
            auto object = defaults(uf_object_options_init);
            object.movable = index % 5 == 0;
            object.solid = index % 3 == 0;
            object.usage = index % 7 == 0 ? UF_USAGE_AREA_VOLUME : object.usage;
            object.area = static_cast<uint8_t>(index % 7 == 0 ? 7 : 60 + index % 3);
            const uf_transform pose = pose_of(index);
            EXPECT_OK(uf_world_add_object(world.get(), reversed ? 4000 - index : index, crate.get(), &pose, &object));
        }
    }

    static uf_transform pose_of(uint64_t index, float turn = 0) {
        const auto number = static_cast<float>(index);
        const float x = 6 + std::fmod(number * 23.7F, 64.0F);
        const float z = 6 + std::fmod(number * 39.3F, 64.0F);
        return swung(number + turn, {x, hill_height(x - 3, z - 3), z});
    }

    // Bakes, and gives both agents' tiles.
    std::pair<TileBytes, TileBytes> baked() const {
        bake();
        return {all_bytes(0), all_bytes(1)};
    }
};

// What a navigator with no store gives.
inline const std::pair<TileBytes, TileBytes>& village_tiles() {
    static const auto tiles = Village(defaults(uf_navigator_options_init)).baked();
    return tiles;
}

// 16 tiles for each of two agents.
constexpr uint64_t VILLAGE_TILES = 32;

// Starts anew on a store, checks every byte, and tells what that took.
inline uf_navigator_stats restart(const uf_navigator_options& options, bool reversed = false) {
    const Village village(options, reversed);
    EXPECT_TRUE(village.baked() == village_tiles());
    const uf_navigator_stats stats = village.stats();
    EXPECT_EQ(stats.bakes + stats.store_hits, VILLAGE_TILES);
    return stats;
}

}  // namespace support
