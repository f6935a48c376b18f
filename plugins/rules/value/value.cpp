#include "rules/value/value.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "rules/value/map.hpp"

namespace rules {
namespace {

constexpr std::size_t longest_description = 200;

void append_quoted(std::string& out, Value value) {
  out += value.is(Kind::bytes) ? "b\"" : "\"";
  for (const char letter : value.text()) {
    const auto byte = static_cast<unsigned char>(letter);
    const bool continues_letter = value.is(Kind::string) && (byte & 0xc0) == 0x80;
    if (out.size() > longest_description && !continues_letter) {
      out += "...";
      break;
    }
    if (letter == '"' || letter == '\\') out += '\\';
    if (byte < 0x20 || byte == 0x7f || (byte > 0x7f && value.is(Kind::bytes))) {
      out += fmt::format("\\x{:02x}", byte);
    } else {
      out += letter;
    }
  }
  out += '"';
}

void append(std::string& out, Value value);

void append_items(std::string& out, Value value) {
  const bool is_map = value.is(Kind::map);
  out += is_map ? '{' : '[';
  for (std::size_t i = 0; i < value.size(); ++i) {
    if (i != 0) out += ", ";
    if (out.size() > longest_description) {
      out += "...";
      break;
    }
    if (is_map) {
      append(out, value.keys().all()[i]);
      out += ": ";
    }
    append(out, value.items()[i]);
  }
  out += is_map ? '}' : ']';
}

void append(std::string& out, Value value) {
  switch (value.kind()) {
    case Kind::null: out += "null"; break;
    case Kind::boolean: out += value.as_bool() ? "true" : "false"; break;
    case Kind::integer: out += std::to_string(value.as_int()); break;
    case Kind::unsigned_integer: out += std::to_string(value.as_uint()) + "u"; break;
    case Kind::real: {
      const std::string digits = fmt::format("{}", value.as_real());
      out += digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
      break;
    }
    case Kind::string:
    case Kind::bytes: append_quoted(out, value); break;
    case Kind::list:
    case Kind::map: append_items(out, value); break;
    case Kind::timestamp: out += fmt::format("timestamp({}s + {}ns)", value.as_int(), value.nanos()); break;
    case Kind::duration: out += fmt::format("duration(\"{}ns\")", value.as_int()); break;
    case Kind::type: out += name_of(value.as_type()); break;
    case Kind::optional:
      out += value.size() != 0 ? "optional.of(" : "optional.none(";
      if (value.size() != 0) append(out, value.item(0));
      out += ')';
      break;
    case Kind::ip: out += fmt::format("ip(\"{}\")", format_address(value)); break;
    case Kind::cidr: out += fmt::format("cidr(\"{}\")", format_address(value)); break;
    case Kind::error: out += fmt::format("error({})", value.message()); break;
  }
}

}  // namespace

std::string_view name_of(Kind kind) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"null_type", "bool", "int", "uint", "double", "string", "bytes", "list", "map", "google.protobuf.Timestamp",
       "google.protobuf.Duration", "type", "optional_type", "net.IP", "net.CIDR", "error"});
  return names[static_cast<std::size_t>(kind)];
}

std::string format_address(Value address) {
  const std::span bytes(reinterpret_cast<const unsigned char*>(address.text().data()), address.size());
  if (address.is(Kind::cidr))
    return fmt::format("{}/{}", format_address(Value::ip(address.text().substr(0, bytes.size() - 1))), bytes.back());
  if (bytes.size() == 4) return fmt::format("{}.{}.{}.{}", bytes[0], bytes[1], bytes[2], bytes[3]);
  // inet_ntop would write some addresses with a dotted suffix. The first longest run of zero groups becomes "::".
  std::array<unsigned, 8> groups{};
  std::size_t gap_end = 0;
  std::size_t gap_length = 1;
  for (std::size_t i = 0, run_length = 0; i < groups.size(); ++i) {
    groups[i] = bytes[2 * i] << 8 | bytes[2 * i + 1];
    run_length = groups[i] == 0 ? run_length + 1 : 0;
    if (run_length <= gap_length) continue;
    gap_end = i + 1;
    gap_length = run_length;
  }
  if (gap_end == 0) return fmt::format("{:x}", fmt::join(groups, ":"));
  return fmt::format("{:x}::{:x}", fmt::join(std::span(groups).first(gap_end - gap_length), ":"),
                     fmt::join(std::span(groups).subspan(gap_end), ":"));
}

std::string describe(Value value) {
  std::string out;
  append(out, value);
  return out;
}

}  // namespace rules
