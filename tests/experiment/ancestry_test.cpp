// The order of runs and the search of commits, in a real repository and without building or measuring.

#include <filesystem>

#include "experiment/bisection_search.hpp"
#include "experiment/run_order.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/program.hpp"

using namespace host;

namespace {

/// The working directory, while it exists. Each commit's subject is one letter; HEAD is `e`.
///   a - b - c - M - d - N - e     x is on top of b, and is not merged.
///        \     /     \ /
///         p - q       r
class AncestryFixture {
 public:
  AncestryFixture() {
    std::filesystem::current_path(directory_ / ".");
    run_git({"init", "--quiet"});
    const std::string empty_tree = run_git({"write-tree"});
    for (const std::string_view letters : {"a", "ba", "cb", "pb", "qp", "xb", "Mcq", "dM", "rd", "Ndr", "eN"}) {
      test::Arguments arguments{"commit-tree", empty_tree, "-m", std::string(letters.substr(0, 1))};
      for (const char parent : letters.substr(1)) arguments.insert(arguments.end(), {"-p", hashes[parent]});
      hashes[letters.front()] = run_git(arguments);
    }
    run_git({"update-ref", "HEAD", hashes['e']});
  }
  AncestryFixture(const AncestryFixture&) = delete;
  AncestryFixture& operator=(const AncestryFixture&) = delete;
  ~AncestryFixture() { std::filesystem::current_path(previous_directory_); }

  /// `commits` has a letter for each run, in date order; `-` is a run without a commit, and `?` an unknown commit.
  std::string order(const std::string& commits, char tip) {
    std::vector<RunHeader> runs;
    for (const char letter : commits)
      runs.push_back({.commit = letter == '?' ? "0123456789" : hashes[letter].substr(0, 10)});
    std::string ordered;
    for (const std::size_t index : order_runs(runs, hashes[tip]).indices) ordered += commits[index];
    return ordered;
  }

  CommitBisection search(const std::string& slow_commits, const std::string& broken_commits = "") {
    const auto is_among = [&](const std::string& letters, const std::string& commit) {
      return std::ranges::any_of(letters, [&](char letter) { return hashes[letter] == commit; });
    };
    return bisect_commits(hashes['a'], hashes['e'], {},
                          [&](const std::string& base, const std::string& commit, const Names&) {
                            if (is_among(broken_commits, commit)) throw InputError("cannot build it");
                            const bool has_regressed = is_among(slow_commits, commit) && !is_among(slow_commits, base);
                            return Probe{{.commit = commit},
                                         has_regressed ? Probe::Classification::regressed : Probe::Classification::good,
                                         {"s"}};
                          });
  }

  std::map<char, std::string> hashes;

 private:
  std::string run_git(test::Arguments arguments) const {
    arguments.insert(arguments.begin(), {"git", "-c", "user.name=test", "-c", "user.email=test@example.com"});
    const auto result = test::run(arguments, {}, directory_ / ".");
    REQUIRE(result.status == 0);
    return std::string(trim(result.out));
  }

  test::TempDir directory_;
  std::filesystem::path previous_directory_ = std::filesystem::current_path();
};

}  // namespace

TEST_CASE("runs follow one line of ancestry, in commit order") {
  AncestryFixture repository;
  CHECK(repository.order("edxc?ba", 'e') == "abcde");
  CHECK(repository.order("edxcba", 'x') == "abx");
  CHECK(repository.order("apqcMre", 'e') == "acMre");  // `c` is no descendant of `p` or `q`.
  CHECK(repository.order("aqpMe", 'e') == "apqMe");
  CHECK(repository.order("-e-ax-", 'e') == "-a-e-");
  CHECK(repository.order("?-?", 'e') == "?-?");
  CHECK(repository.order("x", 'e').empty());
  CHECK(resolve_branch("") == repository.hashes['e']);
  CHECK_THROWS_WITH(resolve_branch("absent"), ContainsSubstring("--branch: \"absent\""));
}

TEST_CASE("a search of commits enters a merged branch, and skips commits that do not build") {
  AncestryFixture repository;
  CHECK(repository.search("cMdrNe").subject == "c");
  CHECK(repository.search("qMdrNe").subject == "q");
  CHECK(repository.search("MdrNe").subject == "M");
  CHECK(repository.search("rNe", "M").subject == "r");
  const CommitBisection undecided = repository.search("drNe", "M");
  CHECK(undecided.get_deciding_search().undecided.at(0).commit == repository.hashes['M']);
  CHECK_FALSE(undecided.parent_comparison);
  CHECK_THROWS_WITH(bisect_commits(repository.hashes['x'], repository.hashes['e'], {}, {}),
                    ContainsSubstring("their merge base is " + repository.hashes['b'].substr(0, 7)));
}
