description: concurrency.Mutex or Election, on a Session
language: go
version: 3.7.5
toolchain: { oldest: 1.26.0 }
dependencies: { go.etcd.io/etcd/client/v3: $VERSION }
older:
  # Go knows these releases only by pseudo-versions. 3.4.13 is 0.5.0-alpha.5.0.20200910180754-dd1b699fc489.
  - below: '1'
    adapter: adapter-3.4.go
    dependencies: { go.etcd.io/etcd: $VERSION }
    only: { recipe: mutex, watch-session: 'off', fencing: 'off' }
run: { backend: etcd }
ttl: { ms: 60000, from: the default of NewSession }
logs-in: true
recipes:
  mutex: { description: concurrency.Mutex }
  election: { description: concurrency.Election }
options:
  watch-session:
    { default: 'off', values: ['on', 'off'], description: whether a leader steps down when Session.Done closes }
  fencing: { default: 'off', values: ['on', 'off'], description: whether the revision is passed on as a fencing token }
