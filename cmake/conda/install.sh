#!/usr/bin/env bash
# The build script of recipe.yaml. rattler-build runs it in a copy of the sources.
set -euo pipefail

cmake/conda/build-missing-dependencies dependencies
export CMAKE_PREFIX_PATH=$PWD/dependencies:$CMAKE_PREFIX_PATH
# CMAKE_ARGS restricts CMake's searches to CMAKE_FIND_ROOT_PATH, which must therefore include the dependencies.
# shellcheck disable=SC2086 # CMAKE_ARGS, from the compiler's package, is a list of arguments.
cmake -B build -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX" \
  -DCMAKE_FIND_ROOT_PATH="$PWD/dependencies;$PREFIX;$CONDA_BUILD_SYSROOT"
cmake --build build --parallel "$CPU_COUNT"
cmake --install build
