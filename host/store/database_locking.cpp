// How a Database waits for other connections.

#include <SQLiteCpp/Database.h>
#include <fmt/format.h>
#include <sqlite3.h>

#include <thread>

#include "model/error.hpp"
#include "platform/signals.hpp"
#include "platform/warnings.hpp"
#include "store/database.hpp"

namespace host {
namespace {

constexpr std::chrono::seconds lock_timeout{120};
/// Another bench-host's commit ends sooner, so a signal or a warning does not cut that wait short.
constexpr std::chrono::seconds lock_warning_delay{2};

bool has_pending_signal() try {
  check_signals();
  return false;
} catch (const Interrupted&) {
  return true;
}

bool should_keep_waiting(const Database& database, std::chrono::steady_clock::duration elapsed) {
  if (elapsed < lock_warning_delay) return true;
  database.warn_of_lock();
  return elapsed < lock_timeout && !has_pending_signal();
}

}  // namespace

void Database::warn_of_lock() const {
  emit_warning(fmt::format(
      "the history {} is locked by another program, which may have an open transaction or cursor; waiting up to {} s",
      get_path(), lock_timeout.count()));
}

bool Database::wait_for_lock(int attempt_count) {
  constexpr std::chrono::milliseconds max_retry_delay{20};
  const auto now = std::chrono::steady_clock::now();
  if (attempt_count == 0) wait_start_ = now;
  if (attempt_timeout_ ? now - wait_start_ >= *attempt_timeout_ : !should_keep_waiting(*this, now - wait_start_))
    return false;
  std::this_thread::sleep_for(std::min(std::chrono::milliseconds(attempt_count + 1), max_retry_delay));
  return true;
}

bool Database::try_begin_write(std::chrono::milliseconds timeout) {
  verified_digests.clear();
  attempt_timeout_ = timeout;
  const int status = get_connection().tryExec("BEGIN EXCLUSIVE");
  attempt_timeout_.reset();
  if (status == SQLITE_BUSY) return false;
  check_status(status);
  return true;
}

void Database::begin_write() {
  // A waiting writer keeps new readers out, so it pauses between attempts.
  constexpr std::chrono::milliseconds attempt_timeout{200};
  constexpr std::chrono::milliseconds retry_delay{50};
  const auto start = std::chrono::steady_clock::now();
  while (!try_begin_write(attempt_timeout)) {
    if (!should_keep_waiting(*this, std::chrono::steady_clock::now() - start)) check_status(SQLITE_BUSY);
    std::this_thread::sleep_for(retry_delay);
  }
}

}  // namespace host
