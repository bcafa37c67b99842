description: CuratorDistributedLockManager of ActiveMQ Artemis, with UnavailableLockListener
language: java
version: 2.43.0
toolchain: { oldest: '17', since: 2.39.0 }
dependencies: { 'org.apache.activemq:artemis-lockmanager-ri': $VERSION }
run: { backend: zookeeper, nodes: 1, set: { ttl-ms: 2000, startup-ms: 90000 } }
options:
  session-percent:
    default: 33
    values: number
    description: for how much of the session's timeout a suspended connection still counts as alive
