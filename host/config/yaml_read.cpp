#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>

#include "config/yaml.hpp"
#include "model/text.hpp"
#include "validation/line_endings.hpp"

namespace host {
namespace {

constexpr std::size_t max_depth = 64;
constexpr std::size_t max_nodes = 500'000;
constexpr std::size_t max_text_bytes = 64 << 20;

[[noreturn]] void throw_depth_error(const SourceLocation& location) {
  throw InputError(location, fmt::format("nested deeper than the limit of {} levels", max_depth));
}

/// Rejects curly quotes and no-break spaces around a plain scalar, which YAML would keep as part of the value.
void reject_typographic_characters(std::string_view plain, const SourceLocation& location) {
  for (const std::string_view quote : {"\u201C", "\u201D", "\u201E", "\u2018", "\u2019"}) {
    if (plain.starts_with(quote))
      throw InputError(location, "YAML treats a curly quote as part of the value; write a straight one, \" or '");
  }
  if (plain.starts_with("\u00A0") || plain.ends_with("\u00A0"))
    throw InputError(location, "YAML treats a no-break space as part of the value; write a plain space");
}

/// Builds the tree from the parser's events: yaml-cpp's own nodes hide duplicate keys and expand aliases unbounded.
class TreeBuilder final : public YAML::EventHandler {
 public:
  TreeBuilder(const std::string& origin, const Substitution& substitute) : origin_(origin), substitute_(substitute) {}

  Value root;
  SourceLocation document_start;
  SourceLocation last_quoted;

  [[nodiscard]] SourceLocation get_location(const YAML::Mark& mark) const {
    return {origin_, std::max(mark.line, 0) + 1, std::max(mark.column, 0) + 1};
  }

  void OnDocumentStart(const YAML::Mark& mark) override { document_start = get_location(mark); }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { finish_node({}, get_location(mark), anchor); }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) throw InputError(get_location(mark), "this alias is inside its own anchor");
    finish_node(found->second, get_location(mark), YAML::NullAnchor, true);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const SourceLocation location = get_location(mark);
    if (tag == "!") last_quoted = location;
    if (tag != "?" && tag != "!" && !tag.starts_with("tag:yaml.org,2002:")) {
      throw InputError(location, fmt::format("unknown tag \"{}\"; put text that starts with ! in quotes", tag));
    }
    if (tag == "?") {
      reject_typographic_characters(text, location);
      reject_thousands_separator(text, location);
    }
    const bool is_key =
        !open_collections_.empty() && open_collections_.back().node.is_map() && !open_collections_.back().key;
    std::string content = substitute_ && !is_key ? substitute_(text, location) : text;
    const bool is_text = tag == "!" || tag.ends_with(":str");
    finish_node(is_text ? Value(std::move(content)) : Value::typed(std::move(content)), location, anchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open_collection(Value::list(), mark, anchor);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open_collection(Value::map(), mark, anchor);
  }
  void OnSequenceEnd() override { close_collection(); }
  void OnMapEnd() override { close_collection(); }

 private:
  struct OpenCollection {
    Value node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    std::optional<Value> key;
    std::map<std::string, int> key_lines;
    std::vector<Value> merged;
  };

  /// To YAML, `[1,000]` has two items.
  void reject_thousands_separator(const std::string& plain, const SourceLocation& location) const {
    if (plain.size() != 3 || plain[0] != '0' || !parse_integer(plain) || open_collections_.empty()) return;
    const Value& list = open_collections_.back().node;
    if (!list.is_list() || list.items.empty() || list.items.back().kind != Value::Kind::number) return;
    const Value& previous = list.items.back();
    if (previous.location.line == location.line &&
        previous.location.column + std::ssize(previous.text) + 1 == location.column)
      throw InputError(previous.location,
                       fmt::format("a comma separates two items; write {}_{}", previous.text, plain));
  }

  void open_collection(Value node, const YAML::Mark& mark, YAML::anchor_t anchor) {
    node.location = get_location(mark);
    count_nodes(node, node.location, open_collections_.size());
    open_collections_.push_back({std::move(node), anchor});
  }

  void close_collection() {
    OpenCollection closed = std::move(open_collections_.back());
    open_collections_.pop_back();
    for (Value& source : closed.merged) {
      if (!source.is_map()) throw InputError(source.location, "<< takes a map, or a list of maps");
      for (Value& member : source.items) {
        if (closed.key_lines.emplace(member.key, 0).second) closed.node.items.push_back(std::move(member));
      }
    }
    const SourceLocation location = closed.node.location;
    finish_node(std::move(closed.node), location, closed.anchor);
  }

  void count_nodes(const Value& node, const SourceLocation& location, std::size_t depth) {
    if (depth > max_depth) throw_depth_error(location);
    text_bytes_ += node.text.size() + node.key.size();
    if (++node_count_ > max_nodes || text_bytes_ > max_text_bytes) {
      throw InputError(
          location, fmt::format("with its aliases expanded, this exceeds the limit of {} values or 64 MiB", max_nodes));
    }
    for (const Value& item : node.items) count_nodes(item, location, depth + 1);
  }

  void finish_node(Value node, const SourceLocation& location, YAML::anchor_t anchor, bool is_copy = false) {
    if (is_copy || node.items.empty() || anchor != YAML::NullAnchor)
      count_nodes(node, location, open_collections_.size());
    node.location = location;
    if (anchor != YAML::NullAnchor) anchors_[anchor] = node;
    if (open_collections_.empty()) {
      root = std::move(node);
    } else if (open_collections_.back().node.is_list()) {
      open_collections_.back().node.push(std::move(node));
    } else {
      add_to_map(open_collections_.back(), std::move(node));
    }
  }

