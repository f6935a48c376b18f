# Gates a pull request on several runners: each measures one shard of the suite, and one job joins them.
# Copy it to .github/workflows/, and put in your own build command and config.
name: sharded benchmark gate
on: pull_request
permissions:
  contents: read
env:
  BENCH_BATCH: ${{ github.run_id }}
jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
      - name: Build the merge commit and its first parent, once for all shards
        run: |
          git worktree add --detach base HEAD^1
          base/tools/build
          tools/build
          tar -cf builds.tar build/bin build/lib/bench-host base/build/lib/bench-host
      - uses: actions/upload-artifact@v7
        with:
          name: builds
          path: builds.tar
  measure:
    needs: build
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    env:
      SHARD: ${{ matrix.shard }}
      SHARDS: ${{ strategy.job-total }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: builds
      - name: Measure one shard
        run: |
          tar -xf builds.tar
          tools/install-packages host/packages.txt plugins/*/packages.txt
          # The verdict is the joining job's.
          build/bin/bench-host run configs/nightly.yaml --shard "$SHARD/$SHARDS" \
            --against base/build/lib/bench-host --max-time 10m || true
          build/bin/bench-host export --output "shard-$SHARD.json"
      - uses: actions/upload-artifact@v7
        with:
          name: shard-${{ matrix.shard }}
          path: shard-*.json
          overwrite: true
  gate:
    needs: measure
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - name: Join the shards; a missing one fails
        run: |
          tar -xf builds.tar
          tools/install-packages host/packages.txt
          build/bin/bench-host import shard-*.json
