// Catch2's main, with skipped test cases, which Catch2 2 lacks, and with the listing that register_cases.cmake reads.

#define CATCH_CONFIG_RUNNER
#include <algorithm>
#include <cstdio>
#include <set>
#include <string_view>
#include <utility>

#include "support/catch.hpp"

namespace {

/// SKIP_RETURN_CODE in register_cases.cmake.
constexpr int skipped_exit_status = 77;

/// The name of each skipped test case, with the reason.
std::set<std::pair<std::string, std::string>> skips;

std::vector<std::string> list_selected_cases(Catch::Session& session) {
  const Catch::IConfig& config = session.config();
  std::vector<std::string> names;
  for (const auto& each : Catch::filterTests(Catch::getAllTestCasesSorted(config), config.testSpec(), config))
    names.push_back(each.getTestCaseInfo().name);
  std::ranges::sort(names);  // Recent versions of Catch2 shuffle them, but ctest's test numbers must be stable.
  return names;
}

/// Returns a test specification that matches `name` literally, and cannot be mistaken for an option.
std::string escape_case_name(std::string_view name) {
  std::string escaped;
  for (const char character : name) {
    if (std::string_view("\\,[]\"~-").find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

}  // namespace

void test::record_skip(const std::string& reason) {
  skips.emplace(Catch::getResultCapture().getCurrentTestName(), reason);
}

int main(int argc, char** argv) {
  Catch::Session session;
  if (argc == 2 && std::string_view(argv[1]) == "--list-for-ctest") {
    for (const std::string& name : list_selected_cases(session))
      std::printf("bench_add_case([==[%s]==] [==[%s]==])\n", name.c_str(), escape_case_name(name).c_str());
    return 0;
  }
  // Catch2 2 returns the number of failures, which could equal `skipped_exit_status`.
  const bool has_failed = session.run(argc, argv) != 0;
  for (const auto& [name, reason] : skips) std::printf("SKIPPED: %s (%s)\n", name.c_str(), reason.c_str());
  if (has_failed) return 1;
  // Catch2 2 succeeds when no test case matches.
  if (!session.configData().testsOrTags.empty() && list_selected_cases(session).empty()) return 1;
  return skips.empty() ? 0 : skipped_exit_status;
}
