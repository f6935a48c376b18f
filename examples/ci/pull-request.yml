# Gates a pull request: builds its base too, and measures the two side by side on one runner. It needs no history.
# Copy it to .github/workflows/, and put in your own build command and config.
name: benchmark gate
on: pull_request
permissions:
  contents: read
concurrency:
  group: benchmark-${{ github.ref }}
  cancel-in-progress: true
jobs:
  gate:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          path: new
          fetch-depth: 2
      - name: Build the merge commit and its first parent
        run: |
          git -C new worktree add --detach ../base HEAD^1
          base/tools/build
          new/tools/build
      - name: Compare them
        working-directory: new
        run: >
          build/bin/bench-host run configs/nightly.yaml --against ../base/build/lib/bench-host
          --max-time 10m --output results/junit.xml --output results/run.json
      - name: Write the report
        if: ${{ !cancelled() }}
        working-directory: new
        run: build/bin/bench-host report --output results/report.html
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: benchmark
          path: |
            new/results/report.html
            new/results/junit.xml
            new/results/run.json
