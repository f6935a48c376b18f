#pragma once
// Claims sessions, runs a handler on each, and keeps their leases alive meanwhile.

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "runtime/sessions/store.hpp"

namespace runtime {

/// The store refused a write: the session may have another owner by now.
struct LeaseLost : std::exception {
  [[nodiscard]] const char* what() const noexcept override { return "the lease was lost"; }
};

/// A session in a handler's hands. Its writes throw LeaseLost when they are refused.
struct Claim {
  Store& store;
  Lease lease;

  void move_to(State state, std::string_view payload = "") const {
    if (!store.transition(lease, state, payload)) throw LeaseLost();
  }
  void append(std::string_view kind, std::string_view payload) const {
    if (!store.append(lease, kind, payload)) throw LeaseLost();
  }
};

/// Hears the name of each step as it is reached, on the thread that reached it.
using Observer = std::function<void(const std::string& step)>;

struct WorkerSettings {
  std::string name;
  int capacity = 1;           ///< Sessions at once, each with its own thread and connection.
  std::int64_t sessions = 1;  ///< The worker ends after this many claims.
  std::chrono::milliseconds lease{30'000};
  std::chrono::milliseconds heartbeat{5'000};
  std::chrono::milliseconds poll{10};  ///< The pause after finding the queue empty.
};

/// Reports the steps "heartbeat", after renewing a lease, and "refused", after a handler lost one.
/// Any other exception from a handler fails its session and ends the worker.
class Worker {
 public:
  using Handler = std::function<void(const Claim&)>;

  /// Connects, and claims nothing yet.
  Worker(const StoreAddress& address, WorkerSettings settings, Handler handler, Observer observer);
  /// Waits for running handlers.
  ~Worker();

  void start();
  /// Returns once `sessions` claims have been handled, or throws the first error.
  void wait();

 private:
  struct Slot {
    std::unique_ptr<Store> store;
    std::optional<Lease> held;
    std::thread thread;
  };

  void serve(Slot& slot);
  void handle(const Claim& claim);
  void keep_leases();
  bool take_ticket();
  void hold(Slot& slot, std::optional<Lease> lease);
  /// False as soon as `flag` is set.
  bool sleep_unless(const bool& flag, std::chrono::milliseconds time);
  void raise(bool& flag);
  void record_error();
  void join();

  WorkerSettings settings_;
  Handler handler_;
  Observer observer_;
  std::vector<Slot> slots_;
  std::unique_ptr<Store> heartbeat_store_;
  std::thread heartbeat_;

  std::mutex mutex_;  // Guards what follows, and each slot's `held`.
  std::condition_variable flag_raised_;
  std::int64_t tickets_taken_ = 0;
  bool stop_claiming_ = false;
  bool handlers_done_ = false;
  std::exception_ptr error_;
};

}  // namespace runtime
