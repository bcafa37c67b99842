# The leader's wall clock is set back while a rival waits, so the renewals that it writes look old.
workload: election
clients: 2
set: { keys: 1, ttl-ms: 6000 }
duration: 4ttl
faults:
  - { fault: clock-jump, after: 1.2ttl, when: { f: leads }, hold: 0.8ttl }
  - { fault: clock-jump, after: 0.2ttl, when: { f: leads }, hold: 0.8ttl }
