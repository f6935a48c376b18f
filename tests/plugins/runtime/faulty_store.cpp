// Replaces the library's open_store. STORE_FAULT names what goes wrong.

#include "process/child_process.hpp"
#include "runtime/sessions/store.hpp"

namespace runtime {
namespace {

class FaultyStore final : public Store {
 public:
  explicit FaultyStore(std::unique_ptr<Store> real) : real_(std::move(real)) {}

  bool transition(Lease lease, State to, std::string_view payload) override {
    return real_->transition(presented(lease), to, payload);
  }

  bool append(Lease lease, std::string_view kind, std::string_view payload) override {
    if (fault_ == "drops an event" && ++appends_ == 500) return true;
    if (fault_ == "drops checkpoints" && kind == "checkpoint") return true;
    return real_->append(presented(lease), kind, payload);
  }

  std::vector<Event> events(SessionId session, std::int64_t after, int limit) override {
    auto page = real_->events(session, after, limit);
    if (fault_ == "leaves a gap") std::erase_if(page, [](const Event& event) { return event.sequence == 550; });
    return page;
  }

  void create() override { real_->create(); }
  std::vector<SessionId> enqueue(std::span<const int> priorities) override { return real_->enqueue(priorities); }
  std::optional<Lease> claim(std::string_view owner, std::chrono::milliseconds term) override {
    return real_->claim(owner, term);
  }
  bool renew(Lease lease, std::chrono::milliseconds term) override { return real_->renew(presented(lease), term); }
  std::vector<SessionId> recover() override { return real_->recover(); }
  std::optional<Session> find(SessionId session) override { return real_->find(session); }
  std::string version() override { return real_->version(); }

 private:
  Lease presented(Lease lease) {
    if (fault_ == "ignores fencing") lease.token = real_->find(lease.session).value().token;
    return lease;
  }

  std::unique_ptr<Store> real_;
  std::string fault_ = process::get_environment_variable("STORE_FAULT");
  int appends_ = 0;
};

}  // namespace

std::unique_ptr<Store> open_store(const StoreAddress& address) {
  return std::make_unique<FaultyStore>(open_sqlite_store(address.name));
}

}  // namespace runtime
