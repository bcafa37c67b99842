description: RedisLockRegistry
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
run: { backend: redis, nodes: 1, set: { startup-ms: 90000 } }
ttl: { ms: 60000, from: the default expireAfter, scales: Lettuce's command timeout }
in-ttls: { work-ms: { ttls: 0.3, needs: { renewal: 'off' } } }
logs-in: true
most-nodes: 1
sentinel: true
only: { lock: primary }
options:
  renewal:
    default: 'off'
    values: ['on', 'off']
    description: whether the holder calls renewLock three times in a TTL
