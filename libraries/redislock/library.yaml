description: Obtain of bsm/redislock, with the watchdog that its README shows
language: go
version: 0.10.0
toolchain: { oldest: 1.25.0 }
# go-redis comes at the version that redislock asks for.
dependencies: { github.com/bsm/redislock: $VERSION }
older:
  - { below: 0.9.0, lacks: support for go-redis 9 }
run: { backend: redis, nodes: 1 }
ttl:
  ms: 30000
  from: the README's watchdog, since the 100 ms of its first example are too short to judge
  scales: go-redis's timeouts and its delay of retries
in-ttls: { work-ms: { ttls: 0.3, needs: { renewal: 'off' } } }
logs-in: true
most-nodes: 1
sentinel: true
only: { lock: primary }
options:
  renewal:
    default: 'on'
    values: ['on', 'off']
    description: whether a watchdog calls Refresh three times in a TTL, and ends the work when that fails
