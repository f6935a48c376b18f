// The search-store program, from its command line and over HTTP.

#include "support/program.hpp"

#include <httplib.h>

#include "json/json.hpp"
#include "support/catch.hpp"

namespace {

struct Built {
  Built() { REQUIRE(run({"build", "--entities", "500"}).status == 0); }

  [[nodiscard]] test::Arguments command(test::Arguments words) const {
    words.insert(words.begin(), test::get_build_path("bin/search-store"));
    words.insert(words.end(), {"--db", directory / "store.sqlite"});
    return words;
  }
  [[nodiscard]] test::ProcessResult run(const test::Arguments& words) const { return test::run(command(words)); }

  test::TempDir directory;
};

std::string ids_in(const std::string& answer) {
  const host::Value json = host::parse_json(answer);
  std::string ids;
  for (const auto& item : json["items"].items) ids += item["id"].text + " ";
  return ids + (json["more"].get_bool() ? "..." : "");
}

}  // namespace

TEST_CASE("the command line searches and pages, and explains mistakes") {
  const Built store;
  CHECK(ids_in(store.run({"search", "--query", "needle7"}).out) == "entity-7 ");
  CHECK(ids_in(store.run({"search", "--like", "entity-7", "--limit", "1"}).out) == "entity-7 ...");
  CHECK(ids_in(store.run({"nodes", "--offset", "497", "--limit", "2"}).out) == "entity-497 entity-498 ...");
  CHECK(ids_in(store.run({"nodes", "--offset", "498", "--limit", "2"}).out) == "entity-498 entity-499 ");

  const auto [words, status, message] = GENERATE(table<test::Arguments, int, std::string>({
      {{"build"}, 2, "already exists"},
      {{"search", "--qeury", "a"}, 2, "unknown option \"qeury\""},
      {{"node", "--id", "nobody"}, 1, "no entity has the id \"nobody\""},
  }));
  const auto failed = store.run(words);
  CHECK(failed.status == status);
  CHECK_THAT(failed.err, ContainsSubstring(message));
}

TEST_CASE("the server gives the command line's answers, the viewer, and errors as JSON") {
  const Built store;
  const test::Program server(store.command({"serve", "--port", "0"}));
  REQUIRE(test::wait_until([&] { return server.read_stdout().ends_with('\n'); }));
  const std::string address = server.read_stdout().substr(0, server.read_stdout().size() - 1);
  httplib::Client client(address);
  const auto get = [&](const std::string& path, int status, const httplib::Headers& headers = {}) {
    const auto response = client.Get(path, headers);
    REQUIRE(response);
    CHECK(response->status == status);
    return response->body;
  };

  CHECK(get("/api/search?query=needle3%20needle4&like=entity-5&offset=1", 200) + "\n" ==
        store.run({"search", "--query", "needle3 needle4", "--like", "entity-5", "--offset", "1"}).out);
  CHECK_THAT(get("/", 200), ContainsSubstring("id=\"search-box\""));
  CHECK(host::parse_json(get("/api/node?id=%22%FF", 404))["error"].text.starts_with("no entity"));
  CHECK_THAT(get("/api/nodes?limit=0", 400), ContainsSubstring("limit must be"));
  get("/api/nodes", 403, {{"Host", "elsewhere.test"}});

  const auto second = store.run({"serve", "--port", address.substr(address.rfind(':') + 1)});
  CHECK_THAT(second.err, ContainsSubstring("cannot listen on port"));
}
