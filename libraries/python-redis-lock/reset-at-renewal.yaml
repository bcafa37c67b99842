# A holder's connection is reset once, as it sends its first renewal. The network is healthy afterwards.
workload: election
faults:
  - { fault: connection-reset, when: { phase: leading, message: 1 }, hold: 0.1ttl }
