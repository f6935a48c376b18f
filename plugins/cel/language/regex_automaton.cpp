#include "cel/language/regex_automaton.hpp"

#include <algorithm>
#include <bit>
#include <bitset>
#include <cctype>
#include <charconv>

namespace cel {
namespace {

/// A set of positions, each an occurrence of a character class or an anchor in the pattern.
using Positions = std::uint64_t;

constexpr std::size_t text_start_symbol = 128;
constexpr std::size_t text_end_symbol = 129;
using Symbols = std::bitset<text_end_symbol + 1>;

struct Fragment {
  Positions first = 0;
  Positions last = 0;
  bool matches_empty = true;
};

/// Glushkov's automaton, whose states are the positions.
class PositionAutomaton {
 public:
  explicit PositionAutomaton(std::string_view pattern) : rest_(pattern) { whole_ = parse_alternatives(); }

  [[nodiscard]] bool is_supported() const { return is_supported_ && rest_.empty(); }

  /// Stands for every set that has matched, since the rest of the text cannot undo that.
  static constexpr Positions matched = ~Positions{0};

  /// Returns the positions that may consume the next symbol. A match may start anywhere.
  [[nodiscard]] Positions list_successors(Positions current) const {
    Positions successors = whole_.first;
    for (; current != 0; current &= current - 1) successors |= follows_[std::countr_zero(current)];
    return successors;
  }

  [[nodiscard]] Positions consume_symbol(Positions successors, std::size_t symbol) const {
    const Positions next = successors & positions_by_symbol_[symbol];
    return whole_.matches_empty || (next & whole_.last) != 0 ? matched : next;
  }

  /// An anchor has no width, so any number of them may match at one offset.
  [[nodiscard]] Positions consume_anchors(Positions current, std::size_t symbol) const {
    for (Positions previous = ~current; current != matched && current != previous;) {
      previous = current;
      current |= consume_symbol(list_successors(current), symbol);
    }
    return current;
  }

 private:
  static constexpr std::size_t max_position_count = 63;

