# Keeps a history, and measures each night's build beside the archived one of the night before. The runner's CPU may
# differ every night: the gate and `history --relative` do not depend on it.
# Copy it to .github/workflows/, put in your own build command and config, and run it once by hand with `start`.
name: nightly benchmarks
on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:
    inputs:
      start:
        description: Start a history; refused if the cache has one that was not restored
        type: boolean
      recover:
        description: After an eviction, the id of a workflow run whose history to import
        type: string
permissions:
  actions: read
  contents: read
concurrency: benchmark-history
jobs:
  measure:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      BENCH_HOST_DB: results/history.sqlite
    steps:
      - uses: actions/checkout@v7
      - uses: actions/cache/restore@v6
        with:
          path: results/history.sqlite
          key: benchmark-history-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: benchmark-history-
      - run: tools/build
      # The cache action reports a failed restore as a miss. A new history would then hide the older, longer one.
      - name: Require the history
        id: history
        env:
          GH_TOKEN: ${{ github.token }}
          START: ${{ inputs.start }}
          RECOVER: ${{ inputs.recover }}
        run: |
          if [[ ! -f $BENCH_HOST_DB ]]; then
            cache_count=$(gh cache list --key benchmark-history- --json key --jq length)
            if [[ $cache_count != 0 ]]; then
              echo "::error::The cache has a history, but it was not restored. Run the workflow again."
              exit 1
            elif [[ $START != true && -z $RECOVER ]]; then
              echo "::error::The cache has no history. Run the workflow by hand, with start or recover."
              exit 1
            fi
          fi
          if [[ -n $RECOVER ]]; then
            gh run download --name benchmark-history --dir "$RUNNER_TEMP/recovered" -- "$RECOVER"
            build/bin/bench-host import "$RUNNER_TEMP/recovered/history.sqlite"
          fi
          if [[ -f $BENCH_HOST_DB ]]; then
            build/bin/bench-host runs --limit 1
            echo "exists=true" >>"$GITHUB_OUTPUT"
          fi
      - name: Measure
        id: measure
        env:
          HAS_HISTORY: ${{ steps.history.outputs.exists }}
        run: |
          against=()
          if [[ $HAS_HISTORY == true ]]; then against=(--against latest --measure-all); fi
          status=0
          build/bin/bench-host run configs/nightly.yaml "${against[@]}" --max-time 20m || status=$?
          # A night that fails the gate belongs in the history too. Status 2 records no run, and above 3 is a signal.
          if ((status != 2 && status <= 3)); then echo "recorded=true" >>"$GITHUB_OUTPUT"; fi
          exit "$status"
      - name: Report the trends
        id: report
        if: ${{ !cancelled() && steps.measure.outputs.recorded }}
        run: |
          build/bin/bench-host prune --older-than 365d --keep 30
          build/bin/bench-host history --relative --format markdown >>"$GITHUB_STEP_SUMMARY"
          build/bin/bench-host report --output results/report.html
      - uses: actions/cache/save@v6
        if: ${{ !cancelled() && steps.report.outcome == 'success' }}
        with:
          path: results/history.sqlite
          key: benchmark-history-${{ github.run_id }}-${{ github.run_attempt }}
      # A cache may be evicted. `recover` imports this copy.
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() && steps.measure.outputs.recorded }}
        with:
          name: benchmark-history
          retention-days: 30
          path: |
            results/history.sqlite
            results/report.html
