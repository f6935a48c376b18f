#include "process/options.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <stdexcept>

namespace process {

Options::Options(std::span<char* const> arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string argument = arguments[i];
    if (!argument.starts_with("--"))
      throw std::invalid_argument("expected --NAME VALUE, but found \"" + argument + '"');
    if (const auto equals_index = argument.find('='); equals_index != std::string::npos) {
      add(argument.substr(2, equals_index - 2), argument.substr(equals_index + 1));
    } else if (i + 1 < arguments.size() && !std::string_view(arguments[i + 1]).starts_with("--")) {
      add(argument.substr(2), arguments[++i]);
    } else {
      throw std::invalid_argument(argument + " needs a value");
    }
  }
}

void Options::add(const std::string& name, const std::string& value) {
  if (!unread_.emplace(name, value).second) throw std::invalid_argument("option \"" + name + "\" is given twice");
}

std::optional<std::string> Options::take_text(const std::string& name) {
  auto option = unread_.extract(name);
  return option ? std::optional(std::move(option.mapped())) : std::nullopt;
}

std::string Options::take_required(const std::string& name) {
  if (auto value = take_text(name)) return *value;
  throw std::invalid_argument("option \"" + name + "\" is required");
}

std::optional<std::int64_t> Options::take_integer(const std::string& name, std::int64_t min_value,
                                                  std::int64_t max_value) {
  const auto value = take_text(name);
  return value ? std::optional(parse_integer(name, *value, min_value, max_value)) : std::nullopt;
}

void Options::reject_unknown() const {
  if (!unread_.empty()) throw std::invalid_argument("unknown option \"" + unread_.begin()->first + '"');
}

std::int64_t parse_integer(const std::string& name, std::string_view text, std::int64_t min_value,
                           std::int64_t max_value) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < min_value || value > max_value) {
    throw std::invalid_argument(name + " must be an integer from " + std::to_string(min_value) + " to " +
                                std::to_string(max_value) + "; received \"" + std::string(text) + "\"");
  }
  return value;
}

int run_program(std::span<char* const> arguments, const char* usage,
                const std::function<void(const std::string& command, Options&)>& run) {
  const bool is_help = std::ranges::any_of(arguments, [](std::string_view argument) { return argument == "--help"; });
  if (is_help || arguments.size() < 2) {
    std::fputs(usage, is_help ? stdout : stderr);
    return is_help ? 0 : 2;
  }
  try {
    Options options(arguments.subspan(2));
    run(arguments[1], options);
    return 0;
  } catch (const std::invalid_argument& error) {
    std::fprintf(stderr, "error: %s; see --help\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
  }
}

}  // namespace process
