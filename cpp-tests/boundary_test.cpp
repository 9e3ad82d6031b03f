// Every export, with each argument spoilt in turn.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <functional>
#include <set>

#include "boundary_calls.hpp"

namespace {

using namespace probe;

using Spoil = std::function<void(Arguments&, size_t index)>;

// Makes one spoilt call on a new stage. A refused call must explain itself and change nothing, so that the valid call
// still works after it. No call may leak.
uf_status attempt(const Entry& entry, size_t index, const Spoil& spoil, const std::string& in_message = "") {
    uf_status status = UF_OK;
    {
        Stage stage;
        const Call valid = entry.prepare(stage);
        Call spoilt = valid;
        spoil(spoilt.arguments, index);
        uf_check_version(0);
        const std::string earlier = uf_last_error();
        status = spoilt();
        if (status != UF_OK) {
            EXPECT_NE(uf_last_error(), earlier);
            EXPECT_FAILS(status, status, in_message);
            EXPECT_OK(valid());
        }
    }
    uf_memory_stats memory{};
    EXPECT_OK(uf_get_memory_stats(&memory, sizeof memory));
    EXPECT_EQ(memory.bytes, 0U);
    return status;
}

void for_each_argument(std::initializer_list<Role> roles,
                       const std::function<void(const Entry&, size_t index, const Argument&)>& check) {
    size_t checked = 0;
    for (const Entry& entry : ENTRIES) {
        const Arguments arguments = [&] {
            Stage stage;
            return entry.prepare(stage).arguments;
        }();
        for (size_t index = 0; index < arguments.size(); ++index) {
            if (std::find(roles.begin(), roles.end(), arguments[index].role) == roles.end()) continue;
            SCOPED_TRACE(std::string(entry.name) + ", argument " + std::to_string(index + 1));
            check(entry, index, arguments[index]);
            ++checked;
        }
    }
    EXPECT_GT(checked, 0U);
}

template <class T>
Spoil set_to(T value) {
    return [value](Arguments& arguments, size_t index) { arguments[index].set(value); };
}

// The names before an opening bracket, on the header's lines that start a declaration.
std::set<std::string> declared_functions() {
    std::set<std::string> names;
    std::ifstream header(UNDERFOOT_SOURCE_DIR "/include/underfoot.h");
    for (std::string line; std::getline(header, line);) {
        const size_t bracket = line.find('(');
        if (bracket == std::string::npos || line[0] < 'a' || line[0] > 'z' || line.rfind("typedef", 0) == 0) continue;
        const size_t start = line.find_last_of(" *", bracket) + 1;
        names.insert(line.substr(start, bracket - start));
    }
    return names;
}

TEST(Boundary, CoversEveryExport) {
    // These give no status, and are in the next test.
    std::set<std::string> covered{"uf_last_error",        "uf_library_version",    "uf_mesh_release",
                                  "uf_world_destroy",     "uf_edit_batch_destroy", "uf_tile_mesh_release",
                                  "uf_navigator_destroy", "uf_crowd_destroy",      "uf_distance_field_destroy"};
    for (const Entry& entry : ENTRIES) covered.insert(entry.name);
    const std::set<std::string> declared = declared_functions();
    for (const std::string& name : covered) EXPECT_EQ(declared.count(name), 1U) << name;
    for (const std::string& name : declared) {
#if defined(UF_NO_NAVIGATOR) || defined(__EMSCRIPTEN__)
        if (name == "uf_tile_store_merge") continue;
#endif
#ifdef UF_NO_NAVIGATOR
        const auto starts = [&](const char* prefix) { return name.rfind(prefix, 0) == 0; };
        if (starts("uf_navigator_") || starts("uf_agent_") || starts("uf_link_") || starts("uf_path_")) continue;
        if (starts("uf_crowd_") || starts("uf_walker_") || starts("uf_distance_field_")) continue;
#endif
        EXPECT_EQ(covered.count(name), 1U) << name << " needs a line in boundary_calls.hpp";
    }
}

TEST(Boundary, DestroyingNullDoesNothing) {
    EXPECT_NE(uf_check_version(uf_library_version() + 1000000), UF_OK);
    const std::string earlier = uf_last_error();
    uf_mesh_release(nullptr);
    uf_world_destroy(nullptr);
    uf_edit_batch_destroy(nullptr);
    uf_tile_mesh_release(nullptr);
#ifndef UF_NO_NAVIGATOR
    uf_navigator_destroy(nullptr);
    uf_distance_field_destroy(nullptr);
    uf_crowd_destroy(nullptr);
#endif
    EXPECT_EQ(uf_last_error(), earlier);
}

TEST(Boundary, TheUnspoiltCallsSucceed) {
    for (const Entry& entry : ENTRIES) EXPECT_OK(attempt(entry, 0, [](Arguments&, size_t) {})) << entry.name;
}

TEST(Boundary, NullIsRefusedUnlessItHasAMeaning) {
    for_each_argument({Role::Required, Role::Array, Role::Sized}, [](const Entry& entry, size_t index, const auto&) {
        EXPECT_EQ(attempt(entry, index, set_to<void*>(nullptr), " is NULL"), INVALID);
    });
    for_each_argument({Role::Nullable, Role::Options}, [](const Entry& entry, size_t index, const Argument& argument) {
        EXPECT_EQ(attempt(entry, index, set_to<void*>(nullptr)), argument.status);
    });
}

TEST(Boundary, ZeroCountsNeedNoArrays) {
    const Entry* previous = nullptr;
    for_each_argument({Role::Count}, [&](const Entry& entry, size_t index, const Argument& count) {
        EXPECT_EQ(attempt(entry, index, set_to<size_t>(0)), count.status);
        if (std::exchange(previous, &entry) == &entry) return;
        const Spoil empty_all = [](Arguments& arguments, size_t /*index*/) {
            for (Argument& argument : arguments) {
                if (argument.role == Role::Count || argument.role == Role::Array) argument.bytes = {};
            }
        };
        EXPECT_EQ(attempt(entry, index, empty_all), count.status);
    });
}

TEST(Boundary, CountsThatOverflowArePastTheLimit) {
    for_each_argument({Role::Count}, [](const Entry& entry, size_t index, const auto&) {
        // Times any even size, the last two wrap round to nothing and to one element.
        for (const size_t count : {SIZE_MAX, SIZE_MAX / 2 + 1, SIZE_MAX / 2 + 2}) {
            EXPECT_EQ(attempt(entry, index, set_to(count)), UF_ERROR_LIMIT) << count;
        }
    });
}

TEST(Boundary, NumbersThatMeanNothingAreRefused) {
    for_each_argument({Role::Number}, [](const Entry& entry, size_t index, const auto&) {
        EXPECT_EQ(attempt(entry, index, set_to<float>(NAN)), INVALID);
        EXPECT_EQ(attempt(entry, index, set_to<float>(-INFINITY)), INVALID);
    });
    for_each_argument({Role::Choice}, [](const Entry& entry, size_t index, const Argument& choice) {
        EXPECT_EQ(attempt(entry, index, set_to(UINT64_MAX)), choice.status);
    });
}

TEST(Boundary, UnknownEnumValuesAreRefusedByName) {
    for (const uint32_t unknown : {4U, 256U, UINT32_MAX}) {
        Stage s;
        uf_mesh_options* mesh = OPTIONS(mesh);
        uf_world_options* world = OPTIONS(world);
        uf_object_options* object = OPTIONS(object);
        mesh->up_axis = world->up_axis = object->usage = unknown;
        const uf_obj_area area{"floor", unknown, 1};
        EXPECT_FAILS(uf_mesh_create_plane(1, 1, mesh, &s.new_mesh), INVALID, "up_axis");
        EXPECT_FAILS(uf_world_create(world, &s.new_world), INVALID, "up_axis");
        EXPECT_FAILS(uf_world_add_object(s.world(), UNUSED_ID, s.mesh(), &s.pose, object), INVALID, "usage");
        EXPECT_FAILS(uf_edit_batch_add_object(s.batch(), UNUSED_ID, s.mesh(), &s.pose, object), INVALID, "usage");
        EXPECT_FAILS(uf_mesh_load_obj_with_areas(OBJ_PATH, &area, 1, nullptr, &s.new_mesh), INVALID, "kind");
#ifndef UF_NO_NAVIGATOR
        uf_navigator_options* partition = OPTIONS(navigator);
        uf_navigator_options* width = OPTIONS(navigator);
        partition->partition = width->poly_ref_bits = unknown;
        EXPECT_FAILS(uf_navigator_create(s.world(), partition, &s.new_navigator), INVALID, "partition");
        EXPECT_FAILS(uf_navigator_create(s.world(), width, &s.new_navigator), INVALID, "poly_ref_bits");
#endif
    }
}

template <class Options>
const Options* with_reserved_set(Options* options) {
    std::memset(&options->reserved, 1, sizeof options->reserved);
    return options;
}

TEST(Boundary, ReservedBytesMustBeZeroSoThatTheyCanBeGivenAMeaning) {
    Stage s;
    const auto expect_refusal = [](uf_status status) { EXPECT_FAILS(status, INVALID, "reserved"); };
    expect_refusal(uf_set_allocator(with_reserved_set(OPTIONS(allocator))));
    expect_refusal(uf_mesh_create_plane(1, 1, with_reserved_set(OPTIONS(mesh)), &s.new_mesh));
    expect_refusal(uf_world_raycast(s.world(), &s.ray, 1, with_reserved_set(OPTIONS(query)), s.out<uf_hit>()));
    expect_refusal(uf_world_add_water(s.world(), UNUSED_ID, with_reserved_set(s.sea())));
#ifndef UF_NO_NAVIGATOR
    expect_refusal(uf_navigator_create(s.world(), with_reserved_set(OPTIONS(navigator)), &s.new_navigator));
    expect_refusal(uf_navigator_add_link(s.navigator(), 2, s.here, s.there, with_reserved_set(OPTIONS(link))));
    expect_refusal(uf_crowd_set_walker_options(s.crowd(), 1, with_reserved_set(OPTIONS(walker))));
    const uf_path_options* path = with_reserved_set(OPTIONS(path));
    expect_refusal(uf_navigator_random_point(s.navigator(), 0, s.here, 1, 7, path, s.out<uf_vec3>()));
#endif
}

// Room for a struct of any version. It starts full of bytes that no option accepts: NaNs and wild pointers.
struct Room {
    static constexpr unsigned char POISON = 0xff;
    alignas(8) std::array<unsigned char, 8192> bytes;

