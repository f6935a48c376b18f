# The workflow library as an HTTP service. configs/load.yaml drives it with the http plugin.
add_subdirectory(../../support/process process)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
find_package(OpenSSL REQUIRED)

add_executable(onboarding-service api.cpp main.cpp store.cpp worker.cpp)
target_link_libraries(onboarding-service PRIVATE
  workflow plugin_process lib_sqlite OpenSSL::Crypto PkgConfig::httplib Threads::Threads)
