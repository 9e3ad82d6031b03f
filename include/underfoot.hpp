// Underfoot for C++17: owning handles and array views over underfoot.h. SPDX-License-Identifier: MIT OR Apache-2.0
//
// It needs no exceptions or RTTI, and allocates nothing. underfoot.h documents every call, and these rules map to it:
// - uf_world_add_object(world, ...) is World::add_object(...), and gives the same status.
// - A pointer and its count are one Span. A single output is a reference. Options come last, and may be left out.
// - A call that makes a handle is a method of that handle. It replaces the old one only if it succeeds.
// - An array that is too short for the call is passed as NULL, so the call is refused and the message names it.
// - Calls that take no handle, such as uf_last_error and uf_set_allocator, are used as they are.
#pragma once

#include <cstring>
#include <iterator>
#include <type_traits>
#include <utility>

#include "underfoot.h"

namespace uf {

/// Says that your type has the members of one of ours, in the same order. Arrays of it then pass without a copy:
///
///     template <> struct uf::SameLayout<glm::vec3, uf_vec3> : std::true_type {};
template <class Yours, class Ours>
struct SameLayout : std::is_same<Yours, Ours> {};

/// Not part of the API.
namespace detail {

template <class Yours, class Ours>
constexpr void check_layout() {
    static_assert(sizeof(Yours) == sizeof(Ours) && alignof(Yours) >= alignof(Ours), "the layouts differ");
    static_assert(std::is_trivially_copyable_v<Yours>, "the type is not plain data");
}

template <class Yours, class Ours>
using IfViewable = std::enable_if_t<SameLayout<std::remove_const_t<Yours>, std::remove_const_t<Ours>>::value &&
                                    (std::is_const_v<Ours> || !std::is_const_v<Yours>)>;

template <class Array>
using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Array&>()))>;

inline uf_status init(uf_allocator_options& o) { return uf_allocator_options_init(&o, sizeof o); }
inline uf_status init(uf_query_options& o) { return uf_query_options_init(&o, sizeof o); }
inline uf_status init(uf_mesh_options& o) { return uf_mesh_options_init(&o, sizeof o); }
inline uf_status init(uf_world_options& o) { return uf_world_options_init(&o, sizeof o); }
inline uf_status init(uf_object_options& o) { return uf_object_options_init(&o, sizeof o); }
inline uf_status init(uf_water_options& o) { return uf_water_options_init(&o, sizeof o); }
inline uf_status init(uf_ground_options& o) { return uf_ground_options_init(&o, sizeof o); }
inline uf_status init(uf_move_options& o) { return uf_move_options_init(&o, sizeof o); }
inline uf_status init(uf_navigator_options& o) { return uf_navigator_options_init(&o, sizeof o); }
inline uf_status init(uf_agent_options& o) { return uf_agent_options_init(&o, sizeof o); }
inline uf_status init(uf_link_options& o) { return uf_link_options_init(&o, sizeof o); }
inline uf_status init(uf_path_options& o) { return uf_path_options_init(&o, sizeof o); }
inline uf_status init(uf_crowd_options& o) { return uf_crowd_options_init(&o, sizeof o); }
inline uf_status init(uf_walker_options& o) { return uf_walker_options_init(&o, sizeof o); }

inline uf_status init(const uf_world* w, uf_mesh_options& o) { return uf_world_init_mesh_options(w, &o, sizeof o); }
inline uf_status init(const uf_world* w, uf_ground_options& o) { return uf_world_init_ground_options(w, &o, sizeof o); }
inline uf_status init(const uf_world* w, uf_move_options& o) { return uf_world_init_move_options(w, &o, sizeof o); }
inline uf_status init(const uf_world* w, uf_agent_options& o) { return uf_world_init_agent_options(w, &o, sizeof o); }
inline uf_status init(const uf_world* w, uf_walker_options& o) { return uf_world_init_walker_options(w, &o, sizeof o); }

}  // namespace detail

/// Any options struct with its defaults, as in `auto options = uf::defaults<uf_world_options>();`.
template <class Options>
Options defaults() {
    Options options{};
    detail::init(options);
    return options;
}

/// Converts one value between your type and ours, either way. See SameLayout.
template <class To, class From>
To as(const From& from) {
    static_assert(SameLayout<From, To>::value || SameLayout<To, From>::value, "specialise uf::SameLayout first");
    static_assert(sizeof(To) == sizeof(From), "the layouts differ");
    static_assert(std::is_trivially_copyable_v<To> && std::is_trivially_copyable_v<From>, "a type is not plain data");
    To to;
    std::memcpy(static_cast<void*>(&to), &from, sizeof to);
    return to;
}

/// The transform that only moves.
constexpr uf_transform translation(float x, float y, float z) { return {{1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z}}; }

/// An array argument: a view of elements that are T, or have its layout. It owns nothing.
template <class T>
class Span {
public:
    /// No elements, as for asking how many there are.
    Span() = default;

    /// `size` elements from `data` on.
    template <class Yours, class = detail::IfViewable<Yours, T>>
    Span(Yours* data, size_t size) : data_(reinterpret_cast<T*>(data)), size_(size) {
        detail::check_layout<Yours, T>();
    }

