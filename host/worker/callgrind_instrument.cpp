#include "worker/callgrind_instrument.hpp"

#include <valgrind/callgrind.h>

#include <mutex>
#include <utility>

namespace host::worker {
namespace {

/// This turns collection on in every thread.
void start_instrumentation() {
  static std::once_flag flag;
  std::call_once(flag, [] { CALLGRIND_START_INSTRUMENTATION; });
}

class CallgrindInstrument final : public Instrument {
 public:
  explicit CallgrindInstrument(bool is_only_thread) {
    if (!is_only_thread) attach();
  }

  void open() override {
    if (is_open_) return;
    if (!has_opened_) prepare_first_interval();
    is_open_ = true;
    CALLGRIND_TOGGLE_COLLECT;
  }

  void close() override {
    if (std::exchange(is_open_, false)) CALLGRIND_TOGGLE_COLLECT;
  }

  void reset() override {
    close();
    CALLGRIND_ZERO_STATS;
  }

  /// The stopwatch's instructions depend on what its clock reads.
  [[nodiscard]] bool excludes_stopwatch() const override { return true; }

  protocol::InstrumentationData take_totals(bool /*is_timed_manually*/) override {
    dump_callgrind_counts();
    return {};
  }

 private:
  void attach() {
    if (std::exchange(is_attached_, true)) return;
    start_instrumentation();
    CALLGRIND_TOGGLE_COLLECT;
  }

  void prepare_first_interval() {
    static std::once_flag flag;
    has_opened_ = true;
    attach();
    std::call_once(flag, [] { CALLGRIND_ZERO_STATS; });
  }

  bool is_attached_ = false;
  bool has_opened_ = false;
  bool is_open_ = false;
};

}  // namespace

std::unique_ptr<Instrument> make_callgrind_instrument(bool is_only_thread) {
  return std::make_unique<CallgrindInstrument>(is_only_thread);
}

void dump_callgrind_counts() {
  CALLGRIND_DUMP_STATS;
}

}  // namespace host::worker
