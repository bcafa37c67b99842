description: Lock, with reacquire() before each step
language: python
version: 8.2.1
toolchain: { oldest: '3.11' }
dependencies: { redis: $VERSION }
older:
  # redis.asyncio came with 4.2.
  - { below: 4.2.0, only: { cancel-release: 'off' } }
run: { backend: redis, nodes: 1 }
logs-in: true
most-nodes: 1
only: { lock: primary }
options:
  socket-timeout-ms:
    default: ''
    values: number
    needs: { cancel-release: 'off' }
    description: the client's socket_timeout, if not the library's default
  cancel-release:
    default: 'off'
    values: ['off', 'on']
    description: with on, an asyncio lock without a timeout is used, and each release is cancelled and then repeated
