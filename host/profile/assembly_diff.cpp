#include "profile/assembly_diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

namespace host {
namespace {

struct ListingLine {
  std::string_view text;             ///< Empty for a label.
  std::optional<std::size_t> label;  ///< The label that it defines or branches to, as an instruction's index.
};

using Listing = std::vector<ListingLine>;

/// A line of the base, of the current version, or of both.
using LinePair = std::array<const ListingLine*, 2>;

Listing make_listing(const std::vector<Instruction>& instructions) {
  std::set<std::size_t> targets;
  for (const Instruction& instruction : instructions) {
    if (instruction.branch_target) targets.insert(*instruction.branch_target);
  }
  Listing listing;
  for (std::size_t index = 0; index < instructions.size(); ++index) {
    if (targets.contains(index)) listing.push_back({"", index});
    listing.push_back({instructions[index].text, instructions[index].branch_target});
  }
  if (targets.contains(instructions.size())) listing.push_back({"", instructions.size()});  // A branch into padding.
  return listing;
}

/// Aligns the lines by their longest common subsequence. A changed part that is too large for the quadratic table is
/// shown as replaced.
std::vector<LinePair> align_listings(const Listing& base, const Listing& current) {
  constexpr std::size_t max_cell_count = 16 << 20;
  std::vector<LinePair> pairs;
  std::size_t start = 0;
  for (; start < std::min(base.size(), current.size()) && base[start].text == current[start].text; ++start)
    pairs.push_back({&base[start], &current[start]});
  std::size_t row_count = base.size() - start;
  std::size_t column_count = current.size() - start;
  const auto is_match = [&](std::size_t row, std::size_t column) {
    return base[start + row].text == current[start + column].text;
  };
  for (; row_count > 0 && column_count > 0 && is_match(row_count - 1, column_count - 1); --row_count) --column_count;

  const bool has_table = row_count * column_count <= max_cell_count;
  std::vector<std::uint16_t> lengths(has_table ? (row_count + 1) * (column_count + 1) : 0);
  const auto get_length = [&](std::size_t row, std::size_t column) -> std::uint16_t& {
    return lengths[row * (column_count + 1) + column];
  };
  for (std::size_t row = has_table ? row_count : 0; row-- > 0;) {
    for (std::size_t column = column_count; column-- > 0;) {
      get_length(row, column) = is_match(row, column)
                                    ? static_cast<std::uint16_t>(get_length(row + 1, column + 1) + 1)
                                    : std::max(get_length(row + 1, column), get_length(row, column + 1));
    }
  }
  for (std::size_t row = 0, column = 0; start + row < base.size() || start + column < current.size();) {
    const bool has_both = row < row_count && column < column_count;
    const bool is_common =
        (row >= row_count && column >= column_count) || (has_both && has_table && is_match(row, column));
    const bool is_removed =
        has_both ? !has_table || get_length(row + 1, column) >= get_length(row, column + 1) : row < row_count;
    pairs.push_back({is_common || is_removed ? &base[start + row++] : nullptr,
                     is_common || !is_removed ? &current[start + column++] : nullptr});
  }
  return pairs;
}

Names format_pairs(const std::vector<LinePair>& pairs) {
  std::array<std::map<std::size_t, int>, 2> label_numbers;
  int label_count = 0;
  for (const LinePair& pair : pairs) {
    if (!(pair[0] != nullptr ? pair[0] : pair[1])->text.empty()) continue;
    ++label_count;
    for (std::size_t side = 0; side < pair.size(); ++side) {
      if (pair[side] != nullptr) label_numbers[side][*pair[side]->label] = label_count;
    }
  }
  Names lines;
  for (const LinePair& pair : pairs) {
    std::array<std::string, 2> texts;
    for (std::size_t side = 0; side < pair.size(); ++side) {
      if (pair[side] == nullptr) continue;
      const std::string label = pair[side]->label ? fmt::format(".L{}", label_numbers[side][*pair[side]->label]) : "";
      texts[side] = pair[side]->text.empty() ? label + ":" : fmt::format("  {}{}", pair[side]->text, label);
    }
    if (texts[0] == texts[1]) lines.push_back(' ' + texts[0]);
    if (texts[0] != texts[1] && pair[0] != nullptr) lines.push_back('-' + texts[0]);
    if (texts[0] != texts[1] && pair[1] != nullptr) lines.push_back('+' + texts[1]);
  }
  return lines;
}

}  // namespace

Names diff_instructions(const std::vector<Instruction>& base, const std::vector<Instruction>& current) {
  constexpr std::ptrdiff_t context_line_count = 4;
  const Names lines = format_pairs(align_listings(make_listing(base), make_listing(current)));
  Names shown;
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    const bool is_near_change = std::any_of(line - std::min(context_line_count, line - lines.begin()),
                                            line + std::min(context_line_count + 1, lines.end() - line),
                                            [](const std::string& other) { return other.front() != ' '; });
    if (is_near_change) shown.push_back(*line);
    if (!is_near_change && (shown.empty() || shown.back() != " ...")) shown.emplace_back(" ...");
  }
  return shown;
}

}  // namespace host