    /// A C array, or anything with data() and size().
    template <class Array, class = detail::IfViewable<detail::ElementOf<Array>, T>>
    Span(Array&& array) : Span(std::data(array), static_cast<size_t>(std::size(array))) {}

    /// One element.
    template <class Yours, class = detail::IfViewable<std::remove_reference_t<Yours>, T>, class = void>
    Span(Yours&& one) : Span(&one, 1) {}

    T* data() const { return data_; }
    size_t size() const { return size_; }

private:
    T* data_ = nullptr;
    size_t size_ = 0;
};

namespace detail {

// The output for each of `inputs`, or NULL if it is too short.
template <class Output, class Input>
Output* each(Span<Output> outputs, Span<Input> inputs) {
    return outputs.size() >= inputs.size() ? outputs.data() : nullptr;
}

// The elements of a grid, or NULL if they are too few.
template <class Element>
Element* grid(Span<Element> elements, size_t columns, size_t rows) {
    return rows == 0 || elements.size() / rows >= columns ? elements.data() : nullptr;
}

}  // namespace detail

/// Owns a C handle, or none. It moves and does not copy. Calls on an empty one give UF_ERROR_INVALID_ARGUMENT.
template <class T, void (*Destroy)(T*)>
class Handle {
public:
    Handle() = default;
    /// Takes over a handle from the C API.
    explicit Handle(T* handle) : handle_(handle) {}
    Handle(Handle&& other) noexcept : handle_(other.detach()) {}
    Handle& operator=(Handle&& other) noexcept {
        reset(other.detach());
        return *this;
    }
    ~Handle() { Destroy(handle_); }

    explicit operator bool() const { return handle_ != nullptr; }
    /// The handle, for the C API. This still owns it.
    T* get() const { return handle_; }
    /// Hands the handle over to you.
    T* detach() { return std::exchange(handle_, nullptr); }
    /// Destroys the handle, and takes over another or none.
    void reset(T* handle = nullptr) { Destroy(std::exchange(handle_, handle)); }

protected:
    template <class Create, class... Arguments>
    uf_status make(Create create, Arguments... arguments) {
        T* made = nullptr;
        const uf_status status = create(arguments..., &made);
        if (status == UF_OK) reset(made);
        return status;
    }

private:
    T* handle_ = nullptr;
};

/// A uf_mesh: immutable triangles with their BVH.
class Mesh : public Handle<uf_mesh, uf_mesh_release> {
public:
    using Handle::Handle;

