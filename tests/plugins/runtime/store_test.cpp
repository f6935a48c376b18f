#include "runtime/sessions/store.hpp"

#include <future>
#include <set>

#include "process/child_process.hpp"
#include "runtime/scenarios/audit.hpp"
#include "runtime/sessions/postgres_connection.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

using namespace runtime;
using namespace std::literals;

namespace {

using Ids = std::vector<SessionId>;

struct NewStore {
  explicit NewStore(const std::string& url) : address{directory / "it's \"new\"", url} {
    store = open_store(address);
    store->create();
  }
  ~NewStore() {
    store.reset();
    if (!address.postgres_url.empty()) drop_postgres_store(address.postgres_url, address.name);
  }

  Lease claim_new(std::chrono::milliseconds term) const {
    store->enqueue(std::array{0});
    return store->claim("first", term).value();
  }
  Lease claim_expired() const {
    const Lease lease = claim_new(1ms);
    REQUIRE(test::wait_until([&] { return store->find(lease.session)->lease_left < 0us; }));
    return lease;
  }

  test::TempDir directory;
  StoreAddress address;
  std::unique_ptr<Store> store;
};

std::string kinds(Store& store, SessionId session) {
  std::string text;
  for (const Event& event : all_events(store, session)) text += std::to_string(event.sequence) + event.kind + " ";
  return text;
}

}  // namespace

/// Runs the rest of a test case on each kind of store, with the variables `made` and `store`.
#define FOR_EACH_STORE()                                                                              \
  const bool on_postgres = GENERATE(false, true);                                                     \
  CAPTURE(on_postgres);                                                                               \
  const std::string url = on_postgres ? process::get_environment_variable("TEST_POSTGRES_URL") : ""s; \
  SKIP_UNLESS(!on_postgres || !url.empty(), "TEST_POSTGRES_URL is not set");                          \
  const NewStore made(url);                                                                           \
  Store& store = *made.store

TEST_CASE("claims go by priority, then by age") {
  FOR_EACH_STORE();
  const Ids ids = store.enqueue(std::array{0, 5, -1, 5});
  Ids claimed;
  while (const auto lease = store.claim("w", 1h)) claimed.push_back(lease->session);
  CHECK(claimed == Ids{ids[1], ids[3], ids[0], ids[2]});
  CHECK(store.enqueue({}).empty());
  CHECK_FALSE(store.find(99));
}

TEST_CASE("a session moves only along its life cycle") {
  FOR_EACH_STORE();
  const Lease lease = made.claim_new(1h);
  CHECK(store.find(lease.session)->owner == "first");
  CHECK_FALSE(store.transition(lease, State::completed, ""));
  CHECK_FALSE(store.transition(lease, State::queued, ""));
  CHECK(store.transition(lease, State::running, ""));
  CHECK_FALSE(store.transition(lease, State::running, ""));

  const State end = GENERATE(State::completed, State::failed, State::suspended);
  CHECK(store.transition(lease, end, ""));
  CHECK(store.find(lease.session)->state == end);
  CHECK(store.find(lease.session)->owner.empty());
  CHECK_FALSE(store.transition(lease, end, ""));
  CHECK_FALSE(store.append(lease, "late", ""));
  CHECK_FALSE(store.renew(lease, 1h));
  CHECK(kinds(store, lease.session) == "1queued 2provisioning 3running 4" + std::string(name_of(end)) + " ");
  CHECK(store.claim("second", 1h).has_value() == (end == State::suspended));
}

TEST_CASE("recovery suspends the sessions whose leases expired, and no others") {
  FOR_EACH_STORE();
  const Lease live = made.claim_new(1min);
  const Lease first = made.claim_expired();
  const Lease second = made.claim_expired();
  CHECK_FALSE(store.renew(first, 1h));
  CHECK_FALSE(store.append(first, "late", ""));
  CHECK_FALSE(store.transition(first, State::running, ""));
  CHECK_FALSE(store.claim("early", 1h));

  CHECK(store.recover() == Ids{first.session, second.session});
  CHECK(store.recover().empty());
  CHECK(kinds(store, first.session) == "1queued 2provisioning 3suspended ");
  CHECK(store.renew(live, 1h));
  CHECK(store.find(live.session)->lease_left > 59min);
}

