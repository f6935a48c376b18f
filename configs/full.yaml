# What needs more than the build: PostgreSQL (TEST_POSTGRES_URL), a container image (TEST_DOCKER_IMAGE),
# sqlite-vec (tools/install-sqlite-vec) and Chromium. The policies are those of the embedded defaults.
name: full
extends: [runtime.yaml, retrieval.yaml, browser.yaml]
scenarios:
  - match: "runtime.*"
    params: {store: postgres, host: container}
  - match: runtime.steady
    require: {params: {store: postgres}}
  - match: runtime.failover
    require: {params: {store: postgres, host: container}}
  - match: search.semantic_sparse
    sweep: &modes {vector_mode: [flat, sqlite-vec, hnsw]}
  - {match: search.common_term, sweep: *modes}
  - {match: retrieval.filtered_documents, sweep: *modes}
  - {match: ingestion.batch_25, sweep: *modes}
