# Where the host cannot make layouts, aligned code keeps an unrelated edit from moving a hot loop across a cache line.
# Give the library under test these flags too.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(BENCH_ALIGNMENT_FLAGS "" CACHE INTERNAL "")
else()
  set(BENCH_ALIGNMENT_FLAGS -falign-functions=64 -falign-loops=64 CACHE INTERNAL "")
endif()

option(BENCH_LINE_TABLES "Compile plugins and their libraries with -g1, so that profiles name lines" ON)

include("${CMAKE_CURRENT_LIST_DIR}/BenchLocalBinding.cmake")

# Defines BenchHost::sdk and BenchHost::google_benchmark for the headers in this directory.
function(bench_define_sdk include_dir)
  if(TARGET BenchHost::sdk)
    return()
  endif()
  set_property(GLOBAL PROPERTY BENCH_ALLOCATOR_LIST "${include_dir}/bench/allocator.list")
  set_property(GLOBAL PROPERTY BENCH_LAYOUT_SCRIPT "${include_dir}/bench/layout.ld")
  add_library(bench_sdk INTERFACE)
  add_library(BenchHost::sdk ALIAS bench_sdk)
  target_include_directories(bench_sdk INTERFACE ${include_dir})
  if(CMAKE_CXX_COMPILER_LOADED)
    target_compile_features(bench_sdk INTERFACE cxx_std_17)
  endif()

  add_library(bench_google_benchmark INTERFACE)
  add_library(BenchHost::google_benchmark ALIAS bench_google_benchmark)
  target_include_directories(bench_google_benchmark INTERFACE ${include_dir}/bench/google)
  target_link_libraries(bench_google_benchmark INTERFACE bench_sdk)
endfunction()

# bench_add_plugin(<name> [GOOGLE_BENCHMARK] SOURCES <file>... [LIBRARIES <target>...] [FILES <file, directory or target>...])
#
# Builds <name>.so. FILES are copied to <name>.files/ beside it, where `state.file()` finds them and from where the
# history archives them with the plugin. With GOOGLE_BENCHMARK, <benchmark/benchmark.h> is the SDK's.
# The plugin and the libraries that this project builds for it are bound locally: see BenchLocalBinding.cmake.
function(bench_add_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "GOOGLE_BENCHMARK" "" "SOURCES;LIBRARIES;FILES")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "usage: bench_add_plugin(${name} [GOOGLE_BENCHMARK] SOURCES <file>... [LIBRARIES ...] [FILES ...])")
  endif()

  add_library(${name} MODULE ${arg_SOURCES})
  if(arg_GOOGLE_BENCHMARK)
    target_link_libraries(${name} PRIVATE BenchHost::google_benchmark)
  endif()
  target_link_libraries(${name} PRIVATE BenchHost::sdk ${arg_LIBRARIES})
  target_compile_options(${name} PRIVATE ${BENCH_ALIGNMENT_FLAGS})
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  # Deferred, because a library may be defined or linked after this call.
  cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL bench_bind_locally [[${name}]])")

  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  string(REGEX REPLACE "[\"\\;#]" "" flags "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}")
  string(STRIP "${flags}" flags)
  target_compile_definitions(${name} PRIVATE
    "BENCH_BUILD_FLAGS=\"${flags} $<JOIN:$<FILTER:$<TARGET_PROPERTY:COMPILE_OPTIONS>,EXCLUDE,^-W|\">, >\"")

  if(arg_FILES)
    set(directory $<TARGET_FILE_DIR:${name}>/${name}.files)
    set(commands COMMAND ${CMAKE_COMMAND} -E rm -rf ${directory} COMMAND ${CMAKE_COMMAND} -E make_directory ${directory})
    set(inputs "")
    foreach(item IN LISTS arg_FILES)
      cmake_path(ABSOLUTE_PATH item OUTPUT_VARIABLE path)
      if(TARGET ${item})
        add_dependencies(${name} ${item})
        set(path $<TARGET_FILE:${item}>)
      endif()
      if(IS_DIRECTORY ${path})
        cmake_path(GET path FILENAME leaf)
        file(GLOB_RECURSE contents CONFIGURE_DEPENDS ${path}/*)
        list(APPEND inputs ${contents})
        list(APPEND commands COMMAND ${CMAKE_COMMAND} -E copy_directory ${path} ${directory}/${leaf})
      else()
        list(APPEND inputs ${path})
        list(APPEND commands COMMAND ${CMAKE_COMMAND} -E copy ${path} ${directory})
      endif()
    endforeach()
    set_property(TARGET ${name} APPEND PROPERTY LINK_DEPENDS ${inputs})
    add_custom_command(TARGET ${name} POST_BUILD ${commands} VERBATIM)
  endif()
endfunction()
