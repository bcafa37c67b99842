# Two instances run alone until two more join, and then the set keeps changing.
workload: assignment
clients: 4
faults:
  - { fault: client-shutdown, on: [c2, c3], hold: 3ttl }
  - { fault: client-shutdown, on: c0, after: 2ttl, hold: 2ttl }
  - { fault: client-shutdown, on: c1, after: 2ttl, hold: 2ttl }
