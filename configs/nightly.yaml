# Every bundled plugin that needs no server and no network.
name: nightly
extends: retrieval.yaml
plugins: [rules, velocity, cel, runtime, replay]
scenarios:
  - match: "rule:*"
    budgets: {p95: {max: 50ms}}
  - match: rule:velocity_count_24h
    sweep: {store: [indexed, scan, sqlite], events: [10000, 1000000]}
  - match: set:kyb-onboarding
    budgets: {p95: {max: 250ms}}
  - match: cel:expression
    params:
      expr: data.amount < 50000 || data.card.country == data.shipTo
      data: ../plugins/cel/examples/payments.jsonl
  - match: set:custom
    params:
      rules: ../plugins/cel/examples/payments.rules.json
      subjects: ../plugins/cel/examples/payments.jsonl
  - match: replay:long
    sweep: {events: [500, 5000, 50000]}
  # runtime.yaml has the full policy, whose requirements would fail any run that --filter narrows.
  - {match: "runtime.*", sampling: {trials: 1}}
  - {match: runtime.steady, sampling: {trials: 6}, budgets: {event_loss_rate: {max: 0}}}
  - {match: runtime.failover, sampling: {trials: 6}}
