description: Lock, with reacquire() before each step
language: python
version: 8.2.1
dependencies: { redis: $VERSION }
run: { backend: redis, nodes: 1, clients: 4 }
options:
  socket-timeout-ms:
    default: ''
    description: the client's socket_timeout, if not the library's default
  cancel-release:
    default: 'off'
    values: ['off', 'on']
    description: with on, an asyncio lock without a timeout is used, and each release is cancelled and then repeated
