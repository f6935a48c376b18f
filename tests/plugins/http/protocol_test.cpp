#include "http/json_document.hpp"
#include "http_client/cookie_jar.hpp"
#include "http_client/request.hpp"
#include "service_config.hpp"

using test::Session;

TEST_CASE("JSON numbers keep their digits, and compare by value") {
  http::JsonDocument left;
  http::JsonDocument right;
  const auto are_equal = [&](const char* first, const char* second) {
    return left.parse(first)->equals(*right.parse(second));
  };
  CHECK(are_equal("10", "10.0"));
  CHECK(are_equal("0.05", "5E-2"));
  CHECK(are_equal("-0.0", "0"));
  CHECK(are_equal(R"({"a":[1.50,null],"b":"\u00e9"})", R"({"b": "é", "a": [15e-1, null]})"));
  CHECK_FALSE(are_equal("9007199254740993", "9007199254740992"));
  CHECK_FALSE(are_equal("-1", "1"));
  CHECK_FALSE(are_equal("10", "100"));
  CHECK_FALSE(are_equal("[1,2]", "[2,1]"));
  CHECK_FALSE(are_equal("1", "\"1\""));
  const std::string text = R"({"a":[{"b/c":123456789012345678901234567890},1.10,true]})";
  const http::JsonNode* root = left.parse(text);
  CHECK(root->to_json() == text);
  CHECK(root->find_path(http::split_json_path("$.a[0].b/c"))->text == "123456789012345678901234567890");
  CHECK(root->find_path(http::split_json_path("/a/0/b~1c")) != nullptr);
  CHECK(root->find_path(http::split_json_path("a[3]")) == nullptr);
  for (const std::string invalid :
       {"", "{", "1 2", "1,2", "1] [2", "01", "1.", "nul", "{\"a\":}", "[1,]", "{\"a\" 1}", "<p>", "\"\xff\""}) {
    CAPTURE(invalid);
    CHECK(left.parse(invalid) == nullptr);
  }
  CHECK(left.parse(std::string(100'000, '[') + std::string(100'000, ']')) == nullptr);
}

TEST_CASE("a cookie is sent to its host and path until it expires") {
  const http::Origin shop = http::parse_url("http://www.shop.invalid").origin;
  http::CookieJar jar;
  for (const char* header :
       {"a=1", "b=2; path=/; Domain=.shop.invalid", "c=3; Path=/; Secure", "d=4; Domain=other.invalid",
        "e=5; Path=/; Expires=Fri, 01-Jan-2100 00:00:00 GMT", "a = 6 ; HttpOnly", "no value"})
    jar.store_cookie(shop, "/cart/add?to=/x/y", header);
  CHECK(jar.format_header(shop, "/cart?x") == "a=6; b=2; e=5");
  CHECK(jar.format_header(shop, "/cartoon") == "b=2; e=5");
  CHECK(jar.format_header(http::parse_url("https://www.shop.invalid").origin, "/") == "b=2; c=3; e=5");
  CHECK(jar.format_header(http::parse_url("http://api.shop.invalid").origin, "/cart") == "b=2");
  CHECK(jar.format_header(http::parse_url("http://workshop.invalid").origin, "/").empty());
  CHECK(jar.format_header(http::parse_url("http://other.invalid").origin, "/cart").empty());
  jar.store_cookie(shop, "/", "e=; Expires=Thu, 01 Jan 1970 00:00:00 GMT");
  jar.store_cookie(shop, "/", "a=; Path=/cart; Max-Age=0; Expires=Fri, 01 Jan 2100 00:00:00 GMT");
  CHECK(jar.format_header(shop, "/cart") == "b=2");
}

TEST_CASE("a redirect keeps credentials on their server, and the method where its status says so") {
  const http::Request request("POST", http::parse_url("http://me:word@[::1]:81").origin, "/a/b?c", {{"X-Key", "k"}},
                              "body");
  const auto redirect = [&](int status, const char* location) {
    std::string bytes;
    http::make_redirected_request(request, {.status = status, .location = location}).serialize(bytes);
    return bytes;
  };
  using Catch::Matchers::EndsWith;
  using Catch::Matchers::StartsWith;
  CHECK_THAT(redirect(303, "../x y?z[]=1#f"),
             StartsWith("GET /x%20y?z[]=1 ") && ContainsSubstring("X-Key: k") && !ContainsSubstring("body"));
  CHECK_THAT(redirect(307, "http://[::1]:81/d"),
             StartsWith("POST /d ") && ContainsSubstring("Authorization") && EndsWith("body"));
  CHECK_THAT(redirect(302, "?page=2"), StartsWith("GET /a/b?page=2 "));
  CHECK_THAT(redirect(308, "//[::1]:82"),
             ContainsSubstring("Host: [::1]:82") && !ContainsSubstring("X-Key") && !ContainsSubstring("Authorization"));
  CHECK_THROWS_AS(redirect(302, "file:///x"), std::invalid_argument);
}

TEST_CASE("ordinary servers cause no errors") {
  const Session session;
  const std::vector<test::ServiceEntry> entries{
      {"cookies",
       "steps: [{url: '/login?user={{user}}', body: x, expect: {cookie: 'user={{user}}', method: GET}}, {url: /echo, "
       "expect: {cookie: 'user={{user}}'}}]"},
      {"expected_redirect", "steps: [{url: /loop, status: 307}]"},
      {"encodings", "steps: [{url: /gzip, expect: {a: 1}}, {url: /until_close, expect: {a: 1}}]"},
      {"numbers",
       "steps: [{url: /numbers, expect: {price: 10}, capture: {hash: hash}}, {url: /echo, json: ['{{hash}}', "
       "18446744073709551615], "
       "expect: {body: '[123456789012345678901234567890,18446744073709551615]'}}]"},
      {"closes", "steps: [{url: /close_unannounced, body: x}, {url: /close_unannounced, body: x}]"},
      {.name = "ipv6", .params = "steps: [{url: /}]", .environment = "MODE: ipv6"},
      {"serial", "timeout: 5s, steps: [{url: /close_unannounced}]", "rate: 100/s, duration: 100ms", "MODE: serial"}};
  const auto run = session.run_json({"run", test::write_service_config(session, entries)});
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  for (const auto& entry : entries) CHECK(run.get_value(entry.name, "ok") == 1);
}

TEST_CASE("a response that is late, incomplete or corrupt fails") {
  const Session session;
  const std::map<std::string, std::string> causes{{"hang", "within the timeout"},
                                                  {"trickle", "within the timeout"},
                                                  {"reset", "reset"},
                                                  {"truncate", "incomplete response"},
                                                  {"gzip?length=15", "corrupt or truncated"},
                                                  {"loop", "more than 10 redirects"}};
  std::vector<test::ServiceEntry> entries;
  for (const auto& [path, cause] : causes) {
    entries.push_back({path.substr(0, path.find('?')),
                       (cause.ends_with("timeout") ? "timeout: 150ms, " : "") + ("steps: [{url: '/" + path + "'}]"),
                       "duration: 10ms"});
  }
  const auto run = session.run_json({"run", test::write_service_config(session, entries)});
  CAPTURE(run.out, run.err);
  CHECK(run.status == 1);
  for (const auto& [path, cause] : causes) {
    const host::Value& result = run.get_result(path.substr(0, path.find('?')));
    CHECK(result["status"].text == "failed");
    CHECK_THAT(host::to_json(result["checks"]), ContainsSubstring(cause));
  }
}

TEST_CASE("failures count as errors, and not in latency or throughput") {
  const Session session;
  const std::string load = "rate: 100/s, users: 4, duration: 300ms";
  const auto run = session.run_json(
      {"run", test::write_service_config(
                  session, {{"dropped", "steps: [{url: /drop}]", load},
                            {"rejected", "steps: [{url: /reject}]", load},
                            {"allowed", "steps: [{url: /reject}]", load, "", "budgets: {error_rate: {max: 50%}}"},
                            {"unexpected", "steps: [{url: /, expect: {a: 1}}]", load, "",
                             "budgets: {error_rate: {max: 50%}}"}})});
  CAPTURE(run.out, run.err);
  CHECK(run.get_value("dropped", "error_rate") == Approx(1.0 / 3));
  CHECK(run.get_value("rejected", "error_rate") == Approx(0.4));
  CHECK(run.get_value("rejected", "time") >= 20e6);
  CHECK(run.get_value("rejected", "requests_per_s") <= 60.001);
  for (const char* name : {"dropped", "rejected", "unexpected"}) CHECK(run.get_result(name)["status"].text == "failed");
  CHECK(run.get_result("allowed")["status"].text == "ok");
}

TEST_CASE("a secret in a URL is hidden in the failure") {
  const Session session;
  const auto run = session.run_text(
      {"run", test::write_service_config(session, {{"secret", "steps: [{url: '/get?key=${secret:KEY}'}]"}})},
      {{"KEY", "Zk9|x^Qw12"}});
  CHECK_THAT(run.out + run.err, ContainsSubstring("status 404") && !ContainsSubstring("Qw12"));
}
