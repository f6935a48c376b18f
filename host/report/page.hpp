#pragma once
// The human-readable report, before rendering for a terminal or as Markdown. All text in it is unescaped.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/names.hpp"

namespace host {

enum class TextStyle : std::uint8_t { plain, good, bad, warning, faint };

struct Cell {
  std::string text;
  TextStyle style = TextStyle::plain;
};

struct Column {
  std::string title;
  bool numeric = false;
  int drop_order = 0;           ///< A narrow terminal omits the columns with the lowest positive values first.
  bool is_truncatable = false;  ///< A cell that is too wide is truncated, and not wrapped.
};

enum class RowKind : std::uint8_t {
  cells,
  text,     ///< One cell that spans all columns.
  heading,  ///< The same, as the title of the rows below it.
};

struct Row {
  std::vector<Cell> cells;
  bool detail = false;  ///< It belongs to the row above.
  RowKind kind = RowKind::cells;
};

struct Table {
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::string title;
};

/// A suggested next step, with its command or config line.
struct Suggestion {
  std::string purpose;
  std::string code;
  bool is_config = false;
};

struct Page {
  Cell headline;
  std::string context;
  std::vector<Table> tables;
  std::vector<Cell> notes;
  std::vector<Suggestion> suggestions;
  Cell conclusion;  ///< The outcome, which starts the last line. The last suggestion follows it on that line.
  std::vector<Cell> failures;  ///< Those that have no row of their own. They precede the tables.
};

inline constexpr std::size_t unlimited_size = SIZE_MAX;

/// Every line fits `max_width` columns, except a suggestion, which must remain one line to be copied.
[[nodiscard]] std::string render_table(const Page& page, bool use_color, std::size_t max_width = unlimited_size);

/// Omits the last rows and notes, and says so, where the text would exceed `max_bytes`. It always includes the
/// headline, the context and the suggestions, even if those alone exceed it.
[[nodiscard]] std::string render_markdown(const Page& page, std::size_t max_bytes = unlimited_size);

/// Returns `text` with control characters escaped. Keeps line breaks and tabs if `keep_layout` is set.
[[nodiscard]] std::string escape_control_characters(std::string_view text, bool keep_layout = false);

}  // namespace host
