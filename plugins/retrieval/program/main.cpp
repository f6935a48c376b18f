#include <algorithm>
#include <cstdio>

#include "retrieval/corpus/generator.hpp"
#include "retrieval/program/answers.hpp"
#include "retrieval/program/server.hpp"

namespace retrieval {
namespace {

constexpr const char* usage = R"(usage: search-store COMMAND --db FILE [--NAME VALUE]...

build      Writes a generated corpus into a new store.
             --entities N (10000)  --seed N (1)  --vector-mode flat|sqlite-vec|hnsw (flat)
serve      Serves the viewer, and the commands below as /api/COMMAND?NAME=VALUE, on 127.0.0.1. Prints its address.
             --port N (8765; 0 takes a free one)

These print JSON:
search     By words, by another entity's embedding, or by both.
             --query WORDS  --like ID  --limit N (10)  --offset N (0)  --ef N (64)
             --type TYPE  --platform NAME  --since SECONDS  --until SECONDS
nodes      A page of entities.               --limit N (10)  --offset N (0)
node       One entity, with text and edges.  --id ID
traverse   What its edges lead to.           --id ID  --depth N (1)
)";

void build(const std::string& file, process::Options& options) {
  const auto size = options.take_integer("entities", Corpus::min_size, Corpus::max_size).value_or(Corpus::default_size);
  const auto seed = options.take_integer("seed", 0, INT64_MAX).value_or(1);
  const auto mode = vector_mode_named(options.take_text("vector-mode").value_or("flat"));
  if (!mode) throw std::invalid_argument("vector-mode must be flat, sqlite-vec or hnsw");
  options.reject_unknown();
  Corpus(static_cast<int>(size), seed).build(file, *mode);
}

void dispatch(const std::string& command, process::Options& options) {
  if (command == "build") return build(options.take_required("db"), options);
  if (command == "serve") {
    const std::string file = options.take_required("db");
    const auto port = static_cast<int>(options.take_integer("port", 0, 65'535).value_or(8765));
    options.reject_unknown();
    return serve(file, port);
  }
  const auto* question = std::ranges::find(questions, command, &Question::name);
  if (question == questions.end()) throw std::invalid_argument("unknown command \"" + command + '"');
  Store store(options.take_required("db"), sqlite::Access::read);
  if (std::puts(question->answer(store, options).c_str()) == EOF || std::fflush(stdout) == EOF) {
    throw std::runtime_error("cannot write to standard output");
  }
}

}  // namespace
}  // namespace retrieval

int main(int count, char** words) {
  return process::run_program({words, words + count}, retrieval::usage, retrieval::dispatch);
}
