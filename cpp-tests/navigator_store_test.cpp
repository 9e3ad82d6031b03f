// Tile stores: what they spare, what may go wrong with them, and processes that share one or are killed.
#include <atomic>
#include <mutex>
#include <thread>
#include <underfoot.hpp>

#include "navigator_store_support.hpp"

#if defined(__unix__) && !defined(__EMSCRIPTEN__)
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#endif

namespace {

using namespace support;

// A host's own store.
struct Table {
    uf_navigator_options options() {
        auto options = defaults(uf_navigator_options_init);
        options.store_user = this;
        options.store_get = [](const uint8_t* key, uint8_t* bytes, size_t capacity, void* user) -> size_t {
            Table& table = *static_cast<Table*>(user);
            const std::lock_guard<std::mutex> lock(table.mutex);
            table.note_thread();
            const auto found = table.entries.find({key, key + UF_TILE_KEY_BYTES});
            if (found == table.entries.end()) return 0;
            if (found->second.size() <= capacity) std::copy(found->second.begin(), found->second.end(), bytes);
            return found->second.size();
        };
        options.store_put = [](const uint8_t* key, const uint8_t* bytes, size_t size, void* user) {
            Table& table = *static_cast<Table*>(user);
            const std::lock_guard<std::mutex> lock(table.mutex);
            table.note_thread();
            table.entries[{key, key + UF_TILE_KEY_BYTES}].assign(bytes, bytes + size);
            return true;
        };
        return options;
    }

    void note_thread() { calls_on_game_thread += std::this_thread::get_id() == game_thread ? 1 : 0; }

