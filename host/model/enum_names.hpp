#pragma once
// The names of the model's enumerations in the history and in every output.

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

#include "model/run.hpp"

namespace host {

template <class Enum>
inline constexpr auto enum_names = nullptr;
template <>
inline constexpr auto enum_names<Shape> = std::to_array<std::string_view>({"loop", "trial", "load"});
template <>
inline constexpr auto enum_names<Better> = std::to_array<std::string_view>({"lower", "higher"});
template <>
inline constexpr auto enum_names<MetricKind> =
    std::to_array<std::string_view>({"noisy", "exact", "info", "rate", "outcome"});
template <>
inline constexpr auto enum_names<Status> =
    std::to_array<std::string_view>({"ok", "failed", "error", "skipped", "incomplete"});
template <>
inline constexpr auto enum_names<VariantRole> = std::to_array<std::string_view>({"new", "base", "entry"});
template <>
inline constexpr auto enum_names<RunKind> =
    std::to_array<std::string_view>({"measurement", "build_ranking", "parameter_ranking", "scenario_ranking"});
template <>
inline constexpr auto enum_names<RunStatus> = std::to_array<std::string_view>({"running", "complete", "interrupted"});

template <class Enum>
std::string_view get_enum_name(Enum value) {
  return enum_names<Enum>.at(static_cast<std::size_t>(value));
}

template <class Enum>
Enum parse_enum_name(std::string_view text) {
  const auto found = std::ranges::find(enum_names<Enum>, text);
  if (found == enum_names<Enum>.end()) throw std::range_error("unknown enum value \"" + std::string(text) + "\"");
  return static_cast<Enum>(found - enum_names<Enum>.begin());
}

}  // namespace host
