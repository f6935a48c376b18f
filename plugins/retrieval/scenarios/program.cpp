// The store as its users meet it: through the search-store program's command line and HTTP routes.

#include <httplib.h>
#include <simdjson.h>

#include <bench/bench.hpp>

#include "process/child_process.hpp"
#include "retrieval/scenarios/fixture.hpp"

namespace retrieval {
namespace {

constexpr int page_size = 25;

/// The ids in an answer's `items`, or the id of the one entity that it is.
Ids ids_in(const std::string& answer) {
  thread_local simdjson::dom::parser parser;
  const auto root = parser.parse(answer);
  simdjson::dom::array items;
  if (root["items"].get(items) != simdjson::SUCCESS) return {std::string(root["id"].get_string().value())};
  Ids ids;
  for (const auto item : items) ids.emplace_back(item["id"].get_string().value());
  return ids;
}

process::Command command(const bench::Context& context, const Fixture& fixture, std::vector<std::string> words) {
  words.insert(words.begin(), context.file("search-store"));
  words.insert(words.end(), {"--db", fixture.file});
  return {std::move(words)};
}

/// Times `is_right` on each of `sample_entities` in turn.
void measure_sample(bench::State& state, const Fixture& fixture, const char* check,
                    const std::function<bool(int index)>& is_right) {
  const std::vector<int> sample = sample_entities(fixture.corpus);
  Rotation rotation(state, sample.size());
  bool right = true;
  for (auto _ : state) right = is_right(sample[rotation.next()]) && right;
  state.check(right, check);
}

/// Whether a page holds the entities from `offset` on.
bool is_page(const Ids& ids, int offset, const Corpus& corpus) {
  const int size = std::min(page_size, corpus.size() - offset);
  return std::ssize(ids) == size && ids.front() == Corpus::id(offset) && ids.back() == Corpus::id(offset + size - 1);
}

BENCH_SCENARIO("cli.search", state, "Search from a shell; 16 queries, 10,000 entities; a cold process each time") {
  const Fixture fixture(state);
  auto cases = needle_cases(fixture.corpus);
  cases.resize(16);
  measure_cases(state, cases, [&](const Query& query) {
    return ids_in(process::run_command(command(state, fixture, {"search", "--query", query.text})));
  });
}

BENCH_SCENARIO("cli.node", state, "Print one entity from a shell; 64 ids, 10,000 entities; a cold process each time") {
  const Fixture fixture(state);
  measure_sample(state, fixture, "the entity is printed", [&](int index) {
    const std::string id = Corpus::id(index);
    return ids_in(process::run_command(command(state, fixture, {"node", "--id", id}))) == Ids{id};
  });
}

BENCH_SCENARIO("cli.traverse", state,
               "Walk through the hub from a shell; 32 starts, 10,000 entities; a cold process each time") {
  const Fixture fixture(state);
  const Ids starts = traversal_starts();
  const std::vector<Ids> truth = fixture.reached();
  const std::string depth = std::to_string(traversal_depth);
  Rotation rotation(state, starts.size());
  bool right = true;
  for (auto _ : state) {
    const std::size_t i = rotation.next();
    const auto answer =
        process::run_command(command(state, fixture, {"traverse", "--id", starts[i], "--depth", depth}));
    right = ids_in(answer).size() == truth.at(i).size() && right;
  }
  state.check(right, "each traversal reaches the right number of entities");
}

/// One kept-alive connection.
class Client {
 public:
  explicit Client(const std::string& address) : http_(address) {
    http_.set_keep_alive(true);
    http_.set_tcp_nodelay(true);
    http_.set_read_timeout(30);
  }

  Ids search(const std::string& word) { return get("/api/search?query=" + word); }
  Ids page(int offset) {
    return get("/api/nodes?limit=" + std::to_string(page_size) + "&offset=" + std::to_string(offset));
  }

 private:
  Ids get(const std::string& path) {
    const auto response = http_.Get(path);
    if (!response) throw std::runtime_error("GET " + path + ": " + httplib::to_string(response.error()));
    if (response->status != 200) throw std::runtime_error("GET " + path + ": " + response->body);
    return ids_in(response->body);
  }

  httplib::Client http_;
};

/// The real server on a free port, and a client that has been answered once.
struct Served {
  explicit Served(bench::State& state)
      : fixture(state), server(command(state, fixture, {"serve", "--port", "0"})), address(read_address()) {
    client.page(0);
  }

  std::string read_address() {
    if (auto line = server.read_line()) return *line;
    server.collect_output();
    throw std::runtime_error("search-store ended without serving");
  }

  void measure_pages(bench::State& state) {
    measure_sample(state, fixture, "each page holds the right entities",
                   [&](int offset) { return is_page(client.page(offset), offset, fixture.corpus); });
  }

  Fixture fixture;
  process::ChildProcess server;
  std::string address;
  Client client{address};
};

BENCH_SCENARIO("api.node_page", state, "Page through the viewer's list over HTTP; 64 pages, 10,000 entities; warm") {
  Served(state).measure_pages(state);
}

BENCH_SCENARIO("api.search_hit", state, "Search over HTTP, and find one; 64 queries, 10,000 entities; warm") {
  Served served(state);
  measure_cases(state, needle_cases(served.fixture.corpus),
                [&](const Query& query) { return served.client.search(query.text); });
}

BENCH_SCENARIO("api.search_miss", state, "Search over HTTP, and find nothing; 64 queries, 10,000 entities; warm") {
  Served served(state);
  measure_sample(state, served.fixture, "nothing is found",
                 [&](int index) { return served.client.search(Corpus::needle(index) + "x").empty(); });
}

BENCH_SCENARIO("api.page_under_load", state,
               "Page through the list while 4 clients search over HTTP; 64 pages, 10,000 entities; warm") {
  Served served(state);
  constexpr std::size_t clients = 4;
  std::atomic<std::size_t> started = 0;
  std::atomic<bool> all_found = true;
  const auto search_until_stopped = [&](const std::stop_token& stop) {
    Client client(served.address);
    for (std::size_t i = 0; !stop.stop_requested(); ++i) {
      if (client.search(Corpus::word(100 + i % 50)).empty()) all_found = false;
      if (i == 0) ++started;
    }
  };
  {
    std::array<std::jthread, clients> load;
    for (auto& thread : load) {
      thread = std::jthread([&](const std::stop_token& stop) {
        if (!state.guard([&] { search_until_stopped(stop); })) started = clients;
      });
    }
    while (started < clients) std::this_thread::yield();
    served.measure_pages(state);
  }
  state.check(all_found, "the other clients' searches find entities");
}

}  // namespace
}  // namespace retrieval