    /// `indices` has three for each triangle.
    uf_status create(Span<const uf_vec3> positions, Span<const uint32_t> indices,
                     const uf_mesh_options* options = nullptr) {
        return create(reinterpret_cast<const float*>(positions.data()), positions.size(), 0, indices, options);
    }
    /// For positions inside larger vertices.
    uf_status create(const float* positions, size_t vertex_count, size_t stride_bytes, Span<const uint32_t> indices,
                     const uf_mesh_options* options = nullptr) {
        const uint32_t* whole = indices.size() % 3 == 0 ? indices.data() : nullptr;
        return make(uf_mesh_create, positions, vertex_count, stride_bytes, whole, (indices.size() + 2) / 3, options);
    }
    uf_status load_obj(const char* utf8_path, const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_load_obj, utf8_path, options);
    }
    uf_status parse_obj(const void* bytes, size_t size, const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_parse_obj, static_cast<const uint8_t*>(bytes), size, options);
    }
    uf_status load_obj_with_areas(const char* utf8_path, Span<const uf_obj_area> areas,
                                  const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_load_obj_with_areas, utf8_path, areas.data(), areas.size(), options);
    }
    uf_status parse_obj_with_areas(const void* bytes, size_t size, Span<const uf_obj_area> areas,
                                   const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_parse_obj_with_areas, static_cast<const uint8_t*>(bytes), size, areas.data(), areas.size(),
                    options);
    }
    uf_status create_heightfield(Span<const float> heights, size_t columns, size_t rows, float column_spacing,
                                 float row_spacing, const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_create_heightfield, detail::grid(heights, columns, rows), columns, rows, column_spacing,
                    row_spacing, options);
    }
    uf_status create_heightfield_u16(Span<const uint16_t> samples, size_t columns, size_t rows, float column_spacing,
                                     float row_spacing, float height_scale, float height_offset,
                                     const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_create_heightfield_u16, detail::grid(samples, columns, rows), columns, rows, column_spacing,
                    row_spacing, height_scale, height_offset, options);
    }
    /// These two make this an edited copy of `terrain`, which may be this very mesh.
    uf_status with_positions(const Mesh& mesh, const float* positions, size_t vertex_count, size_t stride_bytes = 0) {
        return make(uf_mesh_with_positions, mesh.get(), positions, vertex_count, stride_bytes);
    }
    uf_status with_heights(const Mesh& terrain, uf_grid_rect samples, Span<const float> heights) {
        return make(uf_mesh_with_heights, terrain.get(), samples, detail::grid(heights, samples.columns, samples.rows));
    }
    uf_status with_holes(const Mesh& terrain, uf_grid_rect cells, Span<const bool> holes) {
        return make(uf_mesh_with_holes, terrain.get(), cells, detail::grid(holes, cells.columns, cells.rows));
    }
    uf_status create_plane(float half_width, float half_length, const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_create_plane, half_width, half_length, options);
    }
    uf_status create_box(uf_vec3 half_extents, const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_create_box, half_extents, options);
    }
    uf_status create_cylinder(float radius, float half_height, uint32_t segments,
                              const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_create_cylinder, radius, half_height, segments, options);
    }
    uf_status create_capsule(float radius, float half_height, uint32_t segments,
                             const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_create_capsule, radius, half_height, segments, options);
    }
    uf_status create_round_capsule(float radius, float half_height, const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_create_round_capsule, radius, half_height, options);
    }
    uf_status create_convex_hull(Span<const uf_vec3> points, const uf_mesh_options* options = nullptr) {
        return make(uf_mesh_create_convex_hull, points.data(), points.size(), options);
    }

    uf_status load(Span<const uint8_t> bytes) { return make(uf_mesh_load, bytes.data(), bytes.size()); }
    uf_status save(Span<uint8_t> bytes, size_t& size) const {
        return uf_mesh_save(get(), bytes.data(), bytes.size(), &size);
    }

    uf_status get_data(uf_mesh_data& data) const { return uf_mesh_get_data(get(), &data); }
    uf_status get_stats(uf_mesh_stats& stats) const { return uf_mesh_get_stats(get(), &stats, sizeof stats); }

    uf_status raycast(Span<const uf_ray> rays, Span<uf_hit> hits, const uf_query_options* options = nullptr) const {
        return uf_mesh_raycast(get(), rays.data(), rays.size(), options, detail::each(hits, rays));
    }
    uf_status occluded(Span<const uf_ray> rays, Span<bool> blocked, const uf_query_options* options = nullptr) const {
        return uf_mesh_occluded(get(), rays.data(), rays.size(), options, detail::each(blocked, rays));
    }
    uf_status clamp(Span<const uf_vec3> positions, float above, float below, Span<uf_hit> hits,
                    const uf_query_options* options = nullptr) const {
        return uf_mesh_clamp(get(), positions.data(), positions.size(), above, below, options,
                             detail::each(hits, positions));
    }
    uf_status clamp_heights(Span<const uf_vec3> positions, float above, float below, Span<float> heights,
                            const uf_query_options* options = nullptr) const {
        return uf_mesh_clamp_heights(get(), positions.data(), positions.size(), above, below, options,
                                     detail::each(heights, positions));
    }

    uf_status get_bvh_boxes(uint32_t max_depth, Span<uf_bvh_box> boxes, size_t& count) const {
        return uf_mesh_get_bvh_boxes(get(), max_depth, boxes.data(), boxes.size(), &count);
    }
};

/// A uf_tile_mesh: a snapshot of one tile's geometry, from World::get_tile_mesh.
class TileMesh : public Handle<uf_tile_mesh, uf_tile_mesh_release> {
public:
    using Handle::Handle;

    uf_status get_data(uf_tile_mesh_data& data) const { return uf_tile_mesh_get_data(get(), &data); }
    uf_status get_origin(uf_tile& origin) const { return uf_tile_mesh_get_origin(get(), &origin); }
    uf_status get_water(const uf_tile_water*& water, size_t& count) const {
        return uf_tile_mesh_get_water(get(), &water, &count);
    }
    uf_status get_stats(uf_tile_mesh_stats& stats) const { return uf_tile_mesh_get_stats(get(), &stats, sizeof stats); }

private:
    friend class World;
};

/// A uf_edit_batch: edits that World::apply_edits applies as one.
class EditBatch : public Handle<uf_edit_batch, uf_edit_batch_destroy> {
public:
    using Handle::Handle;

    uf_status create() { return make(uf_edit_batch_create); }
    uf_status clear() { return uf_edit_batch_clear(get()); }
    uf_status get_stats(uf_edit_batch_stats& stats) const {
        return uf_edit_batch_get_stats(get(), &stats, sizeof stats);
    }

    uf_status add_object(uint64_t id, const Mesh& mesh, const uf_transform& transform,
                         const uf_object_options* options = nullptr) {
        return uf_edit_batch_add_object(get(), id, mesh.get(), &transform, options);
    }
    uf_status add_water(uint64_t id, const uf_water_options* options) {
        return uf_edit_batch_add_water(get(), id, options);
    }
    uf_status update_object(uint64_t id, const uf_transform& transform) {
        return uf_edit_batch_update_object(get(), id, &transform);
    }
    uf_status set_object_mesh(uint64_t id, const Mesh& mesh) {
        return uf_edit_batch_set_object_mesh(get(), id, mesh.get());
    }
    uf_status set_object_area(uint64_t id, uint8_t area) { return uf_edit_batch_set_object_area(get(), id, area); }
    uf_status set_object_layers(uint64_t id, uint32_t layers) {
        return uf_edit_batch_set_object_layers(get(), id, layers);
    }
    uf_status remove_object(uint64_t id) { return uf_edit_batch_remove_object(get(), id); }
};

