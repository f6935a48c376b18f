#pragma once
// Barriers against the optimiser.

#include <cstdint>
#include <type_traits>

#if defined(__x86_64__)
#define BENCH_DETAIL_FLOAT_REGISTER "x"
#elif defined(__aarch64__)
#define BENCH_DETAIL_FLOAT_REGISTER "w"
#else
#define BENCH_DETAIL_FLOAT_REGISTER "m"
#endif

namespace bench_detail {

/// Compares floating-point values by their bits, so that NaN equals itself.
template <class T>
[[gnu::always_inline]] inline bool is_identical(T left, T right) {
  if constexpr (std::is_floating_point<T>::value) {
    using Bits = typename std::conditional<sizeof(T) == sizeof(std::uint32_t), std::uint32_t, std::uint64_t>::type;
    Bits left_bits = 0;
    Bits right_bits = 0;
    __builtin_memcpy(&left_bits, &left, sizeof left);
    __builtin_memcpy(&right_bits, &right, sizeof right);
    return left_bits == right_bits;
  } else {
    return left == right;
  }
}

/// Passes a scalar through a register, and never stores to memory that may be read-only or shared between threads.
template <class T>
[[gnu::always_inline]] inline void keep_mutable_scalar(T& value) {
  const T before = value;
  T after = before;
  if constexpr (std::is_floating_point<T>::value) {
    asm volatile("" : "+" BENCH_DETAIL_FLOAT_REGISTER(after) : : "memory");
  } else {
    asm volatile("" : "+r"(after) : : "memory");
  }
  // The compiler can prove that the clobber left `value` alone only for a local variable, where assigning is free.
  // Elsewhere the assignment is behind a condition that is false at run time, which the compiler cannot know.
  bool is_unchanged = is_identical(value, before);
  if (__builtin_constant_p(is_unchanged) || __builtin_expect(!is_identical(after, before), 0)) value = after;
}

/// Makes the compiler compute `value` and assume that it is read and, unless it is const, changed. Copies nothing.
template <class T>
[[gnu::always_inline]] inline void keep(T&& value) {
  using Type = typename std::remove_reference<T>::type;
  using Plain = typename std::remove_const<Type>::type;
  constexpr bool is_word =
      !std::is_volatile<Plain>::value &&
      (std::is_pointer<Plain>::value || std::is_integral<Plain>::value || std::is_enum<Plain>::value);
  constexpr bool is_float = std::is_same<Plain, float>::value || std::is_same<Plain, double>::value;
  if constexpr ((is_word || is_float) && !std::is_const<Type>::value) {
    keep_mutable_scalar(value);
  } else if constexpr (is_float) {
    asm volatile("" : : BENCH_DETAIL_FLOAT_REGISTER(value) : "memory");
  } else if constexpr (is_word) {
    asm volatile("" : : "r"(value) : "memory");
  } else {
    asm volatile("" : : "r"(__builtin_addressof(value)) : "memory");
  }
}

/// Makes the compiler finish its writes to any memory that `keep` has seen.
[[gnu::always_inline]] inline void clobber() {
  asm volatile("" : : : "memory");
}

}  // namespace bench_detail
