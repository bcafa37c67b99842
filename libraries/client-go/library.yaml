description: leaderelection on a Lease, with the context of OnStartedLeading
language: go
version: 0.37.4
toolchain: { oldest: 1.26.0 }
dependencies: { k8s.io/client-go: $VERSION }
# Rivals see renewal times in whole seconds, so a lease of less than 4 s leaves no margin.
run: { backend: kubernetes, set: { ttl-ms: 4000 } }
endpoint-needs: [ca, token, namespace]
options:
  release-on-cancel: { default: 'off', values: ['on', 'off'], description: Sets ReleaseOnCancel. }
  renew-deadline-ms: { default: auto, values: number, description: RenewDeadline. By default it is 10/15 of the TTL. }
  retry-period-ms: { default: auto, values: number, description: RetryPeriod. By default it is 2/15 of the TTL. }
