// Every query under an engine's conditions: no allocation, flush-to-zero, and a job thread's small stack.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <new>
#include <random>
#include <thread>

#include "support.hpp"

#if defined(__SSE2__) || defined(_M_X64)
#include <xmmintrin.h>
#endif
#ifdef __linux__
#include <pthread.h>
#endif

namespace {

using support::defaults;

constexpr size_t BATCH = 70;  // Enough for the interleaved paths, and no multiple of their widths.

struct Inputs {
    std::vector<uf_vec3> points;
    std::vector<uf_ray> rays;
    std::vector<uf_capsule> capsules;
    std::vector<uf_capsule_sweep> sweeps;
    std::vector<uf_capsule_move> moves;
    std::vector<uf_oriented_box> boxes;
    std::vector<uf_hit> hits;

    void add(uf_vec3 point, uf_vec3 direction, uint64_t object) {
        const uf_capsule capsule{point, {point.x, point.y + 1, point.z}, 0.4F};
        points.push_back(point);
        rays.push_back({point, direction, INFINITY});
        capsules.push_back(capsule);
        sweeps.push_back({capsule, direction, 10});
        moves.push_back({capsule, direction, UF_MOVE_GROUNDED});
        boxes.push_back({point, {0.5F, 1, 0.5F}, {0.1F, 0.2F, 0.3F, 1}});
        hits.push_back({object, 0, 1, point, {0, 1, 0}, 0, 0});
    }
};

// Hills with tilted props, and a mesh whose tree is as deep as can be: its triangles grow exponentially, or coincide.
class Level {
public:
    Level() {
        uf_world* made = nullptr;
        EXPECT_OK(uf_world_create(nullptr, &made));
        world_.reset(made);
        add_objects();
        add_inputs();
        add_queries();
#ifndef UF_NO_NAVIGATOR
        uf_navigator* navigator = nullptr;
        uint32_t agent = 0;
        EXPECT_OK(uf_navigator_create(made, nullptr, &navigator));
        navigator_.reset(navigator);
        EXPECT_OK(uf_navigator_add_agent(navigator, nullptr, &agent));
        add_navmesh_queries();
#endif
    }

    void bake() const {
#ifndef UF_NO_NAVIGATOR
        EXPECT_OK(uf_navigator_wait(navigator_.get(), nullptr, nullptr));
#endif
    }

    // Answers `count` elements from `first` into `out`.
    using Run = std::function<uf_status(size_t first, size_t count, const uf_query_options*, void* out)>;
    struct Query {
        const char* name;
        size_t answer_size;
        Run run;
    };
    std::vector<Query> queries;

    struct Outcome {
        std::vector<unsigned char> answers = std::vector<unsigned char>(4 * (BATCH + 1) * sizeof(uf_move_result));
        size_t succeeded = 0, refused = 0;
    };

    // One by one and as a batch, with and without a filter. The last element is invalid. It allocates nothing itself.
    static void exercise(const Query& query, Outcome& outcome) {
        uf_query_options picky;
        uf_query_options_init(&picky, sizeof picky);
        picky.cull_back_faces = true;
        picky.filter = [](uint64_t, uint32_t triangle, uint8_t, void*) { return triangle % 5 != 0; };
        unsigned char* out = outcome.answers.data();
        const auto run = [&](size_t first, size_t count, const uf_query_options* options) {
            ++(query.run(first, count, options, out) == UF_OK ? outcome.succeeded : outcome.refused);
            out += count * query.answer_size;
        };
        for (const uf_query_options* options : {static_cast<uf_query_options*>(nullptr), &picky}) {
            for (size_t index = 0; index <= BATCH; ++index) run(index, 1, options);
            run(0, options == nullptr ? BATCH : BATCH + 1, options);
        }
    }

    static void expect_answers_and_refusals(const Query& query, const Outcome& outcome) {
        EXPECT_GT(outcome.succeeded, BATCH / 2) << query.name;
        EXPECT_GT(outcome.refused, 0U) << query.name;
    }

private:
    float uniform(float low, float high) { return low + (high - low) * static_cast<float>(random_() >> 8U) * 0x1p-24F; }

