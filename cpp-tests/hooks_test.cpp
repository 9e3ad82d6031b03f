// What is process-wide: the allocator, the log, the profiler and the version.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <fstream>
#include <map>
#include <mutex>
#include <new>
#include <thread>

#include <underfoot.hpp>

#include "support.hpp"

namespace {

using support::Mesh;

const std::string kFloor = "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\ng floor\nf 1 2 3 4\n";

Mesh parse(const std::string& text) {
    uf_mesh* mesh = nullptr;
    EXPECT_OK(uf_mesh_parse_obj(reinterpret_cast<const uint8_t*>(text.data()), text.size(), nullptr, &mesh));
    return Mesh(mesh);
}

uf_memory_stats memory() {
    uf_memory_stats statistics{};
    EXPECT_OK(uf_get_memory_stats(&statistics, sizeof statistics));
    return statistics;
}

// An engine's allocator: it hands out dirty memory, and checks each block that comes back.
class Ledger {
public:
    uf_status install() {
        auto options = support::defaults(uf_allocator_options_init);
        options.allocate = [](size_t size, size_t alignment, void* user) {
            return static_cast<Ledger*>(user)->allocate(size, alignment);
        };
        options.deallocate = [](void* block, size_t size, size_t alignment, void* user) {
            static_cast<Ledger*>(user)->deallocate(block, size, alignment);
        };
        options.user = this;
        return uf_set_allocator(&options);
    }

    size_t bytes() const { return bytes_; }
    size_t peak() const { return peak_; }

private:
    void* allocate(size_t size, size_t alignment) {
        void* block = std::memset(operator new (size, std::align_val_t{alignment}), 0xa5, size);
        const std::lock_guard lock(mutex_);
        blocks_[block] = {size, alignment};
        peak_ = std::max(peak_.load(), bytes_ += size);
        return block;
    }

    void deallocate(void* block, size_t size, size_t alignment) {
        const std::lock_guard lock(mutex_);
        const auto entry = blocks_.find(block);
        ASSERT_TRUE(entry != blocks_.end() && entry->second == std::pair(size, alignment));
        blocks_.erase(entry);
        bytes_ -= size;
        operator delete (block, std::align_val_t{alignment});
    }

    std::mutex mutex_;
    std::map<void*, std::pair<size_t, size_t>> blocks_;
    std::atomic<size_t> bytes_{0};
    std::atomic<size_t> peak_{0};
};

#ifdef __linux__
// The mappings that have been advised to use huge pages.
int advised_mappings() {
    std::ifstream maps("/proc/self/smaps");
    int count = 0;
    for (std::string line; std::getline(maps, line);) count += line.rfind("VmFlags:", 0) == 0 && line.find(" hg") != std::string::npos;
    return count;
}

TEST(Allocator, ItsMemoryGetsNoAdviceAboutPages) {
    // Triangles with no area make a large array, and a quick build.
    support::Triangles floor = support::floor_quad(0, 0, 1, 1);
    floor.indices.resize(3'000'000);
    const int before = advised_mappings();
    Ledger ledger;
    ASSERT_OK(ledger.install());
    Mesh mesh = support::make_mesh(floor);
    EXPECT_EQ(advised_mappings(), before);
    mesh.reset();
    ASSERT_OK(uf_set_allocator(nullptr));
    mesh = support::make_mesh(floor);
    if (advised_mappings() == before) GTEST_SKIP() << "this system takes no such advice";
}
#endif

TEST(Allocator, GetsEveryByteBackAndAgreesWithTheStatistics) {
    Ledger ledger;
    ASSERT_OK(ledger.install());
    Mesh mesh = parse(kFloor);
    EXPECT_GT(ledger.bytes(), 0U);
    EXPECT_EQ(memory().bytes, ledger.bytes());
    EXPECT_EQ(memory().peak_bytes, ledger.peak());
    mesh.reset();
    EXPECT_EQ(ledger.bytes(), 0U);
    ASSERT_OK(uf_set_allocator(nullptr));

    mesh = parse(kFloor);
    EXPECT_EQ(ledger.bytes(), 0U);
    EXPECT_GT(memory().bytes, 0U);
}

TEST(Allocator, IsRefusedWhileAHandleExistsOrWhenHalfSet) {
    Ledger ledger;
    Mesh mesh = parse(kFloor);
    EXPECT_FAILS(ledger.install(), UF_ERROR_INVALID_ARGUMENT, "while a handle exists");
    mesh.reset();
    EXPECT_EQ(ledger.peak(), 0U);

    auto options = support::defaults(uf_allocator_options_init);
    options.allocate = [](size_t, size_t, void*) -> void* { return nullptr; };
    EXPECT_FAILS(uf_set_allocator(&options), UF_ERROR_INVALID_ARGUMENT, "both be set");
}

TEST(Allocator, MayBeSetWhileAnotherThreadWorks) {
    Ledger ledgers[2];
    std::atomic<bool> done{false};
    std::thread loader([&] {
        while (!done) {
            parse(kFloor);
            std::this_thread::yield();
        }
    });
    for (int switches = 0; switches < 2000 || ledgers[0].peak() == 0 || ledgers[1].peak() == 0;) {
        if (ledgers[switches % 2].install() == UF_OK) ++switches;
        if (switches % 7 == 0) std::this_thread::yield();
    }
    done = true;
    loader.join();
    EXPECT_EQ(ledgers[0].bytes() + ledgers[1].bytes(), 0U);
    EXPECT_OK(uf_set_allocator(nullptr));
}

TEST(Log, CarriesWarningsUntilItIsUnset) {
    std::vector<std::string> warnings;
    const uf_log_callback collect = [](uint32_t level, const char* message, void* user) {
        if (level == UF_LOG_WARNING) static_cast<std::vector<std::string>*>(user)->emplace_back(message);
        EXPECT_FAILS(uf_set_log_callback(nullptr, nullptr), UF_ERROR_INVALID_ARGUMENT, "inside itself");
    };
    const std::string curved = kFloor + "surf 0 1 0 1 1 2 3 4\n";
    ASSERT_OK(uf_set_log_callback(collect, &warnings));
    parse(kFloor);
    parse(curved);
    ASSERT_OK(uf_set_log_callback(nullptr, nullptr));
    parse(curved);
    EXPECT_EQ(warnings, std::vector<std::string>{"OBJ data, line 7: curved surfaces are left out; export faces"});
}

#ifndef UF_NO_NAVIGATOR
// Counts each zone under its own name and those of the zones round it, and checks that they nest.
struct Zones {
    std::map<std::string, int> counts;
    std::atomic<int> open{0};
    std::mutex mutex;
    std::map<std::thread::id, std::vector<std::string>> stacks;

