#pragma once
// Reading the nested parameters of a scenario.

#include <bench/context.hpp>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <vector>

#include "launch/placeholders.hpp"
#include "textio/files.hpp"

namespace launch {

/// Rejects a map with a key that is not in `keys`. The host checks only top-level parameters.
void reject_unknown_keys(const bench::Value& map, std::initializer_list<std::string_view> keys);

/// Returns the items of a list, any other value as one item, and no items for an absent value.
[[nodiscard]] std::vector<bench::Value> list_items(const bench::Value& value);

/// Calls `read`, and reports a std::invalid_argument or textio::InvalidInput as an error in `setting`.
template <class Read>
auto attribute_errors(const bench::Value& setting, Read read) {
  try {
    return read();
  } catch (const std::invalid_argument& error) {
    setting.reject(error.what());
  } catch (const textio::InvalidInput& error) {
    setting.reject(std::string("cannot be used: ") + error.what());
  }
}

/// Returns the setting's text with its placeholders expanded.
[[nodiscard]] std::string expand_setting(const bench::Value& setting, const StringMap& values);

/// The indices of the first and the last step that name a span under `span`.
struct SpanRange {
  std::string name;
  std::size_t first_step = 0;
  std::size_t last_step = 0;
};
[[nodiscard]] std::vector<SpanRange> read_span_ranges(const std::vector<bench::Value>& steps);

}  // namespace launch
