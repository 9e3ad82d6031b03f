#include "picture.hpp"

#include "camera.hpp"
#include "png.hpp"

namespace {

using Colour = Vec3;
constexpr Colour paper{255, 255, 255}, stone{222, 214, 200}, ink{30, 45, 65}, sky_blue{140, 200, 228},
    amber{255, 208, 115}, path_blue{25, 90, 190}, door_red{220, 40, 50}, wood{165, 105, 55};

char to_byte(float channel) { return static_cast<char>(std::lround(std::min(channel, 255.0F))); }

// The navmesh as a mesh of its own, so that a clamp tells which of its triangles lies over a point.
class NavmeshPaint {
public:
    NavmeshPaint(const Level& level, const std::vector<uf_tile>& rebuilt_tiles)
        : level_(level), rebuilt_tiles_(rebuilt_tiles), triangles_(level.navmesh()) {
        std::vector<Vec3> corners;
        std::vector<uint32_t> indices;
        for (const uf_navmesh_triangle& triangle : triangles_) {
            corners.insert(corners.end(), triangle.corners, triangle.corners + 3);
        }
        for (uint32_t index = 0; index < corners.size(); ++index) indices.push_back(index);
        check(mesh_.create(corners, indices));
    }

    Colour at(Vec3 point, float line_width) const {
        uf_hit hit{};
        check(mesh_.clamp(point, level_.metre, 0.4F * level_.metre, hit));
        if (hit.triangle == UF_NO_HIT) return stone;

        const uf_navmesh_triangle& triangle = triangles_[hit.triangle];
        const bool rebuilt = std::count(rebuilt_tiles_.begin(), rebuilt_tiles_.end(), triangle.tile) != 0;
        const Colour fill = rebuilt ? amber : sky_blue;
        if (!(level_.tile_at(point + Vec3{3, 0, 3} * line_width) == level_.tile_at(point))) return paper;
        for (int side = 0; side < 3; ++side) {
            const Vec3 start = triangle.corners[side], edge = in_plan(triangle.corners[(side + 1) % 3] - start);
            if (triangle.on_outline[side] && std::abs(cross(edge, point - start).y) < line_width * length(edge)) {
                return mix(fill, ink, 0.3F);
            }
        }
        return fill;
    }

private:
    const Level& level_;
    const std::vector<uf_tile>& rebuilt_tiles_;
    std::vector<uf_navmesh_triangle> triangles_;
    uf::Mesh mesh_;
};

// Two samples each way make a pixel.
class Canvas {
public:
    explicit Canvas(const Level& level)
        : level_(level), camera_(level, 2400), colours_(index(0, camera_.height), paper), depths_(colours_.size()) {}

    void draw_world(const NavmeshPaint& navmesh) {
        std::vector<uf_ray> rays(camera_.width);
        std::vector<uf_hit> hits(camera_.width);
        for (int y = 0; y < camera_.height; ++y) {
            for (int x = 0; x < camera_.width; ++x) rays[x] = camera_.ray(x, y);
            check(level_.world.raycast(rays, hits, &front_faces_));
            for (int x = 0; x < camera_.width; ++x) {
                depths_[index(x, y)] = hits[x].distance;
                if (hits[x].triangle != UF_NO_HIT) colours_[index(x, y)] = shade(hits[x], navmesh);
            }
        }
    }

    // A path has corners only where it turns in plan, so each dot of the line is clamped, as a character is.
    void draw_path(Vec3 position, const std::vector<Vec3>& corners, Colour colour, int radius) {
        const uf_query_options ground = only(level_layer);
        for (const Vec3 corner : corners) {
            const Vec3 way = in_plan(corner - position);
            const int dots = 1 + static_cast<int>(length(way) / camera_.sample);
            for (int done = 0; done < dots; ++done) {
                uf_hit hit{};
                position = position + way * (1 / static_cast<float>(dots));
                check(level_.world.clamp(position, level_.metre, 2 * level_.metre, hit, &ground));
                if (hit.triangle != UF_NO_HIT) position.y = hit.position.y;
                draw_dot(camera_.project(position), colour, radius);
            }
        }
    }

