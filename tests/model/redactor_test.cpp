#include "model/redactor.hpp"

#include "support/catch.hpp"

using namespace host;

TEST_CASE("text in the position of a credential is redacted") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"postgresql://app:pw@db:5432/x", "postgresql://app:***@db:5432/x"},
      {"to redis://:p@ss@db failed", "to redis://:***@db failed"},
      {"mysql://app:a/b#c@db/x", "mysql://app:***@db/x"},
      {"https://t0ken@example.org/repo", "https://***@example.org/repo"},
      {"http://example.org:80/a@b?page=2&access_token=abc&x=1",
       "http://example.org:80/a@b?page=2&access_token=***&x=1"},
      {"host=db password='a b' user=app", "host=db password='***' user=app"},
      {"Authorization: Bearer abc\nAccept: */*", "Authorization: ***\nAccept: */*"},
      {R"({"X-Api-Key":"abc","n":1})", R"({"X-Api-Key":"***","n":1})"},
      {"hash_password:bcrypt -H Authorization:Basic", "hash_password:bcrypt -H Authorization:***"},
      {"tool --password pw --api-key 'a b' --token t0 -v", "tool --password *** --api-key '***' --token *** -v"},
      {"curl -u app:pw --user 'app:p w' x", "curl -u app:*** --user 'app:***' x"},
      {"run -u 1000:1000 --no-password db --password --quiet", "run -u 1000:1000 --no-password db --password --quiet"},
      {"db={password: pw}", "db={password: ***"},
      {"DB_PASS=pw TOKEN=t0 first_pass=1", "DB_PASS=*** TOKEN=*** first_pass=1"},
      {"true --token=t0 -uadmin:pw --user=a:b -token t1", "true --token=*** -uadmin:*** --user=a:*** -token ***"},
      {"curl -u admin:1234 -u'a:b c'", "curl -u admin:*** -u'a:***'"},
      {"mysql -uroot -pabc -p db; mkdir -p out", "mysql -uroot -p*** -p db; mkdir -p out"},
      {"sshpass -p abc ssh -p 22 db | redis-cli -a abc", "sshpass -p *** ssh -p 22 db | redis-cli -a ***"},
      {R"(["tool","--password","pw","-v"])", R"(["tool","--password","***","-v"])"},
      {"run=[tool, --password, pw]", "run=[tool, --password, ***]"},
      {R"({\"password\":\"pw\"} {'api_key': 'k'})", R"({\"password\":\"***\"} {'api_key': '***'})"},
      {"github_token=abc githubToken=abc", "github_token=*** githubToken=***"},
      {"GET /get?key={{key}}&token={{case.token}}", "GET /get?key={{key}}&token={{case.token}}"},
      {"Login/password=pw/size=10", "Login/password=***/size=10"},
      {"postgres://app@db/x token=word ${secret:KEY}", "postgres://app@db/x token=word ${secret:KEY}"},
  }));
  CHECK(Redactor()(text) == expected);
  CHECK(Redactor()(expected) == expected);
}

TEST_CASE("a learned credential is also redacted outside its context") {
  const Value config = Value::map()
                           .set("url", "amqp://app:s3cr3t-word@mq")
                           .set("run", Names{"tool", "--password", "in-a-list"})
                           .set("stock", "postgresql://postgres:postgres@db")
                           .set("headers", Value::map().set("Token", "Bearer abcdefgh").set("Accept", "text/plain"));
  Redactor redactor;
  redactor.learn(config);
  CHECK(redactor("s3cr3t-word abcdefgh postgres text/plain") == "*** *** postgres text/plain");
  CHECK(redactor("in-a-list") == "***");
  CHECK(redactor.tree(config)["headers"]["Token"].text == "***");
}

TEST_CASE("text that only resembles a credential is unchanged") {
  const std::string text =
      GENERATE("use_password=true eos_token=end time_per_token: 3ms", "ffmpeg -pass 2 -update -pipe",
               "docker run -u app:app -p 80:80", "--password-file creds.txt --max-tokens 100", "PWD=/home/me",
               "credential_count=1000 render_pass=shadow");
  CHECK(Redactor()(text) == text);
}

TEST_CASE("a secret is hidden in each encoding") {
  Redactor redactor;
  redactor.add("a b/\"c'%\u00E9&1", "${secret:KEY}");
  CHECK(redactor("<a b/\"c'%\u00E9&1>") == "<${secret:KEY}>");
  const std::string encoded =
      GENERATE("a%20b%2F%22c%27%25%C3%A9%261", "a%20b/%22c'%%c3%a9&1", "a+b%2F%22c%27%25%C3%A9%261",
               "a b\\/\\\"c'%\\u00e9&1", "a b/\"c'\\''%\u00E9&1", "a b/&quot;c&apos;%\u00E9&amp;1", "YSBiLyJjJyXDqSYx",
               "dTphIGIvImMnJcOpJjE=", "dXNlcjE6YSBiLyJjJyXDqSYx", "dXM6YSBiLyJjJyXDqSYx", "dXNyOmEgYi8iYyclw6kmMQ==");
  CHECK(redactor("<" + encoded + ">") == "<***>");
}

TEST_CASE("inherited credentials are hidden, and other variables and ordinary words are not") {
  const char* variables[]{
      "npm_token=abc123xyz", "STRIPE_KEY=sk_42_abcdef", "DB_URL=pg://me:pw%2F123@db", "DB_PASSWORD=lookup",
      "SORT_KEY=timestamp",  "USE_TOKEN=true",          "APP_CREDENTIALS=/dev/null",  nullptr};
  Redactor redactor;
  redactor.learn_environment(variables);
  CHECK(redactor("xabc123xyz sk_42_abcdef pw/123 lookup.") == "x*** *** *** ***.");
  CHECK(redactor("timestamp true /dev/null lookups ./lookup lookup.so") ==
        "timestamp true /dev/null lookups ./lookup lookup.so");
  CHECK(redactor.redact_identifier("lookup abc123xyz") == "lookup ***");
  CHECK(redactor.redact_identifier("/get?key=a&password=b") == "/get?key=a&password=***");
}

TEST_CASE("a short password in an argument list is hidden") {
  CHECK(Redactor().redact_arguments({"tool", "--password", "a b", "--token=c d", "-u", "me:e", "-v"}) ==
        Names{"tool", "--password", "***", "--token=***", "-u", "me:***", "-v"});
}
