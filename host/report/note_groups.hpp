#pragma once

#include <map>

#include "report/page.hpp"

namespace host {

struct ReportNote {
  Cell cell;
  Names labels;  ///< Of the results to which it applies; empty if it is about the whole run.
};

inline constexpr std::size_t default_max_label_count = 3;

/// Returns "a, b, c and 4 more: TEXT".
[[nodiscard]] Cell format_note(const ReportNote& note, std::size_t max_label_count = default_max_label_count);

/// Merges the notes that have the same reason. They may differ in percentages, durations and counts of attempts or
/// points; the merged note gives the range of each.
class NoteGroups {
 public:
  void add(const std::string& label, const std::string& text, TextStyle style);

  /// Returns failures first, and otherwise in order of first occurrence.
  [[nodiscard]] std::vector<ReportNote> list_notes() const;

 private:
  struct NoteGroup {
    TextStyle style = TextStyle::plain;
    Names literals;  ///< The text before, between and after the quantities.
    Names min_quantities;
    Names max_quantities;
    Names labels;
  };

  std::vector<NoteGroup> groups_;
  std::map<std::pair<TextStyle, Names>, std::size_t> indices_;
};

}  // namespace host
