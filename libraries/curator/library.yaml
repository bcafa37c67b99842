description: InterProcessMutex, with a connection listener
language: java
version: 5.9.0
toolchain: { oldest: '8' }
dependencies: { 'org.apache.curator:curator-recipes': $VERSION }
run: { backend: zookeeper, nodes: 1, set: { startup-ms: 90000 } }
ttl: { ms: 60000, from: the default sessionTimeoutMs, scales: connectionTimeoutMs and the delay of retries }
logs-in: true
recipes:
  mutex: { description: InterProcessMutex, set: { reentrant: 'on' } }
  latch: { description: LeaderLatch }
  read-write: { description: InterProcessReadWriteLock, set: { modes: read-write, reentrant: 'on' } }
  semaphore: { description: InterProcessSemaphoreV2, set: { permits: 2 } }
options:
  connection-timeout-ms: { default: '', values: number, description: 'connectionTimeoutMs, if not its scaled default' }
