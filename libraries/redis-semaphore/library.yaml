description: Mutex, with isAcquired
language: node
version: 5.8.0
toolchain: { oldest: '14.17' }
dependencies: { redis-semaphore: $VERSION, ioredis: 5.8.2 }
older:
  - { below: 5.1.0, lacks: tryAcquire }
run: { backend: redis, nodes: 1 }
logs-in: true
most-nodes: 1
only: { lock: primary }
recipes:
  mutex: { description: Mutex }
  semaphore: { description: Semaphore, set: { permits: 2 } }
