description: Lock with a timeout
language: python
version: 8.2.1
toolchain: { oldest: '3.11' }
dependencies: { redis: $VERSION }
older:
  # redis.asyncio came with 4.2.
  - { below: 4.2.0, only: { cancel-release: 'off' } }
run: { backend: redis, nodes: 1 }
ttl:
  ms: 5000
  from: the timeline in the docs of Redis.lock, since by default the lock never expires
  scales: socket_timeout and socket_connect_timeout
in-ttls: { work-ms: { ttls: 0.3, needs: { renewal: 'off', cancel-release: 'off' } } }
logs-in: true
most-nodes: 1
sentinel: true
only: { lock: primary }
options:
  renewal:
    default: 'off'
    values: ['on', 'off']
    needs: { cancel-release: 'off' }
    description: whether the holder calls reacquire() before each step of its work
  socket-timeout-ms:
    default: ''
    values: number
    needs: { cancel-release: 'off' }
    description: the client's socket_timeout, if not its scaled default
  cancel-release:
    default: 'off'
    values: ['off', 'on']
    description: with on, an asyncio lock without a timeout is used, and each release is cancelled and then repeated
