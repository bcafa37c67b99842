description: LeaderLatch, with hasLeadership and notLeader
language: java
version: 5.9.0
toolchain: { oldest: '8' }
dependencies: { 'org.apache.curator:curator-recipes': $VERSION }
run: { backend: zookeeper, nodes: 1, clients: 4, set: { ttl-ms: 2000, startup-ms: 90000 } }
logs-in: true
