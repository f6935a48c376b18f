#pragma once
// Measures of retrieval quality, so that a change which is faster but finds less fails the gate.
//
// `returned` is a range of ids, best first. `relevant` is a range of ids, or of (id, grade) pairs such as a std::map;
// a grade above 0 is relevant, and is its gain in nDCG. A repeated id counts once: a repeat takes up a rank and earns
// nothing. Ids are strings or numbers.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <iterator>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "context.hpp"

namespace bench::retrieval {

inline constexpr std::size_t all = std::numeric_limits<std::size_t>::max();

/// Each is from 0 to 1, or NaN when nothing is relevant.
struct Scores {
  double recall;           ///< The share of all relevant ids that are among the first k.
  double reciprocal_rank;  ///< Of the first relevant id; 0 when none is among the first k.
  double ndcg;             ///< With linear gains, discounted by log2(rank + 1).
};

namespace detail {

template <class Range>
using Element = std::decay_t<decltype(*std::begin(std::declval<const Range&>()))>;

/// Text of any type compares by content.
template <class Range>
using Id = std::conditional_t<std::is_convertible_v<Element<Range>, std::string_view>, std::string, Element<Range>>;

template <class T, class = void>
inline constexpr bool is_graded = false;
template <class T>
inline constexpr bool is_graded<T, std::void_t<typename T::second_type>> = true;

template <class Key, class Relevant>
std::map<Key, double> gains(const Relevant& relevant) {
  std::map<Key, double> found;
  for (const auto& item : relevant) {
    if constexpr (is_graded<Element<Relevant>>) {
      if (item.second > 0) found.emplace(Key(item.first), static_cast<double>(item.second));
    } else {
      found.emplace(Key(item), 1.0);
    }
  }
  return found;
}

inline double discounted(double gain, std::size_t rank) {
  return gain / std::log2(static_cast<double>(rank) + 1);
}

}  // namespace detail

/// The measures of one query, at k.
template <class Returned, class Relevant>
[[nodiscard]] Scores score(const Returned& returned, const Relevant& relevant, std::size_t k = all) {
  using Id = detail::Id<Returned>;
  auto unseen = detail::gains<Id>(relevant);
  constexpr double nan = std::numeric_limits<double>::quiet_NaN();
  if (unseen.empty()) return {nan, nan, nan};

  std::vector<double> best;
  for (const auto& entry : unseen) best.push_back(entry.second);
  std::sort(best.begin(), best.end(), std::greater<>());
  double ideal = 0;
  for (std::size_t i = 0; i < std::min(k, best.size()); ++i) ideal += detail::discounted(best[i], i + 1);

  double reciprocal_rank = 0;
  double gained = 0;
  std::size_t rank = 0;
  for (const auto& id : returned) {
    if (++rank > k) break;
    const auto hit = unseen.extract(Id(id));
    if (!hit) continue;
    if (reciprocal_rank == 0) reciprocal_rank = 1 / static_cast<double>(rank);
    gained += detail::discounted(hit.mapped(), rank);
  }
  const double recall = static_cast<double>(best.size() - unseen.size()) / static_cast<double>(best.size());
  return {recall, reciprocal_rank, ideal > 0 ? gained / ideal : 0};
}

/// The ids of `required` that are not among the first k returned, in their order and once each.
template <class Returned, class Required>
[[nodiscard]] std::vector<detail::Id<Returned>> missing(const Returned& returned, const Required& required,
                                                        std::size_t k = all) {
  using Id = detail::Id<Returned>;
  std::set<Id> seen;
  std::size_t rank = 0;
  for (const auto& id : returned) {
    if (++rank <= k) seen.insert(Id(id));
  }
  std::vector<Id> lost;
  for (const auto& id : required) {
    if (seen.insert(Id(id)).second) lost.push_back(Id(id));
  }
  return lost;
}

/// The quality of a set of queries. Fill it from the whole set, outside the timed loop: its metrics are exact, so they
/// must not depend on how many iterations ran.
class Quality {
 public:
  /// A query with nothing relevant stays out of the means.
  template <class Returned, class Relevant>
  void add(const Returned& returned, const Relevant& relevant, std::size_t k = all) {
    add(score(returned, relevant, k));
  }

  /// With a name for `query`, a comparison goes query by query, and names those that lost.
  void add(const Scores& one, const std::string& query = "") {
    if (std::isnan(one.recall)) return;
    if (!query.empty()) named_scores_.emplace_back(query, one);
    sum_ = {sum_.recall + one.recall, sum_.reciprocal_rank + one.reciprocal_rank, sum_.ndcg + one.ndcg};
    ++queries_;
  }

  /// `query` names the query in the message about lost ids.
  template <class Returned, class Required>
  void must_return(const Returned& returned, const Required& required, const std::string& query, std::size_t k = all) {
    has_requirements_ = has_requirements_ || std::begin(required) != std::end(required);
    std::string ids;
    for (const auto& id : missing(returned, required, k)) ids += (ids.empty() ? "" : ", ") + bench::detail::to_text(id);
    if (!ids.empty()) losses_ += (losses_.empty() ? "" : "; ") + query + " lost " + ids;
  }

  [[nodiscard]] Scores mean() const {
    const double count = queries_ != 0 ? static_cast<double>(queries_) : std::numeric_limits<double>::quiet_NaN();
    return {sum_.recall / count, sum_.reciprocal_rank / count, sum_.ndcg / count};
  }

  /// Reports the exact metrics `recall`, `mrr` and `ndcg`, and a check that fails with the names of any lost ids.
  void report(Context& context) const {
    if (has_requirements_) context.check(losses_.empty(), "must-return ids are returned", losses_);
    if (queries_ == 0) return;
    context.metric("recall", mean().recall, "", higher_is_better, exact);
    context.metric("mrr", mean().reciprocal_rank, "", higher_is_better, exact);
    context.metric("ndcg", mean().ndcg, "", higher_is_better, exact);
    for (const auto& [query, scores] : named_scores_) {
      context.case_metric("recall", query, scores.recall, higher_is_better);
      context.case_metric("mrr", query, scores.reciprocal_rank, higher_is_better);
      context.case_metric("ndcg", query, scores.ndcg, higher_is_better);
    }
  }

 private:
  Scores sum_{0, 0, 0};
  std::vector<std::pair<std::string, Scores>> named_scores_;
  std::size_t queries_ = 0;
  bool has_requirements_ = false;
  std::string losses_;
};

}  // namespace bench::retrieval
