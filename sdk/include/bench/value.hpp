#pragma once
// Parameter values, as a scenario reads them.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>
#include <type_traits>

#include "abi.h"
#include "detail/entry.hpp"

namespace bench {
namespace detail {

using namespace bench_detail;

[[noreturn]] inline void unwind() {
#if defined(__cpp_exceptions)
  throw Stop{};
#else
  std::quick_exit(0);  // The worker reports on its way out.
#endif
}

template <class T, class = void>
inline constexpr bool is_duration = false;
template <class T>
inline constexpr bool is_duration<T, std::void_t<typename T::period, typename T::rep>> = true;

template <class Duration>
constexpr double tick_ns = 1e9 * Duration::period::num / Duration::period::den;

template <class Duration>
double to_ns(Duration duration) {
  return static_cast<double>(duration.count()) * tick_ns<Duration>;
}

/// The same text in every locale.
inline std::string number_text(double number) {
  char buffer[40];
  std::snprintf(buffer, sizeof buffer, "%.15g", number);
  for (char* c = buffer; *c != '\0'; ++c) *c = *c == ',' ? '.' : *c;
  return buffer;
}

template <class T>
std::string to_text(const T& value) {
  if constexpr (std::is_same_v<T, bool>) {
    return value ? "true" : "false";
  } else if constexpr (std::is_integral_v<T>) {
    return std::to_string(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return number_text(static_cast<double>(value));
  } else if constexpr (is_duration<T>) {
    return number_text(to_ns(value) / 1e6) + "ms";
  } else {
    return std::string(value);
  }
}

/// What a parameter with a default of type T is read as: a string literal gives a std::string.
template <class T>
using ParamType = std::conditional_t<std::is_arithmetic_v<T> || is_duration<T>, T, std::string>;

}  // namespace detail

/// A parameter or a part of one: any YAML value. Reading it as something that it is not stops the run with a message
/// that names its location in the config.
class Value {
 public:
  class Iterator;

  Value(const bench_host* host, bench_context* context, const bench_value* param, const bench_value* node)
      : host_(host), context_(context), param_(param), node_(node) {}

  /// False for a parameter or key that is absent or null.
  explicit operator bool() const { return node_ != nullptr && node_->kind != BENCH_VALUE_NULL; }
  [[nodiscard]] bool is_list() const { return node_ != nullptr && node_->kind == BENCH_VALUE_LIST; }
  [[nodiscard]] bool is_map() const { return node_ != nullptr && node_->kind == BENCH_VALUE_MAP; }
  [[nodiscard]] bool is_text() const { return node_ != nullptr && node_->kind == BENCH_VALUE_TEXT; }
  [[nodiscard]] std::size_t size() const { return node_ != nullptr ? node_->count : 0; }
  [[nodiscard]] std::string key() const { return node_ != nullptr ? node_->key : ""; }
  [[nodiscard]] std::string json() const { return node_ != nullptr ? node_->json : "null"; }

  /// Over the items of a list or the values of a map.
  [[nodiscard]] Iterator begin() const;
  [[nodiscard]] Iterator end() const;

  Value operator[](std::string_view name) const {
    if (*this && !is_map()) reject("must be a map");
    for (std::size_t i = 0; i < size(); ++i) {
      if (name == node_->items[i]->key) return {host_, context_, param_, node_->items[i]};
    }
    return {host_, context_, param_, nullptr};
  }

  /// T is bool, a number type, a std::chrono duration or std::string.
  template <class T>
  [[nodiscard]] T as() const {
    if constexpr (std::is_same_v<T, bool>) {
      return scalar(BENCH_AS_BOOL, "true or false").integer != 0;
    } else if constexpr (std::is_integral_v<T>) {
      const std::int64_t wide = scalar(BENCH_AS_INTEGER, "a whole number").integer;
      const auto narrow = static_cast<T>(wide);
      if (static_cast<std::int64_t>(narrow) != wide || (std::is_unsigned_v<T> && wide < 0)) reject("is out of range");
      return narrow;
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(scalar(BENCH_AS_NUMBER, "a number").number);
    } else if constexpr (detail::is_duration<T>) {
      const double ns = scalar(BENCH_AS_DURATION, "a duration with a unit, such as 200ms").duration_ns;
      const double ticks = ns / detail::tick_ns<T>;
      const auto count = static_cast<typename T::rep>(ticks + (std::is_integral_v<typename T::rep> ? 0.5 : 0.0));
      const double lost_ns = (static_cast<double>(count) - ticks) * detail::tick_ns<T>;
      if (lost_ns * lost_ns > 1 + ns * ns * 1e-12) reject("is finer or longer than the scenario can take");
      return T(count);
    } else {
      const bench_value& value = scalar(0, "text");
      return T(value.text, value.length);
    }
  }

  template <class T>
  [[nodiscard]] detail::ParamType<T> value_or(const T& fallback) const {
    return *this ? as<detail::ParamType<T>>() : detail::ParamType<T>(fallback);
  }

  /// The directory of the config file that set it; empty where it is absent.
  [[nodiscard]] std::string directory() const { return node_ != nullptr ? node_->directory : ""; }

  /// The text as a path; a relative one starts at the config file that set it.
  [[nodiscard]] std::string path() const {
    const auto text = as<std::string>();
    return text.rfind('/', 0) == 0 ? text : directory() + "/" + text;
  }

  /// Stops the run because this value is wrong. `problem` continues a sentence: "must be flat or hnsw".
  [[noreturn]] void reject(const std::string& problem) const {
    std::string reason = problem;
    if (node_ != nullptr && node_ != param_ && *node_->key != '\0') reason = "has \"" + key() + "\", which " + problem;
    if (node_ != nullptr && node_->length != 0) reason += " (it is \"" + std::string(node_->text) + "\")";
    host_->give_up(context_, BENCH_STOP_BAD_PARAM, reason.c_str(), param_ != nullptr ? param_->key : nullptr);
    detail::unwind();
  }

 private:
  const bench_value& scalar(std::uint32_t readable, const char* expected) const {
    const bool lacks_text = (is_list() || is_map()) && node_->length == 0;
    if (lacks_text && readable == 0) reject("must be text; put it in quotes");
    if (!*this || lacks_text || (node_->readable & readable) != readable) {
      reject(std::string(node_ != nullptr ? "must be " : "lacks a value that must be ") + expected);
    }
    return *node_;
  }

  const bench_host* host_;
  bench_context* context_;
  const bench_value* param_;
  const bench_value* node_;
};

class Value::Iterator {
 public:
  Iterator(const Value& parent, std::size_t index) : parent_(parent), index_(index) {}
  Value operator*() const { return {parent_.host_, parent_.context_, parent_.param_, parent_.node_->items[index_]}; }
  void operator++() { ++index_; }
  bool operator!=(const Iterator& other) const { return index_ != other.index_; }

 private:
  Value parent_;
  std::size_t index_;
};

inline Value::Iterator Value::begin() const {
  if (*this && !is_list() && !is_map()) reject("must be a list");
  return {*this, 0};
}

inline Value::Iterator Value::end() const {
  return {*this, size()};
}

}  // namespace bench
