#include "rules/value/json.hpp"

#include <fmt/format.h>
#include <simdjson.h>

#include <array>
#include <bit>
#include <unordered_map>

#include "rules/value/map.hpp"
#include "textio/json.hpp"
#include "validation/json_error.hpp"

namespace rules {

class Documents::Reader {
 public:
  Value parse(std::string_view json, std::string_view origin) {
    simdjson::dom::element root;
    if (const auto code = parser_.parse(json.data(), json.size()).get(root); code != simdjson::SUCCESS) {
      throw InvalidInput(fmt::format("{}: {}", origin, validation::describe_json_error(json, code)));
    }
    origin_ = origin;
    return convert(root, 0);
  }

  [[nodiscard]] std::uint64_t digest() const { return digest_; }

 private:
  void add_to_digest(std::uint64_t word) { digest_ = std::rotl((digest_ ^ word) * 0x9e3779b97f4a7c15, 29); }

  /// Every look-up passes through a document's top levels, so those of all documents lie close together.
  Arena& level(std::size_t depth) { return levels_[std::min(depth, levels_.size() - 1)]; }

  Value convert(simdjson::dom::element element, std::size_t depth) {
    const Value value = build(element, depth);
    const bool has_items = value.is(Kind::list) || value.is(Kind::map);
    add_to_digest(static_cast<std::uint64_t>(value.kind()) + (std::uint64_t{value.size()} << 8));
    if (!has_items) add_to_digest(value.is(Kind::string) ? Key(value.text()).hash : value.as_uint());
    return value;
  }

  Value build(simdjson::dom::element element, std::size_t depth) {
    using Type = simdjson::dom::element_type;
    switch (element.type()) {
      case Type::ARRAY: return build_list(element.get_array().value_unsafe(), depth);
      case Type::OBJECT: return build_map(element.get_object().value_unsafe(), depth);
      case Type::INT64: return Value::integer(element.get_int64().value_unsafe());
      case Type::UINT64: return Value::unsigned_integer(element.get_uint64().value_unsafe());
      case Type::DOUBLE: return Value::real(element.get_double().value_unsafe());
      case Type::STRING: return build_string(element.get_string().value_unsafe());
      case Type::BOOL: return Value::boolean(element.get_bool().value_unsafe());
      default: return {};
    }
  }

  /// Codes and labels repeat from document to document; sharing them keeps documents small.
  Value build_string(std::string_view text) {
    std::string_view& recent = recent_strings_[Key(text).hash % recent_strings_.size()];
    if (recent.empty() || recent != text) recent = arena_.copy(text);
    return Value::string(recent);
  }

  Value build_list(simdjson::dom::array array, std::size_t depth) {
    std::size_t count = 0;  // array.size() stops counting at 2^24.
    for (auto item = array.begin(); item != array.end(); ++item) ++count;
    Value* items = level(depth).allocate<Value>(count);
    Value* next = items;
    for (const auto item : array) *next++ = convert(item, depth + 1);
    return Value::list({items, count});
  }

  Value build_map(simdjson::dom::object object, std::size_t depth) {
    MapBuilder map(keys_of(object), level(depth));
    std::size_t position = 0;
    for (const auto field : object) map[position++] = convert(field.value, depth + 1);
    return map.map();
  }

  const KeyIndex& keys_of(simdjson::dom::object object) {
    std::size_t count = 0;
    joined_keys_.clear();
    for (const auto field : object) {
      joined_keys_.append(field.key).push_back('\xff');  // No UTF-8 text holds this byte.
      ++count;
    }
    add_to_digest(Key(joined_keys_).hash);
    if (const auto known = indexes_.find(joined_keys_); known != indexes_.end()) return *known->second;

    Value* keys = arena_.allocate<Value>(count);
    Value* next = keys;
    for (const auto field : object) *next++ = Value::string(arena_.copy(field.key));
    const KeyIndex& index = KeyIndex::build({keys, count}, arena_);
    if (index.repeated() != nullptr) {
      throw InvalidInput(fmt::format("{}: an object has the key {} twice", origin_, describe(*index.repeated())));
    }
    return *(indexes_[joined_keys_] = &index);
  }

  Arena arena_;  ///< Strings and keys.
  std::array<Arena, 4> levels_;
  simdjson::dom::parser parser_;
  std::unordered_map<std::string, const KeyIndex*> indexes_;
  std::array<std::string_view, 4096> recent_strings_;
  std::string joined_keys_;
  std::string_view origin_;
  std::uint64_t digest_ = 0;
};

Documents::Documents() : reader_(std::make_unique<Reader>()) {}
Documents::~Documents() = default;

Value Documents::parse(std::string_view json, std::string_view origin) {
  return reader_->parse(json, origin);
}

Value Documents::read(const std::string& path) {
  return parse(textio::read_text(path), path);
}

std::vector<Documents::Line> Documents::read_lines(const std::string& path) {
  std::vector<Line> lines;
  textio::for_each_line(path, [&](std::string_view line, std::size_t number) {
    lines.push_back({number, parse(line, fmt::format("{}:{}", path, number))});
  });
  if (lines.empty()) throw InvalidInput(fmt::format("{}: is empty; it needs one JSON document a line", path));
  return lines;
}

std::string Documents::digest() const {
  return fmt::format("{:016x}", reader_->digest());
}

}  // namespace rules
