#pragma once
// Fits text and tables to a terminal's width. Widths are in terminal columns.

#include "report/page.hpp"

namespace host {

[[nodiscard]] std::size_t compute_text_width(std::string_view text);

/// Splits `text` at its line breaks, and at spaces where a line would exceed `max_width`. A longer word is split
/// between characters. Each line after the first starts with `indent` spaces.
[[nodiscard]] Names wrap_text(std::string_view text, std::size_t max_width, std::size_t indent);

struct TableLayout {
  struct VisibleColumn {
    std::size_t index = 0;
    std::size_t width = 0;
  };

  std::vector<VisibleColumn> columns;
  std::size_t gap = 0;
};

/// Narrows the gaps, then omits columns by their `drop_order`, then narrows the widest text columns, until the table
/// fits. It never narrows a numeric column, so a table may exceed a very small `max_width`.
[[nodiscard]] TableLayout compute_table_layout(const std::vector<Column>& columns, const std::vector<Row>& rows,
                                               std::size_t max_width);

}  // namespace host
