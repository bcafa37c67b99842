# The leader is cut off once, for longer than its lease.
workload: election
clients: 4
set: { keys: 1 }
faults:
  - { fault: client-cut, when: { f: leads, value: { role: leader } }, hold: 2ttl }
