# Gates a merge request of a CMake project on its benchmarks. Include it from .gitlab-ci.yml, and set the CI/CD variable
# BENCH_HOST_URL to the git URL of bench-host.
bench:
  image: debian:12
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    BENCH_HOST_DB: /tmp/history.sqlite
  before_script:
    - apt-get update -qq && apt-get install -y -qq git
    - git clone --depth 1 "${BENCH_HOST_URL:?set this variable to the git URL of bench-host}" /tmp/bench-host
    - /tmp/bench-host/tools/install-packages /tmp/bench-host/host/packages.txt
    - cmake -S /tmp/bench-host -B /tmp/bench-host/build -G Ninja -DBENCH_PLUGINS=none
    - cmake --build /tmp/bench-host/build
    - cmake --install /tmp/bench-host/build --prefix /usr/local
  script:
    - bench-host diff "$CI_MERGE_REQUEST_DIFF_BASE_SHA" --output bench.xml
  after_script:
    - bench-host report --output bench.html
  artifacts:
    when: always
    expose_as: benchmark report
    paths: [bench.html]
    reports:
      junit: bench.xml
