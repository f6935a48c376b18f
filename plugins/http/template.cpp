#include "http/template.hpp"

#include <utility>

#include "http_client/url.hpp"
#include "textio/json.hpp"

namespace http {
namespace {

std::string remove_quotes(const std::string& quoted) {
  return quoted.substr(1, quoted.size() - 2);
}

}  // namespace

Captured make_captured(const JsonNode& node) {
  return node.kind == JsonNode::Kind::string ? Captured{std::string(node.text)} : Captured{node.to_json(), false};
}

Template::Template(std::string_view text, Escaping escaping)
    : pieces_(launch::split_placeholders(text)), escaping_(escaping) {
  for (launch::Segment& piece : pieces_) {
    if (escaping == Escaping::url && !piece.is_placeholder) piece.text = encode_target(piece.text);
  }
}

std::string Template::fill(const Captures& captures) const {
  std::string result;
  bool skip_quote = false;
  for (std::size_t i = 0; i < pieces_.size(); ++i) {
    if (!pieces_[i].is_placeholder) {
      result.append(pieces_[i].text, std::exchange(skip_quote, false) ? 1 : 0);
      continue;
    }
    const Captured& value = captures.find(pieces_[i].text)->second;
    // In a JSON value, a string that is nothing but a placeholder takes the type of what was captured.
    const std::string& next = pieces_[i + 1].text;
    skip_quote = escaping_ == Escaping::json_value && !value.is_string && result.ends_with('"') &&
                 !result.ends_with("\\\"") && next.starts_with('"') && !next.starts_with("\":");
    if (skip_quote) result.pop_back();
    const bool in_string =
        escaping_ == Escaping::json_value ? !skip_quote : escaping_ == Escaping::json_text && value.is_string;
    result += escaping_ == Escaping::url || escaping_ == Escaping::form ? percent_encode(value.text)
              : in_string ? remove_quotes(textio::to_json_string(value.text))
                          : value.text;
  }
  return result;
}

}  // namespace http
