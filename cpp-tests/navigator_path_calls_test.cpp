// The C side of batches, reachability, kept paths, slides, walls and link states. tests/paths checks the answers at
// length.

#include <underfoot.hpp>

#include "navigator_support.hpp"

namespace {

using namespace support;

constexpr uf_vec3 NOWHERE{500, 0, 20};

class PathCalls : public testing::Test, protected Site {
protected:
    PathCalls() {
        add_rooms();
        bake();
        wrapped = uf::Navigator(navigator.release());
    }

    uf::Navigator wrapped;
    std::vector<uf_path_corner> corners = std::vector<uf_path_corner>(64);
    size_t count = 0;
};

TEST_F(PathCalls, ABatchPacksItsCornersAndNamesEachOutcome) {
    const uf_vec3 via[] = {{10, 0, 3}, NOWHERE};
    const std::vector<uf_path_request> requests{{WEST_ROOM, {9, 0, 17}, nullptr, 0},
                                                {NOWHERE, EAST_ROOM, nullptr, 0},
                                                {WEST_ROOM, NOWHERE, nullptr, 0},
                                                {WEST_ROOM, EAST_ROOM, via, 2},
                                                {WEST_ROOM, EAST_ROOM, via, 1}};
    std::vector<uf_path_result> results(requests.size());
    ASSERT_OK(wrapped.find_paths(0, requests, results, corners, count));
    const uint32_t outcomes[] = {UF_PATH_ARRIVED, UF_PATH_START_OFF_NAVMESH, UF_PATH_END_OFF_NAVMESH,
                                 UF_PATH_VIA_OFF_NAVMESH, UF_PATH_ARRIVED};
    size_t next = 0;
    for (size_t index = 0; index < results.size(); ++index) {
        EXPECT_TRUE(results[index].outcome == outcomes[index] && results[index].first_corner == next) << index;
        next += results[index].corner_count;
    }
    EXPECT_TRUE(next == count && results[4].via_reached == 1 && corners[count - 1].position.x == EAST_ROOM.x);
    EXPECT_NEAR(results[0].length, 5, 1e-4);

    const float length = results[4].length;
    results[4] = {};
    corners.resize(3);
    EXPECT_FAILS(wrapped.find_paths(0, requests, results, corners, count), UF_ERROR_BUFFER_TOO_SMALL, "corners");
    EXPECT_TRUE(count == next && results[4].length == length);
    const std::vector<uf_path_request> bad{requests[0], {WEST_ROOM, EAST_ROOM, nullptr, 1}};
    EXPECT_FAILS(wrapped.find_paths(0, bad, results, corners, count), UF_ERROR_INVALID_ARGUMENT, "via of request 1");
}

TEST_F(PathCalls, APathObeysTheOptionsForItsEndAndItsSearch) {
    auto options = defaults(uf_path_options_init);
    bool complete = true;
    const auto find = [&] {
        return wrapped.find_path_corners(0, WEST_ROOM, NOWHERE, corners, count, complete, &options);
    };
    options.allow_end_off_navmesh = true;
    ASSERT_OK(find());
    EXPECT_TRUE(!complete && corners[count - 1].position.x > 48);
    options.end_tolerance = 460;
    EXPECT_TRUE(find() == UF_OK && complete);
    options.max_nodes = 1;
    EXPECT_FAILS(find(), UF_ERROR_INVALID_ARGUMENT, "max_nodes");
}

TEST_F(PathCalls, ADoorAndALinkChangeWhatIsReachableAndWhichPathsAreGood) {
    bool yes = false;
    size_t good = 0;
    const auto reachable = [&] { return succeeded(wrapped.is_reachable(0, WEST_ROOM, EAST_ROOM, yes)) && yes; };
    const auto is_good = [&] {
        return succeeded(wrapped.check_path(0, {corners.data(), count}, good)) && good == count;
    };
    ASSERT_OK(wrapped.find_path_corners(0, WEST_ROOM, EAST_ROOM, corners, count, yes));
    EXPECT_TRUE(reachable() && is_good());
    add(4, door_shape(), door_pose(SHUT));
    ASSERT_OK(wrapped.wait());
    EXPECT_FALSE(reachable() || is_good());

    ASSERT_OK(wrapped.add_link(1, {17, 0, 25}, {21, 0, 25}));
    ASSERT_OK(wrapped.add_link(2, {17, 0, 25}, NOWHERE));
    ASSERT_OK(wrapped.find_path_corners(0, WEST_ROOM, EAST_ROOM, corners, count, yes));
    EXPECT_TRUE(reachable() && is_good());
    ASSERT_OK(wrapped.set_link_enabled(1, false));
    EXPECT_FALSE(reachable() || is_good());
    uf_link_state state{};
    ASSERT_OK(wrapped.get_link_state(0, 1, state));
    EXPECT_TRUE(state.joined && !state.enabled && state.start.x == 17 && state.end.x == 21);
    ASSERT_OK(wrapped.get_link_state(0, 2, state));
    EXPECT_TRUE(!state.joined && state.enabled && state.start_on_navmesh && !state.end_on_navmesh);
}

TEST_F(PathCalls, AMoveSlidesUpToTheNearestWall) {
    uf_navmesh_hit hit{};
    uf_navmesh_wall wall{};
    ASSERT_OK(wrapped.move_along(0, {16, 0, 18}, {22, 0, 22}, hit));
    EXPECT_TRUE(hit.blocked && std::abs(hit.position.z - 22) < 0.1F);
    ASSERT_OK(wrapped.nearest_wall(0, {15, 0, 22}, 5, wall));
    EXPECT_TRUE(wall.found && wall.normal.x < -0.99F && std::abs(15 + wall.distance - hit.position.x) < 0.1F);
    ASSERT_OK(wrapped.nearest_wall(0, {15, 0, 22}, 2, wall));
    EXPECT_TRUE(!wall.found && wall.distance == 2);
}

}  // namespace
