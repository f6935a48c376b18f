# Latency and quality of the search store, in one gate. docs/retrieval.md describes the scenarios.
# Against a baseline, a scenario fails when its p95 is 15% worse, or when recall, mrr or ndcg falls at all.
name: retrieval
plugins: [retrieval]
x-gate: &gate
  thresholds: {p95: 15%, time: 15%}  # the mean still gates a scenario that has too few samples for a p95
scenarios:
  - {<<: *gate, match: "search.*"}
  - {<<: *gate, match: "cli.*"}
  - {<<: *gate, match: "api.*"}
  - {<<: *gate, match: retrieval.filtered_documents, budgets: {recall: {min: 0.95}}}
  - {<<: *gate, match: graph.high_degree_traversal}
  - {<<: *gate, match: ingestion.batch_25}
  - match: search.semantic_sparse
    budgets: {recall: {min: 0.95}}
  - match: search.dataset  # skipped unless BEIR_DATASET names a directory, by its absolute path
    params: {dataset: "${BEIR_DATASET:-}"}
  - match: search.query  # a query of your own is a named copy of this scenario
    name: search.similar_documents
    params:
      query: needle42
      like: entity-42
      type: document
      limit: 5
      expected_ids: [entity-42]
      must_return_ids: [entity-42]
