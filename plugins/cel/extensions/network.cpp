// The network extension: IP addresses and CIDR ranges. Zones and IPv4-mapped IPv6 addresses are invalid.

#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "cel/extensions/extensions.hpp"
#include "cel/language/overloads.hpp"

namespace cel {
namespace network {
namespace {

using namespace kinds;
using namespace std::string_view_literals;

constexpr std::size_t ipv4_size = 4;
constexpr std::size_t ipv6_size = 16;

/// Writes the address to `bytes` and returns its size; 0 if `text` is invalid.
std::size_t parse_address(std::string_view text, char* bytes) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size() || text.find('\0') != std::string_view::npos) return 0;
  text.copy(terminated.data(), text.size());
  if (inet_pton(AF_INET, terminated.data(), bytes) == 1) return ipv4_size;
  constexpr std::string_view mapped_prefix = "\0\0\0\0\0\0\0\0\0\0\xff\xff"sv;
  const bool is_ipv6 = inet_pton(AF_INET6, terminated.data(), bytes) == 1;
  return is_ipv6 && !std::string_view(bytes, ipv6_size).starts_with(mapped_prefix) ? ipv6_size : 0;
}

Value convert_to_ip(Value text, Value /*none*/, Frame& frame) {
  if (text.is(Kind::ip)) return text;
  char* bytes = frame.scratch.allocate<char>(ipv6_size);
  const std::size_t size = parse_address(text.text(), bytes);
  return size != 0 ? Value::ip({bytes, size}) : frame.error("cannot convert " + describe(text) + " to an IP address");
}

Value convert_to_cidr(Value value, Value /*none*/, Frame& frame) {
  if (value.is(Kind::cidr)) return value;
  const std::string_view text = value.text();
  const std::size_t slash = text.find('/');
  char* bytes = frame.scratch.allocate<char>(ipv6_size + 1);
  if (const std::size_t size = slash != std::string_view::npos ? parse_address(text.substr(0, slash), bytes) : 0) {
    const std::string_view digits = text.substr(slash + 1);
    std::size_t length = SIZE_MAX;
    const bool is_number = std::from_chars(digits.begin(), digits.end(), length).ptr == digits.end();
    bytes[size] = static_cast<char>(length);
    if (is_number && length <= 8 * size && (digits.size() == 1 || digits[0] != '0'))
      return Value::cidr({bytes, size + 1});
  }
  return frame.error("cannot convert " + describe(value) + " to a CIDR range");
}

template <Function::Body convert>
Value is_convertible(Value text, Value none, Frame& frame) {
  return Value::boolean(!convert(text, none, frame).is(Kind::error));
}

Value is_canonical(Value text, Value none, Frame& frame) {
  const Value address = convert_to_ip(text, none, frame);
  return address.is(Kind::error) ? address : Value::boolean(format_address(address) == text.text());
}

std::string_view get_address_bytes(Value range) {
  return range.text().substr(0, range.size() - 1);
}

std::size_t get_prefix_length(Value range) {
  return static_cast<unsigned char>(range.text().back());
}

/// Returns the byte `index` of `address`, with the bits after `prefix_length` cleared.
char mask_byte(std::string_view address, std::size_t index, std::size_t prefix_length) {
  const std::size_t bit_count = std::min<std::size_t>(prefix_length - std::min(prefix_length, 8 * index), 8);
  return static_cast<char>(address[index] & (0xff00 >> bit_count));
}

/// `range` has the bytes of a `Kind::cidr`.
bool is_in_range(std::string_view address, std::string_view range) {
  if (address.size() + 1 != range.size()) return false;
  const std::size_t length = static_cast<unsigned char>(range.back());
  for (std::size_t i = 0; 8 * i < length; ++i) {
    if (mask_byte(address, i, length) != mask_byte(range, i, length)) return false;
  }
  return true;
}

/// A class of addresses: its IPv4 range and its IPv6 range, each as an address and a prefix length.
struct AddressClass {
  std::string_view ipv4_range;
  std::string_view ipv6_range;

