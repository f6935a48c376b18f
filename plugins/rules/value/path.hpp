#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <span>
#include <string_view>

#include "rules/value/map.hpp"

namespace rules {

/// A place in a document, hashed once: `subject.owners.0.name`. A step of digits also indexes a list.
class Path {
 public:
  /// Empty if a step is empty. `dotted` must live as long as the path.
  static std::optional<Path> parse(std::string_view dotted, Arena& arena) {
    const auto count = static_cast<std::size_t>(std::count(dotted.begin(), dotted.end(), '.')) + 1;
    Key* steps = arena.allocate<Key>(count);
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view step = dotted.substr(0, dotted.find('.'));
      if (step.empty()) return std::nullopt;
      steps[i] = Key(step);
      dotted.remove_prefix(std::min(step.size() + 1, dotted.size()));
    }
    return Path({steps, count});
  }

  /// Null where the document has nothing at this place.
  [[nodiscard, gnu::always_inline]] const Value* find_in(const Value& document) const {
    const Value* at = &document;
    for (const Key& step : steps_) {
      at = at->is(Kind::list) ? item(*at, step) : find(*at, step);
      if (at == nullptr) break;
    }
    return at;
  }

 private:
  explicit Path(std::span<const Key> steps) : steps_(steps) {}

  [[gnu::noinline]] static const Value* item(Value list, const Key& step) {
    std::uint32_t index = 0;
    const auto [end, problem] = std::from_chars(step.text, step.text + step.size, index);
    const bool is_index = problem == std::errc{} && end == step.text + step.size;
    return is_index && index < list.size() ? &list.items()[index] : nullptr;
  }

  std::span<const Key> steps_;
};

}  // namespace rules
