// The convex brushes of a level's OBJ file, read and tested without the library.
#pragma once

#include <sstream>

#include "levels.hpp"

namespace bench {

// Each group whose name starts with brush_ is one. Its faces look outwards.
class Brushes {
public:
    explicit Brushes(const std::filesystem::path& obj) {
        std::ifstream file(obj);
        std::vector<Vector> vertices;
        bool is_brush = false;
        for (std::string line, word; std::getline(file, line);) {
            std::istringstream words(line);
            word.clear();
            words >> word;
            if (word == "v") {
                Vector& vertex = vertices.emplace_back();
                words >> vertex[0] >> vertex[1] >> vertex[2];
            } else if (word == "g") {
                is_brush = line.rfind("g brush_", 0) == 0;
                if (is_brush) brushes_.emplace_back();
            } else if (word == "f" && is_brush) {
                std::vector<Vector> corners;
                for (size_t number = 0; words >> number;) corners.push_back(vertices.at(number - 1));
                add_face(corners);
            }
        }
    }

    // Whether a point is more than an inch inside one.
    bool hold(uf_vec3 point) const {
        const auto is_behind = [&](const Plane& plane) { return dot(plane.normal, {point.x, point.y, point.z}) < plane.offset - 1; };
        return std::any_of(brushes_.begin(), brushes_.end(), [&](const std::vector<Plane>& planes) {
            return planes.size() >= 4 && std::all_of(planes.begin(), planes.end(), is_behind);
        });
    }

private:
    using Vector = std::array<double, 3>;
    struct Plane {
        Vector normal;
        double offset;
    };

    static double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

    void add_face(const std::vector<Vector>& corners) {
        Vector normal{};
        for (size_t index = 0; index < corners.size(); ++index) {
            const Vector& a = corners[index];
            const Vector& b = corners[(index + 1) % corners.size()];
            for (size_t axis = 0; axis < 3; ++axis) normal[axis] += a[(axis + 1) % 3] * b[(axis + 2) % 3] - a[(axis + 2) % 3] * b[(axis + 1) % 3];
        }
        const double length = std::sqrt(dot(normal, normal));
        // The file's rounding leaves a speck with no true direction.
        if (length < 0.1) return;
        for (double& part : normal) part /= length;
        brushes_.back().push_back({normal, dot(normal, corners[0])});
    }

    std::vector<std::vector<Plane>> brushes_;
};

}  // namespace bench
