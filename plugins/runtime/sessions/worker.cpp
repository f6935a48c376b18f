#include "runtime/sessions/worker.hpp"

namespace runtime {

Worker::Worker(const StoreAddress& address, WorkerSettings settings, Handler handler, Observer observer)
    : settings_(std::move(settings)),
      handler_(std::move(handler)),
      observer_(std::move(observer)),
      slots_(settings_.capacity),
      heartbeat_store_(open_store(address)) {
  for (Slot& slot : slots_) slot.store = open_store(address);
}

Worker::~Worker() {
  raise(stop_claiming_);
  join();
}

void Worker::start() {
  for (Slot& slot : slots_) slot.thread = std::thread([this, &slot] { serve(slot); });
  heartbeat_ = std::thread([this] { keep_leases(); });
}

void Worker::wait() {
  join();
  if (error_) std::rethrow_exception(error_);
}

void Worker::serve(Slot& slot) try {
  while (take_ticket()) {
    std::optional<Lease> lease;
    while (!(lease = slot.store->claim(settings_.name, settings_.lease))) {
      if (!sleep_unless(stop_claiming_, settings_.poll)) return;
    }
    hold(slot, lease);
    handle({*slot.store, *lease});
    hold(slot, std::nullopt);
  }
} catch (...) {
  record_error();
  hold(slot, std::nullopt);
}

void Worker::handle(const Claim& claim) try { handler_(claim); } catch (const LeaseLost&) {
  observer_("refused");
} catch (const std::exception& error) {
  record_error();
  claim.move_to(State::failed, error.what());
}

void Worker::keep_leases() try {
  while (sleep_unless(handlers_done_, settings_.heartbeat)) {
    for (const Slot& slot : slots_) {
      std::unique_lock lock(mutex_);
      const auto lease = slot.held;
      lock.unlock();
      // A refusal needs no action: the store refuses the handler's next write too.
      if (lease && heartbeat_store_->renew(*lease, settings_.lease)) observer_("heartbeat");
    }
  }
} catch (...) {
  record_error();
}

bool Worker::take_ticket() {
  const std::lock_guard lock(mutex_);
  return !stop_claiming_ && tickets_taken_++ < settings_.sessions;
}

void Worker::hold(Slot& slot, std::optional<Lease> lease) {
  const std::lock_guard lock(mutex_);
  slot.held = lease;
}

bool Worker::sleep_unless(const bool& flag, std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  return !flag_raised_.wait_for(lock, time, [&] { return flag; });
}

void Worker::raise(bool& flag) {
  const std::lock_guard lock(mutex_);
  flag = true;
  flag_raised_.notify_all();
}

void Worker::record_error() {
  raise(stop_claiming_);
  const std::lock_guard lock(mutex_);
  if (!error_) error_ = std::current_exception();
}

void Worker::join() {
  for (Slot& slot : slots_) {
    if (slot.thread.joinable()) slot.thread.join();
  }
  raise(handlers_done_);
  if (heartbeat_.joinable()) heartbeat_.join();
}

}  // namespace runtime
