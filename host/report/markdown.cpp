#include <fmt/format.h>

#include <algorithm>

#include "report/page.hpp"

namespace host {
namespace {

/// Escapes each character that is special in Markdown or inline HTML.
std::string escape_markdown(std::string_view text) {
  constexpr std::string_view special_characters = "\\`*_[]<>|&~#$@!";
  const std::string plain = escape_control_characters(text);
  std::string out;
  for (std::size_t position = 0; position < plain.size(); ++position) {
    const std::string_view rest = std::string_view(plain).substr(position);
    const bool starts_link = rest.starts_with("://") || (rest.starts_with('.') && out.ends_with("www"));
    if (special_characters.find(plain[position]) != std::string_view::npos || starts_link) out += '\\';
    out += plain[position];
  }
  return out;
}

std::string format_styled_cell(const Cell& cell) {
  return cell.style == TextStyle::bad && !cell.text.empty() ? "**" + escape_markdown(trim(cell.text)) + "**"
                                                            : escape_markdown(cell.text);
}

/// A code span, fenced by more backticks than the text holds in a row.
std::string format_code_span(const std::string& text) {
  std::string fence = "`";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0} {1} {0}", fence, escape_control_characters(text));
}

std::string format_markdown_row(const Row& row, std::size_t column_count) {
  std::string line;
  for (std::size_t i = 0; i < column_count; ++i) {
    Cell cell = i < row.cells.size() ? row.cells[i] : Cell{};
    if (row.kind == RowKind::heading) cell.style = TextStyle::bad;  // This style is bold.
    line += fmt::format("| {}{} ", i == 0 && row.detail ? "&emsp;" : "", format_styled_cell(cell));
  }
  return line + "|\n";
}

/// Returns the text of the tables in blocks, after each of which it may be truncated.
Names format_markdown_tables(const std::vector<Table>& tables) {
  Names blocks;
  for (const Table& table : tables) {
    std::string header = table.title.empty() ? "" : "#### " + escape_markdown(table.title) + "\n\n";
    for (const Column& column : table.columns) header += "| " + escape_markdown(column.title) + " ";
    header += "|\n";
    for (const Column& column : table.columns) header += column.numeric ? "|--:" : "|---";
    blocks.push_back(header + "|\n");
    for (const Row& row : table.rows) blocks.push_back(format_markdown_row(row, table.columns.size()));
    blocks.back() += "\n";
  }
  return blocks;
}

std::string format_markdown_suggestions(const Page& page) {
  std::string text;
  for (const Suggestion& suggestion : page.suggestions) {
    const bool has_conclusion = &suggestion == &page.suggestions.back() && !page.conclusion.text.empty();
    text += fmt::format("{}{}: {}\n", has_conclusion ? "\n**" + escape_markdown(page.conclusion.text) + ".** " : "- ",
                        escape_markdown(suggestion.purpose), format_code_span(suggestion.code));
  }
  return text;
}

/// Joins the blocks. If they exceed `max_bytes`, a line that counts the omitted ones replaces the last.
std::string join_within_size(const Names& blocks, std::size_t max_bytes, std::string_view noun) {
  constexpr std::size_t max_notice_bytes = 100;
  std::string text = join(blocks, "");
  if (text.size() <= max_bytes) return text;
  text.clear();
  std::size_t count = 0;
  while (text.size() + blocks[count].size() + max_notice_bytes <= max_bytes) text += blocks[count++];
  return text + fmt::format("\nOmitted to fit the size limit: {}.\n\n", format_count(blocks.size() - count, noun));
}

}  // namespace

std::string render_markdown(const Page& page, std::size_t max_bytes) {
  constexpr std::size_t max_list_share_divisor = 4;
  std::string head;
  if (!page.headline.text.empty()) head += "### " + escape_markdown(page.headline.text) + "\n\n";
  if (!page.context.empty()) head += escape_markdown(page.context) + "\n\n";
  const std::string suggestions = format_markdown_suggestions(page);
  std::size_t remaining_bytes = max_bytes - std::min(max_bytes, head.size() + suggestions.size());
  const auto format_list = [&remaining_bytes](const std::vector<Cell>& items, std::string_view noun) {
    Names lines;
    for (const Cell& item : items) lines.push_back("- " + escape_markdown(item.text) + "\n");
    std::string text = join_within_size(lines, remaining_bytes / max_list_share_divisor, noun);
    remaining_bytes -= std::min(remaining_bytes, text.size() + 1);
    return text;
  };
  const std::string failures = page.failures.empty() ? "" : format_list(page.failures, "failure") + "\n";
  const std::string notes = page.notes.empty() ? "" : format_list(page.notes, "note");
  const std::string tables = join_within_size(format_markdown_tables(page.tables), remaining_bytes, "row");
  return head + failures + tables + notes + suggestions;
}

}  // namespace host
