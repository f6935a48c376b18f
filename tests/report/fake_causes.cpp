#include "report/fake_causes.hpp"

namespace test {

host::Cause make_fake_cause() {
  const std::string long_name =
      "std::_Hashtable<std::basic_string<char, std::char_traits<char>, std::allocator<char> >, std::pair<int, "
      "std::vector<int, std::allocator<int> > > >::find(std::basic_string<char, std::char_traits<char> > const&) const";
  return {.functions = {{"json::skip_space", "src/lex.cpp:41", 210, 385, true},
                        {long_name, "hashtable.h:9", 100, 140, false},
                        {markup_function_name, "", 0, 20},
                        {"fourth_function", "", 5, 10}},
          .resources = {{host::ResourceCost::Kind::allocation, 10, 40}},
          .stacks = {{{"parse", "json::read_value", "json::skip_space"}, 210, 385},
                     {{"parse", "json::read_value", long_name}, 100, 140},
                     {{"parse", "json::read_value"}, 600, 600},
                     {{"parse", markup_function_name}, 0, 20},
                     {{"parse", "removed_function"}, 90, 0}},
          .assembly = {"json::skip_space", {" mov rax, rdi", "-cmp byte [rax], 0x20", "+call <isspace>", " ret"}}};
}

host::Result add_cause(host::Result result, const host::Cause& cause) {
  result.cause = std::make_shared<host::Cause>(cause);
  return result;
}

}  // namespace test
