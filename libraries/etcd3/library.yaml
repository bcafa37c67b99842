description: Election, with the campaign's error event
language: node
version: 1.1.2
toolchain: { oldest: '16' }
dependencies: { etcd3: $VERSION }
older:
  - { below: 1.1.0, lacks: elections }
run: { backend: etcd, set: { ttl-ms: 2000 } }
logs-in: true
