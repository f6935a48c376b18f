# Kills the onboarding service in mid-load, and then asks it for every run that it had acknowledged.
name: failover
plugins:
  - {path: http, files: [onboarding-service]}
scenarios:
  - match: http
    name: onboarding.kill
    load: {rate: 100/s, duration: 2s}
    budgets: {downtime: {max: 1s}}
    params:
      service: {run: "onboarding-service serve --db {{scratch}}/runs.db --port {{port}} --rate-limit 0", ready: /metrics}
      url: "http://127.0.0.1:{{port}}"
      steps:
        - {url: /subjects, json: {name: "Shop {{unique}}", country: GB}, status: 201, capture: {subject: id}}
        - {url: /workflow-runs, json: {workflow: hello-world, subjectId: "{{subject}}"}, status: 201, capture: {run: id}}
      fault: {at: 500ms, signal: KILL}
      audit:
        - {url: "/workflow-runs/{{run}}", until: {status: completed}, every: 20ms}
