description: CuratorDistributedLockManager of ActiveMQ Artemis, with UnavailableLockListener
language: java
version: 2.43.0
toolchain: { oldest: '17', since: 2.39.0 }
dependencies: { 'org.apache.activemq:artemis-lockmanager-ri': $VERSION }
run: { backend: zookeeper, nodes: 1, set: { startup-ms: 90000 } }
ttl: { ms: 18000, from: the default session-ms, scales: connection-ms and retries-ms }
options:
  session-percent:
    default: 33
    values: number
    description: for how much of the session's timeout a suspended connection still counts as alive
