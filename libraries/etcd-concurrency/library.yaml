description: concurrency.Mutex or Election, with Session.Done
language: go
version: 3.7.5
toolchain: { oldest: 1.26.0 }
dependencies: { go.etcd.io/etcd/client/v3: $VERSION }
older:
  # Go knows these releases only by pseudo-versions. 3.4.13 is 0.5.0-alpha.5.0.20200910180754-dd1b699fc489.
  - below: '1'
    adapter: adapter-3.4.go
    dependencies: { go.etcd.io/etcd: $VERSION }
    only: { recipe: mutex, watch-session: 'off' }
run: { backend: etcd, set: { ttl-ms: 2000 } }
logs-in: true
recipes:
  mutex: { description: concurrency.Mutex }
  election: { description: concurrency.Election }
options:
  watch-session:
    { default: 'on', values: ['on', 'off'], description: Whether a leader steps down when Session.Done closes. }
