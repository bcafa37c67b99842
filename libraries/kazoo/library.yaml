description: Lock, with a state listener
language: python
version: 2.11.0
toolchain: { oldest: '3.8' }
dependencies: { kazoo: $VERSION }
# kazoo drops its connection if a ping takes a third of the TTL, less up to 0.4 s. A shorter TTL leaves too little.
run: { backend: zookeeper, clients: 4, set: { ttl-ms: 4000 } }
logs-in: true
options:
  reader:
    default: ''
    values: client
    description: a client, such as c0, that takes a ReadLock while the others take a WriteLock
