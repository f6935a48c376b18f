#pragma once
// Judges a session by its event stream.

#include <set>

#include "runtime/sessions/store.hpp"

namespace runtime {

inline bool is_gap_free(std::span<const Event> stream) {
  std::int64_t expected = 0;
  return std::ranges::all_of(stream, [&](const Event& event) { return event.sequence == ++expected; });
}

inline std::vector<std::string> payloads(std::span<const Event> stream, std::string_view kind) {
  std::vector<std::string> found;
  for (const Event& event : stream) {
    if (event.kind == kind) found.push_back(event.payload);
  }
  return found;
}

/// The share of the distinct payloads in `written` that were lost, changed or doubled; 1 if the sequence has a gap.
inline double event_loss_rate(std::span<const std::string> written, std::span<const Event> stream,
                              std::string_view kind) {
  if (!is_gap_free(stream)) return 1;
  std::set<std::string> unseen(written.begin(), written.end());
  std::size_t unexpected = 0;
  for (const auto& payload : payloads(stream, kind)) unexpected += 1 - unseen.erase(payload);
  return std::min(1.0, static_cast<double>(std::max(unseen.size(), unexpected)) / static_cast<double>(written.size()));
}

}  // namespace runtime
