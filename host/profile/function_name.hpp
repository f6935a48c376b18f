#pragma once

#include <string>
#include <string_view>

namespace host {

/// Returns the qualified name of a symbol, which may be mangled, as the source has it: without a return type, template
/// arguments, parameters or the suffix of a compiler's clone.
[[nodiscard]] std::string simplify_function_name(std::string_view symbol);

}  // namespace host