/// A uf_world: placed meshes, for queries and for tiles.
class World : public Handle<uf_world, uf_world_destroy> {
public:
    using Handle::Handle;

    uf_status create(const uf_world_options* options = nullptr) { return make(uf_world_create, options); }
    /// As uf::defaults, in this world's unit and axis: for the options of a mesh, the ground, a move, an agent or a walker.
    template <class Options>
    Options defaults() const {
        Options options = uf::defaults<Options>();
        detail::init(get(), options);
        return options;
    }
    uf_status get_stats(uf_world_stats& stats) const { return uf_world_get_stats(get(), &stats, sizeof stats); }

    // Edits.

    uf_status add_object(uint64_t id, const Mesh& mesh, const uf_transform& transform,
                         const uf_object_options* options = nullptr) {
        return uf_world_add_object(get(), id, mesh.get(), &transform, options);
    }
    uf_status add_water(uint64_t id, const uf_water_options* options) { return uf_world_add_water(get(), id, options); }
    uf_status update_object(uint64_t id, const uf_transform& transform) {
        return uf_world_update_object(get(), id, &transform);
    }
    uf_status update_objects(Span<const uint64_t> ids, Span<const uf_transform> transforms) {
        return uf_world_update_objects(get(), ids.data(), detail::each(transforms, ids), ids.size());
    }
    uf_status set_object_mesh(uint64_t id, const Mesh& mesh) { return uf_world_set_object_mesh(get(), id, mesh.get()); }
    uf_status attach_object(uint64_t id, uint64_t parent) { return uf_world_attach_object(get(), id, parent); }
    uf_status detach_object(uint64_t id) { return uf_world_detach_object(get(), id); }
    uf_status set_object_area(uint64_t id, uint8_t area) { return uf_world_set_object_area(get(), id, area); }
    uf_status set_object_layers(uint64_t id, uint32_t layers) { return uf_world_set_object_layers(get(), id, layers); }
    uf_status remove_object(uint64_t id) { return uf_world_remove_object(get(), id); }
    uf_status apply_edits(const EditBatch& batch) { return uf_world_apply_edits(get(), batch.get()); }
    uf_status reserve(size_t object_count) { return uf_world_reserve(get(), object_count); }
    uf_status clear() { return uf_world_clear(get()); }

    // Queries.

