# Later releases must take this config as it stands.
name: release
plugins:
  - {path: checksum.so, env: {MODE: plain}, files: [config.yaml]}
sampling: {warmup: 1ms, time: 60ms, min_rounds: 6}
thresholds: {time: 50%, p95: off, peak_memory: off}
build: {targets: [checksum], cmake_args: [-DCHECKSUM=ON], source_directory: .}
scenarios:
  - match: checksum.adler32
    sweep: {bytes: [1000, 4KiB]}
    budgets: {allocations: {max: 0}}
