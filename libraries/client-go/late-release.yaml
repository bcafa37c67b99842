# A leader is cut off, and comes back after a rival has taken over, while its own release is still waiting.
workload: election
faults:
  - { fault: client-cut, when: { phase: leading, message: 2 }, hold: 1.3lease, until: takeover }
