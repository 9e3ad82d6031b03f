// The OBJ calls at the C boundary. The forms of the file itself are tested in Rust.
#include <filesystem>
#include <fstream>

#include "support.hpp"

namespace {

// Three strips side by side along x.
const std::string kStrips =
    "v 0 0 0\nv 0 0 1\nv 1 0 0\nv 1 0 1\nv 2 0 0\nv 2 0 1\nv 3 0 0\nv 3 0 1\n"
    "f 1 2 4 3\nusemtl mud\nf 3 4 6 5\ng Brücke\nf 5 6 8 7\n";

const uint8_t* bytes_of(const std::string& text) {
    return reinterpret_cast<const uint8_t*>(text.data());
}

// The area that a filter is shown for the ground at x.
int area_at(const uf_mesh* mesh, float x) {
    int seen = -1;
    auto options = support::defaults(uf_query_options_init);
    options.filter = [](uint64_t, uint32_t, uint8_t area, void* user) {
        *static_cast<int*>(user) = area;
        return true;
    };
    options.filter_user = &seen;
    const uf_vec3 position{x, 0, 0.25F};
    uf_hit hit{};
    EXPECT_OK(uf_mesh_clamp(mesh, &position, 1, 1, 1, &options, &hit));
    return seen;
}

TEST(Obj, AFileAndItsBytesGiveTheSameAreas) {
    const std::string path = "obj_test Höhle.obj";
    std::ofstream(std::filesystem::u8path(path)) << kStrips;
    const uf_obj_area areas[] = {{"Brücke", UF_OBJ_GROUP, 5}, {"mud", UF_OBJ_MATERIAL, 9}};
    uf_mesh* meshes[2] = {};
    EXPECT_OK(uf_mesh_load_obj_with_areas(path.c_str(), areas, 2, nullptr, &meshes[0]));
    EXPECT_OK(uf_mesh_parse_obj_with_areas(bytes_of(kStrips), kStrips.size(), areas, 2, nullptr, &meshes[1]));
    std::filesystem::remove(std::filesystem::u8path(path));
    for (uf_mesh* mesh : meshes) {
        EXPECT_EQ(area_at(mesh, 0.5F), 63);
        EXPECT_EQ(area_at(mesh, 1.5F), 9);
        EXPECT_EQ(area_at(mesh, 2.5F), 5);
        uf_mesh_release(mesh);
    }
}

TEST(Obj, EachFailureHasItsStatusAndCause) {
    uf_mesh* mesh = nullptr;
    const auto parse = [&](const std::string& text, const std::vector<uf_obj_area>& areas = {}) {
        return uf_mesh_parse_obj_with_areas(bytes_of(text), text.size(), areas.data(), areas.size(), nullptr, &mesh);
    };
    EXPECT_FAILS(uf_mesh_load_obj("no such level.obj", nullptr, &mesh), UF_ERROR_IO, "no such level.obj");
    EXPECT_FAILS(uf_mesh_load_obj(nullptr, nullptr, &mesh), UF_ERROR_INVALID_ARGUMENT, "utf8_path is NULL");
    EXPECT_FAILS(uf_mesh_load_obj("H\xf6hle.obj", nullptr, &mesh), UF_ERROR_INVALID_ARGUMENT, "not UTF-8");
    EXPECT_FAILS(uf_mesh_parse_obj(nullptr, 0, nullptr, &mesh), UF_ERROR_PARSE, "the file is empty");
    EXPECT_FAILS(parse(kStrips + "f 1 2 9"), UF_ERROR_PARSE, "line 14: the face names vertex 9 of 8");
    EXPECT_FAILS(parse(kStrips + "v 0 2e10 0"), UF_ERROR_LIMIT, "line 14");
    EXPECT_FAILS(parse(kStrips, {{nullptr, UF_OBJ_GROUP, 1}}), UF_ERROR_INVALID_ARGUMENT, "OBJ area 0: name is NULL");
    EXPECT_FAILS(parse(kStrips, {{"mud", 2, 1}}), UF_ERROR_INVALID_ARGUMENT, "kind is 2");
    EXPECT_FAILS(parse(kStrips, {{"mud", UF_OBJ_GROUP, 64}}), UF_ERROR_INVALID_ARGUMENT, "the area is 64");
    EXPECT_EQ(mesh, nullptr);
}

TEST(Obj, AMessageShowsAnyPathAsOneShortLineThatEndsWithTheCause) {
    uf_mesh* mesh = nullptr;
    EXPECT_FAILS(uf_mesh_load_obj("no\nsuch\x1b[2J\\caf\xc3\xa9.obj", nullptr, &mesh), UF_ERROR_IO,
                 "no\\nsuch\\u{1b}[2J\\caf\xc3\xa9.obj: cannot be read");
    const std::string path = "first/" + std::string(100'000, '\n') + "/last.obj";
    EXPECT_FAILS(uf_mesh_load_obj(path.c_str(), nullptr, &mesh), UF_ERROR_IO, "/last.obj: cannot be read: ");
    const std::string message = uf_last_error();
    EXPECT_TRUE(message.rfind("first/", 0) == 0 && message.size() < 600 && message.find('\n') == std::string::npos);
}

}  // namespace
