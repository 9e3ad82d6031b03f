// Runs all of a program's tests, or those of one source file: `core_tests rays_test`.
// ctest gives each file a process of its own, so that files run side by side and share no hooks.
#include <gtest/gtest.h>

#include <cstdio>
#include <filesystem>
#include <string>

namespace {

// The end of a filter that leaves out the tests which this platform cannot run.
#ifdef __EMSCRIPTEN__
// They need threads or a folder store. Web.* checks that those are refused.
const char* const LEFT_OUT =
    "-*Thread*:*Workers*:Turns.*:Store.*:Formats.TheStoreOf*"
    ":Jobs.ASlowOldJob*:Jobs.HandlesGoInAnyOrder*";
#else
const char* const LEFT_OUT = "";
#endif

// A GoogleTest filter that names each test in the file, or nothing if it has none.
std::string tests_in(const std::string& file) {
    std::string filter;
    const testing::UnitTest& all = *testing::UnitTest::GetInstance();
    for (int suite_index = 0; suite_index < all.total_test_suite_count(); ++suite_index) {
        const testing::TestSuite& suite = *all.GetTestSuite(suite_index);
        for (int index = 0; index < suite.total_test_count(); ++index) {
            const testing::TestInfo& test = *suite.GetTestInfo(index);
            if (std::filesystem::path(test.file()).stem() != file) continue;
            filter.append(suite.name()).append(".").append(test.name()).append(":");
        }
    }
    return filter;
}

}  // namespace

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    if (argc > 1) {
        const std::string filter = tests_in(argv[1]);
        if (argc > 2 || filter.empty()) {
            std::fprintf(stderr, "Give the name of one of this program's files of tests, without .cpp.\n");
            return 2;
        }
        testing::GTEST_FLAG(filter) = filter + LEFT_OUT;
    }
    const int status = RUN_ALL_TESTS();
    return testing::UnitTest::GetInstance()->test_to_run_count() == 0 ? 2 : status;
}
