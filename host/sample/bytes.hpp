#pragma once
// Binary serialization of plain data: integers as LEB128, doubles in native byte order, sequences with a length prefix.
// A struct lists its members in `fields()`, and an enumeration names its last value in `get_last_value()`. If a struct
// has `check()`, it is called after deserialization.

#include <concepts>
#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

namespace host {

template <class T>
concept HasFields = requires(T& value) { T::fields(value); };

template <class T>
concept IntegerOrEnum = std::integral<T> || std::is_enum_v<T>;

inline constexpr unsigned leb128_payload_bits = 7;
inline constexpr unsigned leb128_continuation_bit = 1U << leb128_payload_bits;

class ByteWriter {
 public:
  template <IntegerOrEnum T>
  void put(T value) {
    auto bits = static_cast<std::uint64_t>(value);
    for (; bits >= leb128_continuation_bit; bits >>= leb128_payload_bits)
      bytes_.push_back(static_cast<char>(bits | leb128_continuation_bit));
    bytes_.push_back(static_cast<char>(bits));
  }
  void put(double value) { bytes_.append(reinterpret_cast<const char*>(&value), sizeof value); }
  void put(const std::string& text) {
    put(text.size());
    bytes_ += text;
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <HasFields T>
  void put(const T& value) {
    std::apply([this](const auto&... field) { (this->put(field), ...); }, T::fields(value));
  }

  [[nodiscard]] std::string& bytes() { return bytes_; }

 private:
  std::string bytes_;
};

/// Throws std::range_error on malformed input.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : remaining_(bytes) {}

  template <IntegerOrEnum T>
  void get(T& value) {
    std::uint64_t decoded = 0;
    for (unsigned shift = 0;; shift += leb128_payload_bits) {
      const auto byte = static_cast<unsigned char>(consume_bytes(1).front());
      if (shift == 63 && byte > 1) throw std::range_error("an integer exceeds 64 bits");
      decoded |= std::uint64_t{byte & (leb128_continuation_bit - 1)} << shift;
      if (byte < leb128_continuation_bit) break;
    }
    value = static_cast<T>(decoded);
    bool is_in_range = static_cast<std::uint64_t>(value) == decoded;
    if constexpr (std::is_enum_v<T>) is_in_range = is_in_range && value <= get_last_value(value);
    if (!is_in_range) throw std::range_error("a number is out of range");
  }
  void get(double& value) { std::memcpy(&value, consume_bytes(sizeof value).data(), sizeof value); }
  void get(std::string& text) { text = consume_bytes(read<std::size_t>()); }
  template <class T>
  void get(std::vector<T>& items) {
    if (++depth_ > max_depth) throw std::range_error("the data is nested too deeply");
    items.clear();
    for (auto remaining_count = read<std::size_t>(); remaining_count != 0; --remaining_count) get(items.emplace_back());
    --depth_;
  }
  template <HasFields T>
  void get(T& value) {
    std::apply([this](auto&... field) { (this->get(field), ...); }, T::fields(value));
    if constexpr (requires { value.check(); }) value.check();
  }

  template <class T>
  T read() {
    T value{};
    get(value);
    return value;
  }

  [[nodiscard]] std::string_view rest() const { return remaining_; }

 private:
  static constexpr int max_depth = 256;

  std::string_view consume_bytes(std::size_t count) {
    if (count > remaining_.size()) throw std::range_error("the data is truncated");
    const std::string_view consumed = remaining_.substr(0, count);
    remaining_.remove_prefix(count);
    return consumed;
  }

  std::string_view remaining_;
  int depth_ = 0;
};

}  // namespace host
