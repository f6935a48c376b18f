# The plugins of nightly.yaml, sampled just enough to show that each scenario works.
name: smoke
plugins: [rules, velocity, cel, runtime, retrieval, replay]
exclude: [search.dataset]
sampling: {warmup: 2ms, time: 10ms, min_rounds: 3}
scenarios:
  - match: "rule:*"
    budgets: {p95: {max: 50ms}}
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
  - {match: "runtime.*", sampling: {trials: 1}}
  - {match: "search.*", <<: &small {params: {entities: 500}, sampling: {min_rounds: 1}}}
  - {match: "cli.*", <<: *small}
  - {match: "api.*", <<: *small}
  - {match: retrieval.filtered_documents, <<: *small}
  - {match: graph.high_degree_traversal, <<: *small}
  - {match: ingestion.batch_25, <<: *small}
