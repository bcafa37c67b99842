# A holder freezes in the middle of its unlock, with the transaction open.
workload: election
faults:
  - { fault: client-pause, when: { phase: resigning, message: 2 }, hold: 1.3lease }