TEST_CASE("a stale token is refused while its successor holds the session") {
  FOR_EACH_STORE();
  const Lease stale = made.claim_expired();
  store.recover();
  const Lease fresh = store.claim("second", 1h).value();
  CHECK(fresh.token > stale.token);
  CHECK_FALSE(store.transition(stale, State::running, ""));
  CHECK_FALSE(store.append(stale, "late", ""));
  CHECK_FALSE(store.renew(stale, 1h));
  CHECK(store.transition(fresh, State::running, ""));
  CHECK(kinds(store, fresh.session) == "1queued 2provisioning 3suspended 4provisioning 5running ");
}

TEST_CASE("events keep any bytes, and are read by cursor from another connection") {
  FOR_EACH_STORE();
  const Lease lease = made.claim_new(1h);
  const std::vector<std::string> written{"", "'); --\\x00", "\0\xff"s, "last"};
  for (const auto& payload : written) REQUIRE(store.append(lease, "output", payload));
  const auto reader = open_store(made.address);
  CHECK(payloads(reader->events(lease.session, 2, 3), "output") == std::vector(written.begin(), written.end() - 1));
  CHECK(payloads(reader->events(lease.session, 5, 3), "output") == std::vector{"last"s});
  CHECK(reader->events(lease.session, 6, 3).empty());
}

TEST_CASE("rival connections never share a claim or leave a gap") {
  FOR_EACH_STORE();
  const Lease shared = made.claim_new(1h);
  const Ids ids = store.enqueue(std::vector(120, 0));
  const auto drain = [&] {
    const auto own = open_store(made.address);
    Ids mine;
    while (const auto lease = own->claim("rival", 1h)) {
      if (own->append(shared, "output", "")) mine.push_back(lease->session);
    }
    return mine;
  };
  std::array<std::future<Ids>, 4> rivals;
  for (auto& rival : rivals) rival = std::async(std::launch::async, drain);
  std::multiset<SessionId> claimed;
  for (auto& rival : rivals) std::ranges::copy(rival.get(), std::inserter(claimed, claimed.end()));
  CHECK(Ids(claimed.begin(), claimed.end()) == ids);
  const auto stream = all_events(store, shared.session);
  CHECK(stream.size() == 122);
  CHECK(is_gap_free(stream));
}

TEST_CASE("a malformed URL is refused without being quoted") {
  const std::string password = GENERATE("hun@ter2", "hun/ter2", "hun%ter2");
  const std::string scheme = GENERATE("postgresql://", "postgress://");
  CHECK_THROWS_WITH(open_postgres_store(scheme + "me:" + password + "@127.0.0.1/db", "s"),
                    ContainsSubstring("malformed") && !ContainsSubstring("hun") && !ContainsSubstring("ter2"));
}

TEST_CASE("the loss rate counts lost and doubled events, and is 1 after a gap") {
  const std::vector<std::string> written{"a", "b"};
  const auto rate = [&](const std::vector<Event>& stream) { return event_loss_rate(written, stream, "k"); };
  CHECK(rate({{1, "k", "a"}, {2, "other", ""}, {3, "k", "b"}}) == 0);
  CHECK(rate({{1, "k", "a"}}) == 0.5);
  CHECK(rate({{1, "k", "a"}, {2, "k", "a"}, {3, "k", "b"}}) == 0.5);
  CHECK(rate({{1, "k", "a"}, {3, "k", "b"}}) == 1);
}

// The server goes on with a statement whose client has been killed.
TEST_CASE("a schema is dropped even if its creation is still under way") {
  const std::string url = process::get_environment_variable("TEST_POSTGRES_URL");
  SKIP_UNLESS(!url.empty(), "TEST_POSTGRES_URL is not set");
  const test::TempDir directory;
  const std::string schema = directory.path().filename();
  std::future<void> dropped;
  {
    const auto late = open_postgres_store(url, schema);
    dropped = std::async(std::launch::async, drop_postgres_store, url, schema);
    dropped.wait_for(200ms);
    late->create();
  }
  dropped.get();
  postgres::Connection server(url);
  CHECK(
      server.query("SELECT count(*) FROM pg_namespace WHERE nspname = $1", {std::string_view(schema)}).integer(0, 0) ==
      0);
}
