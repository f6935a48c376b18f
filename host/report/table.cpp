#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "report/page.hpp"
#include "report/table_layout.hpp"

namespace host {
namespace {

constexpr std::size_t detail_indent = 2;
constexpr std::size_t continuation_indent = 4;

std::string apply_style(const std::string& text, TextStyle style, bool use_color) {
  constexpr std::array codes{"", "32", "1;31", "33", "2"};
  if (!use_color || style == TextStyle::plain || text.empty()) return text;
  return fmt::format("\033[{}m{}\033[0m", codes.at(static_cast<std::size_t>(style)), text);
}

/// Returns the title row and the table's rows, with their cells escaped and indented.
std::vector<Row> list_printable_rows(const Table& table) {
  std::vector<Row> rows(1);
  for (const Column& column : table.columns) rows.front().cells.push_back({column.title, TextStyle::faint});
  rows.insert(rows.end(), table.rows.begin(), table.rows.end());
  for (Row& row : rows) {
    if (row.kind != RowKind::cells || row.cells.empty()) continue;
    for (Cell& cell : row.cells) cell.text = escape_control_characters(cell.text);
    if (row.detail) row.cells.front().text.insert(0, detail_indent, ' ');
  }
  return rows;
}

class TerminalWriter {
 public:
  TerminalWriter(bool use_color, std::size_t max_width) : use_color_(use_color), max_width_(max_width) {}

  void start_paragraph() { text_ += text_.empty() ? "" : "\n"; }

  void append_text(const Cell& cell, bool keep_layout = false, std::size_t indent = 0) {
    if (cell.text.empty()) return;
    const std::string text = std::string(indent, ' ') + escape_control_characters(cell.text, keep_layout);
    for (const std::string& line : wrap_text(text, max_width_, continuation_indent))
      text_ += apply_style(line, cell.style, use_color_) + "\n";
  }

  void append_table(const Table& table) {
    const std::vector<Row> rows = list_printable_rows(table);
    const TableLayout layout = compute_table_layout(table.columns, rows, max_width_);
    append_text({table.title});
    for (const Row& row : rows) {
      if (row.kind == RowKind::heading && &row != &rows[1]) start_paragraph();
      if (row.kind == RowKind::cells) {
        append_cells(row, table.columns, layout);
      } else {
        append_text(row.cells.front(), true, row.detail ? detail_indent : 0);
      }
    }
  }

  void append_suggestion(const Suggestion& suggestion, const Cell& prefix) {
    if (!prefix.text.empty())
      text_ += apply_style(escape_control_characters(prefix.text) + ".", prefix.style, use_color_) + " ";
    text_ += escape_control_characters(suggestion.purpose) + ":  " + escape_control_characters(suggestion.code) + "\n";
  }

  [[nodiscard]] std::string release_text() { return std::move(text_); }

 private:
  [[nodiscard]] Names split_cell(const std::string& text, const Column& column, std::size_t width) const {
    if (max_width_ == unlimited_size || compute_text_width(text) <= width) return {text};
    if (column.is_truncatable) return {wrap_text(text, width - 1, 0).front() + "\u2026"};
    return wrap_text(text, width, detail_indent);
  }

  void append_cells(const Row& row, const std::vector<Column>& columns, const TableLayout& layout) {
    std::vector<Names> cell_lines(row.cells.size());
    std::size_t line_count = 0;
    for (const auto& [index, width] : layout.columns) {
      if (index >= row.cells.size()) break;
      cell_lines[index] = split_cell(row.cells[index].text, columns[index], width);
      line_count = std::max(line_count, cell_lines[index].size());
    }
    for (std::size_t line_index = 0; line_index < line_count; ++line_index) {
      std::string line;
      for (const auto& [index, width] : layout.columns) {
        if (index >= row.cells.size()) break;
        const std::string text = line_index < cell_lines[index].size() ? cell_lines[index][line_index] : "";
        const std::string padding(width - std::min(width, compute_text_width(text)), ' ');
        const std::string styled = apply_style(text, row.cells[index].style, use_color_);
        line += (columns[index].numeric ? padding + styled : styled + padding) + std::string(layout.gap, ' ');
      }
      text_.append(line, 0, line.find_last_not_of(' ') + 1).push_back('\n');
    }
  }

  bool use_color_;
  std::size_t max_width_;
  std::string text_;
};

}  // namespace

std::string escape_control_characters(std::string_view text, bool keep_layout) {
  std::string escaped;
  for (std::size_t position = 0; position < text.size(); ++position) {
    const auto byte = [&](std::size_t offset) {
      return position + offset < text.size() ? static_cast<unsigned char>(text[position + offset]) : 0U;
    };
    const bool is_layout = keep_layout && (byte(0) == '\n' || byte(0) == '\t');
    const unsigned code_point = (byte(0) & 0x0F) << 12 | (byte(1) & 0x3F) << 6 | (byte(2) & 0x3F);
    const bool is_bidi_control = byte(0) == 0xE2 && ((code_point >= 0x202A && code_point <= 0x202E) ||
                                                     (code_point >= 0x2066 && code_point <= 0x2069));
    if ((byte(0) < 0x20 || byte(0) == 0x7F) && !is_layout) {
      escaped += byte(0) == '\n' ? "\\n" : fmt::format("\\x{:02x}", byte(0));
    } else if (byte(0) == 0xC2 && byte(1) >= 0x80 && byte(1) < 0xA0) {
      escaped += fmt::format("\\u{:04x}", byte(1));
      position += 1;
    } else if (is_bidi_control) {
      escaped += fmt::format("\\u{:04x}", code_point);
      position += 2;
    } else {
      escaped += text[position];
    }
  }
  return escaped;
}

std::string render_table(const Page& page, bool use_color, std::size_t max_width) {
  TerminalWriter writer(use_color, max_width);
  writer.append_text(page.headline);
  writer.append_text({page.context, TextStyle::faint});
  if (!page.failures.empty()) writer.start_paragraph();
  for (const Cell& failure : page.failures) writer.append_text(failure, true);
  for (const Table& table : page.tables) {
    writer.start_paragraph();
    writer.append_table(table);
  }
  if (!page.notes.empty()) writer.start_paragraph();
  for (const Cell& note : page.notes) writer.append_text(note, true);
  if (!page.suggestions.empty()) writer.start_paragraph();
  for (const Suggestion& suggestion : page.suggestions)
    writer.append_suggestion(suggestion, &suggestion == &page.suggestions.back() ? page.conclusion : Cell{});
  return writer.release_text();
}

}  // namespace host
