# Completes the build tree to the layout of an installation, and installs and packages that layout.
include(CMakePackageConfigHelpers)

# Installs a directory of the sources at `destination`, and symlinks that path in the build tree.
function(bench_install_directory source destination)
  cmake_path(GET destination PARENT_PATH parent)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${parent})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${source} ${PROJECT_BINARY_DIR}/${destination} SYMBOLIC)
  install(DIRECTORY ${source}/ DESTINATION ${destination})
endfunction()

# Installs the programs and plugins that a directory and those below it build.
function(bench_install_plugins directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type STREQUAL "EXECUTABLE")
      install(TARGETS ${target} DESTINATION bin)
    elseif(type STREQUAL "MODULE_LIBRARY")
      install(TARGETS ${target} DESTINATION ${BENCH_PRIVATE_DIR}/plugins)
      install(DIRECTORY $<TARGET_FILE_DIR:${target}>/${target}.files DESTINATION ${BENCH_PRIVATE_DIR}/plugins
              USE_SOURCE_PERMISSIONS OPTIONAL)
    endif()
  endforeach()
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    bench_install_plugins(${subdirectory})
  endforeach()
endfunction()

install(TARGETS bench-host DESTINATION bin)
install(TARGETS ${BENCH_HOST_COMPONENTS} DESTINATION ${BENCH_PRIVATE_DIR})
bench_install_directory(sdk/include/bench include/bench)
bench_install_directory(host/starter ${BENCH_PRIVATE_DIR}/starter)

# A bundled config reaches a plugin's examples as ../plugins/<name>/examples, here as in the sources.
if(NOT BENCH_PLUGINS STREQUAL "none")
  bench_install_plugins(${PROJECT_SOURCE_DIR}/plugins)
  bench_install_directory(configs ${BENCH_PRIVATE_DIR}/configs)
  file(GLOB examples CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} plugins/*/examples)
  foreach(directory IN LISTS examples)
    install(DIRECTORY ${directory}/ DESTINATION ${BENCH_PRIVATE_DIR}/${directory} USE_SOURCE_PERMISSIONS)
  endforeach()
endif()

set(package_dir lib/cmake/BenchHost)
foreach(module IN ITEMS BenchHostConfig BenchAddPlugin BenchLocalBinding)
  configure_file(sdk/cmake/${module}.cmake ${package_dir}/${module}.cmake COPYONLY)
endforeach()
write_basic_package_version_file(${package_dir}/BenchHostConfigVersion.cmake
                                 COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
configure_file(cmake/bench-host.pc.in lib/pkgconfig/bench-host.pc @ONLY)
configure_file(host/config/config.schema.json ${BENCH_PRIVATE_DIR}/config.schema.json COPYONLY)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake ${PROJECT_BINARY_DIR}/lib/pkgconfig DESTINATION lib)
install(FILES host/config/config.schema.json DESTINATION ${BENCH_PRIVATE_DIR})

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/man/man1 ${PROJECT_BINARY_DIR}/share/bash-completion/completions)
add_custom_command(OUTPUT share/man/man1/bench-host.1 share/bash-completion/completions/bench-host
  COMMAND bench-host generate man > share/man/man1/bench-host.1
  COMMAND bench-host generate bash > share/bash-completion/completions/bench-host
  DEPENDS bench-host)
add_custom_target(manual ALL DEPENDS share/man/man1/bench-host.1)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
install(DIRECTORY docs examples DESTINATION share/doc/bench-host USE_SOURCE_PERMISSIONS)
install(FILES LICENSE DESTINATION share/doc/bench-host RENAME copyright)

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME bench-host)
set(CPACK_PACKAGE_CONTACT "The bench-host authors")
set(CPACK_PACKAGE_FILE_NAME bench-host-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, git, valgrind")
include(CPack)
