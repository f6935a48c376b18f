# The conda package, for rattler-build. cmake/conda/build-package sets the two environment variables.
package:
  name: bench-host
  version: ${{ env.get("BENCH_VERSION") }}

source:
  path: ../..

build:
  number: 0
  script:
    file: install.sh
    env:
      DEBIAN_MIRROR: ${{ env.get("DEBIAN_MIRROR") }}

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - curl
    - ninja
    - nodejs
    - pkg-config
  host:
    - cpp-httplib
    - elfutils
    - fmt
    - libboost-devel
    - libhwy
    - liblzma-devel # libdw.pc requires it
    - libpq
    - libsqlite
    - nlohmann_json
    - openssl
    - pugixml
    - re2
    - simdjson
    - sqlitecpp
    - uriparser
    - valgrind # for callgrind.h
    - xxhash
    - yaml-cpp
    - zlib
    - zstd

tests:
  - script:
      - bench-host list nightly
      - bench-host run nightly --filter 'rule:list*' --db history.sqlite

about:
  summary: Benchmarks as plugins, with verdicts that hold on a noisy machine
  license: MIT
  license_file:
    - LICENSE
    - dependencies/licenses/
