// Compiled once for each PART, and with the edits that only move code: UNUSED_BYTES, IS_REORDERED and MESSAGE.

#include "routines.hpp"

#include <algorithm>
#include <bench/keep.hpp>

#define TO_TEXT(number) #number
#define FILL_CODE(bytes) asm volatile(".fill " TO_TEXT(bytes) ", 1, 0")
#define DEFINE_ROUTINE(name)         \
  long name(std::string_view text) { \
    return inlined::name(text);      \
  }

namespace calibration {
namespace inlined {

[[gnu::noinline]] static bool is_vowel(char letter) {
  return letter == 'a' || letter == 'e' || letter == 'o';
}

[[gnu::always_inline]] inline long count_words(std::string_view text) {
  long count = 0;
  for (std::size_t index = 1; index < text.size(); ++index) {
    if (text[index - 1] == ' ' && text[index] != ' ') bench::keep(++count);
  }
  return count;
}

[[gnu::always_inline]] inline long count_digit_runs(std::string_view text) {
  long count = 0;
  for (std::size_t index = 0; index < text.size(); ++index) {
    if (text[index] > '9' || text[index] < '0') continue;
    while (index < text.size() && text[index] >= '0' && text[index] <= '9') ++index;
    ++count;
  }
  return count;
}

[[gnu::always_inline]] inline long count_peaks(std::string_view text) {
  long count = 0;
  for (std::size_t index = 1; index + 1 < text.size(); ++index) {
    if (text[index] > text[index - 1] && text[index] > text[index + 1]) bench::keep(++count);
  }
  return count;
}

[[gnu::always_inline]] inline long count_vowels(std::string_view text) {
  return std::count_if(text.begin(), text.end(), [](char letter) { return is_vowel(letter); });
}

[[gnu::always_inline]] inline long sum_numbers(std::string_view text) {
  long sum = 0;
  long number = 0;
  for (const char letter : text) {
    if (letter >= '0' && letter <= '9') {
      number = number * 10 + (letter - '0');
    } else if (number != 0) {
      bench::keep(sum += number);
      number = 0;
    }
  }
  return sum;
}

[[gnu::always_inline]] inline long find_longest_word(std::string_view text) {
  long longest = 0;
  long length = 0;
  for (const char letter : text) {
    length = letter == ' ' ? 0 : length + 1;
    if (length > longest) bench::keep(longest = length);
  }
  return longest;
}

}  // namespace inlined

#if PART == 1
extern const char message[];
const char message[] = MESSAGE;
#if UNUSED_BYTES > 0
[[gnu::used]] static void do_nothing() {
  FILL_CODE(UNUSED_BYTES - 1);
}
#endif
#endif

// clang-format off
#if PART == 1 && IS_REORDERED
DEFINE_ROUTINE(count_peaks) DEFINE_ROUTINE(count_words) DEFINE_ROUTINE(count_digit_runs)
#elif PART == 1
DEFINE_ROUTINE(count_words) DEFINE_ROUTINE(count_digit_runs) DEFINE_ROUTINE(count_peaks)
#elif IS_REORDERED
DEFINE_ROUTINE(find_longest_word) DEFINE_ROUTINE(sum_numbers) DEFINE_ROUTINE(count_vowels)
#else
DEFINE_ROUTINE(count_vowels) DEFINE_ROUTINE(sum_numbers) DEFINE_ROUTINE(find_longest_word)
#endif
// clang-format on

}  // namespace calibration
