#include "cel/language/program.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cel {

Program::Program(std::string_view source, const Environment& environment)
    : variable_count_(environment.variables.size()), setting_{environment.lists, environment.limits.time} {
  if (source.size() > environment.limits.source_bytes) {
    throw rules::InvalidInput(fmt::format("the expression is over {} bytes long", environment.limits.source_bytes));
  }
  source_ = arena_.copy(source);
  alignas(8) char tree_buffer[4096];
  rules::Arena tree(tree_buffer);
  try {
    Expr& root = parse(source_, environment.limits, tree, arena_);
    result_kind_ = check(root, environment, tree, arena_);
    plan_ = compile(root, environment, arena_);
  } catch (const Fault& fault) {
    throw rules::InvalidInput(locate(fault.location, fault.message));
  }
}

Value Program::timed_out(rules::Scratch& scratch) const {
  try {
    return Value::error(scratch.c_string(fmt::format("expression timed out after {}ms", setting_.budget.count())));
  } catch (const rules::ArenaFull&) {
    return out_of_memory();
  }
}

Value Program::out_of_memory() {
  static const std::string message =
      fmt::format("expression needs more than {} MiB of memory", rules::Scratch::limit_bytes >> 20);
  return Value::error(message.c_str());
}

std::string Program::locate(SourceLocation location, std::string_view message) const {
  if (location == 0) return std::string(message);
  const std::string_view before = source_.substr(0, location - 1);
  const std::size_t column = 1 + count_letters(before.substr(before.rfind('\n') + 1));
  const auto line = 1 + std::ranges::count(before, '\n');
  return line == 1 ? fmt::format("column {}: {}", column, message)
                   : fmt::format("line {}, column {}: {}", line, column, message);
}

}  // namespace cel
