description: api.Lock, with the channel that Lock returns
language: go
version: 1.34.5
toolchain: { oldest: 1.26.7 }
dependencies: { github.com/hashicorp/consul/api: $VERSION }
run: { backend: consul }
ttl: { ms: 15000, from: the default SessionTTL }
in-ttls: { takeover-ms: { ttls: 3 } }
logs-in: true
options:
  fencing:
    default: 'off'
    values: ['on', 'off']
    description: whether the holder reads the key's LockIndex, and passes it on as a fencing token
