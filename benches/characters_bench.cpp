// A mob's step, and posing then shooting hitboxes, beside Jolt. Prints Markdown tables.
//
//   characters_bench
#include <array>
#include <underfoot.hpp>
#include <valarray>

#include "figures.hpp"
#include "stage.hpp"

#ifdef HAVE_JOLT
namespace {

using bench::check;
using bench::Hitbox;
using bench::operator+;
using bench::operator-;
using bench::operator*;
using Moves = std::vector<uf_capsule_move>;

constexpr int ROUNDS = 7;
constexpr float TURN = 6.2831853F;

const bench::Level& floor_level() {
    static const bench::Level floor{"floor", {-50, 0, -50, -50, 0, 50, 50, 0, 50, 50, 0, -50}, {0, 1, 2, 0, 2, 3}};
    return floor;
}

float dot(uf_vec3 a, uf_vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}
float length(uf_vec3 vector) {
    return std::sqrt(dot(vector, vector));
}

// The floor, and round objects whose ids count from 0.
struct Arena {
    Arena() {
        uf::Mesh floor;
        check(floor.create(floor_level().positions.data(), 4, 0, floor_level().indices));
        check(world.create());
        check(world.add_object(UINT64_MAX, floor, uf::translation(0, 0, 0)));
    }

    void add(const uf::Mesh& mesh, const uf_transform& pose) {
        auto options = uf::defaults<uf_object_options>();
        options.usage = UF_USAGE_QUERIES_ONLY;
        check(world.add_object(ids.emplace_back(ids.size()), mesh, pose, &options));
    }

