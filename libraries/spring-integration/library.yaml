description: RedisLockRegistry, with renewLock
language: java
version: 7.2.1
toolchain: { oldest: '17', since: 6.0.0 }
dependencies:
  org.springframework.integration:spring-integration-redis: $VERSION
  io.lettuce:lettuce-core: 7.7.0.RELEASE
older:
  - below: 6.2.0
    dependencies:
      org.springframework.integration:spring-integration-redis: $VERSION
      io.lettuce:lettuce-core: 6.2.6.RELEASE
  - below: 7.0.0
    dependencies:
      org.springframework.integration:spring-integration-redis: $VERSION
      io.lettuce:lettuce-core: 6.6.0.RELEASE
run: { backend: redis, nodes: 1, set: { ttl-ms: 1500, startup-ms: 90000 } }
logs-in: true
most-nodes: 1
only: { lock: primary }
