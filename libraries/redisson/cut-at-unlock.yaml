# A holder that has re-entered loses the network, without a reset, as it unlocks once. The cut is shorter than the lease.
workload: election
faults:
  - { fault: client-cut, when: { f: resign, type: invoke }, hold: 0.45ttl }
steps:
  episodes:
    - { phase: leading }
