description: LeaderElection on a Lease, with onstopped_leading
language: python
version: 37.0.3
toolchain: { oldest: '3.10' }
dependencies: { kubernetes: $VERSION }
run: { backend: kubernetes }
ttl: { ms: 17000, from: the lease_duration of leaderelection/example.py }
endpoint-needs: [ca, token, namespace]
options:
  renew-deadline-ms: { default: '', values: number, description: 'renew_deadline, if not 15/17 of the TTL' }
