description: leaderelection on a Lease, with the context of OnStartedLeading
language: go
version: 0.37.4
toolchain: { oldest: 1.26.0 }
dependencies: { k8s.io/client-go: $VERSION }
run: { backend: kubernetes }
ttl: { ms: 60000, from: the LeaseDuration of examples/leader-election }
endpoint-needs: [ca, token, namespace]
options:
  release-on-cancel: { default: 'on', values: ['on', 'off'], description: whether ReleaseOnCancel is set }
  renew-deadline-ms: { default: auto, values: number, description: 'RenewDeadline, if not 15/60 of the TTL' }
  retry-period-ms: { default: auto, values: number, description: 'RetryPeriod, if not 5/60 of the TTL' }
  request-timeout:
    default: 'on'
    values: ['on', 'off']
    description: whether requests time out after half of RenewDeadline, but at least 1 s, as NewFromKubeconfig sets it