    uf_status install() {
        const auto begin = [](const char* name, void* user) -> uint64_t {
            Zones& zones = *static_cast<Zones*>(user);
            const std::lock_guard lock(zones.mutex);
            std::vector<std::string>& stack = zones.stacks[std::this_thread::get_id()];
            stack.push_back((stack.empty() ? "" : stack.back()) + "/" + (name + std::strlen("Underfoot ")));
            ++zones.counts[stack.back()];
            ++zones.open;
            EXPECT_FAILS(uf_set_profiler(nullptr, nullptr, nullptr), UF_ERROR_INVALID_ARGUMENT,
                         "inside one of its zones");
            return stack.size() + (uint64_t{1} << 40);
        };
        const auto end = [](uint64_t token, void* user) {
            Zones& zones = *static_cast<Zones*>(user);
            const std::lock_guard lock(zones.mutex);
            std::vector<std::string>& stack = zones.stacks[std::this_thread::get_id()];
            EXPECT_EQ(token, stack.size() + (uint64_t{1} << 40));
            stack.pop_back();
            --zones.open;
        };
        return uf_set_profiler(begin, end, this);
    }
};

class Profiler : public testing::Test {
protected:
    void start(uint32_t workers) {
        auto options = uf::defaults<uf_navigator_options>();
        options.worker_threads = workers;
        ASSERT_OK(ground.create_plane(workers == 0 ? 9 : 150, 9));
        ASSERT_OK(world.create());
        ASSERT_OK(world.add_object(1, ground, uf::translation(9.6F, 0, 9.6F)));
        ASSERT_OK(navigator.create(world, &options));
        ASSERT_OK(navigator.add_agent(agent));
    }

    uf::Mesh ground;
    uf::World world;
    uf::Navigator navigator;
    uint32_t agent = 0;
};

TEST_F(Profiler, HearsOfJobsBakesSearchesAndCrowdStepsUntilItIsUnset) {
    Zones zones;
    uf::Crowd crowd;
    uf_vec3 points[4];
    size_t count = 0;
    bool complete = false;
    start(0);
    ASSERT_OK(zones.install());
    EXPECT_OK(navigator.wait());
    EXPECT_OK(navigator.find_path(agent, {3, 0, 3}, {15, 0, 15}, points, count, complete));
    EXPECT_OK(crowd.create(navigator));
    EXPECT_OK(crowd.add(1, agent, {3, 0, 3}));
    EXPECT_OK(crowd.set_target(1, {15, 0, 15}));
    EXPECT_OK(crowd.update(0.2F));
    ASSERT_OK(uf_set_profiler(nullptr, nullptr, nullptr));
    EXPECT_OK(crowd.update(0.2F));

    EXPECT_EQ(zones.open, 0);
    EXPECT_GE(zones.counts["/job"], 1);
    EXPECT_EQ(zones.counts["/job/tile mesh"], zones.counts["/job"]);
    EXPECT_EQ(zones.counts["/job/bake"], zones.counts["/job"]);
    EXPECT_EQ(zones.counts["/search"], 1);
    EXPECT_EQ(zones.counts["/crowd step"], 2);
    EXPECT_EQ(zones.counts["/crowd step/crowd walkers"], 2);
    EXPECT_GE(zones.counts["/crowd step/crowd search"], 1);
}

TEST_F(Profiler, IsReplacedOnlyOnceTheWorkersHaveEndedTheirZones) {
    Zones zones;
    start(2);
    ASSERT_OK(zones.install());
    EXPECT_OK(navigator.update());
    for (bool has_begun = false; !has_begun; std::this_thread::yield()) {
        const std::lock_guard lock(zones.mutex);
        has_begun = !zones.counts.empty();
    }
    ASSERT_OK(uf_set_profiler(nullptr, nullptr, nullptr));
    EXPECT_EQ(zones.open, 0);
    const auto before = zones.counts;
    EXPECT_OK(navigator.wait());
    EXPECT_EQ(zones.counts, before);
}
#endif

TEST(Version, HeaderAndLibraryTellEachOther) {
    EXPECT_EQ(uf_library_version(), uint32_t{UF_VERSION});
    EXPECT_OK(uf_check_version(UF_VERSION));
    EXPECT_OK(uf_check_version(1000000));
    EXPECT_OK(uf_check_version(UF_VERSION + 1));
    EXPECT_FAILS(uf_check_version(UF_VERSION + 1000), UF_ERROR_INVALID_ARGUMENT, "but the library is 1.");
    EXPECT_FAILS(uf_check_version(2003004), UF_ERROR_INVALID_ARGUMENT, "the header is version 2.3.4");
    EXPECT_FAILS(uf_check_version(9000), UF_ERROR_INVALID_ARGUMENT, "the header is version 0.9.0");
}

}  // namespace