  [[nodiscard]] bool contains(Value address) const {
    return is_in_range(address.text(), address.size() == ipv4_size ? ipv4_range : ipv6_range);
  }
};

constexpr AddressClass unspecified{"\0\0\0\0\x20"sv, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x80"sv};
constexpr AddressClass loopback{"\x7f\0\0\0\x08"sv, "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x01\x80"sv};
constexpr AddressClass link_local{"\xa9\xfe\0\0\x10"sv, "\xfe\x80\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x0a"sv};
constexpr AddressClass multicast{"\xe0\0\0\0\x04"sv, "\xff\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\x08"sv};

template <const AddressClass& address_class>
Value is_in_class(Value address, Value /*none*/, Frame& /*frame*/) {
  return Value::boolean(address_class.contains(address));
}

Value is_link_local_multicast(Value address, Value /*none*/, Frame& /*frame*/) {
  const std::string_view bytes = address.text();
  constexpr int link_local_scope = 2;
  if (bytes.size() == ipv4_size) return Value::boolean(bytes.starts_with("\xe0\0\0"sv));
  return Value::boolean(multicast.contains(address) && (bytes[1] & 0xf) == link_local_scope);
}

Value is_global_unicast(Value address, Value /*none*/, Frame& /*frame*/) {
  constexpr std::string_view broadcast = "\xff\xff\xff\xff";
  return Value::boolean(address.text() != broadcast && !unspecified.contains(address) && !loopback.contains(address) &&
                        !link_local.contains(address) && !multicast.contains(address));
}

Value get_family(Value address, Value /*none*/, Frame& /*frame*/) {
  return Value::integer(address.size() == ipv4_size ? 4 : 6);
}

Value contains_ip(Value range, Value other, Frame& frame) {
  const Value address = convert_to_ip(other, {}, frame);
  return address.is(Kind::error) ? address : Value::boolean(is_in_range(address.text(), range.text()));
}

Value contains_cidr(Value range, Value other, Frame& frame) {
  const Value inner = convert_to_cidr(other, {}, frame);
  if (inner.is(Kind::error)) return inner;
  return Value::boolean(get_prefix_length(inner) >= get_prefix_length(range) &&
                        is_in_range(get_address_bytes(inner), range.text()));
}

Value get_range_address(Value range, Value /*none*/, Frame& /*frame*/) {
  return Value::ip(get_address_bytes(range));
}

Value get_range_length(Value range, Value /*none*/, Frame& /*frame*/) {
  return Value::integer(static_cast<std::int64_t>(get_prefix_length(range)));
}

Value mask_range(Value range, Value /*none*/, Frame& frame) {
  char* bytes = frame.scratch.allocate<char>(range.size());
  for (std::size_t i = 0; i + 1 < range.size(); ++i) bytes[i] = mask_byte(range.text(), i, get_prefix_length(range));
  bytes[range.size() - 1] = range.text().back();
  return Value::cidr({bytes, range.size()});
}

Value is_masked(Value range, Value none, Frame& frame) {
  return Value::boolean(mask_range(range, none, frame).text() == range.text());
}

constexpr Overload ip_conversions[] = {{Kind::ip, S}};
constexpr Overload cidr_conversions[] = {{Kind::cidr, S}};
constexpr Overload text_tests[] = {{B, S}};
constexpr Overload ip_tests[] = {{B, Kind::ip}};
constexpr Overload families[] = {{I, Kind::ip}};
constexpr Overload ip_memberships[] = {{B, Kind::cidr, Kind::ip}, {B, Kind::cidr, S}};
constexpr Overload cidr_memberships[] = {{B, Kind::cidr, Kind::cidr}, {B, Kind::cidr, S}};
constexpr Overload range_addresses[] = {{Kind::ip, Kind::cidr}};
constexpr Overload range_lengths[] = {{I, Kind::cidr}};
constexpr Overload maskings[] = {{Kind::cidr, Kind::cidr}};
constexpr Overload cidr_tests[] = {{B, Kind::cidr}};

constexpr Function functions[] = {
    {"ip", Style::global, ip_conversions, convert_to_ip, Trait::parses_text},
    {"cidr", Style::global, cidr_conversions, convert_to_cidr, Trait::parses_text},
    {"isIP", Style::global, text_tests, is_convertible<convert_to_ip>},
    {"isCIDR", Style::global, text_tests, is_convertible<convert_to_cidr>},
    {"ip.isCanonical", Style::global, text_tests, is_canonical},
    {"family", Style::method, families, get_family},
    {"isUnspecified", Style::method, ip_tests, is_in_class<unspecified>},
    {"isLoopback", Style::method, ip_tests, is_in_class<loopback>},
    {"isLinkLocalUnicast", Style::method, ip_tests, is_in_class<link_local>},
    {"isLinkLocalMulticast", Style::method, ip_tests, is_link_local_multicast},
    {"isGlobalUnicast", Style::method, ip_tests, is_global_unicast},
    {"containsIP", Style::method, ip_memberships, contains_ip},
    {"containsCIDR", Style::method, cidr_memberships, contains_cidr},
    {"ip", Style::method, range_addresses, get_range_address},
    {"prefixLength", Style::method, range_lengths, get_range_length},
    {"masked", Style::method, maskings, mask_range},
    {"isMask", Style::method, cidr_tests, is_masked},
};

}  // namespace
}  // namespace network

std::span<const Function> get_network_functions() {
  return network::functions;
}

}  // namespace cel
