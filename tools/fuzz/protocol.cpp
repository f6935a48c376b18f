// Any bytes, as a message from a worker and as a stored histogram: they are refused, or survive a round trip, and a
// histogram that is accepted adds up.

#include <stdexcept>

#include "harness.hpp"
#include "protocol/channel.hpp"

using namespace host;

namespace {

void check_histogram(Histogram histogram) {
  if (histogram.count() == 0) return require(histogram.buckets().empty());
  require(Histogram::from_bytes(histogram.to_bytes()).count() == histogram.count());
  require(histogram.quantile_ns(0.01) <= histogram.quantile_ns(0.5));
  require(histogram.quantile_ns(0.5) <= histogram.max_ns());
  histogram.merge(Histogram(histogram));
}

void check_stream(std::string stream) try {
  while (const auto message = protocol::extract_message(stream)) {
    const std::string bytes = encode(*message);
    std::string rest = bytes;
    const auto again = protocol::extract_message(rest);
    require(again && rest.empty() && encode(*again) == bytes);
    if (const auto* report = std::get_if<protocol::Report>(&*message)) {
      require(report->status <= protocol::CompletionStatus::bad_param);
      for (const MetricInfo& metric : report->metadata.metrics)
        require(metric.better <= Better::higher && metric.kind <= MetricKind::outcome);
      check_histogram(report->observation.latency);
      for (const SpanSeries& span : report->observation.spans) check_histogram(span.durations);
    } else if (const auto* catalog = std::get_if<protocol::Catalog>(&*message)) {
      for (const protocol::ScenarioInfo& scenario : catalog->scenarios) require(scenario.shape <= Shape::load);
    }
  }
} catch (const std::range_error&) {
  return;
}

}  // namespace

void fuzz(std::string_view input) {
  check_stream(std::string(input));
  // With the right length before them, which mutations seldom keep.
  const auto length = static_cast<std::uint32_t>(input.size());
  check_stream(std::string(reinterpret_cast<const char*>(&length), sizeof length).append(input));
  try {
    check_histogram(Histogram::from_bytes(input));
  } catch (const std::range_error&) {
    return;
  }
}
