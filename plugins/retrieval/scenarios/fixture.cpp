#include "retrieval/scenarios/fixture.hpp"

#include <fstream>
#include <sstream>

namespace retrieval {
namespace {

Corpus chosen_corpus(bench::Context& context) {
  const int size = context.param("entities", Corpus::default_size);
  if (size < Corpus::min_size || size > Corpus::max_size) context.param("entities").reject("must be from 500 to 1e7");
  return {size, context.param("seed", std::uint64_t{1})};
}

void write_lines(const std::string& file, const std::vector<Ids>& lines) {
  std::ofstream output(file);
  for (const Ids& line : lines) {
    for (const auto& word : line) output << word << ' ';
    output << '\n';
  }
  if (!output.flush()) throw std::runtime_error("cannot write " + file);
}

std::vector<Ids> read_lines(const std::string& file) {
  std::ifstream input(file);
  if (!input) throw std::runtime_error("cannot read " + file);
  std::vector<Ids> lines;
  for (std::string line; std::getline(input, line);) {
    std::istringstream words(line);
    lines.emplace_back(std::istream_iterator<std::string>(words), std::istream_iterator<std::string>());
  }
  return lines;
}

}  // namespace

VectorMode vector_mode(bench::Context& context) {
  if (const auto mode = vector_mode_named(context.param("vector_mode", "flat"))) return *mode;
  context.param("vector_mode").reject("must be flat, sqlite-vec or hnsw");
}

int hnsw_ef(bench::Context& context) {
  const int ef = context.param("ef", Query().ef);
  if (ef < 1) context.param("ef").reject("must be at least 1");
  return ef;
}

int result_limit(const bench::Value& value) {
  const int limit = value.value_or(Query().limit);
  if (limit < 1 || limit > Query::max_limit) value.reject("must be from 1 to 4096");
  return limit;
}

Fixture::Fixture(bench::Context& context) : corpus(chosen_corpus(context)), mode(vector_mode(context)) {
  const std::string name = std::to_string(corpus.size()) + "-" + std::to_string(corpus.seed());
  directory = context.fixture("store-" + name + "-" + name_of(mode),
                              [&](const std::string& into) { corpus.build(into + "/store.sqlite", mode); });
  file = directory + "/store.sqlite";
  truth_directory_ = context.fixture("truth-" + name, [&](const std::string& into) {
    const GroundTruth truth = ground_truth(corpus);
    write_lines(into + "/digest", {{truth.digest}});
    write_lines(into + "/reached", truth.reached);
    for (std::size_t i = 0; i < truth.answers.size(); ++i)
      write_lines(into + "/" + std::to_string(i), truth.answers[i]);
  });
  context.fact("corpus_shape", corpus.shape());
  context.fact("corpus_digest", read_lines(truth_directory_ + "/digest").at(0).at(0));
  context.environment("store_version", Store(file, sqlite::Access::read).version());
}

std::vector<Ids> Fixture::answers(Workload workload) const {
  return read_lines(truth_directory_ + "/" + std::to_string(static_cast<int>(workload)));
}

std::vector<Ids> Fixture::reached() const {
  return read_lines(truth_directory_ + "/reached");
}

std::vector<Case> needle_cases(const Corpus& corpus) {
  std::vector<Case> cases;
  for (const int index : sample_entities(corpus)) {
    const std::string id = Corpus::id(index);
    cases.push_back({Corpus::needle(index), {Corpus::needle(index)}, {{id, 1}}, {id}});
  }
  return cases;
}

bench::retrieval::Scores measure_cases(bench::State& state, const std::vector<Case>& cases,
                                       const std::function<Ids(const Query&)>& ask) {
  bench::retrieval::Quality quality;
  std::vector<Ids> answers;
  for (const Case& one : cases) {
    answers.push_back(ask(one.query));
    quality.add(answers.back(), one.relevant, one.query.limit);
    quality.must_return(answers.back(), one.must_return, one.name, one.query.limit);
  }
  quality.report(state);

  bool steady = true;
  Rotation rotation(state, cases.size());
  for (auto _ : state) {
    const std::size_t i = rotation.next();
    steady = ask(cases[i].query) == answers[i] && steady;
  }
  state.check(steady, "a query gives the same answer each time");
  return quality.mean();
}

}  // namespace retrieval
