#include <httplib.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "end_to_end/session.hpp"
#include "http/capture_redactor.hpp"
#include "http/flow.hpp"
#include "http/gauges.hpp"

using namespace std::chrono_literals;
using test::Session;

namespace {

/// A server on loopback, in this process.
class Serving {
 public:
  explicit Serving(httplib::Server& server) : server_(server) {
    server.set_tcp_nodelay(true);
    server.set_keep_alive_max_count(50);
    port_ = server.bind_to_any_port("127.0.0.1");
    thread_ = std::jthread([&server] { server.listen_after_bind(); });
    REQUIRE(test::wait_until([&server] { return server.is_running(); }));
  }
  Serving(const Serving&) = delete;
  Serving& operator=(const Serving&) = delete;
  ~Serving() { server_.stop(); }

  [[nodiscard]] std::string url(const std::string& scheme = "http") const {
    return scheme + "://127.0.0.1:" + std::to_string(port_);
  }

 private:
  httplib::Server& server_;
  int port_;
  std::jthread thread_;
};

std::string config(const Session& session, const std::string& params,
                   const std::string& load = "{users: 2, duration: 300ms}") {
  return session.write("config.yaml",
                       "plugins: [http]\nsampling: {min_rounds: 1, warmup: 0}\nscenarios:\n- match: http\n  load: " +
                           load + "\n  params:\n    " + params + "\n");
}

/// A service entry for nginx, which answers every request with 200 and leaves its process id in the session's
/// directory.
std::string nginx_service(const Session& session) {
  session.write("serve", "cat > \"$1/nginx.conf\" <<END\ndaemon off; master_process off; pid " + session / "pid" +
                             R"(; worker_rlimit_nofile 4096;
events { worker_connections 2000; }
http {
  access_log off; client_body_temp_path $1; proxy_temp_path $1; fastcgi_temp_path $1; uwsgi_temp_path $1; scgi_temp_path $1;
  server { listen 127.0.0.1:$PORT; return 200 ok; }
}
END
exec /usr/sbin/nginx -e stderr -c "$1/nginx.conf")");
  return "url: 'http://127.0.0.1:{{port}}/'\n    service: {run: 'sh serve {{scratch}}', ready: /health}";
}

}  // namespace

TEST_CASE("a captured value is escaped for its context") {
  using Escaping = http::Template::Escaping;
  const http::Captures values{{"text", {"a b/\"c\"&"}}, {"number", {"42", false}}};
  CHECK(http::Template("/x y/{{text}}?n={{number}}", Escaping::url).fill(values) == "/x%20y/a%20b%2F%22c%22%26?n=42");
  CHECK(http::Template(R"({"a":"{{text}}","b":"{{number}}","c":"#{{number}}"})", Escaping::json_value).fill(values) ==
        R"({"a":"a b/\"c\"&","b":42,"c":"#42"})");
  CHECK_THROWS_AS(http::Request("GET", {}, "/", {{"X-Id", "a\r\nX-Admin: yes"}}), std::invalid_argument);
  CHECK(http::parse_url("https://me:p%40ss@[::1]?q#f").origin == http::Origin{true, "[::1]", "::1", "443", "me:p@ss"});
}

TEST_CASE("a URL keeps its placeholders and any password, and needs a valid host and port") {
  const http::Url url = http::parse_url("http://me:a@b ^%zz@my_host:81/x y/{{id}}?a[]=1#f");
  CHECK(url.origin == http::Origin{false, "my_host:81", "my_host", "81", "me:a@b ^%zz"});
  CHECK(url.target == "/x y/{{id}}?a[]=1");
  for (const char* text : {"http://", "http://:80", "http://a:", "http://a:65536", "http://a:8x", "http://a b/",
                           "http://[::g]/", "http://[::1/"}) {
    CAPTURE(text);
    CHECK_THROWS_WITH(http::parse_url(text), "has no valid host and port");
  }
}

TEST_CASE("a gauge is the sum of the series that have its labels") {
  const std::string text =
      "# HELP slots x\nslots{queue=\"a,}\",kind=\"x\"} 2\nslots{queue=\"b\", kind=\"x\"} 3e0 1700000\nslots_total "
      "100\nidle 0.5\n";
  CHECK(http::gauge_value(text, "slots") == 5);
  CHECK(http::gauge_value(text, "slots{queue=\"a,}\"}") == 2);
  CHECK(http::gauge_value(text, "idle") == 0.5);
  CHECK_FALSE(http::gauge_value(text, "slot"));
}

