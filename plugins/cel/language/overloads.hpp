#pragma once
// One-letter names of the kinds, for tables of overloads. An overload reads {result, first argument, second, ...}.

#include "cel/language/functions.hpp"

namespace cel::kinds {

inline constexpr Kind B = Kind::boolean, I = Kind::integer, U = Kind::unsigned_integer, R = Kind::real,
                      S = Kind::string, Y = Kind::bytes, L = Kind::list, M = Kind::map, T = Kind::timestamp,
                      D = Kind::duration, O = Kind::optional;

}  // namespace cel::kinds
