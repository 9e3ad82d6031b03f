// A small host: 1,000 characters walk a level while a crate slides, a door shuts and a fan spins. Start reading here.
#include <algorithm>
#include <string>

#include "evidence.hpp"
#include "ferry.hpp"
#include "picture.hpp"

namespace {

constexpr size_t character_count = 1000;

struct Arguments {
    const char* level = nullptr;
    const char* picture = "sample_host.png";
};

Arguments parse(int count, char** words) {
    const std::string picture = "--picture=";
    Arguments arguments;
    for (char** word = words + 1; word < words + count; ++word) {
        if (std::string(*word).rfind(picture, 0) == 0) {
            arguments.picture = *word + picture.size();
        } else if (**word != '-' && arguments.level == nullptr) {
            arguments.level = *word;
        } else {
            const bool asked = std::string(*word) == "--help";
            std::fputs("Usage: sample_host [LEVEL.obj] [--picture=FILE.png]\nThe level is Y-up.\n",
                       asked ? stdout : stderr);
            std::exit(asked ? EXIT_SUCCESS : 2);
        }
    }
    return arguments;
}

// One part of a frame, and what it took in each.
struct Cost {
    const char* name;
    std::vector<double> times;

    template <class Work>
    void time(Work work) {
        times.push_back(microseconds(work));
    }

    void print() {
        double sum = 0;
        for (const double time : times) sum += time;
        std::sort(times.begin(), times.end());
        std::printf("  %-28s %9.1f %9.1f %9.1f\n", name, times[times.size() / 2], sum / double(times.size()),
                    times.back());
    }
};

// Prints a frame's changed tiles if one of them is new, and remembers them.
void note_changes(int frame, const std::vector<uf_tile>& changed, std::vector<uf_tile>& rebuilt) {
    const size_t known = rebuilt.size();
    for (const uf_tile tile : changed) {
        if (std::count(rebuilt.begin(), rebuilt.end(), tile) == 0) rebuilt.push_back(tile);
    }
    if (rebuilt.size() == known && frame != door_shuts) return;
    std::printf("  frame %3d, %s:", frame, frame == door_shuts ? "the door shuts" : "the crate slides");
    for (const uf_tile tile : changed) std::printf(" (%d, %d)", tile.x, tile.y);
    std::printf(changed.empty() ? " none\n" : "\n");
}

}  // namespace

int main(int count, char** words) {
    const Arguments arguments = parse(count, words);
    const bool in_village = arguments.level == nullptr;
    check(uf_check_version(UF_VERSION));
    check(uf_set_log_callback([](uint32_t, const char* text, void*) { std::fprintf(stderr, "%s\n", text); }, nullptr));

    Level level(in_village ? VILLAGE_OBJ : arguments.level);
    level.bake();
    const Stage stage = in_village ? village_stage() : improvise_stage(level);
    Crowd crowd(level, stage.walk_start, character_count);
    add_props(level, stage);
    level.rebake();

    Evidence evidence(level, stage, crowd);
    Cost edits{"moving the props", {}}, bakes{"rebaking tiles", {}}, targets{"giving targets", {}},
        steps{"updating the crowd", {}};
    std::vector<uf_tile> changed, rebuilt;
    std::printf("\nTiles whose navmesh changed, in each frame that reached a new one:\n");
    for (int frame = 0; frame < frame_count; ++frame) {
        edits.time([&] { move_props(level, stage, frame); });
        bakes.time([&] { changed = level.rebake(); });
        targets.time([&] { crowd.give_targets(); });
        steps.time([&] { crowd.update(1.0F / frames_a_second); });

        note_changes(frame, changed, rebuilt);
        evidence.watch(frame);
    }

    std::printf("\n%zu characters, %d frames, %zu paths, on one thread:\n", character_count, frame_count,
                static_cast<size_t>(crowd.stats().plans));
    std::printf("  %-28s %9s %9s %9s\n", "microseconds a frame", "median", "mean", "worst");
    for (Cost* cost : {&edits, &bakes, &targets, &steps}) cost->print();

    std::printf(in_village ? "\nChecks:\n" : "\nChecks, which may fail here since the props were placed by guess:\n");
    const bool all_hold = evidence.report();
    const bool has_ferried = run_ferry();
    write_picture(arguments.picture, level, stage, crowd, rebuilt);
    std::printf("\nWrote %s\n", arguments.picture);
    return has_ferried && (all_hold || !in_village) ? EXIT_SUCCESS : EXIT_FAILURE;
}
