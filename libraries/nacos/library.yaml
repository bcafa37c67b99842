description: LockService of Nacos 3; NACOS_HOME must name a Nacos 3 server
language: java
version: 3.1.1
toolchain: { oldest: '8' }
dependencies: { 'com.alibaba.nacos:nacos-client': $VERSION }
run: { backend: nacos, nodes: 1, set: { startup-ms: 90000 } }
ttl: { ms: 5000, from: the example of its docs, scales: the timeout of requests }
in-ttls: { work-ms: { ttls: 0.3 } }
oldest-server: '3'
logs-in: true
