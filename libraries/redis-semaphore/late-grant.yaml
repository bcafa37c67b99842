# The reply that grants the lock is late, by less than the TTL.
workload: election
faults:
  - { fault: slow-reply, when: { phase: campaigning, message: 1 }, hold: 0.3ttl }
