#pragma once
// Queries on the generated corpus, and their right answers.

#include "retrieval/corpus/generator.hpp"

namespace retrieval {

enum class Workload { semantic, common_term, filtered };

[[nodiscard]] std::vector<Query> queries_of(const Corpus& corpus, Workload workload);
/// 64 entities from all over the corpus.
[[nodiscard]] std::vector<int> sample_entities(const Corpus& corpus);

inline constexpr int traversal_depth = 2;
/// 32 entities that point to the hub.
[[nodiscard]] Ids traversal_starts();

/// Worked out from the generator by plain loops, with none of the store's code.
struct GroundTruth {
  std::string digest;                       ///< Of every field of every entity.
  std::array<std::vector<Ids>, 3> answers;  ///< For each workload and query, best first.
  std::vector<Ids> reached;                 ///< For each start of a traversal, sorted.
};

[[nodiscard]] GroundTruth ground_truth(const Corpus& corpus);

}  // namespace retrieval
