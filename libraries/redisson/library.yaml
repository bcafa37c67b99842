description: RLock with its watchdog
language: java
version: 4.8.0
toolchain: { oldest: '8' }
dependencies: { 'org.redisson:redisson': $VERSION }
older:
  - below: 3.11.2
    adapter: Adapter-3.8.java
    only:
      {
        recipe: read-write,
        reentrant: 'off',
        check: 'on',
        interrupt: 'off',
        command-timeout-ms: '',
        retry-attempts: '',
      }
run: { backend: redis, nodes: 1, set: { startup-ms: 90000 } }
ttl:
  ms: 30000
  from: the default lockWatchdogTimeout
  scales: timeout, connectTimeout, pingConnectionInterval, slavesSyncTimeout, and the delays of retries and reconnections
logs-in: true
most-nodes: 1
sentinel: true
only: { lock: primary }
recipes:
  lock: { description: RLock, set: { reentrant: 'on' } }
  fenced: { description: RFencedLock, since: 3.19.0, only: { interrupt: 'off' } }
  read-write: { description: RReadWriteLock, set: { modes: read-write, reentrant: 'on' } }
  semaphore: { description: RPermitExpirableSemaphore, set: { permits: 2 }, only: { check: 'on' } }
options:
  check:
    default: 'off'
    values: ['on', 'off']
    description: whether the holder asks isHeldByCurrentThread before each piece of work
  interrupt:
    default: 'off'
    values: ['on', 'off']
    description: whether a waiter is interrupted when it should give up
  command-timeout-ms:
    default: ''
    values: number
    description: Redisson's timeout, if not its scaled default
  retry-attempts:
    default: ''
    values: number
    description: Redisson's retryAttempts, if not its default
