#pragma once
// Converts parts of a run to and from the trees that the history stores in JSON columns. Each `serialize_*` omits empty
// members, and the matching `read_*` throws std::range_error if a required member is missing.

#include "model/run.hpp"

namespace host {

/// Throws std::range_error unless `value` is a number from 0 to 2^62.
[[nodiscard]] std::uint64_t read_unsigned(const Value& value);
/// Returns `fallback` if `value` is null or absent.
[[nodiscard]] std::uint64_t read_unsigned_or(const Value& value, std::uint64_t fallback);

[[nodiscard]] Value serialize_notes(const std::vector<Note>& notes);
[[nodiscard]] Value serialize_checks(const std::vector<Check>& checks);

/// Serializes a result's metadata, warnings, counters and inputs.
[[nodiscard]] Value serialize_details(const Result& result);
void read_details(const Value& tree, Result& result);

/// Serializes a round's readings, outcomes, spans, timeline and receipt.
[[nodiscard]] Value serialize_reported(const Round& round);
void read_reported(const Value& tree, Round& round);

[[nodiscard]] Value serialize_selection(const Selection& selection);
[[nodiscard]] Selection read_selection(const Value& tree);

[[nodiscard]] Value serialize_variant_source(const VariantSource& source);
[[nodiscard]] VariantSource read_variant_source(const Value& tree);

[[nodiscard]] Value serialize_numbers(const std::vector<double>& numbers);
[[nodiscard]] std::vector<double> read_numbers(const Value& tree);

/// Returns a histogram's stored bytes, in hex.
[[nodiscard]] Value serialize_histogram(const Histogram& histogram);
[[nodiscard]] Histogram read_histogram(const Value& tree);

}  // namespace host
