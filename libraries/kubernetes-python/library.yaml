description: LeaderElection on a Lease, with onstopped_leading
language: python
version: 37.0.3
toolchain: { oldest: '3.10' }
dependencies: { kubernetes: $VERSION }
run: { backend: kubernetes, set: { ttl-ms: 3000 } }
endpoint-needs: [ca, token, namespace]
