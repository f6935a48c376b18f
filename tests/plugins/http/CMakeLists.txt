pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
find_package(OpenSSL REQUIRED)

bench_add_test(http SOURCES http_test.cpp protocol_test.cpp service_test.cpp
  LIBRARIES test_session http_flows PkgConfig::httplib OpenSSL::SSL DEPENDS bench-host http)
if(TARGET onboarding-service AND TARGET search-store)
  target_sources(test_http PRIVATE examples_test.cpp)
  add_dependencies(test_http onboarding-service search-store)
endif()
