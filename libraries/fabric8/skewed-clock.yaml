# The leader's wall clock is moved while a rival waits. The seed decides the direction, and only a jump back shows the bug.
workload: election
clients: 2
set: { keys: 1, ttl-ms: 6000 }
duration: 4ttl
faults:
  - { fault: clock-jump, after: 1.2ttl, when: { f: leads }, hold: 0.8ttl }
  - { fault: clock-jump, after: 0.2ttl, when: { f: leads }, hold: 0.8ttl }
