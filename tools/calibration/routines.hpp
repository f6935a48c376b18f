#pragma once
// Small, branchy routines over text, whose speed depends on where their code lies.

#include <string_view>

namespace calibration {

long count_words(std::string_view text);
long count_digit_runs(std::string_view text);
long count_peaks(std::string_view text);
long count_vowels(std::string_view text);
long sum_numbers(std::string_view text);
long find_longest_word(std::string_view text);

}  // namespace calibration
