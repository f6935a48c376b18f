// Our side of the comparison that compare.mjs drives.
//   cel-peer workload                                        prints the documents, lists and expressions as JSON
//   cel-peer precompiled|source MILLISECONDS EXPRESSION      prints the time of one evaluation, and the answers

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "cel/cel_rule.hpp"
#include "cel/language/program.hpp"
#include "cel/workload/expressions.hpp"

namespace {

namespace workload = rules::workload;
using Clock = std::chrono::steady_clock;

constexpr std::size_t merchant_count = 1024;
constexpr std::size_t batch_size = 64;
constexpr std::size_t min_pass_count = 5;

void print_workload() {
  std::string documents;
  for (const auto& merchant : workload::generate_merchants(merchant_count)) documents += "," + to_json(merchant);
  std::string expressions;
  for (const auto& entry : cel::workload::expressions())
    expressions += fmt::format(R"(,"{}":"{}")", entry.name, entry.source);
  fmt::print(R"({{"documents":[{}],"lists":{},"expressions":{{{}}}}})", documents.substr(1), workload::lists_json(),
             expressions.substr(1));
}

template <class Evaluate>
void measure(const std::vector<rules::Value>& subjects, std::chrono::milliseconds time, const Evaluate& evaluate) {
  rules::Scratch scratch;
  std::string answers(subjects.size(), '?');
  // Sums each batch's median time, as compare.mjs does.
  const auto measure_ns = [&] {
    std::vector<std::vector<double>> times(subjects.size() / batch_size);
    for (const auto end = Clock::now() + time; times[0].size() < min_pass_count || Clock::now() < end;) {
      for (std::size_t batch = 0; batch < times.size(); ++batch) {
        const auto start = Clock::now();
        for (std::size_t i = batch * batch_size; i < (batch + 1) * batch_size; ++i) {
          scratch.clear();
          const rules::Value result = evaluate(std::span(&subjects[i], 1), scratch);
          answers[i] = result.is(rules::Kind::boolean) ? static_cast<char>('0' + result.as_uint()) : '?';
        }
        const auto duration = Clock::now() - start;
        times[batch].push_back(std::chrono::duration<double, std::nano>(duration).count());
      }
    }
    double sum = 0;
    for (std::vector<double>& batch_times : times) {
      std::ranges::sort(batch_times);
      sum += batch_times[batch_times.size() / 2];
    }
    return sum / static_cast<double>(subjects.size());
  };
  measure_ns();  // The warm-up.
  const double ns = measure_ns();
  fmt::print(R"({{"ns":{},"answers":"{}"}})", ns, answers);
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (arguments.size() != 3) {
    print_workload();
    return 0;
  }
  rules::Documents documents;
  rules::Engine engine;
  workload::add_services(engine, documents);
  std::vector<rules::Value> subjects;
  for (const auto& merchant : workload::generate_merchants(merchant_count))
    subjects.push_back(documents.parse(to_json(merchant)));

  const cel::Environment environment = cel::rule_environment(engine);
  const std::chrono::milliseconds time(std::stoi(arguments[1]));
  const std::string& source = arguments[2];
  const cel::Program program(source, environment);
  if (arguments[0] == "precompiled") {
    measure(subjects, time, [&](auto data, auto& scratch) { return program.evaluate(data, scratch); });
  } else {
    measure(subjects, time,
            [&](auto data, auto& scratch) { return cel::Program(source, environment).evaluate(data, scratch); });
  }
}
