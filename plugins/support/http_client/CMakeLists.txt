# A library for plugins. Each calls add_subdirectory(../support/http_client http_client).
if(TARGET http_client)
  return()
endif()

add_subdirectory(../launch launch)
find_package(Boost CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(uriparser REQUIRED IMPORTED_TARGET GLOBAL liburiparser)

add_library(http_client STATIC
  client.cpp connection.cpp cookie_jar.cpp request.cpp response_parser.cpp service.cpp transport.cpp url.cpp)
target_link_libraries(http_client PUBLIC plugin_launch PRIVATE Boost::headers OpenSSL::SSL PkgConfig::uriparser ZLIB::ZLIB)
