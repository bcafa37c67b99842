# The reply to an unlock is lost, and so is the first reply after it, which gives a rival time to take the lock.
workload: election
faults:
  - { fault: lost-reply, when: { phase: resigning, message: 1 }, hold: 0.2lease }
  - { fault: lost-reply, on: [c0], overlap: true, when: { message: 1 }, hold: 0.2lease }