TEST_CASE("a simple request is sent as written, and its errors are counted") {
  httplib::Server server;
  std::atomic<int> served = 0;
  server.Put("/items", [&](const httplib::Request& request, httplib::Response& response) {
    const bool as_written = request.body == "a=1" && request.get_header_value("X-Mode") == "fast";
    response.status = !as_written ? 400 : ++served % 10 == 0 ? 503 : 201;
  });
  const Serving serving(server);
  const Session session;
  const auto run = session.run_json({"run", config(session,
                                                   "{url: " + serving.url() +
                                                       "/items, method: put, headers: {X-Mode: fast}, body: a=1}\n"
                                                       "  budgets: {error_rate: {max: 1%}}",
                                                   "{rate: 200/s, users: 4, duration: 500ms}")});
  CHECK(served == 100);
  CHECK(run.status == 1);
  CHECK(run.get_value("http", "error_rate") == Approx(0.1));
  CHECK(run.get_value("http", "ok") == Approx(0.9));
  CHECK(run.get_value("http", "requests_per_s") == Approx(run.get_value("http", "ops_per_s")));
  CHECK(run.get_result("http")["metrics"]["request.p99"]["samples"].get_number() == 90);
  CHECK(session.run_text({"run", config(session, "url: " + serving.url() + "/absent")}).status == 1);
}

TEST_CASE("flows capture, poll, name spans and follow their weights, while gauges are sampled") {
  httplib::Server server;
  std::mutex mutex;
  std::map<std::string, int> polls;
  std::atomic<int> pings = 0;
  server.Post("/runs", [&](const httplib::Request& request, httplib::Response& response) {
    const std::string id = "run &" + host::parse_json(request.body)["name"].text;
    response.set_content(host::to_json(host::Value::map().set("run", host::Value::map().set("id", id))),
                         "application/json");
    const std::lock_guard lock(mutex);
    response.status = polls.emplace(id, 0).second ? 201 : 409;
  });
  server.Get("/runs", [&](const httplib::Request& request, httplib::Response& response) {
    const std::lock_guard lock(mutex);
    response.set_content(++polls.at(request.get_param_value("id")) < 3 ? R"({"state":"busy"})" : R"({"state":"done"})",
                         "application/json");
  });
  server.Get("/ping", [&](const httplib::Request&, httplib::Response&) { ++pings; });
  server.Get("/metrics", [&](const httplib::Request&, httplib::Response& response) {
    response.body = "pings " + std::to_string(pings) + "\n";
  });
  const Serving serving(server);
  const Session session;
  const std::string params = "url: " + serving.url() + R"(
    gauges: {names: [pings], every: 20ms}
    flows:
      - {name: ping, weight: 70, steps: [{url: /ping}]}
      - name: job
        weight: 30
        steps:
          - {name: create, url: /runs, json: {name: "{{unique}}"}, status: 201, capture: {id: run.id}, span: completion}
          - {name: wait, url: "/runs?id={{id}}", until: {state: done}, every: 2ms, span: completion})";
  const auto run = session.run_json({"run", config(session, params, "{rate: 400/s, users: 4, duration: 1s}")});
  CAPTURE(run.out, run.err);
  REQUIRE(run.status == 0);
  CHECK(run.get_value("http", "ok") == 1);
  const std::size_t jobs = [&] {
    const std::lock_guard lock(mutex);
    return polls.size();
  }();
  CHECK(pings + jobs == 400);
  CHECK(pings == Approx(280).margin(50));
  CHECK(run.get_value("http", "wait.p50") >= 3.9e6);
  CHECK(run.get_value("http", "completion") == Approx(run.get_value("http", "create") + run.get_value("http", "wait")));
  CHECK(run.get_value("http", "requests_per_s") / run.get_value("http", "ops_per_s") ==
        Approx((pings + 4.0 * jobs) / 400));
  CHECK(run.get_value("http", "pings.before") == 0);
  CHECK(run.get_value("http", "pings.after") == pings);

  const auto late = session.run_text({"run", config(session, "url: " + serving.url() + R"(
    within: 500ms
    steps:
      - {url: /runs, json: {name: "{{unique}}"}, capture: {id: run.id}}
      - {url: "/runs?id={{id}}", until: {state: never}, every: 5ms})")});
  CHECK(late.status == 1);
  CHECK_THAT(late.out, ContainsSubstring("out of time"));
}

TEST_CASE("captured values are redacted in each encoding, up to the capacity") {
  http::CaptureRedactor redactor(300);
  for (const char* value : {"a b\"c", "abcd", "cdef", "id"}) redactor.add(value);
  CHECK(redactor.redact(R"(id a b"c, a%20b%22c, a b\"c, abcdef)") == "id ***, ***, ***, ***");
  CHECK_FALSE(redactor.has_overflowed());
  redactor.add(std::string(100, 'x'));
  CHECK(redactor.has_overflowed());
}

TEST_CASE("a captured value is not quoted in a failure") {
  httplib::Server server;
  server.Get("/", [](const httplib::Request&, httplib::Response& response) { response.body = R"({"t":"zq7Lw91x"})"; });
  const Serving serving(server);
  const Session session;
  const std::string steps = GENERATE("{url: /, capture: {t: t}}, {url: /, expect: {t: other}}",
                                     "{url: /, capture: {t: t}, expect: {t: other}}");
  const auto run = session.run_text({"run", config(session, "{url: " + serving.url() + ", steps: [" + steps + "]}")});
  CHECK_THAT(run.out + run.err, ContainsSubstring("t is ***") && !ContainsSubstring("zq7Lw91x"));
  CHECK(test::read_file(session.get_history_path()).find("zq7Lw91x") == std::string::npos);
}

TEST_CASE("a captured value is redacted in the standard error of a service that exits") {
  const Session session;
  session.write("service.py", R"(import http.server, os
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        if self.path != "/": os._exit(1)
        self.end_headers()
        self.wfile.write(b'{"t": "zq7Lw91x"}')
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever())");
  const auto run = session.run_text({"run", config(session, R"(url: 'http://127.0.0.1:{{port}}'
    service: {run: python3 service.py}
    steps: [{url: /, capture: {t: t}}, {url: '/use/{{t}}'}])",
                                                   "{users: 1, duration: 1s}")});
  CHECK_THAT(run.out + run.err, !ContainsSubstring("zq7Lw91x"));
  const std::string history = test::read_file(session.get_history_path());
  CHECK(history.find("GET /use/***") != std::string::npos);
  CHECK(history.find("zq7Lw91x") == std::string::npos);
}

