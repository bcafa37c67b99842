description: LockService of Nacos 3; NACOS_HOME must name a Nacos 3 server
language: java
version: 3.1.1
toolchain: { oldest: '8' }
dependencies: { 'com.alibaba.nacos:nacos-client': $VERSION }
run: { backend: nacos, nodes: 1, set: { ttl-ms: 1500, startup-ms: 90000 } }
oldest-server: '3'
logs-in: true
options:
  expiry-ttls:
    default: 1
    values: number
    description: after how many TTLs a lock expires; with 4 it outlasts every term that no fault prolongs
