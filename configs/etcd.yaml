# A server from Debian (etcd-server) under a pause and a kill, through its JSON gateway.
name: etcd
plugins: [http]
# The gateway takes keys in base64. Digits are valid base64 where their count is a multiple of four.
x-key: &key "{{unique}}{{unique}}{{unique}}{{unique}}"
scenarios:
  - match: http
    name: etcd.put
    load: {rate: 200/s, duration: 4s}
    params:
      service:
        run: >-
          etcd --data-dir {{scratch}}/etcd --heartbeat-interval 20 --election-timeout 200
          --listen-client-urls http://127.0.0.1:{{port}} --advertise-client-urls http://127.0.0.1:{{port}}
          --listen-peer-urls http://127.0.0.1:0 --initial-advertise-peer-urls http://127.0.0.1:0
          --initial-cluster default=http://127.0.0.1:0
        ready: /health
      url: "http://127.0.0.1:{{port}}"
      steps:
        - {url: /v3/kv/put, json: {key: *key, value: dmFsdWU=}}
      fault:
        - {at: 300ms, signal: STOP, for: 200ms}
        - {at: 1s, signal: KILL}
      audit:
        - {url: /v3/kv/range, json: {key: *key}, expect: {"kvs[0].value": dmFsdWU=}}
