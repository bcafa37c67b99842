description: LeaderElector on a Lease, with onStopLeading
language: java
version: 8.0.0
toolchain: { oldest: '17' }
dependencies: { 'io.fabric8:kubernetes-client': $VERSION }
run: { backend: kubernetes, nodes: 1, set: { startup-ms: 90000 } }
ttl:
  ms: 15000
  from: the lease duration of LeaderElectionExamples
  scales: requestTimeout, connectionTimeout and requestRetryBackoffInterval
endpoint-needs: [ca, token, namespace]
options:
  release-on-cancel:
    default: 'on'
    values: ['on', 'off']
    description: whether a leader that stops gives up its Lease at once
  request-timeout-ms:
    default: ''
    values: number
    description: the client's requestTimeout, if not its scaled default
  request-retries:
    default: ''
    values: number
    description: the client's requestRetryBackoffLimit, if not its default