    Room() { bytes.fill(POISON); }

    bool holds_only(unsigned char value, size_t from, size_t to) const {
        return std::all_of(bytes.data() + from, bytes.data() + to, [&](unsigned char byte) { return byte == value; });
    }
};

constexpr std::array<uint32_t, 5> NO_STRUCT_SIZES{0, 3, 6, 4100, UINT32_MAX};

TEST(Boundary, OptionsMayBeOlderOrNewerThanTheLibrary) {
    for_each_argument({Role::Options}, [](const Entry& entry, size_t index, const Argument& options) {
        const size_t ours = options.struct_size;
        const auto attempt_sized = [&](size_t size, unsigned char last_unknown_byte, const char* in_message) {
            Room room;
            const Spoil resize = [&](Arguments& arguments, size_t /*index*/) {
                std::memcpy(room.bytes.data(), arguments[index].get<void*>(), std::min(size, ours));
                if (size > ours && size < room.bytes.size()) {
                    std::memset(&room.bytes[ours], 0, size - ours);
                    room.bytes[size - 1] = last_unknown_byte;
                }
                const auto field = static_cast<uint32_t>(size);
                std::memcpy(room.bytes.data(), &field, sizeof field);
                arguments[index].set(room.bytes.data());
            };
            return attempt(entry, index, resize, in_message);
        };
        EXPECT_EQ(attempt_sized(4, 0, ""), options.status);
        for (size_t size = 8; size < ours; size += size < 64 ? 4 : 64) {
            const uf_status status = attempt_sized(size, 0, "");
            EXPECT_TRUE(status == UF_OK || status == options.status) << size << " bytes";
        }
        for (const size_t size : {ours + 4, ours + 64, size_t{4096}}) {
            EXPECT_OK(attempt_sized(size, 0, "")) << size << " bytes";
            EXPECT_EQ(attempt_sized(size, 1, "this version"), INVALID) << size << " bytes";
        }
        for (const size_t size : NO_STRUCT_SIZES) EXPECT_EQ(attempt_sized(size, 0, "struct_size"), INVALID) << size;
    });
}

TEST(Boundary, StructsAreFilledInToTheCallersSizeAndNoFurther) {
    for_each_argument({Role::Sized}, [](const Entry& entry, size_t index, const Argument& output) {
        const size_t ours = output.struct_size;
        const auto fill = [&](Room& room, size_t size) {
            return attempt(entry, index, [&](Arguments& arguments, size_t /*index*/) {
                arguments[index].set(room.bytes.data());
                arguments[index + 1].set(size);
            });
        };
        for (const size_t size : {size_t{4}, ours - 4, ours, ours + 4, size_t{4096}}) {
            Room room;
            EXPECT_OK(fill(room, size));
            uint32_t field = 0;
            std::memcpy(&field, room.bytes.data(), sizeof field);
            EXPECT_EQ(field, size);
            EXPECT_TRUE(room.holds_only(0, std::min(size, ours), size)) << size << " bytes";
            EXPECT_TRUE(room.holds_only(Room::POISON, size, room.bytes.size())) << size << " bytes";
        }
        for (const size_t size : NO_STRUCT_SIZES) {
            Room room;
            EXPECT_EQ(fill(room, size), INVALID) << size << " bytes";
            EXPECT_TRUE(room.holds_only(Room::POISON, 0, room.bytes.size())) << size << " bytes";
        }
    });
}

// Such a call could wait for a lock that the filter's own query holds.
TEST(Boundary, AFilterIsRefusedEveryCallOnAWorldOrNavigator) {
    for (const Entry& entry : ENTRIES) {
        Stage s;
        struct Visit {
            Call call;
            uf_status status;
        } visit{entry.prepare(s), UF_OK};
        if (!visit.call.takes_world_or_navigator) continue;
        uf_query_options* options = OPTIONS(query);
        options->filter_user = &visit;
        options->filter = [](uint64_t, uint32_t, uint8_t, void* user) {
            static_cast<Visit*>(user)->status = static_cast<Visit*>(user)->call();
            return true;
        };
        EXPECT_OK(uf_world_raycast(s.world(), &s.ray, 1, options, s.out<uf_hit>()));
        EXPECT_FAILS(visit.status, INVALID, "filter") << entry.name;
    }
}

}  // namespace
