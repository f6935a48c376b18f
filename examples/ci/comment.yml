# Gates a pull request with the bench-host action, and keeps the report in a comment. Copy it to .github/workflows/, and
# replace OWNER and REF with the repository and the revision of bench-host.
name: bench
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  bench:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: OWNER/bench-host@REF
        with:
          comment: true
          arguments: |
            --max-time=10m
