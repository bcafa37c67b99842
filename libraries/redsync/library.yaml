description: Mutex, on one server or on three independent ones
language: go
version: 4.18.1
toolchain: { oldest: 1.26.0 }
# go-redis comes at the version that redsync asks for.
dependencies: { github.com/go-redsync/redsync/v4: $VERSION }
run: { backend: redis, nodes: 1, set: { lock: redlock } }
ttl: { ms: 8000, from: the default expiry, scales: go-redis's timeouts and its delay of retries }
in-ttls: { work-ms: { ttls: 0.3, needs: { renewal: 'off' } } }
logs-in: true
only: { lock: redlock }
options:
  renewal:
    default: 'off'
    values: ['on', 'off']
    description: whether the holder calls Extend as it works, and stops at the time that Until gives