    uf_status get_object(uint64_t id, uf_transform& transform) const {
        return uf_world_get_object(get(), id, &transform, nullptr);
    }
    uf_status get_object(uint64_t id, uf_transform& transform, Mesh& mesh) const {
        uf_mesh* shared = nullptr;
        const uf_status status = uf_world_get_object(get(), id, &transform, &shared);
        if (status == UF_OK) mesh.reset(shared);
        return status;
    }
    uf_status raycast(Span<const uf_ray> rays, Span<uf_hit> hits, const uf_query_options* options = nullptr) const {
        return uf_world_raycast(get(), rays.data(), rays.size(), options, detail::each(hits, rays));
    }
    uf_status raycast_all(Span<const uf_ray> rays, Span<uf_hit> hits, Span<size_t> counts,
                          const uf_query_options* options = nullptr) const {
        return uf_world_raycast_all(get(), rays.data(), rays.size(), options, hits.data(), hits.size(),
                                    detail::each(counts, rays));
    }
    uf_status occluded(Span<const uf_ray> rays, Span<bool> blocked, const uf_query_options* options = nullptr) const {
        return uf_world_occluded(get(), rays.data(), rays.size(), options, detail::each(blocked, rays));
    }
    uf_status clamp(Span<const uf_vec3> positions, float above, float below, Span<uf_hit> hits,
                    const uf_query_options* options = nullptr) const {
        return uf_world_clamp(get(), positions.data(), positions.size(), above, below, options,
                              detail::each(hits, positions));
    }
    uf_status clamp_heights(Span<const uf_vec3> positions, float above, float below, Span<float> heights,
                            const uf_query_options* options = nullptr) const {
        return uf_world_clamp_heights(get(), positions.data(), positions.size(), above, below, options,
                                      detail::each(heights, positions));
    }
    uf_status sweep_capsule(Span<const uf_capsule_sweep> sweeps, Span<uf_hit> hits,
                            const uf_query_options* options = nullptr) const {
        return uf_world_sweep_capsule(get(), sweeps.data(), sweeps.size(), options, detail::each(hits, sweeps));
    }
    uf_status sweep_box(Span<const uf_box_sweep> sweeps, Span<uf_hit> hits,
                        const uf_query_options* options = nullptr) const {
        return uf_world_sweep_box(get(), sweeps.data(), sweeps.size(), options, detail::each(hits, sweeps));
    }
    uf_status point_inside(Span<const uf_vec3> points, Span<uint64_t> objects, Span<size_t> counts,
                           const uf_query_options* options = nullptr) const {
        return uf_world_point_inside(get(), points.data(), points.size(), options, objects.data(), objects.size(),
                                     detail::each(counts, points));
    }
    uf_status closest_point(Span<const uf_vec3> points, float max_distance, Span<uf_hit> hits,
                            const uf_query_options* options = nullptr) const {
        return uf_world_closest_point(get(), points.data(), points.size(), max_distance, options,
                                      detail::each(hits, points));
    }
    uf_status get_hit_areas(Span<const uf_hit> hits, Span<uint8_t> areas) const {
        return uf_world_get_hit_areas(get(), hits.data(), hits.size(), detail::each(areas, hits));
    }
    uf_status overlap_capsule(Span<const uf_capsule> capsules, Span<bool> touching,
                              const uf_query_options* options = nullptr) const {
        return uf_world_overlap_capsule(get(), capsules.data(), capsules.size(), options,
                                        detail::each(touching, capsules));
    }
    uf_status overlap_capsule_objects(Span<const uf_capsule> capsules, Span<uint64_t> objects, Span<size_t> counts,
                                      const uf_query_options* options = nullptr) const {
        return uf_world_overlap_capsule_objects(get(), capsules.data(), capsules.size(), options, objects.data(),
                                                objects.size(), detail::each(counts, capsules));
    }
    uf_status overlap_capsule_triangles(Span<const uf_capsule> capsules, Span<uf_touched_triangle> triangles,
                                        Span<size_t> counts, const uf_query_options* options = nullptr) const {
        return uf_world_overlap_capsule_triangles(get(), capsules.data(), capsules.size(), options, triangles.data(),
                                                  triangles.size(), detail::each(counts, capsules));
    }
    uf_status overlap_box(Span<const uf_oriented_box> boxes, Span<bool> touching,
                          const uf_query_options* options = nullptr) const {
        return uf_world_overlap_box(get(), boxes.data(), boxes.size(), options, detail::each(touching, boxes));
    }
    uf_status overlap_box_objects(Span<const uf_oriented_box> boxes, Span<uint64_t> objects, Span<size_t> counts,
                                  const uf_query_options* options = nullptr) const {
        return uf_world_overlap_box_objects(get(), boxes.data(), boxes.size(), options, objects.data(), objects.size(),
                                            detail::each(counts, boxes));
    }
    uf_status overlap_box_triangles(Span<const uf_oriented_box> boxes, Span<uf_touched_triangle> triangles,
                                    Span<size_t> counts, const uf_query_options* options = nullptr) const {
        return uf_world_overlap_box_triangles(get(), boxes.data(), boxes.size(), options, triangles.data(),
                                              triangles.size(), detail::each(counts, boxes));
    }
    uf_status place_on_ground(Span<const uf_vec3> positions, Span<uf_ground> grounds,
                              const uf_ground_options* ground_options = nullptr,
                              const uf_query_options* options = nullptr) const {
        return uf_world_place_on_ground(get(), positions.data(), positions.size(), ground_options, options,
                                        detail::each(grounds, positions));
    }
    uf_status move_capsule(Span<const uf_capsule_move> moves, Span<uf_move_result> results,
                           const uf_move_options* move_options = nullptr,
                           const uf_query_options* options = nullptr) const {
        return uf_world_move_capsule(get(), moves.data(), moves.size(), move_options, options,
                                     detail::each(results, moves));
    }
    /// Each character gets an equal part of `contacts`, which may be empty.
    uf_status move_characters(Span<const uf_character> characters, Span<uf_character_result> results,
                              Span<uf_hit> contacts = {}, const uf_move_options* move_options = nullptr,
                              const uf_query_options* options = nullptr) {
        const size_t each = characters.size() == 0 ? 0 : contacts.size() / characters.size();
        return uf_world_move_characters(get(), characters.data(), characters.size(), move_options, options,
                                        detail::each(results, characters), contacts.data(), each);
    }

    // Tiles.

    uf_status set_focus(uf_vec3 position) { return uf_world_set_focus(get(), position); }
    uf_status set_focuses(Span<const uf_vec3> positions) {
        return uf_world_set_focuses(get(), positions.data(), positions.size());
    }
    uf_status shift_origin(uf_tile new_origin) { return uf_world_shift_origin(get(), new_origin); }
    uf_status get_origin(uf_origin& origin) const { return uf_world_get_origin(get(), &origin); }
    uf_status set_tile_rect(const uf_tile_rect* rect) { return uf_world_set_tile_rect(get(), rect); }
    uf_status take_changed_tiles(Span<uf_tile_change> changes, size_t& count) {
        return uf_world_take_changed_tiles(get(), changes.data(), changes.size(), &count);
    }
    /// `mesh` becomes empty for a tile that is empty or not active.
    uf_status get_tile_mesh(uf_tile tile, TileMesh& mesh) { return mesh.make(uf_world_get_tile_mesh, get(), tile); }
    uf_status report_navmesh(uf_tile tile, uf_version mesh_version, uf_version navmesh_version) {
        return uf_world_report_navmesh(get(), tile, mesh_version, navmesh_version);
    }
    uf_status settle() { return uf_world_settle(get()); }
    uf_status get_tile_at(uf_vec3 position, uf_tile& tile) const {
        return uf_world_get_tile_at(get(), position, &tile);
    }

    // For looking at.

