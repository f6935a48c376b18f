#include <algorithm>
#include <limits>
#include <unordered_map>
#include <vector>

#include "rules/value/arena.hpp"
#include "rules/value/key.hpp"
#include "velocity/store/event_store.hpp"

namespace velocity {
namespace {

/// Numbers names from 0, in the order of their first use.
class Names {
 public:
  static constexpr std::uint32_t unknown = std::numeric_limits<std::uint32_t>::max();

  std::uint32_t add(std::string_view name) {
    const std::uint32_t known = find(name);
    return known != unknown ? known : numbers_.emplace(text_.copy(name), numbers_.size()).first->second;
  }

  [[nodiscard]] std::uint32_t find(std::string_view name) const {
    const auto found = numbers_.find(name);
    return found != numbers_.end() ? found->second : unknown;
  }

 private:
  struct Hash {
    std::size_t operator()(std::string_view name) const { return rules::Key(name).hash; }
  };

  rules::Arena text_;
  std::unordered_map<std::string_view, std::uint32_t, Hash> numbers_;
};

/// Counts distinct small numbers. Starting again costs nothing: each count has its own stamp.
class DistinctCounter {
 public:
  void make_room_for(std::uint32_t number) {
    if (number >= stamps_.size()) stamps_.resize(number + 1);
  }
  void restart() { ++stamp_; }
  /// 1 the first time since `restart`, then 0.
  int see(std::uint32_t number) { return std::exchange(stamps_[number], stamp_) != stamp_ ? 1 : 0; }

 private:
  std::vector<std::uint64_t> stamps_;
  std::uint64_t stamp_ = 0;
};

class MemoryStore : public EventStore {
 protected:
  struct Row {
    std::int64_t time_ms;
    std::int64_t amount;
    std::uint32_t subject;
    std::uint32_t type;
    std::uint32_t counterparty;
  };

  Row to_row(const Event& event) {
    const std::uint32_t counterparty = counterparties_.add(event.counterparty);
    distinct_.make_room_for(counterparty);
    return {event.time_ms, event.amount, subjects_.add(event.subject), types_.add(event.type), counterparty};
  }

  Names subjects_;
  Names types_;
  Names counterparties_;
  DistinctCounter distinct_;
};

class ScanStore final : public MemoryStore {
 public:
  void add(std::span<const Event> events) override {
    for (const Event& event : events) rows_.push_back(to_row(event));
  }

  std::int64_t query(Aggregate aggregate, const Window& window) override {
    const std::uint32_t subject = subjects_.find(window.subject);
    const std::uint32_t type = types_.find(window.type);
    distinct_.restart();
    std::int64_t total = 0;
    for (const Row& row : rows_) {
      if (row.subject != subject || row.type != type) continue;
      if (row.time_ms <= window.after_ms || row.time_ms > window.until_ms) continue;
      switch (aggregate) {
        case Aggregate::count: ++total; break;
        case Aggregate::sum: total += row.amount; break;
        case Aggregate::distinct: total += distinct_.see(row.counterparty); break;
      }
    }
    return total;
  }

 private:
  std::vector<Row> rows_;
};

class IndexedStore final : public MemoryStore {
 public:
  void add(std::span<const Event> events) override {
    // Late events are put in order once for each batch, so that a file in reverse order is not quadratic.
    std::vector<std::pair<std::uint32_t, std::uint32_t>> disordered;
    for (const Event& event : events) {
      const Row row = to_row(event);
      if (row.subject == by_subject_.size()) by_subject_.emplace_back();
      Series* series = find(row.subject, row.type);
      if (series == nullptr) series = &by_subject_[row.subject].emplace_back(Series{row.type});
      if (series->append(row)) disordered.emplace_back(row.subject, row.type);
    }
    for (const auto& [subject, type] : disordered) find(subject, type)->restore_order();
  }

  std::int64_t query(Aggregate aggregate, const Window& window) override {
    const Series* series = find(subjects_.find(window.subject), types_.find(window.type));
    if (series == nullptr || window.after_ms >= window.until_ms) return 0;
    const std::size_t first = series->count_until(window.after_ms);
    const std::size_t last = series->count_until(window.until_ms);
    if (aggregate == Aggregate::count) return static_cast<std::int64_t>(last - first);
    if (aggregate == Aggregate::sum) return series->sum_of_first(last) - series->sum_of_first(first);
    distinct_.restart();
    std::int64_t total = 0;
    for (std::size_t i = first; i < last; ++i) total += distinct_.see(series->entries[i].counterparty);
    return total;
  }

 private:
  struct Entry {
    std::int64_t time_ms;
    std::int64_t running_sum;  ///< Of the amounts up to and including this one.
    std::uint32_t counterparty;
  };

  struct Series {
    std::uint32_t type;
    bool is_ordered = true;
    std::vector<Entry> entries;

    /// True if this row is the first to break the order.
    bool append(const Row& row) {
      const bool breaks_order = is_ordered && !entries.empty() && row.time_ms < entries.back().time_ms;
      entries.push_back({row.time_ms, sum_of_first(entries.size()) + row.amount, row.counterparty});
      if (breaks_order) is_ordered = false;
      return breaks_order;
    }

    void restore_order() {
      for (std::size_t i = entries.size() - 1; i > 0; --i) entries[i].running_sum -= entries[i - 1].running_sum;
      std::ranges::sort(entries, {}, &Entry::time_ms);
      for (std::size_t i = 1; i < entries.size(); ++i) entries[i].running_sum += entries[i - 1].running_sum;
      is_ordered = true;
    }

    [[nodiscard]] std::int64_t sum_of_first(std::size_t count) const {
      return count == 0 ? 0 : entries[count - 1].running_sum;
    }

    [[nodiscard]] std::size_t count_until(std::int64_t time_ms) const {
      if (entries.back().time_ms <= time_ms) return entries.size();  // Most windows end now.
      return static_cast<std::size_t>(std::ranges::upper_bound(entries, time_ms, {}, &Entry::time_ms) -
                                      entries.begin());
    }
  };

  Series* find(std::uint32_t subject, std::uint32_t type) {
    if (subject == Names::unknown) return nullptr;
    const auto found = std::ranges::find(by_subject_[subject], type, &Series::type);
    return found != by_subject_[subject].end() ? &*found : nullptr;
  }

  std::vector<std::vector<Series>> by_subject_;
};

}  // namespace

std::unique_ptr<EventStore> make_indexed_store() {
  return std::make_unique<IndexedStore>();
}

std::unique_ptr<EventStore> make_scan_store() {
  return std::make_unique<ScanStore>();
}

}  // namespace velocity
