#pragma once
// What the scenarios share: the generated corpus in a store, and the way that a set of queries is measured.

#include <bench/retrieval.hpp>
#include <bench/shapes.hpp>
#include <functional>

#include "retrieval/corpus/workloads.hpp"

namespace retrieval {

/// The parameter `vector_mode`.
VectorMode vector_mode(bench::Context& context);
/// The parameter `ef`.
int hnsw_ef(bench::Context& context);
/// A query's `limit`; 10 where it is not set.
int result_limit(const bench::Value& value);

/// The corpus of the parameters `entities`, `seed` and `vector_mode`, built once per run and recorded as facts.
class Fixture {
 public:
  explicit Fixture(bench::Context& context);

  /// The right answer to each of the workload's queries.
  [[nodiscard]] std::vector<Ids> answers(Workload workload) const;
  /// What each of `traversal_starts` reaches, sorted.
  [[nodiscard]] std::vector<Ids> reached() const;

  Corpus corpus;
  VectorMode mode;
  std::string directory;  ///< Holds the store's files and nothing else.
  std::string file;

 private:
  std::string truth_directory_;
};

/// Counts round a set of inputs. Each round starts elsewhere, so that short rounds still cover the set between them.
class Rotation {
 public:
  Rotation(const bench::Context& context, std::size_t size) : size_(size), next_(context.round() * 7919) {}
  std::size_t next() { return next_++ % size_; }

 private:
  std::size_t size_;
  std::size_t next_;
};

/// One query of a workload, and what it should find.
struct Case {
  std::string name;
  Query query;
  std::map<std::string, int> relevant;
  Ids must_return;
};

/// A word that one entity alone has, for each of `sample_entities`.
std::vector<Case> needle_cases(const Corpus& corpus);

/// Asks each case once, untimed, and reports the quality of the answers. Then times the cases in rotation, and checks
/// that their answers stay the same.
bench::retrieval::Scores measure_cases(bench::State& state, const std::vector<Case>& cases,
                                       const std::function<Ids(const Query&)>& ask);

}  // namespace retrieval
