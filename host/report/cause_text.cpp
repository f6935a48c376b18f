#include "report/cause_text.hpp"

#include <fmt/format.h>

#include <span>

namespace host {
namespace {

constexpr std::string_view ellipsis = "\u2026";

/// Returns the length of the token at the start of `text` whose brackets enclose no arguments, or 0 if there is none.
std::size_t match_bracket_token(std::string_view text) {
  for (const std::string_view token : {"(anonymous namespace)", "operator()", "operator<=>", "operator<<", "operator>>",
                                       "operator<", "operator>", "->", "()", "<>"}) {
    if (text.starts_with(token)) return token.size();
  }
  return 0;
}

/// Replaces what is nested in more than `max_depth` brackets with an ellipsis.
std::string elide_arguments(std::string_view name, std::size_t max_depth) {
  std::string elided;
  std::size_t depth = 0;
  while (!name.empty()) {
    const std::size_t token_length = match_bracket_token(name);
    const std::string_view token = name.substr(0, std::max<std::size_t>(token_length, 1));
    name.remove_prefix(token.size());
    if ((token == ">" || token == ")") && depth > 0) --depth;
    if (depth <= max_depth) elided += token;
    if ((token == "<" || token == "(") && depth++ == max_depth) elided += ellipsis;
  }
  return elided;
}

std::string format_added_time(double base_ns, double new_ns) {
  return (new_ns < base_ns ? "-" : "+") + format_value(std::abs(new_ns - base_ns), "ns");
}

std::string describe_function_cost(const FunctionCost& function, std::size_t max_name_bytes) {
  Names details;
  if (!function.location.empty()) details.push_back(function.location);
  if (function.is_code_changed) details.emplace_back(*function.is_code_changed ? "code changed" : "same code");
  return fmt::format("{} in {}{}", format_added_time(function.base_ns, function.new_ns),
                     abbreviate_function_name(function.name, max_name_bytes),
                     details.empty() ? "" : " (" + join(details) + ")");
}

std::string describe_resource_cost(const ResourceCost& resource) {
  return fmt::format("{} in {}{}", format_added_time(resource.base_ns, resource.new_ns),
                     resource.kind == ResourceCost::Kind::kernel ? "the " : "", get_resource_name(resource.kind));
}

}  // namespace

const Cause* find_cause(const ComparedResult& compared, const Change& change) {
  if (compared.result->cause == nullptr || change.verdict != Verdict::regressed) return nullptr;
  // A cause describes the baseline of a paired comparison, which need not be the base of a stored one.
  if (compared.pairs == 0) return nullptr;
  const auto owner = std::ranges::min_element(compared.changes, {}, [](const Change& each) {
    return std::tuple(each.verdict != Verdict::regressed, each.id != MetricId::time, !each.gated);
  });
  return &*owner == &change ? compared.result->cause.get() : nullptr;
}

Names describe_cause(const Cause& cause, std::size_t max_name_bytes) {
  constexpr std::size_t max_function_count = 3;
  Names lines;
  for (const FunctionCost& function :
       std::span(cause.functions).first(std::min(cause.functions.size(), max_function_count)))
    lines.push_back("cause: " + describe_function_cost(function, max_name_bytes));
  Names resources;
  for (const ResourceCost& resource : cause.resources) resources.push_back(describe_resource_cost(resource));
  if (!resources.empty()) lines.push_back("cause: " + join(resources));
  if (!cause.limitation.empty()) lines.push_back((lines.empty() ? "cause unknown: " : "cause: ") + cause.limitation);
  for (const std::string& note : cause.notes) lines.push_back("note: " + note);
  return lines;
}

std::string abbreviate_function_name(const std::string& name, std::size_t max_bytes) {
  constexpr std::size_t max_kept_depth = 3;
  if (name.size() <= max_bytes) return name;
  std::string abbreviated;
  for (std::size_t depth = max_kept_depth + 1; depth-- > 0;) {
    abbreviated = elide_arguments(name, depth);
    if (abbreviated.size() <= max_bytes) return abbreviated;
  }
  std::size_t start = abbreviated.size() - max_bytes;
  while (start < abbreviated.size() && (abbreviated[start] & 0xC0) == 0x80) ++start;  // Skips UTF-8 continuation bytes.
  return std::string(ellipsis) + abbreviated.substr(start);
}

}  // namespace host
