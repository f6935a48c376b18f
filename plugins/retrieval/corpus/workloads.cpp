#include "retrieval/corpus/workloads.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <unordered_map>

#include "retrieval/corpus/digest.hpp"

namespace retrieval {
namespace {

/// The 50 best entities, which is as many as a hybrid search fuses; the earlier wins a tie.
class Leaders {
 public:
  void offer(int index, double score) {
    if (best_.size() == 50 && -score >= best_.rbegin()->first) return;
    best_.emplace(-score, index);
    if (best_.size() > 50) best_.erase(std::prev(best_.end()));
  }

  void add_reciprocal_ranks(std::map<int, double>& sums) const {
    int rank = 0;
    for (const auto& entry : best_) sums[entry.second] += 1.0 / (60 + ++rank);
  }

  [[nodiscard]] Ids top(std::size_t count) const {
    Ids ids;
    for (const auto& entry : best_) ids.push_back(Corpus::id(entry.second));
    ids.resize(std::min(count, ids.size()));
    return ids;
  }

 private:
  std::set<std::pair<double, int>> best_;
};

/// BM25 for one word at a time, as FTS5 defines it. With one word, its rarity does not change the order.
class WordCounts {
 public:
  explicit WordCounts(const std::vector<Query>& queries) {
    for (const Query& query : queries) counts_[query.text];
  }

  void add(int index, const std::string& text) {
    lengths_.push_back(0);
    for (std::size_t start = 0, end = 0; end != std::string::npos; start = end + 1, ++lengths_.back()) {
      end = text.find(' ', start);
      if (const auto word = counts_.find(text.substr(start, end - start)); word != counts_.end()) ++word->second[index];
    }
  }

  [[nodiscard]] Leaders rank(const std::string& word) const {
    const double mean_length = std::reduce(lengths_.begin(), lengths_.end()) / static_cast<double>(lengths_.size());
    Leaders leaders;
    for (const auto& [index, count] : counts_.at(word)) {
      leaders.offer(index, count * 2.2 / (count + 1.2 * (0.25 + 0.75 * lengths_[index] / mean_length)));
    }
    return leaders;
  }

 private:
  std::unordered_map<std::string, std::map<int, int>> counts_;
  std::vector<double> lengths_;
};

double product(const Embedding& a, const Embedding& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus<>(), std::multiplies<double>());
}

bool passes(const Summary& entity, const Filter& filter) {
  return (!filter.type || entity.type == *filter.type) && (!filter.platform || entity.platform == *filter.platform) &&
         (!filter.since || entity.time >= *filter.since) && (!filter.until || entity.time < *filter.until);
}

Leaders fused(const Leaders& first, const Leaders& second) {
  std::map<int, double> sums;
  first.add_reciprocal_ranks(sums);
  second.add_reciprocal_ranks(sums);
  Leaders leaders;
  for (const auto& [index, sum] : sums) leaders.offer(index, sum);
  return leaders;
}

Ids reached_from(const std::string& start, const std::unordered_map<std::string, Ids>& edges) {
  std::set<std::string> reached{start};
  for (int step = 0; step < traversal_depth; ++step) {
    for (const auto& id : Ids(reached.begin(), reached.end())) reached.insert(edges.at(id).begin(), edges.at(id).end());
  }
  reached.erase(start);
  return {reached.begin(), reached.end()};
}

void add_to(Digest& digest, const Entity& entity) {
  const auto& [id, type, platform, time, title] = entity.summary;
  for (const auto& field : {id, type, platform, std::to_string(time), title, entity.text}) digest.add(field);
  digest.add(entity.embedding.data(), entity.embedding.size() * sizeof(float));
  for (const auto& edge : entity.edges) digest.add(edge);
}

}  // namespace

std::vector<Query> queries_of(const Corpus& corpus, Workload workload) {
  std::vector<Query> queries(workload == Workload::common_term ? 20 : 60);
  int number = 0;
  for (Query& query : queries) {
    query.embedding = corpus.probe(1000 * static_cast<int>(workload) + number);
    if (workload == Workload::common_term) query.text = Corpus::word(10 + number);
    if (workload == Workload::filtered) {
      const std::int64_t since = Corpus::first_time + Corpus::time_span / 120 * number;
      query.filter = {"document", Corpus::platforms[number % 4], since, since + Corpus::time_span / 2};
    }
    ++number;
  }
  return queries;
}

std::vector<int> sample_entities(const Corpus& corpus) {
  std::vector<int> indexes;
  for (int i = 1; i <= 64; ++i) indexes.push_back(i * (corpus.size() - 1) / 64);
  return indexes;
}

Ids traversal_starts() {
  Ids starts;
  for (int i = 1; i <= 32; ++i) starts.push_back(Corpus::id(i * Corpus::spoke_interval));
  return starts;
}

GroundTruth ground_truth(const Corpus& corpus) {
  struct Search {
    Workload workload;
    Query query;
    Leaders nearest;
  };
  std::vector<Search> searches;
  for (const Workload workload : {Workload::semantic, Workload::common_term, Workload::filtered}) {
    for (Query& query : queries_of(corpus, workload)) searches.push_back({workload, std::move(query)});
  }

  Digest digest;
  WordCounts words(queries_of(corpus, Workload::common_term));
  std::unordered_map<std::string, Ids> edges;
  for (int index = 0; index < corpus.size(); ++index) {
    const Entity entity = corpus.entity(index);
    add_to(digest, entity);
    words.add(index, entity.summary.title + ' ' + entity.text);
    edges[entity.summary.id] = entity.edges;
    const double length = std::sqrt(product(entity.embedding, entity.embedding));
    for (auto& [workload, query, nearest] : searches) {
      if (passes(entity.summary, query.filter))
        nearest.offer(index, product(query.embedding, entity.embedding) / length);
    }
  }

  GroundTruth truth{digest.text()};
  for (const auto& [workload, query, nearest] : searches) {
    const Leaders best = query.text.empty() ? nearest : fused(words.rank(query.text), nearest);
    truth.answers.at(static_cast<std::size_t>(workload)).push_back(best.top(query.limit));
  }
  for (const auto& start : traversal_starts()) truth.reached.push_back(reached_from(start, edges));
  return truth;
}

}  // namespace retrieval
