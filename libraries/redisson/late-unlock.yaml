# A holder that has re-entered unlocks once. That request is so late that its retry overtakes it.
workload: election
faults:
  # This brief cut only marks the moment from which the next fault counts requests.
  - { fault: client-cut, when: { f: resign, type: invoke }, hold: 0.02ttl }
  - { fault: latency, on: [c0], overlap: true, when: { message: 1 }, hold: 0.5ttl }
steps:
  episodes:
    - { phase: leading }
