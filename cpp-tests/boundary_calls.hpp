// One valid call of every export that gives a status. A new export needs a line here.
#pragma once

#include <algorithm>
#include <cstdio>

#include "boundary_probe.hpp"
#include "support.hpp"

namespace probe {

constexpr uint64_t FLOOR = 1;
constexpr uint64_t UNUSED_ID = 2;
constexpr uint64_t CRATE = 3;
constexpr const char* DUMP_PATH = "boundary_test_dump.obj";

// Valid arguments. Handles are made when they are first asked for, and all are destroyed with the stage.
class Stage {
public:
    Stage() = default;
    Stage(const Stage&) = delete;
    Stage& operator=(const Stage&) = delete;

    ~Stage() {
        std::remove(DUMP_PATH);
#ifndef UF_NO_NAVIGATOR
        for (uf_distance_field* handle : {field_, new_field}) uf_distance_field_destroy(handle);
        for (uf_crowd* handle : {crowd_, new_crowd}) uf_crowd_destroy(handle);
        for (uf_navigator* handle : {navigator_, new_navigator}) uf_navigator_destroy(handle);
#endif
        for (uf_mesh* handle : {mesh_, terrain_, new_mesh}) uf_mesh_release(handle);
        for (uf_world* handle : {world_, new_world}) uf_world_destroy(handle);
        for (uf_tile_mesh* handle : {tile_mesh_, new_tile_mesh}) uf_tile_mesh_release(handle);
        for (uf_edit_batch* handle : {batch_, new_batch}) uf_edit_batch_destroy(handle);
    }

    uf_mesh* mesh() {
        if (mesh_ == nullptr) mesh_ = support::make_mesh(floor).release();
        return mesh_;
    }

    const std::vector<uint8_t>& saved_mesh() {
        if (saved_mesh_.empty()) saved_mesh_ = support::saved(uf_mesh_save, mesh());
        return saved_mesh_;
    }

    uf_mesh* terrain() {
        if (terrain_ == nullptr) {
            EXPECT_OK(uf_mesh_create_heightfield(heights.data(), 2, 2, 1, 1, nullptr, &terrain_));
        }
        return terrain_;
    }

    // A floor in the middle of tile (0, 0).
    uf_world* world() {
        if (world_ == nullptr) {
            auto small_tiles = support::defaults(uf_world_options_init);
            small_tiles.tile_size = 32;
            EXPECT_OK(uf_world_create(&small_tiles, &world_));
            EXPECT_OK(uf_world_add_object(world_, FLOOR, mesh(), &pose, nullptr));
        }
        return world_;
    }

    uf_world* world_with_crate() {
        EXPECT_OK(uf_world_add_object(world(), CRATE, mesh(), &pose, nullptr));
        return world();
    }

    uf_tile_mesh* tile_mesh() {
        if (tile_mesh_ == nullptr) {
            EXPECT_OK(uf_world_get_tile_mesh(world(), tile, &tile_mesh_));
        }
        return tile_mesh_;
    }

    uf_edit_batch* batch() {
        if (batch_ == nullptr) {
            EXPECT_OK(uf_edit_batch_create(&batch_));
        }
        return batch_;
    }

#ifndef UF_NO_NAVIGATOR
    // Baked, with agent 0 and link 1.
    uf_navigator* navigator() {
        if (navigator_ == nullptr) {
            auto small_searches = support::defaults(uf_navigator_options_init);
            small_searches.max_search_nodes = 64;
            uint32_t agent = 0;
            EXPECT_OK(uf_navigator_create(world(), &small_searches, &navigator_));
            EXPECT_OK(uf_navigator_add_agent(navigator_, nullptr, &agent));
            EXPECT_OK(uf_navigator_add_link(navigator_, 1, here, there, nullptr));
            EXPECT_OK(uf_navigator_wait(navigator_, nullptr, nullptr));
        }
        return navigator_;
    }

    const std::vector<uint8_t>& saved_navmesh() {
        if (saved_navmesh_.empty()) saved_navmesh_ = support::saved(uf_navigator_save, navigator());
        return saved_navmesh_;
    }

