#include "report/note_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace host {
namespace {

struct NoteParts {
  Names literals{""};
  Names quantities;
};

/// Splits `text` at each number that starts a word and has a unit. Other numbers, such as a status, are identifiers.
NoteParts split_at_quantities(std::string_view text) {
  static constexpr auto units =
      std::to_array<std::string_view>({"%", " ns", " \u00B5s", " ms", " s ", " s,", " attempts", " points"});
  NoteParts parts;
  for (std::size_t position = 0; position < text.size();) {
    const bool starts_number =
        (position == 0 || text[position - 1] == ' ') && text[position] >= '0' && text[position] <= '9';
    const std::size_t end =
        starts_number ? std::min(text.find_first_not_of("0123456789.", position), text.size()) : position;
    const auto is_next = [rest = text.substr(end)](std::string_view unit) { return rest.starts_with(unit); };
    if (starts_number && std::ranges::any_of(units, is_next)) {
      parts.quantities.emplace_back(text.substr(position, end - position));
      parts.literals.emplace_back();
      position = end;
    } else {
      parts.literals.back() += text[position++];
    }
  }
  return parts;
}

bool is_smaller_quantity(const std::string& left, const std::string& right) {
  return std::strtod(left.c_str(), nullptr) < std::strtod(right.c_str(), nullptr);
}

}  // namespace

Cell format_note(const ReportNote& note, std::size_t max_label_count) {
  if (note.labels.empty()) return note.cell;
  const std::size_t listed_count = std::min(note.labels.size(), max_label_count);
  const std::size_t omitted_count = note.labels.size() - listed_count;
  return {fmt::format("{}{}: {}", join(Names(note.labels.begin(), note.labels.begin() + listed_count)),
                      omitted_count > 0 ? fmt::format(" and {} more", omitted_count) : "", note.cell.text),
          note.cell.style};
}

void NoteGroups::add(const std::string& label, const std::string& text, TextStyle style) {
  const NoteParts parts = split_at_quantities(text);
  const auto [position, is_new] = indices_.emplace(std::pair(style, parts.literals), groups_.size());
  if (is_new) groups_.push_back({style, parts.literals, parts.quantities, parts.quantities});
  NoteGroup& group = groups_[position->second];
  if (group.labels.empty() || group.labels.back() != label) group.labels.push_back(label);
  for (std::size_t i = 0; i < parts.quantities.size(); ++i) {
    group.min_quantities[i] = std::min(group.min_quantities[i], parts.quantities[i], is_smaller_quantity);
    group.max_quantities[i] = std::max(group.max_quantities[i], parts.quantities[i], is_smaller_quantity);
  }
}

std::vector<ReportNote> NoteGroups::list_notes() const {
  std::vector<ReportNote> notes;
  for (const NoteGroup& group : groups_) {
    std::string text = group.literals.front();
    for (std::size_t i = 0; i < group.min_quantities.size(); ++i) {
      if (group.min_quantities[i] != group.max_quantities[i]) text += group.min_quantities[i] + " to ";
      text += group.max_quantities[i] + group.literals[i + 1];
    }
    notes.push_back({{std::move(text), group.style}, group.labels});
  }
  std::ranges::stable_sort(notes, {}, [](const ReportNote& note) { return note.cell.style != TextStyle::bad; });
  return notes;
}

}  // namespace host
