# The session runtime's regression policy, on SQLite and plain processes. docs/runtime.md defines the metrics.
# The bounds are broad enough for any CI runner, and hold for the worst trial.
name: runtime
plugins: [runtime]
scenarios:
  - match: "runtime.*"
    sampling: {trials: 1, warmup: 0, timeout: 120s}
  - match: runtime.steady
    sampling: {trials: 5}
    require: {params: {sessions: {min: 100}, events: {min: 1000}}}
    budgets:
      store_initialization: {max: 5s, worst: true}
      first_claim_latency: {max: 2s, worst: true}
      session_throughput: {min: 20/s, worst: true}
      session_completion: {max: 10s, worst: true}
      recovery_duration: {max: 1s, worst: true}
      event_loss_rate: {max: 0, worst: true}
  - match: runtime.failover
    sampling: {trials: 5}
    require: {params: {lease: {min: 1s}}}  # a shorter lease would hide a slower recovery
    budgets:
      process_termination: {max: 2s, worst: true}
      lease_expiry_wait: {max: 2.5s, worst: true}
      failure_detection: {max: 3.5s, worst: true}
      recovery_scan: {max: 1s, worst: true}
      reclaim_and_restore: {max: 10s, worst: true}
      checkpoint_restore: {max: 5s, worst: true}
      full_recovery_rto: {max: 15s, worst: true}
