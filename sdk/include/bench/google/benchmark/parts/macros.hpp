#pragma once
// The registration macros. Their spelling of names is the original's, down to the spaces.

#include "../../../detail/entry.hpp"
#include "family.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types and names
#define BENCHMARK_UNUSED __attribute__((unused))
#define BENCHMARK_ALWAYS_INLINE __attribute__((always_inline))
#define BENCHMARK_NOEXCEPT noexcept
#define BENCHMARK_OVERRIDE override
#define BENCHMARK_RESTRICT __restrict
#define BENCHMARK_BUILTIN_EXPECT(value, expected) __builtin_expect(value, expected)
#define BENCHMARK_HAS_CXX11
#define BENCHMARK_EXPORT
#define BENCHMARK_UNREACHABLE() __builtin_unreachable()
#if defined(__clang__)
#define BENCHMARK_DONT_OPTIMIZE __attribute__((optnone))
#else
#define BENCHMARK_DONT_OPTIMIZE __attribute__((optimize(0)))
#endif
#define BENCHMARK_PRIVATE_CONCAT(a, b, c) BENCH_DETAIL_JOIN(BENCH_DETAIL_JOIN(a, b), c)

#define BENCHMARK_PRIVATE_NAME(...) BENCH_DETAIL_UNIQUE
#define BENCHMARK_PRIVATE_DECLARE(...) static ::benchmark::internal::Benchmark* BENCH_DETAIL_UNIQUE BENCHMARK_UNUSED

#define BENCH_DETAIL_FUNCTION(name, ...)                                           \
  BENCHMARK_PRIVATE_DECLARE(_) = ::benchmark::internal::RegisterBenchmarkInternal( \
      new ::benchmark::internal::FunctionBenchmark(name, __VA_ARGS__))
#define BENCH_DETAIL_CALL(name, ...) BENCH_DETAIL_FUNCTION(name, [](::benchmark::State& st) { __VA_ARGS__; })

#define BENCHMARK(...) BENCH_DETAIL_FUNCTION(#__VA_ARGS__, __VA_ARGS__)
#define BENCHMARK_NAMED(function, name) BENCH_DETAIL_FUNCTION(#function "/" #name, function)
#define BENCHMARK_WITH_ARG(function, a) BENCHMARK(function)->Arg(a)
#define BENCHMARK_WITH_ARG2(function, a, b) BENCHMARK(function)->Args({(a), (b)})
#define BENCHMARK_WITH_UNIT(function, unit) BENCHMARK(function)->Unit(unit)
#define BENCHMARK_RANGE(function, low, high) BENCHMARK(function)->Range(low, high)
#define BENCHMARK_RANGE2(function, low1, high1, low2, high2) BENCHMARK(function)->RangePair(low1, high1, low2, high2)

#define BENCHMARK_TEMPLATE(function, ...) BENCH_DETAIL_FUNCTION(#function "<" #__VA_ARGS__ ">", function<__VA_ARGS__>)
#define BENCHMARK_TEMPLATE1(function, a) BENCH_DETAIL_FUNCTION(#function "<" #a ">", function<a>)
#define BENCHMARK_TEMPLATE2(function, a, b) BENCH_DETAIL_FUNCTION(#function "<" #a "," #b ">", function<a, b>)

