#include "support/catch.hpp"
#include "support/program.hpp"

namespace {

/// Runs one scenario of the plugin briefly, in the real host.
struct Host {
  test::ProcessResult run(const std::string& scenario, const std::string& params) const {
    directory.write("run.yaml", "plugins: [cel]\nsampling: {warmup: 1ms, time: 2ms}\ninclude: ['" + scenario +
                                    "']\nscenarios:\n  - match: '" + scenario + "'\n    params: " + params + "\n");
    return test::run_bench_host(directory, {"run", "run.yaml"});
  }

  void check(const std::string& scenario, const std::string& params, int status, const std::string& text) const {
    const auto finished = run(scenario, params);
    CAPTURE(params, finished.out, finished.err);
    CHECK(finished.status == status);
    CHECK_THAT(finished.out + finished.err, ContainsSubstring(text));
  }

  test::TempDir directory;
};

}  // namespace

TEST_CASE_METHOD(Host, "the bundled expressions and sets pass their own checks") {
  check("*", "{merchants: 20}", 0, "14 ok, 2 skipped");
}

TEST_CASE_METHOD(Host, "a user's expression is measured on a value or a file") {
  directory.write("one.json", "\xef\xbb\xbf{\"n\": 2}\r\n");
  directory.write("many.jsonl", "{\"n\": 1}\n\n{\"n\": 0}\n");
  for (const char* params :
       {"{expr: 'data.l.map(x, x * 2)', data: {l: [1, 2]}, expect: [2, 4]}",
        "{expr: 'data.n + 1', data: one.json, expect: 3, precompiled: false}",
        "{expr: 'inList(\"low\", data.n)', data: many.jsonl, lists: {low: [0, 1]}, expect: true}",
        "{expr: 'duration(data)', data: 1m30s, expect: 90s}", "{expr: 'x || true', check: false, expect: true}"}) {
    check("cel:expression", params, 0, "1 ok");
  }
  check("cel:expression", "{expr: '1 +'}", 1, "column 4: expected a value");
  check("cel:expression", "{expr: '1 / data.n', data: many.jsonl}", 1, "many.jsonl:3: column 3: division by zero");
  check("cel:expression", "{expr: '1 + 1', expect: '2'}", 1, "expected \"2\", but got 2");
  check("cel:expression", "{expr: '1 + 1', expect: null}", 1, "expected null, but got 2");
  check("cel:expression", "{expr: data, data: absent.json}", 2, "No such file");
}

TEST_CASE_METHOD(Host, "an expression in brackets arrives from the command line as it was typed") {
  directory.write("once.yaml", "{plugins: [cel], include: ['cel:expression'], sampling: {iterations: 1}}");
  directory.write("mes donn\u00E9es/A.JSONL", "1\n1\n");
  const auto with = [&](const std::string& expr, const std::string& data) {
    return test::run_bench_host(
        directory, {"run", "once.yaml", "--set", "expr=" + expr, "--set", "data=" + data, "--set", "expect=[1, 2]"});
  };
  for (const char* expr : {"[1,2]", "[data, data + 1]", "[1] + [2]", "[!true ? 0 : 1, 2]"})
    CHECK(with(expr, "mes donn\u00E9es/A.JSONL").status == 0);
  CHECK_THAT(with("[1, 2]", "{a: 1, a: 2}").err, ContainsSubstring("is not valid YAML"));
  check("cel:expression", "{expr: [1, 2]}", 2, "must be text; put it in quotes");
}

