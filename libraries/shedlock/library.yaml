description: RedisLockProvider for Spring
language: java
version: 7.10.1
toolchain: { oldest: '17', since: 5.0.0 }
dependencies:
  net.javacrumbs.shedlock:shedlock-provider-redis-spring: $VERSION
  io.lettuce:lettuce-core: 7.7.0.RELEASE
older:
  - { below: 4.48.0, lacks: &extension a way to extend a lock on Redis }
  - below: 5.0.0
    only: &unsafe { safe-update: 'off' }
    dependencies: &lettuce6
      net.javacrumbs.shedlock:shedlock-provider-redis-spring: $VERSION
      io.lettuce:lettuce-core: 6.6.0.RELEASE
  - { below: 5.14.0, lacks: *extension }
  - { below: 6.7.0, only: *unsafe, dependencies: *lettuce6 }
  - { below: 7.0.0, dependencies: *lettuce6 }
run: { backend: redis, nodes: 1, set: { startup-ms: 90000 } }
ttl: { ms: 600000, from: the README's defaultLockAtMostFor, scales: Lettuce's command timeout }
in-ttls: { work-ms: { ttls: 0.3, needs: { renewal: 'off' } } }
logs-in: true
most-nodes: 1
sentinel: true
only: { lock: primary }
options:
  renewal:
    default: 'off'
    values: ['on', 'off']
    description: whether the task calls SimpleLock.extend three times in a TTL
  safe-update:
    default: 'off'
    values: ['on', 'off']
    description: the builder's safeUpdate, which needs 6.7.0 or later
