#include "report/table_layout.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace host {
namespace {

constexpr std::size_t wide_gap = 3;
constexpr std::size_t narrow_gap = 2;
constexpr std::size_t min_text_width = 8;
constexpr std::size_t min_name_width = 24;
constexpr std::size_t min_truncated_width = 20;
constexpr std::size_t max_aligned_width = 72;  // Without a limit, one longer name would indent every row's values.

/// Returns the length in bytes of the longest prefix that fits `max_width`, which has at least one character.
std::size_t find_fitting_length(std::string_view text, std::size_t max_width) {
  if (text.size() <= max_width) return text.size();
  std::size_t length = 0;
  for (std::size_t width = 0; length < text.size();) {
    std::size_t end = length + 1;
    while (end < text.size() && (text[end] & 0xC0) == 0x80) ++end;  // Skips UTF-8 continuation bytes.
    width += compute_text_width(text.substr(length, end - length));
    if (width > max_width && length > 0) break;
    length = end;
  }
  return length;
}

/// Returns the width of the column's widest cell among those of at most `max_width`.
std::size_t find_widest_cell(const std::vector<Row>& rows, std::size_t index, std::size_t max_width) {
  std::size_t widest = 0;
  for (const Row& row : rows) {
    if (row.kind != RowKind::cells || index >= row.cells.size()) continue;
    if (const std::size_t width = compute_text_width(row.cells[index].text); width <= max_width)
      widest = std::max(widest, width);
  }
  return widest;
}

std::size_t compute_total_width(const TableLayout& layout) {
  std::size_t total = 0;
  for (const auto& column : layout.columns) total += column.width + layout.gap;
  return total - std::min(total, layout.gap);
}

/// Omits optional columns until the table fits, but none for a name that would have to be wrapped even without them.
void drop_columns(TableLayout& layout, const std::vector<Column>& columns, const std::vector<Row>& rows,
                  std::size_t max_width) {
  const auto is_optional = [&](const auto& column) { return columns[column.index].drop_order > 0; };
  TableLayout required = layout;
  if (std::erase_if(required.columns, is_optional) == 0) return;
  const std::size_t other_width = compute_total_width(required) - required.columns.front().width;
  std::size_t& name_width = layout.columns.front().width;
  name_width = std::max(find_widest_cell(rows, 0, max_width - std::min(max_width, other_width)),
                        std::min(name_width, min_name_width));
  for (auto& [index, width] : layout.columns) {
    if (columns[index].is_truncatable) width = std::min(width, min_truncated_width);
  }
  while (compute_total_width(layout) > max_width && layout.columns.size() > required.columns.size()) {
    layout.columns.erase(std::ranges::min_element(layout.columns, {}, [&](const auto& column) {
      return std::pair(!is_optional(column), columns[column.index].drop_order);
    }));
  }
  for (auto& [index, width] : layout.columns) {
    const std::size_t spare_width = max_width - std::min(max_width, compute_total_width(layout));
    width = std::min(width + spare_width, find_widest_cell(rows, index, unlimited_size));
  }
}

}  // namespace

std::size_t compute_text_width(std::string_view text) {
  // fmt pads by display width, and no character is wider in columns than it is long in bytes.
  return 2 * text.size() - fmt::formatted_size("{:<{}}", text, text.size());
}

Names wrap_text(std::string_view text, std::size_t max_width, std::size_t indent) {
  Names lines;
  do {
    const std::size_t line_indent = lines.empty() ? 0 : indent;
    const std::string_view line = text.substr(0, text.find('\n'));
    std::size_t length = find_fitting_length(line, max_width - std::min(max_width, line_indent));
    if (length < line.size()) {
      const std::size_t space = line.rfind(' ', length);
      if (space != std::string_view::npos && space > line.find_first_not_of(' ')) length = space;
    }
    lines.push_back(std::string(line_indent, ' ').append(line.substr(0, length)));
    const bool has_separator = length < text.size() && (text[length] == ' ' || text[length] == '\n');
    text.remove_prefix(length + (has_separator ? 1 : 0));
  } while (!text.empty());
  return lines;
}

TableLayout compute_table_layout(const std::vector<Column>& columns, const std::vector<Row>& rows,
                                 std::size_t max_width) {
  TableLayout layout{.gap = wide_gap};
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const std::size_t width = find_widest_cell(rows, index, unlimited_size);
    layout.columns.push_back({index, max_width == unlimited_size ? std::min(width, max_aligned_width) : width});
  }
  if (compute_total_width(layout) <= max_width) return layout;
  layout.gap = narrow_gap;
  drop_columns(layout, columns, rows, max_width);
  const auto get_text_width = [&](const auto& column) { return columns[column.index].numeric ? 0 : column.width; };
  for (std::size_t total = compute_total_width(layout); total > max_width; --total) {
    auto& widest = *std::ranges::max_element(layout.columns, {}, get_text_width);
    if (get_text_width(widest) <= min_text_width) break;
    --widest.width;
  }
  return layout;
}

}  // namespace host
