#include "measure/shared_workers.hpp"

namespace host {
namespace {

class SharedConnection final : public WorkerConnection {
 public:
  SharedConnection(std::unique_ptr<WorkerProcess> process, SharedWorkers::Slot& slot)
      : process_(std::move(process)), slot_(slot) {}

  WorkerResponse send_request(const protocol::Message& request) override {
    protocol::Message message = request;
    if (auto* start = std::get_if<protocol::Start>(&message)) start->keeps_process = true;
    WorkerResponse response = process_->send_request(message);
    const auto* report = std::get_if<protocol::Report>(std::get_if<protocol::Message>(&response));
    has_finished_ = report != nullptr && report->status == protocol::CompletionStatus::finished;
    return response;
  }

  std::string finish() override {
    if (!has_finished_) return process_->dismiss();
    slot_.idle_process = std::move(process_);
    return "";
  }

 private:
  std::unique_ptr<WorkerProcess> process_;
  SharedWorkers::Slot& slot_;
  bool has_finished_ = false;
};

}  // namespace

SharedWorkers::~SharedWorkers() {
  for (auto& [variant, slot] : slots_) {
    if (slot.idle_process) slot.idle_process->dismiss();
  }
}

std::unique_ptr<WorkerConnection> SharedWorkers::connect(
    const Snapshot& snapshot, SharedProcessKey key, Nanoseconds timeout,
    const std::function<std::unique_ptr<WorkerProcess>()>& start_process) {
  Slot& slot = slots_[key.variant];
  std::unique_ptr<WorkerProcess> process = std::move(slot.idle_process);
  if (process && (slot.snapshot != &snapshot || slot.round != key.round)) std::exchange(process, nullptr)->dismiss();
  slot = {&snapshot, key.round};
  if (process) process->restart_timeout(timeout);
  return std::make_unique<SharedConnection>(process ? std::move(process) : start_process(), slot);
}

}  // namespace host
