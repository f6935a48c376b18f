#pragma once

#include "model/cause.hpp"
#include "model/run.hpp"

namespace test {

/// A function's name that is special in HTML, Markdown, XML and a terminal.
inline constexpr const char* markup_function_name = "op</script><img src=x>|*a*\033[2J";

/// Returns a cause with four functions, a resource, stacks and an assembly diff.
host::Cause make_fake_cause();

host::Result add_cause(host::Result result, const host::Cause& cause);

}  // namespace test
