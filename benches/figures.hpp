// The rows of docs/performance.md. A benchmark prints its own tables as it goes, and these rows when it ends.
#pragma once

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <vector>

#include "support.hpp"

namespace bench {

// One measurement, in seconds or bytes. The peer may also be another case of ours.
struct Figure {
    std::string work;
    double ours = 0;
    std::string peer{};
    double theirs = 0;
    size_t differing = 0;
    size_t compared = 0;
};

enum class Unit { seconds, bytes };

// Figures of the same work and peer, as from several levels, make one row of their geometric means.
class Rows {
public:
    Rows() = default;
    Rows(const Rows&) = delete;
    Rows& operator=(const Rows&) = delete;
    // scripts/bench looks for the heading.
    ~Rows() {
        std::printf("\nFor the manual:\n");
        for (const Row& row : rows_) print(row);
    }

    void add(const Figure& figure, Unit unit) {
        auto row = std::find_if(rows_.begin(), rows_.end(), [&](const Row& known) { return known.work == figure.work && known.peer == figure.peer; });
        if (row == rows_.end()) row = rows_.insert(row, {figure.work, figure.peer, unit});
        row->ours.push_back(figure.ours);
        row->theirs.push_back(figure.theirs);
        row->ratios.push_back(figure.theirs / figure.ours);
        row->differing += figure.differing;
        row->compared += figure.compared;
    }

private:
    struct Row {
        std::string work, peer;
        Unit unit;
        std::vector<double> ours{}, theirs{}, ratios{};
        size_t differing = 0, compared = 0;
    };

    static void print_number(double value, const char* after) { std::printf("%.*f%s", value < 10 ? 2 : value < 100 ? 1 : 0, value, after); }

    static void print_amount(double amount, Unit unit) {
        if (unit == Unit::bytes) return print_number(amount, " bytes");
        constexpr std::array names{" s", " ms", " µs", " ns"};
        size_t step = 0;
        for (; amount < 1 && step + 1 < names.size(); ++step) amount *= 1000;
        print_number(amount, names[step]);
    }

    static void print(const Row& row) {
        std::printf("| %s | ", row.work.c_str());
        print_amount(geometric_mean(row.ours), row.unit);
        std::printf(" | ");
        if (row.peer.empty()) {
            std::printf("| ");
        } else {
            std::printf("%s: ", row.peer.c_str());
            print_amount(geometric_mean(row.theirs), row.unit);
            std::printf(" | ");
            print_number(geometric_mean(row.ratios), " ");
        }
        if (!row.peer.empty() && row.ratios.size() > 1) {
            std::printf("(");
            print_number(*std::min_element(row.ratios.begin(), row.ratios.end()), "–");
            print_number(*std::max_element(row.ratios.begin(), row.ratios.end()), ") ");
        }
        std::printf("| ");
        if (row.compared > 0) std::printf(row.differing == 0 ? "%.0f%% " : "%.3f%% ", 100 * static_cast<double>(row.differing) / static_cast<double>(row.compared));
        std::printf("|\n");
    }

    std::vector<Row> rows_;
};

inline void report(const Figure& figure, Unit unit = Unit::seconds) {
    static Rows rows;
    rows.add(figure, unit);
}

}  // namespace bench
