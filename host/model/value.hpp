#pragma once
// The tree that YAML and JSON are read into and written from.

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/error.hpp"
#include "model/names.hpp"
#include "model/units.hpp"

namespace host {

class Value {
 public:
  enum class Kind : std::uint8_t { null, boolean, number, text, list, map };

  Kind kind = Kind::null;
  std::string text;  ///< For a number or boolean that a user typed, their spelling.
  std::string key;   ///< Its key in the parent map.
  std::vector<Value> items;
  SourceLocation location;

  Value();
  Value(const Value&);
  Value(Value&&) noexcept;
  Value& operator=(const Value&);
  Value& operator=(Value&&) noexcept;
  ~Value();

  Value(std::string content);
  Value(std::string_view content) : Value(std::string(content)) {}
  Value(const char* content) : Value(std::string(content)) {}
  Value(const Names& names);
  /// NaN and infinities become null.
  Value(double content);
  template <std::integral T>
  Value(T content) : Value(static_cast<double>(content)) {
    if (std::same_as<T, bool>) kind = Kind::boolean;
  }
  template <class T>
  Value(const std::optional<T>& content) : Value(content ? Value(*content) : Value()) {}

  [[nodiscard]] static Value list();
  [[nodiscard]] static Value map();
  /// An unquoted YAML scalar. Only `true`, `false` and ordinary numbers get a type; `NO`, `on` and `0123` are text.
  [[nodiscard]] static Value typed(std::string spelling);
  /// Null for empty text.
  [[nodiscard]] static Value or_null(const std::string& content);

  [[nodiscard]] bool is_null() const { return kind == Kind::null; }
  [[nodiscard]] bool is_list() const { return kind == Kind::list; }
  [[nodiscard]] bool is_map() const { return kind == Kind::map; }
  [[nodiscard]] bool is_scalar() const { return !is_null() && !is_list() && !is_map(); }
  /// A scalar as text: its spelling, if it has one.
  [[nodiscard]] std::string spelling() const;

  // Checked access. Each throws std::range_error, with the key and the location, if the value has another type or is
  // absent. The reader of a file or a history adds the file's name to that error.

  [[nodiscard]] double get_number() const;
  [[nodiscard]] bool get_bool() const;
  [[nodiscard]] const std::string& get_text() const;
  [[nodiscard]] const std::vector<Value>& get_list() const;
  /// Returns the member `name`, which may be null.
  [[nodiscard]] const Value& at(std::string_view name) const;

  // Access to optional data. Each returns its default if the value has another type or is absent.

  [[nodiscard]] double get_number_or(double fallback) const { return kind == Kind::number ? number_ : fallback; }
  [[nodiscard]] bool get_bool_or(bool fallback) const { return kind == Kind::boolean ? number_ != 0 : fallback; }
  [[nodiscard]] const std::string& get_text_or_empty() const;
  [[nodiscard]] double number_or_nan() const;

  [[nodiscard]] const Value* find(std::string_view name) const;
  /// Looks up an optional member; returns a null value if it is absent.
  [[nodiscard]] const Value& operator[](std::string_view name) const;

  /// Adds a member, or replaces the one of this name.
  Value& set(std::string_view name, Value member) &;
  Value&& set(std::string_view name, Value member) && { return std::move(set(name, std::move(member))); }
  Value& push(Value item);

 private:
  void require_kind(Kind expected, std::string_view type_name) const;

  double number_ = 0;  ///< 0 or 1 for a boolean.
};

// Readers for user input. Each throws an InputError that gives the value's location and the expected form.

[[noreturn]] void reject(const Value& value, const std::string& problem);
/// The members of a map, all of whose keys must be `allowed` (any, if that is empty). Null is an empty map.
const std::vector<Value>& read_map(const Value& value, const Names& allowed = {});
/// The items of a list, each with the list's key. Null is an empty list, and anything else a list of one.
[[nodiscard]] std::vector<Value> read_list(const Value& value);
[[nodiscard]] std::string read_text(const Value& value);
[[nodiscard]] bool read_bool(const Value& value);
[[nodiscard]] std::int64_t read_count(const Value& value, std::int64_t min_value, std::int64_t max_value);
[[nodiscard]] Quantity read_quantity(const Value& value);
[[nodiscard]] Nanoseconds read_duration(const Value& value);
[[nodiscard]] double read_percentage(const Value& value);

/// `true`, `yes`, `on` and their opposites, in any case.
[[nodiscard]] std::optional<bool> parse_bool(std::string_view text);

}  // namespace host
