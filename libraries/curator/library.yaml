description: LeaderLatch, with hasLeadership and notLeader
language: java
version: 5.9.0
toolchain: { oldest: '8' }
dependencies: { 'org.apache.curator:curator-recipes': $VERSION }
run: { backend: zookeeper, nodes: 1, set: { ttl-ms: 2000, startup-ms: 90000 } }
logs-in: true
recipes:
  latch: { description: LeaderLatch }
  mutex: { description: InterProcessMutex, set: { reentrant: 'on' } }
  read-write: { description: InterProcessReadWriteLock, set: { modes: read-write, reentrant: 'on' } }
  semaphore: { description: InterProcessSemaphoreV2, set: { permits: 2 } }
