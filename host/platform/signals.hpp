#pragma once

namespace host {

/// From here on SIGINT, SIGTERM and SIGHUP only set a flag, so that what was measured can be stored. A second one of
/// the same kind ends the process.
void defer_signals();

/// Throws Interrupted if one of these signals has been received.
void check_signals();

}  // namespace host