    uf::World world;
    std::vector<uint64_t> ids;
};

struct MobResult {
    std::vector<double> seconds;
    float deepest_overlap = 0;
    float radius = 0;
};

constexpr size_t MOB = 60;
constexpr int MOB_FRAMES = 240;

Moves mob_at_start() {
    bench::Random random(1);
    Moves moves;
    for (int index = 0; index < int{MOB}; ++index) {
        const std::div_t place = std::div(index, 8);
        const float x = 1.2F * static_cast<float>(place.rem) - 4.2F + random.uniform(-0.2F, 0.2F);
        const float z = 1.2F * static_cast<float>(place.quot) - 4.2F + random.uniform(-0.2F, 0.2F);
        moves.push_back({{{x, 0.31F, z}, {x, 1.51F, z}, 0.3F}, {}, 0});
    }
    return moves;
}

// Everyone pushes to the origin at 3 m/s. They are packed after about a second.
void run_mob(const std::function<void(Moves&)>& step, MobResult& result) {
    Moves moves = mob_at_start();
    double seconds = 0;
    for (int frame = 0; frame < MOB_FRAMES; ++frame) {
        for (uf_capsule_move& move : moves) {
            const uf_vec3 out{move.capsule.a.x, 0, move.capsule.a.z};
            move.displacement = out * (-0.05F / std::max(length(out), 0.05F)) - uf_vec3{0, 0.003F, 0};
        }
        seconds += bench::seconds([&] { step(moves); });
    }
    result.seconds.push_back(seconds);
    for (size_t index = 0; index < MOB; ++index) {
        const uf_vec3 at = moves[index].capsule.a;
        result.radius = std::max(result.radius, std::hypot(at.x, at.z));
        for (size_t other = 0; other < index; ++other) {
            const uf_vec3 apart = at - moves[other].capsule.a;
            result.deepest_overlap = std::max(result.deepest_overlap, 0.6F - std::hypot(apart.x, apart.z));
        }
    }
}

void run_our_mob(MobResult& result) {
    Arena arena;
    uf::Mesh body;
    check(body.create_round_capsule(0.3F, 0.6F));
    for (const uf_capsule_move& move : mob_at_start())
        arena.add(body, uf::translation(move.capsule.a.x, 0.91F, move.capsule.a.z));
    std::vector<uf_character> characters(MOB);
    std::vector<uf_character_result> results(MOB);
    const auto step = [&](Moves& moves) {
        for (size_t index = 0; index < MOB; ++index) characters[index] = {moves[index], {}, 0, index, true, {}};
        check(arena.world.move_characters(characters, results));
        for (size_t index = 0; index < MOB; ++index) {
            const uf_move_result& moved = results[index].movement;
            const auto [a, b, radius] = moves[index].capsule;
            moves[index] = {{a + moved.displacement, b + moved.displacement, radius}, {}, moved.flags};
        }
    };
    run_mob(step, result);
}

void compare_mobs(const bench::Jolt& floor) {
    const std::array names{"Underfoot", "Jolt, characters against characters", "Jolt, inner bodies"};
    std::array<MobResult, 3> results;
    for (int round = 0; round < ROUNDS; ++round) {
        run_our_mob(results[0]);
        for (const size_t way : {1, 2}) {
            bench::JoltMob mob(floor, mob_at_start(), way == 2);
            run_mob([&](Moves& moves) { mob.step(moves); }, results[way]);
        }
    }
    std::printf(
        "| A mob of %zu | Nanoseconds a step | Ratio | Deepest overlap at the end, mm | Radius of the mob, m "
        "|\n|---|---|---|---|---|\n",
        MOB);
    for (size_t way = 0; way < results.size(); ++way) {
        const double seconds = bench::median(results[way].seconds);
        std::printf("| %s | %.0f | %.2f | %.0f | %.2f |\n", names[way], 1e9 * seconds / (MOB * MOB_FRAMES),
                    seconds / bench::median(results[0].seconds), 1e3 * results[way].deepest_overlap,
                    results[way].radius);
    }
    const auto a_step = [&](size_t way) { return bench::median(results[way].seconds) / (MOB * MOB_FRAMES); };
    bench::report({"A step in a mob of 60", a_step(0), "Jolt", std::min(a_step(1), a_step(2))});
}

constexpr size_t FIGHTERS = 100;
constexpr size_t PARTS = 16;
constexpr int FIGHT_FRAMES = 120;

// A part of a body, which swings forwards and back round a point above its middle.
struct Part {
    float radius, half_height, sideways, pivot_height, under_pivot, swing;
};

Part part_of_body(size_t index) {
    // The head, the chest, the belly and the hips, and then each side's arm, forearm, hand, thigh, shin and foot.
    constexpr Part trunk[] = {{0.12F, 0, 0, 1.68F, 0, 0},
                              {0.18F, 0.05F, 0, 1.38F, 0, 0.1F},
                              {0.16F, 0.04F, 0, 1.15F, 0, 0.1F},
                              {0.17F, 0.02F, 0, 0.98F, 0, 0.1F}};
    constexpr Part side[] = {{0.06F, 0.12F, 0.25F, 1.5F, 0.15F, -0.7F}, {0.05F, 0.11F, 0.27F, 1.5F, 0.43F, -0.8F},
                             {0.05F, 0.03F, 0.28F, 1.5F, 0.65F, -0.8F}, {0.08F, 0.16F, 0.1F, 0.95F, 0.22F, 0.6F},
                             {0.06F, 0.16F, 0.1F, 0.95F, 0.62F, 0.6F},  {0.05F, 0.04F, 0.1F, 0.95F, 0.85F, 0.6F}};
    if (index < 4) return trunk[index];
    Part part = side[(index - 4) / 2];
    const float sign = index % 2 == 0 ? 1 : -1;
    part.sideways *= sign;
    part.swing *= sign;
    return part;
}

// The fighters run at 4 m/s, on circles that cross all over a field 80 m wide.
std::vector<Hitbox> hitboxes_at(int frame) {
    bench::Random random(2);
    std::vector<Hitbox> hitboxes;
    const float time = static_cast<float>(frame) / 60;
    for (size_t fighter = 0; fighter < FIGHTERS; ++fighter) {
        const uf_vec3 middle{random.uniform(-25, 25), 0, random.uniform(-25, 25)};
        const float range = random.uniform(5, 15);
        const float yaw = random.uniform(0, TURN) + 4 * time / range;
        const float stride = std::sin(random.uniform(0, TURN) + 1.4F * TURN * time);
        const uf_vec3 right{std::cos(yaw), 0, -std::sin(yaw)};
        const uf_vec3 ahead{std::sin(yaw), 0, std::cos(yaw)};
        for (size_t index = 0; index < PARTS; ++index) {
            const Part part = part_of_body(index);
            const float pitch = part.swing * stride;
            const uf_vec3 up = uf_vec3{0, std::cos(pitch), 0} + ahead * std::sin(pitch);
            const uf_vec3 center =
                middle + right * (range + part.sideways) + uf_vec3{0, part.pivot_height, 0} - up * part.under_pivot;
            const auto [sy, cy, sp, cp] =
                std::array{std::sin(yaw / 2), std::cos(yaw / 2), std::sin(pitch / 2), std::cos(pitch / 2)};
            hitboxes.push_back({part.radius, part.half_height, center, {cy * sp, sy * cp, -sy * sp, cy * cp}});
        }
    }
    return hitboxes;
}

uf_transform transform_of(const Hitbox& hitbox) {
    const auto [x, y, z, w] = hitbox.rotation;
    return {{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), hitbox.center.x,  //
             2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), hitbox.center.y,  //
             2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), hitbox.center.z}};
}