    uf_status get_bvh_boxes(uint32_t max_depth, Span<uf_bvh_box> boxes, size_t& count) const {
        return uf_world_get_bvh_boxes(get(), max_depth, boxes.data(), boxes.size(), &count);
    }
    uf_status get_tile_grid(float height, Span<uf_tile_outline> outlines, size_t& count) const {
        return uf_world_get_tile_grid(get(), height, outlines.data(), outlines.size(), &count);
    }
    uf_status get_tile_triangles(uf_tile tile, Span<uf_tile_triangle> triangles, size_t& count) {
        return uf_world_get_tile_triangles(get(), tile, triangles.data(), triangles.size(), &count);
    }
    uf_status dump_obj(const uf_tile* tile, const char* utf8_path) { return uf_world_dump_obj(get(), tile, utf8_path); }
};

/// A uf_navigator: navmeshes that follow a world, and paths on them.
class Navigator : public Handle<uf_navigator, uf_navigator_destroy> {
public:
    using Handle::Handle;
    using Progress = void (*)(size_t done, size_t total, void* user);

    uf_status create(World& world, const uf_navigator_options* options = nullptr) {
        return make(uf_navigator_create, world.get(), options);
    }
    uf_status load(Span<const uint8_t> bytes, const uf_navigator_options* options = nullptr) {
        return make(uf_navigator_load, bytes.data(), bytes.size(), options);
    }
    uf_status save(Span<uint8_t> bytes, size_t& size) const {
        return uf_navigator_save(get(), bytes.data(), bytes.size(), &size);
    }
    uf_status add_agent(uint32_t& agent, const uf_agent_options* options = nullptr) {
        return uf_navigator_add_agent(get(), options, &agent);
    }
    uf_status get_character_options(uint32_t agent, uf_move_options& move, uf_ground_options& ground) const {
        return uf_navigator_get_character_options(get(), agent, &move, sizeof move, &ground, sizeof ground);
    }
    uf_status remove_agent(uint32_t agent) { return uf_navigator_remove_agent(get(), agent); }
    uf_status add_link(uint32_t id, uf_vec3 start, uf_vec3 end, const uf_link_options* options = nullptr) {
        return uf_navigator_add_link(get(), id, start, end, options);
    }
    uf_status add_wide_link(uint32_t id, uf_vec3 start_a, uf_vec3 start_b, uf_vec3 end_a, uf_vec3 end_b,
                            const uf_link_options* options = nullptr) {
        return uf_navigator_add_wide_link(get(), id, start_a, start_b, end_a, end_b, options);
    }
    uf_status remove_link(uint32_t id) { return uf_navigator_remove_link(get(), id); }
    uf_status set_link_enabled(uint32_t id, bool enabled) { return uf_navigator_set_link_enabled(get(), id, enabled); }
    uf_status set_link_excluded(uint32_t id, uint32_t agent, bool excluded) {
        return uf_navigator_set_link_excluded(get(), id, agent, excluded);
    }
    uf_status set_entry_points(Span<const uf_vec3> points) {
        return uf_navigator_set_entry_points(get(), points.data(), points.size());
    }
    uf_status get_link_state(uint32_t agent, uint32_t id, uf_link_state& state) const {
        return uf_navigator_get_link_state(get(), agent, id, &state);
    }
    uf_status get_link_curve(uint32_t agent, uint32_t link, uf_vec3 start, uf_vec3 end, Span<uf_vec3> points,
                             size_t& count) const {
        return uf_navigator_get_link_curve(get(), agent, link, start, end, points.data(), points.size(), &count);
    }
    uf_status get_links(uint32_t agent, Span<uf_navmesh_link> links, size_t& count) const {
        return uf_navigator_get_links(get(), agent, links.data(), links.size(), &count);
    }
    uf_status get_islands(uint32_t agent, Span<uf_navmesh_island> islands, size_t& count) const {
        return uf_navigator_get_islands(get(), agent, islands.data(), islands.size(), &count);
    }

    // Baking.

    uf_status update() { return uf_navigator_update(get()); }
    uf_status run_job(bool& ran) { return uf_navigator_run_job(get(), &ran); }
    uf_status get_pending_work(uint32_t& work) const { return uf_navigator_get_pending_work(get(), &work); }
    uf_status wait(Progress progress = nullptr, void* user = nullptr) {
        return uf_navigator_wait(get(), progress, user);
    }
    uf_status wait_near_focus(float radius, Progress progress = nullptr, void* user = nullptr) {
        return uf_navigator_wait_near_focus(get(), radius, progress, user);
    }
    uf_status get_failures(Span<uf_bake_failure> failures, size_t& count) const {
        return uf_navigator_get_failures(get(), failures.data(), failures.size(), &count);
    }
    uf_status get_stats(uf_navigator_stats& stats) const { return uf_navigator_get_stats(get(), &stats, sizeof stats); }

    // Queries.

