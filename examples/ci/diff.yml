# Gates a pull request of a CMake project on its benchmarks. Copy it to .github/workflows/, and set the repository
# variable BENCH_HOST_URL.
name: bench
on: pull_request
permissions:
  contents: read
jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
      - name: Install bench-host
        env:
          BENCH_HOST_URL: ${{ vars.BENCH_HOST_URL }}
        run: |
          git clone --depth 1 "${BENCH_HOST_URL:?set this repository variable to the git URL of bench-host}" "$RUNNER_TEMP/bench-host"
          cd "$RUNNER_TEMP/bench-host"
          tools/install-packages host/packages.txt
          cmake -B build -G Ninja -DBENCH_PLUGINS=none
          cmake --build build
          cmake --install build --prefix "$RUNNER_TEMP/tools"
          echo "$RUNNER_TEMP/tools/bin" >> "$GITHUB_PATH"
      - name: Measure the merge commit beside its first parent
        run: bench-host diff HEAD^1