// Each fighter fires from over its head at a part of another, and may miss by 20 cm.
std::vector<uf_ray> shots_at(const std::vector<Hitbox>& hitboxes, bench::Random& random) {
    std::vector<uf_ray> shots;
    for (size_t fighter = 0; fighter < FIGHTERS; ++fighter) {
        const uf_vec3 muzzle = hitboxes[fighter * PARTS].center + uf_vec3{0, 0.4F, 0};
        const uf_vec3 way = hitboxes[random.below(hitboxes.size())].center + random.direction() * 0.2F - muzzle;
        shots.push_back({muzzle, way * (1 / length(way)), 100});
    }
    return shots;
}

// Steps along a shot by the gap to one hitbox, in double precision, until it touches or has passed.
double march(const uf_ray& shot, const Hitbox& hitbox) {
    using Vector = std::valarray<double>;
    const auto wide = [](uf_vec3 vector) { return Vector{vector.x, vector.y, vector.z}; };
    const uf_transform pose = transform_of(hitbox);
    const Vector axis{pose.m[1], pose.m[5], pose.m[9]};
    const Vector way = wide(shot.direction);
    Vector point = wide(shot.origin) - wide(hitbox.center);
    for (double gone = 0; gone < shot.max_distance;) {
        const Vector out =
            point - axis * std::clamp<double>((point * axis).sum(), -hitbox.half_height, hitbox.half_height);
        const double gap = std::sqrt((out * out).sum()) - hitbox.radius;
        if (gap < 1e-7) return gone;
        if ((out * way).sum() > 0) break;
        point += way * gap;
        gone += gap;
    }
    return INFINITY;
}

float brute_force(const uf_ray& shot, const std::vector<Hitbox>& hitboxes) {
    const float to_floor = -shot.origin.y / shot.direction.y;
    const uf_vec3 landing = shot.origin + shot.direction * to_floor;
    const bool lands =
        to_floor > 0 && to_floor <= shot.max_distance && std::max(std::abs(landing.x), std::abs(landing.z)) <= 50;
    double nearest = lands ? to_floor : INFINITY;
    for (const Hitbox& hitbox : hitboxes) {
        const uf_vec3 to = hitbox.center - shot.origin;
        const uf_vec3 aside = to - shot.direction * dot(to, shot.direction);
        if (dot(aside, aside) < 0.1F) nearest = std::min(nearest, march(shot, hitbox));
    }
    return static_cast<float>(nearest);
}

struct Frame {
    std::vector<Hitbox> hitboxes;
    std::vector<uf_ray> shots;
};

struct Contender {
    const char* name;
    std::function<void(const std::vector<Hitbox>&, int frame)> pose;
    std::function<void(const std::vector<uf_ray>&, std::vector<float>&)> shoot;
    std::vector<double> posing{}, shooting{}, both{};
    std::vector<float> answers{};

    void run(const std::vector<Frame>& frames) {
        std::vector<float> distances(FIGHTERS);
        posing.push_back(0);
        shooting.push_back(0);
        for (int frame = 0; frame < FIGHT_FRAMES; ++frame) {
            // An engine has just worked its poses out, so they are in the cache.
            // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): the copy puts them there
            const Frame now = frames[static_cast<size_t>(frame)];
            posing.back() += bench::seconds([&] { pose(now.hitboxes, frame); });
            shooting.back() += bench::seconds([&] { shoot(now.shots, distances); });
            answers.insert(answers.end(), distances.begin(), distances.end());
        }
        both.push_back(posing.back() + shooting.back());
    }
};

