#include "analysis/same_code.hpp"

#include <cmath>

namespace host {
namespace {

void mark_same_code(Change& change) {
  change.verdict = Verdict::unchanged;
  change.is_same_code = true;
  change.required_pairs = 0;
  change.message.clear();
}

/// Returns true if the code is at other addresses, and that could explain the change.
bool could_be_placement(const Change& change, const Fingerprint& base, const Fingerprint& current) {
  constexpr double max_placement_ratio = 2;  // The largest effect that was measured is 68%.
  const Dimension dimension = get_unit_quantity(change.unit).dimension;
  const bool is_speed =
      dimension == Dimension::duration || dimension == Dimension::rate || dimension == Dimension::size_rate;
  return current.has_same_code(base) && current.placement != base.placement && is_speed && change.threshold &&
         change.change && std::abs(std::log1p(*change.change)) < std::log(max_placement_ratio);
}

/// A screening is too short for a verdict on a noisy value, but it does show a size or a share of failures.
bool is_evident_in_screening(const Change& change) {
  const Dimension dimension = get_unit_quantity(change.unit).dimension;
  return !change.threshold || !change.change || dimension == Dimension::size || dimension == Dimension::fraction;
}

}  // namespace

void apply_fingerprints(Change& change, const Result& base, const Result& current, Method method) {
  if (!current.fingerprint.has_same_code(base.fingerprint) && !current.fingerprint.has_same_build(base.fingerprint))
    return;
  if (change.is_unmeasured || !change.base || !change.current || change.verdict == Verdict::incomparable) return;

  const bool has_changed = change.verdict == Verdict::regressed || change.verdict == Verdict::improved;
  if (base.is_screened || current.is_screened) {
    if (has_changed && is_evident_in_screening(change)) return;
    mark_same_code(change);
    change.interval.reset();
  } else if (method == Method::stored && !has_changed) {
    mark_same_code(change);
  } else if (change.verdict != Verdict::unchanged &&
             could_be_placement(change, base.fingerprint, current.fingerprint)) {
    mark_same_code(change);
    change.is_moved = true;
    change.message =
        "the code is the same and has only moved, which is no regression; link with bench_add_plugin or use "
        "`bench-host diff` to average over placements";
  }
}

}  // namespace host
