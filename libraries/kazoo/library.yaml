description: Lock, with a state listener
language: python
version: 2.11.0
toolchain: { oldest: '3.8' }
dependencies: { kazoo: $VERSION }
# kazoo drops its connection if a ping takes a third of the TTL, less up to 0.4 s. A shorter TTL leaves too little.
run: { backend: zookeeper, set: { ttl-ms: 4000 } }
logs-in: true
recipes:
  lock: { description: Lock }
  read-write: { description: ReadLock and WriteLock, set: { modes: read-write } }
  semaphore: { description: Semaphore, set: { permits: 2 } }