    void add_objects() {
        std::vector<float> heights(size_t{41} * 41);
        std::generate(heights.begin(), heights.end(), [&] { return uniform(0, 0.3F); });
        uf_mesh* made = nullptr;
        EXPECT_OK(uf_mesh_create_heightfield(heights.data(), 41, 41, 0.7F, 0.7F, nullptr, &made));
        hills_.reset(made);
        const uf_transform identity = support::translation(0, 0, 0);
        EXPECT_OK(uf_world_add_object(world_.get(), 0, made, &identity, nullptr));

        support::Triangles deep;
        for (uint32_t index = 0; index < 600; ++index) {
            const float size = 1e-4F * std::pow(1.08F, static_cast<float>(std::min(index, 380U)));
            deep.positions.insert(deep.positions.end(), {0, -1, 0, 0, -1, size, size, -1, 0});
            deep.indices.insert(deep.indices.end(), {3 * index, 3 * index + 1, 3 * index + 2});
        }
        deep_ = support::make_mesh(deep);
        auto unbaked = defaults(uf_object_options_init);
        unbaked.usage = UF_USAGE_QUERIES_ONLY;
        EXPECT_OK(uf_world_add_object(world_.get(), 1, deep_.get(), &identity, &unbaked));

        const support::Mesh prop = support::make_mesh(support::box({0, 0, 0}, {0.6F, 1.5F, 0.6F}));
        for (uint64_t id = 2; id < 600; ++id) {
            const float tilt = id % 2 == 0 ? 0 : uniform(-1, 1);
            const uf_transform pose{{1, tilt, 0, uniform(0, 28), -tilt, 1, 0, 0, 0, 0, 1, uniform(0, 28)}};
            EXPECT_OK(uf_world_add_object(world_.get(), id, prop.get(), &pose, id < 20 ? nullptr : &unbaked));
        }
    }

    void add_inputs() {
        in_.add({2e-5F, 0.5F, 2e-5F}, {-0.0F, -1, 0}, 0);
        in_.add({2e-5F, -0.5F, 2e-5F}, {0, -1e-37F, 0}, 0);
        in_.add({7, 0.5F, 7}, {1e-25F, -1e-25F, 1e-25F}, 0);
        while (in_.points.size() < BATCH) {
            const uf_vec3 point{uniform(2, 26), uniform(0.2F, 2), uniform(2, 26)};
            in_.add(point, {uniform(-2, 2), uniform(-2, 0), uniform(-2, 2)}, in_.points.size());
        }
        in_.add({NAN, 0, 0}, {0, -1, 0}, 9999);
    }

    template <class Target, class In, class Out>
    void add(const char* name, uf_status (*call)(const Target*, const In*, size_t, const uf_query_options*, Out*),
             const Target* target, const std::vector<In>& inputs) {
        add<Out>(name, [=, &inputs](size_t first, size_t count, auto options, void* out) {
            return call(target, &inputs[first], count, options, static_cast<Out*>(out));
        });
    }

    // The answer is each list's length. Most batches overflow the buffer.
    template <class In, class Item>
    void add_list(const char* name,
                  uf_status (*call)(const uf_world*, const In*, size_t, const uf_query_options*, Item*, size_t,
                                    size_t*),
                  const std::vector<In>& inputs) {
        add<size_t>(name, [this, call, &inputs](size_t first, size_t count, auto options, void* out) {
            return call(world_.get(), &inputs[first], count, options, reinterpret_cast<Item*>(list_.data()), 400,
                        static_cast<size_t*>(out));
        });
    }

    template <class Out>
    void add(const char* name, const Run& run) {
        queries.push_back({name, sizeof(Out), run});
    }

