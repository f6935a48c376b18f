#include "cel/language/regex.hpp"

#include <re2/re2.h>

#include <array>

namespace cel {
namespace {

// RE2 cannot be interrupted, so what it is given is bounded instead: each of these allows it well under a second.
constexpr std::size_t longest_pattern = 4096;
constexpr std::int64_t most_memory_bytes = 2 << 20;
constexpr std::size_t most_steps = 50'000'000;

}  // namespace

Regex::Regex(std::string_view pattern, bool is_literal) : is_literal_(is_literal) {
  if (pattern.size() > longest_pattern) return;
  RE2::Options options;
  options.set_log_errors(false);
  options.set_never_capture(true);
  options.set_max_mem(most_memory_bytes);
  compiled_ = std::make_unique<RE2>(re2::StringPiece(pattern.data(), pattern.size()), options);
  if (is_literal && compiled_->ok()) automaton_ = RegexAutomaton::build(pattern);
}

Regex::~Regex() = default;

std::shared_ptr<const Regex> Regex::of(std::string_view pattern, bool is_literal) {
  thread_local std::array<std::shared_ptr<const Regex>, 16> recent;
  auto& entry = recent[rules::Key(pattern).hash % recent.size()];
  if (!entry || !entry->compiled_ || entry->compiled_->pattern() != pattern || (is_literal && !entry->is_literal_))
    entry = std::make_shared<Regex>(pattern, is_literal);
  return entry;
}

Value Regex::search(std::string_view text, Frame& frame) const {
  if (!compiled_)
    return frame.error("the regular expression is over " + std::to_string(longest_pattern) + " bytes long");
  if (!compiled_->ok())
    return frame.error("invalid regular expression: " + describe(Value::string(compiled_->error())));
  const std::size_t worst_steps = text.size() * static_cast<std::size_t>(compiled_->ProgramSize());
  if (worst_steps > most_steps) return Value::error("the text is too long for this regular expression");
  frame.spend(worst_steps / 16);
  return Value::boolean(compiled_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, nullptr, 0));
}

}  // namespace cel
