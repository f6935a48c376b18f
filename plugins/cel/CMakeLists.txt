# Needs the directories rules and velocity.
pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)
pkg_check_modules(cel_yaml REQUIRED IMPORTED_TARGET yaml-cpp)
bench_import_library(cctz cctz/time_zone.h)

# The language, and the rule type `cel`.
add_library(cel_rules STATIC cel_rule.cpp
  language/checker.cpp language/compiler.cpp language/comprehensions.cpp language/conversions.cpp
  language/evaluator.cpp language/functions.cpp language/lexer.cpp language/operators.cpp
  language/parser.cpp language/program.cpp language/regex.cpp language/regex_automaton.cpp language/time.cpp
  extensions/encoders.cpp extensions/format.cpp extensions/lists.cpp extensions/math.cpp extensions/network.cpp
  extensions/optionals.cpp extensions/sets.cpp extensions/strings.cpp)
target_link_libraries(cel_rules PUBLIC rule_engine PRIVATE PkgConfig::RE2 Imported::cctz)

# RE2's flags include -pthread, which the shared precompiled headers lack.
set_property(TARGET cel_rules PROPERTY DISABLE_PRECOMPILE_HEADERS ON)

add_library(cel_workload STATIC workload/expressions.cpp workload/sets.cpp)
target_link_libraries(cel_workload PUBLIC cel_rules velocity_workload)

bench_add_plugin(cel SOURCES scenarios.cpp custom_scenarios.cpp inputs/typed_paths.cpp inputs/variables.cpp inputs/yaml.cpp
  LIBRARIES cel_workload PkgConfig::cel_yaml)