    void add_queries() {
        for (const uf_mesh* mesh : {hills_.get(), deep_.get()}) {
            add("mesh raycast", uf_mesh_raycast, mesh, in_.rays);
            add("mesh occluded", uf_mesh_occluded, mesh, in_.rays);
            add<uf_hit>("mesh clamp", [this, mesh](size_t first, size_t count, auto options, void* out) {
                return uf_mesh_clamp(mesh, &in_.points[first], count, 1, 9, options, static_cast<uf_hit*>(out));
            });
        }
        const uf_world* world = world_.get();
        add("raycast", uf_world_raycast, world, in_.rays);
        add("occluded", uf_world_occluded, world, in_.rays);
        add("sweep", uf_world_sweep_capsule, world, in_.sweeps);
        add("overlap capsule", uf_world_overlap_capsule, world, in_.capsules);
        add("overlap box", uf_world_overlap_box, world, in_.boxes);
        add_list("all hits", uf_world_raycast_all, in_.rays);
        add_list("capsule's objects", uf_world_overlap_capsule_objects, in_.capsules);
        add_list("capsule's triangles", uf_world_overlap_capsule_triangles, in_.capsules);
        add_list("box's objects", uf_world_overlap_box_objects, in_.boxes);
        add_list("box's triangles", uf_world_overlap_box_triangles, in_.boxes);
        add<uf_hit>("clamp", [this, world](size_t first, size_t count, auto options, void* out) {
            return uf_world_clamp(world, &in_.points[first], count, 1, 9, options, static_cast<uf_hit*>(out));
        });
        add<uf_hit>("closest point", [this, world](size_t first, size_t count, auto options, void* out) {
            return uf_world_closest_point(world, &in_.points[first], count, 9, options, static_cast<uf_hit*>(out));
        });
        add<uint8_t>("hit areas", [this, world](size_t first, size_t count, auto, void* out) {
            return uf_world_get_hit_areas(world, &in_.hits[first], count, static_cast<uint8_t*>(out));
        });
        add<uf_ground>("place on ground", [this, world](size_t first, size_t count, auto options, void* out) {
            auto* grounds = static_cast<uf_ground*>(out);
            return uf_world_place_on_ground(world, &in_.points[first], count, nullptr, options, grounds);
        });
        add<uf_move_result>("move", [this, world](size_t first, size_t count, auto options, void* out) {
            auto* results = static_cast<uf_move_result*>(out);
            return uf_world_move_capsule(world, &in_.moves[first], count, nullptr, options, results);
        });
    }

#ifndef UF_NO_NAVIGATOR
    // These take no batch. Under the filter's options they ask for an agent that does not exist, every other time.
    void add_navmesh_query(const char* name, const std::function<uf_status(uint32_t, uf_vec3, uf_vec3*)>& ask) {
        add<uf_vec3>(name, [this, ask](size_t first, size_t, auto options, void* out) {
            return ask(options == nullptr ? 0 : first % 2, in_.points[first], static_cast<uf_vec3*>(out));
        });
    }

    void add_navmesh_queries() {
        const uf_navigator* navigator = navigator_.get();
        const uf_vec3 goal{26, 0, 26};
        add_navmesh_query("path", [=](uint32_t agent, uf_vec3 start, uf_vec3* out) {
            uf_vec3 points[4]{};
            size_t count = 0;
            bool complete = false;
            const auto status =
                uf_navigator_find_path(navigator, agent, start, goal, nullptr, points, 4, &count, &complete);
            *out = points[1];
            return status;
        });
        add_navmesh_query("path corners", [=](uint32_t agent, uf_vec3 start, uf_vec3* out) {
            uf_path_corner corners[32]{};
            size_t count = 0;
            bool complete = false;
            const auto status =
                uf_navigator_find_path_corners(navigator, agent, start, goal, nullptr, corners, 32, &count, &complete);
            *out = corners[1].position;
            return status;
        });
        add_navmesh_query("nearest point", [=](uint32_t agent, uf_vec3 position, uf_vec3* out) {
            return uf_navigator_nearest_point(navigator, agent, position, nullptr, out, nullptr);
        });
        add_navmesh_query("navmesh raycast", [=](uint32_t agent, uf_vec3 start, uf_vec3* out) {
            uf_navmesh_hit hit{};
            const auto status = uf_navigator_raycast(navigator, agent, start, goal, nullptr, &hit);
            *out = hit.position;
            return status;
        });
        add_navmesh_query("random point", [=](uint32_t agent, uf_vec3 centre, uf_vec3* out) {
            return uf_navigator_random_point(navigator, agent, centre, 12, 7, nullptr, out);
        });
    }