    // Walker 1 is on its way from `here` to `there`, and body 1 stands by.
    uf_distance_field* field() {
        if (field_ == nullptr) {
            EXPECT_OK(uf_distance_field_create(navigator(), 0, &here, 1, INFINITY, nullptr, &field_));
        }
        return field_;
    }

    uf_crowd* crowd() {
        if (crowd_ == nullptr) {
            EXPECT_OK(uf_crowd_create(navigator(), nullptr, &crowd_));
            EXPECT_OK(uf_crowd_add(crowd_, 1, 0, here, nullptr));
            EXPECT_OK(uf_crowd_set_target(crowd_, 1, there));
            EXPECT_OK(uf_crowd_set_body(crowd_, 1, {9, 0, 9}, {}, 1, 2));
            EXPECT_OK(uf_crowd_update(crowd_, 0));
        }
        return crowd_;
    }

    const std::vector<uint8_t>& saved_crowd() {
        if (saved_crowd_.empty()) saved_crowd_ = support::saved(uf_crowd_save, crowd());
        return saved_crowd_;
    }

    uf_crowd* crowd_moved_by_host() {
        uf_walker_options* walker = defaults(uf_walker_options_init);
        walker->moved_by_host = true;
        EXPECT_OK(uf_crowd_set_walker_options(crowd(), 1, walker));
        return crowd();
    }

    // Walking is so costly that walker 1 takes a link, at whose start it waits.
    uf_crowd* crowd_at_link() {
        uf_link_options* link = defaults(uf_link_options_init);
        uf_walker_options* walker = defaults(uf_walker_options_init);
        std::fill_n(walker->area_costs, 64, 100.0F);
        link->area = 5;
        walker->area_costs[5] = 1;
        walker->manual_links = true;
        EXPECT_OK(uf_navigator_add_link(navigator(), 2, here, there, link));
        EXPECT_OK(uf_crowd_set_walker_options(crowd(), 1, walker));
        EXPECT_OK(uf_crowd_update(crowd(), 1));
        return crowd();
    }
#endif

    template <class Options>
    Options* defaults(uf_status (*init)(Options*, size_t)) {
        auto* options = out<Options>();
        EXPECT_OK(init(options, sizeof(Options)));
        return options;
    }

    uf_water_options* sea() {
        uf_water_options* options = defaults(uf_water_options_init);
        options->unbounded = true;
        return options;
    }

    // Room for an output of up to 4 KiB.
    template <class T>
    T* out() {
        return reinterpret_cast<T*>(outputs_.emplace_back(512).data());
    }

