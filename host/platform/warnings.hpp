#pragma once
// Warnings that belong to no result and cannot wait for the report.

#include <string>

namespace host {

/// `main` sets the handler that prints them. Without one they are dropped.
void set_warning_handler(void (*handler)(const std::string& message));

/// Passes each distinct message to the handler once.
void emit_warning(const std::string& message);

}  // namespace host