    uf_status find_path(uint32_t agent, uf_vec3 start, uf_vec3 end, Span<uf_vec3> points, size_t& count, bool& complete,
                        const uf_path_options* options = nullptr) const {
        return uf_navigator_find_path(get(), agent, start, end, options, points.data(), points.size(), &count,
                                      &complete);
    }
    uf_status find_path_corners(uint32_t agent, uf_vec3 start, uf_vec3 end, Span<uf_path_corner> corners, size_t& count,
                                bool& complete, const uf_path_options* options = nullptr) const {
        return uf_navigator_find_path_corners(get(), agent, start, end, options, corners.data(), corners.size(), &count,
                                              &complete);
    }
    uf_status find_paths(uint32_t agent, Span<const uf_path_request> requests, Span<uf_path_result> results,
                         Span<uf_path_corner> corners, size_t& corner_count,
                         const uf_path_options* options = nullptr) const {
        return uf_navigator_find_paths(get(), agent, requests.data(), requests.size(), options,
                                       detail::each(results, requests), corners.data(), corners.size(),
                                       &corner_count);
    }
    uf_status is_reachable(uint32_t agent, uf_vec3 start, uf_vec3 end, bool& reachable,
                           const uf_path_options* options = nullptr) const {
        return uf_navigator_is_reachable(get(), agent, start, end, options, &reachable);
    }
    uf_status check_path(uint32_t agent, Span<const uf_path_corner> corners, size_t& good_count,
                         const uf_path_options* options = nullptr) const {
        return uf_navigator_check_path(get(), agent, corners.data(), corners.size(), options, &good_count);
    }
    uf_status nearest_point(uint32_t agent, uf_vec3 position, uf_vec3& point, uint8_t* area = nullptr,
                            const uf_path_options* options = nullptr) const {
        return uf_navigator_nearest_point(get(), agent, position, options, &point, area);
    }
    uf_status raycast(uint32_t agent, uf_vec3 start, uf_vec3 end, uf_navmesh_hit& hit,
                      const uf_path_options* options = nullptr) const {
        return uf_navigator_raycast(get(), agent, start, end, options, &hit);
    }
    uf_status move_along(uint32_t agent, uf_vec3 start, uf_vec3 end, uf_navmesh_hit& hit,
                         const uf_path_options* options = nullptr) const {
        return uf_navigator_move_along(get(), agent, start, end, options, &hit);
    }
    uf_status nearest_wall(uint32_t agent, uf_vec3 position, float max_distance, uf_navmesh_wall& wall,
                           const uf_path_options* options = nullptr) const {
        return uf_navigator_nearest_wall(get(), agent, position, max_distance, options, &wall);
    }
    uf_status explain_point(uint32_t agent, uf_vec3 position, uf_explanation& explanation,
                            const uf_path_options* options = nullptr) const {
        return uf_navigator_explain_point(get(), agent, position, options, &explanation);
    }
    uf_status explain_gap(uint32_t agent, uf_vec3 start, uf_vec3 end, uf_explanation& explanation,
                          const uf_path_options* options = nullptr) const {
        return uf_navigator_explain_gap(get(), agent, start, end, options, &explanation);
    }
    uf_status random_point(uint32_t agent, uf_vec3 center, float radius, uint64_t seed, uf_vec3& point,
                           const uf_path_options* options = nullptr) const {
        return uf_navigator_random_point(get(), agent, center, radius, seed, options, &point);
    }

    // For your own Detour.

    uf_status take_changed_tiles(uint32_t agent, Span<uf_tile_change> changes, size_t& count) {
        return uf_navigator_take_changed_tiles(get(), agent, changes.data(), changes.size(), &count);
    }
    uf_status get_tile_data(uint32_t agent, uf_tile tile, Span<uint8_t> bytes, size_t& size) const {
        return uf_navigator_get_tile_data(get(), agent, tile, bytes.data(), bytes.size(), &size);
    }
    uf_status get_detour_params(uint32_t agent, uf_detour_params& params) const {
        return uf_navigator_get_detour_params(get(), agent, &params);
    }

    // For looking at.

    uf_status get_triangles(uint32_t agent, const uf_tile* tile, Span<uf_navmesh_triangle> triangles,
                            size_t& count) const {
        return uf_navigator_get_triangles(get(), agent, tile, triangles.data(), triangles.size(), &count);
    }
    // There is room for as many triangles as both `indices`, with three each, and `areas` have.
    uf_status get_welded_mesh(uint32_t agent, Span<uf_vec3> positions, size_t& position_count, Span<uint32_t> indices,
                              Span<uint8_t> areas, size_t& triangle_count) const {
        const size_t capacity = areas.size() < indices.size() / 3 ? areas.size() : indices.size() / 3;
        return uf_navigator_get_welded_mesh(get(), agent, positions.data(), positions.size(), &position_count,
                                            indices.data(), areas.data(), capacity, &triangle_count);
    }
    uf_status dump_obj(uint32_t agent, const uf_tile* tile, const char* utf8_path) const {
        return uf_navigator_dump_obj(get(), agent, tile, utf8_path);
    }
};

inline uf_status merge_tile_stores(const char* utf8_into, const char* utf8_from, uint64_t* copied = nullptr) {
    return uf_tile_store_merge(utf8_into, utf8_from, copied);
}

/// A uf_distance_field: the cost of the way from everywhere to the nearest of some goals.
class DistanceField : public Handle<uf_distance_field, uf_distance_field_destroy> {
public:
    using Handle::Handle;

