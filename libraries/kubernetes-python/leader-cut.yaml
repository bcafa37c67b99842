# The leader's packets are held back, without a reset, until a rival has taken the Lease.
workload: election
clients: 2
set: { keys: 1 }
duration: 3ttl
faults:
  - { fault: client-cut, after: 0.5ttl, when: { f: leads, value: { role: leader } }, hold: 2.2ttl }
