description: Mutex, with isAcquired
language: node
version: 5.8.0
toolchain: { oldest: '14.17' }
dependencies: { redis-semaphore: $VERSION, ioredis: 5.8.2 }
older:
  - { below: 5.1.0, lacks: tryAcquire }
run: { backend: redis, nodes: 1 }
ttl: { ms: 10000, from: the default lockTimeout, scales: ioredis's connectTimeout and its delay of reconnections }
logs-in: true
most-nodes: 1
sentinel: true
only: { lock: primary }
recipes:
  mutex: { description: Mutex }
  semaphore: { description: Semaphore, set: { permits: 2 } }