TEST_CASE("a stall shows in every request that was due during it") {
  httplib::Server server;
  std::atomic<int> served = 0;
  server.Get("/", [&](const httplib::Request&, httplib::Response&) {
    std::this_thread::sleep_for(++served == 10 ? 400ms : 0ms);
  });
  const Serving serving(server);
  const Session session;
  const auto run =
      session.run_json({"run", config(session, "url: " + serving.url(), "{rate: 200/s, users: 1, duration: 600ms}")});
  CHECK(run.get_value("http", "request.p75") > 150e6);
  CHECK_THAT(run.list_warnings("http").at(0), ContainsSubstring("load.users"));
}

TEST_CASE("a rate limit, a closed port and a mistake in a step each stop with their reason") {
  httplib::Server server;
  server.Get("/", [](const httplib::Request&, httplib::Response& response) { response.status = 429; });
  const Session session;
  std::string url;
  {
    const Serving serving(server);
    url = serving.url();
    const auto limited = session.run_text({"run", config(session, "url: " + url, "{duration: 1m}")});
    CHECK(limited.status == 3);
    CHECK_THAT(limited.out, ContainsSubstring("was rate-limited"));
  }
  CHECK_THAT(session.run_text({"run", config(session, "url: " + url)}).out, ContainsSubstring("Connection refused"));
  CHECK_THAT(session.run_text({"run", config(session, "steps: [{url: '" + url + "/{{id}}'}]")}).err,
             ContainsSubstring("no earlier step captures"));
  CHECK_THAT(session.run_text({"run", config(session, "steps: [{ulr: /}]")}).err,
             ContainsSubstring("\"ulr\", which is an unknown key"));
  CHECK_THAT(session.run_text({"run", "http"}).out, ContainsSubstring("there is no default target"));
}

TEST_CASE("TLS is verified unless the config says otherwise") {
  const Session session;
  const std::string address = GENERATE("IP:127.0.0.1", "DNS:elsewhere.invalid");
  REQUIRE(test::run({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                     "-subj", "/CN=test", "-addext", "subjectAltName=" + address, "-keyout", session / "key.pem",
                     "-out", session / "mon autorité.pem"})
              .status == 0);
  httplib::SSLServer server((session / "mon autorité.pem").c_str(), (session / "key.pem").c_str());
  server.Get("/", [](const httplib::Request&, httplib::Response& response) { response.body = "ok"; });
  const Serving serving(server);
  const auto run_with = [&](const std::string& tls) {
    return session.run_text({"run", config(session, "{url: " + serving.url("https") + tls + "}")});
  };
  CHECK_THAT(run_with("").out, ContainsSubstring("is not trusted"));
  CHECK(run_with(", tls: {ca_file: mon autorité.pem}").status == (address.starts_with("IP") ? 0 : 3));
  CHECK(run_with(", tls: {verify: false}").status == 0);
}

TEST_CASE("a service is started for 1,000 users, and stopped") {
  const Session session;
  const auto run = session.run_json({"run", config(session, nginx_service(session), "{users: 1000, duration: 500ms}")});
  CAPTURE(run.out, run.err);
  CHECK(run.status == 0);
  CHECK(run.get_value("http", "error_rate") == 0);
  CHECK_FALSE(std::filesystem::exists(session / "pid"));
}

TEST_CASE("a service ends with a host that is killed, and one that cannot start says why") {
  const Session session;
  test::Program run =
      session.start({"run", config(session, nginx_service(session), "{rate: 10/s, users: 1, duration: 1m}")});
  REQUIRE(test::wait_until([&] { return !test::read_lines(session / "pid").empty(); }));
  const std::string process = "/proc/" + test::read_lines(session / "pid").front();
  run.signal(SIGKILL);
  CHECK(test::wait_until([&] { return !std::filesystem::exists(process); }));

  const auto broken = session.run_text(
      {"run",
       config(session,
              "{url: 'http://127.0.0.1:{{port}}', service: {shell: true, run: 'echo no licence >&2; exit 7'}}")});
  CHECK(broken.status == 3);
  CHECK_THAT(broken.out, ContainsSubstring("exited with status 7: no licence"));
}
