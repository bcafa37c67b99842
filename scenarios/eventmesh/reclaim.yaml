# An instance is cut off until it has lost its share, and must get it back after healing. Then the same again.
workload: assignment
clients: 4
faults:
  - { fault: client-cut, on: c0, after: 2ttl, hold: 2.5ttl }
  - { fault: client-cut, on: c0, after: 5ttl, hold: 2.5ttl }