    bool save(const char* path) const {
        std::string rgb;
        for (int y = 0; y + 1 < camera_.height; y += 2) {
            for (int x = 0; x + 1 < camera_.width; x += 2) {
                const Colour sum = colours_[index(x, y)] + colours_[index(x + 1, y)] + colours_[index(x, y + 1)] +
                                   colours_[index(x + 1, y + 1)];
                for (const float channel : {sum.x, sum.y, sum.z}) rgb += to_byte(channel / 4);
            }
        }
        return png::write(path, camera_.width / 2, camera_.height / 2, rgb);
    }

private:
    size_t index(int x, int y) const { return static_cast<size_t>(y) * camera_.width + x; }

    Colour shade(const uf_hit& hit, const NavmeshPaint& navmesh) const {
        Colour colour = hit.object == door_id ? door_red : hit.object >= first_character_id ? ink * 2 : wood;
        if (hit.object == level_id) colour = hit.normal.y > 0.5F ? navmesh.at(hit.position, camera_.sample) : stone;

        const Vec3 sun = unit({-0.62F, 0.76F, -0.05F});
        const uf_ray to_sun{hit.position + Vec3(hit.normal) * camera_.sample, sun, 15 * level_.metre};
        bool shadowed = false;
        check(level_.world.occluded(to_sun, shadowed, &front_faces_));
        const float sunlight = shadowed ? 0 : std::max(0.0F, dot(hit.normal, sun));
        return colour * (0.7F + 0.08F * hit.normal.y + 0.26F * sunlight);
    }

    void draw_dot(Vec3 seen, Colour colour, int radius) {
        const int middle_x = static_cast<int>(seen.x), middle_y = static_cast<int>(seen.y);
        const float depth = seen.z - 3 * static_cast<float>(radius) * camera_.sample;
        for (int y = std::max(0, middle_y - radius); y < std::min(camera_.height, middle_y + radius); ++y) {
            for (int x = std::max(0, middle_x - radius); x < std::min(camera_.width, middle_x + radius); ++x) {
                if (depth < depths_[index(x, y)]) colours_[index(x, y)] = colour;
            }
        }
    }

    // Culling lets the camera see through ceilings.
    static uf_query_options culling() {
        auto options = uf::defaults<uf_query_options>();
        options.cull_back_faces = true;
        return options;
    }

    const Level& level_;
    const Camera camera_;
    const uf_query_options front_faces_ = culling();
    std::vector<Colour> colours_;
    std::vector<float> depths_;
};

void add_characters(Level& level, const Crowd& crowd) {
    uf::Mesh body;
    check(body.create_capsule(character_radius * level.metre, (character_height / 2 - character_radius) * level.metre,
                              10));
    auto options = uf::defaults<uf_object_options>();
    options.usage = UF_USAGE_QUERIES_ONLY;
    options.layers = prop_layer;
    uint64_t id = first_character_id;
    for (const uf_walker& walker : crowd.walkers) {
        const Vec3 middle = Vec3(walker.position) + up * (character_height / 2 * level.metre);
        check(level.world.add_object(id++, body, uf::translation(middle.x, middle.y, middle.z), &options));
    }
}

}  // namespace

void write_picture(const char* path, Level& level, const Stage& stage, const Crowd& crowd,
                   const std::vector<uf_tile>& rebuilt_tiles) {
    check(level.world.settle());  // Lets the navmesh see the fan as it stands.
    level.rebake();
    add_characters(level, crowd);
    Canvas canvas(level);
    canvas.draw_world(NavmeshPaint(level, rebuilt_tiles));

    for (uint64_t id = 0; id < crowd.walkers.size(); id += 50) {
        canvas.draw_path(crowd.walkers[id].position, crowd.path(id), path_blue, 1);
    }
    std::vector<Vec3> detour;
    level.find_path(stage.walk_start, stage.walk_end, detour);
    canvas.draw_path(stage.walk_start, detour, door_red, 3);

    if (!canvas.save(path)) fail(("cannot write " + std::string(path)).c_str());
}
