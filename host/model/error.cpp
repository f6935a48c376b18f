#include "model/error.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace host {

std::string SourceLocation::get_directory() const {
  return is_in_file() ? std::filesystem::absolute(origin).parent_path() : std::filesystem::current_path();
}

std::string SourceLocation::format_message(const std::string& message) const {
  if (is_in_file()) return fmt::format("{}:{}:{}: {}", origin, line, column, message);
  return origin.empty() ? message : fmt::format("{}: {}", origin, message);
}

}  // namespace host
