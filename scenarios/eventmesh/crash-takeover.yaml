# The instance that booted last, and so has the highest token, crashes. The others must take its share.
workload: assignment
clients: 4
faults:
  - { fault: client-crash, on: c3, after: 2ttl, hold: 4ttl }
