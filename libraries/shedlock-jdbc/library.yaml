description: JdbcTemplateLockProvider with usingDbTime, on PostgreSQL
language: java
version: 7.10.1
toolchain: { oldest: '17', since: 4.9.0 }
dependencies:
  net.javacrumbs.shedlock:shedlock-provider-jdbc-template: $VERSION
  org.postgresql:postgresql: 42.7.15
  com.zaxxer:HikariCP: 7.0.2
run: { backend: postgres, set: { startup-ms: 90000 } }
ttl: { ms: 600000, from: the README's defaultLockAtMostFor, scales: HikariCP's connectionTimeout and validationTimeout }
in-ttls: { work-ms: { ttls: 0.3, needs: { renewal: 'off' } } }
logs-in: true
options:
  renewal:
    default: 'off'
    values: ['on', 'off']
    description: whether the task calls SimpleLock.extend three times in a TTL
