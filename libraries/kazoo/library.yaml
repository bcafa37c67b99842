description: Lock, with a state listener
language: python
version: 2.11.0
toolchain: { oldest: '3.8' }
dependencies: { kazoo: $VERSION }
run: { backend: zookeeper }
# kazoo drops its connection if a ping takes a third of the TTL, less up to 0.4 s. A TTL below 4 s leaves too little.
ttl: { ms: 10000, from: the default timeout of KazooClient, scales: the delay of retries }
logs-in: true
recipes:
  lock: { description: Lock }
  read-write: { description: ReadLock and WriteLock, set: { modes: read-write } }
  semaphore: { description: Semaphore, set: { permits: 2 } }
options:
  other-requests:
    default: 'off'
    values: ['on', 'off']
    description: whether the holder's work uses the client too, with ten asynchronous reads in a TTL
