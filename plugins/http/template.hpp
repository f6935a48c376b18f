#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "http/json_document.hpp"
#include "launch/placeholders.hpp"

namespace http {

/// A value from a response, or one that the scenario supplies.
struct Captured {
  std::string text;  ///< A string's content; anything else as JSON.
  bool is_string = true;
};

[[nodiscard]] Captured make_captured(const JsonNode& node);

using Captures = std::map<std::string, Captured, std::less<>>;

/// Text with placeholders, whose values are escaped for the context of the text.
class Template {
 public:
  enum class Escaping : std::uint8_t { plain, url, form, json_text, json_value };

  Template(std::string_view text, Escaping escaping);
  [[nodiscard]] std::string fill(const Captures& captures) const;
  [[nodiscard]] const std::vector<launch::Segment>& pieces() const { return pieces_; }

 private:
  std::vector<launch::Segment> pieces_;
  Escaping escaping_;
};

}  // namespace http
