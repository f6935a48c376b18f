# Settings for everything that this repository builds. None of them reaches users of the SDK.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A target's sources compile as one unit, so that library headers are parsed and instantiated once. Names in anonymous
# namespaces must therefore differ within a target. `tools/lint FILE...` checks that a file also compiles alone.
option(CMAKE_UNITY_BUILD "Compile each target as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

# The build tree has the layout of an installation, so the host locates its components identically in both.
set(BENCH_PRIVATE_DIR lib/bench-host)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  add_compile_options(-Wno-restrict)  # GCC bug 105329: a false report inside std::string.
elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Reports any call that takes a temporary and returns a reference, even one into another argument.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()
if(BENCH_WERROR)
  add_compile_options(-Werror)
endif()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)

# Defines the target Imported::<name> from the paths of a library and of one of its headers.
function(bench_import_library name header)
  string(TOUPPER ${name} prefix)
  find_library(${prefix}_LIBRARY ${name} REQUIRED)
  find_path(${prefix}_INCLUDE_DIR ${header} REQUIRED)
  add_library(Imported::${name} UNKNOWN IMPORTED)
  set_target_properties(Imported::${name} PROPERTIES
    IMPORTED_LOCATION ${${prefix}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${${prefix}_INCLUDE_DIR})
endfunction()

# Compiles `target` at -O1 in a release build, which takes a quarter less time.
function(bench_reduce_optimization target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  set_property(TARGET ${target} PROPERTY BENCH_HAS_REDUCED_OPTIMIZATION ON)
endfunction()

# Gives `target` a precompiled copy of the common standard headers, shared among the targets with the same settings.
# GCC rejects a header that was precompiled without debug information or, since version 13, at -O2 for use at -O1.
function(bench_reuse_standard_headers target)
  get_target_property(has_line_tables ${target} BENCH_HAS_LINE_TABLES)
  get_target_property(has_reduced_optimization ${target} BENCH_HAS_REDUCED_OPTIMIZATION)
  set(library standard_headers)
  if(has_line_tables AND has_reduced_optimization)
    return()  # Too few such targets to repay another copy.
  elseif(has_line_tables)
    set(library standard_headers_with_lines)
  elseif(has_reduced_optimization)
    set(library standard_headers_reduced)
  endif()
  if(NOT TARGET ${library})
    set(headers algorithm array chrono cmath deque filesystem fstream functional map memory mutex optional random set span
                sstream string thread unordered_map variant vector)
    list(TRANSFORM headers REPLACE ".+" "<\\0>")
    file(GENERATE OUTPUT ${library}.cpp CONTENT "")
    add_library(${library} STATIC ${CMAKE_CURRENT_BINARY_DIR}/${library}.cpp)
    target_precompile_headers(${library} PRIVATE ${headers})
    if(has_line_tables)
      bench_enable_line_tables(${library})
    elseif(has_reduced_optimization)
      bench_reduce_optimization(${library})
    endif()
  endif()
  target_precompile_headers(${target} REUSE_FROM ${library})
endfunction()

# Gives the C++ libraries of `directory` and of those below it the precompiled standard headers.
# Programs are left out, because they are compiled with -fPIE.
function(bench_share_precompiled_headers directory)
  get_directory_property(targets DIRECTORY ${directory} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    get_target_property(sources ${target} SOURCES)
    if(type MATCHES "^(STATIC|OBJECT|MODULE)_LIBRARY$" AND sources MATCHES "\\.cpp" AND NOT sources MATCHES "\\.c(;|$)")
      bench_reuse_standard_headers(${target})
    endif()
  endforeach()
  get_directory_property(subdirectories DIRECTORY ${directory} SUBDIRECTORIES)
  foreach(subdirectory IN LISTS subdirectories)
    bench_share_precompiled_headers(${subdirectory})
  endforeach()
endfunction()

# Adds each subdirectory that has a CMakeLists.txt and is in `selection` ("all", or a list of names).
function(bench_add_subdirectories selection)
  file(GLOB lists CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH directory)
    if(selection STREQUAL "all" OR directory IN_LIST selection)
      add_subdirectory(${directory})
    endif()
  endforeach()
endfunction()
