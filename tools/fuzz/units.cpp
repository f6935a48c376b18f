// Any bytes, as a number with a unit: what is read is finite, and reads the same again once it is printed.

#include "model/units.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness.hpp"

using namespace host;

void fuzz(std::string_view input) {
  const auto quantity = parse_quantity(input);
  if (const auto whole = parse_integer(input)) {
    require(parse_integer(std::to_string(*whole)) == whole);
    require(!quantity || (quantity->dimension == Dimension::none && quantity->value == static_cast<double>(*whole)));
  }
  require(get_unit_quantity(get_base_unit(input)).value == 1);
  if (!quantity) return;
  require(std::isfinite(quantity->value));
  require(parse_quantity(fmt::format("{}", quantity->value)).value_or(Quantity{NAN}).value == quantity->value);
  if (std::abs(quantity->value) > 1e300) return;  // Three digits may round it past the largest double.
  for (const char* unit : {"ns", "B", "B/s"}) {
    const auto shown = parse_quantity(format_value(quantity->value, unit));
    require(shown && std::abs(shown->value - quantity->value) <= 0.006 * std::abs(quantity->value));
  }
}
