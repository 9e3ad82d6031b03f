// Draws speed ratios as an SVG: a panel for each workload, and a pair of bars for each mesh.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

namespace bench {

class Chart {
public:
    void add(const std::string& mesh, const std::string& workload, double single, double batched) {
        bars_.push_back({position_in(meshes_, mesh), position_in(workloads_, workload), single, batched});
    }

    void write(const std::string& path) const {
        const double bottom = row_top(meshes_.size());
        std::ostringstream svg;
        svg << R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="12" width=")"
            << panel_left(workloads_.size()) << R"(" height=")" << bottom + 40 << "\">\n"
            << R"(<rect width="100%" height="100%" fill="white"/>)" << '\n';
        for (size_t row = 0; row < meshes_.size(); ++row) text(svg, 8, row_top(row) + 17, meshes_[row]);
        for (size_t panel = 0; panel < workloads_.size(); ++panel) {
            double longest = 2;
            for (const Bar& bar : bars_) longest = bar.panel == panel ? std::max(longest, bar.batched) : longest;
            const double left = panel_left(panel);
            const double unit = (panel_width - 50) / longest;
            text(svg, left, 20, workloads_[panel]);
            for (const Bar& bar : bars_) {
                if (bar.panel != panel) continue;
                labelled_bar(svg, left, row_top(bar.row), unit, bar.single, single_colour);
                labelled_bar(svg, left, row_top(bar.row) + 13, unit, bar.batched, batched_colour);
            }
            box(svg, left + unit, 26, 1, bottom - 30, "black");
        }
        box(svg, 8, bottom + 12, 12, 12, single_colour);
        text(svg, 26, bottom + 22, "1 a call");
        box(svg, 88, bottom + 12, 12, 12, batched_colour);
        text(svg, 106, bottom + 22, "256 a call");
        text(svg, panel_left(0), bottom + 22, "The peer's time over Underfoot's. Past the black line, Underfoot is faster.");
        if (!(std::ofstream(path) << svg.str() << "</svg>\n")) {
            std::fprintf(stderr, "Cannot write %s\n", path.c_str());
            std::exit(EXIT_FAILURE);
        }
    }

private:
    struct Bar {
        size_t row, panel;
        double single, batched;
    };

    static constexpr double panel_width = 230;
    static constexpr const char* single_colour = "#e0a030";
    static constexpr const char* batched_colour = "#3078b8";

    static double panel_left(size_t panel) { return 180 + panel_width * static_cast<double>(panel); }
    static double row_top(size_t row) { return 32 + 36 * static_cast<double>(row); }

    static size_t position_in(std::vector<std::string>& names, const std::string& name) {
        if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
        return static_cast<size_t>(std::find(names.begin(), names.end(), name) - names.begin());
    }

    static void box(std::ostream& svg, double x, double y, double width, double height, const char* colour) {
        svg << R"(<rect x=")" << x << R"(" y=")" << y << R"(" width=")" << width << R"(" height=")" << height
            << R"(" fill=")" << colour << "\"/>\n";
    }

    static void text(std::ostream& svg, double x, double y, const std::string& words) {
        svg << R"(<text x=")" << x << R"(" y=")" << y << "\">";
        // A mesh is named after its file, which may hold markup.
        for (const char letter : words) svg << (letter == '<' ? "&lt;" : letter == '&' ? "&amp;" : std::string(1, letter));
        svg << "</text>\n";
    }

    static void labelled_bar(std::ostream& svg, double x, double y, double unit, double ratio, const char* colour) {
        box(svg, x, y, unit * ratio, 12, colour);
        std::ostringstream label;
        label.precision(2);
        label << std::fixed << ratio;
        text(svg, x + unit * std::max(ratio, 1.0) + 5, y + 10, label.str());
    }

    std::vector<std::string> meshes_;
    std::vector<std::string> workloads_;
    std::vector<Bar> bars_;
};

}  // namespace bench