void print_fight(const std::vector<Contender>& contenders, const std::vector<float>& right) {
    const Contender& ours = contenders[0];
    std::printf(
        "\n| %zu hitboxes and %zu shots, microseconds a frame | Posing | Shooting | Both | Ratio | Shots over 1 cm off "
        "|\n|---|---|---|---|---|---|\n",
        FIGHTERS * PARTS, FIGHTERS);
    for (const Contender& one : contenders) {
        size_t differing = 0;
        for (size_t index = 0; index < ours.answers.size(); ++index)
            differing += std::abs(one.answers[index] - right[index]) > 0.01F ? 1 : 0;
        const auto a_frame = [](const std::vector<double>& seconds) {
            return 1e6 * bench::median(seconds) / FIGHT_FRAMES;
        };
        std::printf("| %s | %.0f | %.0f | %.0f | %.2f | %zu of %zu |\n", one.name, a_frame(one.posing),
                    a_frame(one.shooting), a_frame(one.both), a_frame(one.both) / a_frame(ours.both), differing,
                    ours.answers.size());
    }
    double quickest = INFINITY;
    double quickest_posing = INFINITY;
    for (size_t way = 2; way < contenders.size(); ++way) {
        quickest = std::min(quickest, bench::median(contenders[way].both));
        quickest_posing = std::min(quickest_posing, bench::median(contenders[way].posing));
    }
    constexpr size_t poses = FIGHT_FRAMES * FIGHTERS * PARTS;
    bench::report({"Posing a hitbox through an edit batch", bench::median(contenders[1].posing) / poses, "Jolt", quickest_posing / poses});
    bench::report({"Posing 1,600 hitboxes, then 100 shots", bench::median(ours.both) / FIGHT_FRAMES, "Jolt", quickest / FIGHT_FRAMES});
}

void compare_fights(const bench::Jolt& floor) {
    const std::vector<Hitbox> start = hitboxes_at(0);
    std::array<Arena, 2> arenas;
    std::array<uf::Mesh, PARTS> meshes;
    for (size_t index = 0; index < PARTS; ++index)
        check(meshes[index].create_round_capsule(start[index].radius, start[index].half_height));
    for (Arena& arena : arenas) {
        for (size_t index = 0; index < start.size(); ++index) arena.add(meshes[index % PARTS], transform_of(start[index]));
    }
    std::vector<uf_transform> poses(start.size());
    std::vector<uf_hit> hits(FIGHTERS);
    const auto pose = [&](const std::vector<Hitbox>& hitboxes, int /*frame*/) {
        std::transform(hitboxes.begin(), hitboxes.end(), poses.begin(), transform_of);
        check(arenas[0].world.update_objects(arenas[0].ids, poses));
    };
    uf::EditBatch batch;
    check(batch.create());
    const auto pose_by_batch = [&](const std::vector<Hitbox>& hitboxes, int /*frame*/) {
        check(batch.clear());
        for (size_t index = 0; index < hitboxes.size(); ++index) check(batch.update_object(index, transform_of(hitboxes[index])));
        check(uf_world_apply_edits(arenas[1].world.get(), batch.get()));
    };
    const auto shoot_in = [&](const Arena& arena) {
        return [&hits, &arena](const std::vector<uf_ray>& shots, std::vector<float>& answers) {
            check(arena.world.raycast(shots, hits));
            std::transform(hits.begin(), hits.end(), answers.begin(), [](const uf_hit& hit) { return hit.distance; });
        };
    };
    std::vector<Contender> contenders{{"Underfoot", pose, shoot_in(arenas[0])},
                                      {"Underfoot, through an edit batch", pose_by_batch, shoot_in(arenas[1])}};
    for (const auto& way : {std::pair{"Jolt, rebuilt every frame", 1},
                            {"Jolt, rebuilt every 8 frames", 8},
                            {"Jolt, rebuilt every 30 frames", 30}}) {
        const auto jolt = std::make_shared<bench::JoltHitboxes>(floor, start);
        contenders.push_back(
            {way.first, [jolt, way](const auto& hitboxes, int frame) { jolt->pose(hitboxes, frame % way.second == 0); },
             [jolt](const auto& shots, auto& answers) { jolt->raycast(shots, answers); }});
    }

    bench::Random random(3);
    std::vector<float> right;
    std::vector<Frame> frames(FIGHT_FRAMES);
    for (int round = 0, time = 0; round < ROUNDS; ++round) {
        for (Frame& frame : frames) {
            frame.hitboxes = hitboxes_at(++time);
            frame.shots = shots_at(frame.hitboxes, random);
            for (const uf_ray& shot : frame.shots) right.push_back(brute_force(shot, frame.hitboxes));
        }
        for (Contender& contender : contenders) contender.run(frames);
    }
    print_fight(contenders, right);
}

}  // namespace

int main() {
    const bench::Jolt floor(floor_level(), 1);
    std::printf("A ratio is that row's time over ours.\n\n");
    compare_mobs(floor);
    compare_fights(floor);
}
#else
int main() {
    std::printf("This benchmark needs Jolt.\n");
}
#endif
