#include "model/text.hpp"

#include <fmt/format.h>

#include "model/error.hpp"
#include "validation/utf8.hpp"

namespace host {

std::string_view require_utf8_text(std::string_view bytes, const std::string& origin) {
  if (validation::is_utf8_text(bytes)) return validation::strip_byte_order_mark(bytes);
  std::size_t line_number = 1;
  for (; validation::is_utf8_text(bytes.substr(0, bytes.find('\n'))); ++line_number)
    bytes.remove_prefix(bytes.find('\n') + 1);
  throw InputError(
      fmt::format("{}:{}: this is not UTF-8 text; save it so, not as UTF-16 or Latin-1", origin, line_number));
}

}  // namespace host
