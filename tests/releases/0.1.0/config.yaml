# Later releases must take this config as it stands.
name: release
plugins:
  - {path: checksum.so, env: {MODE: plain}, preload: [], files: [config.yaml]}
include: ["checksum.*"]
exclude: []
sampling: {warmup: 1ms, time: 60ms, timeout: 60s, min_rounds: 6, interleave: true, counters: true}
thresholds: {time: 50%, p95: off}
x-budgets: &budgets
  budgets: {p95: {max: 1s}, bytes_per_s: {min: 1kB/s, worst: true}, allocations: {max: 0}}
scenarios:
  - match: checksum.adler32
    <<: *budgets
    sweep: {bytes: [1_000, "${RELEASE_BYTES:-4KiB}"]}
    require: {params: {bytes: {min: 1000}}}
  - match: checksum.adler32
    name: checksum.counted
    params: {bytes: 1e2}
    sampling: {iterations: 600}
    gate: false
accept:
  - {match: checksum.crc, verdict: removed, metric: time, base: first, reason: replaced by adler32}
