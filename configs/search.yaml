# The search store's results and latency over HTTP. In the generated corpus, entity-N alone has the word needleN, from
# which the judgments follow.
name: search
plugins:
  - {path: http, files: [search-store]}
scenarios:
  - match: http
    name: search.words
    load: {rate: 200/s, duration: 3s}
    budgets: {recall: {min: 0.9}}
    params:
      service:
        prepare: "search-store build --db {{data}}/corpus.db --entities 1000"
        run: "search-store serve --db {{data}}/corpus.db --port {{port}}"
      url: "http://127.0.0.1:{{port}}"
      cases: search/queries.jsonl
      steps: [{url: "/api/search?query={{case.text}}&limit=10"}]
      relevance: {ids: "items[*].id", judgments: search/qrels.tsv, k: 10}
