#include "sqlite/database.hpp"
#include "support/catch.hpp"

using namespace std::literals;

TEST_CASE("bound values are read back unchanged") {
  sqlite::Database database(":memory:", sqlite::Access::create);
  const auto text = "it's\0; --"sv;
  const auto row = database.query_row("SELECT ?, ?, ?, ?, ?, ?", 1LL << 40, 0.5, text, std::as_bytes(std::span(text)),
                                      std::optional<int>(), std::string_view());
  CHECK(row.get_integer(0) == 1LL << 40);
  CHECK(row.get_real(1) == 0.5);
  CHECK(row.get_text(2) == text);
  CHECK(row.get_blob(3).size() == text.size());
  CHECK(row.is_null(4));
  CHECK_FALSE(row.is_null(5));
}

TEST_CASE("a statement can be nested in itself, and its bindings are cleared") {
  sqlite::Database database(":memory:", sqlite::Access::create);
  {
    const auto outer = database.query_row("SELECT ?", 1);
    CHECK(database.query_row("SELECT ?", 2).get_integer(0) == 2);
    CHECK(outer.get_integer(0) == 1);
  }
  CHECK(database.query_row("SELECT ?", std::optional<int>()).is_null(0));
}

TEST_CASE("a transaction rolls back unless it is committed") {
  sqlite::Database database(":memory:", sqlite::Access::create);
  database.run_script("CREATE TABLE t(x)");
  for (const int x : {1, 2}) {
    sqlite::Transaction transaction(database);
    CHECK(database.run_statement("INSERT INTO t VALUES (?)", x) == 1);
    if (x == 2) transaction.commit();
  }
  CHECK(database.query_row("SELECT sum(x) FROM t").get_integer(0) == 2);
}

TEST_CASE("an error names the file and the cause") {
  CHECK_THROWS_WITH(sqlite::Database("absent/a.db", sqlite::Access::read), "absent/a.db: unable to open database file");
  sqlite::Database database(":memory:", sqlite::Access::create);
  CHECK_THROWS_WITH(database.run_statement("SELECT * FROM absent"), ":memory:: no such table: absent");
  CHECK_THROWS_WITH(database.query_row("SELECT 1 WHERE 0"), ContainsSubstring("no row"));
}
