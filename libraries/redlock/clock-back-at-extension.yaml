# A holder's wall clock jumps back while its first extension is under way.
workload: election
faults:
  - { fault: clock-jump, client-clock: back, when: { phase: leading, message: 1 }, hold: 1lease }
