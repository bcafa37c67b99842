description: JdbcLockRegistry, on PostgreSQL
language: java
version: 7.2.1
toolchain: { oldest: '17', since: 7.0.0 }
dependencies:
  org.springframework.integration:spring-integration-jdbc: $VERSION
  org.postgresql:postgresql: 42.7.15
  com.zaxxer:HikariCP: 7.0.2
older:
  - { below: 7.0.0, lacks: an expiry that is stored with each lock }
run: { backend: postgres, set: { startup-ms: 90000 } }
ttl: { ms: 10000, from: the default expireAfter, scales: HikariCP's connectionTimeout and validationTimeout }
in-ttls: { work-ms: { ttls: 0.3, needs: { renewal: 'off' } } }
logs-in: true
options:
  renewal:
    default: 'off'
    values: ['on', 'off']
    description: whether the holder calls renewLock three times in a TTL
