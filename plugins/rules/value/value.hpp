#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace rules {

class KeyIndex;

enum class Kind : std::uint8_t {
  null,
  boolean,
  integer,
  unsigned_integer,
  real,
  string,
  bytes,
  list,
  map,
  timestamp,
  duration,
  type,
  optional,
  ip,
  cidr,
  error,
};

/// Two words that travel in registers. A value owns nothing: strings, lists and maps lie in an Arena, and never change.
/// Each accessor requires its kind.
class Value {
 public:
  constexpr Value() = default;

  static constexpr Value boolean(bool truth) { return {Kind::boolean, 0, truth ? 1U : 0U}; }
  static constexpr Value integer(std::int64_t number) { return {Kind::integer, 0, static_cast<std::uint64_t>(number)}; }
  static constexpr Value unsigned_integer(std::uint64_t number) { return {Kind::unsigned_integer, 0, number}; }
  static constexpr Value real(double number) { return {Kind::real, 0, std::bit_cast<std::uint64_t>(number)}; }
  static Value string(std::string_view utf8) { return {Kind::string, utf8.size(), address(utf8.data())}; }
  static Value bytes(std::string_view octets) { return {Kind::bytes, octets.size(), address(octets.data())}; }
  static Value list(std::span<const Value> items) { return {Kind::list, items.size(), address(items.data())}; }
  /// `nanos` is in [0, 1e9), also before 1970.
  static constexpr Value timestamp(std::int64_t seconds, std::uint32_t nanos) {
    return {Kind::timestamp, nanos, static_cast<std::uint64_t>(seconds)};
  }
  static constexpr Value duration(std::int64_t ns) { return {Kind::duration, 0, static_cast<std::uint64_t>(ns)}; }
  static constexpr Value type(Kind kind) { return {Kind::type, 0, static_cast<std::uint64_t>(kind)}; }
  /// `content` is null for `optional.none()`. It is the one item of `items()`.
  static Value optional(const Value* content) {
    return {Kind::optional, content != nullptr ? 1U : 0U, address(content)};
  }
  /// 4 or 16 bytes, in network order.
  static Value ip(std::string_view octets) { return {Kind::ip, octets.size(), address(octets.data())}; }
  /// The bytes of an address, and then one that holds the prefix length.
  static Value cidr(std::string_view octets) { return {Kind::cidr, octets.size(), address(octets.data())}; }
  /// `offset` is the place in an expression's source, where there is one.
  static Value error(const char* message, std::uint32_t offset = 0) { return {Kind::error, offset, address(message)}; }

  [[nodiscard]] constexpr Kind kind() const { return static_cast<Kind>(head_ & 0xff); }
  [[nodiscard]] constexpr bool is(Kind expected) const { return kind() == expected; }
  [[nodiscard]] constexpr bool is_number() const { return kind() >= Kind::integer && kind() <= Kind::real; }

  [[nodiscard]] constexpr bool as_bool() const { return bits_ != 0; }
  /// Also a timestamp's seconds and a duration's nanoseconds.
  [[nodiscard]] constexpr std::int64_t as_int() const { return static_cast<std::int64_t>(bits_); }
  [[nodiscard]] constexpr std::uint64_t as_uint() const { return bits_; }
  [[nodiscard]] constexpr double as_real() const { return std::bit_cast<double>(bits_); }
  /// Any number, as the nearest double.
  [[nodiscard]] constexpr double number() const {
    if (is(Kind::integer)) return static_cast<double>(as_int());
    return is(Kind::real) ? as_real() : static_cast<double>(bits_);
  }
  [[nodiscard]] constexpr Kind as_type() const { return static_cast<Kind>(bits_); }
  [[nodiscard]] constexpr std::uint32_t nanos() const { return high(); }
  [[nodiscard]] constexpr std::uint32_t offset() const { return high(); }
  [[nodiscard]] const char* message() const { return target<char>(); }

  /// Bytes of a string; items of a list; entries of a map.
  [[nodiscard]] std::uint32_t size() const { return is(Kind::map) ? *keys_as<std::uint32_t>() : high(); }
  /// Of a string, bytes, an IP address or a CIDR range.
  [[nodiscard]] std::string_view text() const { return {target<char>(), high()}; }
  /// A list's items, or a map's values in the order of its keys.
  [[nodiscard]] std::span<const Value> items() const { return {target<Value>(), size()}; }
  [[nodiscard]] const KeyIndex& keys() const { return *keys_as<KeyIndex>(); }
  /// One of `items()`.
  [[nodiscard]] const Value& item(std::size_t position) const { return target<Value>()[position]; }

 private:
  friend class MapBuilder;

  constexpr Value(Kind kind, std::uint64_t size, std::uint64_t bits)
      : head_(static_cast<std::uint64_t>(kind) | size << 32), bits_(bits) {}
  static std::uint64_t address(const void* pointer) { return std::bit_cast<std::uint64_t>(pointer); }
  template <class T>
  [[nodiscard]] const T* target() const {
    return std::bit_cast<const T*>(bits_);
  }

  template <class T>
  [[nodiscard]] const T* keys_as() const {
    return std::bit_cast<const T*>(head_ >> 8);
  }
  [[nodiscard]] constexpr std::uint32_t high() const { return static_cast<std::uint32_t>(head_ >> 32); }

  /// The kind in the low byte. Above it a map has the address of its keys, so that finding a field reads no part of
  /// the document but that field; any other kind has a size in the high half.
  std::uint64_t head_ = 0;
  std::uint64_t bits_ = 0;
};

/// The name that CEL gives the kind.
[[nodiscard]] std::string_view name_of(Kind kind);

/// Returns an IP address or a CIDR range in its canonical form, as RFC 5952 defines it.
[[nodiscard]] std::string format_address(Value address);

/// The value as a message shows it: like JSON, and cut short after about 200 bytes.
[[nodiscard]] std::string describe(Value value);

}  // namespace rules
