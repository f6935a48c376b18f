#include "protocol/channel.hpp"

#include <random>

#include "support/catch.hpp"

namespace host::protocol {
namespace {

Message make_sample_report() {
  Report report{.status = CompletionStatus::skipped, .reason = "why"};
  report.observation.operations = std::uint64_t{1} << 60;
  report.observation.latency.add(1234);
  report.observation.readings = {{"size", -0.5}};
  report.metadata.checks = {{"found", false, std::string("a\0b", 3)}};
  return report;
}

}  // namespace

TEST_CASE("messages are reassembled from any split of the stream") {
  const std::string stream = encode(make_sample_report()) + encode(Slice{.home_cpu = -1});
  std::string received;
  std::vector<Message> messages;
  for (const char byte : stream) {
    received += byte;
    if (auto message = extract_message(received)) messages.push_back(*message);
  }
  REQUIRE(messages.size() == 2);
  CHECK(encode(messages[0]) == encode(make_sample_report()));
  CHECK(std::get<Report>(messages[0]).metadata.checks.at(0).detail.size() == 3);
  CHECK(std::get<Slice>(messages[1]).home_cpu == -1);
}

TEST_CASE("a message with an out-of-range field is rejected") {
  std::string bytes = encode(make_sample_report());
  bytes.at(5) = static_cast<char>(CompletionStatus::bad_param) + 1;
  CHECK_THROWS_WITH(extract_message(bytes), ContainsSubstring("out of range"));
  bytes = encode(ProbeResult{true});
  bytes.back() = 2;
  CHECK_THROWS_WITH(extract_message(bytes), ContainsSubstring("out of range"));
}

TEST_CASE("a message with an inconsistent histogram is rejected") {
  Report report;
  report.observation.latency.add(1234);
  std::get<1>(host::Histogram::fields(report.observation.latency)) = 2;
  std::string bytes = encode(report);
  CHECK_THROWS_WITH(extract_message(bytes), ContainsSubstring("histogram"));
}

TEST_CASE("a corrupt message is rejected or decoded, and never crashes") {
  std::mt19937 random(3);
  int rejected_count = 0;
  for (int attempt = 0; attempt < 3000; ++attempt) {
    std::string bytes = encode(make_sample_report());
    bytes[random() % bytes.size()] = static_cast<char>(random());
    try {
      (void)extract_message(bytes);
    } catch (const std::range_error&) {
      ++rejected_count;
    }
  }
  CHECK(rejected_count > 300);
}

}  // namespace host::protocol
