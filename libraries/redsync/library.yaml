description: Mutex on three independent servers, with Extend and Until
language: go
version: 4.18.1
toolchain: { oldest: 1.26.0 }
# go-redis comes at the version that redsync asks for.
dependencies: { github.com/go-redsync/redsync/v4: $VERSION }
run: { backend: redis, nodes: 3, set: { lock: redlock } }
logs-in: true
only: { lock: redlock }