    std::mutex mutex;
    std::map<std::vector<uint8_t>, std::vector<uint8_t>> entries;
    std::thread::id game_thread = std::this_thread::get_id();
    int calls_on_game_thread = 0;
};

TEST(Store, ARestartBakesNothingWhateverTheIdsAndThreads) {
    const Folder folder;
    uf_navigator_options options = folder.options();
    EXPECT_EQ(restart(options).store_writes, VILLAGE_TILES);
    options.worker_threads = 2;
    options.max_search_nodes = 100;
    for (const bool reversed : {false, true}) {
        const uf_navigator_stats stats = restart(options, reversed);
        EXPECT_EQ(stats.bakes + stats.store_writes + stats.store_failures, 0U);
    }
}

TEST(Store, OtherSettingsAndAModGetTheirOwnTiles) {
    const Folder folder;
    restart(folder.options());
    uf_navigator_options other = folder.options();
    other.edge_max_error = 1;
    const Village tuned(other);
    tuned.bake();
    EXPECT_EQ(tuned.stats().store_hits, 0U);

    const Village modded(folder.options());
    const Village storeless(defaults(uf_navigator_options_init));
    for (const Village* village : {&modded, &storeless}) {
        village->add(700, box({27, -5, 27}, {30, 5, 30}));
        EXPECT_OK(uf_navigator_add_link(village->navigator.get(), 1, {10, 0, 10}, {22, 0, 12}, nullptr));
    }
    EXPECT_TRUE(modded.baked() == storeless.baked());
    EXPECT_EQ(modded.stats().bakes, 2U);
    EXPECT_EQ(restart(folder.options()).bakes, 0U);
}

TEST(Store, EveryKindOfMeshHasItsOwnKeyWhichItsSavedCopyShares) {
    const std::vector<uf_vec3> points{{-3, -1, -3}, {3, -1, -3}, {0, -1, 3}, {0, 1.5F, 0}, {0, 0, 0}};
    const std::vector<float> heights{0, 0, 1, 0.5F};
    std::vector<uf::Mesh> meshes(7);
    ASSERT_OK(meshes[0].create_round_capsule(4, 1));
    ASSERT_OK(meshes[1].create_capsule(4, 1, 16));
    ASSERT_OK(meshes[2].create_round_capsule(4, 0));
    ASSERT_OK(meshes[3].create_convex_hull(points));
    ASSERT_OK(meshes[4].create_heightfield(heights, 2, 2, 4, 4));
    ASSERT_OK(meshes[5].create_cylinder(2, 1, 9));
    ASSERT_OK(meshes[6].create_box({2, 1, 2}));

    const Folder folder;
    const uf_navigator_options options = folder.options();
    const auto bake = [&](const uf::Mesh& mesh, uint64_t id) {
        const Site site(&options);
        const uf_transform pose = translation(9.5F, 0, 9.5F);
        site.add(1, floor_quad(3, 3, 16, 16));
        EXPECT_OK(uf_world_add_object(site.world.get(), id, mesh.get(), &pose, nullptr));
        site.bake();
        return std::pair(site.stats().bakes, site.all_bytes());
    };
    for (const uf::Mesh& mesh : meshes) {
        uf::Mesh loaded;
        const std::vector<uint8_t> bytes = saved(uf_mesh_save, mesh.get());
        ASSERT_OK(loaded.load(bytes));
        const auto [bakes, tiles] = bake(mesh, 0);
        EXPECT_EQ(bakes, 1U);
        EXPECT_TRUE(bake(loaded, 2) == std::pair(uint64_t{0}, tiles));
    }
}

TEST(Store, AHollowObjectHasAnotherKeyThanASolidOne) {
    const Folder folder;
    const uf_navigator_options options = folder.options();
    for (const int round : {0, 1, 2, 3}) {
        const Site site(&options);
        auto object = defaults(uf_object_options_init);
        object.hollow = round % 2 == 0;
        object.movable = round >= 2;
        const uf_transform pose = translation(9.5F, 0, 9.5F);
        EXPECT_OK(
            uf_world_add_object(site.world.get(), 1, make_mesh(box({-3, 0, -3}, {3, 3, 3})).get(), &pose, &object));
        site.bake();
        EXPECT_EQ(site.stats().bakes, 1U);
    }
}

TEST(Store, ADoorIsStoredWhereItComesToRestAndNotInEveryPose) {
    const Folder folder;
    const uf_navigator_options options = folder.options();
    const auto hang_door = [](const Site& site, float opening) {
        site.add(1, floor_quad(3, 3, 16, 16));
        site.add(2, door_shape(), swung(opening, {9, 0, 9}), true);
        site.bake();
    };
    const Site first(&options);
    hang_door(first, 0);
    for (int frame = 1; frame <= 50; ++frame) {
        first.move(2, swung(0.05F * static_cast<float>(frame), {9, 0, 9}));
        EXPECT_OK(uf_navigator_update(first.navigator.get()));
        for (bool ran = true; ran;) EXPECT_OK(uf_navigator_run_job(first.navigator.get(), &ran));
    }
    first.bake();
    EXPECT_GT(first.stats().bakes, 40U);
    EXPECT_LT(first.stats().store_writes, 20U);
    const Site second(&options);
    hang_door(second, 0.05F * 50);
    EXPECT_EQ(second.stats().bakes, 0U);
    EXPECT_TRUE(second.all_bytes() == first.all_bytes());
}

TEST(Store, RectanglesThatWereBakedApartAndMergedServeAnyFocus) {
    const Folder all;
    for (const int row : {0, 1, 2, 3}) {
        const Folder share("-share");
        const Village village(share.options());
        const uf_tile_rect rect{{0, row}, {3, row}};
        EXPECT_OK(uf_world_set_tile_rect(village.world.get(), &rect));
        village.bake();
        for (const uint64_t expected : {8U, 0U}) {
            uint64_t copied = 99;
            EXPECT_OK(uf_tile_store_merge(all.name.c_str(), share.name.c_str(), &copied));
            EXPECT_EQ(copied, expected);
        }
    }
    EXPECT_EQ(restart(all.options()).bakes, 0U);
    EXPECT_FAILS(uf_tile_store_merge(all.name.c_str(), "no-such-store", nullptr), UF_ERROR_IO, "no-such-store");
}

TEST(Store, JumpsFollowEditsOutsideTheActiveTiles) {
    const Site site;
    const uf_agent_options options = jumper();
    uint32_t agent = 0;
    EXPECT_OK(uf_navigator_add_agent(site.navigator.get(), &options, &agent));
    const uf_tile_rect rect{{0, 0}, {0, 0}};
    EXPECT_OK(uf_world_set_tile_rect(site.world.get(), &rect));
    site.add(1, floor_quad(4, 4, 19, 14));
    // No jump lands on navmesh, so only a saved navmesh shows them.
    const auto bytes = [&] { return saved(uf_navigator_save, site.navigator.get()); };
    const std::vector<uint8_t> alone = bytes();
    site.add(2, floor_quad(22, 4, 30, 14), translation(0, 0, 0), true);
    EXPECT_GT(bytes().size(), alone.size());
    site.move(2, translation(50, 0, 0));
    EXPECT_EQ(bytes(), alone);
}

TEST(Store, DamagedAndCutFilesCostABakeAndAWarningAndAreMended) {
    const Folder folder;
    const Folder merged("-merged");
    restart(folder.options());
    const std::vector<fs::path> files = folder.tiles();
    for (size_t index = 0; index < 6; ++index) {
        std::vector<uint8_t> bytes = read_file(files[index]);
        if (index < 3) bytes.resize(bytes.size() * index / 3);
        if (index == 3) bytes[bytes.size() / 2] ^= 1U;
        if (index == 4) bytes.assign(bytes.size(), 0);
        write_file(files[index], index == 5 ? read_file(files[9]) : bytes);
    }
    fs::resize_file(files[6], 50U << 20U);
    write_file(folder.path / "usage.ufcount", {1, 2, 3});

    const Warnings warnings;
    uint64_t copied = 0;
    EXPECT_OK(uf_tile_store_merge(merged.name.c_str(), folder.name.c_str(), &copied));
    EXPECT_EQ(copied, VILLAGE_TILES - 7);
    const uf_navigator_stats stats = restart(folder.options());
    EXPECT_EQ(stats.bakes, 7U);
    EXPECT_EQ(stats.store_failures, 7U);
    for (const char* cause : {"left out 7", "checksum", "cut short", "another key", "no stored tile has"}) {
        EXPECT_TRUE(warnings.mention(cause)) << cause;
    }
    EXPECT_EQ(restart(folder.options()).bakes, 0U);
}

TEST(Store, AFolderThatCannotBeMadeCostsOnlyAFewWarnings) {
    const Folder folder;
    write_file(folder.path, {1});
    const Warnings warnings;
    const uf_navigator_stats stats = restart(folder.options());
    EXPECT_GE(stats.store_failures, VILLAGE_TILES);
    EXPECT_EQ(stats.store_writes, 0U);
    EXPECT_TRUE(warnings.mention("AFolderThatCannotBeMade"));
    EXPECT_LT(warnings.messages.size(), 16U);
}

TEST(Store, KeepsToItsCapAndLeavesOtherFilesAlone) {
    const Folder folder;
    fs::create_directory(folder.path);
    write_file(folder.path / "notes.txt", std::vector<uint8_t>(500000));
    uf_navigator_options options = folder.options();
    options.store_max_bytes = 200000;
    EXPECT_EQ(restart(options).store_writes, VILLAGE_TILES);
    EXPECT_LT(folder.tiles().size(), VILLAGE_TILES);
    EXPECT_LE(folder.bytes(), options.store_max_bytes);
    EXPECT_GT(folder.bytes(), options.store_max_bytes / 2);
    EXPECT_TRUE(fs::exists(folder.path / "notes.txt"));
}

TEST(Store, LosesNothingUnderItsCapThoughItsCountIsMissing) {
    const Folder folder;
    uf_navigator_options options = folder.options();
    restart(options);
    fs::remove(folder.tiles().front());
    fs::remove(folder.path / "usage.ufcount");
    options.store_max_bytes = folder.bytes() + 65536;
    EXPECT_EQ(restart(options).store_writes, 1U);
    EXPECT_EQ(folder.tiles().size(), VILLAGE_TILES);
}

TEST(Store, NeverRemovesShippedTiles) {
    const Folder farm("-farm");
    restart(farm.options());
    for (const std::string way : {"copied", "merged", "baked", "played"}) {
        const Folder folder(way);
        uf_navigator_options options = folder.options();
        if (way == "played") restart(options);
        options.store_max_bytes = UINT64_MAX;
        if (way == "copied") fs::copy(farm.path, folder.path);
        uint64_t count = 0;
        if (way == "merged") {
            ASSERT_OK(uf_tile_store_merge(folder.name.c_str(), farm.name.c_str(), &count));
        }
        if (way == "baked" || way == "played") restart(options);
        const uint64_t shipped = folder.bytes();
        options.store_max_bytes = uint64_t{5} * 4096;
        const Site mod(&options);
        mod.add(1, floor_quad(200, 200, 290, 290));
        mod.bake();
        EXPECT_TRUE(mod.stats().store_writes > 20 && folder.bytes() <= shipped + options.store_max_bytes) << way;
        EXPECT_EQ(restart(options).bakes, 0U) << way;
    }
}

TEST(Store, OptionsWithNoEffectChangeNoKey) {
    const Folder folder;
    uf_navigator_options options = folder.options();
    restart(options);
    options.partition = UF_PARTITION_MONOTONE;
    options.region_merge_size = 3;
    options.skip_ledge_filter = options.skip_low_ceiling_filter = true;
    EXPECT_EQ(restart(options).bakes, 0U);
}

TEST(Store, AReadOnlyOneIsNeverWrittenTo) {
    const Folder folder;
    uf_navigator_options options = folder.options();
    options.store_read_only = true;
    EXPECT_EQ(restart(options).store_failures, 0U);
    EXPECT_FALSE(fs::exists(folder.path));
    restart(folder.options());
    fs::remove(folder.tiles()[0]);
    for (int round = 0; round < 2; ++round) EXPECT_EQ(restart(options).bakes, 1U);
}

TEST(Store, AHostsOwnWorksAloneOrInFrontOfAFolder) {
    Table table;
    uf_navigator_options options = table.options();
    EXPECT_EQ(restart(options).store_writes, VILLAGE_TILES);
    EXPECT_EQ(restart(options, true).bakes, 0U);

    // As with a shipped pack that has two faults. The longer entry is asked for a second time, with more room.
    table.entries.begin()->second.resize(100000);
    table.entries.erase(std::prev(table.entries.end()));
    const Folder folder;
    options.store_put = nullptr;
    options.store_path = folder.name.c_str();
    const Warnings warnings;
    EXPECT_EQ(restart(options).bakes, 2U);
    EXPECT_TRUE(warnings.mention("has 100000 bytes"));
    EXPECT_EQ(folder.tiles().size(), 2U);
    EXPECT_EQ(restart(options).bakes, 0U);

    options.store_path = nullptr;
    options.store_get = [](const uint8_t*, uint8_t*, size_t, void*) { return SIZE_MAX; };
    options.store_put = [](const uint8_t*, const uint8_t*, size_t, void*) { return false; };
    EXPECT_EQ(restart(options).store_failures, 2 * VILLAGE_TILES);
}

TEST(Store, TheGameThreadNeverTouchesIt) {
    Table table;
    uf_navigator_options options = table.options();
    options.worker_threads = 1;
    {
        const Village village(options);
        for (int frame = 0; village.stats().bakes < VILLAGE_TILES + 20; ++frame) {
            village.move(5, Village::pose_of(5, 0.01F * static_cast<float>(frame)));
            village.move(10, swung(0, {10 + 0.01F * static_cast<float>(frame % 5000), 0, 30}));
            EXPECT_OK(uf_navigator_update(village.navigator.get()));
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
        }
    }
    EXPECT_FALSE(table.entries.empty());
    EXPECT_EQ(table.calls_on_game_thread, 0);
}

TEST(Store, IsLeftAloneOnceItsNavigatorIsDestroyedThoughACrowdLivesOn) {
    Table table;
    uf_navigator_options options = table.options();
    options.worker_threads = 1;
    Site site(&options);
    site.add(1, floor_quad(-300, -300, 300, 300));
    uf_crowd* crowd = nullptr;
    ASSERT_OK(uf_crowd_create(site.navigator.get(), nullptr, &crowd));
    EXPECT_OK(uf_navigator_update(site.navigator.get()));
    EXPECT_GT(site.stats().queued_jobs, 0U);
    site.navigator.reset();
    const size_t written = table.entries.size();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    EXPECT_OK(uf_crowd_update(crowd, 0.1F));
    uf_crowd_destroy(crowd);
    EXPECT_EQ(table.entries.size(), written);
}

#ifdef __EMSCRIPTEN__
TEST(Web, WorkersAndFoldersAreRefusedByName) {
    const Site site;
    uf_navigator* navigator = nullptr;
    auto options = defaults(uf_navigator_options_init);
    options.worker_threads = 1;
    EXPECT_FAILS(uf_navigator_create(site.world.get(), &options, &navigator), UF_ERROR_INVALID_ARGUMENT,
                 "worker_threads must be 0");
    options.worker_threads = 0;
    options.store_path = "tiles";
    EXPECT_FAILS(uf_navigator_create(site.world.get(), &options, &navigator), UF_ERROR_INVALID_ARGUMENT,
                 "store_path needs a disk");
    EXPECT_FAILS(uf_tile_store_merge("all", "some", nullptr), UF_ERROR_INVALID_ARGUMENT, "into needs a disk");
}
#endif

// A merge copies only the tiles that pass every check.
TEST(Formats, TheStoreOfVersion1OpensWhole) {
    const Folder folder;
    uint64_t copied = 0;
    ASSERT_OK(uf::merge_tile_stores(folder.name.c_str(), UNDERFOOT_SOURCE_DIR "/tests/formats/store-1", &copied));
    EXPECT_EQ(copied, 6U);
}

TEST(Cache, ComingOutOfAnInteriorCostsNoBakeThoughTheFieldsDoNotFit) {
    auto options = defaults(uf_navigator_options_init);
    const Village roomy(options);
    roomy.bake();
    options.cache_bytes = roomy.stats().cache_bytes / 4;
    const Village village(options);
    village.bake();
    village.add(800, hills(50), translation(1000, 0, 1000));
    village.add(801, box({1005, -3, 1005}, {1045, 3, 1006}), translation(0, 0, 0), true);
    EXPECT_OK(uf_world_set_focus(village.world.get(), {1020, 0, 1020}));
    village.bake();
    const uint64_t bakes = village.stats().bakes;
    EXPECT_TRUE(village.bytes({1, 1}).empty());
    EXPECT_OK(uf_world_set_focus(village.world.get(), {30, 0, 30}));
    EXPECT_TRUE(village.baked() == village_tiles());
    EXPECT_EQ(village.stats().bakes, bakes);
    EXPECT_LE(village.stats().cache_bytes, options.cache_bytes);
}

#if defined(__unix__) && !defined(__EMSCRIPTEN__)

// Runs work in a child process, whose exit code says whether a check failed.
template <class Work>
pid_t spawn(Work work) {
    village_tiles();
    const pid_t child = fork();
    if (child == 0) {
        work();
        _exit(testing::Test::HasFailure() ? 1 : 0);
    }
    return child;
}

int outcome(pid_t child) {
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

// Writes small tiles as fast as it can, each different from the last.
void churn(const uf_navigator_options& options, float first_height, int count) {
    auto small_tiles = defaults(uf_world_options_init);
    small_tiles.tile_size = 16;
    const Site site(&options, &small_tiles);
    site.add(1, floor_quad(1, 1, 8, 8));
    for (int step = 0; step < count; ++step) {
        site.move(1, translation(0, first_height + static_cast<float>(step), 0));
        site.bake();
    }
    EXPECT_EQ(site.stats().store_failures, 0U);
}

// A merge checks every file, and leaves out any that is not whole.
void expect_only_whole_tiles(const Folder& folder) {
    const Folder copy("-copy");
    uint64_t copied = 0;
    EXPECT_OK(uf_tile_store_merge(copy.name.c_str(), folder.name.c_str(), &copied));
    EXPECT_EQ(copied, folder.tiles().size());
    EXPECT_GT(copied, 0U);
}

TEST(Store, SurvivesKillsAtAnyMoment) {
    const Folder folder;
    uf_navigator_options options = folder.options();
    options.store_max_bytes = uint64_t{40} * 4096;
    for (int round = 0; round < 40; ++round) {
        const std::vector<fs::path> before = folder.tiles();
        const pid_t child = spawn([&] { churn(options, 1000 * static_cast<float>(round), 100000); });
        ASSERT_GT(child, 0);
        while (folder.tiles() == before && waitpid(child, nullptr, WNOHANG) == 0) usleep(100);
        usleep(static_cast<useconds_t>(round * 137));
        kill(child, SIGKILL);
        const int status = outcome(child);
        ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        EXPECT_LE(folder.bytes(), options.store_max_bytes);
        expect_only_whole_tiles(folder);
    }
    EXPECT_EQ(restart(folder.options()).store_failures, 0U);
    EXPECT_EQ(restart(folder.options()).bakes, 0U);
}

TEST(Store, ServesTwoProcessesAtOnce) {
    const Folder folder;
    const auto bake = [&] { EXPECT_EQ(restart(folder.options()).store_failures, 0U); };
    for (const pid_t child : {spawn(bake), spawn(bake)}) EXPECT_EQ(outcome(child), 0);
    EXPECT_EQ(folder.tiles().size(), VILLAGE_TILES);
    EXPECT_EQ(restart(folder.options()).bakes, 0U);

    uf_navigator_options capped = folder.options();
    capped.store_max_bytes = uint64_t{40} * 4096;
    for (const pid_t child : {spawn([&] { churn(capped, 0, 100); }), spawn([&] { churn(capped, 50, 100); })}) {
        EXPECT_EQ(outcome(child), 0);
    }
    EXPECT_LE(folder.bytes(), capped.store_max_bytes);
    expect_only_whole_tiles(folder);
}

TEST(Store, AFullDiskCostsOnlyWarnings) {
    const Folder folder;
    const auto bake = [&] {
        // Writes past this size stop part way, as on a full disk.
        const rlimit limit{100, 100};
        ASSERT_NE(signal(SIGXFSZ, SIG_IGN), SIG_ERR);
        ASSERT_EQ(setrlimit(RLIMIT_FSIZE, &limit), 0);
        EXPECT_EQ(restart(folder.options()).store_failures, VILLAGE_TILES);
    };
    EXPECT_EQ(outcome(spawn(bake)), 0);
    EXPECT_EQ(restart(folder.options()).store_failures, 0U);
}

TEST(Store, AMissingPermissionCostsOnlyWarnings) {
    const Folder folder;
    restart(folder.options());
    fs::permissions(folder.tiles()[0], fs::perms::none);
    fs::permissions(folder.path / "usage.ufcount", fs::perms::none);
    const auto bake = [&] {
        // Permissions do not bind root, so the child gives that up.
        ASSERT_EQ(chdir(folder.name.c_str()), 0);
        ASSERT_TRUE(geteuid() != 0 || setuid(65534) == 0);
        uf_navigator_options options = folder.options();
        options.store_path = ".";
        const Warnings warnings;
        EXPECT_GE(restart(options).store_failures, 2U);
        EXPECT_TRUE(warnings.mention("ermission denied"));
    };
    EXPECT_EQ(outcome(spawn(bake)), 0);
}

#endif

}  // namespace
