description: api.Lock, with the channel that Lock returns
language: go
version: 1.34.5
toolchain: { oldest: 1.26.7 }
dependencies: { github.com/hashicorp/consul/api: $VERSION }
run: { backend: consul, set: { ttl-ms: 2000, takeover-ms: 6000 } }
logs-in: true