    const support::Triangles floor = support::floor_quad(2.5F, 2.5F, 7, 7);
    const uf_transform pose = support::translation(0, 0, 0);
    const uf_vec3 here{4, 0, 4.5F}, there{5.5F, 0, 5};
    const uf_ray ray{{4, 1, 4.5F}, {0, -1, 0}, 5};
    const uf_capsule capsule{here, there, 0.5F};
    const uf_capsule_sweep sweep{capsule, {1, 0, 0}, 1};
    const uf_capsule_move move{capsule, {1, 0, 0}, 0};
    const uf_oriented_box box{here, {1, 1, 1}, {0, 0, 0, 1}};
    const uf_box_sweep box_sweep{box, {1, 0, 0}, 1};
    const uf_character character{move, {0, 0.1F, 0}, FLOOR, 0, false, {}};
    const std::array<uf_vec3, 4> hull{{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    const uf_hit hit{FLOOR, 0, 1, here, {0, 1, 0}, 0, 0};
    const uf_path_request request{here, there, nullptr, 0};
    const uf_path_corner corner{here, UF_NO_LINK, 63, {}};
    const uf_tile tile{0, 0};
    const uf_tile_rect rect{tile, tile};
    const uf_obj_area obj_area{"floor", UF_OBJ_GROUP, 7};
    const std::array<float, 4> heights{};
    const std::array<uint16_t, 4> samples{};
    const bool hole = true;
    const uint64_t walker_id = 1;
    uf_mesh* new_mesh = nullptr;
    uf_world* new_world = nullptr;
    uf_tile_mesh* new_tile_mesh = nullptr;
    uf_edit_batch* new_batch = nullptr;
    uf_navigator* new_navigator = nullptr;
    uf_distance_field* new_field = nullptr;
    uf_crowd* new_crowd = nullptr;

private:
    std::vector<uint8_t> saved_mesh_, saved_navmesh_, saved_crowd_;
    uf_mesh* mesh_ = nullptr;
    uf_mesh* terrain_ = nullptr;
    uf_world* world_ = nullptr;
    uf_tile_mesh* tile_mesh_ = nullptr;
    uf_edit_batch* batch_ = nullptr;
    [[maybe_unused]] uf_navigator* navigator_ = nullptr;
    [[maybe_unused]] uf_distance_field* field_ = nullptr;
    [[maybe_unused]] uf_crowd* crowd_ = nullptr;
    std::vector<std::vector<uint64_t>> outputs_;
};

struct Entry {
    const char* name;
    Call (*prepare)(Stage&);
};

constexpr uf_status INVALID = UF_ERROR_INVALID_ARGUMENT;
constexpr uf_status TOO_SMALL = UF_ERROR_BUFFER_TOO_SMALL;
constexpr const char* OBJ_PATH = UNDERFOOT_SOURCE_DIR "/cpp-tests/triangle.obj";
inline constexpr uint8_t OBJ[] = "v 0 0 0\nv 0 0 1\nv 1 0 0\ng floor\nf 1 2 3\n";

#define CALL(name, ...)                                                                  \
    Entry {                                                                              \
        #name, []([[maybe_unused]] Stage& s) { return Export<name>::with(__VA_ARGS__); } \
    }
#define INIT(type) CALL(type##_init, s.out<type>(), sizeof(type))
#define OPTIONS(kind) s.defaults(uf_##kind##_options_init)
#define OUT(type) array(s.out<type>())
#define STATS(type) s.out<type>(), sizeof(type)
#define ONE(member) array(&s.member), count(1), OPTIONS(query)
#define LIST(type) OUT(type), count(8, TOO_SMALL), OUT(size_t)
#define NEW_MESH OPTIONS(mesh), &s.new_mesh
#define AGENT s.navigator(), choice(0, UF_ERROR_NOT_FOUND)
#define WALKER s.crowd(), choice(1, UF_ERROR_NOT_FOUND)
#define FLOOR_ID choice(FLOOR, UF_ERROR_NOT_FOUND)

inline void ignore_message(uint32_t /*level*/, const char* /*message*/, void* /*user*/) {}
inline uint64_t ignore_zone(const char* /*name*/, void* /*user*/) { return 0; }
inline void ignore_zone_end(uint64_t /*token*/, void* /*user*/) {}
inline void ignore_progress(size_t /*done*/, size_t /*total*/, void* /*user*/) {}
inline void run_in_turn(size_t count, void (*task)(size_t, void*), void* context, void* /*user*/) {
    for (size_t index = 0; index < count; ++index) task(index, context);
}

inline const Entry ENTRIES[] = {
    CALL(uf_check_version, choice(UF_VERSION, INVALID)),
    CALL(uf_set_log_callback, nullable(ignore_message), nullable(&s)),
    CALL(uf_set_profiler, &ignore_zone, &ignore_zone_end, nullable(&s)),
    CALL(uf_set_allocator, OPTIONS(allocator)),
    CALL(uf_get_memory_stats, STATS(uf_memory_stats)),

    INIT(uf_allocator_options),
    INIT(uf_query_options),
    INIT(uf_mesh_options),
    INIT(uf_world_options),
    INIT(uf_object_options),
    INIT(uf_water_options),
    INIT(uf_ground_options),
    INIT(uf_move_options),

    CALL(uf_mesh_create, array(s.floor.positions.data()), count(4, INVALID), count(12), array(s.floor.indices.data()),
         count(2, INVALID), NEW_MESH),
    CALL(uf_mesh_load_obj, OBJ_PATH, NEW_MESH),
    CALL(uf_mesh_load_obj_with_areas, OBJ_PATH, array(&s.obj_area), count(1), NEW_MESH),
    CALL(uf_mesh_parse_obj, array(OBJ), count(sizeof OBJ - 1, UF_ERROR_PARSE), NEW_MESH),
    CALL(uf_mesh_parse_obj_with_areas, array(OBJ), count(sizeof OBJ - 1, UF_ERROR_PARSE), array(&s.obj_area), count(1),
         NEW_MESH),
    CALL(uf_mesh_create_heightfield, array(s.heights.data()), count(2, INVALID), count(2, INVALID), 1, 1, NEW_MESH),
    CALL(uf_mesh_create_heightfield_u16, array(s.samples.data()), count(2, INVALID), count(2, INVALID), 1, 1, 1, 0,
         NEW_MESH),
    CALL(uf_mesh_with_positions, s.mesh(), array(s.floor.positions.data()), count(4, INVALID), count(12), &s.new_mesh),
    CALL(uf_mesh_with_heights, s.terrain(), uf_grid_rect{0, 0, 2, 2}, s.heights.data(), &s.new_mesh),
    CALL(uf_mesh_with_holes, s.terrain(), uf_grid_rect{0, 0, 1, 1}, &s.hole, &s.new_mesh),
    CALL(uf_mesh_create_plane, 1, 1, NEW_MESH),
    CALL(uf_mesh_create_box, uf_vec3{1, 1, 1}, NEW_MESH),
    CALL(uf_mesh_create_cylinder, 1, 1, choice(8, UF_ERROR_LIMIT), NEW_MESH),
    CALL(uf_mesh_create_capsule, 1, 1, choice(8, UF_ERROR_LIMIT), NEW_MESH),
    CALL(uf_mesh_create_round_capsule, 1, 1, NEW_MESH),
    CALL(uf_mesh_create_convex_hull, array(s.hull.data()), count(4, INVALID), NEW_MESH),
    CALL(uf_mesh_save, s.mesh(), OUT(uint8_t), count(4096, TOO_SMALL), s.out<size_t>()),
    CALL(uf_mesh_load, array(s.saved_mesh().data()), count(s.saved_mesh().size(), UF_ERROR_PARSE), &s.new_mesh),
    CALL(uf_mesh_get_data, s.mesh(), s.out<uf_mesh_data>()),
    CALL(uf_mesh_get_stats, s.mesh(), STATS(uf_mesh_stats)),
    CALL(uf_mesh_raycast, s.mesh(), ONE(ray), OUT(uf_hit)),
    CALL(uf_mesh_occluded, s.mesh(), ONE(ray), OUT(bool)),
    CALL(uf_mesh_clamp, s.mesh(), array(&s.here), count(1), 1, 1, OPTIONS(query), OUT(uf_hit)),
    CALL(uf_mesh_clamp_heights, s.mesh(), array(&s.here), count(1), 1, 1, OPTIONS(query), OUT(float)),

    CALL(uf_world_create, OPTIONS(world), &s.new_world),
    CALL(uf_world_add_object, s.world(), UNUSED_ID, s.mesh(), &s.pose, OPTIONS(object)),
    CALL(uf_world_add_water, s.world(), UNUSED_ID, without_usable_defaults(s.sea())),
    CALL(uf_world_update_object, s.world(), FLOOR_ID, &s.pose),
    CALL(uf_world_update_objects, s.world(), array(&FLOOR), array(&s.pose), count(1)),
    CALL(uf_world_attach_object, s.world_with_crate(), choice(CRATE, UF_ERROR_NOT_FOUND), FLOOR_ID),
    CALL(uf_world_detach_object, s.world(), FLOOR_ID),
    CALL(uf_world_get_object, s.world(), FLOOR_ID, nullable(s.out<uf_transform>()), nullable(&s.new_mesh)),
    CALL(uf_world_set_object_mesh, s.world(), FLOOR_ID, s.terrain()),
    CALL(uf_world_set_object_area, s.world(), FLOOR_ID, choice(1, INVALID)),
    CALL(uf_world_set_object_layers, s.world(), FLOOR_ID, 2),
    CALL(uf_world_remove_object, s.world(), FLOOR_ID),
    CALL(uf_world_apply_edits, s.world(), s.batch()),
    CALL(uf_world_reserve, s.world(), count(10)),
    CALL(uf_world_clear, s.world()),
    CALL(uf_world_init_mesh_options, s.world(), STATS(uf_mesh_options)),
    CALL(uf_world_init_ground_options, s.world(), STATS(uf_ground_options)),
    CALL(uf_world_init_move_options, s.world(), STATS(uf_move_options)),
    CALL(uf_world_get_stats, s.world(), STATS(uf_world_stats)),

    CALL(uf_edit_batch_create, &s.new_batch),
    CALL(uf_edit_batch_clear, s.batch()),
    CALL(uf_edit_batch_get_stats, s.batch(), STATS(uf_edit_batch_stats)),
    CALL(uf_edit_batch_add_object, s.batch(), UNUSED_ID, s.mesh(), &s.pose, OPTIONS(object)),
    CALL(uf_edit_batch_add_water, s.batch(), UNUSED_ID, s.sea()),
    CALL(uf_edit_batch_update_object, s.batch(), FLOOR, &s.pose),
    CALL(uf_edit_batch_set_object_mesh, s.batch(), FLOOR, s.terrain()),
    CALL(uf_edit_batch_set_object_area, s.batch(), FLOOR, 1),
    CALL(uf_edit_batch_set_object_layers, s.batch(), FLOOR, 2),
    CALL(uf_edit_batch_remove_object, s.batch(), FLOOR),

    CALL(uf_world_raycast, s.world(), ONE(ray), OUT(uf_hit)),
    CALL(uf_world_occluded, s.world(), ONE(ray), OUT(bool)),
    CALL(uf_world_clamp, s.world(), array(&s.here), count(1), 1, 1, OPTIONS(query), OUT(uf_hit)),
    CALL(uf_world_clamp_heights, s.world(), array(&s.here), count(1), 1, 1, OPTIONS(query), OUT(float)),
    CALL(uf_world_raycast_all, s.world(), ONE(ray), LIST(uf_hit)),
    CALL(uf_world_sweep_capsule, s.world(), ONE(sweep), OUT(uf_hit)),
    CALL(uf_world_sweep_box, s.world(), ONE(box_sweep), OUT(uf_hit)),
    CALL(uf_world_point_inside, s.world(), ONE(here), OUT(uint64_t), count(8), OUT(size_t)),
    CALL(uf_world_closest_point, s.world(), array(&s.here), count(1), 1, OPTIONS(query), OUT(uf_hit)),
    CALL(uf_world_get_hit_areas, s.world(), array(&s.hit), count(1), OUT(uint8_t)),
    CALL(uf_world_overlap_capsule, s.world(), ONE(capsule), OUT(bool)),
    CALL(uf_world_overlap_capsule_objects, s.world(), ONE(capsule), LIST(uint64_t)),
    CALL(uf_world_overlap_capsule_triangles, s.world(), ONE(capsule), LIST(uf_touched_triangle)),
    CALL(uf_world_overlap_box, s.world(), ONE(box), OUT(bool)),
    CALL(uf_world_overlap_box_objects, s.world(), ONE(box), LIST(uint64_t)),
    CALL(uf_world_overlap_box_triangles, s.world(), ONE(box), LIST(uf_touched_triangle)),
    CALL(uf_world_place_on_ground, s.world(), array(&s.here), count(1), OPTIONS(ground), OPTIONS(query),
         OUT(uf_ground)),
    CALL(uf_world_move_capsule, s.world(), array(&s.move), count(1), OPTIONS(move), OPTIONS(query),
         OUT(uf_move_result)),
    CALL(uf_world_move_characters, s.world(), array(&s.character), count(1), OPTIONS(move), OPTIONS(query),
         OUT(uf_character_result), OUT(uf_hit), count(2)),

    CALL(uf_world_set_focus, s.world(), s.here),
    CALL(uf_world_set_focuses, s.world(), array(&s.here), count(1)),
    CALL(uf_world_shift_origin, s.world(), s.tile),
    CALL(uf_world_get_origin, s.world(), s.out<uf_origin>()),
    CALL(uf_tile_mesh_get_origin, s.tile_mesh(), s.out<uf_tile>()),
    CALL(uf_world_set_tile_rect, s.world(), nullable(&s.rect)),
    CALL(uf_world_take_changed_tiles, s.world(), OUT(uf_tile_change), count(8), s.out<size_t>()),
    CALL(uf_world_get_tile_mesh, s.world(), s.tile, &s.new_tile_mesh),
    CALL(uf_world_report_navmesh, s.world(), s.tile, uf_version{1, 1}, uf_version{1, 1}),
    CALL(uf_world_settle, s.world()),
    CALL(uf_tile_mesh_get_data, s.tile_mesh(), s.out<uf_tile_mesh_data>()),
    CALL(uf_tile_mesh_get_water, s.tile_mesh(), s.out<const uf_tile_water*>(), s.out<size_t>()),
    CALL(uf_tile_mesh_get_stats, s.tile_mesh(), STATS(uf_tile_mesh_stats)),

    CALL(uf_mesh_get_bvh_boxes, s.mesh(), 9, OUT(uf_bvh_box), count(8, TOO_SMALL), s.out<size_t>()),
    CALL(uf_world_get_bvh_boxes, s.world(), 9, OUT(uf_bvh_box), count(8, TOO_SMALL), s.out<size_t>()),
    CALL(uf_world_get_tile_at, s.world(), s.here, s.out<uf_tile>()),
    CALL(uf_world_get_tile_grid, s.world(), 0, OUT(uf_tile_outline), count(8), s.out<size_t>()),
    CALL(uf_world_get_tile_triangles, s.world(), s.tile, OUT(uf_tile_triangle), count(8, TOO_SMALL), s.out<size_t>()),
    CALL(uf_world_dump_obj, s.world(), nullable(&s.tile), DUMP_PATH),

#ifndef UF_NO_NAVIGATOR
    INIT(uf_navigator_options),
    INIT(uf_agent_options),
    INIT(uf_link_options),
    INIT(uf_path_options),

    CALL(uf_navigator_create, s.world(), OPTIONS(navigator), &s.new_navigator),
    CALL(uf_navigator_save, s.navigator(), OUT(uint8_t), count(4096, TOO_SMALL), s.out<size_t>()),
    CALL(uf_navigator_load, array(s.saved_navmesh().data()), count(s.saved_navmesh().size(), UF_ERROR_PARSE),
         OPTIONS(navigator), &s.new_navigator),
#ifndef __EMSCRIPTEN__
    CALL(uf_tile_store_merge, ".", ".", nullable(s.out<uint64_t>())),
#endif
    CALL(uf_navigator_add_agent, s.navigator(), OPTIONS(agent), s.out<uint32_t>()),
    CALL(uf_navigator_remove_agent, AGENT),
    CALL(uf_navigator_add_link, s.navigator(), choice(2, INVALID), s.here, s.there, OPTIONS(link)),
    CALL(uf_navigator_add_wide_link, s.navigator(), choice(2, INVALID), s.here, s.here, s.there, s.there,
         OPTIONS(link)),
    CALL(uf_navigator_remove_link, s.navigator(), choice(1, UF_ERROR_NOT_FOUND)),
    CALL(uf_navigator_set_link_enabled, s.navigator(), choice(1, UF_ERROR_NOT_FOUND), false),
    CALL(uf_navigator_set_link_excluded, s.navigator(), choice(1, UF_ERROR_NOT_FOUND), choice(0, UF_ERROR_NOT_FOUND), true),
    CALL(uf_navigator_set_entry_points, s.navigator(), array(&s.here), count(1)),
    CALL(uf_navigator_get_link_state, AGENT, choice(1, UF_ERROR_NOT_FOUND), s.out<uf_link_state>()),
    CALL(uf_navigator_get_link_curve, AGENT, UF_JUMP_LINK, s.here, s.there, OUT(uf_vec3), count(16, TOO_SMALL),
         s.out<size_t>()),
    CALL(uf_navigator_get_links, AGENT, OUT(uf_navmesh_link), count(8, TOO_SMALL), s.out<size_t>()),
    CALL(uf_navigator_get_islands, AGENT, OUT(uf_navmesh_island), count(8, TOO_SMALL), s.out<size_t>()),
    CALL(uf_navigator_update, s.navigator()),
    CALL(uf_navigator_run_job, s.navigator(), s.out<bool>()),
    CALL(uf_navigator_get_pending_work, s.navigator(), s.out<uint32_t>()),
    CALL(uf_navigator_wait, s.navigator(), nullable(ignore_progress), nullable(&s)),
    CALL(uf_navigator_wait_near_focus, s.navigator(), 10, nullable(ignore_progress), nullable(&s)),
    CALL(uf_navigator_find_path, AGENT, s.here, s.there, OPTIONS(path), OUT(uf_vec3), count(8, TOO_SMALL),
         s.out<size_t>(), s.out<bool>()),
    CALL(uf_navigator_find_path_corners, AGENT, s.here, s.there, OPTIONS(path), OUT(uf_path_corner),
         count(8, TOO_SMALL), s.out<size_t>(), s.out<bool>()),
    CALL(uf_navigator_find_paths, AGENT, array(&s.request), count(1), OPTIONS(path), OUT(uf_path_result),
         OUT(uf_path_corner), count(8, TOO_SMALL), s.out<size_t>()),
    CALL(uf_navigator_is_reachable, AGENT, s.here, s.there, OPTIONS(path), s.out<bool>()),
    CALL(uf_navigator_check_path, AGENT, array(&s.corner), count(1), OPTIONS(path), s.out<size_t>()),
    CALL(uf_navigator_move_along, AGENT, s.here, s.there, OPTIONS(path), s.out<uf_navmesh_hit>()),
    CALL(uf_navigator_nearest_wall, AGENT, s.here, 5, OPTIONS(path), s.out<uf_navmesh_wall>()),
    CALL(uf_navigator_explain_point, AGENT, s.here, OPTIONS(path), s.out<uf_explanation>()),
    CALL(uf_navigator_explain_gap, AGENT, s.here, s.there, OPTIONS(path), s.out<uf_explanation>()),
    CALL(uf_navigator_nearest_point, AGENT, s.here, OPTIONS(path), s.out<uf_vec3>(), nullable(s.out<uint8_t>())),
    CALL(uf_navigator_raycast, AGENT, s.here, s.there, OPTIONS(path), s.out<uf_navmesh_hit>()),
    CALL(uf_distance_field_create, AGENT, array(&s.here), count(1, INVALID), 5, OPTIONS(path), &s.new_field),
    CALL(uf_distance_field_sample, s.field(), array(&s.there), count(1), OUT(float), nullable(s.out<uf_path_corner>())),
    CALL(uf_distance_field_get_triangles, s.field(), OUT(uf_field_triangle), count(64, TOO_SMALL), s.out<size_t>()),
    CALL(uf_navigator_random_point, AGENT, s.here, 1, 7, OPTIONS(path), s.out<uf_vec3>()),
    CALL(uf_navigator_take_changed_tiles, AGENT, OUT(uf_tile_change), count(8), s.out<size_t>()),
    CALL(uf_navigator_get_tile_data, AGENT, s.tile, OUT(uint8_t), count(4096, TOO_SMALL), s.out<size_t>()),
    CALL(uf_navigator_get_detour_params, AGENT, s.out<uf_detour_params>()),
    CALL(uf_navigator_get_triangles, AGENT, nullable(&s.tile), OUT(uf_navmesh_triangle), count(64, TOO_SMALL),
         s.out<size_t>()),
    CALL(uf_navigator_get_welded_mesh, AGENT, OUT(uf_vec3), count(64, TOO_SMALL), s.out<size_t>(), OUT(uint32_t),
         OUT(uint8_t), count(64, TOO_SMALL), s.out<size_t>()),
    CALL(uf_navigator_dump_obj, AGENT, nullable(&s.tile), DUMP_PATH),
    CALL(uf_world_init_agent_options, s.world(), STATS(uf_agent_options)),
    CALL(uf_world_init_walker_options, s.world(), STATS(uf_walker_options)),
    CALL(uf_navigator_get_character_options, AGENT, nullable(s.out<uf_move_options>()), sizeof(uf_move_options),
         nullable(s.out<uf_ground_options>()), sizeof(uf_ground_options)),
    CALL(uf_navigator_get_stats, s.navigator(), STATS(uf_navigator_stats)),
    CALL(uf_navigator_get_failures, s.navigator(), OUT(uf_bake_failure), count(8), s.out<size_t>()),

    INIT(uf_crowd_options),
    INIT(uf_walker_options),

    CALL(uf_crowd_create, s.navigator(), OPTIONS(crowd), &s.new_crowd),
    CALL(uf_crowd_add, s.crowd(), UNUSED_ID, choice(0, UF_ERROR_NOT_FOUND), s.there, OPTIONS(walker)),
    CALL(uf_crowd_remove, WALKER),
    CALL(uf_crowd_set_walker_options, WALKER, OPTIONS(walker)),
    CALL(uf_crowd_set_target, WALKER, s.here),
    CALL(uf_crowd_set_velocity, WALKER, uf_vec3{1, 0, 0}),
    CALL(uf_crowd_teleport, WALKER, s.there),
    CALL(uf_crowd_finish_link, s.crowd_at_link(), choice(1, UF_ERROR_NOT_FOUND)),
    CALL(uf_crowd_leave_link, s.crowd_at_link(), choice(1, UF_ERROR_NOT_FOUND)),
    CALL(uf_crowd_set_heading, WALKER, s.there),
    CALL(uf_crowd_replan, WALKER),
    CALL(uf_crowd_set_positions, s.crowd_moved_by_host(), array(&s.walker_id), array(&s.there), count(1)),
    CALL(uf_crowd_set_box_body, s.crowd(), UNUSED_ID, &s.pose, uf_vec3{1, 1, 2}, uf_vec3{1, 0, 0}),
    CALL(uf_crowd_set_convex_body, s.crowd(), UNUSED_ID, array(s.hull.data()), count(4, INVALID), uf_vec3{1, 0, 0}, 2),
    CALL(uf_crowd_set_body_layer, s.crowd(), choice(1, UF_ERROR_NOT_FOUND), 3),
    CALL(uf_crowd_set_avoidance, s.crowd(), 0, 3, choice(UF_IGNORE, INVALID)),
    CALL(uf_crowd_save, s.crowd(), OUT(uint8_t), count(4096, TOO_SMALL), s.out<size_t>()),
    CALL(uf_crowd_restore, s.crowd(), array(s.saved_crowd().data()), count(s.saved_crowd().size(), UF_ERROR_PARSE)),
    CALL(uf_crowd_set_body, s.crowd(), UNUSED_ID, s.there, uf_vec3{1, 0, 0}, 1, 2),
    CALL(uf_crowd_remove_body, s.crowd(), choice(1, UF_ERROR_NOT_FOUND)),
    CALL(uf_crowd_update, s.crowd(), 0.1F),
    CALL(uf_crowd_update_parallel, s.crowd(), 0.1F, run_in_turn, nullable(&s)),
    CALL(uf_crowd_get_walkers, s.crowd(), array(&s.walker_id), count(1), OUT(uf_walker)),
    CALL(uf_crowd_get_path, WALKER, OUT(uf_vec3), count(8, TOO_SMALL), s.out<size_t>()),
    CALL(uf_crowd_get_stats, s.crowd(), STATS(uf_crowd_stats)),
#endif
};

}  // namespace probe