  bool accept(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  /// Ends the parse. Returns an empty `Result`.
  template <class Result>
  Result reject() {
    is_supported_ = false;
    rest_ = {};
    return {};
  }

  void link(Positions from, Positions to) {
    for (; from != 0; from &= from - 1) follows_[std::countr_zero(from)] |= to;
  }

  Fragment concatenate(const Fragment& a, const Fragment& b) {
    link(a.last, b.first);
    return {a.first | (a.matches_empty ? b.first : 0), b.last | (b.matches_empty ? a.last : 0),
            a.matches_empty && b.matches_empty};
  }

  Fragment add_position(const Symbols& symbols) {
    if (position_count_ == max_position_count) return reject<Fragment>();
    const Positions position = Positions{1} << position_count_++;
    for (std::size_t symbol = 0; symbol < symbols.size(); ++symbol)
      positions_by_symbol_[symbol] |= symbols[symbol] ? position : 0;
    return {position, position, false};
  }

  static Symbols make_range(std::size_t low, std::size_t high) {
    Symbols symbols;
    for (; low <= high; ++low) symbols.set(low);
    return symbols;
  }

  static Symbols complement(const Symbols& symbols) { return ~symbols & make_range(0, text_start_symbol - 1); }

  /// Parses `\d`, `\s`, `\w` or their complements, if one is next.
  std::optional<Symbols> parse_class_escape() {
    if (rest_.size() < 2 || rest_[0] != '\\' || std::string_view("dDsSwW").find(rest_[1]) == std::string_view::npos)
      return std::nullopt;
    const char letter = rest_[1];
    rest_.remove_prefix(2);
    Symbols symbols = make_range('0', '9');
    if (letter == 'w' || letter == 'W') symbols |= make_range('a', 'z') | make_range('A', 'Z').set('_');
    if (letter == 's' || letter == 'S') symbols = make_range('\t', '\n').set('\f').set('\r').set(' ');
    return letter >= 'a' ? symbols : complement(symbols);
  }

  std::size_t parse_character() {
    const bool is_escaped = accept('\\');
    const auto c = static_cast<unsigned char>(rest_.empty() ? '\x80' : rest_.front());
    if (c >= text_start_symbol || (is_escaped && std::ispunct(c) == 0)) return reject<std::size_t>();
    rest_.remove_prefix(1);
    return c;
  }

  Symbols parse_class() {
    const bool is_negated = accept('^');
    if (rest_.starts_with(']')) return reject<Symbols>();
    Symbols symbols;
    while (is_supported_ && !accept(']')) {
      if (rest_.starts_with("[:")) return reject<Symbols>();
      if (const auto escape = parse_class_escape()) {
        symbols |= *escape;
        continue;
      }
      const std::size_t low = parse_character();
      symbols |= make_range(low, !rest_.starts_with("-]") && accept('-') ? parse_character() : low);
    }
    return is_negated ? complement(symbols) : symbols;
  }

  Fragment parse_atom() {
    if (accept('(')) {
      if (accept('?') && !accept(':')) return reject<Fragment>();
      const Fragment group = parse_alternatives();
      return accept(')') ? group : reject<Fragment>();
    }
    if (accept('[')) return add_position(parse_class());
    if (accept('.')) return add_position(complement(Symbols().set('\n')));
    if (accept('^')) return add_position(Symbols().set(text_start_symbol));
    if (accept('$')) return add_position(Symbols().set(text_end_symbol));
    if (rest_.find_first_of("*+?{") == 0) return reject<Fragment>();
    const auto escape = parse_class_escape();
    return add_position(escape ? *escape : Symbols().set(parse_character()));
  }

  struct Repetition {
    std::size_t min_count = 1;
    std::size_t max_count = 1;  ///< SIZE_MAX if it has no bound.
  };

  /// RE2 takes the braces literally unless they hold plain numbers.
  std::size_t parse_count() {
    std::size_t count = SIZE_MAX;
    const std::size_t digit_count =
        std::from_chars(rest_.data(), rest_.data() + rest_.size(), count).ptr - rest_.data();
    if (count > max_position_count || (digit_count > 1 && rest_[0] == '0')) return reject<std::size_t>();
    rest_.remove_prefix(digit_count);
    return count;
  }

  std::optional<Repetition> parse_repetition() {
    if (accept('*')) return Repetition{0, SIZE_MAX};
    if (accept('+')) return Repetition{1, SIZE_MAX};
    if (accept('?')) return Repetition{0, 1};
    if (!accept('{')) return std::nullopt;
    const std::size_t min_count = parse_count();
    const std::size_t max_count = !accept(',') ? min_count : rest_.starts_with('}') ? SIZE_MAX : parse_count();
    return accept('}') ? Repetition{min_count, max_count} : reject<Repetition>();
  }

  Fragment parse_repeated_atom() {
    const std::string_view atom_start = rest_;
    Fragment copy = parse_atom();
    const auto repetition = parse_repetition();
    if (!repetition) return copy;
    accept('?');  // Greediness does not change whether there is a match.
    const std::string_view end = rest_;
    const bool is_unbounded = repetition->max_count == SIZE_MAX;
    const std::size_t copy_count =
        is_unbounded ? std::max<std::size_t>(repetition->min_count, 1) : repetition->max_count;
    Fragment result;
    for (std::size_t i = 0; i < copy_count && is_supported_; ++i) {
      if (i > 0) {
        rest_ = atom_start;
        copy = parse_atom();
      }
      if (is_unbounded && i + 1 == copy_count) link(copy.last, copy.first);
      copy.matches_empty = copy.matches_empty || i >= repetition->min_count;
      result = concatenate(result, copy);
    }
    if (is_supported_) rest_ = end;
    return result;
  }

  Fragment parse_alternatives() {
    Fragment result{.matches_empty = false};
    do {
      Fragment sequence;
      while (!rest_.empty() && rest_[0] != '|' && rest_[0] != ')')
        sequence = concatenate(sequence, parse_repeated_atom());
      result = {result.first | sequence.first, result.last | sequence.last,
                result.matches_empty || sequence.matches_empty};
    } while (accept('|'));
    return result;
  }

  std::string_view rest_;
  bool is_supported_ = true;
  std::size_t position_count_ = 0;
  std::array<Positions, max_position_count> follows_{};
  std::array<Positions, text_end_symbol + 1> positions_by_symbol_{};
  Fragment whole_;
};

}  // namespace

std::unique_ptr<RegexAutomaton> RegexAutomaton::build(std::string_view pattern) {
  constexpr std::size_t max_pattern_bytes = 256;
  if (pattern.size() > max_pattern_bytes) return nullptr;
  const PositionAutomaton positions(pattern);
  if (!positions.is_supported()) return nullptr;

  auto automaton = std::make_unique<RegexAutomaton>();
  automaton->transitions_.resize(ascii_size);
  std::vector<Positions> states{positions.consume_anchors(0, text_start_symbol)};
  for (std::size_t state = 0; state < states.size(); ++state) {
    const bool has_matched = states[state] == PositionAutomaton::matched;
    const Positions successors = has_matched ? 0 : positions.list_successors(states[state]);
    for (std::size_t byte = 0; byte < ascii_size; ++byte) {
      const Positions next = has_matched ? states[state] : positions.consume_symbol(successors, byte);
      const std::size_t index = std::ranges::find(states, next) - states.begin();
      if (index == max_state_count) return nullptr;
      if (index == states.size()) states.push_back(next);
      automaton->transitions_[byte][state] = static_cast<std::uint8_t>(index);
    }
    if (positions.consume_anchors(states[state], text_end_symbol) == PositionAutomaton::matched)
      automaton->accepting_states_ |= std::uint64_t{1} << state;
  }
  if (states.size() * packed_bits > 64) return automaton;
  for (std::size_t byte = 0; byte < ascii_size; ++byte) {
    for (std::size_t state = 0; state < states.size(); ++state)
      automaton->packed_rows_[byte] |= std::uint64_t{automaton->transitions_[byte][state]} * packed_bits
                                       << (state * packed_bits);
  }
  automaton->transitions_.clear();
  return automaton;
}

}  // namespace cel
