description: Mutex, with onLockLost
language: node
version: 5.8.0
dependencies: { redis-semaphore: $VERSION, ioredis: 5.8.2 }
run: { backend: redis }
