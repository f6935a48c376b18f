#pragma once
// A complete DFA for a simple regular expression. RE2 builds its DFA lazily, and locks it for each search, which on
// short text costs more than the search does.

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace cel {

class RegexAutomaton {
 public:
  /// `pattern` must be valid in RE2's syntax. Returns null unless it is small and has only ASCII literals, `.`,
  /// classes,
  /// `\d`, `\s`, `\w`, groups, alternation, repetition, `^` and `$`.
  [[nodiscard]] static std::unique_ptr<RegexAutomaton> build(std::string_view pattern);

  /// Returns whether any part of the text matches; std::nullopt if the text is empty, long or not ASCII.
  [[nodiscard]] std::optional<bool> search(std::string_view text) const {
    constexpr std::size_t max_text_bytes = 256;  // In longer text, RE2 gains by skipping and by stopping early.
    if (text.empty() || text.size() > max_text_bytes) return std::nullopt;
    std::uint64_t state = 0;
    unsigned all_bits = 0;
    if (transitions_.empty()) {
#pragma GCC unroll 4
      for (const char c : text) {
        all_bits |= static_cast<unsigned char>(c);
        state = packed_rows_[static_cast<unsigned char>(c)] >> (state & packed_mask);
      }
      state = (state & packed_mask) / packed_bits;
    } else {
      for (const char c : text) {
        all_bits |= static_cast<unsigned char>(c);
        state = transitions_[c & (ascii_size - 1)][state];
      }
    }
    if (all_bits >= ascii_size) return std::nullopt;
    return (accepting_states_ >> state & 1) != 0;
  }

 private:
  static constexpr unsigned ascii_size = 128;
  static constexpr std::size_t max_state_count = 64;
  static constexpr unsigned packed_bits = 6;
  static constexpr std::uint64_t packed_mask = 63;

  /// With up to 10 states, a byte's row holds each state's successor, as a shift count. A step is then one shift, and
  /// no load depends on the state.
  std::array<std::uint64_t, 256> packed_rows_{};
  /// Otherwise the successors, by byte and state. The first state is the start.
  std::vector<std::array<std::uint8_t, max_state_count>> transitions_;
  std::uint64_t accepting_states_ = 0;  ///< At the end of the text.
};

}  // namespace cel
