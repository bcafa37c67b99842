description: a Manager with LeaderElection, whose runnable works until its context ends
language: go
version: 0.25.3
toolchain: { oldest: 1.26.0 }
dependencies: { sigs.k8s.io/controller-runtime: $VERSION }
older:
  - { below: 0.16.0, lacks: the options of the metrics server }
run: { backend: kubernetes }
ttl: { ms: 15000, from: the default LeaseDuration }
endpoint-needs: [ca, token, namespace]
options:
  release-on-cancel:
    { default: 'off', values: ['on', 'off'], description: whether LeaderElectionReleaseOnCancel is set }
