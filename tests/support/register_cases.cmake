# Included by ctest. Registers each test case of the Catch2 program `executable` as the test "<suite>: <case>".
# Catch2's own catch_discover_tests passes a name that starts with a hyphen as an option.
function(bench_add_case name specification)
  add_test("${suite}: ${name}" "${executable}" "${specification}")
  set_tests_properties("${suite}: ${name}" PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77 RESOURCE_LOCK "${resource}")
endfunction()

execute_process(COMMAND "${executable}" --list-for-ctest OUTPUT_VARIABLE cases RESULT_VARIABLE status)
if(status EQUAL 0 AND cases)
  cmake_language(EVAL CODE "${cases}")
else()
  add_test("${suite}: test_${suite} is built and lists its test cases" false)
endif()