    support::Owned<uf_navigator, uf_navigator_destroy> navigator_;
#endif
    std::mt19937 random_{1};
    support::Mesh hills_, deep_;
    support::Owned<uf_world, uf_world_destroy> world_;
    Inputs in_;
    std::vector<uf_hit> list_ = std::vector<uf_hit>(400);
};

TEST(HostConditions, QueriesAllocateNothingOnAFreshThreadOrWhenTheyFail) {
    static std::atomic<size_t> allocations{0};
    auto counting = defaults(uf_allocator_options_init);
    counting.allocate = [](size_t size, size_t alignment, void*) {
        ++allocations;
        return operator new(size, std::align_val_t{alignment});
    };
    counting.deallocate = [](void* block, size_t, size_t alignment, void*) {
        operator delete(block, std::align_val_t{alignment});
    };
    ASSERT_OK(uf_set_allocator(&counting));
    {
        const Level level;
        level.bake();
        EXPECT_GT(allocations.exchange(0), 0U);
        for (const Level::Query& query : level.queries) {
            // A navigator's search memory grows with use, and then serves any thread.
            const std::string name = query.name;
            if (name == "path" || name == "random point") {
                Level::Outcome first;
                Level::exercise(query, first);
                allocations = 0;
            }
            Level::Outcome outcome;
            std::thread([&] { Level::exercise(query, outcome); }).join();
            EXPECT_EQ(allocations.exchange(0), 0U) << query.name;
            Level::expect_answers_and_refusals(query, outcome);
        }
    }
    EXPECT_OK(uf_set_allocator(nullptr));
}

// Flushes denormal results and inputs to zero on this thread. Gives false on a processor that we cannot ask.
bool flush_denormals() {
#if defined(__SSE2__) || defined(_M_X64)
    _mm_setcsr(_mm_getcsr() | 0x8040U);
    return true;
#elif defined(__aarch64__)
    uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    asm volatile("msr fpcr, %0" : : "r"(control | uint64_t{1} << 24U));
    return true;
#else
    return false;
#endif
}

bool denormals_are_flushed() {
    volatile float smallest_normal = 0x1p-126F;
    volatile float half = smallest_normal / 2;
    return half == 0;
}

TEST(HostConditions, FlushToZeroChangesNoAnswer) {
    const Level plain;
    plain.bake();
    std::vector<Level::Outcome> expected(plain.queries.size());
    for (size_t index = 0; index < expected.size(); ++index) Level::exercise(plain.queries[index], expected[index]);
    EXPECT_FALSE(denormals_are_flushed());

    std::thread([&] {
        if (!flush_denormals()) GTEST_SKIP();
        const Level built_flushing;
        built_flushing.bake();
        for (const Level* level : {&plain, &built_flushing}) {
            for (size_t index = 0; index < expected.size(); ++index) {
                Level::Outcome outcome;
                Level::exercise(level->queries[index], outcome);
                EXPECT_EQ(outcome.succeeded, expected[index].succeeded) << level->queries[index].name;
                EXPECT_TRUE(outcome.answers == expected[index].answers) << level->queries[index].name;
            }
        }
        EXPECT_TRUE(denormals_are_flushed()) << "the library changed the thread's mode";
    }).join();
}

#ifdef __linux__
constexpr size_t KIB = 1024;

// Runs `work` on a thread whose stack was painted, and gives how many bytes of the paint it wore off.
size_t stack_used_by(const std::function<void()>& work) {
    constexpr unsigned char PAINT = 0xa7;
    struct Job {
        const std::function<void()>& work;
        std::vector<unsigned char> stack;
        size_t used;
    } job{work, std::vector<unsigned char>(1024 * KIB, PAINT), 0};
    const auto run = [](void* argument) __attribute__((no_sanitize_address)) -> void* {
        Job& job = *static_cast<Job*>(argument);
        job.work();
        const volatile unsigned char* deepest = job.stack.data();
        while (*deepest == PAINT) ++deepest;
        job.used = static_cast<size_t>(static_cast<unsigned char*>(__builtin_frame_address(0)) - deepest);
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_t thread{};
    EXPECT_EQ(pthread_attr_init(&attributes), 0);
    EXPECT_EQ(pthread_attr_setstack(&attributes, job.stack.data(), job.stack.size()), 0);
    EXPECT_EQ(pthread_create(&thread, &attributes, run, &job), 0);
    EXPECT_EQ(pthread_join(thread, nullptr), 0);
    pthread_attr_destroy(&attributes);
    return job.used;
}

// What is left of a 64 KiB stack once the system and the host's job have had their share.
constexpr size_t STACK_ALLOWANCE = 48 * KIB;

TEST(HostConditions, QueriesAndBakesFitASmallStack) {
    const auto check = [](const char* name, const std::function<void()>& work) {
        const size_t used = stack_used_by(work);
        std::printf("%-20s %6zu bytes of stack\n", name, used);
        EXPECT_GT(used, 0U) << name;
        EXPECT_LE(used, STACK_ALLOWANCE) << name;
    };
    std::unique_ptr<Level> level;
    check("build", [&] { level = std::make_unique<Level>(); });
    check("bake", [&] { level->bake(); });
    for (const Level::Query& query : level->queries) {
        Level::Outcome outcome;
        check(query.name, [&] { Level::exercise(query, outcome); });
        Level::expect_answers_and_refusals(query, outcome);
    }
}
#endif

}  // namespace
