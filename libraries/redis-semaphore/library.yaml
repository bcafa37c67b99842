description: Mutex, with isAcquired
language: node
version: 5.8.0
dependencies: { redis-semaphore: $VERSION, ioredis: 5.8.2 }
run: { backend: redis, nodes: 1, clients: 4 }