TEST_CASE_METHOD(Host, "a user's rule set is measured on their subjects") {
  directory.write("set.json", R"({"bands": [{"below": 1, "decision": "allow"}, {"decision": "block"}], "rules": [
      {"id": "burst", "type": "velocity", "subject_path": "user", "time_path": "at", "event": "login", "window": "1m",
       "threshold": 0},
      {"id": "adult", "type": "cel", "expression": "data.age >= 18"}]})");
  directory.write("events.jsonl", R"({"subject": "a", "type": "login", "time_ms": 5})");
  directory.write("good.jsonl", R"({"user": "a", "at": 10, "age": 30})");
  directory.write("bad.jsonl", R"({"user": "b", "at": 10})");
  const std::string params = "{rules: set.json, event_file: events.jsonl, subjects: ";
  check("set:custom", params + "good.jsonl}", 0, "decided_block");
  check("set:custom", params + "bad.jsonl}", 1, R"(bad.jsonl:1: rule "adult": column 6: no such key: "age")");
  check("set:custom", params + "bad.jsonl, allow_errors: true}", 0, "1 ok");
  check("set:custom", "{rules: set.json, subjects: good.jsonl}", 1, "needs the parameter event_file");
  check("set:custom", "{rules: set.json}", 2, "needs the parameter subjects");
}

TEST_CASE_METHOD(Host, "a user's variables come from a map or a file, with their types") {
  directory.write("requests.yaml",
                  "request: {time: 2031-05-17T09:30:00Z, code: '7', peers: [10.0.0.1]}\nlimit: 1.0\n---\n"
                  "request: {time: 2031-05-18T09:30:00Z, code: 007, peers: []}\n");
  directory.write("requests.jsonl", "{\"a\": 1, \"b\": \"1h\"}\n{\"a\": 2, \"b\": \"soon\"}\n");
  for (const char* params :
       {"{expr: 'a.b + c + data', variables: {a.b: 1, c: 2}, data: 3, expect: 6}",
        "{expr: 'a > 0', variables: requests.jsonl, expect: true}",
        "{expr: \"request.time.getHours() == 9 && type(request.code) == string && (request.peers == [] || "
        "request.peers[0].family() == 4 && type(limit) == double)\", variables: requests.yaml, "
        "types: {request.time: timestamp, request.peers: ip}, expect: true}"}) {
    check("cel:expression", params, 0, "1 ok");
  }
  directory.write("carriage_returns.yaml", "a: 1\rb: 2\r");
  check("cel:expression", "{expr: a + b, variables: carriage_returns.yaml, expect: 3}", 0, "1 ok");
  check("cel:expression", "{expr: limit, variables: requests.yaml}", 1,
        "requests.yaml:4: the variable limit has no value");
  check("cel:expression", "{expr: b, variables: requests.jsonl, types: {b: duration}}", 2,
        "requests.jsonl:2: b: cannot convert");
  check("cel:expression", "{expr: a, variables: {a: 1}, types: {b: duration}}", 2, "a path that no variable has");
  check("cel:expression", "{expr: a, variables: {a: 1}, types: {a: date}}", 2, "unknown type \"date\"");
  check("cel:expression", "{expr: a, variables: 3}", 2, "must be a map of names to values");
}

TEST_CASE_METHOD(Host, "a rule set's expressions use its variables and the subject's keys") {
  const auto write_set = [&](const std::string& variables) {
    directory.write(
        "set.json",
        R"({"bands": [{"below": 1, "decision": "allow"}, {"decision": "block"}], "variables": {)" + variables +
            R"(}, "rules": [{"id": "large", "type": "cel", "expression": "doubled > 10 && type(items) == list"}]})");
  };
  directory.write("orders.jsonl", R"({"items": [1, 2, 3], "list": 0})");
  const std::string params = "{rules: set.json, subjects: orders.jsonl}";
  write_set(R"("unused": "1 / 0", "last": "items[2]", "doubled": "last * 4")");
  check("set:custom", params, 0, "decided_allow");
  write_set(R"("doubled": "items[3]")");
  check("set:custom", params, 1, "variable doubled: column 6: index 3 is out of range");
  write_set(R"("doubled": "later", "later": "1")");
  check("set:custom", params, 1, "variable doubled: column 1: undeclared reference to 'later'");
}
