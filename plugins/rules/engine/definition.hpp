#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "rules/value/json.hpp"
#include "rules/value/path.hpp"

namespace rules {

/// A path that a rule reads, with the reason to give when the document lacks it.
struct Field {
  Path path;
  std::string_view name;
  std::string_view missing;
};

/// Reads a JSON object that defines something. Each fault is an InvalidInput that names the place and the key.
class Definition {
 public:
  /// What is compiled from the definition is put in `arena`.
  Definition(Value object, std::string place, Arena& arena);

  /// Null where the key is absent.
  const Value* find(std::string_view key);
  Value value(std::string_view key);
  Value value(std::string_view key, Kind kind);
  std::string_view text(std::string_view key) { return value(key, Kind::string).text(); }
  double number(std::string_view key, std::optional<double> fallback = std::nullopt);
  Field field(std::string_view key);
  /// The position in `names` of the key's text; `fallback` where the key is absent.
  std::size_t choice(std::string_view key, const std::vector<std::string_view>& names,
                     std::optional<std::size_t> fallback = std::nullopt);
  /// The object that the key holds.
  Definition part(std::string_view key);

  /// Refuses a key that nothing has asked for.
  void finish() const;
  /// `problem` continues a sentence that starts with the key.
  [[noreturn]] void reject(std::string_view key, std::string_view problem) const;

  [[nodiscard]] std::span<const Value> keys() const { return object_.keys().all(); }
  [[nodiscard]] const std::string& place() const { return place_; }
  [[nodiscard]] Arena& arena() const { return *arena_; }

 private:
  Value object_;
  std::string place_;
  Arena* arena_;
  std::vector<std::string_view> asked_;
};

}  // namespace rules
