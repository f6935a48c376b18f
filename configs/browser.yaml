# The search store's viewer in headless Chromium, which must be on PATH or named by CHROMIUM.
name: browser
plugins:
  - {path: browser, files: [search-store]}
x-viewer: &viewer
  url: "http://127.0.0.1:{{port}}"
  service:
    prepare: "search-store build --db {{data}}/corpus.db"
    run: "search-store serve --db {{data}}/corpus.db --port {{port}}"
x-first-page: &first_page
  - {open: /}
  - {wait_for: "body[data-state=ready] #results li", count: 25}
scenarios:
  - match: browser
    name: viewer.initial_render
    params: {<<: *viewer, steps: *first_page}
  - match: browser
    name: viewer.search
    params:
      <<: *viewer
      setup: *first_page
      steps:
        - {type: needle42, into: "#search-box"}
        - {press: Enter, span: search_to_result}
        - {wait_for: "#results[data-query=needle42] li[data-id=entity-42]", span: search_to_result}
  - match: browser
    name: viewer.list_interaction
    params:
      <<: *viewer
      setup: *first_page
      steps:
        - {click: "#next-page", span: next_page}
        - {wait_for: "#results[data-offset='25'] li", count: 25, span: next_page}
        - {click: "#results li:first-child button", span: open_entity}
        - {wait_for: "#detail[data-id]", text: edges, span: open_entity}
  - match: browser
    name: viewer.navigation
    params:
      <<: *viewer
      setup:
        - {open: "/?query=needle42&id=entity-42"}
        - {wait_for: "#detail[data-id=entity-42] #neighbours li"}
      steps:
        - {click: "#neighbours li:first-child button", span: follow_neighbour}
        - {wait_for: "#detail[data-id]:not([data-id=entity-42])", text: edge, span: follow_neighbour}
        - {go: back, span: go_back}
        - {wait_for: "#detail[data-id=entity-42]", span: go_back}
  - {match: "viewer.*", thresholds: {time: 15%}}
