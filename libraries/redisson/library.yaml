description: RLock with its watchdog, and isHeldByCurrentThread
language: java
version: 4.8.0
toolchain: { oldest: '8' }
dependencies: { 'org.redisson:redisson': $VERSION }
run: { backend: redis, nodes: 1, clients: 4, set: { ttl-ms: 1500, startup-ms: 90000 } }
logs-in: true
only: { lock: primary }
options:
  check:
    default: 'on'
    values: ['on', 'off']
    description: whether the holder asks isHeldByCurrentThread before each piece of work
  interrupt:
    default: 'off'
    values: ['on', 'off']
    description: whether a waiter uses lockInterruptibly, and is interrupted when it should give up
  entries:
    default: 1
    values: [1, 2]
    description: how often the holder locks, and later unlocks
  command-timeout-ms:
    default: ''
    values: number
    description: Redisson's timeout, if not its default
  retry-attempts:
    default: ''
    values: number
    description: Redisson's retryAttempts, if not its default
