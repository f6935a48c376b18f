#include "platform/warnings.hpp"

#include <set>

namespace host {
namespace {

void (*warning_handler)(const std::string& message) = nullptr;

}  // namespace

void set_warning_handler(void (*handler)(const std::string& message)) {
  warning_handler = handler;
}

void emit_warning(const std::string& message) {
  static std::set<std::string> emitted;
  if (warning_handler != nullptr && emitted.insert(message).second) warning_handler(message);
}

}  // namespace host
