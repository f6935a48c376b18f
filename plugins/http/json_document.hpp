#pragma once
// JSON whose numbers keep their digits.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace http {

/// A value in a JsonDocument. Its descendants follow it in memory, in document order.
struct JsonNode {
  enum class Kind : std::uint8_t { literal, number, string, array, object };

  Kind kind = Kind::literal;
  std::string_view key;        ///< Its name in the parent object.
  std::string_view text;       ///< A string's content; a number, `true`, `false` or `null` as written.
  std::size_t node_count = 1;  ///< Itself and its descendants.

  [[nodiscard]] bool is_container() const { return kind == Kind::array || kind == Kind::object; }
  [[nodiscard]] std::vector<const JsonNode*> list_children() const;
  /// `name` is a key, or an index in an array. Returns null if there is no such child.
  [[nodiscard]] const JsonNode* find_child(std::string_view name) const;
  [[nodiscard]] const JsonNode* find_path(const std::vector<std::string>& path) const;
  [[nodiscard]] std::string to_json() const;
  /// Numbers compare by value, and objects in any order.
  [[nodiscard]] bool equals(const JsonNode& other) const;
};

class JsonDocument {
 public:
  JsonDocument();
  ~JsonDocument();

  /// Returns the root, which is valid until the next call; or null if `text` is not JSON.
  const JsonNode* parse(std::string_view text);

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

/// Returns one spelling for all JSON numbers of equal value, or std::nullopt if `text` is not a JSON number.
[[nodiscard]] std::optional<std::string> normalize_number(std::string_view text);

/// Splits `a.b[0].c`, with or without a leading `$.`, or a JSON pointer, into keys and indices.
[[nodiscard]] std::vector<std::string> split_json_path(std::string_view path);

}  // namespace http