    uf_status create(const Navigator& navigator, uint32_t agent, Span<const uf_vec3> goals, float max_cost,
                     const uf_path_options* options = nullptr) {
        return make(uf_distance_field_create, navigator.get(), agent, goals.data(), goals.size(), max_cost, options);
    }
    uf_status sample(Span<const uf_vec3> positions, Span<float> costs) const {
        return uf_distance_field_sample(get(), positions.data(), positions.size(), detail::each(costs, positions),
                                        nullptr);
    }
    uf_status sample(Span<const uf_vec3> positions, Span<float> costs, Span<uf_path_corner> next_corners) const {
        // Too few corners must be refused, and NULL would mean that none are wanted.
        float* const room = detail::each(next_corners, positions) ? detail::each(costs, positions) : nullptr;
        return uf_distance_field_sample(get(), positions.data(), positions.size(), room, next_corners.data());
    }
    uf_status get_triangles(Span<uf_field_triangle> triangles, size_t& count) const {
        return uf_distance_field_get_triangles(get(), triangles.data(), triangles.size(), &count);
    }
};

/// A uf_crowd: walkers that follow paths and give way to each other.
class Crowd : public Handle<uf_crowd, uf_crowd_destroy> {
public:
    using Handle::Handle;
    using Task = void (*)(size_t index, void* context);
    using ParallelFor = void (*)(size_t count, Task task, void* context, void* user);

    uf_status create(Navigator& navigator, const uf_crowd_options* options = nullptr) {
        return make(uf_crowd_create, navigator.get(), options);
    }

    // Walkers and bodies.

    uf_status add(uint64_t id, uint32_t agent, uf_vec3 position, const uf_walker_options* options = nullptr) {
        return uf_crowd_add(get(), id, agent, position, options);
    }
    uf_status remove(uint64_t id) { return uf_crowd_remove(get(), id); }
    uf_status set_walker_options(uint64_t id, const uf_walker_options* options) {
        return uf_crowd_set_walker_options(get(), id, options);
    }
    uf_status set_target(uint64_t id, uf_vec3 target) { return uf_crowd_set_target(get(), id, target); }
    uf_status set_velocity(uint64_t id, uf_vec3 velocity) { return uf_crowd_set_velocity(get(), id, velocity); }
    uf_status teleport(uint64_t id, uf_vec3 position) { return uf_crowd_teleport(get(), id, position); }
    uf_status set_heading(uint64_t id, uf_vec3 direction) { return uf_crowd_set_heading(get(), id, direction); }
    uf_status replan(uint64_t id) { return uf_crowd_replan(get(), id); }
    uf_status finish_link(uint64_t id) { return uf_crowd_finish_link(get(), id); }
    uf_status leave_link(uint64_t id) { return uf_crowd_leave_link(get(), id); }
    uf_status set_positions(Span<const uint64_t> ids, Span<const uf_vec3> positions) {
        return uf_crowd_set_positions(get(), ids.data(), detail::each(positions, ids), ids.size());
    }
    uf_status set_body(uint64_t id, uf_vec3 position, uf_vec3 velocity, float radius, float height) {
        return uf_crowd_set_body(get(), id, position, velocity, radius, height);
    }
    uf_status set_box_body(uint64_t id, const uf_transform& transform, uf_vec3 half_extents, uf_vec3 velocity = {}) {
        return uf_crowd_set_box_body(get(), id, &transform, half_extents, velocity);
    }
    uf_status set_convex_body(uint64_t id, Span<const uf_vec3> points, uf_vec3 velocity, float height) {
        return uf_crowd_set_convex_body(get(), id, points.data(), points.size(), velocity, height);
    }
    uf_status set_body_layer(uint64_t id, uint8_t layer) { return uf_crowd_set_body_layer(get(), id, layer); }
    uf_status remove_body(uint64_t id) { return uf_crowd_remove_body(get(), id); }
    uf_status set_avoidance(uint8_t layer, uint8_t other_layer, uint32_t avoidance) {
        return uf_crowd_set_avoidance(get(), layer, other_layer, avoidance);
    }

    // Each frame.

    uf_status update(float seconds) { return uf_crowd_update(get(), seconds); }
    uf_status update_parallel(float seconds, ParallelFor parallel_for, void* user = nullptr) {
        return uf_crowd_update_parallel(get(), seconds, parallel_for, user);
    }
    uf_status get_walkers(Span<const uint64_t> ids, Span<uf_walker> walkers) const {
        return uf_crowd_get_walkers(get(), ids.data(), ids.size(), detail::each(walkers, ids));
    }
    uf_status get_path(uint64_t id, Span<uf_vec3> points, size_t& count) const {
        return uf_crowd_get_path(get(), id, points.data(), points.size(), &count);
    }
    uf_status get_stats(uf_crowd_stats& stats) const { return uf_crowd_get_stats(get(), &stats, sizeof stats); }

    // Saved games and rollback.

    uf_status save(Span<uint8_t> bytes, size_t& size) const {
        return uf_crowd_save(get(), bytes.data(), bytes.size(), &size);
    }
    uf_status restore(Span<const uint8_t> bytes) { return uf_crowd_restore(get(), bytes.data(), bytes.size()); }
};

}  // namespace uf
