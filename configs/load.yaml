# Drives the onboarding service as integrations do. docs/workflows.md describes the flows and the metrics.
name: load
plugins:
  - {path: http, files: [onboarding-service]}
x-steps:
  - &subject {name: create_subject, url: /subjects, json: {name: "Shop {{unique}}", country: GB}, status: 201, capture: {subject: id}}
  - &start {name: start_run, url: /workflow-runs, status: 201, capture: {run: id}, span: completion}
  - &poll {url: "/workflow-runs/{{run}}", every: 20ms, expect: {status: [running, waiting_collection, completed]}}
  - &approval {<<: *poll, until: {status: completed, outcome: approve}, span: completion}
x-flows:
  - &hello
    name: hello
    weight: 70
    steps:
      - *subject
      - {<<: *start, json: {workflow: hello-world, subjectId: "{{subject}}"}}
      - *approval
  - &kyb
    name: kyb
    weight: 30
    steps:
      - *subject
      - {<<: *start, json: {workflow: kyb-onboarding, subjectId: "{{subject}}"}}
      - {<<: *poll, until: {status: waiting_collection}, capture: {token: submissionToken}}
      - name: submit
        url: "/workflow-runs/{{run}}/submission"
        headers: {Authorization: "Bearer {{token}}"}
        json: {country: GB, ownerShare: 60}
        status: 202
      - *approval
scenarios:
  - {match: http, name: onboarding.hello.10, params: {flows: [*hello]}}
  - {match: http, name: onboarding.hello.50, params: {flows: [*hello]}}
  - {match: http, name: onboarding.kyb.10, params: {flows: [*kyb]}}
  - {match: http, name: onboarding.kyb.50, params: {flows: [*kyb]}}
  - {match: http, name: onboarding.mixed.10, params: {flows: [*hello, *kyb]}}
  - {match: http, name: onboarding.mixed.50, params: {flows: [*hello, *kyb]}}
  - {match: "*.10", load: {users: 10}}
  - {match: "*.50", load: {users: 50}}
  - match: "onboarding.*"
    load: {duration: "${DURATION:-12s}"}
    params:
      service: {run: "onboarding-service serve --db {{scratch}}/runs.db --port {{port}} --rate-limit 0", ready: /metrics}
      url: "http://127.0.0.1:{{port}}"
      within: 30s
      gauges: {names: [workflow_runs_active, worker_task_slots_used], every: 50ms}
    budgets:
      error_rate: {max: 1%}
      request.p95: {max: 300ms}
      completion.p95: {max: 10s}
      ok: {min: 99%}
