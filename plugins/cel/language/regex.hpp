#pragma once

#include <memory>
#include <string_view>

#include "cel/language/frame.hpp"
#include "cel/language/regex_automaton.hpp"

namespace re2 {
class RE2;
}

namespace cel {

class Regex {
 public:
  /// A pattern that is not valid makes every search an error. Only a literal one repays building an automaton.
  Regex(std::string_view pattern, bool is_literal);
  ~Regex();

  /// Each thread keeps its last few compiled patterns: compiling one costs as much as a hundred searches.
  [[nodiscard]] static std::shared_ptr<const Regex> of(std::string_view pattern, bool is_literal);

  /// Whether any part of the text matches, or an error.
  [[nodiscard]] Value search(std::string_view text, Frame& frame) const;

  /// Returns null if the pattern has none.
  [[nodiscard]] const RegexAutomaton* get_automaton() const { return automaton_.get(); }

 private:
  std::unique_ptr<re2::RE2> compiled_;
  std::unique_ptr<RegexAutomaton> automaton_;
  bool is_literal_;
};

}  // namespace cel
