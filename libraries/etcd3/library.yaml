description: Election, with the campaign's error event
language: node
version: 1.1.2
toolchain: { oldest: '16' }
dependencies: { etcd3: $VERSION }
older:
  - { below: 1.1.0, lacks: elections }
run: { backend: etcd }
ttl: { ms: 60000, from: the default of election() }
logs-in: true
