# An instance loses the store for a long time. It must stop working, and not take itself for the only one.
workload: assignment
clients: 4
faults:
  - { fault: client-cut, on: c1, after: 2ttl, hold: 5ttl }