#define BENCHMARK_CAPTURE(function, name, ...) BENCH_DETAIL_CALL(#function "/" #name, function(st, __VA_ARGS__))
#define BENCHMARK_TEMPLATE1_CAPTURE(function, a, name, ...) BENCHMARK_CAPTURE(function<a>, name, __VA_ARGS__)
#define BENCHMARK_TEMPLATE2_CAPTURE(function, a, b, name, ...) \
  BENCH_DETAIL_CALL(#function "<" #a "," #b ">/" #name, function<a, b>(st, __VA_ARGS__))

#define BENCH_DETAIL_CASE(Base, Method) Base##_##Method##_Benchmark
#define BENCH_DETAIL_DECLARE_CASE(Case, name, ...)    \
  class Case : public __VA_ARGS__ {                   \
   public:                                            \
    Case() {                                          \
      this->SetName(name);                            \
    }                                                 \
                                                      \
   protected:                                         \
    void BenchmarkCase(::benchmark::State&) override; \
  }
#define BENCH_DETAIL_REGISTER_CASE(Case) \
  BENCHMARK_PRIVATE_DECLARE(_) = ::benchmark::internal::RegisterBenchmarkInternal(new Case())
#define BENCH_DETAIL_DEFINE_CASE(Case, name, ...)     \
  BENCH_DETAIL_DECLARE_CASE(Case, name, __VA_ARGS__); \
  void Case::BenchmarkCase
#define BENCH_DETAIL_WHOLE_CASE(Case, name, ...)      \
  BENCH_DETAIL_DECLARE_CASE(Case, name, __VA_ARGS__); \
  BENCH_DETAIL_REGISTER_CASE(Case);                   \
  void Case::BenchmarkCase

#define BENCH_DETAIL_PLAIN_F(MAKE, Base, Method) MAKE(BENCH_DETAIL_CASE(Base, Method), #Base "/" #Method, Base)
#define BENCH_DETAIL_TEMPLATE_F(MAKE, Base, Method, ...) \
  MAKE(BENCH_DETAIL_CASE(Base, Method), #Base "<" #__VA_ARGS__ ">/" #Method, Base<__VA_ARGS__>)
#define BENCH_DETAIL_TEMPLATE2_F(MAKE, Base, Method, a, b) \
  MAKE(BENCH_DETAIL_CASE(Base, Method), #Base "<" #a "," #b ">/" #Method, Base<a, b>)
#define BENCH_DETAIL_REGISTER_F(Base, Method) BENCH_DETAIL_REGISTER_CASE(BENCH_DETAIL_CASE(Base, Method))

#define BENCHMARK_F(...) BENCH_DETAIL_PLAIN_F(BENCH_DETAIL_WHOLE_CASE, __VA_ARGS__)
#define BENCHMARK_DEFINE_F(...) BENCH_DETAIL_PLAIN_F(BENCH_DETAIL_DEFINE_CASE, __VA_ARGS__)
#define BENCHMARK_REGISTER_F(...) BENCH_DETAIL_REGISTER_F(__VA_ARGS__)
#define BENCHMARK_TEMPLATE_F(...) BENCH_DETAIL_TEMPLATE_F(BENCH_DETAIL_WHOLE_CASE, __VA_ARGS__)
#define BENCHMARK_TEMPLATE_DEFINE_F(...) BENCH_DETAIL_TEMPLATE_F(BENCH_DETAIL_DEFINE_CASE, __VA_ARGS__)
#define BENCHMARK_TEMPLATE1_F BENCHMARK_TEMPLATE_F
#define BENCHMARK_TEMPLATE1_DEFINE_F BENCHMARK_TEMPLATE_DEFINE_F
#define BENCHMARK_TEMPLATE2_F(...) BENCH_DETAIL_TEMPLATE2_F(BENCH_DETAIL_WHOLE_CASE, __VA_ARGS__)
#define BENCHMARK_TEMPLATE2_DEFINE_F(...) BENCH_DETAIL_TEMPLATE2_F(BENCH_DETAIL_DEFINE_CASE, __VA_ARGS__)

#define BENCHMARK_TEMPLATE_METHOD_F(Fixture, Method)               \
  template <class... Types>                                        \
  class Fixture##_##Method##_Template : public Fixture<Types...> { \
   protected:                                                      \
    using Base = Fixture<Types...>;                                \
    void BenchmarkCase(::benchmark::State&) override;              \
  };                                                               \
  template <class... Types>                                        \
  void Fixture##_##Method##_Template<Types...>::BenchmarkCase
#define BENCHMARK_TEMPLATE_INSTANTIATE_F(Fixture, Method, ...)                                           \
  BENCHMARK_PRIVATE_DECLARE(_) =                                                                         \
      ::benchmark::internal::RegisterBenchmarkInternal(new Fixture##_##Method##_Template<__VA_ARGS__>()) \
          ->Name(#Fixture "<" #__VA_ARGS__ ">/" #Method)

#define BENCHMARK_MAIN()                                                \
  int main(int argc, char** argv) {                                     \
    ::benchmark::Initialize(&argc, argv);                               \
    if (::benchmark::ReportUnrecognizedArguments(argc, argv)) return 1; \
    ::benchmark::RunSpecifiedBenchmarks();                              \
    return 0;                                                           \
  }                                                                     \
  int main(int, char**)
// NOLINTEND(bugprone-macro-parentheses)
