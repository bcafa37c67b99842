description: Redlock over three independent servers, with the signal of using()
language: node
version: 5.0.0-beta.2
toolchain: { oldest: '12.22' }
dependencies: { redlock: $VERSION, ioredis: 5.8.2 }
older:
  - { below: '5', only: { renewal: extend } }
run: { backend: redis, nodes: 3, set: { lock: redlock } }
ttl:
  ms: 5000
  from: the README's first example
  scales: retryDelay, retryJitter, automaticExtensionThreshold, and ioredis's connectTimeout and delay of reconnections
logs-in: true
only: { lock: redlock }
options:
  renewal:
    default: using
    values: [using, extend]
    description: whether using() extends the lock, or the leader calls extend() between steps, as it must before version 5
  retry-count:
    default: 10
    values: number
    description: the retryCount
