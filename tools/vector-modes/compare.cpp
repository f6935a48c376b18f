// Asks the same queries of stores in each vector mode, in turns, and prints a table row for each.
// usage: compare-vector-modes SEED SQLITE_VEC_STORE OTHER_STORE...

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <list>

#include "retrieval/corpus/generator.hpp"

namespace {

using namespace retrieval;

constexpr int turns = 10;
constexpr int queries_per_turn = 20;

struct Contender {
  explicit Contender(const std::string& file) : store(file, sqlite::Access::read) {}

  void ask(const Query& query) {
    const auto start = std::chrono::steady_clock::now();
    const auto hits = store.search(query);
    times_ms.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    answers.push_back(ids_of(hits));
  }

  double median_ms() {
    std::ranges::sort(times_ms);
    return times_ms[times_ms.size() / 2];
  }

  Store store;
  std::vector<double> times_ms;
  std::vector<Ids> answers;
};

void print_row(Contender& contender, Contender& reference) {
  int identical = 0;
  double recall = 0;
  for (std::size_t i = 0; i < reference.answers.size(); ++i) {
    const Ids& right = reference.answers[i];
    identical += contender.answers[i] == right ? 1 : 0;
    const auto found =
        std::ranges::count_if(contender.answers[i], [&](auto& id) { return std::ranges::count(right, id); });
    recall += static_cast<double>(found) / static_cast<double>(right.size() * reference.answers.size());
  }
  fmt::print("| {} | {} | {:.3f} | {:.1f} | {:.3f} | {} of {} |\n", contender.store.size(),
             name_of(contender.store.layout().mode), contender.median_ms(),
             reference.median_ms() / contender.median_ms(), recall, identical, reference.answers.size());
}

}  // namespace

int main(int count, char** words) try {
  if (count < 4) throw std::invalid_argument("usage: compare-vector-modes SEED SQLITE_VEC_STORE OTHER_STORE...");
  std::list<Contender> contenders(words + 2, words + count);
  const Corpus corpus(static_cast<int>(contenders.front().store.size()), std::stoull(words[1]));
  for (int turn = 0; turn < turns; ++turn) {
    for (Contender& contender : contenders) {
      (void)contender.store.search({.embedding = corpus.probe(turn)});  // Loads the index, or warms the caches again.
      for (int i = 0; i < queries_per_turn; ++i) {
        contender.ask({.embedding = corpus.probe(10'000 + turn * queries_per_turn + i)});
      }
    }
  }
  for (Contender& contender : contenders) print_row(contender, contenders.front());
} catch (const std::exception& error) {
  fmt::print(stderr, "error: {}\n", error.what());
  return 1;
}
