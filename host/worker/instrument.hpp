#pragma once

#include <memory>

#include "protocol/messages.hpp"

namespace host::worker {

/// Instruments the timed intervals of one thread. `open` and `close` are idempotent.
class Instrument {
 public:
  virtual ~Instrument() = default;
  virtual void open() = 0;
  virtual void close() = 0;
  /// Closes the instrument and discards its data.
  virtual void reset() = 0;
  /// Returns true if it must be opened after the stopwatch starts, and closed before that stops.
  [[nodiscard]] virtual bool excludes_stopwatch() const { return false; }
  /// Call it once, at the end. A scenario that `is_timed_manually` and ran child processes has those as its subject.
  [[nodiscard]] virtual protocol::InstrumentationData take_totals(bool is_timed_manually) = 0;
};

/// Null for InstrumentationMode::none. With `whole_process`, the work of other threads and of terminated children
/// counts too.
[[nodiscard]] std::unique_ptr<Instrument> make_instrument(protocol::InstrumentationMode instrumentation_mode,
                                                          bool whole_process);

}  // namespace host::worker