  static void add_to_map(OpenCollection& map, Value node) {
    if (!map.key) {
      if (!node.is_scalar()) throw InputError(node.location, "a key must be text; is there a stray comma or colon?");
      map.key = std::move(node);
      return;
    }
    const Value key = *std::exchange(map.key, std::nullopt);
    node.key = key.text;
    node.location = key.location;
    if (key.text == "<<") {
      for (Value& source : read_list(node)) map.merged.push_back(std::move(source));
    } else if (const auto [first, is_new] = map.key_lines.emplace(key.text, key.location.line); is_new) {
      map.node.items.push_back(std::move(node));
    } else {
      throw InputError(key.location,
                       fmt::format("duplicate key \"{}\"; it is already on line {}", key.text, first->second));
    }
  }

  const std::string& origin_;
  const Substitution& substitute_;
  std::vector<OpenCollection> open_collections_;
  std::map<YAML::anchor_t, Value> anchors_;
  std::size_t node_count_ = 0;
  std::size_t text_bytes_ = 0;
};

Value read_document(const std::string& text, TreeBuilder& builder) {
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  Value document;
  // Empty documents are ignored. At a stray comma the parser yields empty documents indefinitely.
  for (SourceLocation previous; parser.HandleNextDocument(builder); previous = builder.document_start) {
    if (builder.document_start.line == previous.line && builder.document_start.column == previous.column) {
      throw InputError(previous, "unexpected token; is it a stray comma?");
    }
    if (builder.root.is_null()) continue;
    if (!document.is_null())
      throw InputError(builder.document_start, "a second YAML document starts here; a config is one");
    document = std::exchange(builder.root, {});
  }
  return document;
}

/// The parser reports an unclosed quote at the end of the file. With the quote closed there, it shows where it opened.
SourceLocation find_unclosed_quote(const std::string& text, const std::string& origin, SourceLocation end_of_file) {
  for (const char* quote : {"\"", "'"}) {
    const Substitution no_substitution;
    TreeBuilder builder(origin, no_substitution);
    try {
      read_document(text + quote, builder);
    } catch (const YAML::Exception& error) {
      if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) continue;
    }
    if (builder.last_quoted.is_in_file()) return builder.last_quoted;
  }
  return end_of_file;
}

/// Returns a hint at the probable cause of a syntax error on or before `line_number`.
std::string get_syntax_hint(const std::string& text, int line_number) {
  std::istringstream lines(text);
  std::string hint;
  int number = 1;
  for (std::string line; number <= line_number && std::getline(lines, line); ++number) {
    line = line.substr(0, line.find(" #"));
    if (!line.starts_with('#') && std::ranges::count(line, '"') % 2 == 1) {
      return fmt::format("; is a quote left open on line {}?", number);
    }
    if (line.find("\u00A0") != std::string::npos)
      hint = fmt::format("; line {} has a no-break space, which YAML treats as part of the value", number);
    if (number < line_number) continue;
    if (line.find("${") != std::string::npos) hint = "; inside [ ] and { }, put ${...} in quotes";
    if (line.find('*') != std::string::npos) hint = "; put a pattern that starts with * in quotes";
    if (line.find_first_not_of(' ') == line.find('\t') && !line.empty()) hint = "; indent with spaces, not tabs";
  }
  return hint;
}

/// yaml-cpp scans all that is in brackets before its first event. The wide margin is for brackets within text.
void check_bracket_depth(std::string_view text, const std::string& origin) {
  constexpr std::size_t max_bracket_depth = 200 * max_depth;
  SourceLocation location{origin, 1, 0};
  std::size_t depth = 0;
  for (const char c : text) {
    location.line += c == '\n' ? 1 : 0;
    location.column = c == '\n' ? 0 : location.column + 1;
    if ((c == ']' || c == '}') && depth != 0) --depth;
    if ((c == '[' || c == '{') && ++depth > max_bracket_depth) throw_depth_error(location);
  }
}

}  // namespace

Value parse_yaml(const std::string& bytes, const std::string& origin, const Substitution& substitute) {
  const std::string text = validation::replace_lone_carriage_returns(require_utf8_text(bytes, origin));
  check_bracket_depth(text, origin);
  // yaml-cpp takes an unclosed quote as closed if the file ends with a line break.
  const std::string padded = text + (text.ends_with('\n') ? "#" : "\n#");
  TreeBuilder builder(origin, substitute);
  try {
    return read_document(padded, builder);
  } catch (const YAML::Exception& error) {
    const SourceLocation location = builder.get_location(error.mark);
    if (error.msg == YAML::ErrorMsg::EOF_IN_SCALAR) {
      throw InputError(find_unclosed_quote(padded, origin, location), "this quote is never closed");
    }
    const auto index = static_cast<std::size_t>(error.mark.pos);
    if (error.msg == YAML::ErrorMsg::UNKNOWN_TOKEN && text.find_first_of("`@", index) == index) {
      throw InputError(
          location,
          fmt::format("invalid YAML: the character {} is reserved; remove it, or quote the value", text[index]));
    }
    throw InputError(location, "invalid YAML: " + error.msg + get_syntax_hint(text, location.line));
  }
}

}  // namespace host
