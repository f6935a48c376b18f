#pragma once
// A harness defines `fuzz`, and catches only the errors that its parser promises. Any other ends the program.

#include <cstdint>
#include <cstdlib>
#include <string_view>

void fuzz(std::string_view input);

/// The sanitizer's stack trace says which property failed.
inline void require(bool holds) {
  if (!holds) std::abort();
}

// NOLINTNEXTLINE(misc-definitions-in-headers): each harness is a program of one source file.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  fuzz({reinterpret_cast<const char*>(bytes), size});
  return 0;
}
